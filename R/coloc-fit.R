#' Test whether two traits share a causal variant
#'
#' Evaluates five hypotheses for each pair of signals, one from each trait:
#' `h0`, neither trait has a causal variant there; `h1` and `h2`, only the first
#' or only the second has; `h3`, they have different ones; and `h4`, they share
#' one. It uses the Bayes factors of the variants found in both fits, and not
#' the fits' variant priors.
#'
#' A fit made without `ld` has one signal in each locus, and the result then
#' agrees with `coloc::coloc.abf()`, given the same effect priors. A fit made
#' with `ld` has a signal for each credible set, so a gene that shares only the
#' second signal of a disease is found too. That is the method of
#' `coloc::coloc.susie()`, whose default `p12` is 5e-6. Unlike there, an
#' unresolved signal is tested too, and its pairs are flagged.
#'
#' @section Matching variants:
#' Variants are matched by chromosome, position and alleles, or else by ID. A
#' message says how many matched, and why the rest did not.
#' * A position and alleles may be written in the ID, as in `1:100:A:G`,
#'   `chr1_100_A_G_b38` or `rs1_A_G`.
#' * The alleles may come in either order, on either strand, or as the digits 1
#'   to 4. One allele, or none, is enough where only one variant fits.
#' * The insertion T>TG and the deletion TG>T are different variants if both
#'   studies say which allele is REF, or if one study has both.
#' * Studies on different genome builds are matched by their rsIDs. Without
#'   those, lift one of them over first.
#'
#' A pair gets `NA` instead of probabilities, and the flag `poor_overlap`, if
#' more than half of a signal's PIP lies on variants that the other study lacks.
#' A trait that has no signal in the locus is exempt from that rule
#' if the other trait's PIP is mostly on shared variants and a tenth
#' of the smaller locus is shared.
#'
#' @section Pairing loci:
#' Each locus of `fit1` is paired with every locus of `fit2` with which it
#' shares a variant, so one study can be tested against many genes. A grouping
#' column that both fits have, with some value in common, must also agree within
#' a pair; rename it in one study to pair every value with every other.
#'
#' `locus` is an exception, because two studies label their loci separately. It
#' must agree only if, in both fits, some variant lies in more than one `locus`.
#' A message counts the signals that are unpaired.
#'
#' @param fit1,fit2 Results of [finemap()], with all the candidates of each
#'   locus still in them.
#' @param p1,p2,p12 Probabilities: the prior probability that a variant is
#'   causal for the first trait only, the second only, and both. If one of them
#'   times the number of variants `n` reaches 1, `1 / (n + 1)` is used instead
#'   with a warning, as coloc does.
#' @return A tibble of class `locusbayes_coloc`, with a row for each pair of
#'   signals, sorted by the grouping columns. It prints with the highest `h4`
#'   first. Where a column of `fit2` differs from the one of that name in
#'   `fit1`, its name ends in `_2`. The other columns are:
#'   * `signal`, `signal_2`: the signals' numbers within their loci.
#'   * `n_variants`: how many variants were matched.
#'   * `h0` to `h4`: the posterior probabilities, PP.H0 to PP.H4 in coloc.
#'   * `lead`, `lead_pip`: the most probable shared causal variant, as `fit1`
#'     names it, and its probability given `h4`.
#'   * `direction`: 1 if the allele of `lead` that raises one trait raises the
#'     other too, and -1 if it lowers it. If neither study names its alleles,
#'     they are taken to count the same ones. It is `NA` if only one study names
#'     them, if an effect has no sign, or if `lead` is an A/T or C/G variant
#'     whose strand the other variants and the frequencies do not determine. It
#'     is also `NA` if exactly one fit found `lead` to be `flipped`.
#'   * `n_variants_1`, `n_variants_2`: the candidates in each fit.
#'   * `pip_matched_1`, `pip_matched_2`: the fraction of each signal's PIP that
#'     is on the matched variants.
#'   * `flags`: reasons why the row is unreliable. `poor_overlap` is explained
#'     above, and `other_build` is added if so few positions match that the
#'     genome builds probably differ. The flags of the two fits follow, ending
#'     in `_1` and `_2`.
#'
#'   [credible_set()] lists the variants that are most probable to be the shared
#'   one. [tidy()][tidy.locusbayes_coloc] gives each variant's fraction of `h4`,
#'   and shows how `h4` depends on `p12`. `summary()` lists the pairs by
#'   descending `h4`, and `plot()` draws the probabilities of the first.
#' @references Giambartolomei C et al. (2014). Bayesian test for colocalisation
#'   between pairs of genetic association studies using summary statistics.
#'   *PLoS Genetics* 10, e1004383.
#'
#'   Wallace C (2021). A more accurate method for colocalisation analysis
#'   allowing for multiple causal variants. *PLoS Genetics* 17, e1009440.
#' @family fine-mapping
#' @examples
#' disease <- data.frame(
#'   variant = c("A", "B", "C"), beta = c(0.1, 0.35, 0.05), se = 0.05
#' )
#' expression <- data.frame(
#'   gene = rep(c("GENE1", "GENE2"), each = 3), variant = c("A", "B", "C"),
#'   beta = c(0.2, 0.7, 0.1, 0.8, 0.1, 0), se = 0.1
#' )
#' shared <- colocalise(finemap(disease), finemap(expression, by = "gene"))
#' shared
#' credible_set(shared[shared$h4 > 0.8, ])
#' plot(shared)
#' @export
colocalise <- function(fit1, fit2, p1 = 1e-4, p2 = 1e-4, p12 = 1e-5) {
  call <- environment()
  check_probability(p1)
  check_probability(p2)
  check_probability(p12)
  table_1 <- as_complete_signal_table(fit1, "fit1", call, unresolved = TRUE)
  table_2 <- as_complete_signal_table(fit2, "fit2", call, unresolved = TRUE)
  report_loci_without_sets(table_1, "fit1")
  report_loci_without_sets(table_2, "fit2")
  links <- link_variants(fit1, fit2)
  report_links(links, fit1)
  # If no variant of fit2 is repeated, two passes over it can be saved.
  repeats <- is.unsorted(links$y, strictly = TRUE)
  table_1$code <- get_entry_codes(links$x, table_1)
  table_2$code <- get_entry_codes(links$y, table_2, repeats)
  traits <- list(links = links)
  traits[c("table_1", "table_2")] <- restrict_pairing(table_1, table_2, repeats)
  sums <- colocalise_cpp(
    as_coloc_trait(traits$table_1), as_coloc_trait(traits$table_2)
  )
  report_unpaired(sums, table_1, table_2, links$by, call)

  pairs <- c(
    sums[c("locus_1", "locus_2", "n_variants", "log_shared")],
    compute_hypothesis_probabilities(
      sums, table_1, table_2, c(p1 = p1, p2 = p2, p12 = p12)
    ),
    find_shared_leads(sums, traits),
    list(
      signal = table_1$signals$signal[sums$locus_1],
      signal_2 = table_2$signals$signal[sums$locus_2],
      n_variants_1 = table_1$signals$n_variants[sums$locus_1],
      n_variants_2 = table_2$signals$n_variants[sums$locus_2]
    ),
    sums[c("pip_matched_1", "pip_matched_2")]
  )
  pairs <- flag_pairs(pairs, traits)
  keys <- merge_pair_keys(
    select_rows(table_1$layout$keys, sums$locus_1),
    select_rows(table_2$layout$keys, sums$locus_2)
  )
  sorting <- c(keys, pairs[c("signal", "signal_2", "locus_1")])
  rows <- do.call(order, c(unname(sorting), method = "radix"))
  pairs <- select_rows(pairs, rows)
  result <- prepend_keys(select_rows(keys, rows), pairs[c(
    "signal", "signal_2", "n_variants", names(hypotheses), "lead", "lead_pip",
    "direction", "n_variants_1", "n_variants_2", "pip_matched_1",
    "pip_matched_2", "flags"
  )])
  by <- names(result)[seq_along(keys)]
  kept <- keep_shared_variants(pairs, traits)
  new_result(
    result, "locusbayes_coloc",
    list(
      by = by, matched_by = links$by, priors = c(p1, p2, p12),
      trait_columns = list(table_1$record$by, table_2$record$by)
    ),
    keys = c(by, "signal", "signal_2"), per_key = kept["has_all_variants"],
    nested = kept["variants"]
  )
}

