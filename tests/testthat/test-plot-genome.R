get_layers <- function(plot) ggplot2::ggplot_build(plot)$data

test_that("the genome plot draws loci in order, with their leads and sets", {
  study <- data.frame(
    variant = letters[1:4], chr = c("X", "10", "2", "2"), pos = c(1, 1, 1, 2),
    beta = c(6, 7, 9, 1), se = 1
  )
  loci <- define_loci(study)
  layers <- get_layers(plot(loci))
  points <- layers[[2L]][order(layers[[2L]]$x), ]
  expect_equal(points$y, -log10(2 * pnorm(-c(9, 1, 7, 6))))
  expect_identical(match(points$colour, points$colour), c(1L, 1L, 3L, 1L))
  expect_identical(get_drawn_labels(plot(loci))$label, c("c", "b", "a"))
  expect_equal(get_layers(ggplot2::autoplot(loci)), layers)
  expect_identical(nrow(get_layers(plot_genome(finemap(loci)))[[3L]]), 3L)
  expect_identical(plot(loci[0L, ])$labels$title, "No variants")
})

test_that("a large study is thinned, and keeps its peak", {
  withr::local_seed(1)
  study <- convert_quietly(
    data.frame(chr = 1, pos = 1:1e5, beta = c(-30, rnorm(99999L)), se = 1)
  )
  points <- get_layers(plot(study))[[2L]]
  expect_lt(nrow(points), 10000L)
  expect_equal(max(points$y), -log10(2 * pnorm(-30)))
})

test_that("Bayes factors are drawn where there are no effects", {
  study <- data.frame(variant = "a", chr = 1, pos = 1, log_bf = log(100))
  expect_equal(get_layers(plot_genome(study))[[2L]]$y, log(100))
})

test_that("a scan's Manhattan and QQ plots show its p-values", {
  withr::local_seed(1)
  scan <- new_table(class = "locusbayes_comparison", list(
    variant = paste0("v", 1:20000), chr = rep(c("2", "10"), each = 10000),
    pos = c(1:10000, 1:10000), median = double(20000), log_bf = double(20000),
    p_value = c(0, 1e-20, NA, stats::runif(19997))
  ))
  points <- get_layers(plot(scan, "manhattan"))[[2L]]
  expect_equal(points$y[1:2], c(324, 20))
  expect_lt(nrow(points), 10000)
  qq <- get_layers(plot(scan, "qq"))
  expect_equal(qq[[3L]]$x[1:2], -log10(1:2 / 20000))
  expect_equal(qq[[3L]]$y[1:2], c(324, 20))
  # The minimum of n uniform numbers is below p with probability 1 - (1 - p)^n.
  expect_equal(max(qq[[1L]]$ymax), -log10(1 - 0.975^(1 / 19999)))
  scan$pos[1:10] <- NA
  expect_match(plot(scan, "manhattan")$labels$caption, "19,990")
})

test_that("genes are drawn along the genome, and one gene by its variants", {
  genes <- gene_evidence(
    y ~ age, utils::read.csv(get_example_file("people.csv")),
    read_genotypes(get_example_file("exome.bed")),
    get_example_file("exome.sets"),
    id = "IID"
  )
  expect_setequal(get_layers(plot(genes))[[2L]]$y, -log10(genes$p_value))
  expect_setequal(get_layers(plot(genes, "scan"))[[2L]]$y, genes$log_bf)
  expect_setequal(get_layers(plot(genes, "qq"))[[3L]]$y, -log10(genes$p_value))
  expect_setequal(
    get_layers(plot(genes, set = "GENE3"))[[2L]]$y, tidy(genes[3, ])$pip
  )
  expect_input_error(plot(genes, set = "BRCA1"), "GENE1")
})
