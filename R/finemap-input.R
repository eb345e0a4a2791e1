# Checks the data that finemap() is given, and arranges them by locus.

#' Check the data of a fine-mapping, and arrange them
#'
#' @param data,prior,by,threads,robust As for [finemap()].
#' @return A list of `columns`, `evidence`, `prior`, `loci`, `repeats`,
#'   `threads`, the `sizes` of `compute_sample_fractions()`, and the
#'   `sample_fraction` that adjusts the fit, or `NULL`.
#' @noRd
build_finemap_problem <- function(data, prior, by, threads, robust, call) {
  check_data_frame(data, call = call)
  threads <- check_threads(threads, call = call)
  prior_column <- if (is.character(prior)) {
    check_columns(prior, data, call = call)
  }
  grouping <- get_explicit_grouping(by, data, call)
  columns <- standardise_finemap_columns(
    data, c(grouping$by, prior_column), call
  )
  by <- if (grouping$is_complete) grouping$by else infer_grouping(
    columns, grouping$by
  )
  evidence <- get_evidence_columns(columns, call)
  loci <- build_locus_layout(columns[by], length(evidence[[1L]]), call)
  check_one_chromosome(columns[["chr"]], loci, call)
  prior <- resolve_variant_priors(prior, columns, call)
  sizes <- compute_sample_fractions(columns, evidence, loci)
  list(
    columns = columns, evidence = evidence, prior = prior, loci = loci,
    repeats = find_duplicate_variants(
      columns, evidence, prior, loci, threads, call
    ),
    threads = threads, sizes = sizes,
    sample_fraction = if (robust) get_adjusting_fractions(sizes, loci)
  )
}

#' Convert the input of finemap() to a plain list of standard columns
#'
#' @param data A data frame.
#' @param keep A character vector: columns that must keep their names.
#' @noRd
standardise_finemap_columns <- function(data, keep, call) {
  if (nrow(data) == 0L) {
    return(build_empty_columns(data, call))
  }
  columns <- if (has_log_bf_only(data)) {
    add_variant_coordinates(data, call)
  } else {
    standardise_sumstats(data, call = call)
  }
  columns <- .subset(columns, seq_along(columns))
  renamed <- keep[!keep %in% names(columns)]
  columns[renamed] <- .subset(data, renamed)
  if (is.null(columns[["variant"]])) {
    abort_input(
      c(
        "{.arg data} has {.field log_bf} but no {.field variant} column.",
        i = "Name the column that identifies the variants {.field variant}."
      ),
      call = call
    )
  }
  identifiers <- c("variant", "chr", "pos", "effect_allele", "other_allele")
  for (name in identifiers[identifiers %in% names(columns)]) {
    check_key_column(columns[[name]], nrow(data), name, call)
  }
  columns
}

# A scan, known by its `p_lrt`, has Bayes factors that are better than those of
# its estimates.
has_log_bf_only <- function(data) {
  "log_bf" %in% names(data) &&
    ("p_lrt" %in% names(data) || !all(c("beta", "se") %in% names(data)))
}

# A study in which define_loci() found nothing is valid input.
build_empty_columns <- function(data, call) {
  if (!"locus" %in% names(data)) {
    abort_input(
      c(
        "{.arg data} has no rows.",
        i = "Check the file or the filter that it came from."
      ),
      call = call
    )
  }
  columns <- .subset(data, seq_along(data))
  required <- list(variant = character(), beta = double(), se = double())
  if (has_log_bf_only(data)) {
    required <- required["variant"]
  }
  c(columns, required[!names(required) %in% names(columns)])
}

#' @param by As for [finemap()].
#' @param data A data frame.
#' @return A list: the columns that `by`, dplyr's groups or an earlier fit name,
#'   and whether that list `is_complete`.
#' @noRd
get_explicit_grouping <- function(by, data, call) {
  is_complete <- !is.null(by)
  if (is.null(by)) {
    groups <- names(attr(data, "groups", exact = TRUE))
    records <- get_attached_records(data, "locusbayes_fit") %||%
      get_attached_records(data, "locusbayes_priors")
    is_complete <- !is.null(records)
    by <- as.character(c(groups, unlist(lapply(records, `[[`, "by"))))
    by <- by[by != ".rows" & (by != "locus" | "locus" %in% names(data))]
  }
  check_columns(by, data, call = call)
  check_that(
    !any(by %in% c("log_bf", "pip", "in_set")), by,
    "columns other than those that `finemap()` writes", "by", call
  )
  list(by = unique(by), is_complete = is_complete)
}

