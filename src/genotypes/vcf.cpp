// VCF files, plain or compressed.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "genotypes/stored_values.h"
#include "genotypes/text_reader.h"
#include "genotypes/vcf_record.h"
#include "io/fields.h"

namespace locusbayes {
namespace {

// Each ALT allele repeats the line's ID and REF in memory.
constexpr int kMaxAlts = 1000;

class VcfReader : public TextReader {
 public:
  VcfReader(ReadOptions options, FileSpans spans, bool prefer_dosage)
      : TextReader(std::move(options)),
        spans_(std::move(spans)),
        prefer_dosage_(prefer_dosage) {}

 private:
  bool needs_rewind(int variant) const {
    return lines_ &&
           static_cast<double>(lines_->number()) > options().record[variant];
  }

  bool needs_new_pass(const std::vector<int>& variants) const override {
    return std::any_of(variants.begin(), variants.end(),
                       [this](int variant) { return needs_rewind(variant); });
  }

  Values load(const std::vector<int>& variants,
              std::size_t required_count) override {
    std::vector<std::size_t> in_file_order(variants.size());
    std::iota(in_file_order.begin(), in_file_order.end(), 0);
    std::sort(in_file_order.begin(), in_file_order.end(),
              [&](std::size_t a, std::size_t b) {
                return options().record[variants[a]] <
                       options().record[variants[b]];
              });
    Values values(variants.size());
    std::size_t bytes = 0;
    for (const std::size_t i : in_file_order) {
      if (i >= values.size()) continue;
      values[i] = parse(seek_to(variants[i]), options().allele.at(variants[i]));
      bytes += count_cache_bytes(*values[i]);
      while (bytes > options().read_ahead_bytes &&
             values.size() > required_count) {
        if (values.back()) bytes -= count_cache_bytes(*values.back());
        values.pop_back();
      }
    }
    return values;
  }

  const NonBlankLineReader& seek_to(int variant) {
    // Moved out, so that an exception discards the partly advanced reader.
    auto lines = needs_rewind(variant) ? nullptr : std::move(lines_);
    if (!lines) {
      lines = std::make_unique<NonBlankLineReader>(
          options().path, options().check_interrupt, spans_);
    }
    while (static_cast<double>(lines->number()) < options().record[variant]) {
      if (!lines->next()) throw FileError("It is cut off. Copy it again.");
    }
    lines_ = std::move(lines);
    return *lines_;
  }

  SharedValues parse(const NonBlankLineReader& lines, int allele) const {
    const int sample_count = static_cast<int>(selection()->stored_count());
    const VcfRecord record(lines, sample_count);
    CallList list;
    Bits haploid;
    std::string_view rest = record.calls;
    for (int sample_index = 0; sample_index < sample_count; ++sample_index) {
      const std::string_view call = take_field(rest, '\t');
      const AlleleCount count = record.count(call, allele, prefer_dosage_);
      const bool is_listed = list.add(sample_index, count.value);
      if (count.ploidy == 1 && !std::isnan(count.value)) {
        haploid.resize(count_words(sample_count));
        set_bit(haploid.data(), sample_index);
      } else if (!is_listed && call.size() == 3) {
        // Skips a run of "0/0<tab>", which is nearly all of a rare variant.
        while (rest.size() >= 4 &&
               std::memcmp(rest.data(), call.data(), 4) == 0) {
          rest.remove_prefix(4);
          ++sample_index;
        }
      }
    }
    return store_calls(std::move(list.calls), list.background, sample_count,
                       haploid.empty() ? Bits() : selection()->select(haploid));
  }

  FileSpans spans_;
  bool prefer_dosage_;
  std::unique_ptr<NonBlankLineReader> lines_;
};

void read_header(NonBlankLineReader& lines, SampleTable& samples) {
  do {
    if (!lines.next()) throw FileError("It ends before its #CHROM line.");
  } while (lines.line().substr(0, 2) == "##");
  std::string_view rest = lines.line();
  if (count_tabs(rest) < 7 || take_field(rest, '\t') != "#CHROM") {
    lines.fail("should be the header #CHROM POS ID ..., separated by tabs.");
  }
  for (int i = 0; i < 7; ++i) take_field(rest, '\t');
  if (take_field(rest, '\t') != "FORMAT" || rest.empty()) {
    lines.fail("names no samples, so the file lists sites without genotypes.");
  }
  while (!rest.empty()) samples.add(take_field(rest, '\t'), "");
}

void add_record(const NonBlankLineReader& lines, const SiteFilter& is_requested,
                VcfIndex& index) {
  if (lines.line().front() == '#') {
    lines.fail("starts a second header. Join VCF files with bcftools concat.");
  }
  const VcfRecord record(lines, index.samples.id.size());
  lines.check_last_field();
  const double pos = parse_position(record.pos, lines);
  if (!is_requested(record.chr, pos)) return;
  if (record.alt_count > kMaxAlts) {
    lines.fail("has more ALT alleles than the limit of 1,000. Leave it out.");
  }
  index.has_calls = index.has_calls || record.has_calls();
  index.has_dosages = index.has_dosages || record.has_dosages();
  const bool knows_ref = !has_provisional_flag(record.info);
  std::string_view alts = record.alt;
  for (int allele = 1; allele <= record.alt_count; ++allele) {
    index.variants.add(record.id, record.chr, pos, take_field(alts, ','),
                       record.ref);
    index.variants.record.push_back(static_cast<double>(lines.number()));
    index.variants.allele.push_back(allele);
    index.variants.knows_ref.push_back(knows_ref);
  }
}

}  // namespace

VcfIndex index_vcf(const std::string& path, const FileSpans& spans,
                   const SiteFilter& is_requested,
                   const CheckInterrupt& check_interrupt) {
  auto lines = std::make_unique<NonBlankLineReader>(path, check_interrupt);
  VcfIndex index;
  read_header(*lines, index.samples);
  if (spans)
    lines = std::make_unique<NonBlankLineReader>(path, check_interrupt, spans);
  while (lines->next()) add_record(*lines, is_requested, index);
  return index;
}

std::unique_ptr<Reader> open_vcf(ReadOptions options, FileSpans spans,
                                 bool prefer_dosage) {
  return std::make_unique<VcfReader>(std::move(options), std::move(spans),
                                     prefer_dosage);
}

}  // namespace locusbayes
