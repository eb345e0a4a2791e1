test_that("each instruction set agrees with R's own arithmetic", {
  set.seed(1)
  for (count in c(1:9, 1001)) {
    se <- 10^stats::runif(count, -40, 2)
    z <- stats::runif(count, -38, 38)
    log_bf <- (z^2 * 0.04 / (se^2 + 0.04) - log1p(0.04 / se^2)) / 2
    compute_sum <- function(t) {
      s <- se^2 / (se^2 + 0.04 * exp(t))
      sum(sqrt(s) * exp(-s * z^2 / 2))
    }
    near <- vapply(c(-1e-4, 0, 1e-4), compute_sum, 0)
    for (form in run_finemap_kernels_cpp(z * se, se, 0.04)) {
      expect_near(form$log_bf, log_bf, 1e-12)
      expect_near(form$log_total, log_sum_exp(log_bf), 1e-12)
      expected_pip <- proportions(exp(form$log_bf - max(form$log_bf)))
      expect_near((form$pip + 1e-290) / (expected_pip + 1e-290), 1, 1e-14)
      expect_near(form$sums[[1]] / near[[2]], 1, 1e-12)
      slopes <- c(mean(diff(near)) / 1e-4, diff(diff(near)) / 1e-8)
      expect_equal(form$sums[2:3] / near[[2]], slopes / near[[2]],
                   tolerance = 1e-3)
    }
  }
})

test_that("equal estimates tie exactly at every index", {
  for (form in run_finemap_kernels_cpp(rep(0.3, 7), rep(0.07, 7), 0.04)) {
    expect_length(unique(form$pip), 1)
  }
})
