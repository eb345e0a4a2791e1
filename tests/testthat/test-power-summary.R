# As version 0.1.0 made them, with the likelihood-ratio test in p_value.
as_study <- function(p_value, prop_positive, log_bf, variant = "a") {
  rows <- tibble::tibble(variant, p_value, prop_positive, log_bf, status = "ok")
  tibble::new_tibble(rows, class = "locusbayes_power")
}
p <- (1:100 - 0.5) / 200
study <- as_study(p, 4 * p * (p < 0.25), -stats::qlogis(p / 2))

test_that("summary() gives medians, ranges, power and tests", {
  table <- summary(study)
  expect_identical(
    table$method, rep(c("p_lrt", "prop_positive", "bayes_factor"), each = 3)
  )
  expect_identical(table$level, rep(c(0.1, 0.05, 0.01), 3))
  expect_equal(table$power, c(20, 10, 2, 55, 53, 51, 40, 20, 4) / 100)
  expect_equal(
    unlist(table[1, c("median", "lower", "upper")], use.names = FALSE),
    stats::quantile(p, c(0.5, 0.025, 0.975), names = FALSE)
  )
  expect_equal(
    table$wilcoxon_p[4],
    stats::wilcox.test(p, study$prop_positive, exact = FALSE)$p.value
  )
  expect_equal(
    table$equal_power_p[4], stats::prop.test(c(55, 20), c(100, 100))$p.value
  )
  expect_identical(table$wilcoxon_p[1], NA_real_)
})

test_that("null replicates give the size, and the power at equal size", {
  uniform <- 1:199 / 200
  null <- as_study(uniform, sqrt(uniform), -stats::qlogis(uniform / 2))
  table <- summary(as_study(p, sqrt(p), -stats::qlogis(p / 2)), null, 0.101)
  expect_equal(table$size, c(20, 2, 40) / 199)
  # Each method is a monotone function of the p-value, so they are equals.
  expect_equal(table$power_at_size, rep(0.2, 3))
  expect_identical(summary(study, null, 0.001)$power_at_size, rep(NA_real_, 3))
  expect_input_error(summary(study, as_study(1, 1, 1, "b")), "lacks.* a")
  expect_input_error(summary(study, levels = 5), "levels")
})

test_that("the calibrated p-value is a fourth method, beside the paper's", {
  study$p_lrt <- p / 2
  table <- summary(study, levels = 0.05)
  expect_identical(table$method[c(1, 4)], c("p_lrt", "p_value"))
  expect_equal(table$power[c(1, 4)], c(0.2, 0.1))
})

test_that("a replicate without a value is no detection", {
  table <- summary(as_study(c(0.01, NA), NA_real_, NA_real_), levels = 0.05)
  expect_identical(table$power, c(0.5, 0, 0))
  expect_identical(table$replicates, c(1L, 0L, 0L))
})

test_that("the plot has a box for each variant and method", {
  expect_equal(
    get_layer_points(plot(study))$middle, summary(study)$median[c(1, 4)]
  )
})
