#include "evidence/effect_curve.h"

#include <algorithm>
#include <cmath>

#include "base/vector_math.h"
#include "evidence/constants.h"
#include "model/newton.h"

namespace locusbayes {
namespace {

// The longest step that keeps the interpolation error near 1e-4. The sixth
// derivative of a logistic log-likelihood is about dosage^4 times its second.
double choose_step(const EffectNode& node, double dosage) {
  const double accurate = std::pow(4.6 / (dosage * dosage * dosage * dosage *
                                          std::abs(node.second_derivative)),
                                   1.0 / 6);
  return std::min(accurate, std::max(1.5 / dosage, std::abs(node.effect) / 4));
}

// Replaces each value, which is at most about 0, by its exponential.
struct ExpKernel {
  Vector& values;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const int size = static_cast<int>(values.size());
    for (int i = 0; i < size; i += kLanes<V>) {
      V x;
      V result;
      load_padded(x, &values[i], size - i, 0);
      vector_exp(result, x);
      store_clipped(&values[i], result, size - i);
    }
  }
};

Vector exponentiate(Vector values) {
  ExpKernel kernel{values};
  dispatch(kernel);
  return values;
}

}  // namespace

EffectCurve::EffectCurve(const std::function<EffectNode(double)>& evaluate,
                         double max_dosage, const Vector& prior_variances,
                         bool separates)
    : max_dosage_(max_dosage),
      prior_variances_(prior_variances),
      covers_likelihood_(!separates) {
  const double max_variance =
      *std::max_element(prior_variances.begin(), prior_variances.end());
  std::vector<EffectNode> nodes;
  nodes.reserve(32);
  nodes.push_back(evaluate(0));
  double best_likelihood = nodes.front().value + nodes.front().volume;
  double best_posterior = best_likelihood;
  const double ascent_direction = nodes.front().slope < 0 ? -1 : 1;
  for (const double direction : {ascent_direction, -ascent_direction}) {
    EffectNode node = nodes.front();
    bool covers_posterior = false;
    while (true) {
      try {
        node =
            evaluate(node.effect + direction * choose_step(node, max_dosage));
      } catch (const FitFailure&) {
        if (!covers_posterior) throw;
        covers_likelihood_ = false;
        break;
      }
      nodes.push_back(node);
      const double likelihood = node.value + node.volume;
      if (!std::isfinite(likelihood + node.second_derivative))
        throw FitFailure();
      const double posterior =
          likelihood - node.effect * node.effect / (2 * max_variance);
      best_likelihood = std::max(best_likelihood, likelihood);
      best_posterior = std::max(best_posterior, posterior);
      covers_posterior = posterior < best_posterior - kPosteriorDrop;
      if (!covers_posterior) continue;
      if (likelihood < best_likelihood - kLikelihoodDrop) break;
      if (std::abs(node.effect) * max_dosage > kMaxLogOdds) {
        covers_likelihood_ = false;
      }
      if (!covers_likelihood_) break;
    }
  }
  interpolate(std::move(nodes));
}

// Hermite's quintic matches the value and two derivatives at both ends. The
// volume is smooth, so a parabola through three nodes gives its derivatives.
void EffectCurve::interpolate(std::vector<EffectNode> nodes) {
  const double at_zero = nodes.front().value + nodes.front().volume;
  std::sort(nodes.begin(), nodes.end(),
            [](const auto& a, const auto& b) { return a.effect < b.effect; });
  const auto compute_secant = [](const EffectNode& a, const EffectNode& b) {
    return (b.volume - a.volume) / (b.effect - a.effect);
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t middle = std::clamp<std::size_t>(i, 1, nodes.size() - 2);
    const EffectNode& a = nodes[middle - 1];
    const EffectNode& b = nodes[middle];
    const EffectNode& c = nodes[middle + 1];
    const double half =
        (compute_secant(b, c) - compute_secant(a, b)) / (c.effect - a.effect);
    nodes[i].value += nodes[i].volume - at_zero;
    nodes[i].slope += compute_secant(a, b) +
                      half * (2 * nodes[i].effect - a.effect - b.effect);
    nodes[i].second_derivative += 2 * half;
  }
  segments_.reserve(nodes.size());
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const EffectNode& a = nodes[i];
    const EffectNode& b = nodes[i + 1];
    const double h = b.effect - a.effect;
    // The residuals at `b` of the Taylor parabola at `a`.
    const double value =
        b.value - a.value - h * (a.slope + h * a.second_derivative / 2);
    const double slope = h * (b.slope - a.slope - h * a.second_derivative);
    const double second = h * h * (b.second_derivative - a.second_derivative);
    const double cube = 1 / (h * h * h);
    segments_.push_back(
        {a.effect,
         {a.value, a.slope, a.second_derivative / 2,
          (10 * value - 4 * slope + second / 2) * cube,
          (-15 * value + 7 * slope - second) * cube / h,
          (6 * value - 3 * slope + second / 2) * cube / (h * h)},
         compute_secant(a, b)});
  }
  end_ = nodes.back().effect;
}

