// The non-zero dosages of some variants, transposed to a list for each sample.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/matrix.h"
#include "model/test_columns.h"

namespace locusbayes::genes {

using ColumnList = std::vector<const TestColumns*>;

// A sample's entries are contiguous, because they are read once for each of its
// variants.
class SampleLists {
 public:
  struct Entry {
    std::size_t variant;
    double value;
  };

  // Reserves each sample's range, which add() then fills.
  explicit SampleLists(const ColumnList& variants)
      : range_index_(variants.front()->sample_count(), -1) {
    for (const TestColumns* column : variants) {
      for (const int sample_index : column->samples()) {
        if (range_index_[sample_index] < 0) {
          range_index_[sample_index] = static_cast<int>(carriers_.size());
          carriers_.push_back(sample_index);
          ranges_.push_back({0, 0, 0});
        }
        ++ranges_[range_index_[sample_index]].capacity;
      }
    }
    std::size_t entry_count = 0;
    for (Range& range : ranges_) {
      range.begin = range.end = entry_count;
      entry_count += range.capacity;
    }
    entries_.resize(entry_count);
  }

  const std::vector<int>& carriers() const { return carriers_; }

  // The remaining members require a sample among carriers().
  std::size_t get_variant_count(int sample_index) const {
    return ranges_[range_index_[sample_index]].capacity;
  }

  void add(int sample_index, std::size_t variant, double value) {
    entries_[ranges_[range_index_[sample_index]].end++] = {variant, value};
  }

  // Visits the sample's last `max_count` entries.
  template <class Visit>
  void for_each_entry(int sample_index, Visit visit,
                      std::size_t max_count = SIZE_MAX) const {
    const Range range = ranges_[range_index_[sample_index]];
    const std::size_t count = std::min(range.end - range.begin, max_count);
    for (std::size_t i = range.end - count; i < range.end; ++i) {
      visit(entries_[i]);
    }
  }

  // The indices of `variants` by ascending carrier count. Ties are ordered by
  // their carriers' variant counts, so that identical variants are adjacent.
  Indices order_variants(const ColumnList& variants) const {
    std::vector<std::array<std::size_t, 3>> keys;
    for (const TestColumns* column : variants) {
      std::size_t total = 0;
      for (const int index : column->samples()) {
        total += get_variant_count(index);
      }
      keys.push_back({column->carrier_count(), total, keys.size()});
    }
    std::sort(keys.begin(), keys.end());
    Indices order(keys.size());
    for (std::size_t j = 0; j < keys.size(); ++j) order[j] = keys[j].back();
    return order;
  }

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
    std::size_t capacity;
  };

  std::vector<int> range_index_;  // -1 for a non-carrier
  std::vector<Range> ranges_;
  std::vector<Entry> entries_;
  std::vector<int> carriers_;
};

// One variant's inner products with the variants that share a carrier with it.
class OverlapAccumulator {
 public:
  explicit OverlapAccumulator(std::size_t variant_count)
      : overlaps_(variant_count), neighbours_(variant_count + 1) {}

  // `product` is positive.
  void add(std::size_t variant, double product) {
    // Appends without a branch, which would be unpredictable.
    neighbours_[neighbour_count_] = variant;
    neighbour_count_ += overlaps_[variant] == 0;
    overlaps_[variant] += product;
  }

  // Calls visit(variant, overlap) for each neighbour, and resets the sums.
  template <class Visit>
  void drain(Visit visit) {
    for (std::size_t i = 0; i < neighbour_count_; ++i) {
      visit(neighbours_[i], std::exchange(overlaps_[neighbours_[i]], 0));
    }
    neighbour_count_ = 0;
  }

 private:
  Vector overlaps_;
  Indices neighbours_;
  std::size_t neighbour_count_ = 0;
};

}  // namespace locusbayes::genes
