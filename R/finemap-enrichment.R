# Estimates log enrichments. `x` is a matrix of the signals' candidates by
# annotations, and `likelihood(x, b)` gives the result of
# compute_enrichment_likelihood_cpp() at the log enrichments `b`.

# The penalty under which an enrichment is reported: a prior variance of 10.
min_penalty <- 0.1

# Over this change in a log enrichment, the likelihood is nearly quadratic.
max_quadratic_step <- 0.15

#' Maximise the penalised likelihood by Newton's method
#'
#' @param penalty A positive number, one for each enrichment, or `NULL` to
#'   estimate one for all.
#' @param from `NULL`, or an earlier result. The search then starts there, and
#'   ends as soon as a step is short enough for the quadratic to hold.
#' @return A list of the `estimate`, its `covariance` and the `penalty`; of the
#'   last `point` at which the likelihood was evaluated, and its value `at` that
#'   point; and of the `gain` over the first.
#' @noRd
maximise_enrichment <- function(x, likelihood, penalty, call, from = NULL) {
  b <- from$point %||% double(ncol(x))
  evaluation <- from$at %||% likelihood(x, b)
  start <- evaluation$value
  step_tolerance <- if (is.null(from)) 0 else max_quadratic_step
  ridge <- penalty %||% 1
  for (iteration in 1:200) {
    gradient <- rowSums(evaluation$scores)
    curvature <- eigen(evaluation$information, symmetric = TRUE)
    eigenvectors <- curvature$vectors
    # Away from the maximum the likelihood can be convex.
    values <- abs(curvature$values)
    if (is.null(penalty) && iteration %in% 2:20) {
      target <- values * crossprod(eigenvectors, b) + crossprod(
        eigenvectors, gradient
      )
      ridge <- estimate_penalty(values, drop(target))
    }
    covariance <- compute_penalised_covariance(eigenvectors, values, ridge)
    slope <- gradient - ridge * b
    step <- drop(covariance %*% slope)
    if (sum(step * slope) < 1e-8 || all(abs(step) < step_tolerance)) {
      return(list(
        estimate = b + step, covariance = covariance, penalty = ridge,
        point = b, at = evaluation, gain = evaluation$value - start
      ))
    }
    step <- step / max(1, abs(step) / 2)
    for (halving in 1:30) {
      trial <- likelihood(x, b + step)
      cost <- sum(ridge * ((b + step)^2 - b^2)) / 2
      tolerance <- 1e-13 * abs(evaluation$value)
      if (trial$value - evaluation$value >= cost - tolerance) break
      step <- step / 2
    }
    b <- b + step
    evaluation <- trial
  }
  abort_input(
    c(
      "The enrichments had not converged after 200 iterations.",
      i = "Use fewer annotations, or a larger {.arg penalty}."
    ),
    call = call
  )
}

#' @param eigenvectors,values The eigenvectors and eigenvalues of the
#'   information.
#' @param ridge A penalty, or one for each enrichment.
#' @noRd
compute_penalised_covariance <- function(eigenvectors, values, ridge) {
  if (length(ridge) == 1L) {
    return(eigenvectors %*% (t(eigenvectors) / (values + ridge)))
  }
  chol2inv(chol(eigenvectors %*% (t(eigenvectors) * values) + diag(ridge)))
}

#' The ridge that maximises the marginal likelihood of a quadratic
#'
#' @param values,target Numeric vectors: along each principal direction, the log
#'   likelihood is `target * b - values * b^2 / 2`.
#' @noRd
estimate_penalty <- function(values, target) {
  ridge <- rep(penalty_grid, each = length(values))
  evidence <- target^2 / (values + ridge) - log1p(values / ridge)
  penalty_grid[[which.max(colSums(matrix(evidence, length(values))))]]
}

penalty_grid <- 10^seq(-1, 4, by = 0.05)

#' Estimate each enrichment with almost no penalty on itself
#'
#' The others are refitted first, with the penalties k. Those that are two
#' standard errors from 0 get `min_penalty`, or an annotation that overlaps
#' them would be credited with what they lose. The rest get at most 2.
#'
#' From that maximum b, with covariance S, the others follow the jth along
#' b + t d, where d = S[, j] / S[j, j]. The function of t that is maximised is
#'   loglik(b + t d) - sum(K (b + t d)^2) / 2,
#' where K is k but for K[j] = `min_penalty`. Its quadratic approximation has
#' the precision 1 / S[j, j] - (k[j] - K[j]) and the slope (k[j] - K[j]) b[j].
#'
#' @param fit The result of `maximise_enrichment()`.
#' @return A list of each enrichment's `estimate` and `variance`.
#' @noRd
estimate_unshrunk_enrichments <- function(x, likelihood, fit, call) {
  k <- rep(if (ncol(x) == 1L) min_penalty else min(fit$penalty, 2), ncol(x))
  fit <- maximise_enrichment(x, likelihood, k, call, fit)
  k[fit$estimate^2 > 4 * diag(fit$covariance)] <- min_penalty
  if (any(k != fit$penalty)) {
    fit <- maximise_enrichment(x, likelihood, k, call, fit)
  }
  b <- fit$estimate
  removed_penalty <- k - min_penalty
  precision <- pmax(1 / diag(fit$covariance) - removed_penalty, min_penalty)
  shift <- removed_penalty * b / precision
  refit_indices <- which(abs(shift) > max_quadratic_step)
  offset <- if (length(refit_indices) > 0L) x %*% b
  for (j in refit_indices) {
    d <- fit$covariance[, j] / fit$covariance[j, j]
    ridge <- replace(k, j, min_penalty)
    path <- cbind(offset, x %*% d)
    t <- max(-1, min(1, shift[[j]]))
    for (iteration in 1:20) {
      evaluation <- likelihood(path, c(1, t))
      precision[[j]] <- max(evaluation$information[2L, 2L], 0) +
        sum(ridge * d^2)
      slope <- sum(evaluation$scores[2L, ]) - sum(ridge * d * (b + t * d))
      step <- slope / precision[[j]]
      # A decreasing step limit prevents oscillation around the maximum.
      t <- t + sign(step) * min(abs(step), 2 / iteration)
      if (abs(step) < max_quadratic_step) break
    }
    shift[[j]] <- t
  }
  list(estimate = b + shift, variance = 1 / precision)
}
