posteriors <- function(result) unname(as.matrix(result[paste0("h", 0:4)]))

coloc_reference <- function(one, two, ...) {
  as_study <- function(data) {
    with(data, list(snp = variant, beta = beta, varbeta = se^2, type = "cc"))
  }
  suppress_output(coloc::coloc.abf(as_study(one), as_study(two), ...))
}

test_that("colocalise() equals coloc on its example data", {
  one <- as_coloc_study("D1")
  for (name in c("D2", "D3", "D4")) {
    two <- as_coloc_study(name)[sample(30:500), ]
    for (p12 in c(1e-5, 1e-8)) {
      expected <- coloc_reference(one[1:450, ], two, p1 = 1e-5, p12 = p12)
      result <- colocalise_quietly(
        finemap(one[1:450, ], 0.04), finemap(two, 0.04), p1 = 1e-5, p12 = p12
      )
      expect_identical(result$n_variants, 421L)
      expect_near(c(posteriors(result)), expected$summary[-1], 1e-12)
      expect_near(result$lead_pip, max(expected$results$SNP.PP.H4), 1e-12)
    }
  }
})

test_that("priors that sum past 1 are lowered as coloc lowers them", {
  one <- as_coloc_study("D1")
  two <- as_coloc_study("D2")[61:140, ]
  expect_warning(
    result <- colocalise_quietly(
      finemap(one, 0.04), finemap(two, 0.04), 0.01, 0.01
    ),
    "`p1` would sum"
  )
  expected <- coloc_reference(one, two, p1 = 0.01, p2 = 0.01)$summary[-1]
  expect_near(c(posteriors(result)), expected, 1e-12)
})

test_that("many loci equal a sum over every configuration, in any order", {
  set.seed(1)
  one <- simulate_loci(sample(12, 40, replace = TRUE), z = 4)
  two <- transform(one, beta = se * stats::rnorm(se, 0, 2.5))
  fit1 <- finemap(one)
  fit2 <- finemap(two)
  expected <- t(vapply(1:40, function(locus) {
    a <- exp(fit1$log_bf[one$locus == locus])
    b <- exp(fit2$log_bf[one$locus == locus])
    both <- outer(a, b)
    proportions(c(
      1, 1e-4 * sum(a), 1e-4 * sum(b), 1e-8 * sum(both[row(both) != col(both)]),
      1e-5 * sum(diag(both))
    ))
  }, double(5)))
  result <- colocalise_quietly(fit1, fit2)
  expect_identical(result$locus, 1:40)
  expect_near(posteriors(result), expected, 1e-12)
  expect_equal(colocalise_quietly(finemap(shuffle(one)), shuffle(fit2)), result)
  swapped <- posteriors(colocalise_quietly(fit2, fit1))
  expect_near(swapped[, c(1, 3, 2, 4, 5)], expected, 1e-12)
})

test_that("overwhelming signals keep their digits", {
  fit <- function(log_bf) finemap(data.frame(variant = 1:2, log_bf = log_bf))
  shared <- colocalise_quietly(fit(c(2000, 1950)), fit(c(900, 850)))
  expect_equal(log(shared$h3), log(2e-3) - 50)
  expect_equal(colocalise_quietly(fit(c(2000, 0)), fit(c(-Inf, 2000)))$h3, 1)
})

test_that("only whole fits are accepted", {
  fit <- finemap(make_four_variants())
  expect_input_error(
    colocalise_quietly(make_four_variants(), fit), "fit1.*finemap"
  )
  expect_input_error(colocalise_quietly(fit, fit[1:3, ]), "removed")
  expect_input_error(colocalise_quietly(fit, fit, p12 = 0), "p12")
  data <- make_four_variants()
  data$beta[2] <- NA
  expect_identical(
    colocalise_quietly(fit, suppress_output(finemap(data)))$n_variants, 3L
  )
})

test_that("a tie for the shared variant does not depend on row order", {
  fit <- finemap(data.frame(variant = c("b", "a", "c"), log_bf = c(9, 9, 1)))
  expect_identical(colocalise_quietly(fit, fit)$lead, "a")
  expect_identical(colocalise_quietly(fit[3:1, ], fit)$lead, "a")
})

copies <- function(...) merge(data.frame(...), make_four_variants())

test_that("one locus is paired with every gene", {
  genes <- finemap(copies(gene = c("y", "x")), by = "gene")
  result <- colocalise_quietly(finemap(make_four_variants()), genes)
  expect_identical(result$gene, c("x", "y"))
  expect_identical(result$n_variants, c(4L, 4L))
})

