// Adapts the proposal of an independence sampler to a posterior.
#pragma once

#include <functional>

#include "base/matrix.h"
#include "deviance/random.h"
#include "model/model.h"

namespace locusbayes {
// A proposal for one coordinate. It approximates any log-concave density,
// however skewed, and its exponential tails are heavier than the target's.
class Histogram {
 public:
  // `centre` is near the mode of `log_shape`; `scale` approximates its width.
  Histogram(const std::function<double(double)>& log_shape, double centre,
            double scale);

  double quantile(double probability) const;
  double log_density(double value) const;

 private:
  // The first and last cells are the tails.
  static constexpr std::size_t kCellCount = 64;

  double lower_edge_;
  double upper_edge_;
  double width_;
  double lower_tail_length_;
  double upper_tail_length_;
  Vector log_heights_;
  Vector cumulative_masses_;
};

// The posterior, standardised by the normal closest to it (in KL
// divergence), which allows for skew, unlike the Laplace approximation. It
// only affects proposals, so a poor fit costs time and never accuracy.
Posterior standardise_by_closest_normal(Posterior posterior,
                                        const TaskContext& context);

// A posterior is furthest from normal along a direction that few samples
// inform, such as a small centre's coefficient or a rare variant's. Rotates a
// standardised posterior so that those directions are its first coordinates,
// and returns a proposal for each of them.
std::vector<Histogram> isolate_skewed_axes(Posterior& posterior,
                                           const TaskContext& context);

// The distribution of independent proposals on a standardised posterior:
// independent coordinates, the first from histograms and the rest standard
// normal, mixed with a t on 4 degrees of freedom. A logistic posterior's tails
// are exponential, so the t keeps every weight bounded.
class Proposal {
 public:
  Proposal(std::size_t dimension, std::vector<Histogram> skewed_axes);

  void set_heavy_fraction(double fraction);

  void draw(Random& random, Vector& point) const;
  double log_density(const Vector& point) const;

 private:
  std::size_t dimension_;
  std::vector<Histogram> skewed_axes_;
  double heavy_fraction_ = 0;
  double log_light_constant_ = 0;
  double log_heavy_constant_ = 0;
};

// Kish's effective sample size, as a fraction of the number of weights.
double compute_weight_efficiency(const Vector& log_weights);

}  // namespace locusbayes
