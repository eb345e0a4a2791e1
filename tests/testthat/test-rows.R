test_that("two large tables get the same codes as from match()", {
  set.seed(1)
  x <- list(sample(1e6, 30000), sample(c("a", "b"), 30000, replace = TRUE))
  in_order <- sort(sample(30000, 25000))
  y <- select_rows(x, c(in_order, sample(30000, 5000), 29990:30000))
  y[[1]] <- y[[1]] + (stats::runif(30011) < 0.02) / 2
  labels <- c(do.call(paste, x), do.call(paste, lapply(y, as_text)))
  codes <- encode_shared_rows(x, y)
  expect_identical(c(codes$x, codes$y), match(labels, unique(labels)))
})

test_that("a number matches its text", {
  codes <- encode_shared_rows(list(c(1e5, 2)), list(factor(c("2", "100000"))))
  expect_identical(codes, list(x = 1:2, y = 2:1))
})

test_that("rows are grouped as split() groups them", {
  set.seed(1)
  keys <- list(
    a = sample(letters, 5000, TRUE), b = sample(c(0, -0, 0.5), 5000, TRUE),
    c = factor(sample(9, 5000, TRUE)), d = stats::runif(5000) < 0.5
  )
  label <- do.call(paste, keys)
  expect_identical(
    get_row_loci(build_locus_layout(keys, 5000L)), match(label, unique(label))
  )
})

test_that("one name in two encodings is one locus", {
  data <- make_four_variants()
  data$locus <- c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))
  expect_equal(sum(finemap(data)$pip), 1)
})

test_that("a missing or unusable grouping value is an error", {
  data <- cbind(make_four_variants(), locus = c(1, NA, 1, 1))
  expect_input_error(finemap(data), "locus.* missing in rows 2")
  data$locus <- as.list(1:4)
  expect_input_error(finemap(data), "text, numbers or a factor")
})

test_that("duplicate keys match a direct search, with or without NA", {
  withr::local_seed(1)
  locus <- sample(50L, 2000L, TRUE)
  code <- sample(c(1:300, rep(NA, 100L)), 2000L, TRUE)
  loci <- build_locus_layout(list(locus = locus), 2000L)
  labels <- paste(locus, code)
  is_duplicate <- labels %in% labels[duplicated(labels)]
  expect_identical(
    find_duplicate_keys_cpp(code, loci, 1L, FALSE), which(is_duplicate)
  )
  expect_identical(
    find_duplicate_keys_cpp(code, loci, 1L, TRUE),
    which(is_duplicate & !is.na(code))
  )
})
