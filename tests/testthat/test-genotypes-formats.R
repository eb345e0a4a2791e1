test_that("a .bed reads as snpStats reads it", {
  skip_if_not_installed("snpStats")
  expect_as_snpstats <- function(bed) {
    peer <- snpStats::read.plink(bed)
    handle <- read_genotypes(bed)
    # snpStats counts the second allele.
    expect_identical(
      as.matrix(handle), 2 - methods::as(peer$genotypes, "numeric")
    )
    expect_equal(tidy(handle)$pos, peer$map$position)
  }
  expect_as_snpstats(get_example_file("exome.bed"))
  expect_as_snpstats(get_public_file(
    "genotypes", "regenie", "example_3chr.bed"
  ))
  expect_as_snpstats(get_public_file(
    "genotypes", "skat", "SKATBinary.example.bed"
  ))
})

test_that("PLINK's own exports of one data set all agree", {
  prefix <- sub("[.]bed$", "", get_example_file("exome.bed"))
  exome <- read_genotypes(prefix)
  expect_same_alleles <- function(file) {
    handle <- read_genotypes(file)
    counts <- as.matrix(handle)
    flipped <- tidy(handle)$effect_allele != tidy(exome)$effect_allele
    counts[, flipped] <- 2 - counts[, flipped]
    expect_identical(counts, as.matrix(exome))
    sum(flipped)
  }
  run_plink1 <- function(...) {
    run_plink("plink1.9", "--bfile", prefix, ..., env = parent.frame())
  }
  run_plink2 <- function(...) {
    run_plink("plink2", "--bfile", prefix, ..., env = parent.frame())
  }
  expect_same_alleles(paste0(run_plink1("--recode", "AD"), ".raw"))
  expect_same_alleles(paste0(run_plink1("--recode", "vcf-iid"), ".vcf"))
  expect_same_alleles(paste0(run_plink2("--make-bed"), ".fam"))
  expect_same_alleles(
    paste0(run_plink2("--export", "vcf", "bgz", "id-paste=iid"), ".vcf.gz")
  )
  raw <- paste0(run_plink2("--export", "A", "include-alt"), ".raw")
  expect_identical(expect_same_alleles(raw), 60L)
  expect_identical(
    tidy(read_genotypes(raw))$other_allele, tidy(exome)$effect_allele
  )
})

test_that("a .bed, .bim or .fam of the wrong length is an error", {
  withr::local_seed(1)
  counts <- simulate_genotypes(102, 60)
  expect_damage <- function(extension, edit, message, editor = edit_lines) {
    prefix <- local_temp_path("x")
    write_bed(counts, prefix)
    editor(paste0(prefix, extension), edit)
    expect_input_error(read_genotypes(prefix), message)
  }
  expect_damage(".bed", function(x) head(x, -1), "1562 bytes", edit_bytes)
  expect_damage(".bed", rev, "does not start", edit_bytes)
  expect_damage(".bed", function(x) replace(x, 3, raw(1)), "plink", edit_bytes)
  expect_damage(".bim", function(x) x[-1], "59 variants")
  expect_damage(".bim", function(x) c(x, "1 v 0"), "Line 61 has 3 fields")
  expect_damage(".bim", function(x) c("My variants", x), "Line 1 should")
  expect_damage(".bim", function(x) sub("\t10\t", "\tx\t", x), "position")
  expect_damage(".fam", function(x) x[1:90], "90 samples")
  expect_damage(".fam", function(x) x[-1], "more samples")
  expect_damage(".fam", function(x) c(x, "q q 0 0 0 0"), "fewer samples")
  expect_damage(".fam", function(x) c(x, "q q"), "Line 103")
  expect_damage(".fam", function(x) character(), "no samples")

  prefix <- local_temp_path("x")
  write_bed(counts, prefix)
  unlink(paste0(prefix, ".bim"))
  expect_input_error(read_genotypes(prefix), "Cannot find.*x.bim")
})

test_that("a last sample with two copies everywhere can be real", {
  counts <- simulate_genotypes(102, 60)
  counts[] <- 2
  counts[cbind(1:60, 1:60)] <- 1
  expect_identical(
    as.matrix(read_genotypes(write_bed(counts, local_temp_path("x")))), counts
  )
})

test_that("a .fam and .bim are read with any whitespace or header", {
  counts <- simulate_genotypes(7, 3)
  prefix <- local_temp_path("x")
  write_bed(counts, prefix)
  edit_lines(paste0(prefix, ".fam"), function(x) {
    paste0(c("FID IID PAT MAT SEX PHENO", "", gsub(" ", " \t", x), " "), "\r")
  })
  edit_lines(paste0(prefix, ".bim"), function(x) sub("\t0\t", "  ", x))
  expect_identical(as.matrix(read_genotypes(prefix)), counts)
})

