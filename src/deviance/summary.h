// The quantiles and convergence diagnostics of draws, as defined by Vehtari,
// Gelman, Simpson, Carpenter and Buerkner (2021).
#pragma once

#include "base/matrix.h"
#include "base/task_pool.h"

namespace locusbayes {

struct Summary {
  double median = kNaN;
  double lower = kNaN;
  double upper = kNaN;
  double ess = kNaN;   // bulk, rank-normalised
  double rhat = kNaN;  // the larger of the bulk and the folded
  bool converged = false;
};

struct Mean {
  double value = kNaN;
  double mcse = kNaN;
};

// Summarises series of draws that all have the same chains.
class Summariser {
 public:
  Summariser(std::size_t chains, std::size_t length,
             double (*normal_quantile)(double));

  Summary summarise(const Vector& draws, const TaskContext& context) const;
  Mean mean(const Vector& draws, const TaskContext& context) const;

 private:
  // Diagnostics split each chain in two, omitting the middle draw of an odd
  // length.
  Vector drop_middle_draws(const Vector& draws) const;

  std::size_t chains_;
  std::size_t length_;
  // The normal score of each rank 1, 1.5, 2, ... among the split chains.
  Vector score_table_;
};

}  // namespace locusbayes
