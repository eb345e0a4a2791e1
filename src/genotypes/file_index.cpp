#include "genotypes/file_index.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/fields.h"
#include "io/number_parser.h"

namespace locusbayes {
namespace {

using Words = std::vector<std::string_view>;

// The field indices of a variant line. `width` is 0 until it is detected.
struct VariantLayout {
  std::size_t id, pos, alt, ref;
  std::size_t width;
  bool allows_extra_fields;  // INFO can hold spaces.
  std::size_t info;          // Past the last field if there is no such column.
};

VariantLayout parse_pvar_header(const Words& header,
                                const NonBlankLineReader& lines) {
  std::size_t width = 0;
  const auto find_column = [&](const std::string& name) {
    const std::size_t index =
        std::find(header.begin(), header.end(), name) - header.begin();
    if (index == header.size()) lines.fail("lacks the column " + name + ".");
    width = std::max(width, index + 1);
    return index;
  };
  return {
      find_column("ID"),
      find_column("POS"),
      find_column("ALT"),
      find_column("REF"),
      width,
      true,
      static_cast<std::size_t>(std::find(header.begin(), header.end(), "INFO") -
                               header.begin())};
}

VariantLayout detect_bim_layout(const Words& first,
                                const NonBlankLineReader& lines) {
  // PLINK lets the centimorgan column be left out.
  const std::size_t width = first.size();
  if (width != 5 && width != 6) {
    lines.fail(
        "should hold the chromosome, ID, centimorgans, position and two "
        "alleles, separated by spaces or tabs.");
  }
  return {1, width - 3, width - 2, width - 1, width, false, width};
}

// write.table() quotes strings by default.
std::string_view strip_quotes(std::string_view word) {
  const bool is_quoted =
      word.size() > 2 && word.front() == '"' && word.back() == '"';
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

struct SampleLayout {
  std::size_t width = 0;
  std::size_t id = 1;
  std::size_t sex = 4;
  bool has_header = false;
  bool may_have_types = false;  // The second line of a .sample file.
};

SampleLayout detect_sample_layout(const Words& first, bool allows_id_list) {
  const auto find_column = [&](std::string_view name) -> std::size_t {
    return std::find_if(first.begin(), first.end(),
                        [&](auto word) {
                          return equals_ignore_case(strip_quotes(word), name);
                        }) -
           first.begin();
  };
  const auto starts_with = [&](std::string_view name) {
    return find_column(name) == 0;
  };
  const std::size_t width = first.size();
  const bool is_sample = starts_with("id_1") || starts_with("id");
  const bool starts_with_fid = starts_with("#fid") || starts_with("fid");
  if (!is_sample && !starts_with_fid && !starts_with("#iid") &&
      !starts_with("iid")) {
    if (allows_id_list) return {width, width > 1 ? 1U : 0U};
    return {std::max<std::size_t>(width, 5)};
  }
  const bool has_family =
      width > 1 && (starts_with_fid || find_column("id_2") == 1);
  return {width, has_family ? 1U : 0U, find_column("sex"), true, is_sample};
}

// Each column's type is 0 (an identifier), or one of four letters.
bool is_type_line(const Words& words) {
  return strip_quotes(words[0]) == "0" &&
         std::all_of(words.begin(), words.end(), [](std::string_view word) {
           word = strip_quotes(word);
           return word.size() == 1 && word.find_first_of("0DCPB") == 0;
         });
}

}  // namespace

void SampleTable::add(std::string_view new_id, std::string_view sex) {
  id.push_back(new_id);
  if (sex == "1" || equals_ignore_case(sex, "m") ||
      equals_ignore_case(sex, "male")) {
    male_indices.push_back(static_cast<int>(id.size()));
  }
}

void VariantTable::add(std::string_view new_id, std::string_view new_chr,
                       double new_pos, std::string_view effect,
                       std::string_view other) {
  id.push_back(new_id);
  chr.push_back(new_chr);
  pos.push_back(new_pos);
  effect_allele.push_back(effect);
  other_allele.push_back(other);
}

WordTable read_words(const std::string& path,
                     const CheckInterrupt& check_interrupt) {
  NonBlankLineReader lines(path, check_interrupt);
  WordTable table;
  Words words;
  while (lines.next()) {
    split_words(lines.line(), words);
    for (const std::string_view word : words) table.words.push_back(word);
    table.line_numbers.push_back(static_cast<double>(lines.number()));
    table.word_counts.push_back(static_cast<int>(words.size()));
  }
  return table;
}

double parse_position(std::string_view text, const NonBlankLineReader& lines) {
  const double position = parse_number(text).value_or(NAN);
  if (position != std::floor(position) || std::abs(position) > 1e15) {
    lines.fail("has the position " + format_excerpt(text) +
               ". Positions must be integers.");
  }
  return position;
}

bool has_provisional_flag(std::string_view info) {
  while (!info.empty()) {
    if (take_field(info, ';') == "PR") return true;
  }
  return false;
}

SampleTable read_sample_file(const std::string& path, bool allows_id_list,
                             const CheckInterrupt& check_interrupt) {
  NonBlankLineReader lines(path, check_interrupt);
  SampleTable samples;
  SampleLayout layout;
  Words words;
  while (lines.next()) {
    split_words(lines.line(), words);
    if (words[0].front() == '#' && words[0] != "#FID" && words[0] != "#IID") {
      continue;
    }
    if (layout.width == 0) layout = detect_sample_layout(words, allows_id_list);
    if (words.size() != layout.width) {
      lines.fail("has " + std::to_string(words.size()) + " fields, not " +
                 std::to_string(layout.width) + ". Each line needs " +
                 (allows_id_list
                      ? "an ID alone, FID and IID,"
                      : "FID, IID, father, mother, sex and phenotype,") +
                 " or what the header names, separated by spaces or tabs.");
    }
    if (std::exchange(layout.has_header, false)) continue;
    if (std::exchange(layout.may_have_types, false) && is_type_line(words)) {
      continue;
    }
    if (layout.id == 1) samples.family_id.push_back(strip_quotes(words[0]));
    samples.add(
        strip_quotes(words[layout.id]),
        layout.sex < words.size() ? strip_quotes(words[layout.sex]) : "");
  }
  if (samples.id.size() == 0) throw FileError("It holds no samples.");
  return samples;
}

VariantTable read_plink_variants(const std::string& path,
                                 const CheckInterrupt& check_interrupt) {
  NonBlankLineReader lines(path, check_interrupt);
  VariantTable table;
  Words words;
  VariantLayout layout{};
  while (lines.next()) {
    split_words(lines.line(), words);
    if (words[0] == "#CHROM") layout = parse_pvar_header(words, lines);
    if (words[0].front() == '#') continue;
    if (layout.width == 0) layout = detect_bim_layout(words, lines);
    if (words.size() < layout.width || !layout.allows_extra_fields) {
      lines.check_width(words.size(), layout.width);
    }
    table.add(strip_quotes(words[layout.id]), strip_quotes(words[0]),
              parse_position(words[layout.pos], lines),
              strip_quotes(words[layout.alt]), strip_quotes(words[layout.ref]));
    table.knows_ref.push_back(
        layout.allows_extra_fields &&
        std::none_of(words.begin() + std::min(layout.info, words.size()),
                     words.end(), has_provisional_flag));
  }
  return table;
}

}  // namespace locusbayes
