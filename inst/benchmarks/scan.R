# A scan of a biobank against PLINK 2. The cost of a further variant is the
# difference between a long scan and a short one, divided by the variants added.
# Each part can be run alone by giving its name: plink, formats, threads or
# memory. `million` adds a file of 125 GB that is mostly holes, and takes long.
source("inst/benchmarks/harness.R")
source("inst/benchmarks/cohorts.R")
parts <- commandArgs(TRUE)
if (length(parts) == 0L) parts <- c("plink", "formats", "threads", "memory")
set.seed(1)

samples <- cbind(
  IID = ids, simulate_logistic_cohort(biobank_size, 12L, intercept = -2)
)
table_file <- write_plink_samples(samples)
beds <- c(
  common = write_common_bed(2000L),
  rare = write_bed(simulate_rare_matrix(8000L, 100L))
)

run_plink2 <- function(...) {
  stopifnot(system2("plink2", c(..., "--memory 4000"), stdout = FALSE) == 0L)
}
make_plink_scan <- function(bed, ...) {
  force(bed)
  modifiers <- c(...)
  function(variant_count) {
    run_plink2(
      "--bfile", bed, "--chr 1 --from-bp 1 --to-bp", variant_count,
      "--pheno", table_file, "--pheno-name y --1 --covar", table_file,
      "--covar-name X1-X11 --threads 1 --glm hide-covar firth-fallback",
      modifiers, "--out", bed
    )
  }
}
# `genotypes` is a function, so that reading a file's index is timed too.
make_scan <- function(genotypes, ..., threads = 1L) {
  settings <- list(..., id = "IID", seed = 1L, threads = threads)
  function(variant_count) {
    rlang::inject(compare_deviance(
      y ~ ., samples, paste0("v", seq_len(variant_count)), genotypes(),
      !!!settings
    ))
  }
}
make_opener <- function(prefix, extension = ".bed") {
  function() read_genotypes(paste0(prefix, extension))
}

# Each method is a function of a width. Gives the seconds for one variant, and
# the milliseconds for each further one.
measure_costs <- function(methods, counts) {
  calls <- Map(methods, counts, f = function(method, variant_count) {
    list(function() method(1L), function() method(variant_count))
  })
  seconds <- matrix(time_side_by_side(unlist(calls)), 2L)
  data.frame(
    method = names(methods), `first variant (s)` = seconds[1L, ],
    `each further (ms)` = 1e3 * (seconds[2L, ] - seconds[1L, ]) / (counts - 1),
    check.names = FALSE
  )
}

if ("plink" %in% parts) {
  titles <- c(
    common = "MAF from 1% to 50%, with 0.5% of calls missing",
    rare = "1 to 100 carriers"
  )
  for (kind in names(beds)) {
    bed <- beds[[kind]]
    all <- if (kind == "common") 2000L else 8000L
    table <- measure_costs(
      list(
        `plink2 firth-fallback` = make_plink_scan(bed),
        `plink2 cc-residualize` = make_plink_scan(bed, "cc-residualize"),
        `locusbayes, defaults` = make_scan(make_opener(bed)),
        `locusbayes, draws = 0` = make_scan(make_opener(bed), draws = 0)
      ),
      c(50L, 200L, all, all)
    )
    table[["speed over firth-fallback"]] <- table[1L, 3L] / table[[3L]]
    table[["over cc-residualize"]] <- table[2L, 3L] / table[[3L]]
    report(
      paste("100,000 samples, 12 coefficients, one thread:", titles[[kind]]),
      table
    )
  }
}

if ("formats" %in% parts) {
  variant_count <- 100L
  calls <- tempfile()
  export <- function(from, ...) run_plink2(from, ..., "--threads 1")
  first <- c(
    "--bfile", beds[["common"]], "--chr 1 --from-bp 1 --to-bp", variant_count
  )
  export(first, "--make-pgen --out", calls)
  export(first, "--export vcf id-paste=iid --out", calls)
  export(first, "--export A --out", calls)

  # A third of the dosages are uncertain.
  dosages <- tempfile()
  run_plink2(
    "--dummy", biobank_size, variant_count, "0.005 dosage-freq=0.33 --seed 1",
    "--make-pgen --out", dosages
  )
  writeLines(c("#IID", ids), paste0(dosages, ".psam"))
  writeLines(
    c(
      "#CHROM POS ID REF ALT",
      sprintf("1 %d v%d A G", 1:variant_count, 1:variant_count)
    ),
    paste0(dosages, ".pvar")
  )
  export(c("--pfile", dosages), "--export bgen-1.2 bits=8 --out", dosages)
  export(
    c("--pfile", dosages), "--export vcf vcf-dosage=DS-force --out", dosages
  )
  in_memory <- matrix(
    rbinom(biobank_size * variant_count, 2L, 0.3), biobank_size,
    dimnames = list(ids, paste0("v", seq_len(variant_count)))
  )
  dosage_matrix <- abs(in_memory - rbeta(length(in_memory), 0.1, 3))
  sources <- list(
    `.bed` = make_opener(beds[["common"]]),
    `.pgen` = make_opener(calls, ".pgen"),
    VCF = make_opener(calls, ".vcf"),
    `.raw` = make_opener(calls, ".raw"),
    matrix = function() in_memory,
    `.pgen, dosages` = make_opener(dosages, ".pgen"),
    `BGEN, dosages` = make_opener(dosages, ".bgen"),
    `VCF, dosages` = make_opener(dosages, ".vcf"),
    `matrix, dosages` = function() dosage_matrix
  )
  # A text file is indexed once here, and not in each timed scan.
  opened <- lapply(sources, function(open) {
    genotypes <- open()
    make_scan(function() genotypes, draws = 0)
  })
  report(
    "Common variants by format: draws = 0, one thread, the file already open",
    measure_costs(opened, rep(variant_count, length(opened)))
  )
}

if ("threads" %in% parts) {
  table <- measure_costs(
    list(
      `common, one thread` = make_scan(make_opener(beds[["common"]])),
      `common, two` = make_scan(make_opener(beds[["common"]]), threads = 2L),
      `rare, one thread` = make_scan(make_opener(beds[["rare"]])),
      `rare, two` = make_scan(make_opener(beds[["rare"]]), threads = 2L)
    ),
    c(2000L, 2000L, 8000L, 8000L)
  )
  table[["speed-up"]] <- table[c(1L, 1L, 3L, 3L), 3L] / table[[3L]]
  report("Threads", table)
}

if (any(c("memory", "million") %in% parts)) {
  sizes <- data.frame(samples = c(1e5, 1e5, 5e5, 5e5), variants = c(2e3, 2e4))
  if ("million" %in% parts) sizes <- rbind(sizes, c(5e5, 1e6))
  peaks <- Map(sizes$samples, sizes$variants, f = function(size, variants) {
    cohort <- tempfile()
    saveRDS(
      cbind(
        IID = sprintf("p%d", seq_len(size)),
        simulate_logistic_cohort(size, 12L, -2)
      ),
      cohort,
      compress = FALSE
    )
    bed <- write_common_bed(variants, size, every = variants / 100)
    on.exit(unlink(c(cohort, paste0(bed, ".*"))))
    run_in_new_process(sprintf(
      "library(locusbayes)
       genotypes <- read_genotypes('%s.bed')
       x <- suppressWarnings(
         compare_deviance(y ~ ., readRDS('%s'), NULL, genotypes, id = 'IID')
       )",
      bed, cohort
    ))[["peak_mb"]]
  })
  report(
    "Peak memory in a new process: 100 common variants, the rest monomorphic",
    cbind(sizes, MB = unlist(peaks))
  )
}
