// The evidence that several of a gene's variants are causal.
#pragma once

#include "genes/refit.h"

namespace locusbayes::genes {

// In the order of kFamilyWeights.
enum Family { kShared, kIndependent, kDense, kSingle, kFamilyCount };

// Conditional on at least one causal variant.
struct FamilyEvidence {
  double log_bf;
  Vector pip;
  double single_probability;  // of exactly one causal variant
};

// Of the shared, independent and dense families.
using MixtureEvidence = std::array<FamilyEvidence, kSingle>;

class GeneMixture {
 public:
  explicit GeneMixture(const NullModel& model);

  // Components far below `single_log_bf` are not refitted.
  MixtureEvidence compute_evidence(const ColumnList& variants,
                                   double single_log_bf, TableCache& cache,
                                   const TaskContext& context) const;

 private:
  const NullModel& model_;
  // A point mass at each grid effect, followed by the discretised normals.
  std::vector<EffectDistribution> distributions_;
};

}  // namespace locusbayes::genes
