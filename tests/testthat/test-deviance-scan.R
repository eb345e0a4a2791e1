expect_routes_agree <- function(...) {
  fast <- compare_cohort(..., draws = 20000)
  full <- with_max_carrier_fraction(
    0, compare_cohort(..., draws = 20000, seed = 2)
  )
  expect_false(any(full$route == "carriers"))
  expect_identical(fast$status, full$status)
  expect_near(fast$p_lrt / full$p_lrt, 1, 5e-4)
  expect_near(fast$log_bf, full$log_bf, 0.004)
  expect_near(fast$effect_mean, full$effect_mean, 0.004)
  error <- sqrt(fast$mcse^2 + full$mcse^2 + 1e-8)
  expect_near((fast$prop_positive - full$prop_positive) / error, 0, 4)
  expect_near(fast$median, full$median, 0.3)
  fast
}

test_that("both routes agree on variants confined to one ethnic group", {
  samples <- cohort
  in_group <- which(cohort$ethnicity == "D")
  for (count in c(2, 6, 40)) {
    samples[[paste0("d", count)]] <- tabulate(in_group[seq_len(count)], 697)
  }
  result <- expect_routes_agree(c("d2", "d6", "d40"), samples)
  expect_identical(result$route, c("carriers", "carriers", "independence"))
})

test_that("both routes agree in a large cohort, with missing calls", {
  withr::local_seed(1)
  samples <- simulate_logistic(6000, 3, intercept = -2)
  genotypes <- sapply(c(1, 2, 5, 20, 50, 50), function(carriers) {
    tabulate(sample(6000, carriers, prob = 1 + 2 * samples$y), 6000)
  })
  genotypes[which(genotypes[, 4] == 1)[1:3], 4] <- 2
  genotypes[sample(6000, 30), c(2, 6)] <- NA
  result <- expect_routes_agree(NULL, samples, y ~ ., genotypes = genotypes)
  expect_identical(result$route[1:4], rep("carriers", 4))
})

test_that("a rare variant that separates non-carriers is detected", {
  # Without its one case, the small clinic is separated.
  samples <- cohort
  moved <- which(cohort$y == 1)[[1]]
  samples$clinic[moved] <- "small"
  samples$carried <- tabulate(moved, 697)
  samples$untyped <- replace(cohort$discordant_pair, moved, NA)
  formula <- y ~ age + clinic
  result <- expect_routes_agree(c("carried", "untyped"), samples, formula)
  expect_identical(result$status, c("separated", "ok"))
  deviance <- function(data, formula) {
    stats::glm(formula, stats::binomial(), data)$deviance
  }
  ratio <- deviance(samples, formula) -
    deviance(samples[samples$clinic == "main", ], y ~ age)
  expect_equal(result$p_lrt[[1]], stats::pchisq(ratio, 1, lower.tail = FALSE))
})

test_that("any row of a large scan can be rerun alone", {
  withr::local_seed(2)
  genotypes <- matrix(stats::rbinom(697 * 1100, 2, 0.004), 697)
  genotypes[, 1050] <- cohort$with_missing
  colnames(genotypes) <- paste0("rs", 1:1100)
  scan <- compare_cohort(NULL, genotypes = genotypes, draws = 400, seed = NULL)
  expect_identical(scan$variant, colnames(genotypes))
  expect_length(unlist(get_row_values(scan, "draws")), 0)
  for (row in c(1, 1001, 1050, 1100)) {
    alone <- compare_cohort(
      scan$variant[row],
      genotypes = genotypes, draws = 400, seed = glance(scan)$seed
    )
    expect_identical(tidy(alone), tidy(scan)[row, ])
  }
})

test_that("kept draws are those summarised, and thinned when many", {
  result <- compare_cohort(c("with_missing", "four_cases"))
  for (row in 1:2) {
    draws <- get_row_values(result, "draws")[[row]]
    difference <- draws$model - draws$baseline
    expect_equal(stats::median(difference), result$median[row])
    expect_equal(mean(difference > 0), result$prop_positive[row])
    expect_lt(abs(stats::cor(draws$model, draws$baseline)), 0.12)
  }
  many <- get_row_values(compare_cohort("null", draws = 30000), "draws")[[1]]
  expect_length(many$model, 10000)
})

