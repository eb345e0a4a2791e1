test_that("every backend reads any samples in any order", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  counts <- simulate_genotypes(203, 12)
  integers <- counts
  storage.mode(integers) <- "integer"
  inputs <- list(
    integers, as.data.frame(counts), Matrix::Matrix(counts, sparse = TRUE),
    Matrix::Matrix(counts, sparse = FALSE)
  )
  index <- c(12L, 3L, 1L, 3L, 2L, 6L)
  for (samples in list(1:203, sample(203), sample(203, 400, TRUE), 7L)) {
    values <- read_source(as_genotype_source(counts), samples, index)
    expect_identical(values, unname(counts[samples, index, drop = FALSE]))
    for (x in inputs) {
      expect_identical(
        read_source(as_genotype_source(x), samples, index), values
      )
    }
  }
})

test_that("99 samples coded 2 and one coded 1 have a rare allele", {
  expect_identical(
    read_genotype_frequencies(data.frame(g = c(rep(2, 99), 1))),
    list(maf = 0.005, counts_major = TRUE)
  )
})

test_that("9 and -9 are errors unless declared missing", {
  samples <- data.frame(a = c(0, 1, 2), b = c(0, 9, -9), c = c(Inf, 0, 0))
  expect_input_error(read_genotype_values(samples, "b"), "9, -9 in b")
  expect_input_error(read_genotype_values(samples, "b", missing = 9), "-9 in b")
  expect_input_error(read_genotype_values(samples, "c"), "Inf in c")
  expect_identical(
    read_genotype_values(samples, 1:2, missing = c(9, -9)),
    cbind(c(0, 1, 2), c(0, NA, NA))
  )
  expect_input_error(as_genotype_source(samples, missing = 0), "allele count")
})

test_that("samples and variants out of range are refused", {
  source <- as_genotype_source(diag(3))
  expect_error(open_genotypes(source, c(1L, NA)), "outside")
  expect_error(open_genotypes(source, 4L), "outside")
  expect_error(read_source(source, index = 4L), "shorter")
})

test_that("every decoding path of a .bed gives the matrix's values", {
  withr::local_seed(1)
  for (n in c(1024, 2309)) {
    counts <- simulate_genotypes(n, 12, missing = 0.003)
    counts[n, ] <- rep_len(c(0, 1, 2, NA), 12)
    handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
    for (samples in list(1:n, sample(n), sort(sample(n, 999)), c(n:1, 1:70))) {
      subset <- unname(counts[samples, ])
      expect_identical(read_source(as_genotype_source(handle), samples), subset)
      frequency <- colMeans(subset, na.rm = TRUE) / 2
      expect_equal(
        read_genotype_frequencies(handle, samples),
        list(maf = pmin(frequency, 1 - frequency),
             counts_major = frequency > 0.5)
      )
    }
  }
})

test_that("dosages give the same frequency, to the bit, dense or sparse", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  dosages <- matrix(0, 1000, 4)
  dosages[sample(4000, 150)] <- c(2, NA, runif(148, 0, 2))
  samples <- sample(1000, 900)
  found <- read_genotype_frequencies(dosages, samples)
  expect_equal(found$maf, colMeans(dosages[samples, ], na.rm = TRUE) / 2)
  sparse <- Matrix::Matrix(dosages, sparse = TRUE)
  expect_identical(read_genotype_frequencies(sparse, samples), found)
})

# Each variant copies the previous one, except in a fraction of haplotypes.
simulate_linked_genotypes <- function(n, count, changed = 0.05) {
  haplotypes <- matrix(rbinom(2 * n, 1, 0.3), 2 * n, count)
  for (j in 2:count) {
    is_resampled <- runif(2 * n) < changed
    haplotypes[, j] <- ifelse(
      is_resampled, rbinom(2 * n, 1, 0.3), haplotypes[, j - 1]
    )
  }
  counts <- haplotypes[1:n, ] + haplotypes[n + 1:n, ] + 0
  dimnames(counts) <- list(paste0("p", 1:n), paste0("v", 1:count))
  counts
}

test_that("missing calls are imputed nearly as accurately as by lm()", {
  withr::local_seed(1)
  truth <- simulate_linked_genotypes(3000, 9)
  truth[, 4] <- 2 - truth[, 4]
  counts <- replace(truth, runif(length(truth)) < 0.1, NA)
  imputed <- read_source(impute_calls(as_genotype_source(counts)))
  is_missing <- is.na(counts)
  expect_identical(imputed[!is_missing], counts[!is_missing])
  for (j in 4:5) {
    rows <- is_missing[, j] & !is_missing[, j - 1] & !is_missing[, j + 1]
    best <- residuals(lm(truth[, j] ~ truth[, -j]))[rows]
    expect_lt(mean((imputed - truth)[rows, j]^2), 1.1 * mean(best^2))
  }
  # Calibrated: the slope of the truth on the imputed dosage is 1.
  expect_near(coef(lm(truth[is_missing] ~ imputed[is_missing])), c(0, 1), 0.03)
})

test_that("a variant with no correlated neighbour is imputed by its mean", {
  withr::local_seed(1)
  counts <- cbind(rbinom(500, 2, 0.7), rbinom(500, 2, 0.3), 1:500 == 9, NA)
  counts[1:5, ] <- NA
  imputed <- read_source(impute_calls(as_genotype_source(counts)))
  expect_equal(imputed[1, ], c(colMeans(counts[-(1:5), 1:2]), 0, NA))
})

test_that("imputation does not depend on the chunks of a scan", {
  withr::local_seed(1)
  counts <- simulate_linked_genotypes(300, 450, changed = 0.01)
  counts[runif(length(counts)) < 0.05] <- NA
  handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
  samples <- sample(300, 280)
  expected <- read_source(impute_calls(as_genotype_source(counts)), samples)
  for (index in list(1:3, 225L, c(450L, 2L, 230L), 101:350)) {
    for (x in list(counts, handle)) {
      chunk <- slice_source(impute_calls(as_genotype_source(x)), index)
      expect_identical(
        read_source(chunk, samples), expected[, index, drop = FALSE]
      )
    }
    # A file's other variants are predictors even if not selected.
    selected <- impute_calls(as_genotype_source(handle, index))
    expect_identical(
      read_source(selected, samples), expected[, index, drop = FALSE]
    )
  }
})

test_that("columns that were not selected are not used for imputation", {
  counts <- cbind(g = rep(0:1, 100), y = rep(0:1, 100))
  counts[1:2, "g"] <- NA
  imputed <- read_source(impute_calls(as_genotype_source(counts, "g")))
  expect_identical(imputed[1:2], c(0.5, 0.5))
})

test_that("one shared carrier does not make a missing sample a carrier", {
  counts <- cbind(c(NA, 1, numeric(998)), c(1, 1, numeric(998)))
  expect_identical(
    read_source(impute_calls(as_genotype_source(counts)))[[1]], 0
  )
})
