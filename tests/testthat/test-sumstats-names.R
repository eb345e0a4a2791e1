test_that("names may carry a trait, cohort, build or allele", {
  tables <- list(
    c("SNP ALLELE1 ALLELE0 BETA_NAP SE_NAP P_NAP", "a G A -0.1 0.02 5.7e-7"),
    c("SNP EA NEA height.beta height.se Z", "a G A -0.1 0.02 -5"),
    c("SNP effect_allele beta se_dgc p_dgc het_pvalue", "a G -.1 .02 5.7e-7 1"),
    c("SNP A1 A2 EFFECT_A1 SE", "a G A -0.1 0.02"),
    c("SNP A1 A2 EFFECT_A2 SE", "a A G -0.1 0.02"),
    c("SNP REF ALT beta_REF SE", "a G A -0.1 0.02"),
    c("SNP A1 Z_BMI N_BMI", "a G -5 2500"),
    c("SNP A1 Effect OR SE", "a G missense 0.90484 0.02"),
    c("SNP A1 BETA SE BETA_men SE_men", "a G -0.1 0.02 1 1"),
    c("SNP A1 BETA Estimate SE P", "a G -0.1 3 0.02 5.7e-7"),
    c("SNP effect_allele.exposure beta.exposure se.exposure id.exposure",
      "a G -0.1 0.02 x")
  )
  for (lines in tables) {
    expect_read(
      lines, list(variant = "a", beta = -0.1, se = 0.02, effect_allele = "G")
    )
  }
  expect_read(
    c("chromosome(b37) position(b37) Fixed-effects_beta Fixed-effects_SE",
      "1 100 1 2"),
    list(chr = "1", pos = 100L, se = 2)
  )
})

test_that("an ambiguous column for beta, se or n is an error", {
  ambiguous_tables <- list(
    c("SNP BETA_A SE_A BETA_B SE_B", "a 1 1 2 2"),
    c("SNP BETA SE BETA_COND SE_COND P", "a 2 1 0 1 0.0455"),
    c("SNP Z N new_beta new_se", "a 3 900 8 1"),
    c("SNP Z N effect_new", "a 3 900 8"),
    c("SNP P N BetaHeight", "a 0.1 900 8"),
    c("SNP Effect Estimate SE", "a 1 2 1"),
    c("SNP BETA se_a se_b", "a 1 2 3"),
    c("SNP BETA SE StdErr", "a 1 2 3"),
    c("SNP Z N TotalSampleSize", "a 1 4 9000"),
    c("SNP BETA_A SE_A P", "a 1 1 1e-30")
  )
  for (lines in ambiguous_tables) {
    expect_input_error(read_quietly(lines), "columns")
    frame <- read.table(text = lines, header = TRUE)
    expect_input_error(finemap(frame), "columns")
  }
})

test_that("choosing an effect chooses the rest of its set", {
  expect_read(
    c("SNP effect_allele.exposure effect_allele.outcome beta.exposure
       beta.outcome se.exposure se.outcome", "a A G 1 2 3 4"),
    list(effect_allele = "G", beta = 2, se = 4), c(beta = "beta.outcome")
  )
  expect_read(
    c("SNP BETA SE P BETA_men SE_men", "a 9 1 1e-19 2 4"),
    list(se = 4, neg_log10_p = NULL), c(beta = "BETA_men")
  )
  expect_read(
    c("SNP refA b se bC bC_se", "a A 1 2 3 4"),
    list(se = 2, effect_allele = "A"), c(beta = "b")
  )
})

test_that("a selected effect takes the standard error that is named after it", {
  gem <- c(
    "SNPID Effect_Allele Beta_Marginal robust_SE_Beta_Marginal Beta_G-sex
     robust_SE_Beta_G-sex robust_P_Value_Marginal", "a A 0.2 0.1 0.3 0.4 0.0455"
  )
  expect_read(gem, list(se = 0.1), c(beta = "Beta_Marginal"))
  expect_read(gem, list(se = 0.4, neg_log10_p = NULL), c(beta = "Beta_G-sex"))
  expect_read(
    c("variant_id b_g b_g_se b_gi b_gi_se", "1_5_A_G 1 2 3 4"),
    list(beta = 3, se = 4, effect_allele = "G"), c(beta = "b_gi")
  )
  expect_read(
    c("SNP BETA SE BETA_men SE_men P_men", "a 9 1 2 4 0.0455"),
    list(beta = 2, se = 1), c(beta = "BETA_men", se = "SE")
  )
})

test_that("one effect of a joint test does not take that test's p-value", {
  gemma <- c(
    "rs ps allele1 allele0 beta_1 beta_2 Vbeta_1_1 Vbeta_2_2 p_wald",
    "a 1 A G 0.1 0.9 0.04 0.01 2e-18"
  )
  expect_input_error(read_quietly(gemma, c(beta = "beta_1")), "no standard")
  expect_read(gemma, list(se = 0.2), c(beta = "beta_1", variance = "Vbeta_1_1"))
})
