// The columns that a table is read into.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "io/fields.h"
#include "io/growing_array.h"
#include "io/number_parser.h"
#include "io/text_column.h"

namespace locusbayes {

// The cells of a column that are not numbers.
struct ParseFailures {
  std::size_t count = 0;
  std::uint64_t first_line = 0;
  std::string first_text;
};

// A cell that fails to parse is stored as missing; the caller decides whether
// that is an error.
struct NumberColumn {
  NumberParser parser;
  GrowingArray<double> values;
  ParseFailures parse_failures;
};

// Dictionary-encoded text with few distinct values, such as alleles.
class LabelColumn {
 public:
  static constexpr int kMissing = std::numeric_limits<int>::min();  // As in R.

  // 1-based indices into `levels`.
  GrowingArray<int> codes;
  TextColumn levels;

  void push_back(std::string_view text) { codes.push_back(encode(text)); }

  int encode(std::string_view text) {
    if (text.size() == 1) {
      int& code = character_codes_[static_cast<unsigned char>(text[0])];
      if (code == 0) code = find_or_add_level(text);
      return code;
    }
    if (text != last_text_) {
      last_text_ = text;
      last_code_ = find_or_add_level(text);
    }
    return last_code_;
  }

 private:
  int find_or_add_level(std::string_view text) {
    if (is_missing_text(text)) return kMissing;
    const auto [entry, is_new] = level_codes_.try_emplace(
        std::string(text), static_cast<int>(levels.size()) + 1);
    if (is_new) levels.push_back(text);
    return entry->second;
  }

  std::unordered_map<std::string, int> level_codes_;
  std::array<int, 256> character_codes_{};
  std::string last_text_;
  int last_code_ = kMissing;
};

using Column = std::variant<NumberColumn, LabelColumn, TextColumn>;

}  // namespace locusbayes
