scan_trait <- function(samples, genotypes, ...) {
  suppress_output(compare_deviance(
    y ~ ., samples,
    genotypes = genotypes, family = "gaussian", draws = 0, ...
  ))
}

simulate_carriers <- function(sample_count, carrier_count, variant_count) {
  skip_if_not_installed("Matrix")
  Matrix::sparseMatrix(
    c(replicate(variant_count, sample.int(sample_count, carrier_count))),
    rep(seq_len(variant_count), each = carrier_count),
    x = 1, dims = c(sample_count, variant_count)
  )
}

test_that("rare null variants are calibrated for skewed and tied traits", {
  withr::local_seed(1)
  genotypes <- simulate_carriers(1000, 3, 6000)
  age <- stats::rnorm(1000)
  traits <- list(
    exp(age + stats::rnorm(1000)), stats::rpois(1000, exp(age - 2)),
    stats::rbinom(1000, 1, 0.1) * stats::rexp(1000)
  )
  for (y in traits) {
    scan <- scan_trait(data.frame(y, age), genotypes)
    expect_lt(mean(scan$p_value <= 0.01), 0.015)
    expect_gt(mean(scan$p_value <= 0.05), 0.02)
    expect_near(mean(exp(scan$log_bf)), 1, 0.3)
    expect_gt(mean(scan$conf_low < 0 & scan$conf_high > 0), 0.93)
  }
})

test_that("a tied trait's p-value is near the exact one", {
  y <- rep(1:0, c(100, 1900))
  genotypes <- sapply(3:8, function(count) {
    tabulate(c(seq_len(count), 100 + seq_len(20 - count)), 2000)
  })
  exact <- stats::phyper(3:8 - 1, 100, 1900, 20, lower.tail = FALSE)
  scan <- scan_trait(data.frame(y), genotypes)
  expect_near(log(scan$p_value / exact), 0, log(2))
})

test_that("a minority with a larger variance does not inflate the tests", {
  withr::local_seed(2)
  minority <- rep(1:0, c(150, 650))
  samples <- data.frame(y = stats::rnorm(800, 0, 1 + 2 * minority), minority)
  genotypes <- matrix(stats::rbinom(800 * 2000, 2, 0.02 + 0.3 * minority), 800)
  scan <- scan_trait(samples, genotypes)
  expect_near(mean(scan$p_value <= 0.05), 0.05, 0.015)
  expect_gt(mean(scan$conf_low < 0 & scan$conf_high > 0), 0.93)
})

test_that("a normal trait keeps the estimates and evidence of lm()", {
  withr::local_seed(3)
  genotypes <- matrix(stats::rbinom(2000 * 4, 2, c(0.02, 0.3)), 2000, 4, TRUE)
  genotypes[1:200, 2] <- NA
  samples <- data.frame(sex = 0:1, age = stats::rnorm(2000))
  samples$y <- stats::rnorm(2000, 180 * samples$sex + 6 * genotypes[, 4], 30)
  actual <- scan_trait(samples, genotypes)
  expected <- scan_trait(samples, genotypes, normalise = FALSE)
  expect_equal(actual$estimate, expected$estimate)
  expect_near(
    stats::qnorm(actual$p_value / 2), stats::qnorm(expected$p_value / 2), 0.1
  )
  expect_near(actual$std_error / expected$std_error, 1, 0.15)
  expect_near((actual$effect_mean - expected$effect_mean) / actual$se, 0, 0.05)
})

test_that("results depend on neither the row order nor the trait's units", {
  withr::local_seed(4)
  samples <- data.frame(group = rep(0:2, 300), age = sample(50, 900, TRUE))
  genotypes <- matrix(stats::rbinom(900 * 50, 2, 0.01), 900)
  rows <- sample.int(900)
  columns <- c("p_value", "log_bf", "median")
  for (y in list(stats::rpois(900, 0.2 + samples$group), stats::rt(900, 3))) {
    samples$y <- y
    expect_same_rows(
      scan_trait(transform(samples, y = 7 - 3 * y)[rows, ], genotypes[rows, ]),
      scan_trait(samples, genotypes), columns
    )
  }
})

test_that("a variance that differs too little to detect is still modelled", {
  withr::local_seed(5)
  minority <- rep(1:0, c(100, 900))
  samples <- data.frame(matrix(stats::rnorm(20000), 1000), minority)
  scores <- function(count) sample(stats::qnorm(stats::ppoints(count)))
  samples$y <- c(1.25 * scores(100), scores(900))
  genotypes <- simulate_carriers(100, 15, 4000)
  genotypes <- rbind(genotypes, Matrix::Matrix(0, 900, 4000))
  expect_lt(mean(scan_trait(samples, genotypes)$p_value <= 0.05), 0.065)
})

test_that("no singleton has more evidence than its rank can give", {
  withr::local_seed(6)
  samples <- data.frame(group = rep(1:0, c(200, 800)), age = stats::rnorm(1000))
  for (fraction in c(0.01, 0.03, 0.9)) {
    is_positive <- stats::runif(1000) < ifelse(samples$group, fraction, 0.5)
    samples$y <- is_positive * stats::rexp(1000)
    expect_gt(min(scan_trait(samples, diag(1000))$p_value), 1e-4)
  }
  # The other outliers have no call.
  y <- c(1:5, numeric(995))
  genotypes <- cbind(c(NA, NA, NA, NA, 1, numeric(995)))
  expect_gt(scan_trait(data.frame(y), genotypes)$p_value, 1e-4)
})

test_that("a rounded trait with a skewed covariate keeps the power of lm()", {
  withr::local_seed(7)
  samples <- data.frame(x = stats::rlnorm(1000))
  genotypes <- cbind(stats::rbinom(1000, 2, 0.3))
  samples$y <- round(stats::rnorm(1000, 30 * samples$x + 3 * genotypes, 10))
  expect_near(
    scan_trait(samples, genotypes)$log_bf,
    scan_trait(samples, genotypes, normalise = FALSE)$log_bf, 1
  )
})

test_that("compare_models() normalises a trait as a scan does", {
  withr::local_seed(8)
  samples <- data.frame(y = c(1000, stats::rlnorm(499)), x = stats::rnorm(500))
  samples$g <- c(1, numeric(499))
  samples$site <- c("a", rep_len(c("b", "c"), 499))
  compare <- function(formula, ...) {
    compare_models(y ~ x, formula, samples, 0, family = "gaussian", ...)
  }
  expect_same_rows(
    compare(y ~ x + g), scan_trait(samples[c("y", "x")], samples["g"]),
    c("p_value", "log_bf", "estimate", "std_error")
  )
  expect_lt(compare(y ~ x + g, normalise = FALSE)$p_value, 1e-100)
  expect_gt(compare(y ~ x + g)$p_value, 1e-4)
  expect_gt(compare(y ~ x + site)$p_value, 1e-4)
})

test_that("a large effect of a correlated column keeps the error of lm()", {
  withr::local_seed(9)
  samples <- data.frame(x = stats::rnorm(2000))
  samples$z <- 2000 + samples$x + stats::rnorm(2000, 0, 0.5)
  samples$y <- 5 * samples$z + stats::rnorm(2000)
  row <- compare_models(y ~ x, y ~ x + z, samples, 0, family = "gaussian")
  expected <- stats::coef(summary(stats::lm(y ~ x + z, samples)))["z", ]
  expect_equal(row$estimate, expected[["Estimate"]])
  expect_near(row$std_error / expected[["Std. Error"]], 1, 0.1)
})
