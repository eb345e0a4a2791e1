compare_terms <- function(formula, terms, variants = "g", data = trait_cohort,
                          draws = 0, ...) {
  compare_cohort(variants, data, formula, draws, terms = terms, ...)
}

test_that("plain p-values equal those of anova(), in both families", {
  models <- list(
    c(y ~ smoke + .genotype, ~ .genotype:smoke),
    c(y ~ age + smoke, ~ .genotype + .genotype:smoke),
    c(y ~ age, ~ factor(.genotype)),
    c(y ~ .genotype + site, ~ site:.genotype),
    c(y ~ age + offset(smoke), ~ .genotype * site),
    c(y ~ poly(age, 2) + .genotype, ~ I(.genotype == 1)),
    c(y ~ age + .genotype:age, ~ I(.genotype * smoke) + I(.genotype^2)),
    c(y ~ 0 + site, ~ factor(.genotype):smoke)
  )
  samples <- transform(trait_cohort, smoke = replace(smoke, 40:45, NA))
  known <- transform(samples, .genotype = g)
  for (model in models) {
    result <- compare_terms(model[[1]], model[[2]], data = samples)
    expected <- compute_anova_p(model[[1]], model[[2]], known)
    expect_equal(result$p_lrt, expected, tolerance = 1e-6)
    expect_near(log(result$p_value), log(result$p_lrt), 0.2)
    model[[1]][[2]] <- quote(q)
    expect_equal(
      compare_terms(
        model[[1]], model[[2]], "g", samples,
        family = "gaussian", normalise = FALSE
      )$p_value,
      compute_anova_p(model[[1]], model[[2]], known, stats::gaussian())
    )
  }
})

test_that("separation gets its exact limit", {
  # Each class's risk is Beta(cases, controls), and the third has no controls.
  samples <- data.frame(
    g = rep(c(0, 0, 1, 1, 2), c(25, 55, 8, 6, 3)),
    y = rep(c(1, 0, 1, 0, 1), c(25, 55, 8, 6, 3))
  )
  result <- compare_terms(y ~ 1, ~ factor(.genotype), "g", samples, 40000)
  deviance <- function(cases, controls) {
    risk <- stats::rbeta(2e5, cases, controls)
    -2 * (cases * log(risk) + controls * log1p(-risk))
  }
  exact <- withr::with_seed(
    1, deviance(25, 55) + deviance(8, 6) - deviance(36, 61)
  )
  expect_identical(result$status, "separated")
  expect_near(result$median, stats::median(exact), 0.06)
  expect_near(result$prop_positive, mean(exact > 0), 0.004)
  expect_equal(result$p_lrt, compute_anova_p(y ~ 1, ~ factor(g), samples))
  expect_identical(result$df, 2L)
})

test_that("columns that a variant leaves aliased are not counted", {
  joint <- compare_terms(y ~ smoke, ~ .genotype * smoke, "single")
  expect_identical(joint$df, 1L)
  expect_equal(joint$p_lrt, compute_anova_p(y ~ smoke, ~single, trait_cohort))
  alone <- compare_terms(y ~ smoke + .genotype, ~ .genotype:smoke, "single")
  expect_identical(alone$status, "collinear")
})

test_that("Bayes factors agree with importance sampling", {
  withr::local_seed(1)
  samples <- trait_cohort[1:120, ]
  samples$rare <- replace(numeric(120), which(samples$y == 1)[1:6], 1)
  for (variant in c("h", "rare")) {
    x <- with(samples, cbind(1, smoke, age, get(variant), get(variant) * smoke))
    result <- compare_terms(
      y ~ smoke + age, ~ .genotype * smoke, variant, samples,
      prior_var = 2
    )
    expect_near(
      result$log_bf,
      sample_log_marginal(x, samples$y, 2, sqrt(2)) -
        sample_log_marginal(x[, 1:3], samples$y),
      0.03
    )
  }
})

