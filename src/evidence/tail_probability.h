// Upper tail probabilities. Workers cannot call R's distribution functions.
#pragma once

#include <cmath>
#include <functional>

#include "model/residual_distribution.h"

namespace locusbayes {

inline double compute_normal_tail(double z) {
  return std::erfc(z / std::sqrt(2.0)) / 2;
}

// The |z| with this two-sided p-value. It is infinite for 0.
double compute_two_sided_z(double p_value);

double compute_chi_squared_tail(double statistic, int df);

// The F test in which `df` columns reduce the residual sum of squares to
// `residual_fraction` of its value.
double compute_f_tail(double residual_fraction, double df, double residual_df);

using CumulantFunction = std::function<Cumulants(double)>;

// Both tails of a score with mean 0 and this `variance`, K''(0).
double compute_saddlepoint_tails(const CumulantFunction& cumulants,
                                 double score, double variance);

}  // namespace locusbayes
