#' Match sample IDs to the rows of a source
#'
#' @param source A list from `as_genotype_source()`.
#' @param ids An atomic vector or factor of IDs, which may repeat, or a list of
#'   two such: PLINK's FID and IID.
#' @param call The environment of the function that the user called.
#' @return An integer vector of indices in the source, `NA` where unmatched.
#' @noRd
match_samples <- function(source, ids, call = caller_env()) {
  if (is.null(source$sample_ids)) {
    abort_input(
      c(
        "The genotypes have no IDs to join by.",
        i = "Set their row names, or leave out {.arg id} to pair rows in order."
      ),
      call = call
    )
  }
  matches <- find_samples(source, ids, call)
  check_matched_samples(matches, call)
  matches$indices
}

#' @inheritParams match_samples
#' @return As for `match_ids()`.
#' @noRd
find_samples <- function(source, ids, call) {
  if (is.list(ids)) {
    match_id_pairs(ids[[1L]], ids[[2L]], source, call)
  } else {
    match_ids(ids, source$sample_ids, call)
  }
}

#' @param ids An atomic vector or factor.
#' @param sample_ids A character vector.
#' @return A list: the `indices` of `ids`, `ids` as `text`, and `sample_ids`.
#' @noRd
match_ids <- function(ids, sample_ids, call) {
  text <- format_ids(ids, call, trim = FALSE)
  find_indices <- function(text) {
    indices <- vctrs::vec_match(text, sample_ids, na_equal = FALSE)
    replace(indices, !nzchar(text), NA)
  }
  indices <- find_indices(text)
  unmatched <- which(is.na(indices))
  if (length(unmatched) > 0L) {
    # R itself writes the row name 100000 as "1e+05", and IDs may be padded.
    indices[unmatched] <- find_indices(trimws(as.character(ids[unmatched])))
  }
  if (all(is.na(indices))) {
    # PLINK exports a sample without a family ID as IID_IID.
    indices <- find_indices(paste(text, text, sep = "_"))
  }
  list(indices = indices, text = text, sample_ids = sample_ids)
}

#' @param family_id,id Atomic vectors or factors.
#' @param source A list from `as_genotype_source()`.
#' @return As for `match_ids()`.
#' @noRd
match_id_pairs <- function(family_id, id, source, call) {
  join_ids <- function(family_id, id, sep) {
    text <- paste(format_ids(family_id, call), format_ids(id, call), sep = sep)
    replace(text, is.na(family_id) | is.na(id), NA)
  }
  pedigree <- source$pedigree
  if (is.null(pedigree)) {
    # PLINK exports the two as FID_IID, or else the IID alone.
    id_formats <- list(join_ids(family_id, id, "_"), id)
    attempts <- lapply(id_formats, match_ids, source$sample_ids, call)
    unmatched <- vapply(
      attempts, function(attempt) sum(is.na(attempt$indices)), 0
    )
    return(attempts[[which.min(unmatched)]])
  }
  if (!anyDuplicated(pedigree$id)) {
    # Pasting every pair would take ten times as long.
    matches <- match_ids(id, pedigree$id, call)
    expected <- pedigree$family_id[matches$indices]
    unverified <- which(is.na(family_id) | as.character(family_id) != expected)
    is_same <- format_ids(family_id[unverified], call) == expected[unverified]
    matches$indices[unverified[!is_same %in% TRUE]] <- NA
    if (!all(is.na(matches$indices))) {
      return(matches)
    }
  }
  match_ids(
    join_ids(family_id, id, " "), paste(pedigree$family_id, pedigree$id), call
  )
}

#' @param matches A list from `match_ids()`.
#' @noRd
check_matched_samples <- function(matches, call) {
  text <- matches$text
  sample_ids <- matches$sample_ids
  if (all(is.na(matches$indices))) {
    abort_input(
      c(
        "No ID in the data is among the genotyped samples.",
        x = "The data have {format_truncated_list(text, 3L)}; the genotypes have
             {format_truncated_list(sample_ids, 3L)}.",
        i = "Check {.arg id}, which may name two columns, such as FID and IID.
             IDs are compared as text, so read the column as text if it has
             leading zeros."
      ),
      call = call
    )
  }
  ambiguous <- if (vctrs::vec_duplicate_any(sample_ids)) {
    repeated <- sample_ids[duplicated(sample_ids, incomparables = NA)]
    intersect(repeated, sample_ids[matches$indices])
  }
  if (length(ambiguous) > 0L) {
    abort_input(
      c(
        "Genotyped samples have a duplicate ID:
         {format_truncated_list(ambiguous)}.",
        i = "Make the IDs unique, or remove those samples from the data."
      ),
      call = call
    )
  }
  if (length(text) > 2L && identical(text[[1L]], text[[2L]]) &&
        isTRUE(all(text == text[[1L]]))) {
    abort_input(
      c(
        "Every row of the data has the ID {.val {text[[1L]]}}.",
        i = "Set {.arg id} to the column that identifies samples."
      ),
      call = call
    )
  }
}

#' @param ids An atomic vector or factor.
#' @param trim A flag: whether to remove spaces around text, which is slow.
#' @return A character vector, with whole numbers written out in full.
#' @noRd
format_ids <- function(ids, call, trim = TRUE) {
  check_that(is.atomic(ids), ids, "a column of text or numbers", "id", call)
  if (!is.numeric(ids) || inherits(ids, "integer64")) {
    text <- as.character(ids)
    return(if (trim) trimws(text) else text)
  }
  ids <- as.double(ids)
  if (any(abs(ids) >= 2^53, na.rm = TRUE)) {
    abort_input(
      c(
        "Some IDs are too long to be held exactly as numbers.",
        i = "Read the ID column as text."
      ),
      call = call
    )
  }
  if (all(abs(ids) < 2^31 & ids == round(ids), na.rm = TRUE)) {
    return(as.character(as.integer(ids)))
  }
  text <- sprintf("%.0f", ids)
  other <- which(is.na(ids) | ids != round(ids))
  text[other] <- as.character(ids[other])
  text
}

#' @param samples A file's list of `id`, and optionally `family_id` and
#'   `male_indices`.
#' @return A list of `sample_ids`, the simplest unique IDs, and the `pedigree`
#'   and `male_indices` of `new_source()`.
#' @noRd
build_sample_ids <- function(samples) {
  id <- as_valid_utf8(samples$id)
  family_id <- as_valid_utf8(samples$family_id %||% character())
  # PLINK 2 writes 0 where it was given no family.
  has_families <- any(family_id != "0")
  names <- if (!anyDuplicated(id) || length(unique(family_id)) <= 1L) {
    id
  } else if (all(id == id[[1L]])) {
    family_id
  } else {
    paste(family_id, id, sep = "_")
  }
  list(
    sample_ids = names, male_indices = samples$male_indices,
    pedigree = if (has_families) list(family_id = family_id, id = id)
  )
}
