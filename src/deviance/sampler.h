// Draws from one model's posterior, by independent proposals or a random walk.
#pragma once

#include <optional>

#include "base/workers.h"
#include "deviance/proposal.h"
#include "deviance/random.h"
#include "deviance/summary.h"
#include "model/model.h"

namespace locusbayes {

// Every proposal of an independence Metropolis-Hastings run, drawn in advance.
//
// Proposals do not depend on the chain, so they are evaluated in batches, and
// a model that differs in a few samples can reuse them with other weights.
//
// They are first thinned by rejection (Tierney's rejection chain): one whose
// weight is below a threshold is retained with probability weight / threshold.
// Retained proposals are independent, with the weight max(weight, threshold).
class ProposalPool {
 public:
  // `posterior` is standardised, and outlives the pool.
  ProposalPool(const Posterior& posterior, Proposal proposal,
               const RunPlan& plan, Workers& workers);

  // Each chain owns consecutive slots: its start, its warm-up, then its draws.
  std::size_t slots_per_chain() const { return slots_per_chain_; }
  std::size_t warm_up() const { return slots_per_chain_ - plan_.length; }

  const TiledMatrix& points() const { return points_; }
  const Vector& log_likelihoods() const { return log_likelihoods_; }
  const Vector& log_weights() const { return log_weights_; }
  // An extra uniform for each slot, from which to propose one more coefficient.
  const Vector& auxiliary_uniforms() const { return auxiliary_uniforms_; }
  double efficiency() const { return efficiency_; }

  // The efficiency of other weights on the same slots, excluding warm-up.
  double compute_efficiency(const Vector& log_weights) const;

  double log_weight(const Vector& point, double log_density) const {
    return std::max(log_density - proposal_.log_density(point), log_threshold_);
  }

  bool accepts(std::size_t slot, double log_weight_ratio) const {
    return log_uniforms_[slot] < log_weight_ratio;
  }

  // Runs every chain under these weights; returns the slot of each draw.
  Indices run_chains(const Vector& log_weights) const;

 private:
  void tune(const TaskContext& context);
  void fill_chain(std::size_t chain, Workers& workers);

  const Posterior& posterior_;
  RunPlan plan_;
  std::size_t slots_per_chain_;
  Proposal proposal_;
  double log_threshold_ = 0;
  double efficiency_ = 0;
  TiledMatrix points_;
  Vector log_likelihoods_;
  Vector log_weights_;
  Vector log_uniforms_;
  Vector auxiliary_uniforms_;
};

// In the order that R/deviance-sampling.R names them.
enum class SamplingMethod {
  kCarriers,
  kIndependence,
  kMixed,
  kRandomWalk,
  kFormula,
  kExact
};

struct Draws {
  SamplingMethod route;
  Vector deviances;    // chain after chain
  TiledMatrix points;  // likewise, if requested, in the sampler's coordinates
};

// Draws from one model's posterior.
class Sampler {
 public:
  // `at_mode` is standardised at its mode. Without `random_walk_only`, this
  // draws the independent proposals, which dominates the run time.
  Sampler(const Posterior& at_mode, const RunPlan& plan, bool random_walk_only,
          Workers& workers);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  Draws draw(bool keep_points, Workers& workers) const;

  // Draws, writes coefficient j of every draw to `coefficients[j]`, and
  // concurrently sets `summary` to that of the deviances.
  Draws draw_coefficients(const std::vector<double*>& coefficients,
                          const Summariser& summariser, Summary& summary,
                          Workers& workers) const;

  const Posterior& posterior() const { return posterior_; }
  const ProposalPool& pool() const { return pool_.value(); }

 private:
  SamplingMethod choose_method() const;
  void run_walk(std::size_t chain, Draws& draws, Workers& workers) const;

  RunPlan plan_;
  Posterior posterior_;
  std::optional<ProposalPool> pool_;
};

}  // namespace locusbayes
