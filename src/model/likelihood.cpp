// log plogis(x) = min(x, 0) - log(1 + exp(-|x|)). The kernel sums the first
// parts and multiplies the second, so that one log serves hundreds of samples.
#include "model/likelihood.h"

#include <algorithm>
#include <cmath>

#include "base/simd.h"

namespace locusbayes {
namespace {

// Each factor is at most 2, so two products of this many cannot overflow.
constexpr std::size_t kFactorsPerLog = 15 * kTileRows;
constexpr double kLargestProduct = 1e150;

// Chebyshev's approximation to exp on +-log(2) / 2, highest power first.
constexpr std::size_t kExpTerms = 10;
constexpr double kExpSeries[kExpTerms] = {
    2.7640194893802356e-06, 2.4884474288452294e-05, 0.00019841170236135905,
    0.001388880171853215,   0.008333333385695266,   0.041666667040757055,
    0.16666666666554325,    0.49999999999438166,    1.0000000000000067,
    1.0000000000000135};

// Replaces each x >= 0 by exp(-x), to an absolute error of 2e-14. The vectors
// go through each stage together, which hides instruction latency.
template <class V>
LOCUSBAYES_INLINE void compute_negative_exp(V (&x)[kGroup]) {
  constexpr double kLog2 = 0.693147180559945309;
  constexpr double kRounder = 0x1.8p52;  // adding it leaves only an integer
  constexpr int kMantissaBits = 52;
  using Bits = typename BitsOf<V>::Type;
  const V negligible = V{} + 40.0;
  V rounded[kGroup];
  V series[kGroup];
  LOCUSBAYES_UNROLL
  for (std::size_t u = 0; u < kGroup; ++u) {
    x[u] = x[u] < negligible ? x[u] : negligible;
    rounded[u] = kRounder - x[u] * (1 / kLog2);
  }
  LOCUSBAYES_UNROLL
  for (std::size_t u = 0; u < kGroup; ++u) {
    x[u] = (kRounder - rounded[u]) * kLog2 - x[u];
    series[u] = x[u] * kExpSeries[0] + kExpSeries[1];
  }
  LOCUSBAYES_UNROLL
  for (std::size_t term = 2; term < kExpTerms; ++term) {
    LOCUSBAYES_UNROLL
    for (std::size_t u = 0; u < kGroup; ++u) {
      series[u] = series[u] * x[u] + kExpSeries[term];
    }
  }
  LOCUSBAYES_UNROLL
  for (std::size_t u = 0; u < kGroup; ++u) {
    Bits mantissa;
    Bits exponent;
    copy_bits(mantissa, series[u]);
    copy_bits(exponent, rounded[u]);
    mantissa += exponent << kMantissaBits;
    copy_bits(x[u], mantissa);
  }
}

// Each lane's part of a log-likelihood.
struct Totals {
  double twice_negative_parts[kTileRows];
  double products[kTileRows];
};

template <class V>
class RunningTotals {
 public:
  LOCUSBAYES_INLINE RunningTotals() {
    LOCUSBAYES_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      parts_[v] = V{};
      factors_[v] = V{} + 1.0;
    }
  }

  // Adds a term to each lane of the group that starts at vector `first`.
  LOCUSBAYES_INLINE void add(const V (&predictors)[kGroup], std::size_t first) {
    constexpr std::uint64_t kAllButSign = ~std::uint64_t{0} >> 1;
    V odds[kGroup];
    LOCUSBAYES_UNROLL
    for (std::size_t u = 0; u < kGroup; ++u) {
      typename BitsOf<V>::Type bits;
      copy_bits(bits, predictors[u]);
      bits &= kAllButSign;
      copy_bits(odds[u], bits);
      parts_[first + u] += predictors[u] - odds[u];
    }
    compute_negative_exp(odds);
    LOCUSBAYES_UNROLL
    for (std::size_t u = 0; u < kGroup; ++u) {
      factors_[first + u] += factors_[first + u] * odds[u];
    }
  }

  LOCUSBAYES_INLINE void write(Totals& totals) const {
    LOCUSBAYES_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      store(totals.twice_negative_parts + v * kLanes<V>, parts_[v]);
      store(totals.products + v * kLanes<V>, factors_[v]);
    }
  }

  static constexpr std::size_t kVectors = kTileRows / kLanes<V>;

