# Seeded results of both jobs. fixtures/pinned.rds holds those of version 0.1.0.
compute_pinned_results <- function() {
  loci <- define_loci(read_sumstats(get_example_file("gwas.tsv.gz")))
  fit <- finemap(loci)
  samples <- utils::read.csv(get_example_file("people.csv"))
  exome <- read_genotypes(get_example_file("exome.bed"))
  genes <- collapse_rare(exome, sets = get_example_file("exome.sets"))
  compare <- function(...) {
    compare_deviance(y ~ age + sex, samples, id = "IID", seed = 1, ...)
  }
  results <- list(
    fit = fit, set = credible_set(fit), loci = glance(fit),
    coloc = colocalise(fit, fit), genes = compare(genotypes = genes),
    walk = compare(genotypes = genes, sampler = "rwm", draws = 2000),
    variants = compare(genotypes = exome, draws = 2000),
    draws = tidy(posterior_deviance(y ~ age + sex, samples, seed = 1))
  )
  lapply(results, function(result) c(as.list(result)))
}
