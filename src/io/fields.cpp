#include "io/fields.h"

#include <algorithm>

namespace locusbayes {

bool equals_ignore_case(std::string_view text, std::string_view word) {
  return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                    [](char c, char lower) {
                      return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) ==
                             lower;
                    });
}

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] != ' ' && line[i] != '\t') continue;
    if (i > start) words.emplace_back(line.data() + start, i - start);
    start = i + 1;
  }
}

std::string format_excerpt(std::string_view text) {
  constexpr std::size_t kMaxExcerptLength = 40;
  return '"' + std::string(text.substr(0, kMaxExcerptLength)) +
         (text.size() > kMaxExcerptLength ? "...\"" : "\"");
}

inline bool FieldSplitter::is_padding(char c) const {
  return c == ' ' || (c == '\t' && separator_ != '\t');
}

inline bool FieldSplitter::is_delimiter(char c) const {
  return c == separator_ || (c == '\t' && separator_ == ' ');
}

const FieldSplitter::Fields& FieldSplitter::split(std::string_view line) {
  fields_.clear();
  const char* cursor = line.data();
  const char* const end = cursor + line.size();
  while (fields_.size() <= kMaxFields) {
    while (cursor != end && is_padding(*cursor)) ++cursor;
    if (cursor == end && separator_ == ' ') break;
    const char* const start = cursor;
    if (cursor != end && *cursor == '"') cursor = take_quoted(cursor, end);
    if (cursor == start) {
      while (cursor != end && !is_delimiter(*cursor)) ++cursor;
      const char* last = cursor;
      while (last != start && is_padding(last[-1])) --last;
      fields_.emplace_back(start, last - start);
    }
    if (cursor == end) break;
    ++cursor;
  }
  return fields_;
}

// Returns the end of the field, or `quote` if the quotes do not enclose one.
const char* FieldSplitter::take_quoted(const char* quote, const char* end) {
  bool has_escapes = false;
  const char* close = std::find(quote + 1, end, '"');
  while (end - close > 1 && close[1] == '"') {
    has_escapes = true;
    close = std::find(close + 2, end, '"');
  }
  if (close == end) return quote;
  const char* after = close + 1;
  while (after != end && !is_delimiter(*after) && is_padding(*after)) ++after;
  if (after != end && !is_delimiter(*after)) return quote;

  std::string_view field(quote + 1, close - quote - 1);
  if (has_escapes) {
    std::string& text = unescaped_.emplace_back();
    for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) {
      text += field[i];
    }
    field = text;
  }
  fields_.push_back(field);
  return after;
}

}  // namespace locusbayes
