make_vcf_lines <- function(studies, ...) {
  header <- paste("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT", studies)
  chartr(" ", "\t", c("##fileformat=VCFv4.2", header, ...))
}

test_that("each row follows its own FORMAT, and studies are stacked", {
  result <- read_quietly(make_vcf_lines(
    "bmi ldl",
    "1 10 rs1 A G . PASS . ES:SE:LP 0.5:0.01:inf -0.2:0.1:1.34",
    "1 20 . C T . PASS . SE:ES:AF 0.2:0.1:0.3 ."
  ))
  expect_identical(result$trait, c("bmi", "bmi", "ldl", "ldl"))
  expect_identical(result$variant, rep(c("rs1", "1:20:C:T"), 2L))
  expect_identical(result$beta, c(0.5, 0.1, -0.2, NA))
  expect_identical(result$eaf, c(NA, 0.3, NA, NA))
  expect_near(result$neg_log10_p[[1L]], 544.6653, 1e-3)
})

test_that("a VCF of genotypes is rejected", {
  lines <- make_vcf_lines("a b", "1 10 rs1 A G . PASS . GT 0/1 1/1")
  expect_input_error(read_quietly(lines), "Cannot find")
})

test_that("GWAS-VCF 1.2 has its sample size in NS and its ID in INFO", {
  result <- read_quietly(make_vcf_lines(
    "a", "1 10 . A G . . X;RSID=rs7 NS:ES:SE 90:1:2"
  ))
  expect_identical(list(result$variant, result$n), list("rs7", 90))
})

