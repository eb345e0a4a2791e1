// The inner loops of fine-mapping.
#pragma once

#include <algorithm>

#include "base/instruction_set.h"
#include "base/matrix.h"

namespace locusbayes {

// Log Bayes factors under one normal prior. The result is undefined for an
// estimate that is not usable.
void compute_normal_log_bfs(const double* beta, const double* se, int count,
                            double prior_variance, double* log_bf,
                            InstructionSet set = detect_instruction_set());

// Writes exp(logs), normalised to a sum of 1, and returns the log of the sum.
// The arrays may alias. The result is not finite if the largest log is not.
double normalise_logs(const double* logs, int count, double* probabilities,
                      InstructionSet set = detect_instruction_set());

// With s = 1 / (1 + w * precision), a variant's prior times its Bayes factor is
// sqrt(s) * exp(log_bound - s * half_z_squared), where log_bound <= 0.
struct SearchTerms {
  const double* precision;
  const double* half_z_squared;
  const double* log_bound;
  int count;
};

struct SearchSums {
  double value;
  double first;   // derivative in log(w)
  double second;  // derivative in log(w)
  double bound;   // without the factors sqrt(s)
};

SearchSums compute_search_sums(const SearchTerms& terms, double w,
                               InstructionSet set = detect_instruction_set());

// The largest absolute difference between two vectors of one size.
double compute_max_difference(const Vector& x, const Vector& y);

// The first index at which z^2 / 2 + log_prior is largest.
int find_top_variant(const Vector& z, const Vector& log_prior);

inline std::size_t find_max_index(const Vector& x) {
  return std::max_element(x.begin(), x.end()) - x.begin();
}

inline Vector gather_values(const double* x, const std::vector<int>& indices) {
  Vector values(indices.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = x[indices[i]];
  return values;
}

}  // namespace locusbayes
