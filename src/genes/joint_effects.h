// Integrates the independent normal effects of correlated variants jointly, by
// Laplace's method. A sum over the grid would have 24^k terms for k variants.
#pragma once

#include "genes/column_likelihood.h"

namespace locusbayes::genes {

using MemberValues = std::array<double, kMaxEnumeratedSize>;

// A sample that is assigned to an enumerated cluster.
struct ClusterCarrier {
  int sample_index;
  double offset;
  MemberValues dosages;
};

// The column of each carrier's sum(weights * dosages).
TestColumns combine_dosages(const NullModel& model,
                            const std::vector<ClusterCarrier>& carriers,
                            const MemberValues& weights);

// The integral is exp(log_weight) times the likelihood ratio of `predictor` at
// an effect of 1.
struct JointEffects {
  TestColumns predictor;  // the dosages times the effects' posterior mode
  double log_weight;
  double log_ratio;  // of the integral, without the correction for heavy tails
};

// One result for each of kIndependentEffectSds. `causal` has the indices of the
// causal members, and `leverage` is that of their cluster. Throws FitFailure.
std::vector<JointEffects> fit_joint_effects(
    const NullModel& model, const std::vector<ClusterCarrier>& carriers,
    const Indices& causal, double leverage, const TaskContext& context);

}  // namespace locusbayes::genes
