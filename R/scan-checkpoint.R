# A checkpoint is a directory with one file for each finished chunk of a scan:
# `chunk-VERSION-ANALYSIS-FIRST-LAST-INPUT.rds`. ANALYSIS is a hash of what all
# chunks have in common, and INPUT a hash of the data of items FIRST to LAST, so
# concurrent analyses never write different results under one name. A file holds
# the serialised result and its hash, and no sample's data.

# Increment this when the value of a chunk changes between releases.
checkpoint_format <- 2L

#' Load the chunks that a checkpoint has for an analysis
#'
#' @param directory A string: the user's `checkpoint`.
#' @param labels,get_input,key,call As for `run_scan()`.
#' @return A list of the valid `chunks`, in order and without overlap, and a
#'   function to `save()` another.
#' @noRd
open_checkpoint <- function(directory, labels, get_input, key, call) {
  create_checkpoint_directory(directory, call)
  version <- paste0(checkpoint_format, "_", getNamespaceVersion("locusbayes"))
  analysis <- hash_value(list(key, labels, get_input(1L)), TRUE)
  files <- list_chunk_files(directory)
  is_current <- files$version == version
  chunks <- list()
  is_recognised <- FALSE
  last_index <- 0
  for (row in which(is_current & files$analysis == analysis)) {
    chunk <- as.list(files[row, ])
    if (chunk$first <= last_index) next
    if (chunk$input != hash_value(get_input(get_chunk_indices(chunk)))) next
    is_recognised <- TRUE
    chunk$value <- read_chunk(file.path(directory, chunk$name))
    if (is.null(chunk$value)) next
    chunks <- c(chunks, list(chunk))
    last_index <- chunk$last
  }
  if (is_recognised) {
    cli::cli_inform(
      "Resuming from {.file {directory}}, which has
       {format_count(count_chunk_items(chunks))} of the
       {format_count(length(labels))} results.",
      class = "locusbayes_message"
    )
  } else if (any(is_current)) {
    abort_input(
      c(
        "The checkpoint belongs to another analysis.",
        x = "{.file {directory}} was written with other samples, genotypes,
             model, seed or settings.",
        i = "Repeat the first call to resume it, or give an empty directory."
      ),
      call = call
    )
  } else if (nrow(files) > 0L || !is.null(read_legacy_checkpoint(directory))) {
    cli::cli_inform(
      "The results in {.file {directory}} are from another version of
       locusbayes, so they are recomputed. Its files are left unchanged.",
      class = "locusbayes_message"
    )
  }
  list(chunks = chunks, save = function(chunk) {
    name <- sprintf(
      "chunk-%s-%s-%010.0f-%010.0f-%s.rds",
      version, analysis, chunk$first, chunk$last, chunk$input
    )
    write_chunk(chunk$value, file.path(directory, name), call)
  })
}

create_checkpoint_directory <- function(directory, call) {
  check_string(directory, "checkpoint", call)
  dir.create(directory, showWarnings = FALSE, recursive = TRUE)
  if (!dir.exists(directory) || file.access(directory, 2L) != 0L) {
    abort_input(
      c(
        "Cannot write to the directory {.file {directory}}.",
        i = "Set {.arg checkpoint} to a writable directory."
      ),
      call = call
    )
  }
}

#' Get the seed with which to run or resume a scan
#'
#' The first call on a directory stores its seed there. Every call without a
#' `seed` uses the stored one, so that concurrent calls can each be resumed.
#'
#' @param checkpoint,seed The user's arguments of those names.
#' @return `seed` if there is no checkpoint, and otherwise an integer.
#' @noRd
get_checkpoint_seed <- function(checkpoint, seed, call = caller_env()) {
  if (is.null(checkpoint)) {
    return(seed)
  }
  create_checkpoint_directory(checkpoint, call)
  seed_directory <- file.path(checkpoint, "seed")
  read_seed <- function() {
    value <- strtoi(list.files(seed_directory, "^-?[0-9]+$"), 10L)
    if (length(value) == 1L) value
  }
  candidate <- resolve_seed(
    seed %||% read_seed() %||% read_legacy_checkpoint(checkpoint)$seed, call
  )
  # The seed is the name of an empty file. Renaming a directory onto a non-empty
  # one fails, so exactly one of several concurrent calls succeeds.
  temporary <- tempfile("incomplete-", checkpoint)
  on.exit(unlink(temporary, recursive = TRUE))
  suppressWarnings(
    dir.create(temporary) && file.create(file.path(temporary, candidate)) &&
      file.rename(temporary, seed_directory)
  )
  if (is.null(seed)) read_seed() %||% candidate else candidate
}

#' @return A data frame of the chunk files in `directory`, by ascending `first`:
#'   each one's `name`, and the fields of that name.
#' @noRd
list_chunk_files <- function(directory) {
  pattern <- "^(chunk-(.+)-(\\w{16})-([0-9]+)-([0-9]+)-(\\w{16})[.]rds)$"
  files <- utils::strcapture(pattern, list.files(directory, pattern), list(
    name = "", version = "", analysis = "", first = 0, last = 0, input = ""
  ))
  files[order(files$first, -files$last), ]
}

#' @param path A string: the path of a chunk file.
#' @return The chunk's value, or `NULL` if the file is damaged.
#' @noRd
read_chunk <- function(path) {
  tryCatch(
    {
      stored <- suppressWarnings(readRDS(path))
      if (hash_value(stored$bytes) == stored$hash) unserialize(stored$bytes)
    },
    error = function(error) NULL
  )
}

# Writes `value` to a temporary file, and renames that atomically to `path`.
write_chunk <- function(value, path, call) {
  bytes <- serialize(value, NULL, version = 2L)
  temporary <- tempfile("incomplete-", dirname(path))
  on.exit(unlink(temporary))
  abort_write <- function(condition) {
    abort_input(
      c(
        "Cannot write {.file {path}}.",
        i = "Free some disk space, and run the scan again to resume it."
      ),
      parent = condition, call = call
    )
  }
  tryCatch(
    {
      stored <- list(bytes = bytes, hash = hash_value(bytes))
      saveRDS(stored, temporary, compress = FALSE)
      file.rename(temporary, path)
    },
    error = abort_write, warning = abort_write
  )
}