test_that("phased, haploid, half-missing and polyploid calls follow rules", {
  vcf <- write_vcf_records(
    "1 a A G GT 0/0 0/1 1/0 1/1 ./.", "2 b A G GT 0|0 0|1 |1|0 1|1 .|.",
    "3 c A G GT 0 1 . ./1 0/.", "4 d A G GT 0/0/0/1 1/1/1 0/0 0/0 0/0",
    "5 e A G DP:GT 3:0/1 9:1/1 4 . 1:0/0"
  )
  expect_identical(read_file_values(vcf), cbind(
    c(0, 1, 1, 2, NA), c(0, 1, 1, 2, NA), c(0, 2, NA, NA, NA),
    c(0.5, 2, 0, 0, 0), c(1, 2, NA, NA, 0)
  ))
})

test_that("a multi-allelic site gives a variant for each ALT allele", {
  vcf <- write_vcf_records(
    "1 a A C,T GT:DS 0/1:0.9,0 1/2:1,0.75 2/2:0,2 0/0:.,."
  )
  expect_identical(read_file_values(vcf), cbind(c(1, 1, 0, 0), c(0, 1, 2, 0)))
  expect_identical(
    read_file_values(vcf, dosage = TRUE),
    cbind(c(0.9, 1, 0, 0), c(0, 0.75, 2, 0))
  )
  site <- function(n_alts) {
    paste("1 a A", paste0("C", seq_len(n_alts), collapse = ","), "GT 1/12")
  }
  expect_identical(
    read_file_values(write_vcf_records(site(12))), cbind(1, t(numeric(10)), 1)
  )
  expect_input_error(
    read_genotypes(write_vcf_records(site(1001))), "limit of 1,000"
  )
})

test_that("dosages are read on request, or where there is no GT", {
  vcf <- write_vcf_records(
    "1 a A G GT:DS 0/1:0.875 0/0:1e-3 1:0.75 0/0", "2 b A G DS 0.1 0.1 . 2",
    "3 c A G GT 0/1 0/0 0/0 1/1"
  )
  rest <- cbind(c(0.1, 0.1, NA, 2), c(1, 0, 0, 2))
  expect_identical(read_file_values(vcf), cbind(c(1, 0, 2, 0), rest))
  expect_identical(
    read_file_values(vcf, dosage = TRUE), cbind(c(0.875, 0.001, 1.5, 0), rest)
  )
  expect_input_error(
    read_genotypes(write_vcf_records("1 a A G GT 0/1"), dosage = TRUE),
    "no dosages"
  )
})

test_that("a real VCF reads as PLINK 2 reads it", {
  vcf <- get_public_file("genotypes", "kg_phase1_CFH.vcf.gz")
  read_export <- function(...) {
    out <- run_plink("plink2", "--vcf", vcf, ..., "--export", "A")
    2 - unname(as.matrix(read.delim(paste0(out, ".raw"))[-(1:6)]))
  }
  expect_identical(read_file_values(vcf), read_export())
  expect_near(
    read_file_values(vcf, dosage = TRUE), read_export("dosage=DS"), 1e-4
  )
})

test_that("a malformed VCF is an error that names the line", {
  for (call in c("0/2", "0/", "a/b", "0/99999999999999999999", "0-1", "..")) {
    expect_input_error(
      read_file_values(write_vcf_records(paste("1 a A G GT", call))), "Line 3"
    )
  }
  expect_input_error(
    read_file_values(write_vcf_records("1 a A G DS 0,5")), "one number"
  )
  expect_input_error(
    read_file_values(write_vcf_records("1 a A G DS 9")), "9 in a"
  )
  expect_input_error(
    read_genotypes(write_vcf_records("1 a A G GL 0")), "neither GT"
  )
  expect_input_error(
    read_genotypes(write_vcf_records("1.5 a A G GT 0")), "position"
  )
  expect_input_error(
    read_genotypes(write_vcf_records(
      "1 a A G GT 0 0", "2 b A G GT 0", "3 c A G GT 0 0"
    )),
    "Line 4 has 10 fields, not 11"
  )
  read_edited <- function(edit) {
    read_genotypes(edit_lines(write_vcf_records("1 a A G GT 0"), edit))
  }
  expect_input_error(read_edited(function(x) x[1]), "ends before")
  expect_input_error(read_edited(function(x) c(x, x)), "second header")
  expect_input_error(read_edited(function(x) gsub("\t", " ", x)), "by tabs")
  expect_input_error(
    read_edited(function(x) sub("\tFORMAT.*", "", x)), "no samples"
  )
})

test_that("a truncated compressed file is refused when it is opened", {
  vcf <- write_vcf(simulate_genotypes(50, 50), local_temp_path("x.vcf.gz"))
  edit_bytes(vcf, function(x) head(x, -20))
  expect_input_error(read_genotypes(vcf), "cut off")
})

test_that("a plain VCF cut anywhere inside a line is an error", {
  vcf <- write_vcf_records("1 a A G GT 0/0 1/1", "2 b A G GT 0/0 0/1")
  edit_bytes(vcf, function(x) head(x, -1))
  expect_identical(read_file_values(vcf), cbind(c(0, 2), c(0, 1)))
  for (cut in 1:9) {
    edit_bytes(vcf, function(x) head(x, -1))
    expect_input_error(read_genotypes(vcf), "Line 4")
  }
})

