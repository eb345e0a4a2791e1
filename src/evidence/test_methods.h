// The methods that AssociationTester chooses from. One that returns an optional
// is empty, or throws FitFailure, if it cannot guarantee its tolerance.
#pragma once

#include "evidence/association.h"

namespace locusbayes {

struct TestInput {
  const NullModel& null;
  const TestColumns& columns;
  Vector prior_variances;  // for a change of 1 in the dosage
  const TaskContext& context;
  bool needs_maximum = true;  // see TestSettings
};

// Exact terms for the carriers, and a quadratic for the other samples. The
// first is ten times faster, and applies if the carriers hold too little of the
// information on the coefficients to change their curvature.
std::optional<Association> test_at_fixed_curvature(const TestInput& input);
std::optional<Association> test_by_carrier_newton(const TestInput& input);

// Newton's method on all samples, with expectation propagation where Laplace's
// method is inaccurate. With `models` it always has a result. Without them it
// is several times faster, and needs a fit that rules out separation.
std::optional<Association> test_by_full_fit(const TestInput& input,
                                            const NestedModels* models);

// For terms and a binary trait.
Association test_by_joint_laplace(const TestInput& input,
                                  const NestedModels& models);

// The p-value of terms for which the likelihood-ratio test is too inaccurate.
PValue compute_sequential_p_value(const TestInput& input,
                                  const NestedModels& models);

// For a quantitative trait. Without prior variances, it omits the Bayes factor.
// The added columns' scores are first multiplied by `score_scale`.
Association test_by_least_squares(const TestInput& input,
                                  double score_scale = 1);

// Sets the Bayes factor and effect_deviance. `separates` also sets the status.
Association summarise_curve(const EffectCurve& curve, bool separates,
                            BayesFactorMethod method);

// Association::leverage. Separated carriers leave the model, and it is their
// influence on the fit. Otherwise it is the carriers' mean |q|^2, weighted by
// their information on the effect.
double compute_carrier_leverage(const NullModel& null,
                                const TestColumns& columns, bool separates);

}  // namespace locusbayes
