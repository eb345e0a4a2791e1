// Vectorised matrix products.
#pragma once

#include <cmath>

#include "base/tiled_matrix.h"

namespace locusbayes {

double dot(const double* left, const double* right, std::size_t size);

// For short vectors, where kernel dispatch would cost more than it saves.
inline double short_dot(const double* left, const double* right,
                        std::size_t size) {
  double total = 0;
  for (std::size_t j = 0; j < size; ++j) total += left[j] * right[j];
  return total;
}

// to += multiple * from.
void add_multiple(double* to, double multiple, const double* from,
                  std::size_t size);

double max_abs(const Vector& values);

inline double norm(const Vector& values) {
  return std::sqrt(dot(values.data(), values.data(), values.size()));
}

// One value for each row, the padding rows of the last tile included.
Vector multiply(const TiledMatrix& rows, const Vector& weights);

TiledMatrix multiply(const TiledMatrix& rows, const Matrix& weights);

// X'w and X' diag(w) X, without X's last column. `weights` has one value for
// each row, padding rows included.
Vector compute_weighted_sums(const TiledMatrix& rows, const Vector& weights);
Matrix compute_weighted_cross_products(const TiledMatrix& rows,
                                       const Vector& weights);

}  // namespace locusbayes
