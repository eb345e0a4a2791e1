// Calibrates the score of a linear model for the tails of its residuals.
#pragma once

#include "evidence/test_methods.h"

namespace locusbayes {

// The factor by which the carriers' residuals increase the variance of the
// added columns' score, or 1 if that is not significant. `residual_variance` is
// the larger model's, on the working scale.
double compute_carrier_variance_ratio(const TestInput& input,
                                      double residual_variance);

// The factor, at most 1, that gives the standardised score `z` of the added
// columns its saddlepoint tail probability under `distribution`.
double compute_score_scale(const TestInput& input,
                           const ResidualDistribution& distribution, double z);

}  // namespace locusbayes
