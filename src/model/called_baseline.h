// The logistic null model among the samples that have a call, one Newton step
// from the fit to all samples. Over the missing samples M,
//   information H = I - sum_M w q q',   shift = -inverse(H) sum_M (y - mu) q.
#pragma once

#include "model/null_model.h"

namespace locusbayes {

class CalledBaseline {
 public:
  // Without missing samples.
  explicit CalledBaseline(const NullModel& null) : shift_(null.dimension()) {}

  // Empty if `missing` hold too much of the information on a coefficient, or
  // shift it too far. NullModel::refit_without() then applies.
  static std::optional<CalledBaseline> approximate(
      const NullModel& null, const std::vector<int>& missing);

  bool has_missing() const { return factor_.has_value(); }
  const Vector& shift() const { return shift_; }

  // Multiplies `values` by the inverse of H.
  void solve(double* values) const {
    if (factor_) factor_->solve_in_place(values);
  }

  // Subtracts H (point - shift) from `gradient`, and returns the log-likelihood
  // at `point` minus that at the shift.
  double evaluate_quadratic(const double* point, double* gradient) const;

 private:
  Vector shift_;
  Matrix information_;
  std::optional<Cholesky> factor_;  // empty for the identity
};

}  // namespace locusbayes
