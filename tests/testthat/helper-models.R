# A cohort with a binary outcome `y`, a trait `q`, a common variant `g` with
# missing calls, a variant `h` correlated with it, and a singleton.
trait_cohort <- withr::with_seed(7, local({
  n <- 400
  samples <- data.frame(
    age = stats::rnorm(n, 50, 10), smoke = stats::rbinom(n, 1, 0.3),
    site = sample(c("a", "b", "c"), n, TRUE), g = stats::rbinom(n, 2, 0.3),
    single = replace(numeric(n), 5, 1)
  )
  samples$h <- ifelse(
    stats::runif(n) < 0.7, samples$g, stats::rbinom(n, 2, 0.3)
  )
  effect <- with(samples, 0.02 * (age - 50) + 0.2 * g + 0.6 * g * smoke)
  samples$y <- stats::rbinom(n, 1, stats::plogis(effect - 1))
  samples$q <- 10 + 3 * (effect + stats::rnorm(n))
  samples$g[11:30] <- NA
  samples
}))

compare_trait <- function(variants = "g", formula = q ~ age + smoke + site,
                          data = trait_cohort, ...) {
  compare_cohort(variants, data, formula, family = "gaussian", ...)
}

# The p-value of anova() for the terms that `added` puts into `formula`.
compute_anova_p <- function(formula, added, data, family = stats::binomial()) {
  larger <- stats::update(formula, paste(". ~ . +", deparse1(added[[2L]])))
  data <- stats::na.omit(data[all.vars(larger)])
  fits <- lapply(list(formula, larger), function(model) {
    suppressWarnings(stats::glm(model, family, data, epsilon = 1e-12))
  })
  test <- if (family$family == "gaussian") "F" else "LRT"
  table <- stats::anova(fits[[1L]], fits[[2L]], test = test)
  table[2L, ncol(table)]
}

log_mean_exp <- function(x) max(x) + log(mean(exp(x - max(x))))

# The log marginal likelihood of a logistic model, by importance sampling, with
# flat priors but for the last `added` columns.
sample_log_marginal <- function(x, y, added = 0, sd = 1, points = 20000) {
  k <- ncol(x)
  precision <- rep(c(0, 1 / sd^2), c(k - added, added))
  mode <- numeric(k)
  for (step in 1:25) {
    risk <- drop(stats::plogis(x %*% mode))
    curvature <- crossprod(x, x * risk * (1 - risk)) + diag(precision, k)
    mode <- mode + solve(curvature, crossprod(x, y - risk) - precision * mode)
  }
  df <- 15
  z <- matrix(stats::rnorm(k * points), k) /
    rep(sqrt(stats::rchisq(points, df) / df), each = k)
  beta <- drop(mode) + backsolve(chol(curvature), z)
  proposal <- lgamma((df + k) / 2) - lgamma(df / 2) - k / 2 * log(df * pi) +
    sum(log(diag(chol(curvature)))) - (df + k) / 2 * log1p(colSums(z^2) / df)
  log_mean_exp(
    colSums(stats::plogis((x * (2 * y - 1)) %*% beta, log.p = TRUE)) -
      colSums(precision * beta^2) / 2 - added / 2 * log(2 * pi * sd^2) -
      proposal
  )
}
