// Bindings of fine-mapping.

#include "finemap/locus_diagnostics.h"
#include "finemap/sample_fraction.h"
#include "finemap/single_signal.h"
#include "r/loci.h"
#include "r/task_pool.h"

using namespace locusbayes;

namespace {

EffectPrior as_effect_prior(const Rcpp::List& prior) {
  return {prior["variance"], prior["weight"], prior["widen"]};
}

const double* get_optional_column(const Rcpp::List& columns, const char* name) {
  return columns.containsElementNamed(name) ? get_doubles_or_null(columns[name])
                                            : nullptr;
}

FittedRows as_fitted_rows(const Rcpp::List& columns) {
  return {REAL_RO(columns["log_bf"]), REAL_RO(columns["pip"]),
          LOGICAL_RO(columns["in_set"])};
}

}  // namespace

// 0 for a usable estimate, 1 for a missing one and 2 for an invalid one.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector classify_estimates_cpp(const Rcpp::NumericVector& beta,
                                           const Rcpp::NumericVector& se) {
  Rcpp::IntegerVector statuses = Rcpp::no_init(beta.size());
  std::transform(beta.begin(), beta.end(), se.begin(), statuses.begin(),
                 [](double b, double s) {
                   return static_cast<int>(classify_estimate(b, s));
                 });
  return statuses;
}

// Returns NULL if an estimate is invalid.
// [[Rcpp::export(rng = false)]]
SEXP log_abf_cpp(const Rcpp::NumericVector& beta, const Rcpp::NumericVector& se,
                 const Rcpp::List& effect_prior) {
  constexpr R_xlen_t kBlockSize = 1 << 14;
  const EffectPrior prior = as_effect_prior(effect_prior);
  const R_xlen_t size = beta.size();
  auto result = allocate_column<Rcpp::NumericVector>(size);
  for (R_xlen_t start = 0; start < size; start += kBlockSize) {
    if (start > 0) Rcpp::checkUserInterrupt();
    const int count = std::min(kBlockSize, size - start);
    const double* b = beta.begin() + start;
    const double* s = se.begin() + start;
    double* log_bf = result.begin() + start;
    compute_wakefield_log_bfs(b, s, count, prior, 1, log_bf);
    for (int i = 0; i < count; ++i) {
      const EstimateStatus status = classify_estimate(b[i], s[i]);
      if (status == EstimateStatus::kInvalid) return R_NilValue;
      if (status == EstimateStatus::kMissing) log_bf[i] = NA_REAL;
    }
  }
  return result;
}

// `scale` has one value a row.
// [[Rcpp::export(rng = false)]]
Rcpp::List compute_effect_posterior_cpp(const Rcpp::NumericVector& beta,
                                        const Rcpp::NumericVector& se,
                                        const Rcpp::List& effect_prior,
                                        const Rcpp::NumericVector& scale) {
  const EffectPrior prior = as_effect_prior(effect_prior);
  const R_xlen_t size = beta.size();
  Rcpp::NumericVector mean(size, NA_REAL), sd(size, NA_REAL),
      log_bf(size, NA_REAL);
  for (R_xlen_t i = 0; i < size; ++i) {
    allow_interrupt(i);
    if (!is_usable(beta[i], se[i])) continue;
    const auto posterior =
        compute_effect_posterior(beta[i], se[i], prior, scale[i]);
    mean[i] = posterior.mean;
    sd[i] = posterior.sd;
    log_bf[i] = posterior.log_bf;
  }
  return Rcpp::List::create(Rcpp::_["mean"] = mean, Rcpp::_["sd"] = sd,
                            Rcpp::_["log_bf"] = log_bf);
}

// See compute_sample_fractions() in R/finemap-sample-size.R.
// [[Rcpp::export(rng = false)]]
SEXP compute_sample_fractions_cpp(const Rcpp::List& evidence, SEXP frequency,
                                  const Rcpp::List& sizes, SEXP study_count,
                                  const Rcpp::List& loci) {
  const Loci view = as_loci(loci);
  SampleSizeColumns columns{get_optional_column(evidence, "beta"),
                            get_optional_column(evidence, "se"),
                            get_optional_column(evidence, "log_bf"),
                            as_number_view(frequency),
                            {},
                            sizes.containsElementNamed("n"),
                            as_number_view(study_count)};
  for (SEXP size : sizes) columns.sizes.push_back(as_number_view(size));
  Rcpp::NumericVector fractions;
  std::vector<SizeStatus> statuses;
  for (int locus = 0; locus < view.count; ++locus) {
    if (!has_varying_size(columns, view.rows(locus))) continue;
    allow_interrupt(locus);
    if (statuses.empty()) {
      fractions = Rcpp::NumericVector(view.start[view.count], 1.0);
      statuses.resize(view.count, SizeStatus::kEqual);
    }
    statuses[locus] =
        compute_sample_fractions(columns, view.rows(locus), fractions.begin());
  }
  if (statuses.empty()) return R_NilValue;
  return Rcpp::List::create(
      Rcpp::_["fraction"] = fractions,
      Rcpp::_["is_unequal"] = extract_column(
          statuses, [](auto x) { return x != SizeStatus::kEqual; }),
      Rcpp::_["is_uncertain"] = extract_column(
          statuses, [](auto x) { return x == SizeStatus::kUncertain; }),
      Rcpp::_["is_adjustable"] = extract_column(statuses, [](auto x) {
        return x == SizeStatus::kUnequal || x == SizeStatus::kUncertain;
      }));
}

