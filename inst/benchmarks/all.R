# Reruns every benchmark, each in a new process, and prints their tables.
# From the package's root, with it installed: Rscript inst/benchmarks/all.R
# It needs the suggested packages, mcmc, rstanarm, SKAT, PLINK 2 and tabix. The
# other pages of docs/ name the scripts that measure accuracy and calibration.
scripts <- c(
  "samplers", "threads", "scan", "models", "genes", "power-study",
  "rare-coverage", "finemap", "signals", "colocalise", "finemap-calibration",
  "sumstats-pipe", "genotypes", "exports"
)
for (script in file.path("inst/benchmarks", paste0(scripts, ".R"))) {
  cat("\n## ", script, "\n", sep = "")
  stopifnot(system2(file.path(R.home("bin"), "Rscript"), script) == 0L)
}
