# The variants that a colocalisation stores, and its methods.

#' Choose the variants that the record keeps
#'
#' The best pairs keep all of theirs, for figures, as does every pair of a small
#' result. Any other pair with `h4` of 0.1 or more keeps those that hold 99.9%
#' of it, for its credible set.
#'
#' @param pairs A list of columns with a value for each pair.
#' @param traits As for `find_shared_leads()`.
#' @return A list: `variants`, a nested table by descending `h4_share`, and
#'   whether each pair `has_all_variants`.
#' @noRd
keep_shared_variants <- function(pairs, traits) {
  best <- order(-(pairs$h4 + pairs$h3 / 10), na.last = NA)
  is_small <- sum(as.double(pairs$n_variants)) <= 20000
  all <- seq_along(pairs$h4) %in% best[is_small | seq_along(best) <= 10L]
  kept <- which(all | pairs$h4 >= 0.1)
  variants <- list_shared_variants_cpp(
    as_coloc_trait(traits$table_1), as_coloc_trait(traits$table_2),
    select_rows(pairs[c("locus_1", "locus_2", "log_shared")], kept),
    ifelse(all, 0, 1e-3 / pairs$n_variants)[kept]
  )
  fit1 <- traits$table_1$fit
  rows <- get_entry_rows(traits$table_1, variants$entry_1)
  get_z_scores <- function(table, index) {
    fit <- table$fit
    rows <- get_entry_rows(table, index)
    if (is.numeric(fit[["beta"]]) && is.numeric(fit[["se"]])) {
      fit[["beta"]][rows] / fit[["se"]][rows]
    } else {
      rep(NA_real_, length(rows))
    }
  }
  names <- fit1[["variant"]]
  count <- replace(integer(length(all)), kept, variants$count)
  list(
    variants = new_nested_table(count = count, c(
      list(variant = select_lazy_names_cpp(names, rows) %||% names[rows]),
      select_rows(select_columns(fit1, c("pos", "r_lead")), rows),
      if (is.numeric(traits$table_2$fit[["r_lead"]])) {
        rows_2 <- get_entry_rows(traits$table_2, variants$entry_2)
        list(r_lead_2 = traits$table_2$fit[["r_lead"]][rows_2])
      },
      list(
        h4_share = variants$share,
        z = get_z_scores(traits$table_1, variants$entry_1),
        z_2 = get_z_scores(traits$table_2, variants$entry_2),
        alignment = get_allele_alignment(variants, traits),
        log_bf = traits$table_1$entries$log_bf[variants$entry_1],
        log_bf_2 = traits$table_2$entries$log_bf[variants$entry_2]
      )
    )),
    has_all_variants = all
  )
}

#' @param x A colocalisation.
#' @return A list of the columns that name its pairs.
#' @noRd
get_pair_columns <- function(x) {
  by <- unlist(lapply(get_records(x), `[[`, "by"))
  select_columns(x, unique(c(by, "signal", "signal_2")))
}

#' The variants that a colocalisation kept
#'
#' @param x A colocalisation, perhaps filtered or bound to others.
#' @param all A flag: whether a pair that kept only some of its variants is an
#'   error.
#' @return A list of columns, pair by pair and by descending share: `pair`, a
#'   row of `x`; `variant` and perhaps `pos`, as in the first fit; `h4_share`;
#'   `z` and `z_2`, each for its own study's effect allele; `alignment`, 1 or -1
#'   if those are the same allele or not, or `NA`; `log_bf` and `log_bf_2`; and
#'   `r_lead` and `r_lead_2`, from the fits that were made with LD.
#' @noRd
get_shared_variants <- function(x, all = FALSE, call = caller_env()) {
  check_result_columns(x, "h4", call)
  records <- require_record(get_records(x), "locusbayes_coloc", call)
  has_result <- !is.na(x[["h4"]])
  for (record in records) {
    check_result_columns(x, names(record$keys), call)
    keys <- record$key_index[has_result[record$rows]]
    if (is.null(record$nested_tables$variants) ||
          all && !all(record$per_key$has_all_variants[keys])) {
      abort_input(
        c(
          "This colocalisation did not keep every variant of these pairs.",
          i = "It keeps them only for its best pairs, and version 0.1.0 kept
               none. Filter the fits to the required loci, and call
               {.fn colocalise} on those."
        ),
        call = call
      )
    }
  }
  variants <- collect_nested_rows(x, "variants", call)
  variants <- variants[has_result[variants$row], ]
  names(variants)[[1L]] <- "pair"
  names <- select_columns(variants, c("pos", "variant"))
  select_rows(variants, do.call(order, c(
    list(variants$pair, -variants$h4_share), unname(names), method = "radix"
  )))
}

