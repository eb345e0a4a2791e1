# Regenerates the object list in src/Makevars, the Rcpp glue, NAMESPACE and the
# help pages. Run from the package's root: Rscript tools/document.R
# With --glue-only, it leaves NAMESPACE and the help pages as they are.

write_object_list <- function() {
  sources <- list.files("src", "[.]cpp$", recursive = TRUE)
  objects <- sub("cpp$", "o", sort(sources, method = "radix"))
  makevars <- readLines("src/Makevars")
  settings <- makevars[seq_len(grep("^OBJECTS", makevars) - 1L)]
  listing <- paste(c("OBJECTS =", objects), collapse = " \\\n  ")
  writeLines(c(settings, listing), "src/Makevars")
}

# Rcpp looks for bindings only at the top of src/, so it is shown a flat copy.
write_glue <- function() {
  flat <- file.path(tempfile(), "locusbayes")
  dir.create(file.path(flat, "src"), recursive = TRUE)
  file.copy(c("DESCRIPTION", "NAMESPACE"), flat)
  file.copy(Sys.glob("src/r/*.cpp"), file.path(flat, "src"))
  Rcpp::compileAttributes(flat)
  for (glue in c("R/RcppExports.R", "src/RcppExports.cpp")) {
    lines <- readLines(file.path(flat, glue))
    # The glue passes no matrix of Armadillo's, and compiles faster without it.
    lines <- lines[lines != "#include <RcppArmadillo.h>"]
    writeLines(sub("<Rcpp.h>", "<Rcpp/Light>", lines, fixed = TRUE), glue)
  }
}

write_glue()
write_object_list()
if ("--glue-only" %in% commandArgs()) quit()
roxygen2::roxygenise(load_code = function(path) {
  # The help pages need only the R code, so skip the compiled library.
  suppressWarnings(
    pkgload::load_all(path, compile = FALSE, helpers = FALSE, quiet = TRUE)$env
  )
})
