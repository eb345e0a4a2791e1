#include "io/number_parser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "io/fields.h"

namespace locusbayes {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::string_view kUnicodeMinus = "\xe2\x88\x92";

// The powers of ten that are exactly representable as doubles.
constexpr std::array<double, 23> kPowersOfTen = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Removes a leading sign from `text`; true if it was a minus.
inline bool take_sign(std::string_view& text) {
  if (text.empty()) return false;
  if (text[0] == kUnicodeMinus[0] && text.substr(0, 3) == kUnicodeMinus) {
    text.remove_prefix(3);
    return true;
  }
  // Branchless, because signs are unpredictable.
  const int minus = text[0] == '-';
  const int plus = text[0] == '+';
  text.remove_prefix(minus + plus);
  return minus != 0;
}

// The slow path: digits * 10^exponent, correctly rounded.
double scale_with_strtod(std::uint64_t digits, std::int64_t exponent) {
  const std::string text =
      std::to_string(digits) + 'e' + std::to_string(exponent);
  return std::strtod(text.c_str(), nullptr);
}

// The number digits * 10^exponent, to 19 significant digits.
struct Decimal {
  std::uint64_t digits = 0;
  std::int64_t exponent = 0;

  // Removes the digits at the front of `text`, and counts them.
  std::int64_t take_digits(std::string_view& text) {
    constexpr std::uint64_t kDigitLimit = 1000000000000000000;
    std::size_t count = 0;
    for (; count < text.size() && is_ascii_digit(text[count]); ++count) {
      if (digits < kDigitLimit) {
        digits = digits * 10 + (text[count] - '0');
      } else {
        ++exponent;
      }
    }
    text.remove_prefix(count);
    return static_cast<std::int64_t>(count);
  }

  // Parses the text after the "e".
  bool add_exponent(std::string_view text) {
    const bool is_negative = take_sign(text);
    if (text.empty() || text.size() > 15) return false;
    Decimal power;
    power.take_digits(text);
    exponent +=
        static_cast<std::int64_t>(power.digits) * (is_negative ? -1 : 1);
    return text.empty();
  }

  double value() const {
    const auto magnitude = static_cast<std::size_t>(std::abs(exponent));
    if (magnitude >= kPowersOfTen.size())
      return scale_with_strtod(digits, exponent);
    if (digits >> 53 == 0) return scale_by<double>(kPowersOfTen[magnitude]);
    return scale_by<long double>(kPowersOfTen[magnitude]);
  }

  template <typename Real>
  double scale_by(Real power) const {
    const auto mantissa = static_cast<Real>(digits);
    return static_cast<double>(exponent < 0 ? mantissa / power
                                            : mantissa * power);
  }

  double neg_log10() const {
    if (exponent > -300) return 0 - std::log10(value());
    return -std::log10(static_cast<double>(digits)) -
           static_cast<double>(exponent);
  }
};

}  // namespace

bool NumberParser::parse_decimal(std::string_view text, double& value) {
  const bool is_negative = take_sign(text);
  Decimal number;
  std::int64_t length = number.take_digits(text);
  char mark = decimal_mark_;
  if (!text.empty() && (text[0] == '.' || text[0] == ',')) {
    if (mark != '\0' && mark != text[0]) return false;
    mark = text[0];
    text.remove_prefix(1);
    const std::int64_t decimals = number.take_digits(text);
    number.exponent -= decimals;
    length += decimals;
  }
  if (length == 0) return false;
  if (!text.empty()) {
    const bool has_exponent = text[0] == 'e' || text[0] == 'E';
    if (!has_exponent || !number.add_exponent(text.substr(1))) return false;
  }
  decimal_mark_ = mark;
  if (kind_ == NumberKind::kPValue) {
    value = is_negative && number.digits != 0 ? -kInfinity : number.neg_log10();
  } else {
    value = number.value() * (1 - 2 * static_cast<int>(is_negative));
  }
  return true;
}

bool NumberParser::parse_grouped(std::string_view text, double& value) const {
  if (text.size() < 5 || is_ascii_digit(text[text.size() - 4])) return false;
  Decimal number;
  const std::int64_t leading = number.take_digits(text);
  if (leading < 1 || leading > 3 || number.digits == 0) return false;
  const char decimal_mark = point_groups_thousands_ ? ',' : '.';
  if (text[0] == decimal_mark && text.size() == 4) return false;
  for (const std::string_view mark :
       {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"}) {
    if (text.substr(0, mark.size()) != mark) continue;
    while (text.substr(0, mark.size()) == mark) {
      text.remove_prefix(mark.size());
      if (number.take_digits(text) != 3) return false;
    }
    if (text.empty()) value = number.value();
    break;
  }
  return text.empty();
}

// A fractional count such as 12,100.5, which effective sample sizes can be.
bool NumberParser::parse_grouped_fraction(std::string_view text,
                                          double& value) const {
  const std::size_t mark_index = text.find(point_groups_thousands_ ? ',' : '.');
  double whole = 0;
  if (mark_index == std::string_view::npos ||
      !parse_grouped(text.substr(0, mark_index), whole)) {
    return false;
  }
  text.remove_prefix(mark_index + 1);
  Decimal fraction;
  const std::int64_t digit_count = fraction.take_digits(text);
  fraction.exponent -= digit_count;
  if (digit_count == 0 || !text.empty()) return false;
  value = whole + fraction.value();
  return true;
}

bool NumberParser::parse_special_value(std::string_view text, double& value) {
  value = get_missing_number();
  if (is_missing_text(text)) return true;
  if (kind_ == NumberKind::kPValue && text[0] == '<') {
    // An upper bound such as "<1e-300" is treated as p = 0.
    text.remove_prefix(text.size() > 1 && text[1] == ' ' ? 2 : 1);
    const bool is_bound = parse_decimal(text, value);
    value = kInfinity;
    return is_bound;
  }
  const bool is_negative = take_sign(text);
  if (equals_ignore_case(text, "inf") || equals_ignore_case(text, "infinity")) {
    value =
        is_negative || kind_ == NumberKind::kPValue ? -kInfinity : kInfinity;
    return true;
  }
  return is_missing_text(text);
}

bool parse_finite(std::string_view text, double& value) {
  NumberParser parser(NumberKind::kReal, false);
  parser.decimal_mark_ = '.';
  return parser.parse_decimal(text, value) && std::isfinite(value);
}

}  // namespace locusbayes
