// A quantitative trait's null model and terms, with each row divided by its
// residual's standard deviation. An interaction's score has the variance
// sum(h^2 sigma^2), and h is largest where the exposure is extreme, so unequal
// variances invalidate the unweighted test. The trait is not rank-transformed,
// because that would turn additive effects into interactions.
#pragma once

#include <optional>

#include "model/null_model.h"

namespace locusbayes {

struct WeightedTerms {
  // Empty if the residuals of `null` have equal variances.
  static std::optional<WeightedTerms> fit(const NullModel& null,
                                          const DosageTerms& terms,
                                          const TaskContext& context);

  // Its trait is in units of the unweighted model's residual_sd().
  NullModel null;
  DosageTerms terms;
  // At least 1: the factor by which the variance model understates the variance
  // of a common variant's score.
  double variance_ratio;
  Vector sds;  // that the rows were divided by
};

}  // namespace locusbayes
