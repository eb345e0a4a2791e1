# Diagnostic flags. A locus's flags are the bits of one integer.
# Results store those bits, so a new flag goes at the end.
flag_order <- c(
  "weak_signal", "uneven_sample_size", "wide_region", "second_signal",
  "ld_mismatch", "lead_not_in_ld", "several_peaks", "signal_not_in_ld",
  "flipped_allele", "noisy_ld", "not_converged", "heterogeneity"
)

describe_flag_meanings <- function() {
  meanings <- c(
    weak_signal = "Weak evidence: there may be no causal variant",
    uneven_sample_size =
      "Sample size varies by enough to distort the PIPs; see ?finemap",
    wide_region = "Over 10 Mb is taken as one locus; see define_loci()",
    several_peaks =
      "Several peaks share one set, which hides the weaker; give `ld`",
    heterogeneity =
      "The studies disagree on the lead's effect; fit them jointly if you can",
    ld_flag_meanings
  )
  meanings[union(flag_order, names(meanings))]
}

#' @param name A character vector of names of `describe_flag_meanings()`.
#' @noRd
get_flag_bit <- function(name) {
  bitwShiftL(1L, match(name, union(flag_order, names(ld_flag_meanings))) - 1L)
}

#' @param flags A list of logical vectors, named by flag.
#' @return An integer for each of their elements.
#' @noRd
encode_flags <- function(flags) {
  Reduce(`+`, Map(`*`, get_flag_bit(names(flags)), flags), 0L)
}

#' @param flags An integer vector from `encode_flags()`.
#' @return A character vector such as `"weak_signal, wide_region"`, or `""`.
#' @noRd
decode_flags <- function(flags) {
  all_names <- names(describe_flag_meanings())
  distinct <- unique(flags)
  labels <- vapply(distinct, function(bits) {
    paste(
      all_names[bitwAnd(bits, get_flag_bit(all_names)) > 0L], collapse = ", "
    )
  }, "")
  labels[match(flags, distinct)]
}

#' Flag the loci of a fit with one signal in each
#'
#' @param columns A list of the fit's columns.
#' @param problem The result of `build_finemap_problem()`.
#' @param summary A list of columns with a value for each locus.
#' @param coverage,data As for [finemap()].
#' @return `summary`, with `flags` and, if any locus has several, its `peaks`.
#' @noRd
diagnose_loci <- function(columns, problem, summary, coverage, data, call) {
  loci <- problem$loci
  span <- compute_column_ranges(columns, "pos", loci)
  span <- span$high - span$low
  is_comparison <- all(c("carriers", "n") %in% names(columns)) &&
    has_log_bf_only(columns)
  if (is_comparison) {
    check_missing_calls(columns, loci, get_cohort_size(data), coverage, call)
  }
  summary$peaks <- format_peaks(columns, problem, which(span > peak_distance))
  flags <- list(
    weak_signal = is.na(summary$log_bf) | summary$log_bf < log(10),
    uneven_sample_size = flag_sample_sizes(columns, problem, summary, coverage),
    wide_region = span > 1e7, several_peaks = nzchar(summary$peaks %||% ""),
    heterogeneity = flag_heterogeneity(columns, loci)
  )
  summary$flags <- encode_flags(flags)
  summary
}

#' @param columns A list of a fit's columns.
#' @param name A string: one of them.
#' @param loci The result of `build_locus_layout()`.
#' @return A list of its `low` and `high` positive values among the candidates
#'   of each locus, or of zeros if it is not numeric.
#' @noRd
compute_column_ranges <- function(columns, name, loci) {
  if (!is.numeric(columns[[name]])) {
    return(list(low = 0, high = 0))
  }
  compute_locus_ranges_cpp(columns[[name]], columns[["pip"]], loci)
}

#' @param columns,problem,summary,coverage As for `diagnose_loci()`.
#' @return A logical for each locus: whether unequal sample sizes, reported or
#'   shown by the standard errors, could change its set and were not adjusted
#'   for.
#' @noRd
flag_sample_sizes <- function(columns, problem, summary, coverage) {
  sizes <- problem$sizes
  frequency <- get_frequency_column(columns)
  is_hidden <- !is.null(frequency) && !is.null(problem$evidence[["beta"]])
  if (is_hidden) {
    is_hidden <- has_undersampled_rival_cpp(
      columns, problem$evidence, frequency, problem$loci
    )
  }
  if (is.null(sizes)) {
    return(is_hidden)
  }
  is_hidden & !sizes$is_unequal | is_set_sensitive_to_missingness(
    columns, problem$loci, sizes$fraction, rep(1, length(sizes$is_unequal)),
    which(sizes$is_unequal & !(summary$is_adjusted %||% FALSE)), coverage
  )
}

# Heterogeneity is strong below this p-value of Cochran's Q. Where only I^2 is
# known, it is strong above the conventional limit, in percent.
max_heterogeneity_p <- 1e-3
min_heterogeneity_i2 <- 75

