// Numeric vectors whose values are in memory that a reader filled, or in
// another vector. R/sumstats-columns.R explains why tables consist of them.
#pragma once

#include <Rcpp/Light>

#include "io/growing_array.h"

namespace locusbayes {

// To R these are ordinary vectors, and they are saved as such.
SEXP adopt_array(GrowingArray<double> values);
SEXP adopt_array(GrowingArray<int> values);

}  // namespace locusbayes
