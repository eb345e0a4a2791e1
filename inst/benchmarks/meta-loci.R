# Simulates one meta-analysed table for each locus, from cohorts that each lack
# some variants.
source("inst/benchmarks/signals-loci.R")

# Cohorts of the `sizes`, drawn with replacement from the rows of `counts`. Each
# has the indicators of 1 and 2 copies, so that a regression needs only sums.
draw_cohorts <- function(counts, sizes) {
  copies <- vapply(sizes, function(size) {
    drop(stats::rmultinom(1L, size, rep(1, nrow(counts))))
  }, double(nrow(counts)))
  population <- list(
    counts = counts, copies = copies, sizes = sizes,
    indicators = list(1 * (counts == 1L), 1 * (counts == 2L))
  )
  population$totals <- sum_by_genotype(population, copies)
  population
}

# The sums of `values` (samples by cohorts) over the samples with 0, 1 and 2
# copies: three matrices of variants by cohorts.
sum_by_genotype <- function(population, values) {
  sums <- lapply(population$indicators, crossprod, values)
  total <- rep(colSums(values), each = ncol(population$counts))
  c(list(total - sums[[1L]] - sums[[2L]]), sums)
}

# The information for a slope, from the `weights` of the three genotypes.
compute_slope_information <- function(weights) {
  first <- weights[[2L]] + 2 * weights[[3L]]
  weights[[2L]] + 4 * weights[[3L]] - first^2 / Reduce(`+`, weights)
}

# Each cohort's linear regressions. `predictor` is a matrix of samples by
# cohorts.
fit_linear_cohorts <- function(population, predictor) {
  copies <- population$copies
  totals <- population$totals
  sums <- copies * predictor + sqrt(copies) * stats::rnorm(length(copies))
  sums <- sums - sweep(copies, 2L, colSums(sums) / population$sizes, "*")
  by_genotype <- sum_by_genotype(population, sums)
  information <- compute_slope_information(totals)
  beta <- (by_genotype[[2L]] + 2 * by_genotype[[3L]]) / information
  squares <- colSums(sums^2 / pmax(copies, 1)) +
    stats::rchisq(ncol(sums), population$sizes - colSums(copies > 0))
  residual <- rep(squares, each = nrow(beta)) - beta^2 * information
  degrees <- rep(population$sizes - 2, each = nrow(beta))
  list(beta = beta, variance = residual / degrees / information)
}

# Each cohort's logistic regressions, by Newton's method on the genotype table.
fit_logistic_cohorts <- function(population, predictor, case_fractions) {
  baseline <- stats::qlogis(case_fractions)
  risk <- stats::plogis(sweep(predictor, 2L, baseline, "+"))
  cases <- risk
  cases[] <- stats::rbinom(length(risk), population$copies, risk)
  by_genotype <- sum_by_genotype(population, cases)
  totals <- population$totals
  beta <- 0 * totals[[1L]]
  intercept <- sweep(beta, 2L, baseline, "+")
  for (iteration in 1:8) {
    risks <- lapply(0:2, function(g) stats::plogis(intercept + g * beta))
    weights <- Map(function(n, p) n * p * (1 - p), totals, risks)
    residuals <- Map(function(y, n, p) y - n * p, by_genotype, totals, risks)
    weight <- Reduce(`+`, weights)
    residual <- Reduce(`+`, residuals)
    center <- (weights[[2L]] + 2 * weights[[3L]]) / weight
    information <- compute_slope_information(weights)
    step <- (residuals[[2L]] + 2 * residuals[[3L]] - center * residual) /
      information
    step <- pmax(pmin(step, 1), -1)
    beta <- beta + step
    intercept <- intercept + residual / weight - center * step
  }
  list(beta = beta, variance = 1 / information, cases = colSums(cases))
}

