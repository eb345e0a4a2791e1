// Decides which effects are signals, by the purity of their credible sets.
#include <cmath>
#include <tuple>
#include <utility>

#include "finemap/credible_set.h"
#include "finemap/kernels.h"
#include "finemap/ld_analysis.h"

namespace locusbayes {

double compute_purity(const LdCandidates& candidates, std::vector<int> members,
                      const Vector& weights, double cutoff,
                      const TaskContext& context) {
  constexpr std::size_t kMaxMembers = 200;
  const auto lacks_ld = [&](int j) { return candidates.has_ld[j] == 0; };
  if (members.empty() ||
      std::any_of(members.begin(), members.end(), lacks_ld)) {
    return kNaN;
  }
  std::stable_sort(members.begin(), members.end(),
                   [&](int a, int b) { return weights[a] > weights[b]; });
  const std::size_t count = std::min(members.size(), kMaxMembers);
  const double bound = candidates.ld.unknown_bound();
  double purity = 1;
  bool is_complete = true;
  for (std::size_t a = 0; a < count && purity >= cutoff; ++a) {
    context.check_cancelled();
    for (std::size_t b = a + 1; b < (a == 0 ? members.size() : count); ++b) {
      double r = candidates.ld.get_correlation(members[b], members[a]);
      if (std::isnan(r) && bound < 1) r = bound;
      if (std::fabs(r) < purity) purity = std::fabs(r);
      is_complete &= !std::isnan(r);
    }
  }
  return is_complete || purity < cutoff ? purity : kNaN;
}

void assign_signals(const LdCandidates& candidates, const LdSettings& settings,
                    const TaskContext& context, LdResult& result) {
  std::vector<ReportedEffect>& effects = result.effects;
  LdSummary& summary = result.summary;
  const int count = static_cast<int>(result.included_indices.size());
  std::vector<std::vector<int>> sets;
  Vector scratch, weights(candidates.size());
  summary.purity = kNaN;
  summary.signal_count = 0;
  summary.unresolved_signal = false;
  for (ReportedEffect& effect : effects) {
    effect.threshold = find_credible_set(effect.alpha.data(), count,
                                         settings.coverage, scratch)
                           .threshold;
    std::vector<int> members, members_in_ld;
    for (int i = 0; i < count; ++i) {
      if (effect.alpha[i] < effect.threshold) continue;
      const int j = result.included_indices[i];
      members.push_back(j);
      if (candidates.has_ld[j] != 0) members_in_ld.push_back(j);
      weights[j] = effect.alpha[i];
    }
    // A peak that is significant, also given the other effects, is reported
    // even if the LD's error leaves it a small Bayes factor.
    const std::size_t top = find_max_index(effect.alpha);
    const int lead = result.included_indices[top];
    const bool is_peak = std::min(std::fabs(candidates.z[lead]),
                                  std::fabs(effect.beta[top]) /
                                      candidates.se[lead]) > kSignificantZ;
    const bool is_strong = effect.log_bf > kStrongLogBf || is_peak ||
                           (effects.size() == 1 && candidates.is_significant());
    const double purity =
        compute_purity(candidates, members_in_ld, weights,
                       is_strong ? 0 : settings.min_purity, context);
    const bool is_pure = !(purity < settings.min_purity);
    effect.purity =
        members_in_ld.size() == members.size() || !is_pure ? purity : kNaN;
    const bool is_distinct =
        std::find(sets.begin(), sets.end(), members) == sets.end();
    effect.is_resolved = is_distinct && is_pure && !effect.may_be_spurious;
    effect.number = effect.is_resolved || (is_distinct && is_strong);
    if (effect.number == 0) continue;
    sets.push_back(std::move(members));
    summary.unresolved_signal |= !effect.is_resolved;
    if (!effect.is_resolved) continue;
    if (++summary.signal_count == 1 || std::isnan(effect.purity) ||
        effect.purity < summary.purity) {
      summary.purity = effect.purity;
    }
  }
  std::stable_sort(effects.begin(), effects.end(), [](auto& a, auto& b) {
    return std::tie(a.is_resolved, a.number, a.log_bf) >
           std::tie(b.is_resolved, b.number, b.log_bf);
  });
  for (int i = 0; i < static_cast<int>(sets.size()); ++i) {
    effects[i].number = i + 1;
  }
}

}  // namespace locusbayes
