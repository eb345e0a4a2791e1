# Each writes a file that lasts until the calling test ends.
local_bytes <- function(bytes, env = parent.frame()) {
  path <- withr::local_tempfile(.local_envir = env)
  writeBin(bytes, path)
  path
}

local_text <- function(lines, end = "\n", env = parent.frame()) {
  local_bytes(charToRaw(paste0(lines, end, collapse = "")), env)
}

compress_gzip <- function(lines) {
  path <- withr::local_tempfile()
  connection <- gzfile(path, "wb")
  writeLines(lines, connection)
  close(connection)
  readBin(path, "raw", file.size(path))
}

# A gzip member with the extra field that marks a bgzip block.
make_bgzf_block <- function(lines) {
  body <- compress_gzip(lines)[-(1:10)]
  size <- writeBin(length(body) + 17L, raw(), size = 2L, endian = "little")
  header <- c(31, 139, 8, 4, 0, 0, 0, 0, 0, 255, 6, 0, 66, 67, 2, 0)
  c(as.raw(header), size, body)
}

read_quietly <- function(lines, ...) {
  suppressMessages(read_sumstats(local_text(lines), ...))
}

convert_quietly <- function(data, ...) suppressMessages(as_sumstats(data, ...))

define_loci_quietly <- function(data, ...) {
  suppressMessages(define_loci(data, ...))
}

format_lines <- function(data, sep = "\t") {
  c(
    paste(names(data), collapse = sep),
    do.call(paste, c(unname(as.list(data)), sep = sep))
  )
}

# A small study in the standard columns, with its p-values.
make_study <- function() {
  study <- data.frame(
    variant = paste0("rs", 1:4), chr = "7",
    pos = c(1L, 20L, 300L, 4001L) * 100L,
    effect_allele = c("A", "T", "GC", "C"),
    other_allele = c("G", "C", "G", "T"),
    beta = c(0.31, -0.12, 0.05, -0.4), se = c(0.05, 0.04, 0.06, 0.1),
    eaf = c(0.2, 0.7, 0.45, 0.06), n = 12345
  )
  study$p <- 2 * pnorm(-abs(study$beta / study$se))
  study
}

# Reads lines of space-separated fields as a file, as a data frame and as
# finemap() does, and checks `expected`, a list of columns, each time.
expect_read <- function(lines, expected, columns = NULL) {
  file <- local_text(gsub("\\s+", "\t", lines))
  frame <- utils::read.delim(file, check.names = FALSE, quote = "")
  read <- suppressMessages(read_sumstats(file, columns))
  standardised <- standardise_sumstats(frame, columns)
  if (nrow(standardised) != nrow(read)) {
    standardised <- standardised[!is.na(standardised$beta), ]
  }
  results <- list(read, convert_quietly(frame, columns), convert_quietly(read))
  for (result in results) {
    actual <- lapply(rlang::set_names(names(expected)), function(x) result[[x]])
    expect_equal(actual, expected, tolerance = 1e-3, info = lines[[1L]])
  }
  expect_equal(
    standardised$beta / standardised$se, read$beta / read$se, info = lines[[1L]]
  )
}

# Expects reading `lines` to fail with an error that matches `pattern`, and
# reads them again with the first `columns` argument that the error suggests.
read_with_advice <- function(lines, pattern) {
  withr::local_options(cli.condition_width = Inf)
  file <- local_text(gsub("\\s+", "\t", lines))
  error <- expect_error(
    suppressMessages(read_sumstats(file)), pattern, class = "locusbayes_error"
  )
  message <- conditionMessage(error)
  advice <- regmatches(message, regexpr("(?<=columns = )c[^`]+", message,
                                        perl = TRUE))
  suppressMessages(read_sumstats(file, columns = eval(str2lang(advice))))
}
