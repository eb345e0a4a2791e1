#include "genotypes/stored_values.h"

#include <algorithm>
#include <utility>

#include "io/file_error.h"

#ifdef LOCUSBAYES_AVX2
#include <immintrin.h>
#endif

namespace locusbayes {
namespace {

using Word = std::uint64_t;
using HardCalls = GenotypeView::HardCalls;
constexpr Word kLowBits = 0x5555555555555555;

Word get_code(const Word* codes, std::size_t stored) {
  return codes[stored / 32] >> (stored % 32 * 2) & 3;
}

// Sets word `w` of each plane from the low and high bits of 64 codes.
LOCUSBAYES_INLINE void set_word(HardCalls& calls, std::size_t w, Word low,
                                Word high) {
  calls.carrier[w] = ~low;
  calls.homozygote[w] = ~low & ~high;
  calls.missing[w] = low & ~high;
}

// For the identity selection: moves each word's even bits to its lower half and
// its odd bits to its upper half, by swapping fields of doubling width.
struct SplitCodes {
  const Word* codes;
  HardCalls& calls;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    constexpr Word kFields[] = {0x2222222222222222, 0x0c0c0c0c0c0c0c0c,
                                0x00f000f000f000f0, 0x0000ff000000ff00,
                                0x00000000ffff0000};
    constexpr Word kLowerHalf = 0xffffffff;
    const std::size_t words = calls.carrier.size();
    for (std::size_t w = 0; w < words; w += 2) {
      Word split[4];
      LOCUSBAYES_UNROLL
      for (std::size_t lane = 0; lane < 4; lane += kLanes<V>) {
        typename BitsOf<V>::Type x;
        std::memcpy(&x, codes + 2 * w + lane, sizeof x);
        LOCUSBAYES_UNROLL
        for (int step = 0; step < 5; ++step) {
          const auto swapped = (x ^ (x >> (1 << step))) & kFields[step];
          x ^= swapped ^ (swapped << (1 << step));
        }
        std::memcpy(split + lane, &x, sizeof x);
      }
      for (std::size_t i = 0; i < 2 && w + i < words; ++i) {
        const Word a = split[2 * i], b = split[2 * i + 1];
        set_word(calls, w + i, (a & kLowerHalf) | b << 32,
                 a >> 32 | (b & ~kLowerHalf));
      }
    }
  }
};

#ifdef LOCUSBAYES_AVX2
// Fetches eight samples' codes at once, and shifts each into a sign bit.
__attribute__((target("avx2"))) void gather_words_avx2(const Word* codes,
                                                       const int* stored,
                                                       std::size_t words,
                                                       HardCalls& calls) {
  const __m256i fifteen = _mm256_set1_epi32(15);
  for (std::size_t w = 0; w < words; ++w) {
    Word low = 0, high = 0;
    LOCUSBAYES_UNROLL
    for (int i = 0; i < 64; i += 8) {
      const __m256i index = _mm256_loadu_si256(
          reinterpret_cast<const __m256i*>(stored + w * 64 + i));
      const __m256i above = _mm256_andnot_si256(index, fifteen);
      const __m256i x = _mm256_sllv_epi32(
          _mm256_i32gather_epi32(reinterpret_cast<const int*>(codes),
                                 _mm256_srli_epi32(index, 4), 4),
          _mm256_add_epi32(above, above));
      const Word highs = _mm256_movemask_ps(_mm256_castsi256_ps(x));
      const Word lows =
          _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_add_epi32(x, x)));
      high |= highs << i;
      low |= lows << i;
    }
    set_word(calls, w, low, high);
  }
}
#endif

