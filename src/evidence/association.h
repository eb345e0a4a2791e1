// The result of testing columns against a null model.
#pragma once

#include <memory>

#include "evidence/effect_curve.h"
#include "evidence/p_value.h"
#include "model/nested_models.h"

namespace locusbayes {

// In the order of `status_names` in R.
enum class TestStatus {
  kOk,
  kSeparated,
  kMonomorphic,
  kCollinear,
  kNotConverged,
  kTooManyCoefficients,  // for a Bayes factor; the other results are valid
};

// See docs/calibration.md. All but the last are for a binary trait.
enum class BayesFactorMethod {
  kNone,
  kSeries,
  kFixedCurvature,
  kCarrierNewton,
  kFullFit,
  kExpectationPropagation,
  kJointLaplace,
  kLinear,
};

struct Association {
  TestStatus status = TestStatus::kOk;
  PValue p_value;
  double likelihood_ratio = kNaN;  // the test statistic
  int df = 1;
  // The effect is in the trait's units. NaN if several columns are added.
  BayesFactor bayes_factor;
  BayesFactorMethod bayes_factor_method = BayesFactorMethod::kNone;

  // The unshrunk effect and its Wald error, where they are not `estimate`'s.
  double beta = kNaN;
  double beta_se = kNaN;

  // A quantitative trait: the least-squares fits, and a single coefficient.
  LinearFit linear_baseline;
  LinearFit linear_larger;
  double estimate = kNaN;
  double standard_error = kNaN;

  // A binary trait: the inputs of DevianceEstimator. `leverage` measures how
  // strongly the effect's estimate depends on the baseline's coefficients.
  EffectDeviance effect_deviance;
  double leverage = kNaN;
  std::optional<NestedSummary> nested;         // for terms
  std::shared_ptr<const NestedModels> models;  // null unless both were fitted

  bool is_separated() const { return status == TestStatus::kSeparated; }
};

}  // namespace locusbayes
