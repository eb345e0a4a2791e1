test_that("each draw's deviance is that of its coefficients", {
  formula <- y ~ poly(age, 2) + smoke * ethnicity + offset(common / 3)
  covariates <- stats::model.matrix(formula, cohort)
  for (sampler in c("auto", "rwm")) {
    draws <- draw_cohort(formula, sampler = sampler)
    expect_named(
      draws, c(
        ".chain", ".iteration", ".draw", "deviance", colnames(covariates)
      )
    )
    expect_identical(draws$.draw, 1:1000)
    eta <- covariates %*% t(draws[-(1:4)]) + cohort$common / 3
    risks <- stats::dbinom(cohort$y, 1, stats::plogis(eta), log = TRUE)
    expect_near(draws$deviance, -2 * colSums(risks), 1e-8)
  }
})

test_that("an intercept follows its Beta posterior", {
  samples <- data.frame(y = rep(1:0, c(2, 48)))
  draws <- draw_cohort(y ~ 1, samples, draws = 1e5)
  probabilities <- c(0.001, 0.025, 0.5, 0.975, 0.999)
  limits <- stats::qlogis(stats::qbeta(probabilities, 2, 48))
  observed <- stats::ecdf(draws$`(Intercept)`)(limits)
  errors <- sqrt(probabilities * (1 - probabilities) / 1e5)
  expect_near((observed - probabilities) / errors, 0, 4)
})

test_that("a normal prior gives the posterior that quadrature does", {
  samples <- data.frame(y = rep(1, 4), g = 1)
  samples <- rbind(samples, data.frame(y = 0:1, g = 0))
  density <- function(b) stats::plogis(b)^4 * stats::dnorm(b, -1, 2)
  integrate_moment <- function(f) stats::integrate(f, -20, 20)$value
  mean <- integrate_moment(function(b) b * density(b)) /
    integrate_moment(density)
  for (sampler in c("auto", "rwm")) {
    draws <- draw_cohort(
      y ~ 0 + g, samples,
      draws = 1e5, sampler = sampler, prior = list(g = c(sd = 2, mean = -1))
    )
    expect_near(mean(draws$g), mean, 0.03)
    expect_identical(glance(draws)$status, "ok")
  }
})

test_that("separation gives the model of the other samples", {
  expect_same_as_subset <- function(formula, is_excluded, unbounded) {
    draws <- draw_cohort(formula)
    rest <- draw_cohort(data = cohort[!is_excluded, ])
    expect_identical(glance(draws)$status, "separated")
    expect_equal(draws$deviance, rest$deviance)
    expect_equal(draws$age, rest$age)
    expect_setequal(names(draws)[vapply(draws, anyNA, TRUE)], unbounded)
  }
  add_term <- function(term) stats::update(cohort_formula, paste("~ . +", term))
  expect_same_as_subset(
    add_term("four_cases"), cohort$four_cases > 0, "four_cases"
  )
  expect_same_as_subset(
    add_term("clinic"), cohort$clinic == "small", "clinicsmall"
  )
  expect_same_as_subset(
    add_term("major_coded"), cohort$major_coded < 2,
    c("(Intercept)", "major_coded")
  )
})

test_that("separation by a combination of columns is found", {
  withr::local_seed(1)
  samples <- data.frame(a = sample(0:4, 200, TRUE), b = sample(0:4, 200, TRUE))
  tied <- samples$a == samples$b
  samples$y <- ifelse(tied, stats::rbinom(200, 1, 0.5), samples$a > samples$b)
  draws <- draw_cohort(y ~ a + b, samples)
  expect_equal(draws$deviance, draw_cohort(y ~ a, samples[tied, ])$deviance)

  fully_separated <- draw_cohort(y ~ a + b, samples[!tied, ])
  expect_identical(unique(fully_separated$deviance), 0)
  expect_identical(glance(fully_separated)$status, "separated")
})

