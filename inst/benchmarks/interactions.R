# The size, null mean Bayes factor and power of tests with `terms`, and the size
# of burden tests with missing calls. The figures are in docs/interactions.md.
#
#   Rscript inst/benchmarks/interactions.R [part] [variants] [seed]
#
# `part` is binomial, gaussian, exact, power, series, burden or all. Each cell
# of a size table tests `variants` null variants, divided among five cohorts.
source("inst/benchmarks/harness.R")
arguments <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c("all", 20000, 2), seq_along(arguments), arguments)
variant_count <- as.numeric(arguments[[2L]])
set.seed(as.integer(arguments[[3L]]))
sample_count <- 3000L
cohort_count <- 5L

tests <- list(
  `binary exposure` = c(y ~ age + smoke + .genotype, ~ .genotype:smoke),
  `continuous exposure` = c(y ~ age + smoke + .genotype, ~ .genotype:age),
  joint = c(y ~ age + smoke, ~ .genotype + .genotype:age),
  classes = c(y ~ age + smoke, ~ factor(.genotype)),
  `three sites` = c(y ~ age + smoke + site + .genotype, ~ .genotype:site)
)

# Each is a function of the covariates that returns a trait.
simulate_cases <- function(predictor) {
  stats::rbinom(sample_count, 1L, stats::plogis(predictor))
}
simulate_noise <- function() stats::rnorm(sample_count)
traits <- list(
  binomial = list(
    `50% cases` = \(x) simulate_cases(0.4 * x$age),
    `4% cases` = \(x) simulate_cases(0.4 * x$age + 0.5 * x$smoke - 3.4),
    `curved exposure` = \(x) simulate_cases(0.5 * x$age^2 - 2)
  ),
  gaussian = list(
    normal = \(x) 0.4 * x$age + simulate_noise(),
    `log-normal` = \(x) 0.4 * x$age + exp(simulate_noise()),
    count = \(x) stats::rpois(sample_count, exp(x$age - 1)),
    `80% zeros` = \(x) simulate_cases(-1.4) * stats::rexp(sample_count),
    `smokers' sd 2.5` = \(x) (1 + 1.5 * x$smoke) * simulate_noise(),
    `U-shaped sd` = \(x) (0.5 + abs(x$age)) * simulate_noise(),
    `curved exposure` = \(x) exp(x$age / 1.5) + simulate_noise()
  )
)

simulate_covariates <- function() {
  data.frame(
    age = stats::rnorm(sample_count),
    smoke = stats::rbinom(sample_count, 1L, 0.2),
    site = sample(c("a", "b", "c"), sample_count, TRUE, c(6, 3, 1))
  )
}

# A sparse matrix in which the frequency of each variant rises with age.
simulate_variants <- function(covariates, maf, count) {
  size <- stats::rpois(1L, 2 * maf * sample_count * count)
  genotypes <- Matrix::sparseMatrix(
    sample.int(sample_count, size, TRUE, exp(0.2 * covariates$age)),
    sample.int(count, size, TRUE),
    x = 1, dims = c(sample_count, count)
  )
  genotypes@x <- pmin(genotypes@x, 2)
  genotypes
}

# Rows without a result, such as collinear ones, cause an expected warning.
run_scan <- function(formula, data, genotypes, ...) {
  suppressMessages(suppressWarnings(
    compare_deviance(formula, data, genotypes = genotypes, draws = 0, ...)
  ))
}

# A matrix with the columns p_value, p_lrt and log_bf.
scan_null_variants <- function(family, trait, test, maf) {
  do.call(rbind, replicate(cohort_count, simplify = FALSE, {
    data <- simulate_covariates()
    data$y <- traits[[family]][[trait]](data)
    result <- run_scan(
      tests[[test]][[1L]], data,
      simulate_variants(data, maf, variant_count / cohort_count),
      family = family, terms = tests[[test]][[2L]]
    )
    cbind(p_value = result$p_value, p_lrt = result$p_lrt,
          log_bf = result$log_bf)
  }))
}

summarise_null <- function(rows) {
  get_size <- function(column, level) {
    mean(rows[, column] <= level, na.rm = TRUE) / level
  }
  # The mean of a Bayes factor converges slowly, so it is truncated at 100.
  data.frame(
    `p_lrt at 0.001` = get_size("p_lrt", 1e-3),
    `at 0.05` = get_size("p_value", 0.05),
    `at 0.001` = get_size("p_value", 1e-3),
    `mean BF` = mean(pmin(exp(rows[, "log_bf"]), 100), na.rm = TRUE),
    `max log BF` = max(rows[, "log_bf"], na.rm = TRUE),
    check.names = FALSE
  )
}

