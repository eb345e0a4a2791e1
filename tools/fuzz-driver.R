# The driver of the fuzz scripts. Each calls fuzz() with its targets, and runs
# from the package root against the installed package:
# Rscript tools/fuzz-<area>.R [seconds] [seed]

edge_case_tokens <- c(
  "\t", " ", "\n", "\r", "\r\n", "\n\n", ",", ";", ":", "/", "|", ".", "#", "_",
  "\"", "{", "}", "%s", "\\", "-", "0", "9", "-9", "NA", "nan", "inf", "1e999",
  "1e-400", "<", "\u2212",
  "2147483648", "99999999999999999999", "\xff", "\xef\xbb\xbf",
  strrep("A", 5000L), strrep("1,", 2000L)
)

# One random change to `bytes`, a raw vector.
mutate_once <- function(bytes) {
  size <- length(bytes)
  offset <- sample.int(size + 1L, 1L) - 1L
  before <- bytes[seq_len(offset)]
  after <- bytes[offset + seq_len(size - offset)]
  span <- min(size - offset, 1L + stats::rgeom(1L, sample(c(0.7, 0.02), 1L)))
  rest <- after[span + seq_len(length(after) - span)]
  text <- charToRaw(sample(edge_case_tokens, 1L))
  switch(sample.int(7L, 1L),
    before,
    c(before, rest),
    c(before, after[seq_len(span)], after),
    c(before, as.raw(sample.int(256L, span, replace = TRUE) - 1L), rest),
    c(before, bytes[sample.int(size, span, replace = TRUE)], rest),
    c(before, text, after),
    c(before, text, after[-1L])
  )
}

# Mutates one of a target's files, runs the target, and returns whether it
# accepted the input. On failure the mutated file is kept.
fuzz_once <- function(target) {
  file <- sample(target$files, 1L)
  valid <- readBin(file, "raw", file.size(file))
  bytes <- valid
  for (i in 0:stats::rgeom(1L, 0.6)) bytes <- mutate_once(bytes)
  writeBin(bytes, file)
  seconds <- system.time(gcFirst = FALSE, accepted <- tryCatch(
    {
      suppressMessages(suppressWarnings(target$run()))
      TRUE
    },
    locusbayes_error = function(error) FALSE
  ))[["elapsed"]]
  if (seconds > 20) stop("One input took ", round(seconds), " seconds.")
  writeBin(valid, file)
  accepted
}

# `make_targets(directory)` writes valid files and returns a named list of
# targets: each a list of `files` and of `run`, a function that reads them.
# Fuzzing runs in a forked child, so that a crash, a timeout or an error other
# than `locusbayes_error` preserves the input.
fuzz <- function(make_targets) {
  arguments <- commandArgs(trailingOnly = TRUE)
  seconds <- as.numeric(c(arguments, 30)[[1L]])
  seed <- as.integer(c(arguments[-1L], sample.int(1e6L, 1L))[[1L]])
  directory <- tempfile("fuzz", dirname(tempdir()))
  dir.create(directory)
  child <- parallel::mcparallel({
    set.seed(seed)
    fuzz_targets(make_targets(directory), seconds)
  })
  counts <- parallel::mccollect(child, wait = FALSE, timeout = seconds + 120)
  if (!is.matrix(counts[[1L]])) {
    tools::pskill(child$pid, tools::SIGKILL)
    stop("Seed ", seed, " failed; see ", directory, "\n", counts[[1L]])
  }
  unlink(directory, recursive = TRUE)
  print(counts[[1L]])
}

fuzz_targets <- function(targets, seconds) {
  for (target in targets) suppressMessages(target$run())
  counts <- cbind(tried = 0, accepted = numeric(length(targets)))
  rownames(counts) <- names(targets)
  run_for <- function(seconds) {
    end <- Sys.time() + seconds
    while (Sys.time() < end) {
      i <- sample.int(length(targets), 1L)
      counts[i, ] <<- counts[i, ] + c(1, fuzz_once(targets[[i]]))
    }
  }
  run_for(seconds / 3)
  # Formatting an error message takes far longer than parsing, so it is stubbed
  # for the remaining time.
  utils::assignInNamespace("abort_input", ns = "locusbayes", function(...) {
    stop(errorCondition("Refused.", class = "locusbayes_error"))
  })
  run_for(seconds * 2 / 3)
  counts
}
