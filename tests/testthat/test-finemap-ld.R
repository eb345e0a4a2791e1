test_that("coloc's studies are flagged if they have two causal variants", {
  for (name in c("D1", "D2", "D3", "D4")) {
    data <- as_coloc_study(name)
    ld <- attr(data, "study")$LD
    fit <- finemap_quietly(data, ld = ld, signals = 1)
    summary <- glance(fit)
    expect_identical(fit$pip, finemap_quietly(data)$pip)
    expect_equal(summary$purity, min(abs(ld[fit$in_set, fit$in_set])))
    expect_identical(
      grepl("second_signal|ld_mismatch", summary$flags),
      length(attr(data, "causal")) > 1
    )
  }
})

test_that("susieR's trait with three causal variants shows a second signal", {
  example <- load_susie_example()
  ld <- stats::cor(example$X)
  fit <- finemap_quietly(
    compute_marginal_statistics(example$X, example$Y[, 1]), ld = ld, signals = 1
  )
  summary <- glance(fit)
  expect_match(summary$flags, "second_signal")
  causal <- which(example$true_coef[, 1] != 0)
  expect_gt(max(abs(ld[summary$second_variant, causal])), 0.8)

  residual <- function(y) stats::lm(y ~ example$X[, summary$lead])$residuals
  partial <- stats::cor(
    residual(example$X[, summary$second_variant]), residual(example$Y[, 1])
  )
  expect_equal(summary$second_z, partial * sqrt(574 - 2))
})

test_that("one causal variant is rarely flagged, and a flipped allele is", {
  example <- load_susie_example()
  x <- example$X[, 301:700]
  ld <- stats::cor(x)
  set.seed(1)
  data <- do.call(rbind, lapply(1:60, function(locus) {
    trait <- scale(x[, sample(400, 1)]) * 0.5 + stats::rnorm(574)
    cbind(compute_marginal_statistics(x, drop(trait)), locus = locus)
  }))
  fit <- finemap_quietly(data, ld = ld, signals = 1)
  expect_lte(sum(glance(fit)$flags != ""), 2)
  tag <- which(abs(fit$r_lead) > 0.8 & abs(fit$r_lead) < 0.95)[[1]]
  data$beta[tag] <- -data$beta[tag]
  fit <- finemap_quietly(data, ld = ld, signals = 1)
  flipped <- glance(fit)[data$locus[tag], ]
  expect_identical(flipped$flags, "ld_mismatch")
  expect_identical(flipped$second_variant, data$variant[tag])
})

test_that("without n, conditioning follows the large-sample formula", {
  ld <- matrix(0.5, 4, 4, dimnames = list(NULL, c("D", "C", "B", "A")))
  diag(ld) <- 1
  fit <- finemap_quietly(make_four_variants(), ld = ld, signals = 1)
  expect_equal(fit$conditional_z, (c(2, NA, -2, 1) - 1.5) / sqrt(0.75))
  expect_identical(ggplot2::layer_data(plot(fit))$colour[[4]], "#D55E00")
  expect_false("r_lead" %in% names(finemap_quietly(fit)))
  from_bf <- glance(finemap_quietly(fit[c("variant", "log_bf")], ld = ld))
  expect_identical(c(from_bf$purity, from_bf$second_z), c(0.5, NA))
})

test_that("genotypes give the correlations that cor() gives", {
  set.seed(1)
  base <- stats::rbinom(80, 2, 0.7)
  genotypes <- replicate(4, ifelse(stats::runif(80) < 0.7, base, 0:2))
  genotypes[sample(320, 30)] <- NA
  colnames(genotypes) <- c("D", "B", "A", "C")
  ld <- stats::cor(genotypes, use = "pairwise.complete.obs")
  fit <- finemap_quietly(make_four_variants(), ld = genotypes, signals = 1)
  expect_equal(fit$r_lead, unname(ld[c("A", "B", "C", "D"), "B"]))
  expect_equal(glance(fit)$purity, min(abs(ld[-1, -1])))
  genotypes[, "D"] <- 1
  fit <- finemap_quietly(make_four_variants(), ld = genotypes)
  expect_identical(glance(fit)$n_ld, 3L)
})

