// Conversions from R that the users of a genotype Reader share.
#pragma once

#include <Rcpp/Light>

#include "genotypes/reader.h"

namespace locusbayes {

// `pointer` is from open_genotypes() in R.
inline Reader& as_reader(SEXP pointer) {
  return *Rcpp::XPtr<Reader>(pointer).checked_get();
}

// Converts 1-based indices. NA and values below 1 become -1.
inline std::vector<int> as_zero_based(SEXP one_based) {
  auto indices = Rcpp::as<std::vector<int>>(one_based);
  for (int& index : indices) index = std::max(index, 0) - 1;
  return indices;
}

}  // namespace locusbayes
