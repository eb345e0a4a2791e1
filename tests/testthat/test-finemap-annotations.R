test_that("true enrichments are recovered, and sets shrink but still cover", {
  set.seed(1)
  fit <- finemap(shuffle(simulate_annotated_loci(1500)), 0.25)
  learned <- learn_priors(fit, c("coding", "score", "tissue"))
  terms <- tidy(learned)
  expect_identical(
    terms$term, c("coding", "score", "tissue: gut", "tissue: liver")
  )
  expect_near((terms$estimate - c(2, 0.005, 0, 0)) / terms$std_error, 0, 3)
  expect_near(tapply(learned$prior, learned$locus, sum), 1, 1e-12)
  refit <- finemap(learned, 0.25, prior = "prior")
  expect_lt(sum(refit$in_set), 0.9 * sum(fit$in_set))
  expect_gt(mean(refit$in_set[refit$causal]), 0.95)
})

test_that("a locus's priors are close to those learned without it", {
  set.seed(2)
  data <- simulate_annotated_loci(40)
  first <- data$locus == 1
  learn <- function(data) learn_priors(data, c("coding", "score"), penalty = 1)
  prior_from <- function(learned) {
    x <- cbind(data$coding, data$score)[first, ]
    proportions(exp(drop(x %*% tidy(learned)$estimate)))
  }
  learned <- learn(data)
  held_out <- prior_from(learn(data[!first, ]))
  expect_lt(
    max(abs(learned$prior[first] - held_out)),
    0.2 * max(abs(prior_from(learned) - held_out))
  )
})

test_that("rows that are not candidates need no annotation and get no prior", {
  set.seed(3)
  data <- simulate_annotated_loci(5)
  names(data)[[1]] <- "gene"
  data[c(2, 21:40), c("beta", "coding")] <- NA
  learned <- learn_priors(suppress_output(finemap(data, by = "gene")), "coding")
  expect_identical(which(is.na(learned$prior)), c(2L, 21:40))
  expect_identical(
    glance(suppress_output(finemap(learned, prior = "prior")))$gene, 1:5
  )
})

test_that("annotations that cannot be used are errors", {
  set.seed(4)
  fit <- finemap(cbind(simulate_annotated_loci(30), flat = 1, gap = c(1, NA)))
  expect_input_error(learn_priors(fit, "absent"), "absent")
  expect_input_error(learn_priors(fit, "flat"), "the same for every")
  expect_input_error(learn_priors(fit, "gap"), "missing.*rows 2, 4")
  expect_input_error(learn_priors(fit, "variant"), "500 enrichments")
  expect_input_error(learn_priors(fit, character()), "annotations")
  expect_input_error(learn_priors(fit, "score", penalty = 0), "penalty")
  expect_input_error(learn_priors(fit[1:20, ], "score"), "across loci")
})

test_that("a BED file is the annotation that its regions mark", {
  set.seed(5)
  fit <- finemap(cbind(simulate_annotated_loci(30), chr = 2, pos = 10L * 1:600))
  file <- tempfile("marks", fileext = ".bed")
  # BED counts from 0, so the second region of each pair just misses.
  end <- c(fit$pos[fit$coding], fit$pos + 1L)
  writeLines(paste("chr2", end - 1L, end, sep = "\t"), file)
  learned <- learn_priors(fit, c(exon = file, "score"))
  expect_identical(learned$exon, fit$coding)
  expect_equal(learned$prior, learn_priors(fit, c("coding", "score"))$prior)
  expect_match(tidy(learn_priors(fit, file))$term, "^marks[0-9a-f]+$")
  expect_input_error(learn_priors(fit, c(score = file)), "another column")
  expect_input_error(learn_priors(fit, "absent.bed"), "no file")
  writeLines("chr3\t1\t5000", file)
  expect_input_error(learn_priors(fit, file), "build")
})

test_that("every signal of a locus counts, and every locus gets priors", {
  # The first signals fall on unmarked variants, and the second on marked ones.
  data <- do.call(rbind, lapply(1:13, function(locus) {
    z <- c(12, 8) * (locus < 13)
    cbind(locus, simulate_chain_study(c(25, 70), z), marked = 1:100 %% 10 == 0)
  }))
  fit <- suppress_output(finemap(data, ld = chain_ld))
  learned <- learn_priors(fit, "marked")
  expect_near(tidy(learned)$estimate, log(9), 0.1)
  expect_near(tidy(learned)$std_error, sqrt(1 / 12 + 1 / 12), 0.02)
  expect_near(tapply(learned$prior, learned$locus, sum), 1, 1e-12)
  expect_false(any(c("signal", "flipped") %in% names(learned)))
  expect_lt(tidy(learn_priors(finemap(data), "marked"))$enrichment, 1)
})
