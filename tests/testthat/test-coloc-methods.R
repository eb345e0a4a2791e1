genes <- function(at, z = 4.5) {
  studies <- Map(function(gene, at) {
    cbind(gene, simulate_chain_study(at, z))
  }, seq_along(at), at)
  finemap(do.call(rbind, studies), by = "gene")
}
disease <- finemap(simulate_chain_study(z = 5))

test_that("the best pairs print first, unless the user has sorted them", {
  result <- colocalise_quietly(disease, genes(c(10, 50, 51)))
  expect_output(print(result), "by position and alleles: 100\n.*p12 = 1e-05")
  expect_output(print(result), "falling h4.*\n1 +2 .*\n2 +3 .*\n3 +1 ")
  expect_output(print(result[3:1, ]), "\n1 +3 .*\n2 +2 .*\n3 +1 ")
  expect_output(print(result["h4"]), "h4")
  rlang::local_options(OutDec = ",")
  expect_output(print(result), "would be 0,")
  lost <- colocalise_quietly(
    disease, finemap(simulate_chain_study()[-(49:51), ])
  )
  expect_output(print(lost), "most of a trait's PIP")
  expect_identical(nrow(tidy(lost, "variants")), 0L)
})

test_that("the result tidies and plots its probabilities", {
  result <- colocalise_quietly(disease, disease)
  long <- tidy(result)
  expect_identical(long$probability, unname(unlist(result[long$hypothesis])))
  bars <- ggplot2::layer_data(plot(result))
  expect_equal(sort(bars$xmax - bars$xmin), sort(long$probability))
})

test_that("each variant's share of h4 is its product of Bayes factors", {
  two <- simulate_chain_study(51, 3)[100:1, ]
  two[4:5] <- two[5:4]
  two <- finemap(two)
  result <- colocalise_quietly(disease, two)
  found <- tidy(result, "variants")
  rows <- match(found$variant, disease$variant)
  shares <- proportions(exp(disease$log_bf + rev(two$log_bf)))
  expect_equal(found$h4_share, shares[rows])
  expect_equal(found$z_2, -rev(two$beta / two$se)[rows])
  set <- find_shared_credible_set(result, 0.99)
  size <- which(cumsum(sort(shares, TRUE)) >= 0.99)[[1]]
  expect_identical(set$variant, disease$variant[order(-shares)[1:size]])
  expect_equal(set$cum_share, cumsum(set$h4_share))
})

test_that("other values of p12 give what colocalise() would", {
  other <- genes(c(10, 51))
  sensitivity <- tidy(
    colocalise_quietly(disease, other), "p12", p12 = c(1e-8, 1e-4)
  )
  for (p12 in c(1e-8, 1e-4)) {
    expect_equal(
      as.list(sensitivity[sensitivity$p12 == p12, names(hypotheses)]),
      .subset(colocalise_quietly(disease, other, p12 = p12), names(hypotheses))
    )
  }
  expect_input_error(tidy(colocalise_quietly(disease, other), "p12", 2), "p12")
})

test_that("a large result keeps the set of every likely pair, and no more", {
  result <- colocalise_quietly(disease, genes(rep(c(50, 10), c(350, 50))))
  expect_message(set <- find_shared_credible_set(result, NULL), "50 pairs")
  expect_identical(set$gene, 1:350)
  expect_message(found <- tidy(result, "variants"), "390 weaker")
  expect_lt(nrow(found), 4000)
  expect_input_error(
    get_shared_variants(result[400, ], all = TRUE), "best pairs"
  )
})

test_that("filtered and bound results find their own variants", {
  one <- colocalise_quietly(disease, genes(c(10, 50)))
  two <- colocalise_quietly(disease, genes(c(49, 51), 9))
  set <- find_shared_credible_set(rbind(two[2:1, ], one[2, ]), 0.5)
  expect_identical(set$variant, c("v51", "v49", "v50"))
})

test_that("summary() ranks the pairs and names their best hypotheses", {
  variant <- c("A", "B", "C")
  disease <- data.frame(variant, beta = c(0.1, 0.35, 0.05), se = 0.05)
  expression <- data.frame(
    gene = rep(c("other", "shared"), each = 3), variant,
    beta = c(0.8, 0.1, 0, 0.2, 0.7, 0.1), se = 0.1
  )
  table <- summary(suppress_output(
    colocalise(finemap(disease), finemap(expression, by = "gene"))
  ))
  expect_identical(table$gene, c("shared", "other"))
  expect_identical(table$hypothesis, c("h4", "h3"))
  expect_identical(table$probability, c(table$h4[[1]], table$h3[[2]]))
})
