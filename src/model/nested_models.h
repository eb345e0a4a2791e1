// The two models of a comparison, fitted to the samples that have a call.
#pragma once

#include "model/null_model.h"

namespace locusbayes {

// A least-squares fit.
struct LinearFit {
  std::size_t sample_count = 0;
  std::size_t rank = 0;
  double squares = kNaN;  // the residual sum of squares, in the trait's units

  double residual_df() const {
    return static_cast<double>(sample_count - rank);
  }
};

inline LinearFit get_linear_fit(const NullModel& null) {
  LinearFit fit{null.sample_count(), null.dimension()};
  fit.squares = null.residual_sd() * null.residual_sd() * fit.residual_df();
  return fit;
}

inline double compute_likelihood_ratio(const LinearFit& first,
                                       const LinearFit& second) {
  return static_cast<double>(first.sample_count) *
         std::log(first.squares / second.squares);
}

inline double compute_likelihood_ratio(const Model& first,
                                       const Model& second) {
  return 2 * (second.log_likelihood_at_mode - first.log_likelihood_at_mode);
}

// What the deviance formula needs of two logistic fits.
struct NestedSummary {
  std::size_t baseline_dimension = 0;
  int df = 0;  // negative if the second fit has fewer coefficients
  double baseline_log_likelihood = kNaN;
  double likelihood_ratio = kNaN;
  double laplace_error = kNaN;  // of the baseline
  double laplace_error_change = kNaN;
};

inline NestedSummary summarise_models(const Model& first, const Model& second) {
  const std::size_t k = first.posterior.dimension();
  const double error = first.posterior.compute_laplace_error();
  return {k,
          static_cast<int>(second.posterior.dimension()) - static_cast<int>(k),
          first.log_likelihood_at_mode,
          compute_likelihood_ratio(first, second),
          error,
          second.posterior.compute_laplace_error() - error};
}

// Logistic fits, each reduced to its limit under separation. `null` must
// outlive them.
class NestedModels {
 public:
  // Priors are flat if `column_priors` is null. Otherwise the covariates have
  // the cohort's priors, and each of `columns` has one of these.
  NestedModels(const NullModel& null, const TestColumns& columns,
               const std::vector<NormalPrior>* column_priors,
               const TaskContext& context);

  // The null model without the missing samples. Needs flat priors and no terms.
  const NullModel& called_null() const { return refit_ ? *refit_ : null_; }
  const Model& baseline() const {
    return baseline_ ? *baseline_ : called_null().model();
  }
  const Model& larger() const { return larger_; }
  // Samples by columns, negated for controls, and 0 for a missing call.
  const Matrix& signed_columns() const { return signed_columns_; }

  // The added columns that are not aliased, as anova() counts them.
  int df() const { return df_; }
  // Whether the columns let either model predict a sample perfectly.
  bool is_separated() const { return larger_.samples.size() < unseparated_; }

  // Whether the larger model differs from `null` only by one effect, or only by
  // predicting the carriers perfectly.
  bool extends(const NullModel& null, const TestColumns& columns) const;

 private:
  const NullModel& null_;
  Matrix signed_columns_;
  std::unique_ptr<NullModel> refit_;
  std::optional<Model> baseline_;
  Model larger_;
  int df_;
  std::size_t unseparated_;  // the samples that the covariates do not separate
};

}  // namespace locusbayes
