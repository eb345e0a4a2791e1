// The p-value of terms added to a logistic model, where carriers or their cases
// are few. Each added column gets the calibrated score test of p_value.h, in a
// model that is refitted with the columns before it. The refit conditions on
// those columns' scores, so the tests are nearly independent, and the sum of
// their chi-squared values is the joint statistic.
#include "base/basis.h"
#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/tail_probability.h"
#include "evidence/test_methods.h"

namespace locusbayes {
namespace {

// The weighted residual of the last of `columns` on the others. Unlike a
// residual on all covariates, it is 0 for non-carriers, so that few carriers
// get the score's discrete distribution. It has no carriers if it is aliased.
TestColumns adjust_last_column(const std::vector<Vector>& columns,
                               const Vector& weights) {
  Basis basis;
  Vector scaled;
  for (const Vector& column : columns) {
    if (!scaled.empty()) basis.add(scaled);
    scaled = column;
    for (std::size_t i = 0; i < scaled.size(); ++i) {
      scaled[i] *= std::sqrt(weights[i]);
    }
  }
  const double rounding = kAliasedFraction * norm(scaled);
  basis.project_out(scaled);
  TestColumns adjusted(weights.size());
  for (std::size_t i = 0; i < scaled.size(); ++i) {
    if (std::abs(scaled[i]) <= rounding) continue;
    adjusted.add_carrier(static_cast<int>(i),
                         scaled[i] / std::sqrt(weights[i]));
  }
  return adjusted;
}

}  // namespace

PValue compute_sequential_p_value(const TestInput& input,
                                  const NestedModels& models) {
  const Model& baseline = models.baseline();
  const Vector& signs = input.null.cohort().signs();
  const std::size_t size = baseline.samples.size();
  const std::size_t k = baseline.posterior.dimension();
  // The fitted baseline's columns and predictor, without the outcomes' signs.
  Vector outcome(size);
  Vector offset(size);
  Vector covariates(size * k);
  for (std::size_t i = 0; i < size; ++i) {
    const double sign = signs[baseline.samples[i]];
    outcome[i] = sign > 0;
    offset[i] = sign * baseline.posterior.samples(i, k);
    for (std::size_t j = 0; j < k; ++j) {
      covariates[j * size + i] = sign * baseline.posterior.samples(i, j);
    }
  }

  double statistic = 0;
  std::vector<Vector> columns;
  for (std::size_t j = 0; size > 0 && j < input.columns.column_count(); ++j) {
    Vector& column = columns.emplace_back();
    for (const std::size_t i : baseline.samples) {
      column.push_back(signs[i] * models.signed_columns()(i, j));
    }
    if (j < input.columns.shared_count()) continue;
    const NullModel null({true, outcome, covariates.data(), offset.data(),
                          std::vector<NormalPrior>(covariates.size() / size)},
                         input.context);
    const TestColumns adjusted = adjust_last_column(columns, null.weights());
    if (adjusted.carrier_count() == 0) continue;
    const double p_value =
        compute_score_p_value(null, CalledBaseline(null), adjusted).value;
    if (std::isnan(p_value)) continue;
    statistic += std::pow(compute_two_sided_z(p_value), 2);
    covariates.insert(covariates.end(), column.begin(), column.end());
  }
  return {compute_chi_squared_tail(statistic, models.df()),
          PValueMethod::kSequential};
}

}  // namespace locusbayes
