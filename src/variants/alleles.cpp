#include "variants/alleles.h"

#include <algorithm>

namespace locusbayes {
namespace {

// NUL for a character that is not a base.
char complement_base(char base) {
  const std::size_t index = std::string_view("ACGT").find(base);
  return index == std::string_view::npos ? '\0' : "TGCA"[index];
}

bool is_bases(const std::string& allele) {
  return !allele.empty() &&
         std::all_of(allele.begin(), allele.end(), complement_base);
}

// Avoids a call of memcmp() for single-base alleles, the common case.
bool is_equal(const std::string& a, const std::string& b) {
  return a.size() == b.size() && a[0] == b[0] && (a.size() <= 1 || a == b);
}

// Accepts the unreversed complement too, which some programs write.
bool is_complement(const std::string& a, const std::string& b) {
  const auto is_base_pair = [](char p, char q) {
    return complement_base(p) == q;
  };
  return a.size() == b.size() && !a.empty() &&
         (std::equal(a.begin(), a.end(), b.rbegin(), is_base_pair) ||
          std::equal(a.begin(), a.end(), b.begin(), is_base_pair));
}

// 1 if the alleles are `equivalent` in order, -1 if swapped, else 0. An unknown
// allele matches any.
template <typename Equivalence>
int get_orientation(const Site& a, const Site& b, Equivalence equivalent) {
  const auto matches = [&](const std::string& p, const std::string& q) {
    return p.empty() || q.empty() || equivalent(p, q);
  };
  if (matches(a.effect, b.effect) && matches(a.other, b.other)) return 1;
  return matches(a.effect, b.other) && matches(a.other, b.effect) ? -1 : 0;
}

const std::string& infer_ref(const Site& site) {
  return site.ref.empty() ? site.other : site.ref;
}

constexpr AlleleMatch kMismatch{kNoMatch, kOtherAlleles, 0};

AlleleMatch compare_allele_pairs(const Site& a, const Site& b) {
  const bool are_indels = a.indel_sign != 0 && b.indel_sign != 0;
  const AlleleMatch by_length{kPartial, kIndel, a.indel_sign * b.indel_sign};
  if (are_indels && a.is_symbolic != b.is_symbolic) return by_length;
  if (are_indels && !a.ref.empty() && !b.ref.empty() &&
      a.ref.size() != b.ref.size()) {
    return kMismatch;
  }
  if (const int sign = get_orientation(a, b, is_equal)) {
    if (are_indels) {
      const bool same_ref = is_equal(infer_ref(a), infer_ref(b));
      return {same_ref ? kExact : kBothAlleles, kIndel, sign};
    }
    return {kExact, a.is_palindromic ? kPalindromic : kSameStrand, sign};
  }
  if (const int sign = get_orientation(a, b, is_complement)) {
    const bool same_ref =
        !are_indels || infer_ref(a).size() == infer_ref(b).size();
    return {same_ref ? kComplement : kPartial, kOtherStrand, sign};
  }
  return are_indels && a.is_symbolic ? by_length : kMismatch;
}

// Converts to upper case. Empty if `text` denotes an unknown allele.
std::string normalise_allele(std::string_view text, bool digits_are_bases) {
  std::string allele(text);
  const bool is_numeric = allele.find_first_not_of("1234") == std::string::npos;
  for (char& c : allele) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    if (digits_are_bases && is_numeric) c = "ACGT"[c - '1'];
  }
  if (allele == "TRUE") return "T";  // read.table() parses T as logical.
  const bool is_unknown =
      allele == "." || allele == "0" || allele == "N" || allele == "?";
  return is_unknown ? std::string() : allele;
}

}  // namespace

int get_duplicate_sign(const Site& a, const Site& b) {
  if (&a == &b) return 1;
  if (a.chr != b.chr || a.allele_count != b.allele_count) return 0;
  if (a.allele_count == 1) return a.effect == b.effect && a.other == b.other;
  const bool is_indel = a.indel_sign != 0 && !a.is_symbolic;
  if (is_indel && !is_equal(infer_ref(a), infer_ref(b))) return 0;
  return get_orientation(a, b, is_equal);
}

AlleleMatch compare_alleles(const Site& a, const Site& b) {
  if (a.allele_count == 2 && b.allele_count == 2)
    return compare_allele_pairs(a, b);
  if (a.allele_count == 0 || b.allele_count == 0) {
    return {kUncompared, kNotCompared, b.allele_count == 0 ? 1 : 0};
  }
  const int sign = get_orientation(a, b, is_equal);
  if (a.allele_count == 1 && b.allele_count == 1) {
    // Two different letters may be the variant's two alleles.
    const std::string p = a.effect + a.other, q = b.effect + b.other;
    const int column_sign = a.effect.empty() == b.effect.empty() ? 1 : -1;
    if (p == q) return {kPartial, kNotCompared, column_sign};
    return {kPartialComplement,
            is_complement(p, q) ? kPalindromic : kNotCompared, -column_sign};
  }
  if (sign != 0) {
    const bool is_palindromic = a.is_palindromic || b.is_palindromic;
    return {kPartial, is_palindromic ? kPalindromic : kSameStrand, sign};
  }
  const int complement_sign = get_orientation(a, b, is_complement);
  if (complement_sign == 0) return kMismatch;
  return {kPartialComplement, kOneAlleleOtherStrand, complement_sign};
}

Site::Site(int chromosome, std::string_view effect_allele,
           std::string_view other_allele, std::string_view ref_allele,
           bool digits_are_bases)
    : chr(chromosome),
      effect(normalise_allele(effect_allele, digits_are_bases)),
      other(normalise_allele(other_allele, digits_are_bases)),
      ref(normalise_allele(ref_allele, digits_are_bases)),
      allele_count(!effect.empty() + !other.empty()),
      is_palindromic(is_complement(effect, other)) {
  const auto get_length_rank = [](const std::string& symbol) {
    return symbol == "I" ? 3 : symbol == "R" ? 2 : symbol == "D" ? 1 : 0;
  };
  if (get_length_rank(effect) > 0 && get_length_rank(other) > 0) {
    is_symbolic = true;
    indel_sign = get_length_rank(effect) > get_length_rank(other) ? 1 : -1;
  } else if (effect.size() != other.size() && is_bases(effect) &&
             is_bases(other)) {
    indel_sign = effect.size() > other.size() ? 1 : -1;
  }
}

AlleleKey make_allele_key(const Site& site) {
  const auto join_sorted = [](const std::string& a, const std::string& b) {
    return std::min(a, b) + '/' + std::max(a, b);
  };
  const bool bases = is_bases(site.effect) && is_bases(site.other);
  const bool is_indel = bases && site.indel_sign != 0;
  std::string effect = site.effect, other = site.other;
  std::string exact = join_sorted(effect, other);
  if (bases) {
    for (std::string* allele : {&effect, &other}) {
      std::transform(allele->begin(), allele->end(), allele->begin(),
                     complement_base);
      std::reverse(allele->begin(), allele->end());
    }
    if (exact <= join_sorted(effect, other)) {
      effect = site.effect;
      other = site.other;
    }
  }
  std::string loose = join_sorted(effect, other);
  if (is_indel) {
    exact += '/' + infer_ref(site);
    loose += '/' + site.ref;
  }
  return {exact, loose, effect <= other ? 1 : -1, bases};
}

}  // namespace locusbayes
