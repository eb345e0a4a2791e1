// Bindings that group the rows of tables and find duplicates.
#include <tuple>

#include "r/loci.h"
#include "r/task_pool.h"

using namespace locusbayes;

namespace {

std::vector<KeyColumn> as_key_columns(const Rcpp::List& columns,
                                      int row_count) {
  std::vector<KeyColumn> keys;
  for (SEXP column : columns) {
    if (Rf_xlength(column) != row_count) {
      Rcpp::stop("Key column %d has %d rows, but row_count is %d.",
                 keys.size() + 1, Rf_xlength(column), row_count);
    }
    keys.push_back(as_key_column(column));
  }
  return keys;
}

// Allocates `match`, the table's output array.
KeyTable as_key_table(const Rcpp::List& columns, Rcpp::IntegerVector& match) {
  const int row_count = Rf_length(columns[0]);
  match = allocate_column<Rcpp::IntegerVector>(row_count);
  return {as_key_columns(columns, row_count), row_count, match.begin()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP find_runs_cpp(const Rcpp::List& columns, int row_count) {
  const auto starts = find_runs(as_key_columns(columns, row_count), row_count);
  return starts.empty() ? R_NilValue : Rcpp::wrap(starts);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List build_locus_layout_cpp(const Rcpp::IntegerVector& run_loci,
                                  int locus_count, SEXP run_starts,
                                  int row_count) {
  const bool is_sorted = std::is_sorted(run_loci.begin(), run_loci.end());
  Rcpp::RObject order;
  if (!is_sorted) order = allocate_column<Rcpp::IntegerVector>(row_count);
  const LocusLayout layout = build_locus_layout(
      run_loci.begin(),
      Rf_isNull(run_starts) ? nullptr : INTEGER_RO(run_starts),
      Rf_length(run_loci), locus_count, row_count,
      is_sorted ? nullptr : INTEGER(order));
  return Rcpp::List::create(Rcpp::_["start"] = layout.start,
                            Rcpp::_["order"] = order,
                            Rcpp::_["first"] = layout.first);
}

// Keys are compared bitwise, so one string in two encodings gets two codes.
// [[Rcpp::export(rng = false)]]
Rcpp::List find_distinct_rows_cpp(const Rcpp::List& columns) {
  Rcpp::IntegerVector code;
  const std::vector<int> first = encode_distinct_rows(
      as_key_table(columns, code), Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Rcpp::_["code"] = code, Rcpp::_["first"] = first);
}

// For the rows of two tables of integers, the first equal row of `y`, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List match_keys_cpp(const Rcpp::List& x, const Rcpp::List& y) {
  Rcpp::IntegerVector x_match, y_match;
  match_keys(as_key_table(y, y_match), as_key_table(x, x_match),
             Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Rcpp::_["x"] = x_match, Rcpp::_["y"] = y_match);
}

// `skip_na` applies to an integer `column`.
// [[Rcpp::export(rng = false)]]
std::vector<int> find_duplicate_keys_cpp(SEXP column, const Rcpp::List& loci,
                                         int threads, bool skip_na) {
  std::optional<std::uint64_t> ignored_key;
  if (skip_na) ignored_key = static_cast<std::uint32_t>(NA_INTEGER);
  return find_duplicate_keys(as_key_column(column), as_loci(loci), ignored_key,
                             make_task_pool(threads));
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector has_varying_key_cpp(SEXP column, const Rcpp::List& loci) {
  const KeyColumn keys = as_key_column(column);
  const Loci view = as_loci(loci);
  Rcpp::LogicalVector varies(view.count);
  for (int locus = 0; locus < view.count; ++locus) {
    varies[locus] = has_varying_key(keys, view.rows(locus));
  }
  return varies;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List compute_locus_ranges_cpp(SEXP column, SEXP pip,
                                    const Rcpp::List& loci) {
  const Loci view = as_loci(loci);
  Rcpp::NumericVector low(view.count), high(view.count);
  for (int locus = 0; locus < view.count; ++locus) {
    std::tie(low[locus], high[locus]) = compute_positive_range(
        as_number_view(column), REAL_RO(pip), view.rows(locus));
  }
  return Rcpp::List::create(Rcpp::_["low"] = low, Rcpp::_["high"] = high);
}