test_that("a file's alleles are aligned with the study's", {
  for (name in c("exome.bed", "gene2.vcf.gz")) {
    panel <- read_genotypes(get_example_file(name))
    genotypes <- as.matrix(panel)
    data <- as.data.frame(as_genotype_source(panel)$variants)
    kept <- data$chr == data$chr[[1]] & colSums(genotypes, na.rm = TRUE) > 1
    data <- cbind(data[kept, ], beta = 0.1, se = 0.1)
    data$beta[[2]] <- 0.3
    expected <- suppressWarnings(stats::cor(
      genotypes[, kept], genotypes[, kept][, 2], use = "pairwise.complete.obs"
    ))
    sign <- rep_len(c(1, -1), nrow(data))
    alleles <- c("effect_allele", "other_allele")
    named <- data[c("variant", "beta", "se")]
    data[sign < 0, alleles] <- data[sign < 0, rev(alleles)]
    data$variant <- "."
    expect_equal(finemap_quietly(data, ld = panel)$r_lead, -sign * c(expected))
    expect_equal(finemap_quietly(named, ld = panel)$r_lead, abs(c(expected)))
  }
})

test_that("variants that the LD lacks are counted", {
  ld <- diag(3)
  dimnames(ld) <- rep(list(c("A", "C", "D")), 2)
  expect_message(
    fit <- finemap(make_four_variants(), ld = ld), "Matched 3 of 4"
  )
  expect_match(glance(fit)$flags, "lead_not_in_ld")
  expect_identical(fit$r_lead, rep(NA_real_, 4))
})

test_that("LD that cannot be used is an error", {
  fit_ld <- function(ld) finemap_quietly(make_four_variants(), ld = ld)
  set_variants <- function(ld, names) {
    structure(ld, dimnames = list(names, names))
  }
  expect_input_error(fit_ld("panel.bed"), "read_genotypes")
  expect_input_error(fit_ld(diag(4)), "must name")
  expect_input_error(fit_ld(set_variants(diag(4), 1:4)), "No variant")
  expect_input_error(
    fit_ld(set_variants(diag(4) / 2, LETTERS[1:4])), "not a correlation"
  )
})

test_that("every form of a matrix gives one fit", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  ld <- stats::cor(simulate_linked_genotypes(400))
  data <- simulate_from_ld(ld, c(10, 40), c(12, -8))
  expected <- finemap_quietly(data, ld = ld)
  expect_identical(glance(expected)$n_signals, 2L)
  pairs <- which(upper.tri(ld), arr.ind = TRUE)
  names <- colnames(ld)
  order <- sample(60)
  sparse <- Matrix::Matrix(ld, sparse = TRUE)
  forms <- list(
    ld * lower.tri(ld, diag = TRUE), replace(ld, lower.tri(ld), NA),
    ld[order, order], as.data.frame(ld), Matrix::Matrix(ld), sparse,
    Matrix::tril(sparse), Matrix::sparseMatrix(
      c(row(ld)), c(col(ld)), x = c(ld), dimnames = dimnames(ld), repr = "T"
    ),
    data.frame(id = names, ld, row.names = NULL),
    data.frame(id = names, unname(ld)),
    data.frame(
      SNP_A = names[pairs[, 1]], SNP_B = names[pairs[, 2]], R = ld[pairs]
    )
  )
  for (form in forms) {
    fit <- finemap_quietly(data, ld = form)
    expect_near(fit$pip, expected$pip, 1e-3)
    expect_equal(fit$r_lead, expected$r_lead)
  }
})

