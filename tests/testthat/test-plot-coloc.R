set.seed(1)
first <- simulate_one_peak(8, 1e5)
second <- simulate_one_peak(6, 500)
log_p <- function(data) -log10(2 * stats::pnorm(-abs(data$beta / data$se)))

test_that("two traits are drawn along one stretch, with the shared set", {
  shared <- suppress_output(colocalise(finemap(first), finemap(second)))
  compare <- plot(shared, type = "compare", traits = c("LDL", strrep("x", 99)))
  points <- ggplot2::layer_data(compare)
  points <- points[order(points$PANEL, points$x), ]
  expect_equal(points$y, c(log_p(first), log_p(second)))
  expect_equal(
    unique(points$x[points$colour == "#D55E00"]) * 1e6,
    sort(credible_set(shared)$pos)
  )
  labels <- get_drawn_labels(compare)
  expect_identical(labels$label, rep(shared$lead, 2))
  expect_tidy_labels(labels)
  expect_input_error(plot(shared, type = "compare", pair = 2), "row")
})

test_that("without positions, the traits are drawn against each other", {
  fit <- function(data) finemap(data.frame(variant = 1:200, data[7:8]))
  shared <- suppress_output(colocalise(fit(first), fit(second)))
  points <- ggplot2::layer_data(plot(shared, type = "compare"))
  expect_equal(points$y[order(points$x)], log_p(second)[order(log_p(first))])
})

test_that("the scatter names a grouped trait, and colours by LD", {
  ld <- 0.9^abs(outer(1:200, 1:200, "-"))
  variant <- paste0("v", 1:200)
  fit <- finemap_quietly(
    data.frame(variant, first[c("pos", "beta", "se")]),
    ld = new_named_ld(ld, variant)
  )
  gene <- "ENSG00000134243.11"
  genes <- finemap(data.frame(variant, gene, second[7:8]), by = "gene")
  shared <- suppress_output(colocalise(fit, genes))
  scatter <- plot(shared, type = "scatter")
  expect_match(deparse1(scatter$labels$y), gene, fixed = TRUE)
  points <- ggplot2::layer_data(scatter)
  expect_equal(
    sort(points$x[points$colour == "#D55E00"]),
    sort(log_p(first)[fit$r_lead^2 >= 0.8])
  )
})
