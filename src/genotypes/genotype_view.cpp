#include "genotypes/genotype_view.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace locusbayes {

// The sums behind an allele frequency. With g the values of the n samples who
// were called, of which those in H are haploid,
//   frequency = (sum of g - sum over H of g / 2) / (2 n - |H|).
struct GenotypeView::AlleleCounts {
  double called = 0;
  double haploid_called = 0;
  double integer_copies = 0;
  // Other values, summed by sample index modulo 4 in every representation, so
  // that rounding is identical.
  std::array<double, 4> fractions{};
  double haploid_twos = 0;
  double haploid_others = 0;

  void add_haploid(double value) {
    if (std::isnan(value)) return;
    ++haploid_called;
    if (value == 2) {
      ++haploid_twos;
    } else {
      haploid_others += value;
    }
  }
  double alleles() const { return 2 * called - haploid_called; }
  double copies() const {
    return integer_copies - haploid_twos - haploid_others / 2 +
           ((fractions[0] + fractions[1]) + (fractions[2] + fractions[3]));
  }
};

namespace {

// Counts the bits of each plane, among the samples in `mask` unless it is null.
struct CountCalls {
  const GenotypeView::HardCalls& calls;
  const std::uint64_t* mask;
  std::size_t carriers = 0, homozygotes = 0, missing = 0, masked = 0;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    std::size_t c = 0, h = 0, m = 0, k = 0;
    const std::size_t words = calls.carrier.size();
    for (std::size_t w = 0; w < words; ++w) {
      std::uint64_t keep = ~std::uint64_t{0};
      if (mask != nullptr) k += count_bits(keep = mask[w]);
      c += count_bits(calls.carrier[w] & keep);
      h += count_bits(calls.homozygote[w] & keep);
      m += count_bits(calls.missing[w] & keep);
    }
    carriers = c;
    homozygotes = h;
    missing = m;
    masked = k;
  }
};

// Marks the values that are not 0, that are 2 and that are missing, and sums
// those that are neither 2 nor missing.
struct ClassifyValues {
  const double* values;
  std::size_t sample_count;
  GenotypeView::HardCalls& calls;
  std::array<double, 4> sums{};
  bool is_integral = true;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    using Mask = typename BitsOf<V>::Type;
    constexpr std::size_t kWidth = kLanes<V>;
    constexpr std::size_t kSums = 4 / kWidth;
    std::uint64_t lanes[kWidth];
    for (std::size_t i = 0; i < kWidth; ++i) lanes[i] = std::uint64_t{1} << i;
    V sum[kSums] = {};
    Mask other{};
    for (std::size_t w = 0; w < count_words(sample_count); ++w) {
      Mask bit, carrier{}, two{}, missing{};
      copy_bits(bit, lanes);
      for (std::size_t i = 0; i < 64; i += 4) {
        LOCUSBAYES_UNROLL
        for (std::size_t u = 0; u < kSums; ++u) {
          V x;
          load(x, values + w * 64 + i + u * kWidth);
          const auto is_called = x > -HUGE_VAL;
          missing |= is_called ? Mask{} : bit;
          x = is_called ? x : V{};
          carrier |= x != 0 ? bit : Mask{};
          two |= x == 2 ? bit : Mask{};
          x = x == 2 ? V{} : x;
          sum[u] += x;
          other |= (x == 1 ? V{} : x) != 0 ? bit : Mask{};
          bit <<= kWidth;
        }
      }
      calls.carrier[w] = merge_lanes<kWidth>(carrier);
      calls.homozygote[w] = merge_lanes<kWidth>(two);
      calls.missing[w] = merge_lanes<kWidth>(missing);
    }
    copy_bits(sums, sum);
    is_integral = merge_lanes<kWidth>(other) == 0;
  }

  template <std::size_t kWidth, class Mask>
  static LOCUSBAYES_INLINE std::uint64_t merge_lanes(const Mask& mask) {
    std::uint64_t lanes[kWidth];
    copy_bits(lanes, mask);
    std::uint64_t word = 0;
    for (const std::uint64_t lane : lanes) word |= lane;
    return word;
  }
};