test_that("alleles in the LD's names or columns are aligned", {
  data <- data.frame(
    variant = c("rs1", "rs2"), effect_allele = "A", other_allele = "G",
    beta = c(0.4, 0.37), se = 0.05
  )
  forms <- list(
    new_named_ld(c(1, -0.95, -0.95, 1), c("rs1_A_G", "rs2_G_A")),
    data.frame(
      ID_A = "rs1", MAJ_A = "A", ID_B = "rs2", MAJ_B = "G", UNPHASED_R = -0.95
    )
  )
  for (ld in forms) {
    fit <- finemap_quietly(data, ld = ld)
    expect_equal(fit$r_lead, c(1, 0.95))
    expect_identical(glance(fit)$flags, "")
  }
})

test_that("pairs beyond PLINK's window make no false signals", {
  set.seed(1)
  ld <- stats::cor(simulate_linked_genotypes(400))
  data <- simulate_from_ld(ld, 30, 30)
  pairs <- which(upper.tri(ld) & col(ld) - row(ld) < 10, arr.ind = TRUE)
  fit <- finemap_quietly(data, ld = data.frame(
    SNP_A = data$variant[pairs[, 1]], SNP_B = data$variant[pairs[, 2]],
    R = ld[pairs]
  ))
  expect_identical(which(fit$in_set), 30L)
  expect_false(anyNA(fit$pip))
})

test_that("squared correlations are refused", {
  set.seed(1)
  ld <- stats::cor(simulate_linked_genotypes(400, 100))
  data <- simulate_from_ld(ld, 30, 15)
  forms <- list(
    ld^2, data.frame(RS_number = colnames(ld), ld^2),
    data.frame(SNP_A = "v1", SNP_B = "v2", R2 = 0.8)
  )
  for (form in forms) {
    expect_input_error(finemap_quietly(data, ld = form), "squared")
  }
  asymmetric <- ld * (1 - 0.5 * upper.tri(ld))
  expect_input_error(
    finemap_quietly(data, ld = asymmetric), "not a correlation"
  )
})

test_that("genotypes in any form give the fit of their correlations", {
  set.seed(1)
  counts <- simulate_linked_genotypes(60, 60)
  counts[, 1:10] <- 2L - counts[, 1:10]
  counts[, 55] <- c(1L, 2L, integer(58))
  data <- simulate_from_ld(0.99 * stats::cor(counts) + diag(0.01, 60), 8, 9)
  dosages <- counts
  dosages[, c(TRUE, FALSE)] <- abs(counts[, c(TRUE, FALSE)] - 0.125)
  missing_indices <- sample(length(counts), 40)
  forms <- list(
    counts, dosages, scale(counts), replace(counts, missing_indices, NA),
    replace(dosages, missing_indices, NA)
  )
  for (form in forms) {
    ld <- stats::cor(form, use = "pairwise.complete.obs")
    for (robust in unique(c(TRUE, anyNA(form)))) {
      fit <- finemap_quietly(data, ld = form, robust = robust)
      expected <- finemap_quietly(data, ld = ld, ld_n = 60, robust = robust)
      expect_near(fit$pip, expected$pip, 1e-6)
      expect_near(fit$r_lead, expected$r_lead, 1e-6)
    }
  }
})

test_that("no purity is claimed for members that the LD lacks", {
  data <- data.frame(
    variant = letters[1:5], beta = c(0.301, 0.3, 0.3, 0.3, 0), se = 0.04
  )
  for (signals in c(1, 10)) {
    ld <- new_named_ld(diag(2), c("a", "e"))
    fit <- finemap_quietly(data, ld = ld, signals = signals)
    expect_identical(which(fit$in_set), 1:4)
    expect_identical(glance(fit)$purity, NA_real_)
  }
})

