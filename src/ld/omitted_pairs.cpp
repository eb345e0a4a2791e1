#include "ld/omitted_pairs.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "ld/constants.h"

namespace locusbayes {
namespace {

bool is_listed(double r) { return std::fabs(r) > 0; }

// The first and last index at which |r| exceeds `cutoff`.
std::pair<int, int> find_span(const Vector& r, double cutoff) {
  const auto exceeds = [&](double x) { return std::fabs(x) > cutoff; };
  const auto first = std::find_if(r.begin(), r.end(), exceeds) - r.begin();
  const auto end = r.rend() - std::find_if(r.rbegin(), r.rend(), exceeds);
  return {static_cast<int>(first), static_cast<int>(end) - 1};
}

struct SampledColumn {
  int index;
  Vector r;
};

// Counts of the off-diagonal entries of the sampled columns.
struct EntryCounts {
  double listed = 0;
  double zero = 0;
  double missing = 0;
  double zero_outside = 0;  // before the first listed entry or after the last
  double min_listed = 1;

  double blank_fraction() const {
    return (zero + missing) / std::max(listed + zero + missing, 1.0);
  }
  bool has_gap() const { return min_listed > kMaxRoundingStep; }

  void add_column(const SampledColumn& column) {
    const Vector& r = column.r;
    for (int i = 0; i < static_cast<int>(r.size()); ++i) {
      if (i == column.index) continue;
      if (is_listed(r[i])) {
        ++listed;
        min_listed = std::min(min_listed, std::fabs(r[i]));
      } else {
        ++(r[i] == 0 ? zero : missing);
      }
    }
    const auto count_leading_zeros = [](auto begin, auto end) {
      return static_cast<double>(
          std::count(begin, std::find_if(begin, end, is_listed), 0.0));
    };
    zero_outside += count_leading_zeros(r.begin(), r.end()) +
                    count_leading_zeros(r.rbegin(), r.rend());
  }
};

// What the listed pairs (i, j) and (j, k) imply for a blank pair (i, k). The
// matrix is positive semi-definite, so
//   |r_ik| >= |r_ij r_jk| - sqrt((1 - r_ij^2) (1 - r_jk^2)).
struct Triangles {
  bool has_zero = false;     // some such r_ik is 0, so it is not block-diagonal
  bool has_missing = false;  // some such r_ik is NaN
  bool has_distant_zero = false;  // and one is beyond all listed pairs of i
  double max_implied = 0;         // the largest lower bound of any

  void add_neighbour(const Vector& r_i, double r_ij, const Vector& r_j) {
    const auto [first, last] = find_span(r_i, 0);
    for (int k = 0; k < static_cast<int>(r_j.size()); ++k) {
      if (is_listed(r_i[k]) || !is_listed(r_j[k])) continue;
      (r_i[k] == 0 ? has_zero : has_missing) = true;
      has_distant_zero |= r_i[k] == 0 && (k < first - kMaxRoundedRun ||
                                          k > last + kMaxRoundedRun);
      const double slack = (1 - r_ij * r_ij) * (1 - r_j[k] * r_j[k]);
      max_implied =
          std::max(max_implied, std::fabs(r_ij * r_j[k]) - std::sqrt(slack));
    }
  }
};

// The farthest listed variants and the farthest proxies, on either side.
std::vector<int> choose_neighbours(const SampledColumn& column) {
  std::vector<int> indices;
  for (const double cutoff : {0.0, kWindowProxyCorrelation}) {
    const auto [first, last] = find_span(column.r, cutoff);
    for (const int j : {first, last}) {
      if (j != column.index && !std::count(indices.begin(), indices.end(), j)) {
        indices.push_back(j);
      }
    }
  }
  return indices;
}

}  // namespace

OmittedPairs infer_omitted_pairs(
    int size, const std::function<Vector(int)>& read_column) {
  constexpr int kSampleCount = 17, kStride = 8, kMinSampleCount = 3;
  const int sample_count = std::min(size, kSampleCount);
  std::vector<SampledColumn> columns;
  EntryCounts counts;
  for (int k = 0; k < sample_count; ++k) {
    // The stride visits the first, middle and last columns first.
    const int j = size <= kSampleCount
                      ? k
                      : static_cast<int>((size - 1.0) / (kSampleCount - 1) *
                                         (k * kStride % kSampleCount));
    SampledColumn column{j, read_column(j)};
    if (column.r.empty() || !is_listed(column.r[j])) continue;
    counts.add_column(column);
    columns.push_back(std::move(column));
    const bool is_complete =
        !counts.has_gap() && counts.blank_fraction() < kMaxIncidentalFraction;
    if (is_complete && size > kSampleCount &&
        columns.size() >= kMinSampleCount) {
      return {};
    }
  }
  if (counts.blank_fraction() == 0) return {};

  Triangles triangles;
  for (const SampledColumn& column : columns) {
    for (const int j : choose_neighbours(column)) {
      triangles.add_neighbour(column.r, column.r[j], read_column(j));
    }
  }
  const bool exceeds_threshold =
      triangles.max_implied > counts.min_listed + kImpliedTolerance;
  const bool is_banded = counts.zero_outside > kMinBandedFraction * counts.zero;
  OmittedPairs omitted;
  omitted.are_zeros_unknown =
      triangles.has_zero && counts.listed >= kMinListedEntries &&
      (counts.has_gap() || (is_banded && triangles.has_distant_zero) ||
       (exceeds_threshold && counts.zero > counts.missing));
  const bool has_many_omitted =
      omitted.are_zeros_unknown ||
      counts.missing > kMinOmittedFraction * (counts.listed + counts.missing);
  if (has_many_omitted && counts.has_gap() && !exceeds_threshold) {
    // In separate cliques, the smallest listed value need not be near the
    // threshold.
    const bool has_cliques = !triangles.has_zero && !triangles.has_missing;
    omitted.bound = has_cliques ? std::min(counts.min_listed, kPlinkThreshold)
                                : counts.min_listed;
  }
  return omitted;
}

}  // namespace locusbayes
