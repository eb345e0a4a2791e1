# Installs what is missing, then locusbayes, and runs both of its jobs.
# From the package's root: Rscript tools/demo.R
source("tools/setup.R")
install_missing(list_declared_packages(c("Imports", "LinkingTo")))
use_writable_library()
install_locusbayes(.libPaths()[[1L]])

library(locusbayes)
example <- function(name) system.file("extdata", name, package = "locusbayes")

cat("\n== Credible sets from summary statistics\n\n")
read_sumstats(example("gwas.tsv.gz")) |>
  define_loci() |>
  finemap() |>
  credible_set() |>
  print()

samples <- read.csv(example("people.csv"))
exome <- read_genotypes(example("exome.bed"))

cat("\n== Evidence for genes\n\n")
gene_evidence(
  y ~ age + sex, samples, exome, example("exome.sets"),
  id = "IID"
) |>
  print()

cat("\n== Deviance differences for the rare variants of one gene\n\n")
compare_deviance(
  y ~ age + sex, samples,
  variants = paste0("gene2_v", 1:10), genotypes = exome, id = "IID", seed = 1
) |>
  print()
