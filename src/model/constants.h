// Constants and tolerances of the model fits.
#pragma once

namespace locusbayes {

constexpr double kTwoPi = 6.283185307179586477;

// Newton's method stops at this decrement, which is twice the remaining gain in
// log-likelihood.
constexpr double kNegligibleGain = 1e-11;

// A row is separated if its cosine with the separating direction exceeds the
// first bound, and opposes the direction below the second. Both allow for
// rounding in orthonormal columns.
constexpr double kSeparatedCosine = 1e-6;
constexpr double kOpposedCosine = -1e-9;

// A column that explains less than this fraction of an unbounded one is
// estimable. It is the default tolerance of R's qr().
constexpr double kNegligibleContribution = 1e-7;

// Caps a leverage h in the correction 1 / (1 - h), which diverges for a nearly
// separated sample. Checked by inst/benchmarks/p-value-size.R.
constexpr double kMaxCorrectedLeverage = 0.75;

// A Newton step that changes no linear predictor by 1 implies residuals of
// unchanged sign that balance the rows, which rules out separation. This is
// half of that bound.
constexpr double kSafePredictorChange = 0.5;

// One Newton step replaces a refit without the missing samples if this fraction
// of the information remains in every direction, and the leverage-weighted mean
// squared change in the predictors is below the second bound. Checked by
// `inst/benchmarks/scan-accuracy.R expansions`.
constexpr double kMinCalledInformation = 0.25;
constexpr double kMaxMeanSquaredShift = 0.01;

// The variance model of terms (inst/benchmarks/interactions.R). It is fitted if
// a test of equal variances exceeds this z, the normal quantile of 0.99. Each
// of its coefficients needs the second count of samples, and the last constant
// bounds the weight of a group whose residuals are all 0.
constexpr double kMaxEqualVarianceZ = 2.33;
constexpr double kMinSamplesPerVariance = 20;
constexpr double kMinVariance = 1e-3;

// The distribution of a quantitative trait's residuals, whose calibration
// inst/benchmarks/traits.R measures. It is smoothed by a normal with this
// fraction of their variance.
constexpr double kResidualSmoothing = 0.01;
// A variance 3% too small multiplies a p-value of 1e-5 by 1.35, for a
// singleton.
constexpr double kMaxCumulantExcess = 0.03;
// Strata are used if the covariates predict the residuals' shape at this z.
constexpr double kMinShapeZ = 4;
constexpr std::size_t kMaxStrata = 8;
constexpr std::size_t kMinStratumSize = 100;
// If one value holds more than this fraction of the samples, the trait itself
// is ranked: its residuals would order the ties by the covariates. Otherwise it
// is ranked if that lowers measure_heterogeneity() by about its null sd.
constexpr double kMaxTieFraction = 0.1;
constexpr double kMinHeterogeneityGain = 10;
// The variance model's ridge equals a prior of this many samples, for each
// coefficient and each unit of the squared residuals' variance.
constexpr double kVarianceRidge = 1;
constexpr int kVariancePassCount = 2;
// No residual is divided by less than this fraction of the overall sd.
constexpr double kMinRelativeSd = 0.1;

}  // namespace locusbayes
