# Error handling and header detection for the readers of text files.

#' Convert a C++ file error to an input error
#'
#' @param code An expression that may throw the C++ `FileError`.
#' @param file A string: the path being read.
#' @param call The environment of the function that the user called.
#' @return The value of `code`.
#' @noRd
with_file_errors <- function(code, file, call) {
  abort_read <- function(cause) {
    abort_input(c("Cannot read {.file {file}}.", x = "{cause}"), call = call)
  }
  tryCatch(
    code,
    `locusbayes::FileError` = function(error) {
      abort_read(escape_text(conditionMessage(error)))
    },
    `std::bad_alloc` = function(error) {
      abort_read("It does not fit in memory. Split it, such as by chromosome.")
    }
  )
}

#' @param x A character vector from a file.
#' @return `x` with bytes that are not UTF-8 written as `<e9>`.
#' @noRd
escape_text <- function(x) iconv(x, "UTF-8", "UTF-8", sub = "byte")

#' @param x A character vector or a factor.
#' @return A logical vector: whether each value is `NA` or a missing-value token
#'   of src/io/fields.h, such as ".", "#N/A" and "nan".
#' @noRd
is_missing_text <- function(x) is_missing_text_cpp(as.character(x))

#' Decompress a .zst file, for which R has no library
#'
#' @param file A string: the path.
#' @param call The environment of the function that the user called.
#' @return The path of a temporary copy, deleted when that function returns.
#' @noRd
local_unzstd <- function(file, call) {
  output_path <- withr::local_tempfile(.local_envir = call)
  arguments <- c("-dqf", "-o", shQuote(output_path), "--", shQuote(file))
  succeeded <- nzchar(Sys.which("zstd")) &&
    system2("zstd", arguments, stderr = FALSE) == 0L
  if (!succeeded) {
    abort_input(
      c(
        "Cannot decompress {.file {file}}: it is damaged or cut off, or the
         program {.code zstd} is not installed.",
        i = "Try {.code zstd -d} or {.code plink2 --zst-decompress} on it."
      ),
      call = call
    )
  }
  output_path
}

#' Find a file's header and separator
#'
#' Among the first 100 lines that are neither empty nor `##` comments, the
#' header is the line and separator that maximise `score_headers()`.
#'
#' @param file A string: the path.
#' @param requested A character vector of column names that the user gave.
#' @param call The environment of the function that the user called.
#' @return A list of `separator`, `line` (a number), `names` (by field), the
#'   fields of the first `rows`, the flag `has_decimal_commas` and `file_size`.
#' @noRd
find_header <- function(file, requested, call) {
  lines <- read_leading_lines_cpp(file, 100L)
  if (length(lines$text) == 0L) {
    abort_input(
      c("{.file {file}} is empty, with no rows.", i = "Check its source."),
      call = call
    )
  }
  text <- escape_text(lines$text)
  separators <- c("\t", ",", ";", "|", " ")
  is_used <- function(x) x == "\t" || any(grepl(x, text, fixed = TRUE))
  separators <- Filter(is_used, separators)
  splits <- lapply(separators, split_fields_cpp, lines = text)
  keys <- c(known_keys, normalise_column_name(requested))
  scores <- lapply(splits, score_headers, keys)
  best <- which.max(vapply(scores, max, 0))
  row <- which.max(scores[[best]])
  names <- splits[[best]][[row]]
  names <- names[seq_len(max(which(nzchar(names)), 1L))]
  rows <- splits[[best]][-seq_len(row)]
  list(
    names = c(if (has_row_names(rows, length(names))) "", names), rows = rows,
    line = lines$number[[row]], separator = separators[[best]],
    has_decimal_commas = any(grepl("^-?0,[0-9]+$", unlist(rows), perl = TRUE)),
    file_size = file.size(file)
  )
}

#' @param rows A list of character vectors: the fields of each line.
#' @param keys A character vector of the column names to look for.
#' @return A score for each line: the number of `keys` in it, multiplied by 11
#'   if it has the modal field count, which a title seldom has.
#' @noRd
score_headers <- function(rows, keys) {
  widths <- lengths(rows)
  fields <- unlist(rows)
  line <- rep(seq_along(rows), widths)
  is_number <- grepl("^[-+]?[0-9.,]+([eE].*)?$", fields, perl = TRUE)
  words <- unique(fields[!is_number])
  words <- words[normalise_column_name(words) %in% keys]
  is_known <- fields[!is_number] %in% words
  known <- tabulate(line[!is_number][is_known], length(rows))
  # A data row may contain a column name by coincidence, such as the allele T.
  known[known < pmax(2L, tabulate(line[is_number], length(rows)))] <- 0L
  has_modal_width <- widths == which.max(tabulate(widths)) & widths > 1L
  known + has_modal_width * (10 * known + 0.5)
}

#' Whether `rows` start with the unnamed row numbers of `write.table()`
#'
#' @param rows A list of character vectors: the fields below the header.
#' @param width A whole number: the field count of the header.
#' @noRd
has_row_names <- function(rows, width) {
  if (length(rows) == 0L || any(lengths(rows) != width + 1L)) {
    return(FALSE)
  }
  first <- vapply(rows, `[[`, "", 1L)
  last <- vapply(rows, `[[`, "", width + 1L)
  all(grepl("^[0-9]+$", first)) && anyDuplicated(first) == 0L &&
    all(nzchar(last))
}
