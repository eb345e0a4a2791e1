# Unequal sample sizes within a locus, as in a meta-analysis.

#' Each row's effective sample size, as a fraction of its locus's largest
#'
#' Each locus uses the first of these that varies in it: `n_effective`; the
#' numbers of cases and controls; `n` with `case_fraction`; `n`; and the number
#' of studies. See src/finemap/sample_fraction.h.
#'
#' @param columns A list of standard columns.
#' @param evidence The result of `get_evidence_columns()`.
#' @param loci The result of `build_locus_layout()`.
#' @return `NULL` if the sizes are equal or unknown in every locus. Otherwise a
#'   list of each row's `fraction`, and for each locus whether it `is_unequal`,
#'   whether its fractions are accurate enough that it `is_adjustable`, and
#'   whether it `is_uncertain` because a total `n` may misstate them.
#' @noRd
compute_sample_fractions <- function(columns, evidence, loci) {
  get_column <- function(name) get_numeric_column(columns, name)
  n <- get_column("n")
  case_count <- get_column("n_cases")
  case_fraction <- get_column("case_fraction")
  control_count <- get_column("n_controls") %||% (n - case_count)
  sizes <- list(
    get_column("n_effective"), 1 / (1 / case_count + 1 / control_count),
    n * case_fraction * (1 - case_fraction), n = n
  )
  compute_sample_fractions_cpp(
    evidence, get_frequency_column(columns), sizes[lengths(sizes) > 0L],
    count_studies(columns), loci
  )
}

#' @param columns A list of columns.
#' @param name A string.
#' @return That column if it is numeric, or else `NULL`.
#' @noRd
get_numeric_column <- function(columns, name) {
  column <- columns[[name]]
  if (is.numeric(column) && NCOL(column) == 1L) column
}

get_frequency_column <- function(columns) {
  get_numeric_column(columns, "eaf") %||% get_numeric_column(columns, "maf")
}

#' @param columns A list of standard columns.
#' @return The number of studies that report each row, or `NULL` if unknown.
#' @noRd
count_studies <- function(columns) {
  direction <- columns[["direction"]]
  get_numeric_column(columns, "n_studies") %||% if (is.character(direction)) {
    recode_distinct(direction, function(text) {
      nchar(gsub("[^-+0]", "", text, useBytes = TRUE))
    })
  }
}

#' @param sizes The result of `compute_sample_fractions()`.
#' @param loci The result of `build_locus_layout()`.
#' @return The fractions that adjust a fit: 1 in the loci that are not
#'   adjustable, or `NULL` if none is.
#' @noRd
get_adjusting_fractions <- function(sizes, loci) {
  if (!any(sizes$is_adjustable)) {
    return(NULL)
  }
  approximate <- which(sizes$is_unequal & !sizes$is_adjustable)
  if (length(approximate) == 0L) {
    return(sizes$fraction)
  }
  replace(sizes$fraction, get_locus_rows(loci, approximate), 1)
}

#' The Bayes factors to which the PIPs of a single signal are proportional
#'
#' @param fit A fit, or a list of its columns. Where fits were bound together,
#'   `adjusted_log_bf` is `NA` in those that had no such column.
#' @return A numeric vector, or `NULL`.
#' @noRd
get_adjusted_log_bf <- function(fit) {
  adjusted <- get_numeric_column(fit, "adjusted_log_bf")
  if (is.null(adjusted) || is.null(fit[["log_bf"]])) {
    return(fit[["log_bf"]])
  }
  rows <- which(is.na(adjusted))
  replace(adjusted, rows, fit[["log_bf"]][rows])
}
