#include "deviance/proposal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/basis.h"
#include "base/products.h"
#include "deviance/constants.h"
#include "model/likelihood.h"
#include "model/newton.h"

namespace locusbayes {
namespace {

template <class IsInside>
double find_edge_distance(const IsInside& is_inside, double scale) {
  double distance = 3 * scale;
  while (!is_inside(distance) && distance != 0) distance /= 2;
  while (is_inside(distance) && distance != 0) distance *= 1.2;
  if (!std::isnormal(distance)) throw FitFailure();
  return distance;
}

}  // namespace

Histogram::Histogram(const std::function<double(double)>& log_shape,
                     double centre, double scale)
    : log_heights_(kCellCount), cumulative_masses_(kCellCount + 1) {
  const double at_centre = log_shape(centre);
  const auto is_inside = [&](double distance) {
    return log_shape(centre + distance) > at_centre - kHistogramLogRange;
  };
  lower_edge_ = centre + find_edge_distance(is_inside, -scale);
  upper_edge_ = centre + find_edge_distance(is_inside, scale);
  width_ = (upper_edge_ - lower_edge_) / (kCellCount - 2);
  // By concavity, the slope beyond an edge exceeds the mean slope up to it.
  lower_tail_length_ = (centre - lower_edge_) / kHistogramLogRange;
  upper_tail_length_ = (upper_edge_ - centre) / kHistogramLogRange;

  for (std::size_t cell = 0; cell < kCellCount; ++cell) {
    double length = cell == 0 ? lower_tail_length_ : upper_tail_length_;
    log_heights_[cell] = -kHistogramLogRange;
    if (cell > 0 && cell < kCellCount - 1) {
      length = width_;
      log_heights_[cell] =
          std::max(log_shape(lower_edge_ + (cell - 0.5) * width_) - at_centre,
                   -kHistogramLogRange);
    }
    cumulative_masses_[cell + 1] =
        cumulative_masses_[cell] + length * std::exp(log_heights_[cell]);
  }
  const double total = cumulative_masses_.back();
  if (!std::isnormal(total)) throw FitFailure();
  for (double& mass : cumulative_masses_) mass /= total;
  for (double& log_height : log_heights_) log_height -= std::log(total);
}

double Histogram::quantile(double probability) const {
  std::size_t cell = 0;
  for (std::size_t half = kCellCount / 2; half > 0; half /= 2) {
    cell += half * (cumulative_masses_[cell + half] < probability);
  }
  const double fraction =
      (probability - cumulative_masses_[cell]) /
      (cumulative_masses_[cell + 1] - cumulative_masses_[cell]);
  if (cell == 0) return lower_edge_ + lower_tail_length_ * std::log(fraction);
  if (cell < kCellCount - 1)
    return lower_edge_ + (cell - 1 + fraction) * width_;
  return upper_edge_ - upper_tail_length_ * std::log1p(-fraction);
}

double Histogram::log_density(double value) const {
  if (value < lower_edge_) {
    return log_heights_.front() - (lower_edge_ - value) / lower_tail_length_;
  }
  if (value >= upper_edge_) {
    return log_heights_.back() - (value - upper_edge_) / upper_tail_length_;
  }
  return log_heights_[1 + static_cast<int>((value - lower_edge_) / width_)];
}

namespace {

// The seven-point Gauss-Hermite rule for a standard normal.
constexpr std::array<double, 7> kNodes{
    -3.750439718, -2.366759411, -1.154405395, 0,
    1.154405395,  2.366759411,  3.750439718};
constexpr std::array<double, 7> kWeights{
    0.000548268856, 0.030757123968, 0.240123178605, 0.457142857143,
    0.240123178605, 0.030757123968, 0.000548268856};

// Prevents division by zero for a predictor with no posterior variance.
constexpr double kMinSd = 1e-6;

// The log posterior and its derivatives, averaged over a standard normal. At
// the closest normal the derivatives are zero and the identity.
Derivatives compute_expected_derivatives(const Posterior& posterior) {
  const TiledMatrix& samples = posterior.samples;
  TiledMatrix predictors(samples.rows(), 2);
  Vector residuals(round_up_to_tiles(samples.rows()));
  Vector weights(residuals.size());
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    const double sd = std::sqrt(samples.squared_length(i)) + kMinSd;
    const double mean = samples(i, posterior.dimension());
    predictors(i, 0) = sd;
    predictors(i, 1) = mean;
    for (std::size_t node = 0; node < kNodes.size(); ++node) {
      const double residual =
          compute_miss_probability(mean + sd * kNodes[node]);
      residuals[i] += kWeights[node] * residual;
      // Stein's identity stays accurate when the nodes are far apart.
      weights[i] -= kWeights[node] * residual * kNodes[node] / sd;
    }
  }
  Derivatives average{0, compute_weighted_sums(samples, residuals),
                      compute_weighted_cross_products(samples, weights)};
  for (std::size_t node = 0; node < kNodes.size(); ++node) {
    average.value +=
        kWeights[node] * log_likelihood(predictors, {kNodes[node], 1});
  }
  const auto compute_half_trace = [&] {
    double total = 0;
    for (std::size_t j = 0; j < posterior.dimension(); ++j) {
      total += average.curvature(j, j) / 2;
    }
    return total;
  };
  average.value += compute_half_trace();
  posterior.add_prior(make_origin(posterior.dimension()), average);
  average.value -= compute_half_trace();
  return average;
}

// Approximately twice the KL divergence that a full update would remove.
double estimate_divergence(const Derivatives& average) {
  double total = 0;
  for (std::size_t j = 0; j < average.gradient.size(); ++j) {
    total += std::pow(average.gradient[j], 2);
    for (std::size_t i = 0; i < average.gradient.size(); ++i) {
      total += std::pow(average.curvature(i, j) - (i == j), 2) / 2;
    }
  }
  return total;
}

}  // namespace

