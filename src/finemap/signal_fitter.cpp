#include "finemap/signal_fitter.h"

#include <cmath>

#include "base/products.h"
#include "finemap/kernels.h"

namespace locusbayes {
namespace {

// Sets study k's residuals for `effect`, and their variance inflation. Returns
// the variant with the strongest residual.
int compute_residuals(Locus& locus, std::size_t k, const Signals& signals,
                      Effect& effect) {
  Study& study = locus.studies[k];
  Effect::StudyTerm& term = effect.terms[k];
  Vector& others = study.other_fitted;
  others = signals.fitted[k];
  if (effect.is_active) {
    add_multiple(others.data(), -1, term.fitted.data(), others.size());
  }
  study.residual = study.z;
  add_multiple(study.residual.data(), -1, others.data(), others.size());
  study.imputed_se.clear();
  if (!study.root_size.empty()) impute_missing_samples(study, locus.is_usable);

  double explained = 0;  // by the other effects
  Vector variances;      // of their fitted z scores, from unknown pairs
  for (const Effect& other : signals.effects) {
    if (!other.is_active || &other == &effect) continue;
    if (study.noise > 0) explained += other.dot(k, others);
    const Vector& sd = other.terms[k].unknown_sd;
    if (!sd.empty()) variances.resize(sd.size());
    for (std::size_t j = 0; j < sd.size(); ++j) variances[j] += sd[j] * sd[j];
  }
  Vector standardised;
  const double base_inflation = study.compute_inflation(explained, 0);
  for (std::size_t j = 0; j < variances.size(); ++j) {
    standardised.push_back(study.residual[j] /
                           std::sqrt(1 + variances[j] / base_inflation));
  }
  const int top_variant = find_top_variant(
      variances.empty() ? study.residual : standardised, locus.log_prior);
  const double inflation =
      (variances.empty() ? 0 : variances[top_variant]) +
      study.compute_inflation(
          signals.compute_local_explained(locus, k, top_variant, &effect),
          others[top_variant]) *
          study.missing_inflation;
  // Damping each decrease prevents a cycle when top_variant alternates.
  term.inflation = std::max(inflation, 0.5 * (inflation + term.inflation));
  if (variances.empty()) return top_variant;
  discount_uncertain_residuals(locus, study, variances, top_variant,
                               term.inflation);
  return find_top_variant(study.residual, locus.log_prior);
}

// A new effect that is split between two signals would absorb half of each, and
// leave too little of either to activate another. So it starts on its lead's.
void restrict_to_lead_cluster(const Locus& locus, Effect& effect) {
  const Vector r = locus.compute_max_correlations(effect.lead);
  double mass = 0;
  for (std::size_t i = 0; i < effect.variants.size(); ++i) {
    if (r[effect.variants[i]] >= kMinPurity) {
      mass += effect.alpha[i];
    } else {
      for (Effect::StudyTerm& term : effect.terms) term.b[i] = 0;
    }
  }
  for (Effect::StudyTerm& term : effect.terms) {
    for (double& b : term.b) b /= mass;
  }
}

}  // namespace

SingleEffectFit SignalFitter::fit_single_effect(
    const EffectEstimates& estimates, const EffectPrior& prior, double scale,
    VarianceBounds bounds, double* log_bfs, double* alpha,
    const TaskContext& context) {
  const auto [beta, se, log_prior, count] = estimates;
  if (prior.is_estimated) {
    scale = variance_search_.estimate(estimates, bounds, context) /
            prior.variance[0];
  }
  if (beta != nullptr) {
    compute_wakefield_log_bfs(beta, se, count, prior, scale, log_bfs);
  }
  context.check_cancelled();
  if (log_prior == nullptr) {
    return {normalise_logs(log_bfs, count, alpha) - std::log(count), scale};
  }
  for (int i = 0; i < count; ++i) alpha[i] = log_bfs[i] + log_prior[i];
  return {normalise_logs(alpha, count, alpha), scale};
}

Signals SignalFitter::fit_signals(Locus& locus, FitMode mode) {
  Signals signals(locus);
  update_signals(locus, signals, mode);
  return signals;
}

void SignalFitter::update_signals(Locus& locus, Signals& signals,
                                  FitMode mode) {
  const SweepLimits& limits = kSweepLimits[static_cast<int>(mode)];
  double objective = -HUGE_VAL;
  bool is_converged = false;
  for (int sweep = 0; sweep < limits.max_sweeps && !is_converged; ++sweep) {
    double change = 0;
    // Inactive effects have the same residuals until another effect changes.
    bool skips_inactive = false;
    for (Effect& effect : signals.effects) {
      const bool was_active = effect.is_active;
      if (!was_active && (skips_inactive || mode == FitMode::kReport ||
                          signals.count_effects() >= signals.max_count)) {
        continue;
      }
      change = std::max(change, update_effect(locus, signals, effect, mode));
      skips_inactive = !was_active && !effect.is_active;
    }
    if (mode == FitMode::kExact) {
      const double previous = objective;
      objective = signals.compute_objective();
      is_converged = objective - previous < kObjectiveTolerance;
    } else {
      is_converged = change < limits.max_change;
      std::stable_partition(signals.effects.begin(), signals.effects.end(),
                            std::mem_fn(&Effect::is_active));
    }
  }
  if (mode != FitMode::kReport) signals.is_converged = is_converged;
}

// Returns the largest change in a fitted z score.
double SignalFitter::update_effect(Locus& locus, Signals& signals,
                                   Effect& effect, FitMode mode) {
  locus.context.check_cancelled();
  const bool was_active = effect.is_active;
  effect.terms.resize(locus.studies.size());
  int top_variant = 0;
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    top_variant = compute_residuals(locus, k, signals, effect);
  }
  select_candidates(locus, effect, top_variant, mode);
  fit_candidates(locus, effect, mode);
  if (!effect.is_active) {
    effect = Effect();
    if (!was_active) return 0;
  } else if (!was_active && mode != FitMode::kExact) {
    restrict_to_lead_cluster(locus, effect);
  }
  double change = 0;
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    Vector& fitted = locus.studies[k].other_fitted;
    if (effect.is_active) {
      compute_fitted_z(locus, k, effect, mode);
      add_multiple(fitted.data(), 1, effect.terms[k].fitted.data(),
                   fitted.size());
    }
    change =
        std::max(change, compute_max_difference(fitted, signals.fitted[k]));
    signals.fitted[k].swap(fitted);
  }
  return change;
}

