#include "variants/keys.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/memory.h"

namespace locusbayes {
namespace {

// Hashing a block of rows in advance overlaps their cache misses.
constexpr int kBlockRows = 64;
constexpr int kPollRows = 1 << 20;
// Large enough that a few hundred keys rarely collide, and fits in L1 cache.
constexpr std::size_t kMinSlots = 1 << 12;

// The high bits of the result depend on every bit of the key.
inline std::uint64_t hash_key(std::uint64_t key) {
  key *= 0x9E3779B97F4A7C15ULL;
  return (key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL;
}

// The base-2 logarithm of the table size for `slots` or more slots.
inline int get_table_bits(std::size_t slots) {
  int bits = 4;
  while ((std::size_t{1} << bits) < slots) ++bits;
  return bits;
}

template <typename Word>
struct SingleColumnKeys {
  explicit SingleColumnKeys(const KeyTable& table)
      : words(table.row_count > 0 ? table.columns[0].data : nullptr) {}
  std::uint64_t hash(int row) const { return hash_key(get_key(row)); }
  bool equal(int row, const SingleColumnKeys& other, int other_row) const {
    return get_key(row) == other.get_key(other_row);
  }
  std::uint64_t get_key(int row) const {
    return KeyColumn{words, sizeof(Word)}[row];
  }

  const void* words;
};

struct MultiColumnKeys {
  explicit MultiColumnKeys(const KeyTable& table) : columns(table.columns) {}
  std::uint64_t hash(int row) const {
    constexpr std::uint64_t kMultiplier = 0xC2B2AE3D27D4EB4FULL;
    std::uint64_t sum = 0;
    for (const KeyColumn column : columns)
      sum = sum * kMultiplier + column[row];
    return hash_key(sum);
  }
  bool equal(int row, const MultiColumnKeys& other, int other_row) const {
    std::uint64_t difference = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      difference |= columns[j][row] ^ other.columns[j][other_row];
    }
    return difference == 0;
  }

  std::vector<KeyColumn> columns;
};

// An open-addressing hash table of rows. It stores no keys: a slot has a
// 1-based row, or 0, in its low bits, and a hash tag in its high bits.
template <typename Keys>
class RowIndex {
 public:
  RowIndex(const KeyTable& table, const CheckInterrupt& check_interrupt)
      : keys_(table),
        table_(table),
        row_mask_((std::uint64_t{1} << get_table_bits(table.row_count + 1UL)) -
                  1) {
    constexpr int kSampleRows = 1 << 13;
    reserve(0);
    std::size_t distinct_count = 0;
    for (int offset = 0, size = 0; offset < table.row_count; offset += size) {
      size = std::min(kBlockRows, table.row_count - offset);
      if (offset % kPollRows == kPollRows / 2) check_interrupt();
      // If over 90% of the sample is distinct, reserve for all rows at once.
      const bool is_high_cardinality =
          offset == kSampleRows && distinct_count > offset * 0.9;
      reserve(distinct_count +
              (is_high_cardinality ? table.row_count - offset : size));
      visit_slots(keys_, offset, offset + size,
                  [&](int row, std::uint32_t& slot, std::uint32_t tag) {
                    if (slot == 0) {
                      slot = tag | (row + 1);
                      ++distinct_count;
                    }
                    table.match[row] = static_cast<int>(slot & row_mask_);
                  });
    }
  }

  // Queries are often an ordered subset of the table's keys. A short linear
  // search after the previous match then avoids a cache miss.
  void find(const KeyTable& queries, const CheckInterrupt& check_interrupt) {
    constexpr int kMaxGap = 8, kMaxMisses = 3;
    const Keys keys(queries);
    int next = 0;
    const auto store_match = [&](int row, std::uint32_t slot, std::uint32_t) {
      queries.match[row] = static_cast<int>(slot & row_mask_);
      if (slot != 0) next = queries.match[row];
    };
    for (int row = 0, end = 0; row < queries.row_count; row = end) {
      end = row + std::min(kBlockRows, queries.row_count - row);
      if (row % kPollRows == kPollRows / 2) check_interrupt();
      for (int misses = 0; row < end && misses < kMaxMisses; ++row) {
        const int last = next + std::min(kMaxGap, table_.row_count - next);
        int candidate = next;
        while (candidate < last && !keys.equal(row, keys_, candidate))
          ++candidate;
        if (candidate < last) {
          queries.match[row] = table_.match[candidate];
          next = candidate + 1;
          misses = 0;
        } else {
          visit_slots(keys, row, row + 1, store_match);
          ++misses;
        }
      }
      visit_slots(keys, row, end, store_match);
    }
  }

