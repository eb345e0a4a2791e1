// BGEN 1.2 and 1.3 files (layout 2), with zlib, Zstandard or no compression.
// The format is specified at https://www.well.ox.ac.uk/~gav/bgen_format/spec/.
#include <zlib.h>

#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "genotypes/binary_file.h"
#include "genotypes/formats.h"
#include "io/zstd_decoder.h"

namespace locusbayes {
namespace {

using Byte = unsigned char;
constexpr std::uint64_t kMaxAlleles = 1001;
constexpr std::uint64_t kMaxBlockBytes = std::uint64_t{1} << 28;
constexpr const char* kConvertHint =
    " Convert it with: plink2 --bgen FILE ref-unknown --sample FILE.sample "
    "--make-pgen";

void require_valid(bool is_valid) {
  if (is_valid) return;
  throw FileError("It is damaged or cut off. Copy or write it again.");
}

std::uint64_t read_little_endian(const Byte* bytes, int width) {
  std::uint64_t value = 0;
  for (int i = 0; i < width; ++i) value |= std::uint64_t{bytes[i]} << (8 * i);
  return value;
}

// A buffered sequential reader of fields.
class Cursor {
 public:
  Cursor(const BinaryFile& file, std::uint64_t offset)
      : file_(file), offset_(offset) {}

  std::uint64_t offset() const { return offset_; }
  void skip(std::uint64_t bytes) {
    require_valid(offset_ + bytes <= file_.size());
    offset_ += bytes;
  }
  std::uint64_t read_integer(int width) {
    return read_little_endian(read_bytes(width), width);
  }

  // Reads a string with a length prefix of `width` bytes.
  std::string read_string(int width) {
    const std::uint64_t size = read_integer(width);
    std::string text(reinterpret_cast<const char*>(read_bytes(size)), size);
    require_valid(text.find('\0') == std::string::npos);
    return text;
  }

 private:
  const Byte* read_bytes(std::uint64_t bytes) {
    constexpr std::uint64_t kBufferBytes = 1024;
    const std::uint64_t from = offset_;
    require_valid(bytes <= kMaxBlockBytes);
    skip(bytes);
    if (buffer_.empty() || offset_ > start_ + buffer_.size()) {
      start_ = from;
      buffer_.resize(
          std::min(std::max(bytes, kBufferBytes), file_.size() - from));
      file_.read(from, buffer_.data(), buffer_.size());
    }
    return buffer_.data() + (from - start_);
  }

  const BinaryFile& file_;
  std::uint64_t offset_;
  std::uint64_t start_ = 0;
  std::vector<Byte> buffer_;
};

struct BgenFile : BinaryFile {
  explicit BgenFile(const std::string& path) : BinaryFile(path) {
    constexpr std::uint64_t kMagic = 0x6e656762;  // "bgen"
    constexpr const char* kNotBgen =
        "It does not start as a BGEN file does. Check that it is one.";
    if (size() < 24) throw FileError(kNotBgen);
    Cursor cursor(*this, 0);
    first_variant = cursor.read_integer(4) + 4;
    const std::uint64_t header_bytes = cursor.read_integer(4);
    variant_count = cursor.read_integer(4);
    sample_count = cursor.read_integer(4);
    const std::uint64_t magic = cursor.read_integer(4);
    if (magic != kMagic && magic != 0) throw FileError(kNotBgen);
    require_valid(header_bytes >= 20 && sample_count < (1U << 31));
    cursor.skip(header_bytes - 20);
    const std::uint64_t flags = cursor.read_integer(4);
    require_valid(cursor.offset() <= first_variant && first_variant <= size());
    if ((flags >> 2 & 15) != 2) {
      throw FileError(
          std::string("It is not BGEN 1.2 or 1.3, but 1.1 or another layout.") +
          kConvertHint);
    }
    require_valid((flags & 3) != 3);
    is_compressed = (flags & 3) != 0;
    if ((flags & 3) == 2 && !zstd.emplace().is_loaded()) {
      throw FileError(
          std::string(
              "It is compressed with Zstandard, and the shared library libzstd "
              "cannot be loaded. Install zstd, and if needed set the "
              "environment variable LOCUSBAYES_ZSTD_LIBRARY to the library's "
              "path. Otherwise the file needs another format.") +
          kConvertHint);
    }
    if (flags >> 31 != 0) ids_offset = cursor.offset();
  }

