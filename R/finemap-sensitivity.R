#' See how a fine-mapping depends on the effect prior
#'
#' Repeats a fine-mapping over a range of prior variances. A variant that stays
#' in the credible set throughout is robust to the prior. PIPs move
#' most where standard errors differ, as between rare and common variants.
#'
#' Where a locus has several signals, the prior of each is varied in turn while
#' the others stay as they were fitted. `pip` is then the probability that the
#' variant is causal for that `signal`.
#'
#' @param fit The result of [finemap()] on effects and standard errors, whose
#'   loci, variant priors and coverage are used again. Any other data frame is
#'   first passed to [finemap()].
#' @param prior_var Up to 1,000 positive numbers, each of which is tried alone.
#'   The default, `NULL`, is nine values from a hundredth to a hundred times the
#'   variance that each locus was fitted with.
#' @inheritParams finemap
#' @return A tibble of class `locusbayes_sensitivity`, with a row for each prior
#'   variance and each variant that is in any of the credible sets: the grouping
#'   columns, any `signal`, `variant`, `prior_var`, `pip`, `in_set`, and the
#'   signal's `set_size` and `locus_log_bf`. It can have 100 million rows.
#'
#'   `glance()` gives a row for each locus and variance, with its `lead`.
#'   `plot()` draws the PIPs of up to 12 loci, each with its 20 top variants.
#' @family fine-mapping
#' @examples
#' fit <- finemap(data.frame(
#'   variant = c("common", "rare", "other"),
#'   beta = c(0.1, 1.1, 0.06), se = c(0.025, 0.25, 0.02)
#' ))
#' sensitivity <- prior_sensitivity(fit)
#' glance(sensitivity)
#' plot(sensitivity)
#' @export
prior_sensitivity <- function(fit, prior_var = NULL,
                              threads = getOption("locusbayes.threads", 2L)) {
  call <- environment()
  check_data_frame(fit)
  fit <- as_fit(fit, call, threads = threads)
  table <- as_complete_signal_table(fit, "fit", call)
  record <- table$record
  scales <- build_variance_grid(prior_var, table, call)
  problem <- build_signal_problem(table, threads, call)
  unit_prior <- new_mixture_prior(1, NULL, call)
  refit <- function(scale) {
    fit_loci(problem, unit_prior, scale, record$coverage, call)
  }
  # Fitting twice avoids storing every row's result for every variance.
  in_any_set <- FALSE
  for (scale in scales) {
    in_any_set <- in_any_set | refit(scale)$rows$in_set
  }
  rows <- which(in_any_set)
  if (as.double(length(rows)) * length(scales) > 1e8) {
    abort_input(c(
      "The result would have more than 100 million rows.",
      i = "Try fewer values of {.arg prior_var}, or leave out the weak loci."
    ))
  }
  locus <- get_row_loci(problem$loci)[rows]
  ranking <- order(locus, -table$entries$pip[rows])
  rows <- rows[ranking]
  locus <- locus[ranking]
  results <- lapply(scales, function(scale) {
    fitted <- refit(scale)
    list(
      prior_var = scale[locus], pip = fitted$rows$pip[rows],
      in_set = fitted$rows$in_set[rows], set_size = fitted$loci$set_size[locus],
      locus_log_bf = fitted$loci$log_bf[locus]
    )
  })
  by <- record$by
  labels <- select_columns(fit, union(by, c("variant", "pos", "effect_allele")))
  labels <- select_rows(labels, get_entry_rows(table, rows))
  if (is_multi_signal(table)) {
    by <- c(by, "signal")
    labels <- c(labels, list(signal = table$signals$signal[locus]))
  }
  new_result(
    c(
      select_rows(
        labels[union(by, names(labels))],
        rep(seq_along(rows), each = length(scales))
      ),
      do.call(Map, c(function(...) c(rbind(...)), results))
    ),
    "locusbayes_sensitivity", list(by = by, coverage = record$coverage)
  )
}

#' @param table The result of `as_complete_signal_table()`.
#' @return A result of `build_finemap_problem()` in which each signal is a
#'   locus.
#' @noRd
build_signal_problem <- function(table, threads, call) {
  fit <- table$fit
  prior <- table$record$prior_column
  if (!is_multi_signal(table)) {
    robust <- any(table$loci$is_adjusted, na.rm = TRUE)
    return(
      build_finemap_problem(fit, prior, table$record$by, threads, robust, call)
    )
  }
  check_result_columns(fit, prior, call)
  list(
    evidence = table$entries[c("beta", "se")], loci = table$layout,
    prior = get_entry_values(table, resolve_variant_priors(prior, fit, call)),
    repeats = integer(), threads = check_threads(threads, call = call)
  )
}

#' @param prior_var As for [prior_sensitivity()].
#' @param table A signal table.
#' @return A list, for each refit, of the variance of each signal.
#' @noRd
build_variance_grid <- function(prior_var, table, call) {
  used <- table$signals$prior_var
  if (is.null(table$record$effect_prior)) {
    abort_input(
      c(
        "The fit was made from {.field log_bf}, so it has no prior to vary.",
        i = "Recompute the Bayes factors with another {.arg prior_var}."
      ),
      call = call
    )
  }
  if (is.null(prior_var)) {
    return(lapply(10^seq(-2, 2, by = 0.5), `*`, used))
  }
  check_prior_var(prior_var, call = call)
  check_that(
    length(prior_var) <= 1000L, prior_var, "at most 1,000 values", "prior_var",
    call
  )
  lapply(sort(unique(as.double(prior_var))), rep, length(used))
}

#' @rdname prior_sensitivity
#' @param x,object The result of `prior_sensitivity()`.
#' @param ... Not used.
#' @export
glance.locusbayes_sensitivity <- function(x, ...) {
  by <- c(
    require_record(get_record(x), "locusbayes_sensitivity")$by, "prior_var"
  )
  call <- environment()
  check_result_columns(
    x, c(by, "variant", "pip", "in_set", "set_size", "locus_log_bf")
  )
  fits <- build_locus_layout(select_columns(x, by), nrow(x), call)
  members <- tabulate(get_row_loci(fits)[x$in_set], length(fits$first))
  check_loci_intact(members == x$set_size[fits$first], fits, call)
  lead <- find_lead_rows(x, fits)
  prepend_keys(fits$keys, list(
    lead = x$variant[lead], lead_pip = x$pip[lead], set_size = x$set_size[lead],
    log_bf = x$locus_log_bf[lead]
  ))
}

#' @export
print.locusbayes_sensitivity <- function(x, ...) print_rows(x, character(), ...)
