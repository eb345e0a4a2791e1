study <- data.frame(
  variant = letters[1:4], chr = c(23, 23, 23, 1), pos = c(100, 101, 200, 150),
  beta = 0, se = 1
)

test_that("BED starts are 0-based, and a data frame's are 1-based", {
  bed <- local_text(c("track name=x", "# note", "chrX\t100\t200\tmy gene", ""))
  loci <- define_loci(study, regions = bed)
  expect_identical(loci$variant, c("b", "c"))
  expect_identical(loci$locus, rep("my gene", 2L))
  bed <- local_text(c("chr start stop", "X 100 200", "x 100 200"))
  expect_identical(
    define_loci(study, regions = bed)$locus, rep("chrX:101-200", 2L)
  )
  regions <- data.frame(CHROM = c("x", "2"), Start = 100, End = 199)
  expect_message(loci <- define_loci(study, regions = regions), "chr2:100-199")
  expect_identical(loci$variant, c("a", "b"))
})

test_that("overlapping regions each get all their variants", {
  withr::local_seed(1)
  variants <- data.frame(
    variant = paste0("v", 1:300), chr = 1:2, pos = sample(1000L, 300L),
    log_bf = 0
  )
  regions <- data.frame(chr = 1:2, start = sample(1000L, 60L), name = 1:60)
  regions$end <- regions$start + round(rexp(60L)^2 * 50)
  expected <- which(
    outer(variants$chr, regions$chr, "==") &
      outer(variants$pos, regions$start, ">=") &
      outer(variants$pos, regions$end, "<="),
    arr.ind = TRUE
  )
  loci <- define_loci_quietly(variants, regions = regions)
  expect_identical(
    sort(paste(loci$variant, loci$locus)),
    sort(paste(variants$variant[expected[, 1L]], expected[, 2L]))
  )
})

test_that("regions with the same name stay separate", {
  regions <- data.frame(chr = c("X", 1), start = 150, end = 200, name = "A")
  expect_identical(
    define_loci(study, regions = regions)$locus,
    c("A chrX:150-200", "A chr1:150-200")
  )
})

test_that("invalid regions are errors", {
  define_in_regions <- function(regions) define_loci(study, regions = regions)
  expect_input_error(define_in_regions(1), "data frame or")
  expect_input_error(define_in_regions(data.frame(chr = 1, start = 1)), "needs")
  expect_input_error(
    define_in_regions(data.frame(chr = 1, start = 2, end = 1)), "row 1"
  )
  expect_input_error(
    define_in_regions(local_text(c("1\t1\t2", "1\t5"))), "line 2"
  )
})

test_that("regions may be text", {
  define_in_regions <- function(text) define_loci_quietly(study, regions = text)
  expect_identical(
    define_in_regions("chrX:101-1,000")$locus, rep("chrX:101-1000", 2L)
  )
  expect_identical(define_in_regions("23: 101 \u2013 2e2")$variant, c("b", "c"))
  expect_identical(
    define_in_regions(c("X:100", A = "chr1"))$locus, c("chrX:100-100", "A")
  )
  expect_identical(define_in_regions("X:101-")$variant, c("b", "c"))
  for (text in c("absent.bed", "chr1:1.5-2", "chr1:a-b", "1:1-2-3", "")) {
    expect_input_error(define_in_regions(text), "not a region")
  }
  expect_input_error(define_in_regions("1:9-2"), "starts after")
})

test_that("loci and fits give their regions, under the same names", {
  gwas <- suppressMessages(read_sumstats(get_example_file("gwas.tsv.gz")))
  loci <- define_loci(gwas)
  for (regions in list(loci, finemap(loci), as.data.frame(loci))) {
    expect_equal(define_loci(gwas, regions = regions), loci)
  }
  windows <- as_regions(loci, environment())
  expect_identical(
    with(windows, format_regions(chr, start, end)), windows$locus
  )
  one <- as_regions(finemap(study[1:3, ]), environment())
  expect_identical(one$locus, "chrX:100-200")
  expect_input_error(define_loci(gwas, regions = gwas), "no loci")
  expect_identical(nrow(define_loci_quietly(gwas, regions = loci[0L, ])), 0L)
})
