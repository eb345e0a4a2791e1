# Both samplers against MCMCpack, mcmc and rstanarm, as whole calls on one
# thread. Every effective size is posterior::ess_bulk() of the deviance. The
# peers are tuned beforehand, and the time to compute their deviances is not
# counted.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
set.seed(1)
options(cli.progress_show_after = Inf)

compute_deviances <- function(coefficients, samples) {
  signed <- model.matrix(y ~ ., samples) * (2 * samples$y - 1)
  moved <- c(TRUE, rowSums(diff(coefficients) != 0) > 0)
  values <- apply(coefficients[moved, , drop = FALSE], 1L, function(beta) {
    -2 * sum(plogis(signed %*% beta, log.p = TRUE))
  })
  values[cumsum(moved)]
}

# Each sampler gives its coefficients, or the result of posterior_deviance().
run_mcmc_logit <- function(samples, draws, step) {
  unclass(MCMCpack::MCMClogit(
    y ~ ., samples,
    burnin = draws %/% 20, mcmc = draws, tune = step / sqrt(ncol(samples))
  ))
}

run_metrop <- function(samples, draws, step) {
  fit <- glm(y ~ ., binomial(), samples)
  signed <- model.matrix(fit) * (2 * samples$y - 1)
  mcmc::metrop(
    function(beta) -sum(log1p(exp(-signed %*% beta))), coef(fit), draws,
    scale = step / sqrt(ncol(samples)) * t(chol(vcov(fit)))
  )$batch
}

run_stan <- function(samples, draws) {
  as.matrix(suppressWarnings(rstanarm::stan_glm(
    y ~ ., binomial(), samples,
    prior = NULL, prior_intercept = NULL, QR = TRUE, chains = 1L,
    warmup = 300L, iter = 300L + draws, refresh = 0L, seed = 1L
  )))
}

run_locusbayes <- function(samples, draws, sampler) {
  suppressWarnings(posterior_deviance(y ~ ., samples, draws, sampler, 1L, 1L))
}

measure <- function(calls, samples, rounds = 1L) {
  results <- list()
  recording_calls <- Map(function(call, name) {
    function() results[[name]] <<- call()
  }, calls, names(calls))
  seconds <- time_side_by_side(recording_calls, rounds)
  draws <- vapply(results, nrow, 0L)
  ess <- vapply(results, function(result) {
    posterior::ess_bulk(if (is.data.frame(result)) {
      matrix(result$deviance, ncol = max(result$.chain))
    } else {
      compute_deviances(result, samples)
    })
  }, 0)
  data.frame(
    sampler = names(calls), draws, seconds, `draws/s` = draws / seconds,
    `ESS/draw` = ess / draws, `ESS/s` = ess / seconds, check.names = FALSE
  )
}

invisible(lapply(c("MCMCpack", "mcmc", "rstanarm"), loadNamespace))
small <- simulate_logistic_cohort(697L, 8L)

# MCMClogit's step, in units of the usual 1 / sqrt(coefficients).
steps <- c(1.5, 1.8, 2.1, 2.4)
tuning <- measure(lapply(setNames(steps, steps), function(step) {
  function() run_mcmc_logit(small, 2e5, step)
}), small)
step <- steps[[which.max(tuning$`ESS/draw`)]]
report(
  "Tuning MCMClogit's step: 697 samples, 8 coefficients",
  cbind(step = steps, tuning[c("draws", "ESS/draw")])
)

for (size in list(c(697, 1e6), c(10000, 2e5))) {
  samples <- if (size[[1L]] == 697) small else simulate_logistic_cohort(
    size[[1L]], 8L
  )
  table <- measure(list(
    MCMClogit = function() run_mcmc_logit(samples, size[[2L]], step),
    `"rwm"` = function() run_locusbayes(samples, size[[2L]], "rwm"),
    `"rwm", default draws` = function() run_locusbayes(samples, 1e4, "rwm")
  ), samples)
  table$`draws/s over MCMClogit` <- table$`draws/s` / table$`draws/s`[[1L]]
  report(
    sprintf("Random walk: %d samples, 8 coefficients", nrow(samples)), table
  )
}

# Samples, coefficients, and the draws for a random-walk peer and for rstanarm.
sizes <- list(
  c(697, 8, 5e4, 4000), c(5000, 20, 4e4, 2000), c(300, 30, 1e5, 4000),
  c(1e5, 13, 6000, 400)
)
for (size in sizes) {
  samples <- if (size[[1L]] == 697) small else simulate_logistic_cohort(
    size[1], size[2]
  )
  table <- measure(list(
    MCMClogit = function() run_mcmc_logit(samples, size[[3L]], step),
    metrop = function() run_metrop(samples, size[[3L]], step),
    rstanarm = function() run_stan(samples, size[[4L]]),
    `"rwm"` = function() run_locusbayes(samples, size[[3L]], "rwm"),
    `"auto"` = function() run_locusbayes(samples, 1e4, "auto")
  ), samples, rounds = if (size[[1L]] < 1000) 3L else 1L)
  table$`ESS/s over best peer` <- table$`ESS/s` / max(table$`ESS/s`[1:3])
  report(
    sprintf("Effective draws: %d samples, %d coefficients", size[1], size[2]),
    table
  )
}
