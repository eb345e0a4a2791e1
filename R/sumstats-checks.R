# Checks on the values of summary statistics. `call` is always the environment
# of the function that the user called.

#' @param cause,remedy Strings: cli templates, evaluated in the caller.
#' @noRd
abort_sumstats <- function(cause, remedy, call) {
  abort_input(c(cause, i = remedy), call = call, .envir = parent.frame())
}

warn_sumstats <- function(cause, remedy) {
  cli::cli_warn(
    c(cause, i = remedy), class = "locusbayes_warning", .envir = parent.frame()
  )
}

#' @param x A numeric vector. Valid input needs no allocation.
#' @param low,high Numbers: the closed range allowed.
#' @param column A string: the user's name for the column.
#' @param fault,remedy As in `check_rows()`, but `fault` follows the column.
#' @noRd
check_range <- function(x, low, high, column, fault, remedy, call) {
  if (!is_within_cpp(x, low, high)) {
    check_rows(
      x < low | x > high, paste("Column {.field {column}}", fault), remedy, call
    )
  }
}

#' Stop if a row with p = 0, which may be the lead variant, has no effect
#'
#' @param neg_log10_p `NULL`, or a numeric vector.
#' @param lacks_effect A logical vector: the rows with no beta or no se.
#' @param sources Column names, named by role.
#' @noRd
check_zero_p <- function(neg_log10_p, lacks_effect, sources, call) {
  check_rows(
    neg_log10_p == Inf & lacks_effect,
    "Column {.field {get_p_column(sources)}} has a p-value of 0 or only a bound,
     and no beta and se to use instead,",
    "Supply beta and se, z, or -log10 p. P-values such as 1e-400 keep their
     value as text, and in {.fn read_sumstats}.", call
  )
}

#' @param n A whole number of rows.
#' @noRd
check_has_rows <- function(n, call) {
  if (n == 0L) {
    abort_sumstats(
      "The summary statistics have no rows.",
      "Check the file, and any filter that was applied.", call
    )
  }
}

#' @param n A whole number of rows.
#' @return Up to 200 evenly spaced row indices, on which scales are checked.
#' @noRd
sample_rows <- function(n) {
  if (n <= 200L) seq_len(n) else as.integer(seq.int(1L, n, length.out = 200L))
}

#' Check that the effects are consistent with the p-values
#'
#' @param effects A list of `beta` and `se`: all the rows.
#' @param neg_log10_p `NULL`, or the values at the `sample_rows()`.
#' @param route A result of `select_route()`.
#' @param mapping A result of `map_columns()`.
#' @noRd
check_effect_scale <- function(effects, neg_log10_p, route, mapping, call) {
  sources <- mapping$sources
  rows <- sample_rows(length(effects$beta))
  beta <- effects$beta[rows]
  se <- effects$se[rows]
  comparison <- if (is.null(neg_log10_p) || "p" %in% route) {
    "unknown"
  } else {
    compare_with_p(beta, se, neg_log10_p)
  }
  if (comparison == "agrees") {
    return(invisible())
  }
  is_beta <- route[["beta"]] == "beta"
  if (comparison == "unknown") {
    if (is_beta) check_for_ratios(effects$beta, beta, se, route, mapping, call)
  } else if (comparison == "ratios" && is_beta) {
    abort_ratios(sources, "the p-values agree with their logarithms", call)
  } else if (comparison == "variances" && route[["se"]] == "se") {
    abort_sumstats(
      "Column {.field {sources[['se']]}} seems to hold variances: the p-values
       agree with its square root, and disagree with beta / se.",
      "Take the square root, or name it as {.field variance} in
       {.code as_sumstats(columns = )}.", call
    )
  } else {
    report_disagreement(get_p_column(sources), mapping, call)
  }
}

#' @param statistic A string: the column of p-values or z-scores.
#' @param mapping A result of `map_columns()`.
#' @noRd
report_disagreement <- function(statistic, mapping, call) {
  used <- mapping$sources[get_route_roles(names(mapping$sources))]
  cause <- "The values in {.field {statistic}} disagree with {.field {used}}."
  if (mapping$is_partial_match) {
    abort_sumstats(
      cause, "Select one test by its effect, as in {.code columns =
              c({names(used)[[1L]]} = {describe_value(used[[1L]])})}.", call
    )
  }
  warn_sumstats(
    cause, "Check that they come from one test. Fine-mapping uses beta / se."
  )
}

