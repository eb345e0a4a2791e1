#include "deviance/carrier_sampler.h"

#include "base/products.h"
#include "evidence/profile_likelihood.h"
#include "model/likelihood.h"

namespace locusbayes {
namespace {

TiledMatrix select_rows(const TiledMatrix& samples, const Indices& rows) {
  TiledMatrix selected(rows.size(), samples.columns());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    selected.copy_row_from(samples, rows[i], i);
  }
  return selected;
}

// The change in each proposal's log-likelihood when `rows` are removed.
Vector compute_removal_changes(const Sampler& baseline, const Indices& rows,
                               const TaskContext& context) {
  const TiledMatrix removed = select_rows(baseline.posterior().samples, rows);
  const TiledMatrix& points = baseline.pool().points();
  Vector changes(points.rows());
  for (std::size_t slot = 0; slot < points.rows(); slot += kTileRows) {
    context.check_cancelled();
    log_likelihoods(removed, points.row(slot), &changes[slot]);
  }
  for (double& change : changes) change = -change;
  return changes;
}

CarrierDraws run_reweighted_chains(const ProposalPool& pool,
                                   const Vector& likelihood_changes,
                                   Vector weight_changes) {
  Vector log_weights = std::move(weight_changes);
  for (std::size_t slot = 0; slot < log_weights.size(); ++slot) {
    log_weights[slot] += pool.log_weights()[slot];
  }
  const Indices slots = pool.run_chains(log_weights);
  Vector deviances(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    deviances[i] =
        -2 * (pool.log_likelihoods()[slots[i]] + likelihood_changes[slots[i]]);
  }
  return {std::move(deviances),
          pool.compute_efficiency(log_weights) / pool.efficiency()};
}

// The effect is proposed as a draw from `at_centre`, plus `drift` times the
// point: the first-order dependence of its optimum on the other coefficients.
struct EffectProposal {
  Histogram at_centre;
  Vector drift;
};

EffectProposal propose_effect(const TiledMatrix& carrying,
                              const TaskContext& context) {
  const std::size_t effect = carrying.columns() - 2;
  TiledMatrix at_centre(carrying.rows(), 2);
  for (std::size_t i = 0; i < carrying.rows(); ++i) {
    at_centre.set_row(i, {carrying(i, effect), carrying(i, effect + 1)});
  }
  const Maximum mode = maximise(
      [&](const Vector& point) {
        return log_likelihood_derivatives(at_centre, point);
      },
      make_origin(1), 1, context);
  Vector point = make_origin(effect + 1);
  point[effect] = mode.point[0];
  const Matrix curvature =
      log_likelihood_derivatives(carrying, point).curvature;
  Vector drift(effect + 1);
  for (std::size_t j = 0; j < effect; ++j) {
    drift[j] = -curvature(j, effect) / curvature(effect, effect);
  }
  const auto log_shape = [&](double value) {
    return log_likelihood(at_centre, {value, 1});
  };
  return {{log_shape, mode.point[0], 1 / std::sqrt(curvature(effect, effect))},
          std::move(drift)};
}

}  // namespace

CarrierDraws draw_without_rows(const Sampler& baseline, const Indices& rows,
                               const TaskContext& context) {
  const Vector changes = compute_removal_changes(baseline, rows, context);
  return run_reweighted_chains(baseline.pool(), changes, changes);
}

CarrierDraws draw_with_carriers(const Sampler& baseline,
                                const CarrierRows& carriers,
                                const TaskContext& context) {
  // In the limit, separated carriers add nothing and there is no effect.
  if (carriers.is_separable()) {
    return draw_without_rows(baseline, carriers.list_changed_rows(), context);
  }
  const ProposalPool& pool = baseline.pool();
  const TiledMatrix& samples = baseline.posterior().samples;
  const EffectProposal proposal = propose_effect(
      append_dosages(samples, carriers.rows, carriers.dosages), context);
  const TiledMatrix carrying = select_rows(samples, carriers.rows);

  Vector effects = multiply(pool.points(), proposal.drift);
  Vector changes =
      compute_removal_changes(baseline, carriers.missing_rows, context);
  Vector drawn(changes.size());
  for (std::size_t slot = 0; slot < changes.size(); ++slot) {
    drawn[slot] = proposal.at_centre.quantile(pool.auxiliary_uniforms()[slot]);
    effects[slot] += drawn[slot];
  }
  for (std::size_t slot = 0; slot < changes.size(); slot += kTileRows) {
    context.check_cancelled();
    add_effect_changes(carrying, carriers.dosages, pool.points().row(slot),
                       &effects[slot], &changes[slot]);
  }
  Vector weight_changes(changes.size());
  for (std::size_t slot = 0; slot < changes.size(); ++slot) {
    weight_changes[slot] =
        changes[slot] - proposal.at_centre.log_density(drawn[slot]);
  }
  return run_reweighted_chains(pool, changes, std::move(weight_changes));
}

}  // namespace locusbayes
