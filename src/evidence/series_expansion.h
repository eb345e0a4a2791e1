// Tests common variants against a logistic null model without a fit, from two
// passes over the samples that a batch shares.
#pragma once

#include "evidence/association.h"

namespace locusbayes {

class SeriesExpansion {
 public:
  // `null` must outlive it.
  explicit SeriesExpansion(const NullModel& null);

  // `prior_variances` has one element for each of `batch`. A result is empty if
  // its estimated error is too large, and is independent of the other variants.
  std::vector<std::optional<Association>> test(
      const std::vector<TestColumns>& batch,
      const std::vector<Vector>& prior_variances,
      const TaskContext& context) const;

 private:
  const NullModel& null_;
  std::size_t width_;  // the covariates, padded to a multiple of 4
  // Consecutive blocks of samples, each column-major. Single precision halves
  // the time, and the sums keep five digits.
  struct alignas(64) CacheLine {
    float values[16];
  };
  std::vector<CacheLine> table_;
};

}  // namespace locusbayes
