// The test of any number of columns added to a logistic model.
#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/normal_mixture.h"
#include "evidence/tail_probability.h"
#include "evidence/test_methods.h"

namespace locusbayes {
namespace {

struct Expansion {
  double log_integral;  // the term that Laplace's method omits
  Vector mean;          // as a point
};

// The next term of Laplace's method (Shun and McCullagh 1995). With rows q that
// make the curvature at the mode I, h = |q|^2, and w, t and u the second, third
// and fourth derivatives of a sample's minus log-likelihood, it adds
//   -sum(u h^2) / 8 + |sum(t h q)|^2 / 8 + sum_abc T_abc^2 / 12
// to the log integral, where T_abc = sum(t q_a q_b q_c). The mean moves to
// -sum(t h q) / 2. T dominates the cost, so entries whose coordinates are all
// below `first` are omitted.
Expansion compute_next_term(const TiledMatrix& rows, std::size_t first,
                            const TaskContext& context) {
  const std::size_t size = rows.columns() - 1;
  Vector third(round_up_to_tiles(rows.rows()));
  Vector weights(third.size());
  double total = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const double miss = compute_miss_probability(rows(i, size));
    const double w = compute_information(miss);
    const double h = rows.squared_length(i);
    third[i] = w * (2 * miss - 1);
    weights[i] = -third[i] * h / 2;
    total -= w * (1 - 6 * w) * h * h / 8;
  }
  Vector mean = compute_weighted_sums(rows, weights);
  mean.resize(size);
  total += short_dot(mean.data(), mean.data(), size) / 2;
  mean.push_back(1);
  for (std::size_t a = first; a < size; ++a) {
    context.check_cancelled();
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      weights[i] = third[i] * rows(i, a);
    }
    const Matrix slice = compute_weighted_cross_products(rows, weights);
    for (std::size_t b = 0; b < size; ++b) {
      for (std::size_t c = 0; c < size; ++c) {
        // An entry also counts for its permutations that are not visited.
        const int visited = 1 + (b >= first) + (c >= first);
        total += slice(c, b) * slice(c, b) / (4 * visited);
      }
    }
  }
  return {total, std::move(mean)};
}

// For each prior variance V, Laplace's method over all coefficients at once:
//   log BF = l(mode) - |effects|^2 / 2V - (m / 2) log V - log det(H) / 2 - l0,
// in coordinates where the baseline's own curvature is I, and then its next
// term in both models. The weights sum to the Bayes factor, and the components
// describe a single effect. Empty if there are too many coefficients.
NormalMixture compute_posterior(const TestInput& input,
                                const NestedModels& models) {
  const TaskContext& context = input.context;
  const Matrix& transform = input.columns.terms()->prior_transform;
  const Model& baseline = models.baseline();
  const std::size_t k = baseline.posterior.dimension();
  const std::size_t m = transform.rows();
  const std::size_t size = baseline.samples.size();
  NormalMixture mixture;
  if (size == 0) {
    mixture.add(0, kNaN, kNaN);
    return mixture;
  }
  Posterior joint{TiledMatrix(size, k + m + 1), Matrix(k + m + 1, m), {}};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < k; ++j) {
      joint.samples(i, j) = baseline.posterior.samples(i, j);
    }
    for (std::size_t j = 0; j < m; ++j) {
      for (std::size_t a = 0; a < m; ++a) {
        joint.samples(i, k + j) +=
            models.signed_columns()(baseline.samples[i],
                                    input.columns.shared_count() + a) *
            transform(a, j);
      }
    }
    joint.samples(i, k + m) = baseline.posterior.samples(i, k);
  }
  for (std::size_t j = 0; j < m; ++j) joint.to_coefficients(k + j, j) = 1;

  const auto dimension = static_cast<double>(k);
  const double mean_error =
      baseline.posterior.compute_laplace_error() / std::max(dimension, 1.0);
  const std::size_t first = mean_error < kNegligibleLaplaceError ? k : 0;
  const double products =
      first == 0 ? static_cast<double>(size) * std::pow(dimension, 3) : 0;
  if (mean_error > kMaxLaplaceError || products > kMaxThirdOrderProducts) {
    return {};
  }
  const double baseline_term =
      compute_next_term(baseline.posterior.samples, first, context)
          .log_integral;

  Vector point = make_origin(k + m);
  for (const double variance : input.prior_variances) {
    joint.priors.assign(m, {0, std::sqrt(variance)});
    const Maximum mode = joint.find_mode(point, context);
    point = mode.point;
    const Posterior standardised = joint.standardised(point, mode.curvature);
    const Expansion next =
        compute_next_term(standardised.samples, first, context);
    const double correction = next.log_integral - baseline_term;
    if (std::abs(correction) * mean_error * mean_error > kMaxScaledCorrection)
      return {};
    const double* effect = standardised.to_coefficients.column(0);
    const double unit = m == 1 ? transform(0, 0) : kNaN;
    mixture.add(mode.derivatives.value - baseline.log_likelihood_at_mode -
                    mode.curvature.half_log_determinant() + correction -
                    static_cast<double>(m) / 2 * std::log(variance) -
                    std::log(static_cast<double>(input.prior_variances.size())),
                short_dot(effect, next.mean.data(), k + m + 1) * unit,
                short_dot(effect, effect, k + m) * unit * unit);
  }
  return mixture;
}

}  // namespace

Association test_by_joint_laplace(const TestInput& input,
                                  const NestedModels& models) {
  Association result;
  if (models.is_separated()) result.status = TestStatus::kSeparated;
  result.df = models.df();
  const Model& larger = models.larger();
  result.nested = summarise_models(models.baseline(), larger);
  result.likelihood_ratio = std::max(result.nested->likelihood_ratio, 0.0);
  result.p_value = {
      compute_chi_squared_tail(result.likelihood_ratio, result.df),
      PValueMethod::kLikelihoodRatio};
  // The statistic's relative bias is at most a sixth of the change in the
  // Laplace error, to which a group with c cases adds 1 / c.
  const bool is_chi_squared =
      larger.samples.size() == models.baseline().samples.size() &&
      result.nested->laplace_error_change < kMaxChiSquaredError * result.df;
  if (input.columns.terms()->is_calibrated && !is_chi_squared) {
    const PValue calibrated = compute_sequential_p_value(input, models);
    if (calibrated.value > 0) result.p_value = calibrated;
  }
  if (input.columns.added_count() == 1 &&
      larger.coefficients.back() == Coefficient::kEstimated) {
    const std::size_t size = larger.posterior.dimension();
    const double* effect =
        larger.posterior.to_coefficients.column(larger.coefficients.size() - 1);
    result.beta = effect[size];
    result.beta_se = std::sqrt(short_dot(effect, effect, size));
  }
  result.bayes_factor = compute_posterior(input, models).summarise(true);
  result.bayes_factor_method = BayesFactorMethod::kJointLaplace;
  return result;
}

}  // namespace locusbayes
