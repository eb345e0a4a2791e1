test_that("BGEN probabilities of every kind give the expected dosages", {
  expected <- cbind(
    c(2, NA, 0.8), c(2, 1, 3 / 7), c(1, NA, 0), c(1, 1 / 3, 2), c(1, 4 / 3, 0)
  )
  for (compression in 0:1) {
    handle <- read_genotypes(write_bgen(
      bgen_variants, local_temp_path("x.bgen"), c("a", "b", "c"), compression
    ))
    expect_equal(unname(as.matrix(handle)), expected)
    expect_identical(tidy(handle)$effect_allele, c("A", "A", "A", "C", "TT"))
    # Haploid samples have one allele each.
    expect_equal(
      read_genotype_frequencies(handle)$maf[2:3], c((2 + 3 / 7) / 5, 1 / 3)
    )
  }
})

test_that("PLINK 2's BGEN files read as the .bed that they were made from", {
  withr::local_seed(1)
  counts <- simulate_genotypes(203, 12)
  bed <- read_genotypes(write_bed(counts, prefix <- local_temp_path("x")))
  export <- function(...) {
    out <- run_plink("plink2", "--bfile", prefix, "--export", ..., env = test)
    paste0(out, ".bgen")
  }
  test <- environment()
  for (bits in c("bits=1", "bits=8", "bits=13", "bits=16")) {
    bgen <- read_genotypes(export("bgen-1.2", bits))
    expect_identical(as.matrix(bgen), counts)
    expect_identical(tidy(bgen), tidy(bed))
  }
  samples <- sample(203, 100)
  expect_identical(
    read_source(slice_source(as_genotype_source(bgen), 9:2), samples),
    unname(counts[samples, 9:2])
  )
  file <- export("bgen-1.2", "ref-first")
  expect_identical(as.matrix(read_genotypes(file)), 2 - counts)
  # The IDs inside the file join the FID and the IID.
  unlink(sub("bgen$", "sample", file))
  source <- as_genotype_source(read_genotypes(file))
  expect_identical(source$sample_ids[[2]], "p2_p2")
  expect_identical(match_samples(source, c("p9", "p2")), c(9L, 2L))
  expect_identical(match_samples(source, list("p9", "p9")), 9L)

  expect_input_error(read_genotypes(export("bgen-1.1")), "1.1.*plink2 --bgen")
})

test_that("Zstandard blocks are read, and checked", {
  skip_without_zstd()
  write_fixture <- function(compression) {
    path <- local_temp_path("x.bgen", parent.frame())
    write_bgen(bgen_variants, path, c("a", "b", "c"), compression)
  }
  file <- write_fixture(2)
  expect_identical(read_file_values(file), read_file_values(write_fixture(1)))
  edit_bytes(file, function(x) replace(x, x == 0xb5, as.raw(0)))
  expect_input_error(read_file_values(file), "damaged")

  withr::local_seed(1)
  counts <- simulate_genotypes(2003, 12)
  write_bed(counts, prefix <- local_temp_path("x"))
  out <- run_plink("plink2", "--bfile", prefix, "--export", "bgen-1.3")
  expect_identical(as.matrix(read_genotypes(paste0(out, ".bgen"))), counts)
})

test_that("the command in the error converts a BGEN that cannot be read", {
  skip_if_not_installed("pgenlibr", "0.6.2")
  withr::local_envvar(LOCUSBAYES_ZSTD_LIBRARY = local_temp_path("absent"))
  withr::local_seed(1)
  counts <- simulate_genotypes(50, 6)
  write_bed(counts, prefix <- local_temp_path("x"))
  causes <- c(`bgen-1.1` = "1.1", `bgen-1.3` = "LOCUSBAYES_ZSTD_LIBRARY")
  for (format in names(causes)) {
    out <- run_plink("plink2", "--bfile", prefix, "--export", format)
    file <- paste0(out, ".bgen")
    expect_input_error(read_genotypes(file), causes[[format]])
    converted <- run_plink(
      "plink2", "--bgen", file, "ref-unknown", "--sample",
      paste0(out, ".sample"), "--make-pgen"
    )
    expect_identical(as.matrix(read_genotypes(converted)), counts)
  }
})

