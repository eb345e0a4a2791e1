# Each error's remedy is applied, and must give the correct values.

test_that("the `columns` argument in an error reads the file", {
  cases <- list(
    Several = c("SNP BETA Beta SE", "a 2 3 1"),
    Several = c("SNP BETA_A SE_A BETA_B SE_B", "a 2 1 3 4"),
    Several = c("SNP BETA SE BETA_COND SE_COND P", "a 2 1 0 1 0.0455"),
    Several = c("SNP BETA SE StdErr", "a 2 1 3"),
    Several = c("SNP BETA se_a se_b", "a 2 1 3"),
    Several = c("CHR SNP NMISS1 BETA1 SE1 BETA2 SE2 P_GXE", "1 a 9 2 1 3 4 .8"),
    Several = c("SNP A1 BETA_G BETA_G_by_E SE_G SE_G_by_E", "a A 2 3 1 4"),
    Several = c("variant.id Est.G Est.G:sex SE.G SE.G:sex", "a 2 3 1 4"),
    Several = c("variant_id pval_g b_g b_g_se b_i b_i_se", "a .0455 2 1 3 4"),
    Several = c("GENPOS ID ALLELE0 ALLELE1 BETA.Y1 SE.Y1 BETA.Y2 SE.Y2",
                "1 a A G 2 1 3 4"),
    disagree = c("SNP BETA_A SE_A P", "a 2 1 1e-30"),
    disagree = c("SNP Z N new_beta new_se", "a 3 900 2 1"),
    determine = c("SNP P N BetaHeight", "a 0.0455 900 2"),
    mixes = c("EA NEA ref_allele b se", "A G EA 2 1", "A G G 2 1"),
    `chi-squared` = c("SNP b STAT p", "a 2 4 0.0455")
  )
  for (index in seq_along(cases)) {
    lines <- cases[[index]]
    result <- read_with_advice(lines, names(cases)[[index]])
    expect_equal(
      c(result$beta[[1L]], result$se[[1L]]), c(2, 1),
      tolerance = 1e-3, info = lines[[1L]]
    )
  }
})

test_that("the role that an error names reads the file", {
  cases <- list(
    list(c("SNP slant spread", "a 2 1"), "my_se",
         c(beta = "slant", se = "spread")),
    list(c("SNP BETA SE P", "a 7.389 1 0.0455"), "odds_ratio",
         c(odds_ratio = "BETA")),
    list(c("SNP OR SE", "a 2 1", "b -1 1"), "as beta", c(beta = "OR")),
    list(c("SNP BETA P", "a 2 1.342"), "neg_log10_p", c(neg_log10_p = "P")),
    list(c("SNP BETA L95 U95", "a 2 3.96 0.04"), "swap",
         c(ci_lower = "U95", ci_upper = "L95")),
    list(c("SNP b se SD", "a 2 n.s. 1"), "another column", c(se = "SD"))
  )
  withr::local_options(cli.condition_width = Inf)
  for (case in cases) {
    expect_input_error(read_quietly(case[[1L]]), case[[2L]])
    result <- read_quietly(case[[1L]], case[[3L]])
    expect_near(c(result$beta[[1L]], result$se[[1L]]), c(2, 1), 1e-3)
  }
  variances <- c("SNP BETA SE P", "a 0.2 0.01 0.0455")
  expect_input_error(read_quietly(variances), "name it as variance")
  expect_equal(read_quietly(variances, c(variance = "SE"))$se, 0.1)
  no_site <- local_text(c("SNP b se contig_no offset", "rs1 2 1 1 5"))
  expect_input_error(read_sumstats(no_site, region = "1"), "Name their columns")
  sites <- c(chr = "contig_no", pos = "offset")
  expect_identical(
    suppressMessages(read_sumstats(no_site, sites, region = "1"))$pos, 5L
  )
})

test_that("odds ratios in beta without a standard error are an error", {
  withr::local_seed(1)
  for (se in c(0.03, 0.6)) {
    beta <- rnorm(60L, sd = se)
    data <- data.frame(
      SNP = paste0("rs", 1:60), BETA = exp(beta), P = 2 * pnorm(-abs(beta / se))
    )
    expect_input_error(as_sumstats(data), "odds ratios")
    expect_input_error(finemap(data), "odds ratios")
    expect_near(convert_quietly(data, c(odds_ratio = "BETA"))$se, se, 1e-6)
  }
  few <- data.frame(BETA = c(1.65, 1.02, 0.99), P = c(1e-9, 0.5, 0.7))
  expect_warning(convert_quietly(few), "may hold odds ratios")
})

test_that("true positive effects without a standard error can be read", {
  withr::local_seed(1)
  beta <- abs(rnorm(40L, sd = 2))
  wide <- data.frame(BETA = beta, P = 2 * pnorm(-beta / 2))
  expect_near(expect_no_warning(convert_quietly(wide))$se, 2, 1e-6)
  near_one <- data.frame(SNP = letters[1:5], BETA = 8:12 / 10)
  near_one$P <- 2 * pnorm(-near_one$BETA / 0.1)
  expect_warning(
    result <- read_with_advice(format_lines(near_one), "confirm"), "may hold"
  )
  expect_near(result$se, 0.1, 1e-6)
  expect_no_warning(finemap(result))
})

test_that("z-scores without a sample size are an error until one is added", {
  file <- local_text(chartr(" ", "\t", c(
    paste(
      "chromosome base_pair_location effect_allele other_allele z-score",
      "standard_error effect_allele_frequency p_value"
    ),
    "1 100 A G -5 #NA 0.2 5.7e-7", "1 200 C T 1 #NA 0.5 0.317"
  )))
  expect_input_error(read_sumstats(file), "sample\\s+size")
  expect_input_error(read_quietly(c("b se z", "NA NA 3")), "sample\\s+size")
  result <- convert_quietly(cbind(read.delim(file), n = 5000))
  expect_equal(result$se, c(0.025, 0.02))
  expect_equal(result$beta, c(-0.125, 0.02))
})
