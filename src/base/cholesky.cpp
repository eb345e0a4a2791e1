#include "base/cholesky.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace locusbayes {
namespace {

// Overwrites the first `size` values with the inverse of U' times them.
void solve_lower(const Matrix& upper, double* values, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    values[i] -= std::inner_product(values, values + i, upper.column(i), 0.0);
    values[i] /= upper(i, i);
  }
}

// Overwrites the values with the inverse of U times them.
void back_substitute(const Matrix& upper, double* values) {
  for (std::size_t j = upper.rows(); j-- > 0;) {
    values[j] /= upper(j, j);
    for (std::size_t i = 0; i < j; ++i) values[i] -= upper(i, j) * values[j];
  }
}

}  // namespace

std::optional<Cholesky> Cholesky::factorise(const Matrix& symmetric,
                                            std::size_t size) {
  // Keeps a pivot positive when only rounding would have made it zero.
  constexpr double kRoundingMargin = 1 + 1e-13;
  Cholesky factor;
  factor.upper_ = Matrix(size, size);
  for (std::size_t j = 0; j < size; ++j) {
    double* column = factor.upper_.column(j);
    std::copy_n(symmetric.column(j), j, column);
    solve_lower(factor.upper_, column, j);
    const double pivot = symmetric(j, j) * kRoundingMargin -
                         std::inner_product(column, column + j, column, 0.0);
    if (!(pivot > 0 && std::isfinite(pivot))) return std::nullopt;
    column[j] = std::sqrt(pivot);
  }
  return factor;
}

Vector Cholesky::solve(const double* right) const {
  Vector values(right, right + size());
  solve_in_place(values.data());
  return values;
}

void Cholesky::solve_in_place(double* right) const {
  solve_lower(upper_, right, size());
  back_substitute(upper_, right);
}

Vector Cholesky::solve_upper(Vector right) const {
  back_substitute(upper_, right.data());
  return right;
}

double Cholesky::half_log_determinant() const {
  double total = 0;
  for (std::size_t j = 0; j < size(); ++j) total += std::log(upper_(j, j));
  return total;
}

}  // namespace locusbayes
