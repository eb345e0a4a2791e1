#include "finemap/prior_variance.h"

#include <algorithm>

#include "finemap/constants.h"
#include "finemap/kernels.h"

namespace locusbayes {

double PriorVarianceSearch::estimate(const EffectEstimates& estimates,
                                     VarianceBounds bounds,
                                     const TaskContext& context) {
  const double variance = maximise(estimates, bounds, context);
  if (!bounds.excludes_outliers || variance == bounds.lower) return variance;
  const auto [beta, se, log_prior, count] = estimates;
  double min_se = HUGE_VAL, max_sd = std::sqrt(variance);
  for (int i = 0; i < count; ++i) {
    min_se = std::min(min_se, se[i]);
    max_sd = std::max(max_sd, se[i]);
  }
  if (max_sd <= kOutlierSeRatio * min_se) return variance;

  // Repeats the search without the outliers. Only a precise estimate may raise
  // the standard deviation above kOutlierSeRatio median standard errors.
  se_.assign(se, se + count);
  const double median_se = compute_lower_median(se_);
  max_sd = kOutlierSeRatio * median_se;
  for (Vector* values : {&beta_, &se_, &log_prior_}) values->clear();
  for (int i = 0; i < count; ++i) {
    const double weight =
        log_prior != nullptr ? log_prior[i] : -std::log(count);
    if (se[i] > kOutlierSeRatio * median_se || std::isinf(weight)) continue;
    if (se[i] <= kPreciseSeRatio * median_se) {
      max_sd = std::max(max_sd, std::abs(beta[i]));
    }
    beta_.push_back(beta[i]);
    se_.push_back(se[i]);
    log_prior_.push_back(weight);
  }
  return maximise({beta_.data(), se_.data(), log_prior_.data(),
                   static_cast<int>(se_.size())},
                  {bounds.lower, max_sd * max_sd}, context);
}

double PriorVarianceSearch::maximise(const EffectEstimates& estimates,
                                     VarianceBounds bounds,
                                     const TaskContext& context) {
  // A variant's Bayes factor is maximal at the variance beta^2 - se^2.
  const auto [beta, se, log_prior, count] = estimates;
  int i = 0;
  while (i < count && beta[i] * beta[i] - se[i] * se[i] <= bounds.lower) ++i;
  if (i == count) return bounds.lower;
  const double max_mode = std::min(select_terms(estimates), bounds.upper);
  if (max_mode <= bounds.lower) return bounds.lower;

  // The sum can be multimodal, but no mode is narrower than a normal density of
  // variance 2 in t. So steps of kStep down from max_mode bracket every mode.
  constexpr double kStep = 1.5;
  const double min_t = std::log(bounds.lower);
  // A variance of 0 gives a Bayes factor of 1, which a mode must exceed.
  Point best{-HUGE_VAL, 1e-9 - max_log_bound_, 0, 0, 0};
  Point high = evaluate(std::log(max_mode), context);
  if (high.value > best.value) best = high;
  while (high.upper_bound > best.value && std::max(high.t, best.t) > min_t) {
    // Stopping at min_t avoids refining a mode that is just below it.
    const double next = high.t - kStep;
    const Point low =
        evaluate(high.t > min_t ? std::max(next, min_t) : next, context);
    const Point candidate = low.slope > 0 && high.slope < 0
                                ? find_local_maximum(low, high, context)
                                : low;
    if (candidate.value > best.value) best = candidate;
    high = low;
  }
  return best.t > min_t ? std::exp(best.t) : bounds.lower;
}

// Keeps the variants that can affect the maximum; returns their largest mode.
double PriorVarianceSearch::select_terms(const EffectEstimates& estimates) {
  constexpr double kLogNegligible = -18;  // all dropped terms, relative to lead
  const auto [beta, se, log_prior, count] = estimates;
  const double equal_prior = -std::log(count);
  for (Vector* terms : {&precision_, &half_z_squared_, &log_bound_}) {
    ensure_size(*terms, count);
  }
  int lead = 0;
  double max_log_bound = -HUGE_VAL;
  for (int i = 0; i < count; ++i) {
    const double precision = 1 / (se[i] * se[i]);
    const double half_z_squared = 0.5 * beta[i] * beta[i] * precision;
    const double log_bound =
        half_z_squared + (log_prior != nullptr ? log_prior[i] : equal_prior);
    precision_[i] = precision;
    half_z_squared_[i] = half_z_squared;
    log_bound_[i] = log_bound;
    if (log_bound > max_log_bound) {
      max_log_bound = log_bound;
      lead = i;
    }
  }
  const double lead_maximum =
      -0.5 * (1 + std::log(std::max(1.0, 2 * half_z_squared_[lead])));
  const double threshold = lead_maximum + kLogNegligible + equal_prior;
  int kept = 0;
  double max_mode = 0;
  for (int i = 0; i < count; ++i) {
    const double log_bound = log_bound_[i] - max_log_bound;
    // Branchless compaction: a branch would often be mispredicted.
    const bool is_kept = log_bound >= threshold;
    const double mode = beta[i] * beta[i] - se[i] * se[i];
    if (mode > max_mode && is_kept) max_mode = mode;
    precision_[kept] = precision_[i];
    half_z_squared_[kept] = half_z_squared_[i];
    log_bound_[kept] = log_bound;
    kept += is_kept;
  }
  term_count_ = kept;
  max_log_bound_ = max_log_bound;
  return max_mode;
}

PriorVarianceSearch::Point PriorVarianceSearch::evaluate(
    double t, const TaskContext& context) const {
  context.check_cancelled();
  const SearchTerms terms{precision_.data(), half_z_squared_.data(),
                          log_bound_.data(), term_count_};
  const SearchSums sums = compute_search_sums(terms, std::exp(t));
  const double slope = sums.first / sums.value;
  return {t, std::log(sums.value), slope,
          sums.second / sums.value - slope * slope, std::log(sums.bound)};
}

// Newton's method within the bracket, with bisection as the fallback.
PriorVarianceSearch::Point PriorVarianceSearch::find_local_maximum(
    Point low, Point high, const TaskContext& context) const {
  constexpr int kMaxIterations = 60;
  constexpr double kStepTolerance = 1e-4;  // leaves an error of its square
  Point point = low.slope < -high.slope ? low : high;
  for (int i = 0; i < kMaxIterations; ++i) {
    // The step is taken in 1 / variance, in which the slope is nearly linear.
    const double step = -std::log1p(point.slope / point.curvature);
    const double t = point.t + step;
    const bool is_bracketed = t >= low.t && t <= high.t;
    if (is_bracketed && std::fabs(step) < kStepTolerance) {
      point.t = t;
      point.value += 0.5 * point.slope * step;
      break;
    }
    point = evaluate(is_bracketed ? t : 0.5 * (low.t + high.t), context);
    (point.slope > 0 ? low : high) = point;
  }
  return point;
}

}  // namespace locusbayes
