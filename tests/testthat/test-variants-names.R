test_that("every notation of a chromosome gives one name", {
  inputs <- c("chr1", "01", "CHR22", "Chr_2", " 7", "3.0", "NC_000010.11")
  expect_identical(
    normalise_chr(inputs), c("1", "1", "22", "2", "7", "3", "10")
  )
  expect_identical(
    normalise_chr(c("23", "chrX", "x", "24", "chrM", "mt", "26")),
    c("X", "X", "X", "Y", "MT", "MT", "MT")
  )
  expect_identical(normalise_chr(c(2, 23, NA)), c("2", "X", NA))
  expect_identical(normalise_chr(factor(c("chr9", "chr2"))), c("9", "2"))
  expect_identical(normalise_chr(integer()), character())
})

test_that("other names and other species' numbers are kept", {
  others <- c("chr6_cox_hap2", "2L", "scaffold_1", "25", "0")
  expect_identical(normalise_chr(others), others)
  expect_identical(normalise_chr(c("23", "chr29", "X")), c("23", "29", "X"))
  expect_identical(normalise_chr(c(".", "")), c(NA_character_, NA))
})

test_that("every format of a site ID is parsed", {
  ids <- c(
    "1:100:A:G", "chr1_100_A_G_b38", "1-100-A-G", "1:100_A/G", "1:100[b37]A,G",
    "X1.100.A.G", "NC_000001.11:g.100A>G", "NC_000001.11:99:A:G",
    "Chr01:100A>G", "1:100:A:G:rs7", "rs7:1:100:A:G", "1:100_A/G_missense",
    "1:100:A:G_G"
  )
  sites <- parse_variant_ids(ids)
  expect_identical(unique(do.call(paste, sites[1:4])), "1 100 A G")
  expect_identical(which(sites$name == "rs7"), 10:11)
})

test_that("an ID gives only the components that it contains", {
  expected <- c(
    `chrX:5` = "X 5 NA NA NA", `23:5:SNP` = "X 5 NA NA NA",
    rs1_A_G = "NA NA A G rs1", rs1_T = "NA NA T NA rs1",
    `rs1:55:AT:A` = "NA 55 AT A rs1", `AX-12_C_T` = "NA NA C T AX-12",
    `2:9:A:<DEL>` = "2 9 A <DEL> NA", HLA_A = "NA NA NA NA HLA_A",
    `scaffold_3:9:A:C` = "scaffold_3 9 A C scaffold_3:9",
    snp_12 = "NA NA NA NA snp_12", `.` = "NA NA NA NA NA"
  )
  expect_identical(
    do.call(paste, parse_variant_ids(names(expected))), unname(expected)
  )
  expect_identical(lengths(parse_variant_ids(character()), FALSE), integer(5))
})
