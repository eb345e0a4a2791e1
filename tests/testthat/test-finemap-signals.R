set.seed(1)
cohort <- simulate_linked_genotypes(2000)
cohort_ld <- stats::cor(cohort)

test_that("the plain algorithm equals susieR, and colocalises as coloc does", {
  skip_if_not_installed("susieR")
  skip_if_not_installed("coloc")
  set.seed(2)
  both <- lapply(list(c(10, 25, 45), c(25, 55)), function(causal) {
    data <- simulate_from_ld(cohort_ld, causal, c(12, -8, 7)[seq_along(causal)])
    data$n <- 5000
    prior <- stats::runif(60)
    z <- stats::setNames(data$beta / data$se, data$variant)
    susie <- function(...) susieR::susie_rss(z, cohort_ld, 5000, ...)
    plain <- function(...) {
      finemap_quietly(data, ld = cohort_ld, robust = FALSE, ...)
    }
    expect_near(
      plain(prior = prior)$pip, susie(prior_weights = prior / sum(prior))$pip,
      1e-6
    )
    fixed <- susie(
      L = 3, estimate_prior_variance = FALSE, scaled_prior_variance = 50 / 4999
    )
    expect_near(plain(signals = 3, prior_var = 50e-4)$pip, fixed$pip, 1e-6)
    list(actual = plain(), reference = susie())
  })
  for (fits in both) {
    expect_near(fits$actual$pip, fits$reference$pip, 1e-6)
    expect_identical(
      which(fits$actual$in_set), sort(unname(unlist(fits$reference$sets$cs)))
    )
  }
  actual <- suppress_output(colocalise(
    both[[1]]$actual, both[[2]]$actual, p12 = 5e-6
  ))
  reference <- suppress_output(coloc::coloc.susie(
    both[[1]]$reference, both[[2]]$reference
  ))
  expect_near(sort(actual$h4), sort(reference$summary$PP.H4.abf), 1e-6)
})

test_that("defaults find the three causal variants of susieR's example", {
  example <- load_susie_example()
  data <- compute_marginal_statistics(example$X, example$Y[, 1])
  causal <- which(example$true_coef[, 1] != 0)
  for (ld in list(stats::cor(example$X), example$X)) {
    fit <- finemap_quietly(data, ld = ld)
    expect_setequal(fit$signal[causal], 1:3)
    expect_identical(glance(fit)$n_signals, 3L)
  }
})

test_that("a signal that the lead masks is found", {
  data <- as_coloc_study("D3")
  fit <- finemap_quietly(data, ld = attr(data, "study")$LD)
  expect_setequal(fit$signal[fit$variant %in% attr(data, "causal")], 1:2)
})

test_that("sets cover with a small panel, where the plain algorithm's do not", {
  set.seed(3)
  causal <- replicate(60, c(sample(25, 1), sample(36:60, 1)), simplify = FALSE)
  data <- do.call(rbind, Map(function(locus, causal) {
    cbind(simulate_from_ld(cohort_ld, causal, c(35, 15)), locus)
  }, seq_along(causal), causal))
  is_causal <- unlist(lapply(causal, function(rows) 1:60 %in% rows))
  panel <- cohort[1:300, ]
  coverage <- function(...) {
    fit <- finemap_quietly(data, ...)
    expect_gt(mean(fit$in_set[is_causal]), 0.85)
    sets <- paste(fit$locus, fit$signal)[fit$in_set]
    mean(tapply(is_causal[fit$in_set], sets, any))
  }
  expect_gt(coverage(ld = panel), 0.92)
  expect_gt(coverage(ld = stats::cor(panel)), 0.9)
  expect_lt(coverage(ld = panel, robust = FALSE), 0.8)
})

test_that("loci with no causal variant seldom get a set", {
  set.seed(4)
  data <- do.call(rbind, lapply(1:100, function(locus) {
    cbind(simulate_from_ld(cohort_ld, 1, 0), locus)
  }))
  fit <- finemap_quietly(data, ld = cohort_ld)
  expect_lte(sum(glance(fit)$n_signals), 5)
  expect_false(any(fit$flipped))
})

