#' Inspect genotypes and gene-level factors
#'
#' Methods for the results of [read_genotypes()] and [collapse_rare()].
#'
#' `cbind(data, x)` pairs rows in order, which is right when `x` was collapsed
#' from `data` itself. For genotypes from a file, join by ID with
#' `cbind(data, as.data.frame(x, people = data$IID))`.
#'
#' `x[samples, variants]` gives a matrix. With 20 samples or more, its attribute
#' `variants` keeps the positions and alleles, so that [finemap()] can align it
#' as `ld`. Subsetting that matrix again drops them, as `as.matrix(x)` does.
#'
#' `cbind()` of several results of [collapse_rare()] for the same samples gives
#' one such result. Name the arguments, as in `cbind(lof = a, missense = b)`, to
#' distinguish sets that have the same names.
#'
#' @param x The result of [read_genotypes()] or [collapse_rare()].
#' @param variants The names or indices of the columns to return. The default is
#'   all of them.
#' @param people The IDs of the rows to return, in order. The default is all.
#'   An ID that was not genotyped gets a row of `NA`, with a message.
#' @param missing A vector of codes, such as -9, that mean a missing genotype.
#' @param row.names,optional Not used.
#' @param ... For `as.data.frame()`, passed to `as.matrix()`.
#' @return `as.matrix()` and `as.data.frame()` give samples by variants, up to
#'   1,000 million values. `dim()` and `dimnames()` describe that matrix without
#'   reading it. `tidy()` gives a tibble with a row for each variant: `variant`,
#'   and where known `chr`, `pos`, `effect_allele` (the one counted) and
#'   `other_allele`. For its columns on sets, see [collapse_rare()]. Each
#'   returns a copy, which data.table may modify in place without affecting `x`.
#' @examples
#' exome <- read_genotypes(
#'   system.file("extdata", "exome.bed", package = "locusbayes")
#' )
#' dim(exome)
#' head(rownames(exome))
#' as.data.frame(exome, variants = 1:4, people = c("P0007", "P0002"))
#' @name genotype_methods
NULL

max_matrix_values <- 1e9

# Fewer rows than this cannot serve as an LD panel, and stay a plain matrix.
min_panel_size <- 20L

#' @rdname genotype_methods
#' @export
as.matrix.locusbayes_genotypes <- function(x, variants = NULL, people = NULL,
                                           missing = NULL, ...) {
  call <- environment()
  source <- as_genotype_source(x, variants, missing, call)
  ids <- source$sample_ids
  indices <- seq_len(source$sample_count)
  if (!is.null(people)) {
    ids <- format_ids(people, call)
    indices <- match_samples(source, people, call)
  }
  size <- c(length(indices), length(source$columns))
  if (prod(size) > max_matrix_values) {
    abort_input(
      c(
        "{format_count(size[[1L]])} samples by {format_count(size[[2L]])}
         variants exceeds the limit of {format_count(max_matrix_values)}
         values in a matrix.",
        i = "Choose some with {.arg variants}. A scan needs no matrix."
      ),
      call = call
    )
  }
  inform_unadjusted_sets(source)
  rows <- which(!is.na(indices))
  values <- read_with(
    read_matrix_cpp, source, indices[rows], call, size[[2L]]
  )
  if (anyNA(indices)) {
    cli::cli_inform(
      "Not genotyped, so given NA:
       {format_truncated_list(ids[is.na(indices)])}."
    )
    values <- values[match(seq_along(indices), rows), , drop = FALSE]
  }
  dimnames(values) <- list(rlang::duplicate(ids), source$variants$variant)
  if (any(source$is_score)) as_score(values) else values
}

#' @rdname genotype_methods
#' @export
# nolint start: object_name_linter. The generic names the argument.
as.data.frame.locusbayes_genotypes <- function(x, row.names = NULL,
                                               optional = FALSE, ...) {
  # nolint end
  as.data.frame(as.matrix(x, ...))
}

#' @rdname genotype_methods
#' @export
dim.locusbayes_genotypes <- function(x) {
  c(migrate_genotypes(x)$sample_count, length(x$columns))
}

