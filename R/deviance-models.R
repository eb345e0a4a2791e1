#' Compare any two models of one outcome
#'
#' Draws the posterior distribution of each model's deviance, independently and
#' on the same samples, and summarises the second's minus the first's. The
#' difference is negative where the second model fits better. The models need
#' not be nested: they may code a variant in two ways, or hold different
#' variants or covariates.
#'
#' One model extends the other if its columns can reproduce all of the other's,
#' however the two formulas are written. The p-values, the Bayes factor and the
#' effect need that, and are `NA` otherwise. Either model may be the larger.
#' `log_bf` is always for the second model against the first.
#'
#' If the larger model adds one column, the row is that of [compare_deviance()]
#' for that column as a score, and the effect is its coefficient. If it adds
#' several, each has an independent prior, and the p-values are those of
#' [anova()]. For a quantitative trait, `p_value` and `log_bf` are corrected for
#' heavy tails and unequal variances unless `normalise` is `FALSE`. Models that
#' are not nested are always compared on the trait's measured scale.
#'
#' @inheritParams compare_deviance
#' @inheritSection posterior_deviance Limits
#' @param formula1,formula2 Two formulas with the same outcome, as for
#'   [posterior_deviance()].
#' @param data A data frame with a row for each sample. A sample that lacks a
#'   variable of either model is excluded from both, and counted.
#' @return A tibble of one row, with the columns of [compare_deviance()].
#'   `variant` holds the second formula, and `carriers`, `case_carriers` and
#'   `maf` are `NA`. See [locusbayes_comparison] for its summaries and plots.
#' @examples
#' samples <- simulate_gaw17(replicates = 1, seed = 1)
#'
#' # Nested: does smoking matter?
#' compare_models(affected ~ age, affected ~ age + smoke, samples, seed = 1)
#'
#' # Not nested: does v8 act additively, or as a dominant allele?
#' compare_models(
#'   q1 ~ v8, q1 ~ I(v8 > 0), samples,
#'   family = "gaussian", seed = 1
#' )
#' @export
compare_models <- function(formula1, formula2, data, draws = 10000,
                           sampler = c("auto", "rwm"), seed = NULL,
                           threads = getOption("locusbayes.threads", 2L),
                           prior_var = NULL, family = "binomial",
                           normalise = TRUE) {
  call <- rlang::current_env()
  check_formula(formula1, call, "formula1")
  check_formula(formula2, call, "formula2")
  check_data_frame(data)
  check_effect_variances(prior_var, call)
  check_flag(normalise)
  designs <- build_paired_designs(
    formula1, formula2, data, get_family_name(family, call), call
  )
  ranks <- vapply(designs, function(design) {
    qr(reduce_rows(design$covariates), tol = 1e-11)$rank
  }, 0L)
  designs <- designs[order(ranks)]
  run <- plan_comparison(
    add_priors(designs[[2L]], NULL, call), draws, sampler, seed, threads, 1L,
    "score", prior_var, call
  )
  smaller <- designs[[1L]]
  added <- find_added_columns(smaller, designs[[2L]])
  nested <- length(added) > 0L
  # Models that are not nested have no common baseline to normalise by.
  designs[[1L]]$normalise <- normalise && nested && is_gaussian(smaller)
  scanned <- compare_designs(designs, added, run, call)
  if (is.unsorted(ranks)) scanned <- swap_models(scanned)
  scanned$rows[c("carriers", "case_carriers", "maf", "eaf")] <- NA_real_

  metadata <- describe_comparison(smaller, scanned$model, run)
  metadata[c("formula", "second", "nested")] <-
    list(deparse1(formula1), deparse1(formula2), nested)
  metadata$terms <- scanned$terms
  metadata$normalise <- scanned$normalise
  metadata$added <- colnames(added)
  result <- new_comparison(list(variant = metadata$second), scanned, metadata)
  inform_omissions(metadata)
  warn_failed_rows(result$status)
  result
}

#' @return A list of two results of `build_design()`, for the same samples.
#' @noRd
build_paired_designs <- function(formula1, formula2, data, family, call) {
  formulas <- list(formula1 = formula1, formula2 = formula2)
  complete <- Reduce(`&`, lapply(names(formulas), function(arg) {
    stats::complete.cases(
      evaluate_formula(formulas[[arg]], data, NULL, call, arg)
    )
  }))
  designs <- lapply(unname(formulas), function(formula) {
    design <- build_design(formula, data, call, complete, family = family)
    design$metadata[c("incomplete", "unmatched")] <- list(sum(!complete), 0L)
    if (family == "gaussian") fit_linear_model(design, call)
    design
  })
  if (!identical(designs[[1L]]$outcome, designs[[2L]]$outcome)) {
    abort_input(
      c(
        "The outcomes {.var {designs[[1L]]$metadata$outcome}} and
         {.var {designs[[2L]]$metadata$outcome}} differ, so their deviances
         cannot be compared.",
        i = "Give both formulas the same outcome."
      ),
      call = call
    )
  }
  designs
}

#' @param smaller,larger Lists from `build_design()`.
#' @return `NULL` unless `larger` can reproduce every fit of `smaller`. Else a
#'   matrix of those of its columns that `smaller` cannot reproduce.
#' @noRd
find_added_columns <- function(smaller, larger) {
  own <- cbind(smaller$covariates, smaller$offset - larger$offset)
  if (ncol(find_independent_columns(larger$covariates, own)) == 0L) {
    find_independent_columns(smaller$covariates, larger$covariates)
  }
}

#' @param designs A list from `build_paired_designs()`, by ascending rank.
#' @param added A result of `find_added_columns()`.
#' @param run A list from `plan_comparison()`.
#' @return A list like that of `scan_variants()`, with the names of any `terms`.
#' @noRd
compare_designs <- function(designs, added, run, call) {
  design <- designs[[1L]]
  column <- as.double(added)
  if (length(added) > 0L && (ncol(added) > 1L || all(added == added[[1L]]))) {
    design$terms <- new_dosage_terms(list(added, added, added), ncol(added))
    design$terms$is_calibrated <- design$normalise
    design$normalise <- FALSE
    column <- double()
  }
  progress <- new_lazy_progress("Sampling", 2 * run$chains * run$length)
  scanned <- with_core_errors(
    compare_models_cpp(
      add_priors(design, NULL, call, run$prior_per_step), run, column,
      if (length(added) == 0L) designs[[2L]],
      function(model) check_not_fully_separated(model, call), progress
    ),
    call
  )
  scanned$draws <- lapply(scanned$draws, thin_draws, run)
  scanned$terms <- design$terms$names
  scanned$normalise <- design$normalise
  scanned
}

#' @param scanned A list from `scan_variants()`, of one row.
#' @return The same, for the first model against the second.
#' @noRd
swap_models <- function(scanned) {
  rows <- scanned$rows
  scanned$rows[c("median", "lower", "upper", "log_bf")] <-
    list(-rows$median, -rows$upper, -rows$lower, -rows$log_bf)
  scanned$rows$prop_positive <- 1 - rows$prop_positive
  if (any(lengths(scanned$draws) > 0L)) {
    draws <- get_plotted_deviances(scanned$draws[[1L]])
    draws[c("baseline", "model")] <- draws[c("model", "baseline")]
    scanned$draws[[1L]] <- draws
  }
  scanned
}
