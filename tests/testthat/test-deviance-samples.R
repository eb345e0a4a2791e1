variants <- c("common", "skewed", "with_missing")
genotypes <- as.matrix(cohort[variants])
rownames(genotypes) <- cohort$id
from_columns <- compare_cohort(variants)

test_that("dense and sparse matrices give the columns' result", {
  expect_same_rows(compare_cohort(NULL, genotypes = genotypes), from_columns)
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(genotypes, sparse = TRUE)
  expect_same_rows(compare_cohort(NULL, genotypes = sparse), from_columns)
})

test_that("samples are joined by ID, and the unmatched counted", {
  reversed <- genotypes[697:1, ]
  expect_same_rows(
    compare_cohort(NULL, genotypes = reversed, id = "id"), from_columns
  )
  expect_message(
    result <- compare_deviance(
      cohort_formula, cohort[-(1:2), ], NULL, reversed[-(1:3), ], 1000,
      seed = 1, id = "id"
    ),
    "3 samples with no genotypes.*2 samples with genotypes but no row"
  )
  expect_same_rows(result, compare_cohort(variants, cohort[3:694, ]))
})

test_that("IDs are text", {
  samples <- cohort
  samples$id[1:2] <- rownames(genotypes)[1:2] <- c("007", "7")
  expect_same_rows(
    compare_cohort(NULL, samples, genotypes = genotypes[697:1, ], id = "id"),
    from_columns
  )
})

test_that("rows that cannot be paired are errors", {
  join_genotypes <- function(x, ...) compare_cohort(NULL, genotypes = x, ...)
  expect_input_error(join_genotypes(genotypes[-1, ]), "696 rows")
  expect_input_error(join_genotypes(genotypes[697:1, ]), "another order")
  others <- genotypes[c(2:697, 1), ]
  rownames(others)[697] <- "P0698"
  expect_input_error(join_genotypes(others), "another order")
  expect_input_error(join_genotypes(genotypes, id = "IID"), "IID")
  expect_input_error(join_genotypes(genotypes, id = "clinic"), "No ID")
  expect_input_error(
    join_genotypes(genotypes, data = cohort[c(1:697, 9), ], id = "id"), "P0009"
  )
})

test_that("a genotype file scans as its matrix does, with positions", {
  samples <- utils::read.csv(get_example_file("people.csv"))
  exome <- read_genotypes(get_example_file("exome.bed"))
  run_comparison <- function(genotypes, ...) {
    compare_cohort(NULL, samples, y ~ age + sex, genotypes = genotypes, ...)
  }
  result <- run_comparison(exome, id = "IID")
  expect_same_rows(result, run_comparison(as.matrix(exome), id = "IID"))
  positions <- c("variant", "chr", "pos", "effect_allele", "other_allele")
  expect_identical(tidy(result)[positions], tidy(exome)[positions])
  expect_identical(finemap(result, by = "chr")$pos, result$pos)
  expect_input_error(run_comparison(exome), "joined.*by ID")
})

test_that("collapsed factors are accepted as genotypes", {
  samples <- simulate_gaw17(1, seed = 1)
  collapsed <- suppress_package_conditions(collapse_rare(
    samples, variants = paste0("v", 1:16)
  ))
  expect_same_rows(
    compare_cohort(NULL, samples, affected ~ age, genotypes = collapsed),
    compare_cohort("any_rare", samples, affected ~ age)
  )
})

test_that("weighted sums enter as scores, and take no other coding", {
  samples <- simulate_gaw17(1, seed = 1)
  sums <- suppress_package_conditions(
    collapse_rare(samples, variants = paste0("v", 1:16), method = "weighted")
  )
  samples$sum <- as.vector(as.matrix(sums))
  compare <- function(...) {
    compare_cohort(data = samples, formula = affected ~ age, ...)
  }
  expect_same_rows(
    compare(NULL, genotypes = sums, prior_var = 0.01),
    compare("sum", coding = "score", prior_var = 0.01)
  )
  # By default the prior is for one allele's weight, of about 24.
  default <- compare(NULL, genotypes = sums)$log_bf
  expect_near(default, compare("sum", coding = "score")$log_bf, 0.02)
  counts <- suppress_package_conditions(
    collapse_rare(samples, variants = paste0("v", 1:16), method = "count")
  )
  expect_near(default, compare(NULL, genotypes = counts)$log_bf, 0.2)
  expect_input_error(
    compare(NULL, genotypes = sums, coding = "dominant"), "counts and sums"
  )
})

test_that("all omissions are counted in one message", {
  samples <- transform(cohort, months = 12 * age)
  samples$smoke[1:3] <- NA
  expect_message(
    draws <- posterior_deviance(y ~ age + months + smoke, samples, seed = 1),
    "Left out 3 samples with a missing.*aliased columns: months"
  )
  cases <- sum(samples$y[-(1:3)])
  expect_output(print(draws), paste(cases, "cases.*", 694 - cases, "controls"))
})

test_that("there is no message without omissions", {
  expect_silent(posterior_deviance(y ~ age, cohort, seed = 1))
})
