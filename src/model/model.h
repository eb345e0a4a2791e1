// A logistic model: its data, its limit under separation, and its fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/matrix.h"
#include "base/task_pool.h"
#include "base/tiled_matrix.h"
#include "model/newton.h"

namespace locusbayes {

struct NormalPrior {
  double mean = 0;
  double sd = std::numeric_limits<double>::infinity();

  bool is_flat() const { return std::isinf(sd); }
};

inline bool are_flat(const std::vector<NormalPrior>& priors) {
  return std::all_of(priors.begin(), priors.end(),
                     std::mem_fn(&NormalPrior::is_flat));
}

// Columns and offset are negated for controls, so no outcome is needed.
struct Design {
  std::vector<const double*> columns;
  std::vector<NormalPrior> priors;  // one for each column
  const double* offset;
  Indices samples;  // the included rows, ascending

  // `excluded` is ascending.
  Design exclude_samples(const std::vector<int>& excluded) const;
};

// The inputs of a regression. The pointers are borrowed.
struct RegressionData {
  bool is_logistic;
  Vector outcome;
  const double* covariates;  // samples by priors.size(), column-major
  const double* offset;
  std::vector<NormalPrior> priors;
  bool normalise = false;  // a quantitative trait, as in normalise_trait()
};

// Owns the values that a Design points to.
class Cohort {
 public:
  explicit Cohort(const RegressionData& data);

  // 1 for a case and -1 for a control.
  const Vector& signs() const { return signs_; }

  Design design() const;

 private:
  Vector signs_;
  Matrix values_;
  std::vector<NormalPrior> priors_;
};

// A proper posterior, in coordinates that make it nearly spherical.
struct Posterior {
  TiledMatrix samples;
  Matrix to_coefficients;  // column j, times a point, is coefficient j
  std::vector<NormalPrior> priors;

  std::size_t dimension() const { return samples.columns() - 1; }

  double log_prior(const Vector& point) const;
  void add_prior(const Vector& point, Derivatives& derivatives) const;
  Maximum find_mode(Vector start, const TaskContext& context) const;

  // The non-normality of a posterior standardised at its mode: sum(w |q|^4).
  // See NullModel::laplace_error().
  double compute_laplace_error() const;

  // The same posterior in other coordinates. The matrix maps points.
  Posterior transformed(const Matrix& new_to_old) const;

  // The same posterior in coordinates where N(centre, inverse(precision)) is
  // standard.
  Posterior standardised(const Vector& centre, const Cholesky& precision) const;

 private:
  // Coefficient j's distance from its prior mean, in prior sds.
  double compute_prior_z(std::size_t j, const Vector& point) const;
};

// All rows but those that one direction predicts perfectly without worsening
// any other row. The result may be separated in turn. The columns of `samples`,
// except the offset, must be orthonormal.
Indices find_unseparated_rows(const TiledMatrix& samples,
                              const TaskContext& context);

enum class Coefficient {
  kEstimated,
  kAliased,    // explained by earlier columns, and so dropped
  kUnbounded,  // infinite or unidentified under separation
};

// A design reduced to its limit under separation: perfectly predicted samples
// add nothing to the deviance, so they are removed, with the columns that only
// they identify.
struct Model {
  Posterior posterior;  // with its mode at the origin and unit curvature there
  Indices samples;      // the design's remaining samples, one for each row
  std::vector<Coefficient> coefficients;
  double log_likelihood_at_mode;
};

Model fit_model(const Design& design, const TaskContext& context);

}  // namespace locusbayes