test_that("flipped alleles are corrected and reported, lead or not", {
  set.seed(5)
  data <- simulate_from_ld(cohort_ld, c(15, 45), c(20, -12))
  clean <- finemap_quietly(data, ld = cohort_ld, ld_n = Inf)
  for (rows in list(15L, 18L, c(13L, 20L, 46L))) {
    wrong <- data
    wrong$beta[rows] <- -data$beta[rows]
    messages <- capture_messages(
      fit <- finemap(wrong, ld = cohort_ld, ld_n = Inf)
    )
    expect_match(messages, paste0("v", rows[[1]]), all = FALSE)
    expect_identical(which(fit$flipped), rows)
    expect_identical(fit$beta, wrong$beta)
    expect_near(fit$pip, clean$pip, 0.01)
    expect_match(glance(fit)$flags, "flipped_allele")
  }
})

test_that("LD for other alleles is flagged, and stops no other locus", {
  set.seed(6)
  ld <- stats::cor(simulate_linked_genotypes(1000, copied = 0.98))
  good <- simulate_from_ld(ld, c(10, 50), c(20, 12))
  bad <- transform(good, beta = beta * c(1, -1))
  data <- rbind(cbind(good, locus = 1), cbind(bad, locus = 2))
  messages <- capture_messages(fit <- finemap(data, ld = ld))
  expect_match(messages, "Only one signal was fitted in 2", all = FALSE)
  expect_identical(glance(fit)$n_signals, 2:1)
  expect_identical(grepl("ld_mismatch", glance(fit)$flags), c(FALSE, TRUE))
})

test_that("variants of unknown strand take their signs from the others", {
  set.seed(7)
  data <- simulate_from_ld(cohort_ld, c(15, 45), c(20, -12))
  expected <- finemap_quietly(data, ld = cohort_ld)
  unsure <- seq(3, 60, by = 3)
  data$effect_allele <- replace(rep("A", 60), c(1, 2, 4), "T")
  data$other_allele <- replace(rep("G", 60), c(1, 2, 4), "C")
  data$other_allele[unsure] <- "T"
  data$beta[unsure] <- data$beta[unsure] * c(1, -1)
  data$variant <- paste0("rs", 1:60)
  alleles <- replace(rep("_A_G", 60), unsure, "_A_T")
  ld <- new_named_ld(cohort_ld, paste0(data$variant, alleles))
  fit <- finemap_quietly(data, ld = ld)
  expect_near(fit$pip, expected$pip, 0.02)
  expect_false(any(fit$flipped))
})

test_that("a strong signal that the LD lacks is never lost without a flag", {
  set.seed(8)
  data <- simulate_from_ld(cohort_ld, c(15, 45), c(20, -12))
  without <- function(rows) finemap_quietly(data, ld = cohort_ld[-rows, -rows])
  flags <- function(fit) suppress_output(glance(fit))$flags
  fit <- without(15)
  expect_identical(fit$signal[c(15, 45)], 1:2)
  expect_match(flags(fit), "lead_not_in_ld")
  fit <- without(45)
  expect_gt(fit$pip[[45]], 0.5)
  expect_match(flags(fit), "signal_not_in_ld")
  expect_true(without(1:58)$in_set[[15]])
})

test_that("smaller samples at some variants make no false signals", {
  set.seed(9)
  halves <- replicate(2, simulate_from_ld(cohort_ld, 30, 20)$beta)
  whole <- seq_len(60) %% 3 != 0
  data <- data.frame(
    variant = colnames(cohort_ld), n = 1e5 * (1 + whole),
    beta = ifelse(whole, rowMeans(halves), halves[, 1]),
    se = 0.01 / sqrt(1 + whole)
  )
  fit <- finemap_quietly(data, ld = cohort_ld, ld_n = Inf)
  expect_identical(which(fit$in_set), 30L)
  plain <- finemap_quietly(data, ld = cohort_ld, robust = FALSE)
  expect_gt(glance(plain)$n_signals, 1)
})

test_that("the results of compare_deviance() give signed signals", {
  set.seed(10)
  risk <- 0.7 * cohort[, 15] - 0.6 * cohort[, 40]
  samples <- data.frame(y = stats::rbinom(2000, 1, stats::plogis(risk)))
  counts <- unname(cohort)
  colnames(counts) <- colnames(cohort)
  counts[, 1:20] <- 2L - counts[, 1:20]
  scan <- suppress_output(compare_deviance(
    y ~ 1, samples, genotypes = counts, draws = 0
  ))
  fit <- finemap_quietly(scan, ld = counts)
  expect_setequal(fit$signal[c(15, 40)], 1:2)
  expect_identical(glance(fit)$flags, "second_signal")
})

