#include "r/column_views.h"
// Needs the types that Rcpp.h declares.
#include <R_ext/Altrep.h>

#include <cstdlib>
#include <type_traits>

#include "r/columns.h"
#include "r/lazy_text.h"

namespace locusbayes {
namespace {

// data1 points to the values, and protects any vector that holds them. data2 is
// the length.
R_altrep_class_t real_class, integer_class, logical_class;

R_xlen_t get_view_length(SEXP x) {
  return static_cast<R_xlen_t>(REAL_RO(R_altrep_data2(x))[0]);
}

void* get_view_data(SEXP x, Rboolean /*writeable*/) {
  return R_ExternalPtrAddr(R_altrep_data1(x));
}

const void* get_readonly_data(SEXP x) { return get_view_data(x, FALSE); }

template <typename Value>
Value get_view_element(SEXP x, R_xlen_t row) {
  return static_cast<const Value*>(get_readonly_data(x))[row];
}

// R itself would fetch each element through a method.
template <int kType>
SEXP subset_view(SEXP x, SEXP rows, SEXP /*call*/) {
  using Value = typename Rcpp::traits::storage_type<kType>::type;
  if (TYPEOF(rows) != INTSXP) return nullptr;
  const R_xlen_t size = XLENGTH(rows);
  const R_xlen_t length = get_view_length(x);
  const int* const row = INTEGER_RO(rows);
  const auto* const values = static_cast<const Value*>(get_readonly_data(x));
  SEXP subset = Rf_allocVector(kType, size);
  Value* const out = Rcpp::internal::r_vector_start<kType>(subset);
  const Value missing = Rcpp::traits::get_na<kType>();
  for (R_xlen_t i = 0; i < size; ++i) {
    out[i] = row[i] > 0 && row[i] <= length ? values[row[i] - 1] : missing;
  }
  return subset;
}

template <int kType>
R_altrep_class_t set_view_methods(R_altrep_class_t view_class) {
  R_set_altrep_Length_method(view_class, get_view_length);
  R_set_altvec_Dataptr_method(view_class, get_view_data);
  R_set_altvec_Dataptr_or_null_method(view_class, get_readonly_data);
  R_set_altvec_Extract_subset_method(view_class, subset_view<kType>);
  return view_class;
}

SEXP new_view(R_altrep_class_t view_class, const void* values, R_xlen_t size,
              SEXP owner_vector) {
  SEXP pointer = PROTECT(
      R_MakeExternalPtr(const_cast<void*>(values), R_NilValue, owner_vector));
  if (Rf_isNull(owner_vector)) {
    R_RegisterCFinalizerEx(
        pointer, [](SEXP owner) { std::free(R_ExternalPtrAddr(owner)); },
        FALSE);
  }
  SEXP length = PROTECT(Rf_ScalarReal(static_cast<double>(size)));
  SEXP view = R_new_altrep(view_class, pointer, length);
  UNPROTECT(2);
  return view;
}

template <typename Value>
SEXP adopt_values(GrowingArray<Value>& values) {
  constexpr bool kIsReal = std::is_same_v<Value, double>;
  const auto size = static_cast<R_xlen_t>(values.size());
  if (size == 0) return Rf_allocVector(kIsReal ? REALSXP : INTSXP, 0);
  return new_view(kIsReal ? real_class : integer_class, values.release(), size,
                  R_NilValue);
}

// A view of the ordinary vector `x`, or `x` itself if it can have no view.
SEXP wrap_in_view(SEXP x) {
  if (ALTREP(x) || Rf_xlength(x) < 2) return x;
  const Rcpp::Shield<SEXP> values(x);
  const int type = TYPEOF(x);
  if (type != REALSXP && type != INTSXP && type != LGLSXP && type != STRSXP) {
    return x;
  }
  const Rcpp::Shield<SEXP> view(type == STRSXP
                                    ? new_text_view(x)
                                    : new_view(type == REALSXP  ? real_class
                                               : type == INTSXP ? integer_class
                                                                : logical_class,
                                               DATAPTR_RO(x), XLENGTH(x), x));
  SHALLOW_DUPLICATE_ATTRIB(view, x);
  // R then duplicates either vector before it modifies it.
  MARK_NOT_MUTABLE(view);
  MARK_NOT_MUTABLE(x);
  return view;
}

SEXP copy_column(SEXP x) {
  if (TYPEOF(x) != REALSXP || Rf_isObject(x)) return Rf_shallow_duplicate(x);
  auto copy = allocate_column<Rcpp::NumericVector>(XLENGTH(x));
  std::copy_n(REAL_RO(x), XLENGTH(x), copy.begin());
  SHALLOW_DUPLICATE_ATTRIB(copy, x);
  return copy;
}

// Views of `columns`, or of copies of those for which `needs_copy` is true.
template <typename Predicate>
SEXP wrap_columns(SEXP columns, const Predicate& needs_copy) {
  const Rcpp::Shield<SEXP> result(Rf_shallow_duplicate(columns));
  for (R_xlen_t i = 0; i < Rf_xlength(result); ++i) {
    SEXP column = VECTOR_ELT(result, i);
    const bool is_copied = TYPEOF(column) == VECSXP || needs_copy(column);
    SET_VECTOR_ELT(result, i,
                   wrap_in_view(is_copied ? copy_column(column) : column));
  }
  return result;
}

}  // namespace

SEXP adopt_array(GrowingArray<double> values) { return adopt_values(values); }
SEXP adopt_array(GrowingArray<int> values) { return adopt_values(values); }

}  // namespace locusbayes

// [[Rcpp::export(rng = false)]]
SEXP copy_columns_cpp(SEXP columns) {
  return locusbayes::wrap_columns(columns, [](SEXP) { return true; });
}

// Copies only the ordinary columns that are also in the list `source`.
// [[Rcpp::export(rng = false)]]
SEXP guard_columns_cpp(SEXP columns, SEXP source) {
  return locusbayes::wrap_columns(columns, [source](SEXP column) {
    for (R_xlen_t i = 0; !ALTREP(column) && i < Rf_xlength(source); ++i) {
      if (VECTOR_ELT(source, i) == column) return true;
    }
    return false;
  });
}

// [[Rcpp::init]]
void register_column_views(DllInfo* dll) {
  using namespace locusbayes;
  real_class = set_view_methods<REALSXP>(
      R_make_altreal_class("real_view", "locusbayes", dll));
  R_set_altreal_Elt_method(real_class, get_view_element<double>);
  integer_class = set_view_methods<INTSXP>(
      R_make_altinteger_class("integer_view", "locusbayes", dll));
  R_set_altinteger_Elt_method(integer_class, get_view_element<int>);
  logical_class = set_view_methods<LGLSXP>(
      R_make_altlogical_class("logical_view", "locusbayes", dll));
  R_set_altlogical_Elt_method(logical_class, get_view_element<int>);
}
