// The default bounds on an effect's prior variance.
#include <algorithm>

#include "finemap/constants.h"
#include "finemap/prior_variance.h"

namespace locusbayes {

double compute_lower_median(Vector& values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// A variant with frequency f in n samples implies a trait variance of
// 2 n f (1 - f) se^2. That is near 1 for a standardised trait, or less after
// covariate adjustment, and 1 / (s (1 - s)) for log odds ratios with a case
// fraction s. Any other value indicates other units, and scales the prior.
double choose_min_prior_variance(double conventional, const double* se,
                                 LocusRows rows, NumericView frequency,
                                 NumericView sample_size, Vector& scratch) {
  const int count = rows.size;
  int low_count = 0, high_count = 0, standard_count = 0;
  scratch.clear();
  for (int i = 0; sample_size.exists() && i < count; ++i) {
    // f = 0.5 gives an upper bound, which can detect only small units.
    const double f = frequency.exists() ? frequency[rows[i]] : 0.5;
    const double n = sample_size[rows[i]];
    const double variance = 2 * n * f * (1 - f) * se[i] * se[i];
    if (!(variance > 0 && variance < HUGE_VAL)) continue;
    scratch.push_back(variance);
    if (variance < kMinStandardVariance) {
      ++low_count;
    } else if (variance > std::max(kMaxStandardVariance, n / kMinCaseCount)) {
      high_count += frequency.exists();
    } else if (++standard_count > count / 2) {
      return conventional;
    }
  }
  if (!scratch.empty()) {
    const std::size_t majority = std::max(low_count, high_count);
    if (2 * majority <= scratch.size()) return conventional;
    return conventional * compute_lower_median(scratch);
  }
  for (int i = 0; i < count; ++i) {
    standard_count += se[i] >= kMinStandardSe;
    if (standard_count > count / 2) return conventional;
  }
  scratch.assign(se, se + count);
  return std::pow(kTypicalZ * compute_lower_median(scratch), 2);
}

double choose_max_prior_variance(const Vector& z, const Vector& se) {
  const auto [min_se, max_se] = std::minmax_element(se.begin(), se.end());
  if (*max_se < kPreciseSeRatio * *min_se) return HUGE_VAL;
  Vector scratch = se;
  const double median_se = compute_lower_median(scratch);
  double max_sd = kOutlierSeRatio * median_se;
  for (std::size_t j = 0; j < se.size(); ++j) {
    if (se[j] > kPreciseSeRatio * median_se) continue;
    max_sd = std::max(max_sd, 2 * std::fabs(z[j]) * se[j]);
  }
  return max_sd * max_sd;
}

}  // namespace locusbayes
