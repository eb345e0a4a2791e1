// The variance-component score test (SKAT; Wu and colleagues 2011), in time
// proportional to the dosages.
#pragma once

#include "genes/sample_lists.h"
#include "model/null_model.h"

namespace locusbayes::genes {

// Thread-safe. `model` must outlive it.
class VarianceComponentTest {
 public:
  explicit VarianceComponentTest(const NullModel& model);

  // The upper tail of sum((weight * score)^2) over `variants`, or NaN if the
  // covariates explain them all.
  double compute_p_value(const ColumnList& variants, const Vector& weights,
                         const TaskContext& context) const;

  // Of one residual, or of a score.
  struct HigherCumulants {
    double third = 0;
    double fourth = 0;
    double sixth = 0;
  };

 private:
  const NullModel& model_;
  // For each stratum of a normalised quantitative trait.
  std::vector<HigherCumulants> residual_cumulants_;
};

}  // namespace locusbayes::genes
