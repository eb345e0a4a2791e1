// The working trait of a calibrated test of a quantitative trait.
#pragma once

#include "base/basis.h"
#include "base/task_pool.h"
#include "model/residual_distribution.h"

namespace locusbayes {

// What a normalised NullModel keeps besides its working trait.
struct Normalisation {
  ResidualDistribution distribution;  // of the working trait
  // For a tied sample, the working trait's distance to the adjacent value
  // towards the median, and otherwise 0. Empty without ties.
  Vector tie_gaps;
  // The untransformed trait's residuals with variance 1, and their variances.
  Vector residuals;
  Vector variances;
  double variance_sum;
};

// Replaces `residuals`, those of `trait` on `basis` with variance 1, by the
// working trait:
// 1. the rank-based inverse-normal transform of the trait or of its residuals;
// 2. regressed on `basis`, and divided by a fitted sd;
// 3. standardised within strata, if the covariates predict its shape;
// 4. regressed again, and scaled to a residual variance of 1.
Normalisation normalise_trait(const Basis& basis, const Vector& trait,
                              Vector& residuals, const TaskContext& context);

}  // namespace locusbayes
