# Scans of a quantitative trait and of an interaction, against PLINK 2, on one
# thread each. The cost of a further variant is the difference between a long
# scan and a short one, divided by the variants added.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
options(cli.progress_show_after = Inf)
set.seed(1)
rounds <- as.integer(c(commandArgs(TRUE), 3L)[[1L]])

samples <- cbind(
  IID = ids, simulate_logistic_cohort(biobank_size, 11L, intercept = -2)
)
samples$smoke <- stats::rbinom(biobank_size, 1L, 0.3)
samples$q <- samples$X1 + stats::rnorm(biobank_size)
covariates <- c(paste0("X", 1:10), "smoke")
table_file <- write_plink_samples(samples)
beds <- c(
  common = write_common_bed(1000L),
  rare = write_bed(simulate_rare_matrix(4000L, 100L))
)

# `variant_counts` are the long scans' variants: for locusbayes, then PLINK.
time_against_plink <- function(label, bed, outcome, variant_counts,
                               interaction = FALSE) {
  genotypes <- read_genotypes(paste0(beds[[bed]], ".bed"))
  run_locusbayes <- function(variant_count) {
    compare_deviance(
      stats::reformulate(covariates, outcome), samples, seq_len(variant_count),
      genotypes,
      id = "IID", draws = 0, threads = 1L,
      family = if (outcome == "q") "gaussian" else "binomial",
      terms = if (interaction) ~ .genotype * smoke else ~.genotype
    )
  }
  run_plink <- function(variant_count) {
    status <- system2("plink2", c(
      "--bfile", beds[[bed]], "--from v1 --to", paste0("v", variant_count),
      "--pheno", table_file, "--pheno-name", outcome, "--1 --covar", table_file,
      "--covar-name X1-X10,smoke --threads 1 --memory 4000 --glm hide-covar",
      if (interaction) "interaction --parameters 1-12,23 --tests 1,13",
      "--out", beds[[bed]]
    ), stdout = FALSE)
    stopifnot(status == 0L)
  }
  seconds <- time_side_by_side(rounds = rounds, list(
    function() run_locusbayes(2L),
    function() run_locusbayes(variant_counts[[1L]]),
    function() run_plink(2L), function() run_plink(variant_counts[[2L]])
  ))
  marginal_seconds <- diff(seconds)[c(1L, 3L)] / (variant_counts - 2L)
  data.frame(
    scan = label,
    `fixed (s)` = seconds[[1L]], `PLINK fixed (s)` = seconds[[3L]],
    `each (ms)` = 1e3 * marginal_seconds[[1L]],
    `PLINK each (ms)` = 1e3 * marginal_seconds[[2L]],
    speed = marginal_seconds[[2L]] / marginal_seconds[[1L]], check.names = FALSE
  )
}
report(
  "100,000 samples, 12 coefficients, draws = 0",
  rbind(
    time_against_plink(
      "Trait, common, 0.5% missing", "common", "q", c(1000L, 150L)
    ),
    time_against_plink(
      "Trait, 1 to 100 carriers", "rare", "q", c(4000L, 4000L)
    ),
    time_against_plink(
      "Trait, common, joint test", "common", "q", c(500L, 100L), TRUE
    ),
    time_against_plink(
      "Disease, common, joint test", "common", "y", c(500L, 50L), TRUE
    )
  )
)
