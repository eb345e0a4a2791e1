// Bindings of one model's draws.
#include <Rcpp/Light>
#include <thread>

#include "deviance/sampler.h"
#include "r/model.h"

using namespace locusbayes;
using Rcpp::Named;

namespace {

Rcpp::List describe_summaries(const std::vector<Summary>& summaries) {
  const auto column = [&](auto Summary::*field) {
    return extract_column(summaries, field);
  };
  return Rcpp::List::create(Named("median") = column(&Summary::median),
                            Named("lower") = column(&Summary::lower),
                            Named("upper") = column(&Summary::upper),
                            Named("ess") = column(&Summary::ess),
                            Named("rhat") = column(&Summary::rhat),
                            Named("converged") = column(&Summary::converged));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List draw_posterior_cpp(const Rcpp::List& design, const Rcpp::List& run,
                              SEXP progress) {
  const Cohort cohort = read_cohort(design);
  const RunPlan plan = read_plan(run);
  const bool random_walk_only = run["random_walk_only"];
  const Summariser summariser = make_summariser(plan.chains, plan.length);
  const std::size_t count = cohort.design().columns.size();
  Rcpp::List coefficients(count);
  std::vector<double*> columns(count);
  for (std::size_t j = 0; j < count; ++j) {
    coefficients[j] = Rcpp::NumericVector(Rcpp::no_init(plan.draws()));
    columns[j] = REAL(coefficients[j]);
  }

  Model model;
  Draws draws;
  Summary summary;
  run_with_workers(
      run["threads"], plan.draws(), progress, [&](Workers& workers) {
        model = fit_model(cohort.design(), workers.context());
        const Sampler sampler(model.posterior, plan, random_walk_only, workers);
        draws =
            sampler.draw_coefficients(columns, summariser, summary, workers);
      });
  return Rcpp::List::create(Named("deviance") = draws.deviances,
                            Named("coefficients") = coefficients,
                            Named("route") = static_cast<int>(draws.route) + 1,
                            Named("summary") = describe_summaries({summary}),
                            Named("model") = describe_model(model));
}

// `series` holds finite draws, each the concatenation of `chains` equal chains.
// [[Rcpp::export(rng = false)]]
Rcpp::List summarise_draws_cpp(const std::vector<std::vector<double>>& series,
                               int chains, int threads) {
  const Summariser summariser =
      make_summariser(chains, series.front().size() / chains);
  std::vector<Summary> summaries(series.size());
  std::vector<Mean> means(series.size());
  make_task_pool(threads).run(
      series.size(), [&](std::size_t i, TaskContext& context) {
        summaries[i] = summariser.summarise(series[i], context);
        means[i] = summariser.mean(series[i], context);
      });
  Rcpp::List result = describe_summaries(summaries);
  result["mean"] = extract_column(means, &Mean::value);
  result["mcse"] = extract_column(means, &Mean::mcse);
  return result;
}

// [[Rcpp::export(rng = false)]]
int count_hardware_threads_cpp() {
  return static_cast<int>(std::thread::hardware_concurrency());
}

// Each sample's fitted risk under a logistic baseline.
// [[Rcpp::export(rng = false)]]
std::vector<double> fit_risks_cpp(const Rcpp::List& design) {
  return read_null_model(design).fitted();
}
