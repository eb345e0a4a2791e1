# Simulates inst/extdata/gwas.tsv.gz, a case-control study in GWAS-SSF with four
# causal variants. Run from the package's root: Rscript tools/make-gwas.R
set.seed(20)
sample_count <- 20000L
case_fraction <- 0.4

# Haplotypes in linkage disequilibrium: each is a mosaic of a few founders.
simulate_haplotypes <- function(position, n_haplotypes = 1000L) {
  n_founders <- 8L
  founder <- sample(n_founders, n_haplotypes, replace = TRUE)
  vapply(c(0, diff(position)), function(distance) {
    switches <- runif(n_haplotypes) < distance * 1e-6
    founder[switches] <<- sample(n_founders, sum(switches), replace = TRUE)
    first <- sample(n_founders, 1L)
    carriers <- first:min(n_founders, first + sample(0:4, 1L))
    as.numeric(xor(founder %in% carriers, runif(n_haplotypes) < 0.002))
  }, numeric(n_haplotypes))
}

# Z-scores are normal, with the LD matrix as their covariance.
simulate_region <- function(chromosome, position, causal_z) {
  haplotypes <- simulate_haplotypes(position)
  scaled <- scale(haplotypes) / sqrt(nrow(haplotypes) - 1)
  causal <- length(position) %/% 2L
  z <- drop(crossprod(
    scaled, scaled[, causal] * causal_z + rnorm(nrow(haplotypes))
  ))
  frequency <- colMeans(haplotypes)
  se <- 1 / sqrt(
    2 * sample_count * frequency * (1 - frequency) *
      case_fraction * (1 - case_fraction)
  )
  alleles <- replicate(length(position), sample(c("A", "C", "G", "T"), 2L))
  data.frame(
    chromosome, base_pair_location = position,
    effect_allele = alleles[1L, ], other_allele = alleles[2L, ],
    beta = round(z * se, 4L), standard_error = round(se, 4L),
    effect_allele_frequency = round(frequency, 3L),
    p_value = signif(2 * pnorm(-abs(z)), 3L),
    info = round(runif(length(position), 0.9, 1), 2L), n = sample_count
  )
}

# Variants are dense around each signal, and sparse and unlinked elsewhere.
lengths_mb <- c(240, 230, 190, 180, 170, 160)
signals <- data.frame(
  chromosome = c(1L, 2L, 2L, 5L), mb = c(110, 45, 180, 75), z = c(9, -7, 13, 7)
)
loci <- lapply(split(signals, seq_len(nrow(signals))), function(signal) {
  position <- sort(as.integer(signal$mb * 1e6) + sample(-4e5:4e5, 250L))
  simulate_region(signal$chromosome, position, signal$z)
})
background <- lapply(seq_along(lengths_mb), function(chromosome) {
  position <- sort(sample(lengths_mb[[chromosome]] * 1e6, 300L))
  simulate_region(chromosome, position, 0)
})
gwas <- do.call(rbind, c(loci, background))
gwas <- gwas[order(gwas$chromosome, gwas$base_pair_location), ]
gwas$variant_id <- with(gwas, paste(
  chromosome, base_pair_location, other_allele, effect_allele,
  sep = "_"
))

dir.create("inst/extdata", showWarnings = FALSE)
output <- gzfile("inst/extdata/gwas.tsv.gz", "wb", compression = 9L)
write.table(gwas, output, sep = "\t", quote = FALSE, row.names = FALSE)
close(output)
