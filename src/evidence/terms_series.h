// The test of terms with two columns in a logistic model, from two passes over
// the samples and no fit. It covers an interaction, a joint test and genotype
// classes, where the likelihood is smooth.
#pragma once

#include "evidence/test_methods.h"

namespace locusbayes {

class TermsSeries {
 public:
  TermsSeries(const NullModel& null, const DosageTerms& terms);

  // For the null model and terms that it was constructed with. Empty, or throws
  // FitFailure, if the series cannot guarantee its tolerance.
  std::optional<Association> test(const TestInput& input) const;

 private:
  Vector table_;  // consecutive column-major blocks of samples
};

}  // namespace locusbayes