#' @param columns A list of standard columns.
#' @param groups A character vector: dplyr's groups.
#' @return Those, with any `locus` and the columns that distinguish traits.
#' @noRd
infer_grouping <- function(columns, groups) {
  by <- if (is.null(columns[["locus"]])) groups else union(groups, "locus")
  traits <- find_trait_columns(columns, by)
  if (length(traits) == 0L) {
    return(by)
  }
  # Within loci that are given, a column such as gene_id may only annotate.
  if (length(by) > 0L &&
        !has_group_specific_results(
          columns, by, encode_traits(columns[c(by, traits)])
        )) {
    return(by)
  }
  cli::cli_inform(
    "Fine-mapping each {.field {traits}} apart.",
    class = "locusbayes_message"
  )
  c(traits, by)
}

#' @param columns A list of standard columns.
#' @return A list of double vectors: `beta` and `se`, or else `log_bf`.
#' @noRd
get_evidence_columns <- function(columns, call) {
  used <- if (has_log_bf_only(columns)) "log_bf" else c("beta", "se")
  names(used) <- used
  lapply(used, function(name) as_numbers(columns[[name]], name, call))
}

#' @param chr A column of chromosomes, or `NULL`.
#' @param loci The result of `build_locus_layout()`.
#' @noRd
check_one_chromosome <- function(chr, loci, call) {
  if (is.null(chr) || !any(has_varying_key_cpp(chr, loci))) {
    return(invisible())
  }
  chr <- normalise_chr(chr)
  locus <- get_row_loci(loci)[!is.na(chr)]
  chr <- chr[!is.na(chr)]
  mixed <- locus[chr != chr[match(locus, locus)]]
  if (length(mixed) == 0L) {
    return(invisible())
  }
  chromosomes <- format_truncated_list(unique(chr[locus == mixed[[1L]]]))
  label <- format_locus_labels(select_rows(loci$keys, mixed[[1L]]))
  abort_input(
    c(
      if (length(loci$keys) == 0L) {
        "The data span several chromosomes ({chromosomes}) and name no locus."
      } else {
        "The rows of {.val {label}} span several chromosomes ({chromosomes})."
      },
      i = paste(
        "Call {.fn define_loci} first, or name the columns that identify a",
        "locus in {.arg by}."
      )
    ),
    call = call
  )
}

#' Give each row its prior weight
#'
#' @param prior As for [finemap()].
#' @param data A list of standard columns.
#' @return A double vector with one value a row, or `NULL` if all are equal.
#' @noRd
resolve_variant_priors <- function(prior, data, call) {
  if (is.null(prior)) {
    return(NULL)
  }
  if (rlang::is_string(prior)) {
    return(as_numbers(data[[prior]], prior, call))
  }
  variant <- data[["variant"]]
  check_that(
    is.numeric(prior) &&
      (!is.null(names(prior)) || length(prior) == length(variant)),
    prior, "a column name, or numbers that are named by variant or one a row",
    "prior", call
  )
  labels <- names(prior)
  prior <- as.double(prior)
  if (is.null(labels)) {
    return(prior)
  }
  conflicting <- unique(labels[which(prior != prior[match(labels, labels)])])
  if (length(conflicting) > 0L) {
    abort_input(
      c(
        "{.arg prior} has different values for
         {format_truncated_list(conflicting)}.",
        i = "Put the priors in a column of the data, and give its name."
      ),
      call = call
    )
  }
  prior[match(variant, labels)]
}

#' Stop on priors that are negative, or missing for a candidate
#'
#' @param prior The result of `resolve_variant_priors()`.
#' @param variant The variants' names.
#' @param candidate A logical vector: the rows that are fitted.
#' @noRd
check_variant_priors <- function(prior, variant, candidate, call) {
  check_rows(
    which(prior < 0 | prior == Inf), "{.arg prior} is negative or infinite",
    "Give probabilities or weights of 0 or more, and not their logarithms.",
    call
  )
  rows <- which(candidate & is.na(prior))
  if (length(rows) > 0L) {
    abort_input(
      c(
        paste(
          "{.arg prior} is missing for {format_truncated_list(variant[rows])}",
          "({cli::qty(length(rows))}row{?s} {format_truncated_list(rows)})."
        ),
        i = "Give every variant a prior. A prior of 0 excludes a variant."
      ),
      call = call
    )
  }
}
