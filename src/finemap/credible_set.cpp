#include "finemap/credible_set.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

#include "base/memory.h"
#include "finemap/constants.h"

namespace locusbayes {
namespace {

// Positive doubles sort as their bits do.
std::uint64_t get_bits(double x) {
  std::uint64_t bits;
  std::memcpy(&bits, &x, sizeof(bits));
  return bits;
}

// Bins the values and keeps the bin in which their descending cumulative sum
// reaches `required_mass`, which is then reduced by the bins above. Returns the
// number kept.
int select_boundary_bin(double* values, int count, double& required_mass) {
  constexpr int kBinCount = 128;
  std::uint64_t high = 0;
  std::uint64_t low = std::numeric_limits<std::uint64_t>::max();
  for (int i = 0; i < count; ++i) {
    high = std::max(high, get_bits(values[i]));
    low = std::min(low, get_bits(values[i]));
  }
  if (high == low) return 1;
  int shift = 0;
  while ((high - low) >> shift >= kBinCount) ++shift;
  std::array<double, kBinCount> mass{};
  for (int i = 0; i < count; ++i) {
    mass[(high - get_bits(values[i])) >> shift] += values[i];
  }
  const std::uint64_t last = (high - low) >> shift;
  std::uint64_t bin = 0;
  while (bin < last && mass[bin] < required_mass) required_mass -= mass[bin++];
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    values[kept] = values[i];
    kept += (high - get_bits(values[kept])) >> shift == bin;
  }
  return kept;
}

// The value at which the descending cumulative sum reaches `required_mass`, or
// else the smallest.
double find_threshold(double* values, int count, double required_mass) {
  constexpr int kMaxSortSize = 16;
  while (count > kMaxSortSize)
    count = select_boundary_bin(values, count, required_mass);
  std::sort(values, values + count, std::greater<>());
  int last = 0;
  while (last < count - 1 && values[last] < required_mass)
    required_mass -= values[last++];
  return values[last];
}

}  // namespace

CredibleSet find_credible_set(const double* pip, int count, double coverage,
                              std::vector<double>& scratch) {
  const double required_mass = coverage * (1 - kCoverageTolerance);
  // PIPs below this sum to less than the set may exclude.
  const double min_pip = 0.5 * (1 - required_mass) / std::max(count, 1);
  double* const values = ensure_size(scratch, count);
  int kept_count = 0;
  for (int i = 0; i < count; ++i) {
    values[kept_count] = pip[i];
    kept_count += pip[i] > min_pip;
  }
  if (kept_count == 0) return {HUGE_VAL, 0, 0};
  CredibleSet set{find_threshold(values, kept_count, required_mass) *
                      (1 - kPipTieTolerance),
                  0, 0};
  for (int i = 0; i < count; ++i) {
    const bool is_member = pip[i] >= set.threshold;
    set.size += is_member;
    set.mass += pip[i] * is_member;
  }
  return set;
}

void LocusSets::add_locus(const double* pip, LocusRows rows, double coverage,
                          bool lists_members) {
  double* const pips = ensure_size(values, rows.size);
  int count = 0;
  double max_pip = 0;
  for (int i = 0; i < rows.size; ++i) {
    if (!(pip[rows[i]] >= 0)) continue;
    max_pip = std::max(max_pip, pips[count++] = pip[rows[i]]);
  }
  const CredibleSet set = find_credible_set(pips, count, coverage, scratch);
  const std::size_t previous_count = leads.size();
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if (pip[row] == max_pip) leads.push_back(row + 1);
    if (lists_members && pip[row] >= set.threshold) members.push_back(row + 1);
  }
  sets.push_back(set);
  lead_counts.push_back(static_cast<int>(leads.size() - previous_count));
}

}  // namespace locusbayes
