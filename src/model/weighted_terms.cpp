#include "model/weighted_terms.h"

#include <algorithm>
#include <numeric>

#include "base/basis.h"
#include "base/products.h"
#include "model/variance_model.h"

namespace locusbayes {
namespace {

// For each column, what multiplies the dosage in it.
std::vector<Vector> list_exposures(const DosageTerms& terms) {
  const auto& [zero, one, two] = terms.at_dosage;
  std::vector<Vector> exposures(zero.rows(), Vector(zero.columns()));
  for (std::size_t j = 0; j < zero.rows(); ++j) {
    for (const Matrix* other : {&one, &two}) {
      for (std::size_t i = 0; i < zero.columns(); ++i) {
        exposures[j][i] = (*other)(j, i) - zero(j, i);
      }
      if (max_abs(exposures[j]) > 0) break;
    }
  }
  return exposures;
}

// Adds a linear spline of the exposure. Aliased columns are skipped, so one
// with two values adds a single column.
void add_spline(const Vector& exposure, Basis& basis) {
  Vector sorted = exposure;
  std::sort(sorted.begin(), sorted.end());
  const auto size = static_cast<double>(sorted.size());
  for (const double quantile : {0.0, 0.5, 0.15, 0.85}) {
    if (quantile > 0 &&
        std::min(quantile, 1 - quantile) * size < kMinSamplesPerVariance) {
      continue;
    }
    const double knot = sorted[static_cast<std::size_t>(quantile * size)];
    Vector column = exposure;
    for (double& value : column) value = std::max(value - knot, 0.0);
    basis.add(std::move(column));
  }
}

// For the weighted and centred exposure d, sum(d^2 u^2) / sum(d^2).
double compute_variance_ratio(const Vector& exposure, const Vector& sds,
                              const Vector& residuals) {
  Basis constant;
  Vector inverses = sds;
  for (double& value : inverses) value = 1 / value;
  Vector centred = exposure;
  for (std::size_t i = 0; i < sds.size(); ++i) centred[i] /= sds[i];
  const double original_norm = norm(centred);
  constant.add(std::move(inverses));
  constant.project_out(centred);
  const double centred_norm = norm(centred);
  if (!(centred_norm > kNegligibleContribution * original_norm)) return 1;
  for (std::size_t i = 0; i < sds.size(); ++i) centred[i] *= residuals[i];
  return std::pow(norm(centred) / centred_norm, 2);
}

}  // namespace

std::optional<WeightedTerms> WeightedTerms::fit(const NullModel& null,
                                                const DosageTerms& terms,
                                                const TaskContext& context) {
  const std::size_t size = null.sample_count();
  const std::size_t k = null.dimension();
  const auto has_samples_for = [&](std::size_t coefficient_count) {
    return static_cast<double>(size) >=
           kMinSamplesPerVariance * static_cast<double>(coefficient_count);
  };
  Vector outcome = null.residuals();
  Vector squares = outcome;
  for (double& value : squares) value *= value;
  Vector covariates(size * k);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < k; ++j) {
      covariates[j * size + i] = null.whitened(i)[j];
    }
  }

  const std::vector<Vector> exposures = list_exposures(terms);
  Basis basis;
  basis.add(Vector(size, 1));
  for (const Vector& exposure : exposures) {
    context.check_cancelled();
    if (has_samples_for(basis.size())) add_spline(exposure, basis);
  }
  const bool depends_on_exposure = has_unequal_variances(basis, squares);
  const bool has_covariates = has_samples_for(basis.size() + k);
  for (std::size_t j = 0; has_covariates && j < k; ++j) {
    context.check_cancelled();
    basis.add(Vector(&covariates[j * size], &covariates[j * size] + size));
  }
  if (!depends_on_exposure && !has_unequal_variances(basis, squares)) {
    return std::nullopt;
  }

  const Vector sds = fit_standard_deviations(basis, squares, context);
  std::array<Matrix, 3> values = terms.at_dosage;
  for (std::size_t i = 0; i < size; ++i) {
    outcome[i] /= sds[i];
    for (std::size_t j = 0; j < k; ++j) covariates[j * size + i] /= sds[i];
    for (Matrix& matrix : values) {
      for (std::size_t j = 0; j < matrix.rows(); ++j) matrix(j, i) /= sds[i];
    }
  }
  const Vector offset(size);
  WeightedTerms weighted{
      NullModel({false, std::move(outcome), covariates.data(), offset.data(),
                 std::vector<NormalPrior>(k)},
                context),
      DosageTerms(std::move(values), terms.prior_transform, terms.is_symmetric),
      1, sds};
  for (const Vector& exposure : exposures) {
    weighted.variance_ratio = std::max(
        weighted.variance_ratio,
        compute_variance_ratio(exposure, sds, weighted.null.residuals()));
  }
  return weighted;
}

}  // namespace locusbayes
