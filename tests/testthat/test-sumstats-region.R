genome <- withr::with_seed(1, {
  sizes <- c(20000L, 5000L, 3000L)
  data.frame(
    CHR = rep(c("chr1", "chr2", "chr23"), sizes),
    POS = unlist(lapply(sizes, function(n) sort(sample(6e7, n, TRUE)))),
    SNP = paste0("rs", seq_len(sum(sizes))), A1 = "A", A2 = "G",
    BETA = round(rnorm(sum(sizes)), 4L), SE = 1
  )
})

read_region <- function(file, region, ...) {
  suppressMessages(read_sumstats(file, region = region, ...))
}

# `index` holds tabix's arguments, or is NULL to leave any index as it is.
write_indexed <- function(lines, path, index = "-s1 -b2 -e2 -S1") {
  skip_if_not(all(nzchar(Sys.which(c("bgzip", "tabix")))), "No tabix")
  system2("bgzip", "-l1", stdout = path, input = lines)
  if (!is.null(index)) system2("tabix", c("-f", index, shQuote(path)))
  path
}

local_path <- function(env = parent.frame()) {
  file.path(withr::local_tempdir(.local_envir = env), "study.gz")
}

test_that("every route gives the rows that filtering the whole file gives", {
  withr::local_seed(2)
  lines <- format_lines(genome)
  files <- c(
    local_text(lines), write_indexed(lines, local_path()),
    write_indexed(lines, local_path(), "-s1 -b2 -e2 -S1 -C -m 12"),
    write_indexed(lines, local_path(), "-s1 -b2 -e2 -S1 -0")
  )
  whole <- read_region(files[[1L]], NULL)
  for (count in c(1L, 1L, 3L, 40L)) {
    # Both ends fall on variants.
    first <- sample(nrow(whole), count)
    last <- pmin(first + sample(0:700, count), nrow(whole))
    regions <- data.frame(
      chr = whole$chr[first], start = whole$pos[first],
      end = pmax(whole$pos[first], whole$pos[last])
    )
    is_in <- outer(whole$chr, regions$chr, "==") &
      outer(whole$pos, regions$start, ">=") &
      outer(whole$pos, regions$end, "<=")
    for (file in files) {
      expect_identical(read_region(file, regions), whole[rowSums(is_in) > 0, ])
    }
  }
  for (file in files) {
    expect_identical(nrow(read_region(file, "X")), 3000L)
    expect_identical(read_region(file, "chr9:1-2"), whole[0L, ])
  }
})

test_that("with an index, other blocks are not read", {
  lines <- format_lines(genome)
  lines[[100L]] <- paste0(lines[[100L]], "\textra")
  file <- write_indexed(lines, local_path())
  expect_identical(nrow(read_region(file, "chr2")), 5000L)
  expect_input_error(read_region(file, "chr1"), "in or near the region has 8")
  expect_input_error(read_region(local_text(lines), "chr2"), "Line 100 ")
})

test_that("a stale or damaged index is an error, and an old date is not", {
  lines <- format_lines(genome)
  file <- write_indexed(lines, local_path())
  index <- paste0(file, ".tbi")
  Sys.setFileTime(index, Sys.time() - 1e6)
  expect_identical(nrow(read_region(file, "chr2")), 5000L)
  Sys.setFileTime(index, Sys.time() + 1e6)
  changed <- list(
    lines[-50L], head(lines, -1L), head(lines, 2000L),
    c(lines, sub("chr23", "chr24", tail(lines, 1L))),
    sub("^chr2", "chr3", lines)
  )
  for (other in changed) {
    write_indexed(other, file, NULL)
    expect_input_error(read_region(file, "chr2"), "stale")
  }
  writeBin(compress_gzip(lines), file)
  expect_input_error(read_region(file, "chr2"), "stale")
  writeBin(readBin(index, "raw", 200L), index)
  expect_input_error(read_region(file, "chr2"), "index is damaged")
})

test_that("part of an index is enough to find and check early chromosomes", {
  lines <- format_lines(genome)
  file <- write_indexed(lines, local_path())
  index <- read_index_cpp(paste0(file, ".tbi"), 1L)$pointer
  region <- list(group = 0L, start = 1, end = 1e5)
  expect_length(find_index_spans_cpp(index, file, region), 16L)
  write_indexed(lines[-19000L], file, NULL)
  expect_error(find_index_spans_cpp(index, file, region), "stale")
})

test_that("regions are found by IDs, in a VCF, and in any spelling", {
  gtex <- local_text(c(
    "gene_id variant_id slope slope_se", "G chr1_100_A_C_b38 0.1 1",
    "G chr1_200_A_C_b38 0.2 1", "G chr2_100_A_C_b38 0.3 1"
  ))
  expect_identical(read_region(gtex, "1:50-150")$beta, 0.1)
  accessions <- local_text(c(
    "chr pos b se", "NC_000002.12 5 1 1", "NC_000003.12 5 2 1", "s_1 5 3 1"
  ))
  expect_identical(read_region(accessions, c("2:5", "s_1:1-9"))$beta, c(1, 3))
  cattle <- local_text(c("chr pos b se", "23 5 1 1", "29 5 2 1", "X 5 3 1"))
  expect_identical(read_region(cattle, "23")$chr, "23")
  no_positions <- local_text(c("snp b se", "rs1 1 1"))
  expect_input_error(read_region(no_positions, "1"), "no chromosomes")
  blank <- local_text(c("chr pos b se", "1 NA 1 1"))
  expect_input_error(read_region(blank, "1"), "no row has a position")
  vcf <- write_indexed(chartr(" ", "\t", c(
    "##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b",
    "1 10 a ACGT A . . . ES:SE 1:1 2:1", "1 12 b A G . . . ES:SE 3:1 4:1"
  )), local_path(), "-p vcf")
  expect_identical(read_region(vcf, "1:11-20")$beta, c(3, 4))
  expect_identical(nrow(read_region(vcf, "2")), 0L)
})
