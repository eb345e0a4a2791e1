# A resolved signal at v1, and one that v2 and v3 explain equally well. Their
# correlation is 0.8.
fit_two_signals <- function(...) {
  ld <- new_named_ld(diag(20), paste0("v", 1:20))
  ld[2, 3] <- ld[3, 2] <- 0.8
  data <- data.frame(
    variant = colnames(ld), pos = 1000 * 1:20,
    beta = 0.01 * c(12, 7.2, 7.2, rep(0.1, 17)), se = 0.01
  )
  finemap_quietly(data, ld = ld, ld_n = Inf, ...)
}

test_that("min_purity decides which signals have a credible set", {
  expect_identical(which(fit_two_signals()$in_set), 1:3)
  fit <- fit_two_signals(min_purity = 0.9)
  expect_identical(which(fit$in_set), 1L)
  expect_identical(fit$pip, fit_two_signals()$pip)
  expect_message(set <- credible_set(fit), "1 unresolved signal")
  expect_identical(set$variant, "v1")
  expect_identical(glance(fit)$n_signals, 1L)
  for (value in list(-0.1, 2, NA_real_, "0.5", c(0.1, 0.2))) {
    expect_input_error(fit_two_signals(min_purity = value), "min_purity")
  }
})

test_that("an unresolved signal is reported by every method", {
  fit <- fit_two_signals(min_purity = 0.9)
  table <- summary(fit)
  expect_identical(table$members, c("v1", "v2, v3"))
  expect_identical(table$flags, c("", "unresolved_signal"))
  expect_equal(table$purity, c(1, 0.8))
  expect_identical(glance(fit)$flags, "second_signal, unresolved_signal")
  expect_output(print(fit), "unresolved")
  expect_match(plot(fit)$labels$caption, "1 unresolved")
  expect_match(plot(fit, type = "region")$labels$caption, "1 unresolved")
  pairs <- suppress_output(colocalise(fit, fit_two_signals()))
  shared <- pairs[pairs$h4 > 0.9, ]
  expect_identical(shared$flags, c("", "unresolved_signal_1"))
})

test_that("an unresolved signal outlasts the removal of its rows", {
  fit <- fit_two_signals(min_purity = 0.9)
  stored <- c("signal", "lead", "members", "log_bf", "joint_beta")
  expect_identical(summary(fit[fit$in_set, ])[stored], summary(fit)[stored])
})

test_that("a locus whose only signal is unresolved has a lead", {
  fit <- fit_two_signals()
  ld <- new_named_ld(c(1, 0.8, 0.8, 1), c("v2", "v3"))
  fit <- finemap_quietly(fit[2:3, 1:4], ld = ld, min_purity = 0.9)
  expect_identical(summary(fit)$lead, "v2")
  expect_identical(
    as.list(glance(fit)[c("n_signals", "lead", "set_size")]),
    list(n_signals = 0L, lead = "v2", set_size = 0L)
  )
  expect_output(print(fit), "No signal was resolved")
})

test_that("joint effects are those of a multiple regression", {
  set.seed(1)
  counts <- simulate_linked_genotypes(4000)
  trait <- 0.35 * counts[, 20] - 0.3 * counts[, 26] + stats::rnorm(4000)
  # A perfect proxy for the other allele, whose name sorts first.
  counts <- cbind(counts, a20 = 2 - counts[, 20])
  table <- summary(
    finemap_quietly(
      compute_marginal_statistics(counts, trait), ld = counts, ld_n = Inf
    )
  )
  expect_setequal(table$lead, c("a20", "v26"))
  expected <- stats::coef(summary(stats::lm(trait ~ counts[, table$lead])))
  expect_equal(table$joint_beta, unname(expected[-1, 1]), tolerance = 0.03)
  expect_equal(table$joint_se, unname(expected[-1, 2]), tolerance = 0.05)
})

test_that("reaching the limit of signals is reported", {
  ld <- new_named_ld(diag(30), paste0("v", 1:30))
  data <- data.frame(
    variant = colnames(ld), beta = c(0.2, 0.21, 0.22, rep(0, 27)), se = 0.01
  )
  messages <- capture_messages(
    fit <- finemap(data, ld = ld, ld_n = Inf, signals = 2)
  )
  expect_match(messages, "limit of 2 signals", all = FALSE)
  expect_identical(glance(fit)$flags, "second_signal, signal_limit")
  complete <- finemap_quietly(data, ld = ld, ld_n = Inf, signals = 3)
  expect_identical(glance(complete)$flags, "second_signal")
})