// The inverse-variance estimate is sufficient for an effect that studies share.
void SignalFitter::pool_residuals(const Locus& locus, const Effect& effect) {
  pooled_z_.resize(locus.size());
  pooled_se_.resize(locus.size());
  for (int j = 0; j < locus.size(); ++j) {
    double score = 0, information = 0;
    for (std::size_t k = 0; k < locus.studies.size(); ++k) {
      const double se = locus.studies[k].residual_se()[j];
      const double weight = 1 / (se * effect.terms[k].inflation);
      score += weight * locus.studies[k].residual[j];
      information += weight / se;
    }
    pooled_se_[j] = 1 / std::sqrt(information);
    pooled_z_[j] = score * pooled_se_[j];
  }
}

// Sets the effect's candidates and their estimates. A single study's residuals
// and `top_variant` are used in place.
void SignalFitter::select_candidates(const Locus& locus, Effect& effect,
                                     int top_variant, FitMode mode) {
  const double* z = locus.studies[0].residual.data();
  const double* se = locus.studies[0].residual_se().data();
  double inflation = effect.terms[0].inflation;
  if (locus.studies.size() > 1) {
    pool_residuals(locus, effect);
    z = pooled_z_.data();
    se = pooled_se_.data();
    inflation = 1;
    top_variant = find_top_variant(pooled_z_, locus.log_prior);
  }
  const int count = locus.size();
  const double* const log_prior = locus.log_prior.data();
  const double half_precision = 0.5 / inflation;
  const auto compute_score = [=](int j) {
    return half_precision * z[j] * z[j] + log_prior[j];
  };
  double min_score = -HUGE_VAL;
  if (mode == FitMode::kSearch || mode == FitMode::kConverge) {
    const double best = compute_score(top_variant);
    min_score = std::clamp(kNullScore - std::log(count), best - kMaxScoreGap,
                           best - kMinScoreGap);
  }
  effect.variants.clear();
  for (int j = 0; j < count; ++j) {
    if (compute_score(j) >= min_score) effect.variants.push_back(j);
  }
  for (Vector* values : {&effect.beta, &effect.se, &effect.log_bfs,
                         &effect.alpha, &log_prior_, &mean_, &second_moment_}) {
    values->resize(effect.variants.size());
  }
  const double se_inflation = std::sqrt(inflation);
  for (std::size_t i = 0; i < effect.variants.size(); ++i) {
    const int j = effect.variants[i];
    effect.beta[i] = z[j] * se[j];
    effect.se[i] = se[j] * se_inflation;
    log_prior_[i] = log_prior[j];
  }
}

