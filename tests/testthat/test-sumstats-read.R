test_that("compressed files, on one or two threads, give the written values", {
  withr::local_seed(1)
  n <- 30000L
  study <- data.frame(
    variant = paste0("rs", seq_len(n)), chr = "2", pos = seq_len(n),
    beta = rnorm(n) * 10^sample(-30:30, n, TRUE), se = rexp(n)
  )
  exact <- study
  exact[4:5] <- lapply(study[4:5], sprintf, fmt = "%.17g")
  lines <- format_lines(exact)
  blocks <- lapply(split(lines, seq_along(lines) %/% 900L), make_bgzf_block)
  bgzip <- c(unlist(blocks, use.names = FALSE), make_bgzf_block(character()))
  plain <- read_quietly(lines, threads = 1L)
  expect_identical(as.list(plain[1:3]), as.list(study[1:3]))
  expect_near(c(plain$beta / study$beta, plain$se / study$se), 1, 5e-16)
  for (bytes in list(compress_gzip(lines), bgzip)) {
    expect_identical(suppressMessages(read_sumstats(local_bytes(bytes))), plain)
    truncated <- local_bytes(head(bytes, -28L))
    expect_input_error(read_sumstats(truncated), "cut off")
  }
  unterminated <- local_text(paste(lines, collapse = "\n"), end = "")
  expect_warning(
    suppressMessages(read_sumstats(unterminated)), "may be cut off"
  )
  lines[20000L] <- "rs0\t2\t5"
  expect_input_error(read_quietly(lines), "Line 20000 has 3 fields")
})

test_that("malformed rows are errors that give the line", {
  read_rows <- function(...) {
    read_quietly(c("SNP\tBETA\tSE", "a\t0.1\t0.2", ...))
  }
  expect_input_error(read_rows("b\t0.1", "c\t1\t1"), "Line 3 has 2 fields")
  expect_input_error(read_rows("", "b\t0.1\t1\t1"), "Line 4 has 4 fields")
  for (text in c("0.1x", "1e", "1e5x", "0,5", "--1", "{stop()}", "1.2.3")) {
    expect_input_error(read_rows(paste0("b\t", text, "\t1")), "Line 3 .* BETA")
  }
  expect_input_error(read_rows("Total\t0.1\t0.2"), "not a variant")
  expect_input_error(read_rows("b\t\xe9\t1"), "<e9>")
  expect_input_error(read_quietly("SNP\tBETA\tSE"), "no rows")
  expect_input_error(read_quietly(""), "empty")
  expect_input_error(read_quietly(c("a b", "1 2")), "Cannot find")
  expect_input_error(read_sumstats(tempdir()), "no file")
})

test_that("numbers and missing values are read in every spelling", {
  spellings <- c(
    "+.5", "5.", "-5E-1", "\u22120.25", "1e+02", "-inf", "Infinity",
    "0.1234567890123456789012345", "123456789012345678901234",
    "NA", "#NA", ".", "", "nan", "#N/A", "NULL", "-"
  )
  result <- read_quietly(c("id,beta,se", paste0("v,", spellings, ",1")))
  expect_equal(result$beta, c(
    0.5, 5, -0.5, -0.25, 100, -Inf, Inf, 0.12345678901234568,
    1.2345678901234568e23, rep(NA, 8L)
  ))
})

test_that("p-values keep their value below the smallest double", {
  p <- c("1e-400", "2.5E-330", "1e-320", "1", "0.001")
  result <- read_quietly(c("snp beta p", paste("v -0.5", p)))
  expect_near(result$neg_log10_p, c(400, 330 - log10(2.5), 320, 0, 3), 1e-12)
  expect_near(result$beta[[1L]] / result$se[[1L]], -42.8264, 1e-4)
  expect_input_error(read_quietly(c("b p", "1 .1", "1 -.1")), "outside 0 to 1")
  expect_input_error(read_quietly(c("b p", "1 .1", "1 1.1")), "row 2")
})

test_that("other columns are kept on request, and traits always", {
  lines <- c(
    "snp,beta,se,info,strand,Gene,note", 'a,0.1,1,0.9,+,007,"x, ""y"""',
    'b,0.2,1,NA,-,007,5" disk'
  )
  expect_named(read_quietly(lines), c("variant", "beta", "se", "Gene"))
  result <- read_quietly(lines, keep = TRUE)
  expect_identical(result$info, c(0.9, NA))
  expect_identical(result$strand, c("+", "-"))
  expect_identical(result$Gene, c("007", "007"))
  expect_identical(result$note, c('x, "y"', '5" disk'))
  expect_input_error(read_quietly(lines, keep = "absent"), "absent")
})

test_that("lines over the limits are rejected", {
  long <- local_bytes(compress_gzip(strrep("a", 2^24 + 1)))
  expect_input_error(read_sumstats(long), "limit of 16 MB")
  expect_input_error(read_quietly(strrep("a,", 1e5)), "limit of 100,000")
})

test_that("variant names behave as any character vector", {
  names <- paste0("rs", 1:6)
  read_ids <- function() {
    read_quietly(c("snp b se", paste(names, "-1 1")))$variant
  }
  expect_identical(read_ids()[c(6L, NA, 9L, 1L)], c("rs6", NA, NA, "rs1"))
  expect_identical(read_ids()[c(2, 3)], c("rs2", "rs3"))
  expect_identical(read_ids()[rep(2:1, 5e5)], rep(c("rs2", "rs1"), 5e5))
  expect_identical(match("rs4", read_ids()), 4L)
  saved <- serialize(read_ids(), NULL)
  expect_length(grepRaw("locusbayes", saved), 0L)
  expect_identical(unserialize(saved), names)
  original <- read_ids()
  changed <- original
  changed[2L] <- ""
  expect_identical(changed, replace(names, 2L, ""))
  expect_identical(original[2:3], names[2:3])
})

test_that("the example file goes from file to credible sets", {
  sets <- suppressMessages(read_sumstats(get_example_file("gwas.tsv.gz"))) |>
    define_loci() |>
    finemap() |>
    credible_set()
  leads <- sets[sets$rank == 1L, ]
  expect_identical(leads$chr, c("1", "2", "2", "5"))
  expect_near(leads$pos, c(110e6, 45e6, 180e6, 75e6), 2e5)
})

test_that("a second decimal mark is found in any block", {
  lines <- c("b\tse", rep("0.5\t1", 6e4), rep("1\t1", 9e4), "0,5\t1")
  expect_input_error(read_quietly(lines), "Line 150002 ")
})

test_that("a .zst file is read with the zstd program", {
  skip_if_not(nzchar(Sys.which("zstd")), "zstd is not installed")
  lines <- format_lines(make_study())
  file <- withr::local_tempfile(fileext = ".zst")
  system2("zstd", "-q", stdout = file, input = lines)
  expect_identical(suppressMessages(read_sumstats(file)), read_quietly(lines))
  writeBin(readBin(file, "raw", 40L), file)
  expect_input_error(read_sumstats(file), "cut off")
})
