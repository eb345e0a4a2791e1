make_peak_study <- function(chr, pos, z) {
  data.frame(variant = paste0("v", seq_along(pos)), chr, pos, beta = z, se = 1)
}

test_that("windows include their ends, and merge where they overlap", {
  study <- make_peak_study(
    c(rep("chr2", 7L), "10", "2"), c(899, 900, 1000, 1200, 1300, 1401, 1301,
                                     1000, 1502),
    c(0, 0, -9, 9, 0, 9, 0, 0, 0)
  )
  loci <- define_loci(study, window = 100)
  expect_identical(loci$variant, paste0("v", 2:7))
  expect_identical(
    loci$locus, rep(c("chr2:900-1300", "chr2:1301-1501"), c(4L, 2L))
  )
})

test_that("loci match a direct search, in any row order", {
  withr::local_seed(1)
  study <- make_peak_study(
    sample(3L, 2000L, TRUE), sample(1e6, 2000L), rnorm(2000L)
  )
  leads <- study[2 * pnorm(-abs(study$beta)) < 0.02, ]
  near <- outer(study$chr, leads$chr, "==") &
    abs(outer(study$pos, leads$pos, "-")) <= 1e4
  loci <- define_loci(study, 0.02, 1e4)
  expect_identical(loci$variant, study$variant[rowSums(near) > 0])
  reversed <- define_loci(study[2000:1, ], 0.02, 1e4)
  expect_identical(rev(reversed$locus), loci$locus)
})

test_that("significance comes from p, and from beta / se where p is missing", {
  study <- make_peak_study(1:4, 1:4, c(5.5, 5.4, 6, 40))
  study$p <- c(5e-8, 4.9e-8, NA, 0)
  expect_identical(define_loci(study)$chr, c("2", "3", "4"))
  study$TEST <- c("ADD", "SEX", "ADD", "SEX")
  expect_identical(define_loci(study)$chr, "3")
})

test_that("no signal gives a message and an empty result for the pipe", {
  expect_message(loci <- define_loci(make_peak_study(1, 1:3, 0)), "No variant")
  expect_identical(loci$locus, character())
  expect_identical(nrow(credible_set(finemap(loci))), 0L)
})

test_that("positions come from names where there are no others", {
  study <- make_peak_study(1, 1:4, c(9, 0, 9, 0))[-(2:3)]
  expect_input_error(define_loci(study), "no chr and pos")
  study$variant <- c("chrX_100_A_G_b38", "23:200:C:T", "rs3", "5-100-A-T")
  expect_warning(
    expect_message(loci <- define_loci(study), "Left out 1 row"), "rs3"
  )
  expect_identical(loci$pos, c(100L, 200L))
  expect_identical(loci$locus, rep("chrX:1-500100", 2L))
})

test_that("arguments are checked", {
  study <- make_peak_study(1, 1, 9)
  expect_input_error(define_loci(study, p_threshold = 8), "p_threshold")
  expect_input_error(define_loci(study, window = -1), "window")
  expect_input_error(define_loci(study, by = "gene"), "gene")
  expect_input_error(define_loci(cbind(study[1:3], log_bf = 1)), "regions")
})

test_that("real height loci contain every significant variant", {
  file <- get_public_file("sumstats", "ukb_height_chr22.fastGWA.gz")
  loci <- define_loci(suppressMessages(read_sumstats(file)))
  expect_identical(sum(loci$neg_log10_p > -log10(5e-8)), 363L)
  expect_true("rs9614670" %in% glance(finemap(loci))$lead)
})

genes <- data.frame(
  variant = c("a", "b"), chr = 1, pos = 1:2, beta = c(9, 0, 0, -9, 0, 0.1),
  se = 1, gene = rep(c("G1", "G2", "G3"), each = 2L)
)

test_that("each gene gets loci of its own", {
  for (name in c("gene", "molecular_trait_id", "Phenotype")) {
    names(genes)[[6L]] <- name
    study <- read_quietly(format_lines(genes))
    expect_message(
      expect_message(loci <- define_loci(study, window = 5), name),
      "no locus for 1 of 3 traits: G3"
    )
    expect_identical(loci$locus, rep(c("G1 chr1:1-6", "G2 chr1:1-7"), each = 2))
    expect_identical(glance(finemap(loci))$lead, c("a", "b"))
  }
})

test_that("regions also give each gene a separate locus", {
  region <- data.frame(chr = 1, start = 1, end = 9, locus = "R")
  loci <- define_loci_quietly(genes, regions = region)
  expect_identical(loci$locus, paste(genes$gene, "R"))
})

test_that("a gene that only annotates variants does not split a locus", {
  annotated <- transform(genes[c(1, 4, 1), ], gene = c("G1", "G2", "G3"))
  expect_length(unique(define_loci(annotated)$locus), 1L)
  expect_length(unique(define_loci(annotated, by = "gene")$locus), 3L)
})

test_that("chromosomes are numbered in genomic order, in any notation", {
  codes <- encode_chromosomes(c("chrX", "10", "chr2", "02", NA), c("x", "1"))
  expect_identical(codes$names, c("1", "2", "10", "X"))
  expect_identical(codes$data, c(4L, 3L, 2L, 2L, NA))
  expect_identical(codes$regions, c(4L, 1L))
})

test_that("a significant variant with no position is reported", {
  study <- transform(make_study(), beta = c(0.4, 0, 0, 1), p = NULL)
  study$pos[[4]] <- NA
  expect_warning(loci <- define_loci_quietly(study), "no position.*rs4")
  expect_identical(loci$variant, c("rs1", "rs2", "rs3"))
})

test_that("a p-value that underflowed to 1 does not hide a locus", {
  study <- cbind(make_peak_study(1:2, 1, c(45, 0)), p = 1)
  expect_identical(define_loci(study)$variant, "v1")
  expect_gt(convert_quietly(study)$neg_log10_p[[1L]], 400)
})

test_that("traits are found without positions, and within loci", {
  expect_identical(find_trait_columns(genes[-(2:3)]), "gene")
  expect_identical(find_trait_columns(genes[1:5]), character())
  expect_length(find_trait_columns(transform(genes, locus = gene), "locus"), 0L)
  one_locus <- transform(genes, locus = 1)
  expect_identical(find_trait_columns(one_locus, "locus"), "gene")
})
