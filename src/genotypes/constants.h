// Thresholds and limits of genotype reading and imputation.
#pragma once

#include <cstddef>

namespace locusbayes {

// Each open text file may cache twice its read-ahead: 512 MB for four files.
constexpr std::size_t kMaxOpenFiles = 4;
// The allocation overhead of one cached variant.
constexpr std::size_t kBytesPerVariant = 96;
// Below this log10 probability, a last sample that is homozygous throughout is
// .bed padding. It is far below 1 / (samples in any study), to allow for LD.
constexpr double kPaddingLog10Probability = -20;

// A sample whose GP values sum to less than this is missing: in IMPUTE's
// convention, the remainder is the probability of no call.
constexpr double kMinCalledProbability = 0.5;
// Three probabilities rounded to one decimal sum to at most 1.15.
constexpr double kProbabilityTolerance = 0.15;
// Rounding a Phred score to an integer changes its probability by up to 12%.
constexpr double kPhredTolerance = 0.15;

// Forward selection takes up to kMaxPredictors of the most correlated
// neighbours. One 32-bit mask records the candidates at which a sample is
// called.
constexpr std::size_t kMaxCandidates = 32;
constexpr std::size_t kMaxPredictors = 6;
// Entry threshold: P(chi-squared > 16) = 6e-5, or 1% over 200 neighbours.
constexpr double kMinChiSquared = 16;
// A predictor's variance given the earlier ones: variance inflation below 100.
constexpr double kMinConditionalVariance = 0.01;
// Two singletons in one sample have r = 1, so chi-squared is not valid there.
constexpr int kMinSharedCarriers = 3;
// r^2 is bounded by approximately the ratio of the two allele frequencies.
constexpr double kMinFrequencyRatio = 0.01;
// Predictions this close to a hard call are rounded: rare variants stay sparse.
constexpr double kRoundingTolerance = 0.05;

}  // namespace locusbayes
