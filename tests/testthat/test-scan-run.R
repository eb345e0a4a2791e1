skip_on_cran()
skip_if_not_installed("future")

local_plan <- function(..., env = parent.frame()) {
  previous_plan <- future::plan(...)
  withr::defer(future::plan(previous_plan), env)
}

samples <- simulate_gaw17(3, seed = 1)
run_analyses <- function() {
  decades <- function(age) age / 10
  exome <- read_genotypes(get_example_file("exome.bed"))
  list(
    power_study(affected ~ decades(age), samples, "v7", draws = 1000, seed = 1),
    compare_cohort(names(cohort)[7:18]),
    compare_cohort(
      NULL, utils::read.csv(get_example_file("people.csv")), y ~ age,
      genotypes = exome, id = "IID"
    )
  )
}
sequential <- run_analyses()

test_that("multisession gives the sequential results", {
  local_plan(future::multisession, workers = 2)
  expect_identical(run_analyses(), sequential)

  get_threads <- function(chunk, threads) threads
  environment(get_threads) <- baseenv()
  used <- run_scan(c("a", "b"), identity, get_threads, list(), 8L)
  expect_identical(used, list(1L, 1L))
})

test_that("a checkpoint resumes to the same result under another plan", {
  directory <- withr::local_tempdir()
  cohort <- utils::read.csv(get_example_file("people.csv"))
  exome <- read_genotypes(get_example_file("exome.bed"))
  run_comparison <- function(formula = y ~ age, ...) {
    suppress_output(compare_deviance(
      formula, cohort,
      genotypes = exome, id = "IID", draws = 400, ...
    ))
  }
  first <- run_comparison(checkpoint = directory)
  expect_identical(first, run_comparison(seed = glance(first)$seed))
  expect_input_error(
    run_comparison(y ~ sex, checkpoint = directory), "another analysis"
  )
  files <- file.path(directory, list_chunk_files(directory)$name)
  for (file in files) {
    values <- unserialize(readRDS(file)$bytes)
    expect_false(any(rapply(values, length) %in% nrow(cohort)))
  }
  unlink(files[-1])
  local_plan(future::multisession, workers = 2)
  expect_identical(run_comparison(checkpoint = directory), first)
})

test_that("batchtools gives the sequential results", {
  skip_if_not_installed("future.batchtools")
  withr::local_dir(withr::local_tempdir())
  local_plan(future.batchtools::batchtools_local)
  expect_identical(run_analyses(), sequential)
})

test_that("a worker that fails or dies gives an error that names its chunk", {
  local_plan(future::multisession, workers = 2)
  bad <- cohort
  bad$dosage[5] <- 9
  expect_input_error(
    compare_cohort(names(cohort)[7:18], bad),
    "four_cases to with_missing"
  )

  exit_on_second <- function(chunk, threads) if (chunk == 2) quit(save = "no")
  environment(exit_on_second) <- baseenv()
  expect_input_error(
    run_scan(c("a", "b"), identity, exit_on_second, list(), 1L),
    "worker for b failed"
  )
})

test_that("an interrupt stops the workers, and leaves the plan usable", {
  skip_on_os("windows")
  local_plan(future::multisession, workers = 2)
  completed_file <- withr::local_tempfile()
  interrupt_parent <- function(index, parent_pid, completed_file, threads) {
    if (index == 2) {
      Sys.sleep(0.5)
      tools::pskill(parent_pid, tools::SIGINT)
    }
    for (step in 1:300) Sys.sleep(0.1)
    file.create(completed_file)
  }
  environment(interrupt_parent) <- baseenv()
  arguments <- list(parent_pid = Sys.getpid(), completed_file = completed_file)
  outcome <- tryCatch(
    run_scan(c("a", "b"), identity, interrupt_parent, arguments, 1L),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  # This needs both workers, so it waits for any that is still running.
  expect_identical(compare_cohort(names(cohort)[7:18]), sequential[[2]])
  expect_false(file.exists(completed_file))
})
