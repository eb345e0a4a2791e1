#' Summarise a fine-mapping by signal, by locus or by variant
#'
#' `summary()` gives a row for each signal, `glance()` a row for each locus, and
#' `tidy()` a row for each variant. They describe the fit that [finemap()] made,
#' even if rows outside the credible sets have since been removed.
#'
#' @section Flags:
#' * `weak_signal`: the locus's Bayes factor is below 10. Without `ld`, PIPs sum
#'   to 1 even where no variant has an effect.
#' * `uneven_sample_size`: the samples that were not measured at some variants
#'   could change the set, and the PIPs were not adjusted for them, as when only
#'   `se` and `eaf` show them. See "Unequal sample sizes" in [finemap()].
#' * `heterogeneity`: the studies of a meta-analysis disagree on the effect of
#'   the lead, or of the variant with the most evidence. Its `p_het`, or that
#'   implied by `i2` and the number of studies, is below 0.001; or `i2` is above
#'   75 where no more is known.
#' * `several_peaks`: variants with p below 5e-8 lie more than 500 kb apart.
#'   They may be separate signals, and the weaker then get PIPs near 0. Only the
#'   LD can distinguish them from one long signal, so give [finemap()] its `ld`.
#' * `wide_region`: the candidates span more than 10 Mb. See [define_loci()].
#'
#' [finemap_ld] describes the flags that come from the LD.
#'
#' @param x,object The result of [finemap()].
#' @param p1 A probability: each variant's prior probability of being causal,
#'   from which `prob_causal` is computed. If `p1` times the number of variants
#'   `n` reaches 1, `1 / (n + 1)` is used instead, as coloc does.
#' @param ... Not used.
#' @return `summary()` gives a supplementary table, ready for [write.csv()]. It
#'   has a row for every signal, resolved or not, and so at least one for a
#'   locus with p below 5e-8. It always has these columns, with `NA` for what is
#'   not known:
#'   * The grouping columns, `locus` and `signal` identify the signal.
#'   * `chr`, `start` and `end` give the interval that its credible set spans.
#'   * `lead` is its most probable variant. `pos`, `effect_allele`,
#'     `other_allele`, `eaf`, `beta`, `se`, `p_value` and `neg_log10_p` are that
#'     variant's, as the study reported them, and `pip` is its PIP. For a result
#'     of [compare_deviance()], `beta` and `se` are `effect_mean` and
#'     `effect_sd`.
#'   * `set_size` counts the set's variants, and `purity` is the minimum
#'     absolute correlation between two of them.
#'   * `flags` lists any reasons for caution, separated by commas. An
#'     unresolved signal has `unresolved_signal`. Its row describes the variants
#'     that reach the coverage, although they do not count as a credible set.
#'   * `log_bf` is the signal's log Bayes factor, given the other signals.
#'   * `joint_beta` and `joint_se` are the lead's effect, given the leads of the
#'     other signals. With one signal they are `beta` and `se`.
#'   * `members` names the set's variants by descending probability, separated
#'     by commas.
#'
#'   `glance()` gives the grouping columns, and then:
#'   * `n_variants` counts the candidates, and `n_signals` the credible sets.
#'   * `lead` is the most probable variant of the first signal, and `lead_pip`
#'     is its PIP.
#'   * `set_size` and `set_mass` are that signal's set's size and probability.
#'     They are 0 and `NA` if it is unresolved.
#'   * `log_bf` is the log Bayes factor for the locus, against no effect.
#'   * `prior_var` is the variance of the effect prior that was used for that
#'     signal, or `NA` if the data gave Bayes factors.
#'   * `prob_causal` is the probability that the locus has a causal variant.
#'   * With `ld`, there are the columns described in [finemap_ld].
#'   * `peaks` names the peaks of a locus that is flagged `several_peaks`.
#'   * `flags` lists any reasons for caution.
#'
#'   `tidy()` gives the grouping columns, `variant`, the position and alleles
#'   where known, and the columns that [finemap()] added. `effect_mean` and
#'   `effect_sd` are the posterior mean and standard deviation of the variant's
#'   effect if it is causal, allowing for any other signals. Multiply
#'   `effect_mean` by `pip` to average over which variants are causal.
#' @family fine-mapping
#' @examples
#' fit <- finemap(data.frame(
#'   variant = c("A", "B", "C", "D"),
#'   beta = c(0.2, 0.15, -0.12, 0.08),
#'   se = c(0.1, 0.05, 0.06, 0.08)
#' ))
#' summary(fit)
#' glance(fit)
#' tidy(fit)
#' @export
glance.locusbayes_fit <- function(x, p1 = 1e-4, ...) {
  check_probability(p1)
  table <- summarise_fit(x, environment())
  if (any(table$loci$n_present < table$loci$n_fitted)) {
    cli::cli_inform(paste(
      "Rows were removed after {.fn finemap}. This describes the fit to all",
      "the original candidates."
    ))
  }
  ordering <- order(table$loci$key)
  loci <- select_rows(table$record$per_key, table$loci$key[ordering])
  signals <- table$signals
  strongest <- match(ordering, signals$locus)
  lead <- table$sets$lead[strongest]
  count <- loci$n_variants
  prior_odds <- stats::qlogis(count * cap_variant_prior(p1, count))
  peaks <- loci$peaks %||% character(length(ordering))
  has_set <- signals$set_size > 0L & signals$is_resolved
  first_set <- replace(strongest, which(!signals$is_resolved[strongest]), NA)
  prepend_keys(select_rows(table$loci$layout$keys, ordering), c(
    list(
      n_variants = count,
      n_signals = tabulate(signals$locus[has_set], length(ordering))[ordering],
      lead = get_entry_variants(table, lead),
      lead_pip = x[["pip"]][get_entry_rows(table, lead)],
      set_size = replace(signals$set_size[first_set], is.na(first_set), 0L),
      set_mass = signals$set_mass[first_set], log_bf = loci$log_bf,
      prior_var = signals$prior_var[strongest],
      prob_causal = stats::plogis(prior_odds + loci$log_bf)
    ),
    select_columns(loci, c("purity", "second_variant", "second_z", "n_ld")),
    list(
      peaks = replace(peaks, is.na(peaks), ""), flags = decode_flags(loci$flags)
    )
  ))
}

