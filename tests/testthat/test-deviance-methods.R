# In the order of the C++ enumerations BayesFactorMethod and PValueMethod.
bayes_factor_methods <- c(
  "none", "series", "fixed_curvature", "carrier_newton", "full_fit",
  "expectation_propagation", "joint_laplace", "linear"
)
p_value_methods <- c(
  "none", "mid_p", "saddlepoint", "likelihood_ratio", "f", "sequential"
)

# Tests `g`, asserts which methods ran, and returns the core's row.
expect_methods <- function(bayes_factor, p_value, data, formula, ...) {
  run_core <- scan_cpp
  row <- NULL
  namespace <- asNamespace("locusbayes")
  rlang::env_binding_unlock(namespace, "scan_cpp")
  withr::defer(rlang::env_binding_lock(namespace, "scan_cpp"))
  rlang::local_bindings(.env = namespace, scan_cpp = function(...) {
    scanned <- run_core(...)
    row <<- scanned$rows
    scanned
  })
  compare_cohort("g", data, formula, draws = 0, prior_var = 1, ...)
  expect_identical(
    c(
      bayes_factor_methods[row$bayes_factor_method + 1],
      p_value_methods[row$p_value_method + 1]
    ),
    c(bayes_factor, p_value)
  )
  row
}

# Each design is a 2 by 2 table: cases and controls, and the carriers of each.
tables <- list(
  list("series", "saddlepoint", c(1000, 3000), c(330, 900)),
  list("fixed_curvature", "mid_p", c(1000, 3000), c(5, 3)),
  list("carrier_newton", "mid_p", c(200, 600), c(5, 3)),
  list("full_fit", "saddlepoint", c(200, 600), c(90, 200))
)
for (design in tables) {
  test_that(paste(design[[1]], "and", design[[2]], "match exact results"), {
    sizes <- design[[3]]
    carriers <- design[[4]]
    samples <- data.frame(
      y = rep(1:0, sizes),
      g = as.integer(sequence(sizes) <= rep(carriers, sizes))
    )
    row <- expect_methods(design[[1]], design[[2]], samples, y ~ 1)

    compute_log_likelihood <- function(predictor, counts) {
      counts[1] * stats::plogis(predictor, log.p = TRUE) +
        counts[2] * stats::plogis(-predictor, log.p = TRUE)
    }
    intercept <- seq(-2, -0.2, 0.01)
    effect <- seq(-5, 5, 0.01)
    larger <- compute_log_likelihood(intercept, sizes - carriers) +
      compute_log_likelihood(outer(intercept, effect, `+`), carriers) +
      rep(log(10 * stats::dnorm(effect)), each = length(intercept))
    expect_near(
      row$log_bf,
      log_mean_exp(larger) - log_mean_exp(compute_log_likelihood(
        intercept, sizes
      )),
      0.005
    )

    counts <- 0:sum(carriers)
    distance <- abs(counts - sum(carriers) * sizes[1] / sum(sizes))
    mid_p <- sum(
      stats::dhyper(counts, sizes[1], sizes[2], sum(carriers)) *
        (sign(distance - distance[carriers[1] + 1]) + 1) / 2
    )
    expect_near(row$p_value / mid_p, 1, 0.1)
  })
}

test_that("expectation propagation matches importance sampling", {
  withr::local_seed(1)
  samples <- simulate_logistic(80, 18, intercept = 0, sd = 0.1)
  samples$g <- stats::rbinom(80, 1, 0.15 + 0.4 * samples$y)
  row <- expect_methods("expectation_propagation", "mid_p", samples, y ~ .)
  x <- stats::model.matrix(y ~ ., samples)
  expect_near(
    row$log_bf,
    sample_log_marginal(x, samples$y, 1) - sample_log_marginal(
      x[, -20], samples$y
    ),
    0.05
  )
})

test_that("joint Laplace and the likelihood-ratio test match a full fit", {
  withr::local_seed(1)
  samples <- transform(trait_cohort, g = h)
  row <- expect_methods(
    "joint_laplace", "likelihood_ratio", samples, y ~ smoke,
    terms = ~ .genotype * smoke, normalise = FALSE
  )
  expect_methods(
    "joint_laplace", "sequential", samples, y ~ smoke,
    terms = ~ .genotype * smoke
  )
  x <- stats::model.matrix(y ~ smoke * g, samples)
  expect_near(
    row$log_bf,
    sample_log_marginal(x, samples$y, 2) - sample_log_marginal(
      x[, 1:2], samples$y
    ),
    0.02
  )
  expect_equal(
    row$p_value, compute_anova_p(y ~ smoke, ~ g * smoke, samples),
    tolerance = 1e-6
  )
})

test_that("the linear method and the F test match lm() at any size", {
  withr::local_seed(1)
  for (size in c(5, 300, 50000)) {
    for (slope in c(0, 2, 30) / sqrt(size)) {
      samples <- data.frame(g = rep_len(c(0, 1, 0), size))
      samples$q <- slope * samples$g + stats::rnorm(size)
      row <- expect_methods(
        "linear", "f", samples, q ~ 1, family = "gaussian", normalise = FALSE
      )
      expected <- compute_anova_p(q ~ 1, ~g, samples, stats::gaussian())
      expect_near(row$p_value / expected, 1, 1e-7)

      sums <- stats::cov(samples) / stats::var(samples$q)
      effect <- seq(-8, 8, 0.001) * stats::sd(samples$q)
      ratio <- 1 + effect * (effect * sums[1, 1] - 2 * sums[1, 2])
      log_density <- -(size - 1) / 2 * log(ratio) +
        log(16.001 * stats::dnorm(effect / stats::sd(samples$q)))
      expect_near(row$log_bf, log_mean_exp(log_density), 1e-3)
    }
  }
})
