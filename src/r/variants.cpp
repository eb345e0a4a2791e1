// Bindings of variant ID parsing and variant matching.
#include "io/column_passes.h"
#include "r/loci.h"
#include "r/sumstats_columns.h"
#include "r/task_pool.h"
#include "variants/variant_id.h"
#include "variants/variant_match.h"

using namespace locusbayes;

namespace {

// `sites` is a result of encode_sites().
std::vector<Site> as_sites(const Rcpp::List& sites) {
  const TextView effect(sites["effect_allele"]), other(sites["other_allele"]),
      ref(sites["ref_allele"]);
  return make_sites(INTEGER_RO(sites["chr"]), effect, other, ref);
}

VariantRows as_variant_rows(const Rcpp::List& sites, SEXP key) {
  SEXP site = sites["site"];
  return {as_key_column(key), Rf_length(key),
          Rf_isNull(site) ? nullptr : INTEGER_RO(site), as_sites(sites)};
}

}  // namespace

// `keys` has the vectors `x` and `y`, of one type.
// [[Rcpp::export(rng = false)]]
Rcpp::List link_variants_cpp(const Rcpp::List& x, const Rcpp::List& y,
                             const Rcpp::List& keys,
                             const std::vector<int>& y_excluded,
                             bool by_position) {
  const VariantRows x_rows = as_variant_rows(x, keys["x"]);
  const VariantRows y_rows = as_variant_rows(y, keys["y"]);
  auto x_code = allocate_column<Rcpp::IntegerVector>(x_rows.count);
  auto y_code = allocate_column<Rcpp::IntegerVector>(y_rows.count);
  auto x_sign = allocate_column<Rcpp::RawVector>(x_rows.count);
  auto reason = allocate_column<Rcpp::RawVector>(x_rows.count);
  auto y_sign = allocate_column<Rcpp::RawVector>(y_rows.count);
  link_variants(x_rows, y_rows, by_position, y_excluded,
                {NA_INTEGER, x_code.begin(), x_sign.begin(), reason.begin(),
                 y_code.begin(), y_sign.begin()},
                Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Rcpp::_["x"] = x_code, Rcpp::_["sign"] = x_sign,
                            Rcpp::_["reason"] = reason, Rcpp::_["y"] = y_code,
                            Rcpp::_["y_sign"] = y_sign);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List make_allele_keys_cpp(const Rcpp::List& sites) {
  std::vector<AlleleKey> keys;
  for (const Site& site : as_sites(sites))
    keys.push_back(make_allele_key(site));
  return Rcpp::List::create(
      Rcpp::_["exact"] = extract_column(keys, &AlleleKey::exact),
      Rcpp::_["loose"] = extract_column(keys, &AlleleKey::loose),
      Rcpp::_["sign"] = extract_column(keys, &AlleleKey::sign),
      Rcpp::_["is_bases"] = extract_column(keys, &AlleleKey::is_bases));
}

// The rows of x that have no code, and those of y whose code no row of x has.
// [[Rcpp::export(rng = false)]]
Rcpp::List find_unlinked_rows_cpp(const Rcpp::List& links) {
  const Rcpp::IntegerVector x = links["x"], y = links["y"];
  const int *const x_code = x.begin(), *const y_code = y.begin();
  std::vector<char> is_used(y.size() + 1);
  const auto x_rows = find_rows(Rf_length(x), [&](int row) {
    if (x_code[row] > 0) is_used[x_code[row]] = 1;
    return x_code[row] <= 0;
  });
  const auto y_rows =
      find_rows(Rf_length(y), [&](int row) { return !is_used[y_code[row]]; });
  return Rcpp::List::create(Rcpp::_["x"] = x_rows, Rcpp::_["y"] = y_rows);
}

// The components of `ids`, with factors for `chr` and the alleles. With
// `sites_only`, `name` is empty and a position without a chromosome is NA.
// [[Rcpp::export(rng = false)]]
Rcpp::List parse_variant_ids_cpp(SEXP ids, bool sites_only = true) {
  const TextView text(ids);
  LabelColumn chr, first, second;
  TextColumn name;
  auto pos = allocate_column<Rcpp::NumericVector>(text.size());
  for (R_xlen_t row = 0; row < text.size(); ++row) {
    allow_interrupt(row);
    const VariantId id = parse_variant_id(text[row]);
    const bool has_pos = sites_only ? !id.chr.empty() : id.pos > 0;
    chr.push_back(id.chr);
    pos[row] = has_pos ? static_cast<double>(id.pos) : NA_REAL;
    first.push_back(id.first_allele);
    second.push_back(id.second_allele);
    if (!sites_only) name.push_back(id.name);
  }
  return Rcpp::List::create(
      Rcpp::_["chr"] = move_to_r(chr), Rcpp::_["pos"] = pos,
      Rcpp::_["first"] = move_to_r(first),
      Rcpp::_["second"] = move_to_r(second), Rcpp::_["name"] = move_to_r(name));
}

// The rsID numbers in the 1-based `rows` of `ids`, which stay lazy.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector parse_rs_numbers_cpp(SEXP ids,
                                         const Rcpp::IntegerVector& rows) {
  const TextView text(ids);
  auto numbers = allocate_column<Rcpp::NumericVector>(rows.size());
  for (R_xlen_t i = 0; i < rows.size(); ++i) {
    allow_interrupt(i);
    const std::int64_t number = parse_rs_number(text[rows[i] - 1]);
    numbers[i] = number > 0 ? static_cast<double>(number) : NA_REAL;
  }
  return numbers;
}
