// Expectation propagation (Minka 2001). Let u be the change in a sample's
// predictor from the mode. Its term plogis(x + u) is replaced by a site
// C exp(nu u - tau u^2 / 2), so that all the sites multiply to a normal.
// Removing that sample's site leaves a cavity N(u; m, v), and
//   Z = integral of N(u; m, v) plogis(x + u),
//   d1 = d log Z / dm,   d2 = -d^2 log Z / dm^2.
// The site that has the same Z, d1 and d2 is
//   tau = d2 / (1 - v d2),   nu = (d1 + m d2) / (1 - v d2),
// and all are updated in parallel until they converge.
//
// A correction is then added for each pair of samples (Opper, Paquet and
// Winther 2013). With the correlation r of their predictors, and the skewness
// k3 and excess kurtosis k4 of cavity times term, that is
//   r^3 k3 k3' / 6 + r^4 k4 k4' / 24.
#include "evidence/expectation_propagation.h"

#include <algorithm>
#include <numeric>

#include "base/products.h"

namespace locusbayes {
namespace {

// The rows in coordinates where the normal of this precision is standard.
TiledMatrix whiten_rows(const TiledMatrix& samples, const Cholesky& precision) {
  return multiply(samples, invert_factor(precision, samples.columns()));
}

// Of the density proportional to N(x; mean, variance) plogis(x).
struct TiltedMoments {
  double log_mass;
  double d1;
  double d2;
  double skewness;
  double kurtosis;
};

// By the trapezoid rule, in which each factor is a multiple of its last value.
TiltedMoments compute_tilted_moments(double mean, double variance) {
  // plogis(x) = exp(x) plogis(-x) reflects an outlier into the stable range.
  if (mean < -variance / 2) {
    const TiltedMoments other =
        compute_tilted_moments(-mean - variance, variance);
    return {other.log_mass + mean + variance / 2, 1 - other.d1, other.d2,
            -other.skewness, other.kurtosis};
  }
  constexpr double kMaxVariance = 1e7;
  if (!(variance < kMaxVariance)) throw FitFailure();
  const double sd = std::sqrt(variance);
  const double centre = std::max(mean, std::min(mean + variance, 0.0));
  const double first = std::max(centre - 6.5 * sd, -50.0);
  if (first > 40 || sd < 1e-6) {
    const double miss = compute_miss_probability(mean);
    return {std::log1p(-miss), miss, compute_information(miss), 0, 0};
  }
  const double step = std::min(0.8 * sd, 0.9);
  const int count = static_cast<int>((centre + 6.5 * sd - first) / step) + 2;
  const auto log_normal = [&](double x) {
    return -(x - mean) * (x - mean) / (2 * variance);
  };
  double normal = std::exp(log_normal(first) - log_normal(centre));
  double normal_ratio = std::exp(log_normal(first + step) - log_normal(first));
  const double ratio_ratio = std::exp(-step * step / variance);
  double odds = std::exp(-first);
  const double odds_ratio = std::exp(-step);
  double moments[5] = {};
  double misses = 0;
  double squared_misses = 0;
  for (int i = 0; i < count; ++i) {
    const double likelihood = 1 / (1 + odds);
    const double weight = normal * likelihood;
    const double miss = odds * likelihood;
    const double z = (first + i * step - centre) / sd;
    misses += weight * miss;
    squared_misses += weight * miss * miss;
    double term = weight;
    for (double& moment : moments) {
      moment += term;
      term *= z;
    }
    normal *= normal_ratio;
    normal_ratio *= ratio_ratio;
    odds = odds > 1e-100 ? odds * odds_ratio : 0;
  }
  constexpr double kRootTwoPi = 2.5066282746310005;
  const double mass = moments[0];
  const double a = moments[1] / mass;
  const double b = moments[2] / mass;
  const double c = moments[3] / mass;
  const double central_variance = b - a * a;
  const double d1 = misses / mass;
  // Each form of d2 avoids cancellation in its own range.
  const double d2 = variance < 4 || central_variance > 0.999
                        ? d1 + d1 * d1 - 2 * squared_misses / mass
                        : (1 - central_variance) / variance;
  return {std::log(mass * step / (sd * kRootTwoPi)) + log_normal(centre), d1,
          std::max(d2, 0.0),
          (c - 3 * a * b + 2 * a * a * a) /
              (central_variance * std::sqrt(central_variance)),
          (moments[4] / mass - 4 * a * c + 6 * a * a * b - 3 * a * a * a * a) /
                  (central_variance * central_variance) -
              3};
}

BaselineIntegral compute_pair_correction(
    const TiledMatrix& whitened, const std::vector<TiltedMoments>& terms,
    const TaskContext& context) {
  // Only samples with high leverage have skewed terms.
  const std::size_t size = whitened.columns() - 1;
  Indices samples(terms.size());
  std::iota(samples.begin(), samples.end(), 0);
  const auto get_non_normality = [&](std::size_t i) {
    return std::abs(terms[i].skewness) + std::abs(terms[i].kurtosis);
  };
  std::stable_sort(samples.begin(), samples.end(), [&](auto a, auto b) {
    return get_non_normality(a) > get_non_normality(b);
  });
  samples.resize(std::min(samples.size(), 8 * size + 200));

  TiledMatrix directions(samples.size(), size + 1);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double length =
        std::sqrt(whitened.squared_length(samples[i])) + 1e-150;
    for (std::size_t j = 0; j < size; ++j) {
      directions(i, j) = whitened(samples[i], j) / length;
    }
  }
  double total = 0;
  double partner_count = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    context.check_cancelled();
    const Vector correlations = multiply(directions, directions.copy_row(i));
    const TiltedMoments& one = terms[samples[i]];
    for (std::size_t j = 0; j < i; ++j) {
      const TiltedMoments& other = terms[samples[j]];
      const double r = correlations[j];
      partner_count += 2 * r * r * r * r;
      total += r * r * r *
               (one.skewness * other.skewness / 6 +
                r * one.kurtosis * other.kurtosis / 24);
    }
  }
  // The higher-order remainder, from exact integrals for matched sets: a tenth
  // of the correction for pairs, and at most a third for larger sets.
  const bool are_pairs =
      partner_count < 1.5 * static_cast<double>(samples.size());
  return {total, total * (are_pairs ? 0.12 : 0.35)};
}

}  // namespace