# Frequencies follow the first covariate. One centre has no case.
simulate_large_study <- function(size, frequencies, effects = 0,
                                 intercept = -2) {
  samples <- simulate_logistic(size, 3)
  genotypes <- sapply(frequencies, function(f) {
    stats::rbinom(size, 2, stats::plogis(stats::qlogis(f) + samples$X1 / 2))
  })
  risk <- stats::plogis(
    intercept + samples$X1 / 2 + genotypes %*% rep_len(effects, ncol(genotypes))
  )
  samples$small <- seq_len(size) <= 20
  samples$y <- stats::rbinom(size, 1, risk) * !samples$small
  list(samples = samples, genotypes = genotypes)
}

compare_study <- function(study, draws = 0, ...) {
  compare_cohort(
    NULL, study$samples, y ~ ., draws,
    genotypes = study$genotypes, ...
  )
}

test_that("the expansions of a large cohort give glm()'s test", {
  withr::local_seed(3)
  study <- simulate_large_study(
    8001, c(2e-4, 0.002, 0.02, 0.1, 0.3, 0.3, 0.3), c(0, 1, 0, 0, 0, 0.25, 1)
  )
  hard <- study$genotypes
  forms <- list(
    hard, replace(hard, stats::runif(length(hard)) < 0.03, NA),
    replace(hard, stats::runif(length(hard)) < 0.07 * study$samples$y, NA),
    replace(hard, stats::runif(length(hard)) < 0.3 * study$samples$y, NA),
    abs(hard - stats::rbeta(length(hard), 0.05, 20))
  )
  for (genotypes in forms) {
    study$genotypes <- genotypes
    fast <- compare_study(study)
    ratios <- apply(genotypes, 2, function(g) {
      kept <- !is.na(g) & !study$samples$small
      x <- cbind(1, as.matrix(study$samples[2:4]), g)[kept, ]
      deviance <- function(x) {
        suppressWarnings(stats::glm.fit(
          x, study$samples$y[kept],
          family = stats::binomial(), control = list(epsilon = 1e-12)
        ))$deviance
      }
      deviance(x[, -5]) - deviance(x)
    })
    expect_near(
      log(fast$p_lrt),
      stats::pchisq(ratios, 1, lower.tail = FALSE, log.p = TRUE), 0.002
    )
    full <- with_max_carrier_fraction(0, compare_study(study))
    expect_identical(fast$status, full$status)
    expect_near(fast$log_bf, full$log_bf, 0.01)
    shift <- (fast$effect_mean - full$effect_mean) / full$effect_sd
    expect_near(shift, 0, 0.01)
    expect_near(log(fast$p_value / 3) / log(full$p_value / 3), 1, 0.02)
  }
})

test_that("a formula row depends on no other row, thread count or seed", {
  withr::local_seed(4)
  study <- simulate_large_study(10000, rep(c(0.001, 0.05, 0.3), 14))
  study$genotypes[sample(420000, 2000)] <- NA
  study$genotypes[, 42] <- 2 - study$genotypes[, 3]
  colnames(study$genotypes) <- paste0("v", 1:42)
  scan <- compare_study(study, 10000, threads = 2)
  expect_setequal(scan$route, "formula")
  expect_identical(scan$log_bf[[42]], scan$log_bf[[3]])
  expect_equal(scan$or_lower[[42]], 1 / scan$or_upper[[3]])
  expect_identical(tidy(compare_study(study, threads = 1)), tidy(scan))
  study$genotypes <- study$genotypes[, 39, drop = FALSE]
  alone <- compare_study(study, 10000, seed = 2)
  expect_identical(tidy(alone), tidy(scan)[39, ])

  plotted <- get_plotted_deviances(get_row_values(alone, "draws")[[1]])
  expect_near(
    stats::quantile(plotted$model - plotted$baseline, c(0.025, 0.5, 0.975)),
    c(alone$lower, alone$median, alone$upper), 0.15
  )
  by_random_walk <- compare_study(study, 200, sampler = "rwm")
  expect_identical(by_random_walk$route, "rwm")
  expect_identical(by_random_walk$log_bf, alone$log_bf)
})

