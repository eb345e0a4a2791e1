#include "genotypes/reader.h"

#include <stdexcept>
#include <string>

namespace locusbayes {
namespace {

class RandomAccessReader : public Reader {
 public:
  RandomAccessReader(SharedSelection samples, std::size_t bytes,
                     std::function<SharedValues(int)> load)
      : Reader(std::move(samples), bytes), load_(std::move(load)) {}

  std::vector<StoredVariant> fetch(const std::vector<int>& variants) override {
    std::vector<StoredVariant> stored;
    stored.reserve(variants.size());
    for (const int variant : variants) stored.push_back({load_(variant)});
    return stored;
  }

 private:
  std::function<SharedValues(int)> load_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(SharedSelection samples,
                                    std::size_t bytes_per_variant,
                                    std::function<SharedValues(int)> load) {
  return std::make_unique<RandomAccessReader>(
      std::move(samples), bytes_per_variant, std::move(load));
}

SampleSelection::SampleSelection(std::vector<int> stored, int stored_count)
    : stored_(std::move(stored)),
      first_index_(stored_count, -1),
      next_index_(stored_.size()),
      is_identity_(stored_.size() == first_index_.size()) {
  for (int i = static_cast<int>(stored_.size()) - 1; i >= 0; --i) {
    const int stored_index = stored_[i];
    if (stored_index < 0 || stored_index >= stored_count) {
      throw std::out_of_range("sample_index " + std::to_string(stored_index) +
                              " is outside [0, " +
                              std::to_string(stored_count) + ").");
    }
    next_index_[i] = std::exchange(first_index_[stored_index], i);
    has_repeats_ = has_repeats_ || next_index_[i] >= 0;
    is_identity_ = is_identity_ && stored_index == i;
  }
}

Bits SampleSelection::select(const Bits& stored_bits) const {
  if (is_identity_) return stored_bits;
  Bits bits(count_words(size()));
  for_each_bit(stored_bits, [&](int stored_index) {
    for_each_index(stored_index, [&](int sample_index) {
      set_bit(bits.data(), sample_index);
    });
  });
  return bits;
}

}  // namespace locusbayes
