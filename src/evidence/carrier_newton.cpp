// The carrier expansion, maximised by Newton's method.
#include "evidence/carrier_expansion.h"
#include "evidence/profile_likelihood.h"
#include "model/likelihood.h"

namespace locusbayes {
namespace {

// |t|^2, for a point (t, effect, 1).
double compute_squared_shift(const Vector& point) {
  return dot(point.data(), point.data(), point.size() - 2);
}

// The expansion, minus the terms of the `changed` samples.
Derivatives evaluate_unchanged(const TiledMatrix& changed,
                               const Vector& point) {
  const std::size_t dimension = point.size() - 2;
  Derivatives total = log_likelihood_derivatives(changed, point);
  total.value = -total.value - compute_squared_shift(point) / 2;
  for (std::size_t j = 0; j < dimension; ++j) {
    total.gradient[j] = -total.gradient[j] - point[j];
    for (std::size_t i = 0; i < dimension; ++i) {
      total.curvature(i, j) = (i == j) - total.curvature(i, j);
    }
  }
  return total;
}

Derivatives add_derivatives(Derivatives total, const Derivatives& other) {
  const std::size_t size = total.gradient.size();
  total.value += other.value;
  add_multiple(total.gradient.data(), 1, other.gradient.data(), size);
  add_multiple(total.curvature.column(0), 1, other.curvature.column(0),
               size * size);
  return total;
}

// Whether the unchanged samples are of full rank and unseparated.
bool is_estimable(const NullModel& null, const Derivatives& unchanged) {
  const std::size_t size = null.dimension();
  const auto factor = Cholesky::factorise(unchanged.curvature, size);
  return factor &&
         has_eigenvalues_above(unchanged.curvature, size,
                               kMinNonCarrierInformation) &&
         null.is_safe_step(factor->solve(unchanged.gradient.data()), 0.9);
}

// Throws FitFailure if the expansion cannot give it accurately.
double compute_corrected_ratio(const NullModel& null, const Maximum& null_fit,
                               const Maximum& best) {
  double gain = best.derivatives.value - null_fit.derivatives.value;
  if (bound_cubic_error(null, null_fit.point, best.point) >
      kCarrierLikelihoodTolerance * scale_tolerance(gain, 1e-6)) {
    // One pass over all samples makes each value exact. The remaining error,
    // from evaluating it slightly off the maximum, is of second order.
    for (const Maximum* fit : {&null_fit, &best}) {
      const double shift = compute_squared_shift(fit->point);
      if (shift * null.compute_fourth_moment(fit->point.data()) / 8 >
          kCarrierLikelihoodTolerance) {
        throw FitFailure();
      }
      Vector point = fit->point;
      point.erase(point.end() - 2);
      const double omitted =
          log_likelihood(null.model().posterior.samples, point) + shift / 2;
      gain += fit == &best ? omitted : -omitted;
    }
  }
  return 2 * std::max(gain, 0.0);
}

}  // namespace

std::optional<Association> test_by_carrier_newton(const TestInput& input) {
  const NullModel& null = input.null;
  const CarrierRows carriers = null.locate_carriers(input.columns);
  if (carriers.rows.empty()) return std::nullopt;
  const TiledMatrix& samples = null.model().posterior.samples;
  const TiledMatrix carrying =
      append_dosages(samples, carriers.rows, carriers.dosages);
  const Indices changed_rows = carriers.list_changed_rows();
  const TiledMatrix changed =
      append_dosages(samples, changed_rows, Vector(changed_rows.size()));
  const Objective unchanged = [&](const Vector& point) {
    return evaluate_unchanged(changed, point);
  };
  const Vector start = make_origin(null.dimension() + 1);
  if (!is_estimable(null, unchanged(start))) return std::nullopt;

  ProfileLikelihood profile(
      [&](const Vector& point) {
        return add_derivatives(unchanged(point),
                               log_likelihood_derivatives(carrying, point));
      },
      null.determinant_slopes(), input.context);
  const bool separates = carriers.is_separable();
  const double ratio =
      !input.needs_maximum
          ? kNaN
          : compute_corrected_ratio(
                null, profile.null_fit(),
                separates ? maximise(unchanged, start, null.dimension(),
                                     input.context)
                          : profile.fit_jointly());
  Association result = summarise_curve(
      profile.trace_curve(max_abs(carriers.dosages), input.prior_variances,
                          separates || !input.needs_maximum),
      separates, BayesFactorMethod::kCarrierNewton);
  const double tail_effect = result.bayes_factor.tail_effect();
  if (!(bound_laplace_error(input, tail_effect) < kLaplaceTolerance) ||
      bound_cubic_error(null, profile.null_fit().point,
                        profile.fit_at(tail_effect).point) >
          kCarrierBayesFactorTolerance) {
    return std::nullopt;
  }
  result.likelihood_ratio = ratio;
  result.leverage = compute_carrier_leverage(null, input.columns, separates);
  result.p_value = compute_score_p_value(null, input.columns, input.context);
  return result;
}

}  // namespace locusbayes
