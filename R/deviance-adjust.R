# Adjustments of the baseline that prevent false associations: further terms of
# an exposure, and a correction for the missing calls of a collapsed set.
# inst/benchmarks/interactions.R measures both.

#' Scan all variants, with the adjustments that their tests need
#'
#' @inheritParams scan_variants
#' @return A list from `scan_variants()`.
#' @noRd
scan_with_adjustments <- function(design, source, run, checkpoint, call) {
  losses <- source$losses
  source$losses <- NULL
  scanned <- scan_variants(design, source, run, checkpoint, call)
  if (!is.null(losses)) {
    scanned <- rescan_biased_sets(scanned, design, source, losses, run, call)
  }
  if (length(c(design$metadata$splines, design$metadata$products)) > 0L) {
    # `p_lrt` is the test of the formula as the user wrote it.
    is_kept <- !grepl("^\\.(spline|product)\\(", colnames(design$covariates))
    design$covariates <- design$covariates[, is_kept, drop = FALSE]
    design$prior <- design$prior[, is_kept, drop = FALSE]
    design$terms$is_calibrated <- FALSE
    run[c("chains", "length", "random_walk_only")] <- list(0L, 0L, FALSE)
    directory <- if (!is.null(checkpoint)) file.path(checkpoint, "linear")
    scanned$rows$p_lrt <-
      scan_variants(design, source, run, directory, call)$rows$p_lrt
  }
  scanned
}

#' @param design A list from `build_design()`.
#' @param covariates A numeric matrix of its samples.
#' @param rows An index of the samples to use.
#' @return A list of the `residuals` (outcome minus mean) and the `weights`.
#' @noRd
fit_baseline <- function(design, covariates = design$covariates, rows = TRUE) {
  covariates <- covariates[rows, , drop = FALSE]
  outcome <- design$outcome[rows]
  offset <- design$offset[rows]
  if (design$family == "gaussian") {
    residuals <- drop(compute_residuals(covariates, outcome - offset))
    return(list(residuals = residuals, weights = rep(1, length(outcome))))
  }
  risks <- fit_risks_cpp(list(
    family = design$family, covariates = covariates, offset = offset,
    is_case = design$is_case[rows],
    prior = matrix(c(0, Inf), 2L, ncol(covariates) + 1L)[, -1L, drop = FALSE]
  ))
  list(residuals = outcome - risks, weights = risks * (1 - risks))
}

#' @param covariates A numeric matrix.
#' @param columns A numeric vector or matrix of the same samples.
#' @return A matrix: the least-squares residuals of each of `columns`.
#' @noRd
compute_residuals <- function(covariates, columns) {
  reduced <- reduce_rows(cbind(covariates, columns))
  is_covariate <- seq_len(ncol(reduced)) <= ncol(covariates)
  coefficients <- qr.coef(
    qr(reduced[, is_covariate, drop = FALSE], tol = 1e-9),
    reduced[, !is_covariate, drop = FALSE]
  )
  columns - covariates %*% replace(coefficients, is.na(coefficients), 0)
}
