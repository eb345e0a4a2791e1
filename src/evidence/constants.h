// Tolerances and fitted constants of the association tests. Errors are on the
// log scale, so they are relative errors of a p-value or Bayes factor. Scripts
// are in inst/benchmarks, and their results in docs/calibration.md and
// docs/models.md.
#pragma once

#include <cstddef>

namespace locusbayes {

// Quadrature over the effect stops where the log posterior, the log-likelihood
// and a grid's log density have fallen by these amounts: exp(-14) < 1e-6.
constexpr double kPosteriorDrop = 14;
constexpr double kLikelihoodDrop = 9;
constexpr double kGridDrop = 18;
// plogis(40) rounds to 1, so a likelihood that is still high there is treated
// as separated.
constexpr double kMaxLogOdds = 40;

// The series and the carrier expansions (`scan-accuracy.R expansions`). With
// under one carrier in 64 samples, the carriers' terms cost less than a series.
constexpr std::size_t kSeriesSamplesPerCarrier = 64;
constexpr double kSeriesTolerance = 5e-4;
constexpr double kTermsSeriesTolerance =
    5e-3;                                     // a looser bound, in two effects
constexpr double kMaxCorrectableError = 0.1;  // by one exact evaluation
constexpr double kCarrierLikelihoodTolerance = 2e-4;
constexpr double kCarrierBayesFactorTolerance = 5e-3;
// With covariates, the cubic term is at most a third of its bound.
constexpr double kCubicBoundTolerance = 1e-3;
constexpr double kMaxCurvatureChange = 0.25;
// The information that must remain in every direction without the carriers.
constexpr double kMinNonCarrierInformation = 0.01;

// Under separation, Newton's method continues until a predictor exceeds 20.
constexpr double kMaxUnseparatedChange = 10;

// The change in the error of Laplace's method between the two models, and the
// estimated error beyond which expectation propagation gives no Bayes factor
// (`scan-accuracy.R crowded`).
constexpr double kLaplaceTolerance = 0.02;
constexpr double kMaxPropagationError = 0.09;

// Joint Laplace (models-accuracy.R). Below the first Laplace error for each
// coefficient, the baseline's third-order terms cancel. Above the second, or if
// its square times the correction exceeds the third, errors exceed 0.1.
constexpr double kNegligibleLaplaceError = 0.05;
constexpr double kMaxLaplaceError = 1.5;
constexpr double kMaxScaledCorrection = 2;
constexpr double kMaxThirdOrderProducts = 1e10;  // several seconds of work

// The likelihood-ratio test of terms is used below this change in the Laplace
// error for each added column. Its bias then changes a p-value of 1e-5 by at
// most exp(20 / 2 * 0.1 / 6) = 1.18 (interactions.R).
constexpr double kMaxChiSquaredError = 0.1;

// Below this |z|, heavy tails make a score's p-value smaller than the normal
// one, so it needs no correction. Above the second z score, the
// correction stays constant, so that no tail probability underflows.
constexpr double kMinCalibratedZ = 1.8;
constexpr double kMaxCalibratedZ = 25;
// A continuity correction of half a step gives the exact test's p-value, and
// none gives the mid-p. A third keeps the size below about 1.3 times the level.
constexpr double kContinuityFraction = 1.0 / 3;
// A 95% interval excludes 0 only if the calibrated |z| exceeds this.
constexpr double kMinIntervalZ = 1.9;
constexpr double kConclusiveZ = 6;  // p = 2e-9

// A score is too discrete for a saddlepoint if it has at most this many
// carriers, or at most their variance in a balanced study. Its dosages are then
// rounded to kMaxDosageSteps steps (p-value-size.R).
constexpr std::size_t kMaxDiscreteCarriers = 100;
constexpr double kMaxDiscreteVariance = kMaxDiscreteCarriers / 4.0;
constexpr int kMaxDosageSteps = 24;

// Cross products keep about 14 digits. A column with less than the first
// fraction of its sum of squares left is aliased, and the second fraction
// bounds the residual sum of squares of an exact fit from below.
constexpr double kAliasedFraction = 1e-10;
constexpr double kMinResidualFraction = 1e-14;

}  // namespace locusbayes
