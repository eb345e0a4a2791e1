#include "base/products.h"

#include <algorithm>
#include <functional>

#include "base/simd.h"

namespace locusbayes {
namespace {

// totals[u] += left[u] * right[u] over one group.
template <class V>
LOCUSBAYES_INLINE void add_products(V (&totals)[kGroup], const double* left,
                                    const double* right) {
  LOCUSBAYES_UNROLL
  for (std::size_t u = 0; u < kGroup; ++u) {
    V a;
    V b;
    load(a, left + u * kLanes<V>);
    load(b, right + u * kLanes<V>);
    totals[u] += a * b;
  }
}

template <class V>
LOCUSBAYES_INLINE double sum_group(const V (&totals)[kGroup]) {
  return fold(V(((totals[0] + totals[1]) + (totals[2] + totals[3])) +
                ((totals[4] + totals[5]) + (totals[6] + totals[7]))),
              std::plus<>());
}

struct Dot {
  const double* left;
  const double* right;
  std::size_t size;
  double result;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    V totals[kGroup] = {};
    std::size_t i = 0;
    for (; i + kGroupRows<V> <= size; i += kGroupRows<V>) {
      add_products(totals, left + i, right + i);
    }
    result = sum_group(totals);
    for (; i < size; ++i) result += left[i] * right[i];
  }
};

struct AddMultiple {
  double* to;
  double multiple;
  const double* from;
  std::size_t size;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    std::size_t i = 0;
    for (; i + kLanes<V> <= size; i += kLanes<V>) {
      V total;
      V more;
      load(total, to + i);
      load(more, from + i);
      store(to + i, V(total + more * multiple));
    }
    for (; i < size; ++i) to[i] += from[i] * multiple;
  }
};

// Writes rows times `count` columns of weights, in tiled layout.
struct Multiply {
  const TiledMatrix& rows;
  const double* weights;
  std::size_t count;
  double* results;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const std::size_t columns = rows.columns();
    for (std::size_t i = 0; i < round_up_to_tiles(rows.rows());
         i += kGroupRows<V>) {
      const std::size_t lane = i % kTileRows;
      double* group = results + (i - lane) * count + lane;
      for (std::size_t j = 0; j < count; ++j) {
        V values[kGroup];
        multiply_group(values, rows.row(i), columns, weights + j * columns, 1);
        LOCUSBAYES_UNROLL
        for (std::size_t u = 0; u < kGroup; ++u) {
          store(group + j * kTileRows + u * kLanes<V>, values[u]);
        }
      }
    }
  }
};

// Adds to `results` the weighted sums of the first `count` columns, over rows
// `first` to `last`. `weights` starts at row `first`.
struct AddWeightedSums {
  const TiledMatrix& rows;
  std::size_t first;
  std::size_t last;
  const double* weights;
  std::size_t count;
  double* results;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    for (std::size_t j = 0; j < count; ++j) {
      V totals[kGroup] = {};
      for (std::size_t i = first; i < last; i += kGroupRows<V>) {
        add_products(totals, weights + (i - first),
                     rows.row(i) + j * kTileRows);
      }
      results[j] += sum_group(totals);
    }
  }
};

// Adds X' diag(w) X over rows `first` to `last` to the upper triangle of
// `sums`, in 2-by-4 submatrices that stay in registers.
struct AddCrossProducts {
  const TiledMatrix& rows;
  std::size_t first;
  std::size_t last;
  const double* weights;
  Matrix& sums;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const std::size_t size = sums.rows();
    const auto start = [&](std::size_t j) {
      return std::min(j, size - 1) * kTileRows;
    };
    for (std::size_t j = 0; j < size; j += 2) {
      for (std::size_t i = 0; i <= j; i += 4) {
        V tile[2][4] = {};
        for (std::size_t tile_start = first; tile_start < last;
             tile_start += kTileRows) {
          const double* values = rows.row(tile_start);
          for (std::size_t lane = 0; lane < kTileRows; lane += kLanes<V>) {
            V weight;
            V right[2];
            load(weight, weights + tile_start + lane);
            LOCUSBAYES_UNROLL
            for (std::size_t b = 0; b < 2; ++b) {
              load(right[b], values + start(j + b) + lane);
              right[b] *= weight;
            }
            LOCUSBAYES_UNROLL
            for (std::size_t a = 0; a < 4; ++a) {
              V left;
              load(left, values + start(i + a) + lane);
              tile[0][a] += left * right[0];
              tile[1][a] += left * right[1];
            }
          }
        }
        LOCUSBAYES_UNROLL
        for (std::size_t cell = 0; cell < 8; ++cell) {
          const std::size_t a = cell % 4;
          const std::size_t b = cell / 4;
          if (j + b >= size || i + a > j + b) continue;
          sums(i + a, j + b) += fold(tile[b][a], std::plus<>());
        }
      }
    }
  }
};

// Rows are summed in blocks that stay in the cache.
constexpr std::size_t kBlockRows = 8 * kTileRows;

template <class Action>
void for_each_block(const TiledMatrix& rows, const Action& action) {
  const std::size_t end = round_up_to_tiles(rows.rows());
  for (std::size_t first = 0; first < end; first += kBlockRows) {
    action(first, std::min(end, first + kBlockRows));
  }
}

}  // namespace

double dot(const double* left, const double* right, std::size_t size) {
  Dot kernel{left, right, size, 0};
  dispatch(kernel);
  return kernel.result;
}

void add_multiple(double* to, double multiple, const double* from,
                  std::size_t size) {
  AddMultiple kernel{to, multiple, from, size};
  dispatch(kernel);
}

double max_abs(const Vector& values) {
  double largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

Vector multiply(const TiledMatrix& rows, const Vector& weights) {
  Vector results(round_up_to_tiles(rows.rows()));
  Multiply kernel{rows, weights.data(), 1, results.data()};
  dispatch(kernel);
  return results;
}

TiledMatrix multiply(const TiledMatrix& rows, const Matrix& weights) {
  TiledMatrix results(rows.rows(), weights.columns());
  Multiply kernel{rows, weights.column(0), weights.columns(), results.row(0)};
  dispatch(kernel);
  return results;
}

Vector compute_weighted_sums(const TiledMatrix& rows, const Vector& weights) {
  Vector sums(rows.columns() - 1);
  for_each_block(rows, [&](std::size_t first, std::size_t last) {
    AddWeightedSums kernel{rows,        first,      last, &weights[first],
                           sums.size(), sums.data()};
    dispatch(kernel);
  });
  return sums;
}

Matrix compute_weighted_cross_products(const TiledMatrix& rows,
                                       const Vector& weights) {
  const std::size_t size = rows.columns() - 1;
  Matrix sums(size, size);
  for_each_block(rows, [&](std::size_t first, std::size_t last) {
    AddCrossProducts kernel{rows, first, last, weights.data(), sums};
    dispatch(kernel);
  });
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i < j; ++i) sums(j, i) = sums(i, j);
  }
  return sums;
}

}  // namespace locusbayes
