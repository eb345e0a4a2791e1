// Tolerances of LD sources.
#pragma once

namespace locusbayes {

// Allows for a matrix that was written with three decimals.
constexpr double kCorrelationTolerance = 1e-3;

// A centred sum of squares below this fraction of the raw sum is cancellation
// error, and the variant is monomorphic.
constexpr double kMonomorphicTolerance = 1e-10;

// Rounding to two decimals leaves no non-zero |r| below 0.01. A wider gap above
// 0 means that a threshold was applied.
constexpr double kMaxRoundingStep = 0.0101;

// sqrt(0.2): PLINK's default --ld-window-r2.
constexpr double kPlinkThreshold = 0.4472135955;

// Rounding to three decimals makes about 1% of correlations 0 in a panel of
// 500. Blank entries below this fraction are not searched for a pattern.
constexpr double kMaxIncidentalFraction = 0.05;

// A threshold omits at least this fraction of pairs; failed pairs are rarer.
constexpr double kMinOmittedFraction = 0.2;

// A window puts all of a column's zeros at its ends, and rounding almost none.
constexpr double kMinBandedFraction = 0.5;

// Rounding seldom makes more consecutive correlations 0 than this.
constexpr int kMaxRoundedRun = 3;

// A matrix with fewer non-zero entries shows no pattern, and is taken as exact.
constexpr double kMinListedEntries = 20;

// Two correlations above this imply that the third is at least 0.28.
constexpr double kWindowProxyCorrelation = 0.8;

// Pairwise-complete correlations can violate positive semi-definiteness by
// about this much.
constexpr double kImpliedTolerance = 0.1;

}  // namespace locusbayes