// For a common variant: looks up each sample's code.
void gather_codes(const Word* codes, const SampleSelection& samples,
                  HardCalls& calls) {
  const std::vector<int>& stored = samples.stored();
  std::size_t w = 0;
#ifdef LOCUSBAYES_AVX2
  if (detect_instruction_set() == InstructionSet::kAvx2) {
    w = stored.size() / 64;
    gather_words_avx2(codes, stored.data(), w, calls);
  }
#endif
  for (; w < calls.carrier.size(); ++w) {
    Word low = 0, high = 0;
    for (std::size_t i = std::min(stored.size(), w * 64 + 64); i-- > w * 64;) {
      const Word code = get_code(codes, stored[i]);
      low = low * 2 + (code & 1);
      high = high * 2 + (code >> 1);
    }
    set_word(calls, w, low, high);
  }
}

// For a rare variant: fills the planes with the code that `background_word`
// repeats, then updates the samples that differ.
void scatter_codes(const Word* codes, Word background_word,
                   const SampleSelection& samples, HardCalls& calls) {
  std::fill(calls.carrier.begin(), calls.carrier.end(), ~background_word);
  std::fill(calls.homozygote.begin(), calls.homozygote.end(), ~background_word);
  std::fill(calls.missing.begin(), calls.missing.end(), 0);
  const std::size_t stored_count = samples.stored_count();
  for (std::size_t w = 0; w < count_packed_words(stored_count); w += 4) {
    if (((codes[w] ^ background_word) | (codes[w + 1] ^ background_word) |
         (codes[w + 2] ^ background_word) | (codes[w + 3] ^ background_word)) ==
        0) {
      continue;
    }
    for (std::size_t pair = w; pair < w + 4; pair += 2) {
      const Word a = codes[pair] ^ background_word,
                 b = codes[pair + 1] ^ background_word;
      // The even bits mark the first word's samples, the odd the second's.
      Word differences = ((a | a >> 1) & kLowBits) | ((b | b << 1) & ~kLowBits);
      for (; differences != 0; differences &= differences - 1) {
        const int bit = find_lowest_bit(differences);
        const std::size_t stored = (pair + bit % 2) * 32 + bit / 2;
        if (stored >= stored_count) continue;
        const Word code = get_code(codes, stored);
        samples.for_each_index(stored, [&](std::size_t sample_index) {
          const std::size_t index = sample_index / 64,
                            shift = sample_index % 64;
          calls.carrier[index] ^= ((code ^ background_word) & 1) << shift;
          calls.homozygote[index] ^= Word{(code == 0) != (background_word == 0)}
                                     << shift;
          calls.missing[index] ^= Word{code == 1} << shift;
        });
      }
    }
  }
}

// Estimates from 32 words whether nearly all samples have the code that
// `background_word` repeats. It affects only speed.
bool is_mostly_background(const Word* codes, Word background_word,
                          std::size_t stored_count) {
  constexpr std::size_t kSampledWords = 32;
  const std::size_t words = stored_count / 32;
  if (words < kSampledWords) return false;
  int differences = 0;
  for (std::size_t i = 0; i < kSampledWords && differences < 24; ++i) {
    const Word x = codes[i * (words / kSampledWords)] ^ background_word;
    if (x != 0) differences += count_bits((x | x >> 1) & kLowBits);
  }
  return differences < 24;
}

// The .bed code of a hard call, or at least 4 for any other value. Branchless,
// because a common variant's values defeat branch prediction.
Word encode_value(double value) {
  const Word one = value == 1, none = value == 0, two = value == 2;
  const Word missing = std::isnan(value);
  return (none | missing) + 2 * (none | one) +
         4 * (1 ^ (none | one | two | missing));
}

std::shared_ptr<StoredValues> store_packed(std::vector<Word> codes) {
  const std::size_t bytes = codes.size() * sizeof(Word);
  auto decode = [codes = std::move(codes)](auto& samples, auto encoding,
                                           auto& view) {
    decode_packed(codes.data(), samples, encoding, view);
  };
  return defer_decoding(std::move(decode), bytes);
}

// The base class points into the vector's buffer, which a move preserves.
class CopiedValues : public DenseValues<double> {
 public:
  explicit CopiedValues(Vector values)
      : DenseValues(values.data()), copy_(std::move(values)) {}

  std::size_t bytes() const override { return copy_.size() * sizeof(double); }

