make_sites <- function(variant, pos, alleles, chr = "1", ...) {
  data.frame(
    variant = variant, chr = chr, pos = pos,
    effect_allele = sub("/.*", "", alleles),
    other_allele = sub(".*/", "", alleles), ...
  )
}

get_match_indices <- function(x, y) match_variants(x, y)$index

# The row in `y`, negative if the effect alleles differ.
get_signed_indices <- function(x, y) with(match_variants(x, y), index * sign)

test_that("sites match whatever the ID, allele order, case or chr notation", {
  x <- make_sites(paste0("rs", 1:4), c(5L, 5L, 9L, 20L), c("A/G", "A/T"))
  y <- make_sites(
    ".", c(9, 5, 5, 20), c("g/a", "T/A", "A/G", "A/T"), c(rep("chr1", 3), "2")
  )
  expect_identical(get_signed_indices(x, y), c(3, -2, -1, NA))
})

test_that("IDs match across builds and for rows without a position", {
  x <- make_sites(paste0("rs", 1:3), 1:3, "A/G")
  y <- make_sites(paste0("rs", 3:1), 101:103, c("G/A", "A/C", "A/G"))
  matches <- match_variants(x, y)
  expect_identical(matches$index, c(3L, NA, 1L))
  expect_identical(as.character(matches$reason[[2]]), "other_alleles")
  expect_identical(matches$by, "ID")
  y <- make_sites(c("other", "rs2", "."), c(1, NA, NA), "A/G")
  expect_identical(get_match_indices(x, y), c(1L, 2L, NA))
  unnamed <- list(variant = c(".", NA, "rs1"))
  expect_identical(get_match_indices(unnamed, unnamed), c(NA, NA, 3L))
})

test_that("rsIDs take precedence over coincident positions", {
  x <- make_sites(paste0("rs", 1:50), 1:50, "A/G")
  expect_identical(get_match_indices(x, transform(x, pos = pos + 3)), 1:50)
  shifted <- transform(x, pos = pos + 1000 * (pos > 40))
  expect_identical(get_match_indices(x, shifted), 1:50)
  with_rsid <- transform(shifted, rsid = variant, variant = paste0("v", pos))
  expect_identical(get_match_indices(x, with_rsid), 1:50)
})

test_that("sites and alleles in IDs match columns, and give the sign", {
  x <- make_sites(paste0("rs", 1:3), 1:3, c("G/A", "C/T", "AT/A"))
  make_ids <- function(...) list(variant = c(...))
  expect_identical(
    get_signed_indices(x, make_ids("chr1_3_A_AT_b38", "1:2:C:T", "1-1-A-G")),
    c(3, -2, 1)
  )
  expect_identical(
    get_signed_indices(x, make_ids("rs1_G_A", "rs2_T_C", "rs3_A_C")),
    c(1, -2, NA)
  )
  expect_identical(
    get_signed_indices(x, make_ids("rs1_A", "rs2_C")), c(-1, 2, NA)
  )
  expect_identical(get_signed_indices(x, make_ids("1:2", "2:1")), c(NA, 1, NA))
  expect_identical(get_signed_indices(make_ids("1:2:C:T", "rs1"), x), c(-2, NA))
  expect_identical(
    get_match_indices(make_ids("1:2:C:T"), make_ids("a", "chr1_2_T_C")), 2L
  )
})

test_that("alleles match as digits, as I and D, and alone", {
  x <- make_sites(paste0("rs", 1:3), 1:3, c("G/A", "C/T", "AT/A"))
  expect_identical(
    get_signed_indices(x, make_sites(".", 1:3, c("1/3", "2/4", "D/I"))),
    c(-1, 2, -3)
  )
  single_allele <- list(variant = c("rs1", "rs2"), effect_allele = c("A", "C"))
  expect_identical(get_signed_indices(single_allele, x), c(-1, 2))
  two <- make_sites("rs1", 1, c("A/G", "T/G"))
  expect_identical(
    get_signed_indices(list(variant = "rs1", effect_allele = "T"), two), 2
  )
  matches <- match_variants(list(variant = "rs1", effect_allele = "G"), two)
  expect_identical(as.character(matches$reason), "ambiguous")
  expect_identical(
    get_match_indices(two, list(variant = "rs1")), c(NA_integer_, NA)
  )
})

test_that("long numbers and other encodings are the same IDs", {
  ids <- c("1234567890123456", "1234567890123457")
  expect_identical(
    get_match_indices(list(variant = as.double(ids)), list(variant = rev(ids))),
    2:1
  )
  utf8 <- c("a", "caf\u00e9")
  latin1 <- iconv(utf8, "UTF-8", "latin1")
  native <- `Encoding<-`(utf8, "unknown")
  expect_identical(
    get_match_indices(list(variant = utf8), list(variant = latin1)), 1:2
  )
  expect_identical(
    get_match_indices(list(variant = native), list(variant = utf8)), 1:2
  )
})

