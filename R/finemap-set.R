#' List the variants of each credible set
#'
#' A credible set is the shortest run of descending PIPs that reaches the
#' coverage, plus every variant tied with its last member. Variants in perfect
#' LD are therefore in or out together, and the order of the rows never matters.
#' PIPs within one part in 1e8 of each other count as tied.
#'
#' An unresolved signal (see [finemap_ld]) has no credible set. A message counts
#' those, and [summary()][glance.locusbayes_fit] lists them.
#'
#' @param fit The result of [finemap()]. It may have been sorted, or filtered in
#'   a way that keeps the sets whole. For the result of [colocalise()], the sets
#'   are those of the shared causal variant, as its help page describes.
#' @param coverage A number above 0 and at most 1. The default, `NULL`, is the
#'   coverage given to [finemap()].
#' @return A tibble of the sets' members, one set after another and by
#'   descending probability. It has the fit's columns, and these:
#'   * `signal` numbers the sets of a locus, the strongest first.
#'   * `signal_pip` is the probability that the variant is causal for that
#'     signal. With one signal a locus, it equals `pip`.
#'   * `rank` is the variant's rank in its set, and `cum_pip` is the running
#'     sum of `signal_pip`.
#' @family fine-mapping
#' @examples
#' fit <- finemap(data.frame(
#'   variant = c("A", "B", "C", "D"),
#'   beta = c(0.2, 0.15, -0.12, 0.08),
#'   se = c(0.1, 0.05, 0.06, 0.08)
#' ))
#' credible_set(fit)
#' credible_set(fit, coverage = 0.8)
#' @export
credible_set <- function(fit, coverage = NULL) {
  call <- environment()
  if (inherits(fit, "locusbayes_coloc")) {
    return(find_shared_credible_set(fit, coverage, call))
  }
  table <- as_signal_table(fit, call)
  coverage <- coverage %||% table$record$coverage %||%
    infer_coverage(table, call)
  check_probability(coverage)
  sets <- find_intact_sets(table, coverage, call)
  inform_unresolved(sum(table$loci$unresolved_count))
  ordering <- order(table$loci$key[table$signals$locus])
  members <- rank_entries(
    table, sets$members, rep.int(order(ordering), sets$set_size)
  )
  sizes <- sets$set_size[ordering]
  by <- names(table$layout$keys)
  set <- select_rows(as_plain_table(fit), get_entry_rows(table, members))
  set$in_set <- rep(TRUE, length(members))
  if (!"signal" %in% by) {
    set$signal <- rep.int(table$signals$signal[ordering], sizes)
  }
  set$rank <- sequence(sizes)
  set$signal_pip <- table$entries$pip[members]
  set$cum_pip <- cumsum_within_cpp(set$signal_pip, sizes)
  first <- c("signal", "variant", "rank", "pip", "signal_pip", "cum_pip")
  if (!is_multi_signal(table)) {
    first <- setdiff(first, c("signal", "signal_pip"))
  }
  columns <- set[union(c(by, first), names(set))]
  guard_columns(new_table(columns, "locusbayes_set"))
}

#' @param count A whole number of signals.
#' @noRd
inform_unresolved <- function(count) {
  if (count > 0L) {
    cli::cli_inform(
      "{count} unresolved signal{?s} {?has/have} no credible set; see
       {.fn summary}.",
      class = "locusbayes_message"
    )
  }
}

#' @param table The signal table of PIPs without a record, as from a file.
#' @return The default coverage, if that gives the sets marked by `in_set`.
#' @noRd
infer_coverage <- function(table, call) {
  coverage <- formals(finemap)$coverage
  sets <- find_sets_cpp(table$entries$pip, table$layout, coverage, TRUE)
  if (!setequal(sets$members, which(table$fit[["in_set"]] %in% TRUE))) {
    abort_input(
      c(
        "{.arg fit} has lost the settings that {.fn finemap} gave it.",
        i = "Give {.arg coverage}, or call {.fn finemap} again."
      ),
      call = call
    )
  }
  coverage
}