#' @param fit The result of [finemap()], which must still have its sets' rows.
#' @param list_members As for `find_intact_sets()`.
#' @return Its signal table, with the `sets` at the fit's coverage.
#' @noRd
summarise_fit <- function(fit, call, list_members = FALSE) {
  record <- require_fit_record(fit, "x", call)
  table <- as_signal_table(fit, call, record, unresolved = TRUE)
  coverage <- table$record$coverage
  table$sets <- find_intact_sets(table, coverage, call, list_members)
  table
}

#' Keep the prior probability of any causal variant below 1, as coloc does
#'
#' @param p A probability for each variant.
#' @param count An integer vector: the number of variants in each locus.
#' @noRd
cap_variant_prior <- function(p, count) {
  as.double(ifelse(p * count < 1, p, 1 / (count + 1)))
}

#' @rdname glance.locusbayes_fit
#' @export
summary.locusbayes_fit <- function(object, ...) {
  summarise_signals(summarise_fit(object, environment(), list_members = TRUE))
}

#' @param table The result of `summarise_fit()`, with the sets' members.
#' @param name_members A flag: whether to build the column `members`.
#' @noRd
summarise_signals <- function(table, name_members = TRUE) {
  fit <- table$fit
  signals <- table$signals
  sets <- table$sets
  lead <- get_entry_rows(table, sets$lead)
  get_lead_values <- function(names, absent = NA_real_) {
    column <- select_columns(fit, names)
    if (length(column) > 0L) column[[1L]][lead] else rep(absent, length(lead))
  }
  span <- list(low = get_lead_values(NULL), high = get_lead_values(NULL))
  if (is.numeric(fit[["pos"]])) {
    pos <- fit[["pos"]][get_entry_rows(table, sets$members)]
    pos <- pos[order(rep.int(seq_along(lead), sets$set_size), pos)]
    known <- diff(c(0L, cumsum(!is.na(pos)))[c(1L, cumsum(sets$set_size) + 1L)])
    before <- replace(cumsum(sets$set_size) - sets$set_size, known == 0L, NA)
    span <- list(low = pos[before + 1L], high = pos[before + known])
  }
  neg_log10_p <- get_row_neg_log10_p(select_rows(fit, lead))
  keys <- table$layout$keys
  keys$locus <- keys[["locus"]] %||% if (length(keys) > 0L) {
    format_locus_labels(keys)
  } else {
    rep(1L, length(lead))
  }
  result <- prepend_keys(keys, list(
    signal = signals$signal, chr = get_lead_values("chr", NA_character_),
    start = span$low, end = span$high,
    lead = get_entry_variants(table, sets$lead), pos = get_lead_values("pos"),
    effect_allele = get_lead_values("effect_allele", NA_character_),
    other_allele = get_lead_values("other_allele", NA_character_),
    eaf = get_lead_values("eaf"),
    beta = get_lead_values(c("beta", "effect_mean")),
    se = get_lead_values(c("se", "effect_sd")),
    p_value = 10^-neg_log10_p, neg_log10_p = neg_log10_p,
    pip = get_lead_values("pip"),
    set_size = sets$set_size, purity = signals$purity,
    flags = format_signal_flags(table), log_bf = signals$log_bf
  ))
  result[c("joint_beta", "joint_se")] <- if (is_multi_signal(table)) {
    get_joint_effects(table)
  } else {
    .subset(result, c("beta", "se"))
  }
  if (name_members) result$members <- format_set_members(table)
  ordering <- order(table$loci$key[signals$locus])
  result <- select_rows(result, ordering[sets$set_size[ordering] > 0L])
  for (name in find_position_columns(result)) {
    # write.csv() would write the double 100000000 as 1e+08.
    pos <- result[[name]]
    if (all(pos %% 1 == 0 & pos <= .Machine$integer.max, na.rm = TRUE)) {
      result[[name]] <- as.integer(pos)
    }
  }
  new_table(result, "locusbayes_signals")
}

