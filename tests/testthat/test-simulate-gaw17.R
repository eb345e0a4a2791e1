study <- simulate_gaw17(seed = 1)
first <- study[study$replicate == 1, ]
variants <- paste0("v", 1:16)

test_that("the design is the published one", {
  expect_named(study, c(
    "replicate", "id", "affected", "age", "smoke", "ethnicity", variants,
    "any_rare", "q1"
  ))
  expect_identical(as.vector(table(study$replicate)), rep(697L, 200))
  expect_identical(nlevels(first$ethnicity), 5L)
  expect_near(tapply(study$affected, study$replicate, mean), 0.3, 0.001)
  expect_near(c(mean(first$age), 100 * mean(first$smoke)), c(42, 25), 0.5)
  expect_identical(first$v7, first$v13)
  expect_identical(sum(first$v7), 1L)
  expect_identical(round(mean(first$v8) / 2, 2), 0.17)
  rare <- colMeans(first[variants]) / 2 < 0.01
  expect_identical(
    first$any_rare, as.integer(rowSums(first[variants[rare]]) > 0)
  )
  expect_identical(sum(first$any_rare), 17L)
})

test_that("only the outcomes change between replicates and seeds", {
  other <- simulate_gaw17(2, seed = 2)
  expect_identical(other[698:1394, -c(1, 3, 24)], first[-c(1, 3, 24)])
  expect_false(identical(other$affected[1:697], first$affected))
  expect_identical(simulate_gaw17(1, seed = 1), first)
})

compute_lrt_power <- function(samples, variants) {
  study <- suppress_package_conditions(power_study(
    affected ~ age + smoke + ethnicity, samples, variants,
    draws = 0, seed = 1
  ))
  tapply(study$p_lrt < 0.1, study$variant, mean)[variants]
}

test_that("likelihood-ratio power is within ten points of the published", {
  skip_on_cran()
  for (seed in 1:3) {
    samples <- simulate_gaw17(seed = seed)
    power <- compute_lrt_power(samples, c("v7", "v8", "any_rare"))
    expect_near(power, c(0.705, 0.345, 0.49), 0.1)
  }
})

test_that("effects and cohort size can be changed", {
  changed <- simulate_gaw17(60, seed = 1, people = 1394, effects = c(v8 = 0))
  expect_identical(sum(changed$v8), 60L * 462L)
  expect_identical(sum(changed$v7), 120L)
  power <- compute_lrt_power(changed, c("v8", "v7"))
  expect_lt(power[["v8"]], 0.22)
  # Its two carriers are both cases in a little under half of the replicates.
  expect_gt(power[["v7"]], 0.3)
  expect_identical(sum(simulate_gaw17(1, people = 100)$v1), 1L)

  expect_input_error(simulate_gaw17(effects = 1:3), "effects")
  expect_input_error(simulate_gaw17(effects = c(v17 = 1)), "effects")
  expect_input_error(simulate_gaw17(1e6), "replicates")
})

test_that("a seed means the same under any generator, and disturbs none", {
  expected <- simulate_gaw17(replicates = 1, seed = 1)
  withr::local_seed(2, .rng_kind = "L'Ecuyer-CMRG")
  state <- .Random.seed
  expect_identical(simulate_gaw17(replicates = 1, seed = 1), expected)
  expect_identical(.Random.seed, state)
})

test_that("Q1 has the stated effects, and leaves the outcomes as they were", {
  samples <- simulate_gaw17(100, seed = 1)
  # The sum that version 0.1.0 gave.
  expect_equal(sum(which(samples$affected == 1) + 0), 728401993)
  expect_identical(samples$q1[1:697], simulate_gaw17(1, seed = 1)$q1)
  fit <- stats::lm(
    q1 ~ v8 + v8:smoke + v11 + smoke, samples[!samples$any_rare, ]
  )
  expect_near(stats::coef(fit)[c("v8", "v8:smoke")], c(0.14, 0.07), 0.04)
  expect_near(stats::sigma(fit), 1, 0.01)
  risk <- suppressWarnings(stats::glm(
    affected ~ q1 + age + smoke + ethnicity + v8, stats::binomial("probit"),
    samples[1:20000, ]
  ))
  # The variants act through Q1 alone.
  expect_near(stats::coef(risk)[["v8"]], 0, 0.08)
})
