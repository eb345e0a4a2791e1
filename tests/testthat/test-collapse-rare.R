collapse_reference <- function(counts, method, cut_off) {
  flip <- which(colMeans(counts, na.rm = TRUE) > 1)
  counts[, flip] <- 2 - counts[, flip]
  maf <- colSums(counts, na.rm = TRUE) / (2 * colSums(!is.na(counts)))
  rare <- which(maf > 0 & maf < cut_off)
  counts <- counts[, rare, drop = FALSE]
  unknown <- length(rare) > 0 & rowSums(!is.na(counts)) == 0
  counts[is.na(counts)] <- 0
  value <- switch(method,
    any = as.double(rowSums(counts >= 0.5) > 0),
    count = rowSums(counts),
    weighted = counts %*% dbeta(maf[rare], 1, 25)
  )
  replace(as.vector(value), unknown, NA)
}

test_that("the three methods match a plain calculation at any cut-off", {
  withr::local_seed(1)
  counts <- simulate_genotypes(700, 40, missing = 0.15)
  counts[, 39] <- round(rbeta(700, 0.1, 4) * 2, 2)
  counts[, 40] <- c(0, round(runif(699, 1.2, 1.99), 2))
  sets <- list(
    all = colnames(counts), one = "v1", two = c("v4", "v3"), none = "v6",
    mixed = sample(colnames(counts), 12)
  )
  for (method in c("any", "count", "weighted")) {
    for (maf in c(0.005, 0.05, 1)) {
      expected <- vapply(sets, function(set) {
        collapse_reference(counts[, set, drop = FALSE], method, maf)
      }, numeric(700))
      rownames(expected) <- rownames(counts)
      result <- collapse_rare(counts, sets, method = method, maf = maf)
      actual <- suppressMessages(as.matrix(result))
      expect_equal(unclass(actual), expected, tolerance = 1e-12)
    }
  }
})

test_that("the backend, the allele counted and chunking change nothing", {
  skip_if_not_installed("Matrix")
  withr::local_seed(2)
  counts <- simulate_genotypes(301, 24)
  sets <- data.frame(set = rep(c("b", "a"), 12), variant = colnames(counts))
  run_collapse <- function(x) {
    as.matrix(collapse_rare(x, sets, method = "weighted", maf = 0.05))
  }
  inputs <- list(
    2 - counts, data.frame(name = "text", counts),
    Matrix::Matrix(counts, sparse = TRUE),
    read_genotypes(write_bed(counts, local_temp_path("x"))),
    read_genotypes(write_vcf(counts, local_temp_path("x.vcf")))
  )
  for (x in inputs) expect_identical(run_collapse(x), run_collapse(counts))

  tall <- Matrix::sparseMatrix(1:24, 1:24, x = 1, dims = c(1e6, 24))
  colnames(tall) <- colnames(counts)
  expect_identical(
    collapse_rare(tall, sets)$data$row, c(0:11 * 2L, 0:11 * 2L + 1L)
  )
})

test_that("with no sets there is one factor, with MAF strictly below", {
  samples <- data.frame(y = 5, v1 = 0, v2 = 2, v3 = 0)[rep(1, 100), ]
  samples$v1[1:2] <- 1
  samples$v2[3] <- 1
  samples$v3[4:5] <- c(1, -9)
  result <- collapse_rare(samples, variants = paste0("v", 1:3), missing = -9)
  expect_identical(cbind(samples, result)$any_rare, as.double(1:100 %in% 3:4))
  expect_identical(tidy(result)$rare, list(c("v2", "v3")))
  expect_identical(
    colnames(collapse_rare(samples, variants = "v1", method = "count")),
    "rare_count"
  )
})

test_that("bad arguments are errors", {
  counts <- cbind(a = c(0, 1), b = c(0, 9))
  expect_input_error(collapse_rare(counts), "9 in b")
  expect_input_error(collapse_rare(counts, maf = 5), "maf")
  expect_input_error(collapse_rare(counts, c("a", "b")), "go in")
  expect_input_error(collapse_rare(counts, masks = list(a = "b")), "along")
  expect_input_error(collapse_rare("x.bed", list(g = "a")), "read_genotypes")
  scores <- collapse_rare(counts, variants = "a", method = "count")
  expect_input_error(collapse_rare(scores), "already collapsed")
})

test_that("the report says what each set held and what was not found", {
  counts <- cbind(
    a = c(1, 0, NA, 0), b = c(1, 1, 1, 1), c = c(0, 0, 0, 1), d = c(0, 1, 0, 0)
  )
  rownames(counts) <- paste0("p", 1:4)
  variants <- make_variant_table(counts)
  variants$chr[4] <- "2"
  handle <- read_genotypes(write_bed(counts, local_temp_path("x"), variants))
  sets <- list(g = c("b", "x", "a", "a"), h = "y", i = c("c", "d"))
  expect_message(result <- collapse_rare(handle, sets, maf = 0.3), "2 of the 6")
  expect_identical(tidy(result), tibble::tibble(
    set = c("g", "h", "i"), chr = c("1", NA, NA), pos = c(10L, NA, NA),
    n_listed = c(3L, 1L, 2L), n_found = c(2L, 0L, 2L), n_rare = c(1L, 0L, 2L),
    carriers = c(1L, 0L, 2L), n_missing = c(1L, 0L, 0L),
    rare = list("a", character(), c("c", "d")),
    not_found = list("x", "y", character())
  ))
  expect_output(print(result), "3 collapsed sets for 4 samples.*below 0.3")

  source <- as_genotype_source(
    unserialize(serialize(result, NULL)), c("i", "g")
  )
  expect_identical(match_samples(source, c("p3", "p2")), 3:2)
  expect_identical(
    read_source(slice_source(source, 1:2), 3:2),
    cbind(c(0, 1), c(NA, 0))
  )
})

test_that("a weighted set's unit is the mean weight of its rare alleles", {
  counts <- cbind(a = c(1, 0, 0, 0, 0), b = c(1, 2, 0, 0, 0))
  sets <- data.frame(set = "g", variant = c("a", "b"), weight = c(30, 10))
  result <- collapse_rare(counts, sets, method = "weighted", maf = 1)
  expect_identical(as_genotype_source(result)$unit, 15)
})

test_that("a set with no variant among the genotypes is marked", {
  sets <- list(there = "a", common = "b", gone = "z")
  result <- suppressMessages(collapse_rare(cbind(a = 0, b = 0:2), sets))
  source <- slice_source(as_genotype_source(result), 3:1)
  expect_identical(source$absent, c(TRUE, FALSE, FALSE))
})
