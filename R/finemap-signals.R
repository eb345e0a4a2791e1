# Prepares the loci for src/finemap/ld_scheduler.h, which fits their signals.

ld_flag_meanings <- c(
  second_signal = "The locus holds more than its lead explains",
  ld_mismatch =
    "The statistics disagree with the LD; check the alleles and the panel",
  lead_not_in_ld = "The LD is unknown for the variant with the most evidence",
  signal_not_in_ld =
    "A significant variant is absent from the LD, and may be a signal itself",
  flipped_allele =
    "An allele is reversed between the data and the LD; see the column flipped",
  noisy_ld = "The LD fits far worse than its size explains; check its ancestry",
  not_converged = "The fit did not converge, so its sets are unreliable",
  unresolved_signal =
    "A signal is unresolved, so it has no credible set; see summary()",
  signal_limit = "More signals remain than were allowed; raise `signals`",
  one_signal = "The LD could not support several signals, so one was fitted"
)

# The maximum memory for the genotypes of one locus.
max_ld_bytes <- 8 * 2^30

#' Add what LD shows to a fit of one signal a locus
#'
#' @param fit A list of the fit's `columns`, its `loci` from
#'   `build_locus_layout()`, `prior` (`NULL` or a weight a row), `effect_prior`
#'   (`NULL` if the data give `log_bf` alone), its `scale` for each locus, and
#'   `coverage`, and the `sample_fraction` of `build_finemap_problem()`.
#' @param ld,threads As for [finemap()]. `ld` has not been checked.
#' @param options A list of its `ld_n`, `signals`, `robust` and `min_purity`,
#'   and the flag `is_adjusted` from `is_adjusted_scan()`.
#' @return A list of new columns for the `rows` and the `loci`, `flags` (logical
#'   vectors over loci), and `signals`. That is `NULL` if only one was fitted.
#'   Otherwise it has a list for each locus: the `rows` that were included;
#'   matrices of those rows by effects, of `log_bf`, `pip`, and `beta` and `se`
#'   given the other effects; and each effect's signal `number` (`NA` if it is
#'   too weak), whether it is `resolved`, and its `effect_log_bf`, `prior_var`,
#'   `purity`, `joint_beta` and `joint_se`.
#' @noRd
fit_with_ld <- function(fit, ld, options, threads, call) {
  signals <- options$signals
  ld_n <- options[["ld_n"]]
  panel <- as_ld_panel(ld, call)
  if (signals > 1L && has_absolute_values(panel)) {
    abort_squared_correlations(call)
  }
  variants <- build_ld_variants(fit, panel, call)
  if (identical(ld_n, Inf)) variants <- add_study_size(variants, panel)
  if (signals > 1L && (is.null(variants$z) || isTRUE(all(variants$unsigned)))) {
    inform_one_signal("every locus")
    signals <- 1L
  }
  given <- if (!isTRUE(fit$effect_prior$widen)) fit$effect_prior
  settings <- list(
    signals = signals, robust = options$robust, coverage = fit$coverage,
    min_purity = options$min_purity,
    ld_n = choose_ld_sample_count(panel, variants, signals, options),
    variance = as.double(given$variance), weight = as.double(given$weight),
    max_bytes = max_ld_bytes
  )
  count <- length(fit$loci$first)
  slice_chunk <- function(index) {
    chunk <- list(
      variants = variants, loci = fit$loci, scale = fit$scale, panel = panel
    )
    if (length(index) == count) chunk else slice_ld_chunk(chunk, index)
  }
  chunks <- run_scan(
    format_locus_labels(fit$loci$keys), slice_chunk, fit_ld_chunk,
    list(settings = settings),
    threads,
    call = call
  )
  check_ld_errors(chunks, panel, call)
  fitted_ld <- bind_ld_chunks(chunks)
  loci <- fitted_ld$loci
  inform_incomplete_fits(loci, fit$loci$keys, signals)
  inform_flipped(fit$columns[["variant"]], which(fitted_ld$rows$flipped))
  list(
    rows = fitted_ld$rows,
    loci = list(
      n_signals = loci$n_signals, purity = loci$purity,
      second_variant = fit$columns[["variant"]][loci$second],
      second_z = fitted_ld$rows$conditional_z[loci$second], n_ld = loci$n_ld
    ),
    flags = loci[names(ld_flag_meanings)],
    signals = if (signals > 1L) fitted_ld$signals
  )
}

