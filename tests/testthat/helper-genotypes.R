# Samples by variants: rare, common, and nearly fixed, with some missing calls.
simulate_genotypes <- function(sample_count, n_variants, missing = 0.02) {
  frequency <- rep_len(c(0.01, 0.3, 0.99, 0.002, 0.6, 0), n_variants)
  counts <- rbinom(
    sample_count * n_variants, 2, rep(frequency, each = sample_count)
  )
  counts[runif(length(counts)) < missing] <- NA
  matrix(
    as.double(counts), sample_count,
    dimnames = list(
      sprintf("p%d", seq_len(sample_count)), sprintf("v%d", seq_len(n_variants))
    )
  )
}

# What a scan would see of a source, as a plain matrix.
read_source <- function(source, samples = seq_len(source$sample_count),
                        index = seq_len(nrow(source$variants))) {
  read_with(
    read_matrix_cpp, keep_variants(source, index), samples, NULL, length(index)
  )
}

read_genotype_values <- function(x, ...) read_source(as_genotype_source(x, ...))

# Each variant's `maf`, and whether the source `counts_major`.
read_genotype_frequencies <- function(x, samples = seq_len(nrow(x))) {
  read_with(read_frequencies_cpp, as_genotype_source(x), samples, NULL, ncol(x))
}

local_temp_path <- function(name, env = parent.frame()) {
  file.path(withr::local_tempdir(.local_envir = env), name)
}

# Writes `lines`, compressed if the name ends in .gz, and gives the path.
write_lines_to <- function(lines, path, sep = "\n") {
  connection <- (if (endsWith(path, ".gz")) gzfile else file)(path, "wb")
  on.exit(close(connection))
  writeLines(lines, connection, sep = sep)
  path
}

make_variant_table <- function(counts) {
  data.frame(
    variant = colnames(counts), chr = "1", pos = seq_len(ncol(counts)) * 10L,
    effect_allele = "A", other_allele = "G"
  )
}

# Each writer takes a matrix of counts with dimnames, and gives the file's path.
write_bed <- function(counts, prefix, variants = make_variant_table(counts)) {
  codes <- matrix(0L, 4L * ceiling(nrow(counts) / 4), ncol(counts))
  codes[seq_len(nrow(counts)), ] <- match(counts, c(2, NA, 1, 0)) - 1L
  bytes <- colSums(matrix(codes, 4L) * c(1L, 4L, 16L, 64L))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01, bytes)), paste0(prefix, ".bed"))
  ids <- rownames(counts)
  writeLines(paste(ids, ids, "0 0 0 -9"), paste0(prefix, ".fam"))
  writeLines(
    paste(
      variants$chr, variants$variant, 0L, variants$pos,
      variants$effect_allele, variants$other_allele,
      sep = "\t"
    ),
    paste0(prefix, ".bim")
  )
  paste0(prefix, ".bed")
}

write_vcf <- function(counts, path, variants = make_variant_table(counts)) {
  calls <- c("0/0", "0/1", "1/1", "./.")[match(counts, c(0, 1, 2, NA))]
  dim(calls) <- dim(counts)
  write_lines_to(c(
    "##fileformat=VCFv4.2",
    "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">",
    format_vcf_header(rownames(counts)),
    paste(
      variants$chr, variants$pos, variants$variant, variants$other_allele,
      variants$effect_allele, ".", "PASS", ".", "GT",
      apply(calls, 2L, paste, collapse = "\t"),
      sep = "\t"
    )
  ), path)
}

format_vcf_header <- function(samples) {
  fixed <- c("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")
  paste(c(fixed, "FORMAT", samples), collapse = "\t")
}

write_raw <- function(counts, path) {
  ids <- rownames(counts)
  columns <- paste0(colnames(counts), "_A", collapse = " ")
  write_lines_to(c(
    paste("FID IID PAT MAT SEX PHENOTYPE", columns),
    paste(ids, ids, "0 0 0 -9", apply(counts, 1L, paste, collapse = " "))
  ), path)
}

# Runs PLINK, and gives the prefix of what it wrote.
run_plink <- function(program, ..., env = parent.frame()) {
  skip_if_not(nzchar(Sys.which(program)), paste(program, "is not installed"))
  out <- local_temp_path("out", env)
  arguments <- c(..., "--out", out, "--memory", "640", "--threads", "1")
  status <- system2(program, shQuote(arguments), stdout = FALSE, stderr = FALSE)
  expect_identical(status, 0L)
  out
}

