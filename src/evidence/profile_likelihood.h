// A log-likelihood of points (baseline coefficients, effect, 1), maximised over
// the baseline's coefficients at a sequence of effects.
#pragma once

#include "evidence/effect_curve.h"
#include "model/newton.h"

namespace locusbayes {

// The selected `rows` of `samples`, with `dosages` inserted before the offset.
TiledMatrix append_dosages(const TiledMatrix& samples, const Indices& rows,
                           const Vector& dosages);

class ProfileLikelihood {
 public:
  // `determinant_slopes` is the part of the gradient of half the log
  // determinant of the curvature that `objective` omits. `tolerance` applies to
  // fit_at().
  ProfileLikelihood(Objective objective, Vector determinant_slopes,
                    const TaskContext& context,
                    double tolerance = kNegligibleGain);

  const Maximum& null_fit() const { return null_fit_; }
  Maximum fit_at(double effect);
  // Maximises over the effect too.
  Maximum fit_jointly() const;

  EffectNode make_node(const Maximum& fit) const;
  EffectCurve trace_curve(double max_dosage, const Vector& prior_variances,
                          bool separates);

 private:
  Vector compute_nuisance_slope(const Maximum& fit) const;

  Objective objective_;
  Vector determinant_slopes_;
  std::size_t dimension_;  // of the baseline, and so the effect's index
  const TaskContext& context_;
  double tolerance_;
  Maximum null_fit_;
  Maximum last_fit_;
};

}  // namespace locusbayes
