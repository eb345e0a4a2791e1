# Splits a scan into chunks of consecutive items, and schedules them. A chunk is
# a list with the indices of its `first` and `last` items. Once it has run, it
# has their `value`, the elapsed `seconds` and, for a checkpoint, the hash of
# its `input`.

#' Run a function over chunks, in this process or under the user's future plan
#'
#' An item's result must not depend on the other items of its chunk.
#'
#' @param labels A character vector that names every item, for errors.
#' @param get_input A function from item indices to the data of those items.
#' @param compute A function of the package, called with those data, `arguments`
#'   and `threads`. It draws no random numbers from R.
#' @param arguments A named list. The globals of the formulas among them are
#'   exported to workers.
#' @param threads A whole number: the maximum for one process.
#' @param checkpoint `NULL`, or the path of a directory for finished chunks.
#' @param call The environment of the function that the user called.
#' @param min_chunk_size A whole number: the minimum item count for a worker.
#' @param key A value that identifies `arguments` in a checkpoint.
#' @return A list with the value of each chunk, in item order.
#' @noRd
run_scan <- function(labels, get_input, compute, arguments, threads,
                     checkpoint = NULL, call = caller_env(),
                     min_chunk_size = 1L, key = arguments) {
  item_count <- length(labels)
  store <- if (!is.null(checkpoint)) {
    open_checkpoint(checkpoint, labels, get_input, key, call)
  }
  build_task <- function(chunk) {
    list(
      compute = compute, input = get_input(get_chunk_indices(chunk)),
      arguments = arguments, threads = threads, hash_input = !is.null(store)
    )
  }
  executor <- if (has_future_plan()) {
    new_future_executor(labels, build_task, arguments)
  } else {
    list(
      worker_count = 1L, is_ready = function(chunk) TRUE,
      start = function(first, last) list(first = first, last = last),
      collect = function(chunk) c(chunk, run_task(build_task(chunk)))
    )
  }
  chunks <- if (is.null(store)) {
    max_chunk_count <- item_count %/% min_chunk_size
    chunk_count <- max(min(executor$worker_count, max_chunk_count), 1L)
    ends <- floor(item_count * (0:chunk_count / chunk_count))
    started <- Map(executor$start, utils::head(ends, -1L) + 1L, ends[-1L])
    lapply(started, executor$collect)
  } else {
    c(store$chunks, run_missing_chunks(store, item_count, executor))
  }
  lapply(chunks[order(vapply(chunks, `[[`, 0, "first"))], `[[`, "value")
}

#' Run and store the items that a checkpoint lacks
#'
#' @param store A result of `open_checkpoint()`.
#' @param item_count A whole number.
#' @param executor A list like that from `new_future_executor()`.
#' @return A list of the new chunks.
#' @noRd
run_missing_chunks <- function(store, item_count, executor) {
  gap_firsts <- c(1, vapply(store$chunks, `[[`, 0, "last") + 1)
  gap_lasts <- c(vapply(store$chunks, `[[`, 0, "first") - 1, item_count)
  pending_count <- item_count - count_chunk_items(store$chunks)
  size <- min_size <- max(16, item_count %/% 1000)
  update_progress <- new_lazy_progress("Scanning", item_count)
  running <- finished <- list()
  collect_next <- function() {
    index <- Position(executor$is_ready, running)
    if (is.na(index)) {
      return(Sys.sleep(0.05))
    }
    chunk <- executor$collect(running[[index]])
    running[[index]] <<- NULL
    store$save(chunk)
    finished <<- c(finished, list(chunk))
    size <<- choose_chunk_size(finished[[1L]], chunk)
    update_progress(item_count - pending_count - count_chunk_items(running))
  }
  for (gap in seq_along(gap_firsts)) {
    first <- gap_firsts[[gap]]
    while (first <= gap_lasts[[gap]]) {
      while (length(running) >= executor$worker_count) collect_next()
      max_size <- ceiling(pending_count / executor$worker_count)
      last <- first + max(min(size, max_size), min_size) - 1
      last <- min(last, gap_lasts[[gap]])
      running <- c(running, list(executor$start(first, last)))
      pending_count <- pending_count - (last - first + 1)
      first <- last + 1
    }
  }
  while (length(running) > 0L) collect_next()
  finished
}

#' Choose the item count of the next chunk
#'
#' Each chunk refits the baseline, so seconds = overhead + slope * size. Chunks
#' grow until they take 15 seconds, or 20 times the overhead if that is longer.
#'
#' @param initial,latest The first and the most recent of the finished chunks.
#' @return A whole number.
#' @noRd
choose_chunk_size <- function(initial, latest) {
  initial_size <- count_chunk_items(list(initial))
  size <- count_chunk_items(list(latest))
  timed_size <- size * min(8, 15 / latest$seconds)
  if (size <= initial_size) {
    # Separating the overhead from the slope needs two different sizes.
    return(ceiling(max(timed_size, 4 * size)))
  }
  slope <- max((latest$seconds - initial$seconds) / (size - initial_size), 1e-9)
  overhead <- min(initial$seconds, latest$seconds) - slope * initial_size
  # The bound limits the effect of timing noise on a small slope.
  amortised_size <- min(19 * overhead / slope, 256 * size)
  ceiling(max(timed_size, if (20 * overhead > 15) amortised_size))
}

get_chunk_indices <- function(chunk) {
  seq_len(chunk$last - chunk$first + 1) + as.integer(chunk$first - 1)
}

count_chunk_items <- function(chunks) {
  sum(vapply(chunks, function(chunk) chunk$last - chunk$first + 1, 0))
}

#' @param task A list from `build_task()` in `run_scan()`.
#' @return A list of the fields that a chunk gains by running.
#' @noRd
run_task <- function(task) {
  start_time <- proc.time()[["elapsed"]]
  list(
    input = if (task$hash_input) hash_value(task$input),
    value = rlang::exec(
      task$compute, task$input, !!!task$arguments,
      threads = task$threads
    ),
    seconds = proc.time()[["elapsed"]] - start_time
  )
}
