#' Fine-map loci
#'
#' Turns each variant's evidence into its posterior inclusion probability (PIP),
#' which is the probability that it is causal, and finds the credible sets.
#'
#' Without `ld`, each locus is assumed to have exactly one causal variant. A PIP
#' is then the variant's prior times its Bayes factor, scaled so that the PIPs
#' of the locus sum to 1. With `ld`, the same calculation is repeated for each
#' of up to ten signals, and every signal gets its own credible set.
#' [finemap_ld] explains what to give, and what is checked.
#'
#' @section The effect prior:
#' By default the prior on a causal variant's effect is normal with a variance
#' of 0.04, which suits log odds ratios and standardised traits. A larger
#' variance is used where it gives the locus a larger Bayes factor. Estimates
#' whose standard error is over 100 times the locus's median are excluded
#' from this, so a failed fit cannot widen the prior.
#'
#' Allele frequencies and sample sizes show when a trait is in other units, and
#' the starting variance is then 0.04 times the trait's. That happens if the
#' trait's standard deviation is below 0.6, or if it is above 2.5 and too large
#' to come from log odds ratios with at least 25 cases. Without sample sizes,
#' only a median standard error below 0.0005 shows other units, and the prior's
#' standard deviation then starts at 20 times that median.
#'
#' [glance()] reports the variance that was used, and [prior_sensitivity()]
#' shows how much it matters. With `trait_sd`, the prior's standard deviation is
#' 0.15 times the trait's, which is coloc's convention for quantitative traits.
#'
#' @section Unequal sample sizes:
#' A variant loses evidence with each cohort or sample that lacks it, so its
#' Bayes factor cannot be compared with the others' as it stands. Where sample
#' sizes differ within a locus, the PIPs allow for the missing samples, and the
#' result gains the column `adjusted_log_bf`. The PIPs of one signal are
#' proportional to the prior times that Bayes factor, and [colocalise()] and
#' [learn_priors()] use it. With `ld`, each signal's missing evidence is imputed
#' from correlated variants. With equal or unknown sizes, or `robust = FALSE`,
#' nothing is adjusted.
#'
#' The size is the first of these that varies in the locus: `n_effective`; that
#' implied by `n_cases` or `case_fraction`; `n`; and the number of studies, from
#' `n_studies` or `direction`. Given `eaf` or `maf`, the standard errors correct
#' a size that contradicts them; a number of studies is used only then. For a
#' binary trait, give frequencies or case counts as well as a total `n`. A large
#' `i2` at the lead widens the set.
#'
#' Bayes factors that are given as `log_bf` cannot be adjusted, and get the flag
#' `uneven_sample_size` if the missing samples could change a credible set. A
#' result of [compare_deviance()] is then refused: run it with `impute = TRUE`.
#'
#' @section Rows that are not candidates:
#' Every row is returned. One whose `beta` or `se` is missing, whose `se` is
#' infinite, or where both are 0, has `pip = NA`, and a warning counts them.
#'
#' Rows are the same variant if they share a position and both alleles in either
#' order or, where those are not known, an ID. An exact repeat counts once, and
#' its later rows have `pip = NA`. A repeat with other values is an error.
#'
#' @section Changing a fit:
#' A fit can be sorted, filtered, grouped, joined, saved and given new columns.
#' Fits with the same settings can be bound together. If their loci have the
#' same names, distinguish them with `dplyr::bind_rows(.id = )`. Binding
#' different results adds the column `.record_id`, which links each row to its
#' settings.
#'
#' The PIPs stay those of the original candidates. To change the candidates,
#' filter the rows and call `finemap()` again. [credible_set()] and [glance()]
#' stop with an error if required rows were removed.
#'
#' @section Limits:
#' A table can have up to 2,147,483,647 rows. With one signal a locus, the
#' result needs a copy of the input and 20 bytes a row.
#'
#' @param data A data frame that [as_sumstats()] accepts. It may instead have
#'   the columns `variant` and `log_bf`, holding natural-log Bayes factors, as
#'   the result of [compare_deviance()] does.
#' @param prior_var `"auto"`, or the variance of the normal prior on the effect,
#'   in the squared units of `beta`. Several values mean their mixture.
#' @param prior Each variant's prior probability of being causal, or any
#'   multiple of it. Give a column name, or a numeric vector that is named by
#'   variant or has one value a row. A vector is returned in the column
#'   `variant_prior`. `NULL` gives equal priors. See also [learn_priors()].
#' @param coverage A number above 0 and at most 1: the probability that each
#'   credible set must hold.
#' @param by A character vector: the columns that together identify a locus. By
#'   default these are `locus`, any dplyr groups, and the columns that
#'   distinguish traits, which are found as in [define_loci()]. A fit that is
#'   given again keeps its own.
#' @param ld `NULL`, or the linkage disequilibrium (LD) between the variants, as
#'   a correlation matrix or as genotypes. See [finemap_ld].
#' @param threads A whole number: how many threads to use.
#' @inheritParams log_abf
#' @param trait_sd For a quantitative trait, its standard deviation. Give a
#'   number, the name of a column, or `"estimate"`, which estimates it for each
#'   locus from `se`, `eaf` and `n`. It replaces `prior_var`.
#' @param signals A whole number up to 100: the maximum number of causal
#'   variants in a locus. The default is 1 without `ld`, and 10 with it. With
#'   `signals = 1`, the LD only checks the fit and never changes a PIP.
#' @param ld_n The number of samples from which `ld` was computed, or `Inf` if
#'   it comes from the study itself. By default it is counted from genotypes, or
#'   estimated for a matrix.
#' @param robust A flag. `TRUE` allows for unequal sample sizes and for noise in
#'   the LD, refines the fit and looks for flipped alleles. `FALSE` is the plain
#'   published algorithm, which takes `ld` as exact.
#' @param min_purity A number from 0 to 1: the minimum absolute correlation
#'   between two members of a credible set. A signal that falls below it is
#'   unresolved: it has a row in `summary()`, but no set. It applies where
#'   several signals are fitted.
#' @return A tibble of class `locusbayes_fit`, with the input rows in their
#'   order. They gain `log_bf`, the variant's own log Bayes factor; `pip`; and
#'   `in_set`, which says whether it is in a credible set. With `ld` they also
#'   gain `signal`, the number of that set, and the columns in [finemap_ld].
#'   See [credible_set()], [summary()][glance.locusbayes_fit] and
#'   [plot()][plot.locusbayes_fit].
#' @references Maller JB et al. (2012). Bayesian refinement of association
#'   signals for 14 loci in 3 common diseases. *Nature Genetics* 44, 1294-1301.
#'
#'   Wang G, Sarkar A, Carbonetto P, Stephens M (2020). A simple new approach to
#'   variable selection in regression, with application to genetic fine mapping.
#'   *Journal of the Royal Statistical Society B* 82, 1273-1300.
#' @family fine-mapping
#' @examples
#' locus <- data.frame(
#'   variant = c("A", "B", "C", "D"),
#'   beta = c(0.2, 0.15, -0.12, 0.08),
#'   se = c(0.1, 0.05, 0.06, 0.08)
#' )
#' fit <- finemap(locus)
#' fit
#' credible_set(fit)
#' glance(fit)
#'
#' finemap(locus, prior = c(A = 0.4, B = 0.3, C = 0.2, D = 0.1))
#' @export
finemap <- function(data, prior_var = "auto", prior = NULL, coverage = 0.95,
                    by = NULL, ld = NULL,
                    threads = getOption("locusbayes.threads", 2L),
                    prior_weights = NULL, trait_sd = NULL, signals = NULL,
                    ld_n = NULL, robust = TRUE, min_purity = 0.5) {
  call <- environment()
  effect_prior <- choose_effect_prior(prior_var, prior_weights, trait_sd, call)
  check_probability(coverage)
  signals <- check_signals(signals, ld, ld_n, robust, call)
  check_min_purity(min_purity, call)
  data <- convert_coloc_list(data, call)
  problem <- build_finemap_problem(data, prior, by, threads, robust, call)
  columns <- copy_columns(problem$columns)
  has_estimates <- !has_log_bf_only(columns)
  if (!has_estimates) {
    if (!effect_prior$widen) {
      warn_unused_effect_prior()
    }
    effect_prior$widen <- FALSE
    trait_sd <- NULL
  } else if ("log_bf" %in% names(data) && !"pip" %in% names(data)) {
    cli::cli_inform(
      "Replacing {.field log_bf}, using {.field beta} and {.field se}."
    )
  }
  loci <- problem$loci
  scale <- get_trait_variance(trait_sd, columns, loci, problem$repeats, call)
  fitted <- fit_loci(problem, effect_prior, scale, coverage, call)
  report_excluded_rows(problem, fitted)

  if (is.numeric(prior)) {
    prior <- "variant_prior"
    columns[[prior]] <- copy_columns(problem["prior"])$prior
  }
  if ("pip" %in% names(data)) {
    columns[setdiff(ld_columns, names(loci$keys))] <- NULL # Of an earlier fit.
  }
  columns[["adjusted_log_bf"]] <- NULL
  columns[names(fitted$rows)] <- fitted$rows
  settings <- list(
    by = as.character(names(loci$keys)), coverage = coverage,
    prior_column = prior, effect_prior = if (has_estimates) effect_prior
  )
  summary <- diagnose_loci(columns, problem, fitted$loci, coverage, data, call)
  effects <- NULL
  if (!is.null(ld) && nrow(data) > 0L) {
    one_signal <- list(
      columns = columns, loci = loci, prior = problem$prior,
      effect_prior = settings$effect_prior, scale = summary$scale,
      coverage = coverage, sample_fraction = problem$sample_fraction
    )
    options <- list(
      ld_n = ld_n, signals = signals, robust = robust, min_purity = min_purity,
      is_adjusted = is_adjusted_scan(data)
    )
    fitted_ld <- fit_with_ld(one_signal, ld, options, problem$threads, call)
    columns[names(fitted_ld$rows)] <- fitted_ld$rows
    summary <- add_ld_results(summary, fitted_ld)
    if (!is.null(fitted_ld$signals)) {
      settings$max_signals <- signals
      effects <- lapply(fitted_ld$signals, function(locus) {
        locus$rows <- select_rows(columns[candidate_columns], locus$rows)
        locus
      })
    }
  }
  keys <- new_table(loci$keys, rows = length(loci$first))
  stored <- store_signals(summary, settings, effects)
  new_result(
    columns, "locusbayes_fit", settings, keys, stored$per_key,
    stored$nested_tables,
    copy = FALSE
  )
}

