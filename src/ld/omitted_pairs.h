// Infers why a matrix of correlations has entries that are 0 or NaN.
#pragma once

#include <functional>

#include "base/matrix.h"

namespace locusbayes {

struct OmittedPairs {
  bool are_zeros_unknown = false;  // a stored 0 stands for an omitted pair
  double bound = 1;                // the maximum |r| of an omitted pair
};

// Recognises LD that was thresholded or limited to a window, from a sample of
// its `size` columns. Only the values are used, so dense and sparse storage
// agree. `read_column` returns an empty vector for a monomorphic variant.
OmittedPairs infer_omitted_pairs(int size,
                                 const std::function<Vector(int)>& read_column);

}  // namespace locusbayes
