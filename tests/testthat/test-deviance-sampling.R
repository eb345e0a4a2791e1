test_that("every form of the kernel equals a long-double sum", {
  withr::local_seed(1)
  # sum() accumulates in long double. The last column is the offset.
  for (samples in c(1, 31, 32, 33, 697, 20000)) {
    for (scale in c(0, 0.01, 1, 30, 800, 1e9)) {
      rows <- matrix(stats::rnorm(samples * 6, sd = scale), samples)
      point <- c(stats::rnorm(5), 1)
      exact <- sum(stats::plogis(rows %*% point, log.p = TRUE))
      forms <- run_likelihood_kernels_cpp(rows, point)
      shifted <- sum(stats::plogis(rows %*% point + 1, log.p = TRUE))
      tolerance <- 5e-14 * (samples + abs(exact))
      expect_near(forms, c(exact, exact, shifted - exact), tolerance)
    }
  }
  for (predictor in c(-1e300, -745, -40.1, -39.9, -1e-99, 0, 37, 710, 1e300)) {
    exact <- stats::plogis(predictor, log.p = TRUE)
    forms <- run_likelihood_kernels_cpp(matrix(predictor), 1)
    expect_near(forms[1:2, ], exact, 3e-14 * max(1, abs(exact)))
  }
})

test_that("diagnostics equal the posterior package's", {
  skip_if_not_installed("posterior")
  withr::local_seed(2)
  simulate_ar1 <- function(length, correlation) {
    replicate(
      4, c(stats::filter(stats::rnorm(length), correlation, "recursive"))
    )
  }
  series <- list(
    simulate_ar1(500, 0), simulate_ar1(501, 0.95), simulate_ar1(40, -0.1),
    round(simulate_ar1(300, 0.5)), exp(3 * simulate_ar1(200, 0.5)),
    simulate_ar1(200, 0.3) + rep(c(0, 0, 0, 3), each = 200),
    simulate_ar1(200, 0.3) * rep(c(1, 1, 1, 5), each = 200),
    (simulate_ar1(400, 0.8) > 1) + 0
  )
  for (draws in series) {
    actual <- summarise_draws_cpp(list(as.vector(draws)), 4L, 1L)
    expect_equal(actual$ess, posterior::ess_bulk(draws))
    expect_equal(actual$rhat, posterior::rhat(draws))
    expect_equal(actual$mcse, posterior::mcse_mean(draws))
    expect_equal(
      c(actual$median, actual$lower, actual$upper),
      stats::quantile(draws, c(0.5, 0.025, 0.975), names = FALSE)
    )
  }
})

test_that("results follow the seed and never the threads", {
  variants <- names(cohort)[7:18]
  scan_cohort <- function(...) compare_cohort(variants, ...)
  for (sampler in c("auto", "rwm")) {
    for (run in list(draw_cohort, scan_cohort)) {
      one <- run(sampler = sampler, threads = 1)
      expect_identical(run(sampler = sampler, threads = 2), one)
      expect_false(identical(run(sampler = sampler, seed = 2)[-1], one[-1]))
    }
  }
  draw_with_r_seed <- function(seed) {
    withr::with_seed(seed, draw_cohort(seed = NULL))
  }
  expect_identical(draw_with_r_seed(1), draw_with_r_seed(1))
  expect_false(any(
    draw_with_r_seed(1)$deviance == draw_with_r_seed(2)$deviance
  ))
})

test_that("an explicit seed leaves R's generator alone", {
  withr::local_seed(1)
  before <- .Random.seed
  compare_cohort("common")
  simulate_gaw17(1, seed = 1)
  expect_identical(.Random.seed, before)
})

test_that("draws are divided among equal chains", {
  get_chain_lengths <- function(draws) {
    as.vector(table(draw_cohort(draws = draws)$.chain))
  }
  expect_identical(get_chain_lengths(1000), rep(250L, 4))
  expect_identical(get_chain_lengths(250), rep(50L, 5))
  expect_identical(get_chain_lengths(101), rep(26L, 4))
})

test_that("sampling arguments are checked at once", {
  expect_input_error(draw_cohort(draws = 1e9), "draws.*10,000,000")
  expect_input_error(draw_cohort(draws = 10.5), "draws")
  expect_input_error(draw_cohort(seed = "a"), "seed")
  expect_input_error(draw_cohort(threads = 0), "threads")
  expect_error(draw_cohort(sampler = "nuts"), "auto.*rwm")
})

test_that("the default sampler stays efficient on non-normal posteriors", {
  withr::local_seed(3)
  many_covariates <- simulate_logistic(300, 29)
  expect_gt(glance(draw_cohort(y ~ ., many_covariates, draws = 4000))$ess, 1500)

  centres <- simulate_logistic(1000, 2, intercept = -2.5)
  centres$centre <- factor(sample(25, 1000, replace = TRUE))
  expect_gt(glance(draw_cohort(y ~ ., centres, draws = 4000))$ess, 2000)
})

test_that("it adds random-walk steps where proposals fail, and stays correct", {
  withr::local_seed(11)
  samples <- simulate_logistic(70, 14, intercept = 0, sd = 0.8)
  mixed <- glance(draw_cohort(y ~ ., samples, draws = 40000))
  random_walk <- glance(draw_cohort(
    y ~ ., samples, draws = 8e5, sampler = "rwm"
  ))
  expect_identical(mixed$sampler, "mixed")
  expect_near(mixed$median, random_walk$median, 0.35)
  expect_near(mixed$upper, random_walk$upper, 1)
})

test_that("a long run reports progress, and an interrupt stops it", {
  skip_on_os("windows")
  skip_on_cran()
  is_ignored <- tryCatch(
    tools::pskill(Sys.getpid(), tools::SIGINT) && is.null(Sys.sleep(0.2)),
    interrupt = function(condition) FALSE
  )
  skip_if(is_ignored, "This process ignores interrupts, as background jobs do")
  design <- build_design(cohort_formula, cohort, NULL)
  design$prior <- build_prior_matrix(NULL, colnames(design$covariates), NULL)
  for (sampler in c("auto", "rwm")) {
    reported <- 0
    interrupt_once_running <- function(done) {
      reported <<- done
      if (done > 0) tools::pskill(Sys.getpid(), tools::SIGINT)
    }
    run <- plan_run(2e6, sampler, 1, 2, 7, NULL)
    outcome <- tryCatch(
      draw_posterior_cpp(design, run, interrupt_once_running),
      interrupt = function(condition) "interrupted"
    )
    expect_identical(outcome, "interrupted")
    expect_true(reported > 0 && reported < 2e6)
  }
  expect_identical(compare_cohort("common")$status, "ok")
})

test_that("threads work in a forked child", {
  skip_on_os("windows")
  skip_on_cran()
  in_parent <- compare_cohort(c("common", "skewed"))
  forked <- parallel::mclapply(1:2, function(i) {
    compare_cohort(c("common", "skewed"))
  }, mc.cores = 2)
  expect_identical(forked, list(in_parent, in_parent))
})
