#include "evidence/score_calibration.h"

#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/tail_probability.h"

namespace locusbayes {
namespace {

// The combination of the columns that the larger model adds to the fit, and its
// projection on the covariates. It ignores the missing samples' covariates,
// because it determines only the shape of the score's distribution.
struct Direction {
  Vector coefficients;
  Vector projection;
  double variance = 0;
  // The same for all columns, shared ones included.
  Vector fitted_coefficients{};
  Vector fitted_projection{};
};

Direction find_direction(const NullModel& null, const TestColumns& columns) {
  const std::size_t k = null.dimension();
  const std::size_t width = columns.column_count();
  Matrix information(width, width);
  Matrix projections(k, width);
  Vector scores(width);
  columns.for_each_row([&](int i, const double* values) {
    for (std::size_t a = 0; a < width; ++a) {
      if (values[a] == 0) continue;
      add_multiple(projections.column(a), values[a], null.whitened(i), k);
      add_multiple(information.column(a), values[a], values, width);
      scores[a] += values[a] * null.residuals()[i];
    }
  });
  for (std::size_t a = 0; a < width; ++a) {
    // The ridge gives aliased columns a finite coefficient.
    information(a, a) = information(a, a) * (1 + kAliasedFraction) + 1e-300;
    for (std::size_t b = 0; b < width; ++b) {
      information(b, a) -=
          short_dot(projections.column(a), projections.column(b), k);
    }
  }
  const auto solve = [&](std::size_t size) {
    const auto factor = Cholesky::factorise(information, size);
    if (!factor) throw FitFailure();
    return factor->solve(scores.data());
  };
  Direction direction{solve(width), Vector(k)};
  direction.fitted_coefficients = direction.coefficients;
  direction.fitted_projection.resize(k);
  const Vector shared = solve(columns.shared_count());
  add_multiple(direction.coefficients.data(), -1, shared.data(), shared.size());
  for (std::size_t a = 0; a < width; ++a) {
    const double coefficient = direction.coefficients[a];
    add_multiple(direction.projection.data(), coefficient,
                 projections.column(a), k);
    direction.variance += coefficient * scores[a];
    add_multiple(direction.fitted_projection.data(),
                 direction.fitted_coefficients[a], projections.column(a), k);
  }
  return direction;
}

// The samples of one stratum whose coefficients h are nearly equal.
struct ScoreGroup {
  std::size_t stratum = 0;
  double count = 0;
  double coefficient = 0;
};

// The score is sum(h u) along the fitted direction, with sum(h^2) = 1. Each
// group spans a sixteenth of an octave of h. The non-carriers of a sparse
// column, whose h is near 0, are omitted.
std::vector<ScoreGroup> group_coefficients(
    const TestInput& input, const ResidualDistribution& distribution,
    const Direction& direction) {
  constexpr int kOctaveCount = 16;
  constexpr int kGroupsPerSign = 16 * kOctaveCount;
  const NullModel& null = input.null;
  const TestColumns& columns = input.columns;
  const double scale = 1 / std::sqrt(direction.variance);
  std::vector<ScoreGroup> groups(distribution.stratum_count() * 2 *
                                 kGroupsPerSign);
  const auto add_sample = [&](std::size_t i, double value) {
    const double h = scale * (value - short_dot(null.whitened(i),
                                                direction.projection.data(),
                                                null.dimension()));
    int exponent = 0;
    const double mantissa = std::frexp(std::abs(h) / 2, &exponent);
    if (h == 0 || exponent <= -kOctaveCount || exponent > 0) return;
    const std::size_t stratum = distribution.get_stratum(i);
    const int offset = static_cast<int>(32 * mantissa - 16) - 16 * exponent;
    ScoreGroup& group =
        groups[(2 * stratum + (h > 0)) * kGroupsPerSign + offset];
    group = {stratum, group.count + 1, group.coefficient + h};
  };
  std::vector<char> is_pending(columns.dense_view() ? null.sample_count() : 0,
                               1);
  columns.for_each_row([&](int i, const double* values) {
    add_sample(i, short_dot(values, direction.coefficients.data(),
                            direction.coefficients.size()));
    if (!is_pending.empty()) is_pending[i] = 0;
  });
  if (!is_pending.empty()) {
    for (const int i : columns.missing()) is_pending[i] = 0;
  }
  for (std::size_t i = 0; i < is_pending.size(); ++i) {
    if (is_pending[i]) add_sample(i, 0);
  }
  const auto is_empty = [](const ScoreGroup& group) {
    return group.count == 0;
  };
  groups.erase(std::remove_if(groups.begin(), groups.end(), is_empty),
               groups.end());
  for (ScoreGroup& group : groups) group.coefficient /= group.count;
  return groups;
}

}  // namespace

// The sandwich variance, sum(h^2 e^2), in which only the carriers' residuals e
// replace the pooled variance. For normal residuals its own variance is
// 2 sum(h^4).
double compute_carrier_variance_ratio(const TestInput& input,
                                      double residual_variance) {
  const NullModel& null = input.null;
  const Direction direction = find_direction(null, input.columns);
  if (!(direction.variance > 0)) return 1;
  double excess = 0;
  double excess_variance = 0;
  input.columns.for_each_row([&](int i, const double* values) {
    const auto adjust = [&](const Vector& coefficients,
                            const Vector& projection) {
      return short_dot(values, coefficients.data(), coefficients.size()) -
             short_dot(null.whitened(i), projection.data(), projection.size());
    };
    const double h = adjust(direction.coefficients, direction.projection);
    const double weight = h * h / direction.variance;
    const double residual =
        null.residuals()[i] -
        adjust(direction.fitted_coefficients, direction.fitted_projection);
    excess += weight * (residual * residual / residual_variance - 1);
    excess_variance += 2 * weight * weight;
  });
  return excess > kMaxEqualVarianceZ * std::sqrt(excess_variance) ? 1 + excess
                                                                  : 1;
}

double compute_score_scale(const TestInput& input,
                           const ResidualDistribution& distribution, double z) {
  if (!(z > kMinCalibratedZ) || !distribution.has_heavy_tails()) return 1;
  const Direction direction = find_direction(input.null, input.columns);
  if (!(direction.variance > 0)) return 1;
  const std::vector<ScoreGroup> groups =
      group_coefficients(input, distribution, direction);
  // The samples in no group contribute a normal term.
  double normal_variance = 1;
  for (const auto& [stratum, count, h] : groups)
    normal_variance -= count * h * h;
  normal_variance = std::max(normal_variance, 0.0);
  const auto cumulants = [&](double t) {
    Cumulants sum{normal_variance * t * t / 2, normal_variance * t,
                  normal_variance};
    for (const auto& [stratum, count, h] : groups) {
      const Cumulants term = distribution.evaluate(stratum, t * h);
      sum.value += count * term.value;
      sum.slope += count * term.slope * h;
      sum.second_derivative += count * term.second_derivative * h * h;
    }
    return sum;
  };
  z = std::min(z, kMaxCalibratedZ);
  return std::min(
      1.0, compute_two_sided_z(compute_saddlepoint_tails(cumulants, z, 1)) / z);
}

}  // namespace locusbayes
