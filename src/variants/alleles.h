// Normalises and compares the alleles of variants.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace locusbayes {

// A row's chromosome code and alleles. 0 or empty means unknown.
struct Site {
  Site(int chromosome, std::string_view effect_allele,
       std::string_view other_allele, std::string_view ref_allele,
       bool digits_are_bases);

  int chr;
  std::string effect, other, ref;
  int allele_count;          // Among `effect` and `other`.
  int indel_sign = 0;        // 1 if `effect` is longer, -1 if `other` is.
  bool is_symbolic = false;  // An indel coded as I, D and R.
  bool is_palindromic;       // Both strands have the same two alleles.
};

// The digits 1 to 4 code the bases A, C, G and T, unless only 1 and 2 occur:
// those are PLINK's codes for the minor and the major allele.
template <typename Column>
std::vector<Site> make_sites(const int* chr, const Column& effect,
                             const Column& other, const Column& ref) {
  bool digits_are_bases = false;
  for (int i = 0; i < effect.size(); ++i) {
    for (const std::string_view allele : {effect[i], other[i]}) {
      digits_are_bases |= allele == "3" || allele == "4";
    }
  }
  std::vector<Site> sites;
  sites.reserve(effect.size());
  for (int i = 0; i < effect.size(); ++i) {
    sites.emplace_back(chr[i], effect[i], other[i], ref[i], digits_are_bases);
  }
  return sites;
}

// Canonical forms of a site's alleles, for finding duplicates in one table.
struct AlleleKey {
  std::string exact;  // Invariant to allele order.
  std::string loose;  // Also to strand, and to REF unless that is stated.
  int sign;           // -1 if `loose` has the effect allele second.
  bool is_bases;
};

AlleleKey make_allele_key(const Site& site);

// In the order of `match_reasons` in R.
enum MatchReason : unsigned char {
  kSameStrand = 1,
  kOtherStrand,
  kOneAlleleOtherStrand,
  kPalindromic,
  kIndel,
  kNotCompared,
  kAbsent,
  kOtherAlleles,
  kAmbiguous
};

// From worst to best.
enum MatchRank : char {
  kNoMatch,
  kUncompared,
  kPartialComplement,
  kPartial,
  kComplement,
  kBothAlleles,
  kExact
};

struct AlleleMatch {
  MatchRank rank;
  MatchReason reason;
  int sign;  // 0 if undetermined
};

AlleleMatch compare_alleles(const Site& a, const Site& b);

// For two rows of one table: their orientation if they are one variant, else 0.
// An insertion T>TG and a deletion TG>T at one position are different variants.
int get_duplicate_sign(const Site& a, const Site& b);

}  // namespace locusbayes
