#include "genes/cluster_table.h"

#include "base/products.h"

namespace locusbayes::genes {

ClusterTable::ClusterTable(const NullModel& model, const Cluster& cluster,
                           const std::vector<EffectDistribution>& distributions)
    : ratios(cluster.columns.size()), moments(cluster.class_count()) {
  std::vector<std::array<EffectLikelihood, kDistributionCount>> terms(
      ratios.size());
  for (std::size_t c = 0; c < terms.size(); ++c) {
    const ColumnLikelihood likelihood(model, cluster.columns[c],
                                      model.fitted());
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      EffectLikelihood& term = terms[c][f];
      if (f < kGridSize) {
        term = likelihood.compute_marginal(distributions[f][0].effect);
      } else if (const JointEffects* joint = cluster.get_joint_effects(c, f)) {
        term = ColumnLikelihood(model, joint->predictor, model.fitted())
                   .compute_marginal(Effect(1));
        term.log_ratio += joint->log_weight;
      }
      log_scale = std::max(log_scale, term.log_ratio - term.error);
    }
    if (c + 1 < terms.size()) continue;
    centroid = likelihood.centroid();
    leverage = likelihood.leverage();
    weight_sum = likelihood.weight_sum();
  }
  null_ratio = std::exp(-log_scale);

  for (std::size_t c = 0; c < terms.size(); ++c) {
    const bool is_joint = cluster.get_joint_effects(c, kGridSize) != nullptr;
    Moments values{};
    for (std::size_t f = 0; f < (is_joint ? kDistributionCount : kGridSize);
         ++f) {
      const auto& [log_ratio, t, d, error] = terms[c][f];
      const double ratio = values[kRatio][f] =
          std::exp(std::min(log_ratio - log_scale, kMaxScaledLogRatio));
      values[kChange][f] = ratio * t;
      values[kSquaredChange][f] = ratio * t * t;
      values[kWeightChange][f] = ratio * d;
      values[kError][f] = ratio * error;
    }
    for (std::size_t f = kGridSize; f < kDistributionCount && !is_joint; ++f) {
      std::array<double, kError + 1> means{};
      for (std::size_t e = 0; e < kGridSize; ++e) {
        for (std::size_t m = 0; m <= kError; ++m) {
          means[m] += distributions[f][e].weight * values[m][e];
        }
      }
      for (std::size_t m = 0; m <= kError; ++m) values[m][f] = means[m];
    }
    ratios[c] = values[kRatio];
    for (std::size_t m = 0; m <= kError; ++m) {
      add_multiple(moments[cluster.get_class(c)][m].data(), 1, values[m].data(),
                   values[m].size());
    }
  }
}

}  // namespace locusbayes::genes
