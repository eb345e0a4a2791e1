// Tests whether a locus's z scores are consistent with its LD.
#include <cmath>

#include "finemap/ld_analysis.h"

namespace locusbayes {

// Sets r_lead. An unknown sign is chosen to agree with the z scores.
void correlate_with_lead(LdCandidates& candidates, LdResult& result) {
  const int lead = candidates.lead, count = candidates.ld.size();
  result.summary.lead_not_in_ld = true;
  if (candidates.has_ld[lead] == 0) return;
  const auto column = candidates.ld.get_column(lead);
  const int known_count = count - static_cast<int>(column->unknown.size());
  if (count > 1 && known_count <= 1 && candidates.ld.unknown_bound() == 1) {
    candidates.has_ld[lead] = 0;
    return;
  }
  result.summary.lead_not_in_ld = false;
  result.summary.ld_count = known_count;
  for (int j = 0; j < count; ++j) {
    const double r = column->r[j] * candidates.sign[j] * candidates.sign[lead];
    const double z_sign = candidates.z[j] * candidates.z[lead] < 0 ? -1 : 1;
    result.r_lead[j] = std::isnan(r) ? std::copysign(column->r[j], z_sign) : r;
  }
  for (const int j : column->unknown) result.r_lead[j] = kNaN;
}

// Empirical correlations vary irregularly, and those near 0 have both signs.
// Squares have one sign, and their roots predict the z scores better.
bool is_ld_squared(const LdCandidates& candidates) {
  const double lead_z = std::fabs(candidates.z[candidates.lead]);
  if (!(lead_z > 4)) return false;
  const int count = candidates.ld.size();
  const auto column = candidates.ld.get_column(candidates.lead);
  const Vector& r = column->r;
  int extremum_count = 0, small_count = 0;
  double error = 0, root_error = 0;
  for (int j = 0; j < count; ++j) {
    if (r[j] < 0) return false;
    if (j >= 2) extremum_count += (r[j] - r[j - 1]) * (r[j - 1] - r[j - 2]) < 0;
    small_count += r[j] > 0 && r[j] < 0.02;
    const double z = std::fabs(candidates.z[j]);
    error += std::pow(z - r[j] * lead_z, 2);
    root_error += std::pow(z - std::sqrt(r[j]) * lead_z, 2);
  }
  if (4 * extremum_count <= count || small_count < 5) return false;
  if (root_error >= 0.9 * error) return false;
  for (int j = 0; j < count; j += count / 10) {
    const auto other = candidates.ld.get_column(j);
    if (*std::min_element(other->r.begin(), other->r.end()) < 0) return false;
  }
  return true;
}

// Whether the z scores can be aligned with the LD. A few flipped alleles can be
// corrected, but not LD that is signed for other alleles throughout. If no
// allele is known, every `sign` is set to 1 and a stricter test applies.
bool are_signs_consistent(LdCandidates& candidates, bool is_robust) {
  if (!candidates.has_signs) return false;
  const int count = candidates.ld.size();
  const Vector &z = candidates.z, &log_bf = candidates.log_bf;
  Vector& sign = candidates.sign;
  const bool has_alleles = std::any_of(sign.begin(), sign.begin() + count,
                                       [](double x) { return !std::isnan(x); });
  if (has_alleles && !is_robust) return true;
  if (!has_alleles) std::fill(sign.begin(), sign.end(), 1);
  int top = -1;
  for (int j = 0; j < count; ++j) {
    if (candidates.has_ld[j] == 0) continue;
    if (top < 0 || log_bf[j] > log_bf[top]) top = j;
  }
  const auto column = candidates.ld.get_column(top);
  int proxy_count = 1, opposed_count = 0;
  for (int j = 0; j < count; ++j) {
    const double r = column->r[j] * sign[j] * sign[top], predicted = r * z[top];
    if (j == top || !(r * r > kProxyR2) || std::fabs(predicted) < 3) continue;
    ++proxy_count;
    opposed_count +=
        std::fabs(z[j] + predicted) < 0.5 * std::fabs(z[j] - predicted);
  }
  // If all proxies oppose the top variant, that one variant is flipped.
  const int flip_count = std::min(opposed_count, proxy_count - opposed_count);
  return has_alleles ? flip_count <= 3 || 5 * flip_count <= proxy_count
                     : 10 * flip_count <= proxy_count;
}

// Whether, in any study, two effects cancel or a close proxy of a lead has a
// significant residual.
bool has_ld_mismatch(const Locus& locus, const Signals& signals,
                     double critical_z) {
  const auto is_strong = [](const Effect& effect) {
    return effect.is_active && effect.log_bf >= kStrongLogBf;
  };
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    const Study& study = locus.studies[k];
    const Vector &fitted = signals.fitted[k], &root = study.root_size;
    const double v = signals.compute_explained(k);
    for (const Effect& effect : signals.effects) {
      if (!is_strong(effect)) continue;
      const int lead = effect.lead;
      const auto column = study.ld->get_column(lead);
      for (const Effect& other : signals.effects) {
        if (!is_strong(other) || &other == &effect) continue;
        const double r = column->r[other.lead];
        const double product = r * effect.terms[k].fitted[lead] *
                               other.terms[k].fitted[other.lead];
        if (r * r > 0.8 && product < 0) return true;
      }
      // Shrinkage leaves a residual at the lead, which its proxies inherit.
      const double lead_residual = study.z[lead] - fitted[lead];
      for (int j = 0; j < locus.size(); ++j) {
        const double r = column->r[j];
        if (locus.is_usable[j] == 0 || r * r <= kCloseProxyR2) continue;
        const double overlap =
            root.empty() ? 1 : std::pow(std::min(root[j], root[lead]), 2);
        const double variance = std::max(1 - r * r * overlap, 0.1) *
                                    study.compute_inflation(v, fitted[j]) +
                                signals.compute_unknown_variance(k, j);
        const double residual = study.z[j] - fitted[j] - r * lead_residual;
        if (std::fabs(residual) > critical_z * std::sqrt(variance)) return true;
      }
    }
  }
  return false;
}