#' Check effects from partially matched names against a column of z-scores
#'
#' @param values A list of columns named by role, at the `sample_rows()`.
#' @param route,mapping As in `check_effect_scale()`.
#' @noRd
check_unused_z <- function(values, route, mapping, call) {
  if (mapping$is_partial_match && route[["se"]] == "se") {
    z <- values[["z"]]
    implied <- convert_z_to_log_p(values[["beta"]] / values[["se"]])
    comparison <- compare_with_p(z, rep(1, length(z)), implied, 1.25)
    if (!comparison %in% c("agrees", "unknown")) {
      report_disagreement(mapping$sources[["z"]], mapping, call)
    }
  }
}

#' Check z-scores against the p-values, and against the signs of the effects
#'
#' @param values,route,mapping As in `check_unused_z()`.
#' @noRd
check_used_z <- function(values, route, mapping, call) {
  z <- values[["z"]]
  p <- values[["neg_log10_p"]] %||% NA
  sources <- mapping$sources
  is_consistent <- function(z) {
    compare_with_p(z, rep(1, length(z)), p, 1.1) == "agrees"
  }
  if (is_within_cpp(z, 0, Inf)) {
    if (is_consistent(sqrt(z)) && !is_consistent(z)) {
      abort_sumstats(
        "Column {.field {sources[['z']]}} holds chi-squared statistics, not z:
         the p-values agree with its square root.",
        "Ignore it with {.code columns = c(z = NA)}.", call
      )
    }
  } else if (route[["beta"]] == "beta") {
    beta <- values[["beta"]]
    is_ratio <- beta > 0 & (beta - 1) * z >= 0
    if (any(z[is_ratio] < 0, na.rm = TRUE) && all(is_ratio, na.rm = TRUE)) {
      abort_ratios(sources, "they are below 1 just where z is negative", call)
    }
  }
}

#' Detect odds ratios in `beta` without p-values
#'
#' @param all_beta A numeric vector: every effect.
#' @param beta,se Numeric vectors: the `sample_rows()`.
#' @param route,mapping As in `check_effect_scale()`.
#' @noRd
check_for_ratios <- function(all_beta, beta, se, route, mapping, call) {
  if (!isTRUE(min(beta, Inf, na.rm = TRUE) > 0) ||
        !is_within_cpp(all_beta, 0, Inf)) {
    return(invisible())
  }
  sources <- mapping$sources
  evidence <- "all are positive and typically near 1"
  if (!route[["se"]] %in% c("z", "p")) {
    if (is_ratio_like(beta)) {
      hint <- "If they are true effects, add their p-values as {.field p}."
      abort_ratios(sources, evidence, call, hint)
    }
    # True effects far from 0 seldom lie within their standard errors of 1.
    is_at_one <- beta != 1 & abs(log(beta)) < 2.5 * se & beta > 15 * se
  } else if (is_ratio_like(beta) || is_centred_on_one(beta, beta / se)) {
    # A derived se agrees with any effect, so only the user can confirm it.
    if (!"beta" %in% mapping$specified) {
      abort_ratios(
        sources, evidence, call,
        "If they are true effects, confirm that with
         {.code columns = c(beta = {describe_value(sources[['beta']])})}."
      )
    }
    is_at_one <- TRUE
  } else {
    is_at_one <- beta != 1 & abs(log(beta)) < 0.2 & beta < 2.5 * se
  }
  if (length(beta) > 1L && isTRUE(mean(is_at_one, na.rm = TRUE) >= 0.5)) {
    warn_sumstats(
      "Column {.field {sources[['beta']]}} may hold odds ratios: all are
       positive and typically near 1.",
      "If so, take logarithms, or name it as {.field odds_ratio} in
       {.code as_sumstats(columns = )}."
    )
  }
}

