# Groups rows by their values in key columns, and partitions them into loci.

#' @param columns A list of vectors of one length.
#' @return An integer group code for each row, in order of first appearance.
#' @noRd
encode_groups <- function(columns) {
  codes <- vctrs::vec_group_id(as_key_frame(columns))
  attributes(codes) <- NULL
  codes
}

as_key_frame <- function(columns) {
  if (length(columns) == 1L) {
    return(columns[[1L]])
  }
  names <- paste0("key", seq_along(columns))
  vctrs::new_data_frame(rlang::set_names(.subset(columns, TRUE), names))
}

#' Encode the distinct rows of two tables with common codes
#'
#' @param x,y Lists of the same columns, in the same order.
#' @return A list of the integer vectors `x` and `y`.
#' @noRd
encode_shared_rows <- function(x, y) {
  both <- Map(cast_to_common_type, x, y)
  codes <- encode_groups(lapply(both, unlist, use.names = FALSE))
  count <- length(x[[1L]])
  list(x = codes[seq_len(count)], y = codes[count + seq_along(y[[1L]])])
}

#' @param x,y Vectors, possibly of different types.
#' @return A list of `x` and `y`, both as integers, doubles or text.
#' @noRd
cast_to_common_type <- function(x, y) {
  convert <- if (!is.numeric(x) || !is.numeric(y)) {
    as_text
  } else if (is.integer(x) && is.integer(y)) {
    as.integer
  } else {
    as.double
  }
  list(x = convert(x), y = convert(y))
}

# Formats 1e5 as "100000" for both integers and doubles, and preserves all the
# digits of 16-digit IDs.
as_text <- function(x) {
  if (is.double(x) && !is.object(x)) {
    is_whole <- abs(x) < 1e17 & x == trunc(x)
    text <- sprintf(ifelse(is_whole %in% TRUE, "%.0f", "%.15g"), x + 0)
    replace(text, is.na(x), NA)
  } else {
    as.character(x)
  }
}

#' @param x,table Lists of the same columns, in the same order.
#' @return An integer for each row of `x`: its first index in `table`, or `NA`.
#' @noRd
match_rows <- function(x, table) {
  if (identical(x, table)) {
    return(seq_along(x[[1L]]))
  }
  both <- Map(cast_to_common_type, x, table)
  vctrs::vec_match(
    as_key_frame(lapply(both, `[[`, "x")), as_key_frame(lapply(both, `[[`, "y"))
  )
}

#' Partition rows into loci
#'
#' @param keys A named list of the grouping columns; empty for a single locus.
#' @param rows A whole number: the length of the columns.
#' @return A list. Locus `i` has the rows `order[(start[i] + 1):start[i + 1]]`,
#'   the first of which is `first[i]`; `order` is `NULL` for sorted rows. `keys`
#'   has each locus's values of the grouping columns.
#' @noRd
build_locus_layout <- function(keys, rows, call) {
  for (name in names(keys)) {
    check_key_column(keys[[name]], rows, name, call)
  }
  # Sorted tables cost one comparison a row, because only runs are grouped.
  runs <- find_runs_cpp(keys, rows)
  group <- if (length(keys) == 0L) {
    rep(1L, length(runs))
  } else {
    encode_groups(if (is.null(runs)) keys else select_rows(keys, runs))
  }
  loci <- build_locus_layout_cpp(group, max(group, 0L), runs, rows)
  loci$keys <- select_rows(keys, loci$first)
  for (name in names(keys)[vapply(loci$keys, anyNA, TRUE)]) {
    abort_input(
      c(
        "The grouping column {.field {name}} is missing in rows
         {format_truncated_list(which(is.na(keys[[name]])))}.",
        i = "Remove the rows that belong to no locus, or give them one."
      ),
      call = call
    )
  }
  loci
}

#' @param x A column that must have `rows` comparable values.
#' @noRd
check_key_column <- function(x, rows, arg, call) {
  check_that(
    typeof(x) %in% c("logical", "integer", "double", "character") &&
      length(x) == rows,
    x, "a column of text, numbers or a factor", arg, call
  )
}

#' @param loci The result of `build_locus_layout()`.
#' @return An integer vector: the locus of each row.
#' @noRd
get_row_loci <- function(loci) {
  locus <- rep.int(seq_along(loci$first), diff(loci$start))
  if (!is.null(loci$order)) {
    locus[loci$order] <- locus
  }
  locus
}

#' @param loci The result of `build_locus_layout()`.
#' @param which An integer vector of loci.
#' @return Their row indices, concatenated by locus.
#' @noRd
get_locus_rows <- function(loci, which) {
  start <- loci$start[which]
  indices <- sequence(loci$start[which + 1L] - start, start + 1L)
  if (is.null(loci$order)) indices else loci$order[indices]
}

#' Find loci in a table of loci
#'
#' @param keys,table Lists of the same grouping columns, possibly empty.
#' @param count A whole number: the number of loci in `keys`.
#' @return An integer vector of rows of `table`, `NA` where there is none.
#' @noRd
match_loci <- function(keys, table, count) {
  if (length(keys) == 0L) seq_len(count) else match_rows(keys, as.list(table))
}

#' @param keys A list of grouping columns.
#' @return A string for each locus, for messages and plots.
#' @noRd
format_locus_labels <- function(keys) {
  if (length(keys) == 0L) {
    return("the locus")
  }
  do.call(paste, c(unname(lapply(keys, as_text)), sep = " / "))
}