const EffectCurve::Segment& EffectCurve::find_segment(double effect) const {
  return std::partition_point(
      segments_.begin() + 1, segments_.end(),
      [&](const Segment& segment) { return segment.start < effect; })[-1];
}

EffectCurve::Slopes EffectCurve::compute_slopes(double effect) const {
  const Segment& segment = find_segment(effect);
  const double x = effect - segment.start;
  const double* c = segment.coefficients;
  return {
      c[1] + x * (2 * c[2] + x * (3 * c[3] + x * (4 * c[4] + x * 5 * c[5]))),
      2 * c[2] + x * (6 * c[3] + x * (12 * c[4] + x * 20 * c[5]))};
}

// Of the posterior under a normal prior of this precision, by Newton's method
// within a bracket.
double EffectCurve::find_mode(double precision) const {
  double low = segments_.front().start;
  double high = end_;
  double effect = 0;
  for (int step = 0; step < 100; ++step) {
    const Slopes at = compute_slopes(effect);
    const double slope = at.first - precision * effect;
    const double increment = slope / (precision - at.second);
    if (at.second < precision && slope * increment < 1e-8)
      return effect + increment;
    (slope > 0 ? low : high) = effect;
    effect = effect + increment > low && effect + increment < high
                 ? effect + increment
                 : (low + high) / 2;
  }
  return effect;
}

// A log posterior at even steps, minus its value at the mode. For a smooth
// density the trapezoid rule's error falls exponentially as the step shrinks.
struct EffectCurve::Grid {
  double first;
  double step;
  double log_scale;
  Vector values;
};

EffectCurve::Grid EffectCurve::make_grid(double precision) const {
  const double centre = find_mode(precision);
  const double sd =
      1 / std::sqrt(precision + std::max(-compute_slopes(centre).second, 0.0));
  const double start = segments_.front().start;
  // Away from the mode, the density can bend within one unit of log odds.
  const double step =
      std::min(0.6 * sd, std::max(0.5 / max_dosage_, (end_ - start) / 20000));
  const Segment* segment = nullptr;
  const auto log_posterior = [&](double effect) {
    while (effect < segment->start && segment != segments_.data()) --segment;
    while (segment != &segments_.back() && effect > segment[1].start) ++segment;
    const double x = effect - segment->start;
    const double* c = segment->coefficients;
    return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * c[5])))) -
           precision * effect * effect / 2;
  };
  segment = &find_segment(centre);
  Grid result{centre, step, log_posterior(centre), {}};
  result.values.reserve(64);
  result.values.push_back(0);
  for (const double increment : {-step, step}) {
    std::reverse(result.values.begin(), result.values.end());
    for (double effect = centre + increment;
         effect >= start && effect <= end_;) {
      const double value = log_posterior(effect) - result.log_scale;
      if (value < -kGridDrop) break;
      result.values.push_back(value);
      result.first = std::min(result.first, effect);
      effect += increment;
    }
  }
  return result;
}

