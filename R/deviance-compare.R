#' Compare regression models with and without each variant
#'
#' For each variant, draws the posterior distribution of the deviance of the
#' baseline model and, independently, of the baseline plus that variant. Their
#' difference is negative where the variant improves the model. Each row also
#' has a p-value, the effect with its interval, and a Bayes factor, which
#' [finemap()] turns into PIPs and credible sets.
#'
#' @section Reading the result:
#' `prop_positive` is the posterior probability that the baseline fits better.
#' **It is not a p-value.** In large samples the difference is
#' \eqn{-LR + \chi^2_{k+1} - \chi^2_k} for \eqn{k} baseline coefficients, so
#' every covariate widens it. With \eqn{k = 7}, a cut-off of 0.05 has a true
#' size near 0.0015.
#'
#' `p_value` is a two-sided score test that is calibrated for rare variants and
#' for any case fraction: it rejects at most about twice as often as its
#' nominal level. It is a mid-p from the score's discrete distribution up to
#' about 100 carriers, and a saddlepoint approximation beyond. `p_lrt` is the
#' likelihood-ratio test, which can reject ten times too often for a rare
#' variant.
#'
#' `status` is one of:
#' * `"ok"`.
#' * `"separated"`: the variant predicts some samples perfectly, as every
#'   singleton does. The row holds the limit, and is as valid as any other (see
#'   Separation in [posterior_deviance()]). A baseline that is separated by
#'   itself is handled likewise and noted in the printout.
#' * `"monomorphic"`, `"collinear"`, `"absent"`: the variant does not vary,
#'   is a linear combination of the covariates, or is a set with no variant in
#'   the file. Its results are `NA`.
#' * `"too_many_coefficients"`: there are too few samples for an accurate Bayes
#'   factor, so it and the effect are `NA`. The rest of the row is valid.
#' * `"not_converged"`: R-hat is above 1.05 or the effective size below 100. Ask
#'   for more `draws`.
#'
#' @section Missing calls:
#' Both models use the same samples: a sample with a missing call is excluded
#' from both, for that variant. Bayes factors from different samples cannot be
#' ranked against each other, so set `impute = TRUE` before fine-mapping. Each
#' missing call is then replaced by its expected value, given the sample's calls
#' at correlated variants nearby. In a file, any variant can serve as such a
#' neighbour. In a matrix or data frame, only those in the scan can.
#'
#' @section Bayes factors and effects:
#' `log_bf` is the natural log of the ratio of marginal likelihoods, with flat
#' priors on the baseline coefficients and a centred normal prior on the effect.
#' Unlike Wakefield's approximation it uses the likelihood itself, and stays
#' informative under separation. It is computed by numerical integration, to
#' within 0.1 and usually far closer. It does not depend on `draws`, `sampler`
#' or `prior`, and equal genotypes get equal values.
#'
#' By default the effect's prior is an equal mixture of normals with standard
#' deviations 0.2, 0.4, 0.8 and 1.6. It refers to one allele. For a score it
#' refers to a typical step, such as one allele's weight in a weighted set or
#' the standard deviation of a polygenic score, so the score's units do not
#' matter. Variances that you give in `prior_var` refer to a change of 1.
#'
#' `odds_ratio` and its interval come from the effect's posterior under that
#' prior. They are therefore finite under separation, and shrunk towards 1 where
#' carriers are few. The effect is that of the allele which the data count
#' (`effect_allele`).
#'
#' Export `beta` and `se` to other tools, which apply their own priors. `beta`
#' is the maximum-likelihood estimate, or Firth's under separation. `se` is the
#' Wald error for a weak association, and where `p_value` is below 0.05 it is
#' set so that `beta / se` reproduces `p_value`. [finemap()] uses a scan's
#' `log_bf`, which needs no normal approximation.
#'
#' @section Quantitative traits:
#' With `family = "gaussian"` the model is linear, and the draws are exact and
#' independent. Effect priors are in standard deviations of the trait, so its
#' units do not matter. `estimate`, `std_error`, `conf_low` and `conf_high`
#' replace the odds ratio, and `beta` and `se` repeat the first two.
#'
#' By default the tests are calibrated for skewed, heavy-tailed, tied, count and
#' heteroscedastic traits. The trait gets a rank-based inverse-normal transform,
#' its residuals are divided by their fitted standard deviation, and the score
#' is referred to the residuals' empirical distribution. `p_value`, `p_lrt`,
#' `log_bf` and the deviance difference all describe that working trait.
#' `estimate` is still that of [lm()], in the trait's units. Its error allows
#' for unequal variances, and is widened where it would claim more significance
#' than `p_value`.
#'
#' With `normalise = FALSE`, the estimate, its interval and `p_value` equal
#' those of [lm()] and [confint()]. A rare variant's p-value then relies on
#' normal residuals.
#'
#' @section Interactions and other terms:
#' `terms` is what the larger model adds to `formula`. In both, `.genotype`
#' stands for each variant in turn, as copies of its minor allele after
#' `coding`.
#'
#' | To test | `formula` | `terms` |
#' |---|---|---|
#' | An interaction | `y ~ smoke + .genotype` | `~ .genotype:smoke` |
#' | Variant and interaction | `y ~ smoke` | `~ .genotype + .genotype:smoke` |
#' | Genotype classes | `y ~ smoke` | `~ factor(.genotype)` |
#' | Dominance | `y ~ smoke + .genotype` | `~ I(.genotype == 1)` |
#'
#' Put the covariate of an interaction in `formula`, as here. Otherwise its own
#' effect becomes part of what is tested.
#'
#' `p_lrt` is the plain likelihood-ratio test of the two formulas, on `df`
#' degrees of freedom. `p_value` and `log_bf` also allow for these cases:
#' * Few carriers, or few cases among them. Each added column then gets the
#'   calibrated score test, given the columns before it.
#' * A quantitative trait whose variance depends on the covariates, or whose
#'   residuals are skewed. The fit is then weighted, and its tail probability
#'   comes from the residuals' own distribution. The trait keeps its scale,
#'   because a transform would turn additive effects into interactions.
#' * An exposure whose effect is not linear, which would appear as an
#'   interaction with any variant that correlates with it. The baseline then
#'   gains a natural spline of the exposure, and a message says so.
#' * An exposure whose effect differs with another covariate, such as ancestry.
#'   The baseline then gains their product, for the same reason.
#'
#' With `normalise = FALSE`, `p_value` is that of [anova()] in either family.
#' `terms` may name a variant of `condition`, for a variant-by-variant
#' interaction.
#'
#' Each added coefficient has an independent prior. By default, an interaction's
#' refers to one standard deviation of a continuous covariate. The effect is
#' reported if just one column is added. A dosage is read as lying between the
#' two nearest genotypes: 1.2 copies are 80% heterozygous and 20% homozygous.
#'
#' @section Large scans:
#' Use `draws = 0` to scan a chromosome. Nothing is then sampled. The
#' difference's median, interval and `prop_positive` come from a formula, or are
#' `NA` where it might miss them by more than 0.3, 0.7 and 0.02. From 10,000
#' samples, the default sampler uses the same formula wherever its error is
#' below the Monte Carlo error of `draws`. `sampler = "rwm"` always samples, and
#' so does a `prior` unless `draws` is 0.
#'
#' `route` says how each difference was found: by `"formula"`; by reusing the
#' baseline's draws for a variant with few `"carriers"`; by a full run of the
#' `"independence"`, `"mixed"` or `"rwm"` sampler; or by `"exact"` draws.
#'
#' A row does not depend on the other variants in the scan, so any row can be
#' rerun alone with the same `seed`, which [glance()] reports. All rows share
#' their random numbers, so their Monte Carlo errors are correlated. Scans of up
#' to 50 variants keep what their plots need.
#'
#' Under a [future::plan()] other than sequential, the workers share the
#' variants. The results are the same under every plan.
#'
#' @inheritParams posterior_deviance
#' @inheritSection posterior_deviance Limits
#' @param formula The baseline model: a formula as for [posterior_deviance()].
#' @param variants The names or indices of the variants to compare. They are
#'   columns of `data` or, with `genotypes`, its variants (all by default). A
#'   column may hold allele counts, dosages, logicals, or calls such as "AG".
#'   A position and alleles (`"1:100:A:G"`) or a range (`"1:100-200"`) serves as
#'   a name, as in the sets of [collapse_rare()].
#' @param genotypes `NULL`, a dense or sparse matrix of samples by variants, or
#'   a result of [read_genotypes()] or [collapse_rare()].
#' @param draws A whole number: the draws of each model's deviance, or 0 for
#'   none.
#' @param sampler `"auto"` or `"rwm"`: see [posterior_deviance()].
#' @param id The name of the column of `data` whose IDs join it to `genotypes`
#'   (to a matrix's row names), or of two columns such as `c("FID", "IID")`.
#'   Without it, rows are paired in order, which a genotype file does not allow.
#' @param coding How the minor allele enters the model: `"additive"`,
#'   `"dominant"` or `"recessive"`. `"score"` takes any numbers as they are.
#' @param prior_var `NULL` for the default, or a numeric vector: the Bayes
#'   factor's prior variances of the effect, which are mixed equally.
#' @param prior `NULL` for flat priors on the draws, or a list of `c(mean, sd)`
#'   named by coefficient. The minor allele's effect is named `.genotype`.
#' @param missing A vector of codes, such as `-9`, that mean a missing genotype.
#' @param impute A flag: whether to fill missing calls from nearby variants.
#' @param terms A one-sided formula: what the larger model adds.
#' @param condition `NULL`, or the names of variants that join the baseline with
#'   additive coding. They are found where `variants` are. Samples with a
#'   missing call for one are excluded and counted, unless `impute` is `TRUE`.
#' @param checkpoint `NULL`, or the path of a directory in which to store
#'   finished chunks. If the run is stopped, the same call resumes it and gives
#'   the same result. Genotypes are identified by content, so the files may be
#'   copied to another path or node. A directory that holds only another
#'   analysis is refused, and chunks from another version of the package are
#'   recomputed.
#' @param normalise A flag, used with `family = "gaussian"`. `FALSE` gives the
#'   test of [lm()]. See Quantitative traits.
#' @param min_mac A number: the minimum minor allele count among the analysed
#'   samples. Variants below it get no row, and a message counts them. For a
#'   score or a collapsed set, the carriers are counted.
#'
#' @return A tibble with a row for each variant. See [locusbayes_comparison] for
#'   its summaries and plots.
#'
#' | Column | Meaning |
#' |---|---|
#' | `variant` | Its name. Position and alleles come last, where known |
#' | `n` | Samples in both models |
#' | `carriers`, `case_carriers` | Samples with a dosage of 0.5 or more |
#' | `maf` | Minor allele frequency in those samples |
#' | `p_value` | The calibrated p-value |
#' | `median`, `lower`, `upper` | The difference and its central 95% interval |
#' | `prop_positive`, `mcse` | Its probability above 0, with Monte Carlo error |
#' | `ess`, `rhat` | Its bulk effective size and rank-normalised R-hat |
#' | `log_bf` | Log Bayes factor for an effect |
#' | `status` | See Reading the result |
#' | `effect_mean`, `effect_sd` | Posterior mean and sd of the log odds ratio |
#' | `route` | See Large scans |
#' | `p_lrt`, `df` | The likelihood-ratio test, and its degrees of freedom |
#' | `odds_ratio`, `or_lower`, `or_upper` | Odds ratio and its 95% interval |
#' | `eaf` | Frequency of the allele that the data count |
#' | `beta`, `se` | The unshrunk effect of that allele, and its standard error |
#'
#' For a quantitative trait, `effect_mean` and `effect_sd` are in its units.
#' @seealso [compare_models()] for any two models, and [gene_evidence()] for the
#'   rare variants of a gene.
#' @examples
#' samples <- simulate_gaw17(replicates = 1, seed = 1)
#' result <- compare_deviance(
#'   affected ~ age + smoke + ethnicity, samples,
#'   variants = c("v7", "v8", "v16", "any_rare"), seed = 1
#' )
#' result
#' plot(result)
#'
#' # A quantitative trait, conditional on v8, with no sampling.
#' compare_deviance(
#'   q1 ~ age + smoke, samples, c("v11", "any_rare"),
#'   family = "gaussian", condition = "v8", draws = 0
#' )
#'
#' # Does v8's effect differ in smokers?
#' compare_deviance(
#'   affected ~ age + smoke + .genotype, samples, "v8",
#'   terms = ~ .genotype:smoke, seed = 1
#' )
#' @export
compare_deviance <- function(formula, data, variants = NULL, genotypes = NULL,
                             draws = 10000, sampler = c("auto", "rwm"),
                             seed = NULL,
                             threads = getOption("locusbayes.threads", 2L),
                             id = NULL,
                             coding = c(
                               "additive", "dominant", "recessive", "score"
                             ),
                             prior_var = NULL, prior = NULL, missing = NULL,
                             impute = FALSE, family = "binomial",
                             terms = ~.genotype, condition = NULL,
                             checkpoint = NULL, normalise = TRUE, min_mac = 0) {
  call <- rlang::current_env()
  check_data_frame(data)
  check_formula(formula, call)
  check_terms(terms, formula, call)
  check_flag(impute)
  check_flag(normalise)
  check_number(min_mac, min = 0)
  coding <- rlang::arg_match0(coding, coding_names)
  family <- get_family_name(family, call)
  check_effect_variances(prior_var, call)
  check_prior_allowed(prior, family, call)
  source <- resolve_scan_genotypes(data, variants, genotypes, missing, call)
  check_that(
    coding %in% c("additive", "score") || !any(source$is_score), coding,
    "\"additive\" or \"score\" for counts and sums from collapse_rare()",
    "coding", call
  )
  source$is_score <- source$is_score | coding == "score"
  if (adds_dosage_only(formula, terms)) terms <- NULL
  design <- build_scan_design(
    formula, data, source, id, family, call, is.null(genotypes), terms,
    get_condition_source(
      genotypes %||% data, condition, source, missing, coding, impute, call
    )
  )
  design$normalise <- normalise && family == "gaussian" && is.null(terms)
  check_scores_fit_terms(source, design, call)
  if (normalise && !is.null(terms)) {
    design <- with_core_errors(calibrate_terms(design), call)
  }
  design <- add_priors(design, prior, call, is.null(prior_var))
  run <- plan_comparison(
    design, draws, sampler, get_checkpoint_seed(checkpoint, seed), threads,
    nrow(source$variants), coding, prior_var, call
  )
  run$min_mac <- as.double(min_mac)
  if (impute) source <- impute_calls(source)

  scanned <- scan_with_adjustments(design, source, run, checkpoint, call)
  scanned$rows$status[source$absent] <- match("absent", status_names)
  metadata <- describe_comparison(design, scanned$model, run)
  metadata$terms <- if (!is.null(terms)) deparse1(terms[[2L]])
  metadata$impute <- impute
  metadata$normalise <- design$normalise
  metadata$min_mac <- if (min_mac > 0) min_mac
  result <- new_comparison(source$variants, scanned, metadata)
  inform_omissions(metadata)
  omitted_count <- nrow(source$variants) - nrow(result)
  if (omitted_count > 0L) {
    cli::cli_inform(
      c(i = "Left out {format_count_noun(omitted_count, 'variant')} with a minor
             allele count below {.code min_mac = {min_mac}}."),
      class = "locusbayes_message"
    )
  }
  warn_failed_rows(result$status[!result$variant %in% metadata$condition])
  result
}

default_prior_var <- c(0.2, 0.4, 0.8, 1.6)^2

check_effect_variances <- function(prior_var, call) {
  check_that(
    is.null(prior_var) || is.numeric(prior_var) &&
      length(prior_var) %in% 1:100 &&
      all(prior_var >= 1e-10 & prior_var <= 1e6),
    prior_var, "NULL, or 1 to 100 variances, each from 1e-10 to 1e6",
    "prior_var", call
  )
}

#' @param design A list from `build_scan_design()`.
#' @param prior The user's priors for the draws.
#' @param prior_per_step A flag: whether the Bayes factor's prior refers to a
#'   typical step of each term. Otherwise it refers to a change of 1.
#' @return The design, with the baseline's `prior`, and the `effect_prior` of
#'   each column that depends on the variant.
#' @noRd
add_priors <- function(design, prior, call, prior_per_step = TRUE) {
  if (!prior_per_step && !is.null(design$terms)) {
    design$terms$prior_transform <- diag(design$terms$added)
  }
  fixed <- colnames(design$covariates)
  priors <- build_prior_matrix(
    prior, c(fixed, design$terms$names %||% ".genotype"), call
  )
  is_fixed <- seq_len(ncol(priors)) <= length(fixed)
  design$prior <- priors[, is_fixed, drop = FALSE]
  design$effect_prior <- priors[, !is_fixed, drop = FALSE]
  design
}

#' @param design A list from `add_priors()`.
#' @param variant_count A whole number of variants.
#' @inheritParams compare_deviance
#' @return A list from `plan_scan()`.
#' @noRd
plan_comparison <- function(design, draws, sampler, seed, threads,
                            variant_count, coding, prior_var, call) {
  run <- plan_run(
    draws, sampler, seed, threads,
    ncol(design$prior) + ncol(design$effect_prior), call,
    allow_none = TRUE
  )
  run$prior_per_step <- is.null(prior_var)
  plan_scan(run, variant_count, coding, prior_var %||% default_prior_var)
}

#' @param design,run As for `plan_comparison()`.
#' @param source A list from `as_genotype_source()`.
#' @return A list from `scan_on_plan()`.
#' @noRd
scan_variants <- function(design, source, run, checkpoint, call) {
  # Refuses a trait with no residual before any variant is read.
  if (design$family == "gaussian") fit_linear_model(design, call)
  with_core_errors(
    scan_on_plan(design, source, design$sample_indices, run, checkpoint, call),
    call
  )
}

#' @param model The C++ core's description of the baseline.
#' @return The settings that a comparison's record holds.
#' @noRd
describe_comparison <- function(design, model, run) {
  c(
    describe_analysis(design, model, run),
    run[c("coding", "prior_var", "prior_per_step")]
  )
}
