// The representations of a fetched variant: packed, sparse or dense.
#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <type_traits>
#include <vector>

#include "genotypes/reader.h"

namespace locusbayes {

// Hard calls in .bed encoding, two bits per sample: 0 is two copies, 1 missing,
// 2 one copy and 3 none. `codes` has count_packed_words() words.
inline std::size_t count_packed_words(std::size_t sample_count) {
  return (sample_count + 127) / 128 * 4;
}
void decode_packed(const std::uint64_t* codes, const SampleSelection& samples,
                   const ValueEncoding& encoding, GenotypeView& view);

inline bool is_invalid(double value, const ValueEncoding& encoding) {
  return encoding.is_score ? std::isinf(value) : value < 0 || value > 2;
}

// Selects the smallest representation. `calls` have distinct stored indices,
// and all other samples have `background` (0 or 2). `haploid` is indexed by
// analysis sample, and is empty unless the file records haploid calls.
SharedValues store_calls(std::vector<Call> calls, double background,
                         std::size_t stored_count, Bits haploid = {});

// Copies the `count` entries of a sparse column, whose `rows` start at `base`.
SharedValues store_sparse(const int* rows, const double* values,
                          std::size_t count, int base,
                          std::size_t stored_count);

// Copies a value for each stored sample, packed if they are all hard calls.
SharedValues store_values(const double* values, std::size_t stored_count);

// A non-owning view of one value per stored sample. Value is double or int, and
// the minimum int is a missing call.
template <class Value>
class DenseValues : public StoredValues {
 public:
  explicit DenseValues(const Value* values) : values_(values) {}

  void decode(const SampleSelection& samples, ValueEncoding encoding,
              GenotypeView& view) const override {
    double* out = view.begin_values(samples.size());
    const double max_value = encoding.is_score ? kMaxDouble : 2;
    const double min_value = encoding.is_score ? -kMaxDouble : 0;
    for (const int stored : samples.stored()) {
      const double value = get_value(stored);
      *out++ = value >= min_value && value <= max_value ? value : NAN;
    }
    view.end_values(encoding);
  }

  void list_invalid(const SampleSelection& samples,
                    const ValueEncoding& encoding,
                    Vector& invalid) const override {
    // Stored order makes memory access sequential.
    for (std::size_t stored = 0; stored < samples.stored_count(); ++stored) {
      if (!is_invalid(get_value(stored), encoding)) continue;
      samples.for_each_index(
          stored, [&](int) { invalid.push_back(get_value(stored)); });
    }
  }

 private:
  static constexpr double kMaxDouble = std::numeric_limits<double>::max();

  double get_value(std::size_t stored) const {
    if constexpr (std::is_integral_v<Value>) {
      if (values_[stored] == std::numeric_limits<Value>::min()) return NAN;
    }
    return values_[stored];
  }

  const Value* values_;
};

}  // namespace locusbayes
