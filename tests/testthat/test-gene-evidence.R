test_that("small genes agree with full enumeration", {
  withr::local_seed(1L)
  for (effects in list(c(0, 0, 0), c(2, 2, 0), c(2.5, -2, 1))) {
    g <- make_disjoint_variants(c(3L, 12L, 30L), 3000L)
    g[which(g[, 3L] == 1)[1:4], 3L] <- 2
    samples <- simulate_gene_samples(g, effects)
    actual <- test_genes(samples, g, formula = y ~ 1)
    expected <- enumerate_gene(samples$y, g)
    expect_lt(abs(actual$log_bf - expected$log_bf), 0.02)
    expect_lt(max(abs(tidy(actual)$pip_if_associated - expected$pip)), 0.01)
  }
})

test_that("correlated causal variants agree with full enumeration", {
  withr::local_seed(18L)
  carrier_lists <- list(
    identical = list(1:30, 1:30, 31:40), nested = list(1:60, 1:25, 61:63),
    partial = list(1:40, 30:60, 58:66), one_sample = list(1:40, 40L, 41:45)
  )
  for (carriers in carrier_lists) {
    g <- make_carrier_matrix(carriers, 3000L)
    for (effects in list(c(3, 3, 0), c(3.5, -3, 1), c(0, 0, 0))) {
      samples <- simulate_gene_samples(g, effects, intercept = -3)
      actual <- test_genes(samples, g, formula = y ~ 1)
      expected <- enumerate_gene(samples$y, g)
      expect_lt(abs(actual$log_bf - expected$log_bf), 0.5)
      expect_lt(max(abs(tidy(actual)$pip_if_associated - expected$pip)), 0.1)
    }
  }
})

test_that("a haplotype of many variants counts its carriers once", {
  withr::local_seed(19L)
  g <- make_carrier_matrix(rep(list(1:40), 100L), 3000L)
  samples <- simulate_gene_samples(g[, 1L, drop = FALSE], 2)
  genes <- test_genes(samples, g)
  single <- test_genes(samples, g[, 1L, drop = FALSE])
  expect_lt(abs(genes$log_bf - single$log_bf), 0.1)
  expect_lt(diff(range(tidy(genes)$pip)), 1e-10)
  expect_equal(
    log(tidy(genes, "masks")$p_variance), log(tidy(single, "masks")$p_variance),
    tolerance = 0.05
  )
})

test_that("a commoner null variant gets no high PIP from ultra-rare ones", {
  withr::local_seed(20L)
  g <- make_disjoint_variants(c(rep(1:3, 20L), 12L, 15L), 4000L)
  samples <- simulate_gene_samples(g, c(rep(2, 60L), 0, 0), intercept = 0)
  # Each null variant has an excess of cases with a p-value near 0.05.
  samples$y[g[, 61L] == 1] <- rep(1:0, c(9L, 3L))
  samples$y[g[, 62L] == 1] <- rep(1:0, c(11L, 4L))
  genes <- test_genes(samples, g)
  expect_gt(genes$prob, 0.99)
  expect_lt(max(tidy(genes)$pip[61:62]), 0.9)
})

test_that("condition adds variants to the baseline", {
  withr::local_seed(21L)
  g <- make_carrier_matrix(list(1:600, 1:30, 31:60, 2001:2020), 3000L)
  samples <- simulate_gene_samples(g, c(2.5, 0, 0, 0), intercept = -2)
  g[2991:3000, "v1"] <- NA
  sets <- list(gene = c("v2", "v3", "v4"))
  expect_gt(test_genes(samples, g, sets)$log_bf, 10)
  expect_message(
    actual <- test_genes(samples, g, sets, condition = "v1"), "10 samples"
  )
  expected <- suppressMessages(test_genes(
    cbind(samples, lead = g[, "v1"]), g, sets, formula = y ~ age + lead
  ))
  expect_equal(actual$log_bf, expected$log_bf)
  expect_equal(tidy(actual, "masks"), tidy(expected, "masks"))
  expect_lt(actual$log_bf, 1)
  expect_output(print(actual), "also holds v1")
  expect_error(
    test_genes(samples, g, sets, condition = "v9"), "condition",
    class = "locusbayes_error"
  )
})

