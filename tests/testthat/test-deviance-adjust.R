scan_quietly <- function(formula, data, genotypes, ...) {
  suppressMessages(
    compare_deviance(formula, data, genotypes = genotypes, draws = 0, ...)
  )
}

simulate_counts <- function(sample_count, variant_count, maf) {
  matrix(stats::rbinom(sample_count * variant_count, 2, maf), sample_count)
}

test_that("one case among 20 carriers cannot give a small p-value", {
  samples <- data.frame(
    y = rep(1:0, c(100, 1900)),
    dose = stats::qnorm(c(stats::ppoints(100), stats::ppoints(1900)))
  )
  cases <- 5 * (1:20) - 2
  controls <- 100 + 19 * (cases - 1) + 10
  genotypes <- vapply(1:20, function(k) {
    replace(numeric(2000), c(cases[k], controls[-k]), 1)
  }, numeric(2000))
  result <- scan_quietly(
    y ~ dose + .genotype, samples, genotypes, terms = ~ .genotype:dose
  )
  # Each carrier is equally likely to be the case.
  expect_gt(min(result$p_value), 1 / 40)
  expect_lt(min(result$p_lrt), 0.01)
})

test_that("unequal variances give the test of weighted least squares", {
  withr::local_seed(1)
  samples <- data.frame(exposed = rep(1:0, c(200, 800)))
  samples$y <- stats::rnorm(1000, 0, 3 + 6 * samples$exposed)
  genotypes <- simulate_counts(1000, 1000, 0.3)
  run <- function(...) {
    scan_quietly(
      y ~ exposed + .genotype, samples, genotypes,
      terms = ~ .genotype:exposed, family = "gaussian", ...
    )
  }
  result <- run()
  plain <- run(normalise = FALSE)
  expect_near(mean(result$p_value < 0.05), 0.05, 0.02)
  expect_gt(mean(plain$p_value < 0.05), 0.15)
  expect_identical(result$p_lrt, plain$p_lrt)
  weights <- 1 / stats::ave(samples$y, samples$exposed, FUN = stats::var)
  expected <- stats::coef(summary(
    stats::lm(y ~ exposed * genotypes[, 1], samples, weights = weights)
  ))[4, ]
  expect_equal(
    c(result$estimate[[1]], result$std_error[[1]], result$p_value[[1]]),
    unname(expected[-3]), tolerance = 0.01
  )
})

test_that("a variant that changes the variance shows no interaction", {
  withr::local_seed(8)
  rows <- replicate(200, {
    samples <- data.frame(age = stats::rnorm(600))
    samples$g <- stats::rbinom(600, 2, 0.15)
    samples$y <- stats::rnorm(600, samples$g, 1 + samples$g)
    result <- scan_quietly(
      y ~ age + .genotype, samples, samples["g"],
      terms = ~ .genotype:age, family = "gaussian"
    )
    c(result$p_value, result$p_lrt)
  })
  expect_lt(mean(rows[1, ] < 0.05), 0.085)
  expect_gt(mean(rows[2, ] < 0.05), 0.12)
})

test_that("a skewed trait gives rare variants no false interactions", {
  withr::local_seed(2)
  samples <- data.frame(age = stats::rnorm(1000), y = exp(stats::rnorm(1000)))
  genotypes <- replicate(3000, replace(numeric(1000), sample(1000, 8), 1))
  for (formula in c(y ~ age, y ~ age + .genotype)) {
    result <- scan_quietly(
      formula, samples, genotypes,
      terms = ~ .genotype * age, family = "gaussian"
    )
    expect_gt(mean(result$p_lrt < 0.001), 0.006)
    expect_lt(mean(result$p_value < 0.001), 0.002)
    expect_lt(mean(exp(result$log_bf)), 1.5)
  }
})

test_that("a curved exposure effect adds a spline, and a linear one does not", {
  withr::local_seed(3)
  samples <- data.frame(age = stats::rnorm(2000))
  genotypes <- simulate_counts(2000, 100, stats::plogis(0.3 * samples$age - 1))
  samples$q <- 0.4 * samples$age^2 + stats::rnorm(2000)
  samples$y <- stats::rbinom(2000, 1, stats::plogis(0.8 * samples$age^2 - 1.5))
  samples$linear <- samples$age + stats::rnorm(2000)
  run <- function(outcome, family, ...) {
    compare_deviance(
      stats::reformulate(c("age", ".genotype"), outcome), samples,
      genotypes = genotypes, terms = ~ .genotype:age, family = family,
      draws = 0, ...
    )
  }
  for (model in list(c("q", "gaussian"), c("y", "binomial"))) {
    expect_message(result <- run(model[1], model[2]), "age is not linear")
    expect_lt(mean(result$p_value < 0.05), 0.12)
    expect_gt(mean(result$p_lrt < 0.05), 0.5)
    expect_identical(
      result$p_lrt, run(model[1], model[2], normalise = FALSE)$p_lrt
    )
  }
  expect_output(print(result), "spline")
  expect_no_message(run("linear", "gaussian"))
})

