// Analyses one locus of a table with its LD: signals, sets and diagnostics.
#pragma once

#include <vector>

#include "finemap/signal_fitter.h"

namespace locusbayes {

// The candidates of a locus: first those of `ld`, in its order, then the rest.
struct LdCandidates {
  LdSource& ld;
  Vector z, se;           // NaN if the data have only Bayes factors
  Vector n;               // infinite if unknown
  Vector effective_size;  // see sample_fraction.h; NaN if all are equal
  Vector sign;  // 1 if the LD counts the effect allele, -1 if not, or NaN
  Vector prior;
  Vector log_bf, pip;  // of the single-signal fit, as are `members` and `lead`
  double critical_z;   // the significance threshold
  Vector frequency{}, i2{};  // of either allele, and in percent; NaN if unknown
  Vector position{};         // NaN if unknown
  std::vector<int> members{};
  int lead = -1;
  bool has_signs = true;
  std::vector<char> has_ld{};  // set by the analysis

  int size() const { return static_cast<int>(z.size()); }

  double get_sample_fraction(int j) const {
    return std::isnan(effective_size[j]) ? 1 : effective_size[j];
  }

  bool is_significant() const {
    return std::any_of(z.begin(), z.end(),
                       [](double x) { return std::fabs(x) > kSignificantZ; });
  }

  // The fraction of the trait's variance that candidate j does not explain.
  double compute_residual_variance(int j) const {
    return 1 / (1 + z[j] * z[j] / (n[j] - 2));
  }

  // The factor that turns a t statistic into sqrt(n - 1) times the variant's
  // correlation with the trait, which is linear in the effects.
  double compute_z_adjustment(int j) const {
    return std::sqrt(compute_residual_variance(j) * (1 + 1 / (n[j] - 2)));
  }
};

struct LdSettings {
  SignalModel model;
  double coverage;
  bool may_be_squared;  // whether the user supplied the correlations
  double min_purity = kMinPurity;
};

// An effect, with a value for each of LdResult::included_indices.
struct ReportedEffect {
  Vector log_bfs, alpha, beta, se;
  double log_bf = 0;
  double variance = 0;
  double purity = 0;
  double threshold = 0;  // the minimum alpha in its set
  int number = 0;        // of its signal, or 0 if it is too weak or a duplicate
  bool is_resolved = false;      // whether it has a set
  bool may_be_spurious = false;  // an absent variant could explain it
  double joint_beta = kNaN, joint_se = kNaN;  // of its lead, given the others
};

// The flags from `second_signal` on are documented in ?finemap_ld.
struct LdSummary {
  double purity = kNaN;  // the minimum over the sets
  int ld_count = 0;      // of the candidates whose LD with the lead is known
  int signal_count = 0;  // of the resolved signals
  int second = -1;       // the strongest candidate given the lead
  bool lacks_signs = false;  // so that only one signal could be fitted
  bool looks_squared = false;
  bool second_signal = false;
  bool ld_mismatch = false;
  bool lead_not_in_ld = false;
  bool signal_not_in_ld = false;
  bool flipped_allele = false;
  bool noisy_ld = false;
  bool not_converged = false;
  bool unresolved_signal = false;
  bool signal_limit = false;
  bool one_signal = false;
};

struct LdResult {
  Vector r_lead, conditional_z;  // for every candidate
  std::vector<int> flipped;
  std::vector<int> included_indices;    // the candidates that were fitted
  std::vector<ReportedEffect> effects;  // in order of `number`, with 0 last
  LdSummary summary;
};

LdResult analyse_with_ld(LdCandidates& candidates, const LdSettings& settings,
                         const TaskContext& context);

// ancestry.cpp. The variance that a difference in ancestry adds to the error of
// a correlation; see Study::noise.
double estimate_ancestry_noise(const LdCandidates& candidates);

// -1 if study.z[j] is for the other allele than the data's z score, and else 1.
double get_fitted_sign(const LdCandidates& candidates, const Study& study,
                       int j);

// absent_variants.cpp. Returns whether any variant was added to a signal.
bool add_absent_variants(const LdCandidates& candidates, LdResult& result);

// joint_effects.cpp. `study` is null if the fit did not use the LD.
void estimate_joint_effects(const LdCandidates& candidates, const Study* study,
                            LdResult& result);

// ld_diagnostics.cpp, which documents each.
void correlate_with_lead(LdCandidates& candidates, LdResult& result);
bool is_ld_squared(const LdCandidates& candidates);
bool are_signs_consistent(LdCandidates& candidates, bool is_robust);
bool has_ld_mismatch(const Locus& locus, const Signals& signals,
                     double critical_z);
bool has_further_signal(const Locus& locus, const Signals& signals,
                        double critical_z);
void condition_on_lead(const LdCandidates& candidates, double noise,
                       bool flags_mismatch, LdResult& result);

// purity.cpp. The minimum absolute correlation among the 200 members with the
// largest `weights`, and between the first and the rest; NaN if a pair is
// unknown. The search stops at a value below `cutoff`.
double compute_purity(const LdCandidates& candidates, std::vector<int> members,
                      const Vector& weights, double cutoff,
                      const TaskContext& context);

// Numbers and sorts the effects whose credible sets are distinct: first those
// that are pure, and then those that are strong but unresolved.
void assign_signals(const LdCandidates& candidates, const LdSettings& settings,
                    const TaskContext& context, LdResult& result);

}  // namespace locusbayes