#' Find the credible sets, and check that the fit still has their rows
#'
#' @param table A signal table.
#' @param coverage A probability.
#' @param list_members A flag: whether to list each set's members.
#' @return The result of `find_sets_cpp()`, with each signal's `lead`. It and
#'   the `members` index the entries.
#' @noRd
find_intact_sets <- function(table, coverage, call, list_members = TRUE) {
  find_sets <- function(...) find_sets_cpp(table$entries$pip, table$layout, ...)
  loci <- table$loci
  signals <- table$signals
  sets <- find_sets(coverage, list_members || is_multi_signal(table))
  is_intact <- loci$is_complete
  if (is_multi_signal(table)) {
    is_removed <- is.na(get_entry_rows(table, sets$members))
    is_removed <- is_removed & rep.int(signals$is_resolved, sets$set_size)
    is_intact <- loci$is_unchanged
    is_intact[rep.int(signals$locus, sets$set_size)[is_removed]] <- FALSE
  } else if (!all(is_intact) && coverage <= (table$record$coverage %||% 0)) {
    current <- find_sets(table$record$coverage, FALSE)
    is_intact <- is_intact | !is.na(loci$key) & loci$pip_total < 1 + 1e-9 &
      loci$n_present <= loci$n_fitted & current$set_size == signals$set_size &
      abs(current$set_mass - signals$set_mass) < 1e-11
  }
  check_loci_intact(is_intact, loci$layout, call)
  sets$lead <- find_lead_entries(table, sets)
  sets
}

#' @param is_intact A logical for each locus.
#' @param layout The result of `build_locus_layout()`.
#' @noRd
check_loci_intact <- function(is_intact, layout, call) {
  if (!all(is_intact)) {
    labels <- format_locus_labels(select_rows(layout$keys, !is_intact))
    abort_input(
      c(
        paste(
          "Rows were removed, added or changed after {.fn finemap}, so the",
          "table no longer holds the fit of {format_truncated_list(labels)}."
        ),
        i = paste(
          "Use the whole fit and filter afterwards, or call {.fn finemap} on",
          "these rows to make them the candidates. To bind fits whose loci",
          "have the same names, use {.code bind_rows(.id = )}."
        )
      ),
      call = call
    )
  }
}

#' Sort entries by signal and descending PIP, independently of row order
#'
#' @param table A signal table.
#' @param index An integer vector of its entries.
#' @param group An integer vector: the rank of each one's signal.
#' @return `index`, sorted. Ties are broken by position, name and allele.
#' @noRd
rank_entries <- function(table, index, group) {
  if (length(index) < 2L) {
    return(index)
  }
  pip <- table$entries$pip[index]
  ranking <- order(group, -pip, method = "radix")
  ties <- which(diff(pip[ranking]) == 0 & diff(group[ranking]) == 0L)
  if (length(ties) > 0L) {
    tied_ranks <- sort(union(ties, ties + 1L))
    tied <- ranking[tied_ranks]
    labels <- select_columns(table$fit, c("pos", "variant", "effect_allele"))
    labels <- select_rows(labels, get_entry_rows(table, index[tied]))
    keys <- unname(c(list(group[tied], -pip[tied]), labels))
    ranking[tied_ranks] <- tied[do.call(order, c(keys, method = "radix"))]
  }
  index[ranking]
}

#' @param table A signal table.
#' @param sets `NULL`, or its result of `find_sets_cpp()` at any coverage.
#' @return For each signal, the entry with the top PIP, or `NA` if it has none.
#' @noRd
find_lead_entries <- function(table, sets = NULL) {
  sets <- sets %||% find_sets_cpp(table$entries$pip, table$layout, 0.5, FALSE)
  count <- sets$lead_count
  leads <- rank_entries(table, sets$leads, rep.int(seq_along(count), count))
  leads[replace(cumsum(count) - count + 1L, count == 0L, NA)]
}

#' @param fit A data frame or list with a `pip` column.
#' @param layout The result of `build_locus_layout()`.
#' @return For each locus, the row with the top PIP, or `NA` if it has none.
#' @noRd
find_lead_rows <- function(fit, layout) {
  find_lead_entries(
    list(fit = fit, entries = .subset(fit, "pip"), layout = layout)
  )
}

#' @export
print.locusbayes_set <- function(x, ...) print_rows(x, character(), ...)
