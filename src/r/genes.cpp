// The binding of a gene scan.
#include <Rcpp/Light>

#include "r/genotypes.h"
#include "r/model.h"
#include "scan/gene_scan.h"

using namespace locusbayes;
using Rcpp::Named;

namespace {

Rcpp::List convert_genes(const std::vector<genes::GeneEvidence>& rows) {
  using Row = genes::GeneEvidence;
  return Rcpp::List::create(
      Named("n_variants") = extract_column(rows, &Row::variant_count),
      Named("carriers") = extract_column(rows, &Row::carrier_count),
      Named("case_carriers") = extract_column(rows, &Row::case_carrier_count),
      Named("log_bf") = extract_column(rows, &Row::log_bf),
      Named("p_value") = extract_column(rows, &Row::p_value),
      Named("architecture") = extract_column(rows, &Row::architecture),
      Named("architecture_prob") =
          extract_column(rows, &Row::architecture_probability),
      Named("mask") = extract_column(rows, &Row::mask_index),
      Named("max_maf") = extract_column(rows, &Row::cutoff_index),
      Named("status") = extract_column(
          rows, [](const Row& row) { return static_cast<int>(row.status); }));
}

Rcpp::List convert_variants(const std::vector<genes::GeneVariant>& rows) {
  using Row = genes::GeneVariant;
  return Rcpp::List::create(
      Named("carriers") = extract_column(rows, &Row::carrier_count),
      Named("case_carriers") = extract_column(rows, &Row::case_carrier_count),
      Named("n_missing") = extract_column(rows, &Row::missing_count),
      Named("maf") = extract_column(rows, &Row::maf),
      Named("effect_mean") = extract_column(rows, &Row::effect_mean),
      Named("effect_sd") = extract_column(rows, &Row::effect_sd),
      Named("log_bf") = extract_column(rows, &Row::log_bf),
      Named("p_value") = extract_column(rows, &Row::p_value),
      Named("counts_major") = extract_column(rows, &Row::counts_major));
}

Rcpp::List convert_masks(const std::vector<genes::MaskEvidence>& rows) {
  using Row = genes::MaskEvidence;
  return Rcpp::List::create(
      Named("n_variants") = extract_column(rows, &Row::variant_count),
      Named("carriers") = extract_column(rows, &Row::carrier_count),
      Named("case_carriers") = extract_column(rows, &Row::case_carrier_count),
      Named("log_bf") = extract_column(rows, &Row::log_bf),
      Named("p_burden") = extract_column(rows, &Row::burden_p_value),
      Named("p_variance") = extract_column(rows, &Row::variance_p_value),
      Named("beta") = extract_column(rows, &Row::beta),
      Named("se") = extract_column(rows, &Row::beta_se));
}

}  // namespace

// `chunk` is from slice_genes(). `check_model` is called with the fitted null
// model.
// [[Rcpp::export(rng = false)]]
Rcpp::List scan_genes_cpp(SEXP reader, const Rcpp::List& chunk,
                          const Rcpp::List& design,
                          const std::vector<double>& cutoffs, int coding,
                          int threads, const Rcpp::Function& check_model,
                          SEXP progress) {
  const Rcpp::RawMatrix in_mask = chunk["in_mask"];
  const GeneSets sets{Rcpp::as<std::vector<int>>(chunk["sizes"]),
                      Rcpp::as<std::vector<int>>(chunk["members"]),
                      in_mask.begin(), static_cast<std::size_t>(in_mask.nrow()),
                      Rcpp::as<Vector>(chunk["frequency"])};
  ScanScheduler scheduler(as_reader(reader), sets.frequencies.size(),
                          make_task_pool(threads, progress));
  const NullModel null = read_null_model(design);
  const Rcpp::List description = describe_model(null.model());
  check_model(description);
  const genes::GeneModel model(null, static_cast<Coding>(coding - 1), cutoffs);
  const GeneScan scan = scan_genes(model, sets, scheduler);

  Vector pip;
  std::vector<genes::MaskEvidence> masks;
  for (const genes::GeneEvidence& gene : scan.genes) {
    pip.insert(pip.end(), gene.pip.begin(), gene.pip.end());
    masks.insert(masks.end(), gene.masks.begin(), gene.masks.end());
  }
  return Rcpp::List::create(Named("genes") = convert_genes(scan.genes),
                            Named("variants") = convert_variants(scan.variants),
                            Named("masks") = convert_masks(masks),
                            Named("pip") = extract_column(pip, nan_to_na),
                            Named("model") = description);
}
