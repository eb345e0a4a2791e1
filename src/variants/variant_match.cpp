#include "variants/variant_match.h"

#include <algorithm>
#include <utility>

#include "base/memory.h"

namespace locusbayes {
namespace {

AlleleMatch compare_sites(const Site& a, const Site& b, bool by_position) {
  const bool has_chr = a.chr != 0 && b.chr != 0;
  if (has_chr ? a.chr != b.chr
              : by_position && a.allele_count + b.allele_count < 4) {
    return {kNoMatch, kAbsent, 0};
  }
  return compare_alleles(a, b);
}

// Rows with equal keys are searched linearly. So if many chromosomes have the
// same positions, as an assembly's scaffolds do, the chromosome joins the key.
void match_variant_keys(const VariantRows& x, const VariantRows& y,
                        const VariantLinks& links,
                        const CheckInterrupt& check_interrupt) {
  KeyTable x_keys{{x.key}, x.count, links.x_code};
  KeyTable y_keys{{y.key}, y.count, links.y_code};
  match_keys(y_keys, x_keys, check_interrupt);
  const auto lacks_chr = [](const VariantRows& rows) {
    return std::any_of(rows.sites.begin(), rows.sites.end(),
                       [](const Site& site) { return site.chr == 0; });
  };
  if (lacks_chr(x) || lacks_chr(y)) return;
  int duplicate_count = 0;
  for (int row = 0; row < y.count; ++row) {
    duplicate_count += static_cast<int>(links.y_code[row] != row + 1);
  }
  if (duplicate_count <= y.count / 2) return;
  std::vector<int> x_chr(x.count), y_chr(y.count);
  for (int row = 0; row < x.count; ++row) x_chr[row] = x[row].chr;
  for (int row = 0; row < y.count; ++row) y_chr[row] = y[row].chr;
  x_keys.columns.push_back({x_chr.data(), sizeof(int)});
  y_keys.columns.push_back({y_chr.data(), sizeof(int)});
  match_keys(y_keys, x_keys, check_interrupt);
}

unsigned char encode_sign(int sign) { return sign < 0 ? 2 : sign; }

// Linked lists of the distinct variants of y with each key. Writes y's outputs.
class VariantIndex {
 public:
  VariantIndex(const VariantRows& y, const VariantLinks& links) {
    std::fill_n(links.y_sign, y.count, 1);
    for (int row = 0; row < y.count; ++row) {
      const int first = links.y_code[row];
      if (first == row + 1) continue;
      int code = first, sign = 0;
      while (code > 0 &&
             (sign = get_duplicate_sign(y[row], y[code - 1])) == 0) {
        code = next(code);
      }
      links.y_code[row] = code > 0 ? code : row + 1;
      if (code > 0) {
        links.y_sign[row] = encode_sign(sign);
      } else if (first > 0) {
        if (next_.empty())
          next_ = allocate_large_vector<int>(y.count + std::size_t{1});
        next_[row + 1] = std::exchange(next_[first], row + 1);
      }
    }
  }

  int next(int code) const { return next_.empty() ? 0 : next_[code]; }