test_that("a linear model's Bayes factor is an average over the prior", {
  withr::local_seed(1)
  samples <- trait_cohort[1:60, ]
  result <- compare_terms(
    q ~ smoke, ~ .genotype * smoke, "h", samples,
    prior_var = 0.25, family = "gaussian", normalise = FALSE
  )
  sums <- crossprod(stats::residuals(
    stats::lm(cbind(q, h, h * smoke) ~ smoke, samples)
  ))
  effects <- matrix(stats::rnorm(4e5, 0, stats::sd(samples$q) / 2), 2)
  weights <- rbind(1, -effects)
  squares <- colSums(weights * (sums %*% weights))
  expect_near(result$log_bf, log_mean_exp(-29 * log(squares / sums[[1]])), 0.02)
})

test_that("the dosage written as a term gives the default row", {
  expected <- compare_cohort(c("g", "single"), trait_cohort, y ~ age, draws = 0)
  result <- compare_terms(y ~ age, ~ I(.genotype), c("g", "single"))
  expect_equal(result$p_lrt, expected$p_lrt, tolerance = 1e-3)
  expect_near(result$log_bf, expected$log_bf, 0.02)
  expect_near(result$effect_mean, expected$effect_mean, 0.02)
  expect_near(log(result$or_upper), log(expected$or_upper), 0.1)
})

test_that("a covariate's units and origin do not change the evidence", {
  samples <- transform(trait_cohort, born = 365 * (2020 - age), sex = smoke + 1)
  for (family in c("binomial", "gaussian")) {
    run <- function(a, b) {
      compare_terms(
        stats::reformulate(c(a, b), "y"),
        stats::reformulate(paste0(".genotype * ", c(a, b))), "g", samples,
        family = family
      )
    }
    expect_same_rows(run("born", "sex"), run("age", "smoke"))
  }
})

test_that("effects are those of the counted allele", {
  samples <- transform(trait_cohort, major = 2 - g)
  effects <- function(terms) {
    compare_terms(y ~ smoke + .genotype, terms, c("g", "major"), samples)$
      effect_mean
  }
  product <- effects(~ .genotype:smoke)
  expect_gt(product[[1]], 0)
  expect_equal(product[[2]], -product[[1]])
  expect_equal(diff(effects(~ I(.genotype == 1))), 0)
})

test_that("priors, threads and the formula do not change the evidence", {
  run <- function(...) compare_terms(y ~ smoke, ~ .genotype * smoke, ...)
  drawn <- run(draws = 20000, threads = 1)
  expect_identical(run(draws = 20000, threads = 2), drawn)
  expect_near(run()$median, drawn$median, 0.3)
  expect_identical(run()$log_bf, drawn$log_bf)
  tight <- run(
    draws = 1000,
    prior = list(.genotype = c(0, 1e-3), `smoke:.genotype` = c(0, 1e-3))
  )
  expect_identical(tight$log_bf, drawn$log_bf)
  expect_near(tight$median, 0, 0.4)
  expect_output(print(drawn), "adds .genotype \\* smoke")
})

test_that("terms that make no comparison are refused", {
  expect_input_error(compare_terms(y ~ age, ~smoke), "compare_models")
  expect_input_error(compare_terms(y ~ .genotype, ~.genotype), "adds nothing")
  expect_input_error(compare_terms(y ~ age, y ~ .genotype), "no outcome")
  expect_input_error(compare_terms(y ~ age, ~ .genotype:bmi), "Cannot evaluate")
  expect_input_error(compare_terms(y ~ age, ~ 0 + .genotype), "intercept")
  expect_input_error(compare_terms(y ~ age, ~ log(.genotype)), "finite")
  expect_input_error(
    compare_terms(y ~ 1, ~ factor(.genotype), "age", coding = "score"), "score"
  )
})

test_that("`condition` is equivalent to naming the variant in the formula", {
  named <- compare_cohort("h", trait_cohort, y ~ age + g)
  expect_message(
    result <- compare_deviance(
      y ~ age, trait_cohort, c("h", "g"),
      draws = 1000, seed = 1, condition = "g"
    ),
    "20 samples with a missing call"
  )
  expect_same_rows(result[1, ], named)
  expect_identical(result$status[[2]], "collinear")
  expect_identical(glance(result)$left_out, 20L)
  expect_output(print(result), "also holds g")

  genotypes <- as.matrix(trait_cohort[c("g", "h")])
  samples <- trait_cohort[c("q", "age")]
  expect_same_rows(
    compare_trait("h", q ~ ., samples, genotypes = genotypes, condition = "g"),
    compare_trait("h", q ~ age + g)
  )
  expect_input_error(compare_trait(condition = "rs1"), "condition")
})

