// The partition of a table's rows into loci, and a parallel loop over loci.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/task_pool.h"

namespace locusbayes {

// A column of doubles or of integers, or none. A missing value is NaN or
// negative.
struct NumericView {
  const double* reals = nullptr;
  const int* integers = nullptr;

  bool exists() const { return reals != nullptr || integers != nullptr; }
  double operator[](int row) const {
    if (reals != nullptr) return reals[row];
    return integers != nullptr ? integers[row] : -1;
  }
};

// The 0-based rows of one locus.
struct LocusRows {
  const int* order;
  int start;
  int size;

  int operator[](int i) const {
    return order != nullptr ? order[start + i] - 1 : start + i;
  }
};

struct Loci {
  const int* start;  // count + 1 offsets into `order`
  const int* order;  // 1-based rows by locus; null if already sorted
  int count;

  LocusRows rows(int locus) const {
    return {order, start[locus], start[locus + 1] - start[locus]};
  }
};

// Calls visit(locus, scratch, context) for every locus. The loci of a batch
// reuse one Scratch, so that a small locus needs no allocation.
template <typename Scratch, typename Visit>
void for_each_locus(const Loci& loci, const TaskPool& pool, Visit visit) {
  constexpr int kBatchRows = 1 << 16;
  std::vector<int> batch_starts{0};
  for (int end = 1; end <= loci.count; ++end) {
    const int row_count = loci.start[end] - loci.start[batch_starts.back()];
    if (row_count >= kBatchRows || end == loci.count)
      batch_starts.push_back(end);
  }
  const Task run_batch = [&](std::size_t batch, TaskContext& context) {
    Scratch scratch;
    for (int locus = batch_starts[batch]; locus < batch_starts[batch + 1];
         ++locus) {
      visit(locus, scratch, context);
    }
  };
  if (loci.count > 0 && loci.start[loci.count] < kBatchRows) {
    TaskContext context;  // Starting a thread would take longer than the work.
    run_batch(0, context);
  } else {
    pool.run(batch_starts.size() - 1, run_batch);
  }
}

// The range of the positive `values` in the rows whose `pip` is not NaN.
inline std::pair<double, double> compute_positive_range(NumericView values,
                                                        const double* pip,
                                                        LocusRows rows) {
  double low = HUGE_VAL, high = 0;
  for (int i = 0; i < rows.size; ++i) {
    const double value = values[rows[i]];
    if (!(value > 0) || std::isnan(pip[rows[i]])) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

}  // namespace locusbayes