test_that("each program's effect and effect allele are found", {
  # The effect of G is -0.1, with a standard error of 0.02.
  programs <- list(
    c("rs_number reference_allele other_allele eaf OR OR_se OR_95L OR_95U z
       p-value _-log10_p-value i2 n_studies n_samples",
      "rs1 G A -9 0.90484 0.0178 0.87005 0.94101 -5 5.7e-7 6.24 0 2 -9"),
    c("SNP chr_pos_(b36) reference_allele other_allele ref_allele_frequency
       pvalue het_pvalue log_odds log_odds_se N_case N_control model",
      "rs1 chr1:100 G A 0.2 5.7e-7 0.5 -0.1 0.02 10 20 FE"),
    c("SNP CHR BP A1 A2 END FILTER FRQ BETA SE", "rs1 1 9 A G 9 . 0.2 -.1 .02"),
    c("CHR SNP cM POS A1 A2 N AF SCORE VAR PVAL",
      "1 rs1 0 100 A G 900 0.2 -250 2500 5.7e-7"),
    c("CHR SNP cM POS A1 A2 N AF BETA SE PVAL converged",
      "1 rs1 0 100 A G 900 0.2 -0.1 0.02 5.7e-7 TRUE"),
    c("SNP CHR BP A1 A2 Z N FRQ mtag_beta mtag_se mtag_z mtag_pval",
      "rs1 1 100 G A 3 900 0.2 -0.1 0.02 -5 5.7e-7"),
    c("Chr SNP bp refA freq b se p n freq_geno bC bC_se pC",
      "1 rs1 100 G 0.3 0.2 0.02 1e-23 900 0.3 -0.1 0.02 5.7e-7"),
    c("Chr SNP bp refA freq b se p n freq_geno bJ bJ_se pJ LD_r",
      "1 rs1 100 G 0.3 0.2 0.02 1e-23 900 0.3 -0.1 0.02 5.7e-7 0"),
    c("CHR POS MarkerID Allele1 Allele2 AF_Allele2 BETA SE p.value BETA_c SE_c
       p.value_c", "1 100 rs1 A G 0.2 0.2 0.02 1e-23 -0.1 0.02 5.7e-7"),
    c("locus alleles n beta standard_error t_stat p_value",
      '1:100 ["A","G"] 900 -0.1 0.02 -5 5.7e-7'),
    c("rsid chromosome position allele1 allele2 maf beta se flip",
      "rs1 1 100 A G NA 0.1 0.02 1"),
    c("gene_id variant_id tss_distance maf pval_nominal slope slope_se",
      "E chr1_100_A_G_b38 5 0.2 5.7e-7 -0.1 0.02"),
    c("variant_id phenotype_id pval b b_se af",
      "1:100:A:G E 5.7e-7 -0.1 0.02 0.2"),
    c("variant minor_allele minor_AF n_complete_samples AC ytx beta se tstat",
      "1:100:A:G A 0.2 900 5 5 -0.1 0.02 -5"),
    c("rsid chromosome position alleleA alleleB all_total all_maf all_OR
       frequentist_add_lrt_pvalue frequentist_add_beta_1:add/y=1
       frequentist_add_se_1 frequentist_add_wald_pvalue_1",
      "rs1 01 100 A G 900 0.2 2 0.5 -0.1 0.02 5.7e-7"),
    c("CHROM POS REF ALT N_INFORMATIVE AF U_STAT SQRT_V_STAT ALT_EFFSIZE
       PVALUE",
      "1 100 A G 9:4:5 0.2:0.1:0.3 -250 50 -0.1 5.7e-7"),
    c("CHROM POS REF ALT N_INFORMATIVE Test Beta SE Pvalue",
      "1 100 A G 900 1:100 -0.1 0.02 5.7e-7", "1 100 A G 900 age 1 1 0.3"),
    c("variant.id chr pos ref alt n.obs freq Score Score.SE Score.Stat
       Score.pval", "1 1 100 A G 900 0.2 -250 50 -5 5.7e-7"),
    c("#CHROM BEGIN END MARKER_ID NS AC MAF PVALUE BETA SEBETA TSTAT",
      "1 100 100 1:100_A/G_Upstream:GENE 900 5 0.2 5.7e-7 -0.1 0.02 -5"),
    c("#CHR POS REF ALT SNP FINNGEN_beta FINNGEN_sebeta all_meta_N
       all_inv_var_meta_beta all_inv_var_meta_sebeta all_inv_var_meta_p",
      "1 100 A G 1:100:A:G 1 1 2 -0.1 0.02 5.7e-7"),
    c("Pvalue SNP SNPChr SNPPos AssessedAllele OtherAllele Zscore Gene GeneChr
       NrCohorts NrSamples", "5.7e-7 rs1 1 100 G A -5 E 1 30 2500"),
    c("SNP A1 A2 Z N", "rs1 G A -5 2500"),
    c("SNP Allele1 Allele2 N AF BETA SE PVAL converged",
      "v1 A G 900 0.2 -0.1 0.02 5.7e-7 TRUE"),
    c("SNP Allele1 Allele2 N AF SCORE VAR PVAL",
      "v1 A G 900 0.2 -250 2500 5.7e-7"),
    c("SNP CHR POS REF ALT N MISSRATE AF SCORE VAR PVAL",
      "v1 1 100 A G 900 0 0.2 -250 2500 5.7e-7"),
    c("CHROM POS REF ALT N_INFORMATIVE AF U.Stat V.Stat Pvalue",
      "1 100 A G 900 0.2 -250 2500 5.7e-7"),
    c("CHROM POS REF ALT N_INFORMATIVE AF Beta BetaVar Pvalue",
      "1 100 A G 900 0.2 -0.1 0.0004 5.7e-7"),
    c("CHROM POS REF ALT N_INFORMATIVE AF U V STAT DIRECTION EFFECT SE PVALUE",
      "1 100 A G 900 0.2 -25 25 25 - -0.1 0.02 5.7e-7"),
    c("#CHROM POS REF ALT N POOLED_ALT_AF EFFECT_SIZE EFFECT_SIZE_SD PVALUE
       COND_EFFSIZE COND_EFFSIZE_SD COND_PVALUE",
      "1 100 A G 900 0.2 1 1 0.3173 -0.1 0.02 5.7e-7"),
    c("SNPID Non_Effect_Allele Effect_Allele Beta_Marginal SE_Beta_Marginal
       robust_SE_Beta_Marginal Beta_G-sex robust_SE_Beta_G-sex",
      "a A G -0.1 0.5 0.02 1 1"),
    c("Chr SNP bp refA freq b se p_GC n freq_geno bJ bJ_se pJ_GC LD_r",
      "1 rs1 100 G 0.3 0.2 0.02 1e-20 900 0.3 -0.1 0.02 1e-5 0"),
    c("#CHROM POS ID REF ALT1 A1 TEST BETA SE ERRCODE",
      "1 100 a A G G ADD -0.1 0.02 ."),
    c("CHROM GENPOS ID ALLELE0 ALLELE1 TEST BETA SE",
      "1 100 a A G DOM-INT_SNPxE 1 1", "1 100 a A G DOM-CONDTL -0.1 0.02"),
    c("Name Chr Pos Ref Alt Model Effect LCI_Effect UCI_Effect Pval",
      "a 1 100 A G ADD-WGR-FIRTH 0.90484 0.87005 0.94101 5.7e-7"),
    c("Name Chr Pos Ref Alt Model Effect LCI_Effect UCI_Effect Num_Cases
       Num_Controls", "a 1 100 A G ADD-WGR-LR -0.1 -0.1392 -0.0608 900 NA"),
    c("SNP CHR BP GENPOS ALLELE1 ALLELE0 BETA SE case_fraction",
      "rs1 1 100 0 G A -0.016 0.0032 0.2")
  )
  for (lines in programs) {
    expect_read(lines, list(beta = -0.1, se = 0.02, effect_allele = "G"))
  }
})

test_that("counts of studies and of missing samples are not sample sizes", {
  expect_read(
    c("chr rs ps n_miss allele1 allele0 beta se", "1 a 1 5 A G 1 1"),
    list(n = NULL)
  )
  expect_read(
    c("CHR BP SNP N P P(R) OR OR(R) Q I", "1 1 a 2 0.0455 0.1 2 2 1 0"),
    list(n = NULL, se = log(2) / 2, n_studies = 2, p_het = 1, i2 = 0)
  )
  expect_read(c("SNP b se N I2", "a 1 1 3 0"), list(n = NULL, n_studies = 3))
})

test_that("PLINK 2's two tests and multi-allelic rows stay separate", {
  make_plink_lines <- function(...) {
    c("#CHROM POS ID REF ALT A1 TEST OBS_CT BETA SE", ...)
  }
  two <- make_plink_lines(
    "1 1 a A G G HOM 9 1.5 0.15", "1 1 a A G G HET 9 0.01 0.06",
    "1 1 a A G G GENO_2DF 9 NA NA"
  )
  expect_read(two, list(beta = c(1.5, 0.01), trait = c("HOM", "HET")))
  expect_identical(define_loci_quietly(read_quietly(two))$beta, 1.5)
  expect_read(
    make_plink_lines(
      "1 1 a A C,G A ADD 9 -1 1", "1 1 a A C,G G ADD 9 1 1",
      "1 2 b AT A AT ADD 9 1 1"
    ),
    list(other_allele = c("C", "C", "A"), ref_allele = c("A", "A", "AT"))
  )
  expect_read(
    c("ID REF ALT PROVISIONAL_REF? A1 OBS_CT BETA SE", "a AT A Y A 9 1 1"),
    list(other_allele = "AT", ref_allele = NULL)
  )
})

test_that("IDs give positions, and alleles where their order is known", {
  expect_read(
    c("variant_id slope slope_se", "chrX_5_AT_A_b38 1 1"),
    list(chr = "X", pos = 5L, other_allele = "AT", ref_allele = "AT")
  )
  expect_read(
    c("SNP b se", "1:5:A:G 1 1"), list(pos = 5L, effect_allele = NULL)
  )
  expect_read(
    c("SNP A1 b se", "1:5:AT:A AT 1 1"),
    list(other_allele = "A", ref_allele = NULL)
  )
  expect_read(
    c("variant rsid beta se", "1:5:A:G rs7 1 1"), list(rsid = "rs7")
  )
  expect_read(c("Chr:Position b se", "2:5 1 1"), list(chr = "2", pos = 5L))
  hail <- data.frame(locus = c("1:5", "1:9"), beta = c(5, 1), se = 1)
  expect_named(convert_quietly(hail), c("variant", "chr", "pos", "beta", "se"))
  expect_false("locus" %in% names(standardise_sumstats(hail)))
})

test_that("coloc's lists are read", {
  given <- list(
    beta = c(a = 0.2, b = -0.1), varbeta = c(0.01, 0.04), type = "quant",
    N = 900, position = 1:2, LD = diag(2)
  )
  expect_equal(
    as.list(convert_quietly(given))[c("variant", "pos", "se", "n")],
    list(variant = c("a", "b"), pos = 1:2, se = c(0.1, 0.2), n = c(900, 900))
  )
  result <- convert_quietly(
    list(pvalues = 0.05, MAF = 0.5, N = 800, s = 0.5, type = "cc")
  )
  expect_equal(c(result$se, result$unsigned), c(0.1, TRUE))
  expect_input_error(as_sumstats(replace(given, "varbeta", 1)), "2 values")
})

test_that("REGENIE's crude --htp odds ratios are replaced from Info", {
  header <- "Name Ref Alt Model Effect LCI_Effect UCI_Effect Pval Num_Cases
             Num_Controls Info"
  crude <- "A G %s 1.01949 1.0118 1.02723 5.7e-7 400 600 %s"
  info <- "REGENIE_BETA=-0.2;REGENIE_SE=0.04;SE=0.00386;MAC=3225"
  expect_read(
    c(
      header, paste(c("a", "b"), sprintf(crude, c("ADD-SPA", "ADD-LOG"), info)),
      "c A G ADD-WGR-FIRTH 0.90484 0.87005 0.94101 5.7e-7 400 600 MAC=9",
      "d A G ADD-WGR-LR -0.1 -0.1392 -0.0608 5.7e-7 900 NA REGENIE_SE=0.02",
      "e A G ADD-WGR-SPA NA NA NA NA 400 600 LOG10P=NA"
    ),
    list(
      beta = c(-0.2, -0.2, -0.1, -0.1, NA), se = c(0.04, 0.04, 0.02, 0.02, NA),
      n = c(1000, 1000, 1000, 900, 1000), n_cases = c(400, 400, 400, NA, 400)
    )
  )
  no_estimate <- c(header, paste("a", sprintf(crude, "ADD-SPA", "MAC=9")))
  result <- read_with_advice(no_estimate, "not adjusted")
  expect_near(c(result$beta, result$se), c(0.0193, 0.00386), 1e-4)
  expect_read(
    c(header, "d A G ADD-LR 5 4.804 5.196 2.22507e-307 900 NA MAC=9"),
    list(n = 900, n_cases = NULL, neg_log10_p = 544.6653)
  )
})

test_that("GENESIS's standard errors follow its saddlepoint p-values", {
  expect_read(
    c(
      "variant.id Score Score.SE Score.Stat SPA.pval SPA.converged Est Est.SE",
      "1 12 2 6 0.0027 TRUE 3 0.5", "2 2 2 1 0.3173 NA 0.5 0.5"
    ),
    list(beta = c(3, 0.5), se = c(1, 0.5))
  )
})

test_that("GWAS-SSF's ref_allele codes distinguish insertions from deletions", {
  header <- "chromosome base_pair_location effect_allele other_allele beta
             standard_error ref_allele"
  rows <- c("1 100 T TG 0.4 0.05 EA", "1 200 T TG 0 1 OA", "1 300 A C 0 1 #NA")
  expected <- c("T", "TG", NA)
  expect_read(c(header, rows), list(ref_allele = expected))
  tidy <- data.frame(
    variant = letters[1:3], effect_allele = c("T", "T", "A"),
    other_allele = c("TG", "TG", "C"), ref_allele = c("EA", "OA", NA),
    beta = 0, se = 1
  )
  expect_identical(standardise_sumstats(tidy)$ref_allele, expected)
  expect_read(
    c(paste(header, "hm_code"), paste(rows, 11)), list(ref_allele = NULL)
  )
})
