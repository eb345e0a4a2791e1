test_that("data frames of sets are read whatever their columns are called", {
  expected <- new_members(c("7", "100000"), c("a", "b"))
  tables <- list(
    data.frame(set = c(7, 1e5), variant = factor(c("a", "b"))),
    data.frame(SNP = c("a", "b"), Gene = c("7", "100000"), note = 1),
    data.frame(V1 = c(7L, 100000L), V2 = c("a", "b")),
    list(`7` = "a", `100000` = "b")
  )
  for (sets in tables) {
    expect_identical(as_set_members(sets, NULL, NULL, NULL), expected)
  }
})

test_that("the sets' own weights replace the Beta density", {
  counts <- cbind(a = c(1, 0, 0, 0), b = c(1, 1, 0, 0))
  sets <- data.frame(set = "g", variant = c("a", "b"), weight = c(3, 0.5))
  result <- collapse_rare(counts, sets, method = "weighted", maf = 1)
  expect_identical(as.vector(as.matrix(result)), c(3.5, 0.5, 0, 0))
  expect_output(print(result), "own weights")
  counted <- collapse_rare(counts, sets, method = "count", maf = 1)
  expect_identical(as.vector(as.matrix(counted)), c(2, 1, 0, 0))
  sets$variant <- "a"
  expect_input_error(collapse_rare(counts, sets), "two weights")
  sets$weight <- c(NA, -1)
  expect_input_error(collapse_rare(counts, sets), "0 or more")
})

test_that("sets that cannot be used are errors", {
  members <- function(sets) as_set_members(sets, NULL, NULL, NULL)
  expect_input_error(members(data.frame(a = 1, b = 2)), "needs the columns")
  expect_input_error(members(data.frame(set = c(1, NA), snp = "a")), "row 2")
  expect_input_error(members(list("a")), "each with a name")
  expect_input_error(members(list(g = character())), "no variants")
})

test_that("masks give a factor for each set and group of categories", {
  counts <- diag(5)[, 1:4]
  colnames(counts) <- c("a", "b", "c", "d")
  file <- function(...) write_lines_to(c(...), local_temp_path("x", test))
  test <- environment()
  sets <- file("G1 1 1 a,b,d", "G2 1 9 b,c")
  annotations <- file("a G1 lof", "b G1 kinase mis", "b G2 syn 0.5", "c G2 mis")
  run_collapse <- function(masks, annotations) {
    collapse_rare(
      counts, sets, maf = 1, annotations = annotations, masks = masks
    )
  }
  result <- run_collapse(file("M1 lof", "M2 lof,mis,NULL"), annotations)
  expect_identical(as.matrix(result), cbind(
    G1.M1 = c(1, 0, 0, 0, 0), G1.M2 = c(1, 1, 0, 1, 0), G2.M1 = 0,
    G2.M2 = c(0, 0, 1, 0, 0)
  ))
  expect_message(
    run_collapse(list(M = c("lof", "LoF")), annotations), "has: LoF"
  )
  expect_input_error(
    run_collapse(list(M = "LoF"), annotations), "from lof, mis"
  )
  expect_input_error(run_collapse(list(M = "lof"), NULL), "Give")
  expect_input_error(run_collapse(NULL, annotations), "along with")
  expect_input_error(run_collapse(list(M = "lof"), file("G1 a lof")), "none of")
  expect_input_error(run_collapse(file("M"), annotations), "line 1")
  expect_input_error(
    run_collapse(file("M lof", "M mis"), annotations), "repeats"
  )
})

test_that("REGENIE's example gives the variants of each mask", {
  regenie <- function(extension) {
    get_public_file("genotypes", "regenie", paste0("example_3chr.", extension))
  }
  result <- suppressMessages(collapse_rare(
    read_genotypes(regenie("bed")), regenie("setlist"),
    maf = 1, annotations = regenie("annotations"), masks = regenie("masks")
  ))
  notes <- read.table(regenie("annotations"))
  listed <- strsplit(read.table(regenie("setlist"))$V4[[1]], ",")[[1]]
  expect_identical(colnames(result)[1:3], paste0("SET1.M", 1:3))
  expect_setequal(
    tidy(result)$rare[[1]],
    intersect(listed, notes$V1[notes$V2 == "SET1" & notes$V3 == "pLof"])
  )
})
