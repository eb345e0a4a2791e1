#include "genes/column_likelihood.h"

#include "genes/log_accumulators.h"

namespace locusbayes::genes {

ColumnLikelihood::ColumnLikelihood(const NullModel& model,
                                   const TestColumns& column,
                                   const Vector& means)
    : model_(model),
      is_logistic_(model.is_logistic()),
      centroid_(model.dimension()) {
  carriers_.reserve(column.carrier_count());
  double total_weight = 0;
  for (std::size_t i = 0; i < column.carrier_count(); ++i) {
    const int sample_index = column.samples()[i];
    const double dosage = column.dosages()[i];
    const double mean = model.shift_mean(means[sample_index], column.offset(i));
    const double weight = model.compute_weight(mean);
    carriers_.push_back({mean, dosage, sample_index});
    dosage_sum_ += dosage;
    squared_dosage_sum_ += dosage * dosage;
    statistic_ +=
        dosage * (model.outcome()[sample_index] - (is_logistic_ ? 0 : mean));
    mean_sum_ += mean;
    weight_sum_ += weight;
    const double* row = model.whitened(sample_index);
    for (std::size_t k = 0; k < centroid_.size(); ++k) {
      centroid_[k] += std::abs(dosage) * weight * row[k];
    }
    total_weight += std::abs(dosage) * weight;
  }
  if (total_weight == 0) return;
  for (double& value : centroid_) {
    value /= total_weight;
    leverage_ += value * value;
  }
}

// For dosages g and null means m, the likelihood ratio of an effect b is
//   logistic:  prod exp(b g y) / (1 - m + m exp(b g)),
//   Gaussian:  prod exp(b g (y - m) - (b g)^2 / 2 - excess(b g)),
// where the excess allows for residuals with heavier tails than the normal's.
EffectLikelihood ColumnLikelihood::compute_conditional(
    const Effect& effect) const {
  const double b = effect.size;
  if (!is_logistic_) {
    double excess = 0;
    for (std::size_t i = 0; model_.has_heavy_tails() && i < carriers_.size();
         ++i) {
      excess += model_.compute_cumulant_excess(carriers_[i].sample_index,
                                               b * carriers_[i].dosage);
    }
    return {b * (statistic_ - b * squared_dosage_sum_ / 2) - excess,
            b * dosage_sum_, 0};
  }
  LogProduct normaliser;
  double risk_sum = 0;
  double squared_risk_sum = 0;
  // Consecutive dosages other than 1 are usually equal.
  double last_dosage = 2;
  double last_odds_ratio = effect.odds_ratio * effect.odds_ratio;
  for (const auto& [mean, dosage, sample_index] : carriers_) {
    if (dosage != 1 && dosage != last_dosage) {
      last_dosage = dosage;
      last_odds_ratio = std::exp(b * dosage);
    }
    const double numerator =
        mean * (dosage == 1 ? effect.odds_ratio : last_odds_ratio);
    const double denominator = 1 - mean + numerator;
    const double risk = numerator / denominator;
    normaliser.multiply(denominator);
    risk_sum += risk;
    squared_risk_sum += risk * risk;
  }
  return {b * statistic_ - normaliser.value(), risk_sum - mean_sum_,
          risk_sum - squared_risk_sum - weight_sum_};
}

// A step a in the whitened coefficients adds -|a|^2/2 - t q'a - d (q'a)^2/2 to
// the log-likelihood. With h = 1 + d |q|^2, the integral over a multiplies the
// ratio by exp(t^2 |q|^2 / 2h) / sqrt(h).
EffectLikelihood ColumnLikelihood::compute_marginal(
    const Effect& effect) const {
  EffectLikelihood result = compute_conditional(effect);
  const double h =
      std::max(1 + result.weight_change * leverage_, kMinCurvature);
  const double shift = result.mean_change * leverage_ / h;
  const double gain = result.mean_change * shift / 2;
  result.log_ratio += gain - std::log(h) / 2;
  result.error =
      gain * estimate_cubic_ratio(is_logistic_, shift / std::min(h, 1.0));
  return result;
}

}  // namespace locusbayes::genes
