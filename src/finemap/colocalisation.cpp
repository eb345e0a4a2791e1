#include "finemap/colocalisation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/memory.h"
#include "finemap/kernels.h"

namespace locusbayes {
namespace {

constexpr double kLogZero = -1e300;  // keeps sums of logs finite

int find_max_code(const TraitColumns& trait) {
  const int rows = trait.loci.start[trait.loci.count];
  return std::accumulate(trait.code, trait.code + rows, 0,
                         [](int a, int b) { return std::max(a, b); });
}

// Calls visit(locus, row, code) for each row that has a code.
template <typename Visit>
void for_each_coded_row(const TraitColumns& trait, Visit visit) {
  for (int locus = 0; locus < trait.loci.count; ++locus) {
    const LocusRows rows = trait.loci.rows(locus);
    for (int i = 0; i < rows.size; ++i) {
      if (trait.code[rows[i]] > 0) visit(locus, rows[i], trait.code[rows[i]]);
    }
  }
}

struct RowMatch {
  int second_locus;
  int first_row;
  int second_row;
};

// The rows of a trait, as a list for each code. Links count rows from 1.
class CodeIndex {
 public:
  explicit CodeIndex(const TraitColumns& trait) : trait_(trait) {
    const int rows = trait.loci.start[trait.loci.count];
    bool codes_are_rows = trait.loci.order == nullptr;
    for (int row = 0; row < rows && codes_are_rows; ++row) {
      codes_are_rows = trait.code[row] == row + 1 || trait.code[row] <= 0;
    }
    if (codes_are_rows) return;
    head_ = allocate_large_vector<int>(find_max_code(trait) + std::size_t{1});
    links_ = allocate_large_vector<Link>(rows);
    for_each_coded_row(trait, [this](int locus, int row, int code) {
      links_[row] = {locus, std::exchange(head_[code], row + 1)};
    });
  }

  // Lists the matches of one locus of `first`, grouped by their own locus.
  void find_matches(const TraitColumns& first, LocusRows rows,
                    std::vector<RowMatch>& matches) const {
    matches.clear();
    const int* const start = trait_.loci.start;
    const int* const last = start + trait_.loci.count;
    const int* locus = start;
    for (int i = 0; i < rows.size; ++i) {
      const int code = first.code[rows[i]];
      if (code <= 0) continue;
      if (head_.empty()) {
        if (code > *last || trait_.code[code - 1] <= 0) continue;
        if (code <= locus[0] || code > locus[1]) {
          locus = std::lower_bound(start, last, code) - 1;
        }
        matches.emplace_back() = {static_cast<int>(locus - start), rows[i],
                                  code - 1};
      } else if (static_cast<std::size_t>(code) < head_.size()) {
        for (int row = head_[code] - 1; row >= 0; row = links_[row].next - 1) {
          matches.emplace_back() = {links_[row].locus, rows[i], row};
        }
      }
    }
    const auto by_locus = [](const RowMatch& a, const RowMatch& b) {
      return a.second_locus < b.second_locus;
    };
    if (!std::is_sorted(matches.begin(), matches.end(), by_locus)) {
      std::stable_sort(matches.begin(), matches.end(), by_locus);
    }
  }

