// The calibrated test of terms added to a linear model: weighted least squares,
// whose scores are shrunk where the residuals' tails make them less extreme
// than the F test assumes.
#pragma once

#include "evidence/test_methods.h"
#include "model/weighted_terms.h"

namespace locusbayes {

class LinearTermsTest {
 public:
  LinearTermsTest(const NullModel& null, const DosageTerms& terms,
                  const TaskContext& context);

  // For the null model and terms that it was constructed with. The likelihood
  // ratio and the fits remain those of ordinary least squares.
  Association test(const TestInput& input) const;

 private:
  std::optional<WeightedTerms> weighted_;
  ResidualDistribution distribution_;
};

}  // namespace locusbayes
