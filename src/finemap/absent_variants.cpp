// Adds the variants that the LD lacks to the signals that they could cause.
//
// Such a variant cannot be conditioned on other effects. If it causes a signal
// then it is a proxy of the lead, and has nearly the lead's fitted z score.
#include <cmath>
#include <numeric>

#include "finemap/kernels.h"
#include "finemap/ld_analysis.h"

namespace locusbayes {
namespace {

// An effect's lead, as the reference for variants without LD.
struct Reference {
  int variant;
  double alpha, log_bf;
  double z;           // given the other effects; positive
  double marginal_z;  // for the allele of `z`
  double inflation;   // of the standard deviation of `z`
  double error = 0;   // the sd of a proxy's fitted z score, around the lead's
};

// Among the most probable variants, uses the one with the most evidence of its
// own, since the others' may be imputed.
Reference choose_reference(const LdCandidates& candidates,
                           const std::vector<int>& indices,
                           const ReportedEffect& effect) {
  std::size_t top = find_max_index(effect.alpha);
  const double min_alpha = 0.5 * effect.alpha[top];
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (effect.alpha[i] >= min_alpha &&
        candidates.log_bf[indices[i]] > candidates.log_bf[indices[top]]) {
      top = i;
    }
  }
  const int j = indices[top];
  const double z = effect.beta[top] / candidates.se[j] /
                   std::sqrt(candidates.compute_residual_variance(j));
  return {j,
          effect.alpha[top],
          effect.log_bfs[top],
          std::fabs(z),
          z < 0 ? -candidates.z[j] : candidates.z[j],
          std::max(effect.se[top] / candidates.se[j], 1.0)};
}

// The absolute z score at which the reference would have j's Bayes factor.
double compute_equivalent_z(const LdCandidates& candidates,
                            const Reference& reference, int j) {
  const Vector& log_bf = candidates.log_bf;
  return std::sqrt(std::max(std::pow(reference.marginal_z, 2) +
                                2 * (log_bf[j] - log_bf[reference.variant]),
                            0.0));
}

// How a proxy with a given absolute marginal z score compares with a reference.
struct ProxyEvidence {
  double log_odds = -HUGE_VAL;   // its log Bayes factor against the reference
  double log_match = -HUGE_VAL;  // the log plausibility of its z score; <= 0
};

// A causal variant's z score exceeds its best tag's by a fraction that is taken
// as exponential, with the mean kMeanTagShortfall.
ProxyEvidence compute_proxy_evidence(const Reference& reference, double z) {
  const double t = reference.z / reference.inflation;
  const double sd = reference.error / reference.inflation;
  ProxyEvidence best;
  for (const double aligned_z : {z, -z}) {
    const double y =
        t + (aligned_z - reference.marginal_z) / reference.inflation;
    if (y < 0) continue;
    ProxyEvidence evidence{0.5 * (y * y - t * t) / (1 + t * t * sd * sd),
                           (t - y) / (kMeanTagShortfall * t + sd)};
    if (y < t) {  // Maximises over the error, which moves y towards t.
      const double shift = std::min(t - y, t * sd * sd);
      const double shifted = std::max(y + shift, 0.0);
      evidence.log_odds = evidence.log_match =
          0.5 * (shifted * shifted - t * t) -
          (shift > 0 ? 0.5 * std::pow(shift / sd, 2) : 0);
    }
    if (evidence.log_match > best.log_match) best = evidence;
  }
  return best;
}

// Of the variants with LD whose z score could be a proxy's, the fraction that
// are proxies.
double estimate_proxy_probability(const LdCandidates& candidates,
                                  const Reference& reference) {
  const auto column = candidates.ld.get_column(reference.variant);
  double proxies = 0, total = 0;
  for (int j = 0; j < candidates.ld.size(); ++j) {
    if (candidates.has_ld[j] == 0) continue;
    const double z = compute_equivalent_z(candidates, reference, j);
    const double weight =
        std::exp(compute_proxy_evidence(reference, z).log_match);
    total += weight;
    if (column->r[j] * column->r[j] > kProxyR2) proxies += weight;
  }
  return total > 0 ? proxies / total : 1;
}

// The log weights of the `absent` variants in an effect, whose variants with LD
// have a total weight of 1. An absent variant might instead be a separate
// signal, so no weight exceeds 1. It joins only the signals that it matches
// nearly as well as its best, whose log_match is in `best_matches`.
Vector compute_log_weights(const LdCandidates& candidates,
                           const std::vector<int>& absent,
                           const Reference& reference,
                           const Vector& best_matches) {
  Vector log_weights(absent.size(), -HUGE_VAL);
  for (std::size_t a = 0; a < absent.size(); ++a) {
    const int j = absent[a];
    const auto [log_odds, log_match] = compute_proxy_evidence(
        reference, compute_equivalent_z(candidates, reference, j));
    if (log_match < best_matches[a] - kMaxMatchGap) continue;
    log_weights[a] = log_odds + std::log(reference.alpha * candidates.prior[j] /
                                         candidates.prior[reference.variant]);
  }
  // The fewer variants are absent, the more each is suspected.
  const double probability =
      std::max(estimate_proxy_probability(candidates, reference),
               1.0 / static_cast<double>(absent.size()));
  const double shift = std::log(probability) -
                       std::max(log_weights[find_max_index(log_weights)], 0.0);
  for (double& log_weight : log_weights) log_weight += shift;
  return log_weights;
}

}  // namespace

