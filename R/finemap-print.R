#' @export
print.locusbayes_fit <- function(x, ...) {
  table <- tryCatch(
    summarise_fit(x, environment(), list_members = TRUE),
    locusbayes_error = function(error) NULL
  )
  first <- c(
    get_fit_record(x)[["by"]], "variant", "pip", "in_set", "signal", "log_bf"
  )
  if (is.null(table)) {
    print_header(
      "Rows of a fine-mapping, which no longer hold its whole credible sets"
    )
    return(print_rows(x, first, ...))
  }
  print_header(describe_fit(table))
  has_many <- length(table$loci$key) > 1L || is_multi_signal(table)
  if (!has_many || !all(table$loci$is_complete) ||
        !any(table$sets$set_size > 0L)) {
    return(print_rows(x, first, ...))
  }
  signals <- summarise_signals(table, name_members = FALSE)
  is_known <- vapply(signals, function(column) !all(column %in% c(NA, "")), NA)
  displayed <- c(
    table$record$by, if (is_multi_signal(table)) "signal", "lead",
    "pos", "pip", "set_size", "purity", "p_value", "flags"
  )
  print_rows(signals[intersect(displayed, names(signals)[is_known])], NULL, ...)
  print_header("See summary(), credible_set(), and tidy() for every variant.")
  invisible(x)
}

#' @param table The result of `summarise_fit()`.
#' @return A character vector of lines.
#' @noRd
describe_fit <- function(table) {
  fit <- table$fit
  loci <- table$loci
  if (!any(loci$n_variants > 0L)) {
    return("Fine-mapping with no candidate variants")
  }
  count <- length(table$loci$key)
  not_in_ld <- sum(loci$n_variants - loci$n_fitted)
  excluded_count <- nrow(fit) - sum(loci$n_present) - not_in_ld
  peaks <- loci$peaks[!loci$peaks %in% c(NA, "")]
  flipped <- fit[["variant"]][which(fit[["flipped"]] %in% TRUE)]
  c(
    paste0(
      "Fine-mapping of ",
      format_count_noun(sum(loci$n_variants), "candidate variant"),
      " in ", format_count_noun(count, "locus", "loci"),
      if (!is_multi_signal(table)) {
        ", assuming one causal variant"
      } else {
        paste(", allowing up to", table$record$max_signals, "signals")
      },
      if (count > 1L) " in each"
    ),
    if (excluded_count > 0L) {
      paste(
        "Not candidates:", format_count_noun(excluded_count, "row"),
        "with pip = NA"
      )
    },
    if (not_in_ld > 0L) {
      paste(
        "Not in the LD:", format_count_noun(not_in_ld, "candidate"),
        "with pip = NA"
      )
    },
    if (any(loci$n_present < loci$n_fitted)) {
      "Some candidates have since been removed from the table"
    },
    describe_sets(table),
    describe_flags(loci$flags),
    if (length(peaks) > 0L) {
      paste0(
        "  Peaks: ", paste(utils::head(peaks, 3L), collapse = "; "),
        if (length(peaks) > 3L) "; see glance() for the rest"
      )
    },
    if (length(flipped) > 0L) paste(
      "  Flipped:", format_truncated_list(flipped)
    )
  )
}

#' @param table As for `describe_fit()`.
#' @noRd
describe_sets <- function(table) {
  fit <- table$fit
  record <- table$record
  used <- which(table$sets$set_size > 0L & table$signals$is_resolved)
  if (length(used) == 0L) {
    is_null <- all(table$signals$is_resolved)
    return(if (is_null) "No signal was found" else "No signal was resolved")
  }
  sizes <- table$sets$set_size[used]
  lead <- get_entry_rows(table, table$sets$lead[used])
  c(
    describe_effect_prior(
      record$effect_prior, table$signals$prior_var[used]
    ),
    paste("Variant priors:", if (is.null(record$prior_column)) {
      "equal"
    } else {
      paste0("from `", record$prior_column, "`")
    }),
    paste0(
      100 * record$coverage, "% credible set", if (length(used) > 1L) "s",
      ": ", describe_range(sizes),
      if (max(sizes) == 1L) " variant" else " variants",
      ", with ", describe_range(100 * table$sets$set_mass[used]),
      "% coverage attained"
    ),
    if (length(table$loci$key) == 1L && !is_multi_signal(table)) {
      paste0(
        "Lead variant: ", format_truncated_list(fit[["variant"]][lead]),
        ", with a PIP of ",
        signif(fit[["pip"]][lead], 3L)
      )
    }
  )
}

#' @param prior An effect prior, or `NULL` if Bayes factors were given.
#' @param variance A double for each signal.
#' @noRd
describe_effect_prior <- function(prior, variance) {
  if (is.null(prior)) {
    return("Bayes factors: as given in `log_bf`")
  }
  if (length(prior$variance) > 1L) {
    return(paste0(
      "Prior variance of effects: a mixture of ",
      format_truncated_list(signif(prior$variance, 3L)), " with weights ",
      format_truncated_list(signif(prior$weight, 3L))
    ))
  }
  paste0(
    "Prior variance of effects: ", describe_range(variance),
    if (prior$widen) " (auto)"
  )
}

#' @param flags An integer for each locus.
#' @noRd
describe_flags <- function(flags) {
  count <- vapply(get_flag_bit(names(describe_flag_meanings())), function(bit) {
    sum(bitwAnd(flags, bit) > 0L)
  }, 0L)
  where <- if (length(flags) > 1L) {
    paste0(" (", vapply(count, format_count_noun, "", "locus", "loci"), ")")
  }
  paste0("! ", describe_flag_meanings(), where)[count > 0L]
}