 private:
  struct Link {
    int locus;
    int next;
  };
  const TraitColumns& trait_;
  std::vector<int> head_;  // empty if rows are in order and are their own codes
  std::vector<Link> links_;
};

PairSums sum_pair(const TraitColumns& first, const TraitColumns& second,
                  const RowMatch* matches, int count,
                  std::vector<double>& scratch, SharedVariants& leads) {
  double* const a = ensure_size(scratch, std::size_t{3} * count);
  double* const b = a + count;
  double* const product = b + count;
  double first_pip = 0, second_pip = 0;
  double max_b = -HUGE_VAL, max_product = -HUGE_VAL;
  int top = 0, lead = 0;
  for (int i = 0; i < count; ++i) {
    a[i] = std::max(first.log_bf[matches[i].first_row], kLogZero);
    b[i] = std::max(second.log_bf[matches[i].second_row], kLogZero);
    product[i] = a[i] + b[i];
    if (b[i] > max_b) max_b = b[top = i];
    if (product[i] > max_product) max_product = product[lead = i];
    first_pip += first.pip[matches[i].first_row];
    second_pip += second.pip[matches[i].second_row];
  }
  PairSums sums{};
  sums.log_first = normalise_logs(a, count, a);
  sums.log_second = normalise_logs(b, count, b);
  sums.log_shared = normalise_logs(product, count, product);
  // 1 - b[i] would lose every digit where b[i] is nearly 1.
  double distinct = 0;
  for (int i = 0; i < count; ++i) {
    if (i != top) distinct += a[i] * (1 - b[i]) + a[top] * b[i];
    if (product[i] == product[lead]) {
      leads.add(matches[i].first_row, matches[i].second_row, product[i]);
      ++sums.lead_count;
    }
  }
  sums.log_distinct = sums.log_first + sums.log_second + std::log(distinct);
  sums.second_locus = matches->second_locus;
  sums.variant_count = count;
  sums.first_pip = first_pip;
  sums.second_pip = second_pip;
  return sums;
}

}  // namespace

LocusPairs sum_over_pairs(const TraitColumns& first, const TraitColumns& second,
                          const std::function<void()>& poll) {
  constexpr std::size_t kPollMatches = 1 << 20;
  const CodeIndex index(second);
  LocusPairs pairs;
  std::vector<RowMatch> matches;
  std::vector<double> scratch;
  std::size_t unpolled_count = 0;
  for (int locus = 0; locus < first.loci.count; ++locus) {
    index.find_matches(first, first.loci.rows(locus), matches);
    for (auto begin = matches.begin(); begin != matches.end();) {
      const auto end = std::partition_point(begin, matches.end(), [&](auto& m) {
        return m.second_locus == begin->second_locus;
      });
      pairs.sums.push_back(
          sum_pair(first, second, &*begin, end - begin, scratch, pairs.leads));
      pairs.sums.back().first_locus = locus;
      begin = end;
    }
    unpolled_count += matches.size();
    if (unpolled_count > kPollMatches) {
      poll();
      unpolled_count = 0;
    }
  }
  return pairs;
}

int PairLister::list_variants(int first_locus, int second_locus,
                              double log_shared, double min_probability,
                              SharedVariants& listed) {
  const LocusRows first_rows = first_.loci.rows(first_locus);
  const LocusRows second_rows = second_.loci.rows(second_locus);
  int low = std::numeric_limits<int>::max(), high = 0;
  for (int i = 0; i < second_rows.size; ++i) {
    const int code = second_.code[second_rows[i]];
    if (code > 0) low = std::min(low, code);
    high = std::max(high, code);
  }
  if (high == 0) return 0;
  int* const index_by_code =
      ensure_size(index_by_code_, high - low + std::size_t{1});
  for (int i = 0; i < second_rows.size; ++i) {
    const int code = second_.code[second_rows[i]];
    if (code > 0) index_by_code[code - low] = i;
  }
  struct Entry {
    double log_probability;
    int first_row;
    int second_row;
  };
  std::vector<Entry> entries;
  const double min_log_probability = std::log(min_probability);
  for (int i = 0; i < first_rows.size; ++i) {
    const int code = first_.code[first_rows[i]];
    if (code < low || code > high) continue;
    const int index = index_by_code[code - low];  // May be stale.
    if (index >= second_rows.size || second_.code[second_rows[index]] != code)
      continue;
    const double log_probability =
        std::max(first_.log_bf[first_rows[i]], kLogZero) +
        std::max(second_.log_bf[second_rows[index]], kLogZero) - log_shared;
    if (log_probability >= min_log_probability) {
      entries.push_back({log_probability, first_rows[i], second_rows[index]});
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) {
                     return a.log_probability > b.log_probability;
                   });
  for (const Entry& variant : entries) {
    listed.add(variant.first_row, variant.second_row,
               std::exp(variant.log_probability));
  }
  return static_cast<int>(entries.size());
}

bool spans_labels(const TraitColumns& trait, const int* label_of_locus) {
  auto seen = allocate_large_vector<int>(find_max_code(trait) + std::size_t{1});
  bool spans = false;
  for_each_coded_row(trait, [&](int locus, int, int code) {
    spans |= seen[code] != 0 && seen[code] != label_of_locus[locus];
    seen[code] = label_of_locus[locus];
  });
  return spans;
}

}  // namespace locusbayes
