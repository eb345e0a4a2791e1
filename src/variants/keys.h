// Hashes and groups the keys of millions of rows. R code uses vctrs for this,
// except in variant matching and duplicate detection, where vctrs would make
// colocalise() and finemap() two to three times slower.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "io/line_reader.h"
#include "variants/loci.h"

namespace locusbayes {

// Integers, doubles or the addresses of interned strings, read as raw bits.
struct KeyColumn {
  const void* data;
  std::size_t width;  // 4 or 8 bytes

  std::uint64_t operator[](std::size_t row) const {
    return width == 4 ? read<std::uint32_t>(row) : read<std::uint64_t>(row);
  }

  // Whether each of `count` rows from `row` equals its predecessor.
  bool is_constant(std::size_t row, std::size_t count) const {
    const char* from = static_cast<const char*>(data) + row * width;
    return std::memcmp(from - width, from, count * width) == 0;
  }

 private:
  template <typename Word>
  Word read(std::size_t row) const {
    Word word;
    std::memcpy(&word, static_cast<const char*>(data) + row * sizeof(Word),
                sizeof(Word));
    return word;
  }
};

// Key columns, and an output array with one match for each row.
struct KeyTable {
  std::vector<KeyColumn> columns;
  int row_count;
  int* match;
};

// Matches each row of `table`, and of `queries`, which has the same column
// types, to the first row of `table` with equal keys: 1-based, or 0 for none.
void match_keys(const KeyTable& table, const KeyTable& queries,
                const CheckInterrupt& check_interrupt);

// Sets `table.match` to 1-based group codes, in order of first appearance.
// Returns the 1-based first row of each group.
std::vector<int> encode_distinct_rows(const KeyTable& table,
                                      const CheckInterrupt& check_interrupt);

// The ascending 1-based rows whose key is duplicated within their locus. Rows
// with `ignored_key` are skipped.
std::vector<int> find_duplicate_keys(KeyColumn keys, const Loci& loci,
                                     std::optional<std::uint64_t> ignored_key,
                                     const TaskPool& pool);

// Whether `rows` have more than one distinct key.
inline bool has_varying_key(KeyColumn keys, LocusRows rows) {
  for (int i = 1; i < rows.size; ++i) {
    if (keys[rows[i]] != keys[rows[0]]) return true;
  }
  return false;
}

// The 1-based first row of each run of equal rows. Empty if the runs are too
// short for run-length encoding to save time.
std::vector<int> find_runs(const std::vector<KeyColumn>& columns,
                           int row_count);

struct LocusLayout {
  std::vector<int> start;  // As in Loci.
  std::vector<int> first;  // The 1-based first row of each locus.
};

// A counting sort of rows by locus. `run_loci` has the 1-based locus of each
// run from find_runs(), or of each row if `run_starts` is null. Fills `order`,
// as in Loci, unless it is null.
LocusLayout build_locus_layout(const int* run_loci, const int* run_starts,
                               int run_count, int locus_count, int row_count,
                               int* order);

}  // namespace locusbayes
