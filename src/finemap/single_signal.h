// Fine-maps the loci of a table, with one causal variant in each and no LD.
#pragma once

#include <vector>

#include "finemap/bayes_factor.h"
#include "finemap/credible_set.h"
#include "finemap/size_adjustment.h"
#include "variants/loci.h"

namespace locusbayes {

// Whole columns of the table. Either `beta` and `se`, or `log_bf`, are null.
struct SingleSignalInput {
  const double *beta, *se, *log_bf;
  const double* prior;     // null for equal priors
  const char* is_skipped;  // null if no row is skipped
  NumericView sample_size;
  MetaAnalysisColumns meta;  // `sample_fraction` is null if none is adjusted
  EffectPrior effect_prior;
  const double* scale;  // of the effect prior's variances, for each locus
  double coverage;
};

struct SingleSignalOutput {
  double *log_bf, *pip;
  double* adjusted_log_bf;  // null if `sample_fraction` is
  int* in_set;
  double missing_value;  // for the rows that are not candidates
};

struct LocusSummary {
  int candidate_count = 0;
  bool is_valid = true;  // false if a value is out of range, or every prior 0
  bool has_uncertain_sizes = false;  // as given
  bool is_adjusted = false;          // for unequal sample sizes
  double log_bf = kNaN;
  double scale = 1;  // of the effect prior's variances, as given or estimated
  CredibleSet set{};
};

std::vector<LocusSummary> fit_single_signals(const SingleSignalInput& input,
                                             const Loci& loci,
                                             const SingleSignalOutput& output,
                                             const TaskPool& pool);

}  // namespace locusbayes
