# Column ownership, lazy columns, and the class of summary statistics.
#
# Creating the R strings of ten million variants takes longer than reading their
# file, so text is held in ALTREP vectors that create them on demand. data.table
# sorts an ordinary vector in place, but replaces an ALTREP one by a sorted
# copy. Sorting `as.data.frame(x)` would then reorder only some columns of `x`.
# So every column of a returned table is ALTREP: an ordinary vector is wrapped
# in a view.

#' Copy the columns that pass from an input, handle or record into a result
#'
#' @param columns A list or data frame.
#' @return `columns`, sharing no writable memory with the argument.
#' @noRd
copy_columns <- function(columns) copy_columns_cpp(columns)

#' @param x A data frame, or any other value, which is returned as it is.
#' @param template `NULL`, or the table from which a verb derived `x`. Ordinary
#'   columns that the two share, as after `readRDS()`, are copied.
#' @return `x`, with columns that data.table cannot sort in place.
#' @noRd
guard_columns <- function(x, template = NULL) {
  if (is.data.frame(x)) guard_columns_cpp(x, template) else x
}

#' @param x An atomic vector or factor with few distinct values.
#' @return A list of integer `codes` and the character `labels` that they index,
#'   which may repeat.
#' @noRd
encode_labels <- function(x) {
  parts <- if (is.factor(x)) list(x, levels(x)) else get_text_codes_cpp(x)
  if (is.null(parts)) {
    if (is.object(x) || is.raw(x) || is.complex(x)) x <- as.character(x)
    rows <- find_distinct_rows_cpp(list(x))
    parts <- list(rows$code, as.character(x[rows$first]))
  }
  list(codes = parts[[1L]], labels = parts[[2L]])
}

#' @param x As for `encode_labels()`, or `NULL`, which is returned.
#' @param recode A function from a character vector to one of the same length.
#' @return A lazy character vector.
#' @noRd
recode_labels <- function(x, recode) {
  if (!is.null(x)) {
    parts <- encode_labels(x)
    new_coded_text_cpp(parts$codes, as.character(recode(parts$labels)))
  }
}

#' @param columns A named list of columns, the first of them a vector.
#' @noRd
new_sumstats <- function(columns) {
  columns[[record_id_column]] <- NULL
  guard_columns(new_table(columns, "locusbayes_sumstats"))
}

#' @export
`$<-.locusbayes_sumstats` <- function(x, name, value) { # nolint: object_name.
  guard_columns(NextMethod(), x)
}

#' @export
`[[<-.locusbayes_sumstats` <- function(x, ..., value) {
  guard_columns(NextMethod(), x)
}

#' @export
`[<-.locusbayes_sumstats` <- `[[<-.locusbayes_sumstats`

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.locusbayes_sumstats <- function(data, template) { # nolint
  guard_columns(NextMethod(), template)
}

# tibble subsets and prints with vctrs, which would materialise all lazy text.
is_long_table <- function(x) nrow(x) > 1e5 && length(x) > 0L

#' @export
`[.locusbayes_sumstats` <- function(x, i, j, drop = FALSE) {
  is_by_row <- !missing(i) && nargs() - (!missing(drop)) == 3L
  if (!is_by_row || !is_long_table(x)) {
    return(guard_columns(NextMethod(), x))
  }
  rows <- tibble::tibble(row = seq_len(nrow(x)))[i, ]$row
  if (!missing(j)) x <- x[, j]
  if (length(x) == 0L) {
    return(x[rows, ])
  }
  new_sumstats(select_rows(x, rows))[, , drop = drop]
}

#' @export
print.locusbayes_sumstats <- function(x, ..., n = NULL) {
  displayed <- as_plain_table(x)
  if (is.null(n) && is_long_table(x)) n <- 10L
  if (is_long_table(x) && is_number(n) && n >= 0 && n < nrow(x)) {
    is_text <- vapply(x, rlang::is_bare_character, NA) &
      lengths(x) == nrow(x)
    displayed[is_text] <- lapply(x[is_text], function(column) {
      `length<-`(column[seq_len(n)], nrow(x))
    })
  }
  print_rows(displayed, character(), ..., n = n)
  invisible(x)
}

#' Cache the last call, so that a loop over loci parses its header once
#'
#' @param f A function of a character vector, and of arguments that do not
#'   change its value.
#' @return `f`, with a cache of its last value.
#' @noRd
memoise_last <- function(f) {
  last <- NULL
  function(x, ...) {
    if (is.null(last) || !identical(x, last$x)) {
      # A copy, because data.table renames columns in place.
      last <<- list(value = f(x, ...), x = paste0(x))
    }
    last$value
  }
}