ld_columns <- c("signal", "flipped", "r_lead", "conditional_z")

#' @param min_purity As for [finemap()].
#' @noRd
check_min_purity <- function(min_purity, call) {
  check_that(
    is_number(min_purity) && isTRUE(min_purity >= 0 && min_purity <= 1),
    min_purity, "a number from 0 to 1", "min_purity", call
  )
}

#' @param signals,ld,ld_n,robust As for [finemap()].
#' @return The number of signals, an integer.
#' @noRd
check_signals <- function(signals, ld, ld_n, robust, call) {
  check_flag(robust, call = call)
  if (!is.null(ld_n)) {
    check_that(
      !is.null(ld) && is.numeric(ld_n) && length(ld_n) == 1L && ld_n >= 2, ld_n,
      "a number of samples from 2 to Inf, given along with `ld`", "ld_n", call
    )
  }
  if (is.null(signals)) {
    return(if (is.null(ld)) 1L else 10L)
  }
  check_count(signals, max = 100L, call = call)
  if (signals > 1L && is.null(ld)) {
    abort_input(
      c(
        "Several signals cannot be distinguished without their LD.",
        i = "Give {.arg ld}, or leave out {.arg signals}."
      ),
      call = call
    )
  }
  as.integer(signals)
}

#' @param summary A list of columns with a value for each locus.
#' @param fitted_ld The result of `fit_with_ld()`.
#' @return `summary`, with the LD results of each locus.
#' @noRd
add_ld_results <- function(summary, fitted_ld) {
  summary[names(fitted_ld$loci)] <- fitted_ld$loci
  summary$flags <- bitwOr(summary$flags, encode_flags(fitted_ld$flags))
  if (is.null(fitted_ld$signals)) {
    return(summary)
  }
  summary$flags <- clear_flag(summary$flags, "several_peaks")
  summary$peaks <- NULL
  summary
}

