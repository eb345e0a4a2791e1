// Groups of samples whose residuals have similar distributions.
#pragma once

#include <cstdint>

#include "base/basis.h"

namespace locusbayes {

// For each sample, the index of its stratum. Empty for a single stratum.
using Strata = std::vector<std::uint8_t>;

// Cuts the range of `key`, without its extremes, into intervals of equal width,
// and merges those with fewer than kMinStratumSize samples. Never empty.
Strata cut_strata(const Vector& key);

// For each sample, the mean of `values` in its stratum.
Vector average_in_strata(const Vector& values, const Strata& strata);

// A sum of chi-squared statistics for differences between `strata` in the shape
// of standardised `residuals`.
double measure_heterogeneity(const Vector& residuals, const Strata& strata);

// Strata of the covariates' best predictor of that shape, or empty if they do
// not predict it. The first axis of `basis` is constant.
Strata find_shape_strata(const Vector& residuals, const Basis& basis);

}  // namespace locusbayes
