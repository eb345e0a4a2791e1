// Views of R objects as loci, numeric columns and key columns.
#pragma once

#include <Rcpp/Light>

#include "r/columns.h"
#include "variants/keys.h"

namespace locusbayes {

// `loci` comes from build_locus_layout_cpp(), and outlives the view.
inline Loci as_loci(const Rcpp::List& loci) {
  SEXP start = loci["start"];
  SEXP order = loci["order"];
  return {INTEGER_RO(start), Rf_isNull(order) ? nullptr : INTEGER_RO(order),
          Rf_length(start) - 1};
}

inline NumericView as_number_view(SEXP x) {
  return {TYPEOF(x) == REALSXP ? REAL_RO(x) : nullptr,
          TYPEOF(x) == INTSXP ? INTEGER_RO(x) : nullptr};
}

inline KeyColumn as_key_column(SEXP x) {
  switch (TYPEOF(x)) {
    case LGLSXP:
      return {LOGICAL_RO(x), sizeof(int)};
    case INTSXP:
      return {INTEGER_RO(x), sizeof(int)};
    case REALSXP:
      return {REAL_RO(x), sizeof(double)};
    case STRSXP:
      return {STRING_PTR_RO(x), sizeof(SEXP)};
    default:
      Rcpp::stop("A key of type %s is not numeric or character.",
                 Rf_type2char(TYPEOF(x)));
  }
}

}  // namespace locusbayes
