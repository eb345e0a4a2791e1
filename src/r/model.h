// Reads the lists that R builds for a regression, and runs its tasks.
#pragma once

#include <Rcpp/Light>

#include "base/workers.h"
#include "deviance/random.h"
#include "deviance/summary.h"
#include "model/null_model.h"
#include "r/columns.h"
#include "r/task_pool.h"

namespace locusbayes {

// `priors` is from build_prior_matrix().
inline std::vector<NormalPrior> read_priors(const Rcpp::NumericMatrix& priors) {
  std::vector<NormalPrior> result(priors.ncol());
  for (int j = 0; j < priors.ncol(); ++j)
    result[j] = {priors(0, j), priors(1, j)};
  return result;
}

// `design` is from build_design(), and must outlive the result.
inline RegressionData read_regression(const Rcpp::List& design) {
  const bool is_logistic =
      Rcpp::as<std::string>(design["family"]) != "gaussian";
  return {is_logistic,
          Rcpp::as<Vector>(design[is_logistic ? "is_case" : "outcome"]),
          REAL_RO(design["covariates"]),
          REAL_RO(design["offset"]),
          read_priors(design["prior"]),
          design.containsElementNamed("normalise") &&
              Rcpp::as<bool>(design["normalise"])};
}

inline Cohort read_cohort(const Rcpp::List& design) {
  return Cohort(read_regression(design));
}

// `run` is from plan_run().
inline RunPlan read_plan(const Rcpp::List& run) {
  return {Rcpp::as<std::size_t>(run["chains"]),
          Rcpp::as<std::size_t>(run["length"]),
          static_cast<std::uint32_t>(Rcpp::as<int>(run["seed"])),
          Side::kBaseline};
}

inline Summariser make_summariser(std::size_t chains, std::size_t length) {
  return {chains, length, [](double p) { return R::qnorm(p, 0, 1, 1, 0); }};
}

// Runs `task` on a worker; the caller polls for interrupts.
inline void run_with_workers(int threads, std::size_t work, SEXP progress,
                             const std::function<void(Workers&)>& task) {
  make_task_pool(1, progress).run(1, [&](std::size_t, TaskContext& context) {
    Workers workers(threads, context, work);
    task(workers);
  });
}

// Fits the baseline. Call it on the main thread.
inline NullModel read_null_model(const Rcpp::List& design) {
  const RegressionData data = read_regression(design);
  std::optional<NullModel> null;
  make_task_pool(1).run(1, [&](std::size_t, TaskContext& context) {
    null.emplace(data, context);
  });
  return std::move(*null);
}

inline Rcpp::List describe_model(const Model& model) {
  const auto match_state = [&](Coefficient state) {
    return Rcpp::LogicalVector::import_transform(
        model.coefficients.begin(), model.coefficients.end(),
        [&](Coefficient each) { return each == state; });
  };
  return Rcpp::List::create(
      Rcpp::Named("aliased") = match_state(Coefficient::kAliased),
      Rcpp::Named("unbounded") = match_state(Coefficient::kUnbounded),
      Rcpp::Named("unseparated") = static_cast<int>(model.samples.size()),
      Rcpp::Named("deviance") = -2 * model.log_likelihood_at_mode);
}

}  // namespace locusbayes
