compare_with_outcome <- function(y) {
  samples <- cohort
  samples$y <- y
  compare_cohort("skewed", samples)
}

test_that("every usual coding of the outcome gives the same result", {
  is_case <- cohort$y == 1
  words <- ifelse(is_case, "case", "control")
  codings <- list(
    `2` = cohort$y + 1, `TRUE` = is_case, case = words, case = factor(words),
    `1` = factor(cohort$y, 1:0), `1` = as.character(cohort$y),
    Yes = ifelse(is_case, "Yes", "No"), `1` = matrix(cohort$y),
    asthma = factor(ifelse(is_case, "asthma", "Control")),
    ill = factor(ifelse(is_case, "ill", "well"), c("unused", "well", "ill")),
    case = replace(words, 3, " CONTROL")
  )
  for (i in seq_along(codings)) {
    result <- compare_with_outcome(codings[[i]])
    expect_same_rows(result, compare_with_outcome(cohort$y))
    expect_output(print(result), paste0("201 cases \\(y = ", names(codings)[i]))
  }
})

test_that("other outcomes are errors that name the cause", {
  expect_input_error(
    compare_with_outcome(replace(cohort$y, 5, 2)), "has 3: 0, 1, 2"
  )
  expect_input_error(compare_with_outcome(replace(cohort$y, 5, -9)), "-9")
  expect_input_error(compare_with_outcome(1), "both cases and controls")
  expect_input_error(compare_with_outcome(cohort$y * 5), "which value")
  expect_input_error(
    compare_with_outcome(c("a", "{b}")[cohort$y + 1]), "a, \\{b\\}"
  )
  expect_input_error(draw_cohort(cbind(y, 1 - y) ~ age), "2 columns")
})

test_that("the hint for a third value fits its cause", {
  get_error_message <- function(y) {
    conditionMessage(rlang::catch_cnd(compare_with_outcome(y)))
  }
  expect_match(get_error_message(cohort$age), "gaussian")
  expect_false(grepl("-9|PLINK", get_error_message(cohort$age)))
  expect_match(
    get_error_message(replace(cohort$y + 1, 5, -9)), "unknown status"
  )
  expect_false(grepl("gaussian", get_error_message(cohort$ethnicity)))
})