hypotheses <- c(
  h0 = "Neither trait", h1 = "First trait only", h2 = "Second trait only",
  h3 = "Both, different variants", h4 = "Both, one shared variant"
)

#' @param table A signal table, and `arg` the name of its argument.
#' @noRd
report_loci_without_sets <- function(table, arg) {
  count <- length(table$loci$key) - length(unique(table$signals$locus))
  if (count > 0L) {
    cli::cli_inform(
      "Left out {count} {?locus/loci} of {.arg {arg}} with no signal.",
      class = "locusbayes_message"
    )
  }
}

#' @param links The result of `link_variants()`.
#' @noRd
report_links <- function(links, fit1) {
  if (anyNA(fit1[["pip"]])) links$reason[is.na(fit1[["pip"]])] <- as.raw(0L)
  counts <- inform_matches(links, "`fit2`")
  if (counts[["ambiguous"]] > 0L) {
    rows <- which(links$reason == get_reason_code("ambiguous"))
    warn_ambiguous(fit1[["variant"]][rows])
  }
}

#' @param code An integer for each row of the fit, from `link_variants()`.
#' @param table A signal table.
#' @param repeats A flag: whether two rows may have one code.
#' @return A code for each entry, `NA` where it must not be matched.
#' @noRd
get_entry_codes <- function(code, table, repeats = TRUE) {
  code <- get_entry_values(table, code)
  if (anyNA(table$entries$pip)) code[is.na(table$entries$pip)] <- NA
  if (!repeats) {
    return(code)
  }
  variants <- get_entry_values(table, table$fit[["variant"]])
  drop_ambiguous(code, table$layout, variants)
}

