new_study <- function(z, se, ld, ld_n = Inf) {
  list(
    z = z, se = rep(se, length(z)), ld = new_square_matrix(ld, nrow(ld)),
    ld_n = ld_n
  )
}

fit_studies <- function(studies, robust, variance = double()) {
  fit_studies_cpp(studies, length(studies[[1]]$z), list(
    signals = 2L + 8L * robust, robust = robust, variance = variance,
    weight = rep(1, length(variance))
  ))
}

simulate_z <- function(ld, z) simulate_from_ld(ld, c(10, 40), z)$beta / 0.01

test_that("two half-sized studies with the same LD give the pooled fit", {
  withr::local_seed(1)
  ld <- stats::cor(simulate_linked_genotypes(400, 60, 0.98))
  z <- replicate(2, simulate_z(ld, c(7, -6)), simplify = FALSE)
  pooled <- new_study((z[[1]] + z[[2]]) / sqrt(2), 0.01, ld)
  halves <- lapply(z, new_study, 0.01 * sqrt(2), ld)
  expected <- fit_studies(list(pooled), FALSE)$alpha
  expect_length(expected, 2)
  expect_equal(fit_studies(halves, FALSE)$alpha, expected, tolerance = 1e-8)
})

test_that("studies with different LD give the fit of their summed X'X", {
  withr::local_seed(2)
  ld <- lapply(c(0.98, 0.9), function(copy_probability) {
    stats::cor(simulate_linked_genotypes(400, 60, copy_probability))
  })
  se <- c(0.01, 0.02)
  z <- Map(function(ld, se) simulate_z(ld, c(0.06, -0.05) / se), ld, se)
  actual <- fit_studies(Map(new_study, z, se, ld), FALSE, 0.004)$alpha
  information <- sum(1 / se^2)
  pooled_z <- (z[[1]] / se[[1]] + z[[2]] / se[[2]]) / sqrt(information)
  pooled_ld <- (ld[[1]] / se[[1]]^2 + ld[[2]] / se[[2]]^2) / information
  pooled <- new_study(pooled_z, 1 / sqrt(information), pooled_ld)
  expected <- fit_studies(list(pooled), FALSE, 0.004)$alpha
  expect_length(expected, 2)
  expect_equal(actual, expected, tolerance = 1e-8)
})

test_that("a flipped allele is corrected in its own study only", {
  withr::local_seed(3)
  ld <- stats::cor(simulate_linked_genotypes(400))
  z <- replicate(2, simulate_z(ld, c(12, -9)), simplify = FALSE)
  expected <- fit_studies(lapply(z, new_study, 0.01, ld, 2000), TRUE)
  expect_setequal(vapply(expected$alpha, which.max, 0L), c(10L, 40L))
  z[[2]][[11]] <- -z[[2]][[11]]
  actual <- fit_studies(lapply(z, new_study, 0.01, ld, 2000), TRUE)
  expect_identical(actual$flipped, list(integer(), 10L)) # 0-based
  expect_equal(actual$alpha, expected$alpha)
})
