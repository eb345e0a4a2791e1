#include "model/residual_distribution.h"

#include <algorithm>
#include <cmath>

#include "base/products.h"
#include "model/constants.h"

namespace locusbayes {
namespace {

constexpr int kHalfNodeCount = 100;
constexpr double kNodeStep = 0.05;
constexpr double kTiltUnit = 0.1;

double get_tilt(int node) {
  return kTiltUnit * std::sinh((node - kHalfNodeCount) * kNodeStep);
}

// By cubic Hermite interpolation, and linear beyond the table.
Cumulants interpolate_table(const std::vector<Cumulants>& table, double t) {
  const double position =
      std::asinh(t / kTiltUnit) / kNodeStep + kHalfNodeCount;
  if (!(position > 0 && position < 2 * kHalfNodeCount)) {
    const int node = t < 0 ? 0 : 2 * kHalfNodeCount;
    const Cumulants& end = table[node];
    return {end.value + end.slope * (t - get_tilt(node)), end.slope, 0};
  }
  const auto node = static_cast<int>(position);
  const Cumulants& a = table[node];
  const Cumulants& b = table[node + 1];
  const double start = get_tilt(node);
  const double width = get_tilt(node + 1) - start;
  const double x = (t - start) / width;
  const auto interpolate = [&](double y0, double y1, double d0, double d1) {
    return y0 + x * x * (3 - 2 * x) * (y1 - y0) +
           width * x * (1 - x) * ((1 - x) * d0 - x * d1);
  };
  return {
      interpolate(a.value, b.value, a.slope, b.slope),
      interpolate(a.slope, b.slope, a.second_derivative, b.second_derivative),
      (1 - x) * a.second_derivative + x * b.second_derivative};
}

// The cumulants at each node, without the smoothing normal. Values within one
// narrow bin are replaced by their mean.
std::vector<Cumulants> tabulate_cumulants(Vector values) {
  constexpr std::size_t kBinCount = 1024;
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += value / count;
  for (double& value : values) value -= mean;
  const double low = *std::min_element(values.begin(), values.end());
  const double high = *std::max_element(values.begin(), values.end());
  Vector counts(kBinCount + 1);
  Vector sums(kBinCount + 1);
  for (const double value : values) {
    const auto bin = static_cast<std::size_t>((value - low) /
                                              (high - low + 1e-8) * kBinCount);
    counts[bin] += 1;
    sums[bin] += value;
  }
  std::vector<Cumulants> table;
  for (int node = 0; node <= 2 * kHalfNodeCount; ++node) {
    const double t = get_tilt(node);
    const double extreme = t < 0 ? low : high;
    double moments[3] = {};
    for (std::size_t bin = 0; bin <= kBinCount; ++bin) {
      if (counts[bin] == 0) continue;
      const double distance = sums[bin] / counts[bin] - extreme;
      const double weight = counts[bin] * std::exp(t * distance);
      moments[0] += weight;
      moments[1] += weight * distance;
      moments[2] += weight * distance * distance;
    }
    const double shift = moments[1] / moments[0];
    table.push_back({t * extreme + std::log(moments[0] / count),
                     extreme + shift, moments[2] / moments[0] - shift * shift});
  }
  return table;
}

}  // namespace

ResidualDistribution::ResidualDistribution(const Vector& residuals,
                                           Strata strata)
    : strata_(std::move(strata)) {
  strata_.resize(residuals.size());
  std::vector<Vector> values(*std::max_element(strata_.begin(), strata_.end()) +
                             std::size_t{1});
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    values[strata_[i]].push_back(residuals[i]);
  }
  for (Vector& stratum_values : values) {
    tables_.push_back(tabulate_cumulants(std::move(stratum_values)));
    for (int node = 0; node <= 2 * kHalfNodeCount; ++node) {
      const double t = get_tilt(node);
      has_heavy_tails_ |=
          std::abs(t) > 0.1 && evaluate(tables_.size() - 1, t).value >
                                   (1 + kMaxCumulantExcess) * t * t / 2;
    }
  }
}

Cumulants ResidualDistribution::evaluate(std::size_t stratum, double t) const {
  const Cumulants empirical = interpolate_table(tables_[stratum], t);
  return {empirical.value + kResidualSmoothing * t * t / 2,
          empirical.slope + kResidualSmoothing * t,
          empirical.second_derivative + kResidualSmoothing};
}

}  // namespace locusbayes