 private:
  Vector copy_;
};

class SparseValues : public StoredValues {
 public:
  SparseValues(std::vector<Call> calls, double background)
      : calls_(std::move(calls)), background_(background) {}

  void decode(const SampleSelection& samples, ValueEncoding encoding,
              GenotypeView& view) const override {
    std::vector<Call>& listed = view.begin_list(samples.size());
    for (const Call& call : calls_) {
      const double value = is_invalid(call.value, encoding) ? NAN : call.value;
      samples.for_each_index(call.sample_index, [&](int sample_index) {
        listed.push_back({sample_index, value});
      });
    }
    view.end_list(background_, encoding);
  }
  void list_invalid(const SampleSelection& samples,
                    const ValueEncoding& encoding,
                    Vector& invalid) const override {
    for (const Call& call : calls_) {
      if (!is_invalid(call.value, encoding)) continue;
      samples.for_each_index(call.sample_index,
                             [&](int) { invalid.push_back(call.value); });
    }
  }
  std::size_t bytes() const override { return calls_.size() * sizeof(Call); }

 private:
  std::vector<Call> calls_;
  double background_;
};

}  // namespace

void decode_packed(const Word* codes, const SampleSelection& samples,
                   const ValueEncoding& encoding, GenotypeView& view) {
  HardCalls& calls = view.begin_hard_calls(samples.size());
  if (samples.is_identity()) {
    SplitCodes split{codes, calls};
    dispatch(split);
  } else if (is_mostly_background(codes, ~Word{0}, samples.stored_count())) {
    scatter_codes(codes, ~Word{0}, samples, calls);
  } else if (is_mostly_background(codes, 0, samples.stored_count())) {
    scatter_codes(codes, 0, samples, calls);
  } else {
    gather_codes(codes, samples, calls);
  }
  view.end_hard_calls(encoding);
}

SharedValues store_calls(std::vector<Call> calls, double background,
                         std::size_t stored_count, Bits haploid) {
  const auto is_hard_call = [](const Call& call) {
    return encode_value(call.value) < 4;
  };
  std::shared_ptr<StoredValues> values;
  if (calls.size() * 64 > stored_count &&
      std::all_of(calls.begin(), calls.end(), is_hard_call)) {
    const Word code = encode_value(background);
    std::vector<Word> codes(count_packed_words(stored_count), code * kLowBits);
    for (const auto [stored, value] : calls) {
      codes[stored / 32] ^= (encode_value(value) ^ code) << (stored % 32 * 2);
    }
    values = store_packed(std::move(codes));
  } else {
    values = std::make_shared<SparseValues>(std::move(calls), background);
  }
  values->haploid = std::move(haploid);
  return values;
}

SharedValues store_sparse(const int* rows, const double* values,
                          std::size_t count, int base,
                          std::size_t stored_count) {
  std::vector<Call> calls;
  for (std::size_t i = 0; i < count; ++i) {
    if (rows[i] < base ||
        static_cast<std::size_t>(rows[i] - base) >= stored_count) {
      throw FileError("A sparse column has row index " +
                      std::to_string(rows[i]) + ", but " +
                      std::to_string(stored_count) + " rows.");
    }
    if (values[i] != 0) calls.push_back({rows[i] - base, values[i]});
  }
  return store_calls(std::move(calls), 0, stored_count);
}

SharedValues store_values(const double* values, std::size_t stored_count) {
  std::vector<Word> codes(count_packed_words(stored_count));
  for (std::size_t first = 0; first < stored_count; first += 32) {
    Word word = 0, all_codes = 0;
    for (std::size_t i = std::min(first + 32, stored_count); i-- > first;) {
      const Word code = encode_value(values[i]);
      word = word * 4 + code;
      all_codes |= code;
    }
    if (all_codes >= 4) {
      return std::make_shared<CopiedValues>(
          Vector(values, values + stored_count));
    }
    codes[first / 32] = word;
  }
  return store_packed(std::move(codes));
}

}  // namespace locusbayes