#' @param columns A list of a fit's columns.
#' @param loci The result of `build_locus_layout()`.
#' @return A logical for each locus: whether its lead, or its variant with the
#'   most evidence, is heterogeneous.
#' @noRd
flag_heterogeneity <- function(columns, loci) {
  if (!any(c("p_het", "i2") %in% names(columns))) {
    return(FALSE)
  }
  is_flagged <- is_heterogeneous(columns, find_lead_rows(columns, loci))
  if (is.null(columns[["adjusted_log_bf"]])) {
    return(is_flagged)
  }
  locus <- get_row_loci(loci)
  ranking <- order(locus, -columns[["log_bf"]], method = "radix")
  is_flagged | is_heterogeneous(columns, ranking[!duplicated(locus[ranking])])
}

#' @param columns A list of standard columns.
#' @param rows An integer vector, which may hold `NA`.
#' @return A logical for each of `rows`: whether the studies disagree strongly.
#' @noRd
is_heterogeneous <- function(columns, rows) {
  columns <- select_rows(
    select_columns(columns, c("p_het", "i2", "n_studies", "direction")), rows
  )
  i2 <- get_numeric_column(columns, "i2") %||% NA
  degrees <- (count_studies(columns) %||% NA) - 1
  degrees[degrees < 1] <- NA
  p <- get_numeric_column(columns, "p_het") %||% rep(NA, length(rows))
  q <- degrees / pmax(1 - i2 / 100, 0)
  p <- ifelse(is.na(p), stats::pchisq(q, degrees, lower.tail = FALSE), p)
  ifelse(is.na(p), i2 > min_heterogeneity_i2, p < max_heterogeneity_p) %in% TRUE
}

#' @param data A data frame.
#' @return The sample count of a comparison, or 0 if that is not known.
#' @noRd
get_cohort_size <- function(data) {
  if (is.null(get_record(data, "locusbayes_comparison"))) {
    return(0)
  }
  get_analysis_columns(get_record(data))$n
}

#' @param columns A list of a fit's columns.
#' @param loci The result of `build_locus_layout()`.
#' @param size A numeric vector: each row's sample size.
#' @param full_size A number for each locus: the size with no missing samples.
#' @param indices An integer vector: the loci to test.
#' @param coverage A probability.
#' @return A logical for each locus: whether the probability outside its set
#'   could double, or rise by 5 points.
#' @noRd
is_set_sensitive_to_missingness <- function(columns, loci, size, full_size,
                                            indices, coverage) {
  outside <- project_mass_outside_set_cpp(
    columns, size, loci, indices, full_size[indices]
  )
  max_mass <- 1 - coverage + min(0.05, max(1 - coverage, 0.01))
  replace(logical(length(loci$first)), indices, outside > max_mass)
}

#' Stop if samples with missing calls could change a comparison's set
#'
#' @param columns,loci,coverage As for `is_set_sensitive_to_missingness()`.
#' @param cohort_size The result of `get_cohort_size()`.
#' @noRd
check_missing_calls <- function(columns, loci, cohort_size, coverage, call) {
  size <- compute_column_ranges(columns, "n", loci)
  full_size <- pmax(size$high, cohort_size)
  is_sensitive <- is_set_sensitive_to_missingness(
    columns, loci, columns[["n"]], full_size, which(size$low < full_size),
    coverage
  )
  if (any(is_sensitive)) {
    abort_missing_calls(select_rows(loci$keys, is_sensitive), call)
  }
}

#' @param keys The grouping columns of the affected loci.
#' @noRd
abort_missing_calls <- function(keys, call) {
  abort_input(
    c(
      "Samples with missing calls could change the credible set of
       {format_truncated_list(format_locus_labels(keys))}.",
      x = "The variants' Bayes factors come from different samples, so cannot
           be compared.",
      i = "Call {.fn compare_deviance} with {.code impute = TRUE}, or on the
           samples that have every call."
    ),
    call = call
  )
}

# Significant variants this far apart, in base pairs, are different peaks.
peak_distance <- 5e5

#' @param columns,problem As for `diagnose_loci()`.
#' @param wide An integer vector: the loci that span enough for two peaks.
#' @return For each locus, its peaks if it has several, or else `""`. `NULL` if
#'   no locus has.
#' @noRd
format_peaks <- function(columns, problem, wide) {
  if (length(wide) == 0L) {
    return(NULL)
  }
  beta <- problem$evidence[["beta"]]
  # A log Bayes factor of 12 roughly corresponds to p = 5e-8.
  threshold <- if (is.null(beta)) 12 else -stats::qnorm(5e-8 / 2)
  result <- find_peaks_cpp(
    columns, beta, problem$evidence[["se"]], problem$loci, wide, threshold,
    peak_distance
  )
  locus <- rep.int(wide, result$count)
  several <- rep.int(result$count > 1L, result$count)
  if (!any(several)) {
    return(NULL)
  }
  names <- as_text(columns[["variant"]][result$rows[several]])
  peaks <- character(length(problem$loci$first))
  peaks[unique(locus[several])] <- vapply(
    split(names, locus[several]), paste, "",
    collapse = ", "
  )
  peaks
}
