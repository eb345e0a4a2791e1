#include "evidence/profile_likelihood.h"

#include "base/products.h"

namespace locusbayes {

TiledMatrix append_dosages(const TiledMatrix& samples, const Indices& rows,
                           const Vector& dosages) {
  const std::size_t dimension = samples.columns() - 1;
  TiledMatrix result(rows.size(), dimension + 2);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double* from = samples.row(rows[i]);
    double* to = result.row(i);
    for (std::size_t j = 0; j < dimension; ++j) {
      to[j * kTileRows] = from[j * kTileRows];
    }
    to[dimension * kTileRows] = dosages[i];
    to[(dimension + 1) * kTileRows] = from[dimension * kTileRows];
  }
  return result;
}

ProfileLikelihood::ProfileLikelihood(Objective objective,
                                     Vector determinant_slopes,
                                     const TaskContext& context,
                                     double tolerance)
    : objective_(std::move(objective)),
      determinant_slopes_(std::move(determinant_slopes)),
      dimension_(determinant_slopes_.size()),
      context_(context),
      tolerance_(tolerance),
      null_fit_(maximise(objective_, make_origin(dimension_ + 1), dimension_,
                         context)),
      last_fit_(null_fit_) {}

// Minus the derivative of the optimal coefficients with respect to the effect.
Vector ProfileLikelihood::compute_nuisance_slope(const Maximum& fit) const {
  return fit.curvature.solve(fit.derivatives.curvature.column(dimension_));
}

Maximum ProfileLikelihood::fit_at(double effect) {
  if (effect == 0) return null_fit_;
  const double distance = std::abs(effect - last_fit_.point[dimension_]);
  const Maximum& nearest = distance < std::abs(effect) ? last_fit_ : null_fit_;
  Vector point = nearest.point;
  add_multiple(point.data(), point[dimension_] - effect,
               compute_nuisance_slope(nearest).data(), dimension_);
  point[dimension_] = effect;
  last_fit_ =
      maximise(objective_, std::move(point), dimension_, context_, tolerance_);
  return last_fit_;
}

Maximum ProfileLikelihood::fit_jointly() const {
  return maximise(objective_, null_fit_.point, dimension_ + 1, context_);
}

// With the gradient (u, s) and curvature ((A, b), (b', d)) in the baseline's
// coefficients and the effect, the profile's derivatives are
//   s - b' inverse(A) u   and   b' inverse(A) b - d.
EffectNode ProfileLikelihood::make_node(const Maximum& fit) const {
  const std::size_t k = dimension_;
  const Derivatives& at = fit.derivatives;
  const double* cross_terms = at.curvature.column(k);
  const Vector slope = compute_nuisance_slope(fit);
  return {fit.point[k], at.value,
          at.gradient[k] - dot(slope.data(), at.gradient.data(), k),
          dot(slope.data(), cross_terms, k) - cross_terms[k],
          -fit.curvature.half_log_determinant() -
              dot(determinant_slopes_.data(), fit.point.data(), k)};
}

EffectCurve ProfileLikelihood::trace_curve(double max_dosage,
                                           const Vector& prior_variances,
                                           bool separates) {
  return {[&](double effect) { return make_node(fit_at(effect)); }, max_dosage,
          prior_variances, separates};
}

}  // namespace locusbayes
