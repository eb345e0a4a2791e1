# Restricts genotype files to the samples in `keep_samples`.

#' @param keep_samples As for `read_genotypes()`.
#' @return IDs, as `match_samples()` takes them.
#' @noRd
as_kept_ids <- function(keep_samples, call) {
  if (rlang::is_string(keep_samples) && utils::file_test("-f", keep_samples)) {
    return(read_kept_ids(check_file(keep_samples, call = call), call))
  }
  column_count <- if (is.data.frame(keep_samples)) ncol(keep_samples) else 0L
  if (column_count == 1L) keep_samples <- keep_samples[[1L]]
  are_pairs <- column_count == 2L &&
    all(vapply(keep_samples, is_id_vector, TRUE))
  check_that(
    is_id_vector(keep_samples) || are_pairs, keep_samples,
    "sample IDs, a data frame of FIDs and IIDs, or the path of a file of them",
    "keep_samples", call
  )
  is_reversed <- identical(toupper(names(keep_samples)), c("IID", "FID"))
  if (is_reversed) rev(keep_samples) else keep_samples
}

is_id_vector <- function(x) {
  (is.character(x) || is.numeric(x) || is.factor(x)) && length(x) > 0L &&
    NCOL(x) == 1L
}

#' @param file A string: the path of a list of samples.
#' @return As for `as_kept_ids()`.
#' @noRd
read_kept_ids <- function(file, call) {
  samples <- read_file_with(read_sample_file_cpp, file, call, TRUE)
  ids <- lapply(samples[c("family_id", "id")], as_valid_utf8)
  if (length(ids$family_id) > 0L) {
    return(ids)
  }
  if (!grepl("^\"?[FI]ID\"?[,;]", ids$id[[1L]], ignore.case = TRUE)) {
    return(ids$id)
  }
  table <- split_columns(read_words(file, call), file, call)
  columns <- Filter(length, lapply(c("fid", "iid"), find_first_column, table))
  if (length(columns) == 2L) columns else table[[1L]]
}

#' @param samples A list from `build_sample_ids()`.
#' @param ids The result of `as_kept_ids()`.
#' @return `samples`, with only those, and with the `kept_samples` of
#'   `new_source()`.
#' @noRd
filter_samples <- function(samples, ids, call) {
  matches <- find_samples(samples, ids, call)
  unmatched <- unique(matches$text[is.na(matches$indices)])
  if (all(is.na(matches$indices))) {
    abort_input(
      c(
        "No ID in {.arg keep_samples} is among the genotyped samples.",
        x = "It has {format_truncated_list(unmatched, 3L)}; the genotypes have
             {format_truncated_list(samples$sample_ids, 3L)}.",
        i = if (rlang::is_string(ids)) "If that is a path, no file is there.",
        i = "Give one column of those IDs, or two columns of FID and IID."
      ),
      call = call
    )
  }
  check_matched_samples(matches, call)
  indices <- sort(unique(matches$indices))
  if (length(unmatched) > 0L) {
    cli::cli_inform(
      "Not among the genotyped: {format_count(length(unmatched))} of the
       {format_count(length(unmatched) + length(indices))} samples in
       {.arg keep_samples} ({format_truncated_list(unmatched, 3L)})."
    )
  }
  list(
    sample_ids = samples$sample_ids[indices],
    male_indices = which(indices %in% samples$male_indices),
    pedigree = if (!is.null(samples$pedigree)) {
      select_rows(samples$pedigree, indices)
    },
    kept_samples = list(
      indices = indices, stored_count = length(samples$sample_ids)
    )
  )
}