#' @param table A signal table, with the `code` of each entry.
#' @return The list that the C++ bindings read.
#' @noRd
as_coloc_trait <- function(table) {
  c(table$entries, list(loci = table$layout, code = table$code))
}

#' Let variants match only within the grouping columns that must agree
#'
#' @param table_1,table_2 Signal tables, each with its entries' `code`.
#' @param repeats A flag: whether a variant of `table_2` may lie in several
#'   loci.
#' @return A list of the two, with new codes.
#' @noRd
restrict_pairing <- function(table_1, table_2, repeats) {
  common <- intersect(names(table_1$layout$keys), names(table_2$layout$keys))
  if (!repeats) common <- setdiff(common, "locus")
  joined <- Filter(function(name) {
    values <- encode_shared_rows(
      table_1$layout$keys[name], table_2$layout$keys[name]
    )
    if (name != "locus") {
      return(any(values$x %in% values$y))
    }
    spans_labels_cpp(as_coloc_trait(table_1), values$x) &&
      spans_labels_cpp(as_coloc_trait(table_2), values$y)
  }, common)
  if (length(joined) > 0L) {
    groups <- encode_shared_rows(
      table_1$layout$keys[joined], table_2$layout$keys[joined]
    )
    within <- match_keys_cpp(
      list(table_1$code, groups$x[get_row_loci(table_1$layout)]),
      list(table_2$code, groups$y[get_row_loci(table_2$layout)])
    )
    table_1$code <- within$x
    # Rows with no code could match only each other, so masking one side
    # suffices.
    if (anyNA(table_2$code)) within$y[is.na(table_2$code)] <- NA
    table_2$code <- within$y
  }
  list(table_1, table_2)
}

