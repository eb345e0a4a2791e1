# gene_evidence() beside robust SKAT-O at 50,000 samples, on a whole exome, and
# as a gene grows. It needs 0.6 GB of temporary files. An argument below 1
# shrinks the exome: Rscript inst/benchmarks/genes.R 0.1
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
source("inst/benchmarks/genes-simulate.R")
scale <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1)[[1L]])
set.seed(8201L)
n <- 50000L
ids <- paste0("p", seq_len(n))

write_genes <- function(genes) {
  genotypes <- as_genotypes(genes, n)
  prefix <- write_bed(genotypes$matrix)
  list(
    prefix = prefix, path = paste0(prefix, ".bed"),
    sets = genotypes$sets[c("set", "variant")]
  )
}

cohort <- simulate_cohort(n, 0.5)
genes <- replicate(500L, simulate_gene(cohort), simplify = FALSE)
bed <- write_genes(genes)
add_trait <- function(cases) {
  shift <- uniroot(
    function(a) mean(plogis(cohort$eta + a)) - cases, c(-9, 3)
  )$root
  data.frame(cohort$samples, IID = ids,
             y = rbinom(n, 1L, plogis(cohort$eta + shift)))
}

# The package's time includes reading, joining and fitting the baseline. SKAT's
# includes only the tests of six of the same genes, on genotypes in memory.
in_memory <- lapply(genes[1:6], function(gene) {
  vapply(gene$carriers, tabulate, numeric(n), n)
})
time_against_skat <- function(trait) {
  samples <- add_trait(traits[[trait]])
  fit <- SKAT::SKAT_Null_Model(baseline, samples, out_type = "D")
  make_scan_call <- function(threads) {
    function() {
      gene_evidence(baseline, samples, read_genotypes(bed$path), bed$sets,
                    id = "IID", threads = threads)
    }
  }
  ms <- 1000 * time_side_by_side(rounds = 2L, list(
    function() {
      lapply(in_memory, SKAT::SKATBinary_Robust, fit, method = "SKATO")
    },
    make_scan_call(1L), make_scan_call(2L)
  )) / c(length(in_memory), length(genes), length(genes))
  data.frame(
    trait, skat_o_ms = ms[[1L]], one_thread_ms = ms[[2L]],
    two_threads_ms = ms[[3L]], times_faster_one = ms[[1L]] / ms[[2L]],
    times_faster_two = ms[[1L]] / ms[[3L]]
  )
}
report(
  "Time for a gene of 30 to 100 variants among 50,000 samples",
  do.call(rbind, lapply(names(traits), time_against_skat))
)

samples <- add_trait(0.1)
time_in_new_process <- function(paths, sets, threads) {
  inputs <- withr::local_tempfile()
  saveRDS(list(samples = samples, paths = paths, sets = sets), inputs,
          compress = FALSE)
  run_in_new_process(c(
    "library(locusbayes)", "options(cli.progress_show_after = Inf)",
    paste0("x <- readRDS(", deparse(inputs), ")"), "start <- Sys.time()",
    "genes <- gene_evidence(y ~ age + sex + minority, x$samples,",
    "  read_genotypes(x$paths), x$sets, id = 'IID', maf = c(0.01, 0.001),",
    paste0("  threads = ", threads, ")"), "stopifnot(genes$status == 'ok')"
  ))
}

# A whole exome would be 16 GB, so its files are links to one .bed, each with
# its own variant names. Every variant is read, from the page cache, and tested.
part_count <- ceiling(40 * scale)
paths <- paste0(bed$prefix, "_", seq_len(part_count), ".bed")
stopifnot(
  file.link(bed$path, paths),
  file.link(paste0(bed$prefix, ".fam"), sub("bed$", "fam", paths))
)
sets <- do.call(rbind, lapply(seq_len(part_count), function(part) {
  sets <- as.data.frame(lapply(bed$sets, paste, part, sep = "_"))
  writeLines(
    sprintf("1 %s 0 %d A G", sets$variant, 1e5 * part + seq_len(nrow(sets))),
    sub("bed$", "bim", paths[[part]])
  )
  sets
}))
report("An exome of 50,000 samples, on two threads", data.frame(
  genes = length(unique(sets$set)), variants = nrow(sets),
  t(time_in_new_process(paths, sets, 2L))
))

# Each row has 10,000 variants in all, so linear growth gives a constant time.
large <- simulate_gene(cohort, 10000L)
bed <- write_genes(list(large))
report("10,000 variants, as genes of growing size, on one thread", do.call(
  rbind, lapply(c(10L, 100L, 1000L, 10000L), function(size) {
    sets <- transform(bed$sets, set = (seq_along(variant) - 1L) %/% size)
    data.frame(
      variants_a_gene = size, t(time_in_new_process(bed$path, sets, 1L))
    )
  })
))
