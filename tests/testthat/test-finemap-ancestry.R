# A strong and a weak signal on unlinked variants, and a panel of 1,000 samples.
simulate_two_signals <- function() {
  frequency <- stats::runif(80, 0.15, 0.85)
  panel <- vapply(frequency, stats::rbinom, double(1000), n = 1000, size = 2)
  colnames(panel) <- paste0("v", 1:80)
  z <- drop(stats::cor(panel)[, 1:2] %*% c(20, 9)) + stats::rnorm(80)
  data <- data.frame(variant = colnames(panel), beta = z / 300, se = 1 / 300)
  list(data = data, panel = panel, frequency = frequency)
}

test_that("allele frequencies show how far a panel's LD can be trusted", {
  withr::local_seed(1)
  study <- simulate_two_signals()
  fit_with <- function(eaf = NULL, ...) {
    study$data$eaf <- eaf
    suppress_output(finemap(study$data, ld = study$panel, ...))
  }
  expected <- fit_with()
  expect_identical(summary(expected)$lead, c("v1", "v2"))
  # Matched frequencies of either allele, and a constant, change nothing.
  for (eaf in list(study$frequency, 1 - study$frequency, 0.3)) {
    expect_identical(fit_with(eaf)$pip, expected$pip)
  }
  # The Balding-Nichols model with an Fst of 0.1.
  distant <- stats::rbeta(80, 9 * study$frequency, 9 * (1 - study$frequency))
  signals <- summary(fit_with(distant))
  expect_identical(signals$lead, "v1")
  expect_match(signals$flags, "noisy_ld")
  expect_identical(
    fit_with(distant, robust = FALSE)$pip, fit_with(robust = FALSE)$pip
  )
})