  // Loads the probability block at `offset` into `buffer`, with 8 readable
  // bytes of padding, and returns its size.
  std::size_t load(std::uint64_t offset, Bits& buffer) const {
    Byte sizes[8];
    read(offset, sizes, sizeof sizes);
    const std::uint64_t stored = read_little_endian(sizes, 4);
    const std::uint64_t block_bytes =
        is_compressed ? read_little_endian(sizes + 4, 4) : stored;
    // The highest compression ratios of Zstandard and of Deflate.
    require_valid(stored >= 4 && offset + 4 + stored <= size() &&
                  block_bytes <= stored * (zstd ? 32768 : 1032));
    if (std::max(block_bytes, stored) > kMaxBlockBytes) {
      throw FileError(std::string("A variant passes the limit of 256 MB.") +
                      kConvertHint);
    }
    const std::size_t block_words = block_bytes / 8 + 2;
    buffer.resize(block_words + stored / 8 + 1);
    if (!is_compressed) {
      read(offset + 4, buffer.data(), block_bytes);
      return block_bytes;
    }
    read(offset + 8, &buffer[block_words], stored - 4);
    require_valid(decompress(&buffer[block_words], stored - 4, buffer.data(),
                             block_bytes));
    return block_bytes;
  }

  bool decompress(const void* input, std::size_t input_size, void* output,
                  std::size_t output_size) const {
    if (zstd) return zstd->decompress(input, input_size, output, output_size);
    uLongf inflated = output_size;
    return uncompress(static_cast<Byte*>(output), &inflated,
                      static_cast<const Byte*>(input), input_size) == Z_OK &&
           inflated == output_size;
  }

  std::uint64_t first_variant, variant_count, sample_count;
  std::uint64_t ids_offset = 0;  // 0 if the file has no sample IDs.
  bool is_compressed;
  std::optional<ZstdDecoder> zstd;
};

// One variant's probabilities, as integers of `bits_` bits. Each group sums to
// 2^bits - 1, and its last value is implicit.
class Probabilities {
 public:
  Probabilities(const Byte* block, std::size_t size, std::size_t sample_count) {
    require_valid(size >= 10 + sample_count &&
                  read_little_endian(block, 4) == sample_count);
    allele_count_ = read_little_endian(block + 4, 2);
    ploidy_ = block + 8;
    is_phased_ = block[8 + sample_count] != 0;
    bits_ = block[9 + sample_count];
    values_ = block + 10 + sample_count;
    require_valid(allele_count_ >= 2 && allele_count_ <= kMaxAlleles &&
                  bits_ >= 1 && bits_ <= 32);
    scale_ = (std::uint64_t{1} << bits_) - 1;
    counts_[1] = allele_count_ - 1;
    counts_[2] = is_phased_ ? 2 * (allele_count_ - 1)
                            : allele_count_ * (allele_count_ + 1) / 2 - 1;
    // Eight samples at a time: the top bit of each byte marks a missing call.
    std::size_t diploid = 0;
    while (diploid + 8 <= sample_count) {
      std::uint64_t ploidy_bytes = 0;
      std::memcpy(&ploidy_bytes, ploidy_ + diploid, sizeof ploidy_bytes);
      if ((ploidy_bytes & 0x7f7f7f7f7f7f7f7f) != 0x0202020202020202) break;
      diploid += 8;
    }
    std::uint64_t count = diploid * counts_[2];
    has_fixed_width_ =
        allele_count_ == 2 && !is_phased_ && (bits_ == 8 || bits_ == 16);
    for (std::size_t i = diploid; i < sample_count; ++i) {
      if (ploidy(i) > 2) {
        throw FileError(
            "It has samples with more than two copies of a chromosome. Write "
            "it as a VCF with: qctool -g FILE -og FILE.vcf");
      }
      count += counts_[ploidy(i)];
      has_fixed_width_ = has_fixed_width_ && ploidy(i) == 2;
    }
    require_valid((count * bits_ + 7) / 8 <= size - 10 - sample_count);
  }

