# The error of a scan's approximations against full fits. Each part can be
# run alone by giving its name: expansions, formula or laplace.
source("inst/benchmarks/harness.R")
parts <- commandArgs(TRUE)
if (length(parts) == 0L) parts <- c("expansions", "formula", "laplace")

compare <- function(samples, genotypes, ...) {
  suppressWarnings(suppressMessages(compare_deviance(
    y ~ ., samples,
    genotypes = genotypes, seed = 1L, threads = 1L, ...
  )))
}
with_full_fits <- function(code) {
  withr::with_options(list(locusbayes.max_carrier_fraction = 0), code)
}

# Allele frequencies follow the first covariate, as they follow ancestry. The
# second is heavy-tailed. `centres` adds small centres, one of them without a
# case, and some with a single one.
simulate_study <- function(n, covariates, intercept, frequencies, effects = 0,
                           centres = FALSE) {
  x <- matrix(rnorm(n * covariates), n)
  x[, 2L] <- rt(n, 5)
  genotypes <- vapply(frequencies, function(f) {
    rbinom(n, 2L, plogis(qlogis(f) + 0.4 * x[, 1L]))
  }, numeric(n))
  predictor <- intercept + x %*% rnorm(covariates, 0, 0.25) +
    scale(genotypes, scale = FALSE) %*% rep_len(effects, length(frequencies))
  samples <- data.frame(y = rbinom(n, 1L, plogis(predictor)), x)
  if (centres) {
    samples$centre <- rep(
      c("a", "b", "c", "d"), c(30, 30, n / 4, 0.75 * n - 60)
    )
    samples$y[1:60] <- 1:60 == 31
  }
  list(samples = samples, genotypes = genotypes)
}
set_missing_calls <- function(genotypes, fraction) {
  replace(genotypes, runif(length(genotypes)) < fraction, NA)
}
max_abs <- function(x) max(abs(x), na.rm = TRUE)

if ("expansions" %in% parts) {
  set.seed(1)
  cases <- expand.grid(
    calls = c("all", "1% missing", "20% missing", "dosages"),
    intercept = c(0, -2, -4.5), stringsAsFactors = FALSE
  )
  errors <- Map(cases$calls, cases$intercept, f = function(calls, intercept) {
    study <- simulate_study(
      20000, 7, intercept, rep(c(1e-4, 1e-3, 0.005, 0.02, 0.1, 0.3), each = 4),
      c(0, 0, 0.15, 0.4),
      centres = intercept == -2
    )
    g <- study$genotypes
    g <- switch(calls,
      all = g,
      dosages = abs(g - rbeta(length(g), 0.05, 20)),
      set_missing_calls(g, if (calls == "1% missing") 0.01 else 0.2)
    )
    approximate <- compare(study$samples, g, draws = 0)
    full <- with_full_fits(compare(study$samples, g, draws = 0))
    stopifnot(identical(approximate$status, full$status))
    data.frame(
      cases = mean(study$samples$y), calls = calls,
      `log p_lrt` = max_abs(log(approximate$p_lrt / full$p_lrt)),
      `log p_value, relative` = max_abs(
        log(approximate$p_value / full$p_value) / (1 - log(full$p_value))
      ),
      log_bf = max_abs(approximate$log_bf - full$log_bf),
      `effect, in sds` = max_abs(
        (approximate$effect_mean - full$effect_mean) / full$effect_sd
      ),
      check.names = FALSE
    )
  })
  report(
    "Largest errors against full fits: 20,000 samples, 24 variants a row",
    do.call(rbind, errors)
  )
}

