# One study as each program writes it. A column is the header's name, and an
# expression in the study's values; other columns must be ignored.
study <- within(make_study(), {
  id <- variant
  ea <- effect_allele
  oa <- other_allele
  z <- beta / se
  lp <- -log10(p)
})
formats <- with(study, list(
  `GWAS-SSF` = list(
    chromosome = chr, base_pair_location = pos, effect_allele = ea,
    other_allele = oa, beta = "#NA", odds_ratio = exp(beta),
    standard_error = se, effect_allele_frequency = eaf,
    neg_log_10_p_value = lp, rsid = id
  ),
  `harmonised GWAS Catalog` = list(
    hm_rsid = id, hm_chrom = chr, hm_pos = pos, hm_other_allele = oa,
    hm_effect_allele = ea, hm_beta = NA, hm_odds_ratio = exp(beta),
    hm_effect_allele_frequency = eaf, chromosome = 1, base_pair_location = 1,
    effect_allele = oa, other_allele = ea, beta = -beta, standard_error = se,
    effect_allele_frequency = 1 - eaf, p_value = p
  ),
  `PLINK 1.9` = list(
    CHR = chr, SNP = id, BP = pos, A1 = ea, TEST = "ADD", NMISS = n,
    OR = exp(beta), STAT = z, P = p
  ),
  `PLINK 2` = list(
    `#CHROM` = chr, POS = pos, ID = id, REF = c(ea[1:2], oa[3:4]),
    ALT = c(oa[1:2], ea[3:4]), A1 = ea, `FIRTH?` = "N", TEST = "ADD",
    OBS_CT = n, OR = exp(beta), `LOG(OR)_SE` = se, Z_STAT = z, P = p,
    ERRCODE = "."
  ),
  REGENIE = list(
    CHROM = chr, GENPOS = pos, ID = id, ALLELE0 = oa, ALLELE1 = ea,
    A1FREQ = eaf, N = n, TEST = "ADD", BETA = beta, SE = se, CHISQ = z^2,
    LOG10P = lp, EXTRA = NA
  ),
  SAIGE = list(
    CHR = chr, POS = pos, MarkerID = id, Allele1 = oa, Allele2 = ea,
    AC_Allele2 = 5, AF_Allele2 = eaf, BETA = beta, SE = se, Tstat = 99, var = 9,
    p.value = p, p.value.NA = 0.5, N_case = 345, N_ctrl = 12000
  ),
  `BOLT-LMM` = list(
    SNP = id, CHR = chr, BP = pos, GENPOS = 0.4, ALLELE1 = ea, ALLELE0 = oa,
    A1FREQ = eaf, BETA = beta, SE = se, P_BOLT_LMM_INF = p, P_BOLT_LMM = 0.5
  ),
  METAL = list(
    MarkerName = id, Allele1 = tolower(ea), Allele2 = tolower(oa),
    Effect = beta, StdErr = se, `log(P)` = -lp, Direction = "+-?"
  ),
  fastGWA = list(
    CHR = chr, SNP = id, POS = pos, A1 = ea, A2 = oa, N = n, AF1 = eaf, T = 9,
    SE_T = 9, P_noSPA = 0.5, BETA = beta, SE = se, P = p
  ),
  COJO = list(
    SNP = id, A1 = ea, A2 = oa, freq = eaf, b = beta, se = se, p = p, N = n
  ),
  FinnGen = list(
    `#chrom` = chr, pos = pos, ref = oa, alt = ea, rsids = id, pval = p,
    mlogp = lp, beta = beta, sebeta = se, af_alt = eaf
  ),
  `Pan-UKB .meta.` = list(
    chr = chr, pos = pos, ref = oa, alt = ea, beta_EUR = 1, se_EUR = 1,
    af_meta = eaf, beta_meta = beta, se_meta = se, neglog10_pval_meta = lp
  ),
  PGC = list(
    CHR = chr, SNP = id, BP = pos, A1 = ea, A2 = oa, FRQ_A_345 = 0.5,
    FRQ_U_12000 = eaf, INFO = 1, OR = exp(beta), SE = se, P = p
  ),
  `PGC:` = list(
    hg19chrc = paste0("chr", chr), snpid = id, a1 = ea, a2 = oa, bp = pos,
    info = 1, or = exp(beta), se = se, p = p
  ),
  `eQTL Catalogue` = list(
    molecular_trait_id = "G1", chromosome = chr, position = pos, ref = oa,
    alt = ea, variant = id, maf = 0.1, pvalue = p, beta = beta, se = se,
    ac = eaf * 2 * n, an = 2 * n, rsid = "rs9"
  ),
  `GWAS-VCF` = list(
    `#CHROM` = chr, POS = pos, ID = ".", REF = oa, ALT = ea, QUAL = ".",
    FILTER = "PASS", INFO = ".", FORMAT = "ES:SE:LP:AF:ID",
    study = paste(beta, se, lp, eaf, id, sep = ":")
  )
))
absent_columns <- list(
  `GWAS-SSF` = "n", `harmonised GWAS Catalog` = "n", `BOLT-LMM` = "n",
  `PLINK 1.9` = c("other_allele", "eaf"), `PLINK 2` = "eaf", FinnGen = "n",
  METAL = c("chr", "pos", "eaf", "n"), COJO = c("chr", "pos"),
  `Pan-UKB .meta.` = c("variant", "n"), `PGC:` = c("eaf", "n"), `GWAS-VCF` = "n"
)

