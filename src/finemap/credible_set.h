// Finds a credible set without sorting the locus.
#pragma once

#include <vector>

#include "variants/loci.h"

namespace locusbayes {

struct CredibleSet {
  double threshold;  // The members are the variants with at least this PIP.
  int size;
  double mass;  // below the coverage only if all the PIPs together are
};

// The shortest prefix of the descending PIPs that reaches `coverage`, with all
// that tie with its last member. PIPs lie in [0, 1].
CredibleSet find_credible_set(const double* pip, int count, double coverage,
                              std::vector<double>& scratch);

// The sets of successive loci. `members` and `leads`, which are the rows tied
// for the largest PIP, are 1-based and concatenated.
struct LocusSets {
  std::vector<CredibleSet> sets;
  std::vector<int> members, leads, lead_counts;
  std::vector<double> values, scratch;

  // `pip` is a whole column, in which NaN marks a row that is not a candidate.
  void add_locus(const double* pip, LocusRows rows, double coverage,
                 bool lists_members);
};

}  // namespace locusbayes
