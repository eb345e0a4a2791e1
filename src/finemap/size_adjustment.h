// Makes the Bayes factors of variants with unequal sample sizes comparable,
// for one causal variant and without LD.
#pragma once

#include "finemap/bayes_factor.h"
#include "finemap/constants.h"
#include "finemap/prior_variance.h"

namespace locusbayes {

// Whole columns of the table.
struct MetaAnalysisColumns {
  const double* sample_fraction;  // see sample_fraction.h
  NumericView frequency;
  NumericView i2;           // the heterogeneity statistic, in percent
  const int* is_uncertain;  // for each locus; see SizeStatus::kUncertain
};

// The ratio of the variance of the missing samples' z score to its sampling
// variance, near a signal of `z`. Errors in the sizes and differences between
// the cohorts' effects both grow with z. 1 / (1 - I^2) is Cochran's Q over its
// degrees of freedom, which measures the latter. `i2` is NaN if unknown.
inline double compute_dispersion(double z, double i2) {
  const double expected = 1 + std::pow(kRelativeSizeError * z, 2);
  const double observed = i2 > 0 ? 100 / (100 - std::min(i2, kMaxI2)) : 1;
  return std::max(std::min(expected, 100 / (100 - kMaxI2)), observed);
}

// Adjusts the `log_bfs` of the candidates in `rows`, which have `estimates`.
// `prior_variance` is that of the effect. The mean Bayes factor is unchanged.
void adjust_for_sample_sizes(const EffectEstimates& estimates, LocusRows rows,
                             const MetaAnalysisColumns& columns,
                             bool is_uncertain, double prior_variance,
                             double* log_bfs, const TaskContext& context);

}  // namespace locusbayes
