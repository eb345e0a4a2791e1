// PLINK 1 .bed files: variant-major, two bits per genotype.
#include <array>
#include <cmath>
#include <utility>

#include "genotypes/binary_file.h"
#include "genotypes/constants.h"
#include "genotypes/formats.h"
#include "genotypes/stored_values.h"

namespace locusbayes {
namespace {

constexpr std::size_t kHeaderBytes = 3;
constexpr const char* kRemedy =
    " The .bed, .bim and .fam must be complete, and written together.";

class BedFile : public BinaryFile {
 public:
  BedFile(const std::string& path, std::size_t sample_count)
      : BinaryFile(path), sample_count_(sample_count) {
    std::array<char, kHeaderBytes> header{};
    if (size() >= kHeaderBytes) read(0, header.data(), kHeaderBytes);
    if (header[0] != 0x6c || header[1] != 0x1b) {
      throw FileError(
          "It does not start as a PLINK .bed file does. Write it again with "
          "plink --make-bed.");
    }
    if (header[2] != 1) {
      throw FileError(
          "It is not stored variant by variant. Convert it with plink "
          "--make-bed.");
    }
  }

  std::uint64_t get_offset(std::uint64_t variant) const {
    return kHeaderBytes + variant * ((sample_count_ + 3) / 4);
  }

  // `variant` is 0-based.
  void load(std::uint64_t variant, Bits& codes) const {
    codes.resize(count_packed_words(sample_count_));
    std::fill(codes.begin() + sample_count_ / 32, codes.end(), 0);
    read(get_offset(variant), codes.data(), (sample_count_ + 3) / 4);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    for (std::uint64_t& word : codes) word = __builtin_bswap64(word);
#endif
    if (sample_count_ % 4 != 0 &&
        codes[sample_count_ / 32] >> (sample_count_ % 32 * 2) != 0) {
      throw FileError(
          std::string("It holds more samples than the .fam lists.") + kRemedy);
    }
  }

 private:
  std::size_t sample_count_;
};

// A .fam with up to three extra lines implies the same file size, but its last
// sample is then padding, which decodes as two copies at every variant.
void check_last_sample(const BedFile& file, std::size_t sample_count,
                       std::size_t variant_count) {
  constexpr std::size_t kMaxVariants = 200;
  constexpr std::size_t kMaxSamples = 1000;
  const std::size_t other_count =
      std::min((sample_count - 1) / 4 * 4, kMaxSamples);
  bool all_twos = sample_count % 4 != 1 && other_count > 0;
  double log10_probability = 0;
  std::vector<bool> also_all_twos(other_count, true);
  Bits codes;
  const auto has_two = [&](std::size_t sample_index) {
    return (codes[sample_index / 32] >> (sample_index % 32 * 2) & 3) == 0;
  };
  const std::size_t step = variant_count / kMaxVariants + 1;
  for (std::size_t variant = 0; variant < variant_count; variant += step) {
    file.load(variant, codes);
    all_twos = all_twos && has_two(sample_count - 1);
    if (!all_twos) continue;
    int two_count = 0;
    for (std::size_t sample_index = 0; sample_index < other_count;
         ++sample_index) {
      if (has_two(sample_index)) {
        ++two_count;
      } else {
        also_all_twos[sample_index] = false;
      }
    }
    log10_probability += std::log10((two_count + 1.0) / (other_count + 1.0));
  }
  const bool is_unique =
      std::count(also_all_twos.begin(), also_all_twos.end(), true) == 0;
  if (all_twos && is_unique && log10_probability < kPaddingLog10Probability) {
    throw FileError(std::string("It holds fewer samples than the .fam lists.") +
                    kRemedy);
  }
}

}  // namespace

void check_bed(const std::string& path, std::size_t sample_count,
               std::size_t variant_count) {
  const BedFile file(path, sample_count);
  const std::uint64_t expected = file.get_offset(variant_count);
  if (file.size() != expected) {
    throw FileError("It has " + std::to_string(file.size()) + " bytes, but " +
                    std::to_string(sample_count) + " samples in the .fam and " +
                    std::to_string(variant_count) +
                    " variants in the .bim need " + std::to_string(expected) +
                    "." + kRemedy);
  }
  check_last_sample(file, sample_count, variant_count);
}

std::unique_ptr<Reader> open_bed(const ReadOptions& options) {
  auto file = std::make_shared<const BedFile>(options.path,
                                              options.samples->stored_count());
  return make_reader(options.samples, 0, [file, options](int variant) {
    const std::uint64_t index = options.record.at(variant) - 1;
    // Deferred, so that the I/O runs on the worker threads too.
    return defer_decoding([=](auto& samples, auto encoding, auto& view) {
      file->add_path_to_errors([&] { file->load(index, view.scratch()); });
      decode_packed(view.scratch().data(), samples, encoding, view);
    });
  });
}

}  // namespace locusbayes