// With a = |q|^2 for whitened rows q, and the third and fourth cumulants k3 and
// k4 of the outcomes, the terms are (Shun and McCullagh 1995)
//   -sum(k4 a^2) / 8 + |sum(k3 a q)|^2 / 8 + sum(k3 k3' (q . q')^3) / 12.
// The last sum is restricted to its diagonal.
Vector compute_laplace_remainders(const TiledMatrix& samples,
                                  const Maximum& fit) {
  const TiledMatrix whitened = whiten_rows(samples, fit.curvature);
  const Vector predictors = multiply(samples, fit.point);
  Vector skews(predictors.size());
  Vector terms(3);
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    const double tail = compute_miss_probability(std::abs(predictors[i]));
    const double weight = compute_information(tail);
    const double a = whitened.squared_length(i);
    skews[i] = weight * std::copysign(1 - 2 * tail, predictors[i]) * a;
    terms[0] += weight * (1 - 6 * weight) * a * a / 8;
    terms[2] += skews[i] * skews[i] * a / 12;
  }
  terms[1] = std::pow(norm(compute_weighted_sums(whitened, skews)), 2) / 8;
  return terms;
}

BaselineIntegral integrate_baseline(const TiledMatrix& samples,
                                    const Maximum& fit,
                                    const TaskContext& context) {
  constexpr int kMaxSweeps = 200;
  const std::size_t size = fit.curvature.size();
  const std::size_t count = samples.rows();
  const Vector predictors = multiply(samples, fit.point);
  Vector taus(predictors.size());
  Vector nus(predictors.size());
  for (std::size_t i = 0; i < count; ++i) {
    nus[i] = compute_miss_probability(predictors[i]);
    // The floor gives a start on a plateau, where the mode has no curvature.
    taus[i] =
        compute_information(compute_miss_probability(std::abs(predictors[i]))) +
        0.01 / (1 + predictors[i] * predictors[i]);
  }
  std::vector<TiltedMoments> terms(count);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    context.check_cancelled();
    const auto precision = Cholesky::factorise(
        compute_weighted_cross_products(samples, taus), size);
    if (!precision) throw FitFailure();
    const Vector natural_mean = compute_weighted_sums(samples, nus);
    Vector centre = precision->solve(natural_mean.data());
    double total = dot(centre.data(), natural_mean.data(), size) / 2 -
                   precision->half_log_determinant();
    centre.resize(samples.columns());
    const Vector means = multiply(samples, centre);
    const TiledMatrix whitened = whiten_rows(samples, *precision);

    // Parallel updates can overshoot, so late sweeps are damped further.
    const double damping = sweep < 20 ? 0.8 : 0.4;
    double squared_change = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double tau = taus[i];
      const double nu = nus[i];
      const double a = whitened.squared_length(i);
      const double cavity_fraction = std::max(1 - tau * a, 1e-4);
      const double v = a / cavity_fraction;
      const double m = (means[i] - nu * a) / cavity_fraction;
      terms[i] = compute_tilted_moments(predictors[i] + m, v);
      total += terms[i].log_mass - std::log(cavity_fraction) / 2 -
               (2 * nu * m + nu * nu * v - tau * m * m) * cavity_fraction / 2;
      const double variance_ratio = 1 - v * terms[i].d2;
      const double tau_change = terms[i].d2 / variance_ratio - tau;
      const double nu_change =
          (terms[i].d1 + m * terms[i].d2) / variance_ratio - nu;
      squared_change += std::pow(tau_change * a, 2) +
                        std::pow(nu_change - tau_change * means[i], 2) * a;
      taus[i] += damping * tau_change;
      nus[i] += damping * nu_change;
    }
    // The total is stationary in the sites, so its error is about
    // `squared_change`.
    if (squared_change < 1e-4) {
      BaselineIntegral integral =
          compute_pair_correction(whitened, terms, context);
      integral.volume += total - fit.derivatives.value;
      return integral;
    }
  }
  throw FitFailure();
}

}  // namespace locusbayes
