read_sets <- function(...) {
  read_set_file(write_lines_to(c(...), local_temp_path("sets.txt")), NULL)
}

test_that("SKAT, REGENIE and SAIGE files give the same sets", {
  expected <- new_members(c("G1", "G1", "G2"), c("a", "b", "c"))
  expect_identical(read_sets("G1 a", "G1\tb", '"G2" "c"'), expected)
  expect_identical(read_sets("G1 1 10 a,b", "G2 X 20 c"), expected)
  expect_identical(read_sets("G1 var a b", "G2 var c"), expected)
  expect_identical(
    read_sets("# My sets", "Gene SNP\r", "", " G1  a \r", "G1 b", "G2 c", ""),
    expected
  )
  expect_identical(
    read_sets(
      "G1 var a b", "G2 var c", "G2 anno lof", "G1 anno lof syn",
      "G1 weight 1 2.5", "G2 weight 3"
    ),
    new_members(expected$set, expected$variant, c("lof", "syn", "lof"),
                c(1, 2.5, 3))
  )
})

test_that("a line that fits no format is named", {
  expect_input_error(read_sets("G1 a", "G1 b c", "G2 c"), "line 2.*G1 b c")
  expect_input_error(read_sets("G1|a", "G1|b"), "line 1")
  expect_input_error(read_sets("G1 1 10 a", "G2 1 20 b", "G3 1"), "line 3")
  expect_input_error(read_sets("G1 var a b", "G1 anno lof"), "line 2")
  expect_input_error(read_sets("G1 var a", "G2 anno lof"), "line 2")
  expect_input_error(read_sets("G1 var a", "G1 var b"), "line 2")
  expect_input_error(
    read_sets("G1 var a", "G2 var b", "G1 weight 1"), "finite numbers"
  )
})

test_that("the programs' own examples are read", {
  skat <- function(extension) {
    get_public_file(
      "genotypes", "skat", paste0("SKATBinary.example.", extension)
    )
  }
  handle <- read_genotypes(skat("bed"))
  sets <- read.table(skat("SetID"))
  counts <- as.matrix(handle)
  maf <- colMeans(counts, na.rm = TRUE) / 2
  expect_lte(max(maf), 0.5)
  expected <- sapply(split(sets$V2, sets$V1), function(set) {
    rowSums(counts[, set[maf[set] < 0.01]], na.rm = TRUE)
  })
  result <- collapse_rare(handle, skat("SetID"), method = "count")
  expect_identical(unclass(as.matrix(result)), expected)

  saige <- read_set_file(get_public_file(
    "genotypes", "saige", "group_new_chrposa1a2_withWeights.txt"
  ), NULL)
  expect_identical(as.vector(table(saige$set)), c(50L, 50L))
  expect_identical(saige$weight[1:2], c(7.8, 3.9))
  expect_identical(saige$category[10:11], c("lof", "missense"))
})

test_that("words keep their line numbers past comments and empty lines", {
  file <- local_text(c("# note", "a\t b  c", "", "\"d\""), end = "\r\n")
  lines <- read_words(file, NULL)
  expect_equal(lines$line, c(2, 4))
  expect_identical(get_nth_words(lines, 1L), c("a", "d"))
  expect_identical(get_nth_words(lines, 3L), c("c", NA))
})

test_that("EPACTS, GMMAT and rvtests files find the same variants", {
  handle <- read_genotypes(write_vcf_records(
    "100 . A G GT 0/1 0/0 0/0 0/0", "200 rs2 C T GT 0/0 0/1 0/0 0/0",
    "300 rs3 G GA GT 0/0 0/0 0/1 0/0", "100000 rs4 T C GT 0/0 0/0 0/0 0/1"
  ))
  run_collapse <- function(..., method = "any") {
    sets <- write_lines_to(c(...), local_temp_path("sets"))
    result <- collapse_rare(handle, sets, maf = 1, method = method)
    unname(unclass(as.matrix(result)))
  }
  expected <- cbind(c(1, 1, 1, 0), c(0, 0, 0, 1))
  expect_identical(
    run_collapse(
      "A\t1:100_A/G\t1:200_C/T_Stop:A\t1:300_G/GA", "B\t1:100000_T/C"
    ),
    expected
  )
  expect_identical(
    run_collapse("A 1:100-200,chr1:150-300", "B 1:301-100000"), expected
  )
  expect_identical(run_collapse("A 1:100-200", "B rs4", "A rs3"), expected)
  gmmat <- c(
    "A 1 100 A G 1", "A 1 200 C T 2", "A 1 300 G GA 3", "B 1 1e+05 T C 4"
  )
  expect_identical(run_collapse(gmmat), expected)
  expect_identical(run_collapse(gmmat, method = "weighted"), expected * 1:4)
  expect_identical(
    run_collapse(
      "A 1:100_A/G;1 1:200_C/T;2 1:300_G/GA;3", "B 1:100000_T/C;4",
      method = "weighted"
    ),
    expected * 1:4
  )
  expect_message(run_collapse("A 1:100-200", "B 2:1-500"), "2:1-500")
})

