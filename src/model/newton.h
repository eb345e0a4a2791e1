// Newton's method for concave functions of a point.
#pragma once

#include <cmath>
#include <functional>
#include <stdexcept>

#include "base/cholesky.h"
#include "base/task_pool.h"
#include "base/tiled_matrix.h"
#include "model/constants.h"

namespace locusbayes {

struct Derivatives {
  double value;
  Vector gradient;
  Matrix curvature;  // minus the Hessian
};

// The probability of the outcome that was not observed, for a predictor that
// is negated for controls.
inline double compute_miss_probability(double predictor) {
  return 1 / (1 + std::exp(predictor));
}

// Minus the second derivative of one sample's log-likelihood.
inline double compute_information(double miss) { return miss * (1 - miss); }

Derivatives log_likelihood_derivatives(const TiledMatrix& samples,
                                       const Vector& point);

using Objective = std::function<Derivatives(const Vector& point)>;

struct Maximum {
  Vector point;
  Derivatives derivatives;
  Cholesky curvature;  // of the free coordinates
};

// The inverse of the upper factor, padded with zeros to `row_count` rows and
// one further column. It maps standard normal points to that precision.
Matrix invert_factor(const Cholesky& precision, std::size_t row_count);

// Of the leading `size` rows and columns of a symmetric matrix.
inline bool has_eigenvalues_above(Matrix matrix, std::size_t size,
                                  double bound) {
  for (std::size_t j = 0; j < size; ++j) matrix(j, j) -= bound;
  return Cholesky::factorise(matrix, size).has_value();
}

struct FitFailure : std::runtime_error {
  FitFailure() : std::runtime_error("The model could not be fitted.") {}
};

// Maximises over the first `free_count` coordinates, or throws FitFailure. It
// stops within half the `tolerance` of the maximum.
Maximum maximise(const Objective& objective, Vector point,
                 std::size_t free_count, const TaskContext& context,
                 double tolerance = kNegligibleGain);

}  // namespace locusbayes
