# The stored form of a fit, and the signal table that every method reads.
#
# A fit's record has a key for each locus, and the nested table `signals`, with
# a row for each single effect:
# * `signal`: its number in the locus, or `NA` if it is too weak to report;
# * `is_resolved`: whether it has a credible set. Those are numbered first;
# * `prior_var`, `purity`, and the `set_size` and `set_mass` of its set;
# * `log_bf`: its log Bayes factor;
# * `joint_beta` and `joint_se`: the effect of its first most probable entry,
#   given the other signals' leads;
# * `entries`: a list of `log_bf`, `pip`, `beta` and `se` for each of the
#   locus's `candidates`, given the other effects. `beta` and `se` are optional.
# `entries`, the joint effects and `per_key$candidates` are absent if each locus
# is one signal, whose entries are then the fit's own rows.

# The columns that identify a candidate, and show that its row is unchanged.
candidate_columns <- c("variant", "log_bf", "pip")

entry_fields <- c(log_bf = "log_bf", pip = "pip", beta = "beta", se = "se")

#' @param loci A list of columns with a value for each locus.
#' @param settings A list with the fit's `coverage` and `effect_prior`.
#' @param effects `NULL` for one signal in each locus. Otherwise the `signals`
#'   of `fit_with_ld()`, whose `rows` are lists of the `candidate_columns`.
#' @return A list of the record's `per_key` and `nested_tables`.
#' @noRd
store_signals <- function(loci, settings, effects = NULL) {
  locus_count <- length(loci$n_variants)
  if (is.null(effects)) {
    prior <- settings$effect_prior
    variance <- if (is.null(prior)) NA else sum(prior$variance * prior$weight)
    count <- rep(1L, locus_count)
    signals <- list(
      signal = count, is_resolved = count > 0L,
      prior_var = variance * loci$scale,
      purity = loci$purity %||% rep(NA_real_, locus_count),
      set_size = loci$set_size, set_mass = loci$set_mass, log_bf = loci$log_bf
    )
  } else {
    count <- lengths(lapply(effects, `[[`, "number"))
    entries <- do.call(c, Map(function(locus, count) {
      lapply(seq_len(count), function(j) {
        lapply(locus[entry_fields], function(values) values[, j])
      })
    }, effects, count))
    pips <- lapply(entries, `[[`, "pip")
    sets <- find_sets_cpp(
      as.double(unlist(pips)), new_contiguous_layout(lengths(pips)),
      settings$coverage, FALSE
    )
    signals <- list(
      signal = as.integer(concatenate_field(effects, "number")),
      is_resolved = as.logical(concatenate_field(effects, "resolved")),
      joint_beta = concatenate_field(effects, "joint_beta"),
      joint_se = concatenate_field(effects, "joint_se"),
      prior_var = concatenate_field(effects, "prior_var"),
      purity = concatenate_field(effects, "purity"),
      set_size = sets$set_size, set_mass = sets$set_mass,
      log_bf = concatenate_field(effects, "effect_log_bf"),
      entries = as.list(entries)
    )
    if (is.null(settings$effect_prior)) signals$prior_var[] <- NA
    loci$candidates <- lapply(effects, `[[`, "rows")
  }
  loci[c("set_size", "set_mass")] <- NULL
  list(
    per_key = loci,
    nested_tables = list(signals = new_nested_table(signals, count))
  )
}

#' @param items A list of lists, each with the numeric vector `name`.
#' @return One double vector.
#' @noRd
concatenate_field <- function(items, name) {
  as.double(unlist(lapply(items, `[[`, name), use.names = FALSE))
}

#' @param sizes An integer vector.
#' @return A layout, as from `build_locus_layout()`, of groups of those sizes.
#' @noRd
new_contiguous_layout <- function(sizes) {
  start <- c(0L, cumsum(sizes))
  list(start = start, order = NULL, first = start[-length(start)] + 1L)
}

#' @param fit A data frame.
#' @return The record of its loci, or `NULL` if it is not a fit or binds fits
#'   with different settings.
#' @noRd
get_fit_record <- function(fit) {
  fit <- migrate_result(fit)
  records <- get_attached_records(fit, "locusbayes_fit")
  if (length(records) > 1L) records <- prune_records(fit, records)
  merge_records(unname(records))
}

