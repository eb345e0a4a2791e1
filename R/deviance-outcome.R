outcome_labels <- list(
  case = c("case", "cases", "affected", "yes", "y", "true"),
  control = c("control", "controls", "unaffected", "no", "n", "false")
)

#' Encode the outcome numerically
#'
#' @param outcome The response of a model frame, without missing values.
#' @param name A string: its name in the formula.
#' @param family A string from `get_family_name()`.
#' @param call The environment of the function that the user called.
#' @return A list: the `values` (a double vector), `is_case` (logical, or `NULL`
#'   for a quantitative trait) and `metadata`, a list that describes them.
#' @noRd
encode_outcome <- function(outcome, name, family, call) {
  if (NCOL(outcome) != 1L) {
    abort_input(
      c(
        "The outcome {.var {name}} has {NCOL(outcome)} columns.",
        i = "Give each sample a row, and the outcome one column."
      ),
      call = call
    )
  }
  if (family == "gaussian") {
    encode_quantitative_outcome(outcome, name, call)
  } else {
    encode_binary_outcome(outcome, name, call)
  }
}

encode_quantitative_outcome <- function(outcome, name, call) {
  if (!is.numeric(outcome) && !is.logical(outcome)) {
    abort_input(
      c(
        "With {.code family = \"gaussian\"} the outcome must be numbers, but
         {.var {name}} is {describe_value(outcome)}.",
        i = if (length(unique(outcome)) == 2L) {
          "It has two values: use {.code family = \"binomial\"}."
        } else {
          "Convert it to numbers, with {.code NA} for missing values."
        }
      ),
      call = call
    )
  }
  values <- as.double(outcome)
  value_range <- range(values)
  if (max(abs(value_range)) >= 1e100) {
    abort_input(
      c(
        "The outcome {.var {name}} has infinite values.",
        i = "Correct them, or set them to {.code NA} to exclude those samples."
      ),
      call = call
    )
  }
  if (value_range[[1L]] == value_range[[2L]]) {
    remedy <- "Check that the formula names the right column."
    abort_constant_outcome(value_range[[1L]], name, remedy, call)
  }
  if (value_range[[1L]] == -9) check_not_missing_code(values, name, call)
  list(
    values = values,
    metadata = list(
      cases = NA_integer_, controls = NA_integer_, trait_sd = stats::sd(values)
    )
  )
}

# PLINK writes -9 for an unknown trait, which is also a valid measurement.
check_not_missing_code <- function(values, name, call) {
  other_values <- values[values != -9]
  gap <- min(other_values) + 9
  if (length(other_values) >= 20L && gap > 3 * stats::sd(other_values)) {
    abort_input(
      c(
        "The outcome {.var {name}} is -9 for
         {format_sample_count(sum(values == -9))}, far below its other values.",
        i = "PLINK writes -9 for an unknown value: set it to {.code NA}. If it
             is a measurement, add a constant to the outcome."
      ),
      call = call
    )
  }
}

encode_binary_outcome <- function(outcome, name, call) {
  values <- unique(as.vector(outcome))
  keys <- tolower(trimws(values))
  keys[keys %in% outcome_labels$case] <- "case"
  keys[keys %in% outcome_labels$control] <- "control"
  check_binary_outcome(values, keys, name, call)

  case_key <- if (setequal(keys, c("0", "1"))) {
    "1"
  } else if (setequal(keys, c("1", "2"))) {
    "2"
  } else if (any(keys %in% names(outcome_labels)) && !is.numeric(outcome)) {
    if ("case" %in% keys) "case" else setdiff(keys, "control")
  } else if (is.factor(outcome)) {
    keys[[which.max(match(values, levels(outcome)))]]
  } else {
    abort_input(
      c(
        "Cannot determine which value of {.var {name}} marks a case:
         {format_truncated_list(values)}.",
        i = "Code it as 0/1, 1/2, logical or \"case\"/\"control\"."
      ),
      call = call
    )
  }
  cases <- values[keys == case_key]
  is_case <- as.vector(outcome) %in% cases
  list(
    values = as.double(is_case), is_case = is_case,
    metadata = list(
      case_label = as.character(cases[[1L]]), cases = sum(is_case),
      controls = sum(!is_case)
    )
  )
}

#' @param values The outcome's distinct values.
#' @param keys A character vector: each value's meaning.
#' @noRd
check_binary_outcome <- function(values, keys, name, call) {
  level_count <- length(unique(keys))
  if (level_count > 2L) {
    abort_input(
      c(
        "The outcome {.var {name}} must have two values, but has
         {format_count(level_count)}: {format_truncated_list(sort(values))}.",
        i = get_outcome_remedy(values)
      ),
      call = call
    )
  }
  if (level_count < 2L) {
    remedy <- "The data must hold both cases and controls."
    abort_constant_outcome(values, name, remedy, call)
  }
}

abort_constant_outcome <- function(values, name, remedy, call) {
  abort_input(
    c(
      "All analysed samples have the same outcome: {.var {name}} is always
       {format_truncated_list(values)}.",
      i = remedy
    ),
    call = call
  )
}

#' @param values The three or more distinct values of an outcome.
#' @return A cli template: the remedy for them.
#' @noRd
get_outcome_remedy <- function(values) {
  if (!is.numeric(values)) {
    "Recode it as cases and controls, with {.code NA} for other values."
  } else if (all(values %in% c(-9, 0:2)) || length(setdiff(values, -9)) == 2L) {
    "Set codes for an unknown status to {.code NA}. PLINK writes -9 or 0 for it,
     1 for a control and 2 for a case."
  } else {
    "For a quantitative trait, use {.code family = \"gaussian\"}. Otherwise
     recode it as cases and controls, with {.code NA} for other values."
  }
}
