# Adds the terms of an exposure that the baseline lacks: a spline, and its
# products with other covariates.

# Terms are added while their score test is below this.
max_added_p_value <- 0.01
max_product_count <- 20L
# Each count of intervals divides the next, so the splines are nested.
spline_interval_counts <- c(4L, 8L, 16L)

#' Select the calibrated tests, and complete each exposure's terms
#'
#' If a variant correlates with an exposure, their product correlates with the
#' exposure's square. An omitted curve would then appear as an interaction. So
#' would an omitted product of the exposure with a covariate that the variant
#' correlates with, such as ancestry (Keller 2014).
#'
#' @param design A list from `build_scan_design()`, with `terms`.
#' @return The design. `metadata$splines` names the exposures with a spline,
#'   and `metadata$products` the added products.
#' @noRd
calibrate_terms <- function(design) {
  design$terms$is_calibrated <- TRUE
  covariates <- design$covariates
  exposures <- list_exposures(design)
  for (name in names(exposures)) {
    spline <- select_spline(design, exposures[[name]])
    if (ncol(spline) == 0L) next
    colnames(spline) <- sprintf(".spline(%s)%d", name, seq_len(ncol(spline)))
    design$covariates <- cbind(design$covariates, spline)
    design$metadata$splines <- c(design$metadata$splines, name)
  }
  products <- select_products(design, exposures, covariates)
  if (ncol(products) > 0L) {
    design$metadata$products <- colnames(products)
    colnames(products) <- sprintf(".product(%s)", colnames(products))
    design$covariates <- cbind(design$covariates, products)
  }
  design
}

#' @return A named list of what multiplies the dosage in each added column, if
#'   it varies and is linear in the baseline's covariates.
#' @noRd
list_exposures <- function(design) {
  terms <- design$terms
  added <- utils::tail(seq_along(terms$names), terms$added)
  slopes <- lapply(added, function(j) {
    first <- terms$at_dosage[[2L]][j, ] - terms$at_dosage[[1L]][j, ]
    if (any(first != 0)) first else terms$at_dosage[[3L]][j, ]
  })
  names(slopes) <- gsub(
    ":[^:]*\\.genotype[^:]*|^[^:]*\\.genotype[^:]*:", "", terms$names[added]
  )
  slopes <- slopes[!duplicated(slopes)]
  Filter(function(slope) {
    any(slope != slope[[1L]]) &&
      sum(compute_residuals(design$covariates, slope)^2) <
        1e-10 * sum(slope^2)
  }, slopes)
}

#' @param exposure A numeric vector.
#' @return A matrix: the columns that the selected spline adds to the baseline.
#' @noRd
select_spline <- function(design, exposure) {
  selected <- design$covariates[, 0L, drop = FALSE]
  if (vctrs::vec_unique_count(exposure) <= 2L) {
    return(selected)
  }
  square <- as.matrix((exposure - mean(exposure))^2)
  for (count in spline_interval_counts) {
    if (length(exposure) < ncol(design$covariates) + 10L * count) break
    covariates <- cbind(design$covariates, selected)
    spline <- build_spline(exposure, count)
    fit <- fit_baseline(design, covariates)
    # The square is the most powerful test of a simple curve.
    candidates <- c(list(spline), if (ncol(selected) == 0L) list(square))
    p_values <- vapply(candidates, test_robust_score, 0, covariates, fit)
    if (min(p_values) >= max_added_p_value) break
    selected <- find_independent_columns(design$covariates, spline)
  }
  selected
}

#' @param interval_count A whole number: the intervals between the knots.
#' @return The basis of a natural cubic spline, with knots at quantiles.
#' @noRd
build_spline <- function(exposure, interval_count) {
  values <- sort(unique(exposure))
  get_quantiles <- function(x) {
    stats::quantile(x, 0:interval_count / interval_count, names = FALSE,
                    type = 1L)
  }
  knots <- unique(get_quantiles(exposure))
  # With many ties, the quantiles of the distinct values add further knots.
  if (length(knots) <= interval_count) {
    knots <- sort(unique(c(knots, get_quantiles(values))))
  }
  splines::ns(
    exposure, knots = knots[-c(1L, length(knots))],
    Boundary.knots = range(knots)
  )
}

#' The score test of added columns, with a sandwich variance
#'
#' @param columns,covariates Numeric matrices.
#' @param fit A list from `fit_baseline()` for those covariates.
#' @return A p-value.
#' @noRd
test_robust_score <- function(columns, covariates, fit) {
  columns <- find_independent_columns(covariates, columns)
  if (ncol(columns) == 0L) {
    return(1)
  }
  # For the samples' scores S, the statistic 1'S (S'S)^-1 S'1 is the explained
  # sum of squares of a regression of 1 on S.
  scores <- compute_sample_scores(columns, covariates, fit)
  ones <- rep(1, nrow(scores))
  statistic <- nrow(scores) - sum(compute_residuals(scores, ones)^2)
  stats::pchisq(statistic, ncol(columns), lower.tail = FALSE)
}

#' @inheritParams test_robust_score
#' @return A matrix: each sample's contribution to each column's score, given
#'   the covariates. It is 0 for an aliased column.
#' @noRd
compute_sample_scores <- function(columns, covariates, fit) {
  root <- sqrt(pmax(fit$weights, 1e-12))
  weighted <- columns * root
  adjusted <- compute_residuals(covariates * root, weighted)
  adjusted[, colSums(adjusted^2) <= 1e-14 * colSums(weighted^2)] <- 0
  adjusted * (fit$residuals / root)
}

#' Select products of exposures with covariates, the most significant first
#'
#' @param exposures A list from `list_exposures()`.
#' @param covariates The baseline's matrix, without splines.
#' @return A matrix of the selected products, with names.
#' @noRd
select_products <- function(design, exposures, covariates) {
  selected <- covariates[, 0L, drop = FALSE]
  count <- length(exposures) * ncol(covariates)
  if (count == 0L || count > max_coefficients ||
        as.double(count) * nrow(covariates) > max_design_cells / 4) {
    return(selected)
  }
  candidates <- do.call(cbind, lapply(exposures, `*`, covariates))
  colnames(candidates) <- paste0(
    rep(names(exposures), each = ncol(covariates)), ":", colnames(covariates)
  )
  # An exposure's square is tested as a spline.
  candidates <- candidates[
    , rep(names(exposures), each = ncol(covariates)) != colnames(covariates),
    drop = FALSE
  ]
  while (ncol(selected) < min(max_product_count, ncol(candidates))) {
    baseline <- cbind(design$covariates, selected)
    scores <- compute_sample_scores(
      candidates, baseline, fit_baseline(design, baseline)
    )
    statistics <- colSums(scores)^2 / colSums(scores^2)
    best <- which.max(statistics)
    p_value <- stats::pchisq(statistics[best], 1, lower.tail = FALSE)
    if (!isTRUE(p_value * sum(!is.na(statistics)) < max_added_p_value)) break
    selected <- cbind(selected, candidates[, best, drop = FALSE])
  }
  selected
}
