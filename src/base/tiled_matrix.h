// The layout that the vector kernels read.
#pragma once

#include <algorithm>

#include "base/matrix.h"

namespace locusbayes {

constexpr std::size_t kTileRows = 32;

inline std::size_t round_up_to_tiles(std::size_t rows) {
  return (rows + kTileRows - 1) / kTileRows * kTileRows;
}

// A matrix stored as consecutive column-major tiles of 32 rows.
//
// Rows are either samples or points. A sample's row holds its covariates and
// then its offset, all negated for a control, so that each sample's likelihood
// is plogis(row . point). A point holds coefficients and then the constant 1.
class TiledMatrix {
 public:
  TiledMatrix() = default;
  TiledMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows),
        columns_(columns),
        tile_columns_(allocate_large_vector<TileColumn>(
            round_up_to_tiles(rows) / kTileRows * columns)) {
    // This offset gives a padding row a log-likelihood of 0.
    constexpr double kPaddingOffset = 100;
    for (std::size_t i = rows; i < round_up_to_tiles(rows); ++i) {
      (*this)(i, columns - 1) = kPaddingOffset;
    }
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  // The start of a row, whose values lie kTileRows apart.
  double* row(std::size_t i) {
    return reinterpret_cast<double*>(tile_columns_.data()) + get_offset(i);
  }
  const double* row(std::size_t i) const {
    return reinterpret_cast<const double*>(tile_columns_.data()) +
           get_offset(i);
  }

  double& operator()(std::size_t i, std::size_t j) {
    return row(i)[j * kTileRows];
  }
  double operator()(std::size_t i, std::size_t j) const {
    return row(i)[j * kTileRows];
  }

  Vector copy_row(std::size_t i) const {
    Vector values(columns_);
    for (std::size_t j = 0; j < columns_; ++j) values[j] = (*this)(i, j);
    return values;
  }
  void set_row(std::size_t i, const Vector& values) {
    for (std::size_t j = 0; j < columns_; ++j) (*this)(i, j) = values[j];
  }
  void copy_row_from(const TiledMatrix& other, std::size_t from,
                     std::size_t to) {
    for (std::size_t j = 0; j < columns_; ++j) (*this)(to, j) = other(from, j);
  }

  // Up to `max_rows` rows from `first`. Both must be multiples of kTileRows.
  TiledMatrix slice(std::size_t first, std::size_t max_rows) const {
    TiledMatrix part(std::min(max_rows, rows_ - first), columns_);
    std::copy_n(tile_columns_.begin() + first / kTileRows * columns_,
                part.tile_columns_.size(), part.tile_columns_.begin());
    return part;
  }

  // The sum of squares of a row, without its last column.
  double squared_length(std::size_t i) const {
    double total = 0;
    for (std::size_t j = 0; j + 1 < columns_; ++j) {
      total += (*this)(i, j) * (*this)(i, j);
    }
    return total;
  }

 private:
  // One column of one tile, aligned so that no load spans two cache lines.
  struct alignas(64) TileColumn {
    double values[kTileRows];
  };

  std::size_t get_offset(std::size_t i) const {
    return (i - i % kTileRows) * columns_ + i % kTileRows;
  }

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<TileColumn> tile_columns_;
};

// The point whose `dimension` coefficients are all zero.
inline Vector make_origin(std::size_t dimension) {
  Vector point(dimension + 1);
  point.back() = 1;
  return point;
}

}  // namespace locusbayes
