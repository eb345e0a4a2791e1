// A posterior that is a mixture of normals, whose weights sum to a Bayes
// factor.
#pragma once

#include <algorithm>

#include "evidence/effect_curve.h"
#include "evidence/tail_probability.h"

namespace locusbayes {

class NormalMixture {
 public:
  void add(double log_weight, double mean, double variance) {
    components_.push_back({log_weight, mean, variance});
    max_log_weight_ = std::max(max_log_weight_, log_weight);
  }

  // All NaN if the mixture is empty.
  BayesFactor summarise(bool with_interval) const {
    if (components_.empty()) return {};
    const double origin = components_.back().mean;
    double mass = 0;
    double first_moment = 0;
    double second_moment = 0;
    for (const Component& component : components_) {
      const double weight = std::exp(component.log_weight - max_log_weight_);
      const double distance = component.mean - origin;
      mass += weight;
      first_moment += weight * distance;
      second_moment += weight * (distance * distance + component.variance);
    }
    const double shift = first_moment / mass;
    BayesFactor result{max_log_weight_ + std::log(mass), origin + shift,
                       std::sqrt(second_moment / mass - shift * shift)};
    if (with_interval && !std::isnan(result.effect_mean)) {
      result.effect_lower = find_quantile(result, 0.025);
      result.effect_upper = find_quantile(result, 0.975);
    }
    return result;
  }

 private:
  struct Component {
    double log_weight;
    double mean;
    double variance;
  };

  // By bisection. Chebyshev's inequality brackets probabilities of 1% to 99%.
  double find_quantile(const BayesFactor& moments, double probability) const {
    double point = moments.effect_mean;
    double step = 5 * moments.effect_sd;
    for (int iteration = 0; iteration < 40; ++iteration, step /= 2) {
      double cdf = 0;
      for (const auto& [log_weight, mean, variance] : components_) {
        cdf += std::exp(log_weight - moments.log_bf) *
               compute_normal_tail((mean - point) / std::sqrt(variance));
      }
      point += cdf < probability ? step : -step;
    }
    return point;
  }

  std::vector<Component> components_;
  double max_log_weight_ = -HUGE_VAL;
};

}  // namespace locusbayes
