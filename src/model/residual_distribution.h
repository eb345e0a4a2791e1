// The empirical distribution of a linear model's residuals.
#pragma once

#include "model/strata.h"

namespace locusbayes {

// A cumulant generating function K and its first two derivatives at one point.
struct Cumulants {
  double value;
  double slope;
  double second_derivative;
};

// Each residual is a draw from its own stratum, plus a small normal term that
// gives every score a saddlepoint. A stratum keeps its scale, so that no
// observed residual lies outside its support.
class ResidualDistribution {
 public:
  // `residuals` have a variance near 1.
  ResidualDistribution(const Vector& residuals, Strata strata);

  std::size_t stratum_count() const { return tables_.size(); }
  std::size_t get_stratum(std::size_t sample_index) const {
    return strata_[sample_index];
  }

  // K(t) = log mean exp(t u) of one residual u.
  Cumulants evaluate(std::size_t stratum, double t) const;

  // Whether K(t) is materially above the normal's t^2 / 2 anywhere.
  bool has_heavy_tails() const { return has_heavy_tails_; }

 private:
  Strata strata_;
  std::vector<std::vector<Cumulants>> tables_;
  bool has_heavy_tails_ = false;
};

}  // namespace locusbayes
