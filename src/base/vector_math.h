// Elementary functions of vectors, to full relative precision. PIPs need that,
// because they span hundreds of orders of magnitude.
#pragma once

#include <cstdint>

#include "base/simd.h"

namespace locusbayes {

constexpr int kMantissaBits = 52;
constexpr double kLog2High = 0x1.62e42feep-1;  // exact times any exponent
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

// exp(x) for x <= 0, or 0 where that is near the smallest normal double.
template <class V>
LOCUSBAYES_INLINE void vector_exp(V& result, const V& x) {
  constexpr double kRounder = 0x1.8p52;  // adding it leaves only an integer
  const V rounded = x * (1 / (kLog2High + kLog2Low)) + kRounder;
  const V k = rounded - kRounder;
  const V r = x - k * kLog2High - k * kLog2Low;
  const V r2 = r * r;
  V even = r2 * (1.0 / 479001600) + 1.0 / 3628800;
  V odd = r2 * (1.0 / 6227020800) + 1.0 / 39916800;
  even = even * r2 + 1.0 / 40320;
  odd = odd * r2 + 1.0 / 362880;
  even = even * r2 + 1.0 / 720;
  odd = odd * r2 + 1.0 / 5040;
  even = even * r2 + 1.0 / 24;
  odd = odd * r2 + 1.0 / 120;
  even = even * r2 + 1.0 / 2;
  odd = odd * r2 + 1.0 / 6;
  const V series = (odd * r + even) * r2 + r + 1.0;
  typename BitsOf<V>::Type bits;
  typename BitsOf<V>::Type exponent;
  copy_bits(bits, series);
  copy_bits(exponent, rounded);
  bits += exponent << kMantissaBits;
  V value;
  copy_bits(value, bits);
  result = x < V{} - 707.0 ? V{} : value;
}

// log(x) for a finite x >= 1, as k log(2) + 2 atanh((m - 1) / (m + 1)).
template <class V>
LOCUSBAYES_INLINE void vector_log(V& result, const V& x) {
  constexpr std::uint64_t kRootHalf = 0x3FE6A09E667F3BCDULL;
  constexpr std::uint64_t kTwoTo52 = 0x4330000000000000ULL;
  typename BitsOf<V>::Type bits;
  copy_bits(bits, x);
  typename BitsOf<V>::Type exponent = (bits - kRootHalf) >> kMantissaBits;
  bits -= exponent << kMantissaBits;
  exponent |= kTwoTo52;
  V m;
  V k;
  copy_bits(m, bits);
  copy_bits(k, exponent);
  k -= 0x1p52;
  const V u = (m - 1.0) / (m + 1.0);
  const V u2 = u * u;
  const V u4 = u2 * u2;
  V even = u4 * (2.0 / 17) + 2.0 / 13;
  V odd = u4 * (2.0 / 19) + 2.0 / 15;
  even = even * u4 + 2.0 / 9;
  odd = odd * u4 + 2.0 / 11;
  even = even * u4 + 2.0 / 5;
  odd = odd * u4 + 2.0 / 7;
  even = even * u4 + 2.0;
  odd = odd * u4 + 2.0 / 3;
  result = k * kLog2High + (u * (odd * u2 + even) + k * kLog2Low);
}

// 1 / sqrt(x) for a finite x >= 1, by Newton's method from halving the
// exponent.
template <class V>
LOCUSBAYES_INLINE void vector_inverse_root(V& result, const V& x) {
  constexpr std::uint64_t kGuess = 0x5FE6EB50C7B537A9ULL;  // within 3.5%
  typename BitsOf<V>::Type bits;
  copy_bits(bits, x);
  bits = kGuess - (bits >> 1);
  copy_bits(result, bits);
  const V half = x * 0.5;
  LOCUSBAYES_UNROLL
  for (int step = 0; step < 4; ++step) result *= 1.5 - half * result * result;
}

// Loads the remainder of an array, padded. It then takes the same arithmetic
// as the rest, so equal inputs tie exactly at any index.
template <class V>
LOCUSBAYES_INLINE void load_padded(V& to, const double* from, int count,
                                   double padding) {
  constexpr int kWidth = kLanes<V>;
  if (count >= kWidth) return load(to, from);
  if constexpr (kWidth > 1) {
    to = V{} + padding;
    LOCUSBAYES_UNROLL
    for (int lane = 0; lane < kWidth - 1; ++lane) {
      if (lane < count) to[lane] = from[lane];
    }
  }
}

template <class V>
LOCUSBAYES_INLINE void store_clipped(double* to, const V& from, int count) {
  constexpr int kWidth = kLanes<V>;
  if (count >= kWidth) return store(to, from);
  if constexpr (kWidth > 1) {
    LOCUSBAYES_UNROLL
    for (int lane = 0; lane < kWidth - 1; ++lane) {
      if (lane < count) to[lane] = from[lane];
    }
  }
}

}  // namespace locusbayes
