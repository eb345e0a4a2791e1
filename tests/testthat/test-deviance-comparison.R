result <- compare_cohort(c("common", "four_cases", "with_missing"))

get_plotted_medians <- function(plot) {
  curve <- get_layer_points(plot)
  curve$x[curve$y == 0.5]
}

test_that("print() and glance() state the assumptions", {
  expect_output(print(result), "201 cases \\(y = 1\\) and 496 controls")
  expect_output(print(result), "Status: 2 ok, 1 separated")
  expect_output(print(result["variant"]), "with_missing")
  expect_identical(
    unlist(glance(result)[c("n", "coefficients", "variants", "separated")]),
    c(n = 697L, coefficients = 7L, variants = 3L, separated = 1L)
  )
})

test_that("the cumulative plots cross one half at the medians", {
  expect_equal(get_plotted_medians(plot(result, "difference")), result$median)
  deviances <- get_plotted_medians(plot(result, "deviance"))
  expect_near(deviances[-1] - deviances[[1]], result$median, 0.6)
  expect_length(get_plotted_medians(plot(result)), 7)
})

test_that("plots follow the rows through saving and dplyr verbs", {
  skip_if_not_installed("dplyr")
  file <- withr::local_tempfile()
  saveRDS(result, file)
  changed <- readRDS(file) |>
    dplyr::filter(variant != "common") |>
    dplyr::arrange(dplyr::desc(median)) |>
    dplyr::mutate(note = "a")
  expect_equal(get_plotted_medians(plot(changed, "difference")), changed$median)

  other <- compare_cohort("common", formula = y ~ 1)
  combined <- dplyr::bind_rows(result, other)[4, ]
  expect_equal(get_plotted_medians(plot(combined, "difference")), other$median)
})

test_that("bound comparisons are described one by one", {
  samples <- transform(cohort, none = 0, other = rev(y))
  first <- compare_cohort(c("common", "none"), samples)
  second <- compare_cohort("none", samples, other ~ age, seed = 2)
  both <- rbind(first, second)
  expect_output(print(both), "y ~ age \\+ smoke.*1 ok.*other ~ age.*seed 2")
  expect_identical(glance(both), rbind(glance(first), glance(second)))
  expect_identical(glance(both[1, ])$formula, deparse1(cohort_formula))
  expect_identical(glance(rbind(first, result))$variants, 5L)
})

test_that("effects print with their intervals at 80 columns", {
  withr::local_options(width = 80, OutDec = ",")
  interval <- "\\(-?\\d,\\d+ to \\d,\\d+\\)"
  expect_output(print(result), paste0("odds_ratio.*common[^\n]*", interval))
  expect_output(print(compare_trait()), paste0("estimate.*", interval))
  expect_equal(result$odds_ratio, exp(result$effect_mean))
  expect_true(all(result$or_lower < result$odds_ratio))
})

test_that("traces show each chain of the difference", {
  traces <- get_layer_points(plot(result, "trace", "four_cases"))
  expect_identical(as.vector(table(traces$group)), rep(250L, 4))
  expect_equal(stats::median(traces$y), result$median[[2]])
})

test_that("many variants plot as the strongest few, or as a scan", {
  twelve <- compare_cohort(names(cohort)[7:18])
  expect_equal(
    sort(get_plotted_medians(plot(twelve, "difference"))),
    sort(twelve$median)[1:8]
  )
  scan <- compare_cohort(NULL, genotypes = diag(697)[, 1:60])
  expect_equal(sort(get_layer_points(plot(scan), 2)$y), sort(scan$log_bf))
  expect_input_error(plot(scan, "trace"), "up to 50 variants")
  expect_input_error(plot(result, variants = "rs1"), "rs1")
})
