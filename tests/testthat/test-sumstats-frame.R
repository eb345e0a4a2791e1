test_that("standardise_sumstats() keeps every row and column", {
  study <- cbind(make_study(), note = I(as.list(1:4)))
  study$chr <- "chr7"
  expect_identical(as.list(standardise_sumstats(study)), as.list(study))
  plink <- data.frame(
    CHR = 23, SNP = "a", BP = 1, A1 = TRUE, TEST = c("ADD", "SEX"), NMISS = 9,
    BETA = c(-1, 5), STAT = c(-2, 50), P = c(0.05, 0)
  )
  result <- expect_silent(standardise_sumstats(plink))
  expect_identical(as.list(result[names(plink)]), as.list(plink))
  expect_identical(result$se, c(0.5, NA))
  expect_identical(result$chr, c("X", "X"))
  expect_identical(result$effect_allele, c("T", "T"))
  expect_message(result <- as_sumstats(plink), "Left out 1 row")
  expect_identical(result$beta, -1)
})

test_that("tidy data gain positions and alleles held under other names", {
  study <- data.frame(
    variant = factor("a"), beta = "0.1", se = 1L, CHROM = "chr2", BP = 5,
    REF = "a", ALT = "g"
  )
  expect_identical(
    as.list(standardise_sumstats(study)[-(4:7)]),
    list(
      variant = "a", beta = 0.1, se = 1, chr = "2", pos = 5,
      effect_allele = "G", other_allele = "A"
    )
  )
})

test_that("every variant gets a name", {
  study <- data.frame(
    rsid = c("rs1", ".", NA, ""), SNP = c("a", "b", NA, NA), chr = 1,
    pos = c(1, 2, 3e9, NA), A1 = "A", A2 = "C", beta = 0, se = 1
  )
  get_ids <- function(data) convert_quietly(data)$variant
  expect_identical(get_ids(study), c("rs1", "b", "1:3000000000:C:A", "row4"))
  expect_identical(get_ids(data.frame(id = 1e5, b = 0, se = 1)), "100000")
  expect_identical(get_ids(data.frame(b = 0, se = 1, row.names = "x")), "x")
})

test_that("numbers held as text or factors give their values", {
  study <- make_study()
  as_strings <- transform(study, beta = factor(beta), se = as.character(se))
  expect_identical(convert_quietly(as_strings), convert_quietly(study))
  as_strings$se[[2]] <- "n.s."
  expect_input_error(
    convert_quietly(as_strings), "not a number, such as \"n.s.\""
  )
})

test_that("numeric IDs are written in full, and nested columns rejected", {
  study <- transform(make_study(), variant = 1e5 * 1:4)
  expect_identical(convert_quietly(study)$variant, paste0(1:4, "00000"))
  study$beta <- as.list(study$beta)
  expect_input_error(convert_quietly(study), "one value in each row")
})

test_that("IDs give positions with any kind of evidence", {
  ids <- paste0("chr20_", 1:3 * 100, "_A_G")
  results <- list(
    standardise_sumstats(data.frame(variant = ids, beta = 0, se = 1)),
    add_variant_coordinates(data.frame(variant = factor(ids), log_bf = 0)),
    add_variant_coordinates(
      data.frame(variant = "a", log_bf = 0, CHROM = "chr20", BP = 1:3 * 100)
    )
  )
  for (result in results) {
    expect_identical(result$chr, rep("20", 3L))
    expect_equal(result$pos, 1:3 * 100)
  }
  fit <- finemap(data.frame(variant = ids, log_bf = c(0, 20, 1)))
  expect_equal(as.numeric(summary(fit)$pos), 200)
  named <- data.frame(variant = c("gene_1", "gene_2"), log_bf = 0)
  expect_identical(add_variant_coordinates(named), as.list(named))
})
