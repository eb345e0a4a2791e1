// The sum of single effects, from the z scores and LD of one or more studies:
// Wang, Sarkar, Carbonetto and Stephens (2020), JRSS B 82, 1273; Zou and
// colleagues (2022), PLoS Genetics 18, e1010299.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "finemap/bayes_factor.h"
#include "finemap/constants.h"
#include "finemap/prior_variance.h"
#include "ld/ld_source.h"

namespace locusbayes {

struct Imputation;  // missing_samples.cpp
// One variant's correlations, with estimates for the unknown pairs.
struct ImputedColumn {
  Vector r;
  Vector sd;  // 0 for a known pair
};

// One study's statistics, for each variant of a Locus and for the allele that
// `ld` counts. Studies have no samples in common.
struct Study {
  LdSource* ld = nullptr;  // null means R = I, and requires FitMode::kExact
  Vector z, se;
  Vector root_size;  // sqrt(n / max(n)); empty if the sample sizes are equal
  Vector i2;         // heterogeneity in percent, or NaN; as long as `root_size`
  double ancestry_noise = 0;           // the part of `noise` that Fst implies
  std::vector<int> unsigned_variants;  // whose sign in `z` is unknown

  double sample_size = HUGE_VAL;  // the largest, if known

  double nonlinearity = 0;   // the relative error of R b as a prediction of z
  double noise = 0;          // the variance of the LD's error: 1 / panel size
  bool is_noisy = false;     // `noise` far exceeds the panel size's
  std::vector<int> flipped;  // the variants whose sign in `z` was corrected

  // For the effect being updated: the other effects' fitted z scores, and the
  // residual z scores. `imputed_se` is empty unless a residual is imputed.
  Vector other_fitted, residual, imputed_se;
  double missing_inflation = 1;  // of their variance, by the imputation's error
  std::vector<std::shared_ptr<const Imputation>> imputations;  // a cache
  mutable std::map<int, ImputedColumn> imputed_columns;  // see impute_column()

  const Vector& residual_se() const {
    return imputed_se.empty() ? se : imputed_se;
  }

  // The correlation of two variants' z scores over that of their genotypes, if
  // their samples are missing independently.
  double get_overlap(int i, int j) const {
    return root_size.empty() ? 1 : root_size[i] * root_size[j];
  }

  // The variance of a residual z score. The error of R b adds
  // (v + eta^2) * noise, with v = b'R b and eta = R b at the variant.
  double compute_inflation(double v, double eta) const {
    return 1 + noise * (std::max(v, 0.0) + kFittedZNoiseWeight * eta * eta) +
           std::pow(nonlinearity * eta, 2);
  }

  // The variance of the error in eta that a variant's proxies do not share.
  double compute_independent_error(double eta) const {
    return kMinIndependentError +
           eta * eta *
               (nonlinearity * nonlinearity + kIndependentNoiseWeight * noise);
  }
};

struct SignalModel {
  int max_effects;
  bool is_robust;
  EffectPrior prior;
  double scale;  // of the prior's variances, unless they are estimated
};

// The studies share their variants, causal variants and effect sizes.
struct Locus {
  const SignalModel& model;
  const TaskContext& context;
  std::vector<Study> studies;
  Vector log_prior;                // log probabilities; -Inf excludes a variant
  std::vector<char> is_usable;     // false if a variant's LD is unknown
  double max_variance = HUGE_VAL;  // of an estimated prior
  Vector position{};               // empty or NaN if unknown

  int size() const { return static_cast<int>(log_prior.size()); }

  // The factor, at most 1, that multiplies the correlation `r` of i and j.
  double compute_shrinkage(std::size_t study_index, int i, int j,
                           double r) const;

  // Each variant's largest absolute correlation with `variant` in any study.
  Vector compute_max_correlations(int variant) const;
};

// The posterior of one causal variant's identity and effect size.
struct Effect {
  struct StudyTerm {
    Vector b;                  // alpha times the posterior mean, on the z scale
    Vector fitted;             // R b, for every variant of the locus
    double inflation = 1;      // of the residuals' variance, by the LD's error
    Vector imputation_gain{};  // (se / imputed_se)^2; empty if all are 1
    Vector unknown_sd{};       // of `fitted`; empty if every pair is known
  };

