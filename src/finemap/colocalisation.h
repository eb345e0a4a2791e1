// Sums of Bayes factors over the variants that two traits' loci have in common.
#pragma once

#include <functional>
#include <vector>

#include "variants/loci.h"

namespace locusbayes {

// Whole columns of a fit. Rows with one positive code are one variant, which
// occurs at most once in a locus. Rows with other codes are ignored.
struct TraitColumns {
  Loci loci;
  const int* code;
  const double* log_bf;
  const double* pip;
};

// With Bayes factors a for the first trait and b for the second.
struct PairSums {
  int first_locus;
  int second_locus;
  int variant_count;
  double log_first;     // of the sum of a[i]
  double log_second;    // of the sum of b[i]
  double log_distinct;  // of the sum of a[i] b[j] where i and j differ
  double log_shared;    // of the sum of a[i] b[i]
  int lead_count;       // of the variants that tie for the largest a[i] b[i]
  double first_pip;
  double second_pip;
};

// Variants of pairs of loci, pair by pair, with their 1-based rows.
struct SharedVariants {
  std::vector<int> first_rows;
  std::vector<int> second_rows;
  std::vector<double> probabilities;  // a[i] b[i] over its sum

  void add(int first_row, int second_row, double probability) {
    first_rows.push_back(first_row + 1);
    second_rows.push_back(second_row + 1);
    probabilities.push_back(probability);
  }
};

struct LocusPairs {
  std::vector<PairSums> sums;  // for each pair of loci with a common variant
  SharedVariants leads;
};

// `poll` may throw.
LocusPairs sum_over_pairs(const TraitColumns& first, const TraitColumns& second,
                          const std::function<void()>& poll);

// Lists the variants of chosen pairs of loci.
class PairLister {
 public:
  PairLister(const TraitColumns& first, const TraitColumns& second)
      : first_(first), second_(second) {}

  // Adds the pair's variants whose probability is at min_probability
  // `min_probability`, largest first, and returns their number.
  int list_variants(int first_locus, int second_locus, double log_shared,
                    double min_probability, SharedVariants& listed);

 private:
  TraitColumns first_;
  TraitColumns second_;
  std::vector<int> index_by_code_;  // in the second locus, for a range of codes
};

// Whether some variant lies in loci that have different positive labels.
bool spans_labels(const TraitColumns& trait, const int* label_of_locus);

}  // namespace locusbayes
