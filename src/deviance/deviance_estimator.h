// Estimates the posterior distribution of a deviance difference: by formula if
// its estimated error is within tolerance, and otherwise by sampling.
#pragma once

#include <map>

#include "deviance/deviance_formula.h"
#include "evidence/association_tester.h"

namespace locusbayes {

struct DevianceSettings {
  RunPlan plan;  // may have no draws
  int threads;
  bool random_walk_only;
  bool keep_draws;
  std::vector<NormalPrior> column_priors;  // of the draws, for TestColumns
  std::optional<Summariser> summariser;    // empty if the plan has no draws
};

// Thread-safe. `tester` must outlive it.
class DevianceEstimator {
 public:
  DevianceEstimator(const AssociationTester& tester, DevianceSettings settings);

  // Whether most rows need no draws.
  bool is_fast() const { return !settings_.summariser || allows_formula(); }

  // Completes a row whose `test` is that of `columns`.
  void estimate(const TestColumns& columns, Comparison& row,
                Workers& workers) const;

  // For a second model of at least the null model's rank, which need not extend
  // it. Throws FitFailure.
  void estimate_unnested(const NullModel& second, Comparison& row,
                         Workers& workers) const;

 private:
  struct BaselineDraws {
    BaselineDraws(const Model& model, const RunPlan& plan,
                  bool random_walk_only, Workers& workers)
        : sampler(model.posterior, plan, random_walk_only, workers),
          deviances(sampler.draw(false, workers).deviances) {}
    Sampler sampler;
    Vector deviances;
  };

  bool allows_formula() const;
  bool try_formula(const FormulaCandidate& candidate, Comparison& row) const;

  void estimate_linear(const LinearFit& first, const LinearFit& second,
                       Comparison& row, const TaskContext& context) const;
  void estimate_logistic(const TestColumns& columns, Comparison& row,
                         Workers& workers) const;
  bool sample_carriers(const TestColumns& columns, Comparison& row,
                       const Workers& workers) const;
  void sample_models(const Model& first, const Model& second,
                     bool shares_baseline, Comparison& row,
                     Workers& workers) const;
  const BaselineDraws& get_baseline_draws(const Model& baseline,
                                          const Workers& workers) const;
  RunPlan get_plan(Side side) const;
  void summarise_draws(Comparison& row, const TaskContext& context) const;

  const NullModel& null_;
  const TestSettings& test_settings_;
  DevianceSettings settings_;
  bool has_priors_;
  mutable std::mutex formula_mutex_;
  mutable std::map<std::array<double, 3>, DevianceFormula> formulas_;
  // The two sides of a difference must be independent, so each has proposals.
  Lazy<BaselineDraws> baseline_draws_;
  Lazy<Sampler> carrier_sampler_;
};

}  // namespace locusbayes