#' @param fit A data frame.
#' @return Its record. It is an error if there is none.
#' @noRd
require_fit_record <- function(fit, arg, call) {
  check_that(
    inherits(fit, "locusbayes_fit") || length(get_attached_records(fit)) > 0L,
    fit, "a result of `finemap()`", arg, call
  )
  require_record(get_fit_record(fit), "locusbayes_fit", call)
}

#' @param data A fit, or a data frame that has never been fitted.
#' @param ... Passed to [finemap()] for the latter.
#' @noRd
as_fit <- function(data, call, ...) {
  if (inherits(data, "locusbayes_fit")) require_fit_record(data, "fit", call)
  if (is.null(get_fit_record(data))) finemap(data, ...) else data
}

#' Join a fit's current rows to its stored signals
#'
#' @param fit A data frame with a `pip` column.
#' @param record Its record, or `NULL` to take each locus as one signal.
#' @param unresolved A flag: whether to include the signals without a set.
#' @return A `signal_table`: a list of the `fit`, its `record`, and
#'   * `loci`: their `layout` of rows, and for each its `key` in the record, the
#'     stored `per_key` values, `n_present` and `n_fitted` candidates,
#'     `pip_total`, and whether it `is_complete`;
#'   * `signals`: the stored columns of the signals, in order of locus and
#'     number, with each one's `locus`;
#'   * `layout`: the entries of each signal;
#'   * `entries`: their `pip`, `log_bf`, any `beta` and `se`, and `row` in the
#'     fit, which is `NA` if removed. Read rows with `get_entry_rows()`.
#' @noRd
as_signal_table <- function(fit, call, record = get_fit_record(fit),
                            unresolved = FALSE) {
  check_data_frame(fit, "fit", call)
  by <- record[["by"]] %||% intersect("locus", names(fit))
  check_result_columns(fit, c("variant", "pip", by), call)
  pip <- as_numbers(fit[["pip"]], "pip", call)
  layout <- build_locus_layout(select_columns(fit, by), length(pip), call)
  locus_count <- length(layout$first)
  sums <- sum_pips_cpp(pip, layout)
  key <- seq_len(locus_count)
  stored <- new_nested_table(list(), rep(1L, locus_count))
  if (!is.null(record)) {
    key <- match_loci(layout$keys, record$keys, locus_count)
    # Bound fits can have loci of one name, whose rows match no single key.
    key[which(vctrs::vec_duplicate_detect(record$keys)[key])] <- NA
    stored <- select_nested_rows(record$nested_tables$signals, key)
  }
  table <- structure(class = "signal_table", list(
    fit = fit, record = record,
    loci = c(select_rows(record$per_key, key), list(
      layout = layout, key = key, n_present = sums$n_variants,
      pip_total = sums$total
    ))
  ))
  if (is.null(record$per_key$candidates)) {
    return(add_row_entries(table, stored, pip))
  }
  check_result_columns(fit, candidate_columns, call)
  add_stored_entries(table, stored, unresolved)
}

#' @param table A partial signal table.
#' @param stored The nested table of its loci's signals.
#' @param pip The fit's PIPs.
#' @return `table`, in which each locus is a signal and each row an entry.
#' @noRd
add_row_entries <- function(table, stored, pip) {
  loci <- table$loci
  locus <- seq_along(loci$key)
  fitted <- loci$n_variants %||% loci$n_present
  table$loci$n_fitted <- fitted
  table$loci$is_complete <- !is.na(fitted) & loci$n_present == fitted &
    (abs(loci$pip_total - 1) < 1e-9 | fitted %in% 0L & !is.null(table$record))
  index <- replace(cumsum(stored$count), stored$count == 0L, NA)
  table$signals <- select_rows(stored$columns, index)
  table$signals[c("locus", "signal", "is_resolved")] <- list(
    locus, rep(1L, length(locus)), rep(TRUE, length(locus))
  )
  table$layout <- loci$layout
  table$entries <- list(pip = pip, log_bf = get_adjusted_log_bf(table$fit))
  table
}

