compute_marginal_statistics <- function(genotypes, trait) {
  r <- drop(stats::cor(genotypes, trait))
  n <- length(trait)
  ratio <- stats::sd(trait) / apply(genotypes, 2, stats::sd)
  data.frame(
    variant = colnames(genotypes), beta = r * ratio,
    se = ratio * sqrt((1 - r^2) / (n - 2)), n = n
  )
}

load_susie_example <- function() {
  skip_if_not_installed("susieR")
  store <- new.env()
  utils::data("N3finemapping", package = "susieR", envir = store)
  example <- store$N3finemapping
  colnames(example$X) <- paste0("v", seq_len(ncol(example$X)))
  example
}

finemap_quietly <- function(...) suppressMessages(finemap(...))

# Each variant copies its neighbour on most chromosomes.
simulate_linked_genotypes <- function(sample_count, variants = 60,
                                      copied = 0.9) {
  haplotypes <- matrix(
    stats::rbinom(2 * sample_count * variants, 1, 0.3), 2 * sample_count
  )
  for (j in 2:variants) {
    copies <- stats::runif(2 * sample_count) < copied
    haplotypes[copies, j] <- haplotypes[copies, j - 1]
  }
  counts <- haplotypes[seq_len(sample_count), ] + haplotypes[-seq_len(
    sample_count
  ), ]
  dimnames(counts) <- list(paste0("p", 1:sample_count), paste0("v", 1:variants))
  counts
}

# The statistics of a very large study, given the causal variants' z scores.
simulate_from_ld <- function(ld, causal, z) {
  noise <- drop(stats::rnorm(ncol(ld)) %*% chol(ld))
  z <- unname(drop(ld[, causal, drop = FALSE] %*% z) + noise)
  data.frame(variant = colnames(ld), beta = 0.01 * z, se = 0.01)
}

new_named_ld <- function(values, names) {
  matrix(values, length(names), dimnames = list(names, names))
}