test_that("loci that were labelled separately are paired by their variants", {
  one <- finemap(cbind(make_four_variants(), locus = c(1, 1, 2, 3)))
  two <- finemap(cbind(make_four_variants(), locus = c(2, 2, 1, 1))[1:3, ])
  messages <- capture_messages(result <- colocalise(one, two))
  expect_match(messages, "1 signal of `fit1` and 0", all = FALSE)
  expect_identical(result$locus, c(1, 2))
  expect_identical(result$locus_2, c(2, 1))
  expect_identical(result$n_variants, c(2L, 1L))
})

test_that("loci that reuse variant names are paired by label", {
  one <- finemap(copies(locus = 1:3))
  two <- finemap(copies(locus = c("3", "2", "1")))
  expect_identical(colocalise_quietly(one, two)$locus, 1:3)
})

test_that("other shared columns must agree, unless they never do", {
  by_gene <- function(genes) finemap(copies(gene = genes), by = "gene")
  same <- colocalise_quietly(by_gene(c("x", "y")), by_gene(c("y", "x")))
  expect_identical(same$gene, c("x", "y"))
  crossed <- colocalise_quietly(by_gene(c("x", "y")), by_gene(c("p", "q")))
  expect_identical(
    paste0(crossed$gene, crossed$gene_2), c("xp", "xq", "yp", "yq")
  )
})

test_that("no shared variant is an error, and no loci an empty result", {
  fit <- finemap(make_four_variants())
  other <- finemap(transform(make_four_variants(), variant = 1:4))
  expect_input_error(colocalise_quietly(fit, other), "No pair.*matched by ID")
  empty <- finemap(copies(locus = 1)[0, ])
  expect_identical(suppress_output(colocalise_quietly(fit, empty))$h4, double())
})

test_that("unusable rows match nothing when loci are paired by label", {
  data <- copies(locus = 1:2)
  data$se[data$variant == "B" & data$locus == 2] <- NA
  fit <- suppress_output(finemap(data))
  result <- colocalise_quietly(fit, fit)
  expect_identical(result$n_variants, c(4L, 3L))
  without <- finemap(make_four_variants()[-2, ])
  expect_equal(result$h4[[2]], colocalise_quietly(without, without)$h4)
})

test_that("a signal that is mostly unmatched gives no probabilities", {
  one <- finemap(simulate_chain_study())
  for (rows in list(-(49:51), 1:30)) {
    result <- colocalise_quietly(one, finemap(simulate_chain_study()[rows, ]))
    expect_true(all(is.na(c(posteriors(result), result$lead_pip))))
    expect_match(result$flags, "^poor_overlap")
  }
  # A flat trait has nothing to lose by being measured more widely.
  result <- colocalise_quietly(
    finemap(simulate_chain_study()[40:60, ]),
    finemap(simulate_chain_study(z = 0))
  )
  expect_gt(result$h1, 0.9)
  expect_identical(result$flags, "weak_signal_2")
})

test_that("another build needs rsIDs, and is named as the cause", {
  one <- transform(simulate_chain_study(), variant = ".")
  sensitivity <- function(data, by) finemap(transform(data, pos = pos + by))
  result <- colocalise_quietly(finemap(one), sensitivity(one, 9500))
  expect_identical(result$h0, NA_real_)
  expect_match(result$flags, "other_build")
  expect_input_error(
    colocalise_quietly(finemap(one), sensitivity(one, 200)), "builds"
  )
  one$variant <- paste0("rs", 1:100)
  for (by in c(500, 9500, 1e5)) {
    expect_equal(
      colocalise_quietly(finemap(one), sensitivity(one, by))$h4,
      colocalise_quietly(finemap(one), finemap(one))$h4
    )
  }
})

test_that("direction follows the alleles, on either strand and in IDs", {
  one <- finemap(simulate_chain_study())
  direction <- function(two) colocalise_quietly(one, finemap(two))$direction
  two <- simulate_chain_study()
  expect_identical(direction(two), 1L)
  expect_identical(direction(transform(two, beta = -beta)), -1L)
  two[4:5] <- two[5:4]
  expect_identical(direction(two), -1L)
  ids <- with(two, paste("chr1", pos, other_allele, effect_allele, sep = "_"))
  expect_identical(direction(cbind(variant = ids, two[6:7])), -1L)
  expect_identical(direction(two[-(4:5)]), NA_integer_)
  turn <- function(alleles) lapply(alleles, chartr, old = "ACGT", new = "TGCA")
  two[4:5] <- turn(two[4:5])
  expect_identical(direction(two), -1L)
  # The lead is A/T, and half of the study is now on each strand.
  two[1:40, 4:5] <- turn(two[1:40, 4:5])
  expect_identical(direction(two), NA_integer_)
})