  // Writes the expected copies of `allele` (from 0) on a diploid scale, or NaN.
  // Returns the haploid samples, or an empty bit set if there are none.
  Bits write_dosages(std::size_t allele, const SampleSelection& samples,
                     double* out) {
    require_valid(allele < allele_count_);
    Bits haploid;
    if (has_fixed_width_ && allele == 0) {
      bits_ == 8 ? write_fixed_width<1>(samples, out)
                 : write_fixed_width<2>(samples, out);
      return haploid;
    }
    for (std::size_t stored = 0; stored < samples.stored_count(); ++stored) {
      const double dosage = next_dosage(stored, allele);
      samples.for_each_index(stored, [&](int i) { out[i] = dosage; });
      if (ploidy(stored) != 1) continue;
      haploid.resize(count_words(samples.size()));
      samples.for_each_index(stored,
                             [&](int i) { set_bit(haploid.data(), i); });
    }
    return haploid;
  }

 private:
  int ploidy(std::size_t sample_index) const {
    return ploidy_[sample_index] & 63;
  }

  // Every sample has two byte-aligned values, which allows random access.
  template <int kBytes>
  void write_fixed_width(const SampleSelection& samples, double* out) const {
    const double scale = scale_;
    bool is_valid = true;
    for (const std::size_t stored : samples.stored()) {
      const Byte* pair = values_ + stored * 2 * kBytes;
      const int first = read_little_endian(pair, kBytes);
      const int heterozygous = read_little_endian(pair + kBytes, kBytes);
      const bool is_missing = ploidy_[stored] >= 128;
      is_valid &= is_missing || first + heterozygous < 1 << (8 * kBytes);
      *out++ = is_missing ? NAN : (2 * first + heterozygous) / scale;
    }
    require_valid(is_valid);
  }

  // Must be called for each sample in stored order.
  double next_dosage(std::size_t sample_index, std::size_t allele) {
    const int copies = ploidy(sample_index);
    if (copies == 0 || ploidy_[sample_index] >= 128) {
      next_ += counts_[copies];
      return NAN;
    }
    std::uint64_t sum = 0;
    if (copies == 1) {
      sum = 2 * next_haplotype(allele);
    } else if (is_phased_) {
      sum = next_haplotype(allele);
      sum += next_haplotype(allele);
    } else {
      sum = next_genotype(allele);
    }
    return static_cast<double>(sum) / static_cast<double>(scale_);
  }

  std::uint64_t next_value() {
    if (bits_ == 8) return values_[next_++];
    if (bits_ == 16) return read_little_endian(values_ + 2 * next_++, 2);
    const std::uint64_t bit = bits_ * next_++;
    return read_little_endian(values_ + bit / 8, 5) >> bit % 8 & scale_;
  }

  std::uint64_t get_remainder(std::uint64_t total) const {
    require_valid(total <= scale_);
    return scale_ - total;
  }

  std::uint64_t next_haplotype(std::size_t allele) {
    std::uint64_t total = 0, selected = 0;
    for (std::size_t a = 0; a < allele_count_; ++a) {
      const std::uint64_t value =
          a + 1 < allele_count_ ? next_value() : get_remainder(total);
      total += value;
      if (a == allele) selected = value;
    }
    return selected;
  }