test_that("conditioning on a gene's causal variant removes its evidence", {
  withr::local_seed(22L)
  g <- make_carrier_matrix(list(1:150, 1:20, 201:230, 301:305), 3000L)
  samples <- simulate_gene_samples(g, c(3, 0, 0, 0), intercept = -2)
  genes <- test_genes(samples, g, condition = "v1")
  expect_lt(genes$log_bf, 1)
  masks <- tidy(genes, type = "masks")
  expect_gt(min(masks$p_burden, masks$p_variance), 0.01)
})

test_that("a covariate that nearly equals a variant creates no evidence", {
  withr::local_seed(23L)
  for (count in c(150L, 1500L)) {
    g <- make_carrier_matrix(list(seq_len(count), 1:20, 2001:2030), 20000L)
    samples <- simulate_gene_samples(g, c(3, 0, 0), intercept = -3)
    samples$batch <- replace(g[, 1L], count + (-2:2), c(0, 0, 0, 1, 1))
    genes <- test_genes(samples, g, formula = y ~ age + batch)
    expect_lt(genes$log_bf, max(tidy(genes)$log_bf) + 1)
  }
})

test_that("a burden that shifts the baseline agrees with importance sampling", {
  withr::local_seed(2L)
  g <- make_disjoint_variants(rep(25L, 8L), 1500L)
  samples <- simulate_gene_samples(g, rep(2.3, 8L), intercept = -3)
  actual <- test_genes(samples, g)
  expect_gt(actual$case_carriers / sum(samples$y), 0.4)
  sampled <- estimate_gene_log_bf(
    samples$y, cbind(1, samples$age), g, draws = 300L
  )
  expect_lt(abs(actual$log_bf - sampled[["log_bf"]]), 0.2)
})

test_that("a variant's evidence and effect agree with glm() and lm()", {
  withr::local_seed(3L)
  g <- make_disjoint_variants(300L, 4000L)
  samples <- simulate_gene_samples(g, 2.5, intercept = -3)
  samples$level <- 10 * samples$level
  fits <- list(
    binomial = glm(y ~ age + g, binomial, samples),
    gaussian = glm(level ~ age + g, gaussian, samples)
  )
  for (family in names(fits)) {
    fit <- coef(summary(fits[[family]]))["g", ]
    formula <- update(formula(fits[[family]]), ~ age)
    actual <- tidy(test_genes(samples, g, formula = formula, family = family))
    expect_equal(actual$effect_mean, fit[[1L]], tolerance = 0.02)
    expect_equal(actual$effect_sd, fit[[2L]], tolerance = 0.25)
  }
  samples <- simulate_gene_samples(g, 0.15)
  actual <- test_genes(samples, g, formula = level ~ age, family = "gaussian",
                normalise = FALSE)
  fit <- coef(summary(lm(level ~ age + g, samples)))["g", ]
  expect_equal(tidy(actual)$p_value, fit[[4L]], tolerance = 0.05)
  variances <- (c(0.4, 0.8, 1.6) * sigma(lm(level ~ age, samples)))^2
  expect_lt(
    abs(tidy(actual)$log_bf - log_abf(fit[[1L]], fit[[2L]], variances)), 0.05
  )
})