# One locus: its inverse-variance meta-analysis `data`, and its `causal` rows.
# * `missing_rate`: the probability that a cohort lacks a variant; or one for
#   each cohort; or a function that draws one for each of some variants. A
#   variant that all would lack is in all.
# * `case_fractions`: one for each cohort, or `NULL` for a quantitative trait.
# * `heterogeneity`: the coefficient of variation of an effect over cohorts.
draw_meta_analysis <- function(population, causal_count, missing_rate,
                               case_fractions = NULL, heterogeneity = 0) {
  counts <- population$counts
  sizes <- population$sizes
  repeat {
    causal <- sample.int(ncol(counts), causal_count)
    r <- stats::cor(counts[, causal, drop = FALSE])
    if (all(r[lower.tri(r)]^2 < 0.5)) break
  }
  top <- exp(stats::runif(1L, log(6), log(40)))
  z <- c(top, exp(stats::runif(causal_count - 1L, log(5), log(top))))
  variances <- if (is.null(case_fractions)) 1 else
    case_fractions * (1 - case_fractions)
  dosages <- scale(counts[, causal, drop = FALSE], scale = FALSE)
  effects <- z * sample(c(-1, 1), causal_count, TRUE) /
    sqrt(colMeans(dosages^2) * sum(sizes * variances))
  if (!is.null(case_fractions)) effects <- pmax(pmin(effects, log(4)), -log(4))
  scales <- 1 + heterogeneity * stats::rnorm(causal_count * length(sizes))
  predictor <- dosages %*% (effects * matrix(scales, causal_count))
  fits <- if (is.null(case_fractions)) {
    fit_linear_cohorts(population, predictor)
  } else {
    fit_logistic_cohorts(population, predictor, case_fractions)
  }
  rates <- if (is.function(missing_rate)) missing_rate(ncol(counts)) else
    rep(rep_len(missing_rate, length(sizes)), each = ncol(counts))
  is_reported <- matrix(
    stats::runif(ncol(counts) * length(sizes)) >= rates, ncol(counts)
  )
  is_reported[rowSums(is_reported) == 0L, ] <- TRUE
  list(data = pool_cohorts(population, fits, is_reported), causal = causal)
}

# The columns that METAL would write. `is_reported` is variants by cohorts.
pool_cohorts <- function(population, fits, is_reported) {
  weights <- is_reported / fits$variance
  beta <- rowSums(weights * fits$beta) / rowSums(weights)
  q <- rowSums(weights * (fits$beta - beta)^2)
  degrees <- rowSums(is_reported) - 1
  n <- drop(is_reported %*% population$sizes)
  alleles <- population$totals[[2L]] + 2 * population$totals[[3L]]
  data <- data.frame(
    variant = colnames(population$counts), beta, se = rowSums(weights)^-0.5, n,
    eaf = rowSums(alleles * is_reported) / (2 * n), n_studies = degrees + 1,
    i2 = ifelse(degrees > 0, 100 * pmax(1 - degrees / q, 0), 0),
    p_het = ifelse(
      degrees > 0, stats::pchisq(q, degrees, lower.tail = FALSE), 1
    ),
    row.names = NULL
  )
  if (!is.null(fits$cases)) {
    data$n_cases <- drop(is_reported %*% fits$cases)
    data$n_effective <- drop(
      is_reported %*% (4 * fits$cases * (1 - fits$cases / population$sizes))
    )
  }
  data
}

# Hard calls at frequencies of 2% or more, in windows of `variant_count`.
split_into_windows <- function(counts, variant_count = 300L) {
  counts <- round(counts)
  counts <- counts[, colSums(is.na(counts)) == 0L]
  counts <- counts[, abs(colMeans(counts) / 2 - 0.5) <= 0.48]
  starts <- seq(0L, ncol(counts) - variant_count, by = variant_count)
  lapply(starts, function(start) {
    window <- counts[, start + seq_len(variant_count)]
    dimnames(window) <- list(NULL, paste0("v", seq_len(variant_count)))
    window
  })
}

# The genotypes of susieR's example regions, which are stored centred.
read_susie_windows <- function() {
  examples <- new.env()
  utils::data(
    list = c("N2finemapping", "N3finemapping"), package = "susieR",
    envir = examples
  )
  unlist(recursive = FALSE, lapply(mget(ls(examples), examples), function(x) {
    split_into_windows(sweep(x$X, 2L, apply(x$X, 2L, min)))
  }))
}
