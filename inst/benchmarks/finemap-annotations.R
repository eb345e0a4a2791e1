# What learn_priors() recovers, and what its priors do to 95% sets. Each locus
# is 200 neighbouring variants of susieR::N3finemapping, with their real LD.
source("inst/benchmarks/harness.R")
# Arguments: the seed, and the fraction of the studies to run.
arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
settings <- replace(
  c(seed = 2718, fraction = 1), seq_along(arguments), arguments
)
set.seed(settings[["seed"]])
utils::data("N3finemapping", package = "susieR")
size <- 200L
x <- scale(N3finemapping$X[, 401:600]) # nolint: object_name_linter.
ld <- stats::cor(x)
spectrum <- eigen(ld, symmetric = TRUE)
root <- spectrum$vectors %*% diag(sqrt(pmax(spectrum$values, 0)))

# Each annotation marks a tenth of the variants, and only the first can matter.
# In a hard `case`, signals are weak, the first annotation marks a hundredth of
# the variants, or the second annotation copies half of the first.
simulate_study <- function(loci, annotations, enrichment, case = "usual") {
  marks <- matrix(stats::runif(loci * size * annotations) < 0.1, loci * size)
  uniform <- stats::runif(loci * size)
  if (case == "rare") marks[, 1L] <- uniform < 0.01
  if (case == "overlap") marks[uniform < 0.5, 2L] <- marks[uniform < 0.5, 1L]
  weight <- matrix(enrichment^marks[, 1L], size)
  causal <- apply(weight, 2L, function(w) sample(size, 1L, prob = w))
  se <- if (case == "weak") 0.08 else 0.03
  z <- ld[, causal] * rep(stats::rnorm(loci, 0, 0.2) / se, each = size) +
    root %*% matrix(stats::rnorm(size * loci), size)
  data.frame(
    locus = c(col(z)), variant = seq_len(size), beta = se * c(z), se = se,
    causal = c(row(z) == causal[col(z)]), mark = marks
  )
}

learn_marks <- function(fit) {
  learn_priors(fit, grep("^mark", names(fit), value = TRUE))
}

check_intervals <- function(loci, annotations, enrichment, case) {
  terms <- tidy(learn_marks(finemap(
    simulate_study(loci, annotations, enrichment, case)
  )))
  truth <- c(enrichment, rep(1, annotations - 1L))
  covers <- terms$lower < truth & truth < terms$upper
  c(
    true_log = log(enrichment), estimate = terms$estimate[[1L]],
    std_error = terms$std_error[[1L]], first_covered = covers[[1L]],
    second_covered = covers[2L], others_covered = mean(covers[-(1:2)]),
    above_1 = terms$lower[[1L]] > 1
  )
}

check_sets <- function(loci, annotations, enrichment) {
  fit <- finemap(simulate_study(loci, annotations, enrichment))
  refit <- finemap(learn_marks(fit), prior = "prior")
  c(
    coverage_equal = mean(fit$in_set[fit$causal]),
    coverage_learned = mean(refit$in_set[fit$causal]),
    median_size_equal = stats::median(glance(fit)$set_size),
    median_size_learned = stats::median(glance(refit)$set_size)
  )
}

run_designs <- function(designs, check) {
  designs$studies <- ceiling(designs$studies * settings[["fraction"]])
  means <- lapply(seq_len(nrow(designs)), function(i) {
    design <- designs[i, names(designs) != "studies"]
    rowMeans(replicate(designs$studies[[i]], do.call(check, design)))
  })
  cbind(designs, do.call(rbind, means))
}

report("95% intervals for enrichments", run_designs(utils::read.table(text = "
  loci annotations enrichment case    studies
  10   1           1          usual   500
  10   1           2          usual   500
  10   1           10         usual   500
  10   1           50         usual   500
  10   10          10         usual   500
  30   1           2          usual   500
  30   1           10         weak    500
  30   1           20         rare    500
  30   5           10         overlap 500
  30   30          3          usual   200
  30   30          10         usual   200
  100  1           2          usual   500
  100  10          5          overlap 200
  300  1           10         usual   200
", header = TRUE), check_intervals))

report("95% sets under learned priors", run_designs(utils::read.table(text = "
  loci annotations enrichment studies
  300  1           10         30
  300  10          10         30
  300  10          1          30
  30   30          1          100
", header = TRUE), check_sets))
