// Estimates the prior variance of an effect by maximum marginal likelihood.
#pragma once

#include <cmath>

#include "base/matrix.h"
#include "base/task_pool.h"
#include "variants/loci.h"

namespace locusbayes {

// Contiguous, usable effect estimates of the candidates for one effect.
struct EffectEstimates {
  const double* beta;  // null if only Bayes factors are available
  const double* se;
  const double* log_prior;  // log probabilities; null for equal priors
  int count;
};

struct VarianceBounds {
  double lower = 0;
  double upper = HUGE_VAL;
  bool excludes_outliers = false;  // ignore estimates with an outlying se
};

// The lower bound under prior_var = "auto": `conventional`, which suits log
// odds ratios and standardised traits, rescaled if the trait has other units.
// `frequency` and `sample_size` are optional whole columns, indexed by `rows`.
double choose_min_prior_variance(double conventional, const double* se,
                                 LocusRows rows, NumericView frequency,
                                 NumericView sample_size, Vector& scratch);

// An upper bound that a failed regression, with a huge `z * se`, cannot raise.
double choose_max_prior_variance(const Vector& z, const Vector& se);

// Reorders `values`. Of two standard errors, the lower median is the smaller.
double compute_lower_median(Vector& values);

class PriorVarianceSearch {
 public:
  // The variance that maximises the locus's Bayes factor, within `bounds`.
  double estimate(const EffectEstimates& estimates, VarianceBounds bounds,
                  const TaskContext& context);

 private:
  // The locus's log Bayes factor, and its derivatives, at t = log(variance).
  struct Point {
    double t;
    double value;
    double slope;
    double curvature;
    double upper_bound;  // of `value` at any smaller t
  };

  double maximise(const EffectEstimates& estimates, VarianceBounds bounds,
                  const TaskContext& context);
  double select_terms(const EffectEstimates& estimates);
  Point evaluate(double t, const TaskContext& context) const;
  Point find_local_maximum(Point low, Point high,
                           const TaskContext& context) const;

  Vector precision_, half_z_squared_, log_bound_;  // see SearchTerms
  int term_count_ = 0;
  double max_log_bound_ = 0;      // subtracted from log_bound_ and from values
  Vector beta_, se_, log_prior_;  // the estimates without outliers
};

}  // namespace locusbayes
