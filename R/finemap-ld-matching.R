# Matches a fit's variants to those of an LD panel.

#' Find each candidate in the panel
#'
#' @param columns A list of a fit's columns.
#' @param loci The result of `build_locus_layout()`.
#' @param panel The result of `as_ld_panel()`.
#' @param z `NULL`, or a z score for each row.
#' @return A list with each row's `position` in the panel or `NA`, its `sign` as
#'   in `match_variants()`, and the flag `is_aligned` of `choose_signs()`.
#' @noRd
match_to_panel <- function(columns, loci, panel, z, call) {
  variants <- panel$variants
  matches <- match_variants(columns, variants)
  is_candidate <- !is.na(columns[["pip"]])
  position <- replace(matches$index, !is_candidate, NA)
  position <- drop_ambiguous(position, loci, columns[["variant"]])
  if (any(is_candidate) && all(is.na(position))) {
    abort_input(
      c(
        "No variant of the data is in {.arg ld}, matched by {matches$by}.",
        x = "The data have {format_truncated_list(columns[['variant']], 3L)}.",
        x = "{.arg ld} has {format_truncated_list(variants$variant, 3L)}.",
        i = "Check the names, the region and the genome build."
      ),
      call = call
    )
  }
  matches$index <- position
  conventions <- list_sign_conventions(columns, panel, matches)
  matches$reason <- matches$reason[is_candidate]
  inform_matches(matches, "`ld`")
  if (TRUE %in% columns[["unsigned"]]) z[columns[["unsigned"]] %in% TRUE] <- NA
  c(list(position = position), choose_signs(conventions, panel, position, z))
}

#' @param panel A panel.
#' @param indices An ascending integer vector: the variants to keep.
#' @return A panel of those alone, without its table of `variants`.
#' @noRd
slice_panel <- function(panel, indices) {
  ld <- panel$matrix
  if (is.null(ld)) {
    return(list(source = slice_source(panel$source, indices)))
  }
  if (is.null(ld$start)) {
    values <- ld$values
    if (is.null(dim(values))) dim(values) <- c(ld$size, ld$size)
    return(list(
      matrix = new_square_matrix(c(values[indices, indices]), length(indices))
    ))
  }
  row <- match(ld$rows + 1L, indices)
  column <- rep.int(match(seq_len(ld$size), indices), diff(ld$start))
  kept <- which(!is.na(row) & !is.na(column))
  list(matrix = compress_pairs(
    row[kept], column[kept], ld$values[kept], length(indices), ld$unlisted
  ))
}
