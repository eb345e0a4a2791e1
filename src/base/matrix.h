// A small dense matrix. Worker threads may not call LAPACK, so this
// does not use Armadillo.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "base/memory.h"

namespace locusbayes {

using Vector = std::vector<double>;
using Indices = std::vector<std::size_t>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows),
        columns_(columns),
        values_(allocate_large_vector<double>(rows * columns)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  double* column(std::size_t j) { return values_.data() + j * rows_; }
  const double* column(std::size_t j) const {
    return values_.data() + j * rows_;
  }
  double& operator()(std::size_t i, std::size_t j) { return column(j)[i]; }
  double operator()(std::size_t i, std::size_t j) const { return column(j)[i]; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Vector values_;
};

}  // namespace locusbayes
