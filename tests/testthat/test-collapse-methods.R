test_that("counts above 2 stay usable as columns of a data frame", {
  counts <- matrix(0, 10, 9)
  counts[1, ] <- 1
  counts[2, 1] <- 1
  result <- collapse_rare(counts, method = "count", maf = 0.2)
  samples <- cbind(data.frame(id = 1:10), result)
  samples$taken <- as.matrix(result)[, 1]
  samples$matrix <- as.matrix(result)
  samples <- merge(samples[3:1, ], data.frame(id = 1:2))
  columns <- c("rare_count", "taken", "matrix")
  expect_identical(
    read_genotype_values(samples, columns), matrix(c(9, 1), 2, 3)
  )
  expect_identical(as_genotype_source(samples, c("id", "taken"))$is_score,
                   c(FALSE, TRUE))
  expect_identical(read_genotype_values(as.matrix(result))[1:3], c(9, 1, 0))
  expect_output(print(samples$taken), "^\\[1\\] 9 1$")
  expect_named(
    data.frame(burden = samples$taken, head(as.matrix(result), 2)),
    c("burden", "rare_count")
  )

  skip_if_not_installed("dplyr")
  expect_identical(dplyr::coalesce(as_score(c(9, NA)), 0), as_score(c(9, 0)))
  expect_identical(dplyr::coalesce(c(1, NA), samples$taken), as_score(c(1, 1)))
  kept <- dplyr::filter(tibble::as_tibble(samples[1:3]), id == 1)
  expect_identical(
    read_genotype_values(dplyr::bind_rows(kept, kept), "rare_count"),
    cbind(c(9, 9))
  )
})

test_that("collapsed sets bind into one result, by ID", {
  withr::local_seed(1)
  counts <- simulate_genotypes(300, 12)
  any <- collapse_rare(counts, list(A = c("v1", "v4"), B = "v3"), maf = 0.05)
  weighted <- collapse_rare(
    counts[300:1, ], list(A = c("v7", "v9")), method = "weighted", maf = 0.1
  )
  both <- cbind(any, w = weighted)
  expect_s3_class(both, "locusbayes_collapsed")
  expect_identical(colnames(both), c("A", "B", "w.A"))
  expect_identical(
    unname(unclass(as.matrix(both))),
    unname(cbind(as.matrix(any), unclass(as.matrix(weighted))[300:1, ]))
  )
  expect_identical(both$is_score, c(FALSE, FALSE, TRUE))
  expect_identical(both$unit, c(1, 1, weighted$unit))
  expect_identical(tidy(both)$rare, c(tidy(any)$rare, tidy(weighted)$rare))
  expect_output(print(both), "any rare allele.*0.05.*dbeta.*0.1")
  expect_identical(colnames(cbind(both, any))[4:5], c("A.1", "B.1"))
  expect_named(cbind(any, data.frame(y = 1:300)), c("A", "B", "y"))
  expect_identical(dim(rbind(any, any)), c(600L, 2L))
  expect_input_error(cbind(any, collapse_rare(counts[-1, ])), "same samples")
})
