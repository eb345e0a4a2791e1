// Compiles one template for each instruction set, and picks one at run time.
// A kernel is a struct with `template <class V> void run()`. Vectors pass by
// reference, because passing them by value would change with the target.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/instruction_set.h"
#include "base/tiled_matrix.h"

#ifdef __GNUC__
#define LOCUSBAYES_INLINE inline __attribute__((always_inline))
#define LOCUSBAYES_UNROLL _Pragma("GCC unroll 16")
#else
#define LOCUSBAYES_INLINE inline
#define LOCUSBAYES_UNROLL
#endif

namespace locusbayes {

template <class V>
struct BitsOf {
  using Type = std::uint64_t;
};

// The vector of floats that is as wide as V.
template <class V>
struct FloatsOf {
  using Type = float;
};

#ifdef __GNUC__
using Double2 = double __attribute__((vector_size(16)));
using Double4 = double __attribute__((vector_size(32)));
template <>
struct BitsOf<Double2> {
  using Type = std::uint64_t __attribute__((vector_size(16)));
};
template <>
struct BitsOf<Double4> {
  using Type = std::uint64_t __attribute__((vector_size(32)));
};
template <>
struct FloatsOf<Double2> {
  using Type = float __attribute__((vector_size(16)));
};
template <>
struct FloatsOf<Double4> {
  using Type = float __attribute__((vector_size(32)));
};
#endif

template <class V>
constexpr std::size_t kLanes = sizeof(V) / sizeof(double);

// Eight independent vectors hide the latency of a multiply-add.
constexpr std::size_t kGroup = 8;
template <class V>
constexpr std::size_t kGroupRows = kGroup* kLanes<V>;

template <class To, class From>
LOCUSBAYES_INLINE void copy_bits(To& to, const From& from) {
  std::memcpy(&to, &from, sizeof(To));
}

template <class V>
LOCUSBAYES_INLINE void load(V& to, const double* from) {
  std::memcpy(&to, from, sizeof(V));
}

template <class V>
LOCUSBAYES_INLINE void store(double* to, const V& from) {
  std::memcpy(to, &from, sizeof(V));
}

// Folds the lanes of a vector into one number.
template <class V, class Combine>
LOCUSBAYES_INLINE double fold(const V& x, Combine combine) {
  double lanes[kLanes<V>];
  store(lanes, x);
  double result = lanes[0];
  for (std::size_t i = 1; i < kLanes<V>; ++i)
    result = combine(result, lanes[i]);
  return result;
}

// A group of a tile's rows times `weights`, which lie `stride` apart.
template <class V>
LOCUSBAYES_INLINE void multiply_group(V (&result)[kGroup], const double* group,
                                      std::size_t columns,
                                      const double* weights,
                                      std::size_t stride) {
  LOCUSBAYES_UNROLL
  for (std::size_t u = 0; u < kGroup; ++u) result[u] = V{};
  for (std::size_t j = 0; j < columns; ++j) {
    const double weight = weights[j * stride];
    LOCUSBAYES_UNROLL
    for (std::size_t u = 0; u < kGroup; ++u) {
      V values;
      load(values, group + j * kTileRows + u * kLanes<V>);
      result[u] += values * weight;
    }
  }
}

#ifdef LOCUSBAYES_AVX2
template <class Kernel>
__attribute__((target("avx2,fma"))) void run_avx2(Kernel& kernel) {
  kernel.template run<Double4>();
}
#endif

template <class Kernel>
void dispatch(Kernel& kernel, InstructionSet set = detect_instruction_set()) {
#ifdef LOCUSBAYES_AVX2
  if (set == InstructionSet::kAvx2) return run_avx2(kernel);
#endif
#ifdef __GNUC__
  if (set == InstructionSet::kVector128) return kernel.template run<Double2>();
#endif
  kernel.template run<double>();
}

}  // namespace locusbayes