Posterior standardise_by_closest_normal(Posterior posterior,
                                        const TaskContext& context) {
  constexpr int kMaxUpdates = 200;
  constexpr double kTolerance = 1e-3;
  constexpr double kMaxStepSize = 0.9;
  constexpr double kMinStepSize = 1e-9;
  const std::size_t dimension = posterior.dimension();
  Derivatives average = compute_expected_derivatives(posterior);
  double step_size = kMaxStepSize;
  for (int update = 0; update < kMaxUpdates && step_size > kMinStepSize;
       ++update) {
    context.check_cancelled();
    if (estimate_divergence(average) < kTolerance) break;
    Matrix precision = average.curvature;
    for (std::size_t j = 0; j < dimension; ++j) {
      for (std::size_t i = 0; i < dimension; ++i) {
        precision(i, j) =
            step_size * precision(i, j) + (1 - step_size) * (i == j);
      }
    }
    const auto factor = Cholesky::factorise(precision, dimension);
    if (!factor) break;
    Vector centre = factor->solve(average.gradient.data());
    for (double& value : centre) value *= step_size;
    centre.push_back(1);
    Posterior candidate = posterior.standardised(centre, *factor);
    Derivatives candidate_average = compute_expected_derivatives(candidate);
    const double entropy_decrease = factor->half_log_determinant();
    if (candidate_average.value - entropy_decrease > average.value) {
      posterior = std::move(candidate);
      average = std::move(candidate_average);
      step_size = std::min(2 * step_size, kMaxStepSize);
    } else {
      step_size /= 4;
    }
  }
  return posterior;
}

namespace {

// Finds orthogonal axes on which the information is most concentrated.
class AxisSearch {
 public:
  explicit AxisSearch(const TiledMatrix& samples)
      : samples_(samples),
        information_(samples.rows()),
        residual_variances_(samples.rows()) {
    for (std::size_t i = 0; i < samples.rows(); ++i) {
      residual_variances_[i] = samples.squared_length(i);
      // Averaged over the posterior, by the probit approximation: a sample that
      // is well predicted at the mean can still bound the posterior on one
      // side.
      const double attenuation =
          1 / std::sqrt(1 + 0.39 * residual_variances_[i]);
      const double predictor = samples(i, samples.columns() - 1);
      information_[i] =
          attenuation * compute_information(compute_miss_probability(
                            attenuation * std::abs(predictor)));
    }
  }

  const Basis& axes() const { return axes_; }

  // Starts from the sample with the largest residual predictor variance, and
  // refines its direction by power iteration. Returns the new axis's
  // concentration.
  double add_axis() {
    const auto start = std::max_element(residual_variances_.begin(),
                                        residual_variances_.end());
    Vector direction = samples_.copy_row(start - residual_variances_.begin());
    direction.pop_back();
    for (int iteration = 0; iteration < 3; ++iteration) {
      axes_.project_out(direction);
      Vector cubes = project_samples(direction);
      for (std::size_t i = 0; i < samples_.rows(); ++i) {
        cubes[i] *= cubes[i] * cubes[i] * information_[i];
      }
      direction = compute_weighted_sums(samples_, cubes);
    }
    // If the samples' span is exhausted, as with priors, use a unit vector.
    for (std::size_t j = 0; !axes_.add(direction); ++j) {
      direction.assign(direction.size(), 0);
      direction[j] = 1;
    }
    const Vector lengths = project_samples(axes_.axis(axes_.size() - 1));
    double concentration = 0;
    for (std::size_t i = 0; i < samples_.rows(); ++i) {
      const double squared = lengths[i] * lengths[i];
      residual_variances_[i] -= squared;
      concentration += information_[i] * squared * squared;
    }
    return concentration;
  }

 private:
  Vector project_samples(Vector direction) const {
    const double length = norm(direction);
    for (double& value : direction) value /= length;
    direction.push_back(0);
    return multiply(samples_, direction);
  }

