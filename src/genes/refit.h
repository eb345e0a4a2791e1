// Refits the null model's coefficients under one mixture component. This reads
// every sample, so it runs only where the second-order expansion is inaccurate.
#pragma once

#include "genes/cluster_table.h"

namespace locusbayes::genes {

// Both fields include the configuration with no causal variant.
struct Refit {
  double log_ratio;
  Vector pip;
};

// Laplace's method over the whitened coefficients, starting at `point`. Each
// variant is causal with probability `causal_fraction`, and its effect is an
// independent draw from distributions[distribution_index].
Refit refit_component(const NullModel& model,
                      const std::vector<Cluster>& clusters,
                      double causal_fraction,
                      const std::vector<EffectDistribution>& distributions,
                      std::size_t distribution_index, Vector point,
                      const TaskContext& context);

}  // namespace locusbayes::genes
