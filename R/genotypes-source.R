#' Convert any supported genotype input to a source
#'
#' @param x A data frame, a dense or sparse matrix of samples by variants, or
#'   the result of `read_genotypes()` or `collapse_rare()`.
#' @param variants `NULL` for all, or the names or indices of some.
#' @param missing `NULL`, or a vector of codes that mean a missing genotype.
#' @param call The environment of the function that the user called.
#' @return A list that can be sent to another process: see `new_source()`.
#' @noRd
as_genotype_source <- function(x, variants = NULL, missing = NULL,
                               call = caller_env()) {
  check_missing_codes(missing, call)
  source <- if (inherits(x, "locusbayes_genotypes")) {
    convert_handle(x, variants, call)
  } else if (is.data.frame(x)) {
    convert_data_frame(x, variants, missing, call)
  } else if (is.matrix(x)) {
    convert_matrix(x, variants, missing, call)
  } else if (inherits(x, "Matrix")) {
    convert_matrix_package(x, variants, call)
  } else {
    abort_input(
      c(
        "Genotypes must be a data frame, a matrix of samples by variants, or the
         result of {.fn read_genotypes} or {.fn collapse_rare}.",
        x = "Found {describe_value(x)}.",
        i = if (is.character(x)) "Open a file with {.fn read_genotypes}."
      ),
      call = call
    )
  }
  source$missing <- suppressWarnings(as.numeric(missing))
  source
}

#' Make a source
#'
#' A source may also have these fields:
#' * `in_file`, which is `TRUE` for genotypes on disk;
#' * `pedigree`, the samples' `family_id` and `id`, if they have both;
#' * `male_indices`, if any variant is on a sex chromosome;
#' * `kept_samples`, if `data` holds further samples: their `stored_count`, and
#'   the `indices` among them of the source's samples;
#' * `unit`, the mean weight of one allele in each weighted score;
#' * `absent`, which marks each set that has no variant among the genotypes;
#' * `impute`, from `impute_calls()`.
#'
#' @param format A string: a name in `genotype_backends`.
#' @param data That backend's values, or its description of the files.
#' @param columns An integer vector: each variant's index in `data`.
#' @param variants A list of equally long vectors: `variant`, and where known
#'   `chr`, `pos`, `effect_allele` (the one counted) and `other_allele`.
#' @param sample_ids A character vector, or `NULL`.
#' @param sample_count A whole number.
#' @param is_score Logical, for all variants or each: not allele counts.
#' @noRd
new_source <- function(format, data, columns, variants, sample_ids,
                       sample_count, is_score = FALSE) {
  list(
    format = format, data = data, columns = columns,
    variants = new_table(variants),
    sample_ids = sample_ids, sample_count = sample_count,
    is_score = rep_len(is_score, length(columns))
  )
}

#' @param x The result of `read_genotypes()` or `collapse_rare()`.
#' @noRd
convert_handle <- function(x, variants, call) {
  source <- migrate_genotypes(x)
  if (!is.null(source$sets)) source$absent <- source$sets$n_found == 0L
  if (isTRUE(source$in_file)) source$file_variants <- source$variants
  source[c("ids", "sets", "rule")] <- NULL
  # Subsetting copies the table, so no result can alias the handle's.
  keep_variants(source, select_variants(x$variants$variant, variants, call, x))
}

#' @param source A list from `as_genotype_source()`.
#' @param index An integer vector of indices in `source$variants`.
#' @return The source with those variants, and its `data` uncopied.
#' @noRd
keep_variants <- function(source, index) {
  per_variant <- c("columns", "is_score", "unit", "absent")
  per_variant <- intersect(per_variant, names(source))
  source[per_variant] <- select_rows(source[per_variant], index)
  source$variants <- slice_rows(source$variants, index)
  if (!is.null(source$impute)) {
    source$impute$indices <- source$impute$indices[index]
  }
  source
}

#' Subset a source and its data, to send it to a worker
#'
#' @param source A list from `as_genotype_source()`.
#' @param index An integer vector of indices in `source$variants`.
#' @return A source without sample IDs: match them beforehand.
#' @noRd
slice_source <- function(source, index) {
  source <- keep_variants(source, index)
  if (is.null(source$impute)) {
    slice <- genotype_backends[[source$format]]$slice
    source$data <- slice(source$data, source$columns)
  } else {
    source$impute <- narrow_context(source$impute, slice_source)
    source$data <- NULL
  }
  source$columns <- seq_along(index)
  source[c("pedigree", "file_variants")] <- NULL
  source["sample_ids"] <- list(NULL)
  source
}

#' @param missing The user's codes for a missing genotype.
#' @noRd
check_missing_codes <- function(missing, call) {
  is_count <- is.numeric(missing) & missing %in% 0:2
  check_that(
    is.null(missing) || (is.atomic(missing) && !any(is_count)), missing,
    "codes such as -9 or \"XX\", and not an allele count", "missing", call
  )
}
