// The error bounds that both carrier methods share.
//
// Let t be the baseline's coefficients, in coordinates where its mode is 0 and
// its curvature I, and let l(t) be one sample's log-likelihood. Their total
// is -|t|^2 / 2 to second order. A variant changes the terms of its carriers C,
// and removes those of the missing samples M. So at the effect b,
//   L(t, b) = -|t|^2 / 2 - sum_{C, M} l(t) + sum_C l(t, b).
// The first omitted term is -sum(k3 (q . t)^3) / 6, where the third cumulant
// k3 of an outcome is at most its weight w.
#pragma once

#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/test_methods.h"

namespace locusbayes {

// Bounds the change in the cubic term between two points, by Cauchy-Schwarz.
inline double bound_cubic_error(const NullModel& null, const Vector& from,
                                const Vector& to) {
  const std::size_t size = null.dimension();
  Vector change(size);
  for (std::size_t j = 0; j < size; ++j) change[j] = to[j] - from[j];
  const double a = short_dot(from.data(), from.data(), size);
  const double b = short_dot(to.data(), to.data(), size);
  return (a + std::sqrt(a * b) + b) *
         std::sqrt(null.compute_fourth_moment(change.data())) / 6;
}

// Laplace's method omits terms of about w |q|^4 / 6 for each sample. They
// cancel between the models, except for the change in the carriers' weights.
inline double bound_laplace_error(const TestInput& input, double effect) {
  // Consecutive dosages are usually equal, and share one exponential.
  double last_dosage = 0;
  double growth = 0;
  double total = 0;
  input.columns.for_each_carrier([&](int sample_index, double dosage) {
    const double log_odds = std::abs(dosage * effect);
    if (dosage != last_dosage) growth = std::expm1(std::min(log_odds, 30.0));
    last_dosage = dosage;
    const double variance = input.null.predictor_variances()[sample_index];
    const double weight = input.null.compute_inflated_weight(sample_index);
    total += std::min({weight * growth, log_odds / 10, 0.25}) * variance *
             variance / 6;
  });
  return total;
}

// Near 0, a p-value varies with the square root of the likelihood ratio, so the
// tolerance on the log-likelihood `gain` is multiplied by this.
inline double scale_tolerance(double gain, double min_scale) {
  return std::clamp(std::sqrt(2 * std::abs(gain)), min_scale, 1.0);
}

}  // namespace locusbayes
