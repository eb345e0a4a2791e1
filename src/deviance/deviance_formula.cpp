#include "deviance/deviance_formula.h"

#include <numeric>

namespace locusbayes {
namespace {

constexpr double kScaleStep = 0.1;
constexpr std::size_t kScaleCount = 21;

// The root of a chi-squared variable has the smooth density r^(df - 1)
// exp(-r^2 / 2), here at the midpoints of even cells.
struct ChiDistribution {
  double low;
  double step;
  Vector probabilities;

  ChiDistribution(std::size_t df, std::size_t cells)
      : probabilities(df == 0 ? 1 : cells) {
    const auto degrees = static_cast<double>(df);
    low = std::max(std::sqrt(degrees) - 5, 0.0);
    step = df == 0
               ? 0
               : (std::sqrt(degrees) + 5 - low) / static_cast<double>(cells);
    if (df == 0) {
      probabilities[0] = 1;
      return;
    }
    for (std::size_t i = 0; i < cells; ++i) {
      probabilities[i] =
          std::exp((degrees - 1) * std::log(at(i) / std::sqrt(degrees)) -
                   (at(i) * at(i) - degrees) / 2);
    }
    const double total =
        std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    for (double& probability : probabilities) probability /= total;
  }

  double at(std::size_t i) const {
    return low + (static_cast<double>(i) + 0.5) * step;
  }
};

// Linear between a table's entries, and constant beyond them.
double interpolate_table(const Vector& table, double position) {
  if (!(position < static_cast<double>(table.size() - 1))) return table.back();
  const auto i = static_cast<std::size_t>(position);
  return table[i] +
         (position - static_cast<double>(i)) * (table[i + 1] - table[i]);
}

// For two fitted models, the error is proportional to one `error_index`.
FormulaCandidate make_candidate(const FormulaTerms& terms, double error_index) {
  const double ratio = error_index / kMaxFormulaErrorIndex;
  const FormulaError& bound = kFormulaTolerance;
  return {terms,
          std::sqrt(4 * terms.k + 2 * terms.df),
          {ratio * bound.median, ratio * bound.ends, ratio * bound.proportion}};
}

// A posterior's mean deviance exceeds its minimum by k + b, where b is between
// 0 and a sixth of the Laplace error. This uses the midpoint.
double compute_baseline_scale(const NullModel& null) {
  const auto k = static_cast<double>(null.dimension());
  return 1 + null.laplace_error() / (12 * std::max(k, 1.0));
}

}  // namespace

// log(sigma) counts as one more coefficient.
FormulaCandidate assess_formula(const LinearFit& first,
                                const LinearFit& second) {
  const auto n = static_cast<double>(first.sample_count);
  const auto size = static_cast<double>(second.rank + 1);
  const auto df = static_cast<double>(second.rank - first.rank);
  return make_candidate(
      {size - df, df, 1, 1, compute_likelihood_ratio(first, second),
       n * (std::log(kTwoPi * first.squares / n) + 1)},
      2 * size / n * std::max(std::sqrt(size), df));
}

// The error grows with the first model's Laplace error, and with the difference
// between the two models' errors.
FormulaCandidate assess_formula(const NestedSummary& models) {
  const auto k = static_cast<double>(models.baseline_dimension);
  const auto df = static_cast<double>(models.df);
  return make_candidate({k, df, 1, 1, models.likelihood_ratio,
                         -2 * models.baseline_log_likelihood},
                        df < 0 ? kNaN
                               : std::abs(models.laplace_error_change) / 2 +
                                     models.laplace_error / 6);
}

FormulaCandidate assess_formula(const NullModel& null,
                                const TestColumns& columns,
                                const Association& test, bool is_plotted) {
  const NullModel& called = test.models ? test.models->called_null() : null;
  const double inverse_call_rate =
      &called == &null ? static_cast<double>(columns.sample_count()) /
                             static_cast<double>(columns.called_count())
                       : 1;
  const auto k = static_cast<double>(called.dimension());
  const EffectDeviance& effect = test.effect_deviance;
  const double scaled_variance = 2 * effect.mean * effect.mean;
  const double sd = std::sqrt(4 * k + scaled_variance);
  const double shape = std::abs(effect.variance - scaled_variance) / sd;
  const double median = test.leverage / 2 + shape / 2;
  const double ends = median + shape +
                      2 * sd * (compute_baseline_scale(called) - 1) *
                          (2 * inverse_call_rate - 1);
  // The proportion's error is the density at 0 times the error there.
  const double proportion = (0.4 * median + 0.12 * (ends - median)) / sd;

  double log_likelihood =
      is_plotted ? called.model().log_likelihood_at_mode : kNaN;
  for (std::size_t i = 0; is_plotted && i < columns.missing().size(); ++i) {
    log_likelihood -=
        std::log1p(-std::abs(called.residuals()[columns.missing()[i]]));
  }
  const double baseline_scale = compute_baseline_scale(
      called.dimension() == null.dimension() ? null : called);
  return {{k, 1, baseline_scale, effect.mean, test.likelihood_ratio,
           -2 * log_likelihood},
          sd,
          {median, ends, proportion}};
}

DevianceFormula::DevianceFormula(const FormulaTerms& terms)
    : baseline_cdf_(terms.k == 0 ? 2 : 1000, 1) {
  const auto k = static_cast<std::size_t>(terms.k);
  const auto df = static_cast<std::size_t>(terms.df);
  const double baseline_scale = terms.baseline_scale;
  const double range = 12 * std::sqrt(static_cast<double>(k)) + 15;
  // With no baseline, slight smoothing fills the gaps between the effect
  // values.
  step_ = k == 0 ? 0.05 : baseline_scale * range / 1000;
  if (k > 0) {
    const ChiDistribution fine(k, 2000);
    Vector cdf(1);
    std::partial_sum(fine.probabilities.begin(), fine.probabilities.end(),
                     std::back_inserter(cdf));
    const ChiDistribution other(k, 100);
    for (std::size_t i = 0; i + 1 < baseline_cdf_.size(); ++i) {
      baseline_cdf_[i] = 0;
      for (std::size_t j = 0; j < other.probabilities.size(); ++j) {
        const double root =
            std::sqrt(static_cast<double>(i) * step_ / baseline_scale +
                      other.at(j) * other.at(j));
        baseline_cdf_[i] +=
            other.probabilities[j] *
            interpolate_table(cdf, (root - fine.low) / fine.step);
      }
    }
  }
  baseline_cdf_[0] = 0.5;

  const ChiDistribution effect(df, k < 3 ? 400 : 40);
  effect_probabilities_ = effect.probabilities;
  for (std::size_t i = 0; i < effect.probabilities.size(); ++i) {
    effect_values_.push_back(effect.at(i) * effect.at(i));
  }
  constexpr double kProbabilities[] = {0.025, 0.5, 0.975};
  quantiles_.resize(kScaleCount);
  for (std::size_t i = 0; i < kScaleCount; ++i) {
    const double scale = static_cast<double>(i) * kScaleStep;
    for (std::size_t j = 0; j < 3; ++j) {
      double low = -baseline_scale * range;
      double high = baseline_scale * range + scale * effect_values_.back();
      while (high - low > 1e-3) {
        const double middle = (low + high) / 2;
        (1 - compute_upper_tail(middle, scale) < kProbabilities[j] ? low
                                                                   : high) =
            middle;
      }
      quantiles_[i][j] = (low + high) / 2;
    }
  }
}

double DevianceFormula::compute_baseline_cdf(double x) const {
  const double cdf = interpolate_table(baseline_cdf_, std::abs(x) / step_);
  return x < 0 ? 1 - cdf : cdf;
}

double DevianceFormula::compute_upper_tail(double x, double scale) const {
  double tail = 0;
  for (std::size_t i = 0; i < effect_values_.size(); ++i) {
    tail += effect_probabilities_[i] *
            compute_baseline_cdf(scale * effect_values_[i] - x);
  }
  return tail;
}

void DevianceFormula::summarise(Comparison& row) const {
  const double scale = row.formula.scale;
  const double likelihood_ratio = row.formula.likelihood_ratio;
  const double position =
      std::clamp(scale / kScaleStep, 0.0, kScaleCount - 1.001);
  const auto i = static_cast<std::size_t>(position);
  const double fraction = position - static_cast<double>(i);
  const auto quantile = [&](std::size_t j) {
    return quantiles_[i][j] * (1 - fraction) + quantiles_[i + 1][j] * fraction -
           likelihood_ratio;
  };
  row.route = SamplingMethod::kFormula;
  row.difference.lower = quantile(0);
  row.difference.median = quantile(1);
  row.difference.upper = quantile(2);
  row.positive = {std::min(compute_upper_tail(likelihood_ratio, scale), 1.0),
                  0};
}

}  // namespace locusbayes
