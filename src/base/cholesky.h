#pragma once

#include <optional>

#include "base/matrix.h"

namespace locusbayes {

// The factor U of a positive definite matrix A = U'U.
class Cholesky {
 public:
  // Factors the leading `size` rows and columns; empty unless they are
  // positive definite.
  static std::optional<Cholesky> factorise(const Matrix& symmetric,
                                           std::size_t size);

  std::size_t size() const { return upper_.rows(); }

  // The inverse of A, or of U, times the leading elements of `right`.
  Vector solve(const double* right) const;
  void solve_in_place(double* right) const;
  Vector solve_upper(Vector right) const;

  double half_log_determinant() const;

 private:
  Matrix upper_;
};

}  // namespace locusbayes
