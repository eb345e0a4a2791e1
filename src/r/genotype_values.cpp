// Bindings that read dosages, frequencies and collapsed sets from a Reader.
#include "genotypes/collapser.h"
#include "r/columns.h"
#include "r/genotypes.h"

using namespace locusbayes;
using Rcpp::Named;

// The first `variant_count` variants, as copies of the source's allele.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix read_matrix_cpp(SEXP pointer, int variant_count) {
  Reader& reader = as_reader(pointer);
  const auto row_count = static_cast<int>(reader.sample_count());
  Rcpp::NumericMatrix values = Rcpp::no_init(row_count, variant_count);
  const auto write_column = [&](R_xlen_t j, const GenotypeView& view) {
    view.write_dosages(values.begin() + j * row_count, NA_REAL);
  };
  reader.for_each_variant(variant_count, GenotypeView::Allele::kCounted,
                          Rcpp::checkUserInterrupt, write_column);
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List read_frequencies_cpp(SEXP pointer, int variant_count) {
  Rcpp::NumericVector maf(variant_count);
  Rcpp::LogicalVector counts_major(variant_count);
  const auto write_frequency = [&](R_xlen_t j, const GenotypeView& view) {
    maf[j] = nan_to_na(view.maf());
    counts_major[j] = view.counts_major();
  };
  as_reader(pointer).for_each_variant(
      variant_count, GenotypeView::Allele::kMinor, Rcpp::checkUserInterrupt,
      write_frequency);
  return Rcpp::List::create(Named("maf") = maf,
                            Named("counts_major") = counts_major);
}

// `members` and `frequencies` are as in sum_rare_alleles() in R.
// [[Rcpp::export(rng = false)]]
Rcpp::List collapse_cpp(SEXP pointer, const Rcpp::List& members,
                        const Rcpp::List& frequencies, int set_count,
                        bool is_indicator, double max_maf) {
  CollapseOptions options;
  options.variant_indices = as_zero_based(members["position"]);
  options.set_indices = as_zero_based(members["set"]);
  options.weights = Rcpp::as<Vector>(members["weight"]);
  options.maf = Rcpp::as<Vector>(frequencies["maf"]);
  for (const int flag : Rcpp::LogicalVector(frequencies["counts_major"])) {
    options.counts_major.push_back(
        flag == NA_LOGICAL ? std::nullopt : std::optional(flag != 0));
  }
  options.set_count = set_count;
  options.max_maf = max_maf;
  options.is_indicator = is_indicator;
  options.default_weight = [](double maf) { return R::dbeta(maf, 1, 25, 0); };

  CollapsedSets sets =
      collapse_variants(as_reader(pointer), options, Rcpp::checkUserInterrupt);
  for (double& value : sets.value) value = nan_to_na(value);
  return Rcpp::List::create(
      Named("columns") = Rcpp::List::create(Named("start") = sets.start,
                                            Named("row") = sets.row,
                                            Named("value") = sets.value),
      Named("unit") = sets.unit, Named("is_rare") = sets.is_rare,
      Named("losses") =
          Rcpp::List::create(Named("samples") = sets.loss_samples,
                             Named("fractions") = sets.loss_fractions));
}
