#' Wakefield's approximate Bayes factor
#'
#' The evidence that a variant has an effect, against the hypothesis that it has
#' none, from its estimated effect and standard error.
#'
#' With \eqn{V = se^2}, \eqn{z = beta / se}, a prior variance \eqn{W} and
#' \eqn{r = W / (V + W)}, the log Bayes factor is
#' \eqn{(r z^2 + \log(1 - r)) / 2}. It stays finite however large \eqn{z} is.
#'
#' The estimate is taken to be normal around the true effect. That fails for a
#' variant with very few carriers, for which [compare_deviance()] gives a
#' Bayes factor from the likelihood itself.
#'
#' @param beta,se Numeric vectors of one length, or of length 1: the estimated
#'   effects (log odds ratios for a binary trait) and their standard errors.
#'   Effects may be up to 1e60 in size, and standard errors from 1e-60 to 1e60.
#' @param prior_var Positive numbers: the variance of the normal prior on the
#'   effect, in the squared units of `beta`. Several values mean their mixture.
#' @param prior_weights `NULL` for an equal mixture, or a non-negative weight
#'   for each value of `prior_var`.
#' @return A numeric vector of natural-log Bayes factors. It is `NA` where
#'   `beta` or `se` is missing, `se` is infinite, or both are 0.
#' @references Wakefield J (2009). Bayes factors for genome-wide association
#'   studies: comparison with P-values. *Genetic Epidemiology* 33, 79-86.
#' @family fine-mapping
#' @examples
#' exp(log_abf(beta = c(0.2, 0.15), se = c(0.1, 0.05)))
#'
#' # Mostly small effects, with a few large ones
#' log_abf(0.9, 0.2, prior_var = c(0.04, 1), prior_weights = c(0.9, 0.1))
#' @export
log_abf <- function(beta, se, prior_var = 0.04, prior_weights = NULL) {
  call <- environment()
  labels <- names(beta)
  beta <- as_numbers(beta, "beta", call)
  se <- as_numbers(se, "se", call)
  if (length(se) == 1L) {
    se <- rep(se, length(beta))
  } else if (length(beta) == 1L) {
    beta <- rep(beta, length(se))
  }
  check_that(
    length(se) == length(beta), se,
    paste("of length 1 or the length of `beta`,", format_count(length(beta))),
    "se", call
  )
  log_bf <- log_abf_cpp(
    beta, se, new_mixture_prior(prior_var, prior_weights, call)
  )
  if (is.null(log_bf)) {
    check_estimates(beta, se, call)
  }
  if (length(labels) == length(log_bf)) {
    names(log_bf) <- labels
  }
  log_bf
}

#' @param x A value that should be a numeric vector; all `NA` is accepted.
#' @param arg A string: its name.
#' @return A double vector.
#' @noRd
as_numbers <- function(x, arg, call) {
  is_numeric <- is.numeric(x) || (is.logical(x) && all(is.na(x)))
  check_that(is_numeric && NCOL(x) == 1L, x, "numeric", arg, call)
  as.double(x)
}

#' Stop on estimates that are invalid, as opposed to missing
#'
#' @param beta,se Double vectors of one length.
#' @noRd
check_estimates <- function(beta, se, call) {
  rows <- which(classify_estimates_cpp(beta, se) == 2L)
  check_rows(
    rows[se[rows] < 0], "{.field se} is negative",
    "Check that {.field se} holds standard errors, not effects or z scores.",
    call
  )
  check_rows(
    rows[se[rows] == 0], "{.field se} is 0 but {.field beta} is not",
    paste(
      "If {.field se} was rounded, give more digits, or remove the column so",
      "that it is derived from the p-value."
    ),
    call
  )
  check_rows(
    rows, "{.field beta} or {.field se} is out of range",
    paste(
      "Effects must be finite and at most 1e60, and standard errors from 1e-60",
      "to 1e60. Rescale the trait, or set failed estimates to {.code NA}."
    ),
    call
  )
}