#' Build the per-row input of `fit_with_ld_cpp()`
#'
#' @param fit As for `fit_with_ld()`.
#' @param panel The result of `as_ld_panel()`.
#' @return A list of columns, of which some may be `NULL`.
#' @noRd
build_ld_variants <- function(fit, panel, call) {
  columns <- fit$columns
  count <- length(columns[["pip"]])
  get_numeric_column <- function(name) {
    if (is.numeric(columns[[name]])) as.double(columns[[name]])
  }
  is_lead <- logical(count)
  is_lead[find_lead_rows(columns, fit$loci)] <- TRUE
  unsigned <- columns[["unsigned"]]
  estimates <- if (has_log_bf_only(columns)) {
    derive_comparison_estimates(get_numeric_column)
  } else {
    list(
      z = get_numeric_column("beta") / get_numeric_column("se"),
      se = get_numeric_column("se")
    )
  }
  matches <- match_to_panel(columns, fit$loci, panel, estimates$z, call)
  if (!matches$is_aligned) unsigned <- rep(TRUE, count)
  c(
    matches[c("position", "sign")],
    list(
      z = estimates$z, se = estimates$se, n = get_numeric_column("n"),
      size = fit$sample_fraction, prior = fit$prior,
      log_bf = get_adjusted_log_bf(columns), pip = columns[["pip"]],
      frequency = get_numeric_column("eaf") %||% get_numeric_column("maf"),
      i2 = get_numeric_column("i2"), pos = get_numeric_column("pos"),
      in_set = columns[["in_set"]], is_lead = is_lead,
      unsigned = if (is.logical(unsigned)) unsigned else logical(count)
    )
  )
}

#' z scores and standard errors from the results of `compare_deviance()`
#'
#' The z score is the signed root of the likelihood ratio statistic, which stays
#' finite under separation. It is then put on the scale of a t statistic, by
#' LR = n log(1 + t^2 / (n - 2)).
#'
#' @param get_numeric_column A function from a column's name to its numbers, or
#'   `NULL`.
#' @return A list of `z` and `se`, or `NULL` if the data have neither.
#' @noRd
derive_comparison_estimates <- function(get_numeric_column) {
  mean <- get_numeric_column("effect_mean")
  se <- get_numeric_column("effect_sd")
  p <- get_numeric_column("p_lrt") %||% get_numeric_column("p_value")
  if (is.null(mean) || is.null(se) || is.null(p)) {
    return(NULL)
  }
  z <- sign(mean) * convert_log_p_to_z(-log10(pmin(pmax(p, 0), 1)))
  # Where p has underflowed, the statistic is the Bayes factor's, to the first
  # order: LR = 2 log BF + 2 log(prior sd / posterior sd), with a prior sd of 1.
  underflowed <- which(p < 1e-300)
  z[underflowed] <- sign(mean[underflowed]) *
    sqrt(pmax(
      2 * (get_numeric_column("log_bf")[underflowed] - log(se[underflowed])), 0
    ))
  n <- get_numeric_column("n")
  if (!is.null(n)) {
    known <- which(n > 2)
    z[known] <- sign(z[known]) *
      sqrt((n[known] - 2) * expm1(z[known]^2 / n[known]))
  }
  unusable <- !(is.finite(z) & is.finite(se) & se > 0)
  if (any(unusable & !is.na(get_numeric_column("pip")))) {
    return(NULL)
  }
  list(z = z, se = se)
}

#' @param variants The result of `build_ld_variants()`.
#' @param panel A panel from the study's own samples.
#' @return `variants`, with the genotypes' sample count as any missing `n`.
#' @noRd
add_study_size <- function(variants, panel) {
  if (!is.null(panel$source) && all(is.na(variants[["n"]]))) {
    sample_count <- as.double(panel$source$sample_count)
    variants$n <- rep(sample_count, length(variants$pip))
  }
  variants
}

#' Choose the sample size that sets the error of the LD
#'
#' @param panel The result of `as_ld_panel()`.
#' @param variants The result of `build_ld_variants()`.
#' @param signals A whole number.
#' @param options As for `fit_with_ld()`.
#' @return A number, or `NA` to have it estimated. That is also done for
#'   genotypes of exactly the study's size, which are likely to be its own.
#' @noRd
choose_ld_sample_count <- function(panel, variants, signals, options) {
  count <- panel$source$sample_count %||% NA
  ld_n <- options[["ld_n"]]
  is_study_size <- isTRUE(max(variants[["n"]], 0, na.rm = TRUE) == count)
  if (signals > 1L && is_study_size) count <- NA
  count <- as.double(ld_n %||% count)
  is_own <- is_study_size || identical(ld_n, Inf) && !is.null(panel$source)
  if (all(signals > 1L, is_own, options$robust, options$is_adjusted)) {
    adjusted_count <- estimate_adjusted_panel_size(variants, panel$source)
    if (is.finite(adjusted_count)) {
      count <- min(count, adjusted_count, na.rm = TRUE)
    }
  }
  count
}

#' @param chunk A list of `variants`, `loci`, `scale` and `panel`.
#' @param index An integer vector of its loci.
#' @return The same for those loci alone, with their `rows`.
#' @noRd
slice_ld_chunk <- function(chunk, index) {
  rows <- get_locus_rows(chunk$loci, index)
  variants <- lapply(chunk$variants, `[`, rows)
  sizes <- diff(chunk$loci$start)[index]
  used <- sort(unique(variants$position))
  variants$position <- match(variants$position, used)
  list(
    variants = variants, scale = chunk$scale[index], rows = rows,
    loci = list(start = c(0L, cumsum(sizes)), order = NULL),
    panel = slice_panel(chunk$panel, used)
  )
}