test_that("separated samples are those that a long glm() fits perfectly", {
  withr::local_seed(2)
  separated <- 0
  for (trial in 1:150) {
    x <- matrix(sample(0:2, 24 * 6, TRUE, c(0.7, 0.2, 0.1)), 24)
    samples <- data.frame(y = c(0, 1, stats::rbinom(22, 1, 0.4)), x)
    fit <- suppressWarnings(stats::glm(
      y ~ ., stats::binomial(), samples,
      control = list(epsilon = 1e-11, maxit = 100)
    ))
    perfect <- sum(abs(samples$y - stats::fitted(fit)) < 1e-8)
    metadata <- get_record(draw_cohort(y ~ ., samples, draws = 16))
    expect_identical(metadata$separated, perfect)
    separated <- separated + (perfect > 0)
  }
  expect_gt(separated, 40)
})

test_that("a run that has not converged is reported", {
  expect_warning(
    draws <- posterior_deviance(cohort_formula, cohort, 200, "rwm", seed = 1),
    "not converged"
  )
  expect_identical(glance(draws)$status, "not_converged")
})

test_that("a covariate may be called deviance", {
  draws <- draw_cohort(y ~ deviance, transform(cohort, deviance = age))
  expect_equal(draws$deviance.1, draw_cohort(y ~ age)$age)
})

test_that("a nearly separated dosage gets the posterior that quadrature does", {
  # An imputed singleton: only the others' tiny dosages bound its effect.
  withr::local_seed(3)
  samples <- data.frame(y = rep(1:0, c(15, 35)), g = stats::rexp(50) / 1e4)
  samples$g[1] <- 1
  grid <- expand.grid(a = seq(-4, 2, by = 0.04), b = seq(10, 2e4, by = 20))
  signed <- cbind(1, samples$g) * (2 * samples$y - 1)
  deviance <- -2 * colSums(stats::plogis(signed %*% t(grid), log.p = TRUE))
  weights <- exp(-deviance / 2)

  draws <- draw_cohort(y ~ g, samples, draws = 10000)
  expect_gt(glance(draws)$ess, 3000)
  expect_near(
    mean(draws$deviance), stats::weighted.mean(deviance, weights), 0.1
  )
  expect_near(mean(draws$g) / stats::weighted.mean(grid$b, weights), 1, 0.05)
})

draws <- draw_cohort(y ~ age + singleton_case, draws = 2000)

test_that("tidy() equals the posterior package's summary", {
  skip_if_not_installed("posterior")
  converted <- posterior::as_draws_df(draws)
  expect_identical(posterior::nchains(converted), 4L)
  expected <- posterior::summarise_draws(
    posterior::subset_draws(converted, c("deviance", "(Intercept)", "age"))
  )
  actual <- tidy(draws)
  expect_identical(actual$term, c(expected$variable, "singleton_case"))
  expect_equal(actual$mean, c(as.numeric(expected$mean), NA))
  expect_equal(actual$sd, c(as.numeric(expected$sd), NA))
  expect_equal(actual$ess, c(as.numeric(expected$ess_bulk), NA))
  expect_equal(actual$rhat, c(as.numeric(expected$rhat), NA))
  expect_identical(glance(draws)$ess, actual$ess[[1]])
})

test_that("tidy() follows the rows that are left", {
  expect_identical(tidy(draws[2000:1, ]), tidy(draws))
  later <- draws[draws$.iteration > 100, ]
  expect_equal(tidy(later)$mean[[1]], mean(later$deviance))
  expect_input_error(tidy(draws[-1, ]), "equal length")
})

test_that("print() states the assumptions", {
  withr::local_options(width = 200)
  expect_output(print(draws), "201 cases \\(y = 1\\) and 496 controls")
  expect_output(print(draws), "predict 1 sample perfectly.*singleton_case")
  expect_output(print(draws), "2,000 draws in 4 chains, flat priors, seed 1")
})

test_that("the plots show the draws", {
  curve <- get_layer_points(plot(draws))
  expect_equal(curve$x[curve$y == 0.5], stats::median(draws$deviance))
  traces <- get_layer_points(plot(draws, type = "trace"))
  expect_identical(nlevels(traces$PANEL), 3L)
  expect_setequal(traces$y[traces$PANEL == 3], draws$age)
  expect_input_error(plot(draws, type = "trace", terms = "bmi"), "bmi")
})
