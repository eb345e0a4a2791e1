#pragma once

// GCC cannot align AVX values on the Windows stack (its bug 54412).
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define LOCUSBAYES_AVX2 1
#endif

namespace locusbayes {

// In ascending order: a processor that supports one supports those before it.
enum class InstructionSet { kPlain, kVector128, kAvx2 };

inline InstructionSet detect_instruction_set() {
#ifdef LOCUSBAYES_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return InstructionSet::kAvx2;
  }
#endif
#ifdef __GNUC__
  return InstructionSet::kVector128;
#else
  return InstructionSet::kPlain;
#endif
}

}  // namespace locusbayes
