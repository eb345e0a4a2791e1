#include "model/newton.h"

#include "base/products.h"
#include "base/vector_math.h"
#include "model/likelihood.h"

namespace locusbayes {
namespace {

// Replaces each predictor by its miss probability, and writes its information.
struct MissKernel {
  Vector& values;
  Vector& weights;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    for (std::size_t i = 0; i < values.size(); i += kLanes<V>) {
      V predictor;
      load(predictor, &values[i]);
      // From the smaller tail, which does not round to 0 for an outlier.
      V odds;
      vector_exp(odds, V(predictor > V{} ? -predictor : predictor));
      const V tail = odds / (1 + odds);
      store(&values[i], V(predictor > V{} ? tail : 1 - tail));
      store(&weights[i], V(tail * (1 - tail)));
    }
  }
};

}  // namespace

Derivatives log_likelihood_derivatives(const TiledMatrix& samples,
                                       const Vector& point) {
  Vector misses = multiply(samples, point);
  Vector weights(misses.size());
  MissKernel kernel{misses, weights};
  dispatch(kernel);
  return {log_likelihood(samples, point),
          compute_weighted_sums(samples, misses),
          compute_weighted_cross_products(samples, weights)};
}

Matrix invert_factor(const Cholesky& precision, std::size_t row_count) {
  Matrix inverse(row_count, precision.size() + 1);
  for (std::size_t j = 0; j < precision.size(); ++j) {
    Vector unit(precision.size());
    unit[j] = 1;
    const Vector column = precision.solve_upper(std::move(unit));
    std::copy(column.begin(), column.end(), inverse.column(j));
  }
  return inverse;
}

Maximum maximise(const Objective& objective, Vector point,
                 std::size_t free_count, const TaskContext& context,
                 double tolerance) {
  constexpr int kMaxEvaluations = 1000;
  Derivatives current = objective(point);
  int evaluations = 0;
  while (auto curvature = Cholesky::factorise(current.curvature, free_count)) {
    const Vector step = curvature->solve(current.gradient.data());
    const double gain = dot(step.data(), current.gradient.data(), free_count);
    if (gain < tolerance) {
      return {std::move(point), std::move(current), std::move(*curvature)};
    }
    const double rounding = 1e-9 + 1e-12 * std::abs(current.value);
    for (double length = 1;; length /= 2) {
      context.check_cancelled();
      if (++evaluations > kMaxEvaluations) throw FitFailure();
      Vector trial = point;
      for (std::size_t j = 0; j < free_count; ++j) trial[j] += length * step[j];
      Derivatives candidate = objective(trial);
      if (candidate.value >= current.value + 0.1 * length * gain - rounding) {
        point = std::move(trial);
        current = std::move(candidate);
        break;
      }
    }
  }
  throw FitFailure();
}

}  // namespace locusbayes