test_that("a variant has the Bayes factor of a scan under the same prior", {
  withr::local_seed(17L)
  for (sample_count in c(600L, 5000L)) {
    g <- make_disjoint_variants(c(1L, 4L, 15L, 55L), sample_count)
    samples <- simulate_gene_samples(g, c(0, 2, -1, 1.5))
    g[sample(sample_count, 30L), 3:4] <- NA
    residual_sd <- sigma(lm(level ~ age, samples))
    analyses <- list(
      binomial = list(formula = y ~ age, unit = 1),
      gaussian = list(
        formula = level ~ age, unit = residual_sd / sd(samples$level) / 2
      )
    )
    for (family in names(analyses)) {
      analysis <- analyses[[family]]
      actual <- tidy(test_genes(
        samples, g,
        formula = analysis$formula, family = family, normalise = FALSE
      ))
      expected <- suppressMessages(compare_deviance(
        analysis$formula, samples,
        genotypes = g, family = family, draws = 0, normalise = FALSE,
        prior_var = (c(0.8, 1.6, 3.2) * analysis$unit)^2
      ))
      # Under 2,000 samples, only genes use the fixed-curvature expansion.
      tolerance <- if (sample_count < 2000L) 0.005 else 1e-8
      expect_lt(max(abs(actual$log_bf - expected$log_bf)), tolerance)
      expect_equal(actual$p_value, expected$p_value)
    }
  }
})

test_that("each architecture is identified", {
  withr::local_seed(4L)
  g <- make_disjoint_variants(rep(40L, 12L), 5000L)
  effects <- list(
    shared = rep(1.1, 12L), independent = rep(c(2, -2), 6L),
    single = c(3, numeric(11L))
  )
  for (name in names(effects)) {
    genes <- test_genes(
      simulate_gene_samples(g, effects[[name]], intercept = 0), g
    )
    expect_identical(genes$architecture, name)
    expect_gt(genes$prob, 0.99)
    expect_lt(genes$p_value, 1e-5)
    expect_true(all(effects[[name]][tidy(genes)$pip > 0.9] != 0))
  }
})

test_that("identical variants tie, and a null variant in LD has a low PIP", {
  withr::local_seed(5L)
  g <- make_disjoint_variants(c(150L, 10L, 10L, 30L), 5000L)
  samples <- simulate_gene_samples(g, c(3, 0, 0, 0))
  linked <- replace(numeric(5000L), which(g[, 1L] == 1)[1:20], 1)
  pip <- tidy(test_genes(samples, cbind(g, linked)))$pip
  expect_gt(pip[[1L]], 0.95)
  expect_lt(pip[[5L]], 0.5)
  pip <- tidy(test_genes(samples, cbind(g, copy = g[, 1L])))$pip
  expect_identical(pip[[1L]], pip[[5L]])
  expect_lt(pip[[1L]], 0.9)
})

test_that("null genes are calibrated, with correlated variants too", {
  withr::local_seed(6L)
  g <- make_carrier_matrix(
    lapply(sample(12L, 600L, TRUE), sample, x = 1000L), 1000L
  )
  g <- g[, rep(1:600, each = 2L)]
  g[, c(FALSE, TRUE)] <- g[, c(FALSE, TRUE)] * (runif(6e5) < 0.8)
  colnames(g) <- paste0("v", 1:1200)
  genes <- do.call(rbind, replicate(15L, simplify = FALSE, {
    test_genes(
      simulate_gene_samples(g, intercept = -2.5), g,
      make_consecutive_sets(g, 8L)
    )
  }))
  expect_equal(mean(exp(genes$log_bf)), 1, tolerance = 0.15)
  expect_lt(mean(genes$p_value < 0.01), 0.02)
  expect_gt(mean(genes$p_value < 0.05), 0.015)
})

test_that("missing calls in cases create no protective association", {
  withr::local_seed(7L)
  g <- make_disjoint_variants(rep(60L, 20L), 4000L)
  samples <- simulate_gene_samples(g)
  g[samples$y == 1 & runif(length(g)) < 0.6] <- NA
  genes <- test_genes(samples, g)
  expect_lt(genes$log_bf, 2)
  expect_gt(genes$p_value, 0.005)
  masks <- tidy(genes, type = "masks")
  expect_gt(min(masks$p_burden, masks$p_variance), 0.005)
  expect_lt(abs(masks$beta / masks$se), 3)
  expect_lt(abs(masks$beta), 0.35)
  scan <- suppressMessages(
    compare_deviance(y ~ age, samples, genotypes = g, draws = 0)
  )
  expect_equal(tidy(genes)$p_value, scan$p_value, tolerance = 1e-3)
  expect_identical(tidy(genes)$n_missing, as.integer(colSums(is.na(g))))
  expect_gt(test_genes(samples, replace(g, is.na(g), 0))$log_bf, 10)
})

