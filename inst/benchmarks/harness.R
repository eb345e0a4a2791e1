# Timing and reporting. Each script runs from the package's root against the
# installed package, and prints its figures as Markdown tables.
library(locusbayes)
# An unexpected warning may mean that the wrong code path is being timed.
options(warn = 2L)

# Median wall-clock seconds of each function in `calls`, a named list. The calls
# are interleaved, so that background load affects all of them equally.
time_side_by_side <- function(calls, rounds = 3L) {
  time_once <- function(call) {
    gc()
    start <- Sys.time()
    call()
    as.numeric(Sys.time() - start, units = "secs")
  }
  seconds <- replicate(rounds, vapply(calls, time_once, 0), simplify = FALSE)
  apply(do.call(rbind, seconds), 2L, stats::median)
}

# Runs `code` (a string) in a new R process. Gives its wall-clock seconds and,
# on Linux, its peak resident memory in MB.
run_in_new_process <- function(code) {
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  writeLines(c(
    "start <- Sys.time()", code,
    "seconds <- as.numeric(Sys.time() - start, units = 'secs')",
    "peak <- grep('VmHWM', readLines('/proc/self/status'), value = TRUE)",
    "cat('\\n', seconds, as.numeric(gsub('[^0-9]', '', peak)) / 1024, '\\n')"
  ), script)
  output <- system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  figures <- scan(text = output[length(output)], quiet = TRUE)
  c(seconds = figures[[1L]], peak_mb = figures[[2L]])
}

# Prints `table`, a data frame, under `title`, to three significant figures.
report <- function(title, table) {
  numbers <- vapply(table, is.numeric, TRUE)
  table[numbers] <- lapply(table[numbers], function(column) {
    rounded <- ifelse(column == round(column), column, signif(column, 3L))
    vapply(rounded, format, "", big.mark = ",", scientific = 6L)
  })
  cat("\n### ", title, "\n\n", sep = "")
  writeLines(knitr::kable(table, format = "pipe", row.names = FALSE))
}
