test_that("every kind of column is read as counts", {
  samples <- data.frame(
    dosage = c(0.1, 1.9, NaN), flag = c(TRUE, FALSE, NA),
    level = factor(c("2", "0", "1"), levels = c("2", "1", "0")),
    pair = factor(c("AG", "GG", "GG"))
  )
  samples$column <- matrix(c(0L, 0L, 1L))
  expect_identical(
    read_genotype_values(samples),
    cbind(c(0.1, 1.9, NA), c(1, 0, NA), c(2, 0, 1), c(1, 0, 0), c(0, 0, 1))
  )
  source <- as_genotype_source(samples)
  expect_identical(source$variants$effect_allele, c(NA, NA, NA, "A", NA))
  expect_null(source$sample_ids)
  expect_null(as_genotype_source(samples[c(3, 1), ])$sample_ids)
  samples$wide <- diag(3)
  samples$date <- Sys.Date()
  expect_input_error(as_genotype_source(samples), "wide, date")
})

test_that("matrices of text and without names are read", {
  text <- cbind(c(a = "AA", b = "AT"), x = c("C/C", "C/C"))
  source <- as_genotype_source(text)
  expect_identical(source$variants$variant, c("V1", "x"))
  expect_identical(source$sample_ids, c("a", "b"))
  expect_identical(read_genotype_values(text), cbind(c(0, 1), c(0, 0)))
  expect_identical(read_genotype_values(diag(2) == 1), diag(2))
  expect_input_error(as_genotype_source(matrix(raw(4), 2)), "not raw")
})

test_that("every class of the Matrix package is read in full", {
  skip_if_not_installed("Matrix")
  sparse <- function(...) {
    Matrix::sparseMatrix(c(1, 1, 2), c(2, 3, 3), dims = c(3, 3), ...)
  }
  values <- c(1, NA, 2)
  matrices <- list(
    sparse(), sparse(x = c(TRUE, NA, TRUE)), sparse(x = values, repr = "T"),
    sparse(x = values, repr = "R"), sparse(x = values, symmetric = TRUE),
    sparse(x = values, triangular = TRUE), Matrix::Diagonal(3),
    Matrix::diagN2U(sparse(x = values, triangular = TRUE)),
    methods::as(c(2L, 3L, 1L), "pMatrix")
  )
  for (x in matrices) {
    expected <- unname(as.matrix(x)) + 0
    expect_identical(read_genotype_values(x), expected)
    expect_identical(read_genotype_values(x, c(3, 1)), expected[, c(3, 1)])
  }
})

decode_calls <- function(..., missing = NULL) {
  decode_genotype_text(c(...), "rs1", missing, call = NULL)
}

test_that("pairs of alleles count the rarer one, however they are written", {
  expected <- list(
    counts = c(0L, 1L, 1L, 2L, 0L, NA), effect_allele = "A", other_allele = "G"
  )
  expect_identical(decode_calls("GG", "AG", "GA", "AA", "GG", NA), expected)
  expect_identical(
    decode_calls("G/G", "A|G", "g a", "A:A", " GG", "./."), expected
  )
  for (code in c("", "00", "0 0", "--", "NN", "N/A", "?", "A/.", "A0")) {
    expect_identical(decode_calls("GG", "AG", "GA", "AA", "GG", code), expected)
  }
  expect_identical(
    decode_calls("GG", "AG", "GA", "AA", "GG", "-9", missing = -9), expected
  )
})

test_that("unusual alleles are not mistaken for missing calls", {
  expect_identical(decode_calls("AA", "Aa", "AA")$counts, c(0L, 1L, 0L))
  expect_identical(
    decode_calls("-/-", "-/AT", "AT/AT", "AT/AT")$counts, c(2:0, 0L)
  )
  expect_identical(decode_calls("MM", "MN", "NN", "MM")$counts, c(0:2, 0L))
  expect_identical(decode_calls("1/1", "1|1", "0/1", "0/0")$counts, c(2L, 2:0))
  expect_identical(decode_calls("CC", "CC")$counts, c(0L, 0L))
  expect_identical(decode_calls("--", NA)$counts, c(NA_integer_, NA))
})

test_that("text that is no biallelic genotype is an error", {
  expect_input_error(
    decode_calls("AA", "AG", "AT"), "rs1.* more than two alleles"
  )
  expect_input_error(decode_calls("AA", "case"), "not a genotype: case")
})

test_that("a real study's genotypes give the minor allele's count", {
  asthma <- read.csv(get_public_file("genotypes", "asthma.csv"))
  snps <- grep("^rs", names(asthma), value = TRUE)
  alleles <- as_genotype_source(asthma, snps)$variants$effect_allele
  expected <- mapply(
    function(x, allele) 2 - nchar(gsub(allele, "", x)), asthma[snps], alleles
  )
  expect_identical(read_genotype_values(asthma, snps), unname(expected))
  expect_lte(max(colMeans(expected, na.rm = TRUE)), 1)
})
