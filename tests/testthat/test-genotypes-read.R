test_that("every format gives a scan the values that the matrix gives", {
  withr::local_seed(1)
  for (sample_count in c(1, 2, 31, 32, 33, 203)) {
    counts <- simulate_genotypes(sample_count, 13)
    path <- local_temp_path("x")
    files <- c(
      write_bed(counts, path), write_raw(counts, paste0(path, ".raw")),
      write_vcf(counts, paste0(path, ".vcf")),
      write_vcf(counts, paste0(path, ".vcf.gz"))
    )
    samples <- sample.int(sample_count, sample_count + 5, replace = TRUE)
    variants <- sample(colnames(counts), 9)
    index <- c(7L, 2L, 9L, 2L)
    expected <- read_source(
      as_genotype_source(counts, variants), samples, index
    )
    for (file in files) {
      handle <- read_genotypes(file)
      source <- as_genotype_source(handle, variants)
      expect_identical(
        list(
          as.matrix(handle), read_source(source, samples, index),
          read_source(slice_source(source, index), samples)
        ),
        list(counts, expected, expected)
      )
    }
  }
})

test_that("a handle survives saveRDS() and a change of directory", {
  counts <- simulate_genotypes(10, 3)
  bed <- write_bed(counts, local_temp_path("x"))
  handle <- withr::with_dir(dirname(bed), read_genotypes("x.bed"))
  saveRDS(handle, saved <- local_temp_path("handle.rds"))
  expect_identical(as.matrix(readRDS(saved)), counts)
  slice <- slice_source(as_genotype_source(read_genotypes(
    get_example_file("exome.bed")
  )), 1:2)
  expect_lt(length(serialize(slice, NULL)), 3000)
})

test_that("a file that is changed or removed is detected, even during a scan", {
  prefix <- local_temp_path("x")
  handle <- read_genotypes(write_bed(simulate_genotypes(10, 3), prefix))
  reader <- open_genotypes(as_genotype_source(handle), 1:10)
  Sys.setFileTime(paste0(prefix, ".bed"), Sys.time() + 5)
  expect_input_error(read_matrix_cpp(reader$pointer, 1L), "x.bed.*changed")
  unlink(paste0(prefix, ".fam"))
  expect_input_error(as.matrix(handle), "x.fam")
})

test_that("files of other kinds get a message that names the cause", {
  file <- function(name, ...) {
    write_lines_to(c(character(), ...), local_temp_path(name, parent.frame()))
  }
  expect_input_error(read_genotypes("absent.vcf"), "no file")
  expect_input_error(read_genotypes(file("x.csv", "id,g1")), "id,g1")
  expect_input_error(read_genotypes(file("x.vcf")), "known format")
  expect_input_error(read_genotypes(file("x.bcf", "a")), "converts")
  expect_input_error(
    read_genotypes(file("x.vcf", format_vcf_header("a"))), "no variants"
  )
  expect_input_error(
    read_genotypes(file("x.raw", "FID IID PAT MAT SEX PHENOTYPE a_A")),
    "no samples"
  )
})

test_that("variants with no ID or a duplicate ID get unique names", {
  vcf <- write_vcf_records(
    "100000 . A G GT 0/1", "7 rs1 A C,T GT 1/2", "8 rs2 A . GT 0/0",
    "100000 . A G GT 1/1"
  )
  expect_identical(
    tidy(read_genotypes(vcf)),
    tibble::tibble(
      variant = c(
        "chr1:100000:A:G", "rs1:A:C", "rs1:A:T", "rs2", "chr1:100000:A:G.1"
      ),
      chr = "1", pos = c(100000L, 7L, 7L, 8L, 100000L),
      effect_allele = c("G", "C", "T", NA, "G"), other_allele = "A"
    )
  )
})

test_that("PLINK's zeros are unknown, not a shared position", {
  counts <- simulate_genotypes(4, 2)
  variants <- make_variant_table(counts)
  variants[c("chr", "pos", "effect_allele")] <- list(c(0, 23), 0:1, c(0, "A"))
  table <- tidy(read_genotypes(write_bed(
    counts, local_temp_path("x"), variants
  )))
  expect_identical(table$chr, c(NA, "X"))
  expect_identical(table$pos, c(NA, 1L))
  expect_identical(table$effect_allele, c(NA, "A"))
})

