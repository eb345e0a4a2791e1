#include "model/normalisation.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/products.h"
#include "model/constants.h"
#include "model/test_columns.h"
#include "model/variance_model.h"

namespace locusbayes {
namespace {

constexpr double kRoundingTolerance = 1e-10;

// By Newton's method on the log of the lower tail, which is concave.
double compute_normal_quantile(double probability) {
  const double log_tail = std::log(std::min(probability, 1 - probability));
  double z = -std::sqrt(-2 * (log_tail + std::log(2.0)));
  for (double step = 1; std::abs(step) > 1e-6; z -= step) {
    const double tail = std::erfc(-z / std::sqrt(2.0)) / 2;
    step = (std::log(tail) - log_tail) * tail * std::sqrt(kTwoPi) *
           std::exp(z * z / 2);
  }
  return probability < 0.5 ? z : -z;
}

struct WorkingTrait {
  Vector values;
  Vector tie_gaps;  // as in Normalisation
  std::size_t max_tie_size = 0;
};

// The rank-based inverse-normal transform. Values within `tolerance` of their
// predecessor share a mid-rank.
WorkingTrait transform_ranks(const Vector& values, double tolerance) {
  const std::size_t size = values.size();
  std::vector<std::pair<double, std::size_t>> sorted(size);
  for (std::size_t i = 0; i < size; ++i) sorted[i] = {values[i], i};
  std::sort(sorted.begin(), sorted.end());
  Indices starts{0};
  Vector levels;
  for (std::size_t end = 1; end <= size; ++end) {
    if (end < size && sorted[end].first - sorted[end - 1].first <= tolerance) {
      continue;
    }
    levels.push_back(
        compute_normal_quantile(static_cast<double>(starts.back() + end) /
                                static_cast<double>(2 * size)));
    starts.push_back(end);
  }

  WorkingTrait trait{Vector(size), Vector(size)};
  for (std::size_t j = 0; j < levels.size(); ++j) {
    const std::size_t tie_size = starts[j + 1] - starts[j];
    const std::size_t twice_rank = starts[j] + starts[j + 1];
    const std::size_t inner = j - (twice_rank > size) + (twice_rank < size);
    const double gap = tie_size > 1 ? std::abs(levels[j] - levels[inner]) : 0;
    for (std::size_t i = starts[j]; i < starts[j + 1]; ++i) {
      trait.values[sorted[i].second] = levels[j];
      trait.tie_gaps[sorted[i].second] = gap;
    }
    trait.max_tie_size = std::max(trait.max_tie_size, tie_size);
  }
  return trait;
}

// Divides `trait` by `sds` unless that is empty, regresses it on `basis`, and
// scales the residual variance to 1. Empty if the covariates explain it.
std::optional<WorkingTrait> standardise_trait(WorkingTrait trait,
                                              const Basis& basis,
                                              const Vector& sds = {}) {
  for (std::size_t i = 0; i < sds.size(); ++i) {
    const double sd = std::max(sds[i], kMinRelativeSd);
    trait.values[i] /= sd;
    trait.tie_gaps[i] /= sd;
  }
  basis.project_out(trait.values);
  const double sd =
      norm(trait.values) /
      std::sqrt(static_cast<double>(trait.values.size() - basis.size()));
  if (!(sd > kNegligibleContribution)) return std::nullopt;
  for (double& value : trait.values) value /= sd;
  for (double& gap : trait.tie_gaps) gap /= sd;
  return trait;
}

// Ranking the trait suits covariates that act before a monotone distortion, as
// in a log-normal trait, and keeps ties. Ranking its residuals suits covariates
// that add to the error. The result is the one whose residuals depend less on
// the fitted values.
WorkingTrait select_transform(const Basis& basis, const Vector& trait,
                              const Vector& residuals) {
  const auto of_trait = standardise_trait(transform_ranks(trait, 0), basis);
  if (of_trait && static_cast<double>(of_trait->max_tie_size) >
                      kMaxTieFraction * static_cast<double>(trait.size())) {
    return *of_trait;
  }
  WorkingTrait of_residuals =
      standardise_trait(transform_ranks(residuals, kRoundingTolerance), basis)
          .value_or(WorkingTrait{residuals, Vector(trait.size())});
  if (!of_trait) return of_residuals;

  // Ranks give strata of similar sizes, whatever the covariates' distribution.
  const Vector fitted = basis.project(trait);
  const Strata strata = cut_strata(
      transform_ranks(fitted, kRoundingTolerance * max_abs(fitted)).values);
  return measure_heterogeneity(of_trait->values, strata) +
                     kMinHeterogeneityGain <
                 measure_heterogeneity(of_residuals.values, strata)
             ? *of_trait
             : of_residuals;
}

// The model is always fitted, because a test would miss differences that
// inflate the tails severalfold. Its ridge grows with the noise in the squares.
Vector fit_variance_model(const Basis& basis, Vector squares,
                          const TaskContext& context) {
  const auto count = static_cast<double>(squares.size());
  const auto rank = static_cast<double>(basis.size());
  for (double& value : squares) value *= value;
  const double ridge =
      kVarianceRidge * rank * std::max(compute_variance(squares), 2.0) / count;
  // Fitting removes the fraction of a residual's variance that is its leverage.
  for (std::size_t j = 0; j < basis.size(); ++j) {
    const Vector& axis = basis.axis(j);
    for (std::size_t i = 0; i < axis.size(); ++i)
      squares[i] += axis[i] * axis[i];
  }
  Vector sds = fit_standard_deviations(basis, squares, context, ridge);
  // An outlying covariate must not extrapolate the variance without bound.
  for (double& sd : sds)
    sd = std::clamp(sd, kMinRelativeSd, 1 / kMinRelativeSd);
  return sds;
}

// Corrects what the linear models of the mean and the log variance missed.
std::optional<WorkingTrait> standardise_strata(WorkingTrait trait,
                                               const Basis& basis,
                                               const Strata& strata) {
  Vector& values = trait.values;
  add_multiple(values.data(), -1, average_in_strata(values, strata).data(),
               values.size());
  Vector squares = values;
  for (double& value : squares) value *= value;
  Vector sds = average_in_strata(squares, strata);
  for (double& sd : sds) sd = std::sqrt(sd);
  return standardise_trait(std::move(trait), basis, sds);
}

}  // namespace

Normalisation normalise_trait(const Basis& basis, const Vector& trait,
                              Vector& residuals, const TaskContext& context) {
  Basis variance_basis;
  variance_basis.add(Vector(trait.size(), 1));
  for (std::size_t j = 0; j < basis.size(); ++j) {
    context.check_cancelled();
    variance_basis.add(basis.axis(j));
  }
  Vector variances = fit_variance_model(variance_basis, residuals, context);
  for (double& value : variances) value *= value;
  const double variance_sum =
      std::accumulate(variances.begin(), variances.end(), 0.0);

  const WorkingTrait scores = select_transform(basis, trait, residuals);
  const auto equalise_variances = [&](const WorkingTrait& current) {
    const Vector sds =
        fit_variance_model(variance_basis, current.values, context);
    return standardise_trait(current, basis, sds).value_or(current);
  };
  WorkingTrait working = equalise_variances(scores);
  // Samples that differ in variance may differ in their tails too, by less than
  // a test can detect.
  Strata strata = find_shape_strata(working.values, variance_basis);
  if (strata.empty()) strata = find_shape_strata(scores.values, variance_basis);
  if (!strata.empty()) {
    working = standardise_strata(working, basis, strata).value_or(working);
    // A group that spans several strata no longer has a variance of 1, and each
    // regression on the covariates changes the variances again.
    for (int pass = 0; pass < kVariancePassCount; ++pass) {
      working = equalise_variances(working);
    }
  }
  if (max_abs(working.tie_gaps) == 0) working.tie_gaps.clear();

  ResidualDistribution distribution(working.values, std::move(strata));
  return {std::move(distribution), std::move(working.tie_gaps),
          std::exchange(residuals, std::move(working.values)),
          std::move(variances), variance_sum};
}

}  // namespace locusbayes
