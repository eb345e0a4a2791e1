test_that("a handle has the shape, names and values of its matrix", {
  counts <- simulate_genotypes(9, 8)
  handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
  expect_identical(dim(handle), dim(counts))
  expect_identical(dimnames(handle), dimnames(counts))
  expect_identical(as.matrix(handle, c("v5", "v2")), counts[, c(5, 2)])
  expect_identical(as.data.frame(handle), as.data.frame(counts))
  expect_identical(handle[2:3, -1], counts[2:3, -1])
  expect_identical(handle[, "v2"], counts[, "v2"])
  expect_identical(head(handle, 2), head(counts, 2))
  expect_output(print(handle), "9 samples at 8 variants.*v6.*and 2 more")
})

test_that("rows can be asked for by ID", {
  counts <- simulate_genotypes(9, 3)
  handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
  expect_message(
    values <- as.matrix(handle, people = c("p7", "unknown", "p2")), "unknown"
  )
  expect_identical(values, rbind(
    p7 = counts[7, ], unknown = NA, p2 = counts[2, ]
  ))
})

test_that("a matrix past the limit is refused before anything is read", {
  skip_if_not_installed("Matrix")
  counts <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(2e5, 6000))
  genes <- collapse_rare(
    counts, data.frame(set = 1:6000, variant = paste0("V", 1:6000))
  )
  expect_lt(object.size(genes), 5e6)
  expect_input_error(as.matrix(genes), "limit of 1,000,000,000")
})
