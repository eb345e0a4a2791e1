// Tuning constants of the samplers, and the thresholds for convergence. The
// tuning affects efficiency only: every setting leaves the posterior invariant.
// inst/benchmarks/samplers.R measures the effective draws per second.
#pragma once

#include <cstddef>

namespace locusbayes {

// The random-walk step length that mixes the deviance fastest on a standard
// normal, and the acceptance rate that it gives.
inline constexpr double kWalkStepLength = 1.9;
inline constexpr double kWalkAcceptanceRate = 0.345;

// Histogram cells span the values whose log density is within this distance of
// the centre's: a density ratio of about 1,000.
inline constexpr double kHistogramLogRange = 7;

// An axis's concentration, the sum of information * (row . axis)^4, is about
// the reciprocal of the count of minority outcomes that inform it. A normal
// proposal is adequate from 25 of them.
inline constexpr double kMinSkewedConcentration = 1.0 / 25;

inline constexpr std::size_t kMinWarmUpDraws = 40;
inline constexpr std::size_t kPilotDraws = 256;

// Bounds on the mixture weight of the proposal's t component.
inline constexpr double kMinHeavyFraction = 0.02;
inline constexpr double kMaxHeavyFraction = 0.3;

// The rejection threshold is this quantile of the pilot weights, so at least a
// fifth of the proposals are retained.
inline constexpr double kRejectionQuantile = 0.8;

// Below this weight efficiency, an independence chain rejects too often, and
// each proposal is followed by kWalkStepsPerProposal random-walk steps.
inline constexpr double kMinIndependenceEfficiency = 0.65;
inline constexpr int kWalkStepsPerProposal = 6;

// The definition of convergence in ?posterior_deviance.
inline constexpr double kMaxRhat = 1.05;
inline constexpr double kMinEffectiveSize = 100;

// Errors of DevianceFormula: in the median, in the ends of the 95% interval,
// and in the proportion above 0.
struct FormulaError {
  double median;
  double ends;
  double proportion;

  bool is_within(const FormulaError& bound) const {
    return median <= bound.median && ends <= bound.ends &&
           proportion <= bound.proportion;
  }
};

// The tolerance that ?compare_deviance documents.
constexpr FormulaError kFormulaTolerance{0.3, 0.7, 0.02};

// The error index of two fitted models at which that tolerance is reached
// (inst/benchmarks/models-accuracy.R).
constexpr double kMaxFormulaErrorIndex = 0.35;

// With fewer samples, requested draws are cheap enough always to be made.
constexpr std::size_t kMinSamplesForFormula = 10000;

// The carrier sampler must keep this fraction of the baseline's efficiency, or
// the second where a full run takes seconds, and this effective size per draw.
constexpr double kMinCarrierEfficiency = 0.8;
constexpr double kMinCarrierEfficiencyIfLarge = 0.4;
constexpr double kMinCarrierEssFraction = 0.1;

}  // namespace locusbayes
