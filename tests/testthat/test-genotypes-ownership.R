# data.table modifies vectors in place, so it corrupts anything that aliases
# them.

# Overwrites the first element of every vector in `x`, in place.
overwrite_in_place <- function(x) {
  if (is.list(x)) {
    lapply(x, overwrite_in_place)
  } else if (length(x) > 1L) {
    table <- data.table::setDT(list(value = x))
    data.table::set(table, 1L, "value", x[[length(x)]])
  }
  invisible()
}

# A copy that cannot alias `x`.
take_snapshot <- function(x) unserialize(serialize(x, NULL))

test_that("nothing taken from a handle or collapsed sets aliases it", {
  skip_if_not_installed("data.table")
  exome <- read_genotypes(get_example_file("exome.bed"))
  genes <- collapse_rare(exome, get_example_file("exome.sets"))
  inputs <- list(exome, genes, cbind(a = genes, b = genes))
  expected <- take_snapshot(inputs)
  for (x in inputs) {
    overwrite_in_place(tidy(x))
    overwrite_in_place(dimnames(x))
    overwrite_in_place(dimnames(as.matrix(x)))
    overwrite_in_place(attributes(as.data.frame(x))[c("names", "row.names")])
    overwrite_in_place(as_genotype_source(x)$variants)
    data.table::setnames(tidy(x), "pos", "position")
  }
  expect_identical(inputs, expected)
})

test_that("collapsed sets do not alias the genotypes or the table of sets", {
  skip_if_not_installed("data.table")
  withr::local_seed(1)
  counts <- simulate_genotypes(50, 4)
  for (x in list(counts, as.data.frame(counts))) {
    x <- take_snapshot(x)
    sets <- data.frame(set = c("a", "a", "b", "b"), variant = colnames(x))
    genes <- collapse_rare(x, sets, maf = 1)
    expected <- take_snapshot(genes)
    overwrite_in_place(list(sets, attributes(x)[c("dimnames", "row.names")]))
    expect_identical(rownames(x)[[1L]], "p50")
    expect_identical(genes, expected)
  }
})

test_that("sorting tidy() or a scan in place changes no other scan", {
  skip_if_not_installed("data.table")
  samples <- read.csv(get_example_file("people.csv"))
  exome <- read_genotypes(get_example_file("exome.bed"))
  for (x in list(exome, collapse_rare(exome, get_example_file("exome.sets")))) {
    scan_genotypes <- function() {
      compare_deviance(y ~ age, samples, genotypes = x, id = "IID", draws = 0)
    }
    get_log_bf <- function(scan) setNames(scan$log_bf, scan$variant)
    earlier <- scan_genotypes()
    expected <- take_snapshot(get_log_bf(earlier))
    data.table::setorderv(tidy(x), "pos", -1L)
    data.table::setorderv(scan_genotypes(), "p_value")
    expect_identical(get_log_bf(earlier), expected)
    expect_identical(get_log_bf(scan_genotypes()), expected)
  }
})
