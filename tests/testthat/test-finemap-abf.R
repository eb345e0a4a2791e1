test_that("the worked example's Bayes factors are reproduced", {
  bf <- with(make_four_variants(), exp(log_abf(beta, se)))
  expect_near(bf, c(2.2151, 16.7548, 1.8, 0.57151), 5e-5)
  expect_near(sum(bf), 21.3414, 5e-5)
  expect_near(sum(bf[1:2]), 18.9699, 5e-5)
  weights <- bf * c(0.4, 0.3, 0.2, 0.1)
  expect_near(weights, c(0.886, 5.0265, 0.36, 0.05715), 5e-5)
  expect_near(sum(weights), 6.3296, 5e-5)
  r <- c(0.8, 0.9411765, 0.9174312, 0.862069)
  expect_near(bf, sqrt(1 - r) * exp(c(2, 3, -2, 1)^2 * r / 2), 1e-5)
})

test_that("log_abf() is a ratio of normal densities at every scale", {
  set.seed(1)
  se <- 10^stats::runif(20001, -12, 6)
  beta <- se * stats::rnorm(20001, 0, 30)
  for (prior_var in c(1e-8, 0.04, 1e5)) {
    expect_near(
      log_abf(beta, se, prior_var), compute_density_log_bf(beta, se, prior_var),
      1e-10
    )
  }
  expect_equal(log_abf(1e60, 1e-60, 1e120), 5e239)
})

test_that("several variances are mixed on the Bayes factor's scale", {
  parts <- compute_density_log_bf(3, 0.05, c(0.01, 0.04, 1))
  expect_equal(log_abf(3, 0.05, c(0.01, 0.04, 1)), log_sum_exp(parts) - log(3))
  parts <- compute_density_log_bf(0.3, 0.1, c(0.01, 1))
  expect_equal(
    log_abf(0.3, 0.1, c(5, 0.01, 1), prior_weights = c(0, 9, 1)),
    log(sum(exp(parts) * c(0.9, 0.1)))
  )
})

test_that("missing estimates give NA, and names and scalars carry over", {
  expect_identical(
    log_abf(c(NA, 1, 0, 1, NaN), c(1, NA, 0, Inf, 1)), rep(NA_real_, 5)
  )
  expect_named(log_abf(c(a = 1, b = 2), 1L), c("a", "b"))
  expect_equal(log_abf(1, 1:2), compute_density_log_bf(1, 1:2))
  expect_identical(log_abf(double(), double()), double())
})

test_that("wrong estimates and priors are errors", {
  expect_input_error(log_abf(1:3, c(1, -1, -2)), "se.* negative in rows 2, 3")
  expect_input_error(log_abf(1:2, c(1, 0)), "is 0 but.*row 2")
  expect_input_error(log_abf(Inf, 1), "out of range")
  expect_input_error(log_abf(1:4, 1:2), "length")
  expect_input_error(log_abf("1", 1), "numeric")
  expect_input_error(log_abf(factor(1), 1), "numeric")
  for (bad in list(0, -1, NA_real_, Inf, double(), "auto")) {
    expect_input_error(log_abf(1, 1, bad), "prior_var")
  }
  expect_input_error(log_abf(1, 1, 1:2, prior_weights = 1), "prior_weights")
  expect_input_error(log_abf(1, 1, 1:2, c(0, 0)), "prior_weights")
})
