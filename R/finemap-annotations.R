#' Learn variant priors from annotations
#'
#' Estimates how much more often annotated variants are the causal one, across
#' many loci, and turns that into a prior for each variant.
#'
#' A variant's prior is proportional to `exp(x %*% b)` within its locus, where
#' `x` holds its annotations. The log enrichments `b` maximise the product of
#' the signals' Bayes factors, less a ridge penalty that shrinks them towards 0.
#' A fit made with `ld` contributes each signal that has a credible set. Any
#' variant priors that `fit` was made with are ignored.
#'
#' Each locus's priors use enrichments from which its own evidence has been
#' removed, by one Newton step. Otherwise a locus would be used twice, and
#' useless annotations would make its set too small. Enrichments need dozens of
#' loci with a signal; with fewer, the priors stay near equal.
#'
#' Shrinkage suits the priors, but it would bias the intervals.
#' So each enrichment that `tidy()` reports is estimated again with almost no
#' penalty on itself, and only a light one on the others. These 95% intervals
#' contain the true value approximately 95% of the time in simulations of 10 or
#' more loci.
#'
#' @param fit The result of [finemap()] for two or more loci, with all their
#'   candidates and the annotation columns in it. Any other data frame is first
#'   passed to [finemap()].
#' @param annotations A character vector of column names and paths of BED
#'   files. A column can be logical, numeric, or a factor or text, whose
#'   most frequent value is the baseline. A BED file marks the variants inside
#'   any of its regions, and must be on the genome build of `fit`. Its
#'   annotation is named after the file, unless you name it, as in `c(liver =
#'   "E066.bed")`. There can be up to 500 enrichments, and up to 2 billion
#'   candidates times enrichments, at 8 bytes each.
#' @param penalty A positive number: the precision of a normal prior on each log
#'   enrichment, which for a numeric column of more than two values is per
#'   standard deviation. The default, `NULL`, estimates it from the enrichments'
#'   own variance, within 0.1 to 10,000. A number that you give is treated as
#'   your prior, so it narrows the reported intervals too.
#' @return A tibble of class `locusbayes_priors`: the rows of `fit`, with a
#'   `prior` column in place of the fit's results. Pass it to
#'   `finemap(prior = "prior")`, with any `ld`, `prior_var` or `coverage` of
#'   your own.
#'
#'   `tidy()` gives each `term`'s log enrichment, per unit of its column, as
#'   `estimate`, with `std_error`, and the `enrichment` itself with the `lower`
#'   and `upper` ends of its 95% interval. `shrunk` is the enrichment used in
#'   the priors. `plot()` draws the enrichments and their intervals, per
#'   standard deviation for a continuous column. `glance()` gives `n_loci`,
#'   `n_terms`, `penalty` and `log_likelihood_gain` over equal priors.
#' @references Pickrell JK (2014). Joint analysis of functional genomic data and
#'   genome-wide association studies of 18 human traits. *American Journal of
#'   Human Genetics* 94, 559-573.
#' @family fine-mapping
#' @examples
#' # 100 loci of 20 variants, where coding variants are 10 times as often causal
#' set.seed(1)
#' study <- data.frame(
#'   locus = rep(1:100, each = 20), variant = 1:2000,
#'   coding = runif(2000) < 0.1, beta = rnorm(2000, 0, 0.05), se = 0.05
#' )
#' causal <- tapply(study$variant, study$locus, function(rows) {
#'   sample(rows, 1, prob = 10^study$coding[rows])
#' })
#' study$beta[causal] <- study$beta[causal] + 0.2
#'
#' learned <- learn_priors(finemap(study), "coding")
#' tidy(learned)
#' glance(finemap(learned, prior = "prior"))
#' @export
learn_priors <- function(fit, annotations, penalty = NULL) {
  call <- environment()
  check_data_frame(fit)
  if (!is.null(penalty)) {
    check_number(penalty, 1e-8, 1e12)
  }
  fit <- as_fit(fit, call)
  table <- as_complete_signal_table(fit, "fit", call)
  record <- table$record
  annotated <- add_bed_annotations(fit, annotations, call)
  layout <- build_candidate_layout(table, call)
  design <- build_annotation_matrix(
    annotated$columns, annotated$names, layout$rows, call
  )
  by_signal <- design$x
  if (!is.null(layout$entries)) {
    by_signal <- by_signal[layout$entries, , drop = FALSE]
  }
  likelihood <- function(x, b) {
    compute_enrichment_likelihood_cpp(x, layout$log_bf, layout$signal_start, b)
  }
  enrichment <- maximise_enrichment(by_signal, likelihood, penalty, call)
  reported <- if (is.null(penalty)) {
    estimate_unshrunk_enrichments(by_signal, likelihood, enrichment, call)
  } else {
    list(estimate = enrichment$estimate, variance = diag(enrichment$covariance))
  }
  scores <- enrichment$at$scores
  if (!is.null(layout$entries)) {
    scores <- matrix(0, nrow(scores), length(layout$start) - 1L)
    scores[, unique(layout$locus)] <-
      t(rowsum(t(enrichment$at$scores), layout$locus, reorder = FALSE))
  }
  leave_one_out_estimate <-
    enrichment$estimate - enrichment$covariance %*% scores

  results <- c(
    "pip", "in_set", "adjusted_log_bf", "r_lead", "conditional_z", "flipped",
    setdiff("signal", record$by), if (!is.null(record$effect_prior)) "log_bf"
  )
  columns <- annotated$columns[!names(annotated$columns) %in% results]
  columns$prior <- rep(NA_real_, nrow(fit))
  columns$prior[layout$rows] <-
    compute_annotation_priors_cpp(
      design$x, layout$start, leave_one_out_estimate
    )
  new_result(columns, "locusbayes_priors", settings = list(
    by = record$by, term = design$term, scale = design$scale,
    estimate = reported$estimate / design$scale,
    std_error = sqrt(reported$variance) / design$scale,
    shrunk = enrichment$estimate / design$scale,
    n_loci = length(unique(layout$locus)), penalty = enrichment$penalty,
    gain = enrichment$gain
  ))
}

