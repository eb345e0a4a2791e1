// Imputes missing calls from correlated neighbours, ignoring the outcome.
#pragma once

#include <memory>
#include <vector>

#include "genotypes/reader.h"

namespace locusbayes {

// `source` reads variants in genomic order, and `chromosome` has an ID for
// each. Variant j of the result is source variant source_indices[j], imputed
// from those within `flank` indices of it, and so independently of a scan's
// chunks.
std::unique_ptr<Reader> open_imputing(std::unique_ptr<Reader> source,
                                      std::vector<int> chromosome,
                                      std::vector<int> source_indices,
                                      int flank);

}  // namespace locusbayes