test_that("without draws, a summary meets the reference or is missing", {
  expected <- read_fixture("cohort-expected.csv")
  for (rows in split(expected, expected$baseline)) {
    formula <- stats::reformulate(rows$baseline[[1]], "y")
    result <- compare_cohort(rows$variant, cohort, formula, draws = 0)
    expect_identical(result$route, rep("formula", nrow(rows)))
    expect_near(result$median, rows$median, 0.3)
    expect_near(c(result$lower, result$upper), c(rows$lower, rows$upper), 0.7)
    expect_near(result$prop_positive, rows$prop_positive, 0.02)
  }
  withr::local_seed(5)
  overfitted <- simulate_logistic(100, 25, intercept = 0, sd = 0.1)
  overfitted$g <- stats::rbinom(100, 2, 0.3)
  result <- compare_cohort("g", overfitted, y ~ ., draws = 0)
  expect_true(is.na(result$median) && is.na(result$route))
  expect_false(anyNA(c(result$p_value, result$log_bf)))
  expect_input_error(compare_cohort("common", draws = 0, sampler = "rwm"), "16")
})

test_that("p_value has at most twice its nominal size in a 2 by 2 table", {
  levels <- 10^seq(-2, -5, by = -0.1)
  for (cases in c(1000, 200, 20)) {
    samples <- data.frame(y = rep(1:0, c(cases, 2000 - cases)))
    for (carriers in c(3, 8, 13, 40, 120)) {
      case_counts <- 0:min(carriers, cases)
      probabilities <- stats::dhyper(case_counts, cases, 2000 - cases, carriers)
      case_counts <- case_counts[probabilities > 1e-9]
      genotypes <- sapply(case_counts, function(j) {
        tabulate(c(seq_len(j), cases + seq_len(carriers - j)), 2000)
      })
      p <- compare_cohort(
        NULL, samples, y ~ 1, 0, genotypes = genotypes
      )$p_value
      sizes <- colSums(
        probabilities[probabilities > 1e-9] * outer(p, levels, `<=`)
      )
      expect_lt(max(sizes / levels), 2.05)
    }
  }
})

test_that("p_value is calibrated with many fitted covariates, and dosages", {
  withr::local_seed(6)
  p <- replicate(4, {
    samples <- simulate_logistic(100, 15, intercept = 0, sd = 0.2)
    genotypes <- abs(
      matrix(stats::rbinom(40000, 2, 0.1), 100) - stats::rbeta(40000, 0.1, 5)
    )
    compare_cohort(
      NULL, samples, y ~ ., 0,
      genotypes = genotypes, prior_var = 1e-6
    )$p_value
  })
  expect_near(c(mean(p < 0.05) / 0.05, mean(p < 0.5) / 0.5), 1, 0.3)
})

test_that("matched pairs get McNemar's mid-p and their own Bayes factor", {
  effect <- seq(-12.0005, 12, 0.001)
  prior <- rowMeans(outer(effect, c(0.2, 0.4, 0.8, 1.6), function(b, sd) {
    stats::dnorm(b, 0, sd)
  }))
  for (discordant in list(c(18, 7), c(1, 0), c(4, 9), c(45, 3))) {
    samples <- data.frame(pair = factor(rep(1:50, 2)), y = rep(1:0, each = 50))
    samples$g <- tabulate(
      c(seq_len(discordant[1]), 101 - seq_len(discordant[2])), 100
    )
    result <- compare_cohort("g", samples, y ~ pair, draws = 0)
    count <- sum(discordant)
    expect_equal(
      result$p_value,
      sum(stats::pbinom(min(discordant) - 0:1, count, 0.5))
    )
    if (count > 40) {
      expect_identical(result$status, "too_many_coefficients")
      expect_identical(result$log_bf, NA_real_)
      next
    }
    mass <- (effect / -expm1(-effect))^discordant[1] *
      (effect / expm1(effect))^discordant[2] * prior
    expect_near(result$log_bf, log(0.001 * sum(mass)), 0.02)
    ends <- effect[findInterval(c(0.025, 0.975), cumsum(mass) / sum(mass))]
    expect_near(log(c(result$or_lower, result$or_upper)), ends, 0.02)
  }
})

test_that("a nearly separated carrier gives the same result by any route", {
  withr::local_seed(7)
  x <- stats::rt(400, 1.5)
  samples <- data.frame(x, y = stats::rbinom(400, 1, stats::plogis(5 * x)))
  # These two share a coefficient, whose likelihood is a plateau.
  samples[1:2, ] <- list(c(3, -3), 1:0)
  samples$level <- 1:400 <= 2
  samples$g <- tabulate(1, 400)
  formula <- y ~ x + level
  result <- compare_cohort("g", samples, formula, draws = 0)
  expect_identical(
    compare_cohort("g", samples, formula, 16, sampler = "rwm")$log_bf,
    result$log_bf
  )
  # The plateau's width is linear in the effect, so log_bf is 0.
  expect_near(result$log_bf, 0, 0.02)
})