// `evidence` holds `beta` and `se`, or `log_bf`. `skip` lists 1-based rows, and
// `scale` has one value a locus. `columns` holds `frequency`, `n`, `i2` and
// `sample_fraction`, and `is_uncertain` for each locus, any of which may be
// NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List finemap_cpp(const Rcpp::List& evidence, SEXP prior,
                       const Rcpp::IntegerVector& skip, const Rcpp::List& loci,
                       const Rcpp::List& effect_prior,
                       const Rcpp::NumericVector& scale,
                       const Rcpp::List& columns, double coverage,
                       int threads) {
  const Loci view = as_loci(loci);
  const int rows = view.start[view.count];
  std::vector<char> skipped(skip.size() > 0 ? rows : 0);
  for (const int row : skip) skipped[row - 1] = 1;
  SEXP is_uncertain = columns["is_uncertain"];
  const MetaAnalysisColumns meta{
      get_doubles_or_null(columns["sample_fraction"]),
      as_number_view(columns["frequency"]), as_number_view(columns["i2"]),
      Rf_isNull(is_uncertain) ? nullptr : LOGICAL_RO(is_uncertain)};
  const SingleSignalInput input{get_optional_column(evidence, "beta"),
                                get_optional_column(evidence, "se"),
                                get_optional_column(evidence, "log_bf"),
                                get_doubles_or_null(prior),
                                skipped.empty() ? nullptr : skipped.data(),
                                as_number_view(columns["n"]),
                                meta,
                                as_effect_prior(effect_prior),
                                scale.begin(),
                                coverage};
  auto log_bf = allocate_column<Rcpp::NumericVector>(rows);
  auto pip = allocate_column<Rcpp::NumericVector>(rows);
  auto in_set = allocate_column<Rcpp::LogicalVector>(rows);
  const bool adjusts = meta.sample_fraction != nullptr;
  auto adjusted = allocate_column<Rcpp::NumericVector>(adjusts ? rows : 0);
  auto results =
      Rcpp::List::create(Rcpp::_["log_bf"] = log_bf, Rcpp::_["pip"] = pip,
                         Rcpp::_["in_set"] = in_set);
  if (adjusts) results["adjusted_log_bf"] = adjusted;
  const std::vector<LocusSummary> summaries = fit_single_signals(
      input, view,
      {log_bf.begin(), pip.begin(), adjusts ? adjusted.begin() : nullptr,
       in_set.begin(), NA_REAL},
      make_task_pool(threads));
  const auto extract = [&](auto f) { return extract_column(summaries, f); };
  return Rcpp::List::create(
      Rcpp::_["rows"] = results,
      Rcpp::_["loci"] = Rcpp::List::create(
          Rcpp::_["n_variants"] = extract(&LocusSummary::candidate_count),
          Rcpp::_["set_size"] = extract([](auto& x) { return x.set.size; }),
          Rcpp::_["set_mass"] = extract([](auto& x) { return x.set.mass; }),
          Rcpp::_["log_bf"] = extract(&LocusSummary::log_bf),
          Rcpp::_["scale"] = extract(&LocusSummary::scale)),
      Rcpp::_["is_adjusted"] = extract(&LocusSummary::is_adjusted),
      Rcpp::_["valid"] = extract(&LocusSummary::is_valid));
}

// `locus_indices` lists 1-based loci. `size` has a sample size for each row,
// and `full_size` one for each of those loci.
// [[Rcpp::export(rng = false)]]
std::vector<double> project_mass_outside_set_cpp(
    const Rcpp::List& columns, SEXP size, const Rcpp::List& loci,
    const std::vector<int>& locus_indices,
    const std::vector<double>& full_size) {
  const Loci view = as_loci(loci);
  const FittedRows fit = as_fitted_rows(columns);
  std::vector<double> masses(locus_indices.size());
  for (std::size_t i = 0; i < locus_indices.size(); ++i) {
    masses[i] =
        project_mass_outside_set(fit, as_number_view(size), full_size[i],
                                 view.rows(locus_indices[i] - 1));
  }
  return masses;
}

