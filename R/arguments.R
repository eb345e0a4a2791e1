# Checks on arguments. Each takes the value `x`, its name `arg` (a string) and
# the environment `call` of the function that the user called.

#' @param ok A flag: whether `x` is valid.
#' @param expected A string that completes "`arg` must be ...".
#' @noRd
check_that <- function(ok, x, expected, arg, call) {
  if (!isTRUE(ok)) {
    abort_input(
      c("{.arg {arg}} must be {expected}.", x = "Found {describe_value(x)}."),
      call = call
    )
  }
  invisible(x)
}

is_number <- function(x) is.numeric(x) && length(x) == 1L && is.finite(x)

#' @param min,max Numbers: the closed range allowed.
#' @noRd
check_number <- function(x, min = -Inf, max = Inf, arg = caller_arg(x),
                         call = caller_env()) {
  check_that(
    is_number(x) && x >= min && x <= max, x,
    paste("one finite number from", min, "to", max), arg, call
  )
}

#' @param min,max Whole numbers: the closed range allowed.
#' @noRd
check_count <- function(x, min = 1L, max = .Machine$integer.max,
                        arg = caller_arg(x), call = caller_env()) {
  check_that(
    is_number(x) && x == round(x) && x >= min && x <= max, x,
    paste("a whole number from", format_count(min), "to", format_count(max)),
    arg, call
  )
}

check_probability <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_that(
    is_number(x) && x > 0 && x <= 1, x,
    "one number above 0 and at most 1 (write 95% as 0.95)", arg, call
  )
}

check_string <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_that(rlang::is_string(x) && nzchar(x), x, "one string", arg, call)
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_that(rlang::is_bool(x), x, "TRUE or FALSE", arg, call)
}

check_data_frame <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_that(is.data.frame(x), x, "a data frame", arg, call)
}

#' @param data A data frame that must hold every column that `x` names.
#' @noRd
check_columns <- function(x, data, arg = caller_arg(x), call = caller_env()) {
  check_that(is.character(x) && !anyNA(x), x, "column names", arg, call)
  absent <- setdiff(x, names(data))
  if (length(absent) > 0L) {
    abort_input(
      c(
        "{.arg {arg}} names columns that the data lack:
         {format_truncated_list(absent)}.",
        i = "Choose from {format_truncated_list(names(data), 20L)}."
      ),
      call = call
    )
  }
  invisible(x)
}

#' @return The path with `~` expanded.
#' @noRd
check_file <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_string(x, arg, call)
  if (!utils::file_test("-f", x)) {
    abort_input(
      c(
        "There is no file {.file {x}}.",
        i = "Check {.arg {arg}}, and the working directory {.file {getwd()}}."
      ),
      call = call
    )
  }
  path.expand(x)
}

#' @return The number of threads to start, an integer: no more than the machine
#'   can run at once.
#' @noRd
check_threads <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_count(x, arg = arg, call = call)
  as.integer(if (x <= 2L) x else min(x, max(2L, count_hardware_threads_cpp())))
}
