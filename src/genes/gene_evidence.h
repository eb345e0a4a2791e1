// A gene's evidence, averaged over architectures, masks and MAF cutoffs.
#pragma once

#include "genes/gene_variant.h"

namespace locusbayes::genes {

struct Gene {
  std::vector<const GeneVariant*> variants;
  const std::uint8_t* in_mask;  // a column-major matrix of masks by variants
  std::size_t mask_count;
  bool is_too_large = false;  // if so, the variants' calls are not read
};

// In the order of `gene_status_names` and `architecture_names` in R.
enum class GeneStatus { kOk, kNoVariants, kCollinear, kTooLarge, kFailed };
enum class Architecture { kShared, kIndependent, kSingle };

// The variants that pass one mask and one MAF cutoff.
struct MaskEvidence {
  int variant_count = 0;
  int carrier_count = 0;
  int case_carrier_count = 0;
  double log_bf = kNaN;
  double burden_p_value = kNaN;
  double variance_p_value = kNaN;
  // Of one minor allele in the burden, unshrunk and in the trait's units.
  double beta = kNaN;
  double beta_se = kNaN;
};

struct GeneEvidence {
  GeneStatus status = GeneStatus::kNoVariants;
  int variant_count = 0;
  int carrier_count = 0;
  int case_carrier_count = 0;
  double log_bf = kNaN;
  double p_value = kNaN;
  // The posterior modes, conditional on an association. Indices are 0-based.
  double architecture = kNaN;
  double architecture_probability = kNaN;
  double mask_index = kNaN;
  double cutoff_index = kNaN;
  Vector pip;                       // NaN for an unused variant
  std::vector<MaskEvidence> masks;  // for each mask, by ascending cutoff
};

// A failure is reported in GeneEvidence::status.
GeneEvidence compute_gene_evidence(const GeneModel& model, const Gene& gene,
                                   const TaskContext& context);

}  // namespace locusbayes::genes
