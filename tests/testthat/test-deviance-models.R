compare_two <- function(first, second, data = trait_cohort, draws = 2000, ...) {
  suppress_package_conditions(compare_models(
    first, second, data, draws, seed = 1, ...
  ))
}
evidence <- c("n", "p_value", "p_lrt", "log_bf", "effect_mean")

test_that("one added column gives the row of compare_deviance()", {
  result <- compare_two(y ~ age, y ~ g + I(age / 10))
  expected <- compare_cohort("g", trait_cohort, y ~ age, 2000)
  expect_named(result, names(expected))
  expect_equal(
    tidy(result)[evidence], tidy(expected)[evidence], tolerance = 0.01
  )
  expect_near(result$median, expected$median, 0.5)
  expect_identical(glance(result)$left_out, 20L)
  expect_s3_class(plot(result), "ggplot")
})

test_that("several added columns give the tests of anova()", {
  result <- compare_two(y ~ age, y ~ age + site * smoke)
  expect_equal(
    result$p_value, compute_anova_p(y ~ age, ~ site * smoke, trait_cohort)
  )
  expect_equal(
    compare_two(
      q ~ age, q ~ age + site,
      family = "gaussian", normalise = FALSE
    )$p_value,
    compute_anova_p(q ~ age, ~site, trait_cohort, stats::gaussian())
  )
  expect_same_rows(
    compare_two(y ~ smoke, y ~ smoke * g),
    compare_cohort(
      "g", trait_cohort, y ~ smoke,
      terms = ~ .genotype * smoke, normalise = FALSE
    ),
    evidence
  )
  expect_identical(compare_two(y ~ 0 + age, y ~ age)$df, 1L)
  expect_identical(compare_two(y ~ offset(smoke), y ~ smoke)$df, 1L)
})

test_that("swapping nested models reverses the difference", {
  forward <- compare_two(y ~ age, y ~ age + h)
  backward <- compare_two(y ~ age + h, y ~ age)
  expect_identical(backward$p_value, forward$p_value)
  expect_identical(
    c(backward$log_bf, backward$median, backward$lower),
    -c(forward$log_bf, forward$median, forward$upper)
  )
  expect_equal(backward$prop_positive, 1 - forward$prop_positive)
})

test_that("models that are not nested get the difference alone", {
  for (family in c("binomial", "gaussian")) {
    deviance <- function(formula, seed) {
      draw_cohort(formula, trait_cohort, 20000, seed, family = family)$deviance
    }
    expected <- deviance(y ~ h, 2) - deviance(y ~ age + smoke, 3)
    for (draws in c(0, 20000)) {
      result <- compare_two(
        y ~ age + smoke, y ~ h, draws = draws, family = family
      )
      expect_near(result$median, stats::median(expected), 0.15)
      expect_near(result$prop_positive, mean(expected > 0), 0.02)
      expect_true(all(is.na(result[evidence[-1]])))
      expect_identical(result$n, 400L)
    }
  }
  expect_output(print(result), "Neither model")
})

test_that("models of different outcomes are refused", {
  expect_input_error(compare_two(y ~ age, smoke ~ age), "same outcome")
  expect_input_error(compare_two(y ~ age, ~age), "formula2")
  expect_input_error(compare_two(y ~ age, y ~ bmi), "formula2")
})
