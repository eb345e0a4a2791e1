// A multivariate normal distribution, factorised one variable at a time.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "base/products.h"

namespace locusbayes {

// An incremental Cholesky factorisation, with the observed values whitened.
class SequentialNormal {
 public:
  // The distribution of a new variable, given those that were added.
  struct Conditional {
    Vector row;  // of the Cholesky factor
    double mean;
    double variance;  // negative if the covariance is not positive definite
  };

  // `covariances` has one element for each variable that was added.
  Conditional condition(Vector covariances, double variance) const {
    whiten(covariances);
    const double* const row = covariances.data();
    const double mean = dot(row, whitened_.data(), rows_.size());
    variance -= dot(row, row, rows_.size());
    return {std::move(covariances), mean, variance};
  }

  // Requires conditional.variance > 0.
  void add(Conditional conditional, double value) {
    const double sd = std::sqrt(conditional.variance);
    whitened_.push_back((value - conditional.mean) / sd);
    conditional.row.push_back(sd);
    rows_.push_back(std::move(conditional.row));
  }

  // Solves L y = x, in place.
  void whiten(Vector& x) const {
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = (x[i] - dot(rows_[i].data(), x.data(), i)) / rows_[i].back();
    }
  }

 private:
  std::vector<Vector> rows_;
  Vector whitened_;
};

}  // namespace locusbayes
