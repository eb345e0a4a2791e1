// The integral of a logistic likelihood over the baseline's coefficients, where
// there are too few samples for each coefficient for Laplace's method.
#pragma once

#include "model/newton.h"

namespace locusbayes {

// In both functions `fit` maximises the likelihood of `samples` over its first
// coordinates, and holds the rest fixed.

// The sizes of the three leading terms that Laplace's method omits.
Vector compute_laplace_remainders(const TiledMatrix& samples,
                                  const Maximum& fit);

struct BaselineIntegral {
  double volume;  // the log of the integral, minus the log-likelihood at `fit`
  // The part of the pair correction that may remain as error. A Bayes factor
  // depends only on its change.
  double error;
};

// Deterministic, so equal genotypes tie. Throws FitFailure.
BaselineIntegral integrate_baseline(const TiledMatrix& samples,
                                    const Maximum& fit,
                                    const TaskContext& context);

}  // namespace locusbayes