#' @param table,stored As for `add_row_entries()`.
#' @param unresolved As for `as_signal_table()`.
#' @return `table`, with the stored entries of its signals. Its `loci` gain
#'   `candidate_rows`, `unresolved_count`, and `is_unchanged`: whether each
#'   remaining candidate has its fitted values.
#' @noRd
add_stored_entries <- function(table, stored, unresolved) {
  loci <- table$loci
  sizes <- lengths(lapply(loci$candidates, `[[`, "pip"))
  candidate_locus <- rep.int(seq_along(sizes), sizes)
  rows <- integer()
  if (sum(sizes) > 0L) {
    rows <- match_rows(
      c(list(candidate_locus), bind_columns(loci$candidates[sizes > 0L])),
      c(list(get_row_loci(loci$layout)), .subset(table$fit, candidate_columns))
    )
  }
  matched_count <- tabulate(candidate_locus[!is.na(rows)], length(sizes))
  loci$n_fitted <- sizes
  loci$is_unchanged <- !is.na(loci$key) & loci$n_present == matched_count
  loci$is_complete <- loci$is_unchanged & matched_count == sizes
  loci$candidate_rows <- split(rows, factor(candidate_locus, seq_along(sizes)))

  locus <- rep.int(seq_along(sizes), stored$count)
  signals <- select_rows(
    c(stored$columns, list(locus = locus)),
    order(locus, stored$columns$signal, na.last = NA)
  )
  loci$unresolved_count <- tabulate(
    signals$locus[!signals$is_resolved], length(sizes)
  )
  # The flag describes the locus, and casts no doubt on its fitted signals.
  has_second <- unique(signals$locus[signals$signal > 1L])
  loci$flags[has_second] <- clear_flag(loci$flags[has_second], "second_signal")
  if (!unresolved) signals <- select_rows(signals, which(signals$is_resolved))
  table$layout <- new_contiguous_layout(sizes[signals$locus])
  table$layout$keys <- select_rows(loci$layout$keys, signals$locus)
  table$entries <- lapply(
    entry_fields, concatenate_field, items = signals$entries
  )
  table$entries$row <- as.integer(
    unlist(loci$candidate_rows[signals$locus], use.names = FALSE)
  )
  table[c("loci", "signals")] <- list(loci, signals)
  table
}

#' @param fit The result of [finemap()], with every candidate of its loci.
#' @param ... Passed to `as_signal_table()`.
#' @return Its signal table, whose `signals` gain `n_variants` and `flags`.
#' @noRd
as_complete_signal_table <- function(fit, arg, call, ...) {
  table <- as_signal_table(fit, call, require_fit_record(fit, arg, call), ...)
  check_loci_intact(table$loci$is_complete, table$loci$layout, call)
  is_adjusted <- !is_multi_signal(table) && TRUE %in% table$loci$is_adjusted
  check_result_columns(fit, c("log_bf", "adjusted_log_bf"[is_adjusted]), call)
  table$entries$log_bf <- as_numbers(table$entries$log_bf, "log_bf", call)
  table$signals$n_variants <- table$loci$n_fitted[table$signals$locus]
  table$signals$flags <- format_signal_flags(table)
  table
}

#' @param table A signal table.
#' @return A flag: whether its loci can have any number of signals.
#' @noRd
is_multi_signal <- function(table) !is.null(table$entries$row)

#' @param table A signal table.
#' @param index An integer vector of entries.
#' @return Their rows in the fit.
#' @noRd
get_entry_rows <- function(table, index) {
  if (is_multi_signal(table)) table$entries$row[index] else index
}

#' @param table A signal table.
#' @param column A vector with a value for each row of the fit, or `NULL`.
#' @return Its value for each entry. Nothing is copied if entries are rows.
#' @noRd
get_entry_values <- function(table, column) {
  if (is_multi_signal(table)) column[table$entries$row] else column
}

#' @param table A signal table.
#' @param index An integer vector of entries.
#' @return Their variants' names, even if their rows were removed.
#' @noRd
get_entry_variants <- function(table, index) {
  rows <- get_entry_rows(table, index)
  variants <- table$fit[["variant"]][rows]
  removed <- which(is.na(rows) & !is.na(index))
  if (length(removed) > 0L) {
    stored <- bind_columns(table$loci$candidates[table$signals$locus])$variant
    variants <- as_text(variants)
    variants[removed] <- as_text(stored[index[removed]])
  }
  variants
}

#' @param flags An integer vector from `encode_flags()`.
#' @param name A string: the name of a flag.
#' @noRd
clear_flag <- function(flags, name) bitwAnd(flags, bitwNot(get_flag_bit(name)))

#' @param table A signal table.
#' @return A string for each signal: its locus's flags, with `unresolved_signal`
#'   only if it is unresolved itself.
#' @noRd
format_signal_flags <- function(table) {
  flags <- table$loci$flags[table$signals$locus]
  is_resolved <- table$signals$is_resolved
  flags[is_resolved] <- clear_flag(flags[is_resolved], "unresolved_signal")
  decode_flags(flags)
}
