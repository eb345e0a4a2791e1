// Scans genes. Each variant is read once, and its carriers are kept only until
// the last gene that contains it is finished. No variant is tested until a gene
// that contains it is known to be within the size limit.
#pragma once

#include "genes/gene_evidence.h"
#include "scan/scan_scheduler.h"

namespace locusbayes {

struct GeneSets {
  std::vector<int> sizes;  // the member count of each gene
  // The members, gene by gene: their variant indices, and Gene::in_mask.
  std::vector<int> members;
  const std::uint8_t* in_mask;
  std::size_t mask_count;
  Vector frequencies;  // external, or NaN, for each variant
};

struct GeneScan {
  std::vector<genes::GeneVariant> variants;
  std::vector<genes::GeneEvidence> genes;
};

// Reports one unit of progress for each gene.
GeneScan scan_genes(const genes::GeneModel& model, const GeneSets& sets,
                    ScanScheduler& scheduler);

}  // namespace locusbayes
