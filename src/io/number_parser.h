// Parses the numbers of one column, in program and spreadsheet notations.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace locusbayes {

enum class NumberKind : std::uint8_t {
  kReal,
  kCount,   // May have thousands separators.
  kPValue,  // Read as -log10 p, so that 1e-400 keeps its value.
};

// The NaN payload of R's NA, so that a column needs no conversion pass.
inline double get_missing_number() {
  constexpr std::uint64_t kBits = 0x7ff80000000007a2;
  double value = 0;
  std::memcpy(&value, &kBits, sizeof value);
  return value;
}

class NumberParser {
 public:
  // With `point_groups_thousands`, the count 12.345 is parsed as 12345 and
  // 12,345 as a fraction; without it, the reverse.
  NumberParser(NumberKind kind, bool point_groups_thousands)
      : kind_(kind), point_groups_thousands_(point_groups_thousands) {}

  // Sets `value`, to NaN if it is missing; false if `text` is not a number. The
  // decimal mark is a point or a comma, and is fixed within a column.
  bool parse(std::string_view text, double& value) {
    return (kind_ == NumberKind::kCount && parse_grouped(text, value)) ||
           parse_decimal(text, value) || parse_special_value(text, value) ||
           (kind_ == NumberKind::kCount && parse_grouped_fraction(text, value));
  }

  // Adopts the decimal mark of a parser of later rows; false if they conflict.
  bool merge_decimal_mark(const NumberParser& later) {
    if (decimal_mark_ == '\0') decimal_mark_ = later.decimal_mark_;
    return later.decimal_mark_ == '\0' || later.decimal_mark_ == decimal_mark_;
  }

  NumberParser clone_settings() const {
    return {kind_, point_groups_thousands_};
  }

 private:
  friend bool parse_finite(std::string_view text, double& value);

  bool parse_decimal(std::string_view text, double& value);
  bool parse_grouped(std::string_view text, double& value) const;
  bool parse_grouped_fraction(std::string_view text, double& value) const;
  bool parse_special_value(std::string_view text, double& value);

  NumberKind kind_;
  bool point_groups_thousands_;
  char decimal_mark_ = '\0';
};

bool parse_finite(std::string_view text, double& value);

// Empty unless all of `text` is one finite number, with a point as its mark.
inline std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  if (!parse_finite(text, value)) return {};
  return value;
}

}  // namespace locusbayes