  const TiledMatrix& samples_;
  Vector information_;
  Vector residual_variances_;
  Basis axes_;
};

// The log posterior along one axis, averaged over the others: each predictor is
// evaluated at plus and minus one standard deviation.
Histogram fit_axis(const Posterior& posterior, std::size_t axis,
                   const TaskContext& context) {
  const TiledMatrix& samples = posterior.samples;
  TiledMatrix shifted_predictors(2 * samples.rows(), 2);
  for (std::size_t i = 0; i < shifted_predictors.rows(); ++i) {
    const double slope = samples(i / 2, axis);
    const double sd =
        std::sqrt(std::max(samples.squared_length(i / 2) - slope * slope, 0.0));
    shifted_predictors(i, 0) = slope;
    shifted_predictors(i, 1) =
        samples(i / 2, posterior.dimension()) + (i % 2 == 0 ? sd : -sd);
  }
  Vector point = make_origin(posterior.dimension());
  const auto log_shape = [&](double value) {
    context.check_cancelled();
    point[axis] = value;
    return log_likelihood(shifted_predictors, {value, 1}) / 2 +
           posterior.log_prior(point);
  };
  return {log_shape, 0, 1};
}

}  // namespace

std::vector<Histogram> isolate_skewed_axes(Posterior& posterior,
                                           const TaskContext& context) {
  const std::size_t dimension = posterior.dimension();
  if (posterior.samples.rows() == 0) return {};
  AxisSearch search(posterior.samples);
  Matrix rotation(dimension + 1, dimension + 1);
  rotation(dimension, dimension) = 1;
  std::size_t skewed_count = 0;
  for (std::size_t j = 0; j < dimension; ++j) {
    context.check_cancelled();
    const bool is_skewed = search.add_axis() > kMinSkewedConcentration;
    const std::size_t column =
        is_skewed ? skewed_count++ : dimension - 1 - (j - skewed_count);
    std::copy_n(search.axes().axis(j).begin(), dimension,
                rotation.column(column));
  }
  if (skewed_count > 0) posterior = posterior.transformed(rotation);
  std::vector<Histogram> histograms;
  for (std::size_t axis = 0; axis < skewed_count; ++axis) {
    histograms.push_back(fit_axis(posterior, axis, context));
  }
  return histograms;
}

namespace {

constexpr double kLogRootPi = 0.572364942924700087;

// log Gamma(2 + dimension / 2); std::lgamma writes a global, so is not safe on
// threads.
double compute_t_log_gamma(std::size_t dimension) {
  double total = dimension % 2 == 0 ? 0 : kLogRootPi;
  for (std::size_t twice = 2 - dimension % 2; twice < dimension + 4;
       twice += 2) {
    total += std::log(twice / 2.0);
  }
  return total;
}

}  // namespace

Proposal::Proposal(std::size_t dimension, std::vector<Histogram> skewed_axes)
    : dimension_(dimension), skewed_axes_(std::move(skewed_axes)) {}

void Proposal::set_heavy_fraction(double fraction) {
  const double log_root_two = std::log(2.0) / 2;
  heavy_fraction_ = fraction;
  log_light_constant_ =
      std::log1p(-fraction) -
      (dimension_ - skewed_axes_.size()) * (log_root_two + kLogRootPi);
  log_heavy_constant_ = std::log(fraction) + compute_t_log_gamma(dimension_) -
                        dimension_ * (2 * log_root_two + kLogRootPi);
}

void Proposal::draw(Random& random, Vector& point) const {
  double scale = 1;
  std::size_t j = 0;
  if (random.uniform() < heavy_fraction_) {
    const double half_chi_squared =
        -random.log_uniform() - random.log_uniform();
    scale = std::sqrt(2 / half_chi_squared);
  } else {
    for (const Histogram& axis : skewed_axes_) {
      point[j++] = axis.quantile(random.uniform());
    }
  }
  for (; j < dimension_; ++j) point[j] = scale * random.normal();
}

double Proposal::log_density(const Vector& point) const {
  double light = log_light_constant_;
  double squared = 0;
  for (std::size_t j = 0; j < dimension_; ++j) {
    squared += point[j] * point[j];
    light += j < skewed_axes_.size() ? skewed_axes_[j].log_density(point[j])
                                     : -point[j] * point[j] / 2;
  }
  const double heavy =
      log_heavy_constant_ - (2 + dimension_ / 2.0) * std::log(1 + squared / 4);
  return std::max(light, heavy) +
         std::log(1 + std::exp(-std::abs(light - heavy)));
}

double compute_weight_efficiency(const Vector& log_weights) {
  const double max_log_weight =
      *std::max_element(log_weights.begin(), log_weights.end());
  double sum = 0;
  double sum_of_squares = 0;
  for (const double log_weight : log_weights) {
    const double weight = std::exp(log_weight - max_log_weight);
    sum += weight;
    sum_of_squares += weight * weight;
  }
  return sum * sum / (sum_of_squares * log_weights.size());
}

}  // namespace locusbayes