test_that("a .raw gives IDs, alleles, dosages and missing codes", {
  raw <- write_lines_to(c(
    "FID IID PAT MAT SEX PHENOTYPE my_snp_A my_snp_HET b_<DEL_1>(/T) c_0 plain",
    "f 007 0 0 1 1 1 1 0.25 0 -9", "", "f\t7  0 0 1 1 NA NA 2 0 1 "
  ), local_temp_path("x.txt"), sep = "\r\n")
  handle <- read_genotypes(raw)
  expect_identical(tidy(handle), tibble::tibble(
    variant = c("my_snp", "b", "c", "plain"),
    effect_allele = c("A", "<DEL_1>", NA, NA), other_allele = c(NA, "T", NA, NA)
  ))
  expect_input_error(as.matrix(handle), "-9 in plain")
  expect_identical(
    as.matrix(handle, missing = -9),
    rbind(
      `007` = c(my_snp = 1, b = 0.25, c = 0, plain = NA), `7` = c(NA, 2, 0, 1)
    )
  )
  edit_lines(raw, function(x) sub("0.25", "0,25", x, fixed = TRUE))
  expect_input_error(read_file_values(raw), "Line 2 has the genotype")
  edit_lines(raw, function(x) c(x, "f 8 0 0 1 1 0"))
  expect_input_error(read_genotypes(raw), "Line 5 has 7 fields")
})

test_that("reading ahead in many small passes changes nothing", {
  withr::local_seed(1)
  counts <- simulate_genotypes(60, 30)
  raw <- write_raw(counts, local_temp_path("x.raw"))
  vcf <- write_vcf(counts, local_temp_path("x.vcf"))
  for (plan in list(1:30, sample(30))) {
    for (bytes in c(0, 1500, 1e6)) {
      withr::local_options(locusbayes.read_ahead_bytes = bytes)
      for (file in c(raw, vcf)) {
        # A block holds 4,096 variants, so these take three.
        order <- rep(plan, each = 300)
        expect_identical(
          as.matrix(read_genotypes(file), order), counts[, order]
        )
      }
    }
  }
})

test_that("GT and DS are fallbacks for each other, and neither means missing", {
  vcf <- write_vcf_records(
    "1 a A G GT:DS 0/0 0/1 ./.:0.6 1/1:.", "2 b A G DP 1 2 3 4",
    "3 c A G GT:DS .:0.25 .:1.5 1:0.75 .:."
  )
  expect_identical(
    read_file_values(vcf, dosage = TRUE),
    cbind(c(0, 1, 0.6, 2), NA, c(0.5, 1.5, 1.5, NA))
  )
})

test_that("males are haploid on X in every format that records sex or ploidy", {
  withr::local_seed(1)
  is_male <- rep(c(TRUE, FALSE), 100)
  counts <- simulate_genotypes(200, 5)
  counts[is_male, ] <- 2 * (counts[is_male, ] > 0.5 & runif(500) < 0.9)
  # Its minor allele would be the other one if males counted twice.
  counts[, 4] <- ifelse(is_male, 2 * (runif(200) < 0.9), runif(200) < 0.4)
  variants <- make_variant_table(counts)
  variants[c("chr", "pos")] <- list("X", 5000000L + 1:5)
  variants$variant <- paste0("X:", variants$pos, ":G:A")
  files <- write_bed(counts, prefix <- local_temp_path("x"), variants)
  edit_lines(paste0(prefix, ".fam"), function(x) {
    paste(rownames(counts), rownames(counts), 0, 0, 2 - is_male, -9)
  })
  if (nzchar(Sys.which("plink2"))) {
    out <- run_plink(
      "plink2", "--bfile", prefix, "--make-pgen",
      "--export", "vcf", "A", "bgen-1.2", "id-paste=iid"
    )
    has_pgen <- requireNamespace("pgenlibr", quietly = TRUE)
    extensions <- c(".vcf", ".raw", ".bgen", if (has_pgen) ".pgen")
    files <- c(files, paste0(out, extensions))
  }
  for (samples in list(1:200, sample(200, 150))) {
    ploidy <- (2 - is_male[samples]) * !is.na(counts[samples, ])
    frequency <- unname(
      colSums(counts[samples, ] * ploidy / 2, na.rm = TRUE) / colSums(ploidy)
    )
    for (file in files) {
      found <- read_genotype_frequencies(read_genotypes(file), samples)
      expect_equal(found$maf, pmin(frequency, 1 - frequency), info = file)
    }
  }

  edit_lines(paste0(prefix, ".bim"), function(x) sub("^X", "XY", x))
  frequency <- unname(colMeans(counts, na.rm = TRUE)) / 2
  expect_equal(
    read_genotype_frequencies(read_genotypes(prefix))$maf,
    pmin(frequency, 1 - frequency)
  )
})
