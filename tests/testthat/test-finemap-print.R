test_that("the printout states the assumptions", {
  lines <- utils::capture.output(print(finemap(make_four_variants())))
  expect_identical(lines[1:4], c(
    paste(
      "Fine-mapping of 4 candidate variants in 1 locus,",
      "assuming one causal variant"
    ),
    "Prior variance of effects: 0.04 (auto)",
    "Variant priors: equal",
    "95% credible set: 3 variants, with 97.3% coverage attained"
  ))
  expect_identical(lines[[5]], "Lead variant: B, with a PIP of 0.785")
  expect_match(lines[[6]], "Weak evidence")
})

test_that("the printout counts loci and rows left out", {
  data <- data.frame(
    locus = c(1, 1, 2, 2), variant = 1:4, log_bf = c(9, 9, 9, NA), weight = 1
  )
  fit <- suppress_output(finemap(data, prior = "weight"))
  expect_output(print(fit), "3 candidate variants in 2 loci")
  expect_output(print(fit), "1 row with pip = NA")
  expect_output(print(fit), "as given in `log_bf`.*from `weight`.*1 to 2")
})

test_that("long names are printed whole", {
  data <- cbind(
    make_four_variants(), locus = "chr1:109211897-110631436", chr = 1
  )
  data$variant <- paste0("1_109996682_G_", data$variant)
  expect_output(
    print(credible_set(finemap(data))), "-110631436 1_109996682_G_B"
  )
})
