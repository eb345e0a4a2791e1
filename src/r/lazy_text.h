// Character vectors whose R strings are created only when used. Creating
// ten million variant names takes longer than reading the rest of their file.
#pragma once

#include <Rcpp/Light>
#include <string_view>

#include "io/text_column.h"

namespace locusbayes {

// To R this is an ordinary character vector, and it is saved as one.
SEXP make_lazy_text(TextColumn column);

// A lazy vector with the strings of an ordinary one, which it does not copy.
SEXP new_text_view(SEXP strings);

// Reads any character vector, lazy or not, without creating R strings.
class TextView {
 public:
  explicit TextView(SEXP strings);

  R_xlen_t size() const { return size_; }

  // Empty for NA.
  std::string_view operator[](R_xlen_t row) const {
    if (column_ != nullptr) return (*column_)[row];
    if (codes_ != nullptr && codes_[row] == NA_INTEGER) return {};
    SEXP string = strings_[codes_ == nullptr ? row : codes_[row] - 1];
    if (string == NA_STRING) return {};
    return CHAR(string);
  }

 private:
  R_xlen_t size_;
  const TextColumn* column_;
  const int* codes_ = nullptr;
  const SEXP* strings_ = nullptr;
};

}  // namespace locusbayes
