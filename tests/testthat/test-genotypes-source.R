test_that("variants are selected by name or position, in the requested order", {
  counts <- cbind(a = c(0, 1), b = c(1, 2), c = c(2, 0))
  for (variants in list(c("c", "a"), c(3, 1), factor(c("c", "a")))) {
    source <- as_genotype_source(counts, variants)
    expect_identical(source$variants$variant, c("c", "a"))
    expect_identical(
      read_genotype_values(counts, variants), cbind(c(2, 0), c(0, 1))
    )
  }
  expect_input_error(as_genotype_source(counts, c("a", "z")), "lack: z")
  expect_input_error(as_genotype_source(counts, 4), "lack: 4")
  expect_input_error(as_genotype_source(counts, TRUE), "names or indices")
  expect_input_error(as_genotype_source(cbind(a = 0, a = 1), "a"), "named a")
  expect_input_error(as_genotype_source(counts[, 0]), "no variants")
  expect_input_error(as_genotype_source("exome.bed"), "Open a file")
})

test_that("a slice is small and reads as the full source does", {
  skip_if_not_installed("Matrix")
  withr::local_seed(2)
  counts <- simulate_genotypes(100, 600)
  counts[5, 598] <- -9
  sparse <- Matrix::Matrix(counts, sparse = TRUE)
  for (x in list(counts, as.data.frame(counts), sparse)) {
    source <- as_genotype_source(x, 600:1, missing = -9)
    bytes <- serialize(slice_source(source, c(9L, 3L)), NULL)
    expect_lt(length(bytes), 5000)
    slice <- unserialize(bytes)
    expect_identical(slice$variants$variant, c("v592", "v598"))
    expect_identical(read_source(slice), read_source(source, index = c(9L, 3L)))
  }
})
