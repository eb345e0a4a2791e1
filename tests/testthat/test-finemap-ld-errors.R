# Errors in z scores and in LD must not make the answer worse than no LD does.
set.seed(1)
cohort_ld <- stats::cor(simulate_linked_genotypes(2000))

test_that("a strong variant is not replaced by the tags that sum to it", {
  withr::local_seed(2)
  n <- 20000
  haplotypes <- matrix(sample(0:3, 2 * n, TRUE, c(0.7, 0.1, 0.1, 0.1)), n)
  tags <- sapply(c(a = 1, b = 2, c = 3), function(k) rowSums(haplotypes == k))
  genotypes <- cbind(causal = rowSums(tags), tags)
  y <- drop(scale(genotypes[, "causal"])) + stats::rnorm(n, 0, 2)
  scores <- data.frame(
    variant = colnames(genotypes), beta = drop(stats::cor(genotypes, y)),
    se = 1 / sqrt(n), n
  )
  fit <- finemap_quietly(scores, ld = stats::cor(genotypes), ld_n = Inf)
  expect_identical(fit$variant[fit$in_set], "causal")
})

test_that("unknown pairs make no spurious signal", {
  withr::local_seed(3)
  data <- simulate_from_ld(cohort_ld, 30, 40)
  lag <- abs(row(cohort_ld) - col(cohort_ld))
  incomplete <- list(
    thresholded = cohort_ld * (cohort_ld^2 >= 0.2),
    windowed = replace(cohort_ld, lag > 5, NA),
    scattered = replace(cohort_ld, lag == 2, NaN)
  )
  for (name in names(incomplete)) {
    fit <- finemap_quietly(data, ld = incomplete[[name]], ld_n = Inf)
    expect_identical(which(fit$in_set), 30L, info = name)
  }
})

test_that("a variant that the LD lacks joins only the signal that it causes", {
  withr::local_seed(4)
  data <- simulate_from_ld(cohort_ld, c(15, 45), c(16, -11))
  for (absent in c(15, 45)) {
    fit <- finemap_quietly(data, ld = cohort_ld[-absent, -absent], ld_n = Inf)
    expect_setequal(fit$signal[c(15, 45)], 1:2)
  }
})

test_that("joint effects equal those of the multiple regression", {
  withr::local_seed(5)
  genotypes <- simulate_linked_genotypes(1500)
  y <- drop(genotypes[, c(20, 32)] %*% c(0.8, -0.6)) + stats::rnorm(1500)
  data <- compute_marginal_statistics(genotypes, y)
  data$n <- 1500
  fit <- finemap_quietly(data, ld = stats::cor(genotypes), ld_n = Inf)
  actual <- suppress_output(summary(fit))
  expect_identical(nrow(actual), 2L)
  expected <- stats::coef(summary(stats::lm(y ~ genotypes[, actual$lead])))
  expect_near(actual$joint_beta, unname(expected[-1, 1]), 1e-6)
  expect_near(actual$joint_se, unname(expected[-1, 2]), 1e-6)
})
