# Splits the files of sets, annotations, masks and frequencies into words.

#' @param is_valid A logical vector: whether each of `lines` is well formed.
#' @param lines A list from `read_words()`.
#' @param file A string: its path.
#' @param expected A string that completes "Each line must be".
#' @noRd
check_set_lines <- function(is_valid, lines, file, expected, call) {
  if (all(is_valid)) {
    return(invisible())
  }
  line_index <- which(!is_valid)[[1L]]
  text <- paste(get_line_words(lines, line_index), collapse = " ")
  abort_input(
    c(
      "Cannot read line {format_count(lines$line[[line_index]])} of
       {.file {file}}: {describe_value(text)}.",
      i = "Each line must be {gsub('[[:space:]]+', ' ', expected)}.",
      i = "Separate fields by spaces or tabs. Read any other table of sets or
           frequencies into a data frame, and pass that."
    ),
    call = call
  )
}

#' Read a file of words separated by spaces or tabs
#'
#' Commas or semicolons separate them if no line has a space or tab.
#'
#' @param file A string: the path.
#' @param comment A Perl regular expression for the first word of lines to skip.
#' @return A list: `word` (all of them), and for each line that is not blank its
#'   number `line`, its `width` in words and the position of its `first` word.
#' @noRd
read_words <- function(file, call, comment = "^#") {
  lines <- read_file_with(read_words_cpp, file, call)
  lines$word <- as_valid_utf8(lines$word)
  lines$first <- cumsum(lines$width) - lines$width + 1L
  lines <- keep_lines(
    lines, !grepl(comment, get_nth_words(lines, 1L), perl = TRUE)
  )
  if (length(lines$width) > 0L && all(lines$width == 1L)) {
    has_semicolons <- all(grepl(";", get_nth_words(lines, 1L), fixed = TRUE))
    lines <- resplit_lines(lines, if (has_semicolons) ";" else ",", FALSE)
    lines <- keep_lines(lines, lines$width > 0L)
  }
  # write.table() quotes strings by default.
  quoted <- startsWith(lines$word, "\"") | endsWith(lines$word, "\"")
  lines$word[quoted] <- gsub("^\"|\"$", "", lines$word[quoted])
  lines
}

#' @param lines A list from `read_words()`.
#' @param separator A string of one character.
#' @param drop_empty A flag. Empty words at the end of a line are always
#'   dropped.
#' @return `lines`, with every word split at `separator`.
#' @noRd
resplit_lines <- function(lines, separator, drop_empty = TRUE) {
  words <- lines$word[sequence(lines$width, lines$first)]
  words <- sub(paste0(separator, "+$"), "", words, perl = TRUE)
  parts <- strsplit(words, separator, fixed = TRUE)
  line_index <- rep(rep(seq_along(lines$width), lines$width), lengths(parts))
  words <- as.character(unlist(parts))
  is_kept <- !drop_empty | nzchar(words)
  lines$word <- words[is_kept]
  lines$width <- tabulate(line_index[is_kept], length(lines$width))
  lines$first <- cumsum(lines$width) - lines$width + 1L
  lines
}

#' @param lines A list from `read_words()`, whose first line is a header.
#' @param file A string: its path.
#' @return A named list of character vectors.
#' @noRd
split_columns <- function(lines, file, call) {
  header <- sub("^#", "", get_line_words(lines, 1L))
  check_set_lines(
    lines$width == length(header), lines, file, "as long as the header", call
  )
  lapply(
    rlang::set_names(seq_along(header), header), get_nth_words,
    lines = keep_lines(lines, -1L)
  )
}

#' @param lines A list from `read_words()`.
#' @param keep A logical or integer index of lines.
#' @noRd
keep_lines <- function(lines, keep) {
  per_line <- c("line", "width", "first")
  lines[per_line] <- lapply(lines[per_line], `[`, keep)
  lines
}

#' @param lines A list from `read_words()`.
#' @param n A whole number, or one for each line.
#' @return A character vector: word `n` of each line, `NA` if it is shorter.
#' @noRd
get_nth_words <- function(lines, n) {
  replace(lines$word[lines$first + (n - 1L)], lines$width < n, NA)
}

#' @param lines A list from `read_words()`.
#' @param i A whole number.
#' @return A character vector: the words of line `i`.
#' @noRd
get_line_words <- function(lines, i) {
  lines$word[sequence(lines$width[[i]], lines$first[[i]])]
}