 private:
  // Calls visit(row, slot, tag) with each key's slot, or the free slot for it.
  template <typename Visit>
  void visit_slots(const Keys& keys, int begin, int end, Visit visit) {
    std::uint32_t* const slots = slots_.data();
    const std::size_t last = slots_.size() - 1;
    const std::uint32_t row_mask = row_mask_;
    const int shift = shift_;
    std::uint64_t hashes[kBlockRows];
    for (int row = begin; row < end; ++row) {
      hashes[row - begin] = keys.hash(row);
      prefetch(slots + (hashes[row - begin] >> shift));
    }
    for (int row = begin; row < end; ++row) {
      const std::uint32_t tag = hashes[row - begin] & ~row_mask;
      std::size_t index = hashes[row - begin] >> shift;
      while (slots[index] != 0 &&
             ((slots[index] & ~row_mask) != tag ||
              !keys.equal(row, keys_,
                          static_cast<int>(slots[index] & row_mask) - 1))) {
        index = (index + 1) & last;
      }
      visit(row, slots[index], tag);
    }
  }

  void reserve(std::size_t key_count) {
    if (!slots_.empty() && 8 * key_count <= 5 * slots_.size()) return;
    const int bits = get_table_bits(std::max(2 * key_count, kMinSlots));
    shift_ = 64 - bits;
    const std::vector<std::uint32_t> old_slots = std::exchange(
        slots_, allocate_large_vector<std::uint32_t>(std::size_t{1} << bits));
    for (const std::uint32_t slot : old_slots) {
      if (slot == 0) continue;
      std::size_t index =
          keys_.hash(static_cast<int>(slot & row_mask_) - 1) >> shift_;
      while (slots_[index] != 0) index = (index + 1) & (slots_.size() - 1);
      slots_[index] = slot;
    }
  }

