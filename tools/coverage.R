# Prints the fraction of R and C++ lines that the tests run, and the files with
# the most uncovered lines. Needs covr and gcov. From the package's root:
#   Rscript tools/coverage.R
Sys.setenv(
  LOCUSBAYES_KEEP_SYMBOLS = "true", NOT_CRAN = "true", MAKEFLAGS = "-j2"
)
# covr's defaults, no optimisation and atomic counters, make sampling slow.
options(covr.flags = c(
  CXX17FLAGS = "-O1 --coverage -fprofile-update=single", LDFLAGS = "--coverage"
))
lines <- covr::tally_coverage(covr::package_coverage(pre_clean = TRUE))
language <- ifelse(startsWith(lines$filename, "R/"), "R", "C++")
print(round(100 * tapply(lines$value > 0, language, mean), 1L))
print(utils::head(sort(table(lines$filename[lines$value == 0]), TRUE), 10L))