test_that("null genes are calibrated for non-normal quantitative traits", {
  withr::local_seed(24L)
  g <- make_sparse_variants(rep(c(1L, 2L, 3L, 8L), 2000L), 3000L)
  age <- rnorm(3000L)
  traits <- list(
    zero_inflated = rbinom(3000L, 1L, 0.1) * rexp(3000L),
    tied = rpois(3000L, 0.3), unequal = rnorm(3000L, sd = exp(age / 2))
  )
  for (y in traits) {
    genes <- test_genes(
      data.frame(age, y), g, make_consecutive_sets(g, 8L), family = "gaussian"
    )
    masks <- tidy(genes, type = "masks")
    for (p in list(genes$p_value, masks$p_burden, masks$p_variance)) {
      expect_lt(mean(p < 0.01), 0.022)
      expect_gt(mean(p < 0.2), 0.05)
    }
    expect_lt(mean(exp(genes$log_bf)), 1.5)
  }
})

test_that("an outlier creates no association, in any units", {
  withr::local_seed(8L)
  g <- make_disjoint_variants(c(1L, 5L, 20L), 2000L)
  samples <- simulate_gene_samples(g)
  samples$level[g[, 1L] == 1] <- 40
  genes <- test_genes(samples, g, formula = level ~ age, family = "gaussian")
  expect_lt(genes$log_bf, 4)
  expect_identical(genes$case_carriers, NA_integer_)
  scaled <- test_genes(
    samples, g, formula = I(level * 1e-6) ~ age, family = gaussian
  )
  expect_equal(scaled$log_bf, genes$log_bf)
  expect_equal(tidy(scaled)$effect_mean * 1e6, tidy(genes)$effect_mean)
})

test_that("results are invariant to alleles, order, labels and threads", {
  withr::local_seed(9L)
  g <- make_carrier_matrix(
    lapply(sample(40L, 30L, TRUE), sample, x = 800L), 800L
  )
  samples <- simulate_gene_samples(g, rep(c(1.5, 0, 0), 10L))
  genes <- test_genes(samples, g, threads = 1L)
  expect_identical(test_genes(samples, g, threads = 2L), genes)
  rows <- sample(800L)
  others <- list(
    test_genes(samples, 2 - g), test_genes(samples[rows, ], g[rows, 30:1]),
    test_genes(transform(samples, y = 1 - y), g),
    test_genes(samples, g + (g == 0) * 0.001)
  )
  for (other in others) {
    expect_equal(other$log_bf, genes$log_bf, tolerance = 1e-6)
    expect_equal(sort(tidy(other)$pip), sort(tidy(genes)$pip), tolerance = 1e-6)
  }
})

test_that("codings and fractional dosages rescale the tested column", {
  withr::local_seed(10L)
  g <- cbind(a = rbinom(3000L, 2L, 0.1), b = rbinom(3000L, 2L, 0.12))
  samples <- simulate_gene_samples(g == 2, c(2, 2))
  coded <- list(dominant = (g > 0) + 0, recessive = (g == 2) + 0)
  for (coding in names(coded)) {
    expect_identical(
      test_genes(samples, g, coding = coding, maf = 0.5)$log_bf,
      test_genes(samples, coded[[coding]], maf = 0.5)$log_bf
    )
  }
  half <- tidy(test_genes(samples, g / 2, maf = 0.5))
  whole <- tidy(test_genes(samples, g, maf = 0.5))
  expect_equal(half$effect_mean, 2 * whole$effect_mean, tolerance = 0.1)
})

