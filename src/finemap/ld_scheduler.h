// Runs analyse_with_ld() on every locus of a table, in parallel.
#pragma once

#include <functional>
#include <memory>

#include "finemap/ld_analysis.h"

namespace locusbayes {

// Whole columns of the table; see LdCandidates. A double column may be null.
struct LdTable {
  const double *z, *se, *n, *effective_size, *sign, *prior, *log_bf;
  const int* ld_index;  // the 1-based variant of the LD; negative if absent
  const int *is_lead, *is_unsigned;
  const double* scale;  // of the effect prior's variances, for each locus

  // These hold the single-signal fit, and are overwritten.
  double* pip;
  int* in_set;
  // These are filled with missing values or 0, and are written where defined.
  double *r_lead, *conditional_z;
  int *signal, *is_flipped;
  double missing_value;
  const double *frequency, *i2, *position;
};

// All are called on the calling thread, in the order of the loci.
struct LdCallbacks {
  // Takes ascending, 0-based variants of the LD.
  std::function<std::unique_ptr<LdSource>(const std::vector<int>&)> open_ld;
  std::function<double(double)> normal_quantile;
  // Takes a result, and the 0-based rows of its candidates.
  std::function<void(const LdResult&, const std::vector<int>&)> store_result;
};

// `pool` is polled with the number of loci that are done.
void analyse_loci_with_ld(const LdTable& table, const Loci& loci,
                          const LdSettings& settings,
                          const LdCallbacks& callbacks, const TaskPool& pool);

}  // namespace locusbayes
