# The storage types of a source's `data`. `open` returns a pointer to a Reader
# of some `columns` for a `selection` of samples, and `slice` returns the data
# of those columns.
genotype_backends <- list(
  columns = list(
    open = function(..., context) open_dense_cpp(...),
    slice = function(data, columns) data[columns]
  ),
  matrix = list(
    open = function(..., context) open_dense_cpp(...),
    slice = function(data, columns) unname(data[, columns, drop = FALSE])
  ),
  # Compressed sparse columns: `start` and `row` are 0-based, and `value` is NA
  # for a missing call.
  sparse = list(
    open = function(..., context) open_sparse_cpp(...),
    slice = function(data, columns) {
      sizes <- data$start[columns + 1L] - data$start[columns]
      rows <- sequence(sizes, data$start[columns] + 1L)
      entries <- select_rows(data[c("row", "value")], rows)
      c(list(start = c(0L, cumsum(sizes))), entries)
    }
  ),
  # `parts` describes each file. Each variant has a `part`, and a `record` and
  # an `allele` in that file.
  files = list(
    open = function(...) open_genotype_files(...),
    slice = function(data, columns) {
      locations <- select_rows(data[c("part", "record", "allele")], columns)
      c(data["parts"], locations)
    }
  )
)

#' Open a Reader on some samples of a source
#'
#' @param source A list from `as_genotype_source()`.
#' @param sample_indices An integer vector, in any order and possibly repeated.
#' @param call The environment of the function that the user called.
#' @return A list of `pointer`, which `as_reader()` takes in C++, and `close()`,
#'   which frees it and any open file.
#' @noRd
open_genotypes <- function(source, sample_indices, call = caller_env()) {
  force(call)
  closers <- list()
  context <- list(
    sample_count = get_stored_sample_count(source), call = call,
    on_close = function(close) closers[[length(closers) + 1L]] <<- close
  )
  open <- if (is.null(source$impute)) open_validating else open_imputing
  pointer <- open(source, sample_indices, context)
  list(pointer = pointer, close = function() {
    close_reader_cpp(pointer)
    for (close in closers) close()
    closers <<- list()
  })
}

#' @inheritParams open_genotypes
#' @param context A list of the stored `sample_count`, the user's `call`, and
#'   `on_close()`, which registers a cleanup function.
#' @return A pointer to a Reader that rejects invalid values.
#' @noRd
open_validating <- function(source, sample_indices, context) {
  males <- as.integer(source$male_indices)
  if (!is.null(source$kept_samples)) {
    sample_indices <- source$kept_samples$indices[sample_indices]
    males <- source$kept_samples$indices[males]
  }
  backend <- genotype_backends[[source$format]]$open(
    source$data, source$columns,
    select_samples_cpp(sample_indices, context$sample_count), context = context
  )
  sex_linked <- if (length(males) > 0L) is_sex_linked(source$variants)
  fields <- list(
    is_score = source$is_score, unit = as.double(source$unit),
    missing = as.double(source$missing), male_indices = males,
    is_sex_linked = as.logical(sex_linked)
  )
  open_validating_cpp(backend, fields, function(index, values) {
    abort_invalid_genotypes(
      values, source$variants$variant[[index]], context$call
    )
  })
}

#' @param source A list from `as_genotype_source()`.
#' @return The number of samples in its `data`, whether kept or not.
#' @noRd
get_stored_sample_count <- function(source) {
  source$kept_samples$stored_count %||% source$sample_count
}

#' Run one C++ function over all the variants of a source
#'
#' @param read A function of a Reader's pointer and `...`.
#' @inheritParams open_genotypes
#' @noRd
read_with <- function(read, source, sample_indices, call, ...) {
  reader <- open_genotypes(source, sample_indices, call)
  on.exit(reader$close())
  read(reader$pointer, ...)
}

#' @param variants The `variants` tibble of a source.
#' @return A logical vector: whether males are haploid at each.
#' @noRd
is_sex_linked <- function(variants) {
  chr <- variants[["chr"]] %||% parse_variant_ids(variants$variant)$chr
  chr %in% c("X", "Y")
}

#' @param values A numeric vector: neither genotypes nor missing codes.
#' @param variant A string.
#' @noRd
abort_invalid_genotypes <- function(values, variant, call) {
  abort_input(
    c(
      "Genotypes must be allele counts or dosages from 0 to 2.",
      x = "Found {format_truncated_list(unique(values))} in
           {format_truncated_list(variant)}.",
      i = "If that marks a missing genotype, set it to {.code NA}. A scan or
           {.fn collapse_rare} can instead take
           {.code missing = {values[[1L]]}}.",
      i = "Counts and sums over a gene must come from {.fn collapse_rare}."
    ),
    call = call
  )
}

#' @param data,columns,selection As in `genotype_backends`.
#' @param context As for `open_validating()`.
#' @noRd
open_genotype_files <- function(data, columns, selection, context) {
  call <- context$call
  file_numbers <- data$part[columns]
  check_file_number <- function(i) check_files_unchanged(data$parts[[i]], call)
  get_path <- function(i) data$parts[[i]]$files[[1L]]
  open_file <- function(i) {
    check_file_number(i)
    rows <- columns[file_numbers == i]
    options <- c(data$parts[[i]], list(
      path = get_path(i), selection = selection, allele = data$allele[rows],
      record = as.double(data$record[rows]),
      # The option lets tests force many passes over a small text file.
      read_ahead_bytes = getOption("locusbayes.read_ahead_bytes", 2^26)
    ))
    open <- genotype_formats[[options$format]]$open
    with_file_errors(
      if (is.null(open)) open_file_cpp(options) else open(options, context),
      get_path(i), call
    )
  }
  abort_file <- function(i, cause) {
    abort_input(
      c("Cannot read {.file {get_path(i)}}.", x = "{escape_text(cause)}"),
      call = call
    )
  }
  open_files_cpp(
    selection, file_numbers, open_file, check_file_number, abort_file
  )
}

#' @param files A character vector of paths.
#' @return A numeric matrix with each file's size and modification time.
#' @noRd
get_file_stamps <- function(files) {
  info <- file.info(files, extra_cols = FALSE)
  cbind(info$size, as.double(info$mtime))
}

#' @param part A list with `files`, and their `stamps` when they were opened.
#' @noRd
check_files_unchanged <- function(part, call) {
  # Network file systems may round modification times to a microsecond.
  same <- abs(get_file_stamps(part$files) - part$stamps) < 1e-5
  changed <- part$files[rowSums(same, na.rm = TRUE) < 2L]
  if (length(changed) > 0L) {
    abort_input(
      c(
        "{.file {changed}} {?has/have} changed or been removed since
         {.fn read_genotypes} was called.",
        i = "Call it again. Workers on other machines need the same path."
      ),
      call = call
    )
  }
}