void clear_padding_bits(GenotypeView::HardCalls& calls,
                        std::size_t sample_count) {
  if (sample_count % 64 == 0) return;
  for (Bits* bits : {&calls.carrier, &calls.homozygote, &calls.missing}) {
    bits->back() &= (std::uint64_t{1} << sample_count % 64) - 1;
  }
}

void count_other_allele(GenotypeView::HardCalls& calls,
                        std::size_t sample_count) {
  std::uint64_t* carrier = calls.carrier.data();
  std::uint64_t* homozygote = calls.homozygote.data();
  const std::uint64_t* missing = calls.missing.data();
  for (std::size_t w = 0; w < count_words(sample_count); ++w) {
    const std::uint64_t had_none = ~(carrier[w] | missing[w]);
    carrier[w] = ~(homozygote[w] | missing[w]);
    homozygote[w] = had_none;
  }
  clear_padding_bits(calls, sample_count);
}

}  // namespace

// Sets the frequency, and returns whether to count the other allele.
bool GenotypeView::update_frequency(const AlleleCounts& counts,
                                    const ValueEncoding& encoding) {
  const double copies = counts.copies();
  const double others = counts.alleles() - copies;
  is_score_ = encoding.is_score;
  unit_ = encoding.unit;
  counts_major_ = !is_score_ && others < copies;
  mac_ = std::min(copies, others);
  // One division, so that 2 in 200 is exactly the cut-off 0.01.
  maf_ = is_score_ || counts.called == 0 ? NAN : mac_ / counts.alleles();
  return counts_major_ && allele_ == Allele::kMinor;
}

// Converts a dense representation to the sparse one if should_be_sparse().
void GenotypeView::convert_to_sparse() {
  carriers_.clear();
  carrier_dosages_.clear();
  if (!should_be_sparse(carrier_count_)) return;
  for_each_carrier([this](int sample_index, double dosage) {
    carriers_.push_back(sample_index);
    carrier_dosages_.push_back(dosage);
  });
  form_ = Form::kSparse;
}

GenotypeView::HardCalls& GenotypeView::begin_hard_calls(
    std::size_t sample_count) {
  sample_count_ = sample_count;
  for (Bits* bits : {&calls_.carrier, &calls_.homozygote, &calls_.missing}) {
    bits->resize(count_words(sample_count));
  }
  return calls_;
}

void GenotypeView::end_hard_calls(const ValueEncoding& encoding) {
  clear_padding_bits(calls_, sample_count_);
  CountCalls all{calls_, nullptr};
  dispatch(all);
  AlleleCounts counts;
  counts.called = sample_count_ - all.missing;
  counts.integer_copies = all.carriers + all.homozygotes;
  if (encoding.haploid != nullptr) {
    CountCalls haploid{calls_, encoding.haploid};
    dispatch(haploid);
    counts.haploid_called = haploid.masked - haploid.missing;
    counts.haploid_twos = haploid.homozygotes;
    counts.haploid_others = haploid.carriers - haploid.homozygotes;
  }
  carrier_count_ = all.carriers;
  if (update_frequency(counts, encoding)) {
    count_other_allele(calls_, sample_count_);
    carrier_count_ = sample_count_ - all.missing - all.homozygotes;
  }
  missing_.clear();
  if (all.missing > 0) {
    for_each_bit(calls_.missing, [this](int i) { missing_.push_back(i); });
  }
  form_ = Form::kHardCalls;
  if (is_score_ && !should_be_sparse(carrier_count_)) {
    dosages_.assign(count_words(sample_count_) * 64, 0);
    write_dosages(dosages_.data(), 0);
    form_ = Form::kDosages;
  }
  convert_to_sparse();
}

double* GenotypeView::begin_values(std::size_t sample_count) {
  begin_hard_calls(sample_count);
  dosages_.resize(count_words(sample_count) * 64);
  std::fill(dosages_.begin() + sample_count, dosages_.end(), 0.0);
  return dosages_.data();
}

