# Installs what is missing and runs the tests, on a copy of locusbayes in a
# temporary library. From the package's root: Rscript tools/test.R [filter]
# Tests against another package skip unless it is installed.
source("tools/setup.R")
install_missing(c(
  list_declared_packages(c("Imports", "LinkingTo")),
  list_declared_packages("Suggests")["testthat"]
))
dir.create(library <- tempfile("library"))
install_locusbayes(library)
.libPaths(c(library, .libPaths()))
Sys.setenv(
  R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), NOT_CRAN = "true"
)

filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0L) filter, reporter = "summary",
  package = "locusbayes", load_package = "installed", stop_on_failure = FALSE
))
failed <- results$failed > 0L | results$error
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !results$skipped), sum(failed), sum(results$skipped)
))
quit(status = as.integer(any(failed)))
