// The deviance difference without draws. Where a posterior is nearly normal,
// its deviance is its minimum plus a chi-squared variable. So with k
// baseline coefficients, and a likelihood-ratio statistic LR on df degrees of
// freedom, the difference is a sum of independent terms:
//   -LR + scale * chisq(df) + baseline_scale * (chisq(k) - chisq(k)).
// The Bartlett factors `scale` and `baseline_scale` tend to 1 in large cohorts.
// A variant that separates has a scale of 0.
#pragma once

#include <array>

#include "deviance/comparison.h"
#include "deviance/constants.h"

namespace locusbayes {

// The formula for one comparison, with its estimated error. docs/calibration.md
// and docs/models.md give the errors found by long runs of the sampler.
struct FormulaCandidate {
  FormulaTerms terms;
  double sd;  // of the difference
  FormulaError error;
};

FormulaCandidate assess_formula(const LinearFit& first,
                                const LinearFit& second);
FormulaCandidate assess_formula(const NestedSummary& models);
// For the `test` of a dosage against a logistic model. Sets min_deviance only
// if `is_plotted`.
FormulaCandidate assess_formula(const NullModel& null,
                                const TestColumns& columns,
                                const Association& test, bool is_plotted);

class DevianceFormula {
 public:
  // Tabulates it for k, df and baseline_scale, in about two milliseconds.
  explicit DevianceFormula(const FormulaTerms& terms);

  // Sets the row's route, difference and proportion from its `formula`, whose
  // scale is between 0 and 2.
  void summarise(Comparison& row) const;

 private:
  double compute_baseline_cdf(double x) const;
  double compute_upper_tail(double x, double scale) const;

  double step_;
  Vector baseline_cdf_;   // of the last term, from 0 at even steps
  Vector effect_values_;  // of chisq(df), with their probabilities
  Vector effect_probabilities_;
  std::vector<std::array<double, 3>> quantiles_;  // at even steps of the scale
};

}  // namespace locusbayes
