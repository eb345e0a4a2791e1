#include "deviance/sampler.h"

#include "base/products.h"
#include "deviance/constants.h"
#include "model/likelihood.h"

namespace locusbayes {
namespace {

// A point with twice the standard deviation of a standardised posterior.
Vector draw_dispersed_start(std::size_t dimension, Random& random) {
  Vector point = make_origin(dimension);
  for (std::size_t j = 0; j < dimension; ++j) point[j] = 2 * random.normal();
  return point;
}

// One random-walk Metropolis chain on a standardised posterior.
class RandomWalk {
 public:
  // Starts from a dispersed point, and tunes the step length during warm-up.
  RandomWalk(const Posterior& posterior, const RunPlan& plan, std::size_t chain,
             const TaskContext& context)
      : posterior_(posterior),
        random_(plan, Purpose::kWalk, chain),
        acceptance_uniform_(2 * random_.uniform() - 1),
        trial_(draw_dispersed_start(posterior.dimension(), random_)) {
    set_state(trial_, locusbayes::log_likelihood(posterior.samples, trial_));

    // The mixing time is proportional to the dimension. The initial step
    // length is nearly optimal, so the adaptation rate is low.
    const std::size_t warm_up = 100 + 30 * posterior.dimension();
    for (std::size_t i = 0; i < warm_up; ++i) {
      context.check_cancelled();
      step_length_ *=
          std::exp((step() - kWalkAcceptanceRate) / (40 + 0.25 * i));
    }
  }

  // Returns whether the proposal was accepted.
  bool step() {
    // Steps of nearly constant length mix faster than normal increments.
    const std::size_t dimension = posterior_.dimension();
    double squared_length = 0;
    for (std::size_t j = 0; j < dimension; ++j) {
      trial_[j] = random_.normal();
      squared_length += trial_[j] * trial_[j];
    }
    const double length = step_length_ * (0.75 + 0.5 * random_.uniform());
    const double scale = dimension > 0 ? length / std::sqrt(squared_length) : 0;
    for (std::size_t j = 0; j < dimension; ++j) {
      trial_[j] = point_[j] + scale * trial_[j];
    }
    const double trial_likelihood =
        locusbayes::log_likelihood(posterior_.samples, trial_);
    const double trial_density =
        trial_likelihood + posterior_.log_prior(trial_);
    acceptance_uniform_ += 0.25 + 0.1 * random_.uniform();
    if (acceptance_uniform_ > 1) acceptance_uniform_ -= 2;
    const double ratio = std::exp(trial_density - log_density_);
    if (!(std::abs(acceptance_uniform_) < ratio)) return false;
    acceptance_uniform_ /= ratio;
    point_.swap(trial_);
    log_likelihood_ = trial_likelihood;
    log_density_ = trial_density;
    return true;
  }

  void set_state(const Vector& point, double log_likelihood) {
    point_ = point;
    log_likelihood_ = log_likelihood;
    log_density_ = log_likelihood + posterior_.log_prior(point);
  }

  const Vector& point() const { return point_; }
  double log_likelihood() const { return log_likelihood_; }
  double log_density() const { return log_density_; }

 private:
  const Posterior& posterior_;
  Random random_;
  double step_length_ = kWalkStepLength;
  // Its absolute value is the uniform that decides acceptance. Updating it
  // non-reversibly (Neal 2020) mixes the deviance about 20% faster.
  double acceptance_uniform_;
  Vector point_;
  Vector trial_;
  double log_likelihood_ = 0;
  double log_density_ = 0;
};

// Yields proposals one at a time, and evaluates them one tile at a time.
class ProposalStream {
 public:
  ProposalStream(const Posterior& posterior, const Proposal& proposal,
                 Random& random, const TaskContext& context)
      : posterior_(posterior),
        proposal_(proposal),
        random_(random),
        context_(context),
        tile_(kTileRows, posterior.dimension() + 1),
        points_(kTileRows, make_origin(posterior.dimension())) {}

  void advance() {
    if (++current_ < kTileRows) return;
    context_.check_cancelled();
    for (std::size_t i = 0; i < kTileRows; ++i) {
      proposal_.draw(random_, points_[i]);
      tile_.set_row(i, points_[i]);
    }
    log_likelihoods(posterior_.samples, tile_.row(0), log_likelihoods_);
    current_ = 0;
  }

