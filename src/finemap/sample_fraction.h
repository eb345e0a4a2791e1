// Each variant's effective sample size, as a fraction of its locus's largest.
#pragma once

#include <vector>

#include "base/matrix.h"
#include "variants/loci.h"

namespace locusbayes {

// Whole columns of a table. Either `beta` and `se`, or `log_bf`, are null.
struct SampleSizeColumns {
  const double *beta, *se, *log_bf;
  NumericView frequency;
  std::vector<NumericView> sizes;  // in any units, the most accurate first
  bool ends_with_total;            // whether the last of `sizes` is a total n
  NumericView study_count;         // used where no size varies
};

enum class SizeStatus {
  kEqual,       // or unknown
  kUnequal,     // with fractions that are accurate enough to adjust PIPs
  kUncertain,   // unequal, but a total n may misstate the fractions
  kApproximate  // unequal, but the fractions only count studies
};

// Limits a `corrected` fraction, so that it tends to 1 as the `reported` does.
double limit_fraction(double corrected, double reported);

// Whether any size differs between two rows of a locus. It reads no estimate,
// so a table with equal sizes costs one pass over them.
bool has_varying_size(const SampleSizeColumns& columns, LocusRows rows);

// Writes the locus's rows of the whole column `fractions`, unless its sizes are
// equal. A row that is not a candidate, or has no size, is not written.
SizeStatus compute_sample_fractions(const SampleSizeColumns& columns,
                                    LocusRows rows, double* fractions);

}  // namespace locusbayes
