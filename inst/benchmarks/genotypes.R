# Opening, decoding, imputing and collapsing genotypes, for 100,000 samples.
# Rscript inst/benchmarks/genotypes.R [variants]
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
set.seed(1)
n_variants <- as.integer(c(commandArgs(trailingOnly = TRUE), 2000L)[[1L]])
internal <- asNamespace("locusbayes")

plink <- function(..., out = tempfile()) {
  arguments <- c(..., "--memory 2000 --threads 1 --out", out)
  stopifnot(system2("plink2", arguments, stdout = FALSE) == 0L)
  out
}

# What a scan does to get its genotypes, on one thread.
make_decoder <- function(x, samples, change = identity) {
  source <- change(internal$as_genotype_source(x))
  function() {
    internal$read_with(
      internal$read_frequencies_cpp, source, samples, NULL, ncol(x)
    )
  }
}
orders <- list(
  `all in order` = seq_len(biobank_size),
  `95%, shuffled` = sample.int(biobank_size, 0.95 * biobank_size)
)

counts <- simulate_rare_matrix(n_variants, 100L)
prefixes <- c(
  `1 to 100 carriers` = write_bed(counts),
  `any frequency, 0.5% missing` = plink(
    "--dummy", sample_count, n_variants, "0.005 acgt --make-bed"
  )
)
for (kind in names(prefixes)) {
  prefix <- prefixes[[kind]]
  plink("--bfile", prefix, "--make-pgen", out = prefix)
  subset_prefix <- plink(
    "--bfile", prefix, "--thin-count", n_variants %/% 20L, "--seed 1",
    "--export bgen-1.2 vcf A bits=8 id-paste=iid"
  )
  files <- c(
    paste0(prefix, c(".bed", ".pgen")),
    paste0(subset_prefix, c(".bgen", ".vcf", ".raw"))
  )
  inputs <- lapply(files, read_genotypes)
  inputs <- c(inputs, list(as.matrix(inputs[[4L]])))
  opening <- time_side_by_side(
    lapply(files, function(file) function() read_genotypes(file))
  )
  widths <- vapply(inputs, ncol, 0L)
  microseconds <- lapply(orders, function(samples) {
    1e6 * time_side_by_side(lapply(inputs, make_decoder, samples)) / widths
  })
  report(paste("Microseconds to decode a variant:", kind), data.frame(
    genotypes = c(sub(".*[.]", ".", files), "matrix"), variants = widths,
    `open (s)` = c(opening, 0), microseconds,
    check.names = FALSE
  ))
}

common <- read_genotypes(paste0(prefix, ".bed"))
seconds <- time_side_by_side(
  list(make_decoder(common, orders[[1L]], internal$impute_calls)),
  rounds = 1L
)
report("Imputing missing calls from 200 neighbours", data.frame(
  `ms a variant` = 1e3 * seconds / n_variants, check.names = FALSE
))

if (requireNamespace("snpStats", quietly = TRUE)) {
  subset_prefix <- plink(
    "--bfile", prefix, "--thin-count 100 --seed 1 --make-bed"
  )
  seconds <- time_side_by_side(list(
    `as.matrix(read_genotypes())` = function() {
      as.matrix(read_genotypes(subset_prefix))
    },
    `snpStats::read.plink(), as numeric` = function() {
      methods::as(snpStats::read.plink(subset_prefix)$genotypes, "numeric")
    }
  ))
  report(
    "A .bed of 100 variants as a matrix",
    data.frame(call = names(seconds), seconds = seconds)
  )
}

# A .bed in which every sample has two copies. The file system need not store
# it.
write_blank_bed <- function(samples, variants) {
  prefix <- tempfile()
  writeLines(
    sprintf("0 p%d 0 0 0 -9", seq_len(samples)), paste0(prefix, ".fam")
  )
  writeLines(
    sprintf("1 v%1$d 0 %1$d A G", seq_len(variants)), paste0(prefix, ".bim")
  )
  bed <- file(paste0(prefix, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), bed)
  seek(bed, 2 + samples / 4 * variants, rw = "write")
  writeBin(raw(1L), bed)
  prefix
}
sizes <- data.frame(
  samples = c(5e5, 5e5, 1000), variants = n_variants * c(0.5, 5, 500)
)
memory <- mapply(function(samples, variants) {
  run_in_new_process(sprintf(
    "x <- locusbayes::collapse_rare(locusbayes::read_genotypes('%s'))",
    write_blank_bed(samples, variants)
  ))
}, sizes$samples, sizes$variants)
report("Opening and collapsing a whole .bed in a new process", data.frame(
  sizes, file_mb = sizes$samples * sizes$variants / 2^22, t(memory)
))

exome <- simulate_rare_matrix(100L * n_variants, 10L)
sets <- data.frame(
  set = rep(sprintf("gene%d", seq_len(10L * n_variants)), each = 10L),
  variant = colnames(exome)
)
methods <- c("any", "count", "weighted")
seconds <- time_side_by_side(lapply(methods, function(method) {
  function() collapse_rare(exome, sets, method = method)
}))
report("Collapsing a sparse matrix into genes of 10 variants", data.frame(
  method = methods, genes = 10L * n_variants, seconds = seconds,
  result_mb = as.numeric(object.size(collapse_rare(exome, sets))) / 2^20
))