#' Arrange the candidates contiguously, by locus and by signal
#'
#' @param table The result of `as_complete_signal_table()`.
#' @return A list: the candidates' `rows`, and the `start` of each locus that
#'   has any. For the signals, `entries` index `rows`, or `NULL` if each locus
#'   is one signal, with their `log_bf`; and each signal's `signal_start` in
#'   those and its `locus`.
#' @noRd
build_candidate_layout <- function(table, call) {
  fit <- table$fit
  loci <- table$loci$layout
  rows <- loci$order %||% seq_len(nrow(fit))
  sizes <- diff(loci$start)
  if (anyNA(fit[["pip"]])) {
    rows <- rows[!is.na(fit[["pip"]][rows])]
    sizes <- tabulate(get_row_loci(loci)[rows], length(sizes))
  }
  layout <- list(rows = rows, start = c(0L, cumsum(sizes[sizes > 0L])))
  layout <- c(layout, if (!is_multi_signal(table)) {
    list(
      log_bf = table$entries$log_bf[rows], signal_start = layout$start,
      locus = seq_len(sum(sizes > 0L))
    )
  } else {
    list(
      entries = match(table$entries$row, rows), log_bf = table$entries$log_bf,
      signal_start = table$layout$start,
      locus = cumsum(sizes > 0L)[table$signals$locus]
    )
  })
  count <- length(unique(layout$locus))
  if (count < 2L) {
    abort_input(
      c(
        "Priors are learned across loci that have a credible set, and
         {.arg fit} has {count}.",
        i = "Fit many loci in one call, or give {.fn finemap} your own priors."
      ),
      call = call
    )
  }
  layout
}

#' @param fit A data frame.
#' @param annotations As for [learn_priors()].
#' @return A list: the fit's `columns`, with a logical one for each BED file,
#'   and the `names` of the annotations among them.
#' @noRd
add_bed_annotations <- function(fit, annotations, call) {
  columns <- .subset(fit, seq_along(fit))
  is_file <- is.character(annotations) & !annotations %in% names(fit)
  is_file[is_file] <- file.exists(annotations[is_file]) |
    grepl("[.]bed([.]b?gz)?$", annotations[is_file], ignore.case = TRUE)
  for (i in which(is_file)) {
    name <- rlang::names2(annotations)[[i]]
    if (!nzchar(name)) {
      name <- sub("(.)[.][^.]+([.]b?gz)?$", "\\1", basename(annotations[[i]]))
    }
    if (name %in% names(columns)) {
      abort_input(
        c(
          "The annotation from {.file {annotations[[i]]}} would have the name of
           another column, {.field {name}}.",
          i = 'Give it a name, as in {.code c(liver = "E066.bed")}.'
        ),
        call = call
      )
    }
    columns[[name]] <- is_in_bed_file(columns, annotations[[i]], call)
    annotations[[i]] <- name
  }
  check_columns(annotations, columns, call = call)
  list(columns = columns, names = unique(unname(annotations)))
}

