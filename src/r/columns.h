// Allocates and views R vectors.
#pragma once

#include <Rcpp/Light>
#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>
#include <vector>

#include "base/memory.h"

namespace locusbayes {

inline const double* get_doubles_or_null(SEXP x) {
  return Rf_isNull(x) ? nullptr : REAL_RO(x);
}

inline double nan_to_na(double value) {
  return std::isnan(value) ? NA_REAL : value;
}

// An uninitialised R vector.
template <typename Column>
Column allocate_column(R_xlen_t size) {
  Column result = Rcpp::no_init(size);
  advise_huge_pages(result.begin(), size);
  return result;
}

// An R vector of each item's `field`, a member or a function. NaN becomes NA.
template <typename Item, typename Field>
auto extract_column(const std::vector<Item>& items, const Field& field) {
  using Value = std::decay_t<std::invoke_result_t<Field, const Item&>>;
  Rcpp::Vector<Rcpp::traits::r_sexptype_traits<Value>::rtype> column =
      Rcpp::no_init(items.size());
  std::transform(items.begin(), items.end(), column.begin(),
                 [&](const Item& item) {
                   if constexpr (std::is_floating_point_v<Value>) {
                     return nan_to_na(std::invoke(field, item));
                   } else {
                     return std::invoke(field, item);
                   }
                 });
  return column;
}

}  // namespace locusbayes
