// Compares fits by a marginal likelihood that allows for error in z and in LD.
//
// The ELBO takes both as exact. A variant that is nearly a sum of others then
// loses to its tags, which fit the errors with their further parameters.
#include <cmath>

#include "finemap/safeguards.h"
#include "finemap/sequential_normal.h"

namespace locusbayes {
namespace {

// Given that the leads l are causal, with the z scores b_l, the z scores of
// `variants` have the covariance
//   (1 + noise b'R b) R + sum_l b_l^2 r_l r_l' + D.
// D is diagonal: the errors that do not lie in the column space of R.
double compute_log_density(const Locus& locus, std::size_t k,
                           const Signals& signals,
                           const std::vector<int>& variants) {
  const Study& study = locus.studies[k];
  const auto get_root = [&](int j) {
    return study.root_size.empty() ? 1 : study.root_size[j];
  };
  std::vector<Vector> loadings(variants.size());  // b_l r_l
  Vector errors(variants.size());
  for (const Effect& effect : signals.effects) {
    if (!effect.is_active) continue;
    const double b =
        effect.terms[k].fitted[effect.lead] / get_root(effect.lead);
    const ImputedColumn& column = impute_column(locus, study, effect.lead);
    for (std::size_t a = 0; a < variants.size(); ++a) {
      const double r = column.r[variants[a]];
      loadings[a].push_back(
          b * r * locus.compute_shrinkage(k, variants[a], effect.lead, r));
      errors[a] += std::pow(b * column.sd[variants[a]], 2);
    }
  }
  Vector sds;
  for (const int j : variants) {
    sds.push_back(std::sqrt(study.compute_inflation(
        signals.compute_local_explained(locus, k, j), 0)));
  }
  SequentialNormal normal;
  std::vector<std::size_t> added;
  double log_density = 0;
  for (std::size_t a = 0; a < variants.size(); ++a) {
    const int j = variants[a];
    const auto get_covariance = [&](std::size_t other, double r) {
      return sds[a] * sds[other] * (std::isnan(r) ? 0 : r) +
             short_dot(loadings[a].data(), loadings[other].data(),
                       loadings[a].size());
    };
    Vector covariances;
    for (const std::size_t other : added) {
      covariances.push_back(
          get_covariance(other, study.ld->get_correlation(j, variants[other])));
    }
    const double root = get_root(j), value = study.z[j] / root;
    const double error = errors[a] + 1 / (root * root) - 1 +
                         study.compute_independent_error(signals.fitted[k][j]);
    auto conditional =
        normal.condition(std::move(covariances), get_covariance(a, 1) + error);
    const double variance = std::max(conditional.variance, error);
    log_density -= 0.5 * (std::log(variance) +
                          std::pow(value - conditional.mean, 2) / variance);
    if (conditional.variance < 0.5 * error) continue;  // R is indefinite
    normal.add(std::move(conditional), value);
    added.push_back(a);
  }
  return log_density;
}

void append_distinct(std::vector<int>& variants, int j) {
  if (std::find(variants.begin(), variants.end(), j) == variants.end()) {
    variants.push_back(j);
  }
}

}  // namespace

// Chib's identity: p(z) = p(z | leads) p(leads) / p(leads | z). Given both
// fits' leads, the other variants have one distribution under both fits.
double compute_log_evidence(const Locus& locus, const Signals& signals,
                            const Signals& alternative,
                            const std::vector<int>& extra_variants) {
  std::vector<int> variants;
  double log_evidence = 0;
  for (const Signals* fit : {&signals, &alternative}) {
    for (const Effect& effect : fit->effects) {
      if (effect.is_active) append_distinct(variants, effect.lead);
    }
  }
  for (const int j : extra_variants) append_distinct(variants, j);
  for (const Effect& effect : signals.effects) {
    if (!effect.is_active) continue;
    log_evidence +=
        locus.log_prior[effect.lead] -
        std::log(*std::max_element(effect.alpha.begin(), effect.alpha.end()));
  }
  for (std::size_t k = 0; k < locus.studies.size(); ++k) {
    log_evidence += compute_log_density(locus, k, signals, variants);
  }
  return log_evidence;
}

}  // namespace locusbayes
