// Bindings of fine-mapping with LD.
#include "finemap/ld_scheduler.h"
#include "finemap/safeguards.h"
#include "ld/ld_formats.h"
#include "r/genotypes.h"
#include "r/loci.h"
#include "r/task_pool.h"

using namespace locusbayes;

namespace {

SquareMatrix as_square_matrix(const Rcpp::List& panel) {
  SEXP start = panel["start"];
  const bool is_dense = Rf_isNull(start);
  return {REAL_RO(panel["values"]), is_dense ? nullptr : INTEGER_RO(start),
          is_dense ? nullptr : INTEGER_RO(panel["rows"]),
          Rcpp::as<std::size_t>(panel["size"]), panel["unlisted"]};
}

// An empty `variance` means that each effect's is estimated.
SignalModel as_signal_model(const Rcpp::List& options) {
  EffectPrior prior{options["variance"], options["weight"]};
  if (prior.variance.empty()) prior = {{1}, {1}, true};
  return {options["signals"], options["robust"], prior, 1};
}

Rcpp::List wrap_effects(const LdResult& result, const std::vector<int>& rows) {
  const std::vector<ReportedEffect>& effects = result.effects;
  const std::vector<int>& indices = result.included_indices;
  const auto bind_columns = [&](Vector ReportedEffect::*field) {
    Rcpp::NumericMatrix matrix = Rcpp::no_init(
        static_cast<int>(indices.size()), static_cast<int>(effects.size()));
    double* output = matrix.begin();
    for (const ReportedEffect& effect : effects) {
      output = std::copy_n((effect.*field).data(), indices.size(), output);
    }
    return matrix;
  };
  const auto get_number = [](const ReportedEffect& effect) {
    return effect.number > 0 ? effect.number : NA_INTEGER;
  };
  return Rcpp::List::create(
      Rcpp::_["rows"] =
          extract_column(indices, [&](int j) { return rows[j] + 1; }),
      Rcpp::_["log_bf"] = bind_columns(&ReportedEffect::log_bfs),
      Rcpp::_["pip"] = bind_columns(&ReportedEffect::alpha),
      Rcpp::_["beta"] = bind_columns(&ReportedEffect::beta),
      Rcpp::_["se"] = bind_columns(&ReportedEffect::se),
      Rcpp::_["number"] = extract_column(effects, get_number),
      Rcpp::_["resolved"] =
          extract_column(effects, &ReportedEffect::is_resolved),
      Rcpp::_["joint_beta"] =
          extract_column(effects, &ReportedEffect::joint_beta),
      Rcpp::_["joint_se"] = extract_column(effects, &ReportedEffect::joint_se),
      Rcpp::_["effect_log_bf"] =
          extract_column(effects, &ReportedEffect::log_bf),
      Rcpp::_["prior_var"] = extract_column(effects, &ReportedEffect::variance),
      Rcpp::_["purity"] = extract_column(effects, &ReportedEffect::purity));
}

Rcpp::List wrap_summaries(const std::vector<LdSummary>& summaries) {
  const auto extract = [&](auto f) { return extract_column(summaries, f); };
  return Rcpp::List::create(
      Rcpp::_["n_signals"] = extract(&LdSummary::signal_count),
      Rcpp::_["purity"] = extract(&LdSummary::purity),
      Rcpp::_["n_ld"] = extract(&LdSummary::ld_count),
      Rcpp::_["second"] = extract(&LdSummary::second),
      Rcpp::_["lacks_signs"] = extract(&LdSummary::lacks_signs),
      Rcpp::_["looks_squared"] = extract(&LdSummary::looks_squared),
      Rcpp::_["second_signal"] = extract(&LdSummary::second_signal),
      Rcpp::_["ld_mismatch"] = extract(&LdSummary::ld_mismatch),
      Rcpp::_["lead_not_in_ld"] = extract(&LdSummary::lead_not_in_ld),
      Rcpp::_["signal_not_in_ld"] = extract(&LdSummary::signal_not_in_ld),
      Rcpp::_["flipped_allele"] = extract(&LdSummary::flipped_allele),
      Rcpp::_["noisy_ld"] = extract(&LdSummary::noisy_ld),
      Rcpp::_["unresolved_signal"] = extract(&LdSummary::unresolved_signal),
      Rcpp::_["signal_limit"] = extract(&LdSummary::signal_limit),
      Rcpp::_["one_signal"] = extract(&LdSummary::one_signal),
      Rcpp::_["not_converged"] = extract(&LdSummary::not_converged));
}

}  // namespace

