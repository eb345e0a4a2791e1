// Let d be the shortest sum of the rows with weights of at least 1. No row has
// a negative product with d, or a larger weight on it would shorten d. So
// either d is 0 and the likelihood has a maximum, or d separates. With
// orthonormal columns its length is then at least 1, far above rounding error.
// Finding d is a non-negative least-squares problem, solved here by Lawson and
// Hanson's active-set method.
#include "base/basis.h"
#include "base/products.h"
#include "model/model.h"

namespace locusbayes {
namespace {

class ShortestSum {
 public:
  explicit ShortestSum(Vector unweighted_sum)
      : unweighted_sum_(std::move(unweighted_sum)), sum_(unweighted_sum_) {}

  const Vector& sum() const { return sum_; }

  // Adds a row that has a negative product with the sum to the active set.
  void add_active_row(Vector row) {
    if (!rows_.add(std::move(row))) throw FitFailure();
    extra_weights_.push_back(0);
    while (!update_weights()) {
    }
  }

 private:
  // Returns false, and drops the row, where a weight would become negative.
  bool update_weights() {
    sum_ = unweighted_sum_;
    const Vector surplus = rows_.column_weights(rows_.project_out(sum_));
    double step_length = 1;
    std::size_t blocking_index = extra_weights_.size();
    for (std::size_t j = 0; j < extra_weights_.size(); ++j) {
      if (surplus[j] <= 0) continue;
      const double allowed =
          extra_weights_[j] / (extra_weights_[j] + surplus[j]);
      if (allowed <= step_length) {
        step_length = allowed;
        blocking_index = j;
      }
    }
    for (std::size_t j = 0; j < extra_weights_.size(); ++j) {
      extra_weights_[j] =
          std::max(0.0, extra_weights_[j] -
                            step_length * (extra_weights_[j] + surplus[j]));
    }
    if (blocking_index == extra_weights_.size()) return true;
    rows_.remove(blocking_index);
    extra_weights_.erase(extra_weights_.begin() + blocking_index);
    return false;
  }

  Vector unweighted_sum_;
  Vector sum_;
  Basis rows_;
  Vector extra_weights_;
};

}  // namespace

Indices find_unseparated_rows(const TiledMatrix& samples,
                              const TaskContext& context) {
  constexpr double kMinRowNorm = 1e-12;
  const std::size_t size = samples.rows();
  const std::size_t max_steps = 100 * samples.columns();
  Vector inverse_lengths(size);
  for (std::size_t i = 0; i < size; ++i) {
    inverse_lengths[i] =
        1 / (std::sqrt(samples.squared_length(i)) + kMinRowNorm);
  }

  ShortestSum shortest(
      compute_weighted_sums(samples, Vector(round_up_to_tiles(size), 1)));
  Vector cosines(size);
  for (std::size_t step = 0;; ++step) {
    context.check_cancelled();
    if (step > max_steps) throw FitFailure();
    Vector direction = shortest.sum();
    const double length = norm(direction);
    if (length < 0.5) {
      cosines.assign(size, 0);
      break;
    }
    for (double& value : direction) value /= length;
    direction.push_back(0);
    cosines = multiply(samples, direction);
    std::size_t worst = 0;
    for (std::size_t i = 0; i < size; ++i) {
      cosines[i] *= inverse_lengths[i];
      if (cosines[i] < cosines[worst]) worst = i;
    }
    if (cosines[worst] > kOpposedCosine) break;
    Vector row = samples.copy_row(worst);
    row.pop_back();
    shortest.add_active_row(std::move(row));
  }

  Indices kept;
  for (std::size_t i = 0; i < size; ++i) {
    if (cosines[i] <= kSeparatedCosine) kept.push_back(i);
  }
  return kept;
}

}  // namespace locusbayes
