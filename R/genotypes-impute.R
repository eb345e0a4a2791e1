# The number of neighbours on each side from which a missing call is imputed.
imputation_flank <- 100L

#' Enable imputation of a source's missing calls from correlated neighbours
#'
#' A variant's neighbours are the adjacent variants of its file, selected or
#' not. In memory they are the adjacent selected columns, because any other
#' column could be the outcome. Correlations are computed among the samples
#' that the source is opened for.
#'
#' @param source A list from `as_genotype_source()`, not yet sliced.
#' @return The source, with `impute`: a `context` source that includes the
#'   neighbours, and the variants' `indices` in it.
#' @noRd
impute_calls <- function(source) {
  context <- source
  if (is.null(source$file_variants)) {
    distinct <- which(!duplicated(source$columns))
    context <- keep_variants(source, distinct[order(source$columns[distinct])])
  } else {
    context$variants <- source$file_variants
    context$columns <- seq_len(nrow(context$variants))
    context$is_score <- context$columns %in% source$columns[source$is_score]
  }
  indices <- match(source$columns, context$columns)
  source$impute <- list(context = context, indices = indices)
  source
}

#' @param impute The `impute` of a source.
#' @param subset `keep_variants` or `slice_source`.
#' @return `impute`, with only the neighbours of its variants in the context.
#' @noRd
narrow_context <- function(impute, subset) {
  count <- length(impute$context$columns)
  window_starts <- tabulate(pmax(impute$indices - imputation_flank, 1L), count)
  window_ends <- tabulate(impute$indices + imputation_flank + 1L, count)
  in_window <- cumsum(window_starts - window_ends) > 0L
  list(
    context = subset(impute$context, which(in_window)),
    indices = cumsum(in_window)[impute$indices]
  )
}

#' @inheritParams open_validating
#' @return A pointer to a Reader that imputes missing calls.
#' @noRd
open_imputing <- function(source, sample_indices, context) {
  impute <- narrow_context(source$impute, keep_variants)
  variants <- impute$context$variants
  chr <- variants[["chr"]] %||% rep(NA, nrow(variants))
  open_imputing_cpp(
    open_validating(impute$context, sample_indices, context), match(chr, chr),
    impute$indices, imputation_flank
  )
}
