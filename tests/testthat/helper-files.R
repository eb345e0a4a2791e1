# Third-party data stay outside the package, in the directory that
# LOCUSBAYES_PUBLIC_DATA names. Tests that need them skip without it.
get_public_file <- function(...) {
  directory <- Sys.getenv("LOCUSBAYES_PUBLIC_DATA")
  skip_if_not(dir.exists(directory), "LOCUSBAYES_PUBLIC_DATA is not set")
  file.path(directory, ...)
}

get_example_file <- function(name) {
  system.file("extdata", name, package = "locusbayes", mustWork = TRUE)
}

expect_input_error <- function(object, regexp) {
  expect_error({{ object }}, regexp, class = "locusbayes_error")
}

# An absolute tolerance on every element, where expect_equal()'s is a mean.
expect_near <- function(object, expected, within) {
  expect_gt(length(object), 0)
  expect_lte(max(abs(object - expected)), within)
}
