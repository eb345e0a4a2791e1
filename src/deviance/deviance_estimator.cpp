#include "deviance/deviance_estimator.h"

#include "deviance/carrier_sampler.h"

namespace locusbayes {
namespace {

// Twice Marsaglia and Tsang's (2000) gamma variable of shape df / 2.
double draw_chi_squared(std::size_t df, Random& random) {
  if (df < 2) return df == 0 ? 0 : std::pow(random.normal(), 2);
  const double d = static_cast<double>(df) / 2 - 1.0 / 3;
  while (true) {
    const double x = random.normal();
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    if (v > 0 && random.log_uniform() < x * x / 2 + d * (1 - v + std::log(v))) {
      return 2 * d * v;
    }
  }
}

// With flat priors on the k coefficients and on log(sigma), the deviance is
//   n log(2 pi RSS / s) + s + chisq(k),  where s is chisq(n - k).
Vector draw_linear_deviances(const LinearFit& fit, const RunPlan& plan,
                             const TaskContext& context) {
  const auto n = static_cast<double>(fit.sample_count);
  Vector draws;
  draws.reserve(plan.draws());
  for (std::size_t chain = 0; chain < plan.chains; ++chain) {
    Random random(plan, Purpose::kProposals, chain);
    for (std::size_t i = 0; i < plan.length; ++i) {
      context.check_cancelled();
      const double s = draw_chi_squared(fit.sample_count - fit.rank, random);
      draws.push_back(n * std::log(kTwoPi * fit.squares / s) + s +
                      draw_chi_squared(fit.rank, random));
    }
  }
  return draws;
}

// Sets the status of a logistic row from its draws.
void update_status(Comparison& row, bool is_separated) {
  TestStatus& status = row.test.status;
  if (!row.difference.converged) {
    status = TestStatus::kNotConverged;
  } else if (status != TestStatus::kTooManyCoefficients) {
    status = is_separated ? TestStatus::kSeparated : TestStatus::kOk;
  }
}

}  // namespace

DevianceEstimator::DevianceEstimator(const AssociationTester& tester,
                                     DevianceSettings settings)
    : null_(tester.null()),
      test_settings_(tester.settings()),
      settings_(std::move(settings)),
      has_priors_(null_.is_logistic() &&
                  !(are_flat(settings_.column_priors) &&
                    are_flat(null_.cohort().design().priors))) {}

bool DevianceEstimator::allows_formula() const {
  if (has_priors_) return false;
  return !settings_.summariser ||
         (!settings_.random_walk_only &&
          test_settings_.max_carrier_fraction > 0 &&
          null_.sample_count() >= kMinSamplesForFormula);
}

// The rule for every model. The error must be within the fixed tolerance and,
// if there are draws, below the standard error of independent normal draws.
bool DevianceEstimator::try_formula(const FormulaCandidate& candidate,
                                    Comparison& row) const {
  if (!candidate.error.is_within(kFormulaTolerance)) return false;
  if (settings_.summariser) {
    const double root = std::sqrt(static_cast<double>(settings_.plan.draws()));
    const double se = candidate.sd / root;
    if (!candidate.error.is_within({1.25 * se, 2.67 * se, 0.5 / root})) {
      return false;
    }
  }
  FormulaTerms& terms = row.formula = candidate.terms;
  if (!settings_.keep_draws) terms.min_deviance = kNaN;
  // A refit that lost a coefficient has its own baseline_scale, which does not
  // recur.
  if (terms.baseline_scale != 1 &&
      terms.k != static_cast<double>(null_.dimension())) {
    DevianceFormula(terms).summarise(row);
    return true;
  }
  std::unique_lock lock(formula_mutex_);
  const DevianceFormula& formula =
      formulas_.try_emplace({terms.k, terms.df, terms.baseline_scale}, terms)
          .first->second;
  lock.unlock();
  formula.summarise(row);
  return true;
}

void DevianceEstimator::estimate(const TestColumns& columns, Comparison& row,
                                 Workers& workers) const try {
  Association& test = row.test;
  if (std::isnan(test.likelihood_ratio)) return;
  if (null_.is_logistic()) {
    estimate_logistic(columns, row, workers);
  } else {
    estimate_linear(test.linear_baseline, test.linear_larger, row,
                    workers.context());
  }
  test.models.reset();
} catch (const FitFailure&) {
  row = {};
  row.test.status = TestStatus::kNotConverged;
}

void DevianceEstimator::estimate_unnested(const NullModel& second,
                                          Comparison& row,
                                          Workers& workers) const {
  if (!null_.is_logistic()) {
    if (null_.dimension() > second.dimension()) throw FitFailure();
    return estimate_linear(get_linear_fit(null_), get_linear_fit(second), row,
                           workers.context());
  }
  const Model& first = null_.model();
  const bool is_separated =
      std::min(first.samples.size(), second.model().samples.size()) <
      null_.sample_count();
  if (is_separated) row.test.status = TestStatus::kSeparated;
  if (allows_formula() &&
      try_formula(assess_formula(summarise_models(first, second.model())), row))
    return;
  if (!settings_.summariser) return;
  sample_models(first, second.model(), false, row, workers);
  update_status(row, is_separated);
}

void DevianceEstimator::estimate_linear(const LinearFit& first,
                                        const LinearFit& second,
                                        Comparison& row,
                                        const TaskContext& context) const {
  if (allows_formula() && try_formula(assess_formula(first, second), row))
    return;
  if (!settings_.summariser) return;
  row.route = SamplingMethod::kExact;
  row.baseline_deviances =
      draw_linear_deviances(first, get_plan(Side::kBaseline), context);
  row.larger_deviances =
      draw_linear_deviances(second, get_plan(Side::kWithFactor), context);
  summarise_draws(row, context);
}

void DevianceEstimator::estimate_logistic(const TestColumns& columns,
                                          Comparison& row,
                                          Workers& workers) const {
  std::shared_ptr<const NestedModels> models = row.test.models;
  if (allows_formula() &&
      try_formula(columns.terms() ? assess_formula(*row.test.nested)
                                  : assess_formula(null_, columns, row.test,
                                                   settings_.keep_draws),
                  row)) {
    return;
  }
  if (!settings_.summariser) return;
  if (!has_priors_ && !settings_.random_walk_only &&
      test_settings_.is_rare(columns) &&
      (!models || models->extends(null_, columns)) &&
      sample_carriers(columns, row, workers)) {
    return;
  }
  if (!models || has_priors_) {
    models = std::make_shared<const NestedModels>(
        null_, columns, has_priors_ ? &settings_.column_priors : nullptr,
        workers.context());
  }
  sample_models(models->baseline(), models->larger(),
                columns.missing().empty() && columns.shared_count() == 0, row,
                workers);
  update_status(row, models->is_separated());
}

// Returns false if reusing the baseline's proposals is too inefficient.
bool DevianceEstimator::sample_carriers(const TestColumns& columns,
                                        Comparison& row,
                                        const Workers& workers) const {
  const TaskContext& context = workers.context();
  const BaselineDraws& shared = get_baseline_draws(null_.model(), workers);
  const Sampler& sampler = carrier_sampler_.get([&] {
    Workers all = workers.with_threads(settings_.threads);
    return std::make_unique<Sampler>(null_.model().posterior,
                                     get_plan(Side::kWithFactor), false, all);
  });
  const CarrierRows carriers = null_.locate_carriers(columns);
  const double min_efficiency =
      null_.model().samples.size() <= kMinSamplesForFormula
          ? kMinCarrierEfficiency
          : kMinCarrierEfficiencyIfLarge;
  CarrierDraws larger = draw_with_carriers(sampler, carriers, context);
  if (!(larger.efficiency >= min_efficiency)) return false;
  CarrierDraws baseline =
      carriers.missing_rows.empty()
          ? CarrierDraws{shared.deviances, 1}
          : draw_without_rows(shared.sampler, carriers.missing_rows, context);
  if (!(baseline.efficiency >= min_efficiency)) return false;
  row.route = SamplingMethod::kCarriers;
  row.baseline_deviances = std::move(baseline.deviances);
  row.larger_deviances = std::move(larger.deviances);
  summarise_draws(row, context);
  const auto draw_count = static_cast<double>(settings_.plan.draws());
  if (!(row.difference.ess >= kMinCarrierEssFraction * draw_count))
    return false;
  update_status(row, carriers.is_separable());
  return true;
}

// `shares_baseline` is whether `first` is the same for every such row.
void DevianceEstimator::sample_models(const Model& first, const Model& second,
                                      bool shares_baseline, Comparison& row,
                                      Workers& workers) const {
  const auto draw = [&](const Model& model, Side side) {
    return Sampler(model.posterior, get_plan(side), settings_.random_walk_only,
                   workers)
        .draw(false, workers);
  };
  row.baseline_deviances = shares_baseline
                               ? get_baseline_draws(first, workers).deviances
                               : draw(first, Side::kBaseline).deviances;
  Draws draws = draw(second, Side::kWithFactor);
  row.route = draws.route;
  row.larger_deviances = std::move(draws.deviances);
  summarise_draws(row, workers.context());
}

// The other workers block on these draws, so they use every thread.
const DevianceEstimator::BaselineDraws& DevianceEstimator::get_baseline_draws(
    const Model& baseline, const Workers& workers) const {
  return baseline_draws_.get([&] {
    Workers all = workers.with_threads(settings_.threads);
    return std::make_unique<BaselineDraws>(baseline, get_plan(Side::kBaseline),
                                           settings_.random_walk_only, all);
  });
}

RunPlan DevianceEstimator::get_plan(Side side) const {
  RunPlan plan = settings_.plan;
  plan.side = side;
  return plan;
}

void DevianceEstimator::summarise_draws(Comparison& row,
                                        const TaskContext& context) const {
  Vector differences = row.larger_deviances;
  for (std::size_t i = 0; i < differences.size(); ++i) {
    differences[i] -= row.baseline_deviances[i];
  }
  row.difference = settings_.summariser->summarise(differences, context);
  for (double& value : differences) value = value > 0;
  row.positive = settings_.summariser->mean(differences, context);
  if (settings_.keep_draws) return;
  row.baseline_deviances = Vector();
  row.larger_deviances = Vector();
}

}  // namespace locusbayes
