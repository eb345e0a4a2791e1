// The likelihood of the effect of one sparse column, in time proportional to
// its carriers. Effects and shifts of the linear predictor are log odds ratios,
// or residual standard deviations for a quantitative trait.
#pragma once

#include <algorithm>
#include <cmath>

#include "genes/constants.h"
#include "model/null_model.h"

namespace locusbayes::genes {

struct Effect {
  explicit Effect(double size) : size(size), odds_ratio(std::exp(size)) {}
  double size;
  double odds_ratio;
};

inline double get_effect_unit(const NullModel& model) {
  return model.is_logistic() ? 1 : kGaussianEffectUnit;
}

// A column's likelihood at one effect, relative to an effect of 0.
struct EffectLikelihood {
  double log_ratio;
  double mean_change;    // t: in the sum of the carriers' means
  double weight_change;  // d: in the sum of their weights
  double error = 0;      // an estimate of the absolute error of log_ratio
};

class ColumnLikelihood {
 public:
  // `means` is model.fitted(), or the means at other coefficients.
  ColumnLikelihood(const NullModel& model, const TestColumns& column,
                   const Vector& means);

  // With the null model's coefficients fixed.
  EffectLikelihood compute_conditional(const Effect& effect) const;
  // With those coefficients integrated out, to second order.
  EffectLikelihood compute_marginal(const Effect& effect) const;

  double weight_sum() const { return weight_sum_; }
  // q, the carriers' weighted mean whitened covariates, and |q|^2.
  const Vector& centroid() const { return centroid_; }
  double leverage() const { return leverage_; }

 private:
  struct Carrier {
    double mean;
    double dosage;
    int sample_index;
  };

  const NullModel& model_;
  bool is_logistic_;
  std::vector<Carrier> carriers_;
  double dosage_sum_ = 0;
  double squared_dosage_sum_ = 0;
  double statistic_ = 0;  // sum(g y), or sum(g (y - m)) if Gaussian
  double mean_sum_ = 0;
  double weight_sum_ = 0;
  Vector centroid_;
  double leverage_ = 0;
};

// The ratio of the third-order term to the second-order one, where the null
// model's coefficients shift the carriers' linear predictor by `shift`.
inline double estimate_cubic_ratio(bool is_logistic, double shift) {
  return is_logistic ? std::fmin(std::abs(shift) / 3, 1.0) : 0;
}

}  // namespace locusbayes::genes
