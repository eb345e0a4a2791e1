# Loci of 60 variants with autoregressive LD, in which "v30" is causal with a z
# score of 14. Each cohort lacks each variant with probability `missing_rate`.
simulate_meta_analysis <- function(locus_count, missing_rate,
                                   information = rep(1e4, 5), n = information) {
  ld <- 0.97^abs(outer(1:60, 1:60, "-"))
  dimnames(ld) <- rep(list(paste0("v", 1:60)), 2)
  root <- chol(ld)
  data <- do.call(rbind, lapply(seq_len(locus_count), function(locus) {
    noise <- crossprod(root, matrix(stats::rnorm(60 * length(n)), 60))
    beta <- 14 * ld[, 30] / sqrt(sum(information)) +
      sweep(noise, 2, sqrt(information), "/")
    is_reported <- array(stats::runif(length(beta)) > missing_rate, dim(beta))
    is_reported[rowSums(is_reported) == 0, ] <- TRUE
    total <- drop(is_reported %*% information)
    data.frame(
      locus, variant = rownames(ld), se = total^-0.5,
      beta = drop((beta * is_reported) %*% information) / total,
      n = drop(is_reported %*% n), n_studies = rowSums(is_reported)
    )
  }))
  list(data = data, ld = ld)
}

compute_coverage <- function(fit) mean(fit$in_set[fit$variant == "v30"])

test_that("sets cover the causal variant when cohorts lack variants", {
  withr::local_seed(1)
  study <- simulate_meta_analysis(100, 0.3)
  expect_lt(compute_coverage(finemap(study$data, robust = FALSE)), 0.8)
  for (ld in list(NULL, study$ld)) {
    fit <- suppress_output(finemap(study$data, ld = ld))
    expect_gte(compute_coverage(fit), 0.93)
    expect_lt(mean(summary(fit)$set_size), if (is.null(ld)) 10 else 5)
    expect_lt(mean(nzchar(summary(fit)$flags)), 0.15)
  }
})

test_that("equal estimates are in the set whatever their sample sizes", {
  n <- c(50000, 25000, rep(50000, 19), 2000)
  data <- data.frame(
    variant = 1:22, beta = c(0.09, 0.09, rep(0.001, 20)), se = 1 / sqrt(n), n
  )
  fit <- finemap(data, 0.04)
  expect_identical(which(fit$in_set), 1:2)
  expect_equal(fit$log_bf, log_abf(data$beta, data$se))
  expect_equal(fit$pip, proportions(exp(fit$adjusted_log_bf)))
  expect_equal(sum(exp(fit$adjusted_log_bf)), sum(exp(fit$log_bf)))
  expect_equal(finemap(data[22:1, ], 0.04)$pip, rev(fit$pip))
})

test_that("equal or unknown sizes, or robust = FALSE, give the plain formula", {
  withr::local_seed(2)
  data <- simulate_meta_analysis(2, 0.3)$data
  data$n_studies <- NULL
  expected <- finemap(data[names(data) != "n"])
  expect_false("adjusted_log_bf" %in% names(expected))
  expect_identical(finemap(data, robust = FALSE)$pip, expected$pip)
  expect_identical(finemap(transform(data, n = 5e4))$pip, expected$pip)
  data$n[1:60] <- c(NA, 5e4)
  fit <- finemap(data)
  expect_identical(fit$pip[1:60], expected$pip[1:60])
  expect_false("adjusted_log_bf" %in% names(finemap(fit, robust = FALSE)))
})

test_that("PIPs are continuous in the sample sizes", {
  withr::local_seed(3)
  study <- simulate_meta_analysis(10, 0)
  missing <- stats::runif(nrow(study$data))
  for (ld in list(NULL, study$ld)) {
    compute_pips <- function(rate) {
      data <- transform(study$data, n = n * (1 - rate * missing))
      suppress_output(finemap(data, ld = ld, prior_var = c(0.001, 0.04)))$pip
    }
    expected <- compute_pips(0)
    expect_near(compute_pips(1e-7), expected, 1e-4)
    expect_near(compute_pips(1e-4), expected, 0.02)
  }
})

