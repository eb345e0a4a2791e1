// The inner loops of the mixture, over the components that have one causal
// fraction. They are vectorised over the effect distributions.
#pragma once

#include "base/simd.h"
#include "genes/cluster_table.h"
#include "genes/log_accumulators.h"

namespace locusbayes::genes {

// Each cluster's likelihood is already marginal over the null model's
// coefficients. Their joint gradient is S = sum E[t] q, so log P gains
//   |S|^2 / 2H - sum E[t]^2 |q|^2 / 2h,
// where h = 1 + (E[d] - Var[t]) |q|^2 for each cluster, and H is 1 plus the sum
// of such terms in the direction of all the carriers' centroid.
struct ComponentSums {
  std::array<LogProduct, kDistributionCount> product;
  DistributionValues marginal_gain{};  // the sum that is subtracted above
  DistributionValues curvature{};      // H - 1
  DistributionValues variance{};       // the part of H that is due to Var[t]
  DistributionValues error{};
  std::vector<DistributionValues> gradient;  // S, for each coefficient
};

struct AddClusterKernel {
  const ClusterTable& table;
  ClusterPrior prior;
  double squared_projection;  // of q, in the direction of H
  ComponentSums& sums;

  template <class V>
  LOCUSBAYES_INLINE static void accumulate(double& total, const V& term) {
    V value;
    load(value, &total);
    store(&total, V(value + term));
  }

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const V min_factor = V{} + LogProduct::kMinFactor;
    const V min_curvature = V{} + kMinCurvature;
    DistributionValues factors;
    for (std::size_t f = 0; f < factors.size(); f += kLanes<V>) {
      V mixed[kError + 1] = {};
      for (std::size_t c = 0; c < table.moments.size(); ++c) {
        LOCUSBAYES_UNROLL
        for (std::size_t m = 0; m <= kError; ++m) {
          V term;
          load(term, &table.moments[c][m][f]);
          mixed[m] += term * prior.by_class[c];
        }
      }
      V factor = mixed[kRatio] + prior.none * table.null_ratio;
      factor = factor > min_factor ? factor : min_factor;
      store(&factors[f], factor);
      const V inverse = 1 / factor;
      const V change = mixed[kChange] * inverse;
      const V variance = mixed[kSquaredChange] * inverse - change * change;
      const V curvature = mixed[kWeightChange] * inverse - variance;
      V h = 1 + curvature * table.leverage;
      h = h > min_curvature ? h : min_curvature;
      accumulate<V>(sums.marginal_gain[f],
                    change * change * table.leverage / (2 * h));
      accumulate<V>(sums.curvature[f], curvature * squared_projection);
      accumulate<V>(sums.variance[f], variance * squared_projection);
      accumulate<V>(sums.error[f], mixed[kError] * inverse);
      for (std::size_t k = 0; k < sums.gradient.size(); ++k) {
        accumulate<V>(sums.gradient[k][f], change * table.centroid[k]);
      }
    }
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      sums.product[f].multiply(factors[f]);
    }
  }
};

// Adds one cluster's posterior to the PIPs of every component.
struct AddPipsKernel {
  const Cluster& cluster;
  const ClusterTable& table;
  ClusterPrior prior;
  const DistributionValues& weights;  // 0 where the PIPs come from a refit
  // A component's posterior weight times P(0 causal variants so far), and P(1).
  DistributionValues& none;
  DistributionValues& one;
  std::array<Vector*, 2> pips;  // of the point masses, and of the normals

  template <class V>
  LOCUSBAYES_INLINE void run() {
    static_assert(kGridSize % kLanes<V> == 0);
    const V min_factor = V{} + LogProduct::kMinFactor;
    const double null_term = prior.none * table.null_ratio;
    DistributionValues scales;
    for (std::size_t f = 0; f < scales.size(); f += kLanes<V>) {
      V single_term;
      load(single_term, &table.moments[0][kRatio][f]);
      single_term *= prior.by_class[0];
      V factor = single_term + null_term;
      for (std::size_t c = 1; c < table.moments.size(); ++c) {
        V ratio;
        load(ratio, &table.moments[c][kRatio][f]);
        factor += ratio * prior.by_class[c];
      }
      const V inverse = 1 / (factor > min_factor ? factor : min_factor);
      V weight;
      V old_none;
      V old_one;
      load(weight, &weights[f]);
      load(old_none, &none[f]);
      load(old_one, &one[f]);
      store(&scales[f], V(weight * inverse));
      // The floor avoids subnormal numbers, which are slow.
      const V new_one =
          (old_one * null_term + old_none * single_term) * inverse;
      const V new_none = old_none * null_term * inverse;
      store(&one[f], V(new_one > min_factor ? new_one : V{}));
      store(&none[f], V(new_none > min_factor ? new_none : V{}));
    }
    for (std::size_t column = 0; column < table.ratios.size(); ++column) {
      V sums[2] = {};
      LOCUSBAYES_UNROLL
      for (std::size_t f = 0; f < scales.size(); f += kLanes<V>) {
        V scale;
        V ratio;
        load(scale, &scales[f]);
        load(ratio, &table.ratios[column][f]);
        sums[f >= kGridSize] += scale * ratio;
      }
      const double column_prior = prior.by_class[cluster.get_class(column)];
      for (std::size_t i = 0; i < pips.size(); ++i) {
        prior.add_pips(cluster, column,
                       column_prior * fold(sums[i], std::plus<>()), *pips[i]);
      }
    }
  }
};

}  // namespace locusbayes::genes
