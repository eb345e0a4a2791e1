samples <- simulate_gaw17(4, seed = 1)
run_study <- function(data = samples, formula = affected ~ age + smoke, ...) {
  power_study(formula, data, c("v7", "v8"), draws = 1000, seed = 10, ...)
}

test_that("each replicate's rows are those of compare_deviance()", {
  study <- run_study(coding = "dominant")
  expect_identical(study$replicate, rep(1:4, each = 2))
  third <- compare_cohort(
    c("v7", "v8"), samples[samples$replicate == 3, ], affected ~ age + smoke,
    seed = 12, coding = "dominant"
  )
  expect_identical(tidy(study)[5:6, -1], tidy(third))
  expect_identical(
    unlist(glance(study)[1:2]), c(replicates = 4L, variants = 2L)
  )
  expect_output(print(study), "1,000 draws a model")
})

test_that("replicates may be named by several columns, in any order", {
  named <- samples[order(samples$id, -samples$replicate), ]
  named$site <- ifelse(named$replicate <= 2, "east", "west")
  named$round <- (named$replicate - 1) %% 2
  study <- run_study(named, by = c("site", "round"))
  expect_identical(study$site, rep(c("east", "west"), each = 4))
  expect_same_rows(study, run_study())
})

test_that("omissions are reported once, and failures by name", {
  samples$age[c(1, 698)] <- NA
  expect_message(run_study(samples), "In 2 of 4 replicates: Left out 1 sample")
  samples$affected[samples$replicate == 3] <- 1
  expect_input_error(run_study(samples), "replicate 3")
  samples$replicate[1] <- NA
  expect_input_error(run_study(samples), "none missing")
  expect_input_error(run_study(by = "run"), "run")
})

test_that("null replicates keep the baseline and lose the genetic effect", {
  strong <- simulate_gaw17(300, seed = 1, effects = c(v8 = 1))
  null <- suppress_package_conditions(power_study(
    affected ~ age + smoke, strong, "v8",
    draws = 0, seed = 1, null = TRUE
  ))
  expect_gt(stats::ks.test(null$p_lrt, "punif")$p.value, 0.01)
  design <- build_design(affected ~ age, strong, NULL)
  outcome <- with_seed(2L, draw_outcome(design))
  slope <- function(y) stats::coef(stats::lm(y ~ strong$age))
  expect_equal(slope(outcome), slope(strong$affected), tolerance = 0.05)
  expect_input_error(
    run_study(formula = I(1 - affected) ~ age, null = TRUE), "column"
  )
})

test_that("null studies with neighbouring seeds have independent outcomes", {
  same <- transform(
    samples[rep(1:697, 20), ], replicate = rep(1:20, each = 697)
  )
  get_p_values <- function(seed) {
    suppress_package_conditions(power_study(
      affected ~ age, same, "v8",
      draws = 0, seed = seed, null = TRUE
    ))$p_lrt
  }
  expect_length(unique(c(get_p_values(1), get_p_values(2))), 40)
  expect_identical(get_p_values(1), get_p_values(1))
})

strong <- withr::with_seed(1, local({
  samples <- data.frame(
    replicate = rep(1:60, each = 200), g = stats::rbinom(12000, 2, 0.3),
    x = stats::rbinom(12000, 1, 0.5)
  )
  transform(samples, y = 3 * g + 2 * g * x + stats::rnorm(12000))
}))

test_that("a variant given by position loses its effect in null replicates", {
  run_gaussian_study <- function(variants) {
    power_study(
      y ~ ., strong, variants,
      family = "gaussian", draws = 0, seed = 1, null = TRUE
    )
  }
  by_position <- run_gaussian_study(2)
  expect_identical(by_position, run_gaussian_study("g"))
  expect_gt(stats::ks.test(by_position$p_value, "punif")$p.value, 0.01)
})

test_that("null replicates keep what the baseline holds of a variant", {
  strong$other <- rev(strong$g)
  run_gaussian_study <- function(null) {
    power_study(
      y ~ x + .genotype, strong, c("other", "g"),
      terms = ~ .genotype:x, family = "gaussian", draws = 0, seed = 1,
      null = null, normalise = FALSE
    )
  }
  null <- run_gaussian_study(TRUE)
  real <- run_gaussian_study(FALSE)
  expect_identical(null$variant, real$variant)
  is_g <- null$variant == "g"
  expect_gt(stats::ks.test(null$p_value[is_g], "punif")$p.value, 0.01)
  expect_lt(max(real$p_value[is_g]), 1e-4)
  # Had the main effect gone into the noise, the errors would be far larger.
  expect_near(mean(null$std_error[is_g] / real$std_error[is_g]), 1.2, 0.1)

  both <- rbind(real, null)
  expect_output(print(both), "Seed 1.*no genetic effect")
  expect_identical(glance(both)$replicates, c(60L, 60L))
  expect_input_error(summary(both), "cannot be pooled")
})

test_that("a study resumes from its checkpoint", {
  directory <- withr::local_tempdir()
  first <- run_study(checkpoint = directory)
  expect_message(again <- run_study(checkpoint = directory), "Resuming")
  expect_identical(again, first)
  expect_identical(first, run_study())
})

test_that("a study's checkpoint depends on the genotypes that it reads", {
  directory <- withr::local_tempdir()
  genotypes <- as.matrix(samples[1:697, c("v7", "v8", "v11")])
  run_with <- function(genotypes) {
    run_study(genotypes = genotypes, checkpoint = directory)
  }
  expected <- run_with(genotypes)
  expect_message(actual <- run_with(genotypes), "Resuming")
  expect_identical(actual, expected)
  genotypes[, "v8"] <- rev(genotypes[, "v8"])
  expect_input_error(run_with(genotypes), "another analysis")
})
