// One row of a scan.
#pragma once

#include "deviance/sampler.h"
#include "deviance/summary.h"
#include "evidence/association.h"

namespace locusbayes {

// The terms of DevianceFormula, from which R plots a row that has no draws.
struct FormulaTerms {
  double k = 0;
  double df = 0;
  double baseline_scale = 1;
  double scale = 1;
  double likelihood_ratio = 0;
  double min_deviance = kNaN;  // the baseline's; NaN unless draws are kept
};

struct Comparison {
  int called_count = 0;
  int carrier_count = 0;
  int case_carrier_count = 0;
  double maf = kNaN;
  double eaf = kNaN;
  bool is_below_min_mac = false;  // and so not tested
  Association test;

  // The larger model's deviance minus the baseline's.
  std::optional<SamplingMethod> route;
  Summary difference;
  Mean positive;  // the probability that it exceeds 0
  FormulaTerms formula;
  // Consecutive chains. Empty unless draws are kept.
  Vector baseline_deviances;
  Vector larger_deviances;
};

}  // namespace locusbayes
