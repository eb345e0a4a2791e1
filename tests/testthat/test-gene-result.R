test_example_genes <- function(formula = y ~ age + sex, ...) {
  directory <- system.file("extdata", package = "locusbayes")
  gene_evidence(
    formula, read.csv(file.path(directory, "people.csv")),
    read_genotypes(file.path(directory, "exome.bed")),
    file.path(directory, "exome.sets"), "IID", ...
  )
}

test_that("a single gene has the stated prior", {
  for (log_bf in c(-2, 0, 3, 900)) {
    expect_equal(
      compute_gene_probabilities(c(log_bf, NA), NULL)$prob,
      c(plogis(log_bf - log(19)), NA)
    )
  }
  expect_equal(compute_gene_probabilities(c(0, log(4)), 0.5)$prob, c(0.5, 0.8))
  expect_identical(compute_gene_probabilities(NA_real_, NULL)$fdr, NA_real_)
})

test_that("fdr is controlled when the prior variance is too small", {
  withr::local_seed(1L)
  is_null <- seq_len(2000L) > 200L
  for (true_sd in c(0, 2, 20)) {
    runs <- replicate(20L, {
      z <- rnorm(2000L, sd = sqrt(1 + true_sd^2 * !is_null))
      posterior <- compute_gene_probabilities(log_abf(z, 1, 2), NULL)
      reported <- posterior$fdr <= 0.1
      c(posterior$fraction, sum(reported & is_null) / max(sum(reported), 1))
    })
    expect_lt(mean(runs[1L, ]), 0.11)
    expect_lt(mean(runs[2L, ]), 0.1)
  }
  expect_gt(mean(runs[1L, ]), 0.08)
})

test_that("fdr decreases with the Bayes factor, and preserves ties", {
  fdr <- compute_gene_probabilities(c(1, 5, 5, -1, 9), NULL)$fdr
  expect_identical(fdr[[2L]], fdr[[3L]])
  expect_identical(order(fdr), c(5L, 2L, 3L, 1L, 4L))
})

test_that("tidy() and glance() follow subsetting and binding", {
  genes <- test_example_genes()
  variants <- tidy(genes)
  expect_identical(nrow(variants), sum(genes$n_variants))
  expect_identical(
    variants$carriers, variants$case_carriers + variants$control_carriers
  )
  expect_identical(tidy(genes[2L, ]), variants[variants$set == "GENE2", ])
  expect_identical(unique(tidy(genes[c(3L, 1L), ])$set), genes$set[c(3L, 1L)])
  expect_identical(tidy(genes[0L, ]), variants[0L, ])
  expect_identical(glance(genes)$discoveries, 1L)
  other <- test_example_genes(y ~ 1)
  expect_identical(tidy(rbind(genes, other)), rbind(variants, tidy(other)))
  expect_identical(glance(rbind(genes, other))$coefficients, c(3L, 1L))
  genes$set[[1L]] <- "renamed"
  expect_error(tidy(genes), class = "locusbayes_error")
})

test_that("the printout puts the best gene first, and states the prior", {
  withr::local_options(OutDec = ",", width = 200L)
  genes <- test_example_genes()
  lines <- capture.output(print(genes))
  expect_match(grep("GENE", lines, value = TRUE)[[1L]], "GENE2")
  expect_match(lines, "prior of 1 in 20", all = FALSE)
  lines <- capture.output(print(genes[4:1, ]))
  expect_match(grep("GENE", lines, value = TRUE)[[1L]], "GENE4")
  expect_output(print(genes["prob"]), "prob")
})

test_that("a result holds no per-sample data", {
  sizes <- rapply(get_attached_records(test_example_genes()), length)
  expect_lt(max(sizes), 100L)
})
