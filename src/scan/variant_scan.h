// Compares each variant of a scan with the null model.
#pragma once

#include "deviance/deviance_estimator.h"
#include "genotypes/coding.h"
#include "scan/scan_scheduler.h"

namespace locusbayes {

struct VariantScan {
  const AssociationTester& tester;
  const DevianceEstimator& estimator;
  const DosageTerms* terms;  // null to test the dosage alone
  Coding coding;
  double min_mac;
  std::int64_t work_per_variant;  // in units of progress

  // Calls store(variant_index, row) on the workers, once for each variant.
  // Effects are those of the allele that the source counts.
  void run(ScanScheduler& scheduler,
           const std::function<void(std::size_t, Comparison&)>& store) const;
};

}  // namespace locusbayes
