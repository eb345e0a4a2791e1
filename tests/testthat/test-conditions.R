test_that("long lists are truncated, with the number of omitted values", {
  expect_identical(format_truncated_list(c(100000, 2.5)), "100000, 2.5")
  expect_identical(
    format_truncated_list(1:1005), "1, 2, 3, 4, 5 and 1,000 more"
  )
  expect_identical(format_truncated_list("a\nb"), "a\\nb")
})

test_that("users' text is shown, and never evaluated", {
  text <- "{stop('run')}"
  shown <- "\\{stop\\('run'\\)\\}"
  expect_input_error(finemap(make_four_variants(), by = text), shown)
  expect_input_error(read_sumstats(text), shown)
  expect_input_error(compare_cohort(text), shown)
  twice <- data.frame(variant = text, beta = 1:2, se = 1)
  expect_input_error(finemap(twice), shown)
})
