# A study of two signals whose effect alleles are major at a third of variants.
simulate_signed_study <- function(seed = 1) {
  set.seed(seed)
  counts <- simulate_linked_genotypes(500)
  sign <- sample(c(1, 1, -1), 60, replace = TRUE)
  minor_ld <- stats::cor(counts)
  ld <- minor_ld * tcrossprod(sign)
  data <- cbind(
    simulate_from_ld(ld, c(15, 45), c(12, 9)),
    chr = 1, pos = 100 * 1:60, effect_allele = ifelse(sign > 0, "G", "A"),
    other_allele = ifelse(sign > 0, "A", "G"),
    eaf = 0.5 - sign * (0.5 - colMeans(counts) / 2)
  )
  list(data = data, counts = counts, ld = ld, minor_ld = minor_ld)
}

as_plink1_table <- function(ld) {
  pairs <- which(upper.tri(ld), arr.ind = TRUE)
  data.frame(
    CHR_A = 1, BP_A = 100 * pairs[, 1], SNP_A = colnames(ld)[pairs[, 1]],
    CHR_B = 1, BP_B = 100 * pairs[, 2], SNP_B = colnames(ld)[pairs[, 2]],
    R = ld[pairs]
  )
}

expect_same_fit <- function(data, ld, expected_ld) {
  actual <- finemap_quietly(data, ld = ld, ld_n = 500)
  expected <- finemap_quietly(data, ld = expected_ld, ld_n = 500)
  expect_equal(actual$r_lead, expected$r_lead, tolerance = 1e-3)
  expect_near(actual$pip, expected$pip, 0.01)
  expect_false(any(actual$flipped))
}

test_that("LD for the minor or the effect alleles is recognised in any form", {
  study <- simulate_signed_study()
  forms <- list(
    study$minor_ld, study$counts, as_plink1_table(study$minor_ld),
    as_plink1_table(study$ld)
  )
  for (form in forms) expect_same_fit(study$data, form, study$ld)
  messages <- capture_messages(finemap(study$data, ld = study$minor_ld))
  expect_match(messages, "signed for the minor alleles", all = FALSE)
})

test_that("a PLINK 1.9 table that cannot be aligned gives one signal", {
  study <- simulate_signed_study()
  data <- study$data[names(study$data) != "eaf"]
  messages <- capture_messages(
    fit <- finemap(data, ld = as_plink1_table(study$minor_ld))
  )
  expect_match(messages, "minor", all = FALSE)
  expect_identical(fit$pip, finemap_quietly(data)$pip)
  expect_same_fit(data, as_plink1_table(study$ld), study$ld)
})

test_that("alleles in position IDs are used unless the z scores refute them", {
  study <- simulate_signed_study()
  data <- study$data[names(study$data) != "eaf"]
  data$variant <- paste0("1:", data$pos, ":A:G")
  expected <- finemap_quietly(study$data, ld = study$ld)
  for (ld in study[c("minor_ld", "ld")]) {
    fit <- finemap_quietly(data, ld = new_named_ld(ld, data$variant))
    expect_equal(fit$r_lead, expected$r_lead)
    expect_near(fit$pip, expected$pip, 1e-6)
  }
})

test_that("one flipped allele does not change the convention", {
  study <- simulate_signed_study()
  study$data$beta[[16]] <- -study$data$beta[[16]]
  fit <- finemap_quietly(study$data, ld = study$ld)
  expect_identical(which(fit$flipped), 16L)
})

test_that("PHASE gives the alleles, including those of indels", {
  data <- data.frame(
    variant = c("rs1", "rs2", "rs3"), effect_allele = c("G", "T", "C"),
    other_allele = c("A", "C", "CTT"), beta = c(0.4, -0.36, 0.3), se = 0.05
  )
  ld <- data.frame(
    CHR_A = 1, SNP_A = c("rs1", "rs1", "rs2"), SNP_B = c("rs2", "rs3", "rs3"),
    PHASE = c("GC/AT", "GC/ACTT", "CC/TCTT"), R = c(0.9, -0.8, -0.7)
  )
  fit <- finemap_quietly(data, ld = ld, signals = 1)
  expect_equal(fit$r_lead, c(1, -0.9, 0.8))
})

test_that("PLINK 2's table may be signed for REF although it shows MAJ", {
  study <- simulate_signed_study()
  major <- study$data$other_allele
  for (ld in study[c("ld", "minor_ld")]) {
    pairs <- which(upper.tri(ld), arr.ind = TRUE)
    table <- data.frame(
      ID_A = colnames(ld)[pairs[, 1]], REF_A = "A", MAJ_A = major[pairs[, 1]],
      ID_B = colnames(ld)[pairs[, 2]], REF_B = "A", MAJ_B = major[pairs[, 2]],
      UNPHASED_R = ld[pairs]
    )
    expect_same_fit(study$data, table, study$ld)
  }
})

test_that("a subset of a panel's samples keeps its alleles", {
  panel <- read_genotypes(get_example_file("gene2.vcf.gz"))
  data <- cbind(as.data.frame(tidy(panel)), beta = 0.1, se = 0.1)
  data$beta[[which.max(colSums(as.matrix(panel), na.rm = TRUE))]] <- 0.3
  alleles <- c("effect_allele", "other_allele")
  data[c(TRUE, FALSE), alleles] <- data[c(TRUE, FALSE), rev(alleles)]
  data$variant <- "."
  subset <- panel[rev(rownames(panel)), ]
  expect_equal(
    finemap_quietly(data, ld = subset)$r_lead,
    finemap_quietly(data, ld = panel)$r_lead
  )
  expect_output(print(subset), "<positions and alleles of")
})

test_that("several flipped alleles do not discard a panel's alleles", {
  study <- simulate_signed_study()
  text <- study$counts
  text[] <- c("AA", "AG", "GG")[study$counts + 1L]
  flipped <- c(14L, 16L, 44L)
  data <- study$data
  data$beta[flipped] <- -data$beta[flipped]
  data$ref_allele <- NA_character_
  for (ld in list(text, study$ld)) {
    messages <- capture_messages(fit <- finemap(data, ld = ld, ld_n = 500))
    expect_false(any(grepl("signed for", messages)))
    expect_identical(which(fit$flipped), flipped)
  }
})

test_that("absolute correlations are refused, and a blank diagonal is not", {
  panel <- load_susie_example()$X[, 1:200]
  ld <- stats::cor(panel)
  set.seed(1)
  data <- compute_marginal_statistics(
    panel, panel[, 50] + stats::rnorm(nrow(panel))
  )
  expect_input_error(finemap_quietly(data, ld = abs(ld)), "absolute")
  expect_same_fit(data, replace(ld, row(ld) == col(ld), NA), ld)
})
