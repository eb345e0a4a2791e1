read_fixture <- function(name) utils::read.csv(file.path("fixtures", name))

cohort <- read_fixture("cohort.csv")
cohort_formula <- y ~ age + smoke + ethnicity

suppress_package_conditions <- function(code) {
  suppressWarnings(
    suppressMessages(code, classes = "locusbayes_message"),
    classes = "locusbayes_warning"
  )
}

compare_cohort <- function(variants, data = cohort, formula = cohort_formula,
                           draws = 1000, seed = 1, ...) {
  suppress_package_conditions(
    compare_deviance(formula, data, variants, draws = draws, seed = seed, ...)
  )
}

draw_cohort <- function(formula = cohort_formula, data = cohort, draws = 1000,
                        seed = 1, ...) {
  suppress_package_conditions(posterior_deviance(
    formula, data, draws = draws, seed = seed, ...
  ))
}

# Runs `code` with the carrier methods tried for no variant (0) or for all (1).
with_max_carrier_fraction <- function(fraction, code) {
  withr::with_options(list(locusbayes.max_carrier_fraction = fraction), code)
}

simulate_logistic <- function(sample_count, covariates, intercept = -1,
                              sd = 0.3) {
  x <- matrix(stats::rnorm(sample_count * covariates), sample_count)
  risk <- stats::plogis(intercept + x %*% stats::rnorm(covariates, 0, sd))
  data.frame(y = stats::rbinom(sample_count, 1, risk), x)
}

result_columns <- c(
  "n", "carriers", "case_carriers", "maf", "p_value", "median", "lower",
  "upper", "prop_positive", "mcse", "ess", "rhat", "log_bf", "status"
)

expect_same_rows <- function(object, expected, columns = result_columns) {
  expect_equal(tidy(object)[columns], tidy(expected)[columns], tolerance = 1e-6)
}

get_layer_points <- function(plot, layer = 1L) ggplot2::layer_data(plot, layer)