#' @param table The result of `summarise_fit()`, for several signals a locus.
#' @return A list of the `beta` and `se` of each signal's lead.
#' @noRd
get_joint_effects <- function(table) {
  signals <- table$signals
  stored <- utils::head(table$layout$start, -1L) +
    vapply(signals$entries, function(entries) which.max(entries$pip), 0L)
  # A lead that is tied with the stored variant may count the opposite allele.
  ratio <- table$entries$beta[table$sets$lead] / table$entries$beta[stored]
  ratio[!is.finite(ratio)] <- 1
  list(beta = signals$joint_beta * ratio, se = signals$joint_se * abs(ratio))
}

#' @param table The result of `summarise_fit()`, with the sets' members.
#' @return A string for each signal.
#' @noRd
format_set_members <- function(table) {
  sizes <- table$sets$set_size
  signal <- rep.int(seq_along(sizes), sizes)
  members <- rank_entries(table, table$sets$members, signal)
  variants <- as_text(get_entry_variants(table, members))
  offsets <- cumsum(sizes) - sizes
  vapply(seq_along(sizes), function(index) {
    paste(variants[offsets[[index]] + seq_len(sizes[[index]])], collapse = ", ")
  }, "")
}

#' @export
print.locusbayes_signals <- function(x, ...) print_rows(x, character(), ...)

#' @param leads A list of a fit's columns, for some of its rows.
#' @return Their -log10 p, from the study's p-value or else from `beta / se`.
#' @noRd
get_row_neg_log10_p <- function(leads) {
  count <- length(leads[["variant"]])
  given <- leads[["p_value"]] %||% leads[["p"]]
  neg_log10_p <- leads[["neg_log10_p"]] %||%
    if (is.numeric(given)) -log10(given) else rep(NA_real_, count)
  if (!has_log_bf_only(leads) && all(c("beta", "se") %in% names(leads))) {
    rows <- which(!is.finite(neg_log10_p))
    neg_log10_p[rows] <- convert_z_to_log_p(leads$beta[rows] / leads$se[rows])
  }
  neg_log10_p
}