report_sizes <- function(family) {
  cells <- expand.grid(
    maf = c(0.002, 0.01, 0.1), test = names(tests),
    trait = names(traits[[family]]), stringsAsFactors = FALSE
  )[3:1]
  rows <- Map(scan_null_variants, family, cells$trait, cells$test, cells$maf)
  report(
    paste("Size over the nominal level:", family),
    cbind(cells, do.call(rbind, lapply(rows, summarise_null)))
  )
  report(
    paste("Pooled over tests and frequencies:", family),
    do.call(rbind, lapply(unique(cells$trait), function(trait) {
      pooled <- do.call(rbind, rows[cells$trait == trait])
      cbind(
        trait, summarise_null(pooled), tests = sum(!is.na(pooled[, 1L])),
        `p <= 1e-5` = sum(pooled[, "p_value"] <= 1e-5, na.rm = TRUE)
      )
    }))
  )
}

# The exact size for a binary trait and exposure. A variant is a table of its
# carriers by outcome and exposure, which has a hypergeometric probability.
compute_exact_sizes <- function(cases, exposed, carriers, test) {
  size <- 1000L
  cells <- expand.grid(y = 1:0, smoke = 1:0)
  counts <- round(size * c(outer(c(cases, 1 - cases), c(exposed, 1 - exposed))))
  tables <- as.matrix(expand.grid(rep(list(0:carriers), 3L)))
  tables <- cbind(tables, carriers - rowSums(tables))
  probabilities <- exp(
    colSums(lchoose(counts, t(tables))) - lchoose(size, carriers)
  )
  is_likely <- probabilities > 1e-9
  genotypes <- apply(tables[is_likely, ], 1L, function(table) {
    as.double(sequence(counts) <= rep(table, counts))
  })
  result <- run_scan(
    stats::update(tests[[test]][[1L]], ~ . - age), cells[rep(1:4, counts), ],
    genotypes, terms = if (test == "joint") {
      ~ .genotype * smoke
    } else {
      ~ .genotype:smoke
    }
  )
  get_size <- function(p_values, level) {
    sum(probabilities[is_likely][which(p_values <= level)]) / level
  }
  weighted <- probabilities[is_likely] * exp(result$log_bf)
  c(
    `p_lrt at 0.001` = get_size(result$p_lrt, 1e-3),
    `at 0.001` = get_size(result$p_value, 1e-3),
    `at 1e-5` = get_size(result$p_value, 1e-5),
    `mean BF` = sum(weighted, na.rm = TRUE) /
      sum(probabilities[is_likely][!is.na(weighted)])
  )
}

report_exact_sizes <- function() {
  cells <- expand.grid(
    carriers = c(12, 25, 45), exposed = c(0.5, 0.2), cases = c(0.5, 0.1),
    test = c("binary exposure", "joint"), stringsAsFactors = FALSE
  )[4:1]
  sizes <- do.call(mapply, c(compute_exact_sizes, cells, USE.NAMES = FALSE))
  report("Exact size over the nominal level", cbind(cells, t(sizes)))
}

report_power <- function() {
  cells <- expand.grid(
    maf = c(0.01, 0.2), test = names(tests)[1:3], family = names(traits),
    stringsAsFactors = FALSE
  )[3:1]
  compute_power <- function(family, test, maf) {
    p_values <- replicate(variant_count / 50, {
      data <- simulate_covariates()
      g <- stats::rbinom(sample_count, 2L, maf)
      exposure <- if (test == "binary exposure") 2.5 * data$smoke else data$age
      effect <- 0.045 * g * exposure / sqrt(maf)
      data$y <- if (family == "gaussian") {
        effect + simulate_noise()
      } else {
        simulate_cases(2.4 * effect - 1)
      }
      result <- run_scan(tests[[test]][[1L]], data, cbind(g),
                         family = family, terms = tests[[test]][[2L]])
      c(p_value = result$p_value, p_lrt = result$p_lrt)
    })
    rowMeans(p_values <= 0.001, na.rm = TRUE)
  }
  power <- do.call(mapply, c(compute_power, cells, USE.NAMES = FALSE))
  report("Power at 0.001", cbind(cells, t(power)))
}