#' @param sums The result of `colocalise_cpp()`.
#' @param matched_by A string from `link_variants()`.
#' @noRd
report_unpaired <- function(sums, table_1, table_2, matched_by, call) {
  signals <- c(
    length(table_1$signals$n_variants), length(table_2$signals$n_variants)
  )
  if (length(sums$locus_1) == 0L && all(signals > 0L)) {
    abort_input(
      c(
        "No pair of loci shares a variant, matched by {matched_by}.",
        i = "The likely cause is that the genome builds differ. Give both
             studies rsIDs, or lift one over.",
        i = "Otherwise check that the fits cover the same region, and that
             grouping columns of one name agree."
      ),
      call = call
    )
  }
  unpaired_count <- signals - lengths(lapply(
    sums[c("locus_1", "locus_2")], unique
  ))
  if (any(unpaired_count > 0L)) {
    cli::cli_inform(
      "Left out {unpaired_count[[1]]} signal{?s} of {.arg fit1} and
       {unpaired_count[[2]]} of {.arg fit2}, which share no variant with a
       signal of the other fit.",
      class = "locusbayes_message"
    )
  }
}

#' With Bayes factors a and b over the shared variants, the five weights are 1,
#' p1 sum(a), p2 sum(b), p1 p2 (sum(a) sum(b) - sum(a b)) and p12 sum(a b)
#' (Giambartolomei et al. 2014).
#'
#' @param priors The probabilities `p1`, `p2` and `p12`, named.
#' @return A list of the columns `h0` to `h4`.
#' @noRd
compute_hypothesis_probabilities <- function(sums, table_1, table_2, priors) {
  used <- Map(cap_variant_prior, priors, list(
    table_1$signals$n_variants[sums$locus_1],
    table_2$signals$n_variants[sums$locus_2], sums$n_variants
  ))
  lowered <- names(used)[lengths(Map(setdiff, used, priors)) > 0L]
  if (length(lowered) > 0L) {
    cli::cli_warn(paste(
      "Some loci have so many variants that {.arg {lowered}} would sum to 1 or",
      "more. There, 1 / (variants + 1) is used."
    ))
  }
  log_weights <- list(
    h0 = 0, h1 = log(used$p1) + sums$log_first,
    h2 = log(used$p2) + sums$log_second,
    h3 = log(used$p1) + log(used$p2) + sums$log_distinct,
    h4 = log(used$p12) + sums$log_shared
  )
  top <- do.call(pmax, unname(log_weights))
  weights <- lapply(log_weights, function(weight) exp(weight - top))
  lapply(weights, `/`, Reduce(`+`, weights))
}

#' @param traits A list of the signal tables with codes, `table_1` and
#'   `table_2`, and their `links`.
#' @return A list of the columns `lead`, `lead_pip` and `direction`.
#' @noRd
find_shared_leads <- function(sums, traits) {
  fit1 <- traits$table_1$fit
  leads <- sums$leads
  if (any(sums$lead_count > 1L)) {
    pair <- rep.int(seq_along(sums$lead_count), sums$lead_count)
    ties <- list(leads = leads$entry_1, lead_count = sums$lead_count)
    first <- find_lead_entries(traits$table_1, ties)
    leads <- select_rows(leads, leads$entry_1 == first[pair])
  }
  get_effect_sign <- function(table, index) {
    fit <- table$fit
    rows <- get_entry_rows(table, index)
    beta <- table$entries[["beta"]][index] %||% fit[["beta"]][rows] %||%
      fit[["effect_mean"]][rows] # From compare_deviance().
    signs <- if (is.numeric(beta)) sign(beta) else rep(NA, length(rows))
    unsigned <- which(fit[["unsigned"]][rows] %in% TRUE)
    replace(signs, c(which(signs == 0), unsigned), NA)
  }
  is_flipped <- function(table, index) {
    flipped <- table$fit[["flipped"]][get_entry_rows(table, index)]
    (flipped %||% FALSE) %in% TRUE
  }
  # One flip may be an error of the data or of the LD; two cancel in both cases.
  is_uncertain <- is_flipped(traits$table_1, leads$entry_1) !=
    is_flipped(traits$table_2, leads$entry_2)
  list(
    lead = fit1[["variant"]][get_entry_rows(traits$table_1, leads$entry_1)],
    lead_pip = leads$share,
    direction = as.integer(
      get_effect_sign(traits$table_1, leads$entry_1) *
        get_effect_sign(traits$table_2, leads$entry_2) *
        get_allele_alignment(leads, traits) * ifelse(is_uncertain, NA, 1)
    )
  )
}

