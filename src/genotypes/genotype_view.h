// One variant's minor-allele dosages for the samples of an analysis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "base/simd.h"

namespace locusbayes {

// Sample i is bit i % 64 of word i / 64. Padding bits are 0.
using Bits = std::vector<std::uint64_t>;

inline std::size_t count_words(std::size_t sample_count) {
  return (sample_count + 63) / 64;
}

inline bool has_bit(const std::uint64_t* bits, std::size_t sample_index) {
  return (bits[sample_index / 64] >> (sample_index % 64) & 1) != 0;
}

inline void set_bit(std::uint64_t* bits, std::size_t sample_index) {
  bits[sample_index / 64] |= std::uint64_t{1} << (sample_index % 64);
}

// One instruction inside a kernel that dispatch() runs.
LOCUSBAYES_INLINE int count_bits(std::uint64_t word) {
#ifdef __GNUC__
  return __builtin_popcountll(word);
#else
  int count = 0;
  for (; word != 0; word &= word - 1) ++count;
  return count;
#endif
}

// `word` is not 0.
LOCUSBAYES_INLINE int find_lowest_bit(std::uint64_t word) {
#ifdef __GNUC__
  return __builtin_ctzll(word);
#else
  return count_bits(~word & (word - 1));
#endif
}

// Calls visit(sample_index) for each set bit, in ascending order.
template <class Visit>
void for_each_bit(const Bits& bits, Visit visit) {
  const std::size_t words = bits.size();
  const std::uint64_t* data = bits.data();
  for (std::size_t w = 0; w < words; ++w) {
    for (std::uint64_t word = data[w]; word != 0; word &= word - 1) {
      visit(static_cast<int>(w * 64) + find_lowest_bit(word));
    }
  }
}

// One sample's genotype, NaN if it is missing.
struct Call {
  int sample_index;
  double value;

  bool operator<(const Call& other) const {
    return sample_index < other.sample_index;
  }
};

// How to interpret a variant's values.
struct ValueEncoding {
  // A sum over a set, which has no alleles. Otherwise values are copies of an
  // allele from 0 to 2, and a haploid call is 0 or 2.
  bool is_score = false;
  // The analysis samples that are haploid, or null if there are none.
  const std::uint64_t* haploid = nullptr;
  // The mean weight of one allele in a weighted score.
  double unit = 1;
};

// The representation and statistics depend only on the values, so all formats
// give bit-identical results. Reuse one instance per thread.
class GenotypeView {
 public:
  // kCounted keeps the allele that the source counts, even if it is the major.
  enum class Allele { kMinor, kCounted };
  explicit GenotypeView(Allele allele = Allele::kMinor) : allele_(allele) {}

  std::size_t sample_count() const { return sample_count_; }
  std::size_t called() const { return sample_count_ - missing_.size(); }
  // Counts one allele for a haploid call. NaN for a score, or with no calls.
  double maf() const { return maf_; }
  // Likewise counted. For a score, it is the number of carriers.
  double minor_allele_count() const {
    return is_score_ ? static_cast<double>(carrier_count_) : mac_;
  }
  bool is_score() const { return is_score_; }
  // The mean weight of one allele: 1, except in a weighted score.
  double unit() const { return unit_; }
  // Whether the source counts the major allele. A tie counts as minor.
  bool counts_major() const { return counts_major_; }
  // False only under Allele::kCounted.
  bool is_minor_allele() const {
    return !counts_major_ || allele_ == Allele::kMinor;
  }
  // Ascending sample indices, in every representation.
  const std::vector<int>& missing() const { return missing_; }
  // The number of non-zero dosages, in every representation.
  std::size_t carrier_count() const { return carrier_count_; }

  // At most 1 sample in 16 is a carrier. Only then are the next two filled.
  bool is_sparse() const { return form_ == Form::kSparse; }
  const std::vector<int>& carriers() const { return carriers_; }  // Ascending.
  const Vector& carrier_dosages() const { return carrier_dosages_; }

  // Dense hard calls, else null: the samples with one copy or more, and with
  // two. A missing sample has neither bit.
  const std::uint64_t* carrier_bits() const { return plane(calls_.carrier); }
  const std::uint64_t* homozygote_bits() const {
    return plane(calls_.homozygote);
  }
  const std::uint64_t* missing_bits() const { return plane(calls_.missing); }

  // Dense dosages or scores, 0 where missing. Else null.
  const double* dosages() const {
    return form_ == Form::kDosages ? dosages_.data() : nullptr;
  }

  // Calls visit(sample_index, dosage) for non-zero dosages, in ascending order.
  template <class Visit>
  void for_each_carrier(Visit visit) const {
    if (form_ == Form::kSparse) {
      for (std::size_t i = 0; i < carriers_.size(); ++i) {
        visit(carriers_[i], carrier_dosages_[i]);
      }
    } else if (form_ == Form::kHardCalls) {
      for_each_bit(calls_.carrier, [&](int sample_index) {
        visit(sample_index,
              has_bit(calls_.homozygote.data(), sample_index) ? 2.0 : 1.0);
      });
    } else {
      for (std::size_t i = 0; i < sample_count_; ++i) {
        if (dosages_[i] != 0) visit(static_cast<int>(i), dosages_[i]);
      }
    }
  }

  // Writes sample_count() values.
  void write_dosages(double* out, double missing_value) const;

  // Assigns `dosages` to the samples in missing(). The counted allele and maf()
  // remain those of the observed calls.
  void fill_missing(const Vector& dosages);

  // A decoder fills a view through one of three begin/end pairs, with values
  // that count the source's allele.

  struct HardCalls {
    Bits carrier, homozygote, missing;
  };
  // The bit planes are resized but not cleared.
  HardCalls& begin_hard_calls(std::size_t sample_count);
  void end_hard_calls(const ValueEncoding& encoding);

  // The caller writes every sample's value, NaN if it is missing.
  double* begin_values(std::size_t sample_count);
  void end_values(const ValueEncoding& encoding);

  // The caller appends, once each and in any order, the calls that differ from
  // `background` (0 or 2). The cost is proportional to their number.
  std::vector<Call>& begin_list(std::size_t sample_count);
  void end_list(double background, const ValueEncoding& encoding);

  // A reusable buffer for decoders.
  Bits& scratch() { return scratch_; }

 private:
  enum class Form { kSparse, kHardCalls, kDosages };
  struct AlleleCounts;

  const std::uint64_t* plane(const Bits& bits) const {
    return form_ == Form::kHardCalls ? bits.data() : nullptr;
  }
  bool should_be_sparse(std::size_t carriers) const {
    return carriers * 16 <= sample_count_;
  }
  bool update_frequency(const AlleleCounts& counts,
                        const ValueEncoding& encoding);
  void convert_to_sparse();

  Allele allele_;
  Form form_ = Form::kSparse;
  std::size_t sample_count_ = 0;
  std::size_t carrier_count_ = 0;
  double maf_ = 0;
  double mac_ = 0;
  double unit_ = 1;
  bool is_score_ = false;
  bool counts_major_ = false;
  std::vector<int> missing_;
  std::vector<int> carriers_;
  Vector carrier_dosages_;
  HardCalls calls_;
  Vector dosages_;
  std::vector<Call> listed_;
  Bits scratch_;
};

}  // namespace locusbayes