 private:
  std::vector<int> next_;
};

void set_unmatched(const VariantLinks& links, int row, MatchReason reason) {
  links.x_code[row] = links.missing;
  links.x_sign[row] = 0;
  links.x_reason[row] = reason;
}

void link_by_key(int count, AlleleMatch match, VariantLinks links) {
  std::fill_n(links.x_sign, count, encode_sign(match.sign));
  std::fill_n(links.x_reason, count, match.reason);
  for (int row = 0; row < count; ++row) {
    if (links.x_code[row] == 0) set_unmatched(links, row, kAbsent);
  }
}

// If different variants of x match one of y, only the best rank keeps it.
void resolve_conflicts(const VariantRows& x, const VariantRows& y,
                       const VariantLinks& links) {
  struct Candidate {
    int row;
    MatchRank rank;
    bool is_tied;
  };
  std::vector<Candidate> best(y.count + std::size_t{1});
  const auto get_rank = [&](int row) {
    return compare_alleles(x[row], y[links.x_code[row] - 1]).rank;
  };
  for (int row = 0; row < x.count; ++row) {
    if (links.x_code[row] == links.missing) continue;
    Candidate& candidate = best[links.x_code[row]];
    const MatchRank rank = get_rank(row);
    if (rank > candidate.rank) {
      candidate = {row, rank, false};
    } else if (rank == candidate.rank &&
               get_duplicate_sign(x[row], x[candidate.row]) == 0) {
      candidate.is_tied = true;
    }
  }
  for (int row = 0; row < x.count; ++row) {
    if (links.x_code[row] == links.missing) continue;
    const Candidate& candidate = best[links.x_code[row]];
    // A row with an unknown allele, or on the other strand, may be a duplicate.
    const bool is_conflict =
        x[row].allele_count == 2 && x[candidate.row].allele_count == 2 &&
        (x[row].indel_sign != 0 || y[links.x_code[row] - 1].allele_count < 2);
    if (get_rank(row) == candidate.rank) {
      if (candidate.is_tied) set_unmatched(links, row, kAmbiguous);
    } else if (is_conflict) {
      set_unmatched(links, row, kOtherAlleles);
    }
  }
}

}  // namespace

void link_variants(const VariantRows& x, const VariantRows& y, bool by_position,
                   const std::vector<int>& y_excluded, VariantLinks links,
                   const CheckInterrupt& check_interrupt) {
  match_variant_keys(x, y, links, check_interrupt);
  for (const int row : y_excluded) links.y_code[row - 1] = 0;
  for (int row = 0; !y_excluded.empty() && row < x.count; ++row) {
    int& code = links.x_code[row];
    if (code > 0 && links.y_code[code - 1] == 0) code = 0;
  }
  const VariantIndex index(y, links);
  if (x.sites.size() == 1 && y.sites.size() == 1) {
    // Only the key distinguishes variants, so one comparison serves all rows.
    const AlleleMatch match =
        compare_sites(x.sites[0], y.sites[0], by_position);
    if (match.rank != kNoMatch) return link_by_key(x.count, match, links);
  }
  std::vector<bool> is_matched(y.count + std::size_t{1});
  bool has_conflicts = false, has_inexact = false;
  // Each site of x is compared with few sites of y, so cache the last two.
  struct CacheEntry {
    int y_site = -1;
    AlleleMatch match{};
  };
  std::vector<CacheEntry> cache(2 * x.sites.size());
  for (int row = 0; row < x.count; ++row) {
    AlleleMatch best{kNoMatch, kAbsent, 0};
    int best_code = 0;
    bool is_tied = false;
    CacheEntry* const last = &cache[std::size_t{2} * x.get_site_index(row)];
    for (int code = links.x_code[row]; code > 0; code = index.next(code)) {
      const int site_index = y.get_site_index(code - 1);
      if (last[0].y_site != site_index && last[1].y_site != site_index) {
        last[1] = last[0];
        last[0] = {site_index,
                   compare_sites(x[row], y.sites[site_index], by_position)};
      }
      const AlleleMatch match =
          last[last[0].y_site != site_index ? 1 : 0].match;
      if (match.rank > best.rank) {
        best = match;
        best_code = code;
        is_tied = false;
      } else if (match.rank == best.rank) {
        best.reason = std::max(best.reason, match.reason);
        is_tied = match.rank != kNoMatch;
      }
    }
    if (best_code == 0 || is_tied) {
      set_unmatched(links, row, is_tied ? kAmbiguous : best.reason);
      continue;
    }
    links.x_code[row] = best_code;
    links.x_sign[row] = encode_sign(best.sign);
    links.x_reason[row] = best.reason;
    // Exact matches to one variant are duplicates, and do not conflict.
    has_conflicts |=
        is_matched[best_code] && (has_inexact || best.rank != kExact);
    has_inexact |= best.rank != kExact;
    is_matched[best_code] = true;
  }
  if (has_conflicts) resolve_conflicts(x, y, links);
}

}  // namespace locusbayes