#' @param x A colocalisation.
#' @param variants Rows of `get_shared_variants(x)`.
#' @param extra A list of further columns.
#' @return A tibble for users.
#' @noRd
tabulate_shared_variants <- function(x, variants, extra = list()) {
  variants$z_2 <- variants$z_2 * variants$alignment
  prepend_keys(select_rows(get_pair_columns(x), variants$pair), c(
    select_columns(variants, c("variant", "pos", "h4_share")), extra,
    list(h4 = x[["h4"]][variants$pair]),
    variants[c("z", "z_2", "log_bf", "log_bf_2")]
  ))
}

#' The `credible_set()` of a colocalisation
#'
#' @param x A colocalisation.
#' @param coverage A probability, or `NULL` for 0.95.
#' @noRd
find_shared_credible_set <- function(x, coverage, call) {
  coverage <- coverage %||% 0.95
  check_probability(coverage, call = call)
  variants <- get_shared_variants(x, all = coverage > 0.999, call)
  absent <- sum(!is.na(x[["h4"]])) - length(unique(variants$pair))
  if (absent > 0L) {
    cli::cli_inform(
      "Left out {absent} pair{?s} whose {.field h4} is under 0.1.",
      class = "locusbayes_message"
    )
  }
  loci <- build_locus_layout(variants["pair"], length(variants$pair), call)
  sets <- find_sets_cpp(variants$h4_share, loci, coverage, TRUE)
  variants <- select_rows(variants, sort(sets$members))
  set <- tabulate_shared_variants(x, variants, list(
    rank = sequence(sets$set_size),
    cum_share = cumsum_within_cpp(variants$h4_share, sets$set_size)
  ))
  new_table(set, "locusbayes_set")
}

#' The posterior probabilities under other values of `p12`
#'
#' Only the weight of `h4` depends on `p12`, and it is proportional to it.
#'
#' @param x A colocalisation.
#' @param p12 A numeric vector of probabilities.
#' @return A tibble with a row for each pair and value.
#' @noRd
vary_p12 <- function(x, p12, call) {
  check_result_columns(x, c(names(hypotheses), "n_variants"), call)
  check_that(
    is.numeric(p12) && length(p12) > 0L && isTRUE(all(p12 > 0 & p12 < 1)), p12,
    "probabilities above 0 and below 1", "p12", call
  )
  used <- double(nrow(x))
  for (record in require_record(get_records(x), "locusbayes_coloc", call)) {
    used[record$rows] <- record$priors[[3L]]
  }
  pair <- rep(seq_len(nrow(x)), each = length(p12))
  p12 <- rep(p12, nrow(x))
  size <- x[["n_variants"]][pair]
  weights <- select_rows(select_columns(x, names(hypotheses)), pair)
  weights$h4 <- weights$h4 * cap_variant_prior(p12, size) /
    cap_variant_prior(used[pair], size)
  prepend_keys(
    select_rows(get_pair_columns(x), pair),
    c(list(p12 = p12), lapply(weights, `/`, Reduce(`+`, weights)))
  )
}

#' Tables from a colocalisation
#'
#' `tidy()` turns the result of [colocalise()] into one of three long tables.
#' Filter the result first to get only some of its pairs.
#'
#' If the pairs have over 20,000 variants in all, the result keeps every variant
#' only for its ten best pairs. Any other pair with `h4` of 0.1 or more keeps
#' the variants that hold 99.9% of it, and the rest keep none.
#' To see all the variants of such a pair, colocalise its two loci alone.
#'
#' `summary()` has a row for each pair, by descending `h4`, with its most
#' probable `hypothesis`, that one's `meaning` and `probability`, and the pair's
#' `h3`, `h4`, `lead`, `lead_pip`, `direction`, `n_variants` and `flags`.
#'
#' @param x,object The result of [colocalise()].
#' @param type A string that chooses the table.
#'   * `"hypotheses"` has a row for each pair and hypothesis, with its
#'     `probability`.
#'   * `"variants"` has a row for each pair and shared variant. `h4_share` is
#'     the probability that this is the shared causal variant, if there is one.
#'     `z` and `z_2` are the two traits' z scores for the first study's effect
#'     allele, and `log_bf` and `log_bf_2` are the two signals' Bayes factors.
#'   * `"p12"` has a row for each pair and value of `p12`, with the
#'     probabilities `h0` to `h4` that it would give.
#' @param p12 A numeric vector: the values to try when `type` is `"p12"`.
#' @param ... Not used.
#' @return A tibble that starts with the columns that name each pair.
#' @examples
#' disease <- data.frame(
#'   variant = c("A", "B", "C"), beta = c(0.2, 0.25, 0.05), se = 0.05
#' )
#' expression <- transform(disease, beta = c(0.45, 0.4, 0.1), se = 0.1)
#' shared <- colocalise(finemap(disease), finemap(expression))
#' tidy(shared, "variants")
#' tidy(shared, "p12")
#' @export
tidy.locusbayes_coloc <- function(x, type = c("hypotheses", "variants", "p12"),
                                  p12 = c(1e-7, 1e-6, 5e-6, 1e-5, 5e-5), ...) {
  call <- environment()
  type <- rlang::arg_match(type)
  if (type == "p12") {
    return(vary_p12(x, p12, call))
  }
  if (type == "variants") {
    variants <- get_shared_variants(x, call = call)
    partial <- sum(
      tabulate(variants$pair, nrow(x)) < x[["n_variants"]] & !is.na(x[["h4"]])
    )
    if (partial > 0L) {
      cli::cli_inform(
        "{partial} weaker pair{?s} kept only some variants, or none; see
         {.help tidy.locusbayes_coloc}.",
        class = "locusbayes_message"
      )
    }
    return(tabulate_shared_variants(x, variants))
  }
  check_result_columns(x, names(hypotheses))
  pair <- rep(seq_len(nrow(x)), each = 5L)
  prepend_keys(select_rows(get_pair_columns(x), pair), list(
    hypothesis = rep(names(hypotheses), nrow(x)),
    meaning = rep(unname(hypotheses), nrow(x)),
    probability = c(do.call(rbind, select_columns(x, names(hypotheses))))
  ))
}

