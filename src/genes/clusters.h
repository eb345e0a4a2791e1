// Partitions a gene's variants into clusters with disjoint carriers, so that
// the likelihood is a product over clusters and no sample is counted twice.
#pragma once

#include <bitset>

#include "genes/joint_effects.h"
#include "genes/sample_lists.h"

namespace locusbayes::genes {

// Each column is the dosage of one configuration of causal members.
//
// An enumerated cluster has a column for every non-empty subset of its members:
// column c is the sum of those in the bit mask c + 1. A larger cluster has one
// for each member, and then their union, which stands for all other subsets.
struct Cluster {
  Indices members;  // indices of variants
  std::vector<TestColumns> columns;
  // Empty, or for each column either nothing or fit_joint_effects().
  std::vector<std::vector<JointEffects>> joint_effects;

  bool is_enumerated() const { return members.size() <= kMaxEnumeratedSize; }

  // The columns of one class have the same prior probability.
  std::size_t class_count() const {
    return is_enumerated() ? members.size() : 2;
  }
  std::size_t get_class(std::size_t column) const {
    if (!is_enumerated()) return column == members.size();
    return std::bitset<kMaxEnumeratedSize>(column + 1).count() - 1;
  }

  // Null if the column's effect is summed over the grid. `distribution` is an
  // index below kDistributionCount.
  const JointEffects* get_joint_effects(std::size_t column,
                                        std::size_t distribution) const {
    const bool is_fitted = distribution >= kGridSize &&
                           !joint_effects.empty() &&
                           !joint_effects[column].empty();
    return is_fitted ? &joint_effects[column][distribution - kGridSize]
                     : nullptr;
  }
};

// All the carriers of one variant must have the same offset.
std::vector<Cluster> build_clusters(const NullModel& model,
                                    const ColumnList& variants,
                                    const TaskContext& context);

// The prior of a cluster whose members are each causal with probability
// `causal_fraction`.
struct ClusterPrior {
  ClusterPrior(const Cluster& cluster, double causal_fraction);

  // Adds a column's posterior probability to the PIPs of its causal members.
  void add_pips(const Cluster& cluster, std::size_t column, double probability,
                Vector& pip) const;

  double none = 1;
  std::array<double, kMaxEnumeratedSize> by_class{};  // of one column
  // P(a member is causal | the union is), which preserves its marginal prior.
  double member_given_union = 0;
};

}  // namespace locusbayes::genes