 private:
  V parts_[kVectors];
  V factors_[kVectors];
};

enum class Lanes { kSamples, kPoints, kPointsAndEffects };

// Runs steps [first, last). Each multiplies a tile by a vector: the next 32
// samples by the one point, or the 32 points by the next sample.
template <Lanes kInLanes>
struct Kernel {
  const TiledMatrix& samples;
  const double* points;
  const double* dosages;
  const double* effects;
  std::size_t first;
  std::size_t last;
  Totals& baseline;
  Totals& with_effects;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    constexpr bool kBySamples = kInLanes == Lanes::kSamples;
    constexpr bool kHasEffects = kInLanes == Lanes::kPointsAndEffects;
    RunningTotals<V> sums;
    [[maybe_unused]] RunningTotals<V> shifted_sums;
    for (std::size_t step = first; step < last; ++step) {
      const double* tile = kBySamples ? samples.row(step * kTileRows) : points;
      const double* vector = kBySamples ? points : samples.row(step);
      for (std::size_t v = 0; v < sums.kVectors; v += kGroup) {
        V predictors[kGroup];
        multiply_group(predictors, tile + v * kLanes<V>, samples.columns(),
                       vector, kBySamples ? 1 : kTileRows);
        sums.add(predictors, v);
        if constexpr (kHasEffects) {
          LOCUSBAYES_UNROLL
          for (std::size_t u = 0; u < kGroup; ++u) {
            V effect;
            load(effect, effects + (v + u) * kLanes<V>);
            predictors[u] += effect * dosages[step];
          }
          shifted_sums.add(predictors, v);
        }
      }
    }
    sums.write(baseline);
    if constexpr (kHasEffects) shifted_sums.write(with_effects);
  }
};

// Runs the kernel over all steps, and passes each block's totals to `collect`.
template <Lanes kInLanes, class Collect>
void run_kernel(const TiledMatrix& samples, const double* points,
                InstructionSet set, const Collect& collect,
                const double* dosages = nullptr,
                const double* effects = nullptr) {
  const std::size_t steps = kInLanes == Lanes::kSamples
                                ? round_up_to_tiles(samples.rows()) / kTileRows
                                : samples.rows();
  for (std::size_t first = 0; first < steps; first += kFactorsPerLog) {
    const std::size_t last = std::min(steps, first + kFactorsPerLog);
    Totals baseline;
    Totals with_effects;
    Kernel<kInLanes> kernel{samples, points, dosages,  effects,
                            first,   last,   baseline, with_effects};
    dispatch(kernel, set);
    collect(kernel);
  }
}

}  // namespace

double log_likelihood(const TiledMatrix& samples, const Vector& point,
                      InstructionSet set) {
  double total = 0;
  double product = 1;
  run_kernel<Lanes::kSamples>(
      samples, point.data(), set, [&](const auto& kernel) {
        for (std::size_t lane = 0; lane < kTileRows; ++lane) {
          total += kernel.baseline.twice_negative_parts[lane] / 2;
          product *= kernel.baseline.products[lane];
          if (product > kLargestProduct) {
            total -= std::log(product);
            product = 1;
          }
        }
      });
  return total - std::log(product);
}

void log_likelihoods(const TiledMatrix& samples, const double* points,
                     double* results, InstructionSet set) {
  std::fill_n(results, kTileRows, 0.0);
  run_kernel<Lanes::kPoints>(samples, points, set, [&](const auto& kernel) {
    for (std::size_t lane = 0; lane < kTileRows; ++lane) {
      results[lane] += kernel.baseline.twice_negative_parts[lane] / 2 -
                       std::log(kernel.baseline.products[lane]);
    }
  });
}

void add_effect_changes(const TiledMatrix& samples, const Vector& dosages,
                        const double* points, const double* effects,
                        double* results, InstructionSet set) {
  const auto collect = [&](const auto& kernel) {
    const Totals& before = kernel.baseline;
    const Totals& after = kernel.with_effects;
    for (std::size_t lane = 0; lane < kTileRows; ++lane) {
      results[lane] += (after.twice_negative_parts[lane] -
                        before.twice_negative_parts[lane]) /
                           2 -
                       std::log(after.products[lane] / before.products[lane]);
    }
  };
  run_kernel<Lanes::kPointsAndEffects>(samples, points, set, collect,
                                       dosages.data(), effects);
}

}  // namespace locusbayes
