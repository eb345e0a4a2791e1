// PLINK .raw files: a header, then a line of allele counts for each sample.
#include <cmath>
#include <utility>

#include "genotypes/stored_values.h"
#include "genotypes/text_reader.h"
#include "io/fields.h"
#include "io/number_parser.h"

namespace locusbayes {
namespace {

constexpr std::size_t kSampleFields = 6;

double parse_count(std::string_view text, const NonBlankLineReader& lines) {
  if (text.size() == 1 && text[0] >= '0' && text[0] <= '9') {
    return text[0] - '0';
  }
  if (const auto count = parse_number(text)) return *count;
  if (is_missing_text(text)) return NAN;
  lines.fail("has the genotype " + format_excerpt(text) +
             ". Write counts or dosages with a decimal point, and NA for no "
             "call.");
}

class RawReader : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  bool needs_new_pass(const std::vector<int>&) const override { return true; }

  Values load(const std::vector<int>& variants,
              std::size_t required_count) override {
    const int sample_count = static_cast<int>(selection()->stored_count());
    std::vector<CallList> lists(variants.size());
    std::size_t bytes = lists.size() * kBytesPerVariant;
    NonBlankLineReader lines(options().path, options().check_interrupt);
    std::vector<std::string_view> words;
    lines.next();
    for (int sample_index = 0; sample_index < sample_count; ++sample_index) {
      if (!lines.next()) throw FileError("It is cut off. Copy it again.");
      split_words(lines.line(), words);
      for (std::size_t i = 0; i < lists.size(); ++i) {
        const auto column =
            static_cast<std::size_t>(options().record[variants[i]]);
        if (column > words.size()) lines.check_width(words.size(), column);
        if (lists[i].add(sample_index, parse_count(words[column - 1], lines))) {
          bytes += sizeof(Call);
        }
      }
      while (bytes > options().read_ahead_bytes &&
             lists.size() > required_count) {
        bytes -= lists.back().calls.size() * sizeof(Call) + kBytesPerVariant;
        lists.pop_back();
      }
    }
    Values values;
    values.reserve(lists.size());
    for (CallList& list : lists) {
      values.push_back(
          store_calls(std::move(list.calls), list.background, sample_count));
    }
    return values;
  }
};

}  // namespace

FileIndex index_raw(const std::string& path,
                    const CheckInterrupt& check_interrupt) {
  NonBlankLineReader lines(path, check_interrupt);
  FileIndex index;
  std::vector<std::string_view> words;
  if (lines.next()) split_words(lines.line(), words);
  const std::size_t width = words.size();
  if (width < kSampleFields) throw FileError("It has no header.");
  for (std::size_t column = kSampleFields; column < width; ++column) {
    index.variants.id.push_back(words[column]);
    index.variants.record.push_back(column + 1);
  }
  while (lines.next()) {
    split_words(lines.line(), words);
    lines.check_width(words.size(), width);
    lines.check_last_field();
    index.samples.family_id.push_back(words[0]);
    index.samples.add(words[1], words[4]);
  }
  return index;
}

std::unique_ptr<Reader> open_raw(ReadOptions options) {
  return std::make_unique<RawReader>(std::move(options));
}

}  // namespace locusbayes
