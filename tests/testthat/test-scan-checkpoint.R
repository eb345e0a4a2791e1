compute_powers <- function(items, power, threads) {
  getOption("on_chunk", identity)(items)
  items^power
}
run_powers <- function(directory, power = 2, count = 500, threads = 1L) {
  unlist(run_scan(
    as.character(seq_len(count)), identity, compute_powers, list(power = power),
    threads, directory
  ))
}
fail_at <- function(item) {
  list(on_chunk = function(items) if (item %in% items) stop("killed"))
}
get_chunk_paths <- function(directory) {
  file.path(directory, list_chunk_files(directory)$name)
}
samples <- utils::read.csv(get_example_file("people.csv"))
scan_exome <- function(path, checkpoint, draws = 0, ...) {
  compare_deviance(
    y ~ age + sex, samples,
    genotypes = read_genotypes(path), id = "IID", draws = draws,
    checkpoint = checkpoint, ...
  )
}
copy_exome <- function(env = parent.frame()) {
  directory <- withr::local_tempdir(.local_envir = env)
  files <- get_example_file(paste0("exome.", c("bed", "bim", "fam")))
  file.copy(files, directory, copy.mode = FALSE)
  file.path(directory, "exome.bed")
}

test_that("a stopped scan resumes, and computes each item once", {
  directory <- withr::local_tempdir()
  withr::with_options(fail_at(200), expect_error(run_powers(directory), "kill"))
  withr::local_options(fail_at(1))
  expect_message(resumed <- run_powers(directory, threads = 2L), "of the 500")
  expect_identical(resumed, (1:500)^2)
  expect_setequal(list.files(directory), list_chunk_files(directory)$name)
})

test_that("a truncated, damaged or missing chunk is recomputed", {
  directory <- withr::local_tempdir()
  run_powers(directory)
  path <- get_chunk_paths(directory)[[2]]
  original <- readBin(path, "raw", 1e6)
  middle <- length(original) %/% 2
  damaged <- replace(original, middle, xor(original[middle], as.raw(1)))
  for (bytes in list(raw(), original[1:middle], damaged)) {
    unlink(get_chunk_paths(directory)[-1])
    writeBin(bytes, path)
    expect_identical(suppressMessages(run_powers(directory)), (1:500)^2)
  }
  unlink(get_chunk_paths(directory)[[1]])
  expect_identical(suppressMessages(run_powers(directory)), (1:500)^2)
})

test_that("another analysis or an unwritable directory is refused", {
  directory <- withr::local_tempdir()
  run_powers(directory)
  expect_input_error(run_powers(directory, power = 3), "another analysis")
  expect_input_error(run_powers(directory, count = 499), "another analysis")
  expect_input_error(run_powers(get_chunk_paths(directory)[1]), "Cannot write")
})

test_that("concurrent analyses in one directory can both be resumed", {
  directory <- withr::local_tempdir()
  run_other_once <- function(items) {
    options(on_chunk = NULL)
    run_powers(directory, power = 3)
  }
  withr::with_options(list(on_chunk = run_other_once), run_powers(directory))
  withr::local_options(fail_at(1))
  for (power in c(2, 3)) {
    expect_message(resumed <- run_powers(directory, power), "500 of the 500")
    expect_identical(resumed, (1:500)^power)
  }
})

test_that("a directory keeps its first seed, for calls that give none", {
  directory <- withr::local_tempdir()
  expect_identical(get_checkpoint_seed(directory, -7), -7L)
  expect_identical(get_checkpoint_seed(directory, 3), 3L)
  expect_identical(get_checkpoint_seed(directory, NULL), -7L)
})

test_that("a checkpoint without draws gives no seed to a call with draws", {
  directory <- withr::local_tempdir()
  path <- copy_exome()
  scan_exome(path, directory)
  expect_input_error(scan_exome(path, directory, 400), "checkpoint")
})

test_that("a copy of the genotypes resumes, and a replaced file does not", {
  directory <- withr::local_tempdir()
  expected <- scan_exome(copy_exome(), directory)
  path <- copy_exome()
  Sys.setFileTime(path, "2024-01-01")
  expect_message(actual <- scan_exome(path, directory), "60 of the 60")
  expect_identical(actual, expected)

  edit_bytes(path, function(x) replace(x, length(x), !x[length(x)]))
  Sys.setFileTime(path, "2024-01-01")
  expect_message(actual <- scan_exome(path, directory), "16 of the 60")
  expect_identical(actual, scan_exome(path, NULL))
  expect_false(identical(actual$maf, expected$maf))
})

test_that("a 0.2.0 checkpoint gives every row and its seed, and is unchanged", {
  released <- readRDS(test_path("fixtures", "format-2.rds"))
  directory <- withr::local_tempdir()
  paths <- file.path(directory, names(released$checkpoint_files))
  Map(writeBin, released$checkpoint_files, paths)
  expected_sums <- tools::md5sum(paths)
  expect_message(actual <- scan_exome(copy_exome(), directory), "recomputed")
  expect_identical(actual$variant, released$scan$variant)
  expect_equal(actual$log_bf, released$scan$log_bf, tolerance = 0.01)
  expect_identical(tools::md5sum(paths), expected_sums)

  seeded <- withr::local_tempdir()
  stored <- replace(readRDS(paths[[1]]), "seed", 7L)
  saveRDS(stored, file.path(seeded, basename(paths[[1]])))
  actual <- suppress_package_conditions(scan_exome(copy_exome(), seeded, 400))
  expect_identical(glance(actual)$seed, 7L)
})

test_that("chunks grow until a slow baseline is a small part of the time", {
  simulate_seconds <- function(overhead, slope, item_count = 1e6) {
    chunks <- list()
    size <- 1000
    while ((remaining <- item_count - count_chunk_items(chunks)) > 0) {
      size <- min(size, remaining)
      chunk <- list(first = 1, last = size, seconds = overhead + slope * size)
      chunks <- c(chunks, list(chunk))
      size <- choose_chunk_size(chunks[[1]], chunk)
    }
    vapply(chunks, `[[`, 0, "seconds")
  }
  expect_lt(sum(simulate_seconds(20, 0.01)), 1.07 * (20 + 1e4))
  expect_length(simulate_seconds(20, 1e-5), 3)
  expect_lt(max(simulate_seconds(0.1, 0.001)), 16)
})
