# Times finemap() with LD against susieR::susie_rss(), as whole default calls on
# one thread, and measures its memory on a large locus.
source("inst/benchmarks/signals-loci.R")
invisible(loadNamespace("susieR"))
source("inst/benchmarks/cohorts.R")
set.seed(1)

build_sites <- function(names) {
  data.frame(
    chr = 1L, pos = 100L * seq_along(names), effect_allele = "A",
    other_allele = "G"
  )
}

write_panel <- function(counts, copies = 1L) {
  paste0(
    write_dense_bed(counts, copies, build_sites(colnames(counts))$pos), ".bed"
  )
}

draw_locus <- function(study) {
  data <- draw_statistics(study, draw_causal(study, 3L))
  cbind(data, build_sites(data$variant))
}

# Mean seconds a locus. susieR gets the panel's genotypes already in memory, and
# finemap() has to open the file.
time_size <- function(counts, loci) {
  study <- draw_study(counts)
  ld <- compute_ld(counts, study$copies)
  panel <- counts[draw_panel(counts), ]
  bed <- write_panel(panel)
  data <- replicate(loci, draw_locus(study), simplify = FALSE)
  fit_each <- function(fit) function() suppressMessages(lapply(data, fit))
  finemap_seconds <- time_side_by_side(rounds = 5L, list(
    fit_each(function(locus) finemap(locus, ld = ld)),
    fit_each(function(locus) finemap(locus, ld = read_genotypes(bed)))
  ))
  peer_seconds <- time_side_by_side(rounds = 1L, list(
    fit_each(function(locus) run_susie(locus, ld)),
    fit_each(function(locus) run_susie(locus, compute_ld(panel)))
  ))
  data.frame(
    variants = ncol(counts), loci,
    ld = c("The study's own matrix", "A .bed of 500 samples"),
    finemap_ms = 1000 * finemap_seconds / loci,
    susie_rss_ms = 1000 * peer_seconds / loci,
    times_faster = peer_seconds / finemap_seconds
  )
}

large <- simulate_mosaic_population(5000L)
report("One locus with three signals", rbind(
  time_size(simulate_mosaic_population(300L), 10L),
  time_size(simulate_mosaic_population(1000L), 5L), time_size(large, 2L)
))

# Four independent regions, and 25 copies of each sample.
counts <- do.call(cbind, lapply(1:4, function(i) large[sample(nrow(large)), ]))
colnames(counts) <- paste0("v", seq_len(ncol(counts)))
statistics <- tempfile(fileext = ".rds")
saveRDS(draw_locus(draw_study(counts)), statistics)
used <- run_in_new_process(sprintf(
  "fit <- suppressMessages(locusbayes::finemap(
     readRDS('%s'), ld = locusbayes::read_genotypes('%s'), threads = 1
   ))",
  statistics, write_panel(counts, 25L)
))
report(
  "20,000 variants from a .bed of 50,000 samples, in a new process",
  data.frame(as.list(used))
)
