#include "genes/refit.h"

#include "base/cholesky.h"
#include "base/products.h"
#include "genes/log_accumulators.h"

namespace locusbayes::genes {
namespace {

// At whitened coefficients a, with the clusters' effects summed out, the log
// ratio is F(a) = l(a) - l(0) + sum over clusters of log E[L(effect, a)].
// With expectations over each cluster's posterior,
//   F'   = sum over samples of E[residual] q,
//   -F'' = sum over samples of E[weight] q q'
//          - sum over clusters of Var[t] q q'.
struct Evaluation {
  double value = 0;
  Vector means;  // at a, without the clusters' effects
  Vector residuals;
  Vector weights;
  Matrix cluster_variance;  // the last sum
  Vector pip;
};

// Updates only the upper triangle.
void add_outer_product(Matrix& sum, const double* row, double weight) {
  for (std::size_t j = 0; j < sum.columns(); ++j) {
    const double scaled = weight * row[j];
    double* column = sum.column(j);
    for (std::size_t i = 0; i <= j; ++i) column[i] += scaled * row[i];
  }
}

// Adds an effect with this posterior probability to its carriers' expectations.
void add_expected_change(const NullModel& model, const TestColumns& column,
                         double effect, double probability, Evaluation& total) {
  for (std::size_t i = 0; i < column.carrier_count(); ++i) {
    const int sample_index = column.samples()[i];
    const double before =
        model.shift_mean(total.means[sample_index], column.offset(i));
    const double after = model.shift_mean(before, effect * column.dosages()[i]);
    total.residuals[sample_index] -= probability * (after - before);
    total.weights[sample_index] += probability * (model.compute_weight(after) -
                                                  model.compute_weight(before));
  }
}

void add_cluster(const NullModel& model, const Cluster& cluster,
                 double causal_fraction, const EffectDistribution& effects,
                 std::size_t distribution_index, Evaluation& total) {
  struct Term {
    std::size_t column_index;
    const TestColumns* column;
    double effect;
    EffectLikelihood likelihood;  // times the prior
  };
  const ClusterPrior prior(cluster, causal_fraction);
  std::vector<Term> terms;
  Vector centroid;
  LogSumExp sum;
  sum.add(std::log(prior.none));
  for (std::size_t c = 0; c < cluster.columns.size(); ++c) {
    const JointEffects* joint =
        cluster.get_joint_effects(c, distribution_index);
    const TestColumns& column = joint ? joint->predictor : cluster.columns[c];
    const ColumnLikelihood likelihood(model, column, total.means);
    const double log_prior = std::log(prior.by_class[cluster.get_class(c)]);
    const auto add_term = [&](const Effect& effect, double log_weight) {
      terms.push_back(
          {c, &column, effect.size, likelihood.compute_conditional(effect)});
      sum.add(terms.back().likelihood.log_ratio += log_prior + log_weight);
    };
    if (joint) {
      add_term(Effect(1), joint->log_weight);
    } else {
      for (const auto& [effect, weight] : effects)
        add_term(effect, std::log(weight));
    }
    centroid = likelihood.centroid();
  }
  const double log_sum = sum.value();
  total.value += log_sum;

  double change = 0;
  double squared_change = 0;
  for (const Term& term : terms) {
    const double probability = std::exp(term.likelihood.log_ratio - log_sum);
    const double t = term.likelihood.mean_change;
    change += probability * t;
    squared_change += probability * t * t;
    prior.add_pips(cluster, term.column_index, probability, total.pip);
    if (probability < 1e-6) continue;
    add_expected_change(model, *term.column, term.effect, probability, total);
  }
  add_outer_product(total.cluster_variance, centroid.data(),
                    squared_change - change * change);
}

// The samples' terms of F at `point`, without the clusters'.
Evaluation evaluate_samples(const NullModel& model, const Vector& point) {
  const Vector zeros(model.sample_count());
  Evaluation total{
      0, model.fitted(), zeros, zeros, {point.size(), point.size()}, {}};
  for (std::size_t i = 0; i < zeros.size(); ++i) {
    if (model.weights()[i] == 0) continue;
    const double shift = dot(model.whitened(i), point.data(), point.size());
    // Only the effects are corrected for heavy tails, as in the expansion.
    total.value += model.compute_log_likelihood_change(i, shift) +
                   model.compute_cumulant_excess(i, shift);
    total.means[i] = model.shift_mean(total.means[i], shift);
    total.residuals[i] = model.outcome()[i] - total.means[i];
    total.weights[i] = model.compute_weight(total.means[i]);
  }
  return total;
}

// A bimodal cluster posterior can make F flat or convex. The curvature then
// omits `cluster_variance`.
std::optional<Cholesky> factorise_curvature(const Matrix& information,
                                            const Matrix& cluster_variance) {
  const std::size_t size = information.rows();
  const auto factorise = [&](double variance_scale) {
    Matrix curvature(size, size);
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t i = 0; i <= j; ++i) {
        curvature(i, j) = curvature(j, i) =
            information(i, j) - variance_scale * cluster_variance(i, j);
      }
      curvature(j, j) += 1e-8;
    }
    return Cholesky::factorise(curvature, size);
  };
  return factorise(factorise(1.1) ? 1 : 0);
}

}  // namespace

Refit refit_component(const NullModel& model,
                      const std::vector<Cluster>& clusters,
                      double causal_fraction,
                      const std::vector<EffectDistribution>& distributions,
                      std::size_t distribution_index, Vector point,
                      const TaskContext& context) {
  constexpr int kMaxIterations = 50;
  constexpr int kMaxHalvings = 30;
  const std::size_t size = point.size();
  std::size_t variant_count = 0;
  for (const Cluster& cluster : clusters) {
    variant_count += cluster.members.size();
  }
  const auto evaluate = [&](const Vector& coefficients) {
    Evaluation total = evaluate_samples(model, coefficients);
    total.pip.resize(variant_count);
    for (const Cluster& cluster : clusters) {
      context.check_cancelled();
      add_cluster(model, cluster, causal_fraction,
                  distributions[distribution_index], distribution_index, total);
    }
    return total;
  };

  Evaluation current = evaluate(point);
  double laplace_term = 0;
  bool has_improved = true;
  for (int iteration = 0; iteration < kMaxIterations && has_improved;
       ++iteration) {
    Vector gradient(size);
    Matrix information(size, size);
    for (std::size_t i = 0; i < model.sample_count(); ++i) {
      if (i % 1024 == 0) context.check_cancelled();
      const double* row = model.whitened(i);
      for (std::size_t k = 0; k < size; ++k) {
        gradient[k] += current.residuals[i] * row[k];
      }
      add_outer_product(information, row, current.weights[i]);
    }
    const auto curvature =
        factorise_curvature(information, current.cluster_variance);
    if (!curvature) break;
    const Vector step = curvature->solve(gradient.data());
    const double gain = dot(step.data(), gradient.data(), size) / 2;
    laplace_term = -curvature->half_log_determinant();
    if (gain < kRefitTolerance) {
      laplace_term += gain;
      break;
    }
    has_improved = false;
    for (int halving = 0; halving < kMaxHalvings && !has_improved; ++halving) {
      Vector next = point;
      add_multiple(next.data(), std::ldexp(1.0, -halving), step.data(), size);
      Evaluation trial = evaluate(next);
      has_improved = std::isfinite(trial.value) && trial.value > current.value;
      if (!has_improved) continue;
      point = std::move(next);
      current = std::move(trial);
    }
  }
  return {current.value + laplace_term, std::move(current.pip)};
}

}  // namespace locusbayes::genes
