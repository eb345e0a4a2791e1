test_that("variants are found by name, by the file's ID, or by site", {
  handle <- read_genotypes(write_vcf_records(
    "5 rs1 A C,T GT 0/1 0/2 0/0 0/0", "9 rs2 G GA GT 0/0 0/0 0/1 0/0",
    "9 rs3 GA G GT 0/0 0/0 0/0 0/1"
  ))
  sets <- list(
    site = "rs1", allele = "rs1:A:T", swapped = "chr1:5_c/a",
    deletion = "1:9:GA:G", twice = c("rs2", "1:9:G:GA")
  )
  expect_identical(
    tidy(collapse_rare(handle, sets, maf = 1))$rare,
    list(c("rs1:A:C", "rs1:A:T"), "rs1:A:T", "rs1:A:C", "rs3", "rs2")
  )
})

test_that("`variants` narrows the sets", {
  counts <- cbind(a = c(1, 0, 0), b = c(0, 1, 0), c = 0)
  sets <- list(g = c("a", "b"))
  result <- collapse_rare(counts, sets, variants = "b", maf = 1)
  expect_identical(as.matrix(result), cbind(g = c(0, 1, 0)))
  expect_input_error(collapse_rare(counts, sets, "c"), "in the sets")
})

test_that("sets that match nothing, or two columns, are errors", {
  counts <- cbind(a = 0:1, a = 1:0)
  expect_input_error(collapse_rare(counts, list(g = "z")), "sets have z")
  expect_input_error(collapse_rare(counts, list(g = "a")), "named a")
})

test_that("match_all() keeps every match, in order", {
  expect_identical(
    match_all(c("b", "z", NA, "a"), c("a", "b", NA, "b")),
    list(x = c(1L, 1L, 2L, 3L, 4L), table = c(2L, 4L, NA, NA, 1L))
  )
})

test_that("a matrix's columns are found by the sites encoded in their names", {
  counts <- cbind(chr1_100_A_G = c(1, 0, 0), chr1_200_C_T = c(0, 1, 0))
  sets <- list(site = "1:200_C/T", range = "1:1-150")
  expect_identical(
    tidy(collapse_rare(counts, sets, maf = 1))$rare,
    list("chr1_200_C_T", "chr1_100_A_G")
  )
})
