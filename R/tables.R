# Tables as plain lists of columns, which are much faster than data frames.

#' @param columns A named list of columns of one length.
#' @param class A string or `NULL`: the tibble's subclass.
#' @param rows A whole number, needed only if there may be no columns.
#' @return A tibble. tibble's own constructor would add 0.1 ms to each fit.
#' @noRd
new_table <- function(columns, class = NULL, rows = NROW(columns[[1L]])) {
  attributes(columns) <- list(
    names = names(columns) %||% character(), row.names = .set_row_names(rows),
    class = c(class, "tbl_df", "tbl", "data.frame")
  )
  columns
}

#' @param x A data frame.
#' @return A plain tibble that shares its columns, without any record IDs.
#' @noRd
as_plain_table <- function(x) {
  new_table(.subset(x, names(x) != record_id_column), rows = nrow(x))
}

#' @param x A data frame.
#' @return `as_plain_table(x)` with its own columns, for returning to the user.
#' @noRd
copy_table <- function(x) copy_columns(as_plain_table(x))

#' Subset rows with `[`, which, unlike vctrs, does not materialise lazy text
#'
#' @param columns A data frame, or a list of columns of one length.
#' @param rows An integer or logical vector.
#' @return A plain list.
#' @noRd
select_rows <- function(columns, rows) {
  lapply(columns, function(column) {
    if (is.null(dim(column))) column[rows] else column[rows, , drop = FALSE]
  })
}

#' @param columns,rows As for `select_rows()`.
#' @param class As for `new_table()`.
#' @return A tibble.
#' @noRd
slice_rows <- function(columns, rows, class = NULL) {
  new_table(select_rows(columns, rows), class)
}

#' @param data A data frame or list.
#' @param names A character vector.
#' @return A plain list of those of the named columns that exist.
#' @noRd
select_columns <- function(data, names) {
  .subset(data, names[names %in% names(data)])
}

#' @param tables A list of lists of plain vectors, all with the same names.
#' @return One such list.
#' @noRd
bind_columns <- function(tables) {
  lapply(rlang::set_names(names(tables[[1L]])), function(name) {
    unlist(lapply(tables, `[[`, name), use.names = FALSE)
  })
}

#' @param keys,columns Named lists of columns. A key that has the name of one of
#'   the `columns` is given a suffix.
#' @return A tibble.
#' @noRd
prepend_keys <- function(keys, columns) {
  is_duplicate <- names(keys) %in% names(columns)
  names(keys)[is_duplicate] <- paste0(names(keys)[is_duplicate], "_by")
  new_table(c(keys, columns))
}
