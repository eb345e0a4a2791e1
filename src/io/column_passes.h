// Single passes over long columns, without the full-length temporary vectors
// that the same expressions allocate in R.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace locusbayes {

// The 1-based rows whose 0-based index satisfies `predicate`.
template <typename Predicate>
std::vector<int> find_rows(int row_count, Predicate predicate) {
  std::vector<int> rows;
  for (int row = 0; row < row_count; ++row) {
    if (predicate(row)) rows.push_back(row + 1);
  }
  return rows;
}

// The rows whose p-value underflowed: it is 0, or it is 1 although |z| > 5.
inline std::vector<int> find_underflowed_p_values(const double* neg_log10_p,
                                                  const double* beta,
                                                  const double* se,
                                                  int row_count,
                                                  bool include_missing) {
  return find_rows(row_count, [=](int row) {
    const double value = neg_log10_p[row];
    return std::isinf(value) || (include_missing && std::isnan(value)) ||
           (value == 0 && se[row] > 0 && std::abs(beta[row]) > 5 * se[row]);
  });
}

// The frequency of each value from 1 to `max_value`.
inline std::vector<int> count_bytes(const unsigned char* bytes,
                                    std::size_t size, int max_value) {
  // Four histograms break the dependency chain in a run of equal bytes.
  std::array<std::array<int, 256>, 4> histograms{};
  for (std::size_t i = 0; i < size; ++i) ++histograms[i % 4][bytes[i]];
  std::vector<int> counts(max_value);
  for (const auto& histogram : histograms) {
    for (int i = 0; i < max_value; ++i) counts[i] += histogram[i + 1];
  }
  return counts;
}

}  // namespace locusbayes
