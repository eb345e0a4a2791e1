test_that("the worked example's PIPs are reproduced", {
  fit <- finemap(make_four_variants())
  expect_s3_class(fit, "tbl_df")
  expect_named(fit, c("variant", "beta", "se", "log_bf", "pip", "in_set"))
  expect_near(fit$pip, c(0.1038, 0.7851, 0.0843, 0.0268), 5e-5)
  expect_identical(fit$in_set, c(TRUE, TRUE, TRUE, FALSE))
  pair <- finemap(make_four_variants()[1:2, ])
  expect_near(pair$pip, c(0.1168, 0.8832), 5e-5)
  expect_identical(pair$in_set, c(TRUE, TRUE))
})

test_that("a published fine-mapping of COPD is reproduced", {
  published <- utils::read.delim(
    get_public_file("sumstats", "gbmi_copd_slalom.txt")
  )
  fit <- suppress_output(finemap(published, robust = FALSE))
  expect_near(fit$pip, published$prob, 1e-10)
  expect_identical(nrow(credible_set(fit)), 2L)
  expect_identical(nrow(credible_set(fit, 0.99)), 6L)
})

test_that("extreme statistics neither overflow nor underflow", {
  huge <- data.frame(variant = 1:3, beta = c(40, 39.99, 1) / 100, se = 0.01)
  expect_near(finemap(huge, 0.04)$pip, c(0.598436, 0.401564, 0), 5e-7)
  tiny <- data.frame(variant = 1:2, beta = c(1e-9, 0.1), se = c(1e-10, 0.05))
  fit <- finemap(tiny, 0.04)
  expect_equal(fit$log_bf, compute_density_log_bf(tiny$beta, tiny$se))
  expect_gt(fit$pip[[1]], 0.99)
})

test_that("unusable rows stay, and one warning counts them", {
  data <- rbind(make_four_variants(), data.frame(
    variant = c("E", "F", "G"), beta = c(NA, 1, 0), se = c(1, NA, 0)
  ))
  warnings <- capture_warnings(fit <- finemap(data))
  expect_length(warnings, 1)
  expect_match(warnings, "3 rows.*5, 6, 7")
  expect_identical(fit$pip, c(finemap(make_four_variants())$pip, NA, NA, NA))
  expect_identical(fit$in_set[5:7], rep(FALSE, 3))

  data$locus <- c(1, 1, 1, 1, 2, 2, 2)
  fit <- suppress_output(finemap(data))
  expect_identical(glance(fit)$n_variants, c(4L, 0L))
  expect_identical(glance(fit)$lead, c("B", NA))
  expect_identical(nrow(credible_set(fit, 1)), 4L)
})

test_that("bad values are errors that name the column and the rows", {
  data <- make_four_variants()
  expect_input_error(finemap(data, coverage = 95), "coverage.*0.95")
  expect_input_error(finemap(data, prior_var = "wide"), "prior_var")
  expect_input_error(finemap(as.list(data)), "data frame")
  data$se[3] <- -0.06
  expect_input_error(finemap(data), "se.* negative in row 3")
})

test_that("PIPs are normalised Bayes factors in any order, on any threads", {
  set.seed(1)
  data <- simulate_loci(c(1, 2, 17, sample(600, 300)))
  fit <- finemap(data, 0.04, threads = 1)
  log_bf <- compute_density_log_bf(data$beta, data$se)
  expected <- exp(log_bf - ave(log_bf, data$locus, FUN = log_sum_exp))
  expect_near(fit$pip, expected, 1e-12)

  fit <- finemap(data, threads = 1)
  expect_near(tapply(fit$pip, fit$locus, sum), 1, 1e-12)
  expect_identical(finemap(data, threads = 2), fit)
  rows <- sample(nrow(data))
  data$beta <- data$beta * sample(c(-1, 1), nrow(data), replace = TRUE)
  mixed <- finemap(data[rows, ])
  expect_identical(mixed$variant, fit$variant[rows])
  expect_near(mixed$pip, fit$pip[rows], 1e-9)
  expect_identical(mixed$in_set, fit$in_set[rows])
})

test_that("Bayes factors can replace estimates", {
  scan <- structure(
    tibble::tibble(
      variant = c("a", "b", "c", "d"), log_bf = c(log(3), NA, 0, -Inf),
      p_value = 0.5, effect_mean = 1:4
    ),
    class = c("scan", "tbl_df", "tbl", "data.frame"), draws = 1
  )
  expect_warning(fit <- finemap(scan), "1 row has.*log_bf")
  expect_equal(fit$pip, c(0.75, NA, 0.25, 0))
  expect_false(inherits(fit, "scan"))
  expect_null(attr(fit, "draws"))
  expect_identical(glance(fit)$prior_var, NA_real_)
  expect_identical(tidy(fit)$effect_mean, 1:4)
  expect_warning(finemap(scan[-2, ], prior_var = 1), "not used")
  expect_input_error(finemap(scan[-1]), "variant")
  scan$log_bf[3] <- Inf
  expect_input_error(finemap(scan), "infinite in row 3")
  expect_message(finemap(cbind(make_four_variants(), log_bf = 0)), "Replacing")
})

test_that("a forked child can fit on threads", {
  skip_on_os("windows")
  set.seed(1)
  data <- simulate_loci(rep(1000, 70))
  fit <- finemap(data)
  pips <- parallel::mclapply(1:2, function(i) finemap(data)$pip, mc.cores = 2)
  expect_identical(pips, list(fit$pip, fit$pip))
})

test_that("a scan of genotypes can be fine-mapped", {
  samples <- utils::read.csv(get_example_file("people.csv"))
  scan <- suppress_output(compare_deviance(
    y ~ age, samples, variants = paste0("gene2_v", 1:10), draws = 400, seed = 1,
    genotypes = read_genotypes(get_example_file("exome.bed")), id = "IID"
  ))
  fit <- finemap(scan)
  expect_equal(fit$pip, proportions(exp(scan$log_bf)))
  expect_identical(class(fit), class(finemap(make_four_variants())))
})
