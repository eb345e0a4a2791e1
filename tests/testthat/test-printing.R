test_that("the main columns are printed first, and the table is unchanged", {
  table <- tibble::tibble(note = "a", pip = 0.5, variant = "rs1")
  expect_output(
    printed <- print_rows(table, c("variant", "pip")), "variant +pip +note"
  )
  expect_identical(printed, table)
})

test_that("counts agree with their nouns", {
  expect_identical(format_count_noun(1, "locus", "loci"), "1 locus")
  expect_identical(format_count_noun(1e5, "variant"), "100,000 variants")
})

test_that("every result prints, and is the same, with a decimal comma", {
  samples <- utils::read.csv(get_example_file("people.csv"))
  ld <- 0.9^abs(outer(1:200, 1:200, "-"))
  dimnames(ld) <- rep(list(paste0("v", 1:200)), 2)
  locus <- withr::with_seed(1, simulate_one_peak(9, 1e5))
  locus$variant <- rownames(ld)
  compute_results <- function() {
    exome <- read_genotypes(get_example_file("exome.bed"))
    sets <- get_example_file("exome.sets")
    loci <- define_loci(read_sumstats(get_example_file("gwas.tsv.gz")))
    fit <- finemap(loci, coverage = 0.975)
    scan <- function(...) {
      compare_deviance(..., genotypes = exome, id = "IID", draws = 0)
    }
    study <- simulate_gaw17(2, seed = 1)
    list(
      loci, fit, summary(fit), credible_set(fit), colocalise(fit, fit),
      prior_sensitivity(fit), learn_priors(fit, "eaf"), finemap(locus, ld = ld),
      exome, collapse_rare(exome, sets, maf = 0.005), scan(y ~ age, samples),
      scan(age ~ sex, samples, family = "gaussian"),
      posterior_deviance(y ~ age, samples, 1000, seed = 1),
      compare_models(y ~ age, y ~ sex, samples, draws = 1000, seed = 1),
      gene_evidence(y ~ age, samples, exome, sets, "IID"),
      power_study(affected ~ age, study, "v8", draws = 1000, seed = 1)
    )
  }
  expected <- suppress_output(compute_results())
  withr::local_options(OutDec = ",")
  expect_silent(actual <- suppressMessages(suppressWarnings(
    compute_results(), classes = "locusbayes_warning"
  )))
  expect_equal(actual, expected)
  for (result in actual) {
    expect_silent(lines <- utils::capture.output(print(result)))
    expect_gt(length(lines), 2)
  }
})
