# What the benchmarks of several signals have in common: populations, studies
# and peers.
source("inst/benchmarks/harness.R")
options(locusbayes.threads = 1L)

# Genotypes with tree-like LD, at frequencies of 1% or more. Each haplotype is a
# mosaic of the earlier ones, plus its own mutations.
simulate_mosaic_population <- function(variants, sample_count = 2000L) {
  count <- 2L * sample_count
  sites <- 3L * variants
  origin <- sample(2:count, sites, TRUE, prob = 1 / seq_len(count - 1L))
  mutations_by_haplotype <- split(
    seq_len(sites), factor(origin, levels = seq_len(count))
  )
  hot_spots <- stats::rgamma(sites, 0.05) + 0.01
  haplotypes <- matrix(0L, sites, count)
  for (i in 2:count) {
    crossovers <- stats::rpois(1L, 0.085 * variants / (i - 1))
    cuts <- if (crossovers > 0L) sample.int(sites, crossovers, TRUE, hot_spots)
    parents <- sample.int(i - 1L, crossovers + 1L, TRUE)
    from <- parents[findInterval(seq_len(sites), sort(cuts)) + 1L]
    haplotypes[, i] <- haplotypes[(from - 1) * sites + seq_len(sites)]
    haplotypes[mutations_by_haplotype[[i]], i] <- 1L
  }
  haplotypes <- haplotypes[, sample.int(count)]
  counts <- t(
    haplotypes[, seq_len(sample_count)] + haplotypes[, -seq_len(sample_count)]
  )
  common <- which(abs(colMeans(counts) / 2 - 0.5) <= 0.49)
  counts <- counts[, common[seq_len(variants)]]
  colnames(counts) <- paste0("v", seq_len(variants))
  counts
}

# The correlations of genotypes, where each row stands for `copies` samples.
# This is several times quicker than cor(), because the product skips zeros.
compute_ld <- function(counts, copies = rep(1, nrow(counts))) {
  total <- sum(copies)
  sums <- colSums(counts * copies)
  products <- tcrossprod(t(counts * sqrt(copies))) - tcrossprod(sums) / total
  stats::cov2cor(products)
}

# A study of `n` samples drawn with replacement from a population. `x` has a row
# for each distinct sample, scaled so that crossprod(x) is the study's LD.
draw_study <- function(counts, n = 50000L) {
  copies <- drop(stats::rmultinom(1L, n, rep(1, nrow(counts))))
  x <- sweep(counts, 2L, colSums(counts * copies) / n) * sqrt(copies)
  norms <- sqrt(colSums(x^2))
  list(
    counts = counts, copies = copies, n = n, x = sweep(x, 2L, norms, "/"),
    sd = norms / sqrt(n)
  )
}

# `count` causal variants with r^2 below 0.5, and their expected z scores: from
# 6 to 40 for the first, and from 5 to the first's for the others.
draw_causal <- function(study, count) {
  repeat {
    causal <- sample.int(ncol(study$x), count)
    r <- crossprod(study$x[, causal, drop = FALSE])
    if (all(r[lower.tri(r)]^2 < 0.5)) break
  }
  top <- exp(stats::runif(1L, log(6), log(40)))
  sizes <- c(top, exp(stats::runif(2L, log(5), log(top))))[seq_len(count)]
  list(causal = causal, sizes = sizes * sample(c(-1, 1), count, TRUE))
}

# The summary statistics of a quantitative trait, per standard deviation of
# genotype.
draw_statistics <- function(study, truth) {
  n <- study$n
  root <- sqrt(study$copies)
  y <- drop(study$x[, truth$causal, drop = FALSE] %*% truth$sizes) +
    stats::rnorm(length(root)) * (root > 0)
  y <- y - root * sum(root * y) / n
  total <- sum(y^2) + stats::rchisq(1L, n - sum(root > 0))
  r <- unname(drop(crossprod(study$x, y))) / sqrt(total)
  data.frame(
    variant = colnames(study$x), beta = r * sqrt((n - 2) / (1 - r^2) / n),
    se = 1 / sqrt(n), n = n
  )
}

# The samples of a reference panel, in which every variant varies.
draw_panel <- function(counts, sample_count = 500L) {
  repeat {
    rows <- sample.int(nrow(counts), sample_count, TRUE)
    if (all(colSums(counts[rows, ]) %% (2L * sample_count) > 0)) return(rows)
  }
}

run_susie <- function(data, ld, ...) {
  suppressMessages(suppressWarnings(
    susieR::susie_rss(data$beta / data$se, ld, n = max(data$n), ...)
  ))
}
