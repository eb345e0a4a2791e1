#include "finemap/sample_fraction.h"

#include <functional>

#include "finemap/bayes_factor.h"
#include "finemap/constants.h"
#include "finemap/prior_variance.h"

namespace locusbayes {
namespace {

bool is_constant(NumericView column, LocusRows rows) {
  if (!column.exists()) return true;
  for (int i = 1; i < rows.size; ++i) {
    if (column[rows[i]] != column[rows[0]]) return false;
  }
  return true;
}

// Lists the candidates that have a size in `sized_rows`, and writes their
// `fractions`. Returns false, and writes nothing, if their sizes are equal.
bool divide_by_max_size(const SampleSizeColumns& columns, NumericView size,
                        LocusRows rows, std::vector<int>& sized_rows,
                        double* fractions) {
  double low = HUGE_VAL, high = 0;
  sized_rows.clear();
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    const bool is_candidate =
        columns.beta != nullptr ? is_usable(columns.beta[row], columns.se[row])
                                : !std::isnan(columns.log_bf[row]);
    if (!is_candidate || !(size[row] > 0 && size[row] < HUGE_VAL)) continue;
    sized_rows.push_back(row);
    low = std::min(low, size[row]);
    high = std::max(high, size[row]);
  }
  if (!(low < high)) return false;
  for (const int row : sized_rows) {
    fractions[row] = std::max(size[row] / high, kMinSampleFraction);
  }
  return true;
}

// With an allele frequency p, the effective size is proportional to
// 1 / (p (1 - p) se^2). A reported size can be far from that: a total n ignores
// the cohorts' case fractions. Let d be the log ratio of the two, less its
// median in the largest samples, where its scatter gives a threshold T. A
// fraction f is multiplied by exp(d max(1 - T^2 / d^2, 0)). Returns false if
// too few variants have a frequency.
bool correct_by_standard_errors(const SampleSizeColumns& columns,
                                const std::vector<int>& rows,
                                double* fractions) {
  if (columns.se == nullptr || !columns.frequency.exists()) return false;
  const auto compute_log_ratio = [&](int row) {
    const double p = columns.frequency[row], se = columns.se[row];
    return -std::log(fractions[row] * p * (1 - p) * se * se);
  };
  std::vector<int> known_rows;
  Vector log_ratios, values;
  for (const int row : rows) {
    const double log_ratio = compute_log_ratio(row);
    if (!std::isfinite(log_ratio)) continue;
    known_rows.push_back(row);
    log_ratios.push_back(log_ratio);
    values.push_back(fractions[row]);
  }
  if (values.size() < kReferenceVariantCount) return false;
  const auto last = values.begin() + kReferenceVariantCount - 1;
  std::nth_element(values.begin(), last, values.end(), std::greater<>());
  const double min_reference = *last;
  values.clear();
  for (std::size_t i = 0; i < known_rows.size(); ++i) {
    if (fractions[known_rows[i]] >= min_reference) {
      values.push_back(log_ratios[i]);
    }
  }
  const double center = compute_lower_median(values);
  for (double& value : values) value = std::fabs(value - center);
  const double threshold = std::max(
      kSizeThresholdMads * compute_lower_median(values), kMinSizeThreshold);
  for (std::size_t i = 0; i < known_rows.size(); ++i) {
    const double d = log_ratios[i] - center;
    if (std::fabs(d) <= threshold) continue;
    double& f = fractions[known_rows[i]];
    f = limit_fraction(f * std::exp(d - threshold * threshold / d), f);
  }
  return true;
}

// Whether whole cohorts are missing, from a trait that may be binary with few
// cases. A variant's 2 p (1 - p) n se^2 is then above kMaxStandardVariance; see
// choose_min_prior_variance(). The most precise variant has p near 0.5.
bool may_be_unbalanced(const double* se, NumericView n,
                       const std::vector<int>& rows, const double* fractions) {
  if (se == nullptr) return false;
  const int precise = *std::min_element(
      rows.begin(), rows.end(), [&](int a, int b) { return se[a] < se[b]; });
  return 0.5 * n[precise] * se[precise] * se[precise] > kMaxStandardVariance &&
         std::any_of(rows.begin(), rows.end(), [&](int row) {
           return fractions[row] < kMissingCohortFraction;
         });
}

}  // namespace

double limit_fraction(double corrected, double reported) {
  const double low = std::pow(reported, kMaxSizeExponent);
  return std::clamp(corrected, std::max(low, kMinSampleFraction), 1.0);
}

bool has_varying_size(const SampleSizeColumns& columns, LocusRows rows) {
  for (const NumericView size : columns.sizes) {
    if (!is_constant(size, rows)) return true;
  }
  return !is_constant(columns.study_count, rows);
}

SizeStatus compute_sample_fractions(const SampleSizeColumns& columns,
                                    LocusRows rows, double* fractions) {
  std::vector<int> sized_rows;
  bool has_size = false;
  for (const NumericView& size : columns.sizes) {
    if (divide_by_max_size(columns, size, rows, sized_rows, fractions)) {
      const bool is_uncertain =
          columns.ends_with_total && &size == &columns.sizes.back() &&
          may_be_unbalanced(columns.se, size, sized_rows, fractions);
      correct_by_standard_errors(columns, sized_rows, fractions);
      return is_uncertain ? SizeStatus::kUncertain : SizeStatus::kUnequal;
    }
    has_size |= !sized_rows.empty();
  }
  if (!divide_by_max_size(columns, columns.study_count, rows, sized_rows,
                          fractions)) {
    return SizeStatus::kEqual;
  }
  // Sizes that are reported as equal are taken as equal.
  return !has_size && correct_by_standard_errors(columns, sized_rows, fractions)
             ? SizeStatus::kUnequal
             : SizeStatus::kApproximate;
}

}  // namespace locusbayes