test_that("priors, units and row order have the expected effects", {
  set.seed(11)
  data <- simulate_from_ld(cohort_ld, c(15, 45), c(7, 6))
  fit <- finemap_quietly(data, ld = cohort_ld)
  ruled_out <- replace(rep(1, 60), 15, 0)
  weighted <- finemap_quietly(data, ld = cohort_ld, prior = ruled_out)
  expect_identical(weighted$pip[[15]], 0)
  rescaled <- transform(data, beta = 1e-5 * beta, se = 1e-5 * se)
  expect_near(finemap_quietly(rescaled, ld = cohort_ld)$pip, fit$pip, 1e-6)
  order <- sample(60)
  shuffled <- finemap_quietly(data[order, ], ld = cohort_ld)
  expect_identical(shuffled$pip, fit$pip[order])
  mixture <- finemap_quietly(data, c(1e-3, 1e-2), ld = cohort_ld)
  expect_setequal(mixture$signal[c(15, 45)], 1:2)
  data[60, c("beta", "se")] <- c(900, 300)
  expect_near(finemap_quietly(data, ld = cohort_ld)$pip, fit$pip, 0.02)
})

test_that("loci give the same alone, on threads and on a future plan", {
  set.seed(12)
  data <- shuffle(do.call(rbind, lapply(1:4, function(locus) {
    rows <- 10 * locus + (-9:20)
    ld <- cohort_ld[rows, rows]
    cbind(simulate_from_ld(ld, c(5, 25), c(12, 9)), locus)
  })))
  forms <- list(cohort_ld, cohort)
  fit_with <- function(ld) finemap_quietly(data, ld = ld, threads = 2)
  fits <- lapply(forms, fit_with)
  third <- data$locus == 3
  alone <- finemap_quietly(data[third, ], ld = cohort, threads = 1)
  expect_identical(alone$pip, fits[[2]]$pip[third])

  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not(future::supportsMulticore())
  before <- future::plan(future::multicore, workers = 2)
  on.exit(future::plan(before))
  expect_identical(lapply(forms, fit_with), fits)
})

test_that("the LD that the default fit skips hardly moves its residuals", {
  set.seed(13)
  ld <- stats::cor(simulate_linked_genotypes(1000, 150, copied = 0.99))
  for (i in 1:5) {
    data <- simulate_from_ld(ld, c(20, 130), c(7, -12))
    fit <- finemap_quietly(data, ld = ld, ld_n = Inf)
    signals <- get_fit_record(fit)$nested_tables$signals$columns
    effects <- lapply(entry_fields, function(name) {
      matrix(concatenate_field(signals$entries, name), 150)
    })
    variance <- rep(signals$prior_var, each = 150)
    b <- effects$pip * effects$beta * variance / (variance + effects$se^2)
    exact <- data$beta - ld %*% (rowSums(b) - b)
    expect_near(effects$beta / 0.01, exact / 0.01, 0.05)
  }
})

test_that("distant peaks of similar height each get a set from a small panel", {
  withr::local_seed(21)
  block <- rep(0:3, each = 25)
  found <- replicate(20, {
    blocks <- replicate(4, simulate_linked_genotypes(2400, 25), FALSE)
    ld <- matrix(0, 100, 100, dimnames = rep(list(paste0("v", 1:100)), 2))
    for (index in 0:3) {
      ld[block == index, block == index] <- stats::cor(blocks[[index + 1]])
    }
    panel <- do.call(cbind, blocks)[1:400, ]
    colnames(panel) <- colnames(ld)
    data <- simulate_from_ld(ld, c(13, 38, 63), c(10, 8, 7))
    data[c("chr", "pos")] <- list(1, 1e6 * block + 1000 * 1:25)
    0:3 %in% block[finemap_quietly(data, ld = panel)$in_set]
  })
  expect_gte(min(rowMeans(found)[1:3]), 0.9)
  expect_false(any(found[4, ]))
})
