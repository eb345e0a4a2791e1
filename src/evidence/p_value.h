// The calibrated two-sided p-value of one column added to a logistic baseline:
// the probability, given the covariates, of a score U = sum(g (y - mu)) at
// least as far from 0 as the observed one. It needs no fit of the larger model.
#pragma once

#include "model/called_baseline.h"

namespace locusbayes {

// The first two are computed here. kMidP uses the score's discrete
// distribution, and applies with few carriers or few expected cases among them.
enum class PValueMethod {
  kNone,
  kMidP,
  kSaddlepoint,
  kLikelihoodRatio,
  kFTest,
  kSequential
};

struct PValue {
  double value = kNaN;  // NaN if the covariates explain the column
  PValueMethod method = PValueMethod::kNone;
};

// `called` excludes the missing samples of `columns`.
PValue compute_score_p_value(const NullModel& null,
                             const CalledBaseline& called,
                             const TestColumns& columns);

// Excludes the missing samples itself, with a refit if necessary.
PValue compute_score_p_value(const NullModel& null, const TestColumns& columns,
                             const TaskContext& context);

}  // namespace locusbayes
