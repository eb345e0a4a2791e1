test_that("the worked example's set is reproduced", {
  fit <- finemap(make_four_variants())
  set <- credible_set(fit)
  expect_identical(set$variant, c("B", "A", "C"))
  expect_identical(set$rank, 1:3)
  expect_near(set$cum_pip, c(0.7851, 0.8889, 0.9732), 5e-5)
  expect_identical(credible_set(fit, 1)$in_set, rep(TRUE, 4))
  narrow <- finemap(make_four_variants(), coverage = 0.5)
  expect_identical(credible_set(narrow)$variant, "B")
  expect_input_error(credible_set(fit, 95), "0.95")
  expect_input_error(credible_set(make_four_variants()), "finemap")
})

test_that("tied variants enter together, in any row order", {
  data <- data.frame(
    variant = c("a", "b", "c"), beta = c(0.5, 0.4815, 0.4815), se = 0.05
  )
  for (rows in list(1:3, 3:1, c(2, 1, 3))) {
    set <- credible_set(finemap(data[rows, ], 0.04))
    expect_identical(set$variant, c("a", "b", "c"))
  }
})

test_that("coverage that is reached exactly is not lost to rounding", {
  weights <- c(0.7, 0.1, 0.09, 0.06, 0.05)
  fit <- finemap(data.frame(variant = 1:5, log_bf = log(weights)))
  sizes <- vapply(cumsum(weights), function(p) {
    nrow(credible_set(fit, min(p, 1)))
  }, 0L)
  expect_identical(sizes, 1:5)
})

test_that("sets equal those found by sorting, and nest as coverage grows", {
  set.seed(1)
  sizes <- sample(c(1:40, 100, 3000), 150, replace = TRUE)
  locus <- rep(seq_along(sizes), sizes)
  spread <- sample(c(0, 1e-4, 0.1, 1, 30), 150, replace = TRUE)[locus]
  log_bf <- round(stats::rnorm(length(locus)), locus %% 4) * spread
  data <- shuffle(data.frame(locus, variant = seq_along(locus), log_bf))
  inner <- integer()
  for (coverage in c(0.01, 0.5, 0.95, 0.999)) {
    fit <- finemap(data, coverage = coverage)
    expected <- ave(fit$pip, fit$locus, FUN = function(pip) {
      falling <- sort(pip, decreasing = TRUE)
      pip >= falling[cumsum(falling) >= coverage - 1e-12][1] * (1 - 1e-8)
    })
    expect_identical(fit$in_set, expected == 1)
    members <- credible_set(finemap(data), coverage)$variant
    expect_setequal(members, fit$variant[fit$in_set])
    expect_true(all(inner %in% members))
    inner <- members
  }
})