void GenotypeView::end_values(const ValueEncoding& encoding) {
  ClassifyValues classes{dosages_.data(), sample_count_, calls_};
  dispatch(classes);
  if (classes.is_integral) return end_hard_calls(encoding);

  CountCalls all{calls_, nullptr};
  dispatch(all);
  AlleleCounts counts;
  counts.called = sample_count_ - all.missing;
  counts.integer_copies = 2.0 * all.homozygotes;
  counts.fractions = classes.sums;
  for (std::size_t i = 0; encoding.haploid != nullptr && i < sample_count_;
       ++i) {
    if (has_bit(encoding.haploid, i)) counts.add_haploid(dosages_[i]);
  }
  carrier_count_ = all.carriers;
  if (update_frequency(counts, encoding)) {
    for (std::size_t i = 0; i < sample_count_; ++i)
      dosages_[i] = 2 - dosages_[i];
    carrier_count_ = sample_count_ - all.missing - all.homozygotes;
  }
  missing_.clear();
  for_each_bit(calls_.missing, [this](int sample_index) {
    missing_.push_back(sample_index);
    dosages_[sample_index] = 0;
  });
  form_ = Form::kDosages;
  convert_to_sparse();
}

std::vector<Call>& GenotypeView::begin_list(std::size_t sample_count) {
  sample_count_ = sample_count;
  listed_.clear();
  return listed_;
}

void GenotypeView::end_list(double background, const ValueEncoding& encoding) {
  if (!should_be_sparse(listed_.size()) || encoding.haploid != nullptr ||
      (background != 0 && (allele_ == Allele::kCounted || encoding.is_score))) {
    std::fill_n(begin_values(sample_count_), sample_count_, background);
    for (const Call& call : listed_) dosages_[call.sample_index] = call.value;
    return end_values(encoding);
  }
  if (!std::is_sorted(listed_.begin(), listed_.end())) {
    std::sort(listed_.begin(), listed_.end());
  }
  missing_.clear();
  carriers_.clear();
  carrier_dosages_.clear();
  AlleleCounts counts;
  counts.integer_copies = background * (sample_count_ - listed_.size());
  for (const auto [sample_index, value] : listed_) {
    if (std::isnan(value)) {
      missing_.push_back(sample_index);
      continue;
    }
    (value == 2 ? counts.integer_copies : counts.fractions[sample_index % 4]) +=
        value;
    if (value == background) continue;
    // The list is sparse, so the background is the major allele.
    carriers_.push_back(sample_index);
    carrier_dosages_.push_back(background == 0 ? value : 2 - value);
  }
  counts.called = called();
  update_frequency(counts, encoding);
  carrier_count_ = carriers_.size();
  form_ = Form::kSparse;
}

void GenotypeView::fill_missing(const Vector& dosages) {
  Vector values(sample_count_);
  write_dosages(values.data(), 0);
  for (std::size_t i = 0; i < missing_.size(); ++i) {
    values[missing_[i]] = dosages[i];
  }
  const double maf = maf_;
  const double mac = mac_;
  const bool counts_major = counts_major_;
  const Allele allele = std::exchange(allele_, Allele::kCounted);
  std::copy(values.begin(), values.end(), begin_values(sample_count_));
  end_values({is_score_, nullptr, unit_});
  allele_ = allele;
  maf_ = maf;
  mac_ = mac;
  counts_major_ = counts_major;
}

void GenotypeView::write_dosages(double* out, double missing_value) const {
  if (form_ == Form::kDosages) {
    std::copy_n(dosages_.data(), sample_count_, out);
  } else {
    std::fill_n(out, sample_count_, 0.0);
    for_each_carrier(
        [out](int sample_index, double dosage) { out[sample_index] = dosage; });
  }
  for (const int sample_index : missing_) out[sample_index] = missing_value;
}

}  // namespace locusbayes
