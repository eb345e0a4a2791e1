test_that("by defaults to locus, dplyr's groups and an earlier fit's by", {
  data <- cbind(make_four_variants(), locus = c(1, 1, 2, 2), gene = c("x", "y"))
  expect_identical(glance(finemap(data))$locus, c(1, 2))
  expect_equal(sum(finemap(data, by = character())$pip), 1)
  expect_identical(finemap(data, by = c("locus", "gene"))$pip, rep(1, 4))
  by_gene <- finemap(data, by = "gene")
  expect_identical(finemap(by_gene)$pip, by_gene$pip)
  expect_input_error(finemap(data, by = "trait"), "trait")
  skip_if_not_installed("dplyr")
  expect_identical(finemap(dplyr::group_by(data, gene))$pip, rep(1, 4))
})

test_that("several chromosomes in a locus point to define_loci()", {
  data <- cbind(make_four_variants(), chr = c("1", "1", "2", "2"))
  expect_input_error(finemap(data), "define_loci")
  expect_input_error(finemap(cbind(data, locus = "x")), "x.* span several")
  expect_equal(sum(finemap(data, by = "chr")$pip), 2)
  data$chr <- c("1", "chr1", NA, "01")
  expect_equal(sum(finemap(data)$pip), 1)
})

test_that("a study with no loci is accepted, and other empty data are not", {
  expect_input_error(finemap(make_four_variants()[0, ]), "no rows")
  fit <- finemap(cbind(make_four_variants(), locus = "x")[0, ])
  expect_identical(fit$pip, double())
  expect_identical(credible_set(fit)$cum_pip, double())
  expect_identical(glance(fit)$set_size, integer())
  expect_identical(tidy(fit)$effect_mean, double())
  expect_output(print(fit), "no candidate")
  expect_identical(nrow(ggplot2::layer_data(plot(fit))), 0L)
})

test_that("the input is never changed", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(make_four_variants())
  expect_s3_class(finemap(data), "tbl_df")
  expect_identical(as.data.frame(data), make_four_variants())
})

test_that("a locus whose priors are all 0 is named", {
  data <- cbind(make_four_variants(), locus = c("x", "x", "y", "y"))
  data$weight <- c(1, 0, 0, 0)
  expect_input_error(finemap(data, prior = "weight"), "of 0 in y\\.")
})

test_that("repeats and unusable rows are reported separately", {
  data <- make_four_variants()[c(1:4, 1), ]
  data$se[[3]] <- NA
  expect_warning(
    expect_message(fit <- finemap(data), "1 row has `pip = NA`: 5"),
    "1 row has a missing.*row 3"
  )
  expect_equal(fit$pip[c(1, 2, 4)], finemap(data[c(1, 2, 4), ])$pip)
})

test_that("the worked example's unequal priors work in every form", {
  data <- cbind(make_four_variants(), weight = 4:1)
  priors <- list(
    "weight", c(0.4, 0.3, 0.2, 0.1), c(D = 1, Z = 9, B = 3, A = 4, C = 2)
  )
  for (prior in priors) {
    fit <- finemap(data, prior = prior)
    expect_near(fit$pip, c(0.14, 0.7941, 0.0569, 0.009), 5e-5)
    expect_near(credible_set(fit)$cum_pip, c(0.7941, 0.9341, 0.991), 5e-5)
    expect_near(exp(glance(fit)$log_bf), 6.3296, 5e-5)
  }
})

test_that("a zero prior gives a zero PIP, however strong the evidence", {
  data <- data.frame(variant = 1:3, beta = c(50, 0.1, 0.1), se = 0.1)
  fit <- finemap(data, prior = c(0, 1, 3), coverage = 1)
  expect_equal(fit$pip, c(0, 0.25, 0.75))
  expect_identical(fit$in_set, c(FALSE, TRUE, TRUE))
  expect_identical(glance(fit)$prior_var, 0.04)
})

test_that("bad priors are errors", {
  fit <- function(prior) finemap(make_four_variants(), prior = prior)
  expect_input_error(fit(c(1, -1, 1, 1)), "prior.* negative.*row 2")
  expect_input_error(fit(c(A = 1, B = 1, C = 1)), "missing for D")
  expect_input_error(fit(c(A = 1, A = 2)), "different values for A")
  expect_input_error(fit(rep(0, 4)), "Every variant")
  expect_input_error(fit(1:2), "named by variant")
  expect_input_error(fit("weight"), "weight")
})

test_that("traits are split as in define_loci(), and annotations are not", {
  one <- make_four_variants()
  two <- cbind(rbind(one, one), trait = rep(c("a", "b"), each = 4))
  two$beta[5:8] <- rev(one$beta)
  expect_message(fit <- finemap(two), "each trait apart")
  expect_equal(fit$pip, finemap(two, by = "trait")$pip)
  with_locus <- suppress_output(finemap(cbind(two, locus = 1)))
  expect_named(glance(with_locus)[1:2], c("trait", "locus"))
  expect_input_error(finemap(two, by = character()), "conflicting")

  annotated <- cbind(one, locus = 1, gene_id = c("G1", "G1", "G2", "G2"))
  expect_equal(finemap(annotated)$pip, finemap(one)$pip)
})

test_that("a Hail table's locus is a site, and coloc's list is a table", {
  hail <- data.frame(
    locus = c("1:100", "1:200"), alleles = c('["A","G"]', '["C","T"]'),
    beta = c(0.2, 0.14), standard_error = 0.02
  )
  expect_equal(sum(suppress_output(finemap(hail))$pip), 1)
  one <- make_four_variants()
  listed <- with(one, list(snp = variant, beta = beta, varbeta = se^2))
  expect_equal(suppress_output(finemap(listed))$pip, finemap(one)$pip)
})
