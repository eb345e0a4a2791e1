// Matches the rows of two variant tables by a key, a position or a name, and
// then by their alleles.
#pragma once

#include <vector>

#include "variants/alleles.h"
#include "variants/keys.h"

namespace locusbayes {

struct VariantRows {
  KeyColumn key;
  int count;
  const int* site;  // 1-based indices into `sites`; null if all are 1
  std::vector<Site> sites;

  int get_site_index(int row) const {
    return site != nullptr ? site[row] - 1 : 0;
  }
  const Site& operator[](int row) const { return sites[get_site_index(row)]; }
};

// Output arrays. A code is the 1-based first row of y that is the same variant.
// A sign is 1 for the same effect allele as that row, 2 for the other allele,
// and 0 if unknown. Signs and reasons are bytes, because R's garbage collection
// of larger vectors would cost as much as the matching.
struct VariantLinks {
  int missing;  // the code of a row of x that has no match
  int* x_code;
  unsigned char* x_sign;
  unsigned char* x_reason;
  int* y_code;
  unsigned char* y_sign;
};

// Matches each row of x to the variant of y with its key and the best allele
// rank. It stays unmatched on a tie between variants of y, or of x. With
// `by_position`, unknown alleles require known chromosomes. The 1-based rows
// `y_excluded` match nothing.
void link_variants(const VariantRows& x, const VariantRows& y, bool by_position,
                   const std::vector<int>& y_excluded, VariantLinks links,
                   const CheckInterrupt& check_interrupt);

}  // namespace locusbayes
