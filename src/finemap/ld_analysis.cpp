#include "finemap/ld_analysis.h"

#include <cmath>
#include <utility>

#include "finemap/kernels.h"
#include "finemap/safeguards.h"

namespace locusbayes {
namespace {

// The fitter's input: the candidates in the LD if `uses_ld`, or else all.
Locus build_locus(const LdCandidates& candidates, bool uses_ld,
                  const SignalModel& model, const TaskContext& context) {
  const int count = uses_ld ? candidates.ld.size() : candidates.size();
  Locus locus{model, context, std::vector<Study>(1), Vector(count),
              std::vector<char>(count, 1)};
  if (uses_ld)
    std::copy_n(candidates.has_ld.begin(), count, locus.is_usable.begin());
  Study& study = locus.studies[0];
  study.ld = uses_ld ? &candidates.ld : nullptr;
  study.z.resize(count);
  study.se.assign(candidates.se.begin(), candidates.se.begin() + count);
  const Vector& size = candidates.effective_size;
  double total_prior = 0, max_size = 0, min_size = HUGE_VAL;
  for (int j = 0; j < count; ++j) {
    const double z = candidates.z[j], sign = candidates.sign[j];
    study.z[j] = (sign < 0 ? -z : z) * candidates.compute_z_adjustment(j);
    if (std::isnan(sign)) study.unsigned_variants.push_back(j);
    if (locus.is_usable[j] == 0) continue;
    total_prior += candidates.prior[j];
    if (size[j] > max_size) max_size = size[j];
    if (size[j] < min_size) min_size = size[j];
  }
  study.sample_size =
      *std::max_element(candidates.n.begin(), candidates.n.end());
  double prior = kNaN, log_prior = 0;  // a run of equal priors needs one log()
  for (int j = 0; j < count; ++j) {
    if (candidates.prior[j] != prior) {
      prior = candidates.prior[j];
      log_prior = prior > 0 ? std::log(prior / total_prior) : -HUGE_VAL;
    }
    locus.log_prior[j] = locus.is_usable[j] != 0 ? log_prior : -HUGE_VAL;
  }
  if (!model.is_robust) return locus;
  const auto [first, last] = std::minmax_element(candidates.position.begin(),
                                                 candidates.position.end());
  if (*last - *first > kMaxLdDistance) locus.position = candidates.position;
  locus.max_variance = choose_max_prior_variance(study.z, study.se);
  if (uses_ld) study.ancestry_noise = estimate_ancestry_noise(candidates);
  if (uses_ld && min_size < max_size) {
    study.i2 = candidates.i2;
    study.root_size.assign(count, 1);
    for (int j = 0; j < count; ++j) {
      if (size[j] < max_size)
        study.root_size[j] = std::sqrt(size[j] / max_size);
    }
  }
  return locus;
}

// The last sweep of `signals` must have had every variant as a candidate.
void report_effects(const LdCandidates& candidates, const Locus& locus,
                    const Signals& signals, LdResult& result) {
  std::vector<int>& indices = result.included_indices;
  indices.clear();
  result.effects.clear();
  for (int j = 0; j < locus.size(); ++j) {
    if (locus.is_usable[j] != 0) indices.push_back(j);
  }
  const auto select = [&](const Vector& values) {
    return gather_values(values.data(), indices);
  };
  for (const Effect& effect : signals.effects) {
    if (!effect.is_active) continue;
    ReportedEffect reported{select(effect.log_bfs), select(effect.alpha),
                            select(effect.beta),    select(effect.se),
                            effect.log_bf,          effect.variance};
    // Estimates are reported for the data's effect allele, even if flipped.
    for (std::size_t i = 0; i < indices.size(); ++i) {
      reported.beta[i] *=
          get_fitted_sign(candidates, locus.studies[0], indices[i]);
    }
    result.effects.push_back(std::move(reported));
  }
}

// Whether a signal's set holds the variant with the most single-signal
// evidence.
bool covers_lead(const LdCandidates& candidates, const LdResult& result) {
  const std::vector<int>& indices = result.included_indices;
  const std::size_t i =
      std::find(indices.begin(), indices.end(), candidates.lead) -
      indices.begin();
  return i < indices.size() &&
         std::any_of(result.effects.begin(), result.effects.end(),
                     [&](const ReportedEffect& effect) {
                       return effect.number > 0 &&
                              effect.alpha[i] >= effect.threshold;
                     });
}

// Returns the noise of the LD.
double fit_several_signals(const LdCandidates& candidates,
                           const LdSettings& settings,
                           const TaskContext& context, LdResult& result) {
  Locus locus = build_locus(candidates, true, settings.model, context);
  const Signals signals = fit_with_safeguards(locus);
  Study& study = locus.studies[0];
  study.noise = std::max(study.noise, candidates.ld.error_variance());
  for (const int j : study.flipped) {
    if (!std::isnan(candidates.sign[j])) result.flipped.push_back(j);
  }
  report_effects(candidates, locus, signals, result);
  assign_signals(candidates, settings, context, result);
  if (settings.model.is_robust && add_absent_variants(candidates, result)) {
    assign_signals(candidates, settings, context, result);
  }
  estimate_joint_effects(candidates, &study, result);

  LdSummary& summary = result.summary;
  const double critical_z = candidates.critical_z;
  summary.flipped_allele = !result.flipped.empty();
  summary.noisy_ld = study.is_noisy;
  summary.not_converged = !signals.is_converged;
  summary.ld_mismatch = has_ld_mismatch(locus, signals, critical_z);
  summary.second_signal = summary.signal_count > 1;
  summary.signal_limit =
      signals.count_effects(0) == settings.model.max_effects &&
      has_further_signal(locus, signals, critical_z);
  for (int j = 0; j < candidates.size(); ++j) {
    summary.signal_not_in_ld |=
        candidates.has_ld[j] == 0 && std::fabs(candidates.z[j]) > critical_z;
  }
  return study.noise;
}

// The fallback where the LD cannot be used: one effect over all candidates. A
// robust fit has the probabilities of the fit without LD.
void fit_one_signal(const LdCandidates& candidates, LdSettings settings,
                    const TaskContext& context, LdResult& result) {
  settings.model.max_effects = 1;
  Locus locus = build_locus(candidates, false, settings.model, context);
  Signals signals = SignalFitter().fit_signals(locus, FitMode::kExact);
  if (Effect& effect = signals.effects[0];
      settings.model.is_robust && effect.is_active) {
    effect.is_active =
        effect.log_bf > kActivationLogBf || candidates.is_significant();
    effect.log_bfs = candidates.log_bf;
    effect.alpha = candidates.pip;
  }
  report_effects(candidates, locus, signals, result);
  assign_signals(candidates, settings, context, result);
  estimate_joint_effects(candidates, nullptr, result);
}

// Replaces a fit that is worse than the one-signal fit: it has no set where
// that has one, or it discards the lead and fails a check.
void fall_back_to_one_signal(const LdCandidates& candidates,
                             const LdSettings& settings,
                             const TaskContext& context, LdResult& result) {
  const LdSummary& summary = result.summary;
  const bool has_failed = (summary.ld_mismatch || summary.not_converged) &&
                          !covers_lead(candidates, result);
  const bool lacks_set =
      summary.signal_count == 0 &&
      (summary.lead_not_in_ld || candidates.is_significant());
  if (!has_failed && !lacks_set) return;
  LdResult single = result;
  LdSettings single_settings = settings;
  if (summary.noisy_ld)
    single_settings.min_purity = 0;  // it cannot be measured
  fit_one_signal(candidates, single_settings, context, single);
  if (!has_failed && summary.unresolved_signal &&
      single.summary.signal_count == 0) {
    return;
  }
  single.summary.one_signal = has_failed || summary.unresolved_signal;
  single.summary.second_signal = single.summary.signal_limit = false;
  result = std::move(single);
}

}  // namespace

double get_fitted_sign(const LdCandidates& candidates, const Study& study,
                       int j) {
  const double product = study.z[j] * candidates.z[j];
  return product < 0 || (product == 0 && candidates.sign[j] < 0) ? -1 : 1;
}

LdResult analyse_with_ld(LdCandidates& candidates, const LdSettings& settings,
                         const TaskContext& context) {
  LdResult result;
  LdSummary& summary = result.summary;
  result.r_lead.assign(candidates.size(), kNaN);
  result.conditional_z = result.r_lead;
  if (candidates.lead < 0) return result;
  std::vector<char>& has_ld = candidates.has_ld;
  has_ld.assign(candidates.size(), 0);
  for (int j = 0; j < candidates.ld.size(); ++j) {
    has_ld[j] = static_cast<char>(candidates.ld.is_polymorphic(j));
  }
  correlate_with_lead(candidates, result);
  summary.looks_squared = settings.may_be_squared && summary.ld_count >= 30 &&
                          is_ld_squared(candidates);

  double noise = candidates.ld.error_variance();
  bool uses_ld = false;
  if (settings.model.max_effects == 1) {
    summary.purity = compute_purity(candidates, candidates.members,
                                    candidates.pip, 0, context);
    summary.signal_count = 1;
  } else {
    const bool is_robust = settings.model.is_robust;
    const bool has_any_ld = std::count(has_ld.begin(), has_ld.end(), 1) > 0;
    uses_ld = has_any_ld && are_signs_consistent(candidates, is_robust);
    summary.lacks_signs = has_any_ld && !uses_ld;
    if (uses_ld) {
      noise = fit_several_signals(candidates, settings, context, result);
      if (is_robust) {
        fall_back_to_one_signal(candidates, settings, context, result);
      }
    } else {
      fit_one_signal(candidates, settings, context, result);
      summary.one_signal = true;
    }
  }
  if (!summary.lead_not_in_ld) {
    condition_on_lead(candidates, noise, !uses_ld, result);
  }
  return result;
}

}  // namespace locusbayes