#' @param problem The result of `build_finemap_problem()`.
#' @param effect_prior The result of `choose_effect_prior()`.
#' @param scale A double for each locus, which multiplies the prior's variances.
#' @param coverage A probability.
#' @return A list of the columns for the `rows` and for the `loci`.
#' @noRd
fit_loci <- function(problem, effect_prior, scale, coverage, call) {
  columns <- list(
    frequency = get_frequency_column(problem$columns),
    n = problem$columns[["n"]], i2 = get_numeric_column(problem$columns, "i2"),
    is_uncertain = problem$sizes$is_uncertain,
    sample_fraction = if (!is.null(problem$evidence[["beta"]])) {
      problem$sample_fraction
    }
  )
  fitted <- finemap_cpp(
    problem$evidence, problem$prior, problem$repeats, problem$loci,
    effect_prior, scale, columns, coverage, problem$threads
  )
  if (any(fitted$is_adjusted)) fitted$loci$is_adjusted <- fitted$is_adjusted
  if (all(fitted$valid)) {
    return(fitted)
  }
  evidence <- problem$evidence
  if (is.null(evidence[["beta"]])) {
    check_rows(
      which(evidence$log_bf == Inf), "{.field log_bf} is infinite",
      "Use the log scale, or give {.field beta} and {.field se}.",
      call
    )
  } else {
    check_estimates(evidence$beta, evidence$se, call)
  }
  check_variant_priors(
    problem$prior, problem$columns[["variant"]], is_candidate(evidence), call
  )
  labels <- format_locus_labels(select_rows(problem$loci$keys, !fitted$valid))
  abort_input(
    c(
      "Every variant has a prior or Bayes factor of 0 in
       {format_truncated_list(labels)}.",
      i = "Give at least one variant of each locus a positive {.arg prior}."
    ),
    call = call
  )
}

warn_unused_effect_prior <- function() {
  cli::cli_warn(c(
    "The effect prior is not used, because the data give {.field log_bf}.",
    i = "Set {.arg prior_var} where the Bayes factors are computed."
  ))
}

#' @param problem,fitted The results of `build_finemap_problem()` and
#'   `fit_loci()`.
#' @noRd
report_excluded_rows <- function(problem, fitted) {
  repeats <- problem$repeats
  if (length(repeats) > 0L) {
    cli::cli_inform(paste(
      "Exact repeats of a variant count once, so {length(repeats)} row{?s}",
      "{?has/have} {.code pip = NA}: {format_truncated_list(repeats)}."
    ))
  }
  pip <- fitted$rows$pip
  if (sum(fitted$loci$n_variants) + length(repeats) < length(pip)) {
    rows <- setdiff(which(is.na(pip)), repeats)
    cli::cli_warn(
      paste(
        "{length(rows)} row{?s} {?has/have} a missing or unusable",
        "{.field {names(problem$evidence)}}, so {.code pip = NA}:",
        "{cli::qty(length(rows))}row{?s} {format_truncated_list(rows)}."
      ),
      class = "locusbayes_missing_rows"
    )
  }
}