test_that("each format gives the same study, as a file and as a data frame", {
  expected_study <- transform(make_study(), neg_log10_p = -log10(p))
  for (i in seq_along(formats)) {
    name <- names(formats)[[i]]
    table <- data.frame(formats[[i]], check.names = FALSE)
    spaced <- name %in% c("PLINK 1.9", "REGENIE")
    file <- local_text(format_lines(table, if (spaced) "   " else "\t"))
    expect_message(read <- read_sumstats(file), paste("as", name))
    expected <- setdiff(names(expected_study), c("p", absent_columns[[name]]))
    expect_equal(
      as.list(read)[expected], as.list(expected_study)[expected], info = name
    )
    expect_equal(convert_quietly(table)[names(read)], read, info = name)
    expect_equal(convert_quietly(read), read, info = name)
    expect_equal(
      standardise_sumstats(table)$beta, expected_study$beta, info = name
    )
  }
})

test_that("one Pan-UKB column chooses its population's whole set", {
  table <- data.frame(
    chr = 1, pos = 5, ref = "A", alt = "G", beta_meta = 0.1, se_meta = 0.2,
    beta_AFR = 0.3, se_AFR = 0.4, af_controls_AFR = 0.25
  )
  expect_message(result <- as_sumstats(table, c(beta = "beta_AFR")), "AFR")
  expect_identical(unlist(result[c("se", "eaf")]), c(se = 0.4, eaf = 0.25))
  expect_identical(result$variant, "1:5:A:G")
})

test_that("a catalogue file with no harmonised rows uses its own columns", {
  table <- data.frame(formats$`harmonised GWAS Catalog`)
  table[startsWith(names(table), "hm_")] <- NA
  result <- read_quietly(format_lines(table))
  expect_identical(result$beta, -study$beta)
  expect_identical(result$effect_allele, study$oa)
})

test_that("GWAS-SSF's chromosome codes are read", {
  table <- data.frame(formats$`GWAS-SSF`)
  table$chromosome <- 22:25
  expect_identical(convert_quietly(table)$chr, c("22", "X", "Y", "MT"))
})

test_that("real files match base R's reading of them", {
  expected <- list(
    bolt_first5000.txt.gz = c("BETA", "SE", "ALLELE1", "BP"),
    finngen_R9_AB1_ACTINOMYCOSIS.gz = c("beta", "sebeta", "alt", "pos"),
    gbmi_copd_slalom.txt = c("beta", "se", "allele2", "position"),
    gwascat_old_GCST006090.h.tsv.gz =
      c("hm_beta", "standard_error", "hm_effect_allele", "hm_pos"),
    regenie_firth_Y1.regenie = c("BETA", "SE", "ALLELE1", "GENPOS"),
    saige_binary_old.txt = c("BETA", "SE", "Allele2", "POS"),
    ssf_GCST90293086.h.tsv.gz =
      c("beta", "standard_error", "effect_allele", "base_pair_location"),
    ukb_height_chr22.fastGWA.gz = c("BETA", "SE", "A1", "POS")
  )
  for (name in names(expected)) {
    file <- get_public_file("sumstats", name)
    sep <- if (grepl("regenie|saige", name)) " " else "\t"
    raw <- read.delim(file, sep = sep)[expected[[name]]]
    read <- suppressMessages(read_sumstats(file))
    expect_equal(read$beta, raw[[1L]], tolerance = 1e-14)
    expect_equal(read$se, raw[[2L]], tolerance = 1e-14)
    expect_identical(read$effect_allele, as.character(raw[[3L]]))
    expect_identical(read$pos, raw[[4L]])
    expect_false(anyNA(read$variant))
  }
})

test_that("both PLINKs' own output gives the same effects", {
  programs <- Sys.which(c("plink1.9", "plink2"))
  skip_if_not(all(nzchar(programs)), "PLINK is not installed")
  out <- file.path(withr::local_tempdir(), "toy")
  run_plink <- function(program, ...) {
    arguments <- c(..., "--threads 1 --memory 700 --out", shQuote(out))
    status <- system2(programs[[program]], arguments, stdout = FALSE)
    expect_identical(status, 0L)
  }
  run_plink(2L, "--dummy 400 20 acgt --seed 1 --make-bed")
  samples <- read.table(paste0(out, ".fam"))[1:2]
  covariates <- paste0(out, ".covariates")
  writeLines(paste(samples[[1L]], samples[[2L]], sin(1:400)), covariates)
  input <- c("--bfile", shQuote(out), "--covar", shQuote(covariates))
  run_plink(1L, input, "--logistic --allow-no-sex")
  run_plink(2L, input, "--glm")
  expect_message(
    old <- read_sumstats(paste0(out, ".assoc.logistic")), "Left out 20 rows"
  )
  new <- suppressMessages(
    read_sumstats(paste0(out, ".PHENO1.glm.logistic.hybrid"))
  )
  sign <- ifelse(old$effect_allele == new$effect_allele, 1, -1)
  expect_identical(old$variant, new$variant)
  expect_near(old$beta * sign, new$beta, 1e-3)
  expect_near(median(old$se / new$se, na.rm = TRUE), 1, 0.01)
  expect_true(all(new$effect_allele != new$other_allele))
})
