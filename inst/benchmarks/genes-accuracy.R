# How close the genes' Bayes factors are to reference calculations, and whether
# the false discovery rate and the p-values hold. It takes about 3 minutes.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/genes-simulate.R")
source("tests/testthat/helper-genes.R")
bind_tables <- function(tables) do.call(rbind, tables)

compare_with_enumeration <- function(overlap, genes = 30L) {
  errors <- sapply(seq_len(genes), function(gene) {
    n <- 4000L
    counts <- sample(c(1:5, 10, 20, 40), 3L + (gene %% 5L == 0L), TRUE)
    g <- make_disjoint_variants(counts, n)
    if (overlap > 0) {
      copied <- g[, 1L] * (runif(n) < overlap)
      g[, 2L] <- if (overlap == 1) copied else pmax(g[, 2L], copied)
    }
    effects <- draw_causal(rep(0.4, ncol(g))) * rnorm(ncol(g), 1, 1.5)
    y <- rbinom(n, 1L, plogis(sample(c(0, -3), 1L) + g %*% effects))
    actual <- gene_evidence(y ~ 1, data.frame(y), g, maf = 0.5, threads = 1L)
    expected <- enumerate_gene(y, g)
    c(abs(actual$log_bf - expected$log_bf),
      max(abs(tidy(actual)$pip_if_associated - expected$pip)))
  })
  data.frame(
    overlap, genes, median_log_bf = median(errors[1L, ]),
    largest_log_bf = max(errors[1L, ]), median_pip = median(errors[2L, ]),
    largest_pip = max(errors[2L, ])
  )
}
set.seed(8301L)
report(
  "Errors against full enumeration, by the fraction of copied carriers",
  bind_tables(lapply(c(0, 0.3, 0.8, 1), compare_with_enumeration))
)

compare_with_sampling <- function(cases, each, effect) {
  cohort <- simulate_cohort(4000L, cases)
  g <- make_disjoint_variants(rep(each, 20L), cohort$n)
  y <- rbinom(cohort$n, 1L, plogis(cohort$eta + effect * rowSums(g)))
  data <- cbind(cohort$samples, y)
  actual <- gene_evidence(baseline, data, g, maf = 0.5, threads = 1L)
  sampled <- estimate_gene_log_bf(y, model.matrix(baseline, data), g)
  data.frame(
    cases = sum(y), carriers = actual$carriers,
    case_fraction = actual$case_carriers / sum(y), log_bf = actual$log_bf,
    sampled = sampled[["log_bf"]], se = sampled[["se"]]
  )
}
set.seed(8302L)
report("Large burdens against importance sampling", bind_tables(Map(
  compare_with_sampling, cases = rep(c(0.5, 0.02), each = 4L),
  each = c(10L, 30L, 60L, 60L, 5L, 10L, 20L, 40L),
  effect = c(1, 0.8, 0.5, 0, 1.6, 2, 2.5, 1.5)
)))

