#include "r/lazy_text.h"
// Needs the types that Rcpp.h declares.
#include <R_ext/Altrep.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace locusbayes {
namespace {

// A vector is in one of three states.
// * Packed: data1 points to a TextColumn. data2 is NULL or holds the strings
//   created so far, with "" for the others.
// * Coded: data1 is a list of integer codes and their labels, and data2 NULL.
// * Materialised: data2 holds every string.
R_altrep_class_t lazy_class;

bool is_lazy_text(SEXP x) {
  return ALTREP(x) && R_altrep_inherits(x, lazy_class);
}

const TextColumn* get_packed_text(SEXP x) {
  if (!is_lazy_text(x) || TYPEOF(R_altrep_data1(x)) != EXTPTRSXP) {
    return nullptr;
  }
  return static_cast<const TextColumn*>(R_ExternalPtrAddr(R_altrep_data1(x)));
}

bool is_coded(SEXP x) {
  return is_lazy_text(x) && TYPEOF(R_altrep_data1(x)) == VECSXP &&
         Rf_isNull(R_altrep_data2(x));
}

SEXP get_codes(SEXP x) { return VECTOR_ELT(R_altrep_data1(x), 0); }
SEXP get_labels(SEXP x) { return VECTOR_ELT(R_altrep_data1(x), 1); }

SEXP get_label(const SEXP* labels, int code) {
  return code == NA_INTEGER ? NA_STRING : labels[code - 1];
}

// A character vector of string(0) to string(size - 1).
template <typename String>
SEXP build_strings(R_xlen_t size, String string) {
  SEXP strings = PROTECT(Rf_allocVector(STRSXP, size));
  for (R_xlen_t i = 0; i < size; ++i) SET_STRING_ELT(strings, i, string(i));
  UNPROTECT(1);
  return strings;
}

void free_packed_text(SEXP pointer) {
  delete static_cast<TextColumn*>(R_ExternalPtrAddr(pointer));
}

SEXP make_string(std::string_view text) {
  if (text.empty()) return NA_STRING;
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

R_xlen_t get_length(SEXP x) {
  if (is_coded(x)) return XLENGTH(get_codes(x));
  const TextColumn* column = get_packed_text(x);
  if (column == nullptr) return XLENGTH(R_altrep_data2(x));
  return static_cast<R_xlen_t>(column->size());
}

SEXP get_string_cache(SEXP x) {
  if (Rf_isNull(R_altrep_data2(x))) {
    R_set_altrep_data2(x, Rf_allocVector(STRSXP, get_length(x)));
  }
  return R_altrep_data2(x);
}

// Keeps the string, because callers rely on the vector to protect it.
SEXP get_element(SEXP x, R_xlen_t row) {
  if (Rf_isNull(R_altrep_data1(x))) return STRING_ELT(R_altrep_data2(x), row);
  if (is_coded(x)) {
    return get_label(STRING_PTR_RO(get_labels(x)),
                     INTEGER_ELT(get_codes(x), row));
  }
  PROTECT(x);
  SEXP strings = get_string_cache(x);
  const TextColumn* column = get_packed_text(x);
  if (column != nullptr && STRING_ELT(strings, row) == R_BlankString) {
    SET_STRING_ELT(strings, row, make_string((*column)[row]));
  }
  UNPROTECT(1);
  return STRING_ELT(strings, row);
}

SEXP materialise_strings(SEXP x) {
  if (is_coded(x)) {
    PROTECT(x);
    const int* const codes = INTEGER_RO(get_codes(x));
    const SEXP* const labels = STRING_PTR_RO(get_labels(x));
    R_set_altrep_data2(x, build_strings(get_length(x), [&](R_xlen_t row) {
                         return get_label(labels, codes[row]);
                       }));
    UNPROTECT(1);
  } else if (get_packed_text(x) != nullptr) {
    PROTECT(x);
    get_string_cache(x);
    const R_xlen_t size = get_length(x);
    for (R_xlen_t row = 0; row < size; ++row) get_element(x, row);
    R_set_altrep_data1(x, R_NilValue);
    UNPROTECT(1);
  }
  return R_altrep_data2(x);
}

void* get_data(SEXP x, Rboolean /*writeable*/) {
  return const_cast<SEXP*>(STRING_PTR_RO(materialise_strings(x)));
}

const void* get_data_if_materialised(SEXP x) {
  if (is_coded(x) || get_packed_text(x) != nullptr) return nullptr;
  return get_data(x, FALSE);
}

void set_element(SEXP x, R_xlen_t row, SEXP value) {
  PROTECT(value);
  SET_STRING_ELT(materialise_strings(x), row, value);
  UNPROTECT(1);
}

// A duplicate shares the immutable data1. Null leaves the work to R.
SEXP duplicate_text(SEXP x, Rboolean /*deep*/) {
  if (get_data_if_materialised(x) != nullptr) return nullptr;
  return R_new_altrep(lazy_class, R_altrep_data1(x), R_NilValue);
}

// Null leaves the work to R. A large subset of packed text stays packed.
SEXP subset_text(SEXP x, SEXP rows, SEXP /*call*/) {
  constexpr R_xlen_t kLargeSubset = 100000;
  if (TYPEOF(rows) != INTSXP) return nullptr;
  const R_xlen_t size = XLENGTH(rows);
  const R_xlen_t length = get_length(x);
  const int* const row = INTEGER_RO(rows);
  const auto exists = [&](R_xlen_t i) {
    return row[i] > 0 && row[i] <= length;
  };
  const TextColumn* column = get_packed_text(x);
  if (column == nullptr) {
    const int* const codes = is_coded(x) ? INTEGER_RO(get_codes(x)) : nullptr;
    const SEXP* const strings =
        STRING_PTR_RO(codes == nullptr ? R_altrep_data2(x) : get_labels(x));
    return build_strings(size, [&](R_xlen_t i) {
      if (!exists(i)) return NA_STRING;
      return get_label(strings, codes == nullptr ? row[i] : codes[row[i] - 1]);
    });
  }
  const auto text = [&](R_xlen_t i) {
    return exists(i) ? (*column)[row[i] - 1] : std::string_view();
  };
  if (size < kLargeSubset) {
    return build_strings(size,
                         [&](R_xlen_t i) { return make_string(text(i)); });
  }
  try {
    TextColumn subset;
    for (R_xlen_t i = 0; i < size; ++i) subset.push_back(text(i));
    return make_lazy_text(std::move(subset));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace

SEXP new_text_view(SEXP strings) {
  return R_new_altrep(lazy_class, R_NilValue, strings);
}

SEXP make_lazy_text(TextColumn column) {
  auto owned = std::make_unique<TextColumn>(std::move(column));
  SEXP pointer =
      PROTECT(R_MakeExternalPtr(owned.release(), R_NilValue, R_NilValue));
  R_RegisterCFinalizerEx(pointer, free_packed_text, FALSE);
  SEXP strings = R_new_altrep(lazy_class, pointer, R_NilValue);
  UNPROTECT(1);
  return strings;
}

TextView::TextView(SEXP strings)
    : size_(Rf_xlength(strings)), column_(get_packed_text(strings)) {
  if (TYPEOF(strings) != STRSXP) Rcpp::stop("Expected a character vector.");
  if (column_ != nullptr) return;
  if (is_coded(strings)) codes_ = INTEGER_RO(get_codes(strings));
  strings_ = STRING_PTR_RO(codes_ == nullptr ? strings : get_labels(strings));
}

}  // namespace locusbayes

// labels[codes], without an R string for each row.
// [[Rcpp::export(rng = false)]]
SEXP new_coded_text_cpp(const Rcpp::IntegerVector& codes,
                        const Rcpp::CharacterVector& labels) {
  const R_xlen_t label_count = labels.size();
  if (std::any_of(codes.begin(), codes.end(), [label_count](int code) {
        return code > label_count || (code < 1 && code != NA_INTEGER);
      })) {
    Rcpp::stop("`codes` has a value outside [1, %d].", label_count);
  }
  // A user's factor could be sorted in place later.
  const bool is_shared = Rf_isFactor(codes) && !ALTREP(codes);
  const Rcpp::IntegerVector owned_codes =
      is_shared ? Rcpp::clone(codes) : codes;
  return R_new_altrep(locusbayes::lazy_class,
                      Rcpp::List::create(owned_codes, labels), R_NilValue);
}

// The codes and labels of a result of new_coded_text_cpp(), or else NULL.
// [[Rcpp::export(rng = false)]]
SEXP get_text_codes_cpp(SEXP x) {
  return locusbayes::is_coded(x) ? R_altrep_data1(x) : R_NilValue;
}

// [[Rcpp::init]]
void register_lazy_text(DllInfo* dll) {
  using namespace locusbayes;
  lazy_class = R_make_altstring_class("lazy_text", "locusbayes", dll);
  R_set_altrep_Length_method(lazy_class, get_length);
  R_set_altrep_Duplicate_method(lazy_class, duplicate_text);
  R_set_altvec_Dataptr_method(lazy_class, get_data);
  R_set_altvec_Dataptr_or_null_method(lazy_class, get_data_if_materialised);
  R_set_altvec_Extract_subset_method(lazy_class, subset_text);
  R_set_altstring_Elt_method(lazy_class, get_element);
  R_set_altstring_Set_elt_method(lazy_class, set_element);
}
