// An interval index: finds the regions that contain a position.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "io/line_reader.h"

namespace locusbayes {

// A closed interval within a group, such as a chromosome.
struct Region {
  int group;
  double start;
  double end;
};

class RegionIndex {
 public:
  // `regions` are sorted by group and start.
  explicit RegionIndex(std::vector<Region> regions)
      : regions_(std::move(regions)), previous_longer_(regions_.size()) {
    for (int i = 0; i < static_cast<int>(regions_.size()); ++i) {
      int previous = i - 1;
      while (is_in_group(previous, regions_[i].group) &&
             regions_[previous].end <= regions_[i].end) {
        previous = previous_longer_[previous];
      }
      previous_longer_[i] = previous;
    }
  }

  // An interval [start, end) that overlaps no region.
  struct Gap {
    int group = 0;
    double start = 0;
    double end = 0;

    bool contains(int query_group, double position) const {
      return query_group == group && position >= start && position < end;
    }
  };

  // Calls visit(index) for each region that contains `position`. If none does,
  // returns the gap up to the next region, which sorted queries can skip.
  template <typename Visit>
  Gap find(int group, double position, Visit visit) const {
    const auto after = std::partition_point(
        regions_.begin(), regions_.end(), [&](const Region& region) {
          return region.group < group ||
                 (region.group == group && region.start <= position);
        });
    int i = static_cast<int>(after - regions_.begin()) - 1;
    Gap gap{group, position,
            is_in_group(i + 1, group) ? after->start : HUGE_VAL};
    while (is_in_group(i, group)) {
      if (regions_[i].end >= position) {
        gap = {};
        visit(i--);
      } else {
        i = previous_longer_[i];
      }
    }
    return gap;
  }

  bool contains(int group, double position) const {
    bool is_contained = false;
    find(group, position, [&](int) { is_contained = true; });
    return is_contained;
  }

 private:
  bool is_in_group(int index, int group) const {
    return index >= 0 && index < static_cast<int>(regions_.size()) &&
           regions_[index].group == group;
  }

  std::vector<Region> regions_;
  // The nearest earlier region that ends later, or is of another group.
  std::vector<int> previous_longer_;
};

struct RegionMatches {
  std::vector<int> rows, regions;  // 1-based pairs, in row order.
  int missing_count = 0;           // Rows without a group or a position.
};

// Pairs each row with the regions that contain it. A row's group is
// groups[codes[row] - 1]. Missing values are NaN or the minimum int, as in R.
template <typename Position>
RegionMatches match_regions(const RegionIndex& index, const int* codes,
                            const int* groups, const Position* pos,
                            int row_count,
                            const CheckInterrupt& check_interrupt) {
  constexpr int kMissing = std::numeric_limits<int>::min();
  RegionMatches matches;
  RegionIndex::Gap gap;
  for (int row = 0; row < row_count; ++row) {
    if (row % (1 << 20) == 0) check_interrupt();
    const int group = codes[row] > 0 ? groups[codes[row] - 1] : kMissing;
    if (group == kMissing || pos[row] == kMissing || std::isnan(pos[row])) {
      ++matches.missing_count;
    } else if (!gap.contains(group, pos[row])) {
      gap = index.find(group, pos[row], [&](int region) {
        matches.rows.push_back(row + 1);
        matches.regions.push_back(region + 1);
      });
    }
  }
  return matches;
}

}  // namespace locusbayes
