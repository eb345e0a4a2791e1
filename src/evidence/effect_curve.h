// The log marginal likelihood m(b) of the genetic effect b, in which the
// baseline's coefficients are integrated out, and its summaries.
// Laplace's method gives, at the coefficients' optimum for each b,
//   m(b) = profile log-likelihood - log det(their information) / 2.
#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include "base/matrix.h"

namespace locusbayes {

struct EffectNode {
  double effect;
  // The profile log-likelihood and its derivatives.
  double value;
  double slope;
  double second_derivative;
  double volume;  // what integrating the baseline adds to `value`
};

// Under an equal mixture of centred normal priors on the effect.
struct BayesFactor {
  double log_bf = kNaN;
  double effect_mean = kNaN;
  double effect_sd = kNaN;
  double effect_lower = kNaN;  // the central 95% posterior interval
  double effect_upper = kNaN;

  // An effect in the tail of the posterior, at which to bound errors.
  double tail_effect() const {
    return effect_mean + std::copysign(effect_sd, effect_mean);
  }
};

// Under a flat prior, the moments of T = 2 (max m - m(b)). That is what the
// effect's uncertainty adds to the deviance, and it is near chi-squared(1).
struct EffectDeviance {
  double mean = kNaN;
  double variance = kNaN;
};

class EffectCurve {
 public:
  // Calls `evaluate` at effects moving outwards from 0, each adjacent to the
  // previous one or to 0, until they cover the posterior under every prior and,
  // unless the variant `separates`, the likelihood.
  EffectCurve(const std::function<EffectNode(double effect)>& evaluate,
              double max_dosage, const Vector& prior_variances, bool separates);

  BayesFactor compute_bayes_factor() const;

  // NaN unless the nodes cover the likelihood.
  double find_mle() const;
  EffectDeviance compute_deviance() const;

  // The maximum of the profile likelihood and its Wald error. If the maximum is
  // not finite, it is that of Firth's penalised likelihood.
  std::pair<double, double> estimate_effect() const;

 private:
  // A quintic in the distance from `start`, which is m(b) - m(0).
  struct Segment {
    double start;
    double coefficients[6];
    double volume_slope;
  };
  struct Slopes {
    double first;
    double second;
  };
  struct Grid;

  void interpolate(std::vector<EffectNode> nodes);
  const Segment& find_segment(double effect) const;
  Slopes compute_slopes(double effect) const;
  double find_mode(double precision) const;
  Grid make_grid(double precision) const;

  double max_dosage_;
  Vector prior_variances_;
  std::vector<Segment> segments_;
  double end_ = 0;
  bool covers_likelihood_;
};

}  // namespace locusbayes