test_that("an exposure whose effect differs by ancestry gains that product", {
  withr::local_seed(7)
  samples <- data.frame(age = stats::rnorm(2000), group = rep(0:1, 1000))
  samples$y <- samples$age * (1 + samples$group / 2) + stats::rnorm(2000)
  genotypes <- simulate_counts(2000, 200, 0.1 + 0.3 * samples$group)
  expect_message(
    result <- compare_deviance(
      y ~ age + group + .genotype, samples, genotypes = genotypes,
      terms = ~ .genotype:age, family = "gaussian", draws = 0
    ),
    "gained age:group,"
  )
  expect_lt(mean(result$p_value < 0.05), 0.1)
  expect_gt(mean(result$p_lrt < 0.05), 0.5)
})

test_that("a scan with a spline resumes from its checkpoint", {
  samples <- transform(trait_cohort, q = q + ((age - 50) / 5)^2)
  directory <- withr::local_tempdir()
  run <- function() {
    suppressMessages(compare_deviance(
      q ~ age + .genotype, samples, c("g", "h"), draws = 400,
      terms = ~ .genotype:age, family = "gaussian", checkpoint = directory
    ))
  }
  first <- run()
  expect_output(print(first), "spline")
  expect_identical(run(), first)
})

test_that("the series of two terms agrees with full fits", {
  withr::local_seed(4)
  samples <- data.frame(age = stats::rnorm(6000, 50, 10))
  genotypes <- simulate_counts(6000, 3, 0.4)
  samples$y <- stats::rbinom(6000, 1, stats::plogis(
    0.03 * samples$age - 2 + 0.01 * genotypes[, 1] * (samples$age - 45)
  ))
  genotypes[1:60, 2] <- NA
  genotypes[, 3] <- 0.9 * genotypes[, 3] + stats::runif(6000, 0, 0.2)
  models <- list(
    c(y ~ age + .genotype, ~ .genotype:age), c(y ~ age, ~ .genotype * age),
    c(y ~ age, ~ factor(.genotype))
  )
  for (model in models) {
    run <- function() {
      scan_quietly(model[[1]], samples, genotypes, terms = model[[2]])
    }
    series <- run()
    exact <- withr::with_options(c(locusbayes.max_carrier_fraction = 0), run())
    expect_true(all(series$log_bf != exact$log_bf))
    expect_near(series$log_bf, exact$log_bf, 0.02)
    expect_near(log(series$p_value), log(exact$p_value), 0.005)
    expect_near(series$median, exact$median, 0.01)
    for (column in c("beta", "se", "effect_mean", "or_upper")) {
      expect_equal(series[[column]], exact[[column]], tolerance = 0.005)
    }
  }
})

test_that("missing calls that depend on the outcome do not bias a burden", {
  withr::local_seed(5)
  samples <- data.frame(q = stats::rnorm(2000))
  samples$y <- samples$q > 0.8
  complete <- simulate_counts(2000, 400, 0.004)
  sets <- split(paste0("V", 1:400), rep(paste0("gene", 1:20), each = 20))
  patterns <- list(
    kit = outer(!samples$y & stats::runif(2000) < 0.8, 0:399 %% 20 < 15, `&`),
    diffuse = stats::runif(length(complete)) < 0.5 * !samples$y
  )
  for (is_missing in patterns) {
    for (method in c("any", "count", "weighted")) {
      collapsed <- collapse_rare(
        replace(complete, is_missing, NA), sets, method = method, maf = 0.05
      )
      expect_message(copied <- as.matrix(collapsed), "are frequent in")
      unadjusted <- scan_quietly(y ~ 1, samples, copied)
      expect_lt(stats::median(unadjusted$p_value), 0.001)
      binary <- scan_quietly(y ~ 1, samples, collapsed)
      linear <- scan_quietly(q ~ 1, samples, collapsed, family = "gaussian")
      expect_gt(stats::median(binary$p_value), 0.2)
      expect_gt(stats::median(linear$p_value), 0.2)
      expect_identical(binary$carriers, unadjusted$carriers)
    }
  }
})

test_that("an adjusted burden keeps its effect through binding and joining", {
  withr::local_seed(6)
  genotypes <- simulate_counts(4000, 20, 0.005)
  rownames(genotypes) <- paste0("s", 1:4000)
  samples <- data.frame(
    id = rownames(genotypes),
    y = stats::rbinom(4000, 1, stats::plogis(0.7 * rowSums(genotypes) - 1))
  )
  incomplete <- replace(genotypes, stats::runif(80000) < 0.4 * samples$y, NA)
  collapse <- function(x) collapse_rare(x, method = "count", maf = 0.05)
  bound <- cbind(a = collapse(genotypes), b = collapse(incomplete[4000:1, ]))
  expect_message(
    result <- compare_deviance(
      y ~ 1, samples[sample(4000), ], genotypes = bound, id = "id", draws = 0
    ),
    "depend on the outcome: b.rare_count"
  )
  expect_near(log(result$odds_ratio), 0.7, 0.2)
  expect_equal(
    result$p_value[[2]],
    scan_quietly(y ~ 1, samples, collapse(incomplete))$p_value,
    tolerance = 1e-3
  )
})
