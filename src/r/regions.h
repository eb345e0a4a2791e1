// Converts regions and file spans from their R representations.
#pragma once

#include <Rcpp/Light>
#include <vector>

#include "io/byte_source.h"
#include "io/region_index.h"

namespace locusbayes {

// `regions` has the columns `group`, `start` and `end`.
std::vector<Region> as_region_list(const Rcpp::List& regions);

// `spans` is a result of find_index_spans(); NULL selects the entire file.
FileSpans as_spans(SEXP spans);

}  // namespace locusbayes