  bool is_active = false;
  std::vector<int> variants;  // the candidates, which index `b` and these:
  Vector beta, se;            // pooled estimates, given the other effects
  Vector log_bfs, alpha;
  std::vector<StudyTerm> terms;  // one for each study
  int lead = 0;                  // the variant with the largest alpha
  double variance = 0;
  double log_bf = 0;
  double objective = 0;  // its term, without the products with other effects

  double dot(std::size_t study_index, const Vector& x) const;  // b'x
};

struct Signals {
  std::vector<Effect> effects;
  std::vector<Vector> fitted;  // for each study, the sum over the effects
  bool is_converged = false;
  int max_count;  // no effect is activated once this many are active

  explicit Signals(const Locus& locus);  // with every effect inactive

  int count_effects(double min_log_bf = -HUGE_VAL) const;
  double compute_explained(std::size_t study_index) const;  // b'R b, in total
  // b'R b without `excluded`, as far as its LD error reaches `variant`.
  double compute_local_explained(const Locus& locus, std::size_t study_index,
                                 int variant,
                                 const Effect* excluded = nullptr) const;
  double compute_unknown_variance(std::size_t study_index, int variant) const;
  double compute_objective() const;  // the ELBO, relative to no effect
  void remove_effect(Effect& effect);

  // Starts an effect at `variant`, with the z score b[k] in study k. Returns
  // false if every effect is active.
  bool add_effect(const Locus& locus, int variant, const Vector& b);
};

enum class FitMode {
  kSearch,    // loose tolerances, for comparing fits
  kConverge,  // final tolerances
  kReport,    // one sweep over every variant, which activates no effect
  kExact      // the published algorithm, without approximations
};

struct SingleEffectFit {
  double log_bf;  // of the prior-weighted mean Bayes factor
  double scale;   // of the prior's variances, as given or estimated
};

// Holds working memory, which is reused across effects and loci.
class SignalFitter {
 public:
  // The single-effect regression, which is the whole fit of a locus with one
  // signal. Writes each candidate's `log_bfs` (an input if estimates.beta is
  // null) and posterior probability `alpha`. `bounds` apply to an estimated
  // prior, and `scale` to a fixed one.
  SingleEffectFit fit_single_effect(const EffectEstimates& estimates,
                                    const EffectPrior& prior, double scale,
                                    VarianceBounds bounds, double* log_bfs,
                                    double* alpha, const TaskContext& context);

  // Coordinate ascent: refits each effect to its residuals until convergence.
  void update_signals(Locus& locus, Signals& signals, FitMode mode);
  Signals fit_signals(Locus& locus, FitMode mode);  // starts from no effects

 private:
  double update_effect(Locus& locus, Signals& signals, Effect& effect,
                       FitMode mode);
  void select_candidates(const Locus& locus, Effect& effect, int top_variant,
                         FitMode mode);
  void pool_residuals(const Locus& locus, const Effect& effect);
  void fit_candidates(const Locus& locus, Effect& effect, FitMode mode);
  void cap_unlinked_evidence(const Locus& locus, Effect& effect);
  void update_study_terms(const Locus& locus, Effect& effect);

  PriorVarianceSearch variance_search_;
  Vector pooled_z_, pooled_se_, log_prior_, mean_, second_moment_;
};

// Sets study k's term of `effect` to R b, within the tolerance of `mode`.
void compute_fitted_z(const Locus& locus, std::size_t k, Effect& effect,
                      FitMode mode);

// The `count` usable variants that are most correlated with `variant`, whose
// column is `column`, in descending order.
std::vector<int> find_neighbours(const Locus& locus, const LdColumn& column,
                                 int variant, std::size_t count);

// unknown_pairs.cpp. The result is cached in `study`.
const ImputedColumn& impute_column(const Locus& locus, const Study& study,
                                   int variant);

// Combines the anchor's residual with each residual whose error `variances` is
// larger, and widens its study.imputed_se. `inflation` is the anchor's
// variance.
void discount_uncertain_residuals(const Locus& locus, Study& study,
                                  const Vector& variances, int anchor,
                                  double inflation);

// Adjusts study.residual and sets study.imputed_se, for unequal sample sizes.
void impute_missing_samples(Study& study, const std::vector<char>& is_usable);

}  // namespace locusbayes
