test_that("a failed fit keeps its row but not its estimate", {
  tables <- list(
    c("CHROM GENPOS ID ALLELE0 ALLELE1 TEST BETA SE CHISQ LOG10P EXTRA",
      "1 1 a A G ADD -0.1 0.02 25 6.24 NA",
      "1 2 b A G ADD 4 0.1 NA NA TEST_FAIL"),
    c("CHROM GENPOS ID ALLELE0 ALLELE1 BETA SE EXTRA",
      "1 1 a A G -0.1 0.02 DF=1", "1 2 b A G 4 0.1 TEST_FAIL;DF=1"),
    c("CHROM GENPOS ID ALLELE0 ALLELE1 TEST BETA.Y1 SE.Y1 LOG10P.Y1 EXTRA",
      "1 1 a A G ADD -0.1 0.02 6.24 NA", "1 2 b A G ADD 4 0.1 NA NA"),
    c("ID A1 OBS_CT BETA SE P ERRCODE",
      "a G 9 -0.1 0.02 5.7e-7 .", "b G 9 4 0.1 0 UNFINISHED"),
    c("SNP A1 A2 AF BETA SE PVAL converged",
      "a A G 0.2 -0.1 0.02 5.7e-7 TRUE", "b A G 0.2 4 0.1 0 FALSE"),
    c("SNP POS A1 A2 AF1 BETA SE CONVERGE",
      "a 1 G A 0.2 -0.1 0.02 1", "b 2 G A 0.2 4 0.1 0"),
    c("SNPID Allele1 Allele2 AF_Allele2 BETA SE Is.SPA.converge",
      "a A G 0.2 -0.1 0.02 1", "b A G 0.2 4 0.1 0"),
    c("variant beta se EXTRA", "a -0.1 0.02 NA", "b 4 0.1 TEST_FAIL")
  )
  for (lines in tables) {
    file <- local_text(lines)
    expect_message(result <- read_sumstats(file), "results\\sof\\s1\\srow")
    expect_identical(result$beta, c(-0.1, NA), info = lines[[1L]])
    frame <- read.table(file, header = TRUE)
    expect_identical(suppressWarnings(finemap(frame))$pip, c(1, NA))
    declined <- list(
      read_quietly(lines, c(fit_status = NA), keep = TRUE),
      convert_quietly(frame, c(fit_status = NA))
    )
    for (result in declined) {
      expect_identical(standardise_sumstats(result)$beta, c(-0.1, 4))
    }
  }
})

test_that("rows that did not fail are not masked", {
  tables <- list(
    c("SNP BETA SE extra", "a -0.1 0.02 0"),
    c("SNP Allele1 Allele2 AF_Allele2 BETA SE Is.SPA", "a A G .2 -.1 1 false"),
    c("GENPOS ID ALLELE0 ALLELE1 TEST BETA SE LOG10P",
      "1 a A G ADD-INT_SNP -0.1 1 NA", "1 a A G ADD-INT_2DF NA NA 3")
  )
  for (lines in tables) expect_read(lines, list(beta = -0.1))
  nested <- data.frame(variant = "a", beta = 1, se = 1, extra = I(list(1:2)))
  expect_identical(standardise_sumstats(nested)$beta, 1)
})
