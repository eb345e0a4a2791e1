#include "finemap/locus_diagnostics.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "finemap/constants.h"

namespace locusbayes {

// Additional samples, m times as many as were measured, change a causal
// variant's log Bayes factor L by about N(m L, 2 m L). Members of the set gain
// that mean. The others gain 2 m L, the log of the expected ratio of Bayes
// factors, which allows for the randomness of the missing samples.
double project_mass_outside_set(const FittedRows& fit, NumericView size,
                                double full_size, LocusRows rows) {
  const auto compute_gain = [&](int row) {
    const double missing = size[row] > 0 ? full_size / size[row] - 1 : 0;
    return std::max(missing, 0.0) * std::max(fit.log_bf[row], 0.0) *
           (fit.in_set[row] != 0 ? 1 : 2);
  };
  double max_log_weight = 0, inside = 0, outside = 0;
  int lead = -1;
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if (fit.pip[row] > 0 && (lead < 0 || fit.pip[row] > fit.pip[lead])) {
      lead = row;
    }
  }
  if (lead < 0) return 0;
  // A PIP that underflowed is recovered from the Bayes factors.
  constexpr double kMinLogPip = -700;
  const auto compute_log_weight = [&](int row, double gain) {
    const double log_ratio = fit.log_bf[row] - fit.log_bf[lead];
    const bool has_underflowed = fit.pip[row] == 0 && log_ratio < kMinLogPip;
    return gain + (has_underflowed ? log_ratio : std::log(fit.pip[row]));
  };
  std::vector<std::pair<int, double>> projected;
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if (std::isnan(fit.pip[row])) continue;
    const double gain = compute_gain(row);
    if (gain > 0) {
      projected.emplace_back(row, compute_log_weight(row, gain));
      max_log_weight = std::max(max_log_weight, projected.back().second);
    } else {
      (fit.in_set[row] != 0 ? inside : outside) += fit.pip[row];
    }
  }
  inside *= std::exp(-max_log_weight);
  outside *= std::exp(-max_log_weight);
  for (const auto& [row, weight] : projected) {
    (fit.in_set[row] != 0 ? inside : outside) +=
        std::exp(weight - max_log_weight);
  }
  return outside / (inside + outside);
}

// With a fraction f of the lead's samples, z / sqrt(f) estimates the z score in
// all of them, with the variance 1 / f - 1.
bool has_undersampled_rival(const FittedRows& fit, const double* beta,
                            const double* se, NumericView frequency,
                            LocusRows rows) {
  int lead = -1;
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if (fit.in_set[row] != 0 && (lead < 0 || fit.pip[row] > fit.pip[lead])) {
      lead = row;
    }
  }
  if (lead < 0) return false;
  const double lead_z = std::fabs(beta[lead]) / se[lead];
  if (!(lead_z > kMinRivalLeadZ)) return false;
  const double lead_heterozygosity = frequency[lead] * (1 - frequency[lead]);
  const double min_beta = 0.5 * std::fabs(beta[lead]);
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if (!(std::fabs(beta[row]) > min_beta) || fit.in_set[row] != 0 ||
        std::isnan(fit.pip[row])) {
      continue;
    }
    const double ratio =
        frequency[row] * (1 - frequency[row]) / lead_heterozygosity;
    const double f = std::pow(se[lead] / se[row], 2) / ratio;
    if (ratio < kMaxHeterozygosityRatio &&
        ratio * kMaxHeterozygosityRatio > 1 && f < kMaxRivalFraction &&
        std::fabs(beta[row]) / se[row] + std::sqrt(1 - f) >
            lead_z * std::sqrt(f)) {
      return true;
    }
  }
  return false;
}

int find_peaks(std::vector<int>& significant, const double* log_bf,
               NumericView position, double window, std::vector<int>& peaks) {
  std::sort(significant.begin(), significant.end(), [&](int a, int b) {
    return log_bf[a] != log_bf[b] ? log_bf[a] > log_bf[b]
                                  : position[a] < position[b];
  });
  std::set<double> peak_positions;
  for (const int row : significant) {
    const auto closest = peak_positions.lower_bound(position[row] - window);
    if (closest != peak_positions.end() && *closest <= position[row] + window)
      continue;
    peak_positions.insert(position[row]);
    peaks.push_back(row + 1);
  }
  return static_cast<int>(peak_positions.size());
}

}  // namespace locusbayes
