// Applies a dominant or recessive coding to a decoded variant.
#pragma once

#include "genotypes/coding.h"
#include "genotypes/genotype_view.h"

namespace locusbayes {

// Returns `view` if the coding changes nothing, and otherwise `scratch`, filled
// with the coded dosages. `scratch` must be made with Allele::kCounted.
inline const GenotypeView& code_dosages(const GenotypeView& view, Coding coding,
                                        GenotypeView& scratch) {
  const bool is_dominant = coding == Coding::kDominant;
  if (view.is_score() || (!is_dominant && coding != Coding::kRecessive)) {
    return view;
  }
  if (view.carrier_bits() != nullptr) {
    GenotypeView::HardCalls& calls =
        scratch.begin_hard_calls(view.sample_count());
    const std::size_t words = count_words(view.sample_count());
    std::copy_n(is_dominant ? view.carrier_bits() : view.homozygote_bits(),
                words, calls.carrier.begin());
    std::fill_n(calls.homozygote.begin(), words, 0);
    std::copy_n(view.missing_bits(), words, calls.missing.begin());
    scratch.end_hard_calls({});
    return scratch;
  }
  std::vector<Call>& calls = scratch.begin_list(view.sample_count());
  view.for_each_carrier([&](int sample_index, double dosage) {
    const double coded = code_dosage(dosage, coding);
    if (coded > 0) calls.push_back({sample_index, coded});
  });
  for (const int index : view.missing()) calls.push_back({index, kNaN});
  scratch.end_list(0, {});
  return scratch;
}

}  // namespace locusbayes
