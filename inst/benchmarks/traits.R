# The calibration of quantitative traits: docs/models.md has the results.
# Rscript inst/benchmarks/traits.R [size|tail|effects] [seed] [real .bed]
source("inst/benchmarks/harness.R")
options(warn = 0L, locusbayes.threads = 1L, cli.progress_show_after = Inf)
arguments <- commandArgs(TRUE)
parts <- if (length(arguments) > 0L) arguments[[1L]] else c("size", "effects")
set.seed(as.integer(c(arguments[-1L], 1L)[[1L]]))

# Each is a function of a normal covariate `x` and the indicator `minority`.
traits <- list(
  normal = \(x, minority) x + rnorm(length(x)),
  `log-normal` = \(x, minority) exp(0.4 * x + rnorm(length(x))),
  `t, 2.5 df` = \(x, minority) x + rt(length(x), 2.5),
  `skewed noise` = \(x, minority) 5 * minority + rgamma(length(x), 0.3),
  `90% zeros` = function(x, minority) {
    rbinom(length(x), 1L, plogis(0.7 * x - 2.4)) * rexp(length(x))
  },
  counts = \(x, minority) rnbinom(length(x), 0.7, mu = exp(x / 2 - minority)),
  `five levels` = \(x, minority) rbinom(length(x), 4L, plogis(x / 2 + 2)),
  `minority, sd 2.5` = \(x, minority) rnorm(length(x), x, 1 + 1.5 * minority)
)

simulate_samples <- function(trait, sample_count) {
  x <- rnorm(sample_count)
  minority <- rbinom(sample_count, 1L, 0.15)
  data.frame(y = trait(x, minority), x, minority)
}

# Alleles are five times as frequent in the minority.
simulate_variants <- function(samples, allele_counts) {
  rows <- sample.int(
    nrow(samples), sum(allele_counts), TRUE, 1 + 4 * samples$minority
  )
  genotypes <- Matrix::sparseMatrix(
    rows, rep(seq_along(allele_counts), allele_counts),
    x = 1, dims = c(nrow(samples), length(allele_counts))
  )
  genotypes@x <- pmin(genotypes@x, 2)
  genotypes
}

run_scan <- function(samples, genotypes, ...) {
  suppressWarnings(suppressMessages(compare_deviance(
    y ~ x + minority, samples,
    genotypes = genotypes, family = "gaussian", draws = 0, ...
  )))
}

summarise_null <- function(rows, level) {
  data.frame(
    tests = sum(!is.na(rows$p_value)),
    size_over_nominal = mean(rows$p_value <= level, na.rm = TRUE) / level,
    mean_bf = mean(exp(rows$log_bf), na.rm = TRUE),
    coverage = mean(rows$conf_low < 0 & rows$conf_high > 0, na.rm = TRUE)
  )
}

measure_size <- function(name, allele_counts, study_count, level) {
  rows <- do.call(rbind, replicate(study_count, simplify = FALSE, {
    samples <- simulate_samples(traits[[name]], 3000L)
    rows <- tidy(run_scan(samples, simulate_variants(samples, allele_counts)))
    rows[c("p_value", "log_bf", "conf_low", "conf_high")]
  }))
  alleles <- paste(unique(range(allele_counts)), collapse = " to ")
  cbind(trait = name, alleles, summarise_null(rows, level))
}

if ("size" %in% parts) {
  report("Null variants in 3,000 samples, at 0.001", do.call(rbind, c(
    lapply(names(traits), measure_size, rep(1:3, 700L), 20L, 1e-3),
    lapply(names(traits), measure_size, rep(c(10L, 40L, 300L), 700L), 20L, 1e-3)
  )))
}

if ("tail" %in% parts) {
  report("Null variants in 3,000 samples, at 1e-5", do.call(rbind, lapply(
    names(traits)[c(2L, 5L, 6L)], measure_size, rep(c(2L, 5L, 20L), 2e4), 20L,
    1e-5
  )))
}

if (length(arguments) == 3L) {
  genotypes <- as.matrix(read_genotypes(arguments[[3L]]))
  report("Real genotypes, at 0.001", do.call(rbind, lapply(
    names(traits), function(name) {
      rows <- do.call(rbind, replicate(10L, simplify = FALSE, {
        samples <- simulate_samples(traits[[name]], nrow(genotypes))
        tidy(run_scan(samples, genotypes[, seq(1L, ncol(genotypes), 4L)]))
      }))
      cbind(trait = name, summarise_null(rows, 1e-3))
    }
  )))
}

# The variant adds `effect` standard deviations to the trait.
measure_effects <- function(name, frequency, effect) {
  rows <- replicate(300L, {
    samples <- simulate_samples(traits[[name]], 1000L)
    g <- matrix(rbinom(1000L, 2L, frequency))
    shift <- effect * sd(resid(lm(y ~ ., samples)))
    samples$y <- samples$y + shift * drop(g)
    row <- run_scan(samples, g)
    c(
      power = row$p_value <= 0.001,
      lm_power = run_scan(samples, g, normalise = FALSE)$p_value <= 0.001,
      coverage = row$conf_low < shift && row$conf_high > shift
    )
  })
  data.frame(trait = name, frequency, t(rowMeans(rows, na.rm = TRUE)))
}

if ("effects" %in% parts) {
  report("Power at 0.001, and coverage, in 1,000 samples", do.call(rbind, Map(
    measure_effects, rep(names(traits)[c(1L, 2L, 8L)], each = 2L),
    c(0.005, 0.3), c(1.1, 0.17)
  )))
}
