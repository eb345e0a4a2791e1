// Detects a reference panel of another ancestry from its allele frequencies.
#include <cmath>

#include "finemap/ld_analysis.h"

namespace locusbayes {
namespace {

// Hudson's Fst, as a ratio of sums, less the sampling variance of both
// frequencies. Minor allele
// frequencies are compared, so the alleles need not be aligned. Returns 0 if
// the study's frequencies are unknown, or are one repeated value.
double estimate_fst(const LdCandidates& candidates) {
  const LdSource& ld = candidates.ld;
  double differences = 0, total = 0, low = 1, high = 0;
  for (int j = 0; j < ld.size(); ++j) {
    const double p = 0.5 - std::fabs(candidates.frequency[j] - 0.5);
    const double q = 0.5 - std::fabs(ld.get_frequency(j) - 0.5);
    if (!(p > 0 && q >= 0)) continue;
    const double heterozygosity = p * (1 - q) + q * (1 - p);
    const double sampling_variance = 0.5 * (p * (1 - p) / candidates.n[j] +
                                            q * (1 - q) * ld.error_variance());
    differences += std::min((p - q) * (p - q) - sampling_variance,
                            kMaxVariantFst * heterozygosity);
    total += heterozygosity;
    low = std::min(low, p);
    high = std::max(high, p);
  }
  return low < high ? differences / total : 0;
}

}  // namespace

double estimate_ancestry_noise(const LdCandidates& candidates) {
  return std::clamp(kNoisePerFst * (estimate_fst(candidates) - kMatchedFst),
                    0.0, kMaxAncestryNoise);
}

}  // namespace locusbayes
