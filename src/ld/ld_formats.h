// Constructs an LdSource for the ascending, 0-based variants `indices`.
#pragma once

#include "genotypes/reader.h"
#include "ld/ld_source.h"

namespace locusbayes {

// Views a square matrix by columns: dense, or compressed if `start` is given.
struct SquareMatrix {
  const double* values;
  const int* start;
  const int* rows;  // ascending within a column
  std::size_t size;
  double unlisted;  // the value of a pair that a compressed matrix omits
};

// Either triangle may be blank: 0 or NaN. The source validates the entries that
// it reads, and throws LdError if they cannot be correlations. Pairs that
// a threshold or a window set to 0 are unknown: see omitted_pairs.h.
std::unique_ptr<LdSource> make_matrix_ld(const SquareMatrix& matrix,
                                         const std::vector<int>& indices,
                                         double panel_size);

// Each correlation is over pairwise-complete samples: mean imputation would
// shrink it, and leave part of a strong signal in the residuals. Throws LdError
// as soon as the genotypes are projected to exceed `max_bytes`.
std::unique_ptr<LdSource> read_genotype_ld(Reader& reader,
                                           const std::vector<int>& indices,
                                           double panel_size, double max_bytes,
                                           const TaskPool& pool);

}  // namespace locusbayes