test_that("A/T and C/G take their sign from the strand and the frequencies", {
  x <- make_sites(
    ".", 1:5, c("A/G", "A/C", "A/T", "C/G", "A/T"), eaf = c(1, 1, 1, 5, 2) / 10
  )
  expect_identical(get_signed_indices(x, x), c(1, 2, 3, 4, 5))
  flipped <- make_sites(".", 1:5, c("T/C", "G/T", "T/A", "G/C", "A/T"))
  expect_identical(get_signed_indices(x, flipped), c(1, -2, 3, 4, -5))
  flipped$eaf <- c(1, 9, 1, 5, 2) / 10
  expect_identical(get_signed_indices(x, flipped), c(1, -2, 3, 4, NA))
  mixed <- rbind(x[1, ], flipped[-1, ])
  expect_identical(get_signed_indices(x, mixed), c(1, -2, 3, NA, 5))
  expect_identical(get_match_indices(x, mixed), 1:5)
})

test_that("an insertion and a deletion at one position are distinct", {
  x <- make_sites(1:3, c(5, 5, 9), c("A/AT", "AT/A", "C/CG"))
  y <- make_sites(4:5, c(5, 9), c("AT/A", "CG/C"))
  expect_identical(get_signed_indices(x, y), c(NA, 1, -2))
  x$ref_allele <- x$other_allele
  y$ref_allele <- y$other_allele
  expect_identical(get_signed_indices(x, y), c(NA, 1, NA))
  y$ref_allele <- y$effect_allele
  expect_identical(get_signed_indices(x, y), c(-1, NA, -2))
})

test_that("a shuffled, swapped and subsampled copy is matched", {
  set.seed(1)
  for (i in 1:10) {
    bases <- c("A", "C", "G", "T")
    alleles <- replicate(80, paste(sample(bases, 2), collapse = "/"))
    x <- make_sites(
      paste0("rs", 1:80), rep(1:40, 2), alleles, rep(1:2, each = 40)
    )
    rows <- sample(80, 60)
    y <- x[rows, ]
    swap <- stats::runif(60) < 0.5
    y[swap, 4:5] <- y[swap, 5:4]
    if (i %% 2 == 0) {
      y[4:5] <- lapply(y[4:5], chartr, old = "ACGT", new = "TGCA")
    }
    if (i %% 3 == 0) {
      y <- list(variant = do.call(paste, c(y[c(2, 3, 5, 4)], sep = "_")))
    }
    index <- match(1:80, rows)
    expect_identical(get_signed_indices(x, y), index * (1 - 2 * swap[index]))
  }
})

test_that("the message counts the matches and the reasons for the rest", {
  x <- make_sites(".", 1:5, "A/G")
  y <- make_sites(".", c(1:4, 4), c("A/G", "T/C", "A/C", "A/G", "A/G"))
  expect_message(
    inform_matches(match_variants(x, y), "`ld`"),
    "2 of 5 .*1 on the other strand.*1 not there; 1 with other.*1 that cannot"
  )
  expect_identical(get_match_indices(x[0, ], y), integer())
  expect_identical(get_match_indices(x, y[0, ]), rep(NA_integer_, 5))
})

test_that("large tables match as match() would, in any order", {
  set.seed(2)
  y <- sample(1e6, 30000)
  x <- c(y[sort(sample(30000, 25000))], sample(y, 5000), y[29990:30000])
  x <- x + 1e6 * (stats::runif(x) < 0.1)
  expect_identical(
    get_match_indices(list(variant = x), list(variant = y)), match(x, y)
  )
  as_sites <- function(x) make_sites(".", x %/% 3 + 1, "A/G", x %% 3 + 1)
  expect_identical(get_match_indices(as_sites(x), as_sites(y)), match(x, y))
  links <- link_variants(as_sites(y), as_sites(x))
  expect_identical(links[c("x", "y")], list(x = match(y, x), y = match(x, x)))
})

test_that("scaffolds with the same positions are distinguished", {
  x <- data.frame(
    variant = paste0("x", 1:600), chr = paste0("scaffold", rep(1:200, 3)),
    pos = rep(1:3, each = 200), effect_allele = "A", other_allele = "G"
  )
  rows <- withr::with_seed(1, sample(600, 500))
  y <- transform(x[rows, ], variant = paste0("y", rows))
  expect_identical(match_variants(x, y)$index, match(1:600, rows))
})
