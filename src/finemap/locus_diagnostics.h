// Diagnostics of a locus that was fitted with one signal.
#pragma once

#include <vector>

#include "variants/loci.h"

namespace locusbayes {

// Whole columns of a fit. A row that is not a candidate has a PIP of NaN.
struct FittedRows {
  const double* log_bf;
  const double* pip;
  const int* in_set;
};

// The probability outside the credible set, if each variant had been measured
// in `full_size` samples, to the advantage of those outside the set.
double project_mass_outside_set(const FittedRows& fit, NumericView size,
                                double full_size, LocusRows rows);

// Whether a variant outside the set could be as strong as the lead, but has
// standard errors and frequencies that show a smaller sample.
bool has_undersampled_rival(const FittedRows& fit, const double* beta,
                            const double* se, NumericView frequency,
                            LocusRows rows);

// Appends the 1-based rows of the peaks among the `significant` rows: the
// strongest, then the strongest that is over `window` from any before, and so
// on. Returns their number.
int find_peaks(std::vector<int>& significant, const double* log_bf,
               NumericView position, double window, std::vector<int>& peaks);

}  // namespace locusbayes
