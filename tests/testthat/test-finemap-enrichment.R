set.seed(1)
fit <- finemap(simulate_annotated_loci(60))

test_that("estimates and errors agree with a general optimiser", {
  x <- cbind(fit$coding, scale(fit$score))
  objective <- function(b) {
    weight <- exp(drop(x %*% b))
    evidence <- rowsum(weight * exp(fit$log_bf - 300), fit$locus)
    sum(b^2) / 4 - sum(log(evidence / rowsum(weight, fit$locus)) + 300)
  }
  best <- stats::optim(
    c(0, 0), objective, method = "BFGS", hessian = TRUE,
    control = list(reltol = 1e-14)
  )
  learned <- learn_priors(fit, c("coding", "score"), penalty = 0.5)
  unit <- c(1, stats::sd(fit$score))
  expect_near(tidy(learned)$estimate * unit, best$par, 1e-5)
  expect_near(
    tidy(learned)$std_error * unit, sqrt(diag(solve(best$hessian))), 1e-5
  )
  expect_near(
    glance(learned)$log_likelihood_gain,
    objective(c(0, 0)) - best$value + sum(best$par^2) / 4, 1e-4
  )
})

test_that("perfect and duplicated annotations stay finite", {
  fit$copy <- fit$causal
  terms <- tidy(learn_priors(fit, c("causal", "copy")))
  expect_equal(terms$estimate[[1]], terms$estimate[[2]])
  expect_true(all(terms$estimate > 2 & terms$estimate < 10))
})

test_that("useless annotations are shrunk away", {
  noise <- paste0("noise", 1:30)
  fit[noise] <- lapply(noise, function(name) stats::rnorm(nrow(fit)))
  expect_near(log(20 * learn_priors(fit, noise)$prior), 0, 1.2)
})

test_that("the enrichments are printed and plotted", {
  learned <- learn_priors(fit, "coding")
  expect_output(print(learned), "from 60 loci.*coding.*prior = \"prior\"")
  drawn <- ggplot2::layer_data(plot(learned), 2)
  terms <- tidy(learned)
  expect_equal(10^c(drawn$xmin, drawn$xmax), c(terms$lower, terms$upper))
})

test_that("intervals cover with ten loci, and among useless annotations", {
  set.seed(2)
  covers <- replicate(100, {
    marks <- matrix(stats::runif(200 * 8) < 0.1, 200)
    weights <- matrix(4^marks[, 1], 20)
    causal <- apply(weights, 2, stats::rmultinom, n = 1, size = 1)
    z <- stats::rnorm(200, 7 * c(causal))
    data <- data.frame(
      locus = rep(1:10, each = 20), variant = 1:200, log_bf = z^2 / 2,
      mark = marks
    )
    terms <- tidy(learn_priors(data, paste0("mark.", 1:8)))
    truth <- c(4, rep(1, 7))
    terms$lower < truth & truth < terms$upper
  })
  expect_gt(min(mean(covers[1, ]), mean(covers[-1, ])), 0.9)
})