#' Warn if the signs or the effect allele of a generic table are ambiguous
#'
#' @param beta A numeric vector.
#' @param header A character vector of column names.
#' @param mapping A result of `map_columns()`.
#' @noRd
warn_ambiguous_signs <- function(beta, header, mapping) {
  sources <- mapping$sources
  if (sum(beta[sample_rows(length(beta))] > 0, na.rm = TRUE) >= 50L &&
        is_within_cpp(beta, 0, Inf)) {
    warn_sumstats(
      "No effect in {.field {sources[get_route_roles(names(sources))][[1L]]}} is
       negative.",
      "That is correct only if each effect allele is the one that increases the
       trait. If signs were removed, the data cannot be used with LD."
    )
  } else if (identical(header[1:5], c("SNP", "CHR", "BP", "A1", "A2")) &&
               all(c("FRQ", "BETA") %in% header) &&
               !"effect_allele" %in% mapping$specified) {
    warn_sumstats(
      "Took {.field A1} as the effect allele, but MungeSumstats writes this
       header too, and its effect allele is {.field A2}.",
      "Specify the alleles, as in
       {.code columns = c(effect_allele = \"A2\", other_allele = \"A1\")}."
    )
  }
}

#' @param evidence A string: why the effects look like ratios.
#' @param hint `NULL`, or a further cli template.
#' @noRd
abort_ratios <- function(sources, evidence, call, hint = NULL) {
  abort_input(
    c(
      "Column {.field {sources[['beta']]}} seems to hold odds ratios:
       {evidence}.",
      i = "Take logarithms, or name it as {.field odds_ratio} in
           {.code as_sumstats(columns = )}.",
      i = hint
    ),
    call = call
  )
}

#' @param beta,se,neg_log10_p Numeric vectors for the same rows.
#' @param margin `NULL`, or the tolerated ratio of beta / se to the implied z.
#' @return `"agrees"`, `"ratios"`, `"variances"`, `"disagrees"` or `"unknown"`.
#' @noRd
compare_with_p <- function(beta, se, neg_log10_p, margin = NULL) {
  # P-values near 1 are dominated by rounding; those near 1e-308 are clamped.
  rows <- which(
    neg_log10_p > 0.1 & abs(neg_log10_p - 310) > 20 & se > 0 & beta != 0 &
      is.finite(beta + se + neg_log10_p)
  )
  if (length(rows) == 0L) {
    return("unknown")
  }
  beta <- beta[rows]
  se <- se[rows]
  z <- convert_log_p_to_z(neg_log10_p[rows])
  get_match_rate <- function(implied, factor) {
    mean(abs(log(abs(implied) / z)) < log(factor))
  }
  if (get_match_rate(beta / se, margin %||% 1.25) >= 0.5) {
    "agrees"
  } else if (all(beta > 0) && get_match_rate(log(beta) / se, 1.25) > 0.5) {
    "ratios"
  } else if (get_match_rate(beta / sqrt(se), 1.1) > 0.5) {
    "variances"
  } else if (get_match_rate(beta / se, margin %||% 2) >= 0.5) {
    "agrees"
  } else {
    "disagrees"
  }
}

#' @param beta A numeric vector.
#' @noRd
is_ratio_like <- function(beta) {
  beta <- beta[!is.na(beta)]
  if (length(beta) < 3L || any(beta <= 0)) {
    return(FALSE)
  }
  distinct <- length(unique(beta))
  straddles_one <- min(beta) < 1 && max(beta) > 1
  mean(beta > 2 / 3 & beta < 1.5) >= 0.8 &&
    distinct >= (if (straddles_one) 3L else 5L)
}

#' Whether significance grows with the distance of `beta` from 1, not from 0
#'
#' @param beta,z Numeric vectors: positive effects, and their absolute z-scores.
#' @noRd
is_centred_on_one <- function(beta, z) {
  is_known <- is.finite(beta + z)
  beta <- beta[is_known]
  z <- z[is_known]
  if (min(sum(beta < 1), sum(beta > 1)) < 5L || length(unique(z)) < 5L) {
    return(FALSE)
  }
  correlations <- suppressWarnings(
    stats::cor(cbind(abs(log(beta)), beta), z, method = "spearman")
  )
  isTRUE(correlations[[1L]] > max(0.5, correlations[[2L]] + 0.3))
}

#' Reject a spreadsheet's trailing row of totals
#'
#' @param variant A character vector.
#' @noRd
check_no_total <- function(variant, call) {
  last <- variant[length(variant)]
  totals <- c("total", "grandtotal", "sum", "average")
  if (any(normalise_column_name(last) %in% totals)) {
    abort_sumstats(
      "The last row, {.val {last}}, is not a variant.", "Remove it.", call
    )
  }
}
