test_that("each locus gets its own flags", {
  data <- data.frame(
    locus = rep(1:5, each = 2), variant = 1:10, se = 0.05,
    beta = c(0.4, 0, 0.05, 0, 0.4, 0, 0.05, 0, 0.4, NA),
    n = c(1000L, 900L, 1000L, NA, 1000L, 300L, 1000L, 300L, 1000L, 3L),
    pos = c(1:7, 3e7, 9, 10)
  )
  fit <- suppress_output(finemap(data))
  expect_identical(
    glance(fit)$flags, c("", "weak_signal", "", "weak_signal, wide_region", "")
  )
  expect_output(print(fit), "Weak evidence.*\\(2 loci\\)")
})

test_that("separate peaks are flagged and named, and one peak is not", {
  withr::local_seed(1)
  far <- transform(simulate_one_peak(8, 1e5), pos = pos + 9e5)
  fit <- finemap(define_loci(rbind(simulate_one_peak(12, 1e5), far)))
  expect_identical(glance(fit)$flags, "several_peaks")
  expect_match(glance(fit)$peaks, "^1:1010...:G:A, 1:1910...:G:A$")
  expect_output(print(fit), "give `ld`.*Peaks: 1:1010")
  alone <- rbind(simulate_one_peak(30, 1e5), transform(far, beta = beta / 8))
  expect_identical(glance(finemap(alone))$flags, "")
})

test_that("every peak of a real chromosome is a lead or is listed", {
  file <- get_public_file("sumstats", "ukb_height_chr22.fastGWA.gz")
  loci <- glance(finemap(define_loci(suppress_output(read_sumstats(file)))))
  expect_equal(sum(pmax(lengths(strsplit(loci$peaks, ", ")), 1)), 14)
  expect_identical(nzchar(loci$peaks), grepl("several_peaks", loci$flags))
})

test_that("unadjusted sizes are flagged where they could change the set", {
  get_flags <- function(z, n) {
    data <- data.frame(variant = 1:3, beta = z / 50, se = 0.02, n)
    expect_identical(glance(finemap(data))$flags, "")
    glance(finemap(data, robust = FALSE))$flags
  }
  expect_identical(
    get_flags(c(10, 9.6, 1), c(100, 95, 100)), "uneven_sample_size"
  )
  expect_identical(get_flags(c(10, 6, 1), c(100, 95, 80)), "")
  expect_identical(get_flags(c(10, 9.6, 1), c(95, 100, 100)), "")
  expect_identical(
    get_flags(c(90, 80, 1), c(100, 80, 100)), "uneven_sample_size"
  )
})

test_that("a comparison is refused where missing calls could change its set", {
  withr::local_seed(2)
  n <- 3000
  outcomes <- replicate(40, {
    h <- matrix(stats::rbinom(2 * n, 1, 0.3), 2 * n, 4)
    redrawn <- which(stats::runif(length(h)) < 0.03 & col(h) > 1)
    h[redrawn] <- stats::rbinom(length(redrawn), 1, 0.3)
    g <- h[1:n, ] + h[n + 1:n, ]
    samples <- data.frame(y = stats::rbinom(n, 1, stats::plogis(0.6 * g[, 1])))
    g[sample(n, n / 20), 1] <- NA
    scan <- suppress_output(compare_deviance(
      y ~ 1, samples, genotypes = g, draws = 16
    ))
    tryCatch(finemap(scan)$in_set[[1]], locusbayes_error = function(error) {
      expect_match(conditionMessage(error), "impute")
      NA
    })
  })
  expect_lte(sum(!outcomes, na.rm = TRUE), 2)
  expect_gt(min(sum(is.na(outcomes)), sum(outcomes, na.rm = TRUE)), 3)
})
