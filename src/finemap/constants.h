// Tolerances and fitted constants of fine-mapping. Thresholds that have no
// derivation here were chosen by simulation; their coverage and power are
// measured by inst/benchmarks/signals-calibration.R.
#pragma once

#include <cstddef>

namespace locusbayes {

// Credible sets. Both tolerances are relative, and exceed the rounding error of
// a sum of PIPs and of a Bayes factor.
constexpr double kCoverageTolerance = 1e-12;
constexpr double kPipTieTolerance = 1e-8;
constexpr double kMinPurity = 0.5;  // Wang et al. (2020)

// The default prior. The standard errors are multiples of the locus's median.
constexpr double kOutlierSeRatio = 100;  // suggests a failed regression
constexpr double kPreciseSeRatio = 10;
// The variance of a standardised trait (sd 0.6 to 2.5), and the minimum number
// of cases that is assumed for log odds ratios.
constexpr double kMinStandardVariance = 0.36, kMaxStandardVariance = 6.25;
constexpr double kMinCaseCount = 25;
// A standardised trait would need 1e7 samples for this standard error. Below
// it, the prior's standard deviation is kTypicalZ median standard errors.
constexpr double kMinStandardSe = 5e-4, kTypicalZ = 20;

// Log Bayes factors of an effect. The gap between the first two is hysteresis.
constexpr double kActivationLogBf = 1, kDeactivationLogBf = 0.5;
constexpr double kStrongLogBf = 3;
constexpr double kObjectiveTolerance = 1e-3;  // Wang et al. (2020)

// A variant's score is z^2 / 2 + log prior. While searching, it is a candidate
// if it beats z = 2 at the mean prior, within these gaps below the best score.
constexpr double kNullScore = 2, kMinScoreGap = 6, kMaxScoreGap = 16;

struct SweepLimits {
  int max_sweeps;
  double max_change;        // in a fitted z score over a sweep, at convergence
  double max_column_error;  // in a fitted z score, for each omitted LD column
};
constexpr SweepLimits kSweepLimits[] = {  // indexed by FitMode
    {25, 0.05, 0.01},
    {200, 0.005, 0.002},
    {1, 0, 0.002},
    {100, 0, 0}};

// LD error. The weight of eta^2 is 1 for normal genotypes; correlations between
// low-frequency alleles are noisier.
constexpr double kFittedZNoiseWeight = 7;
constexpr double kDefaultPanelSize = 500, kMaxPanelSize = 3000;
constexpr double kMaxResidualChiSquare = 12;  // winsorises unfitted signals
constexpr double kMinResidualFraction = 0.2;  // of a variant's variance

// Variants further apart than this many base pairs, with a smaller |r|, have
// a true r^2 that averages kR2DecayDistance over their distance, as in the 1000
// Genomes Europeans on chromosome 22.
constexpr double kMaxLdDistance = 2e5, kMaxDistantCorrelation = 0.2;
constexpr double kR2DecayDistance = 850;

// Ancestry. Each unit of Fst above that of a matched panel adds this much to
// the LD's error variance; see inst/benchmarks/meta-calibration.R. At the
// maximum, the fit is that of one signal. The cap on one variant's Fst limits
// the influence of a mismatched variant.
constexpr double kMatchedFst = 0.002, kNoisePerFst = 3.5;
constexpr double kMaxAncestryNoise = 0.06, kMaxVariantFst = 0.25;

// Squared correlations that define a proxy of a variant.
constexpr double kProxyR2 = 0.5, kCloseProxyR2 = 0.6;

// Refinement: the absolute correlations with a lead above which a variant is
// excluded and an effect restarted, and the terms of the acceptance rule.
constexpr double kExcludedCorrelation = 0.7, kRestartedCorrelation = 0.2;
constexpr double kMinRefinementGain = 0.05;
constexpr double kMinMaskedZ = 3.5;

// Where no size varies, a variant shows missing samples if its heterozygosity
// is within this ratio of the lead's, and its information below this fraction.
constexpr double kMaxHeterozygosityRatio = 1.1, kMaxRivalFraction = 0.85;
constexpr double kMinRivalLeadZ = 5;

// Error in z. Wald and score statistics bend by a fraction of the fitted z
// score that grows with the top z score, and with its explained variance z^2 /
// n.
constexpr double kNonlinearityPerZ = 5e-4;
constexpr double kNonlinearityPerR2 = 0.2;
constexpr double kMaxNonlinearity = 0.1;
// The variance of a z score's independent error has a floor, which covers
// rounding, and a term in eta^2 / panel size with this weight.
constexpr double kMinIndependentError = 0.01;
constexpr double kIndependentNoiseWeight = 0.5;

// An unknown pair's bound on |r| is taken as this many standard deviations.
constexpr double kBoundInSds = 3;
// Outside a window the bound is a multiple of the largest |r| at its edge.
constexpr double kWindowBoundFactor = 1.5;
constexpr double kMinWindowBound = 0.3;
constexpr int kMinWindowEdgeCount = 5;

// Below this |r| with an effect's lead, a variant's log Bayes factor is capped.
constexpr double kClusterCorrelation = 0.3;
constexpr double kMaxUnlinkedLogBf = 2;

// Flipped alleles. Other signals add a fraction of the top z^2 to the variance
// of a neighbour's z score, and the ridge regularises the neighbours' LD.
constexpr double kFlipSignalFraction = 0.02;
constexpr double kFlipRidge = 0.02;
constexpr double kFlipLogPrior = -5;
// Log likelihood ratios from the neighbours: to test a flip, and to accept it.
constexpr double kMinFlipLogRatio = 0;
constexpr double kDecisiveFlipLogRatio = 7;

// Variants absent from the LD: the mean relative excess of a causal variant's z
// score over its best tag's; the log plausibility by which a signal may trail a
// variant's best match; the sd of its fitted z score over the root of the other
// effects' summed z^2; the sampling margin of an unexplained z score; and the
// odds to join a signal.
constexpr double kMeanTagShortfall = 0.1;
constexpr double kMaxMatchGap = 0.5;
constexpr double kProxyFittedError = 0.1;
constexpr double kUnexplainedZMargin = 2;
constexpr double kMinAbsentOdds = 1e-3;

constexpr double kSignificantZ = 5.4513;  // p = 5e-8

// Unequal sample sizes. inst/benchmarks/meta-calibration.R measures coverage
// under these constants.
constexpr double kMinSampleFraction = 1e-6;  // prevents overflow
// Reported sizes are compared with those that the standard errors imply, in the
// variants with the largest samples. The threshold on the log ratio is a
// multiple of its median absolute deviation there (2 sd if it is normal). Its
// minimum exceeds ordinary departures from Hardy-Weinberg equilibrium.
constexpr std::size_t kReferenceVariantCount = 8;
constexpr double kSizeThresholdMads = 3, kMinSizeThreshold = 0.15;
// A cohort with half cases has 25 times the information per sample of one with
// 1% cases.
constexpr double kMaxSizeExponent = 30;
constexpr double kMissingCohortFraction = 2.0 / 3;  // below any call rate
// The sd of the missing samples' expected z score, relative to its mean.
constexpr double kRelativeSizeError = 0.05;
constexpr double kMaxI2 = 99;  // percent
// Without LD: the grid of atanh(r), which ends at r = 0.99999, and the weight
// of its prior in variants.
constexpr std::size_t kCorrelationGridSize = 16;
constexpr double kCorrelationGridStart = 0.1, kCorrelationGridStep = 0.4;
constexpr double kCorrelationPriorCount = 10;
// The bound on r^2 from allele frequencies is soft, because they differ between
// cohorts: a relative excess x costs min((x / tolerance)^2, penalty) / 2 in log
// prior. The bound is multiplied by the slack if it comes from standard errors.
constexpr double kMaxR2Tolerance = 0.25, kMaxR2Penalty = 30;
constexpr double kHeterozygositySlack = 1.5;
// With LD: the numbers of variants from which, and for which, missing samples
// are imputed; the ridge on their LD; and the weight of nested samples in the
// errors' covariance.
constexpr std::size_t kPredictorCount = 64, kTargetCount = 100;
constexpr double kImputationRidge = 0.002, kNestedFraction = 0.3;
// The weight of randomly shared samples. The remainder is independent error,
// which keeps the imputation from relying on small differences in a panel's LD.
constexpr double kRandomFraction = 0.55;
constexpr double kImputationError = 0.1;     // relative to the z score
constexpr double kMaxReferenceChange = 0.5;  // in a residual z score

}  // namespace locusbayes
