#' @section Where to start:
#' * To find the likely causal variants of a study, use [read_sumstats()],
#'   [define_loci()], [finemap()] and [credible_set()]. To ask whether two
#'   traits share one, use [colocalise()]. See `vignette("fine-mapping")`.
#' * To test variants in a cohort, use [read_genotypes()] and
#'   [compare_deviance()]. To test the rare variants of each gene together, use
#'   [gene_evidence()]. See `vignette("rare-variants")`.
#' * To plan a study, use [simulate_gaw17()] and [power_study()]. See
#'   `vignette("gaw17")`.
#'
#' The option `locusbayes.threads` sets the default number of threads, which is
#' otherwise 2. Errors about input have the class `locusbayes_error`.
#'
#' @section Working with results:
#' Each result is a tibble that also keeps a record of how it was made. The
#' record survives sorting, filtering, grouping, renaming, joins and
#' [saveRDS()]. Results that are bound together keep all their records. If rows
#' are added or changed so that the record no longer describes them, whatever
#' needs it stops and says so. No result holds any sample's data.
#'
#' @section Glossary:
#' \describe{
#' \item{Baseline}{The model of the trait on the covariates, without the
#'   variant or gene.}
#' \item{Bayes factor (BF)}{How many times more probable the data are if a
#'   variant has an effect than if it has none. Tables and plots give its
#'   natural log, `log_bf`, so 2.3 means 10 times and 4.6 means 100 times.}
#' \item{Colocalisation}{Two traits having the same causal variant at a locus.}
#' \item{Coverage}{The probability that a credible set holds the causal
#'   variant.}
#' \item{Credible set}{The fewest variants whose probabilities of being behind a
#'   signal reach the coverage, with any that tie with the last.}
#' \item{Deviance}{Minus twice the log-likelihood. Lower is a better fit.}
#' \item{Deviance difference}{The deviance with a genetic factor minus the
#'   baseline's, each at an independent draw from its posterior.}
#' \item{Effective sample size (ESS)}{How many independent draws would be as
#'   precise as the correlated ones that a sampler gave.}
#' \item{Genetic factor}{What a larger model adds to the baseline: a variant, a
#'   set of rare variants collapsed into one number, or terms made from either.}
#' \item{Lead}{The variant of a signal with the highest PIP.}
#' \item{Linkage disequilibrium (LD)}{Correlation between variants' genotypes.}
#' \item{Locus}{A genomic region whose variants are fine-mapped
#'   together.}
#' \item{Mask}{The categories of variant, such as loss of function, that are
#'   tested together in a gene.}
#' \item{Monte Carlo standard error (MCSE)}{How much a result would change with
#'   another seed.}
#' \item{Posterior inclusion probability (PIP)}{The probability that a variant
#'   is causal.}
#' \item{Prior variance}{The variance of the normal prior on a causal variant's
#'   effect.}
#' \item{Purity}{The minimum absolute correlation between two members of a
#'   credible set.}
#' \item{R-hat}{A comparison of chains that is near 1 when they agree.}
#' \item{Separation}{A model predicting some samples' outcomes perfectly, so
#'   that a coefficient has no finite estimate.}
#' \item{Signal}{The association that one causal variant makes, which its
#'   neighbours share through LD.}
#' }
#' @useDynLib locusbayes, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom tibble tibble
#' @importFrom rlang .data %||% caller_env caller_arg
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance
