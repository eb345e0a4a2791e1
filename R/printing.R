# Helpers for the print methods.

#' @param lines A character vector of sentences, which are wrapped.
#' @noRd
print_header <- function(lines) {
  writeLines(strwrap(lines, width = getOption("width"), exdent = 2L))
}

#' @param x A result, which is returned invisibly.
#' @param first A character vector: the columns to print first.
#' @noRd
print_rows <- function(x, first, ...) {
  # Otherwise names are cut to three letters to fit more columns.
  rlang::local_options(pillar.min_chars = getOption("pillar.min_chars", 26L))
  rows <- as_plain_table(x)
  for (name in find_position_columns(rows)) {
    rows[[name]] <- tibble::num(rows[[name]], label = "<bp>", notation = "dec")
  }
  print(rows[order(match(names(rows), first))], ...)
  invisible(x)
}

#' @param count A whole number.
#' @param singular,plural Strings: the noun in the singular and the plural.
#' @noRd
format_count_noun <- function(count, singular, plural = paste0(singular, "s")) {
  paste(format_count(count), if (count == 1L) singular else plural)
}

#' @param x A numeric vector.
#' @return A string such as `"3"` or `"1 to 40"`.
#' @noRd
describe_range <- function(x) {
  ends <- vapply(range(x), function(end) {
    is_count <- end >= 1000 && end < 1e15
    if (is_count) format_count(end) else format(end, digits = 3L)
  }, "")
  paste(unique(ends), collapse = " to ")
}

#' @param table A data frame.
#' @return The names of its columns of positions.
#' @noRd
find_position_columns <- function(table) {
  columns <- select_columns(table, c("pos", "start", "end"))
  names(Filter(rlang::is_bare_numeric, columns))
}
