// Sums the rare alleles of sets of variants in one pass over a Reader.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "genotypes/reader.h"

namespace locusbayes {

struct CollapseOptions {
  // One element per set member, in ascending order of variant index.
  std::vector<int> variant_indices, set_indices;
  Vector weights;  // NaN selects default_weight(maf).
  // One element per variant. NaN and nullopt select the Reader's own values.
  Vector maf;
  std::vector<std::optional<bool>> counts_major;

  std::size_t set_count = 0;
  double max_maf = 0;  // Exclusive.
  // Ignore weights: the value is 1 if any member's dosage is at least 0.5.
  bool is_indicator = false;
  std::function<double(double maf)> default_weight;
};

// A compressed sparse column matrix of samples by sets.
struct CollapsedSets {
  std::vector<int> start{0};
  std::vector<int> row;  // Ascending within a column.
  Vector value;          // NaN when missing.
  Vector unit;  // Per set: the mean weight of its rare alleles, or 1 if none.
  std::vector<bool> is_rare;  // Per member.
  // Per set: the 1-based indices of the samples with a missing call, and the
  // fraction of each one's expected value that those calls remove.
  std::vector<std::vector<int>> loss_samples;
  std::vector<Vector> loss_fractions;
};

// A missing call adds 0, but a sample that is missing at every rare variant of
// a set is missing for that set. Memory is proportional to the size of the
// result.
CollapsedSets collapse_variants(Reader& reader, const CollapseOptions& options,
                                const std::function<void()>& check_interrupt);

}  // namespace locusbayes