# A VCF from its lines, written with spaces: "POS ID REF ALT FORMAT calls...".
write_vcf_records <- function(..., env = parent.frame()) {
  fields <- strsplit(c(...), " ", fixed = TRUE)
  records <- vapply(fields, function(field) {
    paste(c("chr1", field[1:4], ".", ".", ".", field[-(1:4)]), collapse = "\t")
  }, "")
  samples <- paste0("p", seq_len(length(fields[[1L]]) - 5L))
  write_lines_to(
    c("##fileformat=VCFv4.2", format_vcf_header(samples), records),
    local_temp_path("calls.vcf", env)
  )
}

read_file_values <- function(...) unname(as.matrix(read_genotypes(...)))

edit_lines <- function(path, edit) {
  lines <- edit(readLines(path))
  write_lines_to(lines, path)
}

edit_bytes <- function(path, edit) {
  writeBin(edit(readBin(path, "raw", file.size(path))), path)
  path
}

# A BGEN file, written from the specification. Each variant is a list of
# `alleles`, each sample's `ploidy` (plus 128 if missing), the stored `values`,
# their `bits`, and `phased`.
write_bgen <- function(variants, path, samples = NULL, compression = 1,
                       layout = 2) {
  bytes <- function(x, size) {
    as.raw(outer(256^(seq_len(size) - 1L), x, function(by, x) x %/% by %% 256))
  }
  text <- function(x, size) c(bytes(nchar(x), size), charToRaw(x))
  n <- length(variants[[1L]]$ploidy)
  names <- unlist(lapply(samples, text, 2L))
  if (!is.null(samples)) names <- c(bytes(c(length(names) + 8, n), 4L), names)
  records <- lapply(seq_along(variants), function(j) {
    v <- variants[[j]]
    bits <- outer(2^(seq_len(v$bits) - 1L), v$values, function(by, x) x %/% by)
    bits <- c(bits %% 2 == 1, logical(-length(bits) %% 8L))
    block <- c(
      bytes(n, 4L), bytes(length(v$alleles), 2L),
      as.raw(c(range(v$ploidy %% 128), v$ploidy, isTRUE(v$phased), v$bits)),
      packBits(bits)
    )
    if (compression > 0) {
      compressed <- if (compression == 1) {
        memCompress(block, "gzip")
      } else {
        # A Zstandard frame with one uncompressed block of under 256 bytes.
        c(
          as.raw(c(0x28, 0xb5, 0x2f, 0xfd, 0x20, length(block))),
          bytes(8 * length(block) + 1, 3L), block
        )
      }
      block <- c(bytes(length(block), 4L), compressed)
    }
    c(
      text("", 2L), text(paste0("v", j), 2L), text("01", 2L), bytes(10 * j, 4L),
      bytes(length(v$alleles), 2L), unlist(lapply(v$alleles, text, 4L)),
      bytes(length(block), 4L), block
    )
  })
  flags <- compression + 4 * layout + 2^31 * !is.null(samples)
  header <- bytes(c(20 + length(names), 20, length(variants), n), 4L)
  writeBin(
    c(header, charToRaw("bgen"), bytes(flags, 4L), names, unlist(records)), path
  )
  path
}

skip_without_zstd <- function() {
  file <- write_bgen(bgen_variants, local_temp_path("x.bgen"), letters[1:3], 2)
  tryCatch(read_genotypes(file), locusbayes_error = function(error) {
    skip_if(grepl("libzstd", conditionMessage(error)), "libzstd is absent")
  })
}

# Three samples at variants of every kind.
bgen_variants <- list(
  list(alleles = c("A", "G"), ploidy = c(2, 130, 2), bits = 8,
       values = c(255, 0, 0, 0, 51, 102)),
  list(alleles = c("A", "G"), ploidy = c(1, 2, 2), bits = 3, phased = TRUE,
       values = c(7, 0, 7, 1, 2)),
  list(alleles = c("A", "G"), ploidy = c(2, 0, 1), bits = 32,
       values = c(0, 2^32 - 1, 0)),
  list(alleles = c("A", "C", "TT"), ploidy = c(2, 2, 1), bits = 2,
       values = c(0, 0, 0, 0, 3, 0, 1, 0, 0, 0, 0, 3))
)
