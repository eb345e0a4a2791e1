// Priors, limits and tolerances of the gene model. The priors were chosen with
// the simulator of inst/benchmarks/genes-power.R at other seeds, and
// inst/benchmarks/genes-accuracy.R measures the error that the tolerances
// allow.
#pragma once

#include <array>
#include <cstddef>

namespace locusbayes::genes {

// Effect sizes are log odds ratios. A log odds ratio of 1 shifts a liability by
// approximately half its sd, which is the unit for a quantitative trait.
constexpr double kGaussianEffectUnit = 0.5;

// The prior probabilities that a variant is causal. The last is that of the
// dense family, and the others have equal weights in the other two mixtures.
constexpr std::array<double, 6> kCausalFractions{0.05, 0.1, 0.2, 0.4, 0.6, 0.9};
constexpr std::size_t kDenseIndex = kCausalFractions.size() - 1;

// The prior weights of the shared, independent, dense and single families.
using FamilyWeights = std::array<double, 4>;
constexpr FamilyWeights kFamilyWeights{0.2, 0.3, 0.15, 0.35};

// With this prior weight, only a subset's variants with at most
// kMaxUltraRareCarriers carriers can be causal, if it has any.
constexpr double kUltraRareWeight = 0.1;
constexpr int kMaxUltraRareCarriers = 5;
constexpr FamilyWeights kUltraRareFamilyWeights{0.5, 0.5, 0, 0};

// The prior of a shared effect of magnitude kMinEffect * sqrt(2)^index.
constexpr double kMinEffect = 0.1;
constexpr std::array<double, 12> kSharedEffectWeights{
    0.01,  0.01,  0.03,  0.06,  0.135, 0.135,
    0.135, 0.135, 0.135, 0.135, 0.06,  0.02};

// The same for the dense family. Its effects are small: large ones are detected
// at lower fractions, and would give null variants a high PIP.
constexpr std::array<double, kSharedEffectWeights.size()> kDenseEffectWeights{
    0, 0, 0.1, 0.2, 0.25, 0.25, 0.2};

// Equal mixtures of centred normal priors.
constexpr std::array<double, 3> kIndependentEffectSds{0.4, 0.8, 1.6};
constexpr std::array<double, 3> kSingleEffectSds{0.8, 1.6, 3.2};

// An effect distribution is a point mass on the signed grid, or a normal.
constexpr std::size_t kGridSize = 2 * kSharedEffectWeights.size();
constexpr std::size_t kDistributionCount =
    kGridSize + kIndependentEffectSds.size();

// A variant's prior weight as the only causal one is its carrier count, up to
// this cap. With equal weights, uninformative singletons dilute the evidence.
constexpr int kMaxSingleWeight = 20;

// The weight of the inverse Bayes factor in a gene's combined p-value.
constexpr double kBayesFactorTestWeight = 0.1;

// A smaller dosage has under 1% of a carrier's information, and imputation
// assigns one to almost every sample.
constexpr double kMinDosage = 0.1;
constexpr double kMinCarrierDosage = 0.5;

// With more missing calls than one in this many samples, a variant takes a
// scan's choice between one Newton step and a refit without them.
constexpr std::size_t kSamplesPerMissingCall = 50;

// The limit on a gene's non-zero dosages, which bounds memory to 2 GB.
constexpr std::size_t kMaxDosageCount = 50'000'000;

// Variants with at least this squared correlation are in one cluster.
constexpr double kMinSquaredCorrelation = 0.3;

// Two variants overlap in excess if they share this many times the carriers
// that independence predicts.
constexpr double kMinOverlapRatio = 10;

// The largest cluster whose 2^size configurations are enumerated.
constexpr std::size_t kMaxEnumeratedSize = 5;

// In a subset of at most this many variants, any shared carrier is a link. In a
// larger one it is a smaller part of the evidence, and such links are numerous.
constexpr std::size_t kMaxChanceLinkedVariants = 10;

// A carrier's variant is compared with at most this many of its next rarer
// variants, which keeps the cost linear in the dosages.
constexpr std::size_t kMaxPairsPerDosage = 32;

// Above this log ratio (z = 6), the grid's step exceeds two standard errors, so
// a cluster's one-member configurations also use Laplace's method. Its Newton
// iteration stops at a predicted gain of kJointEffectTolerance.
constexpr double kMaxGridLogRatio = 18;
constexpr double kJointEffectTolerance = 1e-4;

// The variance-component test weights a variant by the Beta(1, 25) density of
// its frequency, as SKAT does, and omits it if the covariates explain all but
// kMinUnexplainedFraction of its variance. Tail corrections apply to p-values
// up to kMaxRefinedPValue.
constexpr double kFrequencyWeightShape = 25;
constexpr double kMinUnexplainedFraction = 1e-8;
constexpr double kMaxRefinedPValue = 0.1;
constexpr int kPowerIterations = 8;
constexpr double kMinPValue = 1e-300;

// Keeps the second-order expansion in the null model's coefficients concave.
constexpr double kMinCurvature = 0.05;

// Keeps a cluster's ratio finite. Only an error as large exceeds it.
constexpr double kMaxScaledLogRatio = 200;

// A term of a sum is refitted if its error could reach exp(-4.5) = 1% of the
// largest term. Newton's method stops at a predicted gain of kRefitTolerance.
constexpr double kMinLogRelativeError = -4.5;
constexpr double kRefitTolerance = 0.005;

}  // namespace locusbayes::genes
