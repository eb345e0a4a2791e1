// The single-causal likelihood of log-linear variant priors. It calls BLAS, so
// it runs on the main thread; and it is all in this header so that Armadillo is
// configured by the file that includes it.
#pragma once

#include <algorithm>
#include <armadillo>
#include <functional>
#include <vector>

#include "finemap/kernels.h"

namespace locusbayes {

// The candidates of each locus are contiguous.
struct AnnotatedLoci {
  const arma::mat& annotations;  // candidates by annotations
  const double* log_bf;
  const int* start;  // count + 1 offsets
  int count;
};

// NOLINTNEXTLINE(bugprone-exception-escape): moving a matrix can allocate.
struct EnrichmentLikelihood {
  double value = 0;
  arma::mat scores;       // each locus's gradient: annotations by loci
  arma::mat information;  // the negative Hessian
};

inline arma::mat get_locus_annotations(const AnnotatedLoci& loci, int locus) {
  return loci.annotations.rows(loci.start[locus], loci.start[locus + 1] - 1);
}

// Each locus adds log(sum of prior * BF). Its gradient is the annotations' mean
// under the posterior minus that under the prior, and its Hessian is the same
// difference of their covariances. `poll` may throw.
inline EnrichmentLikelihood compute_enrichment_likelihood(
    const AnnotatedLoci& loci, const arma::vec& enrichment,
    const std::function<void()>& poll) {
  constexpr arma::uword kPollCells = 1 << 20;
  const arma::uword term_count = enrichment.n_elem;
  EnrichmentLikelihood result{
      0, arma::mat(term_count, loci.count),
      arma::mat(term_count, term_count, arma::fill::zeros)};
  arma::uword unpolled_count = 0;
  for (int locus = 0; locus < loci.count; ++locus) {
    const arma::mat x = get_locus_annotations(loci, locus);
    const int size = static_cast<int>(x.n_rows);
    arma::vec prior = x * enrichment;
    arma::vec pip = prior + arma::vec(loci.log_bf + loci.start[locus], size);
    result.value += normalise_logs(pip.memptr(), size, pip.memptr()) -
                    normalise_logs(prior.memptr(), size, prior.memptr());
    const arma::vec prior_mean = x.t() * prior;
    const arma::vec posterior_mean = x.t() * pip;
    result.scores.col(locus) = posterior_mean - prior_mean;
    const arma::mat weighted = (x.each_col() % (prior - pip)).t();
    result.information += weighted * x - prior_mean * prior_mean.t() +
                          posterior_mean * posterior_mean.t();
    unpolled_count += x.n_elem;
    if (unpolled_count > kPollCells) {
      poll();
      unpolled_count = 0;
    }
  }
  return result;
}

// Writes every candidate's prior, given a column of enrichments for each locus.
inline void compute_annotation_priors(const AnnotatedLoci& loci,
                                      const arma::mat& enrichments,
                                      double* prior) {
  for (int locus = 0; locus < loci.count; ++locus) {
    const arma::vec weights =
        get_locus_annotations(loci, locus) * enrichments.col(locus);
    normalise_logs(weights.memptr(), static_cast<int>(weights.n_elem),
                   prior + loci.start[locus]);
  }
}

}  // namespace locusbayes
