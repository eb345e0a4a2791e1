// Bindings of passes over long columns. They materialise no lazy strings.
#include "r/sumstats_columns.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "io/column_passes.h"
#include "r/columns.h"
#include "r/task_pool.h"
#include "variants/variant_id.h"

using namespace locusbayes;

namespace {

template <typename GetText>
TextColumn generate_text(R_xlen_t row_count, GetText get_text) {
  TextColumn column;
  for (int row = 0; row < row_count; ++row) {
    allow_interrupt(row);
    column.push_back(get_text(row));
  }
  return column;
}

std::vector<TextView> as_text_views(const Rcpp::List& vectors) {
  return {vectors.begin(), vectors.end()};
}

}  // namespace

// The parsed `values` of a character vector, and the rows that fail to parse.
// [[Rcpp::export(rng = false)]]
Rcpp::List parse_numbers_cpp(SEXP strings, const std::string& kind) {
  const TextView text(strings);
  NumberParser parser(as_number_kind(kind), false);
  auto values = allocate_column<Rcpp::NumericVector>(text.size());
  const auto bad_rows = find_rows(Rf_length(strings), [&](int row) {
    double value = 0;
    const bool is_parsed = parser.parse(trim_spaces(text[row]), value);
    values[row] = is_parsed ? nan_to_na(value) : NA_REAL;
    return !is_parsed;
  });
  return Rcpp::List::create(Rcpp::_["values"] = values,
                            Rcpp::_["bad_rows"] = bad_rows);
}

// [[Rcpp::export(rng = false)]]
double count_missing_text_cpp(SEXP strings) {
  const TextView text(strings);
  double count = 0;
  for (R_xlen_t row = 0; row < text.size(); ++row) {
    count += is_missing_text(text[row]) ? 1 : 0;
  }
  return count;
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector is_missing_text_cpp(SEXP strings) {
  const TextView text(strings);
  auto is_missing = allocate_column<Rcpp::LogicalVector>(text.size());
  for (R_xlen_t row = 0; row < text.size(); ++row) {
    is_missing[row] = is_missing_text(text[row]);
  }
  return is_missing;
}

// The lists contain character vectors. An absent column has length 0.
// [[Rcpp::export(rng = false)]]
SEXP name_variants_cpp(const Rcpp::List& ids, const Rcpp::List& chr,
                       const Rcpp::NumericVector& pos,
                       const Rcpp::List& alleles, int row_count) {
  const VariantNamer<TextView> namer{as_text_views(ids),
                                     as_text_views(chr),
                                     as_text_views(alleles),
                                     pos.size() > 0 ? pos.begin() : nullptr,
                                     {}};
  return make_lazy_text(generate_text(row_count, namer));
}

// One FORMAT entry of a VCF's sample columns, concatenated. `position` is the
// entry's 1-based index in each row's FORMAT, or NA.
// [[Rcpp::export(rng = false)]]
SEXP extract_vcf_entry_cpp(const Rcpp::List& samples,
                           const Rcpp::IntegerVector& position) {
  TextColumn entries;
  for (const TextView& sample : as_text_views(samples)) {
    for (R_xlen_t row = 0; row < sample.size(); ++row) {
      allow_interrupt(row);
      entries.push_back(position[row] > 0
                            ? get_field(sample[row], position[row] - 1, ':')
                            : std::string_view());
    }
  }
  return move_to_r(entries);
}

// [[Rcpp::export(rng = false)]]
SEXP extract_vcf_info_cpp(SEXP info, const std::string& key) {
  const TextView text(info);
  return make_lazy_text(generate_text(
      text.size(), [&](int row) { return get_info_value(text[row], key); }));
}

// Whether every value that is not missing lies in [low, high].
// [[Rcpp::export(rng = false)]]
bool is_within_cpp(const Rcpp::NumericVector& x, double low, double high) {
  return std::none_of(x.begin(), x.end(), [=](double value) {
    return value < low || value > high;
  });
}

// `x` as integers, or NULL if a value is fractional or out of range.
// [[Rcpp::export(rng = false)]]
SEXP convert_to_integer_cpp(const Rcpp::NumericVector& x) {
  auto integers = allocate_column<Rcpp::IntegerVector>(x.size());
  int* output = integers.begin();
  for (const double value : x) {
    if (std::abs(value) > INT_MAX) return R_NilValue;
    *output = std::isnan(value) ? NA_INTEGER : static_cast<int>(value);
    if (*output++ != value && !std::isnan(value)) return R_NilValue;
  }
  return integers;
}

// [[Rcpp::export(rng = false)]]
std::vector<int> find_rows_above_cpp(const Rcpp::NumericVector& x,
                                     double threshold) {
  const double* const values = x.begin();
  return find_rows(Rf_length(x), [=](int i) { return values[i] > threshold; });
}

// [[Rcpp::export(rng = false)]]
std::vector<int> find_underflowed_p_values_cpp(
    const Rcpp::NumericVector& neg_log10_p, const Rcpp::NumericVector& beta,
    const Rcpp::NumericVector& se, bool include_missing) {
  return find_underflowed_p_values(neg_log10_p.begin(), beta.begin(),
                                   se.begin(), Rf_length(neg_log10_p),
                                   include_missing);
}

// The rows that are NA, "" or ".", found by comparing interned addresses.
// [[Rcpp::export(rng = false)]]
std::vector<int> find_blank_rows_cpp(SEXP x) {
  const SEXP* const strings = STRING_PTR_RO(x);
  const Rcpp::CharacterVector blanks{"", "."};
  const SEXP missing = NA_STRING, empty = blanks[0], dot = blanks[1];
  return find_rows(Rf_length(x), [=](int i) {
    return strings[i] == missing || strings[i] == empty || strings[i] == dot;
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<int> count_bytes_cpp(const Rcpp::RawVector& bytes, int max_value) {
  return count_bytes(bytes.begin(), bytes.size(), max_value);
}