  // Genotypes come in the order 0/0, 0/1, 1/1, 0/2, 1/2, 2/2 and so on.
  std::uint64_t next_genotype(std::size_t allele) {
    std::uint64_t total = 0, sum = 0;
    for (std::size_t b = 0; b < allele_count_; ++b) {
      for (std::size_t a = 0; a <= b; ++a) {
        const std::uint64_t value =
            a + 1 < allele_count_ ? next_value() : get_remainder(total);
        total += value;
        sum += value * ((a == allele) + (b == allele));
      }
    }
    return sum;
  }

  const Byte* ploidy_;
  const Byte* values_;
  std::size_t allele_count_;
  std::uint64_t bits_, scale_;
  std::uint64_t counts_[3] = {};  // The values stored, by ploidy.
  std::uint64_t next_ = 0;
  bool is_phased_;
  bool has_fixed_width_;  // Two alleles, diploid, unphased, and 8 or 16 bits.
};

void decode_variant(const BgenFile& file, std::uint64_t offset,
                    std::size_t allele, const SampleSelection& samples,
                    ValueEncoding encoding, GenotypeView& view) {
  const std::size_t size = file.load(offset, view.scratch());
  Probabilities block(reinterpret_cast<const Byte*>(view.scratch().data()),
                      size, samples.stored_count());
  const Bits haploid =
      block.write_dosages(allele, samples, view.begin_values(samples.size()));
  if (!haploid.empty()) encoding.haploid = haploid.data();
  view.end_values(encoding);
}

// With two alleles the first is counted, as in a .bed. With more, each after
// the first is a variant, as in a VCF.
void add_variant(Cursor& cursor, VariantTable& table) {
  const std::string variant_id = cursor.read_string(2),
                    rsid = cursor.read_string(2);
  const std::string& id = rsid.empty() || rsid == "." ? variant_id : rsid;
  const std::string chr = cursor.read_string(2);
  const double pos = cursor.read_integer(4);
  std::vector<std::string> alleles(cursor.read_integer(2));
  require_valid(alleles.size() >= 2 && alleles.size() <= kMaxAlleles);
  for (std::string& allele : alleles) allele = cursor.read_string(4);
  for (std::size_t a = 1; a < alleles.size(); ++a) {
    const std::size_t counted = alleles.size() == 2 ? 0 : a;
    table.add(id, chr, pos, alleles[counted], alleles[counted == 0 ? 1 : 0]);
    table.record.push_back(cursor.offset());
    table.allele.push_back(counted);
  }
  cursor.skip(cursor.read_integer(4));
}

}  // namespace

BgenIndex index_bgen(const std::string& path,
                     const CheckInterrupt& check_interrupt) {
  const BgenFile file(path);
  BgenIndex index;
  index.sample_count = file.sample_count;
  if (file.ids_offset != 0) {
    Cursor cursor(file, file.ids_offset + 4);
    require_valid(cursor.read_integer(4) == file.sample_count);
    for (std::uint64_t i = 0; i < file.sample_count; ++i) {
      index.samples.add(cursor.read_string(2), "");
    }
    require_valid(cursor.offset() <= file.first_variant);
  }
  Cursor cursor(file, file.first_variant);
  for (std::uint64_t variant = 0; variant < file.variant_count; ++variant) {
    if (variant % 64 == 63) check_interrupt();
    add_variant(cursor, index.variants);
  }
  if (cursor.offset() != file.size()) {
    throw FileError(
        "It holds more than the variants that its header counts. Join BGEN "
        "files with cat-bgen, or give them to read_genotypes() together.");
  }
  return index;
}

std::unique_ptr<Reader> open_bgen(const ReadOptions& options) {
  auto file = std::make_shared<const BgenFile>(options.path);
  return make_reader(options.samples, 0, [file, options](int variant) {
    const std::uint64_t offset = options.record.at(variant);
    const int allele = options.allele.at(variant);
    // Deferred, so that decompression runs on the worker threads.
    return defer_decoding([=](auto& samples, auto encoding, auto& view) {
      file->add_path_to_errors([&] {
        decode_variant(*file, offset, allele, samples, encoding, view);
      });
    });
  });
}

}  // namespace locusbayes
