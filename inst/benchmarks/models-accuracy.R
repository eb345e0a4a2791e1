# The accuracy of quantitative traits and of `terms`, against long runs of the
# samplers and against importance sampling. docs/models.md has the results.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
source("tests/testthat/helper-models.R")
options(warn = 0L, locusbayes.threads = 1L, cli.progress_show_after = Inf)
set.seed(as.integer(c(commandArgs(TRUE), 1L)[[1L]]))

compare <- function(...) {
  suppressWarnings(suppressMessages(tidy(compare_deviance(...))))
}

# A smoker's variant `g` adds twice as much to the log odds and to the trait.
simulate_cohort <- function(sample_count, coefficients, maf, effect,
                            intercept = -1) {
  data <- simulate_logistic_cohort(sample_count, coefficients - 1L, intercept)
  data$smoke <- stats::rbinom(sample_count, 1L, 0.4)
  data$g <- stats::rbinom(sample_count, 2L, maf)
  shift <- effect * data$g * (1 + data$smoke)
  data$y <- pmax(data$y, stats::runif(sample_count) < -expm1(-shift / 3))
  data
}
joint <- ~ .genotype + .genotype:smoke

measure_formula_errors <- function(family) {
  rows <- replicate(40L, simplify = FALSE, {
    sample_count <- sample(c(100L, 200L, 400L, 1000L), 1L)
    data <- simulate_cohort(
      sample_count, sample(c(3L, 7L, 12L), 1L), sample(c(0.01, 0.05, 0.3), 1L),
      sample(c(0, 3), 1L) / sqrt(sample_count), sample(c(0, -2), 1L)
    )
    if (family == "gaussian") data$y <- data$y + stats::rnorm(sample_count)
    terms <- sample(c(joint, ~ factor(.genotype)), 1L)[[1L]]
    run <- function(draws) {
      compare(y ~ ., data, "g", draws = draws, terms = terms, family = family)[
        c("median", "lower", "upper", "prop_positive")
      ]
    }
    formula <- run(0)
    if (is.na(formula$median)) formula else abs(formula - run(1e5))
  })
  errors <- do.call(rbind, rows)
  max_errors <- vapply(errors, max, 0, na.rm = TRUE)
  data.frame(
    family, cohorts = nrow(errors), answered = sum(!is.na(errors$median)),
    median = max_errors[["median"]],
    ends = max(max_errors[c("lower", "upper")]),
    proportion = max_errors[["prop_positive"]]
  )
}
report(
  "Largest errors of draws = 0, against 100,000 draws",
  rbind(measure_formula_errors("binomial"), measure_formula_errors("gaussian"))
)

measure_bayes_factor_errors <- function(sample_count, coefficients, maf,
                                        effect) {
  errors <- replicate(6L, {
    data <- simulate_cohort(sample_count, coefficients, maf, effect, -0.5)
    x <- stats::model.matrix(y ~ . - g, data)
    row <- compare(y ~ ., data, "g", draws = 0, terms = joint, prior_var = 1)
    fit <- suppressWarnings(stats::glm.fit(x, data$y, family = binomial()))
    # Importance sampling needs a baseline that is not separated.
    if (max(abs(fit$linear.predictors)) > 20) {
      return(NULL)
    }
    row$log_bf + sample_log_marginal(x, data$y, points = 4e4) -
      sample_log_marginal(
        cbind(x, data$g, data$g * data$smoke), data$y, 2L, points = 4e4
      )
  })
  errors <- unlist(errors)
  data.frame(
    sample_count, coefficients, maf, cohorts = length(errors),
    answered = sum(!is.na(errors)), error = max(abs(errors), 0, na.rm = TRUE)
  )
}
report(
  "Largest errors of a joint test's log_bf, against importance sampling",
  do.call(rbind, Map(
    measure_bayes_factor_errors, c(300L, 300L, 40L, 100L, 100L, 100L),
    c(7L, 7L, 4L, 10L, 18L, 26L), c(0.01, rep(0.3, 5L)), c(3, rep(0.5, 5L))
  ))
)
