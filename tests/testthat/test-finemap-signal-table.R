skip_if_not_installed("dplyr")
set.seed(1)
fit <- finemap(simulate_loci(c(30, 40, 50), z = 3))

test_that("sorting, saving and new columns change nothing", {
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  versions <- list(
    readRDS(file), dplyr::arrange(fit, pip), shuffle(fit),
    dplyr::mutate(fit, locus = as.double(locus), z = beta / se)
  )
  for (version in versions) {
    expect_equal(glance(version), glance(fit))
    expect_identical(credible_set(version)$variant, credible_set(fit)$variant)
  }
})

test_that("removing whole loci leaves the others right", {
  kept <- dplyr::filter(fit, locus != 2)
  expect_identical(glance(kept), glance(fit)[-2, ])
  sets <- credible_set(fit, 0.99)
  expect_identical(credible_set(kept, 0.99), sets[sets$locus != 2, ])
})

test_that("removing rows outside the sets keeps the original answers", {
  members <- dplyr::filter(fit, in_set)
  expect_identical(credible_set(members), credible_set(fit))
  expect_identical(credible_set(members, 0.5), credible_set(fit, 0.5))
  expect_message(summary <- glance(members), "original candidates")
  expect_identical(summary, glance(fit))
  expect_input_error(credible_set(members, 0.999), "removed")
})

test_that("other changes are errors, and the rows still print", {
  versions <- list(
    dplyr::filter(fit, pip < max(pip)), dplyr::bind_rows(fit, fit),
    dplyr::mutate(fit, pip = round(pip, 1) / 2), dplyr::mutate(fit, locus = 1),
    dplyr::select(fit, -locus), dplyr::select(fit, -pip)
  )
  for (version in versions) {
    expect_input_error(glance(version), "finemap")
    expect_input_error(credible_set(version), "finemap")
    expect_output(print(version), "no longer")
  }
  expect_input_error(tidy(dplyr::mutate(fit, beta = 2 * beta)), "changed")
})

test_that("fits of different loci can be stacked to list their sets", {
  parts <- lapply(split(as_plain_table(fit), fit$locus), finemap)
  stacked <- dplyr::bind_rows(parts)
  expect_identical(credible_set(stacked), credible_set(fit))
  expect_identical(glance(stacked), glance(fit))
  expect_identical(glance(finemap(stacked)), glance(fit))
})

test_that("a fit that has lost its record gives its sets or an error", {
  regroup <- function(fit) {
    dplyr::ungroup(dplyr::mutate(dplyr::group_by(fit, locus), top = max(pip)))
  }
  expect_identical(glance(regroup(fit)), glance(fit))
  wider <- finemap(fit, coverage = 0.99)
  expect_input_error(credible_set(as_plain_table(wider)), "Give `coverage`")
  expect_identical(
    credible_set(as_plain_table(wider), 0.99), credible_set(wider)
  )
  expect_input_error(credible_set(as_plain_table(fit)[-1, ], 0.5), "removed")
})

ld <- 0.9^abs(outer(1:200, 1:200, "-"))
dimnames(ld) <- rep(list(paste0("v", 1:200)), 2)
two_signals <- function(locus) {
  data <- simulate_one_peak(9, 1e5)[c("pos", "beta", "se")]
  data$beta <- data$beta + data$se * 6 * ld[, 30]
  cbind(locus, variant = rownames(ld), data)
}
several <- rbind(two_signals("a"), two_signals("b"), two_signals("c"))
several$beta[401:600] <- 0
several <- suppress_output(finemap(several, ld = ld, ld_n = Inf))

test_that("each signal has its own set, and a locus may have none", {
  sets <- credible_set(several)
  expect_identical(glance(several)$n_signals, c(2L, 2L, 0L))
  expect_identical(glance(several)$set_size[[3]], 0L)
  expect_identical(summary(several)$signal, c(1L, 2L, 1L, 2L))
  expect_setequal(
    paste(sets$locus, sets$variant, sets$signal),
    with(several, paste(locus, variant, signal)[in_set])
  )
  by_signal <- split(sets, paste(sets$locus, sets$signal))
  for (set in by_signal) {
    expect_equal(set$cum_pip, cumsum(set$signal_pip))
    expect_gte(max(set$cum_pip), 0.95)
    expect_true(any(set$variant == c("v101", "v30")[set$signal]))
  }
  expect_identical(summary(several)$set_size, unname(sapply(by_signal, nrow)))
  expect_gt(nrow(credible_set(several, 0.99999)), nrow(sets))
  expect_output(print(several), "up to 10 signals")
})

test_that("signals survive sorting, binding and filtering to the sets", {
  tables <- split(as_plain_table(several), several$locus)
  parts <- lapply(tables, function(part) {
    suppress_output(finemap(part, ld = ld, ld_n = Inf))
  })
  for (version in list(shuffle(several), dplyr::bind_rows(parts))) {
    expect_identical(credible_set(version), credible_set(several))
    expect_identical(glance(version), glance(several))
  }
  members <- dplyr::filter(several, in_set)
  expect_identical(summary(members), summary(several))
  expect_input_error(credible_set(members, 0.99999), "removed")
  expect_input_error(summary(members[-1, ]), "removed")
  expect_input_error(summary(dplyr::mutate(several, pip = pip / 2)), "changed")
  expect_input_error(prior_sensitivity(members), "removed")
  expect_input_error(credible_set(as_plain_table(several), 0.9), "removed")
})

test_that("effects and their sensitivity allow for the other signal", {
  locus <- several[several$locus == "a", ]
  leads <- match(summary(locus)$lead, locus$variant)
  z <- locus$beta / locus$se
  joint <- solve(ld[leads, leads], z[leads]) * locus$se[leads]
  expect_equal(tidy(locus)$effect_mean[leads], unname(joint), tolerance = 0.05)

  used <- glance(locus)$prior_var
  moved <- prior_sensitivity(locus, c(used, 100 * used))
  moved <- moved[moved$signal == 1 & moved$prior_var == used & moved$in_set, ]
  expect_equal(moved$pip, credible_set(locus)$signal_pip[seq_len(nrow(moved))])
})

test_that("candidates absent from the LD are counted, and remove nothing", {
  fit <- suppress_output(finemap(
    two_signals("a"), ld = ld[1:190, 1:190], ld_n = Inf
  ))
  expect_silent(loci <- glance(fit))
  expect_identical(c(loci$n_variants, loci$n_ld), c(200L, 190L))
  expect_output(print(fit), "Not in the LD: 10 candidates")
  expect_identical(summary(fit)$flags, c("", ""))
  expect_gt(nrow(prior_sensitivity(fit)), 0)
})