#' @param chunk As for `slice_ld_chunk()`.
#' @param settings A list made by `fit_with_ld()`.
#' @return The result of `fit_with_ld_cpp()`, and the chunk's `source_rows`.
#' @noRd
fit_ld_chunk <- function(chunk, settings, threads) {
  ld <- chunk$panel$matrix
  if (is.null(ld)) {
    source <- chunk$panel$source
    reader <- open_genotypes(source, seq_len(source$sample_count), call = NULL)
    on.exit(reader$close())
    ld <- reader$pointer
  }
  count <- length(chunk$scale)
  fitted_ld <- fit_with_ld_cpp(
    chunk$variants, chunk$loci, chunk$scale, ld, settings, threads,
    if (count > 1L) new_lazy_progress("Fine-mapping", count)
  )
  fitted_ld$source_rows <- chunk[["rows"]]
  fitted_ld
}

#' @param chunks A list of results of `fit_ld_chunk()`.
#' @param panel The result of `as_ld_panel()`.
#' @noRd
check_ld_errors <- function(chunks, panel, call) {
  for (chunk in chunks) {
    if (identical(chunk$fault, "not_correlations")) {
      abort_not_correlations(call, describe_invalid_entry(panel))
    }
    if (identical(chunk$fault, "too_large")) {
      abort_input(
        c(
          "One locus's genotypes would take over {max_ld_bytes / 2^30} GB.",
          i = "Use smaller loci, fewer samples in {.arg ld}, or hard calls,
               which take a sixteenth of the memory of dosages."
        ),
        call = call
      )
    }
    if (any(chunk$loci$looks_squared)) abort_squared_correlations(call)
  }
}

#' @param chunks A list of results of `fit_ld_chunk()`.
#' @return One such result, for the rows in their original order.
#' @noRd
bind_ld_chunks <- function(chunks) {
  if (length(chunks) == 1L) {
    return(chunks[[1L]])
  }
  chunks <- lapply(chunks, function(chunk) {
    chunk$loci$second <- chunk$source_rows[chunk$loci$second]
    chunk$signals <- lapply(chunk$signals, function(effects) {
      effects$rows <- chunk$source_rows[effects$rows]
      effects
    })
    chunk
  })
  extract_parts <- function(name) lapply(chunks, `[[`, name)
  list(
    rows = select_rows(
      bind_columns(extract_parts("rows")),
      order(unlist(extract_parts("source_rows")))
    ),
    loci = bind_columns(extract_parts("loci")),
    signals = unlist(extract_parts("signals"), recursive = FALSE)
  )
}

#' Report the loci that have fewer signals than the data may hold
#'
#' @param loci The `loci` of `fit_with_ld_cpp()`.
#' @param keys A list of their grouping columns.
#' @param signals A whole number: the limit.
#' @noRd
inform_incomplete_fits <- function(loci, keys, signals) {
  format_loci <- function(is_selected) {
    format_truncated_list(format_locus_labels(select_rows(keys, is_selected)))
  }
  if (any(loci$lacks_signs)) inform_one_signal(format_loci(loci$lacks_signs))
  is_fallback <- loci$one_signal & !loci$lacks_signs
  if (any(is_fallback)) {
    cli::cli_inform(
      c(
        "Only one signal was fitted in {format_loci(is_fallback)}, because
         {.arg ld} could not support several.",
        i = "Complete LD from the study's own samples resolves the most."
      ),
      class = "locusbayes_message"
    )
  }
  if (any(loci$signal_limit)) {
    cli::cli_inform(
      c(
        "!" = "The limit of {signals} signals was reached in
               {format_loci(loci$signal_limit)}, and more remain.",
        i = "Raise {.arg signals}, up to 100."
      ),
      class = "locusbayes_message"
    )
  }
}

#' @param where A string that names some loci.
#' @noRd
inform_one_signal <- function(where) {
  cli::cli_inform(
    c(
      "Only one signal was fitted in {where}, because the signs of the effects
       are unknown or cannot be aligned with {.arg ld}.",
      i = "To fit several, give signed effects, and LD that names its alleles.
           PLINK 1.9 signs r for minor alleles: add {.code in-phase} to
           {.code --r}, or give the data {.field eaf}."
    ),
    class = "locusbayes_message"
  )
}

#' @param variant The names of all rows.
#' @param rows An integer vector: those that were found flipped.
#' @noRd
inform_flipped <- function(variant, rows) {
  if (length(rows) > 0L) {
    cli::cli_inform(
      c(
        "!" = "{length(rows)} variant{?s} had a sign inconsistent with
               {.arg ld}, and {?was/were} fitted with it reversed:
               {format_truncated_list(variant[rows])}.",
        i = "Check the alleles of the rows where {.field flipped} is true."
      ),
      class = c("locusbayes_flipped", "locusbayes_message")
    )
  }
}
