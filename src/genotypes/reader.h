// The format-independent interface for reading genotypes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "genotypes/genotype_view.h"

namespace locusbayes {

// The mapping between a source's stored samples and an analysis's samples.
class SampleSelection {
 public:
  // `stored` are 0-based indices among the `stored_count` samples of the
  // source, in any order and possibly repeated.
  SampleSelection(std::vector<int> stored, int stored_count);

  std::size_t size() const { return stored_.size(); }
  std::size_t stored_count() const { return first_index_.size(); }
  const std::vector<int>& stored() const { return stored_; }
  bool is_identity() const { return is_identity_; }

  // Calls visit(sample_index) for each occurrence of a stored sample.
  template <class Visit>
  void for_each_index(std::size_t stored, Visit visit) const {
    for (int i = first_index_[stored]; i >= 0;
         i = has_repeats_ ? next_index_[i] : -1) {
      visit(i);
    }
  }

  // Reindexes a bit set from stored samples to analysis samples.
  Bits select(const Bits& stored_bits) const;

 private:
  std::vector<int> stored_;
  std::vector<int> first_index_;
  std::vector<int> next_index_;
  bool has_repeats_ = false;
  bool is_identity_;
};
using SharedSelection = std::shared_ptr<const SampleSelection>;

// A variant's values, in the form that is cheapest to fetch from its format.
class StoredValues {
 public:
  virtual ~StoredValues() = default;

  // Thread-safe.
  virtual void decode(const SampleSelection& samples, ValueEncoding encoding,
                      GenotypeView& view) const = 0;

  // Appends the selected samples' values for which is_invalid() holds. They
  // decode as missing.
  virtual void list_invalid(const SampleSelection&, const ValueEncoding&,
                            Vector&) const {}

  virtual std::size_t bytes() const { return 0; }

  // The analysis samples whose calls the file marks as haploid; may be empty.
  Bits haploid;
};
using SharedValues = std::shared_ptr<const StoredValues>;

// Values that are valid by construction, and that `decoder` decodes on demand.
template <class Decoder>
class DeferredValues : public StoredValues {
 public:
  DeferredValues(Decoder decoder, std::size_t bytes)
      : decoder_(std::move(decoder)), bytes_(bytes) {}

  void decode(const SampleSelection& samples, ValueEncoding encoding,
              GenotypeView& view) const override {
    decoder_(samples, encoding, view);
  }
  std::size_t bytes() const override { return bytes_; }

 private:
  Decoder decoder_;
  std::size_t bytes_;
};

template <class Decoder>
auto defer_decoding(Decoder decoder, std::size_t bytes = 0) {
  return std::make_shared<DeferredValues<Decoder>>(std::move(decoder), bytes);
}

struct StoredVariant {
  SharedValues values;
  ValueEncoding encoding{};

  void decode(const SampleSelection& samples, GenotypeView& view) const {
    ValueEncoding merged = encoding;
    if (!values->haploid.empty()) merged.haploid = values->haploid.data();
    values->decode(samples, merged, view);
  }
};

// Fetched variants. A block must not outlive its Reader.
class GenotypeBlock {
 public:
  GenotypeBlock(const SampleSelection& samples,
                std::vector<StoredVariant> variants)
      : samples_(samples), variants_(std::move(variants)) {}

  std::size_t size() const { return variants_.size(); }

  // Thread-safe, and the expensive part of reading.
  void decode(std::size_t j, GenotypeView& view) const {
    variants_[j].decode(samples_, view);
  }

 private:
  const SampleSelection& samples_;
  std::vector<StoredVariant> variants_;
};

// Main thread only. `variants` are 0-based indices into the source's variant
// table, in any order.
class Reader {
 public:
  // `bytes_per_variant` bounds the memory of one fetched variant.
  Reader(SharedSelection samples, std::size_t bytes_per_variant)
      : samples_(std::move(samples)), bytes_per_variant_(bytes_per_variant) {}
  virtual ~Reader() = default;

  std::size_t sample_count() const { return samples_->size(); }
  const SharedSelection& selection() const { return samples_; }
  std::size_t bytes_per_variant() const { return bytes_per_variant_; }

  std::unique_ptr<GenotypeBlock> read(const std::vector<int>& variants) {
    return std::make_unique<GenotypeBlock>(*samples_, fetch(variants));
  }

  // The number of variants that fit in 64 MB, clamped to [16, 4096].
  std::size_t block_size() const {
    return std::clamp<std::size_t>((1U << 26) / (bytes_per_variant() + 1), 16,
                                   4096);
  }

  // Calls visit(variant, view) for the first `count` variants, on this thread.
  template <class Visit>
  void for_each_variant(std::size_t count, GenotypeView::Allele allele,
                        const std::function<void()>& check_interrupt,
                        Visit visit) {
    GenotypeView view(allele);
    std::vector<int> variants;
    for (std::size_t first = 0; first < count; first += variants.size()) {
      variants.resize(std::min(block_size(), count - first));
      std::iota(variants.begin(), variants.end(), static_cast<int>(first));
      const auto block = read(variants);
      for (std::size_t j = 0; j < block->size(); ++j) {
        if (j % 32 == 31) check_interrupt();
        block->decode(j, view);
        visit(first + j, view);
      }
    }
  }

  virtual std::vector<StoredVariant> fetch(
      const std::vector<int>& variants) = 0;

 private:
  SharedSelection samples_;
  std::size_t bytes_per_variant_;
};

// A Reader for formats with random access: it calls load(variant) for each.
std::unique_ptr<Reader> make_reader(SharedSelection samples,
                                    std::size_t bytes_per_variant,
                                    std::function<SharedValues(int)> load);

}  // namespace locusbayes
