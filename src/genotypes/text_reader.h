// The base of the .raw and VCF readers. These formats are sequential, so it
// caches recent variants and reads ahead during each pass.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "genotypes/constants.h"
#include "genotypes/formats.h"

namespace locusbayes {

// A variant's calls, accumulated one sample at a time.
struct CallList {
  double background = 0;
  std::vector<Call> calls;

  // Takes samples in order. Returns whether `value` was appended.
  bool add(int sample_index, double value) {
    if (sample_index == 0) background = value > 1 ? 2 : 0;
    if (value == background) return false;
    calls.push_back({sample_index, value});
    return true;
  }
};

class TextReader : public Reader {
 public:
  explicit TextReader(ReadOptions options);

  std::vector<StoredVariant> fetch(const std::vector<int>& variants) final;

 protected:
  using Values = std::vector<SharedValues>;

  const ReadOptions& options() const { return options_; }

 private:
  // Whether reading `variants` requires rewinding the file.
  virtual bool needs_new_pass(const std::vector<int>& variants) const = 0;

  // Returns the first `required_count` of `variants`, and as many of the rest
  // as fit in `read_ahead_bytes`.
  virtual Values load(const std::vector<int>& variants,
                      std::size_t required_count) = 0;

  void read_into_cache(std::vector<int> variants);

  ReadOptions options_;
  Values cache_;  // For each variant of the plan; mostly null.
  std::deque<int> cached_variants_;  // The variants in the cache, oldest first.
  std::size_t cached_bytes_ = 0;
};

// The memory of a cache entry, including its overhead.
inline std::size_t count_cache_bytes(const StoredValues& values) {
  return values.bytes() + values.haploid.size() * 8 + kBytesPerVariant;
}

}  // namespace locusbayes
