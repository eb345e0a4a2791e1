skip_if_not_installed("dplyr")
set.seed(1)
data <- simulate_loci(c(30, 40, 50), z = 4)
names(data)[[1]] <- "gene"
data$weight <- stats::rexp(120)
fit <- finemap(data, 0.1, "weight", coverage = 0.8, by = "gene")
samples <- simulate_gaw17(1, seed = 1)
compare <- function(formula, variants, ...) {
  compare_deviance(formula, samples, variants, draws = 400, ...)
}

bind_in_every_way <- function(results) {
  list(
    do.call(rbind, results), dplyr::bind_rows(results),
    vctrs::vec_rbind(!!!results)
  )
}

test_that("a fit keeps its record through grouping, joins and assignment", {
  grouped <- dplyr::group_by(fit, gene)
  changed <- dplyr::filter(dplyr::mutate(grouped, k = dplyr::n()), k > 0)
  changed$extra <- 1
  changed[["more"]] <- 2
  notes <- data.frame(variant = fit$variant[1:9], note = "a")
  versions <- list(
    grouped, changed, dplyr::ungroup(changed), changed[, -4],
    dplyr::arrange(changed, pip), dplyr::relocate(changed, pip),
    dplyr::ungroup(dplyr::mutate(dplyr::rowwise(fit), z = beta / se)),
    dplyr::left_join(fit, notes, by = "variant"),
    dplyr::left_join(grouped, notes, by = "variant"),
    dplyr::bind_cols(fit, k = 1:120), dplyr::distinct(fit),
    dplyr::bind_rows(split(fit, fit$gene)), do.call(rbind, split(fit, fit$gene))
  )
  for (version in versions) {
    expect_s3_class(version, "locusbayes_fit")
    expect_identical(glance(version), glance(fit))
  }
  expect_identical(dplyr::group_vars(changed), "gene")
  expect_equal(dplyr::summarise(grouped, n = dplyr::n())$n, c(30, 40, 50))
  expect_identical(prior_sensitivity(changed), prior_sensitivity(fit))
  expect_equal(finemap(dplyr::ungroup(changed), 0.1, "weight")$pip, fit$pip)
})

test_that("the record follows columns that are renamed", {
  renamed <- dplyr::rename(fit, symbol = gene, w = weight)
  expect_identical(glance(renamed), dplyr::rename(glance(fit), symbol = gene))
  expect_identical(prior_sensitivity(renamed)$pip, prior_sensitivity(fit)$pip)
  selected <- dplyr::select(fit, symbol = gene, variant, pip)
  expect_identical(glance(selected), glance(renamed))
  expect_input_error(glance(dplyr::rename(fit, p = pip)), "the column pip")
})

test_that("bound fits merge their records, or raise an error", {
  parts <- lapply(split(data, data$gene), finemap, 0.1, "weight", 0.8, "gene")
  expect_identical(glance(dplyr::bind_rows(parts)), glance(fit))
  expect_identical(glance(do.call(rbind, parts)), glance(fit))
  expect_identical(glance(vctrs::vec_rbind(!!!parts)), glance(fit))

  parts[[2]] <- finemap(parts[[2]], 0.2)
  mixed <- dplyr::bind_rows(parts)
  expect_input_error(glance(mixed), "different settings")
  expect_input_error(prior_sensitivity(mixed), "different settings")
  expect_input_error(tidy(mixed), "different settings")
  expect_output(print(mixed), "no longer")
  expect_equal(glance(finemap(mixed))$gene, 1:3)
})

test_that(".id distinguishes loci that have the same name", {
  fits <- list(a = finemap(data[1:30, -1]), b = finemap(data[31:70, -1]))
  bound <- dplyr::bind_rows(fits, .id = "study")
  expected <- dplyr::bind_rows(lapply(fits, glance), .id = "study")
  expect_identical(glance(bound), expected)
  expect_input_error(glance(dplyr::bind_rows(fits)), "[.]id")
})

