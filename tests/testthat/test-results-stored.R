stored <- readRDS(test_path("fixtures", "format-1.rds"))
capture_printout <- function(x) {
  paste(utils::capture.output(print(x)), collapse = " ")
}

test_that("each result of stored format 1 prints what it recorded", {
  expected <- c(
    sumstats = "variant", loci = "variant", fit = "95% credible sets",
    fit_ld = "90% credible set", set = "cum_pip", coloc = "p12 = 1e-05",
    sensitivity = "prior_var", priors = "from 4 loci",
    collapsed = "4 collapsed sets", draws = "493 cases",
    comparison = "y ~ age \\+ sex", power = "affected ~ age \\+ smoke"
  )
  expect_setequal(names(stored), names(expected))
  for (name in names(stored)) {
    expect_match(
      capture_printout(stored[[name]]), expected[[name]], info = name
    )
  }
})

test_that("stored results can be summarised and plotted", {
  tidied <- c(
    "fit", "fit_ld", "coloc", "priors", "collapsed", "draws", "comparison",
    "power"
  )
  for (name in tidied) expect_gt(nrow(tidy(stored[[name]])), 0)
  for (name in setdiff(names(stored), c("set", "collapsed"))) {
    expect_s3_class(ggplot2::ggplot_build(plot(stored[[name]]))$plot, "ggplot")
  }
  expect_equal(glance(stored$draws)$cases, 493)
  expect_equal(glance(stored$comparison)$seed, 1)
  expect_equal(glance(stored$power)$draws, 400)
  expect_equal(glance(stored$priors)$n_loci, 4)
  expect_gt(nrow(glance(stored$sensitivity)), 0)
  expect_gt(nrow(summary(stored$power)), 0)
  expect_false(is.na(glance(stored$fit_ld)$purity))
})

test_that("stored results go into new analyses", {
  expect_equal(credible_set(stored$fit)$variant, stored$set$variant)
  expect_equal(glance(stored$fit), glance(finemap(stored$loci)))
  expect_equal(colocalise_quietly(stored$fit, stored$fit)$h4, stored$coloc$h4)
  expect_gt(nrow(prior_sensitivity(stored$fit)), 0)
  expect_equal(nrow(finemap(stored$priors, prior = "prior")), nrow(stored$fit))
  samples <- utils::read.csv(get_example_file("people.csv"))
  again <- compare_deviance(
    y ~ age + sex, samples,
    genotypes = stored$collapsed, id = "IID", draws = 400, seed = 1
  )
  expect_equal(again$median, stored$comparison$median, tolerance = 1e-6)
})

for (format in c("format-1", "format-2")) {
  results <- readRDS(test_path("fixtures", paste0(format, ".rds")))
  results$checkpoint_files <- NULL
  expected <- readRDS(test_path("fixtures", "format-expected.rds"))[[format]]

  test_that(paste("results in", format, "give the tables of version 0.2.0"), {
    for (name in names(results)) {
      actual <- compute_stored_tables(results[[name]])
      for (i in seq_along(expected[[name]])) {
        table <- expected[[name]][[i]]
        expect_equal(actual[[i]][names(table)], table, info = paste(name, i))
      }
    }
  })

  test_that(paste("results in", format, "print, plot, subset and bind"), {
    for (result in results[!names(results) %in% c("set", "collapsed")]) {
      expect_false(grepl("no longer", capture_printout(result)))
      expect_s3_class(ggplot2::ggplot_build(plot(result))$plot, "ggplot")
      rebound <- rbind(result[1L, ], result[-1L, ])
      if (!is.na(get_result_class(result))) {
        expect_equal(
          compute_stored_tables(rebound), compute_stored_tables(result)
        )
      }
    }
  })
}