// Whether a candidate has a significant residual in any study.
bool has_further_signal(const Locus& locus, const Signals& signals,
                        double critical_z) {
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    const Study& study = locus.studies[k];
    const double v = signals.compute_explained(k);
    for (int j = 0; j < locus.size(); ++j) {
      const double fitted = signals.fitted[k][j];
      const double variance = study.compute_inflation(v, fitted) +
                              signals.compute_unknown_variance(k, j);
      if (locus.log_prior[j] > -HUGE_VAL &&
          std::fabs(study.z[j] - fitted) > critical_z * std::sqrt(variance)) {
        return true;
      }
    }
  }
  return false;
}

// Sets conditional_z and the flags that depend on it. The statistic is
// sqrt(n - 2) times the partial correlation, which in a large study is
// (z - r z_lead) / sqrt(1 - r^2).
void condition_on_lead(const LdCandidates& candidates, double noise,
                       bool flags_mismatch, LdResult& result) {
  const int lead = candidates.lead;
  Vector r = result.r_lead;
  for (const int j : result.flipped) {
    if (j != lead) {
      r[j] = -r[j];
    } else {
      for (double& value : r) value = -value;
    }
  }
  const double lead_z = candidates.z[lead];
  const double residual_variance = candidates.compute_residual_variance(lead);
  const double lead_score = lead_z * std::sqrt(residual_variance);
  const double critical_square = candidates.critical_z * candidates.critical_z;
  double max_z = -1;
  for (int j = 0; j < candidates.ld.size(); ++j) {
    if (j == lead || std::isnan(r[j])) continue;
    const double score =
        candidates.z[j] * std::sqrt(candidates.compute_residual_variance(j));
    const double predicted =
        (candidates.has_signs ? r[j] : std::fabs(r[j])) * lead_score;
    const double r2 = r[j] * r[j];
    const double sd = std::sqrt(std::max(1 - r2, 0.01) * residual_variance);
    const double z = result.conditional_z[j] = (score - predicted) / sd;
    if (std::fabs(z) > max_z) {
      max_z = std::fabs(z);
      result.summary.second = j;
    }
    const double inflation = 1 + lead_z * lead_z * (1 - r2) * noise;
    // The flags allow for samples that either variant lacks. The error of the
    // lead's z score is then carried to variant j.
    const double f = candidates.get_sample_fraction(j);
    const double ratio = f / candidates.get_sample_fraction(lead);
    const double deviation = score - predicted * std::sqrt(ratio);
    const double variance = sd * sd + r2 * (1 + ratio - 2 * f);
    if (!(deviation * deviation > critical_square * inflation * variance)) {
      continue;
    }
    const bool is_mismatch =
        r2 > kCloseProxyR2 || std::fabs(score + predicted) < 2 * sd;
    result.summary.second_signal |= !is_mismatch;
    result.summary.ld_mismatch |= is_mismatch && flags_mismatch;
  }
}

}  // namespace locusbayes
