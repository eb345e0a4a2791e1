// Converts the columns of src/io to R vectors, without copying them.
#pragma once

#include <Rcpp/Light>
#include <string>
#include <utility>

#include "io/columns.h"
#include "io/line_reader.h"
#include "r/column_views.h"
#include "r/lazy_text.h"

namespace locusbayes {

inline NumberKind as_number_kind(const std::string& kind) {
  if (kind == "count") return NumberKind::kCount;
  return kind == "p" ? NumberKind::kPValue : NumberKind::kReal;
}

inline Rcpp::RObject move_to_r(GrowingArray<double>& values) {
  return adopt_array(std::move(values));
}

inline Rcpp::RObject move_to_r(TextColumn& column) {
  return make_lazy_text(std::move(column));
}

inline Rcpp::RObject move_to_r(LabelColumn& column) {
  Rcpp::RObject codes(adopt_array(std::move(column.codes)));
  codes.attr("levels") = move_to_r(column.levels);
  codes.attr("class") = "factor";
  return codes;
}

// An attribute describes the cells that failed to parse.
inline Rcpp::RObject move_to_r(NumberColumn& column) {
  Rcpp::RObject numbers = move_to_r(column.values);
  const ParseFailures& failures = column.parse_failures;
  if (failures.count > 0) {
    numbers.attr("parse_failures") = Rcpp::List::create(
        Rcpp::_["count"] = static_cast<double>(failures.count),
        Rcpp::_["where"] = format_line_number(failures.first_line),
        Rcpp::_["text"] = failures.first_text);
  }
  return numbers;
}

}  // namespace locusbayes