test_that("REGENIE's annotations may have a domain and several weights", {
  file <- write_lines_to(
    c("a G lof 1 0.5 NA", "b G kinase mis 2 1e-3", "c G NULL 0", "d G x NULL"),
    local_temp_path("notes")
  )
  expect_identical(
    read_annotations(file, NULL)$category, c("lof", "mis", "NULL", "NULL")
  )
})

test_that("a header names the columns, in any order", {
  expected <- new_members(c("G1", "G2"), c("a", "b"), c("lof", "mis"), 1:2 / 2)
  expect_identical(
    read_sets("SNP weight Gene category", "a 0.5 G1 lof", "b 1 G2 mis"),
    expected
  )
  expect_identical(
    read_sets("set,variant,category,weight", "G1,a,lof,.5", '"G2","b",mis,1'),
    expected
  )
  expect_identical(
    read_sets("group chr pos alt ref weight", "G 1 5 AT A 1")$variant,
    "1:5:A:AT"
  )
  expect_input_error(read_sets("set variant", "G1 a b"), "line 2")
})

test_that("no variant of a line is dropped", {
  ids <- c("1_100_A_G", "1_200_C_T", "1_300_G_A")
  expect_identical(read_sets(paste(c("G", ids), collapse = " "))$variant, ids)
  expect_identical(read_sets("G rs1 rs2 rs3")$variant, c("rs1", "rs2", "rs3"))
  expect_identical(read_sets("G 1 5 v1, v2 v3")$variant, c("v1", "v2", "v3"))
  expect_input_error(read_sets("G 1 100 A G"), "line 1")
  expect_input_error(read_sets("G 1:1-5 1:8-9"), "line 1")
})

test_that("ranges may be open, and an unclear one is an error", {
  handle <- read_genotypes(write_vcf_records(
    paste(1:6 * 1000, paste0("rs", 1:6), "A G GT 0/1 0/0")
  ))
  get_members <- function(...) {
    sets <- tidy(collapse_rare(handle, local_text(c(...)), maf = 1))
    unname(lapply(sets$rare, function(ids) as.integer(sub("rs", "", ids))))
  }
  expected <- list(c(1L, 2L, 4L), 5:6)
  expect_identical(
    get_members("A 1:1000-2000,1:4000-4000", "B 1:5000-"), expected
  )
  expect_identical(
    get_members("A 1:1,000-2,000,1:4e+03-4e+03 note", "B 1:5000- note"),
    expected
  )
  expect_identical(get_members("A rs1,rs2,1:4000:A:G", "B 1:5000-"), expected)
  expect_input_error(get_members("A 1:1-9", "B 1:5000"), "line 2.*1:100-100")
  expect_input_error(get_members("A 1:1-9,1:5000"), "line 1")
  for (range in c("1:2000-1000", "1:1000..2000", "1:1000-2kb")) {
    expect_input_error(get_members(paste("A", range), "B rs1"), "the range")
  }
})

test_that("swapped columns are an error that a header resolves", {
  handle <- read_genotypes(write_vcf_records(
    paste(1:4 * 100, paste0("rs", 1:4), "A G GT 0/1 0/0")
  ))
  count_found <- function(lines) {
    tidy(collapse_rare(handle, local_text(lines), maf = 1))$n_found
  }
  for (sets in list(c("A", "B"), c("rs1", "rs4"), c("1:1-300", "1:301-400"))) {
    swapped <- paste(paste0("rs", 1:4), sets[c(1, 1, 1, 2)])
    expect_input_error(count_found(swapped), "swapped.*variant set")
    expect_identical(count_found(c("variant set", swapped)), c(3L, 1L))
  }
  # Sets may be named after a variant, and windows may outnumber variants.
  expect_identical(count_found(c("rs1 rs1", "rs1 rs2", "rs4 rs4")), 2:1)
  expect_identical(count_found(c("1:1-150 rs1", "1:50-199 rs1")), c(1L, 1L))
})

test_that("masks take REGENIE's separators", {
  file <- local_text(c("M1 lof", "M2 lof, mis", "M3,lof,mis"))
  both <- c("lof", "mis")
  expect_identical(
    read_masks(file, NULL), list(M1 = "lof", M2 = both, M3 = both)
  )
  expect_input_error(read_masks(local_text("lof,mis M2"), NULL), "line 1")
})
