test_that("the user's columns override those detected", {
  study <- cbind(make_study()[-10L], my_b = -1:-4, gene = "G", OR = 2)
  expect_equal(convert_quietly(study, c(beta = "my_b"))$beta, -1:-4)
  expect_equal(
    convert_quietly(study, c(odds_ratio = "OR"))$beta, rep(log(2), 4L)
  )
  expect_identical(
    convert_quietly(study, c(trait = "gene"))$trait, rep("G", 4L)
  )
  lines <- c("snp b se freq", "a 1 1 rare")
  expect_named(read_quietly(lines, c(eaf = NA)), c("variant", "beta", "se"))
  expect_input_error(as_sumstats(study, c(beta = "absent")), "absent")
  expect_input_error(as_sumstats(study, c(my_b = "beta")), "names from")
  expect_input_error(as_sumstats(study, "my_b"), "names from")
})

test_that("ambiguous columns are an error until one is selected", {
  study <- data.frame(BETA = 1, Beta = 2, SE = 1)
  expect_input_error(as_sumstats(study), "BETA, Beta")
  expect_identical(convert_quietly(study, c(beta = "Beta"))$beta, 2)
  expect_input_error(read_quietly(c("b b se", "1 2 3")), "Several")
})

test_that("effects that are all missing stay missing", {
  expect_identical(read_quietly(c("snp b se", "a NA NA"))$beta, NA_real_)
})

test_that("text stops a read only in a column that is needed", {
  lines <- c("SNP MAF N OR SE P", "a .3|.2 9 2 1 NS", "b .3|.2 ~9 0.5 1 0.488")
  expect_read(lines, list(maf = NULL, n = c(9, NA), beta = log(c(2, 0.5))))
  expect_message(read_sumstats(local_text(lines)), "~9")
  expect_input_error(read_quietly(lines, c(n = "N")), "Line 3 .* N")
  expect_input_error(read_quietly(lines, c(se = NA)), "Line 2 .* P")
  expect_input_error(read_quietly(c("b se p", "1(2) 1 0.3")), "Line 2")
  tidy <- data.frame(variant = "a", beta = 1, se = 1, p = "NS", N = "many")
  expect_identical(finemap(tidy)$pip, 1)
})
