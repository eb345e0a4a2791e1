test_that("`variants` takes every spelling that sets take", {
  handle <- read_genotypes(write_vcf_records(
    "100 rs1 A G GT 0/1 0/0", "200 rs2 C T,G GT 0/1 0/2",
    "300 . G GA GT 0/1 1/1"
  ))
  get_names <- function(...) colnames(as.matrix(handle, c(...)))
  spellings <- c("1:100:A:G", "chr1_100_G_A_b38", "1:100_A/G", "1:100", "rs1_G")
  expect_identical(get_names(spellings), rep("rs1", 5))
  sets <- as.list(rlang::set_names(spellings))
  collapsed <- collapse_rare(handle, sets, maf = 1)
  expect_identical(tidy(collapsed)$n_found, rep(1L, 5))
  both <- c("rs2:C:T", "rs2:C:G")
  expect_identical(get_names("rs2", "1:100-100"), c(both, "rs1"))
  expect_identical(get_names("1:1-200,1:200-"), colnames(handle))
  expect_input_error(get_names("1:200"), "needs alleles")
  expect_identical(get_names("1:200:C:G"), both[[2L]])
  expect_input_error(get_names("1:100:A:C"), "lack")

  data <- data.frame(age = 1:2, `1:100:A:G` = 0:1, rs7_A = 2:1)
  expect_identical(
    resolve_variant_names(data, c("rs7", "chr1:100:G:A", "rs7_A"), NULL),
    c("rs7_A", "X1.100.A.G")
  )
})

test_that("`condition` takes them too", {
  withr::local_seed(1)
  counts <- simulate_genotypes(200, 11, missing = 0)[, c(2, 5, 8, 11)]
  handle <- read_genotypes(write_bed(counts, local_temp_path("x")))
  data <- data.frame(IID = rownames(counts), y = rbinom(200, 1, 0.4))
  run_scan <- function(condition) {
    compare_deviance(
      y ~ 1, data, genotypes = handle, id = "IID", draws = 0,
      condition = condition
    )$p_value
  }
  expected <- run_scan(c("v2", "v5"))
  for (condition in list("1:10-20", c("chr1:10:G:A", "v2", "1:20"))) {
    expect_identical(expect_silent(run_scan(condition)), expected)
  }
})