test_that("the default prior follows a score's units, unlike a given one", {
  samples <- transform(trait_cohort, large = 25 * h, days = 365 * age)
  log_bf <- function(variants, ...) {
    compare_cohort(variants, samples, y ~ 1, 0, coding = "score", ...)$log_bf
  }
  expect_equal(log_bf(c("large", "days")), log_bf(c("h", "age")),
               tolerance = 1e-4)
  expect_equal(log_bf("h"), compare_cohort("h", samples, y ~ 1, 0)$log_bf,
               tolerance = 1e-3)
  expect_equal(log_bf("large", prior_var = 1 / 625), log_bf("h", prior_var = 1),
               tolerance = 1e-4)
})

test_that("`impute` fills the calls of the scan and of `condition` alike", {
  expect_identical(compare_trait(c("g", "h"), impute = TRUE)$n, c(400L, 400L))
  result <- compare_trait(c("g", "h"), impute = TRUE, condition = "g")
  expect_identical(result$n, c(400L, 400L))
  expect_identical(result$status, c("collinear", "ok"))
  expect_output(print(result), "calls were filled")
})

test_that("every model gives the same rows on the workers of a plan", {
  skip_if_not_installed("future")
  skip_on_cran()
  skip_if_not(future::supportsMulticore())
  genotypes <- as.matrix(trait_cohort[rep(c("g", "h", "single"), 3)])
  run <- function() {
    lapply(c("binomial", "gaussian"), function(family) {
      compare_terms(
        y ~ smoke, ~ .genotype * smoke, NULL,
        draws = 400, genotypes = genotypes, family = family, condition = "h.1"
      )
    })
  }
  sequential <- run()
  previous <- future::plan(future::multicore, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(run(), sequential)
})

test_that("with too many coefficients, only the Bayes factor is NA", {
  pairs <- data.frame(pair = factor(rep(1:50, 2)), y = rep(1:0, each = 50))
  pairs$g <- 1:100 %in% c(1:18, 69:75)
  row <- compare_terms(y ~ pair, ~ I(.genotype), "g", pairs)
  expect_identical(row$status, "too_many_coefficients")
  expect_identical(row$log_bf, NA_real_)
  expect_equal(
    row$p_lrt, compute_anova_p(y ~ pair, ~g, pairs), tolerance = 1e-6
  )
  # McNemar's mid-p for 18 and 7 discordant pairs.
  expect_equal(row$p_value, sum(stats::pbinom(6:7, 25, 0.5)), tolerance = 0.15)
})

test_that("`terms` can use a variant of `condition`", {
  genotypes <- as.matrix(trait_cohort[c("g", "h")])
  run <- function(formula, data, ...) {
    compare_terms(formula, ~ .genotype:g, "h", data, ...)
  }
  expect_same_rows(
    run(y ~ . + .genotype, trait_cohort[c("y", "age")],
        genotypes = genotypes, condition = "g"),
    run(y ~ age + g + .genotype, trait_cohort)
  )
})

test_that("oversized terms are refused before a model matrix is built", {
  samples <- data.frame(y = 0:1, g = 0:2, site = factor(1:1200 %% 400))
  expect_input_error(
    compare_terms(y ~ site + .genotype, ~ .genotype:site, "g", samples),
    "800 coefficients"
  )
})

test_that("random-effect and survival terms are refused", {
  run <- function(formula, terms = ~.genotype) compare_terms(formula, terms)
  expect_input_error(run(y ~ age + (1 | site)), "random-effect")
  expect_input_error(run(y ~ (age || site) - 1), "random-effect")
  expect_input_error(run(y ~ age, ~ (.genotype | site)), "random-effect")
  expect_input_error(run(Surv(age, y) ~ smoke), "survival term")
  expect_input_error(run(y ~ age + strata(site)), "survival term")
  expect_identical(run(y | smoke ~ I(age > 60 | site == "a"))$status, "ok")
})
