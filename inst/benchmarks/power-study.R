# The whole GAW17-like study against a loop of MCMClogit runs, on two cores
# each: 200 replicates, the baseline and 17 factors, 10,000 draws a model.
source("inst/benchmarks/harness.R")

samples <- simulate_gaw17(seed = 1L)
variants <- c(paste0("v", 1:16), "any_rare")
baseline <- affected ~ age + smoke + ethnicity

# Gives the seconds spent sampling, and on the deviances of the draws.
run_model <- function(formula, replicate) {
  start <- Sys.time()
  draws <- suppressWarnings(
    MCMCpack::MCMClogit(formula, replicate, mcmc = 10000L, tune = 0.65)
  )
  sampled <- Sys.time()
  signed <- model.matrix(formula, replicate) * (2 * replicate$affected - 1)
  moved <- c(TRUE, rowSums(diff(draws) != 0) > 0)
  values <- 2 * colSums(log1p(exp(-tcrossprod(signed, draws[moved, ]))))
  stopifnot(length(values[cumsum(moved)]) == 10000L)
  as.numeric(diff(c(start, sampled, Sys.time())), units = "secs")
}

formulas <- c(baseline, lapply(variants, function(variant) {
  update(baseline, reformulate(c(".", variant)))
}))
invisible(loadNamespace("MCMCpack"))
replicates <- split(samples, samples$replicate)
parts <- NULL
seconds <- time_side_by_side(rounds = 1L, list(
  loop = function() {
    runs <- parallel::mclapply(replicates, function(rows) {
      rowSums(vapply(formulas, run_model, c(0, 0), rows))
    }, mc.cores = 2L)
    parts <<- Reduce(`+`, runs)
  },
  locusbayes = function() power_study(baseline, samples, variants, threads = 2L)
))
loop <- seconds[["loop"]]
seconds <- c(loop, loop * parts[[1L]] / sum(parts), seconds[["ours"]])
report("The GAW17-like study on two cores", data.frame(
  method = c("MCMClogit loop", "its sampling alone", "power_study()"), seconds,
  `times power_study()` = seconds / seconds[[3L]], check.names = FALSE
))
