make_site_study <- function(variant, pos, effect, other, beta) {
  data.frame(
    variant = variant, chr = "1", pos = pos, effect_allele = effect,
    other_allele = other, beta = beta, se = 0.1
  )
}

test_that("an exact duplicate counts once", {
  data <- make_four_variants()[c(1:4, 2, 2), ]
  expect_message(fit <- finemap(data), "2 rows.*5, 6")
  expect_identical(fit$pip, c(finemap(make_four_variants())$pip, NA, NA))
  expect_identical(credible_set(fit)$variant, c("B", "A", "C"))
  expect_identical(glance(fit)$n_variants, 4L)
})

test_that("a duplicate with another ID or effect allele counts once", {
  data <- make_site_study(
    c("rs1", "rs2", "rs1", "rs3"), c(5, 5, 5, 9), c("A", "A", "G", "A"),
    c("G", "G", "A", "G"), c(0.3, 0.3, -0.3, 0.3)
  )
  expect_identical(suppress_output(finemap(data))$pip, c(0.5, NA, NA, 0.5))
})

test_that("a conflicting duplicate is an error that mentions by", {
  data <- make_four_variants()
  data$variant[4] <- "B"
  expect_input_error(finemap(data), "B \\(rows 2, 4\\)")
  expect_input_error(finemap(data), "`by`")
  expect_equal(sum(finemap(cbind(data, locus = c(1, 1, 2, 2)))$pip), 2)
  flipped <- make_site_study(c("a", "b"), 5, c("A", "G"), c("G", "A"), 0.3)
  expect_input_error(finemap(flipped), "conflicting")
  data$beta[4] <- NA
  expect_identical(glance(suppress_output(finemap(data)))$n_variants, 3L)
})

test_that("position and alleles distinguish variants without unique IDs", {
  for (id in list(".", NA_character_, "rs1")) {
    data <- make_site_study(
      id, c(5, 5, 6, 7, 7), c("C", "T", "C", "A", "AT"),
      c("G", "G", "G", "AT", "A"), 0.3
    )
    expect_equal(finemap(data)$pip, rep(0.2, 5))
  }
  symbolic <- make_site_study(c("a", "b"), 5, "I", "D", c(0.3, -0.3))
  expect_equal(finemap(symbolic)$pip, c(0.5, 0.5))
  unnamed <- data.frame(variant = ".", beta = c(0.3, 0.3), se = 0.1)
  expect_equal(finemap(unnamed)$pip, c(0.5, 0.5))
})

test_that("duplicates are found in any notation, but not across stated REFs", {
  compute_pips <- function(data) suppress_output(finemap(data))$pip
  flipped <- make_site_study(
    c("a", "b", "c"), 5, c("A", "C", "1"), c("G", "T", "3"), c(0.3, -0.3, 0.3)
  )
  expect_identical(compute_pips(flipped), c(1, NA, NA))
  indels <- make_site_study(
    c("a", "b"), 5, c("TG", "T"), c("T", "TG"), c(0.3, -0.3)
  )
  expect_identical(compute_pips(indels), c(1, NA))
  expect_equal(
    compute_pips(cbind(indels, ref_allele = c("T", "TG"))), c(0.5, 0.5)
  )
  ids <- list(variant = c("1:5:A:G", "chr1_5_G_A", "2:5:A:G", "rs1", "rs1"))
  expect_identical(encode_variants(ids, 1:5), c(1L, 1L, 2L, 3L, 3L))
})
