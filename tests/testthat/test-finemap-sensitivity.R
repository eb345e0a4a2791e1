test_that("each variance gives what finemap() gives with it", {
  set.seed(1)
  data <- shuffle(simulate_loci(c(20, 30), z = 4))
  names(data)[[1]] <- "gene"
  prior <- stats::runif(50)
  fit <- function(v) finemap(data, v, prior, coverage = 0.8, by = "gene")
  sensitivity <- prior_sensitivity(shuffle(fit("auto")), c(1, 0.001))
  for (variance in c(0.001, 1)) {
    expected <- fit(variance)
    rows <- sensitivity[sensitivity$prior_var == variance, ]
    expect_equal(rows$pip, expected$pip[match(rows$variant, data$variant)])
    expect_setequal(rows$variant[rows$in_set], credible_set(expected)$variant)
    columns <- c("gene", "lead", "lead_pip", "set_size", "log_bf")
    found <- glance(rows)
    expect_equal(
      found[match(glance(expected)$gene, found$gene), columns],
      glance(expected)[columns]
    )
  }
  expect_input_error(glance(sensitivity[sensitivity$pip < 0.1, ]), "removed")
})

test_that("the default range surrounds the variance that was used", {
  sensitivity <- prior_sensitivity(data.frame(variant = "a", beta = 12, se = 2))
  expect_equal(sensitivity$prior_var, 140 * 10^seq(-2, 2, by = 0.5))
  sensitivity <- prior_sensitivity(finemap(make_four_variants()))
  expect_equal(
    sort(ggplot2::layer_data(plot(sensitivity), 2)$y), sort(sensitivity$pip)
  )
})

test_that("a fit to Bayes factors has no prior to vary", {
  fit <- finemap(data.frame(variant = "a", log_bf = 1))
  expect_input_error(prior_sensitivity(fit), "no prior")
  expect_input_error(prior_sensitivity(make_four_variants(), -1), "prior_var")
})
