// Splits a line into fields, and recognises missing-value tokens.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace locusbayes {

// Case-insensitive. "-" is excluded, because it is also an allele.
constexpr std::array<std::string_view, 12> kMissingTokens = {
    "",    ".",    "na",   "#na", "#n/a",         "n/a",
    "nan", "null", "none", "\\n", "\xe2\x80\x93", "\xe2\x80\x94"};

// Case-insensitive ASCII comparison of `text` with lower-case `word`.
bool equals_ignore_case(std::string_view text, std::string_view word);

inline bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_missing_text(std::string_view text) {
  if (text.size() > 4) return false;
  for (const std::string_view word : kMissingTokens) {
    if (text.size() == word.size() && equals_ignore_case(text, word))
      return true;
  }
  return false;
}

// Removes the text up to the first `separator`, and the separator, from `text`.
inline std::string_view take_field(std::string_view& text, char separator) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != separator) ++end;
  const std::string_view field(text.data(), end);
  text.remove_prefix(end < text.size() ? end + 1 : end);
  return field;
}

// The field at 0-based `index`; empty if `text` has too few fields.
inline std::string_view get_field(std::string_view text, int index,
                                  char separator) {
  for (int i = 0; i < index && !text.empty(); ++i) take_field(text, separator);
  return take_field(text, separator);
}

// The value of `key` in a VCF INFO field, "A=1;B=2"; empty if it is absent.
inline std::string_view get_info_value(std::string_view info,
                                       std::string_view key) {
  while (!info.empty()) {
    std::string_view entry = take_field(info, ';');
    if (take_field(entry, '=') == key) return entry;
  }
  return {};
}

inline std::string_view trim_spaces(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

// Splits at every run of spaces and tabs. Quotation marks are ordinary text.
void split_words(std::string_view line, std::vector<std::string_view>& words);

// The start of `text` in quotation marks, for a message.
std::string format_excerpt(std::string_view text);

// A space as `separator` means any run of spaces and tabs. Surrounding
// whitespace and double quotes are stripped from each field.
class FieldSplitter {
 public:
  using Fields = std::vector<std::string_view>;

  static constexpr std::size_t kMaxFields = 100000;

  explicit FieldSplitter(char separator) : separator_(separator) {}

  // The vector is valid until the next call, and the views for the lifetime of
  // `line` and the splitter. Returns up to kMaxFields + 1 fields.
  const Fields& split(std::string_view line);

 private:
  const char* take_quoted(const char* quote, const char* end);
  bool is_padding(char c) const;
  bool is_delimiter(char c) const;

  char separator_;
  Fields fields_;
  std::deque<std::string> unescaped_;
};

}  // namespace locusbayes
