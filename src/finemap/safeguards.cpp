#include "finemap/safeguards.h"

namespace locusbayes {
namespace {

// Pooling can cancel a flipped z score, so flips are found study by study.
void correct_flips_by_study(Locus& locus) {
  for (Study& study : locus.studies) {
    Locus single{locus.model,     locus.context,   {study},
                 locus.log_prior, locus.is_usable, locus.max_variance};
    fit_with_safeguards(single);
    study = std::move(single.studies[0]);
  }
}

}  // namespace

Signals fit_with_safeguards(Locus& locus) {
  constexpr int kMaxRounds = 5;
  const bool is_robust = locus.model.is_robust;
  const bool is_joint = locus.studies.size() > 1;
  if (is_robust && is_joint) correct_flips_by_study(locus);
  std::vector<LdNoiseEstimator> estimators;
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    if (is_robust) estimators.emplace_back(locus, k);
  }
  SignalFitter fitter;
  infer_unknown_signs(fitter, locus);
  Signals signals =
      fitter.fit_signals(locus, is_robust ? FitMode::kSearch : FitMode::kExact);
  if (!is_robust) return signals;

  const auto update_noise = [&] {
    bool has_new_noise = false;
    for (LdNoiseEstimator& estimator : estimators) {
      has_new_noise |= estimator.update_noise(signals);
    }
    if (has_new_noise) fitter.update_signals(locus, signals, FitMode::kSearch);
    return has_new_noise;
  };
  for (int round = 0; round < kMaxRounds; ++round) {
    while (!is_joint && correct_allele_flip(fitter, locus, signals)) {
    }
    const bool has_added = add_masked_effect(fitter, locus, signals);
    if (!update_noise() && !has_added) break;
  }
  if (!is_joint && locus.studies[0].is_noisy && revert_doubtful_flips(locus)) {
    signals = fitter.fit_signals(locus, FitMode::kSearch);
    update_noise();
  }
  if (simplify_signals(fitter, locus, signals)) update_noise();
  refine_signals(fitter, locus, signals);
  signals.max_count = signals.count_effects();
  fitter.update_signals(locus, signals, FitMode::kConverge);
  fitter.update_signals(locus, signals, FitMode::kReport);
  return signals;
}

}  // namespace locusbayes
