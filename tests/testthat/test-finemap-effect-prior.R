test_that("auto keeps 0.04 for ordinary effects and widens for large ones", {
  expect_identical(glance(finemap(make_four_variants()))$prior_var, 0.04)
  single <- data.frame(variant = "a", beta = 12, se = 2)
  expect_equal(glance(finemap(single))$prior_var, 140)
  expect_identical(glance(finemap(single, 0.04))$prior_var, 0.04)
})

test_that("auto finds the global maximum that a fine grid finds", {
  set.seed(1)
  data <- do.call(rbind, lapply(1:240, function(i) {
    count <- sample(c(2, 3, 9, 60), 1)
    se <- 10^(stats::runif(count, -2.5, -1.5) + sample(0:3, 1, prob = 4:1))
    z <- stats::rnorm(count, 0, sample(c(1, 2, 5), 1))
    data.frame(
      locus = i, variant = seq_len(count), beta = z * se, se = se,
      weight = stats::rexp(count)^(i %% 3)
    )
  }))
  actual <- glance(finemap(data, prior = "weight"))
  grid <- exp(seq(-20, 14, by = 0.01))
  best <- vapply(split(data, data$locus), function(locus) {
    log_bf <- outer(seq_len(nrow(locus)), grid, function(i, w) {
      compute_density_log_bf(locus$beta[i], locus$se[i], w)
    })
    value <- log(drop(locus$weight %*% exp(log_bf)) / sum(locus$weight))
    c(grid[which.max(value)], max(value))
  }, c(0, 0))
  widened <- unname(best[1, ] > 0.04)
  expect_gt(min(sum(widened), sum(!widened)), 50)
  expect_near(log(actual$prior_var), log(pmax(best[1, ], 0.04)), 0.006)
  expect_gt(min(actual$log_bf[widened] - best[2, widened]), -1e-9)
})

test_that("once widened, PIPs do not depend on the trait's units", {
  set.seed(2)
  data <- simulate_loci(rep(50, 10), z = 7, unit = 100)
  larger <- transform(data, beta = beta * 1e6, se = se * 1e6)
  expect_near(finemap(larger)$pip, finemap(data)$pip, 1e-8)
})

test_that("a weighted mixture is used as given", {
  data <- make_four_variants()
  fit <- finemap(data, c(0.01, 1), prior_weights = c(3, 1))
  bf <- 0.75 * exp(compute_density_log_bf(data$beta, data$se, 0.01)) +
    0.25 * exp(compute_density_log_bf(data$beta, data$se, 1))
  expect_equal(fit$pip, bf / sum(bf))
  expect_equal(glance(fit)$prior_var, 0.2575)
  expect_output(print(fit), "mixture of 0.01, 1 with weights 0.75, 0.25")
})

test_that("trait_sd follows coloc, given or estimated", {
  data <- as_coloc_study("D1")
  study <- attr(data, "study")
  given <- coloc::finemap.abf(study)$lABF.[1:500]
  expect_near(finemap(data, trait_sd = study$sdY)$log_bf, given, 1e-10)
  study$sdY <- NULL
  estimated <- suppress_output(coloc::finemap.abf(study))$lABF.[1:500]
  expect_near(finemap(data, trait_sd = "estimate")$log_bf, estimated, 1e-10)
})

test_that("trait_sd can differ between traits, and is checked", {
  data <- cbind(
    make_four_variants(), gene = c(1, 2, 1, 2), sd = c(2, 10, 2, 10)
  )
  fit <- finemap(data, by = "gene", trait_sd = "sd")
  expect_equal(glance(fit)$prior_var, c(0.09, 2.25))
  expect_input_error(finemap(data, trait_sd = "sd"), "varies")
  expect_input_error(finemap(data, trait_sd = -1), "positive")
  expect_input_error(finemap(data, trait_sd = "estimate"), "frequencies")
  expect_input_error(finemap(data, 0.1, trait_sd = 1), "left out")
})

rescale_trait <- function(data, unit) {
  transform(data, beta = beta * unit, se = se * unit)
}

test_that("Bayes factors do not depend on a trait's units", {
  withr::local_seed(3)
  for (n in c(300, 1e5)) {
    for (z in c(0, 4.5, 9)) {
      data <- simulate_one_peak(z, n)
      expected <- finemap(data)$log_bf
      for (unit in c(1e-6, 0.01, 0.3, 100, 1e6)) {
        expect_near(finemap(rescale_trait(data, unit))$log_bf, expected, 1e-6)
      }
    }
  }
})

test_that("without sample sizes, a clear signal in small units is actual", {
  withr::local_seed(4)
  bare <- simulate_one_peak(5, 300)[c("chr", "pos", "beta", "se")]
  log_bf <- vapply(c(1, 1e-4, 1e-8), function(unit) {
    glance(finemap(rescale_trait(bare, unit)))$log_bf
  }, 0)
  expect_near(log_bf[-1], log_bf[[1]], 1.2)
  expect_equal(log_bf[[2]], log_bf[[3]])
})

test_that("standardised traits and log odds ratios keep the convention", {
  withr::local_seed(5)
  data <- simulate_one_peak(2, 4e5)
  cases <- c(0.5, 0.05, 0.001)
  for (unit in c(0.7, 1, 1 / sqrt(cases * (1 - cases)))) {
    expect_identical(glance(finemap(rescale_trait(data, unit)))$prior_var, 0.04)
  }
})

test_that("a failed fit does not set the prior, but a huge signal does", {
  withr::local_seed(6)
  data <- data.frame(
    variant = 1:201, beta = c(0.11, stats::rnorm(200, 0, 0.02)), se = 0.02
  )
  for (failed in list(c(100, 17), c(-1e4, 500), c(100, 5), c(10, 1.7))) {
    data[201, c("beta", "se")] <- failed
    expect_gt(finemap(data)$pip[[1]], 0.9)
  }
  data$beta[[1]] <- 6
  expect_equal(glance(finemap(data))$prior_var, 36, tolerance = 1e-3)
})
