test_that("a .pgen reads as the .bed it was made from", {
  skip_if_not_installed("pgenlibr", "0.5.0")
  withr::local_seed(1)
  counts <- simulate_genotypes(1001, 18, missing = 0.003)
  prefix <- local_temp_path("x")
  bed <- read_genotypes(write_bed(counts, prefix))
  for (make in list("--make-pgen", "--make-bpgen", c("--make-pgen", "vzs"))) {
    out <- run_plink("plink2", "--bfile", prefix, make)
    pgen <- read_genotypes(paste0(out, ".pgen"))
    expect_identical(as.matrix(pgen), counts)
    expect_identical(tidy(pgen), tidy(bed))
  }
  samples <- sample(1001, 500)
  expect_identical(
    read_source(slice_source(as_genotype_source(pgen), 9:2), samples),
    read_source(as_genotype_source(counts), samples, 9:2)
  )
  edit_lines(paste0(out, ".psam"), function(x) x[-2])
  expect_input_error(read_genotypes(out), "written together")
})

test_that("a .pgen keeps dosages, and splits multi-allelic sites as VCF does", {
  skip_if_not_installed("pgenlibr", "0.5.0")
  vcf <- write_vcf_records(
    "5 rs1 A C,T GT 0/1 1/2 2/2 ./. 0/0", "9 . G A GT 1/1 0/1 0/0 0/0 0/0"
  )
  for (compress in list(NULL, "vzs")) {
    out <- run_plink("plink2", "--vcf", vcf, "--make-pgen", compress)
    expect_identical(read_file_values(out), read_file_values(vcf))
    expect_identical(
      dimnames(read_genotypes(out)),
      list(paste0("p", 1:5), c("rs1:A:C", "rs1:A:T", "1:9:G:A"))
    )
  }

  vcf <- write_vcf_records("5 rs1 A C DS 0.25 1.5 . 0")
  edit_lines(vcf, function(x) {
    append(x, "##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"Dosage\">", 1)
  })
  out <- run_plink("plink2", "--vcf", vcf, "dosage=DS", "--make-pgen")
  expect_identical(read_file_values(out), cbind(c(0.25, 1.5, NA, 0)))
})

test_that("a provisional REF is not trusted", {
  skip_if_not_installed("pgenlibr", "0.6.2")
  get_refs <- function(file) tidy(read_genotypes(file))[["ref_allele"]]
  # More than one block of the header, which holds 2^16 variants.
  is_provisional <- seq_len(2^16 + 11) %% 7 == 3
  vcf <- write_lines_to(c(
    "##fileformat=VCFv4.2",
    "##INFO=<ID=PR,Number=0,Type=Flag,Description=\"Provisional\">",
    format_vcf_header("a"),
    sprintf(
      "1\t%1$d\tv%1$d\tAT\tA\t.\t.\t%2$s\tGT\t0/1", seq_along(is_provisional),
      ifelse(is_provisional, "AC=1;PR", "PRX")
    )
  ), local_temp_path("x.vcf"))
  expected <- ifelse(is_provisional, NA, "AT")
  expect_identical(get_refs(vcf), expected)
  out <- run_plink("plink2", "--vcf", vcf, "--make-pgen")
  expect_identical(get_refs(out), expected)
  out <- run_plink(
    "plink2", "--vcf", vcf, "--make-pgen", "pvar-cols=-maybeinfo"
  )
  expect_identical(get_refs(out), expected)

  vcf <- write_vcf_records("5 a AT A GT 0/1 0/0")
  expect_identical(
    get_refs(run_plink("plink2", "--vcf", vcf, "--make-pgen")), "AT"
  )
  bed <- run_plink("plink2", "--vcf", vcf, "--make-bed")
  out <- run_plink("plink2", "--bfile", bed, "--make-pgen")
  expect_null(get_refs(out))
  edit_lines(paste0(out, ".pvar"), function(x) c(x, x[length(x)]))
  expect_input_error(read_genotypes(out), "1 variants, but out.pvar lists 2")
})

test_that("only a known REF separates an insertion from a deletion", {
  panel <- list(
    variant = c("a", "b"), chr = c("1", "1"), pos = c(5, 9),
    effect_allele = c("A", "A"), other_allele = c("AT", "AT"),
    ref_allele = c("AT", NA)
  )
  study <- replace(panel, "ref_allele", list(c("A", "A")))
  expect_identical(match_variants(study, panel)$index, c(NA, 2L))
})
