find_samples <- function(ids, samples) {
  match_samples(list(sample_ids = samples), ids)
}

test_that("IDs are text, joined by value", {
  samples <- c("7", "007", "100000", "3000000000", "1.5")
  expect_identical(
    find_samples(c("007", "7", "x", NA), samples), c(2L, 1L, NA, NA)
  )
  expect_identical(
    find_samples(factor(c("7", "007", "7")), samples), c(1L, 2L, 1L)
  )
  expect_identical(
    find_samples(c(1e5, 7, 3e9, 1.5, NA), samples), c(3L, 1L, 4L, 5L, NA)
  )
  expect_identical(find_samples(c(100000L, 7L), samples), c(3L, 1L))
  expect_identical(find_samples(c(1e5, 2), c("2", "1e+05")), 2:1)
  expect_identical(
    find_samples(c(NA, "", "a"), c("", NA, NA, "a")), c(NA, NA, 4L)
  )
})

test_that("an invalid join is an error", {
  expect_input_error(
    find_samples(7, "007"), "data have 7; the genotypes have 007"
  )
  expect_input_error(find_samples("a", NULL), "no IDs")
  expect_input_error(
    find_samples(c("a", "b"), c("a", "b", "a")), "duplicate ID: a"
  )
  expect_identical(find_samples("b", c("a", "b", "a")), 2L)
  expect_input_error(find_samples(c(1, 1, 1), c("1", "2")), "Every row")
  expect_input_error(find_samples(2^60, "1"), "as text")
})

test_that("samples are named by the simplest unique ID", {
  get_names <- function(family_id, id) {
    build_sample_ids(list(family_id = family_id, id = id))$sample_ids
  }
  expect_identical(get_names(c("f", "g"), c("007", "7")), c("007", "7"))
  expect_identical(get_names(c("f", "g"), c("1", "1")), c("f", "g"))
  expect_identical(
    get_names(c("f", "f", "g"), c("1", "2", "1")), c("f_1", "f_2", "g_1")
  )
  expect_identical(get_names(c("0", "0"), c("a", "a")), c("a", "a"))
})

test_that("samples are joined by FID and IID together", {
  find_samples <- function(x, y, ...) {
    match_samples(build_sample_ids(list(...)), list(x, y))
  }
  expect_identical(
    find_samples(c("g", "f", "h"), c(1, 1, 1), family_id = c("f", "f", "g"),
         id = c("1", "2", "1")),
    c(3L, 1L, NA)
  )
  expect_identical(
    find_samples(c("f", "x", NA), c("b", "a", "a"), family_id = c("f", "f"),
         id = c("a", "b")),
    c(2L, NA, NA)
  )
  # These two would both be a_b_c.
  expect_identical(
    find_samples(
      "a", "b_c", family_id = c("a_b", "a", "z"), id = c("c", "b_c", "c")
    ),
    2L
  )
  expect_identical(find_samples("f", "b", id = c("f_a", "f_b")), 2L)
  expect_identical(find_samples("f", "b", id = c("a", "b")), 2L)
  expect_identical(
    find_samples("b", "b", family_id = c("0", "0"), id = c("a", "b")), 2L
  )
  expect_input_error(
    find_samples("g", "a", family_id = "f", id = "a"), "g a.*f a"
  )
})