test_that("masks and cut-offs are averaged", {
  withr::local_seed(11L)
  g <- make_disjoint_variants(c(10L, 12L, 14L, 10L, 80L, 90L), 3000L)
  samples <- simulate_gene_samples(g, c(3, 3, 3, 0, 0, 0))
  sets <- data.frame(
    set = "gene", variant = colnames(g),
    category = rep(c("lof", "missense"), each = 3L)
  )
  masks <- list(both = c("lof", "missense"), lof = "lof")
  genes <- test_genes(samples, g, sets, masks = masks, maf = c(0.05, 0.01))
  by_subset <- sapply(
    list(1:3, 1:4, 1:6), function(j) test_genes(samples, g[, j])$log_bf
  )
  expect_equal(genes$log_bf, log(mean(exp(by_subset))))
  expect_identical(list(genes$mask, genes$max_maf), list("lof", 0.01))
  only <- test_genes(samples, g, sets, masks = masks["lof"])
  expect_identical(c(only$n_variants, only$n_listed), c(3L, 6L))
})

test_that("frequencies come from the analysed samples, or are external", {
  withr::local_seed(12L)
  g <- make_carrier_matrix(list(c(1:5, 501:800), 6:15), 1000L)
  samples <- simulate_gene_samples(g)
  expect_identical(tidy(test_genes(samples, g))$variant, "v2")
  samples$y[501:1000] <- NA
  expect_message(genes <- test_genes(samples, g), "500 samples")
  expect_identical(tidy(genes)$maf, c(0.005, 0.01))
  external <- suppressMessages(
    test_genes(samples, g, frequencies = c(v1 = 0.001, v2 = 0.2))
  )
  expect_identical(tidy(external)$variant, "v1")
})

test_that("an untestable gene has a status, and the scan continues", {
  withr::local_seed(13L)
  g <- cbind(
    make_disjoint_variants(c(20L, 20L, 20L), 1000L),
    none = 0, blank = NA, common = rep(0:1, 500L)
  )
  samples <- cbind(
    simulate_gene_samples(g[, 1:3]), batch = g[, 1L], site = g[, 3L]
  )
  samples$y[samples$site == 1] <- 0
  sets <- list(a = "v1", b = c("v2", "blank"), c = c("none", "common"),
               d = "elsewhere", e = "v3", f = c("v1", "v2", "v3"))
  expect_warning(
    genes <- suppressMessages(
      test_genes(samples, g, sets, formula = y ~ age + batch + site)
    ),
    "2 collinear"
  )
  expect_identical(
    genes$status,
    c("collinear", "ok", "no_variants", "absent", "collinear", "ok")
  )
  expect_identical(is.na(genes$fdr), genes$status != "ok")
  expect_lt(max(abs(genes$log_bf), na.rm = TRUE), 2)
})

test_that("a very large Bayes factor stays finite", {
  withr::local_seed(14L)
  g <- make_disjoint_variants(c(900L, 900L, 5L), 20000L)
  genes <- test_genes(simulate_gene_samples(g, c(6, 5, 0), intercept = -4), g)
  expect_gt(genes$log_bf, 2000)
  expect_gt(genes$p_value, 0)
  expect_equal(tidy(genes)$pip[1:2], c(1, 1))
})

test_that("files, matrices, checkpoints and plans give the same genes", {
  directory <- system.file("extdata", package = "locusbayes")
  samples <- read.csv(file.path(directory, "people.csv"))
  exome <- read_genotypes(file.path(directory, "exome.bed"))
  variants <- colnames(as.matrix(exome))
  sets <- lapply(rlang::set_names(1:40), function(i) variants[i + 0:11])
  scan_sets <- function(g, ...) test_genes(samples, g, sets, id = "IID", ...)
  genes <- scan_sets(exome)
  expect_identical(scan_sets(as.matrix(exome))$log_bf, genes$log_bf)
  checkpoint <- withr::local_tempdir()
  for (run in 1:2) {
    expect_identical(
      suppressMessages(scan_sets(exome, checkpoint = checkpoint)), genes
    )
  }
  skip_if_not_installed("future")
  skip_if_not(future::supportsMulticore())
  old_plan <- future::plan(future::multicore, workers = 2L)
  withr::defer(future::plan(old_plan))
  expect_identical(scan_sets(exome), genes)
})

