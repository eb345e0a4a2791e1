# Reads only the rows of a file that lie in some regions. `call` is always the
# environment of the function that the user called.

#' Find, by a file's tabix or CSI index, the blocks that hold some regions
#'
#' @param file A string: the path of the indexed file.
#' @param regions A result of `as_regions()`.
#' @param fields The fields of the chromosome and the position, counting from 1.
#' @return `NULL` if there is no index of those fields. Otherwise a raw vector
#'   for `as_spans()` in C++, with the attribute `chromosomes`: those of the
#'   index. The spans also hold lines near the regions.
#' @noRd
find_index_spans <- function(file, regions, call, fields = 1:2) {
  indexes <- paste0(file, c(".tbi", ".csi"))
  indexes <- indexes[utils::file_test("-f", indexes)]
  if (length(indexes) == 0L) {
    return(NULL)
  }
  path <- indexes[[which.max(file.mtime(indexes))]]
  header <- with_file_errors(read_index_cpp(path, 0L), file, call)
  names <- escape_text(header$names)
  if (length(names) == 0L || any(header$fields != fields)) {
    return(NULL)
  }
  coded <- encode_chromosomes(names, regions$chr)
  # Several spellings in a file may be one chromosome, and 25 may be MT.
  is_mt <- coded$names[coded$regions] == "MT"
  rows <- lapply(coded$data, function(code) {
    which(coded$regions == code | (is_mt & coded$names[code] %in% "25"))
  })
  requested <- select_rows(.subset(regions, c("start", "end")), unlist(rows))
  requested$group <- rep(seq_along(rows) - 1L, lengths(rows))
  # Changes after the last requested chromosome cannot affect these rows. They
  # are checked only if the index is small, older than the file, or incomplete.
  is_partial <- file.size(path) > 2^17 &&
    file.mtime(path) >= file.mtime(file) && all(coded$regions %in% coded$data)
  count <- if (is_partial) max(requested$group, 0L) + 1L else length(names)
  spans <- with_file_errors(
    find_index_spans_cpp(read_cached_index(path, count), file, requested), file,
    call
  )
  structure(spans, chromosomes = names)
}

#' Read an index, caching the last one for calls in a loop
#'
#' @param path A string.
#' @param count A whole number: how many of its chromosomes are needed.
#' @return An external pointer.
#' @noRd
read_cached_index <- local({
  last <- NULL
  function(path, count) {
    bytes <- readBin(path, "raw", file.size(path))
    if (!identical(bytes, last$bytes) || last$n_read < count) {
      last <<- c(read_index_cpp(path, count), list(bytes = bytes))
    }
    last$pointer
  }
})

#' Describe for the C++ reader the rows that may lie in some regions
#'
#' Rows with an unusual chromosome name are filtered by position only.
#' `filter_rows_by_region()` applies the exact filter afterwards.
#'
#' @param file,regions,fields As for `find_index_spans()`.
#' @noRd
make_row_filter <- function(file, regions, fields, call) {
  spans <- find_index_spans(file, regions, call, fields)
  usual <- c(1:24, 26L, "X", "Y", "MT", "M", "x", "y", paste0(0L, 1:9))
  spellings <- c(outer(c("", "chr", "Chr", "CHR"), usual, paste0))
  coded <- encode_chromosomes(spellings, regions$chr)
  ranges <- list(
    group = c(integer(nrow(regions)), coded$regions),
    start = rep(regions$start, 2L), end = rep(regions$end, 2L)
  )
  list(
    fields = fields, spellings = spellings, groups = coded$data, spans = spans,
    regions = select_rows(ranges, order(ranges$group, ranges$start)),
    indexed = attr(spans, "chromosomes")
  )
}

#' @param sources Column names, named by role.
#' @param peek,call As in `map_columns()`.
#' @return The columns of the chromosome and the position. Both are the same
#'   column if that holds IDs such as `1:100`.
#' @noRd
find_coordinate_columns <- function(sources, peek, call) {
  coordinates <- sources[c("chr", "pos")]
  ids <- Find(
    function(column) has_site_ids(peek(column)),
    if (anyNA(coordinates) || is_empty_column(peek(coordinates[[1L]]))) {
      sources[names(sources) %in% c("site", "variant")]
    }
  )
  if (is.null(ids) && anyNA(coordinates)) {
    abort_sumstats(
      "Cannot read a region, because the file has no chromosomes and
       positions, and its variant IDs do not encode them.",
      "Name their columns in {.arg columns}, or read the whole file.", call
    )
  }
  if (is.null(ids)) coordinates else c(ids, ids)
}

#' Stop if a region is empty because no row of the file has a position
#'
#' @param values A result of `read_table_cpp()`.
#' @param filter `NULL`, or a result of `make_row_filter()`.
#' @param header,call As in `map_columns()`.
#' @noRd
check_has_positions <- function(values, filter, header, call) {
  if (!is.null(filter) && is.null(filter$spans) &&
        length(attr(values, "chromosomes")) == 0L) {
    abort_sumstats(
      "Cannot read a region, because no row has a position in
       {.field {unique(header[filter$fields])}}.",
      "Name other columns as {.field chr} and {.field pos} in {.arg columns},
       or read the whole file.", call
    )
  }
}
