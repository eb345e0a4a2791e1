# gene_evidence() beside robust SKAT-O, on the example data that SKAT and
# REGENIE distribute. The argument is a directory that holds them in skat/ and
# regenie/: Rscript inst/benchmarks/genes-examples.R directory
source("inst/benchmarks/harness.R")
directory <- commandArgs(trailingOnly = TRUE)[[1L]]

# `samples` are in the order of the genotype file. SKAT-O gets the variants that
# gene_evidence() used.
compare_with_skat <- function(formula, samples, bed, ...) {
  genotypes <- read_genotypes(bed)
  genes <- gene_evidence(formula, samples, genotypes, ..., id = c("FID", "IID"))
  calls <- as.matrix(genotypes)
  used <- tidy(genes)
  fit <- SKAT::SKAT_Null_Model(formula, samples, out_type = "D")
  skat_o <- vapply(genes$set, function(set) {
    variants <- used$variant[used$set == set]
    if (length(variants) == 0L) return(NA_real_)
    # SKAT warns whenever it recodes a variant to its minor allele.
    suppressWarnings(SKAT::SKATBinary_Robust(
      calls[, variants, drop = FALSE], fit, method = "SKATO"
    ))$p.value
  }, 0)
  shown <- c("set", "n_variants", "carriers", "log_bf", "p_value", "status")
  data.frame(genes[shown], skat_o)
}

stem <- file.path(directory, "skat", "SKATBinary.example")
samples <- read.table(paste0(stem, ".cov"))
names(samples) <- c("FID", "IID", "a", "b")
samples$y <- read.table(paste0(stem, ".fam"))[[6L]] - 1L
rows <- compare_with_skat(
  y ~ a + b, samples, paste0(stem, ".bed"), paste0(stem, ".SetID")
)
report("SKAT's example", rows[order(rows$skat_o), ])
cat("\nRank correlation of the p-values:",
    cor(rows$p_value, rows$skat_o, "complete.obs", "spearman"), "\n")

# No variant here is rare, so the largest cutoff is 1.
path <- function(name) file.path(directory, "regenie", name)
samples <- merge(
  read.table(path("phenotype_bin.txt"), header = TRUE),
  read.table(path("covariates.txt"), header = TRUE),
  sort = FALSE
)
report("REGENIE's example", compare_with_skat(
  Y1 ~ V1 + V2 + V3, samples, path("example_3chr.bed"),
  path("example_3chr.setlist"),
  annotations = path("example_3chr.annotations"),
  masks = path("example_3chr.masks"), maf = c(1, 0.1)
))