test_that("the effective size comes from the best column that varies", {
  withr::local_seed(4)
  cases <- c(2000, 5000, 5000, 5000)
  n <- c(2e5, 1e4, 1e4, 1e4)
  data <- simulate_meta_analysis(60, 0.2, cases * (1 - cases / n), n)$data
  effective <- finemap(transform(data, n_effective = 4 / se^2))
  expect_gte(compute_coverage(effective), 0.93)
  expect_gte(compute_coverage(finemap(data)), 0.85)
  # Standard errors and frequencies correct a total n, or a count of studies.
  data$eaf <- 0.3
  expect_gte(compute_coverage(finemap(data)), 0.93)
  expect_gte(compute_coverage(finemap(data[names(data) != "n"])), 0.93)

  data <- data[1:60, c("variant", "beta", "se")]
  size <- 1 / data$se^2
  for (columns in list(
    list(n_cases = 2 * size, n_controls = 2 * size, n_effective = 1e4),
    list(n_cases = 2 * size, n = 4 * size),
    list(n = 4 * size, case_fraction = 0.5)
  )) {
    expect_equal(finemap(cbind(data, columns))$pip, effective$pip[1:60])
  }
})

test_that("a count of studies alone flags a set and does not adjust it", {
  data <- data.frame(
    variant = 1:3, beta = c(0.2, 0.2, 0), se = c(0.02, 0.024, 0.02)
  )
  fit <- finemap(cbind(data, direction = c("+++", "+?+", "+-+")))
  expect_identical(fit$pip, finemap(data)$pip)
  expect_identical(glance(fit)$flags, "uneven_sample_size")
})

test_that("later analyses use the adjusted Bayes factors", {
  withr::local_seed(5)
  data <- simulate_meta_analysis(20, 0.3)$data
  fit <- finemap(data, 0.04)
  given <- finemap(
    data.frame(data[c("locus", "variant")], log_bf = fit$adjusted_log_bf)
  )
  expect_equal(given$pip, fit$pip)
  other <- finemap(simulate_meta_analysis(20, 0)$data)
  colocalise_with <- function(x) suppress_output(colocalise(x, other))$h4
  expect_equal(colocalise_with(fit), colocalise_with(given))
  fit$coding <- given$coding <- data$variant %in% c("v30", "v10")
  expect_equal(
    learn_priors(fit, "coding")$prior, learn_priors(given, "coding")$prior
  )
  for (x in list(fit, finemap(data, 0.04, robust = FALSE))) {
    expect_equal(prior_sensitivity(x, 0.04)$pip, credible_set(x)$pip)
  }
  fit$adjusted_log_bf <- NULL
  expect_error(colocalise_with(fit), "adjusted_log_bf")
})

test_that("extreme sizes and estimates give finite PIPs", {
  data <- data.frame(
    variant = 1:5, beta = c(1e50, 1e49, 0, 1, NA), se = c(1e-50, 1, 1, 1e50, 1),
    n = c(1e300, 1e-300, 5, 1, 7)
  )
  expect_equal(suppress_output(finemap(data, 0.04))$pip, c(1, 0, 0, 0, NA))
})

test_that("a lead with strong heterogeneity is flagged", {
  data <- data.frame(variant = 1:2, beta = c(0.4, 0.2), se = 0.05)
  get_flags <- function(...) glance(finemap(cbind(data, ...)))$flags
  expect_identical(get_flags(p_het = c(4e-13, 0.8)), "heterogeneity")
  expect_identical(get_flags(p_het = c(0.02, 1e-9), i2 = 80), "")
  expect_identical(get_flags(i2 = c(90, 0)), "heterogeneity")
  # Q is 5 on 1 degree of freedom, and 45 on 9.
  expect_identical(get_flags(i2 = 80, n_studies = 2), "")
  expect_identical(get_flags(i2 = 80, n_studies = 10), "heterogeneity")
  expect_identical(get_flags(p_het = NA_real_, i2 = NA_real_), "")
})

test_that("a real lead that the largest sample favours is not certain", {
  file <- get_public_file("sumstats", "gbmi_copd_slalom.txt")
  fit <- suppress_output(finemap(utils::read.delim(file)))
  expect_lt(fit$pip[fit$variant %in% "rs2099684"], 0.5)
  expect_lt(sum(fit$in_set), 40)
  expect_match(glance(fit)$flags, "heterogeneity")
})

test_that("missing samples that only the standard errors show are flagged", {
  data <- data.frame(
    variant = 1:3, beta = c(0.1, 0.1, 0), se = c(0.01, 0.014, 0.01), n = 1e4
  )
  get_flags <- function(eaf) glance(finemap(cbind(data, eaf)))$flags
  expect_identical(get_flags(c(0.3, 0.7, 0.3)), "uneven_sample_size")
  expect_identical(get_flags(c(0.3, 0.12, 0.3)), "")
})
