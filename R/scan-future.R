# Runs chunks on the workers of the user's future plan. No other file uses the
# future package.

has_future_plan <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")
}

#' Create an executor that runs each chunk as a future
#'
#' @param labels,arguments As for `run_scan()`.
#' @param build_task A function from a chunk to the argument of `run_task()`.
#' @param env The environment of the function whose exit, as on an interrupt or
#'   an error, cancels the futures that have not been collected.
#' @return A list of the `worker_count` and the functions `start(first, last)`,
#'   `is_ready(chunk)` and `collect(chunk)`, which waits for its result.
#' @noRd
new_future_executor <- function(labels, build_task, arguments,
                                env = caller_env()) {
  dependencies <- lapply(Filter(rlang::is_formula, arguments), function(x) {
    future::getGlobalsAndPackages(rlang::f_rhs(x), environment(x))
  })
  globals <- do.call(c, lapply(unname(dependencies), \(x) as.list(x$globals)))
  globals <- globals[!duplicated(names(globals))]
  packages <- unique(unlist(lapply(dependencies, `[[`, "packages")))
  futures <- list()
  dir.create(pid_directory <- tempfile("workers-"))
  withr::defer(cancel_futures(futures, pid_directory), env)

  with_chunk_label <- function(chunk, code) {
    rlang::try_fetch(code, error = function(error) {
      ends <- unique(labels[c(chunk$first, chunk$last)])
      abort_input(
        "The worker for {paste(ends, collapse = ' to ')} failed.",
        parent = error, call = NULL
      )
    })
  }
  start <- function(first, last) {
    chunk <- list(first = first, last = last, id = sprintf("%.0f", first))
    # Before version 1.40, future refuses over 500 MB unless this option is set.
    # From then on only plan() sets the limit, and from 1.75 there is none.
    rlang::local_options(future.globals.maxSize = Inf)
    task <- c(build_task(chunk), run = run_on_worker, directory = pid_directory)
    futures[[chunk$id]] <<- with_chunk_label(chunk, future::future(
      quote(.locusbayes_task$run(.locusbayes_task)),
      substitute = FALSE,
      globals = c(list(.locusbayes_task = task), globals),
      packages = c("locusbayes", packages), seed = NULL
    ))
    chunk
  }
  is_ready <- function(chunk) {
    with_chunk_label(chunk, future::resolved(futures[[chunk$id]]))
  }
  collect <- function(chunk) {
    # Polled, because an interrupt during value() can corrupt the connection.
    while (!is_ready(chunk)) Sys.sleep(0.01)
    result <- with_chunk_label(chunk, future::value(futures[[chunk$id]]))
    futures[[chunk$id]] <<- NULL
    c(chunk, result)
  }
  list(
    # A cluster scheduler's plan may report infinitely many workers.
    worker_count = min(future::nbrOfWorkers(), 200L),
    start = start, is_ready = is_ready, collect = collect
  )
}

#' Stop unfinished futures
#'
#' Workers on this host are sent SIGINT, which leaves them usable. The others,
#' and those on Windows, need `future::cancel()`, which may restart a worker and
#' which older versions of future lack.
#'
#' @param futures A list of futures.
#' @param pid_directory A string: where `run_on_worker()` registers processes.
#' @noRd
cancel_futures <- function(futures, pid_directory) {
  if (length(futures) == 0L) {
    return(unlink(pid_directory, recursive = TRUE))
  }
  file.create(file.path(pid_directory, "cancelled"))
  pids <- as.integer(list.files(get_host_directory(pid_directory)))
  is_signalled <- if (.Platform$OS.type == "unix") {
    tools::pskill(pids, tools::SIGINT)
  }
  cancel <- get0("cancel", asNamespace("future"), inherits = FALSE)
  if (!is.null(cancel) && sum(is_signalled) < length(futures)) {
    for (future in futures) try(cancel(future), silent = TRUE)
  }
}

get_host_directory <- function(pid_directory) {
  file.path(pid_directory, Sys.info()[["nodename"]])
}

#' @param task The argument of `run_task()`, with the `directory` in which to
#'   register this process. On another host it does not usually exist.
#' @noRd
run_on_worker <- function(task) {
  # On a worker, this is the core count that the plan or scheduler granted it.
  task$threads <- as.integer(min(task$threads, future::availableCores()))
  pid_file <- file.path(get_host_directory(task$directory), Sys.getpid())
  run_registered <- function() {
    on.exit(unlink(pid_file))
    dir.create(dirname(pid_file), showWarnings = FALSE)
    file.create(pid_file, showWarnings = FALSE)
    if (!file.exists(file.path(task$directory, "cancelled"))) run_task(task)
  }
  # A cluster worker that does not catch an interrupt never replies, which
  # blocks the plan.
  tryCatch(run_registered(), interrupt = function(condition) NULL) %||%
    rlang::abort("The worker was interrupted.")
}
