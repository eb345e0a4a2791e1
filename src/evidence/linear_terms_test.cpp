#include "evidence/linear_terms_test.h"

#include "evidence/score_calibration.h"

namespace locusbayes {
namespace {

Strata cut_variance_strata(Vector sds) {
  for (double& sd : sds) sd = std::log(sd);
  return cut_strata(sds);
}

}  // namespace

LinearTermsTest::LinearTermsTest(const NullModel& null,
                                 const DosageTerms& terms,
                                 const TaskContext& context)
    : weighted_(WeightedTerms::fit(null, terms, context)),
      distribution_(
          (weighted_ ? weighted_->null : null).residuals(),
          weighted_ ? cut_variance_strata(weighted_->sds) : Strata()) {}

Association LinearTermsTest::test(const TestInput& input) const {
  Association result = test_by_least_squares(input);
  if (result.status != TestStatus::kOk) return result;
  const NullModel& null = weighted_ ? weighted_->null : input.null;
  const TestColumns columns = input.columns.with_terms(
      weighted_ ? &weighted_->terms : input.columns.terms());
  TestInput tested{null, columns, input.prior_variances, input.context};
  for (double& variance : tested.prior_variances) {
    if (weighted_) variance /= null.residual_sd() * null.residual_sd();
  }
  Association fit = weighted_ ? test_by_least_squares(tested) : result;
  if (fit.status != TestStatus::kOk) return result;

  double scale = weighted_ ? 1 / std::sqrt(weighted_->variance_ratio) : 1;
  // A variant in the baseline may change the trait's variance too.
  if (columns.shared_count() > 0) {
    scale /= std::sqrt(compute_carrier_variance_ratio(
        tested, fit.linear_larger.squares / fit.linear_larger.residual_df() /
                    (null.residual_sd() * null.residual_sd())));
  }
  const double z =
      scale *
      std::sqrt(fit.linear_baseline.residual_df() *
                (1 - fit.linear_larger.squares / fit.linear_baseline.squares));
  scale *= compute_score_scale(tested, distribution_, z);
  const double estimate = fit.estimate;
  if (scale < 1) fit = test_by_least_squares(tested, scale);

  const double unit = weighted_ ? input.null.residual_sd() : 1;
  result.p_value = fit.p_value;
  result.estimate = estimate * unit;
  result.standard_error = fit.standard_error * unit / scale;
  result.bayes_factor = fit.bayes_factor;
  result.bayes_factor.effect_mean *= unit;
  result.bayes_factor.effect_sd *= unit;
  return result;
}

}  // namespace locusbayes
