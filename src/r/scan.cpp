// Bindings of compare_deviance() and compare_models().
#include "evidence/tail_probability.h"
#include "model/dosage_coding.h"
#include "r/genotypes.h"
#include "r/model.h"
#include "scan/variant_scan.h"

using namespace locusbayes;
using Rcpp::Named;

namespace {

template <class Enum>
double get_code(Enum value) {
  return static_cast<int>(value);
}

// Calls visit(name, value) for each of a row's columns.
template <class Visit>
void visit_fields(const Comparison& row, Visit visit) {
  const Association& test = row.test;
  visit("n", row.called_count);
  visit("carriers", row.carrier_count);
  visit("case_carriers", row.case_carrier_count);
  visit("maf", row.maf);
  visit("eaf", row.eaf);
  visit("is_below_min_mac", row.is_below_min_mac);
  visit("beta", test.beta);
  visit("beta_se", test.beta_se);
  visit("p_value", test.p_value.value);
  visit("median", row.difference.median);
  visit("lower", row.difference.lower);
  visit("upper", row.difference.upper);
  visit("prop_positive", row.positive.value);
  visit("mcse", row.positive.mcse);
  visit("ess", row.difference.ess);
  visit("rhat", row.difference.rhat);
  visit("log_bf", test.bayes_factor.log_bf);
  visit("status", 1 + get_code(test.status));
  visit("effect_mean", test.bayes_factor.effect_mean);
  visit("effect_sd", test.bayes_factor.effect_sd);
  visit("route", row.route ? 1 + get_code(*row.route) : kNaN);
  visit("p_lrt", compute_chi_squared_tail(test.likelihood_ratio, test.df));
  visit("effect_lower", test.bayes_factor.effect_lower);
  visit("effect_upper", test.bayes_factor.effect_upper);
  visit("likelihood_ratio", test.likelihood_ratio);
  visit("df", test.df);
  visit("estimate", test.estimate);
  visit("standard_error", test.standard_error);
  visit("residual_df",
        test.linear_larger.rank > 0 ? test.linear_larger.residual_df() : kNaN);
  visit("bayes_factor_method", get_code(test.bayes_factor_method));
  visit("p_value_method", get_code(test.p_value.method));
}

class ResultColumns {
 public:
  ResultColumns(R_xlen_t row_count, const Rcpp::List& run)
      : row_count_(row_count),
        kept_rows_(Rcpp::as<bool>(run["keep_draws"]) ? row_count : 0) {
    visit_fields({}, [&](const char* name, double) {
      auto column = allocate_column<Rcpp::NumericVector>(row_count);
      values_.push_back(column.begin());
      columns_.push_back(column, name);
    });
  }

  // Safe on a worker.
  void store(std::size_t index, Comparison& row) {
    auto column = values_.begin();
    visit_fields(row, [&](const char*, double value) {
      (*column++)[index] = nan_to_na(value);
    });
    if (!kept_rows_.empty()) kept_rows_[index] = std::move(row);
  }

  // The `rows`, each row's `draws` or NULL, and the baseline `model`.
  Rcpp::List wrap(const NullModel& null) const {
    Rcpp::List draws(row_count_);
    R_xlen_t index = 0;
    for (const Comparison& row : kept_rows_) {
      const FormulaTerms& terms = row.formula;
      if (!row.larger_deviances.empty()) {
        draws[index] =
            Rcpp::List::create(Named("baseline") = row.baseline_deviances,
                               Named("model") = row.larger_deviances);
      } else if (!std::isnan(terms.min_deviance)) {
        draws[index] = Rcpp::List::create(
            Named("k") = terms.k, Named("df") = terms.df,
            Named("stretch") = terms.baseline_scale,
            Named("scale") = terms.scale,
            Named("likelihood_ratio") = terms.likelihood_ratio,
            Named("least_deviance") = terms.min_deviance);
      }
      ++index;
    }
    return Rcpp::List::create(Named("rows") = columns_, Named("draws") = draws,
                              Named("model") = describe_model(null.model()));
  }