bool add_absent_variants(const LdCandidates& candidates, LdResult& result) {
  std::vector<int> absent;
  for (int j = 0; j < candidates.size(); ++j) {
    if (candidates.has_ld[j] == 0) absent.push_back(j);
  }
  std::vector<int>& indices = result.included_indices;
  std::vector<ReportedEffect>& effects = result.effects;
  std::vector<Reference> references;  // of the signals, which come first
  double explained = 0;
  for (const ReportedEffect& effect : effects) {
    if (absent.empty() || effect.number == 0) break;
    references.push_back(choose_reference(candidates, indices, effect));
    explained += std::pow(references.back().z, 2);
  }
  if (references.empty()) return false;
  const auto by_evidence = [&](int a, int b) {
    return candidates.log_bf[a] < candidates.log_bf[b];
  };
  const Reference& top = *std::max_element(
      references.begin(), references.end(),
      [&](auto& a, auto& b) { return by_evidence(a.variant, b.variant); });

  // The part of the strongest absent variant's z score that the top signal does
  // not explain appears at its other tags, as spurious effects.
  const auto strongest =
      std::max_element(absent.begin(), absent.end(), by_evidence);
  const double unexplained_z = std::sqrt(std::max(
      2 * (candidates.log_bf[*strongest] - candidates.log_bf[top.variant]),
      0.0));
  Vector best_matches(absent.size(), -HUGE_VAL);
  for (Reference& reference : references) {
    reference.error =
        kProxyFittedError *
        std::sqrt(std::max(explained - std::pow(reference.z, 2), 0.0));
    for (std::size_t a = 0; a < absent.size(); ++a) {
      const double z = compute_equivalent_z(candidates, reference, absent[a]);
      best_matches[a] = std::max(
          best_matches[a], compute_proxy_evidence(reference, z).log_match);
    }
  }
  std::vector<Vector> log_weights;
  for (std::size_t l = 0; l < references.size(); ++l) {
    const Reference& reference = references[l];
    const bool is_top = &reference == &top;
    log_weights.push_back(
        compute_log_weights(candidates, absent, reference, best_matches));
    const double r =
        candidates.ld.get_column(top.variant)->r[reference.variant];
    if (!is_top && unexplained_z > kUnexplainedZMargin &&
        reference.z * std::sqrt(1 - r * r) <
            unexplained_z + kUnexplainedZMargin) {
      effects[l].may_be_spurious = true;
      if (candidates.prior[*strongest] > 0) {
        log_weights[l][strongest - absent.begin()] = 0;
      }
    }
  }

  const std::size_t previous_count = indices.size();
  for (std::size_t a = 0; a < absent.size(); ++a) {
    const auto is_plausible = [&](std::size_t l) {
      return l < references.size() &&
             log_weights[l][a] > std::log(kMinAbsentOdds * references[l].alpha);
    };
    bool is_added = false;
    for (std::size_t l = 0; l < effects.size(); ++l)
      is_added |= is_plausible(l);
    if (!is_added) continue;
    const int j = absent[a];
    indices.push_back(j);
    for (std::size_t l = 0; l < effects.size(); ++l) {
      ReportedEffect& effect = effects[l];
      double alpha = 0, log_bf = 0, beta = 0;  // uninformative
      if (is_plausible(l)) {
        const Reference& reference = references[l];
        alpha = std::exp(log_weights[l][a]);
        log_bf = reference.log_bf +
                 std::log(alpha * candidates.prior[reference.variant] /
                          (reference.alpha * candidates.prior[j]));
        beta = candidates.z[j] * candidates.se[j];
      }
      effect.alpha.push_back(alpha);
      effect.log_bfs.push_back(log_bf);
      effect.beta.push_back(beta);
      effect.se.push_back(candidates.se[j]);
    }
  }
  for (std::size_t l = 0; l < references.size(); ++l) {
    Vector& alphas = effects[l].alpha;
    const double total = std::accumulate(alphas.begin(), alphas.end(), 0.0);
    for (double& alpha : alphas) alpha /= total;
  }
  return indices.size() > previous_count;
}

}  // namespace locusbayes
