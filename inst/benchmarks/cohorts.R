# The simulated samples and genotypes that several benchmarks use.

# A data frame with an outcome `y` and `coefficients - 1` normal covariates.
simulate_logistic_cohort <- function(sample_count, coefficients,
                                     intercept = -1) {
  x <- matrix(stats::rnorm(sample_count * (coefficients - 1L)), sample_count)
  risk <- stats::plogis(intercept + x %*% stats::rnorm(ncol(x), 0, 0.25))
  data.frame(y = stats::rbinom(sample_count, 1L, risk), x)
}

# A biobank.
biobank_size <- 100000L
ids <- sprintf("p%d", seq_len(biobank_size))

simulate_rare_matrix <- function(n_variants, max_carriers) {
  carriers <- sample.int(max_carriers, n_variants, replace = TRUE)
  rows <- lapply(carriers, sample.int, n = biobank_size, useHash = TRUE)
  Matrix::sparseMatrix(
    unlist(rows), rep(seq_len(n_variants), carriers),
    x = 1, dims = c(biobank_size, n_variants),
    dimnames = list(ids, sprintf("v%d", seq_len(n_variants)))
  )
}

# Opens a .bed for writing until the caller returns.
local_bed_connection <- function(prefix, envir = parent.frame()) {
  bed <- withr::local_connection(
    file(paste0(prefix, ".bed"), "wb"),
    .local_envir = envir
  )
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), bed)
  bed
}

# `counts` is a dense matrix of allele counts, whose rows are written `copies`
# times. Variants are named v1, v2, ... Returns the prefix of the files.
write_dense_bed <- function(counts, copies = 1L, pos = seq_len(ncol(counts))) {
  prefix <- tempfile()
  bed <- local_bed_connection(prefix)
  for (column in seq_len(ncol(counts))) {
    codes <- matrix(c(3L, 2L, 0L)[counts[, column] + 1L], 4L)
    writeBin(rep(as.raw(colSums(codes * c(1L, 4L, 16L, 64L))), copies), bed)
  }
  write_indexes(prefix, nrow(counts) * copies, ncol(counts), pos)
}

# `counts` is sparse, and holds only heterozygotes.
write_bed <- function(counts) {
  prefix <- tempfile()
  bed <- local_bed_connection(prefix)
  for (column in seq_len(ncol(counts))) {
    rows <- counts@i[(counts@p[column] + 1L):counts@p[column + 1L]]
    bytes <- rep(as.raw(255L), nrow(counts) / 4)
    for (shift in 0:3) {
      at <- rows[rows %% 4L == shift] %/% 4L + 1L
      bytes[at] <- xor(bytes[at], as.raw(4^shift))
    }
    writeBin(bytes, bed)
  }
  write_indexes(prefix, nrow(counts), ncol(counts))
}

# Frequencies are from 1% to 50%, and 0.5% of the calls are missing. Only one
# variant in `every` is written, and the holes between read as monomorphic.
write_common_bed <- function(variants, sample_count = biobank_size, every = 1) {
  prefix <- tempfile()
  bed <- local_bed_connection(prefix)
  for (index in seq(every, variants, every)) {
    f <- stats::runif(1L, 0.01, 0.5)
    one <- c(0.995 * f^2, 0.005, 0.995 * 2 * f * (1 - f), 0.995 * (1 - f)^2)
    bytes <- sample.int(
      256L, sample_count / 4, TRUE, one %o% one %o% one %o% one
    )
    seek(bed, 3 + (index - 1) * sample_count / 4, rw = "write")
    writeBin(as.raw(bytes - 1L), bed)
  }
  write_indexes(prefix, sample_count, variants)
}

write_indexes <- function(prefix, sample_count, variants,
                          pos = seq_len(variants)) {
  samples <- seq_len(sample_count)
  writeLines(
    sprintf("p%d p%d 0 0 0 -9", samples, samples), paste0(prefix, ".fam")
  )
  writeLines(
    sprintf("1 v%d 0 %d A G", seq_len(variants), pos),
    paste0(prefix, ".bim")
  )
  prefix
}

# The biobank's outcomes and covariates, as a file for PLINK.
write_plink_samples <- function(samples) {
  file <- tempfile()
  write.table(cbind(FID = ids, samples), file, quote = FALSE, row.names = FALSE)
  file
}