 private:
  R_xlen_t row_count_;
  std::vector<Comparison> kept_rows_;
  Rcpp::List columns_;
  std::vector<double*> values_;
};

Matrix read_matrix(const Rcpp::NumericMatrix& values) {
  Matrix matrix(values.nrow(), values.ncol());
  std::copy(values.begin(), values.end(), matrix.column(0));
  return matrix;
}

// Null unless `design` has terms from new_dosage_terms().
std::unique_ptr<DosageTerms> read_terms(const Rcpp::List& design) {
  if (!design.containsElementNamed("terms")) return nullptr;
  const Rcpp::List terms = design["terms"];
  const Rcpp::List values = terms["at_dosage"];
  auto result = std::make_unique<DosageTerms>(
      std::array{read_matrix(values[0]), read_matrix(values[1]),
                 read_matrix(values[2])},
      read_matrix(terms["prior_transform"]),
      Rcpp::as<bool>(terms["is_symmetric"]));
  result->is_calibrated = terms["is_calibrated"];
  return result;
}

// `run` is from plan_scan().
TestSettings read_test_settings(const Rcpp::List& run) {
  return {Rcpp::as<Vector>(run["prior_var"]), run["prior_per_step"],
          run["max_carrier_fraction"]};
}

DevianceSettings read_deviance_settings(const Rcpp::List& design,
                                        const Rcpp::List& run) {
  const RunPlan plan = read_plan(run);
  std::optional<Summariser> summariser;
  if (plan.draws() > 0) summariser = make_summariser(plan.chains, plan.length);
  return {plan,
          run["threads"],
          run["random_walk_only"],
          run["keep_draws"],
          read_priors(design["effect_prior"]),
          std::move(summariser)};
}

}  // namespace

// Compares the first `variant_count` variants of `reader`. `check_baseline` is
// an R function of the fitted baseline, and `progress` of the variants done.
// [[Rcpp::export(rng = false)]]
Rcpp::List scan_cpp(const Rcpp::List& design, const Rcpp::List& run,
                    SEXP reader, int variant_count, int coding,
                    const Rcpp::Function& check_baseline,
                    const Rcpp::Function& progress) {
  const auto work = std::max(static_cast<int>(read_plan(run).draws()), 1);
  const Poll poll = [&](std::uint64_t done) {
    Rcpp::checkUserInterrupt();
    progress(static_cast<double>(done) / work);
  };
  ScanScheduler scheduler(as_reader(reader), variant_count,
                          {run["threads"], poll});
  const NullModel null = read_null_model(design);
  check_baseline(describe_model(null.model()));
  const AssociationTester tester(null, read_test_settings(run));
  const DevianceEstimator estimator(tester,
                                    read_deviance_settings(design, run));
  const auto terms = read_terms(design);
  ResultColumns result(variant_count, run);
  VariantScan{tester,         estimator,
              terms.get(),    static_cast<Coding>(coding - 1),
              run["min_mac"], work}
      .run(scheduler, [&](std::size_t index, Comparison& row) {
        result.store(index, row);
      });
  return result.wrap(null);
}

// The second model is `design` plus its terms, or plus the values of `column`,
// or else `unnested_design`, whose rank is at least that of `design`.
// [[Rcpp::export(rng = false)]]
Rcpp::List compare_models_cpp(const Rcpp::List& design, const Rcpp::List& run,
                              const std::vector<double>& column,
                              SEXP unnested_design,
                              const Rcpp::Function& check_baseline,
                              SEXP progress) {
  const NullModel null = read_null_model(design);
  std::optional<NullModel> unnested;
  if (Rf_isNull(unnested_design)) {
    check_baseline(describe_model(null.model()));
  } else {
    unnested = read_null_model(unnested_design);
  }
  const AssociationTester tester(null, read_test_settings(run));
  const DevianceEstimator estimator(tester,
                                    read_deviance_settings(design, run));
  const auto terms = read_terms(design);
  TestColumns columns(null.sample_count(), terms.get());
  for (std::size_t i = 0; i < column.size(); ++i) {
    if (column[i] != 0) columns.add_carrier(static_cast<int>(i), column[i]);
  }
  Comparison row;
  run_with_workers(run["threads"], 2 * read_plan(run).draws(), progress,
                   [&](Workers& workers) {
                     if (unnested)
                       return estimator.estimate_unnested(*unnested, row,
                                                          workers);
                     row.test = tester.test(columns, workers.context());
                     estimator.estimate(columns, row, workers);
                   });
  row.called_count = static_cast<int>(null.sample_count());
  ResultColumns result(1, run);
  result.store(0, row);
  return result.wrap(null);
}

// Samples by variants, with NA for a missing call. `coding` is 1-based.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix read_minor_dosages_cpp(SEXP pointer, int variant_count,
                                           int coding) {
  Reader& reader = as_reader(pointer);
  Rcpp::NumericMatrix dosages(static_cast<int>(reader.sample_count()),
                              variant_count);
  GenotypeView view;
  GenotypeView scratch(GenotypeView::Allele::kCounted);
  for (int j = 0; j < variant_count; ++j) {
    Rcpp::checkUserInterrupt();
    reader.read({j})->decode(0, view);
    code_dosages(view, static_cast<Coding>(coding - 1), scratch)
        .write_dosages(&dosages(0, j), NA_REAL);
  }
  return dosages;
}

// [[Rcpp::export(rng = false)]]
double compute_typical_step_cpp(const std::vector<double>& values) {
  return compute_typical_step(values);
}