test_that("each bound comparison keeps its own record, and no other", {
  first <- compare(affected ~ age, c("v7", "v8"))
  second <- compare(smoke ~ 1, "v8")
  both <- dplyr::bind_rows(first, second)
  formulas <- function(x) vapply(get_records(x), `[[`, "", "formula")
  expect_identical(formulas(both), c("affected ~ age", "smoke ~ 1"))
  expect_identical(formulas(both[3, ]), "smoke ~ 1")
  expect_identical(
    get_row_values(both[3:1, ], "draws")[1], get_row_values(second, "draws")
  )
  expect_length(get_records(dplyr::bind_rows(first, tidy(second))), 0)
  expect_identical(glance(dplyr::mutate(first, log_bf = 0)), glance(first))
})

test_that("sorting in place leaves each row with its own part of the record", {
  skip_if_not_installed("data.table")
  result <- compare(affected ~ age, c("v7", "v8", "v11"))
  draws <- rlang::set_names(
    get_row_values(result, "draws"), paste(result$variant)
  )
  data.table::setorderv(result, "variant")
  expect_identical(
    get_row_values(result, "draws"), unname(draws[result$variant])
  )

  sorted <- finemap(data.table::copy(data), 0.1, "weight", 0.8, "gene")
  data.table::setorderv(sorted, "pip")
  expect_identical(glance(sorted), glance(fit))
})

test_that("a stored result keeps its record through the same handling", {
  stored <- readRDS(test_path("fixtures", "format-1.rds"))
  handled <- dplyr::ungroup(dplyr::group_by(stored$fit, locus))
  expect_identical(glance(handled), glance(stored$fit))
  expect_identical(
    get_row_values(stored$comparison[4:1, ], "draws"),
    rev(unname(attr(stored$comparison, "draws")))
  )
})

test_that("sorting a fit in place changes neither it nor its source", {
  skip_if_not_installed("data.table")
  rows <- function(x) paste(x$variant, x$pos, x$beta)
  read <- function() {
    suppress_output(read_sumstats(get_example_file("gwas.tsv.gz")))
  }
  expected_rows <- rows(read())
  large <- as_plain_table(read())[rep(seq_along(expected_rows), 4), ]
  large$copy <- rep(1:4, each = length(expected_rows))
  for (source in list(read(), large)) {
    before <- rows(source)
    fit <- finemap(source, by = intersect(c("chr", "copy"), names(source)))
    marked <- dplyr::mutate(fit, z = beta / se)
    data.table::setorderv(data.table::setDT(marked), "pip")
    expect_identical(rows(fit), before)
    data.table::setorderv(data.table::setDT(fit), "pip")
    expect_identical(rows(source), before)
    expect_true(all(rows(fit) %in% expected_rows))
    expect_equal(fit$pip, marked$pip)
  }
})

test_that("a subset of bound fits with equal locus names has its record", {
  create_fit <- function(z) {
    finemap(data.frame(
      variant = 1:5, beta = c(z, 0, 0, 0, 0), se = 1, locus = 1
    ))
  }
  fits <- list(create_fit(10), create_fit(1))
  for (bound in bind_in_every_way(fits)) {
    expect_identical(glance(bound[6:10, ]), glance(fits[[2]]))
    expect_identical(tidy(bound), rbind(tidy(fits[[1]]), tidy(fits[[2]])))
    expect_input_error(glance(bound), "[.]id")
    expect_false(record_id_column %in% names(finemap(bound[6:10, ])))
  }
})

