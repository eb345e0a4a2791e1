read_byte_lines <- function(bytes) {
  path <- local_bytes(bytes)
  with_file_errors(read_lines_cpp(path, Inf), path, environment())
}

test_that("lines are the same under any compression and line end", {
  lines <- c(paste0("row", 1:60000), "", strrep("x", 6e5), "last")
  join_lines <- function(end) charToRaw(paste(lines, collapse = end))
  expect_identical(read_byte_lines(join_lines("\n")), lines)
  expect_identical(read_byte_lines(join_lines("\r")), lines)
  expect_identical(
    read_byte_lines(c(as.raw(c(239, 187, 191)), join_lines("\r\n"))), lines
  )
  expect_identical(read_byte_lines(compress_gzip(lines)), lines)
  expect_identical(
    read_byte_lines(c(compress_gzip("a"), compress_gzip("b"))), c("a", "b")
  )
  blocks <- c(
    make_bgzf_block("a"), make_bgzf_block("b"), make_bgzf_block(character())
  )
  expect_identical(read_byte_lines(blocks), c("a", "b"))
  expect_identical(read_byte_lines(raw()), character())
})

test_that("a compressed file truncated at any byte is an error", {
  blocks <- c(make_bgzf_block("a"), make_bgzf_block(character()))
  for (complete in list(compress_gzip(c("a", "b")), blocks)) {
    for (size in 2:(length(complete) - 1L)) {
      expect_input_error(read_byte_lines(complete[seq_len(size)]), "cut off")
    }
  }
})

test_that("corrupt and binary files are errors", {
  complete <- compress_gzip(as.character(1:500))
  flipped <- replace(complete, 200L, xor(complete[200L], as.raw(1L)))
  expect_input_error(read_byte_lines(flipped), "damaged")
  expect_input_error(read_byte_lines(c(complete, complete[-1L])), "damaged")
  expect_input_error(read_byte_lines(as.raw(c(255, 254, 97, 0))), "UTF-16")
  expect_input_error(read_byte_lines(memCompress("text", "bzip2")), "bzip2")
})

test_that("gzip may follow bgzip, and either may be padded with zeros", {
  blocks <- c(make_bgzf_block("a"), make_bgzf_block(character()))
  expect_identical(read_byte_lines(c(blocks, compress_gzip("b"))), c("a", "b"))
  expect_identical(read_byte_lines(c(blocks, raw(3e5))), "a")
  expect_identical(read_byte_lines(c(compress_gzip("a"), raw(1L))), "a")
  expect_input_error(read_byte_lines(c(blocks, raw(9L), blocks)), "damaged")
  expect_input_error(
    read_byte_lines(c(make_bgzf_block("a"), raw(99L))), "cut off"
  )
  expect_input_error(
    read_byte_lines(c(compress_gzip("b"), make_bgzf_block("a"))), "cut off"
  )
})

test_that("missing-value tokens are recognised", {
  expect_true(all(is_missing_text(c(NA, "", ".", "na", "#N/A", "NaN", "NULL"))))
  expect_false(any(is_missing_text(c("-", "N", "NAT2", "0"))))
})

test_that("formatting variations give the same table", {
  study <- make_study()
  lines <- format_lines(study)
  expected <- read_quietly(lines)
  with_commas <- chartr(".", ",", format_lines(study, ";"))
  variations <- list(
    csv = format_lines(study, ","),
    padded = paste0("  ", format_lines(study, " \t ")),
    bars = format_lines(study, " | "),
    quoted = paste0('"', format_lines(study, '","'), '"'),
    decimal_commas = with_commas,
    thousands = sub(";12345;", ";12.345;", with_commas),
    grouped = sub("\t400100\t", "\t400,100\t", lines),
    title = c("SNP beta and se: p values, caf\xe9", "", lines),
    preamble = c(rep("##contig=1", 500L), paste0("#", lines[1L]), lines[-1L]),
    gaps = c(lines[1:2], "", "\t\t\t", "# a note", lines[3:5], " "),
    ruled = c(lines[1L], gsub("[^\t]", "-", lines[1L]), lines[-1L]),
    joined = c(lines[1:3], lines[c(1L, 4:5)]),
    upper = c(toupper(lines[1L]), lines[-1L]),
    trailing = paste0(lines, "\t"),
    marked = c(paste0("\ufeff", lines[1L]), lines[-1L]),
    windows = paste0(lines, "\r"),
    row_names = capture.output(write.table(study)),
    numbered = capture.output(write.csv(study))
  )
  for (name in names(variations)) {
    expect_equal(read_quietly(variations[[name]]), expected, info = name)
  }
})

test_that("names with spaces do not make spaces the separator", {
  lines <- c("SNP ID\tEffect size\tSE of beta\tP value", "a\t0.2\t0.1\t0.0455")
  expect_identical(read_quietly(lines, c(se = "SE of beta"))$se, 0.1)
})

test_that("a header of the user's own names is found below a title", {
  lines <- c("My study", "x;y;w", "a;0,2;0,1", "b;-0,2;0,1")
  result <- read_quietly(lines, c(variant = "x", beta = "y", se = "w"))
  expect_identical(result$beta, c(0.2, -0.2))
})