if ("formula" %in% parts) {
  set.seed(2)
  cases <- utils::read.csv(text = "n,covariates,intercept,centres
    40,3,0,FALSE
    100,2,0,FALSE
    100,7,0,FALSE
    300,7,-1,FALSE
    300,15,-1,FALSE
    700,7,-1,TRUE
    700,27,-1,FALSE
    700,39,-1,FALSE
    2000,7,-3.5,TRUE
    10000,7,-2,TRUE
    10000,7,-5,FALSE")
  errors <- lapply(split(cases, seq_len(nrow(cases))), function(case) {
    frequencies <- c(c(1, 2, 5, 15) / (2 * case$n), 0.3)
    if (case$n <= 2000) frequencies <- c(frequencies, frequencies)
    study <- simulate_study(
      case$n, case$covariates, case$intercept, frequencies, c(1, 0.1),
      case$centres
    )
    g <- study$genotypes
    g[, c(FALSE, TRUE)] <- set_missing_calls(g[, c(FALSE, TRUE)], 0.05)
    formula <- compare(study$samples, g, draws = 0)
    given <- which(formula$route == "formula")
    row <- data.frame(
      samples = case$n, cases = sum(study$samples$y),
      coefficients = 1 + case$covariates + 3 * case$centres,
      separated = ifelse(case$centres, "yes", "no"),
      variants = sum(!is.na(formula$p_value)), `by formula` = length(given),
      median = NA, ends = NA, proportion = NA, check.names = FALSE
    )
    if (length(given) == 0L) {
      return(row)
    }
    drawn <- with_full_fits(
      compare(study$samples, g[, given, drop = FALSE], draws = 1e5)
    )
    error <- function(name) max_abs(formula[[name]][given] - drawn[[name]])
    row[c("median", "ends", "proportion")] <- list(
      error("median"), max(error("lower"), error("upper")),
      error("prop_positive")
    )
    row
  })
  report(
    "Largest errors of the formula against 100,000 draws",
    do.call(rbind, errors)
  )
}

if ("laplace" %in% parts) {
  set.seed(3)
  sds <- c(0.2, 0.4, 0.8, 1.6)
  prior <- function(b) rowMeans(outer(b, sds, function(b, s) dnorm(b, 0, s)))

  # With a coefficient for each matched set, the sets' integrals multiply.
  integrate_matched_log_bf <- function(y, g, set) {
    b <- seq(-8, 8, 0.05)
    a <- seq(-30, 30, 0.25)
    kinds <- table(tapply(paste(y, g), set, \(x) toString(sort(x))))
    log_likelihood <- Reduce(`+`, Map(names(kinds), kinds, f = \(kind, count) {
      members <- matrix(scan(text = gsub(",", "", kind), quiet = TRUE), 2L)
      terms <- apply(members, 2L, simplify = FALSE, function(member) {
        plogis((2 * member[1L] - 1) * outer(a, b * member[2L], `+`))
      })
      count * log(colSums(Reduce(`*`, terms)))
    }))
    log(0.05 * sum(exp(log_likelihood - log_likelihood[b == 0]) * prior(b)))
  }
  compare_matched <- function(sets, controls) {
    set <- rep(seq_len(sets), each = controls + 1L)
    y <- as.numeric(!duplicated(set))
    g <- vapply(c(0, 0, 0.3, 0.6, 0.9, 1.2), function(effect) {
      rbinom(length(y), 2L, plogis(runif(1L, -4, -1) + effect * y))
    }, y)
    actual <- compare(data.frame(y, set = factor(set)), g, draws = 0)
    list(actual, apply(g, 2L, integrate_matched_log_bf, y = y, set = set))
  }

  # Importance sampling from a t distribution, refitted to its weighted draws.
  estimate_log_evidence <- function(x, y, has_effect) {
    fit <- suppressWarnings(glm.fit(x, y, family = binomial()))
    k <- ncol(x)
    centre <- fit$coefficients
    if (has_effect) centre[k] <- max(min(centre[k], 2), -2)
    spread <- solve(
      crossprod(x * sqrt(fit$weights)) + diag(c(numeric(k - 1L), has_effect))
    )
    for (size in c(1e4, 1e4, 2e4, 1e5)) {
      widths <- rep(sqrt(20 / rchisq(size, 20)), each = k)
      z <- matrix(rnorm(size * k), k) * widths
      root <- t(chol(spread))
      points <- centre + root %*% z
      log_weights <- -colSums(log1p(exp((1 - 2 * y) * x %*% points))) +
        (if (has_effect) log(prior(points[k, ])) else 0) -
        lgamma((20 + k) / 2) + lgamma(10) + k / 2 * log(20 * pi) +
        sum(log(diag(root))) + (20 + k) / 2 * log1p(colSums(z^2) / 20)
      weights <- exp(log_weights - max(log_weights))
      tempered <- cov.wt(t(points), weights^0.8)
      centre <- tempered$center
      spread <- tempered$cov
    }
    max(log_weights) + log(mean(weights))
  }
  compare_unmatched <- function(n, covariates, intercept) {
    study <- simulate_study(
      n, covariates, intercept, c(0.03, 0.1, 0.3), c(1, 0, 0.8)
    )
    x <- model.matrix(y ~ ., study$samples)
    y <- study$samples$y
    exact <- apply(
      study$genotypes, 2L, \(g) estimate_log_evidence(cbind(x, g), y, TRUE)
    )
    actual <- compare(study$samples, study$genotypes, draws = 0)
    list(actual, exact - estimate_log_evidence(x, y, FALSE))
  }

  results <- list(
    `20 pairs` = compare_matched(20, 1), `100 pairs` = compare_matched(100, 1),
    `300 pairs` = compare_matched(300, 1),
    `100 sets of 1 to 4` = compare_matched(100, 4),
    `40 samples, 5 covariates` = compare_unmatched(40, 5, 0),
    `100 samples, 10 covariates` = compare_unmatched(100, 10, -1.5),
    `100 samples, 25 covariates` = compare_unmatched(100, 25, 0),
    `300 samples, 25 covariates` = compare_unmatched(300, 25, -1)
  )
  report(
    "log_bf against quadrature (matched sets) or importance sampling",
    data.frame(
      study = names(results),
      variants = vapply(results, \(x) nrow(x[[1L]]), 0),
      `NA` = vapply(results, \(x) sum(is.na(x[[1L]]$log_bf)), 0),
      `largest log_bf` = vapply(results, \(x) max_abs(x[[1L]]$log_bf), 0),
      `largest error` = vapply(results, function(x) {
        max_abs(x[[1L]]$log_bf - x[[2L]])
      }, 0),
      check.names = FALSE
    )
  )
}
