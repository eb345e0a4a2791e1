// Bindings of annotation priors.
#include "finemap/enrichment.h"

#include <RcppArmadillo.h>

using namespace locusbayes;

// [[Rcpp::export(rng = false)]]
Rcpp::List compute_enrichment_likelihood_cpp(
    Rcpp::NumericMatrix annotations, const Rcpp::NumericVector& log_bf,
    const Rcpp::IntegerVector& start, const std::vector<double>& enrichment) {
  const arma::mat x(annotations.begin(), annotations.nrow(), annotations.ncol(),
                    false, true);
  const EnrichmentLikelihood result = compute_enrichment_likelihood(
      {x, log_bf.begin(), start.begin(), static_cast<int>(start.size()) - 1},
      arma::vec(enrichment), Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Rcpp::_["value"] = result.value,
                            Rcpp::_["scores"] = result.scores,
                            Rcpp::_["information"] = result.information);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector compute_annotation_priors_cpp(
    Rcpp::NumericMatrix annotations, const Rcpp::IntegerVector& start,
    const Rcpp::NumericMatrix& enrichments) {
  const arma::mat x(annotations.begin(), annotations.nrow(), annotations.ncol(),
                    false, true);
  Rcpp::NumericVector prior(annotations.nrow());
  compute_annotation_priors({x, nullptr, start.begin(), enrichments.ncol()},
                            Rcpp::as<arma::mat>(enrichments), prior.begin());
  return prior;
}