# One trait is affected by 50 of 1,000 genes, whose effects are those of the
# power study times `strength`.
measure_exome_discoveries <- function(trait, strength, cohort, genes, genotypes,
                                      exomes = 8L) {
  statistics <- replicate(exomes, {
    associated <- if (strength > 0) sample(length(genes), 50L)
    effects <- lapply(genes, function(gene) 0 * gene$maf)
    for (j in associated) {
      architecture <- sample(architectures, 1L)[[1L]]
      effects[[j]] <- strength * architecture(genes[[j]], trait == "balanced")
    }
    effects <- unlist(effects)
    eta <- cohort$eta + as.vector(genotypes$matrix %*% effects)
    y <- rbinom(cohort$n, 1L, plogis(eta))
    scan <- gene_evidence(
      baseline, cbind(cohort$samples, y), genotypes$matrix, genotypes$sets,
      threads = 1L
    )
    is_null <- !seq_along(genes) %in% associated
    compute_false_fraction <- function(fdr) {
      sum(is_null & fdr) / max(sum(fdr), 1)
    }
    variants <- tidy(scan)
    high_pip <- match(
      variants$variant[variants$pip > 0.9], genotypes$sets$variant
    )
    c(
      fraction = glance(scan)$prior_prob, statistics = sum(scan$fdr <= 0.05),
      false_at_0.05 = compute_false_fraction(scan$fdr <= 0.05),
      false_at_0.2 = compute_false_fraction(scan$fdr <= 0.2),
      prob_above_0.5 = sum(scan$prob > 0.5),
      associated = sum(scan$prob > 0.5 & !is_null),
      pip_above_0.9 = length(high_pip), causal = sum(effects[high_pip] != 0)
    )
  })
  data.frame(
    trait, strength, exomes, t(rowMeans(statistics)),
    se_at_0.05 = sd(statistics["false_at_0.05", ]) / sqrt(exomes)
  )
}
set.seed(8303L)
report("False discoveries, as means over exomes", bind_tables(lapply(
  names(traits), function(trait) {
    cohort <- simulate_cohort(10000L, traits[[trait]])
    genes <- replicate(1000L, simulate_gene(cohort), simplify = FALSE)
    genotypes <- as_genotypes(genes, cohort$n)
    bind_tables(lapply(c(0, 1, 2), function(strength) {
      measure_exome_discoveries(trait, strength, cohort, genes, genotypes)
    }))
  }
)))

# `outcome` simulates a trait, and `perturb` modifies the genotypes given it.
scan_null <- function(data, outcome, perturb = function(g, y) g, n = 2000L,
                      formula = baseline, traits = 20L, ...) {
  cohort <- simulate_cohort(n, 0.1)
  genes <- replicate(300L, simulate_gene(cohort, 15L), simplify = FALSE)
  genotypes <- as_genotypes(genes, n)
  samples <- data.frame(cohort$samples, noise = matrix(rnorm(20L * n), n))
  rows <- bind_tables(lapply(seq_len(traits), function(trait) {
    y <- outcome(cohort)
    scan <- gene_evidence(
      formula, cbind(samples, y), perturb(genotypes$matrix, y), genotypes$sets,
      maf = 0.05, threads = 1L, ...
    )
    data.frame(
      log_bf = scan$log_bf, p_value = scan$p_value,
      tidy(scan, type = "masks")[c("p_burden", "p_variance")]
    )
  }))
  rows <- stats::na.omit(rows)
  data.frame(
    data, genes = nrow(rows), mean_bf = mean(exp(rows$log_bf)),
    size_0.01 = mean(rows$p_value < 0.01),
    size_0.001 = mean(rows$p_value < 0.001),
    burden_0.001 = mean(rows$p_burden < 0.001),
    variance_0.001 = mean(rows$p_variance < 0.001)
  )
}
drop_case_calls <- function(g, y) {
  g <- as.matrix(g)
  cases <- which(y == 1)
  g[cases, ][runif(length(cases) * ncol(g)) < 0.4] <- NA
  g
}
simulate_skewed_trait <- function(cohort) cohort$eta + exp(rnorm(cohort$n))
set.seed(8304L)
report("Null genes in non-standard data", rbind(
  scan_null("500 samples, 24 coefficients", simulate_outcome, n = 500L,
            formula = y ~ .),
  scan_null("Cases lack 40% of calls", simulate_outcome, drop_case_calls,
            traits = 10L),
  scan_null("Homozygotes", simulate_outcome, function(g, y) 2 * g),
  scan_null("Normal trait", function(cohort) rnorm(cohort$n, cohort$eta),
            family = "gaussian"),
  scan_null("Log-normal trait", simulate_skewed_trait, family = "gaussian"),
  scan_null("90% zeros", function(cohort) {
    rbinom(cohort$n, 1L, 0.1) * rexp(cohort$n)
  }, family = "gaussian"),
  scan_null("Counts", function(cohort) rpois(cohort$n, 3 * exp(cohort$eta)),
            family = "gaussian"),
  scan_null("A minority with twice the sd", function(cohort) {
    rnorm(cohort$n, cohort$eta, 1 + cohort$samples$minority)
  }, family = "gaussian"),
  scan_null("Log-normal trait, normalise = FALSE", simulate_skewed_trait,
            family = "gaussian", normalise = FALSE)
))
