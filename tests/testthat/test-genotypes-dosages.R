read_dosages <- function(...) {
  read_file_values(write_vcf_records(...), dosage = TRUE)
}

test_that("HDS gives the sum over haplotypes", {
  expect_equal(
    read_dosages("1 a A G GT:HDS 0|0:0.2,0.4 1:0.9 0|1:. ./.:0.2,."),
    cbind(c(0.6, 1.8, 1, NA))
  )
  # Minimac4's default output has no other field.
  handle <- read_genotypes(write_vcf_records("1 a A G HDS 0.1,0.2 0.3"))
  expect_equal(unname(as.matrix(handle)), cbind(c(0.3, 0.6)))
  expect_equal(read_genotype_frequencies(handle)$maf, 0.6 / 3)
})

test_that("GP gives the mean count, from probabilities or Phred scores", {
  expect_equal(
    read_dosages("1 a A G GP 0.1,0.3,0.6 0.33,0.33,0.33 0.75,0.25 0,0,0 ."),
    cbind(c(1.5, 1, 0.5, NA, NA))
  )
  phred <- paste(-10 * log10(c(0.1, 0.3, 0.6)), collapse = ",")
  expect_equal(read_dosages(paste("1 a A G GP", phred)), cbind(1.5))
  expect_equal(
    read_dosages("1 a A G,T GP 0,0.1,0.2,0.3,0.4,0 0.5,0.2,0.3"),
    cbind(c(0.9, 0.4), c(0.7, 0.6))
  )
})

test_that("DS comes first, with the ploidy that the other fields show", {
  expect_equal(
    read_dosages("1 a A G GP:HDS:DS 1,0,0:0,0:0.5 .:0.4:0.4 0.7,0.3:.:0.3"),
    cbind(c(0.5, 0.8, 0.6))
  )
})

test_that("an invalid dosage is an error, and GT can be read instead", {
  records <- c(
    "G GT:HDS 0/1:1.2,0", "G,T GT:HDS 0/1:0,1", "G GT:GP 0/1:1,0,0,0",
    "G GT:GP 0/1:0.9,0.9,0", "G GT:GP 0/1:-1,-0.1,-2", "G GT:GP 0/1:a,1,0"
  )
  for (record in paste("1 a A", records)) {
    expect_input_error(read_dosages(record), "Line 3.*Leave out `dosage`")
    expect_identical(read_file_values(write_vcf_records(record))[[1L]], 1)
  }
})

test_that("every dosage mode of PLINK 2 gives the same values", {
  vcf <- write_vcf_records(
    "5 a A C GT:HDS 0|0:0.05,0.2 1|1:0.9,0.75 .|.:. 0|1:0,1"
  )
  edit_lines(vcf, function(x) {
    append(x, "##FORMAT=<ID=HDS,Number=.,Type=Float,Description=\"\">", 1)
  })
  for (mode in c("GP", "DS", "DS-force", "DS-only", "HDS", "HDS-force")) {
    out <- run_plink(
      "plink2", "--vcf", vcf, "dosage=HDS", "--export", "vcf",
      paste0("vcf-dosage=", mode)
    )
    expect_equal(
      read_file_values(paste0(out, ".vcf"), dosage = TRUE),
      cbind(c(0.25, 1.65, NA, 1)),
      tolerance = 1e-3
    )
  }
})

test_that("a padded FORMAT is an error, and not a line of missing calls", {
  vcf <- write_vcf_records("1 a A G GT 0/1", "2 b A G HDS 0,1")
  edit_lines(vcf, function(x) sub("HDS", " HDS", x))
  expect_input_error(read_genotypes(vcf), "Line 4.*spaces")
})
