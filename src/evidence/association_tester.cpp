#include "evidence/association_tester.h"

#include "evidence/constants.h"
#include "evidence/test_methods.h"

namespace locusbayes {
namespace {

Association make_empty_result(TestStatus status) {
  Association result;
  result.status = status;
  return result;
}

// The result of `method`, or nothing if its fit fails.
template <class Method, class... Arguments>
std::optional<Association> try_method(Method method,
                                      const Arguments&... arguments) try {
  return method(arguments...);
} catch (const FitFailure&) {
  return std::nullopt;
}

}  // namespace

bool TestSettings::is_rare(const TestColumns& columns) const {
  const std::size_t count = columns.carrier_count() + columns.missing().size();
  return !columns.terms() &&
         static_cast<double>(count) <=
             max_carrier_fraction * static_cast<double>(columns.sample_count());
}

bool AssociationTester::allows_expansions() const {
  return null_.sample_count() >= settings_.min_expansion_samples &&
         settings_.max_carrier_fraction > 0;
}

bool AssociationTester::is_batched(const TestColumns& columns) const {
  return null_.is_logistic() && !columns.terms() && allows_expansions() &&
         columns.carrier_count() * kSeriesSamplesPerCarrier >
             null_.sample_count() &&
         !columns.is_constant();
}

Vector AssociationTester::scale_prior_variances(
    const TestColumns& columns) const {
  const double unit =
      settings_.prior_per_step ? columns.compute_dosage_unit() : 1;
  // To the working scale of the null model.
  const double scale =
      null_.trait_variance() / (null_.residual_sd() * null_.residual_sd());
  Vector variances = settings_.prior_variances;
  for (double& variance : variances) variance *= scale / (unit * unit);
  return variances;
}

Association AssociationTester::test(const TestColumns& columns,
                                    const TaskContext& context) const {
  return is_batched(columns) ? test_batch({columns}, context).front()
                             : test_individually(columns, context);
}

std::vector<Association> AssociationTester::test_batch(
    const std::vector<TestColumns>& batch, const TaskContext& context) const {
  std::vector<Vector> variances(batch.size());
  for (std::size_t j = 0; j < batch.size(); ++j) {
    variances[j] = scale_prior_variances(batch[j]);
  }
  auto by_series =
      series_.get([&] { return std::make_unique<SeriesExpansion>(null_); })
          .test(batch, variances, context);
  std::vector<Association> results(batch.size());
  for (std::size_t j = 0; j < batch.size(); ++j) {
    results[j] = by_series[j] ? std::move(*by_series[j])
                              : test_individually(batch[j], context);
  }
  return results;
}

Association AssociationTester::test_individually(
    const TestColumns& columns, const TaskContext& context) const try {
  if (columns.is_constant()) return make_empty_result(TestStatus::kMonomorphic);
  const TestInput input{null_, columns, scale_prior_variances(columns), context,
                        settings_.needs_maximum};
  if (!null_.is_logistic() && columns.terms() &&
      columns.terms()->is_calibrated) {
    const auto make = [&] {
      return std::make_unique<LinearTermsTest>(null_, *columns.terms(),
                                               context);
    };
    return linear_terms_.get(make).test(input);
  }
  if (!null_.is_logistic()) return test_by_least_squares(input);

  const bool may_expand = allows_expansions() && !columns.terms();
  std::optional<Association> result;
  if (allows_expansions() && columns.column_count() == 2 &&
      columns.carrier_count() > 0) {
    const TermsSeries& series = terms_series_.get(
        [&] { return std::make_unique<TermsSeries>(null_, *columns.terms()); });
    result = try_method([&] { return series.test(input); });
  }
  // Dense dosages qualify, because imputation gives a rare variant a small
  // dosage in nearly every sample.
  if (may_expand && !columns.has_bit_planes()) {
    result = try_method(test_at_fixed_curvature, input);
  }
  if (!result && settings_.is_rare(columns)) {
    result = try_method(test_by_carrier_newton, input);
  }
  if (!result && may_expand) {
    result = try_method(test_by_full_fit, input, nullptr);
  }
  if (!result) {
    auto models =
        std::make_shared<const NestedModels>(null_, columns, nullptr, context);
    if (models->df() == 0) return make_empty_result(TestStatus::kCollinear);
    result = columns.terms() ? test_by_joint_laplace(input, *models)
                             : test_by_full_fit(input, models.get());
    result->models = std::move(models);
  }
  if (std::isnan(result->bayes_factor.log_bf)) {
    result->status = TestStatus::kTooManyCoefficients;
    result->bayes_factor_method = BayesFactorMethod::kNone;
  }
  return std::move(*result);
} catch (const FitFailure&) {
  return make_empty_result(TestStatus::kNotConverged);
}

PValue AssociationTester::compute_p_value(const TestColumns& columns,
                                          const TaskContext& context) const
    try {
  if (columns.is_constant()) return {};
  return null_.is_logistic()
             ? compute_score_p_value(null_, columns, context)
             : test_by_least_squares({null_, columns, {}, context}).p_value;
} catch (const FitFailure&) {
  return {};
}

}  // namespace locusbayes
