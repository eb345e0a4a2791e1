// Bindings of colocalisation.

#include "finemap/colocalisation.h"
#include "r/lazy_text.h"
#include "r/loci.h"

using namespace locusbayes;

namespace {

TraitColumns as_trait(const Rcpp::List& fit) {
  return {as_loci(fit["loci"]), INTEGER_RO(fit["code"]), REAL_RO(fit["log_bf"]),
          REAL_RO(fit["pip"])};
}

Rcpp::List as_list(const SharedVariants& variants) {
  return Rcpp::List::create(Rcpp::_["entry_1"] = variants.first_rows,
                            Rcpp::_["entry_2"] = variants.second_rows,
                            Rcpp::_["share"] = variants.probabilities);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List colocalise_cpp(const Rcpp::List& first, const Rcpp::List& second) {
  const LocusPairs pairs = sum_over_pairs(as_trait(first), as_trait(second),
                                          Rcpp::checkUserInterrupt);
  const auto column = [&](auto field, int offset = 0) {
    return extract_column(
        pairs.sums, [&](const PairSums& pair) { return pair.*field + offset; });
  };
  using Rcpp::_;
  return Rcpp::List::create(_["locus_1"] = column(&PairSums::first_locus, 1),
                            _["locus_2"] = column(&PairSums::second_locus, 1),
                            _["n_variants"] = column(&PairSums::variant_count),
                            _["log_first"] = column(&PairSums::log_first),
                            _["log_second"] = column(&PairSums::log_second),
                            _["log_distinct"] = column(&PairSums::log_distinct),
                            _["log_shared"] = column(&PairSums::log_shared),
                            _["leads"] = as_list(pairs.leads),
                            _["lead_count"] = column(&PairSums::lead_count),
                            _["pip_matched_1"] = column(&PairSums::first_pip),
                            _["pip_matched_2"] = column(&PairSums::second_pip));
}

// [[Rcpp::export(rng = false)]]
bool spans_labels_cpp(const Rcpp::List& fit,
                      const Rcpp::IntegerVector& labels) {
  return spans_labels(as_trait(fit), labels.begin());
}

// `pairs` has columns of colocalise_cpp(), and `min_probability` a value for
// each.
// [[Rcpp::export(rng = false)]]
Rcpp::List list_shared_variants_cpp(
    const Rcpp::List& first, const Rcpp::List& second, const Rcpp::List& pairs,
    const Rcpp::NumericVector& min_probability) {
  const Rcpp::IntegerVector first_loci = pairs["locus_1"],
                            second_loci = pairs["locus_2"];
  const Rcpp::NumericVector log_shared = pairs["log_shared"];
  PairLister lister(as_trait(first), as_trait(second));
  SharedVariants listed;
  Rcpp::IntegerVector counts(min_probability.size());
  for (R_xlen_t i = 0; i < min_probability.size(); ++i) {
    if (i % 256 == 255) Rcpp::checkUserInterrupt();
    counts[i] = lister.list_variants(first_loci[i] - 1, second_loci[i] - 1,
                                     log_shared[i], min_probability[i], listed);
  }
  Rcpp::List result = as_list(listed);
  result["count"] = counts;
  return result;
}

// `names[rows]`, without making R strings. NULL unless `names` is lazy.
// [[Rcpp::export(rng = false)]]
SEXP select_lazy_names_cpp(SEXP names, const Rcpp::IntegerVector& rows) {
  if (TYPEOF(names) != STRSXP || DATAPTR_OR_NULL(names) != nullptr) {
    return R_NilValue;
  }
  const TextView text(names);
  TextColumn selected;
  for (const int row : rows) selected.push_back(text[row - 1]);
  return make_lazy_text(std::move(selected));
}
