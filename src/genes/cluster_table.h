// A cluster's likelihood under every effect distribution.
#pragma once

#include <memory>
#include <unordered_map>

#include "genes/clusters.h"

namespace locusbayes::genes {

struct WeightedEffect {
  Effect effect;
  double weight;
};
using EffectDistribution = std::vector<WeightedEffect>;

// A value for each distribution, padded to a multiple of the vector width.
using DistributionValues = std::array<double, (kDistributionCount + 3) / 4 * 4>;

// A likelihood ratio, and its products with t, t^2, d and the error. Dividing
// by the ratio gives their posterior means.
enum Moment { kRatio, kChange, kSquaredChange, kWeightChange, kError };
using Moments = std::array<DistributionValues, kError + 1>;

// The ratios are divided by exp(log_scale), a lower bound on the largest. Where
// the covariates nearly explain a column, its estimate can be far too large,
// and as the scale it would make every accurate ratio underflow.
struct ClusterTable {
  ClusterTable(const NullModel& model, const Cluster& cluster,
               const std::vector<EffectDistribution>& distributions);

  double log_scale = 0;
  double null_ratio = 1;                   // exp(-log_scale)
  std::vector<DistributionValues> ratios;  // for each column
  std::vector<Moments> moments;            // summed over each class of columns
  // Of the cluster's last column.
  Vector centroid;
  double leverage = 0;
  double weight_sum = 0;
};

using ClusterTables = std::vector<std::shared_ptr<const ClusterTable>>;

// The tables of clusters that consist of one whole variant, which recur in the
// subsets of a gene.
using TableCache =
    std::unordered_map<const TestColumns*, ClusterTables::value_type>;

}  // namespace locusbayes::genes
