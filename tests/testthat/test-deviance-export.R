test_that("beta is the estimate of glm(), and eaf that of the counted allele", {
  withr::local_seed(1)
  for (sample_count in c(400, 6000)) {
    samples <- simulate_logistic(sample_count, 4)
    genotypes <- vapply(c(0.03, 0.3, 0.8), function(frequency) {
      stats::rbinom(sample_count, 2, frequency)
    }, double(sample_count))
    scan <- compare_deviance(y ~ ., samples, genotypes = genotypes, draws = 0)
    expected <- apply(genotypes, 2, function(g) {
      fit <- stats::glm(y ~ ., stats::binomial(), cbind(samples, g))
      stats::coef(summary(fit))["g", 1:2]
    })
    expect_near(scan$beta / expected[2, ], expected[1, ] / expected[2, ], 0.03)
    expect_near(scan$se / expected[2, ], 1, 0.06)
    expect_equal(scan$eaf, colMeans(genotypes) / 2)
  }
})

test_that("a separated variant has Firth's estimate", {
  # Firth's estimate adds one half to each cell of a 2-by-2 table.
  for (case_count in c(40, 400, 2000)) {
    samples <- data.frame(y = rep(1:0, c(case_count, 4000 - case_count)))
    carrier_count <- c(1, 3, 10)
    genotypes <- cbind(outer(1:4000, carrier_count, `<=`), 1:4000 > 3995) + 0
    scan <- compare_deviance(y ~ 1, samples, genotypes = genotypes, draws = 0)
    baseline <- log(c(case_count - carrier_count, case_count) /
                      (4000 - case_count))
    expect_near(
      scan$beta, log(c(2 * carrier_count + 1, 1 / 11)) - baseline, 0.1
    )
    expect_true(all(is.finite(scan$se)))
  }
})

test_that("an exported scan is not shrunk again, and finemap() uses log_bf", {
  scan <- suppress_output(compare_deviance(
    y ~ age + sex, utils::read.csv(get_example_file("people.csv")),
    genotypes = read_genotypes(get_example_file("exome.bed")), id = "IID",
    draws = 0, impute = TRUE
  ))
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(scan, path, row.names = FALSE)
  imported <- suppress_output(read_sumstats(path))
  significant <- which(scan$p_value < 0.04)
  expect_gt(length(significant), 2)
  expect_equal(
    2 * stats::pnorm(-abs(imported$beta / imported$se))[significant],
    scan$p_value[significant]
  )
  expect_equal(finemap(scan)$log_bf, scan$log_bf)
  expect_equal(finemap(tidy(scan))$log_bf, scan$log_bf)
})

test_that("min_mac omits and counts variants, and changes no other row", {
  samples <- data.frame(y = rep(0:1, 50))
  genotypes <- outer(1:100, c(a = 0, b = 2, c = 3, d = 40), `<=`) + 0
  genotypes <- cbind(genotypes, e = 2 - genotypes[, "b"])
  scan_cohort <- function(...) {
    compare_deviance(y ~ 1, samples, genotypes = genotypes, seed = 1, ...)
  }
  expect_message(filtered <- scan_cohort(min_mac = 3), "Left out 3 variants")
  expect_equal(tidy(filtered), tidy(suppress_output(scan_cohort()))[3:4, ])
  expect_equal(nrow(suppress_output(scan_cohort(min_mac = 500))), 0)
  expect_input_error(scan_cohort(min_mac = -1), "min_mac")
  expect_input_error(
    compare_deviance(y ~ 1, samples, genotypes), "genotypes = x"
  )
})

test_that("a scan prints its strongest rows first, and reports inflation", {
  withr::local_seed(2)
  genotypes <- matrix(stats::rbinom(500 * 60, 2, 0.3), 500)
  colnames(genotypes) <- paste0("v", 1:60)
  samples <- data.frame(y = stats::rbinom(500, 1, 0.2 + 0.2 * genotypes[, 55]))
  scan <- compare_deviance(y ~ 1, samples, genotypes = genotypes, draws = 0)
  expect_output(print(scan), "\n +1 v55 ")
  expect_output(print(scan[60:1, ]), "\n +1 v60 ")
  statistics <- stats::qchisq(scan$p_value, 1, lower.tail = FALSE)
  inflation <- stats::median(statistics) / 0.4549
  expect_near(glance(scan)$lambda_gc, inflation, 0.01)
  expect_match(
    plot(scan, type = "qq")$labels$subtitle,
    sprintf("inflation %.2f", glance(scan)$lambda_gc)
  )
})

test_that("the blockwise linear fit equals that of lm.fit()", {
  withr::local_seed(3)
  x <- matrix(stats::rnorm(6000 * 150), 6000)
  x[, 7] <- x[, 2] - x[, 3]
  design <- list(covariates = x, outcome = stats::rnorm(6000), offset = 0)
  expect_lt(nrow(reduce_rows(x)), nrow(x))
  actual <- fit_linear_model(design, NULL)
  expected <- stats::lm.fit(x, design$outcome)
  expect_equal(actual$rank, expected$rank)
  expect_equal(actual$residuals, expected$residuals)
  expect_equal(actual$squares, sum(expected$residuals^2))
})
