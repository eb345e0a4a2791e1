# These tests are of the untransformed linear model.
compare_linear <- function(...) compare_trait(..., normalise = FALSE)

test_that("a quantitative trait gives the estimates and tests of lm()", {
  samples <- transform(trait_cohort, major = 2 - g, dosage = 0.1 + 0.9 * h)
  variants <- c("g", "major", "single", "dosage")
  result <- compare_linear(variants, data = samples)
  for (i in seq_along(variants)) {
    samples$x <- samples[[variants[[i]]]]
    fit <- stats::lm(q ~ age + smoke + site + x, samples)
    smaller <- stats::lm(q ~ age + smoke + site, fit$model)
    ratio <- 2 * c(stats::logLik(fit) - stats::logLik(smaller))
    columns <- c("estimate", "std_error", "p_value", "conf_low", "conf_high")
    expect_equal(
      unlist(result[i, c(columns, "p_lrt", "n")]),
      c(
        stats::coef(summary(fit))["x", -3], stats::confint(fit)["x", ],
        stats::pchisq(ratio, 1, lower.tail = FALSE), stats::nobs(fit)
      ),
      ignore_attr = TRUE, tolerance = 1e-9
    )
  }
  expect_identical(unique(result$route), "exact")
  expect_identical(unique(result$status), "ok")
})

test_that("missing calls may remove a whole level of a covariate", {
  samples <- transform(trait_cohort, g = replace(g, site == "b", NA))
  expect_equal(
    compare_linear(data = samples)$p_value,
    compute_anova_p(q ~ age + smoke + site, ~g, samples, stats::gaussian())
  )
  expect_identical(compare_linear("smoke")$status, "collinear")
})

test_that("the family may be a name, a function or its result", {
  run <- function(family) {
    compare_cohort("g", trait_cohort, q ~ age, family = family)
  }
  expect_identical(run(stats::gaussian), run("gaussian"))
  expect_identical(run(stats::gaussian()), run("gaussian"))
  expect_input_error(run("poisson"), "family")
  expect_input_error(run(stats::binomial("probit")), "link")
  expect_input_error(run("binomial"), "family = \"gaussian\"")
})

test_that("nothing but the effects depends on the trait's units", {
  expected <- compare_linear(c("g", "single"))
  effects <- c("estimate", "std_error", "effect_mean", "effect_sd")
  for (scale in c(1e-9, 1e9)) {
    samples <- transform(trait_cohort, q = scale * (q + 1000))
    scaled <- compare_linear(c("g", "single"), data = samples)
    expect_same_rows(scaled, expected)
    expect_equal(tidy(scaled)[effects] / scale, tidy(expected)[effects] / 1)
  }
  expect_same_rows(
    compare_linear(formula = q ~ smoke + offset(age)),
    compare_linear(formula = I(q - age) ~ smoke)
  )
})

test_that("the Bayes factor is the integral over the effect", {
  for (rows in list(1:400, 1:8)) {
    samples <- trait_cohort[rows, ]
    samples$q[[5]] <- 60
    result <- compare_linear(c("h", "single"), q ~ age, samples)
    effect <- seq(-20, 20, 0.002) * stats::sd(samples$q)
    prior <- rowMeans(outer(
      effect, c(0.2, 0.4, 0.8, 1.6) * stats::sd(samples$q), stats::dnorm,
      mean = 0
    ))
    for (i in 1:2) {
      fit <- stats::lm(cbind(q, samples[[result$variant[[i]]]]) ~ age, samples)
      sums <- crossprod(stats::residuals(fit))
      ratio <- 1 + effect * (effect * sums[2, 2] - 2 * sums[1, 2]) / sums[1, 1]
      weight <- prior * ratio^(-fit$df.residual / 2) * diff(effect)[[1]]
      expect_equal(result$log_bf[[i]], log(sum(weight)), tolerance = 1e-4)
      expect_equal(
        result$effect_mean[[i]], sum(weight * effect) / sum(weight),
        tolerance = 1e-4
      )
    }
  }
})

test_that("one model's draws have the intervals of confint()", {
  samples <- transform(trait_cohort[1:25, ], twice = 2 * age)
  formula <- q ~ age + twice + h + offset(smoke)
  draws <- draw_cohort(formula, samples, draws = 1e5, family = "gaussian")
  fit <- stats::lm(q ~ age + h + offset(smoke), samples)
  summaries <- tidy(draws)
  expect_identical(
    summaries$term, c("deviance", "(Intercept)", "age", "h", "sigma")
  )
  ends <- as.matrix(summaries[2:4, c("lower", "upper")])
  expect_lt(max(abs(ends - stats::confint(fit)) / summaries$sd[2:4]), 0.04)
  mean <- stats::model.matrix(fit) %*% unlist(draws[1, 5:7]) + samples$smoke
  expect_equal(
    draws$deviance[[1]],
    -2 * sum(stats::dnorm(samples$q, mean, draws$sigma[[1]], log = TRUE))
  )
  expect_identical(glance(draws)$sampler, "exact")
  expect_output(print(draws), "25 samples with the quantitative trait q")
})

test_that("a scan's draws and its formula agree with each model's draws", {
  deviance <- function(formula, seed, samples) {
    draw_cohort(formula, samples, 1e5, seed, family = "gaussian")$deviance
  }
  columns <- c("median", "lower", "upper", "prop_positive")
  for (case in list(c(size = 10, draws = 1e5), c(size = 400, draws = 0))) {
    samples <- trait_cohort[seq_len(case[["size"]]), ]
    difference <-
      deviance(q ~ age + h, 1, samples) - deviance(q ~ age, 2, samples)
    row <- compare_linear("h", q ~ age, samples, draws = case[["draws"]])
    expected <- c(
      stats::quantile(difference, c(0.5, 0.025, 0.975)), mean(difference > 0)
    )
    expect_true(all(
      abs(unlist(row[columns]) - expected) < c(0.1, 0.3, 0.3, 0.01)
    ))
  }
  few <- compare_linear("h", q ~ age, trait_cohort[1:10, ], draws = 0)
  expect_identical(is.na(c(few$median, few$p_value)), c(TRUE, FALSE))
})

test_that("traits that cannot be modelled are refused with the cause", {
  run <- function(q, ...) {
    trait_cohort$q <- q
    compare_linear(data = trait_cohort, ...)
  }
  expect_input_error(run(3), "always 3")
  expect_input_error(run(trait_cohort$site), "must be numbers")
  expect_input_error(run(2 * trait_cohort$age), "fit the trait exactly")
  expect_input_error(run(replace(trait_cohort$q, 1, Inf)), "infinite")
  expect_input_error(run(replace(trait_cohort$q + 50, 1:3, -9)), "-9 for 3")
  expect_input_error(run(trait_cohort$q, prior = list(age = 0:1)), "flat")
})