// `panel` is the `matrix` of a panel (R/finemap-ld-input.R), or a Reader. An
// LdError is returned as list(fault = its code).
// [[Rcpp::export(rng = false)]]
Rcpp::List fit_with_ld_cpp(const Rcpp::List& columns, const Rcpp::List& layout,
                           const Rcpp::NumericVector& scale, SEXP panel,
                           const Rcpp::List& options, int threads,
                           SEXP progress) {
  auto pip = Rcpp::clone<Rcpp::NumericVector>(columns["pip"]);
  auto in_set = Rcpp::clone<Rcpp::LogicalVector>(columns["in_set"]);
  Rcpp::NumericVector r_lead(pip.size(), NA_REAL), z(pip.size(), NA_REAL);
  Rcpp::IntegerVector signal(pip.size(), NA_INTEGER);
  Rcpp::LogicalVector flipped(pip.size());
  const auto view = [&](const char* name) {
    return get_doubles_or_null(columns[name]);
  };
  const LdTable table{view("z"),
                      view("se"),
                      view("n"),
                      view("size"),
                      view("sign"),
                      view("prior"),
                      view("log_bf"),
                      INTEGER_RO(columns["position"]),
                      LOGICAL_RO(columns["is_lead"]),
                      LOGICAL_RO(columns["unsigned"]),
                      scale.begin(),
                      pip.begin(),
                      in_set.begin(),
                      r_lead.begin(),
                      z.begin(),
                      signal.begin(),
                      flipped.begin(),
                      NA_REAL,
                      view("frequency"),
                      view("i2"),
                      view("pos")};
  const Loci loci = as_loci(layout);
  const bool is_matrix = TYPEOF(panel) == VECSXP;
  const auto matrix = is_matrix ? as_square_matrix(panel) : SquareMatrix{};
  const double panel_size = options["ld_n"], max_bytes = options["max_bytes"];
  LdSettings settings{as_signal_model(options), options["coverage"], is_matrix};
  if (options.containsElementNamed("min_purity")) {
    settings.min_purity = options["min_purity"];
  }
  Rcpp::List effects(settings.model.max_effects > 1 ? loci.count : 0);
  std::vector<LdSummary> summaries;

  LdCallbacks callbacks;
  callbacks.open_ld = [&](const std::vector<int>& indices) {
    return is_matrix ? make_matrix_ld(matrix, indices, panel_size)
                     : read_genotype_ld(as_reader(panel), indices, panel_size,
                                        max_bytes, make_task_pool(threads));
  };
  callbacks.normal_quantile = [](double p) { return R::qnorm(p, 0, 1, 1, 0); };
  callbacks.store_result = [&](const LdResult& result, const auto& rows) {
    const auto locus = static_cast<R_xlen_t>(summaries.size());
    if (effects.size() > 0) effects[locus] = wrap_effects(result, rows);
    int& second = summaries.emplace_back(result.summary).second;
    second = second < 0 ? NA_INTEGER : rows[second] + 1;
  };
  try {
    analyse_loci_with_ld(table, loci, settings, callbacks,
                         make_task_pool(threads, progress));
  } catch (const LdError& error) {
    return Rcpp::List::create(Rcpp::_["fault"] = error.what());
  }
  return Rcpp::List::create(
      Rcpp::_["rows"] = Rcpp::List::create(
          Rcpp::_["pip"] = pip, Rcpp::_["in_set"] = in_set,
          Rcpp::_["signal"] = signal, Rcpp::_["flipped"] = flipped,
          Rcpp::_["r_lead"] = r_lead, Rcpp::_["conditional_z"] = z),
      Rcpp::_["loci"] = wrap_summaries(summaries),
      Rcpp::_["signals"] = effects);
}

// A test hook that fits one locus jointly, with equal priors. Each of `studies`
// is a list of `z`, `se`, `ld` (the `matrix` of a panel) and `ld_n`.
// [[Rcpp::export(rng = false)]]
Rcpp::List fit_studies_cpp(const Rcpp::List& studies, int variant_count,
                           const Rcpp::List& options) {
  const SignalModel model = as_signal_model(options);
  const TaskContext context;
  Locus locus{model,
              context,
              {},
              Vector(variant_count, -std::log(variant_count)),
              std::vector<char>(variant_count, 1)};
  std::vector<int> indices(variant_count);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<std::unique_ptr<LdSource>> sources;
  for (const Rcpp::List input : studies) {
    sources.push_back(
        make_matrix_ld(as_square_matrix(input["ld"]), indices, input["ld_n"]));
    Study& study = locus.studies.emplace_back();
    study.ld = sources.back().get();
    study.z = Rcpp::as<Vector>(input["z"]);
    study.se = Rcpp::as<Vector>(input["se"]);
  }
  Rcpp::List alpha, flipped;
  for (const Effect& effect : fit_with_safeguards(locus).effects) {
    if (effect.is_active) alpha.push_back(effect.alpha);
  }
  for (const Study& study : locus.studies) flipped.push_back(study.flipped);
  return Rcpp::List::create(Rcpp::_["alpha"] = alpha,
                            Rcpp::_["flipped"] = flipped);
}
