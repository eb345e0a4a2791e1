// Wakefield's approximate Bayes factor, under a mixture of normal priors.
#pragma once

#include <cmath>

#include "base/matrix.h"

namespace locusbayes {

// An effect is normal with mean 0 and variance[k], with probability weight[k].
struct EffectPrior {
  Vector variance;
  Vector weight;              // positive, with a sum of 1
  bool is_estimated = false;  // whether the data rescale its single variance
};

enum class EstimateStatus { kUsable, kMissing, kInvalid };

// Within these bounds no square or ratio in the formulas overflows.
inline bool is_usable(double beta, double se) {
  return se >= 1e-60 && se <= 1e60 && std::fabs(beta) <= 1e60;
}

inline EstimateStatus classify_estimate(double beta, double se) {
  if (is_usable(beta, se)) return EstimateStatus::kUsable;
  if (se < 0) return EstimateStatus::kInvalid;
  const bool is_missing =
      std::isnan(beta) || !std::isfinite(se) || (beta == 0 && se == 0);
  return is_missing ? EstimateStatus::kMissing : EstimateStatus::kInvalid;
}

// Writes the log Bayes factors of `count` usable estimates. `scale` multiplies
// the prior's variances.
void compute_wakefield_log_bfs(const double* beta, const double* se, int count,
                               const EffectPrior& prior, double scale,
                               double* log_bf);

struct EffectPosterior {
  double mean;
  double sd;
  double log_bf;
};

// The posterior of a usable estimate's effect, given that it is not zero.
EffectPosterior compute_effect_posterior(double beta, double se,
                                         const EffectPrior& prior,
                                         double scale);

}  // namespace locusbayes
