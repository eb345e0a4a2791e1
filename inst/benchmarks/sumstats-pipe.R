# From a gzip file to credible sets, against fread() and a coloc loop. Each run
# is a new process with two threads, and includes loading its packages.
# Then one region of an indexed file, which needs bgzip and tabix.
# Rscript inst/benchmarks/sumstats-pipe.R [millions of variants, 1 3 10]
source("inst/benchmarks/harness.R")
millions <- as.numeric(commandArgs(trailingOnly = TRUE))
if (length(millions) == 0L) millions <- c(1, 3, 10)

# GWAS-SSF with a variant every 290 bases, and a locus every 100,000 variants.
write_study <- function(file, n_variants, per_chromosome = 5e5,
                        spacing = 290L) {
  set.seed(1)
  ids <- sample.int(9e8, n_variants)
  for (chromosome in seq_len(n_variants / per_chromosome)) {
    row <- seq_len(per_chromosome)
    z <- rnorm(per_chromosome) + 9 * exp(-abs(row %% 1e5 - 5e4) / 20)
    frequency <- runif(per_chromosome, 0.01, 0.99)
    se <- 1 / sqrt(2 * 1e5 * frequency * (1 - frequency))
    effect <- sample(4L, per_chromosome, replace = TRUE)
    bases <- c("A", "C", "G", "T")
    data.table::fwrite(
      list(
        chromosome = rep(chromosome, per_chromosome),
        base_pair_location = row * spacing, effect_allele = bases[effect],
        other_allele = bases[effect %% 4L + 1L], beta = signif(z * se, 5L),
        standard_error = signif(se, 5L),
        effect_allele_frequency = round(frequency, 4L),
        p_value = signif(2 * pnorm(-abs(z)), 4L),
        rsid = paste0("rs", ids[(chromosome - 1L) * per_chromosome + row])
      ),
      file,
      sep = "\t", append = chromosome > 1L, compress = "gzip"
    )
  }
}

locusbayes_code <- "
  library(locusbayes)
  sets <- suppressMessages(read_sumstats(file)) |>
    define_loci() |> finemap() |> credible_set()
  saveRDS(sets$variant[sets$rank == 1], leads)"

# fread() needs R.utils to open gzip files. Without it, gzip does that job.
peer_code <- "
  library(data.table)
  setDTthreads(2)
  gwas <- if (nzchar(system.file(package = 'R.utils'))) fread(file = file) else
    fread(cmd = paste('gzip -dc', shQuote(file)))
  hits <- gwas[p_value < 5e-8, .(chromosome, at = base_pair_location)]
  hits[, locus := cumsum(c(TRUE, diff(chromosome) != 0 | diff(at) > 1e6))]
  windows <- hits[, .(chr = chromosome[1], from = min(at) - 5e5,
                      to = max(at) + 5e5), by = locus]
  gwas[windows, locus := i.locus,
       on = .(chromosome = chr, base_pair_location >= from,
              base_pair_location <= to)]
  sets <- lapply(split(gwas[!is.na(locus)], by = 'locus'), function(rows) {
    fit <- coloc::finemap.abf(list(
      beta = rows$beta, varbeta = rows$standard_error^2, snp = rows$rsid,
      type = 'cc'
    ))
    fit <- head(fit, -1)
    fit <- fit[order(-fit$SNP.PP), ]
    head(fit, which(cumsum(fit$SNP.PP) >= 0.95 * sum(fit$SNP.PP))[1])
  })
  saveRDS(vapply(sets, function(set) set$snp[1], ''), leads)"

compare_pipes <- function(millions) {
  file <- tempfile(fileext = ".tsv.gz")
  leads <- tempfile()
  on.exit(unlink(c(file, leads)))
  write_study(file, millions * 1e6)
  run <- function(code) {
    paths <- paste("file <-", deparse(file), "; leads <-", deparse(leads))
    figures <- run_in_new_process(c(paths, code))
    c(as.list(figures), list(leads = readRDS(leads)))
  }
  a <- run(locusbayes_code)
  b <- run(peer_code)
  stopifnot(setequal(a$leads, b$leads))
  data.frame(
    `million variants` = millions, loci = length(a$leads),
    `locusbayes (s)` = a$seconds, `fread + coloc (s)` = b$seconds,
    `times faster` = b$seconds / a$seconds,
    `locusbayes (MB)` = a$peak_mb, `fread + coloc (MB)` = b$peak_mb,
    check.names = FALSE
  )
}

report(
  "From a gzip file to credible sets",
  do.call(rbind, lapply(millions, compare_pipes))
)

# A variant every 1,000 bases of 24 chromosomes, so that the index is as large
# as a whole genome's. An index that was just used is not read again, so the
# first call for each region follows a call on another file.
compare_regions <- function(n_variants) {
  directory <- withr::local_tempdir()
  path <- function(name) file.path(directory, name)
  write_study(path("gzip.gz"), n_variants, n_variants %/% 24, spacing = 1000L)
  system(paste(
    "cd", shQuote(directory), "&& gzip -dc gzip.gz | bgzip > study.gz &&",
    "gzip -dc gzip.gz | head -n 9 | bgzip > other.gz &&",
    "tabix -s1 -b2 -e2 -S1 study.gz && tabix -s1 -b2 -e2 -S1 other.gz"
  ))
  read <- function(name, region = NULL) {
    function() suppressMessages(read_sumstats(path(name), region = region))
  }
  calls <- list(`the whole file` = read("study.gz"))
  for (chr in c("chr2", "chr11", "chr22")) {
    region <- paste0(chr, ":5,000,000-6,000,000")
    calls[[paste(chr, "other")]] <- read("other.gz", "chr1")
    calls[[paste(chr, "1 Mb, first call")]] <- read("study.gz", region)
    calls[[paste(chr, "1 Mb, again")]] <- read("study.gz", region)
  }
  calls$`1 Mb without an index` <- read("gzip.gz", region)
  seconds <- time_side_by_side(calls, rounds = 5L)
  seconds <- seconds[!endsWith(names(seconds), "other")]
  data.frame(
    read = names(seconds), seconds, `times faster` = seconds[[1L]] / seconds,
    check.names = FALSE
  )
}

region_millions <- min(3, max(millions))
report(
  paste("A region of", region_millions, "million variants"),
  compare_regions(region_millions * 1e6)
)
