test_that("`keep_samples` selects the same rows in every format", {
  withr::local_seed(1)
  counts <- simulate_genotypes(41, 8)
  ids <- rownames(counts)[c(30, 2, 41, 17, 2)]
  expect_kept_rows <- function(file) {
    handle <- read_genotypes(file, keep_samples = ids)
    expected <- counts[c(2, 17, 30, 41), ]
    expect_identical(as.matrix(handle), expected)
    # A worker receives a slice, and its own order of samples.
    slice <- slice_source(as_genotype_source(handle), 5:2)
    expect_identical(read_source(slice, 4:2), unname(expected[4:2, 5:2]))
  }
  expect_kept_rows(write_bed(counts, prefix <- local_temp_path("x")))
  expect_kept_rows(write_vcf(counts, local_temp_path("x.vcf")))
  expect_kept_rows(write_raw(counts, local_temp_path("x.raw")))
  out <- run_plink("plink2", "--bfile", prefix, "--export", "bgen-1.2")
  expect_kept_rows(paste0(out, ".bgen"))
  skip_if_not_installed("pgenlibr", "0.6.2")
  expect_kept_rows(run_plink("plink2", "--bfile", prefix, "--make-pgen"))
})

test_that("`keep_samples` takes IDs, pairs, or a file of either", {
  withr::local_seed(1)
  bed <- write_bed(simulate_genotypes(5, 2), local_temp_path("x"))
  get_ids <- function(keep) rownames(read_genotypes(bed, keep_samples = keep))
  files <- list(
    c("p4", "p2"), c("#IID", "p4", "p2"), c("p4 p4", "p2 p2"),
    c("FID IID POP", "p4 p4 EUR", "p2 p2 EUR"),
    c("FID,IID", "p4,p4", "p2,p2"), c("IID;POP", "p4;EUR", "p2;EUR"),
    c("p4 p4 0 0 1 -9", "p2 p2 0 0 2 -9")
  )
  for (lines in files) {
    expect_identical(get_ids(local_text(lines)), c("p2", "p4"))
  }
  expect_identical(get_ids("p3"), "p3")
  expect_identical(get_ids(data.frame(FID = "p3", IID = "p3")), "p3")
  expect_message(get_ids(c("p1", "q", "q")), "1 of the 2 samples")
  expect_input_error(get_ids("absent.txt"), "no file is there")
  expect_input_error(get_ids(local_text("p1 EUR")), "one column")
  for (keep in list(TRUE, character(), list("p1"))) {
    expect_input_error(get_ids(keep), "keep_samples")
  }
})

test_that("kept males stay haploid on chromosome X", {
  counts <- cbind(v = c(a = 0, b = 2, c = 1, d = 0))
  variants <- transform(make_variant_table(counts), chr = "X")
  bed <- write_bed(counts, prefix <- local_temp_path("x"), variants)
  writeLines(
    paste(0, rownames(counts), "0 0", c(1, 1, 2, 2), -9), paste0(prefix, ".fam")
  )
  handle <- read_genotypes(bed, keep_samples = c("b", "c", "d"))
  expect_equal(read_genotype_frequencies(handle)$maf, 2 / 5)
})

test_that("analyses of kept samples equal those of a file with only them", {
  withr::local_seed(1)
  counts <- simulate_genotypes(300, 30)[, c(FALSE, TRUE, FALSE)]
  ids <- rownames(counts)[101:260]
  bed <- write_bed(counts, local_temp_path("all"))
  kept <- read_genotypes(bed, keep_samples = ids)
  subset <- read_genotypes(write_bed(counts[ids, ], local_temp_path("subset")))
  data <- data.frame(IID = rownames(counts), y = rbinom(300, 1, 0.4))
  get_p_values <- function(genotypes, ...) {
    suppressMessages(compare_deviance(
      y ~ 1, data, genotypes = genotypes, id = "IID", draws = 0, impute = TRUE,
      ...
    ))$p_value
  }
  expected <- get_p_values(subset)
  directory <- withr::local_tempdir()
  expect_identical(get_p_values(kept, checkpoint = directory), expected)
  expect_identical(get_p_values(kept, checkpoint = directory), expected)
  hash_kept <- function(ids) {
    source <- as_genotype_source(read_genotypes(bed, keep_samples = ids))
    hash_value(slice_source(source, 1:3))
  }
  expect_false(hash_kept(ids) == hash_kept(rownames(counts)[1:160]))
  expect_identical(
    as.matrix(collapse_rare(kept, maf = 0.35)),
    as.matrix(collapse_rare(subset, maf = 0.35))
  )
  sumstats <- cbind(tidy(kept), beta = c(0.6, rnorm(9, 0, 0.1)), se = 0.1)
  fit_with <- function(ld) {
    suppressMessages(suppressWarnings(finemap(sumstats, ld = ld)))
  }
  expect_identical(fit_with(kept)$r_lead, fit_with(subset)$r_lead)

  skip_on_cran()
  skip_if_not_installed("future")
  previous <- future::plan(future::multisession, workers = 2L)
  withr::defer(future::plan(previous))
  expect_identical(get_p_values(kept), expected)
})
