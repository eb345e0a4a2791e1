test_that("unused columns of alleles, frequencies and sizes are reported", {
  withr::local_options(width = 300)
  file <- local_text(c(
    "SNP A1 A2 b se AF_cases Freq2 N_men minor_allele info note",
    "a A G 1 1 0.1 0.9 50 A 1 x"
  ))
  expect_message(
    read_sumstats(file), "Did not use AF_cases, Freq2, N_men, minor_allele\\."
  )
  expect_message(
    read_sumstats(file, c(eaf = "AF_cases", n = "N_men")),
    "Did not use Freq2, minor_allele\\."
  )
})

test_that("alleles under unknown names are reported by their values", {
  withr::local_options(width = 300)
  data <- data.frame(SNP = "a1", tested = "A", base = "GT", b = 1, se = 1)
  expect_message(as_sumstats(data), "Did not use tested, base\\.")
  expect_message(
    as_sumstats(data.frame(SNP = "a1", REF = "A", b = 1, se = 1)),
    "Did not use REF\\."
  )
})