  const Vector& point() const { return points_[current_]; }
  double log_likelihood() const { return log_likelihoods_[current_]; }
  double log_weight() const {
    return log_likelihood() + posterior_.log_prior(point()) -
           proposal_.log_density(point());
  }

 private:
  const Posterior& posterior_;
  const Proposal& proposal_;
  Random& random_;
  const TaskContext& context_;
  TiledMatrix tile_;
  std::vector<Vector> points_;
  double log_likelihoods_[kTileRows] = {};
  std::size_t current_ = kTileRows;
};

}  // namespace

ProposalPool::ProposalPool(const Posterior& posterior, Proposal proposal,
                           const RunPlan& plan, Workers& workers)
    : posterior_(posterior),
      plan_(plan),
      slots_per_chain_(round_up_to_tiles(plan.length + kMinWarmUpDraws)),
      proposal_(std::move(proposal)),
      points_(plan.chains * slots_per_chain_, posterior.dimension() + 1),
      log_likelihoods_(points_.rows()),
      log_weights_(points_.rows()),
      log_uniforms_(points_.rows()),
      auxiliary_uniforms_(points_.rows()) {
  tune(workers.context());
  workers.for_each(plan.chains,
                   [&](std::size_t chain) { fill_chain(chain, workers); });
  efficiency_ = compute_efficiency(log_weights_);
}

void ProposalPool::tune(const TaskContext& context) {
  Random random(plan_, Purpose::kPilot, 0);
  const auto draw_pilot_weights = [&] {
    ProposalStream stream(posterior_, proposal_, random, context);
    Vector log_weights(kPilotDraws);
    for (double& log_weight : log_weights) {
      stream.advance();
      log_weight = stream.log_weight();
      if (!std::isfinite(log_weight)) throw FitFailure();
    }
    return log_weights;
  };
  // The t component gains weight as the pilot efficiency decreases.
  proposal_.set_heavy_fraction(kMinHeavyFraction);
  Vector log_weights = draw_pilot_weights();
  const double heavy_fraction =
      (1 - compute_weight_efficiency(log_weights)) / 2;
  if (heavy_fraction > 2 * kMinHeavyFraction) {
    proposal_.set_heavy_fraction(std::min(heavy_fraction, kMaxHeavyFraction));
    log_weights = draw_pilot_weights();
  }
  std::sort(log_weights.begin(), log_weights.end());
  log_threshold_ =
      log_weights[static_cast<std::size_t>(kRejectionQuantile * kPilotDraws)];
}

void ProposalPool::fill_chain(std::size_t chain, Workers& workers) {
  Random random(plan_, Purpose::kProposals, chain);
  std::size_t slot = chain * slots_per_chain_;
  const auto fill_slot = [&](const Vector& point, double log_likelihood,
                             double log_weight) {
    points_.set_row(slot, point);
    log_likelihoods_[slot] = log_likelihood;
    log_weights_[slot] = log_weight;
    log_uniforms_[slot] = random.log_uniform();
    auxiliary_uniforms_[slot] = random.uniform();
    if (++slot % kTileRows == 0) workers.advance(kTileRows);
  };

  const Vector start = draw_dispersed_start(posterior_.dimension(), random);
  const double at_start = log_likelihood(posterior_.samples, start);
  fill_slot(start, at_start,
            log_weight(start, at_start + posterior_.log_prior(start)));

  ProposalStream stream(posterior_, proposal_, random, workers.context());
  while (slot < (chain + 1) * slots_per_chain_) {
    stream.advance();
    const double log_weight = stream.log_weight();
    if (random.log_uniform() < log_weight - log_threshold_) {
      fill_slot(stream.point(), stream.log_likelihood(),
                std::max(log_weight, log_threshold_));
    }
  }
}

double ProposalPool::compute_efficiency(const Vector& log_weights) const {
  Vector retained_weights;
  retained_weights.reserve(plan_.draws());
  for (std::size_t chain = 1; chain <= plan_.chains; ++chain) {
    const auto end = log_weights.begin() + chain * slots_per_chain_;
    retained_weights.insert(retained_weights.end(), end - plan_.length, end);
  }
  return compute_weight_efficiency(retained_weights);
}

Indices ProposalPool::run_chains(const Vector& log_weights) const {
  Indices selected_slots;
  selected_slots.reserve(plan_.draws());
  for (std::size_t chain = 0; chain < plan_.chains; ++chain) {
    const std::size_t first = chain * slots_per_chain_;
    std::size_t current = first;
    for (std::size_t slot = first; slot < first + slots_per_chain_; ++slot) {
      if (accepts(slot, log_weights[slot] - log_weights[current]))
        current = slot;
      if (slot >= first + warm_up()) selected_slots.push_back(current);
    }
  }
  return selected_slots;
}

Sampler::Sampler(const Posterior& at_mode, const RunPlan& plan,
                 bool random_walk_only, Workers& workers)
    : plan_(plan),
      posterior_(random_walk_only ? at_mode
                                  : standardise_by_closest_normal(
                                        at_mode, workers.context())) {
  if (random_walk_only) return;
  Proposal proposal(at_mode.dimension(),
                    isolate_skewed_axes(posterior_, workers.context()));
  pool_.emplace(posterior_, std::move(proposal), plan, workers);
}

SamplingMethod Sampler::choose_method() const {
  if (!pool_) return SamplingMethod::kRandomWalk;
  return pool_->efficiency() >= kMinIndependenceEfficiency
             ? SamplingMethod::kIndependence
             : SamplingMethod::kMixed;
}

// With a pool, each iteration is an independent proposal and several steps.
void Sampler::run_walk(std::size_t chain, Draws& draws,
                       Workers& workers) const {
  RandomWalk walk(posterior_, plan_, chain, workers.context());
  const auto record = [&](std::size_t iteration) {
    const std::size_t index = chain * plan_.length + iteration;
    draws.deviances[index] = -2 * walk.log_likelihood();
    if (draws.points.rows() > 0) draws.points.set_row(index, walk.point());
  };
  if (!pool_) {
    for (std::size_t i = 0; i < plan_.length; ++i) {
      // Batched, because threads contend for the progress counter.
      if (i % kTileRows == 0) workers.advance(kTileRows);
      walk.step();
      record(i);
    }
    return;
  }
  const ProposalPool& pool = *pool_;
  for (std::size_t i = 1; i < pool.slots_per_chain(); ++i) {
    workers.context().check_cancelled();
    const std::size_t slot = chain * pool.slots_per_chain() + i;
    const double current = pool.log_weight(walk.point(), walk.log_density());
    if (pool.accepts(slot, pool.log_weights()[slot] - current)) {
      walk.set_state(pool.points().copy_row(slot),
                     pool.log_likelihoods()[slot]);
    }
    for (int step = 0; step < kWalkStepsPerProposal; ++step) walk.step();
    if (i >= pool.warm_up()) record(i - pool.warm_up());
  }
}

Draws Sampler::draw(bool keep_points, Workers& workers) const {
  Draws draws{
      choose_method(), Vector(plan_.draws()),
      TiledMatrix(keep_points ? plan_.draws() : 0, posterior_.dimension() + 1)};
  if (draws.route == SamplingMethod::kIndependence) {
    const Indices slots = pool_->run_chains(pool_->log_weights());
    for (std::size_t i = 0; i < slots.size(); ++i) {
      draws.deviances[i] = -2 * pool_->log_likelihoods()[slots[i]];
      if (keep_points) draws.points.copy_row_from(pool_->points(), slots[i], i);
    }
  } else {
    workers.for_each(plan_.chains, [&](std::size_t chain) {
      run_walk(chain, draws, workers);
    });
  }
  return draws;
}

Draws Sampler::draw_coefficients(const std::vector<double*>& coefficients,
                                 const Summariser& summariser, Summary& summary,
                                 Workers& workers) const {
  constexpr std::size_t kBlockDraws = 16 * kTileRows;
  Draws draws = draw(true, workers);
  const std::size_t block_count =
      coefficients.empty() ? 0 : (plan_.draws() - 1) / kBlockDraws + 1;
  workers.for_each(block_count + 1, [&](std::size_t task) {
    if (task == 0) {
      summary = summariser.summarise(draws.deviances, workers.context());
      return;
    }
    workers.context().check_cancelled();
    const std::size_t first = (task - 1) * kBlockDraws;
    const TiledMatrix values = multiply(draws.points.slice(first, kBlockDraws),
                                        posterior_.to_coefficients);
    for (std::size_t j = 0; j < coefficients.size(); ++j) {
      for (std::size_t i = 0; i < values.rows(); ++i) {
        coefficients[j][first + i] = values(i, j);
      }
    }
  });
  return draws;
}

}  // namespace locusbayes
