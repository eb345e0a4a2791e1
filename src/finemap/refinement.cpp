// Restarts that move a fit out of a local optimum.
#include <utility>

#include "finemap/safeguards.h"

namespace locusbayes {
namespace {

// For each variant, the approximate fraction of its variance that no lead
// explains, and at least kMinResidualFraction.
Vector compute_residual_fractions(LdSource& ld, const Signals& signals) {
  Vector fractions(ld.size(), 1);
  for (const Effect& effect : signals.effects) {
    if (!effect.is_active) continue;
    const auto column = ld.get_column(effect.lead);
    for (std::size_t j = 0; j < fractions.size(); ++j) {
      const double r = column->r[j];
      fractions[j] = std::max(fractions[j] * (1 - r * r), kMinResidualFraction);
    }
  }
  return fractions;
}

// Refits with `lead` and its proxies excluded, and then with all variants. The
// effects that are correlated with `lead` are restarted.
Signals refit_without_lead(SignalFitter& fitter, Locus& locus, Signals trial,
                           int lead) {
  const Vector log_prior = locus.log_prior;
  trial.max_count = locus.model.max_effects;
  const Vector r = locus.compute_max_correlations(lead);
  for (int j = 0; j < locus.size(); ++j) {
    if (r[j] > kExcludedCorrelation) locus.log_prior[j] = -HUGE_VAL;
  }
  for (Effect& effect : trial.effects) {
    if (r[effect.lead] > kRestartedCorrelation) trial.remove_effect(effect);
  }
  fitter.update_signals(locus, trial, FitMode::kSearch);
  locus.log_prior = log_prior;
  fitter.update_signals(locus, trial, FitMode::kSearch);
  return trial;
}

// A fit with as many effects or more must also raise the objective, which uses
// every variant and so distinguishes similar fits better.
bool is_improvement(const Locus& locus, const Signals& trial,
                    const Signals& current, double min_objective_gain) {
  const int added = trial.count_effects() - current.count_effects();
  if (added >= 0 && trial.compute_objective() <
                        current.compute_objective() + min_objective_gain) {
    return false;
  }
  return compute_log_evidence(locus, trial, current) >
         compute_log_evidence(locus, current, trial);
}

}  // namespace

// An effect absorbs part of any signal in LD with it, which may then be too
// weak to activate an effect. So the variant with the largest conditional z
// score in any study is started at its joint estimate.
bool add_masked_effect(SignalFitter& fitter, Locus& locus, Signals& signals) {
  if (signals.count_effects() == 0) return false;
  std::vector<Vector> fractions;
  int top = -1;
  double max_chi_square = kMinMaskedZ * kMinMaskedZ;
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    const Study& study = locus.studies[k];
    fractions.push_back(compute_residual_fractions(*study.ld, signals));
    const double v = signals.compute_explained(k);
    for (int j = 0; j < locus.size(); ++j) {
      const double fitted = signals.fitted[k][j],
                   residual = study.z[j] - fitted;
      const double variance =
          fractions[k][j] * study.compute_inflation(v, fitted) +
          signals.compute_unknown_variance(k, j);
      if (residual * residual > max_chi_square * variance &&
          locus.log_prior[j] > -HUGE_VAL) {
        max_chi_square = residual * residual / variance;
        top = j;
      }
    }
  }
  if (top < 0) return false;
  Vector b(locus.studies.size());
  for (std::size_t k = 0; k < b.size(); ++k) {
    b[k] =
        (locus.studies[k].z[top] - signals.fitted[k][top]) / fractions[k][top];
  }
  Signals trial = signals;
  if (!trial.add_effect(locus, top, b)) return false;
  fitter.update_signals(locus, trial, FitMode::kSearch);
  if (!is_improvement(locus, trial, signals, 1)) return false;
  signals = std::move(trial);
  return true;
}

// Fits 1, 2, ... effects by forward selection, so the one-signal fit is the
// null hypothesis of every larger fit.
bool simplify_signals(SignalFitter& fitter, Locus& locus, Signals& signals) {
  const int count = signals.count_effects();
  bool has_changed = false;
  Signals trial(locus);
  for (trial.max_count = 1; trial.max_count < count; ++trial.max_count) {
    fitter.update_signals(locus, trial, FitMode::kSearch);
    if (trial.count_effects() < trial.max_count) break;
    if (!is_improvement(locus, trial, signals, kMinRefinementGain)) continue;
    signals = trial;
    has_changed = true;
  }
  return has_changed;
}

// The fit can converge on a variant that tags two causal variants, so each
// strong effect is compared with a fit that starts without it.
void refine_signals(SignalFitter& fitter, Locus& locus, Signals& signals) {
  constexpr int kMaxRounds = 5;
  bool has_improved = true;
  for (int round = 0; has_improved && round < kMaxRounds; ++round) {
    has_improved = false;
    for (std::size_t l = 0; l < signals.effects.size(); ++l) {
      const Effect& effect = signals.effects[l];
      if (!effect.is_active || effect.log_bf < kStrongLogBf) continue;
      Signals trial = refit_without_lead(fitter, locus, signals, effect.lead);
      if (!is_improvement(locus, trial, signals, kMinRefinementGain)) continue;
      signals = std::move(trial);
      has_improved = true;
    }
  }
}

}  // namespace locusbayes
