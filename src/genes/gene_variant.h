// One variant of a gene, and its marginal evidence.
#pragma once

#include "evidence/association_tester.h"
#include "genes/mixture.h"
#include "genes/variance_test.h"
#include "genotypes/coding.h"

namespace locusbayes::genes {

// What every variant and gene of an analysis shares. `null` must outlive it,
// and `maf_cutoffs` is ascending.
struct GeneModel {
  GeneModel(const NullModel& null, Coding coding, Vector maf_cutoffs);

  const NullModel& null;
  AssociationTester tester;
  AssociationTester fast_tester;  // gives only p-values and Bayes factors
  VarianceComponentTest variance_test;
  GeneMixture mixture;
  Coding coding;
  Vector maf_cutoffs;
};

struct GeneVariant {
  // Released once every gene that contains the variant is finished.
  struct Calls {
    TestColumns column;         // without samples that the null model separates
    std::vector<int> carriers;  // dosage >= kMinCarrierDosage
  };

  Calls calls;
  bool is_tested = false;
  bool is_used = false;  // rare, with at least one non-zero dosage
  double maf = kNaN;
  double frequency = kNaN;  // compared with the MAF cutoffs
  int carrier_count = 0;
  int case_carrier_count = 0;
  int missing_count = 0;
  double p_value = kNaN;
  double log_bf = kNaN;
  // Of the minor allele, in the trait's units.
  double effect_mean = kNaN;
  double effect_sd = kNaN;
  bool counts_major = false;
};

// Stores the calls and counts them. `frequency` is an external allele
// frequency, or NaN to use view.maf().
GeneVariant read_gene_variant(const GeneModel& model, const GenotypeView& view,
                              double frequency);

// Sets the evidence of a used variant, and replaces its column's missing
// samples by an offset.
void test_gene_variant(const GeneModel& model, GeneVariant& variant,
                       const TaskContext& context);

}  // namespace locusbayes::genes
