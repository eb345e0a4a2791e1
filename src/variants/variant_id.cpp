#include "variants/variant_id.h"

#include <algorithm>

namespace locusbayes {
namespace {

using Text = std::string_view;

constexpr Text kSeparators = ":_-/.,|> ";
constexpr std::size_t kMaxDigits = 15;

char to_lower(char c) { return static_cast<char>(c | 0x20); }
bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
bool is_alphanumeric(char c) { return is_ascii_digit(c) || is_letter(c); }

template <typename Predicate>
Text take_while(Text& text, Predicate predicate) {
  const auto end = std::find_if_not(text.begin(), text.end(), predicate);
  const Text taken = text.substr(0, end - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

// Removes lower-case `word` from the front of `text`, ignoring case.
bool take_prefix(Text& text, Text word) {
  // The first character rejects nearly all input without a function call.
  if (text.empty() || to_lower(text[0]) != word[0] ||
      !equals_ignore_case(text.substr(0, word.size()), word)) {
    return false;
  }
  text.remove_prefix(word.size());
  return true;
}

bool take_one_of(Text& text, Text characters) {
  if (text.empty() || characters.find(text[0]) == Text::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::int64_t take_number(Text& text) {
  const Text digits = take_while(text, is_ascii_digit);
  std::int64_t number = 0;
  if (digits.size() > kMaxDigits) return 0;
  for (const char digit : digits) number = 10 * number + (digit - '0');
  return number;
}

bool is_allele(Text word) {
  if (word.size() == 1 && Text("IDR*").find(word[0]) != Text::npos) return true;
  return !word.empty() && word.find_first_not_of("ACGTNacgtn") == Text::npos;
}

// Consumes bases, an indel code, or a symbolic allele such as <DEL>.
Text take_allele(Text& text) {
  Text rest = text;
  take_one_of(rest, kSeparators);
  Text word;
  if (!rest.empty() && rest[0] == '<') {
    word = rest.substr(0, rest.find('>') + 1);
    rest.remove_prefix(word.size());
  } else {
    word =
        take_while(rest, [](char c) { return is_alphanumeric(c) || c == '*'; });
    if (!is_allele(word)) return {};
  }
  text = rest;
  return word;
}

// Consumes an unambiguous chromosome name: a number, X, Y or MT.
Text take_chromosome(Text& text) {
  const Text original = text;
  if (take_prefix(text, "nc_")) {
    take_while(text, [](char c) { return is_ascii_digit(c) || c == '.'; });
    return original.substr(0, original.size() - text.size());
  }
  if (take_prefix(text, "chr")) take_one_of(text, "_");
  // make.names() puts X before a digit.
  if (text.size() > 1 && text[0] == 'X' && is_ascii_digit(text[1])) {
    text.remove_prefix(1);
  }
  const Text word = take_while(text, is_alphanumeric);
  const bool is_number =
      word.size() <= 2 && std::all_of(word.begin(), word.end(), is_ascii_digit);
  if (is_number) return word;
  for (const Text name : {"x", "y", "xy", "m", "mt"}) {
    if (equals_ignore_case(word, name)) return word;
  }
  return {};
}

// Parses the position and alleles that follow a chromosome or an rsID.
bool parse_site(Text rest, VariantId& parts) {
  if (!take_one_of(rest, kSeparators)) return false;
  take_prefix(rest, "g.");
  parts.pos = take_number(rest);
  if (parts.pos == 0) return false;
  if (take_one_of(rest, "[")) {
    take_while(rest, [](char c) { return c != ']'; });
    take_one_of(rest, "]");
  }
  parts.first_allele = take_allele(rest);
  if (!parts.first_allele.empty()) parts.second_allele = take_allele(rest);
  return rest.empty() || !is_alphanumeric(rest[0]);
}

Text find_rsid(Text id) {
  for (std::size_t offset = 0; offset + 2 < id.size(); ++offset) {
    Text rest = id.substr(offset);
    if ((offset > 0 && is_alphanumeric(id[offset - 1])) ||
        !take_prefix(rest, "rs"))
      continue;
    const std::size_t digits = take_while(rest, is_ascii_digit).size();
    if (digits > 0 && (rest.empty() || !is_alphanumeric(rest[0]))) {
      return id.substr(offset, digits + 2);
    }
  }
  return {};
}

// Removes and returns the last component of `text`, if it is an allele.
Text take_last_allele(Text& text) {
  const std::size_t separator = text.find_last_of(":_/");
  if (separator == Text::npos || separator == 0 ||
      !is_allele(text.substr(separator + 1))) {
    return {};
  }
  const Text allele = text.substr(separator + 1);
  text = text.substr(0, separator);
  return allele;
}

}  // namespace

VariantId parse_variant_id(Text id) {
  const Text rsid = find_rsid(id);
  const bool starts_with_rsid = !rsid.empty() && rsid.data() == id.data();
  const Text after_name = id.substr(starts_with_rsid ? rsid.size() : 0);

  VariantId parts;
  Text rest = after_name;
  if (starts_with_rsid) take_one_of(rest, kSeparators);
  parts.chr = take_chromosome(rest);
  if (!parts.chr.empty() && parse_site(rest, parts)) {
    // NCBI's SPDI notation, NC_000001.11:99:A:G, is 0-based.
    parts.pos += parts.chr.size() > 2 && is_ascii_digit(rest[1]) &&
                 !parts.second_allele.empty();
    parts.name = rsid;
    return parts;
  }
  parts = {};
  if (starts_with_rsid && parse_site(after_name, parts) &&
      !parts.second_allele.empty()) {
    parts.name = rsid;
    return parts;
  }

  parts = {};
  Text prefix = id;
  const Text last = take_last_allele(prefix);
  const Text previous = last.empty() ? last : take_last_allele(prefix);
  // A single allele-like suffix on a name other than an rsID is not an allele.
  if (previous.empty() && rsid.empty()) {
    if (id != ".") parts.name = id;
    return parts;
  }
  parts.first_allele = previous.empty() ? last : previous;
  if (!previous.empty()) parts.second_allele = last;
  parts.name = rsid.empty() ? prefix : rsid;
  // Any contig name is accepted if a position and two alleles follow it.
  const std::size_t separator = prefix.find_last_of(":_");
  if (rsid.empty() && separator != Text::npos && separator > 0) {
    Text digits = prefix.substr(separator + 1);
    const std::int64_t pos = take_number(digits);
    if (pos > 0 && digits.empty()) {
      parts.chr = prefix.substr(0, separator);
      parts.pos = pos;
    }
  }
  return parts;
}

std::int64_t parse_rs_number(Text id) {
  Text rsid = find_rsid(id);
  take_prefix(rsid, "rs");
  return take_number(rsid);
}

}  // namespace locusbayes