// Computes the effect's posterior, and decides whether it is active.
void SignalFitter::fit_candidates(const Locus& locus, Effect& effect,
                                  FitMode mode) {
  const SignalModel& model = locus.model;
  const EffectPrior& prior = model.prior;
  const int count = static_cast<int>(effect.variants.size());
  const Vector &beta = effect.beta, &se = effect.se;
  Vector& alpha = effect.alpha;
  // A weak effect is deactivated, because it would only dilute the others.
  double min_log_bf = effect.is_active ? kDeactivationLogBf : kActivationLogBf;
  if (mode == FitMode::kReport) min_log_bf = 0;
  if (mode == FitMode::kExact) min_log_bf = -HUGE_VAL;
  effect.is_active = false;
  if (*std::max_element(log_prior_.begin(), log_prior_.end()) == -HUGE_VAL) {
    return;
  }
  const double min_se = *std::min_element(se.begin(), se.end());
  const double min_variance = min_se * min_se * (model.is_robust ? 1 : 1e-6);
  const auto [log_bf, scale] =
      fit_single_effect({beta.data(), se.data(), log_prior_.data(), count},
                        prior, model.scale, {min_variance, locus.max_variance},
                        effect.log_bfs.data(), alpha.data(), locus.context);
  effect.log_bf = log_bf;
  effect.lead = effect.variants[find_max_index(alpha)];
  if (mode != FitMode::kExact && log_bf > min_log_bf) {
    cap_unlinked_evidence(locus, effect);
  }
  effect.variance = scale * short_dot(prior.variance.data(),
                                      prior.weight.data(), prior.weight.size());
  const bool is_null =
      prior.is_estimated && !model.is_robust && effect.variance <= min_variance;
  effect.is_active = !is_null && effect.log_bf > min_log_bf;
  if (!effect.is_active) return;
  for (int i = 0; i < count; ++i) {
    const double shrinkage =
        effect.variance / (effect.variance + se[i] * se[i]);
    double mean = shrinkage * beta[i], variance = shrinkage * se[i] * se[i];
    if (prior.variance.size() > 1 && alpha[i] > 1e-12) {
      const auto mixed = compute_effect_posterior(beta[i], se[i], prior, scale);
      mean = mixed.mean;
      variance = mixed.sd * mixed.sd;
    }
    mean_[i] = alpha[i] * mean;
    second_moment_[i] = alpha[i] * (mean * mean + variance);
  }
  update_study_terms(locus, effect);
}

// A variant that is not in LD with the lead cannot explain the lead's residual,
// so a peak there is a signal of its own. Without the cap, several effects
// would each spread over all the peaks of similar height, and none would be
// pure.
void SignalFitter::cap_unlinked_evidence(const Locus& locus, Effect& effect) {
  Vector& log_bfs = effect.log_bfs;
  std::vector<const ImputedColumn*> columns;
  for (const Study& study : locus.studies) {
    columns.push_back(&impute_column(locus, study, effect.lead));
  }
  bool has_changed = false;
  for (std::size_t i = 0; i < log_bfs.size(); ++i) {
    const auto is_linked =
        [j = effect.variants[i]](const ImputedColumn* column) {
          return std::fabs(column->r[j]) + column->sd[j] >= kClusterCorrelation;
        };
    if (log_bfs[i] <= kMaxUnlinkedLogBf ||
        std::any_of(columns.begin(), columns.end(), is_linked)) {
      continue;
    }
    log_bfs[i] = kMaxUnlinkedLogBf;
    has_changed = true;
  }
  if (!has_changed) return;
  Vector& alpha = effect.alpha;
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    alpha[i] = log_bfs[i] + log_prior_[i];
  }
  effect.log_bf = normalise_logs(alpha.data(), static_cast<int>(alpha.size()),
                                 alpha.data());
}

// Let g be a study's expected log likelihood ratio without inflation. The KL
// divergence of the posterior from the prior is sum(g / inflation) - log BF.
void SignalFitter::update_study_terms(const Locus& locus, Effect& effect) {
  effect.objective = effect.log_bf;
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    const Study& study = locus.studies[k];
    const Vector& se = study.residual_se();
    Effect::StudyTerm& term = effect.terms[k];
    term.b.resize(effect.variants.size());
    term.imputation_gain.clear();
    double g = 0;
    for (std::size_t i = 0; i < term.b.size(); ++i) {
      const int j = effect.variants[i];
      g += (mean_[i] * study.residual[j] * se[j] - 0.5 * second_moment_[i]) /
           (se[j] * se[j]);
      term.b[i] = mean_[i] / study.se[j];
      if (study.imputed_se.empty()) continue;
      term.imputation_gain.push_back(std::pow(study.se[j] / se[j], 2));
    }
    effect.objective +=
        g * (1 - 1 / term.inflation) + effect.dot(k, study.other_fitted);
  }
}

}  // namespace locusbayes