test_that("each class of bound result gives each part its own record", {
  shifted <- transform(data, beta = rev(beta), coding = weight > 1)
  second_fit <- finemap(shifted, by = "gene")
  run_power_study <- function(seed) {
    replicates <- simulate_gaw17(2, seed = 1)
    power_study(affected ~ age, replicates, "v8", draws = 0, seed = seed)
  }
  run_gene_test <- function(formula) {
    gene_evidence(
      formula, utils::read.csv(get_example_file("people.csv")),
      read_genotypes(get_example_file("exome.bed")),
      get_example_file("exome.sets"),
      id = "IID"
    )
  }
  cases <- suppress_output(list(
    list(glance, compare(affected ~ age, "v8"), compare(smoke ~ 1, "v8")),
    list(tidy, run_gene_test(y ~ age), run_gene_test(y ~ sex)),
    list(
      function(x) suppress_output(tidy(x, "variants")),
      colocalise(fit, fit), colocalise(second_fit, second_fit)
    ),
    list(
      tidy, learn_priors(second_fit, "weight"),
      learn_priors(second_fit, "coding")
    ),
    list(glance, prior_sensitivity(fit), prior_sensitivity(second_fit)),
    list(
      glance, posterior_deviance(affected ~ age, samples, draws = 400),
      posterior_deviance(smoke ~ age, samples, draws = 400)
    ),
    list(glance, run_power_study(1), run_power_study(2))
  ))
  for (case in cases) {
    describe <- case[[1]]
    rows <- seq_len(nrow(case[[2]]))
    for (bound in bind_in_every_way(case[-1])) {
      bound <- unserialize(serialize(bound, NULL))
      expect_identical(describe(bound[rows, ]), describe(case[[2]]))
      expect_identical(
        describe(dplyr::slice(bound, -rows)), describe(case[[3]])
      )
      expect_length(get_attached_records(vctrs::vec_slice(bound, -rows)), 1)
      printout <- utils::capture.output(print(bound))
      expect_false(any(grepl(record_id_column, printout, fixed = TRUE)))
    }
  }
})

test_that("a subset keeps only its own keys, and binding restores the rest", {
  parts <- split(fit, fit$gene)
  expect_identical(get_attached_records(parts[[2]])[[1]]$keys$gene, 2L)
  expect_identical(dplyr::bind_rows(parts), fit)
  expect_identical(vctrs::vec_rbind(!!!unname(parts)), fit)
})

test_that("rows keep their record when values are rounded or sorted in place", {
  skip_if_not_installed("data.table")
  pairs <- colocalise_quietly(fit, fit)
  rounded <- dplyr::mutate(pairs, h4 = round(h4, 1))
  expect_identical(credible_set(rounded)$variant, credible_set(pairs)$variant)

  both <- rbind(compare(affected ~ age, "v8"), compare(smoke ~ 1, "v8"))
  order <- if (is.unsorted(both$median)) 1L else -1L
  data.table::setorderv(both, "median", order)
  expect_identical(glance(both[1, ])$formula, "smoke ~ 1")
})

test_that("bound fits of different loci do not need the record ID column", {
  parts <- lapply(split(data, data$gene), finemap, 0.1, "weight", 0.8, "gene")
  bound <- dplyr::bind_rows(parts)[c("gene", "variant", "pip")]
  expect_identical(glance(bound), glance(fit))
})

test_that("variants of one name keep their own draws", {
  result <- new_result(
    list(variant = c("a", "b", "a")), "locusbayes_comparison", list(),
    keys = "variant", per_key = list(draws = list(1, 2, 3))
  )
  expect_identical(get_row_values(result[3:1, ], "draws"), list(3, 2, 1))
})

test_that("writing in place to an input or to tidy() does not alter a fit", {
  skip_if_not_installed("data.table")
  input <- simulate_loci(20000)
  result <- finemap(input)
  expected <- unserialize(serialize(result, NULL))
  data.table::set(input, 1L, c("variant", "beta"), list("other", 9))
  data.table::setorderv(input, "beta")
  data.table::set(tidy(result), 1L, "pip", 9)
  expect_identical(result, expected)
})

test_that("rows assigned from another fit never report this fit's evidence", {
  create_fit <- function(beta, locus = "a") {
    finemap(data.frame(variant = seq_along(beta), beta, se = 1, locus), 25)
  }
  fit <- create_fit(c(9, 0))
  fit[1:2, ] <- create_fit(c(1, 0))
  expect_input_error(glance(fit), "settings")

  whole <- create_fit(c(9, 1, 0, 5), c("a", "b"))
  rejoined <- whole[c(1, 3, 1, 3), ]
  rejoined[3:4, ] <- whole[c(2, 4), ]
  expect_equal(glance(rejoined), glance(whole))
})
