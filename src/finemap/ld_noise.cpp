// Estimates the error variance of a study's LD.
#include <cmath>
#include <utility>

#include "base/products.h"
#include "finemap/kernels.h"
#include "finemap/safeguards.h"

namespace locusbayes {

// Even in-sample LD has an error: large effects on a binary trait are not
// additive, and variants measured in different samples have no common LD.
LdNoiseEstimator::LdNoiseEstimator(Locus& locus, std::size_t study_index)
    : locus_(locus),
      study_index_(study_index),
      study_(locus.studies[study_index]) {
  const double top_z = study_.z[find_top_variant(study_.z, locus.log_prior)];
  study_.nonlinearity =
      std::min(kNonlinearityPerZ * std::fabs(top_z) +
                   kNonlinearityPerR2 * top_z * top_z / study_.sample_size,
               kMaxNonlinearity);
  // The first term adds at most 0.5 to the residuals' variance.
  min_noise_ = std::max(1 / std::max(kMaxPanelSize, 2 * top_z * top_z),
                        study_.ld->error_variance());
  if (const Vector& root = study_.root_size; !root.empty()) {
    const double missing =
        1 - dot(root.data(), root.data(), root.size()) / locus.size();
    min_noise_ =
        std::max(min_noise_, std::min(10 * missing, 1.0) / kDefaultPanelSize);
  }
  min_noise_ += study_.ancestry_noise;
  const bool has_size = !std::isnan(study_.ld->panel_size());
  study_.noise = std::max(min_noise_, has_size ? 0 : 1 / kDefaultPanelSize);
}

bool LdNoiseEstimator::update_noise(const Signals& signals) {
  if (signals.count_effects() == 0) return false;
  const double v = signals.compute_explained(study_index_);
  double noise = 0;
  if (v > 0) {
    if (probes_.empty()) select_probes(signals);
    noise = estimate_noise(signals.fitted[study_index_], v);
    const double expected = std::max(1 / kDefaultPanelSize, min_noise_);
    study_.is_noisy = noise * v > 1 + 3 * v * expected ||
                      study_.ancestry_noise >= kMaxAncestryNoise;
  }
  noise = std::max(noise, min_noise_);
  if (std::fabs(noise - study_.noise) * v < 0.05 * (1 + study_.noise * v)) {
    return false;
  }
  study_.noise = noise;
  return true;
}

// Skips nearly dependent variants, and those whose residual is uncertain
// because their LD with an effect is unknown.
void LdNoiseEstimator::select_probes(const Signals& signals) {
  constexpr int kMaxCandidates = 500;
  constexpr std::size_t kMaxProbes = 150;
  const int step = 1 + (locus_.size() - 1) / kMaxCandidates;
  const int count = 1 + (locus_.size() - 1) / step;
  // Interleaved passes cover the whole locus before kMaxProbes is reached.
  for (const int offset : {0, 4, 2, 6, 1, 5, 3, 7}) {
    for (int i = offset; i < count && probes_.size() < kMaxProbes; i += 8) {
      const int j = i * step;
      if (locus_.is_usable[j] == 0 ||
          signals.compute_unknown_variance(study_index_, j) > 0.25)
        continue;
      Vector row;
      row.reserve(probes_.size() + 1);
      for (const int k : probes_) {
        row.push_back(study_.ld->get_correlation(k, j) *
                      study_.get_overlap(k, j));
      }
      auto conditional = normal_.condition(std::move(row), 1);
      if (!(conditional.variance > kMinResidualFraction)) continue;
      normal_.add(std::move(conditional), 0);
      probes_.push_back(j);
    }
  }
}

// For a panel of B samples, the residuals z - R b have the covariance
// R (1 + (v + eta^2) / B), where v is `explained`. After decorrelation an
// unfitted signal inflates only a few, which are winsorised. Regressing on i
// probes adds roughly 2 i to v. Returns the maximum-likelihood 1 / B.
double LdNoiseEstimator::estimate_noise(const Vector& fitted,
                                        double explained) const {
  Vector residuals, slopes;
  for (const int j : probes_) {
    slopes.push_back(explained + fitted[j] * fitted[j] +
                     2 * static_cast<double>(residuals.size()));
    residuals.push_back(study_.z[j] - fitted[j]);
  }
  normal_.whiten(residuals);
  double noise = study_.noise;
  for (int iteration = 0; iteration < 6; ++iteration) {  // Fisher scoring
    double score = 0, information = 0;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      const double precision = 1 / (1 + noise * slopes[i]);
      const double weight = slopes[i] * precision * precision;
      const double square = std::min(residuals[i] * residuals[i],
                                     kMaxResidualChiSquare / precision);
      score += weight * (square - 1);
      information += weight * slopes[i];
    }
    noise = score > 0 ? score / information : 0;
  }
  return noise;
}

}  // namespace locusbayes
