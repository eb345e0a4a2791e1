#include "model/strata.h"

#include <algorithm>
#include <array>

#include "base/products.h"
#include "model/constants.h"
#include "model/test_columns.h"

namespace locusbayes {
namespace {

// Functions of each standardised residual whose means measure skewness,
// kurtosis, variance and the tails.
std::array<Vector, 4> compute_shape_features(const Vector& residuals) {
  std::array<Vector, 4> features;
  features.fill(Vector(residuals.size()));
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    const double u = residuals[i];
    features[0][i] = u / (0.25 + std::abs(u));
    features[1][i] = std::abs(u);
    features[2][i] = u * u;
    features[3][i] = std::max(u * u - 4, 0.0);
  }
  return features;
}

// n R^2, which is chi-squared if `fitted` does not predict `feature`.
double compute_dependence(const Vector& feature, const Vector& fitted) {
  const double variance = compute_variance(feature);
  if (!(variance > 1e-12)) return 0;
  return static_cast<double>(feature.size()) * compute_variance(fitted) /
         variance;
}

}  // namespace

Strata cut_strata(const Vector& key) {
  const std::size_t size = key.size();
  Strata strata(size);
  if (size < 2 * kMinStratumSize) return strata;
  Vector sorted = key;
  const auto select = [&](std::size_t rank) {
    const auto nth = sorted.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(sorted.begin(), nth, sorted.end());
    return *nth;
  };
  const std::size_t trimmed = std::max(kMinStratumSize / 2, size / 1000);
  const double low = select(trimmed);
  const double range = select(size - 1 - trimmed) - low;
  if (!(range > kNegligibleContribution * max_abs(key))) return strata;

  std::array<std::size_t, kMaxStrata> counts{};
  for (std::size_t i = 0; i < size; ++i) {
    strata[i] = static_cast<std::uint8_t>(std::clamp(
        (key[i] - low) / range * kMaxStrata + 1e-6, 0.0, kMaxStrata - 1.0));
    ++counts[strata[i]];
  }
  std::array<std::uint8_t, kMaxStrata> merged{};
  std::uint8_t stratum = 0;
  std::size_t filled = 0;
  std::size_t remaining = size;
  for (std::size_t j = 0; j < kMaxStrata; ++j) {
    merged[j] = stratum;
    filled += counts[j];
    remaining -= counts[j];
    if (filled < kMinStratumSize || remaining < kMinStratumSize) continue;
    ++stratum;
    filled = 0;
  }
  for (std::uint8_t& index : strata) index = merged[index];
  return strata;
}

Vector average_in_strata(const Vector& values, const Strata& strata) {
  std::array<double, kMaxStrata> sums{};
  std::array<double, kMaxStrata> counts{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[strata[i]] += values[i];
    counts[strata[i]] += 1;
  }
  Vector means(values.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = sums[strata[i]] / counts[strata[i]];
  }
  return means;
}

double measure_heterogeneity(const Vector& residuals, const Strata& strata) {
  double total = 0;
  for (const Vector& feature : compute_shape_features(residuals)) {
    total += compute_dependence(feature, average_in_strata(feature, strata));
  }
  return total;
}

Strata find_shape_strata(const Vector& residuals, const Basis& basis) {
  const auto df = static_cast<double>(basis.size() - 1);
  if (df == 0) return {};
  double best = df + kMinShapeZ * std::sqrt(2 * df);
  Vector key;
  for (const Vector& feature : compute_shape_features(residuals)) {
    Vector fitted = basis.project(feature);
    const double dependence = compute_dependence(feature, fitted);
    if (!(dependence > best)) continue;
    best = dependence;
    key = std::move(fitted);
  }
  return key.empty() ? Strata() : cut_strata(key);
}

}  // namespace locusbayes