#' @param columns A list of a fit's columns.
#' @param file A string: the path of a BED file.
#' @return A logical vector: whether each row is in one of its regions.
#' @noRd
is_in_bed_file <- function(columns, file, call) {
  regions <- as_regions(file, call, "annotations", named = FALSE)
  if (!all(c("chr", "pos") %in% names(columns))) {
    columns <- parse_variant_ids(columns$variant)
  }
  has_position <- !is.na(columns$chr) & !is.na(columns$pos)
  rows <- find_rows_in_regions(columns$chr, columns$pos, regions)$row
  if (length(rows) == 0L) {
    abort_input(
      c(
        "No variant lies in a region of {.file {file}}.",
        i = "Check that the fit has {.field chr} and {.field pos}, on the genome
             build of that file."
      ),
      call = call
    )
  }
  replace(replace(logical(length(has_position)), rows, TRUE), !has_position, NA)
}

#' @param fit A list of columns.
#' @param annotations A character vector of its columns.
#' @param rows An integer vector: the candidates.
#' @return A list: the matrix `x`, and the `term` and `scale` of each column.
#' @noRd
build_annotation_matrix <- function(fit, annotations, rows, call) {
  terms <- unlist(recursive = FALSE, lapply(annotations, function(name) {
    check_key_column(fit[[name]], length(fit[["pip"]]), name, call)
    values <- fit[[name]][rows]
    check_rows(
      sort(rows[is.na(values) | is.infinite(values)]),
      "An annotation is missing or infinite",
      "Fill in every candidate's annotations, with 0 or FALSE for none.", call
    )
    build_annotation_terms(values, name, call)
  }))
  check_that(
    length(terms) %in% 1:500 && as.double(length(terms)) * length(rows) <= 2e9,
    length(terms),
    "columns that give 1 to 500 enrichments, and at most 2e9 values in all",
    "annotations", call
  )
  list(
    x = vapply(terms, function(term) term$values(), double(length(rows))),
    term = vapply(terms, `[[`, "", "name"),
    scale = vapply(terms, `[[`, 0, "scale")
  )
}

#' @param values One annotation's values for the candidates.
#' @param name A string.
#' @return A list of terms, each with a `name`, a `scale` and a function that
#'   computes its `values`, so that limits can be checked first.
#' @noRd
build_annotation_terms <- function(values, name, call) {
  if (all(values == values[[1L]])) {
    abort_input(
      c(
        "The annotation {.field {name}} is the same for every candidate.",
        i = "Leave it out of {.arg annotations}."
      ),
      call = call
    )
  }
  if (is.numeric(values) || is.logical(values)) {
    ends <- as.double(range(values))
    binary <- all(values == ends[[1L]] | values == ends[[2L]])
    scale <- if (binary) diff(ends) else stats::sd(values)
    origin <- if (binary) ends[[1L]] else mean(values)
    return(list(list(
      name = name, scale = scale, values = function() (values - origin) / scale
    )))
  }
  values <- as_text(values)
  levels <- sort(unique(values), method = "radix")
  level <- match(values, levels)
  lapply(seq_along(levels)[-which.max(tabulate(level))], function(k) {
    list(
      name = paste0(name, ": ", levels[[k]]), scale = 1,
      values = function() as.double(level == k)
    )
  })
}

#' @rdname learn_priors
#' @param x,object The result of `learn_priors()`.
#' @param ... Not used.
#' @export
tidy.locusbayes_priors <- function(x, ...) {
  enrichment <- require_record(get_record(x), "locusbayes_priors")
  margin <- stats::qnorm(0.975) * enrichment$std_error
  terms <- copy_columns(enrichment[c("term", "estimate", "std_error")])
  new_table(c(terms, list(
    enrichment = exp(enrichment$estimate),
    lower = exp(enrichment$estimate - margin),
    upper = exp(enrichment$estimate + margin),
    shrunk = exp(enrichment[["shrunk"]] %||% enrichment$estimate)
  )))
}

#' @rdname learn_priors
#' @export
glance.locusbayes_priors <- function(x, ...) {
  enrichment <- require_record(get_record(x), "locusbayes_priors")
  new_table(list(
    n_loci = enrichment$n_loci, n_terms = length(enrichment$term),
    penalty = enrichment$penalty, log_likelihood_gain = enrichment$gain
  ))
}

#' @export
print.locusbayes_priors <- function(x, ...) {
  enrichment <- get_record(x)
  if (!is.null(enrichment)) {
    print_header(paste0(
      "Enrichments learned from ",
      format_count_noun(enrichment$n_loci, "locus", "loci"),
      ", with a penalty of ", format(enrichment$penalty, digits = 3L)
    ))
    print(tidy.locusbayes_priors(x))
    print_header('Priors, for finemap(prior = "prior"):')
  }
  print_rows(x, c(enrichment$by, "variant", "prior"), ...)
}
