#' Stop on bad input
#'
#' @param message A character vector of cli templates: the cause,
#'   then an `i` bullet with the remedy. Users' text enters only as a `{value}`.
#' @param call The environment of the function that the user called.
#' @param .envir The environment in which the templates' values are found.
#' @param ... Passed to [cli::cli_abort()].
#' @noRd
abort_input <- function(message, ..., call = caller_env(),
                        .envir = parent.frame()) {
  cli::cli_abort(
    message, ...,
    class = "locusbayes_error", call = call, .envir = .envir
  )
}

#' Format a truncated list of values for a message
#'
#' @param x An atomic vector, such as row numbers or variant names.
#' @param max_count A whole number: how many values to show.
#' @return A string such as `"3, 8, 9, 12, 20 and 140 more"`.
#' @noRd
format_truncated_list <- function(x, max_count = 5L) {
  shown <- utils::head(x, max_count)
  if (is.numeric(shown)) {
    shown <- vapply(shown, format, "", scientific = 10L)
  }
  shown <- paste(strtrim(encodeString(as.character(shown)), 60L),
                 collapse = ", ")
  if (length(x) <= max_count) {
    return(shown)
  }
  paste(shown, "and", format_count(length(x) - max_count), "more")
}

#' @param n A numeric vector of counts.
#' @return Strings with thousands separated.
#' @noRd
format_count <- function(n) {
  gsub("(?<=[0-9])(?=([0-9]{3})+$)", ",", sprintf("%.0f", n), perl = TRUE)
}

#' @param x Any value.
#' @return A string that describes it, for the "found" half of an error.
#' @noRd
describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.character(x) && length(x) == 1L) {
    dQuote(format_truncated_list(x), q = FALSE)
  } else if (is.atomic(x) && !is.object(x) && length(x) %in% 1:5) {
    format_truncated_list(x)
  } else {
    paste0("<", class(x)[[1L]], "> of length ", format_count(length(x)))
  }
}

#' Stop if any row is invalid
#'
#' @param rows The invalid rows: their numbers, or a logical for every row in
#'   which `NA` counts as valid.
#' @param problem,remedy Strings: cli templates, whose values are found in
#'   the caller. "in rows ..." is added to the first.
#' @noRd
check_rows <- function(rows, problem, remedy, call, .envir = parent.frame()) {
  if (is.logical(rows)) rows <- which(rows)
  if (length(rows) > 0L) {
    where <- paste(
      if (length(rows) == 1L) "row" else "rows", format_truncated_list(rows)
    )
    abort_input(
      c(paste0(problem, " in ", where, "."), i = remedy),
      call = call, .envir = .envir
    )
  }
}