test_that("effects with no sign are not taken to be positive", {
  data <- data.frame(
    SNP = c("rs1", "rs2"), A1 = "A", A2 = "G", SE = 0.05,
    P = c(1.24e-15, 1.36e-13)
  )
  ld <- new_named_ld(c(1, -0.95, -0.95, 1), data$SNP)
  messages <- capture_messages(fit <- finemap(data, ld = ld))
  expect_match(messages, "Only one signal", all = FALSE)
  expect_identical(glance(fit)$flags, "")
  expect_identical(fit$pip, finemap_quietly(data)$pip)
})

test_that("an invalid entry is named, in dense and sparse storage", {
  skip_if_not_installed("Matrix")
  ld <- new_named_ld(diag(4), LETTERS[1:4])
  cases <- list(
    `[BC], [BC]. is -15.7` = replace(ld, c(7, 10), -15.7),
    `transpose is 0.[25]` = replace(ld, c(7, 10), c(0.5, 0.2)),
    `diagonal is 2 for D` = replace(ld, 16, 2)
  )
  for (pattern in names(cases)) {
    dense <- cases[[pattern]]
    for (form in list(dense, Matrix::Matrix(dense, sparse = TRUE))) {
      expect_input_error(
        finemap_quietly(make_four_variants(), ld = form), pattern
      )
    }
  }
})

test_that("residualised genotypes give their correlations", {
  set.seed(1)
  counts <- simulate_linked_genotypes(200, 10)
  residuals <- round(stats::resid(stats::lm(counts ~ stats::rnorm(200))), 3)
  data <- simulate_from_ld(stats::cor(counts), 1, 20)
  for (form in list(residuals, residuals + 0.6, as.data.frame(residuals))) {
    expect_near(
      finemap_quietly(data, ld = form)$r_lead,
      unname(stats::cor(residuals)[, 1]), 1e-6
    )
  }
  expect_input_error(finemap_quietly(data, ld = replace(counts, 1, -9)), "-9")
})

test_that("the study's own genotypes supply a missing sample size", {
  set.seed(1)
  counts <- simulate_linked_genotypes(300)
  data <- compute_marginal_statistics(
    counts, 2 * counts[, 30] + stats::rnorm(300)
  )
  expect_equal(
    finemap_quietly(data[names(data) != "n"], ld = counts, ld_n = Inf)$pip,
    finemap_quietly(data, ld = counts, ld_n = Inf)$pip
  )
})

test_that("zeros from a threshold or a window are unknown, and others not", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  ld <- stats::cor(simulate_linked_genotypes(400, 100))
  data <- simulate_from_ld(ld, 50, 30)
  count_known <- function(ld) {
    glance(finemap_quietly(data, ld = ld, signals = 1))$n_ld
  }
  distance <- abs(row(ld) - col(ld))
  omitted <- list(ld * (ld^2 > 0.2), ld * (ld^2 > 0.001), ld * (distance < 30))
  for (form in omitted) {
    expect_identical(count_known(form), sum(form[, 50] != 0))
    expect_identical(
      count_known(Matrix::Matrix(form, sparse = TRUE)), count_known(form)
    )
  }
  blocks <- ld * ((row(ld) > 60) == (col(ld) > 60))
  for (form in list(round(ld, 2), blocks)) {
    expect_identical(count_known(form), 100L)
  }
})

test_that("a scan's covariates make no false signal with its raw genotypes", {
  set.seed(1)
  ancestry <- rep(0:1, each = 2500)
  shifts <- c(0.4, 0.5, 0.3, 0, 0, 0)
  counts <- sapply(shifts, \(x) stats::rbinom(5000, 2, 0.2 + x * ancestry))
  colnames(counts) <- paste0("v", 1:6)
  y <- 0.6 * counts[, 1] + ancestry + stats::rnorm(5000)
  scan <- suppress_output(compare_deviance(
    y ~ ancestry, data.frame(y, ancestry),
    genotypes = counts, family = "gaussian", draws = 0
  ))
  for (ld in list(counts, stats::resid(stats::lm(counts ~ ancestry)))) {
    expect_identical(summary(finemap_quietly(scan, ld = ld))$members, "v1")
  }
})