#' @rdname glance.locusbayes_fit
#' @export
tidy.locusbayes_fit <- function(x, ...) {
  call <- environment()
  x <- migrate_result(x)
  by <- get_fit_record(x)[["by"]] %||% "locus"
  columns <- copy_columns(select_columns(x, union(by, c(
    "variant", "chr", "pos", "effect_allele", "other_allele", "log_bf", "pip",
    "in_set", "effect_mean", "effect_sd", ld_columns
  ))))
  if (!all(c("beta", "se", "log_bf") %in% names(x))) {
    return(new_table(columns))
  }
  record <- require_fit_record(x, "x", call)
  if (is.null(record$effect_prior)) {
    return(new_table(columns))
  }
  # Bound fits whose loci have the same names are read one at a time.
  parts <- if (vctrs::vec_duplicate_any(record$keys)) {
    require_record(locate_records(x, get_attached_records(x)), record$class)
  }
  effects <- if (is.null(parts)) {
    compute_variant_effects(x, record, call)
  } else {
    rows <- lapply(parts, `[[`, "rows")
    effects <- Map(function(record, rows) {
      compute_variant_effects(slice_rows(x, rows), record, call)
    }, parts, rows)
    select_rows(bind_columns(effects), order(unlist(rows, use.names = FALSE)))
  }
  columns[c("effect_mean", "effect_sd")] <- effects
  new_table(columns)
}

#' @param fit A fit with `beta`, `se` and `log_bf`, and `record` its record.
#' @return A list of the posterior `mean` and `sd` of each row's effect.
#' @noRd
compute_variant_effects <- function(fit, record, call) {
  table <- as_signal_table(fit, call, record)
  loci <- table$loci
  scale <- loci$scale[get_row_loci(loci$layout)]
  effect <- compute_effect_posterior_cpp(
    as_numbers(fit[["beta"]], "beta", call),
    as_numbers(fit[["se"]], "se", call),
    record$effect_prior, scale
  )
  # This prior does not apply to rows from another fit, or with new estimates.
  check_rows(
    is.na(scale) |
      abs(effect$log_bf - fit[["log_bf"]]) > 1e-8 * (1 + abs(effect$log_bf)),
    "The estimates or loci were changed after {.fn finemap}",
    "Call {.fn finemap} again on these rows.", call
  )
  for (locus in seq_along(loci$candidate_rows)) {
    signals <- select_nested_rows(
      record$nested_tables$signals, loci$key[[locus]]
    )
    if (signals$count == 0L) next
    joint <- average_signal_effects(signals$columns)
    rows <- loci$candidate_rows[[locus]]
    is_known <- !is.na(rows) & !is.na(joint$mean)
    effect$mean[rows[is_known]] <- joint$mean[is_known]
    effect$sd[rows[is_known]] <- joint$sd[is_known]
  }
  effect[c("mean", "sd")]
}

#' Each variant's effect if it is causal, averaged over the signals
#'
#' @param signals The stored signals of one locus, resolved or not.
#' @return A list of the posterior `mean` and `sd` for each candidate.
#' @noRd
average_signal_effects <- function(signals) {
  entries <- lapply(entry_fields, concatenate_field, items = signals$entries)
  pip <- matrix(entries$pip, ncol = length(signals$entries))
  posterior <- compute_effect_posterior_cpp(
    entries$beta, entries$se, new_mixture_prior(1, NULL, NULL),
    rep(signals$prior_var, each = nrow(pip))
  )
  weight <- pip / rowSums(pip)
  mean <- rowSums(weight * posterior$mean)
  variance <- rowSums(weight * (posterior$sd^2 + (posterior$mean - mean)^2))
  list(mean = mean, sd = sqrt(variance))
}
