test_that("case counts and effective sizes are kept under standard names", {
  expected <- list(n = 1000, n_cases = 300, n_controls = 700, n_effective = 840)
  names <- c(
    "n_cases n_controls n_effective", "Nca Nco Neff", "NCAS NCON NEFF",
    "N_case N_ctrl N_eff", "NS.CASE NS.CTRL effective_sample_size",
    "TotalCases TotalControls EffectiveN", "N_event N_censor Neff"
  )
  for (name in names) {
    expect_read(c(paste("SNP b se", name), "a 1 1 300 700 840"), expected)
  }
  for (name in c("Neff_half", "NEFFDIV2")) {
    expect_read(
      c(paste("SNP b se Nca Nco", name), "a 1 1 300 700 420"), expected
    )
  }
  expect_read(
    c("SNP A1 A2 FRQ_U_700 FRQ_A_300 OR SE Neff", "a A G .2 .3 2 1 840"),
    expected
  )
  tidy <- data.frame(variant = "a", beta = 1, se = 1, Neff_half = 420, Nca = 3)
  expect_identical(
    as.list(standardise_sumstats(tidy)[c("n_effective", "n_cases")]),
    list(n_effective = 840, n_cases = 3)
  )
})

test_that("EPACTS's score statistics become log odds ratios", {
  se <- 1 / sqrt(2 * 0.2 * 0.8 * 10000 * 0.05 * 0.95)
  expect_read(
    c("#CHROM BEGIN END MARKER_ID NS AC MAF PVALUE SCORE NS.CASE NS.CTRL",
      "1 100 100 1:100_A/G 10000 16000 0.2 5.7e-7 -5 500 9500"),
    list(beta = -5 * se, se = se, eaf = 0.8, effect_allele = "G", n_cases = 500)
  )
})

test_that("heterogeneity is kept, on one scale", {
  expected <- list(direction = "+?-", i2 = 75, p_het = 0.01)
  tables <- list(
    c("MarkerName Allele1 Allele2 Effect StdErr Direction HetISq HetChiSq HetDf
       HetPVal", "a a g 1 1 +?- 75.0 4 1 0.01"),
    c("MarkerName Allele1 Allele2 Effect StdErr Direction HetISq logHetP",
      "a a g 1 1 +?- 75.0 -2"),
    c("SNP A1 A2 FRQ_A_1 FRQ_U_2 OR SE Direction HetISqt HetPVa",
      "a A G 0.1 0.1 2 1 +?- 75 0.01"),
    c("rs_number reference_allele other_allele beta se q_statistic q_p-value i2
       effects", "a A G 1 1 4 0.01 0.75 +?-")
  )
  for (lines in tables) expect_read(lines, expected)
  expect_read(
    c("ref alt beta_meta se_meta neglog10_pval_heterogeneity", "A G 1 1 2"),
    list(p_het = 0.01)
  )
  expect_read(
    c("REF ALT all_meta_N all_inv_var_meta_beta all_inv_var_meta_sebeta
       all_inv_var_het_p", "A G 3 1 1 0.01"),
    list(n = NULL, n_studies = 3, p_het = 0.01)
  )
  tidy <- data.frame(variant = "a", beta = 1, se = 1, HetPVal = 0.01)
  expect_identical(standardise_sumstats(tidy)$p_het, 0.01)
})

test_that("rvtests's all:cases:controls values are split", {
  expect_read(
    c("CHROM POS REF ALT N_INFORMATIVE AF U_STAT SQRT_V_STAT ALT_EFFSIZE",
      "1 1 A G 9:4:5 NA NA NA NA", "1 2 A G 9:4:5 0.2:0.1:0.3 -250 50 -0.1"),
    list(eaf = c(NA, 0.2), n = c(9, 9), n_cases = c(4, 4), n_controls = c(5, 5))
  )
  expect_read(
    c("#CHROM POS REF ALT FOUNDER_AF ALL_AF U_STAT SQRT_V_STAT ALT_EFFSIZE",
      "1 2 A G 0.3 0.2 -250 50 -0.1"),
    list(eaf = 0.2)
  )
})

test_that("a frequency follows the effect allele that the user selects", {
  expected <- list(effect_allele = "G", other_allele = "A", eaf = 0.8)
  expect_read(
    c("SNP A1 A2 Freq1 b se", "a A G 0.2 1 1"), expected,
    c(effect_allele = "A2")
  )
  expect_read(
    c("SNP REF ALT ALT_AF b se", "a G A 0.2 1 1"), expected,
    c(effect_allele = "REF")
  )
})

test_that("fractional sample sizes are read with either decimal mark", {
  read_sizes <- function(beta, sizes) {
    rows <- paste("a", beta, 1, sizes, sep = ";")
    read_quietly(c("SNP;b;se;Neff", rows))$n_effective
  }
  expected <- c(12100.5, 1200300.25, 840.125, 12100)
  expect_identical(
    read_sizes("-0.5", c("12,100.5", "1 200 300.25", "840.125", "12,100")),
    expected
  )
  expect_identical(
    read_sizes("-0,5", c("12.100,5", "1 200 300,25", "840,125", "12.100")),
    expected
  )
  expect_identical(read_sizes("-0.5", c("9", "1,2.5", "1,200.")), c(9, NA, NA))
})