#' @rdname genotype_methods
#' @export
dimnames.locusbayes_genotypes <- function(x) {
  rlang::duplicate(list(migrate_genotypes(x)$sample_ids, x$variants$variant))
}

#' @rdname genotype_methods
#' @export
tidy.locusbayes_genotypes <- function(x, ...) {
  rlang::duplicate(x$sets %||% x$variants)
}

#' @export
`[.locusbayes_genotypes` <- function(x, i, j, drop = TRUE) {
  if (nargs() == 2L) {
    return(unclass(x)[i])
  }
  variants <- if (!missing(j)) {
    if (is.numeric(j) || is.logical(j)) seq_len(ncol(x))[j] else j
  }
  values <- as.matrix(x, variants)[i, , drop = drop]
  if (is.matrix(values) && nrow(values) >= min_panel_size &&
        !is.null(x$variants[["effect_allele"]])) {
    table <- as_genotype_source(x, variants)$variants
    attr(values, "variants") <- structure(
      as.list(table), class = "locusbayes_alleles"
    )
  }
  values
}

#' @param x Any object.
#' @return The table of variants that `[` attached to a matrix of genotypes, or
#'   `NULL` if it has none or its columns were renamed.
#' @noRd
get_attached_variants <- function(x) {
  variants <- attr(x, "variants", exact = TRUE)
  if (inherits(variants, "locusbayes_alleles") &&
        identical(variants$variant, colnames(x))) {
    unclass(variants)
  }
}

#' @export
print.locusbayes_alleles <- function(x, ...) {
  count <- format_count_noun(length(x$variant), "variant")
  writeLines(paste0("<positions and alleles of ", count, ">"))
  invisible(x)
}

#' @export
print.locusbayes_genotypes <- function(x, ...) {
  parts <- migrate_genotypes(x)$data$parts
  get_label <- function(part) genotype_formats[[part$format]]$label
  format <- paste(unique(vapply(parts, get_label, "")), collapse = ", ")
  if (parts[[1L]]$dosage) format <- paste(format, "dosages")
  writeLines(c(
    paste0(
      "Genotypes of ", format_count_noun(nrow(x), "sample"), " at ",
      format_count_noun(ncol(x), "variant"), " (", format, ")"
    ),
    paste(c(
      "File:", parts[[1L]]$files[[1L]],
      if (length(parts) > 1L) c("and", length(parts) - 1L, "more")
    ), collapse = " "),
    paste("Samples:", format_truncated_list(rownames(x))),
    "Values count copies of effect_allele."
  ))
  print_first_rows(x$variants)
  invisible(x)
}

#' @export
cbind.locusbayes_genotypes <- function(...) {
  parts <- list(...)
  parts <- parts[!vapply(parts, is.null, TRUE)]
  if (all(vapply(parts, inherits, TRUE, "locusbayes_collapsed"))) {
    return(bind_collapsed(parts, call = quote(cbind())))
  }
  do.call(cbind, lapply(parts, as_plain_genotypes))
}

#' @export
rbind.locusbayes_genotypes <- function(...) {
  do.call(rbind, lapply(list(...), as_plain_genotypes))
}

#' @param x Any argument of `cbind()` or `rbind()`.
#' @return `x`, or its matrix. Scores become a data frame, whose columns keep
#'   their class when they are bound.
#' @noRd
as_plain_genotypes <- function(x) {
  if (!inherits(x, "locusbayes_genotypes")) {
    return(x)
  }
  if (any(x$is_score)) as.data.frame(x) else as.matrix(x)
}

#' @param table A tibble, of which `tidy()` gives all the rows.
#' @param max_rows A whole number.
#' @noRd
print_first_rows <- function(table, max_rows = 6L) {
  print(as.data.frame(utils::head(table, max_rows)), row.names = FALSE)
  if (nrow(table) > max_rows) {
    cat("and", format_count(nrow(table) - max_rows), "more: see tidy()\n")
  }
}
