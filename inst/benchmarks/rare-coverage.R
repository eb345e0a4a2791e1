# Credible sets for a rare causal variant, from logistic Bayes factors and from
# Wakefield's approximation. Both use the prior that the effects are drawn from.
source("inst/benchmarks/harness.R")
set.seed(1)
loci <- 1500L

simulate_locus <- function(sds, sample_count = 2000L, variants = 20L) {
  genotypes <- vapply(sample(30L, variants, TRUE), function(carriers) {
    tabulate(sample(sample_count, carriers), sample_count)
  }, numeric(sample_count))
  colnames(genotypes) <- paste0("v", seq_len(variants))
  causal <- sample(colnames(genotypes), 1L)
  effect <- rnorm(1L, 0, sds[[sample(length(sds), 1L)]])
  age <- rnorm(sample_count)
  y <- rbinom(
    sample_count, 1L, plogis(-1.5 + age / 2 + effect * genotypes[, causal])
  )

  scan <- suppressWarnings(compare_deviance(
    y ~ age, data.frame(y, age), NULL, genotypes,
    draws = 0, prior_var = sds^2
  ))
  wald <- apply(genotypes, 2L, function(genotype) {
    fit <- suppressWarnings(
      glm.fit(cbind(1, age, genotype), y, family = binomial())
    )
    c(beta = fit$coefficients[[3L]], se = sqrt(chol2inv(fit$R)[3L, 3L]))
  })
  fits <- list(
    logistic = finemap(scan[c("variant", "log_bf")]),
    Wakefield = finemap(data.frame(
      variant = scan$variant, log_bf = log_abf(wald[1L, ], wald[2L, ], sds^2)
    ))
  )
  data.frame(
    bayes_factors = names(fits),
    covered = vapply(fits, function(fit) fit$in_set[fit$variant == causal], NA),
    size = vapply(fits, function(fit) sum(fit$in_set), 0L),
    mass = vapply(fits, function(fit) sum(fit$pip[fit$in_set]), 0),
    causal_pip = vapply(fits, function(fit) fit$pip[fit$variant == causal], 0)
  )
}

priors <- list(`0.2, 0.4, 0.8, 1.6 (default)` = c(0.2, 0.4, 0.8, 1.6), `3` = 3)
tables <- lapply(names(priors), function(name) {
  runs <- replicate(loci, simulate_locus(priors[[name]]), simplify = FALSE)
  means <- aggregate(. ~ bayes_factors, do.call(rbind, runs), mean)
  data.frame(
    `effect sd` = name, `Bayes factors` = means$bayes_factors,
    coverage = means$covered,
    `its error` = sqrt(means$covered * (1 - means$covered) / loci),
    `mass claimed` = means$mass, `set size` = means$size,
    `causal PIP` = means$causal_pip, check.names = FALSE
  )
})
report(
  "95% sets: 1,500 loci of 20 variants with 1 to 30 carriers in 2,000 samples",
  do.call(rbind, tables)
)
