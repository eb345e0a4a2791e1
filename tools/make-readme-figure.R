# Draws the README's picture. From the package's root, with it installed:
# Rscript tools/make-readme-figure.R
library(locusbayes)
samples <- read.csv("inst/extdata/people.csv")
exome <- read_genotypes("inst/extdata/exome.bed")
genes <- collapse_rare(exome, sets = "inst/extdata/exome.sets")
result <- compare_deviance(
  y ~ age + sex, samples,
  genotypes = genes, id = "IID", seed = 1
)
ggplot2::ggsave(
  "man/figures/deviance.png", plot(result),
  width = 8, height = 3.2, dpi = 110, bg = "white"
)
