hash_variants <- function(genotypes, index) {
  hash_value(slice_source(as_genotype_source(genotypes), index), TRUE)
}

# Returns the variants whose hash changes when one byte is inverted.
find_changed_variants <- function(path, byte_index, variants) {
  genotypes <- read_genotypes(path)
  hash_each <- function() {
    vapply(variants, hash_variants, "", genotypes = genotypes)
  }
  time <- file.mtime(path)
  invert_byte <- function() {
    edit_bytes(path, function(x) replace(x, byte_index, !x[byte_index]))
    Sys.setFileTime(path, time)
  }
  original <- hash_each()
  invert_byte()
  on.exit(invert_byte())
  variants[hash_each() != original]
}

test_that("a hash depends on values alone, and on every byte", {
  expect_identical(hash_value(1:3), hash_value(c(1L, 2L, 3L)))
  expect_identical(hash_value(y ~ x), hash_value(local(y ~ x)))
  expect_false(hash_value(list(a = 1, b = 2)) == hash_value(list(a = 2, b = 1)))
  inputs <- c(lapply(0:70, raw), lapply(1:70, \(i) as.raw(1:70 == i)))
  expect_length(unique(vapply(inputs, hash_value, "")), length(inputs))
})

test_that("a variant's hash covers its own record of a .bed or .bgen", {
  withr::local_seed(1)
  bed <- write_bed(simulate_genotypes(40, 5), local_temp_path("x"))
  expect_identical(find_changed_variants(bed, 3 + 20, 1:5), 2L)
  expect_identical(find_changed_variants(bed, 3 + 21, 1:5), 3L)
  bgen <- write_bgen(
    bgen_variants[1:2], local_temp_path("x.bgen"), letters[1:3]
  )
  expect_identical(find_changed_variants(bgen, file.size(bgen), 1:2), 2L)
})

test_that("the hash of a VCF covers its content and not its path", {
  withr::local_seed(1)
  counts <- simulate_genotypes(10, 3)
  paths <- c(local_temp_path("a.vcf"), local_temp_path("b.vcf"))
  hashes <- lapply(paths, function(path) {
    hash_variants(read_genotypes(write_vcf(counts, path)), 1:2)
  })
  expect_identical(hashes[[1]], hashes[[2]])
  last_call <- file.size(paths[[1]]) - 1
  expect_identical(find_changed_variants(paths[[1]], last_call, 3L), 3L)
})

test_that(".pgen ranges tile the records, and include LD base records", {
  skip_if_not_installed("pgenlibr", "0.6.2")
  for (dosages in list(NULL, "dosage-freq=0.1")) {
    prefix <- run_plink("plink2", "--dummy", 9, 70000, dosages)
    path <- paste0(prefix, ".pgen")
    ranges <- new_table(get_pgen_ranges(path, 1:70000, 9))
    records <- utils::tail(ranges[order(ranges$offset), ], 70000)
    ends <- records$offset + records$size
    expect_identical(ends, c(records$offset[-1], file.size(path)))
  }
  withr::local_seed(1)
  counts <- simulate_genotypes(400, 3, missing = 0)
  counts[, 1:2] <- sample(0:2, 400, replace = TRUE)
  prefix <- local_temp_path("x")
  write_bed(counts, prefix)
  path <- paste0(run_plink("plink2", "--bfile", prefix, "--make-pgen"), ".pgen")
  first_offset <- max(get_pgen_ranges(path, 1, 400)$offset)
  expect_identical(find_changed_variants(path, first_offset + 5, 1:3), 1:2)
})

test_that("a region of an indexed VCF is hashed by its blocks alone", {
  skip_if_not(all(nzchar(Sys.which(c("bgzip", "tabix")))), "needs tabix")
  withr::local_seed(1)
  counts <- simulate_genotypes(1000, 1000)
  variants <- transform(make_variant_table(counts), chr = "1")
  variants$pos <- 100000L * 1:1000
  path <- write_vcf(counts, local_temp_path("x.vcf"), variants)
  system2("bgzip", shQuote(path))
  path <- paste0(path, ".gz")
  system2("tabix", c("-p vcf", shQuote(path)))
  genotypes <- read_genotypes(path, region = "1:50000000-50100000")
  ranges <- get_text_ranges(genotypes$data$parts[[1]]$spans)
  expect_lt(sum(ranges$size), file.size(path) / 2)
  bytes <- readBin(path, "raw", file.size(path))
  last <- utils::tail(ranges$offset, 1)
  expect_identical(bytes[last + 1:2], as.raw(c(0x1f, 0x8b)))
  expect_equal(last / length(bytes), 0.5, tolerance = 0.2)
})