#' @rdname tidy.locusbayes_coloc
#' @export
summary.locusbayes_coloc <- function(object, ...) {
  check_result_columns(object, names(hypotheses))
  probabilities <- select_columns(object, names(hypotheses))
  best <- max.col(do.call(cbind, probabilities), "first")
  table <- prepend_keys(get_pair_columns(object), c(
    list(
      hypothesis = names(hypotheses)[best], meaning = unname(hypotheses)[best],
      probability = do.call(pmax, unname(probabilities))
    ),
    select_columns(object, c(
      "h3", "h4", "lead", "lead_pip", "direction", "n_variants", "flags"
    ))
  ))
  new_table(select_rows(table, order(-object[["h4"]])), "locusbayes_signals")
}

#' @export
print.locusbayes_coloc <- function(x, ...) {
  records <- get_records(x)
  needed <- c("n_variants", names(hypotheses))
  if (nrow(x) == 0L || !all(needed %in% names(x)) || length(records) == 0L) {
    return(print_rows(x, character(), ...))
  }
  keys <- names(get_pair_columns(x))
  displayed <- x
  is_original_order <- has_original_order(x)
  if (is_original_order) displayed <- x[order(-x[["h4"]]), ]
  print_header(c(
    describe_pairs(x, records),
    if (is_original_order && nrow(x) > 1L) "The pairs are shown by falling h4:"
  ))
  signals <- unlist(select_columns(x, c("signal", "signal_2")))
  if (all(signals %in% 1L)) keys <- setdiff(keys, c("signal", "signal_2"))
  print_rows(displayed, c(
    keys, "h4", "h3", "direction", "lead", "lead_pip",
    if (any(nzchar(x[["flags"]]))) "flags", "n_variants", "h0", "h1", "h2"
  ), ...)
  invisible(x)
}

#' @param x A colocalisation with rows.
#' @param records The result of `get_records(x)`.
#' @return A character vector of lines.
#' @noRd
describe_pairs <- function(x, records) {
  get_distinct_setting <- function(name) unique(lapply(records, `[[`, name))
  format_numbers <- function(values) vapply(values, format, "", digits = 3L)
  h4 <- x[["h4"]]
  best <- which.max(h4)
  p12 <- c(1e-7, 1e-6, 1e-5)
  c(
    paste(
      "Colocalisation of", format_count_noun(nrow(x), "pair"), "of signals"
    ),
    paste0(
      "Variants matched by ",
      paste(get_distinct_setting("matched_by"), collapse = " or "),
      ": ", describe_range(x[["n_variants"]])
    ),
    vapply(get_distinct_setting("priors"), function(priors) {
      values <- paste(c("p1", "p2", "p12"), "=", format_numbers(priors))
      paste("Priors:", toString(values))
    }, ""),
    paste(
      "A shared variant (h4) is above 0.8 in",
      format_count_noun(sum(h4 > 0.8, na.rm = TRUE), "pair")
    ),
    if (length(best) > 0L) {
      varied_h4 <- round(vary_p12(x[best, ], p12, caller_env())$h4, 3L)
      paste0(
        "The best pair's h4 would be ",
        paste(
          format_numbers(varied_h4), "at p12 =", format_numbers(p12),
          collapse = "; "
        )
      )
    },
    if (anyNA(h4)) {
      paste(
        "! No result for",
        paste0(format_count_noun(sum(is.na(h4)), "pair"), ":"),
        "most of a trait's PIP is on variants that the other study lacks"
      )
    }
  )
}
