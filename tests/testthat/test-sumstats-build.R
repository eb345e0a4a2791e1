test_that("logged p-values may have either sign, and be rounded", {
  convert_logs <- function(logs) {
    data <- data.frame(SNP = c("a", "b"), b = c(0.3, 0), SE = 0.1, LP = logs)
    convert_quietly(data, columns = c(neg_log10_p = "LP"))$neg_log10_p
  }
  expect_identical(convert_logs(c(-2.57, 0)), c(2.57, 0))
  expect_identical(convert_logs(c(2.57, -1e-9)), c(2.57, 0))
  expect_input_error(convert_logs(c(2.57, -1)), "outside 0 to 1")
})

test_that("positions must be whole, and may exceed the largest integer", {
  convert_positions <- function(at) {
    convert_quietly(transform(make_study(), pos = at))$pos
  }
  expect_identical(convert_positions(c(1, 2, 3, 4)), 1:4)
  expect_identical(convert_positions(3e9 + 1:4), 3e9 + 1:4)
  expect_input_error(convert_positions(c(1, 2.5, 3, 4)), "not whole base pairs")
})

test_that("one message reports the mapped, derived and dropped data", {
  withr::local_options(width = 300)
  file <- local_text(c(
    "CHR SNP BP A1 TEST NMISS OR STAT P",
    "1 rs1 100 A ADD 500 2 2 0.0455", "1 rs1 100 A AGE 500 1.1 1 0.3173"
  ))
  expect_message(
    study <- read_sumstats(file),
    paste0(
      "Read 1 row as PLINK.*variant=SNP.*",
      "log of the ratio, se from z.*Left out 1 row"
    )
  )
  expect_equal(c(study$beta, study$se), log(2) / 1:2)
})