test_that("an ID that means two variants is not matched, with a warning", {
  x <- data.frame(
    variant = c("a", "a", "b"), pos = 5, effect_allele = "A",
    other_allele = c("G", "T", "C"), log_bf = 1
  )
  y <- data.frame(variant = c("a", "b"), log_bf = 1)
  expect_warning(
    result <- colocalise_quietly(finemap(x), finemap(y)), "told apart"
  )
  expect_identical(result$n_variants, 1L)
})

test_that("a gene that shares the second signal is found", {
  fit <- function(...) {
    suppress_output(finemap(simulate_chain_study(...), ld = chain_ld))
  }
  # The second signal's own effect is negative, and its marginal one is not.
  result <- colocalise_quietly(fit(c(50, 52), c(30, -15)), fit(52, 9))
  expect_identical(result$signal, 1:2)
  expect_identical(result$signal_2, c(1L, 1L))
  expect_gt(min(result$h3[[1]], result$h4[[2]]), 0.99)
  expect_identical(result$direction[[2]], -1L)
  expect_identical(credible_set(result[2, ])$variant, "v52")
})

test_that("pairs of signals equal coloc.susie()", {
  skip_if_not_installed("susieR")
  set.seed(1)
  studies <- list(
    simulate_chain_study(c(30, 60), c(7, 6)),
    simulate_chain_study(c(61, 80), 6:5)
  )
  studies <- lapply(studies, function(study) {
    noise <- c(crossprod(chol(chain_ld), stats::rnorm(100)))
    transform(study, beta = beta + 0.025 * noise)
  })
  reference <- lapply(studies, function(study) {
    z <- stats::setNames(study$beta / study$se, study$variant)
    suppress_output(susieR::susie_rss(z, chain_ld, prior_variance = 50))
  })
  expected <- suppress_output(coloc::coloc.susie(
    reference[[1]], reference[[2]]
  ))$summary
  actual <- lapply(studies, function(study) {
    suppress_output(finemap(study, ld = chain_ld, robust = FALSE))
  })
  result <- colocalise_quietly(actual[[1]], actual[[2]], p12 = 5e-6)
  expected <- as.matrix(as.data.frame(expected)[paste0("PP.H", 0:4, ".abf")])
  expect_near(
    posteriors(result)[order(result$h4), ], expected[order(expected[, 5]), ],
    1e-6
  )
})

test_that("lazy names stay unmade when positions suffice", {
  file <- tempfile(fileext = ".csv")
  study <- transform(simulate_chain_study(), variant = paste0("rs", 1:100))
  fits <- lapply(list(-1, -100), function(rows) {
    utils::write.csv(study[rows, ], file, row.names = FALSE)
    suppress_output(finemap(read_sumstats(file)))
  })
  expect_identical(colocalise_quietly(fits[[1]], fits[[2]])$lead, "rs50")
  for (fit in fits) {
    expect_type(select_lazy_names_cpp(fit$variant, 1L), "character")
  }
})

test_that("a fit of individual data has a direction too", {
  scan <- data.frame(variant = 1:2, log_bf = c(9, 0), effect_mean = -1)
  trait <- data.frame(variant = 1:2, beta = c(0.4, 0), se = 0.05)
  expect_identical(
    colocalise_quietly(finemap(scan), finemap(trait))$direction, -1L
  )
})

test_that("a lead that one fit found flipped has no direction", {
  loadings <- c(1, rep(0.9, 8), 0)
  ld <- new_named_ld(tcrossprod(loadings), paste0("v", 1:10))
  diag(ld) <- 1
  data <- data.frame(variant = colnames(ld), beta = 0.12 * loadings, se = 0.01)
  fit <- finemap_quietly(data, ld = ld)
  data$beta[[1]] <- -data$beta[[1]]
  flipped <- finemap_quietly(data, ld = ld)
  get_direction <- function(...) suppressMessages(colocalise(...))$direction
  expect_identical(get_direction(flipped, fit), NA_integer_)
  expect_identical(get_direction(flipped, flipped), 1L)
})
