test_that("the plot shows each PIP at its position, with the set marked", {
  fit <- finemap(cbind(make_four_variants(), pos = 1:4 * 1e6))
  points <- ggplot2::layer_data(plot(fit))
  points <- points[order(points$x), ]
  expect_equal(points$x, 1:4)
  expect_equal(points$y, fit$pip)
  expect_identical(points$colour == "#D55E00", fit$in_set)
  expect_identical(get_drawn_labels(ggplot2::autoplot(fit))$label, "B")
})

test_that("large fits are thinned and limited, keeping what matters", {
  set.seed(1)
  fit <- finemap(simulate_loci(20000, z = 8))
  points <- ggplot2::layer_data(plot(fit))
  expect_lt(nrow(points), 1000)
  expect_equal(max(points$y), max(fit$pip))
  many <- plot(finemap(shuffle(simulate_loci(rep(3, 30)))))
  expect_identical(nlevels(ggplot2::layer_data(many)$PANEL), 12L)
  expect_identical(many$labels$caption, "Showing 12 of 30 loci")
})

test_that("many loci with positions are drawn along the genome", {
  set.seed(1)
  fit <- finemap(cbind(simulate_loci(rep(3, 30)), chr = 1, pos = 1:90 * 1e5))
  expect_equal(ggplot2::layer_data(plot(fit), 2),
               ggplot2::layer_data(plot_genome(fit), 2))
})
