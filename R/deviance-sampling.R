# In the order of the C++ enumeration SamplingMethod.
sampling_method_names <- c(
  "carriers", "independence", "mixed", "rwm", "formula", "exact"
)

#' Check the sampling arguments, and choose the chain count and the seed
#'
#' @inheritParams posterior_deviance
#' @param coefficient_count A whole number: the coefficient count of a draw.
#' @param call The environment of the function that the user called.
#' @param allow_none A flag: whether `draws` may be 0.
#' @return A list that the C++ core reads.
#' @noRd
plan_run <- function(draws, sampler, seed, threads, coefficient_count, call,
                     allow_none = FALSE) {
  sampler <- rlang::arg_match0(sampler, c("auto", "rwm"), "sampler", call)
  if (allow_none && is.numeric(draws) && identical(as.double(draws), 0)) {
    check_that(
      sampler == "auto", draws, "at least 16 for the sampler \"rwm\"", "draws",
      call
    )
    return(list(
      chains = 0L, length = 0L, random_walk_only = FALSE, seed = NA_integer_,
      threads = check_threads(threads, call = call)
    ))
  }
  max_draw_count <- min(1e7, floor(max_design_cells / (coefficient_count + 1)))
  check_count(draws, min = 16L, max = max_draw_count, call = call)
  # Diagnostics need chains of equal length.
  chain_counts <- c(4:8, 3:2)
  chains <- c(
    chain_counts[draws %% chain_counts == 0 & draws / chain_counts >= 4], 4L
  )[[1L]]
  list(
    chains = chains, length = as.integer(ceiling(draws / chains)),
    random_walk_only = sampler == "rwm", seed = resolve_seed(seed, call),
    threads = check_threads(threads, call = call)
  )
}

#' @param seed `NULL`, or a whole number.
#' @return An integer: `seed`, or else one from R's generator.
#' @noRd
resolve_seed <- function(seed, call) {
  if (is.null(seed)) {
    return(sample.int(.Machine$integer.max, 1L))
  }
  as.integer(check_count(seed, min = -.Machine$integer.max, call = call))
}

#' Run the C++ core, and convert its exceptions to input errors
#'
#' @param code An expression.
#' @noRd
with_core_errors <- function(code, call) {
  tryCatch(
    code,
    `locusbayes::FitFailure` = function(error) {
      abort_input(
        c(
          "The model is too nearly collinear or separated to be fitted.",
          i = "Drop, centre or rescale covariates."
        ),
        call = call
      )
    },
    `std::bad_alloc` = function(error) {
      abort_input(
        c(
          "The draws do not fit in memory.",
          i = "Reduce {.arg draws} or {.arg threads}."
        ),
        call = call
      )
    }
  )
}

#' Create a progress bar lazily, on its first update
#'
#' @param name A string: a cli template, without user input.
#' @param total A number: the total unit count.
#' @param env The environment of the function whose exit ends the bar.
#' @return A function of the completed unit count.
#' @noRd
new_lazy_progress <- function(name, total, env = caller_env()) {
  force(env)
  bar <- NULL
  function(completed_count) {
    bar <<- bar %||% cli::cli_progress_bar(
      name,
      total = total, auto_terminate = FALSE, current = FALSE, .envir = env
    )
    cli::cli_progress_update(
      set = min(completed_count, total), id = bar, .envir = env
    )
  }
}
