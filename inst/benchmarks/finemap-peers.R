# What the fine-mapping and colocalisation benchmarks have in common: data and
# peers.
source("inst/benchmarks/harness.R")
invisible(loadNamespace("coloc"))
data.table::setDTthreads(1L)
options(locusbayes.threads = 1L)

# Log odds ratios from 50,000 samples, with allele frequencies from 0.2% to 50%.
# Each locus has a signal, which a tenth of its variants tag. `unit` rescales
# the trait, and `strength` gives the range of the signals' z scores.
simulate_loci <- function(loci, size, unit = 1, strength = c(4, 12),
                          ids = paste0("rs", seq_len(loci * size))) {
  count <- loci * size
  maf <- exp(stats::runif(count, log(0.002), log(0.5)))
  se <- unit / sqrt(2 * 50000 * 0.25 * maf * (1 - maf))
  signal <- rep(stats::runif(loci, strength[[1]], strength[[2]]), each = size)
  r <- (stats::runif(count) < 0.1) * stats::runif(count)
  data.frame(
    locus = rep(seq_len(loci), each = size), variant = ids,
    beta = se * stats::rnorm(count, r * signal, sqrt(1 - r^2)), se = se
  )
}

# coloc's input. It is made before timing, to coloc's advantage.
as_coloc_studies <- function(data) {
  lapply(split(data, data$locus), function(locus) {
    list(
      snp = locus$variant, beta = locus$beta, varbeta = locus$se^2, type = "cc"
    )
  })
}

run_silently <- function(code) {
  sink(nullfile())
  on.exit(sink())
  suppressWarnings(code)
}
