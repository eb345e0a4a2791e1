#include "genotypes/text_reader.h"

#include <algorithm>
#include <utility>

namespace locusbayes {

TextReader::TextReader(ReadOptions options)
    : Reader(options.samples, options.samples->stored_count() * sizeof(Call)),
      options_(std::move(options)),
      cache_(options_.record.size()) {}

std::vector<StoredVariant> TextReader::fetch(const std::vector<int>& variants) {
  std::vector<int> uncached;
  for (const int variant : variants) {
    if (!cache_.at(variant)) uncached.push_back(variant);
  }
  if (!uncached.empty()) read_into_cache(std::move(uncached));
  std::vector<StoredVariant> stored;
  stored.reserve(variants.size());
  for (const int variant : variants) stored.push_back({cache_[variant]});

  // The capacity is twice the read-ahead, to retain recent variants as well.
  for (; cached_bytes_ > 2 * options_.read_ahead_bytes;
       cached_variants_.pop_front()) {
    cached_bytes_ -= count_cache_bytes(*cache_[cached_variants_.front()]);
    cache_[cached_variants_.front()].reset();
  }
  return stored;
}

void TextReader::read_into_cache(std::vector<int> variants) {
  std::sort(variants.begin(), variants.end());
  variants.erase(std::unique(variants.begin(), variants.end()), variants.end());
  const std::size_t required_count = variants.size();
  if (needs_new_pass(variants)) {
    const int count = static_cast<int>(cache_.size());
    for (int step = 1; step < count; ++step) {
      const int next = (variants[0] + step) % count;
      if (cache_[next]) continue;
      if (std::binary_search(variants.begin(),
                             variants.begin() + required_count, next)) {
        continue;
      }
      variants.push_back(next);
    }
  }
  Values values = load(variants, required_count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    cached_bytes_ += count_cache_bytes(*values[i]);
    cache_[variants[i]] = std::move(values[i]);
    cached_variants_.push_back(variants[i]);
  }
}

}  // namespace locusbayes
