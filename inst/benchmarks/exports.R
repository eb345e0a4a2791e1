# Every export, with its printout and plot, on a small input, a usual one, and
# ten times that. A small time is the mean of many calls in a loop.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
set.seed(2)
options(cli.progress_show_after = Inf)
grDevices::png(tempfile())

time_calls_ms <- function(calls) {
  vapply(calls, function(call) {
    call_quietly <- function() suppressWarnings(suppressMessages(call()))
    first <- time_side_by_side(list(call_quietly), 1L)
    if (first > 2) {
      return(1e3 * first)
    }
    repeats <- min(200L, ceiling(0.3 / first))
    run_loop <- function() for (i in seq_len(repeats)) call_quietly()
    1e3 * time_side_by_side(list(run_loop), 1L) / repeats
  }, 0)
}

list_method_calls <- function(name, result) {
  stats::setNames(list(
    function() utils::capture.output(print(result)),
    function() print(plot(result))
  ), paste0(c("print(", "plot("), name, ")"))
}

list_sumstats_calls <- function(size) {
  loci <- max(3L, size %/% 700L)
  locus <- sort(rep_len(seq_len(loci), size))
  z <- rnorm(size) + 7 * !duplicated(locus)
  raw <- data.frame(
    SNP = paste0("rs", seq_len(size)), CHR = (locus - 1L) %% 22L + 1L,
    BP = (locus - 1L) %/% 22L * 3000000L + 100L * sequence(tabulate(locus)),
    A1 = "A", A2 = "C", BETA = z / 50, SE = 0.02
  )
  file <- tempfile()
  data.table::fwrite(raw, file, sep = "\t")
  tidy <- suppressMessages(as_sumstats(raw))
  tidy$coding <- runif(size) < 0.1
  assigned <- define_loci(tidy)
  fit <- finemap(assigned)
  shared <- suppressMessages(colocalise(fit, fit))
  region <- fit[fit$locus == fit$locus[[1L]], ]
  c(list(
    read_sumstats = function() read_sumstats(file),
    `read_sumstats, one region` = \() read_sumstats(file, region = region),
    as_sumstats = function() as_sumstats(raw),
    define_loci = function() define_loci(tidy),
    log_abf = function() log_abf(raw$BETA, raw$SE),
    finemap = function() finemap(assigned),
    credible_set = function() credible_set(fit),
    glance = function() glance(fit),
    summary = function() summary(fit),
    tidy = function() tidy(fit),
    prior_sensitivity = function() prior_sensitivity(fit),
    learn_priors = function() learn_priors(fit, "coding"),
    colocalise = function() colocalise(fit, fit),
    `plot(fit, "region")` = function() print(plot(fit, "region")),
    `plot(shared, "compare")` = function() print(plot(shared, "compare"))
  ), list_method_calls("loci", assigned), list_method_calls("fit", fit),
  list_method_calls("shared", shared))
}

list_signal_calls <- function(size) {
  # Each variant copies most of the one before, which gives decaying LD.
  alleles <- matrix(rbinom(1000L * size, 1L, 0.3), 1000L)
  for (j in 2:size) {
    kept <- runif(1000L) < 0.9
    alleles[kept, j] <- alleles[kept, j - 1L]
  }
  panel <- alleles[1:500, ] + alleles[501:1000, ]
  colnames(panel) <- paste0("v", seq_len(size))
  x <- scale(panel) / sqrt(499)
  causal <- round(size * c(0.2, 0.5, 0.8))
  z <- drop(crossprod(x, x[, causal] %*% c(12, -9, 7) + rnorm(500L)))
  locus <- data.frame(variant = colnames(panel), beta = z / 200, se = 1 / 200)
  fit <- suppressMessages(finemap(locus, ld = panel))
  list(
    `finemap, with a panel` = function() finemap(locus, ld = panel),
    credible_set = function() credible_set(fit),
    summary = function() summary(fit), tidy = function() tidy(fit),
    prior_sensitivity = function() prior_sensitivity(fit),
    colocalise = function() colocalise(fit, fit)
  )
}

list_cohort_calls <- function(size) {
  samples <- simulate_logistic_cohort(size, 6L)
  frequencies <- rep(c(0.3, 0.005), c(2L, 28L))
  genotypes <- sapply(frequencies, function(maf) rbinom(size, 2L, maf))
  colnames(genotypes) <- paste0("v", 1:30)
  sets <- split(colnames(genotypes), paste0("gene", rep(1:3, each = 10L)))
  draws <- posterior_deviance(y ~ ., samples)
  compare <- function(formula = y ~ ., ...) {
    compare_deviance(formula, samples, genotypes = genotypes, ...)
  }
  test_genes <- function() gene_evidence(y ~ ., samples, genotypes, sets)
  simulated <- simulate_gaw17(10L, people = size)
  run_study <- function() power_study(affected ~ age, simulated, c("v7", "v11"))
  studied <- run_study()
  c(
    list(
      collapse_rare = function() collapse_rare(genotypes),
      posterior_deviance = function() posterior_deviance(y ~ ., samples),
      `tidy(draws)` = function() tidy(draws),
      `compare_deviance, 30 variants` = compare,
      `the same, draws = 0` = function() compare(draws = 0),
      `the same, Gaussian` = function() compare(X1 ~ ., family = "gaussian"),
      `the same, an interaction` = \() compare(terms = ~ .genotype * X1),
      compare_models = function() compare_models(y ~ X1, y ~ X2 + X3, samples),
      `gene_evidence, 3 genes` = genes,
      `simulate_gaw17, 200 replicates` = \() simulate_gaw17(people = size),
      `power_study, 10 replicates` = study,
      `summary(study)` = function() summary(studied)
    ),
    list_method_calls("draws", draws), list_method_calls("study", studied),
    list_method_calls("comparison", suppressWarnings(compare())),
    list_method_calls("genes", suppressWarnings(suppressMessages(test_genes())))
  )
}

time_by_size <- function(make_calls, sizes, unit) {
  times <- sapply(sizes, function(size) time_calls_ms(make_calls(size)))
  colnames(times) <- paste(format(sizes, big.mark = ",", trim = TRUE), unit)
  data.frame(call = rownames(times), times, check.names = FALSE)
}

invisible(loadNamespace("ggplot2"))
report(
  "Summary statistics: milliseconds on two threads",
  time_by_size(list_sumstats_calls, c(30L, 100000L, 1000000L), "variants")
)
report(
  "One locus with three signals: milliseconds",
  time_by_size(list_signal_calls, c(50L, 2000L, 20000L), "variants")
)
report(
  "Cohorts: milliseconds on two threads",
  time_by_size(list_cohort_calls, c(150L, 3000L, 30000L), "samples")
)
report("Loading", data.frame(
  call = "library(locusbayes)", t(run_in_new_process("library(locusbayes)"))
))