// A flag for each locus; see has_undersampled_rival().
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector has_undersampled_rival_cpp(const Rcpp::List& columns,
                                               const Rcpp::List& evidence,
                                               SEXP frequency,
                                               const Rcpp::List& loci) {
  const Loci view = as_loci(loci);
  const FittedRows fit = as_fitted_rows(columns);
  const double *beta = REAL_RO(evidence["beta"]), *se = REAL_RO(evidence["se"]);
  Rcpp::LogicalVector flags(view.count);
  for (int locus = 0; locus < view.count; ++locus) {
    flags[locus] = has_undersampled_rival(
        fit, beta, se, as_number_view(frequency), view.rows(locus));
  }
  return flags;
}

// The `rows` of the peaks of the 1-based loci `locus_indices`, and the `count`
// in each. A variant is significant if its |z|, or else its log_bf, is above
// `threshold`.
// [[Rcpp::export(rng = false)]]
Rcpp::List find_peaks_cpp(const Rcpp::List& columns, SEXP beta, SEXP se,
                          const Rcpp::List& loci,
                          const std::vector<int>& locus_indices,
                          double threshold, double window) {
  const Loci view = as_loci(loci);
  const double* log_bf = REAL_RO(columns["log_bf"]);
  const double* effects = get_doubles_or_null(beta);
  const double* errors = get_doubles_or_null(se);
  const NumericView position = as_number_view(columns["pos"]);
  std::vector<int> significant, peaks, counts;
  for (const int locus : locus_indices) {
    const LocusRows rows = view.rows(locus - 1);
    significant.clear();
    for (int i = 0; i < rows.size; ++i) {
      const int row = rows[i];
      const bool is_significant =
          effects != nullptr ? std::abs(effects[row]) > threshold * errors[row]
                             : log_bf[row] > threshold;
      if (is_significant && position[row] > 0 && !std::isnan(log_bf[row])) {
        significant.push_back(row);
      }
    }
    counts.push_back(find_peaks(significant, log_bf, position, window, peaks));
  }
  return Rcpp::List::create(Rcpp::_["rows"] = peaks, Rcpp::_["count"] = counts);
}

// The number and the sum of each locus's PIPs. A negative PIP gives Inf.
// [[Rcpp::export(rng = false)]]
Rcpp::List sum_pips_cpp(SEXP pip, const Rcpp::List& loci) {
  const Loci view = as_loci(loci);
  const double* pips = REAL_RO(pip);
  Rcpp::IntegerVector counts(view.count);
  Rcpp::NumericVector totals(view.count);
  for (int locus = 0; locus < view.count; ++locus) {
    const LocusRows rows = view.rows(locus);
    int count = 0;
    double total = 0;
    for (int i = 0; i < rows.size; ++i) {
      const double value = pips[rows[i]];
      if (value >= 0) {
        ++count;
        total += value;
      } else if (value < 0) {
        total = HUGE_VAL;
      }
    }
    counts[locus] = count;
    totals[locus] = total;
  }
  return Rcpp::List::create(Rcpp::_["n_variants"] = counts,
                            Rcpp::_["total"] = totals);
}

// Each locus's credible set, from the current PIPs; see LocusSets.
// [[Rcpp::export(rng = false)]]
Rcpp::List find_sets_cpp(SEXP pip, const Rcpp::List& loci, double coverage,
                         bool list_members) {
  const Loci view = as_loci(loci);
  const double* pips = REAL_RO(pip);
  LocusSets result;
  for (int locus = 0; locus < view.count; ++locus) {
    if (locus % 1024 == 1023) Rcpp::checkUserInterrupt();
    result.add_locus(pips, view.rows(locus), coverage, list_members);
  }
  return Rcpp::List::create(
      Rcpp::_["set_size"] = extract_column(result.sets, &CredibleSet::size),
      Rcpp::_["set_mass"] = extract_column(result.sets, &CredibleSet::mass),
      Rcpp::_["members"] = result.members, Rcpp::_["leads"] = result.leads,
      Rcpp::_["lead_count"] = result.lead_counts);
}

// A cumulative sum that starts again after each of `sizes` values.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cumsum_within_cpp(const Rcpp::NumericVector& x,
                                      const Rcpp::IntegerVector& sizes) {
  Rcpp::NumericVector sums = Rcpp::no_init(x.size());
  R_xlen_t start = 0;
  for (const int size : sizes) {
    std::partial_sum(x.begin() + start, x.begin() + start + size,
                     sums.begin() + start);
    start += size;
  }
  return sums;
}
