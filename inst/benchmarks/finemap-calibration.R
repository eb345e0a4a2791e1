# How often 95% sets hold the causal variant, on the real genotypes of
# susieR::N3finemapping with simulated traits that have one causal variant.
source("inst/benchmarks/finemap-peers.R")
set.seed(1)
replicates <- 2000L
utils::data("N3finemapping", package = "susieR")
x <- N3finemapping$X # nolint: object_name_linter.
colnames(x) <- paste0("v", seq_len(ncol(x)))
sample_count <- nrow(x)
genotype_sd <- apply(x, 2L, stats::sd)
ld <- stats::cor(x)

# The causal variant explains from 2% to 20% of the trait's variance.
causal <- sample(ncol(x), replicates, replace = TRUE)
explained <- exp(stats::runif(replicates, log(0.02), log(0.2)))
traits <- scale(x)[, causal] * rep(sqrt(explained), each = sample_count) +
  stats::rnorm(sample_count * replicates) * rep(
    sqrt(1 - explained), each = sample_count
  )
r <- stats::cor(x, traits)
ratio <- outer(1 / genotype_sd, apply(traits, 2L, stats::sd))
statistics <- data.frame(
  locus = c(col(r)), variant = colnames(x), n = sample_count,
  beta = c(r * ratio), se = c(ratio * sqrt((1 - r^2) / (sample_count - 2)))
)

# Every method's PIPs are cut by the same rule. Sets take whole variants, so the
# coverage to expect is their mean mass, which is above 0.95.
summarise_sets <- function(method, unit, pip) {
  fit <- finemap(data.frame(
    locus = statistics$locus, variant = colnames(x), log_bf = log(c(pip))
  ))
  covered <- matrix(fit$in_set, ncol(x))[cbind(causal, seq_len(replicates))]
  sets <- glance(fit)
  data.frame(
    method, trait_sd = unit, loci = replicates, coverage = mean(covered),
    std_error = stats::sd(covered) / sqrt(replicates),
    mean_mass = mean(sets$set_mass), median_size = stats::median(sets$set_size),
    mean_size = mean(sets$set_size)
  )
}

run_coloc <- function(data, ...) {
  run_silently(vapply(as_coloc_studies(data), function(study) {
    study <- utils::modifyList(study, list(...))
    utils::head(coloc::finemap.abf(study)$SNP.PP, -1L)
  }, double(ncol(x))))
}

rows <- lapply(c(0.001, 1, 1000), function(unit) {
  data <- transform(statistics, beta = unit * beta, se = unit * se)
  rbind(
    summarise_sets("finemap()", unit, finemap(data)$pip),
    summarise_sets("coloc, prior sd 0.2", unit, run_coloc(data))
  )
})
susie <- vapply(seq_len(replicates), function(i) {
  drop(suppressMessages(susieR::susie(x, traits[, i], L = 1L))$alpha)
}, double(ncol(x)))
report("Coverage and size of 95% sets", rbind(
  do.call(rbind, rows),
  summarise_sets(
    "coloc, told sdY", 1, run_coloc(statistics, type = "quant", sdY = 1)
  ),
  summarise_sets("susie(L = 1), on the genotypes", 1, susie)
))

flags <- glance(finemap(statistics, ld = ld))$flags
report("False flags from the LD check, with the study's own LD", data.frame(
  loci = replicates, second_signal = mean(grepl("second_signal", flags)),
  ld_mismatch = mean(grepl("ld_mismatch", flags))
))