test_that("a list of samples needs no header", {
  bgen <- write_bgen(bgen_variants, local_temp_path("x.bgen"))
  read_ids <- function(...) {
    rownames(read_genotypes(bgen, sample = local_text(c(...))))
  }
  expected <- c("0", "b", "c")
  expect_identical(read_ids("0", "b", "c"), expected)
  expect_identical(read_ids("f 0", "f b", "g c"), expected)
  expect_identical(read_ids("IID", "0", "b", "c"), expected)
  expect_identical(read_ids("ID", "0", "0", "b", "c"), expected)
  expect_identical(read_ids("ID_1 ID_2", "f 0", "f b", "g c"), expected)
  expect_input_error(read_ids("a", "f b", "c"), "Line 2 has 2 fields, not 1")
  expect_input_error(read_ids("eid", "a", "b", "c"), "4 samples, not 3")
})

test_that("PLINK 2's BGEN files keep dosages, phased or not", {
  vcf <- write_vcf_records(
    "5 a A C GT:DS 0/0:0.25 1/1:1.5 ./.:. 0/0:0",
    "6 b A C GT 0|1 1|0 1|1 0|0"
  )
  edit_lines(vcf, function(x) {
    append(x, "##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"Dosage\">", 1)
  })
  out <- run_plink("plink2", "--vcf", vcf, "dosage=DS", "--export", "bgen-1.2")
  expect_equal(
    read_file_values(paste0(out, ".bgen")),
    read_file_values(vcf, dosage = TRUE),
    tolerance = 1e-4
  )
})

test_that("a .sample file names the samples, and must fit", {
  bgen <- write_bgen(bgen_variants, local_temp_path("x.bgen"))
  sample <- function(...) {
    path <- local_temp_path("samples.sample", parent.frame())
    write_lines_to(c("ID_1 ID_2 missing", "0 0 0", paste("f", c(...), 0)), path)
  }
  expect_input_error(read_genotypes(bgen), "does not name its samples")
  expect_identical(
    rownames(read_genotypes(bgen, sample = sample(7:9))), c("7", "8", "9")
  )
  expect_input_error(read_genotypes(bgen, sample = sample(7:8)), "2 samples")
  write_bgen(bgen_variants, bgen, c("7", "8", "9"))
  expect_input_error(read_genotypes(bgen, sample = sample(9:7)), "order")
  expect_input_error(
    read_genotypes(get_example_file("exome.bed"), sample = sample(1)),
    "left out"
  )
})

test_that("a BGEN file that is cut off or damaged is an error", {
  write_fixture <- function(variants = bgen_variants) {
    write_bgen(variants, local_temp_path("x.bgen", test), c("a", "b", "c"))
  }
  test <- environment()
  size <- file.size(write_fixture())
  for (kept in c(0, 10, 30, seq(45, size - 1, by = 13))) {
    cut <- edit_bytes(write_fixture(), function(x) head(x, kept))
    expect_input_error(read_genotypes(cut), "Cannot read")
  }
  expect_input_error(
    read_genotypes(edit_bytes(write_fixture(), function(x) c(x, x))), "cat-bgen"
  )
  flipped <- edit_bytes(write_fixture(), function(x) replace(x, size, !x[size]))
  expect_input_error(read_file_values(flipped), "x.bgen.*damaged")
  modify_variant <- function(...) {
    list(modifyList(bgen_variants[[1]], list(...)))
  }
  expect_input_error(
    read_file_values(write_fixture(modify_variant(values = 1:3))), "damaged"
  )
  expect_input_error(
    read_file_values(write_fixture(modify_variant(values = 201:206))), "damaged"
  )
  expect_input_error(
    read_file_values(write_fixture(modify_variant(ploidy = 1:3))),
    "more than two"
  )
})