  Keys keys_;
  const KeyTable& table_;
  std::uint32_t row_mask_;
  std::vector<std::uint32_t> slots_;
  int shift_ = 0;
};

// Positions usually increase, which excludes duplicates without hashing.
bool is_strictly_increasing(KeyColumn keys, LocusRows rows,
                            std::optional<std::uint64_t> ignored_key) {
  std::uint64_t previous = 0;
  for (int i = 0; i < rows.size; ++i) {
    const std::uint64_t key = keys[rows[i]];
    if (key != ignored_key && key <= std::exchange(previous, key)) return false;
  }
  return true;
}

struct Scratch {
  std::vector<std::uint64_t> keys;
  // Entries increase through a batch of loci. Those below `base` belong to
  // earlier loci and count as empty, so the table is never cleared.
  std::vector<std::uint32_t> table;
  std::uint32_t base = 1;
  std::vector<int> duplicates;
};

void find_locus_duplicates(KeyColumn column, LocusRows rows,
                           std::optional<std::uint64_t> ignored_key,
                           Scratch& scratch) {
  // A sparse table makes collisions, and so mispredicted branches, rare.
  constexpr int kCachedRows = 1 << 12;
  const std::size_t slots_per_row = rows.size < kCachedRows ? 16 : 2;
  const int bits = get_table_bits(slots_per_row * rows.size);
  const std::size_t slots = std::size_t{1} << bits;
  std::uint32_t* const table = ensure_size(scratch.table, slots);
  std::uint64_t* const keys = ensure_size(scratch.keys, rows.size);
  const std::uint32_t base = scratch.base;
  scratch.base += rows.size;
  scratch.duplicates.clear();
  for (int i = 0; i < rows.size; ++i) keys[i] = column[rows[i]];
  for (int i = 0; i < rows.size; ++i) {
    if (keys[i] == ignored_key) continue;
    std::size_t index = hash_key(keys[i]) >> (64 - bits);
    while (table[index] >= base && keys[table[index] - base] != keys[i]) {
      index = (index + 1) & (slots - 1);
    }
    if (table[index] < base) {
      table[index] = base + i;
    } else {
      scratch.duplicates.push_back(rows[static_cast<int>(table[index] - base)] +
                                   1);
      scratch.duplicates.push_back(rows[i] + 1);
    }
  }
}

}  // namespace

void match_keys(const KeyTable& table, const KeyTable& queries,
                const CheckInterrupt& check_interrupt) {
  if (table.columns.size() > 1) {
    RowIndex<MultiColumnKeys>(table, check_interrupt)
        .find(queries, check_interrupt);
  } else if (table.columns[0].width == sizeof(std::uint32_t)) {
    RowIndex<SingleColumnKeys<std::uint32_t>>(table, check_interrupt)
        .find(queries, check_interrupt);
  } else {
    RowIndex<SingleColumnKeys<std::uint64_t>>(table, check_interrupt)
        .find(queries, check_interrupt);
  }
}

std::vector<int> encode_distinct_rows(const KeyTable& table,
                                      const CheckInterrupt& check_interrupt) {
  match_keys(table, {}, check_interrupt);
  std::vector<int> first;
  for (int row = 0; row < table.row_count; ++row) {
    int& match = table.match[row];
    if (match == row + 1) first.push_back(match);
    match = match == row + 1 ? static_cast<int>(first.size())
                             : table.match[match - 1];
  }
  return first;
}

std::vector<int> find_duplicate_keys(KeyColumn keys, const Loci& loci,
                                     std::optional<std::uint64_t> ignored_key,
                                     const TaskPool& pool) {
  std::vector<int> duplicates;
  std::mutex mutex;
  for_each_locus<Scratch>(
      loci, pool, [&](int locus, Scratch& scratch, TaskContext&) {
        const LocusRows rows = loci.rows(locus);
        if (is_strictly_increasing(keys, rows, ignored_key)) return;
        find_locus_duplicates(keys, rows, ignored_key, scratch);
        if (scratch.duplicates.empty()) return;
        const std::lock_guard<std::mutex> lock(mutex);
        duplicates.insert(duplicates.end(), scratch.duplicates.begin(),
                          scratch.duplicates.end());
      });
  std::sort(duplicates.begin(), duplicates.end());
  duplicates.erase(std::unique(duplicates.begin(), duplicates.end()),
                   duplicates.end());
  return duplicates;
}

std::vector<int> find_runs(const std::vector<KeyColumn>& columns,
                           int row_count) {
  std::vector<int> starts(std::min(row_count, 1), 1);
  for (int block = 1, size = 0; block < row_count; block += size) {
    size = std::min(kBlockRows, row_count - block);
    const auto is_constant = [&](KeyColumn key) {
      return key.is_constant(block, size);
    };
    if (std::all_of(columns.begin(), columns.end(), is_constant)) continue;
    for (int row = block; row < block + size; ++row) {
      const auto differs = [&](KeyColumn key) {
        return key[row] != key[row - 1];
      };
      if (std::any_of(columns.begin(), columns.end(), differs)) {
        starts.push_back(row + 1);
      }
    }
    if (starts.size() > block / 4 + std::size_t{kBlockRows} * 16) return {};
  }
  return starts;
}

LocusLayout build_locus_layout(const int* run_loci, const int* run_starts,
                               int run_count, int locus_count, int row_count,
                               int* order) {
  const auto get_start = [=](int run) {
    if (run_starts == nullptr) return run;
    return run < run_count ? run_starts[run] - 1 : row_count;
  };
  std::vector<int> first(locus_count), start(locus_count + 1);
  for (int run = 0; run < run_count; ++run) {
    const int locus = run_loci[run];
    if (start[locus] == 0) first[locus - 1] = get_start(run) + 1;
    start[locus] += get_start(run + 1) - get_start(run);
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<int> next = start;
  for (int run = 0; order != nullptr && run < run_count; ++run) {
    for (int row = get_start(run), end = get_start(run + 1); row < end; ++row) {
      order[next[run_loci[run] - 1]++] = row + 1;
    }
  }
  return {std::move(start), std::move(first)};
}

}  // namespace locusbayes
