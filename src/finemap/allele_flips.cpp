// Finds z scores whose sign is inconsistent with the LD.
#include <cmath>
#include <utility>

#include "finemap/kernels.h"
#include "finemap/safeguards.h"
#include "finemap/sequential_normal.h"

namespace locusbayes {
namespace {

struct SignTest {
  int variant;
  std::vector<int> neighbours;
  std::vector<int> opposed;  // the neighbours that are flipped if it is not
  double log_ratio = 0;      // the likelihood ratio in favour of a flip
};

// The log likelihood of the neighbours' z scores, given that the variant's is
// `z`. Each is predicted from those before it, and may itself be flipped. Other
// signals add to the error, which has Student's distribution with 3 df.
double compute_neighbour_likelihood(const Locus& locus, double z, double top_z,
                                    SignTest& test) {
  const Study& study = locus.studies[0];
  const double inflation =
      1 + (kFlipSignalFraction + study.noise) * top_z * top_z;
  const auto get_root = [&](int j) {
    return study.root_size.empty() ? 1 : study.root_size[j];
  };
  SequentialNormal normal;
  std::vector<int> added;
  const auto condition = [&](int j) {
    Vector covariances;
    for (const int k : added) {
      const double r = study.ld->get_correlation(j, k);
      covariances.push_back(std::isnan(r) ? 0 : inflation * r);
    }
    const double error = 1 / std::pow(get_root(j), 2) - 1 +
                         study.compute_independent_error(study.z[j]);
    return normal.condition(std::move(covariances),
                            inflation * (1 + kFlipRidge) + error);
  };
  normal.add(condition(test.variant), z / get_root(test.variant));
  added.push_back(test.variant);
  test.opposed.clear();
  double log_likelihood = 0;
  for (const int j : test.neighbours) {
    auto conditional = condition(j);
    if (conditional.variance < 0.5 * kFlipRidge * inflation) continue;
    const auto compute_log_density = [&](double value) {
      return -2 * std::log1p(std::pow(value - conditional.mean, 2) /
                             (3 * conditional.variance));
    };
    const double value = study.z[j] / get_root(j);
    const double kept = compute_log_density(value);
    const double reversed = compute_log_density(-value) + kFlipLogPrior;
    log_likelihood += std::max(kept, reversed);
    if (reversed > kept) test.opposed.push_back(j);
    normal.add(std::move(conditional), reversed > kept ? -value : value);
    added.push_back(j);
  }
  return log_likelihood;
}

SignTest test_sign(const Locus& locus, int j, double top_z) {
  constexpr std::size_t kNeighbourCount = 8;
  const Study& study = locus.studies[0];
  SignTest test{
      j,
      find_neighbours(locus, *study.ld->get_column(j), j, kNeighbourCount),
      {}};
  test.log_ratio =
      compute_neighbour_likelihood(locus, -study.z[j], top_z, test);
  test.log_ratio -=
      compute_neighbour_likelihood(locus, study.z[j], top_z, test);
  return test;
}

// The most probable of the lead's proxies whose sign opposes it, or the lead.
int find_opposed_proxy(const Study& study, const Effect& effect) {
  const auto column = study.ld->get_column(effect.lead);
  int proxy = effect.lead;
  double max_alpha = 0.001;
  for (std::size_t i = 0; i < effect.variants.size(); ++i) {
    const int j = effect.variants[i];
    const double r = column->r[j];
    if (effect.alpha[i] > max_alpha && r * r > kProxyR2 &&
        r * study.z[j] * study.z[effect.lead] < 0) {
      max_alpha = effect.alpha[i];
      proxy = j;
    }
  }
  return proxy;
}

// Tests each lead and the variants that oppose it, in descending order of the
// evidence for a flip.
std::vector<SignTest> test_signs(const Locus& locus, const Signals& signals) {
  const Study& study = locus.studies[0];
  const double top_z = study.z[find_top_variant(study.z, locus.log_prior)];
  std::vector<int> seen = study.flipped;
  std::vector<SignTest> tests;
  const auto add_test = [&](int j) {
    if (std::find(seen.begin(), seen.end(), j) != seen.end()) return false;
    seen.push_back(j);
    tests.push_back(test_sign(locus, j, top_z));
    return true;
  };
  for (const Effect& effect : signals.effects) {
    if (!effect.is_active) continue;
    if (add_test(effect.lead)) {
      const std::vector<int> opposed = tests.back().opposed;
      for (const int j : opposed) add_test(j);
    }
    add_test(find_opposed_proxy(study, effect));
  }
  std::stable_sort(tests.begin(), tests.end(),
                   [](auto& a, auto& b) { return a.log_ratio > b.log_ratio; });
  return tests;
}

}  // namespace

void infer_unknown_signs(SignalFitter& fitter, Locus& locus) {
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    Study& study = locus.studies[k];
    if (study.unsigned_variants.empty()) continue;
    const Vector log_prior = locus.log_prior;
    for (const int j : study.unsigned_variants) locus.log_prior[j] = -HUGE_VAL;
    const Signals signals = fitter.fit_signals(locus, FitMode::kSearch);
    locus.log_prior = log_prior;
    for (const int j : study.unsigned_variants) {
      if (signals.fitted[k][j] * study.z[j] < 0) study.z[j] *= -1;
    }
  }
}

// With LD from another population, a proxy's sign can differ without a flip.
bool revert_doubtful_flips(Locus& locus) {
  Study& study = locus.studies[0];
  const double top_z = study.z[find_top_variant(study.z, locus.log_prior)];
  std::vector<int> kept;
  for (const int j : study.flipped) {
    if (test_sign(locus, j, top_z).log_ratio < -kDecisiveFlipLogRatio) {
      kept.push_back(j);
    } else {
      study.z[j] *= -1;
    }
  }
  study.flipped.swap(kept);
  return kept.size() > study.flipped.size();
}

// Close proxies decide a sign by themselves. Without them a flip resembles a
// causal variant, and the two fits of the whole locus are compared.
bool correct_allele_flip(SignalFitter& fitter, Locus& locus, Signals& signals) {
  constexpr std::size_t kMaxFlips = 20;
  Study& study = locus.studies[0];
  if (study.flipped.size() >= kMaxFlips) return false;
  int selected = -1;
  double best_gain = -kFlipLogPrior;
  Signals best(locus);
  for (const SignTest& test : test_signs(locus, signals)) {
    const bool is_decisive = test.log_ratio > kDecisiveFlipLogRatio;
    if (!is_decisive &&
        (test.log_ratio < kMinFlipLogRatio || signals.count_effects() < 2)) {
      break;
    }
    std::vector<int> variants = test.neighbours;
    variants.push_back(test.variant);
    double& z = study.z[test.variant];
    z = -z;
    Signals trial = fitter.fit_signals(locus, FitMode::kSearch);
    double gain = compute_log_evidence(locus, trial, signals, variants);
    z = -z;
    gain -= compute_log_evidence(locus, signals, trial, variants);
    if (!is_decisive && !(gain > best_gain)) continue;
    selected = test.variant;
    best_gain = gain;
    best = std::move(trial);
    if (is_decisive) break;
  }
  if (selected < 0) return false;
  study.z[selected] *= -1;
  study.flipped.push_back(selected);
  signals = std::move(best);
  return true;
}

}  // namespace locusbayes
