#include "model/called_baseline.h"

#include "base/memory.h"
#include "base/products.h"

namespace locusbayes {

std::optional<CalledBaseline> CalledBaseline::approximate(
    const NullModel& null, const std::vector<int>& missing) {
  const std::size_t size = null.dimension();
  CalledBaseline called(null);
  if (missing.empty()) return called;

  for (const int sample_index : missing) {
    prefetch(null.whitened(sample_index));
    prefetch(null.whitened(sample_index + 1));
    prefetch(&null.residuals()[sample_index]);
    prefetch(&null.weights()[sample_index]);
  }
  Matrix& information = called.information_ = Matrix(size, size);
  for (std::size_t j = 0; j < size; ++j) information(j, j) = 1;
  TiledMatrix rows(std::min(missing.size(), 8 * kTileRows), size + 1);
  Vector weights(round_up_to_tiles(rows.rows()));
  for (std::size_t first = 0; first < missing.size(); first += rows.rows()) {
    const std::size_t count = std::min(rows.rows(), missing.size() - first);
    std::fill(weights.begin(), weights.end(), 0);
    for (std::size_t i = 0; i < count; ++i) {
      const double* q = null.whitened(missing[first + i]);
      const double residual = null.residuals()[missing[first + i]];
      weights[i] = null.weights()[missing[first + i]];
      double* row = rows.row(i);
      for (std::size_t j = 0; j < size; ++j) {
        row[j * kTileRows] = q[j];
        called.shift_[j] -= residual * q[j];
      }
    }
    add_multiple(information.column(0), -1,
                 compute_weighted_cross_products(rows, weights).column(0),
                 size * size);
  }

  if (!has_eigenvalues_above(information, size, kMinCalledInformation)) {
    return std::nullopt;
  }
  called.factor_ = Cholesky::factorise(information, size);
  called.solve(called.shift_.data());
  // The step's error in a predictor is about half its squared change, and the
  // fourth moment is the leverage-weighted sum of those squares.
  if (null.compute_fourth_moment(called.shift_.data()) >
          kMaxMeanSquaredShift * static_cast<double>(size) ||
      !null.is_safe_step(called.shift_)) {
    return std::nullopt;
  }
  return called;
}

double CalledBaseline::evaluate_quadratic(const double* point,
                                          double* gradient) const {
  double total = 0;
  for (std::size_t j = 0; j < shift_.size(); ++j) {
    double slope = factor_ ? 0 : point[j];
    for (std::size_t i = 0; factor_ && i < shift_.size(); ++i) {
      slope += information_(i, j) * (point[i] - shift_[i]);
    }
    gradient[j] -= slope;
    total -= slope * (point[j] - shift_[j]) / 2;
  }
  return total;
}

}  // namespace locusbayes
