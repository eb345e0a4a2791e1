// The genetic model that maps a minor-allele dosage to a predictor.
#pragma once

#include <algorithm>

namespace locusbayes {

// In the order of `coding_names` in R.
enum class Coding { kAdditive, kDominant, kRecessive, kScore };

// Interpolates linearly between the values of the two nearest hard calls.
inline double code_dosage(double copies, Coding coding) {
  if (coding == Coding::kDominant) return std::min(copies, 1.0);
  if (coding == Coding::kRecessive) return std::max(copies - 1, 0.0);
  return copies;
}

}  // namespace locusbayes
