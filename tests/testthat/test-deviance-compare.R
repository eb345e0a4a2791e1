test_that("the result has the documented columns and counts", {
  result <- compare_cohort(c("common", "with_missing"))
  expect_s3_class(result, "tbl_df")
  expect_identical(names(result)[1:15], c("variant", result_columns))
  called <- cohort[!is.na(cohort$with_missing), ]
  expect_identical(result$n, c(697L, nrow(called)))
  expect_identical(
    result$carriers, c(sum(cohort$common > 0), sum(called$with_missing > 0))
  )
  expect_identical(
    result$case_carriers[[2]], sum(called$with_missing > 0 & called$y == 1)
  )
  expect_equal(
    result$maf, c(mean(cohort$common), mean(called$with_missing)) / 2
  )
})

test_that("flipping the alleles changes only the sign of the effect", {
  variants <- names(cohort)[7:18]
  flipped <- cohort
  flipped[variants] <- 2 - cohort[variants]
  for (coding in c("additive", "dominant")) {
    plain <- compare_cohort(variants, coding = coding)
    other <- compare_cohort(variants, flipped, coding = coding)
    expect_same_rows(other, plain)
    expect_equal(other$effect_mean, -plain$effect_mean)
  }

  samples <- data.frame(y = rep(1:0, c(30, 70)), g = c(1, rep(2, 99)))
  result <- compare_cohort("g", samples, y ~ 1)
  expect_identical(c(result$carriers, result$maf), c(1, 0.005))
})

test_that("codings equal the manually coded columns", {
  samples <- transform(
    cohort,
    dominant = common >= 1, recessive = common == 2, tenfold = -10 * common,
    calls = c("AA", "A/G", "GG")[common + 1]
  )
  columns <- setdiff(result_columns, "maf")
  for (coding in c("dominant", "recessive")) {
    expect_same_rows(
      compare_cohort("common", coding = coding),
      compare_cohort(coding, samples),
      columns
    )
  }
  additive <- compare_cohort("common")
  expect_same_rows(compare_cohort("calls", samples), additive)
  score <- compare_cohort(
    "tenfold", samples,
    coding = "score", prior_var = (c(0.2, 0.4, 0.8, 1.6) / 10)^2
  )
  expect_same_rows(score, additive, c("carriers", "p_value", "log_bf"))
  expect_equal(score$effect_mean, -additive$effect_mean / 10)
})

test_that("codes such as -9 are errors unless declared missing", {
  samples <- cohort
  samples$coded <- ifelse(is.na(cohort$with_missing), -9, cohort$with_missing)
  expect_input_error(compare_cohort("coded", samples), "-9")
  expect_same_rows(
    compare_cohort("coded", samples, missing = -9), compare_cohort(
      "with_missing"
    )
  )
})

test_that("untestable variants get a status and one warning", {
  samples <- transform(
    cohort,
    none = 0, hets = 1, untyped = NA_real_, smoker = smoke,
    group = 2 * (ethnicity == "D"), in_clinic = clinic == "small" & age > 40,
    cases_typed = ifelse(y == 1, common, NA)
  )
  variants <- c(names(samples)[-seq_along(cohort)], "common")
  expect_warning(
    result <- suppressMessages(compare_deviance(
      y ~ smoke + ethnicity + clinic, samples, variants,
      draws = 1000, seed = 1
    )),
    "4 collinear, 3 monomorphic"
  )
  expect_identical(
    result$status, rep(c("monomorphic", "collinear", "ok"), c(3, 4, 1))
  )
  expect_identical(is.na(result$log_bf), result$status != "ok")
  expect_identical(is.na(result$median), result$status != "ok")
})

test_that("a row reports non-convergence", {
  result <- compare_cohort("common", draws = 200, sampler = "rwm")
  expect_identical(result$status, "not_converged")
})

test_that("equal genotypes tie in a credible set", {
  samples <- transform(cohort, twin = skewed)
  result <- compare_cohort(c("skewed", "null", "twin", "common"), samples)
  expect_identical(result$log_bf[[1]], result$log_bf[[3]])
  fit <- finemap(result, coverage = 0.3)
  expect_equal(fit$pip, exp(result$log_bf) / sum(exp(result$log_bf)))
  expect_setequal(credible_set(fit)$variant, c("skewed", "twin"))
})

test_that("a very strong effect gets its Bayes factor", {
  withr::local_seed(1)
  samples <- data.frame(g = stats::rbinom(30000, 2, 0.3))
  samples$y <- stats::rbinom(30000, 1, stats::plogis(1.5 * samples$g - 2))
  result <- compare_cohort("g", samples, y ~ 1, draws = 400, prior_var = 4)
  larger <- stats::glm(y ~ g, stats::binomial(), samples)
  baseline <- stats::glm(y ~ 1, stats::binomial(), samples)
  laplace <- (baseline$deviance - larger$deviance) / 2 +
    log(2 * pi * det(stats::vcov(larger)) / stats::vcov(baseline)[[1]]) / 2 +
    stats::dnorm(stats::coef(larger)[["g"]], 0, 2, log = TRUE)
  expect_near(result$log_bf, laplace, 0.005)
  expect_near(result$effect_sd, sqrt(stats::vcov(larger)[2, 2]), 1e-4)
  expect_identical(c(result$prop_positive, result$mcse), c(0, 0))
})

test_that("arguments are checked", {
  expect_input_error(compare_cohort(NULL), "no variants")
  expect_input_error(compare_cohort("rs1"), "rs1")
  expect_input_error(compare_cohort("common", prior_var = 0), "prior_var")
  expect_input_error(compare_cohort("common", prior_var = NA), "prior_var")
  expect_error(compare_cohort("common", coding = "codominant"), "additive")
})

test_that("small ill-conditioned studies give glm()'s test", {
  withr::local_seed(5)
  for (trial in 1:25) {
    size <- sample(c(30, 60, 300), 1)
    samples <- simulate_logistic(size, 1, intercept = 0, sd = 1)
    samples$skewed <- stats::rexp(size)^3 + 2000
    samples$centre <- sample(letters[1:4], size, TRUE, c(20, 10, 2, 1))
    rare <- tabulate(sample(size, sample(3, 1)), size)
    genotypes <- cbind(
      rare, rare + stats::rexp(size) / 1000, replace(rare, 1:3, NA),
      stats::rbinom(size, 2, 0.3),
      deparse.level = 0
    )
    result <- compare_cohort(NULL, samples, y ~ ., 200, genotypes = genotypes)
    for (j in which(!result$status %in% c("monomorphic", "collinear"))) {
      called <- stats::na.omit(cbind(samples, g = genotypes[, j]))
      deviance <- function(formula) {
        suppressWarnings(stats::glm(
          formula, stats::binomial(), called,
          control = list(epsilon = 1e-12, maxit = 200)
        ))$deviance
      }
      expect_near(
        stats::qchisq(result$p_lrt[j], 1, lower.tail = FALSE),
        deviance(y ~ . - g) - deviance(y ~ .), 0.002
      )
    }
  }
})