test_that("bad arguments are refused", {
  withr::local_seed(15L)
  g <- make_disjoint_variants(10L, 300L)
  samples <- simulate_gene_samples(g)
  expect_refused <- function(code, text) {
    expect_error(code, text, class = "locusbayes_error")
  }
  expect_refused(test_genes(samples, g, maf = c(0.01, NA)), "maf")
  expect_refused(test_genes(samples, g, maf = 5), "maf")
  expect_refused(test_genes(samples, g, prior_prob = 1), "prior_prob")
  expect_refused(test_genes(samples, g, family = "poisson"), "family")
  expect_refused(test_genes(samples, g * 9), "9")
  expect_refused(test_genes(transform(samples, age = y), g), "perfectly")
  expect_refused(
    test_genes(transform(samples, level = 2 * age), g, formula = level ~ age,
          family = "gaussian"),
    "perfectly|exactly"
  )
})

test_that("a chunk may contain only absent genes", {
  directory <- system.file("extdata", package = "locusbayes")
  samples <- read.csv(file.path(directory, "people.csv"))
  exome <- read_genotypes(file.path(directory, "exome.bed"))
  sets <- data.frame(set = 1:21, variant = c(letters[1:20], "gene2_v1"))
  for (g in list(exome, as.matrix(exome))) {
    genes <- suppressMessages(
      test_genes(
        samples, g, sets, id = "IID", checkpoint = withr::local_tempdir()
      )
    )
    expect_identical(genes$status, rep(c("absent", "ok"), c(20L, 1L)))
  }
})

test_that("males on X have one allele, and count as homozygotes", {
  withr::local_seed(16L)
  g <- cbind(v1 = rep(c(2, 0, 1, 0), c(6L, 194L, 6L, 194L)))
  samples <- cbind(simulate_gene_samples(g, 1), IID = paste0("p", 1:400))
  calls <- c(g[1:200] / 2, c("0/0", "0/1")[g[201:400] + 1])
  file <- withr::local_tempfile(fileext = ".vcf", lines = c(
    "##fileformat=VCFv4.2",
    paste(c("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT",
            samples$IID), collapse = "\t"),
    paste(c("X\t50000000\tv1\tA\tG\t.\t.\t.\tGT", calls), collapse = "\t")
  ))
  genes <- test_genes(samples, read_genotypes(file), id = "IID")
  expect_equal(tidy(genes)$maf, 12 / 600)
  expect_equal(genes$log_bf, test_genes(samples, g)$log_bf)
})

test_that("the example data of SKAT and REGENIE are tested", {
  stem <- get_public_file("genotypes", "skat", "SKATBinary.example")
  samples <- read.table(paste0(stem, ".fam"))
  genes <- gene_evidence(
    V6 ~ 1, samples, read_genotypes(paste0(stem, ".bed")),
    paste0(stem, ".SetID"), c("V1", "V2")
  )
  expect_identical(genes$status, rep("ok", 30L))
  path <- function(name) get_public_file("genotypes", "regenie", name)
  genes <- suppressMessages(gene_evidence(
    Y1 ~ 1, read.table(path("phenotype_bin.txt"), header = TRUE),
    read_genotypes(path("example_3chr.bed")), path("example_3chr.setlist"),
    "IID", path("example_3chr.annotations"), path("example_3chr.masks"), maf = 1
  ))
  expect_identical(genes$n_variants, c(40L, 30L, 0L))
})
