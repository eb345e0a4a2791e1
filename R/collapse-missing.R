# Adjusts the test of a collapsed set for missing calls that depend on the
# outcome.

# A shift of 0.1 in a z score multiplies a two-sided p-value of 1e-5 by at most
# cosh(0.1 * 4.4) = 1.1.
max_missing_call_bias <- 0.1
# Missing calls are a covariate if this fraction of the information remains.
min_remaining_information <- 0.25
# Copying a set reports missing calls that remove this fraction of its mean.
max_copied_loss <- 0.05

#' Repeat the test of each collapsed set that its missing calls would bias
#'
#' @param scanned A list from `scan_variants()`.
#' @param losses As in `new_collapsed()`.
#' @return `scanned`, with those sets' rows replaced.
#' @noRd
rescan_biased_sets <- function(scanned, design, source, losses, run, call) {
  fit <- with_core_errors(fit_baseline(design), call)
  design_rows <- match(seq_len(source$sample_count), design$sample_indices)
  residuals <- fit$residuals - mean(fit$residuals)
  residuals <- residuals / sqrt(mean(residuals^2))
  is_adjusted <- logical(length(source$columns))
  for (index in which(!is.na(scanned$rows$p_value))) {
    set <- source$columns[[index]]
    rows <- design_rows[losses$samples[[set]]]
    bias <- estimate_missing_call_bias(
      source$data, set, design_rows, residuals, rows, losses$fractions[[set]]
    )
    if (!isTRUE(abs(bias) > max_missing_call_bias)) next
    retained <- rep(1, length(design$rows))
    retained[rows[!is.na(rows)]] <- 1 - losses$fractions[[set]][!is.na(rows)]
    one_set <- slice_source(source, index)
    values <- drop(
      read_minor_dosages(one_set, design$sample_indices, run$coding, call)
    )
    adjusted <- adjust_for_missing_calls(design, fit, values, retained)
    row <- scan_variants(adjusted, one_set, run, NULL, call)
    scanned$rows <- Map(replace, scanned$rows, index, row$rows)
    scanned$draws[index] <- row$draws
    is_adjusted[[index]] <- TRUE
  }
  if (any(is_adjusted)) {
    cli::cli_inform(
      c(i = "Adjusted for missing calls that depend on the outcome:
             {format_truncated_list(source$variants$variant[is_adjusted])}."),
      class = "locusbayes_message"
    )
  }
  scanned
}

#' The mean of a set's z score if it has no effect
#'
#' A sample's expected value e is proportional to the fraction that is called,
#' so the score sum(g r) has the mean sum(e r). The cost is proportional to the
#' carriers and the samples with a missing call.
#'
#' @param columns The `columns` of `new_collapsed()`.
#' @param set A whole number: the set's index in them.
#' @param design_rows An integer vector: each sample's row in the design, or NA.
#' @param residuals The design's residuals r, with mean 0 and mean square 1.
#' @param rows,fractions The set's losses, with rows in the design, or NA.
#' @noRd
estimate_missing_call_bias <- function(columns, set, design_rows, residuals,
                                       rows, fractions) {
  start <- columns$start[[set]]
  entries <- start + seq_len(columns$start[[set + 1L]] - start)
  value_rows <- design_rows[columns$row[entries] + 1L]
  values <- columns$value[entries][!is.na(value_rows)]
  excluded <- value_rows[!is.na(value_rows)][is.na(values)]
  is_used <- !is.na(rows) & !rows %in% excluded
  fractions <- fractions[is_used]
  count <- length(residuals) - length(excluded)
  mean_residual <- -sum(residuals[excluded]) / count
  total <- sum(values, na.rm = TRUE)
  bias <- -total / (count - sum(fractions)) *
    sum(fractions * (residuals[rows[is_used]] - mean_residual))
  bias / sqrt(max(sum(values^2, na.rm = TRUE) - total^2 / count, 0))
}

#' Remove the association that a set's missing calls create
#'
#' Adding `retained` to the covariates makes the score's mean 0. Where it would
#' nearly separate the cases from the controls, an offset is used instead.
#'
#' @param fit A list from `fit_baseline()`.
#' @param values A numeric vector: the set's value g for each sample, or `NA`.
#' @param retained A numeric vector: the fraction of its mean e that is called.
#' @return The adjusted design.
#' @noRd
adjust_for_missing_calls <- function(design, fit, values, retained) {
  rows <- which(!is.na(values))
  values <- values[rows]
  expected <- retained[rows] * sum(values) / sum(retained[rows])
  covariates <- cbind(design$covariates, .called = retained)
  if (design$family == "binomial" && is.null(design$terms) &&
        sum(fit_baseline(design, covariates, rows)$weights) <
          min_remaining_information * sum(fit$weights[rows])) {
    design$offset[rows] <- design$offset[rows] +
      values * find_null_effect(design, rows, values, expected)
  } else {
    design$covariates <- covariates
    design$prior <- cbind(design$prior, .called = c(0, Inf))
  }
  design
}

#' The log odds ratio that missing calls alone would give a set
#'
#' @param rows An integer vector: the samples with a value.
#' @param values,expected Numeric vectors: g and e for those samples.
#' @return The b at which the offset b g gives the score sum((g - e) r), whose
#'   mean is 0. For a count it is near the log ratio of the call rates in cases
#'   and controls.
#' @noRd
find_null_effect <- function(design, rows, values, expected) {
  fit_residuals <- function(effect) {
    design$offset[rows] <- design$offset[rows] + effect * values
    fit_baseline(design, rows = rows)$residuals
  }
  score <- sum((values - expected) * fit_residuals(0))
  compute_excess <- function(effect) {
    sum(values * fit_residuals(effect)) - score
  }
  limits <- c(-6, 6) / compute_typical_step_cpp(values)
  excesses <- vapply(limits, compute_excess, 0)
  if (prod(excesses) >= 0) {
    return(limits[[which.min(abs(excesses))]])
  }
  stats::uniroot(
    compute_excess, limits, f.lower = excesses[[1L]], f.upper = excesses[[2L]],
    tol = 1e-4 * limits[[2L]]
  )$root
}

#' @param source A list from `as_genotype_source()`, to be copied to a matrix.
#' @noRd
inform_unadjusted_sets <- function(source) {
  sums <- vapply(source$losses$fractions[source$columns], function(fractions) {
    sum(fractions[fractions < 1 - 1e-9])
  }, 0)
  sets <- source$variants$variant[sums > max_copied_loss * source$sample_count]
  if (length(sets) > 0L) {
    cli::cli_inform(
      c(
        "!" = "Missing calls count as no rare allele, and are frequent in
               {format_truncated_list(sets)}.",
        i = "To test these sets, pass the result of {.fn collapse_rare} as
             {.arg genotypes}, which adjusts for missing calls."
      ),
      class = "locusbayes_message"
    )
  }
}