#' @param entries A list of the matched `entry_1` and `entry_2`.
#' @return 1 where the two traits count the same allele, -1 or `NA`.
#' @noRd
get_allele_alignment <- function(entries, traits) {
  rows <- get_entry_rows(traits$table_1, entries$entry_1)
  sign <- get_allele_sign(
    traits$links, traits$table_1$fit, traits$table_2$fit, rows,
    get_entry_rows(traits$table_2, entries$entry_2)
  )
  named <- vapply(
    list(traits$table_1$fit, traits$table_2$fit), rlang::has_name, NA,
    "effect_allele"
  )
  if (named[[1L]] && !named[[2L]]) {
    sign[traits$links$reason[rows] == get_reason_code(
      "alleles_not_compared"
    )] <- NA
  }
  sign
}

#' Add `flags`, and set the results of pairs with poor overlap to `NA`
#'
#' @param pairs A list of columns with a value for each pair.
#' @noRd
flag_pairs <- function(pairs, traits) {
  fit_flags <- list(
    traits$table_1$signals$flags[pairs$locus_1],
    traits$table_2$signals$flags[pairs$locus_2]
  )
  # The tolerance keeps an exact 50:50 split from failing through rounding.
  is_unmatched <- lapply(
    pairs[c("pip_matched_1", "pip_matched_2")], `<`, 0.5 - 1e-9
  )
  has_few_variants <- pairs$n_variants < pmin(
    pairs$n_variants_1, pairs$n_variants_2
  ) / 10
  is_weak <- lapply(fit_flags, grepl, pattern = "weak_signal", fixed = TRUE)
  has_poor_overlap <- is_unmatched[[1L]] & (has_few_variants | !is_weak[[1L]]) |
    is_unmatched[[2L]] & (has_few_variants | !is_weak[[2L]]) |
    is_unmatched[[1L]] & is_unmatched[[2L]]
  pair_flags <- character(length(has_poor_overlap))
  if (any(has_poor_overlap)) {
    unknown <- c(names(hypotheses), "lead", "lead_pip", "direction")
    pairs[unknown] <- lapply(pairs[unknown], replace, has_poor_overlap, NA)
    links <- traits$links
    other_build <- links$by != "ID" &&
      count_linked(links) < min(lengths(links[c("x", "y")])) / 10
    pair_flags[has_poor_overlap] <- paste0(
      "poor_overlap", if (other_build) ", other_build"
    )
    cli::cli_inform(
      c(
        "{sum(has_poor_overlap)} pair{?s} {?has/have} no result, because most
         of a signal's PIP is on variants that the other study lacks.",
        i = if (other_build) {
          "So few positions match that the genome builds probably differ. Give
           both studies rsIDs, or lift one over."
        } else {
          "Check that the loci cover the same region, on one genome build."
        }
      ),
      class = "locusbayes_message"
    )
  }
  for (side in which(vapply(fit_flags, function(x) any(nzchar(x)), NA))) {
    extra <- recode_distinct(fit_flags[[side]], function(text) {
      gsub("(\\w+)", paste0("\\1_", side), text, perl = TRUE)
    })
    pair_flags <- paste0(
      pair_flags, ifelse(nzchar(pair_flags) & nzchar(extra), ", ", ""), extra
    )
  }
  pairs$flags <- pair_flags
  pairs
}

#' @param first,second Lists of grouping columns, with a value for each pair.
#' @return One list, which has a column only once if the two agree on it.
#' @noRd
merge_pair_keys <- function(first, second) {
  for (name in intersect(names(first), names(second))) {
    both <- cast_to_common_type(first[[name]], second[[name]])
    if (identical(both$x, both$y)) {
      second[[name]] <- NULL
    } else {
      names(second)[names(second) == name] <- paste0(name, "_2")
    }
  }
  c(first, second)
}
