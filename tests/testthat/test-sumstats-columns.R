test_that("a long table subsets and prints as a tibble does", {
  n <- 100001L
  long <- convert_quietly(data.frame(beta = -seq_len(n), se = 1))
  plain <- tibble::tibble(variant = paste0("row", 1:n), long[-1L])
  same <- function(subset) {
    expect_identical(as.list(subset(long)), as.list(subset(plain)))
  }
  same(function(x) x[c(5L, NA, 2L), ])
  same(function(x) x[x$beta > -4, c("se", "variant")])
  same(function(x) x[-(3:n), 1L, drop = TRUE])
  same(function(x) x[2L])
  same(function(x) x[, 2L])
  same(function(x) x[1:2, 0L])
  same(function(x) head(x))
  same(function(x) capture.output(print(x)))
  same(function(x) capture.output(print(x, n = 15L)))
  same(function(x) capture.output(print(x[1:3, ])))
})

test_that("sorting one table in place leaves those that share its columns", {
  skip_if_not_installed("data.table")
  skip_if_not_installed("dplyr")
  file <- get_example_file("gwas.tsv.gz")
  read <- function() suppressMessages(read_sumstats(file))
  rows <- function(x) paste(x$variant, x$pos, x$beta, x[["extra"]])
  extend <- list(
    identity,
    function(x) dplyr::mutate(x, extra = 2 * se),
    function(x) `$<-`(x, "extra", rev(x$eaf)),
    function(x) dplyr::filter(x, se > 0),
    function(x) x[-1L, ],
    function(x) convert_quietly(transform(as.data.frame(x), pos = pos + 1L)),
    define_loci
  )
  sorts <- list(
    function(x) data.table::setorderv(x, "beta"),
    function(x) data.table::setkeyv(data.table::setDT(x), "beta"),
    function(x) {
      data.table::setorderv(data.table::setDT(x), "beta")
      # data.table's syntax works only outside a namespace that ignores it.
      eval(str2lang("x[1L, se := 9]"), list(x = x), globalenv())
    }
  )
  source <- read()
  before <- rows(source)
  for (i in seq_along(extend)) {
    expected_rows <- rows(extend[[i]](source))
    for (sort in sorts) {
      first <- extend[[i]](read())
      second <- dplyr::select(first, -"chr")
      sorted <- sort(first)
      expect_false(is.unsorted(sorted$beta))
      expect_true(setequal(rows(sorted), expected_rows))
      expect_true(identical(rows(second), expected_rows))
      expect_false(second$se[[1L]] == 9)
    }
  }
  expect_identical(rows(source), before)
})

test_that("views keep their values, attributes and independence", {
  n <- 10001L
  columns <- list(
    real = rev(seq_len(n) / 2), whole = rev(seq_len(n)), flag = logical(n),
    text = rep("a", n), factor = factor(rep("b", n)), list = as.list(seq_len(n))
  )
  views <- copy_columns(columns)
  expect_identical(unserialize(serialize(views, NULL)), columns)
  rows <- c(2L, NA, n + 1L)
  expect_identical(select_rows(views, rows), select_rows(columns, rows))
  views$real[1L] <- 0
  views$text[1L] <- "z"
  columns$whole[1L] <- 0L
  expect_identical(
    list(columns$real[1L], columns$text[1L], views$whole[1L]),
    list(n / 2, "a", n)
  )
})

test_that("the columns of a data.table are copied", {
  skip_if_not_installed("data.table")
  input <- data.table::data.table(b = -as.double(1:20000), se = 1)
  input$chr <- factor(rep(1:2, 1e4))
  result <- convert_quietly(input)
  data.table::setorderv(input, "b")
  expect_identical(result$beta, -as.double(1:20000))
  expect_identical(result$chr[1:2], c("1", "2"))
})

test_that("sorting a fit, its loci or its source leaves the others whole", {
  skip_if_not_installed("data.table")
  rows <- function(x) paste(x$variant, x$pos, x$beta, x[["pip"]])
  for (sorted in 1:3) {
    source <- suppressMessages(read_sumstats(get_example_file("gwas.tsv.gz")))
    tables <- list(source, define_loci(source), finemap(source, by = "chr"))
    expected_rows <- lapply(unserialize(serialize(tables, NULL)), rows)
    data.table::setorderv(tables[[sorted]], "beta")
    expect_true(identical(
      lapply(tables, rows)[-sorted], expected_rows[-sorted]
    ))
  }
})

test_that("coded text behaves as any character vector", {
  fresh <- function() recode_labels(c("a", NA, "b", "a"), toupper)
  expected <- c("A", NA, "B", "A")
  expect_identical(fresh(), expected)
  expect_identical(fresh()[c(3L, 9L, NA, 2L)], c("B", NA, NA, NA))
  expect_identical(is_missing_text(fresh()), is.na(expected))
  changed <- fresh()
  changed[1L] <- "z"
  expect_identical(recode_labels(changed, identity), c("z", NA, "B", "A"))
})
