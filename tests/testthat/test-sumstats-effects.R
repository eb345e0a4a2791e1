test_that("every route to beta and se gives the same effects", {
  study <- make_study()
  half <- qnorm(0.975) * study$se
  tables <- with(study, list(
    data.frame(OR = exp(beta), SE = se),
    data.frame(HR = exp(beta), L95 = exp(beta - half), U95 = exp(beta + half)),
    data.frame(beta, ci_lower = beta - half, ci_upper = beta + half),
    data.frame(beta, ci_lower = exp(beta - half), ci_upper = exp(beta + half)),
    data.frame(beta, varbeta = se^2),
    data.frame(beta, Lower.CI = beta - half, CI95_high = beta + half),
    data.frame(beta, z = beta / se),
    data.frame(beta, se = NA, p),
    data.frame(OR = exp(beta), mlogp = -log10(p)),
    data.frame(z = beta / se, se)
  ))
  for (table in tables) {
    result <- convert_quietly(table)
    expect_near(c(result$beta, result$se), c(study$beta, study$se), 1e-10)
  }
  expect_message(as_sumstats(tables[[2L]]), "se from the 95% interval")
})

test_that("frequency and sample size give a standard error", {
  derive_se <- function(...) {
    convert_quietly(data.frame(z = -3, maf = 0.2, ...))$se
  }
  binary <- 1 / sqrt(2 * 1000 * 0.16 * 0.3 * 0.7)
  expect_equal(derive_se(n = 1000), 1 / sqrt(320))
  expect_equal(derive_se(n = 1000, n_cases = 300), binary)
  expect_equal(derive_se(n = 1000, n_controls = 700), binary)
  expect_equal(derive_se(n_cases = 300, n_controls = 700), binary)
  expect_equal(derive_se(n = 1000, case_fraction = 0.3), binary)
  expect_equal(derive_se(Neff = 4 / (1 / 300 + 1 / 700)), binary)
  expect_input_error(derive_se(n = 100, n_cases = 300), "fraction of cases")
  expect_input_error(derive_se(n = -9), "negative sample")
  expect_input_error(derive_se(), "Cannot find")
  expect_input_error(derive_se(n = 10, eaf = 20), "outside 0 to 1")
  expect_message(
    result <- as_sumstats(data.frame(p = 0.05, eaf = 0.5, n = 200)), "sign"
  )
  expect_equal(result$beta, qnorm(0.975) / 10)
  metal <- data.frame(
    MarkerName = "a", Allele1 = "a", Allele2 = "t", Weight = 400, Zscore = -4
  )
  expect_equal(convert_quietly(metal)$beta, -0.2)
})

test_that("derived standard errors agree with a regression's", {
  withr::local_seed(1)
  g <- rbinom(20000L, 2L, 0.3)
  y <- rbinom(20000L, 1L, plogis(-1 + 0.1 * g))
  fit <- coef(summary(glm(y ~ g, binomial)))["g", ]
  result <- convert_quietly(
    data.frame(z = fit[[3L]], eaf = mean(g) / 2, n = 20000, n_cases = sum(y))
  )
  expect_near(c(result$beta, result$se) / fit[1:2], 1, 0.03)
})

test_that("z is recovered from any p-value", {
  z <- c(0.5, 6, 38, 42.8264, 300, 5000)
  expect_near(convert_log_p_to_z(convert_z_to_log_p(z)) / z, 1, 1e-12)
})

test_that("a p-value of 0 uses beta and se, and is an error without them", {
  study <- data.frame(beta = c(0.1, 0.5), se = 0.01, p = c(1.5e-23, 0))
  expect_near(convert_quietly(study)$neg_log10_p[[2L]], 544.6653, 1e-3)
  expect_input_error(as_sumstats(study[-2L]), "p-value of 0.*row 2")
  expect_input_error(as_sumstats(data.frame(b = 1, mlogp = Inf)), "row 1")
  study$p <- c("1.5e-23", "< 1e-300")
  expect_near(convert_quietly(study)$neg_log10_p[[2L]], 544.6653, 1e-3)
  study$se[[2L]] <- NA
  expect_input_error(as_sumstats(study), "p-value of 0.*row 2")
  expect_input_error(finemap(cbind(study, variant = 1:2)), "p-value of 0")
})

test_that("invalid ratios and intervals are errors", {
  expect_input_error(as_sumstats(data.frame(OR = -1, SE = 1)), "negative ratio")
  expect_input_error(as_sumstats(data.frame(b = 1, varbeta = -1)), "variances")
  expect_input_error(as_sumstats(data.frame(OR = 1, L95 = 2, U95 = 1)), "above")
  expect_identical(convert_quietly(data.frame(b = 0, p = 1))$se, NA_real_)
})
