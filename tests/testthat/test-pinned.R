test_that("the README's example gives the numbers of version 0.1.0", {
  pinned <- readRDS(test_path("fixtures", "pinned.rds"))
  now <- suppress_output(compute_pinned_results())
  # In that version the evidence moved by up to 0.0007 with the sampler.
  evidence <- c("p_value", "log_bf", "effect_mean", "effect_sd")
  pinned$walk[evidence] <- pinned$genes[evidence]
  # Its quadrature, which was coarser, gave effects to five decimals.
  expect_near(now$variants$effect_mean, pinned$variants$effect_mean, 1e-5)
  pinned$variants$effect_mean <- NULL
  for (name in names(pinned)) {
    then <- pinned[[name]]
    # That version's p_value was the likelihood-ratio test.
    if ("p_lrt" %in% names(now[[name]])) {
      names(then)[names(then) == "p_value"] <- "p_lrt"
    }
    expect_equal(now[[name]][names(then)], then, tolerance = 1e-6, info = name)
  }
})

test_that("every fitter and Bayes-factor method gives its pinned numbers", {
  expected <- readRDS(test_path("fixtures", "pinned-wide.rds"))
  actual <- suppress_output(compute_wide_pinned_results())
  for (name in names(expected)) {
    expect_equal(
      actual[[name]][names(expected[[name]])], expected[[name]],
      tolerance = 1e-6, info = name
    )
  }
})
