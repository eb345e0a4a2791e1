test_that("odds ratios in beta and variances in se are errors", {
  study <- make_study()
  ratios <- transform(study, beta = exp(beta))
  variances <- transform(study, se = se^2)
  for (standardise in list(as_sumstats, standardise_sumstats)) {
    expect_input_error(standardise(ratios), "odds ratios")
    expect_input_error(standardise(ratios[c(1, 6:7)]), "near 1")
    expect_input_error(standardise(variances), "variances")
  }
  expect_equal(convert_quietly(ratios, c(odds_ratio = "beta"))$beta, study$beta)
})

test_that("true effects near 1 pass when their p-values agree", {
  study <- data.frame(variant = letters[1:5], beta = 8:12 / 10, se = 0.3)
  expect_input_error(standardise_sumstats(study), "add their p-values")
  study$p <- 2 * pnorm(-study$beta / study$se)
  expect_identical(standardise_sumstats(study)$beta, study$beta)
})

test_that("rounded and t-based p-values pass, and unrelated ones warn", {
  withr::local_seed(1)
  study <- data.frame(variant = "v", beta = rnorm(1000L, sd = 0.3), se = 0.1)
  study$p <- signif(2 * pt(-abs(study$beta) / 0.1, df = 20), 1L)
  expect_silent(standardise_sumstats(study))
  study$p <- study$p^40
  expect_warning(standardise_sumstats(study), "disagree")
})

test_that("invalid values name their column and rows", {
  study <- make_study()
  for (standardise in list(as_sumstats, standardise_sumstats)) {
    expect_input_error(standardise(transform(study, p = 1:4 / 2)), "rows 3, 4")
    expect_input_error(standardise(study[0L, ]), "no rows")
    expect_input_error(standardise(transform(study, beta = "x")), "\"x\"")
    expect_input_error(standardise(as.list(study)), "data frame")
  }
  expect_input_error(as_sumstats(transform(study, se = -se)), "negative")
  expect_input_error(as_sumstats(transform(study, pos = 1.5)), "whole")
  study$beta <- as.list(study$beta)
  expect_input_error(as_sumstats(study), "one value")
})

test_that("a few odds ratios, and statistics that are not z, are detected", {
  few <- data.frame(variant = 1:3, beta = c(1.65, 1.02, 0.99), se = 0.03)
  expect_warning(standardise_sumstats(few), "may hold odds ratios")
  expect_input_error(
    as_sumstats(data.frame(b = c(2, 0.5), z = c(3, -3))), "odds ratios"
  )
  expect_input_error(
    as_sumstats(data.frame(b = 1, STAT = 9, p = 0.0027)), "chi-squared"
  )
})

test_that("ambiguous signs and alleles give a warning", {
  expect_warning(convert_quietly(data.frame(z = 1:60 / 20, n = 90)), "negative")
  munged <- c("SNP CHR BP A1 A2 FRQ BETA SE", "a 1 1 A G 0.2 1 1")
  expect_warning(read_quietly(munged), "MungeSumstats")
  expect_no_warning(read_quietly(munged, c(effect_allele = "A1")))
})

test_that("invalid frequencies and sample sizes are dropped", {
  expect_read(
    c("SNP b se freq N", "a 1 1 20 -9", "b -1 1 0.5 90"),
    list(eaf = NULL, n = c(NA, 90))
  )
  expect_read(
    c("molecular_trait_id ref alt beta se ac an", "G A C 1 1 200 40"),
    list(eaf = 0.2, n = 100)
  )
  expect_read(
    c("REF ALT A1 ALT_FREQ b se", "A G A 0.2 1 1"), list(eaf = 0.8)
  )
})

test_that("effects from p-values alone are marked as having no sign", {
  expect_read(c("SNP SE P", "a 1 0.0455"), list(beta = 2, unsigned = TRUE))
  expect_read(c("SNP b P", "a 1 0.0455"), list(unsigned = NULL))
  saved <- format_lines(read_quietly(c("SNP SE P", "a 1 0.0455")))
  expect_true(read_quietly(saved)$unsigned)
})
