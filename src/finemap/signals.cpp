// The algebra of a sum of effects: fitted z scores and the objective.
#include <cmath>

#include "base/products.h"
#include "finemap/signal_fitter.h"

namespace locusbayes {

Vector Locus::compute_max_correlations(int variant) const {
  Vector result(size());
  for (const Study& study : studies) {
    const auto column = study.ld->get_column(variant);
    for (std::size_t j = 0; j < result.size(); ++j) {
      result[j] = std::max(result[j], std::fabs(column->r[j]));
    }
  }
  return result;
}

std::vector<int> find_neighbours(const Locus& locus, const LdColumn& column,
                                 int variant, std::size_t count) {
  const Vector& r = column.r;
  std::vector<int> neighbours;
  double min_r = 0;
  for (int i = 0; i < locus.size(); ++i) {
    if (std::fabs(r[i]) <= min_r || i == variant || locus.is_usable[i] == 0) {
      continue;
    }
    const auto weaker =
        std::find_if(neighbours.begin(), neighbours.end(),
                     [&](int k) { return std::fabs(r[k]) < std::fabs(r[i]); });
    neighbours.insert(weaker, i);
    if (neighbours.size() > count) {
      neighbours.pop_back();
      min_r = std::fabs(r[neighbours.back()]);
    }
  }
  return neighbours;
}

double Effect::dot(std::size_t study_index, const Vector& x) const {
  const Vector& b = terms[study_index].b;
  double sum = 0;
  const Vector& gain = terms[study_index].imputation_gain;
  for (std::size_t i = 0; i < b.size(); ++i) {
    sum += (gain.empty() ? b[i] : b[i] * gain[i]) * x[variants[i]];
  }
  return sum;
}

Signals::Signals(const Locus& locus)
    : effects(std::min(locus.model.max_effects, locus.size())),
      fitted(locus.studies.size(), Vector(locus.size())),
      max_count(locus.model.max_effects) {}

int Signals::count_effects(double min_log_bf) const {
  return static_cast<int>(
      std::count_if(effects.begin(), effects.end(), [&](const Effect& effect) {
        return effect.is_active && effect.log_bf > min_log_bf;
      }));
}

double Signals::compute_explained(std::size_t study_index) const {
  double sum = 0;
  for (const Effect& effect : effects) {
    if (effect.is_active) sum += effect.dot(study_index, fitted[study_index]);
  }
  return sum;
}

// Between distant variants the true r has a small prior variance, so a weak
// correlation in a panel is mostly sampling noise.
double Locus::compute_shrinkage(std::size_t study_index, int i, int j,
                                double r) const {
  const Study& study = studies[study_index];
  const double error = study.ld->error_variance();
  if (position.empty() || !(error > 0)) return 1;
  const double distance = std::fabs(position[i] - position[j]);
  if (!(distance > kMaxLdDistance && std::fabs(r) < kMaxDistantCorrelation))
    return 1;
  const double variance = kR2DecayDistance / distance + study.ancestry_noise;
  return variance / (variance + error);
}

// A shrunk correlation has the posterior variance of the panel's sampling
// noise. Any further error is a fraction of the true LD, which is near 0 there.
double Signals::compute_local_explained(const Locus& locus,
                                        std::size_t study_index, int variant,
                                        const Effect* excluded) const {
  const Study& study = locus.studies[study_index];
  if (study.noise == 0) return 0;
  double sum = 0;
  for (const Effect& effect : effects) {
    if (!effect.is_active || &effect == excluded) continue;
    const double shrinkage =
        locus.compute_shrinkage(study_index, variant, effect.lead,
                                study.ld->get_column(effect.lead)->r[variant]);
    const double weight =
        shrinkage < 1
            ? std::min(shrinkage * study.ld->error_variance() / study.noise,
                       1.0)
            : 1;
    double explained = effect.dot(study_index, fitted[study_index]);
    if (excluded != nullptr && excluded->is_active) {
      explained -= effect.dot(study_index, excluded->terms[study_index].fitted);
    }
    sum += weight * explained;
  }
  return sum;
}

// The variance of a fitted z score that is due to unknown pairs.
double Signals::compute_unknown_variance(std::size_t study_index,
                                         int variant) const {
  double sum = 0;
  for (const Effect& effect : effects) {
    if (!effect.is_active) continue;
    const Vector& sd = effect.terms[study_index].unknown_sd;
    if (!sd.empty()) sum += sd[variant] * sd[variant];
  }
  return sum;
}

// With the residuals r_l at effect l's last update, and sums over the studies,
//   ELBO = sum_l [log BF_l + b_l'(z - r_l)] - sum_{l < m} b_l'R b_m.
double Signals::compute_objective() const {
  double sum = 0;
  for (const Effect& effect : effects) {
    sum += effect.objective;
    for (std::size_t k = 0; k < effect.terms.size(); ++k) {
      sum -= 0.5 *
             (effect.dot(k, fitted[k]) - effect.dot(k, effect.terms[k].fitted));
    }
  }
  return sum;
}

void Signals::remove_effect(Effect& effect) {
  for (std::size_t k = 0; k < effect.terms.size(); ++k) {
    const Vector& term = effect.terms[k].fitted;
    add_multiple(fitted[k].data(), -1, term.data(), term.size());
  }
  effect = Effect();
}

bool Signals::add_effect(const Locus& locus, int variant, const Vector& b) {
  const auto effect = std::find_if_not(effects.begin(), effects.end(),
                                       std::mem_fn(&Effect::is_active));
  if (effect == effects.end()) return false;
  effect->is_active = true;
  effect->lead = variant;
  effect->variants = {variant};
  max_count = std::max(max_count, count_effects());
  for (std::size_t k = 0; k < b.size(); ++k) {
    effect->terms.push_back({{b[k]}, {}});
    compute_fitted_z(locus, k, *effect, FitMode::kSearch);
    const Vector& term = effect->terms[k].fitted;
    add_multiple(fitted[k].data(), 1, term.data(), term.size());
  }
  return true;
}

// The column of a variant j with a small weight is approximated by r_j times
// the lead's. By the Cauchy-Schwarz inequality, the error in a fitted z score
// is at most |b_j| sqrt(1 - r_j^2).
void compute_fitted_z(const Locus& locus, std::size_t k, Effect& effect,
                      FitMode mode) {
  constexpr double kMinCachedWeight = 1e-3, kMinWeight = 1e-14;
  const double tolerance =
      kSweepLimits[static_cast<int>(mode)].max_column_error;
  LdSource* const ld = locus.studies[k].ld;
  const Vector& root_size = locus.studies[k].root_size;
  const Vector& weights = effect.terms[k].b;
  Vector& fitted = effect.terms[k].fitted;
  fitted.assign(locus.size(), 0);
  if (ld == nullptr) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      fitted[effect.variants[i]] = weights[i];
    }
    return;
  }
  const auto lead = ld->get_column(effect.lead);
  // The published algorithm takes the pairs that a sparse matrix omits as 0.
  const double bound = ld->unknown_bound();
  Vector& unknown_sd = effect.terms[k].unknown_sd;
  unknown_sd.clear();
  const auto add_column = [&](const LdColumn& column, double b, double r) {
    add_multiple(fitted.data(), b, column.r.data(), fitted.size());
    if (bound < 1 && !locus.model.is_robust) return;
    const double max_sd = bound / kBoundInSds;
    const double sd = std::sqrt(1 - r * r) / kBoundInSds;
    const ImputedColumn* imputed = nullptr;
    for (const int j : column.unknown) {
      if (locus.is_usable[j] == 0) continue;
      if (imputed == nullptr) {
        imputed = &impute_column(locus, locus.studies[k], effect.lead);
        unknown_sd.resize(fitted.size());
      }
      fitted[j] += b * std::clamp(r * imputed->r[j], -bound, bound);
      unknown_sd[j] += std::fabs(b) * std::min(imputed->sd[j] + sd, max_sd);
    }
  };
  double lead_weight = 0;
  std::vector<int> uncached;
  Vector uncached_weights;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const int j = effect.variants[i];
    const double b = root_size.empty() ? weights[i] : weights[i] / root_size[j];
    const double r = lead->r[j];
    if (tolerance > 0 && b * b * (1 - r * r) <= tolerance * tolerance) {
      lead_weight += b * r;
    } else if (std::fabs(b) > kMinCachedWeight) {
      locus.context.check_cancelled();
      add_column(*ld->get_column(j), b, r);
    } else if (std::fabs(b) > kMinWeight) {
      uncached.push_back(j);
      uncached_weights.push_back(b);
    }
  }
  add_column(*lead, lead_weight, 1);
  if (!uncached.empty()) {
    ld->add_product(uncached, uncached_weights, fitted.data(), locus.context);
  }
  for (int j = 0; !locus.position.empty() && j < locus.size(); ++j) {
    fitted[j] *= locus.compute_shrinkage(k, j, effect.lead, lead->r[j]);
  }
  // A z score is proportional to the square root of its sample size.
  for (std::size_t j = 0; j < root_size.size(); ++j) fitted[j] *= root_size[j];
}

}  // namespace locusbayes
