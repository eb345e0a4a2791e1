test_that("a cumulative curve follows the distribution of its draws", {
  draws <- stats::qchisq(stats::ppoints(20000), 3)
  curve <- get_layer_points(plot_cdfs(
    compute_cdf_points(list(a = draws)), "Deviance"
  ))
  expect_near(curve$y, stats::pchisq(curve$x, 3), 1e-4)
})

test_that("long traces are thinned evenly, and keep their values", {
  chain <- rep(1:2, each = 6000)
  iteration <- rep(1:6000, 2)
  traces <- get_layer_points(
    plot_traces(list(a = chain * 1e4 + iteration), chain, iteration)
  )
  expect_equal(traces$x, rep(seq(10, 6000, by = 10), 2))
  expect_equal(traces$y, traces$group * 1e4 + traces$x)
})

test_that("a row from the formula is plotted, but has no trace", {
  samples <- simulate_gaw17(1, seed = 1)
  result <- compare_deviance(affected ~ age, samples, c("v8", "v7"), draws = 0)
  curves <- get_layer_points(plot(result, "difference"))
  expect_near(curves$x[curves$y == 0.5], result$median, 0.05)
  expect_input_error(plot(result, "trace"), "rwm")
})
