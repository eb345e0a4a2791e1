#include "model/null_model.h"

#include <algorithm>
#include <numeric>

#include "base/basis.h"
#include "base/products.h"

namespace locusbayes {

Indices CarrierRows::list_changed_rows() const {
  Indices changed = rows;
  changed.insert(changed.end(), missing_rows.begin(), missing_rows.end());
  return changed;
}

bool CarrierRows::is_separable() const {
  return std::all_of(dosages.begin(), dosages.end(), [&](double dosage) {
    return (dosage > 0) == (dosages.front() > 0);
  });
}

NullModel::NullModel(const RegressionData& data, const TaskContext& context) {
  if (!data.is_logistic) {
    fit_linear(data, context);
    return;
  }
  cohort_ = std::make_shared<const Cohort>(data);
  design_ = cohort_->design();
  design_.priors.assign(design_.priors.size(), {});
  fit_logistic(context);
}

NullModel NullModel::refit_without(const std::vector<int>& excluded,
                                   const TaskContext& context) const {
  NullModel refit;
  refit.cohort_ = cohort_;
  refit.design_ = design_.exclude_samples(excluded);
  refit.fit_logistic(context);
  return refit;
}

void NullModel::fit_linear(const RegressionData& data,
                           const TaskContext& context) {
  const std::size_t size = data.outcome.size();
  Basis basis;
  for (std::size_t j = 0; j < data.priors.size(); ++j) {
    context.check_cancelled();
    const double* column = data.covariates + j * size;
    model_.coefficients.push_back(basis.add(Vector(column, column + size))
                                      ? Coefficient::kEstimated
                                      : Coefficient::kAliased);
  }
  whitened_ = Matrix(basis.size(), size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < basis.size(); ++j) {
      whitened_(j, i) = basis.axis(j)[i];
    }
  }

  outcome_ = data.outcome;
  add_multiple(outcome_.data(), -1, data.offset, size);
  trait_variance_ = compute_variance(outcome_);
  const Vector trait = outcome_;
  basis.project_out(outcome_);
  const double squares = dot(outcome_.data(), outcome_.data(), size);
  const auto count = static_cast<double>(size);
  residual_sd_ = std::sqrt(squares / static_cast<double>(size - dimension()));
  for (double& value : outcome_) value /= residual_sd_;
  if (data.normalise) {
    normalisation_ = normalise_trait(basis, trait, outcome_, context);
  }
  residuals_ = outcome_;
  fitted_.assign(size, 0);
  weights_.assign(size, 1);

  model_.samples.resize(size);
  std::iota(model_.samples.begin(), model_.samples.end(), 0);
  model_.log_likelihood_at_mode =
      -count / 2 * (std::log(kTwoPi * squares / count) + 1);
}

void NullModel::fit_logistic(const TaskContext& context) {
  model_ = fit_model(design_, context);
  const Vector& signs = cohort_->signs();
  for (const double sign : signs) outcome_.push_back(sign > 0);
  fitted_ = outcome_;
  residuals_ = weights_ = predictor_variances_ = Vector(sample_count());
  whitened_ = Matrix(model_.posterior.dimension(), sample_count());

  const TiledMatrix& rows = model_.posterior.samples;
  Vector corrections(round_up_to_tiles(rows.rows()));
  Vector leverages(corrections.size());
  Vector skews(corrections.size());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::size_t i = model_.samples[row];
    const double predictor = rows(row, dimension());
    const double tail = compute_miss_probability(std::abs(predictor));
    residuals_[i] = signs[i] * (predictor > 0 ? tail : 1 - tail);
    fitted_[i] = signs[i] * predictor > 0 ? 1 - tail : tail;
    weights_[i] = compute_weight(tail);
    for (std::size_t j = 0; j < dimension(); ++j) {
      whitened_(j, i) = signs[i] * rows(row, j);
    }
    const double variance = predictor_variances_[i] = rows.squared_length(row);
    max_row_norm_ = std::max(max_row_norm_, std::sqrt(variance));
    corrections[row] = compute_weight_correction(i);
    leverages[row] = weights_[i] * variance;
    skews[row] = leverages[row] * (signs[i] * residuals_[i] - 0.5);
    laplace_error_ += compute_inflated_weight(i) * variance * variance;
  }
  information_correction_ = compute_weighted_cross_products(rows, corrections);
  determinant_slopes_ = compute_weighted_sums(rows, skews);
  fourth_moments_ = compute_weighted_cross_products(rows, leverages);
}

CarrierRows NullModel::locate_carriers(const TestColumns& columns) const {
  const Indices& samples = model_.samples;
  const auto append_row = [&](std::size_t sample_index, Indices& rows) {
    // The row is below `sample_index` by at most the number of removed samples.
    const std::size_t first =
        sample_index - std::min(sample_index, sample_count() - samples.size());
    const std::size_t* end =
        samples.data() + std::min(sample_index + 1, samples.size());
    const std::size_t* found =
        std::lower_bound(samples.data() + first, end, sample_index);
    if (found == end || *found != sample_index) return false;
    rows.push_back(found - samples.data());
    return true;
  };
  CarrierRows carriers;
  columns.for_each_carrier([&](int sample_index, double dosage) {
    if (!append_row(sample_index, carriers.rows)) return;
    carriers.dosages.push_back(cohort_->signs()[sample_index] * dosage);
  });
  for (const int i : columns.missing()) append_row(i, carriers.missing_rows);
  return carriers;
}

double NullModel::compute_weight_correction(std::size_t sample_index) const {
  const double weight = weights_[sample_index];
  const double leverage = std::min(weight * predictor_variances_[sample_index],
                                   kMaxCorrectedLeverage);
  return weight * leverage / (1 - leverage);
}

bool NullModel::is_safe_step(const Vector& step, double max_change) const {
  if (max_row_norm_ * norm(step) < max_change) return true;
  Vector point = step;
  point.push_back(0);
  return max_abs(multiply(model_.posterior.samples, point)) < max_change;
}

double NullModel::compute_fourth_moment(const double* t) const {
  double total = 0;
  for (std::size_t j = 0; j < dimension(); ++j) {
    total += t[j] * short_dot(fourth_moments_.column(j), t, dimension());
  }
  return std::abs(total);
}

// A small weight is exp(predictor), whose mean grows by exp(|q|^2 / 2).
double NullModel::compute_inflated_weight(std::size_t sample_index) const {
  const double weight = weights_[sample_index];
  const double excess = predictor_variances_[sample_index] - 2;
  if (excess <= 0) return weight;
  return std::min((weight + 1e-300) * std::exp(excess / 2), 0.25);
}

}  // namespace locusbayes
