# `a` is rare in the first 100 samples only, and `b` in all 200 only. The allele
# of `c` that is rare in the first 100 is the major allele overall.
counts <- cbind(
  a = rep(c(1, 0, 1), c(1, 149, 50)), b = rep(c(0, 1, 0), c(1, 3, 196)),
  c = rep(c(0, 1, 2), c(99, 1, 100))
)
rownames(counts) <- paste0("p", 1:200)
get_rare_variants <- function(x = counts, ...) {
  tidy(collapse_rare(x, ...))$rare[[1]]
}

test_that("`people` determine the MAF, and every sample keeps a row", {
  expect_identical(get_rare_variants(), "b")
  for (samples in list(paste0("p", 1:100), 1:100, 1:200 <= 100)) {
    result <- collapse_rare(counts, method = "count", people = samples)
    expect_identical(
      as.vector(as.matrix(result)), unname(counts[, "a"] + counts[, "c"])
    )
  }
  expect_output(print(result), "among the selected samples")
  weighted <- function(x, ...) {
    as.matrix(collapse_rare(x, method = "weighted", ...))[1:100, ]
  }
  expect_equal(weighted(counts, people = 1:100), weighted(counts[1:100, ]))
  expect_message(get_rare_variants(people = c("p1", "unknown")), "1 of the 2")
  expect_input_error(get_rare_variants(people = "unknown"), "No ID")
  expect_input_error(get_rare_variants(people = 201), "row numbers")
  expect_input_error(get_rare_variants(people = TRUE), "each row")
})

test_that("external frequencies in any form determine the MAF", {
  variants <- make_variant_table(counts)
  handle <- read_genotypes(write_bed(counts, local_temp_path("x"), variants))
  file <- function(...) write_lines_to(c(...), local_temp_path("af", test))
  test <- environment()
  forms <- list(
    c(a = 0, b = 0.2, c = 0.99),
    data.frame(SNP = c("c", "b", "a"), MAF = c(0.01, 0.2, 0.001)),
    data.frame(chr = "chr1", pos = 1:3 * 10, ref = "G", alt = "A",
               af = c(0.001, 0.2, 0.4)),
    file("a 0.001", "b 0.2", "c 0.3"),
    file("#CHROM ID REF ALT ALT_FREQS OBS_CT", "1 a A G 0.999 9",
         "1 b G A 0.2 9", "1 c G A 0.3 9", "1 d G A,T 0.1,0.2 9")
  )
  for (frequencies in forms) {
    result <- collapse_rare(handle, method = "count", frequencies = frequencies)
    expect_identical(as.vector(as.matrix(result)), unname(counts[, "a"]))
  }
  expect_message(
    found <- get_rare_variants(frequencies = c(a = 0)), "2 of the 3"
  )
  expect_identical(found, c("a", "b"))

  # The external source's rare allele is counted, even if it is common here.
  result <- suppressMessages(collapse_rare(
    handle, variants = "a", method = "count",
    frequencies = data.frame(variant = "a", alt = "G", ref = "A", af = 0.001)
  ))
  expect_identical(as.vector(as.matrix(result)), unname(2 - counts[, "a"]))

  expect_input_error(get_rare_variants(frequencies = c(a = 5)), "from 0 to 1")
  expect_input_error(get_rare_variants(frequencies = c(z = 0.1)), "No variant")
  expect_input_error(
    get_rare_variants(frequencies = 1:3 / 10), "named by variant"
  )
})

test_that("PLINK's frequency files give each allele its frequency", {
  vcf <- write_vcf_records(
    "5 rs1 A C,T GT 0/1 0/2 0/2 0/0 0/0", "9 rs2 G A GT 1/1 1/1 0/1 0/0 1/1"
  )
  source <- as_genotype_source(read_genotypes(vcf))
  read_frequencies <- function(program, extension, ...) {
    out <- run_plink(program, "--vcf", vcf, "--freq", ...)
    match_frequencies(paste0(out, extension), source, NULL)
  }
  expect_equal(
    read_frequencies("plink2", ".afreq"),
    list(maf = c(0.1, 0.2, 0.3), counts_major = c(FALSE, FALSE, TRUE))
  )
  expect_input_error(
    read_frequencies("plink2", ".acount", "counts"), "ALT_CTS.*--freq"
  )
  source <- keep_variants(source, 3L)
  expect_equal(
    read_frequencies("plink1.9", ".frq"), list(maf = 0.3, counts_major = TRUE)
  )
})

test_that("a frequency file without a header must be REGENIE's", {
  read_table <- function(...) as_frequency_table(local_text(c(...)), NULL)
  expect_identical(read_table("a 0.1 0", "b 1e-3 1")$frequency, c(0.1, 0.001))
  expect_input_error(read_table("a 1 0.1", "b 1 0.2"), "line 1.*header")
  expect_identical(read_table("variant chr af", "a 1 0.1")$frequency, 0.1)
})