test_that("several files read as one, in any order and mixture of formats", {
  withr::local_seed(1)
  counts <- simulate_genotypes(41, 18)
  path <- local_temp_path("chr")
  files <- vapply(1:6, function(i) {
    subset <- counts[, 3 * i - 2:0]
    variants <- transform(make_variant_table(subset), chr = i)
    if (i == 4) {
      write_vcf(subset, paste0(path, ".vcf"), variants)
    } else {
      write_bed(subset, paste0(path, i), variants)
    }
  }, "")
  handle <- read_genotypes(files)
  expect_identical(as.matrix(handle), counts)
  expect_identical(tidy(handle)$chr, as.character(rep(1:6, each = 3)))
  expect_output(print(handle), "PLINK .bed, VCF.*and 5 more")
  order <- sample(18)
  expect_identical(
    read_source(slice_source(as_genotype_source(handle), order), 9:2),
    unname(counts[9:2, order])
  )

  other <- function(x) c(files[[1]], write_bed(x, paste0(path, "x")))
  expect_input_error(read_genotypes(other(counts[41:1, ])), "orders")
  expect_input_error(read_genotypes(other(counts[-7, ])), "lists p7")
  expect_input_error(read_genotypes(files[c(1, 1)]), "twice")
  expect_input_error(read_genotypes(character()), "one or more")
  expect_identical(anyDuplicated(colnames(read_genotypes(other(counts)))), 0L)
})

test_that("a handle from version 0.1.0 still reads", {
  counts <- simulate_genotypes(10, 3)
  handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
  part <- handle$data$parts[[1]]
  old <- structure(list(
    format = "bed",
    data = list(
      files = part$files, stamps = part$stamps, dosage = FALSE, record = 1:3,
      allele = NULL
    ),
    columns = 1:3, variants = handle$variants, people = handle$sample_ids,
    n_people = 10L, is_score = logical(3), ids = handle$ids
  ), class = "locusbayes_genotypes")
  expect_identical(as.matrix(old, 3:2), counts[, 3:2])
  expect_output(print(old), "PLINK .bed")
})

test_that("a VCF with an indel says which allele is REF", {
  table <- tidy(read_genotypes(write_vcf_records(
    "1 a T TG GT 0/1", "1 b TG T GT 0/1"
  )))
  expect_identical(table$ref_allele, c("T", "TG"))
})

test_that("a region gives the same variants with an index or without", {
  withr::local_seed(1)
  counts <- simulate_genotypes(150, 1200)
  variants <- make_variant_table(counts)
  variants$chr <- rep(c("chr1", "chr2", "chrX"), each = 400)
  variants$pos <- rep(1:400 * 1000L, 3)
  path <- local_temp_path("x")
  region <- c("2:100,000-150,500", "chr23:399000-500000", "2:150000-151000")
  expected_columns <- c(400 + 100:151, 1199:1200)
  expect_region <- function(file) {
    handle <- read_genotypes(file, region = region)
    expect_identical(as.matrix(handle), counts[, expected_columns])
    expect_identical(
      as.matrix(handle, 54:50), counts[, expected_columns[54:50]]
    )
    expect_message(read_genotypes(file, region = c(region, "7:1-9")), "7:1-9")
    expect_input_error(read_genotypes(file, region = "7:1-9"), "No variant")
  }
  expect_region(write_bed(counts, path, variants))
  expect_region(vcf <- write_vcf(counts, paste0(path, ".vcf"), variants))

  skip_if_not(all(nzchar(Sys.which(c("bgzip", "tabix")))), "needs tabix")
  system2("bgzip", shQuote(vcf))
  zipped <- paste0(vcf, ".gz")
  for (kind in c("-C", "")) {
    unlink(paste0(zipped, ".csi"))
    system2("tabix", c(kind, "-p vcf", shQuote(zipped)))
    expect_region(zipped)
    # The file's 1,200 lines were not all read.
    expect_lt(max(read_genotypes(zipped, region = region)$data$record), 400)
  }
  write_vcf(counts[, -(1:90)], vcf, variants[-(1:90), ])
  system2("bgzip", c("-f", shQuote(vcf)))
  expect_input_error(read_genotypes(zipped, region = region), "index")
})

test_that("a handle from version 0.2.0 keeps its sample IDs and males", {
  counts <- cbind(v1 = c(p1 = 2, p2 = 0, p3 = 0))
  variants <- transform(make_variant_table(counts), chr = "X")
  bed <- write_bed(counts, prefix <- local_temp_path("x"), variants)
  writeLines(paste(0, rownames(counts), 0, 0, c(1, 2, 2), -9),
             paste0(prefix, ".fam"))
  old <- read_genotypes(bed)
  fields <- match(c("sample_ids", "sample_count", "male_indices"), names(old))
  names(old)[fields] <- c("people", "n_people", "men")
  expect_identical(dim(old), dim(counts))
  expect_identical(as.matrix(old), counts)
  expect_identical(read_genotype_frequencies(old)$maf, 1 / 5)
})
