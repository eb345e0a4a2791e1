# SKAT's p-value for a quantitative trait, from the eigenvalues of the weighted
# scores' covariance and Imhof's (1961) integral.
compute_skat_p_value <- function(fit, g) {
  g <- sweep(g, 2L, dbeta(colMeans(g) / 2, 1, 25), `*`)
  eigenvalues <- svd(qr.resid(fit$qr, g), 0L, 0L)$d^2
  q <- sum(crossprod(g, resid(fit) / sigma(fit))^2) / eigenvalues[[1L]]
  eigenvalues <- eigenvalues / eigenvalues[[1L]]
  u <- seq(0.005, 100, 0.01)
  products <- outer(u, eigenvalues)
  0.5 + 0.01 / pi * sum(
    sin((rowSums(atan(products)) - q * u) / 2) / u /
      exp(rowSums(log1p(products^2)) / 4)
  )
}

test_that("every mask and cut-off has a row, whose burden agrees with glm()", {
  withr::local_seed(1L)
  g <- make_carrier_matrix(list(1:30, 21:60, 101:220, 301:450), 4000L)
  samples <- simulate_gene_samples(g, c(1, 1, 0.3, 0))
  sets <- data.frame(
    set = "gene", variant = colnames(g),
    category = c("lof", "lof", "lof", "missense")
  )
  masks <- list(lof = "lof", missense = "missense", all = c("lof", "missense"))
  members <- list(1:2, 1:3, integer(), 4L, 1:2, 1:4)
  for (family in c("binomial", "gaussian")) {
    formula <- if (family == "binomial") y ~ age else level ~ age
    test_masks <- function(...) {
      test_genes(samples, ..., formula = formula, family = family,
                 normalise = FALSE)
    }
    rows <- tidy(
      test_masks(g, sets, masks = masks, maf = c(0.05, 0.01)), type = "masks"
    )
    expect_identical(rows$mask, rep(names(masks), each = 2L))
    expect_identical(rows$max_maf, rep(c(0.01, 0.05), 3L))
    expect_identical(rows$n_variants, lengths(members))
    expect_true(all(is.na(rows[3L, c("log_bf", "p_burden", "p_variance")])))
    for (row in which(lengths(members) > 0L)) {
      columns <- g[, members[[row]], drop = FALSE]
      samples$burden <- rowSums(columns)
      fit <- glm(update(formula, ~ . + burden), family, samples)
      expected <- coef(summary(fit))["burden", ]
      test <- anova(fit, test = if (family == "binomial") "Rao" else "F")
      expect_identical(rows$carriers[[row]], sum(samples$burden > 0))
      expect_lt(abs(rows$beta[[row]] - expected[[1L]]), 0.002)
      expect_equal(rows$se[[row]], expected[[2L]], tolerance = 0.06)
      expect_equal(
        log(rows$p_burden[[row]]), log(test["burden", ncol(test)]),
        tolerance = 0.1
      )
      expect_equal(rows$log_bf[[row]], test_masks(columns)$log_bf)
    }
  }
})

test_that("the variance-component p-value agrees with its exact distribution", {
  withr::local_seed(2L)
  rare <- as.matrix(make_sparse_variants(sample(60L, 20L, TRUE), 1500L))
  latent <- rnorm(1500L)
  correlated <- sapply(1:15, function(j) 0 + (latent + rnorm(1500L) > 1.8))
  designs <- list(rare, cbind(rare, rare[, 1:5]), correlated)
  for (g in designs) {
    colnames(g) <- paste0("v", seq_len(ncol(g)))
    p <- replicate(12L, {
      samples <- simulate_gene_samples(g, rnorm(ncol(g), sd = 0.16))
      genes <- test_genes(
        samples, g,
        formula = level ~ age, family = "gaussian", normalise = FALSE, maf = 0.5
      )
      c(tidy(genes, type = "masks")$p_variance,
        compute_skat_p_value(lm(level ~ age, samples), g))
    })
    # The quadrature's absolute error is near 1e-6.
    p <- p[, p[2L, ] > 1e-4]
    expect_lt(min(p[2L, ]), 0.05)
    expect_lt(max(abs(log(p[1L, ] / p[2L, ]))), log(1.5))
  }
})

test_that("both p-values are calibrated when cases are few", {
  withr::local_seed(3L)
  g <- make_sparse_variants(sample(40L, 6000L, TRUE, (1:40)^-1.7), 3000L)
  rows <- do.call(rbind, replicate(10L, simplify = FALSE, {
    samples <- data.frame(age = rnorm(3000L), y = rbinom(3000L, 1L, 0.03))
    tidy(test_genes(samples, g, make_consecutive_sets(g, 15L)), type = "masks")
  }))
  for (p in rows[c("p_burden", "p_variance")]) {
    expect_lt(mean(p < 0.01), 0.016)
    expect_gt(mean(p < 0.05), 0.02)
  }
})

test_that("masks follow subsetting, and an older result asks for a new run", {
  withr::local_seed(4L)
  g <- make_disjoint_variants(rep(c(1L, 20L), 3L), 1000L)
  genes <- test_genes(
    simulate_gene_samples(g), g, make_consecutive_sets(g, 2L),
    maf = c(0.05, 0.001)
  )
  rows <- tidy(genes, type = "masks")
  expect_identical(tidy(genes[c(3L, 1L), ], "masks"), rows[c(5:6, 1:2), ])
  expect_identical(tidy(genes[0L, ], "masks"), rows[0L, ])
  expect_equal(
    glance(genes)$lambda_gc,
    qchisq(median(genes$p_value), 1, lower.tail = FALSE) / 0.4549364,
    tolerance = 1e-6
  )
  stored <- readRDS(test_path("fixtures", "format-2.rds"))$genes
  expect_gt(nrow(tidy(stored)), 0L)
  expect_error(tidy(stored, "masks"), "again", class = "locusbayes_error")
})
