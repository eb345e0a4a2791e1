# Writes the simulated cohort in inst/extdata. Run from the package's root:
# Rscript tools/make-genotypes.R
source("tests/testthat/helper-genotypes.R")
set.seed(20)
n <- 1500L
extdata <- function(name) file.path("inst", "extdata", name)

samples <- data.frame(
  IID = sprintf("P%04d", seq_len(n)),
  age = round(rnorm(n, 55, 10)),
  sex = sample(c("female", "male"), n, replace = TRUE),
  ethnicity = sample(c("African", "Asian", "European"), n, TRUE, c(2, 3, 5))
)

# Four genes of 15 variants: in each, two are common and one is low-frequency.
gene <- rep(paste0("GENE", 1:4), each = 15L)
frequency <- exp(runif(60L, log(0.0005), log(0.005)))
frequency[seq(3L, 60L, 15L)] <- runif(4L, 0.1, 0.4)
frequency[seq(12L, 60L, 15L)] <- runif(4L, 0.05, 0.2)
frequency[seq(8L, 60L, 15L)] <- 0.025
alleles <- replicate(60L, sample(c("A", "C", "G", "T"), 2L))
variants <- data.frame(
  variant = paste0(tolower(gene), "_v", 1:15),
  chr = "4",
  pos = rep(1:4 * 1000000L, each = 15L) + cumsum(sample(50:900, 60L)),
  effect_allele = alleles[1L, ], other_allele = alleles[2L, ]
)
counts <- sapply(frequency, function(p) rbinom(n, 2L, p))
counts[cbind(sample(n, 60L), 1:60)[colSums(counts) == 0L, , drop = FALSE]] <- 1L
dimnames(counts) <- list(samples$IID, variants$variant)

# Only GENE2 matters: its low-frequency variant 8, and seven rare ones.
effect <- stats::setNames(numeric(60L), variants$variant)
effect["gene2_v8"] <- 1.4
effect[paste0("gene2_v", c(1, 2, 5, 6, 9, 11, 14))] <- 1.8
log_odds <- -1.2 + 0.03 * (samples$age - 55) + 0.3 * (samples$sex == "male") +
  0.25 * (samples$ethnicity == "European") + drop(counts %*% effect)
samples$y <- rbinom(n, 1L, plogis(log_odds))

for (column in seq(3L, 60L, 6L)) counts[sample(n, 8L), column] <- NA

write.csv(
  samples[c("IID", "y", "age", "sex", "ethnicity")], extdata("people.csv"),
  quote = FALSE, row.names = FALSE
)
write_bed(counts, extdata("exome"), variants)
writeLines(paste(gene, variants$variant), extdata("exome.sets"))
in_gene2 <- gene == "GENE2"
write_vcf(counts[, in_gene2], extdata("gene2.vcf.gz"), variants[in_gene2, ])
