// The fitted baseline that every test of an analysis shares, for either family.
#pragma once

#include <memory>

#include "model/model.h"
#include "model/normalisation.h"
#include "model/test_columns.h"

namespace locusbayes {

// The carriers and missing samples of TestColumns, as rows of a logistic Model.
struct CarrierRows {
  Indices rows;
  Vector dosages;  // one for each row, negated for controls
  Indices missing_rows;

  // The carriers, then the missing samples.
  Indices list_changed_rows() const;
  // Whether a large enough effect predicts every carrier's outcome.
  bool is_separable() const;
};

// It has flat priors, and is reduced to its limit under separation. Vectors are
// indexed by sample. A separated or excluded sample has a weight, a residual
// and a whitened row of 0.
//
// Tests read the trait only through outcome(), fitted(), weights() and
// whitened(), which are on a working scale with dispersion 1. fit_linear() and
// fit_logistic() alone define that scale.
class NullModel {
 public:
  NullModel(const RegressionData& data, const TaskContext& context);

  // This logistic model, refitted without the ascending `excluded` samples.
  NullModel refit_without(const std::vector<int>& excluded,
                          const TaskContext& context) const;

  bool is_logistic() const { return cohort_ != nullptr; }
  std::size_t sample_count() const { return outcome_.size(); }
  std::size_t dimension() const { return whitened_.rows(); }

  // 0 or 1, or a quantitative trait's residual divided by residual_sd(), or
  // the working trait of normalise_trait().
  const Vector& outcome() const { return outcome_; }
  const Vector& fitted() const { return fitted_; }        // the risk mu, or 0
  const Vector& residuals() const { return residuals_; }  // outcome - fitted
  const Vector& weights() const { return weights_; }      // mu (1 - mu), or 1

  // A sample's covariates q, in coordinates where sum(w q q') = I.
  const double* whitened(std::size_t sample_index) const {
    return whitened_.column(sample_index);
  }

  // In the trait's units, and 1 for a binary trait.
  double residual_sd() const { return residual_sd_; }
  double trait_variance() const { return trait_variance_; }

  // The mean after its linear predictor increases by `change`.
  double shift_mean(double mean, double change) const {
    if (!is_logistic() || change == 0) return mean + change;
    return mean / (mean + (1 - mean) * std::exp(std::min(-change, 700.0)));
  }
  double compute_weight(double mean) const {
    return is_logistic() ? mean * (1 - mean) : 1;
  }
  double compute_log_likelihood_change(std::size_t sample_index,
                                       double change) const {
    if (!is_logistic()) {
      return change * (outcome_[sample_index] - change / 2) -
             compute_cumulant_excess(sample_index, change);
    }
    return change * outcome_[sample_index] -
           std::log1p(fitted_[sample_index] * std::expm1(change));
  }

  // Empty unless a quantitative trait is normalised.
  const std::optional<Normalisation>& normalisation() const {
    return normalisation_;
  }
  bool has_heavy_tails() const {
    return normalisation_ && normalisation_->distribution.has_heavy_tails();
  }
  // max(K(t) - t^2 / 2, 0). Subtracting it keeps a likelihood ratio's null mean
  // at most 1.
  double compute_cumulant_excess(std::size_t sample_index, double t) const {
    if (!has_heavy_tails()) return 0;
    const ResidualDistribution& distribution = normalisation_->distribution;
    const std::size_t stratum = distribution.get_stratum(sample_index);
    return std::max(distribution.evaluate(stratum, t).value - t * t / 2, 0.0);
  }

  // A linear model has no Model::posterior.
  const Model& model() const { return model_; }

  // The remaining members apply to a logistic model only.

  const Cohort& cohort() const { return *cohort_; }
  // The cohort's design with flat priors, without the excluded samples.
  const Design& design() const { return design_; }
  CarrierRows locate_carriers(const TestColumns& columns) const;

  // |q|^2, the variance of a fitted predictor. Times w, it is the leverage.
  const Vector& predictor_variances() const { return predictor_variances_; }

  // A fitted weight is biased by a factor of 1 - leverage. These are one
  // sample's correction e, and sum(e q q').
  double compute_weight_correction(std::size_t sample_index) const;
  const Matrix& information_correction() const {
    return information_correction_;
  }

  // Whether adding `step` to the coefficients changes every linear predictor by
  // less than `max_change`.
  bool is_safe_step(const Vector& step,
                    double max_change = kSafePredictorChange) const;

  // The gradient of half the log determinant of the information.
  const Vector& determinant_slopes() const { return determinant_slopes_; }

  // sum(w |q|^2 (q . t)^2), which times |t|^2 bounds sum(w (q . t)^4).
  double compute_fourth_moment(const double* t) const;

  // The weight, increased where the predictor is so uncertain that the
  // posterior includes far larger weights.
  double compute_inflated_weight(std::size_t sample_index) const;

  // sum(w |q|^4) with inflated weights, which measures the posterior's
  // non-normality. It is near k^2 / sum(w) for k ordinary coefficients, and a
  // group with m cases adds 1 / m.
  double laplace_error() const { return laplace_error_; }

 private:
  NullModel() = default;
  void fit_linear(const RegressionData& data, const TaskContext& context);
  void fit_logistic(const TaskContext& context);

  Model model_{};
  Vector outcome_;
  Vector fitted_;
  Vector residuals_;
  Vector weights_;
  Matrix whitened_;  // coefficients by samples
  double residual_sd_ = 1;
  double trait_variance_ = 1;
  std::optional<Normalisation> normalisation_;

  std::shared_ptr<const Cohort> cohort_;
  Design design_{};
  Vector predictor_variances_;
  Matrix information_correction_;
  Vector determinant_slopes_;
  Matrix fourth_moments_;
  double laplace_error_ = 0;
  double max_row_norm_ = 0;
};

}  // namespace locusbayes
