test_that("a bad argument is named, with what was expected and found", {
  fit <- function(...) finemap(make_four_variants(), ...)
  expect_input_error(fit(coverage = 95), "`coverage` must be.*0\\.95.*Found 95")
  expect_input_error(fit(threads = 1.5), "`threads` must be a whole.*Found 1.5")
  expect_input_error(fit(threads = NA), "Found <NA>")
  expect_input_error(fit(by = "gene"), "lack: gene.*variant, beta, se")
  expect_input_error(finemap(1:10), "data frame.*<integer> of length 10")
  expect_input_error(read_sumstats(tempdir()), "There is no file")
})

test_that("no more threads are started than the machine can run", {
  expect_identical(check_threads(1), 1L)
  expect_lte(check_threads(1e6), max(2L, parallel::detectCores()))
})
