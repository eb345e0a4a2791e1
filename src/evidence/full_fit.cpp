// The test of a dosage by Newton's method on all samples. Samples that the
// baseline predicts perfectly remain so at any finite effect, and cancel from
// the Bayes factor.
#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/expectation_propagation.h"
#include "evidence/profile_likelihood.h"
#include "evidence/test_methods.h"

namespace locusbayes {
namespace {

// The rows of `samples` that have a call, with their dosages.
TiledMatrix select_called_rows(const TiledMatrix& samples,
                               const CarrierRows& carriers) {
  Indices rows;
  Vector dosages;
  auto missing = carriers.missing_rows.begin();
  std::size_t next = 0;
  for (std::size_t row = 0; row < samples.rows(); ++row) {
    if (missing != carriers.missing_rows.end() && *missing == row) {
      ++missing;
      continue;
    }
    const bool is_carrier =
        next < carriers.rows.size() && carriers.rows[next] == row;
    rows.push_back(row);
    dosages.push_back(is_carrier ? carriers.dosages[next++] : 0);
  }
  return append_dosages(samples, rows, dosages);
}

// Whether the error of Laplace's method nearly cancels between the models.
bool is_laplace_accurate(const TiledMatrix& samples, ProfileLikelihood& profile,
                         const BayesFactor& posterior) {
  const Vector null = compute_laplace_remainders(samples, profile.null_fit());
  for (const double sign : {-1.0, 1.0}) {
    const double effect = posterior.effect_mean + sign * posterior.effect_sd;
    const Vector terms =
        compute_laplace_remainders(samples, profile.fit_at(effect));
    const double change = std::abs(terms[1] - null[1] - terms[0] + null[0]) +
                          std::abs(terms[2] - null[2]);
    // The changes can cancel by coincidence, so 1% of the size is added.
    if (!(change + null[2] / 100 < kLaplaceTolerance)) return false;
  }
  return true;
}

// NaN if the error could exceed kMaxPropagationError.
BayesFactor compute_propagated_bayes_factor(const TiledMatrix& samples,
                                            ProfileLikelihood& profile,
                                            double max_dosage,
                                            const TestInput& input) try {
  double null_error = 0;
  const auto evaluate = [&](double effect) {
    const Maximum fit = profile.fit_at(effect);
    const BaselineIntegral integral =
        integrate_baseline(samples, fit, input.context);
    if (effect == 0) null_error = integral.error;
    EffectNode node = profile.make_node(fit);
    node.volume = integral.volume;
    return node;
  };
  const BayesFactor result =
      EffectCurve(evaluate, max_dosage, input.prior_variances, true)
          .compute_bayes_factor();
  const Maximum fit = profile.fit_at(result.effect_mean);
  const double error = integrate_baseline(samples, fit, input.context).error;
  return std::abs(error - null_error) < kMaxPropagationError ? result
                                                             : BayesFactor{};
} catch (const FitFailure&) {
  return {};
}

// Throws FitFailure if the dosage may be collinear or may separate.
double fit_likelihood_ratio(const TiledMatrix& samples,
                            const ProfileLikelihood& profile,
                            bool needs_maximum) {
  const std::size_t k = samples.columns() - 2;
  const Maximum& null_fit = profile.null_fit();
  const double unexplained = -profile.make_node(null_fit).second_derivative /
                             null_fit.derivatives.curvature(k, k);
  if (!(unexplained > 1e-6)) throw FitFailure();
  if (!needs_maximum) return kNaN;
  const Maximum best = profile.fit_jointly();
  Vector step = best.point;
  step.back() = 0;
  if (max_abs(multiply(samples, step)) > kMaxUnseparatedChange) {
    throw FitFailure();
  }
  return 2 * (best.derivatives.value - null_fit.derivatives.value);
}

}  // namespace

Association summarise_curve(const EffectCurve& curve, bool separates,
                            BayesFactorMethod method) {
  Association result;
  result.status = separates ? TestStatus::kSeparated : TestStatus::kOk;
  result.bayes_factor = curve.compute_bayes_factor();
  result.bayes_factor_method = method;
  std::tie(result.beta, result.beta_se) = curve.estimate_effect();
  result.effect_deviance =
      separates ? EffectDeviance{0, 0} : curve.compute_deviance();
  return result;
}

double compute_carrier_leverage(const NullModel& null,
                                const TestColumns& columns, bool separates) {
  double total = 0;
  double information = 0;
  columns.for_each_carrier([&](int sample_index, double dosage) {
    const double variance = null.predictor_variances()[sample_index];
    // At the estimate, a carrier's weight is closer to its absolute residual.
    const double residual = std::abs(null.residuals()[sample_index]);
    const double weight = separates ? residual : residual * dosage * dosage;
    total += weight * variance * (1 + variance);
    information += weight;
  });
  return separates ? total : total / information;
}

std::optional<Association> test_by_full_fit(const TestInput& input,
                                            const NestedModels* models) {
  const TestColumns& columns = input.columns;
  const NullModel& null = models ? models->called_null() : input.null;
  const std::optional<CalledBaseline> called =
      models ? CalledBaseline(null)
             : CalledBaseline::approximate(null, columns.missing());
  const CarrierRows carriers = null.locate_carriers(columns);
  if (!called || (!models && input.needs_maximum && carriers.is_separable()))
    return std::nullopt;

  const TiledMatrix samples =
      select_called_rows(null.model().posterior.samples, carriers);
  ProfileLikelihood profile(
      [&](const Vector& point) {
        return log_likelihood_derivatives(samples, point);
      },
      Vector(null.dimension()), input.context, models ? kNegligibleGain : 1e-4);
  const double ratio =
      models ? compute_likelihood_ratio(null.model(), models->larger())
             : fit_likelihood_ratio(samples, profile, input.needs_maximum);
  const bool separates = models && models->is_separated();
  const double max_dosage = max_abs(carriers.dosages);
  Association result =
      summarise_curve(profile.trace_curve(max_dosage, input.prior_variances,
                                          separates || !input.needs_maximum),
                      separates, BayesFactorMethod::kFullFit);
  result.likelihood_ratio = std::max(ratio, 0.0);
  result.p_value = compute_score_p_value(null, *called, columns);
  if (!models || models->extends(null, columns)) {
    result.leverage = compute_carrier_leverage(null, columns, separates);
  }

  const double log_odds =
      std::abs(result.bayes_factor.tail_effect()) * max_dosage;
  if (!(null.laplace_error() * std::expm1(log_odds) < 0.1) &&
      !is_laplace_accurate(samples, profile, result.bayes_factor)) {
    result.bayes_factor =
        compute_propagated_bayes_factor(samples, profile, max_dosage, input);
    result.bayes_factor_method = BayesFactorMethod::kExpectationPropagation;
  }
  return result;
}

}  // namespace locusbayes