# The series against full fits, in 50,000 samples with seven covariates. Half of
# the variants have 2% of their calls missing.
report_series <- function() {
  size <- 50000L
  data <- data.frame(
    age = stats::rnorm(size, 50, 10), smoke = stats::rbinom(size, 1L, 0.2),
    pc = I(matrix(stats::rnorm(5L * size), size))
  )
  genotypes <- vapply(
    rep(c(0.03, 0.1, 0.2, 0.4), 6L), stats::rbinom, double(size),
    n = size, size = 2L
  )
  data$y <- stats::rbinom(size, 1L, stats::plogis(
    0.03 * data$age - 3 + 0.1 * genotypes[, 3L] +
      0.25 * genotypes[, 4L] * data$smoke
  ))
  genotypes[, 13:24][stats::runif(12L * size) < 0.02] <- NA
  compare_methods <- function(test) {
    scan_timed <- function(genotypes) {
      seconds <- system.time(result <- run_scan(
        stats::update(test[[1L]], ~ . + pc), data, genotypes,
        terms = test[[2L]], threads = 1L
      ))[["user.self"]]
      list(rows = result, seconds = seconds)
    }
    series <- scan_timed(genotypes)
    exact <- withr::with_options(
      list(locusbayes.max_carrier_fraction = 0), scan_timed(genotypes)
    )
    get_error <- function(column, transform = identity) {
      errors <- transform(series$rows[[column]]) -
        transform(exact$rows[[column]])
      max(abs(errors), 0, na.rm = TRUE)
    }
    common <- genotypes[, rep(c(7L, 8L), 200L)]
    data.frame(
      log_p = get_error("p_value", log), log_bf = get_error("log_bf"),
      effect = get_error("effect_mean"), median = get_error("median"),
      series_ms = 1000 / 398 *
        (scan_timed(common)$seconds - scan_timed(common[, 1:2])$seconds),
      full_fit_ms = 1000 * exact$seconds / ncol(genotypes)
    )
  }
  report(
    "Largest error of the series, and CPU time for a variant",
    cbind(test = names(tests)[1:4],
          do.call(rbind, lapply(tests[1:4], compare_methods)))
  )
}

# Each is a function of `is_low` (a control, or a trait below its 80th
# percentile) that returns a samples by variants matrix of missing calls.
draw_missing <- function(probabilities) {
  matrix(stats::runif(sample_count * 20L) < probabilities, sample_count)
}
missing_patterns <- list(
  `5% at random` = \(is_low) draw_missing(0.05),
  `15 of 20 variants in most controls` = \(is_low) {
    outer(is_low & stats::runif(sample_count) < 0.8, 1:20 <= 15, `&`)
  },
  `15 of 20 variants in half the cases` = \(is_low) {
    outer(!is_low & stats::runif(sample_count) < 0.5, 1:20 <= 15, `&`)
  },
  `10 of 20 variants in all controls` = \(is_low) {
    outer(is_low, 1:20 <= 10, `&`)
  },
  `30% of controls' calls` = \(is_low) draw_missing(0.3 * is_low),
  `30% of cases' calls` = \(is_low) draw_missing(0.3 * !is_low)
)

report_burdens <- function() {
  cells <- expand.grid(
    family = names(traits), pattern = names(missing_patterns),
    stringsAsFactors = FALSE
  )[2:1]
  set_count <- variant_count / 100
  sets <- split(paste0("V", seq_len(20 * set_count)),
                rep(paste0("set", seq_len(set_count)), each = 20L))
  compute_sizes <- function(pattern, family) {
    data <- simulate_covariates()
    trait <- 0.4 * data$age + simulate_noise()
    is_low <- trait < stats::quantile(trait, 0.8)
    data$y <- if (family == "gaussian") trait else !is_low
    genotypes <- do.call(cbind, replicate(set_count, simplify = FALSE, {
      counts <- matrix(stats::rbinom(sample_count * 20L, 2L, 0.003), ncol = 20L)
      # Four pairs of variants are in perfect LD.
      counts[, c(2L, 4L, 18L, 20L)] <- counts[, c(1L, 3L, 17L, 19L)]
      replace(counts, missing_patterns[[pattern]](is_low), NA)
    }))
    collapsed <- lapply(
      c(any = "any", count = "count", weighted = "weighted"),
      \(method) collapse_rare(genotypes, sets, method = method, maf = 0.05)
    )
    copied <- suppressMessages(as.matrix(collapsed$count))
    results <- c(
      lapply(c(list(unadjusted = copied), collapsed),
             \(x) run_scan(y ~ age, data, x, family = family)),
      list(genes = suppressMessages(
        gene_evidence(y ~ age, data, genotypes, sets, family = family)
      ))
    )
    vapply(results, \(result) mean(result$p_value <= 0.05), 0)
  }
  sizes <- mapply(compute_sizes, cells$pattern, cells$family, USE.NAMES = FALSE)
  report("Null sets with p <= 0.05", cbind(cells, t(sizes)))
}

parts <- list(
  binomial = \() report_sizes("binomial"),
  gaussian = \() report_sizes("gaussian"),
  exact = report_exact_sizes, power = report_power, series = report_series,
  burden = report_burdens
)
if (arguments[[1L]] != "all") parts <- parts[arguments[[1L]]]
for (run_part in parts) run_part()
