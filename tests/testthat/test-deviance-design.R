variants <- c("common", "singleton_case", "skewed")
reference_rows <- compare_cohort(variants)

test_that("equivalent forms of a model give the same rows", {
  samples <- cohort
  samples$age <- matrix(cohort$age * 365.25 + 1e6)
  samples$ethnicity <- factor(cohort$ethnicity, c(LETTERS[1:5], "unused"))
  samples$smoke <- cohort$smoke == 1
  samples$common <- matrix(cohort$common)
  expect_same_rows(compare_cohort(variants, samples), reference_rows)

  dotted <- cohort[c("y", "age", "smoke", "ethnicity", variants)]
  expect_same_rows(compare_cohort(variants, dotted, y ~ .), reference_rows)
})

test_that("the order of samples changes nothing", {
  shuffled <- withr::with_seed(1, cohort[sample(697), ])
  expect_same_rows(compare_cohort(variants, shuffled), reference_rows)
})

test_that("p-values equal glm()'s for any formula", {
  formulas <- list(
    y ~ 1, y ~ 0 + age, y ~ 0 + offset(age / 100 - 1), y ~ offset(
      age / 20 + 60
    ),
    y ~ poly(age, 3) + smoke * ethnicity, I(y == 0) ~ log(age) + ordered(smoke)
  )
  for (formula in formulas) {
    fit <- function(formula) {
      start <- if (identical(formula[[3]], formulas[[4]][[3]])) -63
      stats::glm(formula, stats::binomial(), cohort, start = start)
    }
    baseline <- fit(formula)
    larger <- stats::glm(
      stats::update(formula, ~ . + low_frequency), stats::binomial(), cohort,
      start = c(stats::coef(baseline), 0)
    )
    ratio <- baseline$deviance - larger$deviance
    expect_equal(
      compare_cohort("low_frequency", formula = formula)$p_lrt,
      stats::pchisq(ratio, 1, lower.tail = FALSE),
      tolerance = 1e-3
    )
  }
})

test_that("aliased columns are named and dropped", {
  samples <- transform(cohort, months = 12 * age + 3, site = "only")
  formula <- y ~ age + months + smoke + site + ethnicity
  expect_message(
    result <- compare_deviance(
      formula, samples, variants, draws = 1000, seed = 1
    ),
    "aliased columns: months, site"
  )
  expect_same_rows(result, reference_rows)
  expect_named(draw_cohort(formula, samples), names(draw_cohort()))
})

test_that("samples with missing values are excluded, and are counted", {
  samples <- cohort
  samples$age[1:5] <- NA
  samples$y[5:7] <- NA
  expect_message(
    result <- compare_deviance(
      cohort_formula, samples, variants, NULL, 1000, seed = 1
    ),
    "Left out 7 samples"
  )
  expect_same_rows(result, compare_cohort(variants, cohort[-(1:7), ]))
  expect_identical(glance(result)$left_out, 7L)

  called <- cohort[!is.na(cohort$with_missing), ]
  expect_same_rows(
    compare_cohort("with_missing"), compare_cohort("with_missing", called)
  )
})

test_that("invalid models are errors that name the cause", {
  expect_input_error(draw_cohort("y ~ age"), "a formula with an outcome")
  expect_input_error(draw_cohort(~age), "a formula with an outcome")
  expect_input_error(draw_cohort(y ~ weight), "weight")
  expect_input_error(draw_cohort(data = as.matrix(cohort)), "a data frame")
  expect_input_error(draw_cohort(data = cohort[0, ]), "no rows")
  expect_input_error(
    draw_cohort(y ~ x, cbind(cohort, x = NA)), "missing from x"
  )
  expect_input_error(draw_cohort(y ~ log(smoke)), "infinite values in log")
  expect_input_error(draw_cohort(y ~ age + id), "widest term is `id`")
  expect_input_error(
    compare_cohort("common", formula = y ~ I(2 * y)), "predicts every sample"
  )
})

test_that("a narrow prior fixes its coefficient, like an offset", {
  constrained <- draw_cohort(
    y ~ age + smoke, prior = list(smoke = c(0.5, 1e-6))
  )
  expect_near(constrained$smoke, 0.5, 1e-4)
  offset <- draw_cohort(y ~ age + offset(smoke / 2))
  expect_near(
    stats::median(constrained$deviance), stats::median(offset$deviance), 0.4
  )
  expect_output(print(constrained), "normal priors on smoke \\(mean 0.5")
})

test_that("a prior on the genotype changes the draws and nothing else", {
  flat <- compare_cohort(c("four_cases", "with_missing"), draws = 10000)
  constrained <- compare_cohort(
    c("four_cases", "with_missing"),
    draws = 10000, prior = list(.genotype = c(0, 1e-4))
  )
  expect_identical(constrained$status, c("ok", "ok"))
  expect_near(constrained$prop_positive, 0.5, 0.025)
  expect_near(constrained$log_bf, flat$log_bf, 1e-3)
  expect_near(constrained$p_value / flat$p_value, 1, 1e-3)
})

test_that("invalid priors are refused", {
  expect_input_error(
    draw_cohort(prior = c(age = 1)), "list named by coefficient"
  )
  expect_input_error(draw_cohort(prior = list(bmi = 0:1)), "lacks: bmi")
  for (pair in list(1, c(0, -1), c(NA, 1), c(0, NA), c(mu = 0, s = 1), "a")) {
    expect_input_error(draw_cohort(prior = list(age = pair)), "positive sd")
  }
})

test_that("a model's columns are counted before they are made", {
  samples <- transform(trait_cohort, old = age > 50, site = factor(site))
  formulas <- c(
    y ~ 1, y ~ 0 + age, y ~ 0 + age + site * factor(h), y ~ 0 + age:old + site,
    y ~ old * site + poly(age, 3):site, y ~ site:old + offset(age),
    y ~ C(site, how.many = 1)
  )
  for (formula in formulas) {
    frame <- stats::model.frame(formula, samples)
    expect_equal(
      sum(count_term_columns(unclass(frame), stats::terms(frame))),
      ncol(stats::model.matrix(formula, frame))
    )
  }
  wide <- data.frame(y = 0:1, lapply(1:20, function(i) factor(1:400)))
  expect_input_error(draw_cohort(y ~ ., wide), "7,981 coefficients")
})
