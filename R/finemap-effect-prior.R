# The prior on a variant's effect is a list: the `variance` and `weight` of each
# normal component, and `widen`, whether the data set the variance.

conventional_prior_var <- 0.04
conventional_trait_prior_var <- 0.15^2

#' @param x The value to check: one or more variances.
#' @noRd
check_prior_var <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_that(
    is.numeric(x) && length(x) > 0L && all(x >= 1e-120 & x <= 1e120), x,
    "one or more positive, finite variances (from 1e-120 to 1e120)", arg, call
  )
}

#' @param prior_var,prior_weights As for [log_abf()].
#' @noRd
new_mixture_prior <- function(prior_var, prior_weights, call) {
  check_prior_var(prior_var, "prior_var", call)
  weight <- prior_weights %||% rep(1, length(prior_var))
  check_that(
    is.numeric(weight) && length(weight) == length(prior_var) &&
      all(is.finite(weight) & weight >= 0) && any(weight > 0),
    weight, "a non-negative weight for each value of `prior_var`, not all 0",
    "prior_weights", call
  )
  weight <- weight / sum(weight)
  list(
    variance = as.double(prior_var)[weight > 0], weight = weight[weight > 0],
    widen = FALSE
  )
}

#' @param prior_var,prior_weights,trait_sd As for [finemap()].
#' @noRd
choose_effect_prior <- function(prior_var, prior_weights, trait_sd, call) {
  if (!is.character(prior_var)) {
    check_that(
      is.null(trait_sd), trait_sd, "left out when `prior_var` is a number",
      "trait_sd", call
    )
    return(new_mixture_prior(prior_var, prior_weights, call))
  }
  check_that(
    identical(prior_var, "auto"), prior_var,
    '"auto" or one or more positive variances', "prior_var", call
  )
  if (!is.null(trait_sd)) {
    return(new_mixture_prior(conventional_trait_prior_var, prior_weights, call))
  }
  prior <- new_mixture_prior(conventional_prior_var, prior_weights, call)
  prior$widen <- TRUE
  prior
}

#' The trait's variance at each locus, which scales the effect prior
#'
#' @param trait_sd As for [finemap()].
#' @param data A list of standard columns.
#' @param loci The result of `build_locus_layout()`.
#' @param repeats An integer vector of rows to exclude.
#' @return A double for each locus.
#' @noRd
get_trait_variance <- function(trait_sd, data, loci, repeats, call) {
  if (is.null(trait_sd)) {
    return(rep(1, length(loci$first)))
  }
  if (identical(trait_sd, "estimate")) {
    return(estimate_trait_variance(data, loci, repeats, call))
  }
  if (rlang::is_string(trait_sd)) {
    check_columns(trait_sd, data, call = call)
    sd <- as_numbers(data[[trait_sd]], trait_sd, call)
    check_rows(
      loci$first[has_varying_key_cpp(sd, loci)],
      "{.arg trait_sd} varies within the loci that start",
      "Give one standard deviation for each trait, and name traits in `by`.",
      call
    )
    sd <- sd[loci$first]
  } else {
    check_that(
      is_number(trait_sd), trait_sd, 'a number, a column name or "estimate"',
      "trait_sd", call
    )
    sd <- rep(trait_sd, length(loci$first))
  }
  check_that(
    all(sd >= 1e-50 & sd <= 1e50), unique(sd), "positive and finite",
    "trait_sd", call
  )
  sd^2
}

#' Regress 2 n f (1 - f) on 1 / se^2, through the origin, within each locus
#' @noRd
estimate_trait_variance <- function(data, loci, repeats, call) {
  frequency <- data[["eaf"]] %||% data[["maf"]] %||% NA_real_
  frequency <- as_numbers(frequency, "eaf", call)
  sample_size <- as_numbers(data[["n"]] %||% NA_real_, "n", call)
  beta <- as.double(data[["beta"]])
  se <- as.double(data[["se"]])
  is_usable <- classify_estimates_cpp(beta, se) == 0L
  is_usable[repeats] <- FALSE
  terms <- cbind(2 * sample_size * frequency * (1 - frequency) / se^2, 1 / se^4)
  terms[!is_usable | is.na(terms[, 1L]), ] <- 0
  sums <- unname(rowsum(cbind(terms, is_usable), get_row_loci(loci)))
  variance <- ifelse(sums[, 3L] == 0, 1, sums[, 1L] / sums[, 2L])
  check_rows(
    loci$first[!(is.finite(variance) & variance > 0)],
    "The trait's standard deviation cannot be estimated for loci that start",
    paste(
      "That needs allele frequencies in {.field eaf} and sample sizes in",
      "{.field n}. Add them, or give {.arg trait_sd} as a number."
    ),
    call
  )
  variance
}
