# The expected values come from long importance-sampling runs.
expect_reference <- function(expected, data, outcome, ...) {
  for (rows in split(expected, expected$baseline)) {
    formula <- stats::reformulate(rows$baseline[[1]], outcome)
    result <- compare_cohort(rows$variant, data, formula, ...)
    expect_identical(result$n, rows$n)
    expect_identical(result$status, ifelse(rows$separated, "separated", "ok"))
    expect_near(result$p_lrt / rows$p_value, 1, 0.001)
    expect_near(result$median, rows$median, 0.3)
    expect_near(result$lower, rows$lower, 0.7)
    expect_near(result$upper, rows$upper, 0.7)
    expect_near(result$prop_positive, rows$prop_positive, 0.02)
    expect_near(result$log_bf, rows$log_bf, 0.05)
  }
}

expected <- read_fixture("cohort-expected.csv")

test_that("the default sampler matches the reference cohort by every route", {
  expect_reference(expected, cohort, "y", draws = 10000)
  with_max_carrier_fraction(
    0, expect_reference(expected, cohort, "y", draws = 10000)
  )
  with_max_carrier_fraction(
    1, expect_reference(expected, cohort, "y", draws = 10000)
  )
})

test_that("the random walk matches the reference cohort", {
  skip_on_cran()
  expect_reference(expected, cohort, "y", draws = 3e5, sampler = "rwm")
})

test_that("both samplers match a real study whose baseline is separated", {
  asthma <- utils::read.csv(get_public_file("genotypes", "asthma.csv"))
  expected <- read_fixture("asthma-expected.csv")
  expect_reference(expected, asthma, "casecontrol", draws = 20000)
  expect_reference(
    expected, asthma, "casecontrol", draws = 6e5, sampler = "rwm"
  )
})

make_two_groups <- function(case_carriers, control_carriers) {
  data.frame(
    y = rep(1:0, c(30, 70)),
    g = as.integer(c(1:30 <= case_carriers, 1:70 <= control_carriers))
  )
}

test_that("two groups follow the Beta closed form", {
  draw_beta_deviance <- function(cases, controls) {
    if (cases == 0 || controls == 0) {
      return(0)
    }
    risk <- stats::rbeta(4e5, cases, controls)
    -2 * (cases * log(risk) + controls * log1p(-risk))
  }
  withr::local_seed(1)
  published <- list(c(3, 2, -1.28, 0.273), c(1, 0, -2.43, 0.08))
  for (case in published) {
    exact <- draw_beta_deviance(case[1], case[2]) +
      draw_beta_deviance(30 - case[1], 70 - case[2]) -
      draw_beta_deviance(30, 70)
    for (sampler in c("auto", "rwm")) {
      result <- compare_cohort(
        "g", make_two_groups(case[1], case[2]), y ~ 1,
        draws = 4e5, sampler = sampler
      )
      expect_near(result$median, case[3], 0.03)
      expect_near(result$prop_positive, case[4], 0.006)
      expect_near(
        c(result$lower, result$upper), stats::quantile(exact, c(0.025, 0.975)),
        0.15
      )
    }
  }
})

test_that("Bayes factors and effects equal two-dimensional quadrature", {
  log_likelihood <- function(eta, cases, controls) {
    cases * stats::plogis(eta, log.p = TRUE) +
      controls * stats::plogis(-eta, log.p = TRUE)
  }
  intercept <- seq(-4, 2, by = 0.03)
  for (case in list(c(3, 2), c(1, 0), c(6, 0), c(0, 9), c(20, 10))) {
    for (sds in list(c(0.2, 0.4, 0.8, 1.6), 0.05, 8)) {
      effect <- seq(-7, 7, length.out = 2001) * max(sds)
      prior <- rowMeans(
        outer(effect, sds, function(x, s) stats::dnorm(x, 0, s))
      )
      others <- log_likelihood(intercept, 30 - case[1], 70 - case[2])
      carriers <- log_likelihood(
        outer(intercept, effect, "+"), case[1], case[2]
      )
      mass <- colSums(exp(others + carriers)) * prior * diff(effect[1:2])
      mean <- stats::weighted.mean(effect, mass)
      sd <- sqrt(stats::weighted.mean((effect - mean)^2, mass))
      null <- sum(exp(log_likelihood(intercept, 30, 70)))

      result <- compare_cohort(
        "g", make_two_groups(case[1], case[2]), y ~ 1,
        prior_var = sds^2
      )
      expect_near(result$log_bf, log(sum(mass) / null), 0.005)
      expect_near(
        c(result$effect_mean, result$effect_sd), c(mean, sd), sd / 200
      )
    }
  }
})

test_that("mcse matches the spread of prop_positive over seeds", {
  skip_on_cran()
  variants <- c("common", "discordant_pair", "skewed", "four_cases")
  for (sampler in c("auto", "rwm")) {
    runs <- lapply(1:150, function(seed) {
      draws <- if (sampler == "auto") 2000 else 6000
      compare_cohort(variants, draws = draws, seed = seed, sampler = sampler)
    })
    spread <- apply(sapply(runs, `[[`, "prop_positive"), 1, stats::sd)
    expect_near(spread / rowMeans(sapply(runs, `[[`, "mcse")), 1, 0.25)
  }
})

test_that("simulation-based calibration gives uniform ranks", {
  skip_on_cran()
  withr::local_seed(4)
  samples <- data.frame(x = stats::rnorm(40), g = rep(1:0, c(3, 37)))
  covariates <- stats::model.matrix(~ x + g, samples)
  prior <- list(`(Intercept)` = c(-0.5, 1), x = c(0, 1), g = c(1, 2))
  for (sampler in c("auto", "rwm")) {
    ranks <- replicate(400, {
      truth <- stats::rnorm(3, c(-0.5, 0, 1), c(1, 1, 2))
      risk <- stats::plogis(drop(covariates %*% truth))
      samples$y <- stats::rbinom(40, 1, risk)
      if (length(unique(samples$y)) == 1) {
        return(rep(NA, 4))
      }
      draws <- draw_cohort(
        y ~ x + g, samples,
        draws = 2000, seed = NULL, sampler = sampler, prior = prior
      )
      deviance <- -2 * sum(stats::dbinom(samples$y, 1, risk, log = TRUE))
      thinned <- as.matrix(draws[seq(50, 1950, by = 50), -(1:3)])
      rowSums(t(thinned) < c(deviance, truth))
    })
    for (quantity in 1:4) {
      bins <- tabulate(stats::na.omit(ranks[quantity, ]) %/% 5 + 1, 8)
      expect_gt(stats::chisq.test(bins)$p.value, 0.001)
    }
  }
})