// BF = mean over the priors of the integral of exp(m(b) - m(0)) N(b; 0, W).
BayesFactor EffectCurve::compute_bayes_factor() const {
  std::vector<Grid> grids;
  grids.reserve(prior_variances_.size());
  double log_scale = -std::numeric_limits<double>::infinity();
  for (const double variance : prior_variances_) {
    grids.push_back(make_grid(1 / variance));
    Grid& last = grids.back();
    last.log_scale += std::log(last.step / std::sqrt(kTwoPi * variance));
    log_scale = std::max(log_scale, last.log_scale);
  }
  const double centre = grids.front().first;
  double mass = 0;
  double first_moment = 0;
  double second_moment = 0;
  for (Grid& grid : grids) {
    for (double& value : grid.values) value += grid.log_scale - log_scale;
    grid.values = exponentiate(std::move(grid.values));
    double distance = grid.first - centre;
    for (const double weight : grid.values) {
      mass += weight;
      first_moment += weight * distance;
      second_moment += weight * distance * distance;
      distance += grid.step;
    }
  }
  const double shift = first_moment / mass;
  const double mean = centre + shift;
  const double sd = std::sqrt(second_moment / mass - shift * shift);

  // The cumulative mass at an effect, and its derivative. Between two points of
  // a grid the density is the cubic through the four nearest, and the sum up to
  // the left one has the Euler-Maclaurin corrections.
  const auto compute_cdf = [&](double effect) {
    Slopes total{0, 0};
    for (const Grid& grid : grids) {
      const auto size = static_cast<std::ptrdiff_t>(grid.values.size());
      const double position = std::clamp((effect - grid.first) / grid.step,
                                         -3.0, static_cast<double>(size) + 2);
      const auto j = static_cast<std::ptrdiff_t>(position + 3) - 3;
      const auto f = [&](std::ptrdiff_t i) {
        return j + i >= 0 && j + i < size ? grid.values[j + i] : 0.0;
      };
      for (std::ptrdiff_t i = 0; i < std::min(j, size); ++i) {
        total.first += grid.values[i];
      }
      const double x = position - static_cast<double>(j);
      const double b = f(1) - f(0) / 2 - f(-1) / 3 - f(2) / 6;
      const double c = (f(1) + f(-1)) / 2 - f(0);
      const double d = (f(2) - f(-1)) / 6 + (f(0) - f(1)) / 2;
      total.first += f(0) / 2 - (f(1) - f(-1)) / 24 +
                     (f(2) - 2 * f(1) + 2 * f(-1) - f(-2)) * 11 / 1440 +
                     x * (f(0) + x * (b / 2 + x * (c / 3 + x * d / 4)));
      total.second += (f(0) + x * (b + x * (c + x * d))) / grid.step;
    }
    return total;
  };
  const auto find_quantile = [&](double probability, double effect) {
    // No 2.5% tail lies further than this from the mean.
    double low = mean - 7 * sd;
    double high = mean + 7 * sd;
    for (int step = 0; step < 50; ++step) {
      const Slopes at = compute_cdf(effect);
      const double increment = (probability * mass - at.first) / at.second;
      if (std::abs(increment) < 0.01 * sd) return effect + increment;
      (at.first < probability * mass ? low : high) = effect;
      effect = effect + increment > low && effect + increment < high
                   ? effect + increment
                   : (low + high) / 2;
    }
    return effect;
  };
  return {log_scale + std::log(mass / static_cast<double>(grids.size())), mean,
          sd, find_quantile(0.025, mean - 1.96 * sd),
          find_quantile(0.975, mean + 1.96 * sd)};
}

double EffectCurve::find_mle() const {
  return covers_likelihood_ ? find_mode(0) : kNaN;
}

std::pair<double, double> EffectCurve::estimate_effect() const {
  const auto compute_information = [&](double effect) {
    return -compute_slopes(effect).second;
  };
  double effect = find_mle();
  if (covers_likelihood_) {
    // One Newton step removes the volume's contribution to the mode.
    effect -= find_segment(effect).volume_slope / compute_information(effect);
  } else {
    // Bisection for the root of m' + m''' / (2 m''), Firth's penalised score.
    double low = segments_.front().start;
    double high = end_;
    while ((high - low) * max_dosage_ > 1e-3) {
      effect = (low + high) / 2;
      const Segment& segment = find_segment(effect);
      const double x = effect - segment.start;
      const double* c = segment.coefficients;
      const double third = 6 * c[3] + x * (24 * c[4] + x * 60 * c[5]);
      const Slopes at = compute_slopes(effect);
      // In the flat tail the derivatives are below the interpolation error.
      const bool is_flat = -at.second < 0.01 * max_dosage_ * max_dosage_ &&
                           std::abs(at.first) < 0.01 * max_dosage_;
      const double score =
          is_flat ? -effect : at.first + third / (2 * at.second);
      (score > 0 ? low : high) = effect;
    }
  }
  return {effect, 1 / std::sqrt(compute_information(effect))};
}

EffectDeviance EffectCurve::compute_deviance() const {
  if (!covers_likelihood_) return {};
  const Vector log_densities = make_grid(0).values;
  const Vector weights = exponentiate(log_densities);
  double mass = 0;
  double first_moment = 0;
  double second_moment = 0;
  for (std::size_t i = 0; i < log_densities.size(); ++i) {
    mass += weights[i];
    first_moment -= 2 * weights[i] * log_densities[i];
    second_moment += 4 * weights[i] * log_densities[i] * log_densities[i];
  }
  const double mean = first_moment / mass;
  return {mean, second_moment / mass - mean * mean};
}

}  // namespace locusbayes
