test_that("new_table() equals tibble()", {
  columns <- list(a = 1:3, b = c("x", "y", "z"))
  expected <- tibble::as_tibble(columns)
  expect_identical(new_table(columns), expected)
  expect_identical(slice_rows(expected, integer()), expected[0, ])
  expect_identical(as_plain_table(new_table(columns, class = "a")), expected)
})

test_that("rows are grouped by every column, in order of first appearance", {
  withr::local_seed(1)
  columns <- list(sample(letters, 500, TRUE), sample(c(0, -0, 1), 500, TRUE))
  keys <- do.call(paste, columns)
  expect_identical(encode_groups(columns), match(keys, unique(keys)))
})
