# Follows the advice in the errors about genotype files.

test_that("PLINK 2 converts a BCF file", {
  skip_if_not_installed("pgenlibr", "0.6.2")
  vcf <- write_vcf_records("5 a A C GT 0/1 1/1")
  edit_lines(vcf, function(x) append(x, "##contig=<ID=chr1,length=99>", 1))
  bcf <- paste0(run_plink("plink2", "--vcf", vcf, "--export", "bcf"), ".bcf")
  expect_input_error(read_genotypes(bcf), "--bcf FILE --make-pgen")
  out <- run_plink("plink2", "--bcf", bcf, "--make-pgen")
  expect_identical(read_file_values(out), cbind(c(1, 2)))
})

test_that("PLINK converts a sample-major .bed", {
  counts <- cbind(v1 = c(a = 0, b = 0), v2 = c(1, 0))
  bed <- write_bed(counts, prefix <- local_temp_path("x"))
  writeBin(as.raw(c(0x6c, 0x1b, 0, 0x0b, 0x0f)), bed)
  expect_input_error(read_genotypes(bed), "--make-bed")
  out <- run_plink("plink1.9", "--bfile", prefix, "--make-bed")
  expect_identical(as.matrix(read_genotypes(out)), counts)
})

test_that("PLINK 2 gives two files one list of samples", {
  counts <- cbind(v1 = c(a = 0, b = 1, c = 2), v2 = c(1, 0, 0))
  first <- write_bed(counts[, 1L, drop = FALSE], prefix <- local_temp_path("x"))
  second <- write_bed(
    counts[3:1, 2L, drop = FALSE], other <- local_temp_path("y")
  )
  expect_input_error(read_genotypes(c(first, second)), "--indiv-sort")
  samples <- paste0(prefix, ".fam")
  out <- run_plink(
    "plink2", "--bfile", other, "--keep", samples, "--indiv-sort", "file",
    samples, "--make-bed"
  )
  expect_identical(as.matrix(read_genotypes(c(first, out))), counts)
})
