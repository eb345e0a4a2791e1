# Whole posterior_deviance() calls on two threads against one: 8 coefficients.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
set.seed(1)

threads <- expand.grid(
  draws = c(1e4, 2e5), samples = c(697, 10000), sampler = c("rwm", "auto"),
  stringsAsFactors = FALSE
)
seconds <- t(mapply(function(draws, size, sampler) {
  samples <- simulate_logistic_cohort(size, 8L)
  run_locusbayes <- function(threads) {
    posterior_deviance(y ~ ., samples, draws, sampler, 1L, threads)
  }
  time_side_by_side(list(
    `1 thread (s)` = function() run_locusbayes(1L),
    `2 threads (s)` = function() run_locusbayes(2L)
  ), rounds = if (draws * size > 1e9) 3L else 9L)
}, threads$draws, threads$samples, threads$sampler))
report("Threads", cbind(threads, seconds, ratio = seconds[, 1] / seconds[, 2]))
