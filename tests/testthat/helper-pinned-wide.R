# Seeded results that reach every fitter and Bayes-factor method.
# fixtures/pinned-wide.rds holds their expected columns.

compute_pinned_fits <- function() {
  withr::local_seed(18)
  genotypes <- simulate_linked_genotypes(2500, 80)
  study <- genotypes[1:2000, ]
  simulate_study <- function(causal) {
    trait <- study[, causal] %*% rep(0.3, length(causal)) + stats::rnorm(2000)
    cbind(
      compute_marginal_statistics(study, drop(trait)), chr = 1,
      pos = 1000 * 1:80
    )
  }
  first <- simulate_study(c(10, 60))
  second <- simulate_study(c(10, 35))
  flipped <- transform(first, beta = ifelse(pos == 11000, -beta, beta))
  ld <- stats::cor(study)
  fit <- finemap(first, ld = ld)
  loci <- define_loci(read_sumstats(get_example_file("gwas.tsv.gz")))
  loci$coding <- stats::runif(nrow(loci)) < 0.2
  list(
    own_ld = fit, own_ld_summary = summary(fit), own_ld_glance = glance(fit),
    own_ld_set = credible_set(fit), own_ld_tidy = tidy(fit),
    published = finemap(first, ld = ld, robust = FALSE),
    panel = finemap(flipped, ld = genotypes[-(1:2000), ]),
    one_signal = glance(finemap(first, ld = ld, signals = 1)),
    mixture = summary(finemap(loci, prior_var = c(0.01, 0.16))),
    coloc = colocalise(fit, finemap(second, ld = ld)),
    sensitivity = prior_sensitivity(fit),
    priors = tidy(learn_priors(finemap(loci), "coding"))
  )
}

compute_pinned_scans <- function(sample_count) {
  withr::local_seed(sample_count)
  frequencies <- c(1 / sample_count, 0.002, 0.01, 0.05, 0.3, 0.8)
  genotypes <- vapply(frequencies, function(frequency) {
    replace(stats::rbinom(sample_count, 2, frequency), 1L, 1)
  }, double(sample_count))
  samples <- data.frame(
    age = stats::rnorm(sample_count),
    smoke = stats::rbinom(sample_count, 1, 0.3)
  )
  predictor <- 0.4 * samples$age + genotypes %*% c(0, 1, 0.7, 0, 0.2, 0)
  samples$y <- stats::rbinom(sample_count, 1, stats::plogis(predictor - 1.5))
  samples$trait <- drop(predictor) + stats::rnorm(sample_count)
  genotypes <- cbind(
    genotypes, replace(genotypes[, 5], 2:20, NA),
    0.9 * genotypes[, 5] + stats::runif(sample_count, 0, 0.2)
  )
  colnames(genotypes) <- paste0("v", 1:8)
  run_scan <- function(formula, ...) {
    compare_deviance(
      formula, samples,
      genotypes = genotypes, draws = 1000, seed = 1, ...
    )
  }
  results <- list(
    binary = run_scan(y ~ age + smoke),
    dominant = run_scan(y ~ age, coding = "dominant", impute = TRUE),
    conditional = run_scan(y ~ age, condition = "v4"),
    interaction = run_scan(y ~ age + smoke, terms = ~ .genotype * smoke),
    linear = run_scan(
      trait ~ age + smoke,
      family = "gaussian", normalise = FALSE
    ),
    linear_interaction = run_scan(
      trait ~ age + smoke,
      family = "gaussian", terms = ~ .genotype * smoke
    ),
    models = compare_models(y ~ age, y ~ age + smoke, samples, seed = 1)
  )
  stats::setNames(results, paste(names(results), sample_count, sep = "_"))
}

compute_pinned_genes <- function() {
  samples <- utils::read.csv(get_example_file("people.csv"))
  samples$trait <- withr::with_seed(1, samples$y + stats::rnorm(nrow(samples)))
  test_genes <- function(formula, ...) {
    gene_evidence(
      formula, samples, read_genotypes(get_example_file("exome.bed")),
      get_example_file("exome.sets"),
      id = "IID", ...
    )
  }
  genes <- test_genes(y ~ age + sex)
  list(
    genes = genes, gene_variants = tidy(genes, type = "variants"),
    linear_genes = test_genes(trait ~ age, family = "gaussian"),
    power = power_study(
      affected ~ age + smoke, simulate_gaw17(3, seed = 1), c("v7", "v8"),
      draws = 400, seed = 1
    )
  )
}

compute_wide_pinned_results <- function() {
  results <- c(
    compute_pinned_fits(), compute_pinned_scans(600),
    compute_pinned_scans(12000), compute_pinned_genes()
  )
  lapply(results, function(result) lapply(result, identity))
}
