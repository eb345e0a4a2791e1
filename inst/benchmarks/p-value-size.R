# The true size of `p_value` and `p_lrt` over the nominal one. Each part can be
# run alone by giving its name: tables or simulation.
source("inst/benchmarks/harness.R")
parts <- commandArgs(TRUE)
if (length(parts) == 0L) parts <- c("tables", "simulation")

compare <- function(samples, genotypes, ...) {
  suppressWarnings(suppressMessages(compare_deviance(
    y ~ ., samples,
    genotypes = genotypes, draws = 0, threads = 1L, ...
  )))
}

# Without covariates, the carriers who are cases are hypergeometric.
if ("tables" %in% parts) {
  levels <- 10^seq(-2, -6, by = -0.05)
  cases <- expand.grid(
    case_fraction = c(0.5, 0.3, 0.1, 0.01), n = c(400, 20000)
  )
  sizes <- Map(cases$n, cases$case_fraction, f = function(n, case_fraction) {
    case_count <- n * case_fraction
    grid <- do.call(rbind, lapply(c(1:30, 4:10 * 10, 101, 150), function(m) {
      data.frame(m = m, case_count = 0:min(m, case_count))
    }))
    grid$probability <- dhyper(
      grid$case_count, case_count, n - case_count, grid$m
    )
    grid <- grid[grid$probability > 1e-10, ]
    rows <- Map(
      \(m, j) c(seq_len(j), case_count + seq_len(m - j)), grid$m,
      grid$case_count
    )
    actual <- compare(
      data.frame(y = rep(1:0, c(case_count, n - case_count))),
      Matrix::sparseMatrix(
        unlist(rows), rep(seq_along(rows), grid$m),
        x = 1, dims = c(n, length(rows))
      )
    )
    compute_max_size <- function(p) {
      sizes <- rowsum(grid$probability * outer(p, levels, `<=`), grid$m)
      max(t(sizes) / levels)
    }
    data.frame(
      samples = n, `case_fraction of cases` = case_fraction,
      p_value = compute_max_size(actual$p_value),
      p_lrt = compute_max_size(actual$p_lrt), check.names = FALSE
    )
  })
  report(
    "Worst size over nominal: 1 to 150 carriers, levels from 1e-2 to 1e-6",
    do.call(rbind, sizes)
  )
}

# Each study has new outcomes and new variants. A variant is likelier where the
# first covariate is high, and so is the disease.
if ("simulation" %in% parts) {
  set.seed(1)
  simulate <- function(n, covariates, case_fraction, carriers, calls, studies) {
    p <- replicate(studies, simplify = FALSE, {
      x <- matrix(rnorm(n * covariates), n)
      risk <- plogis(qlogis(case_fraction) + 0.7 * x[, 1L] + 0.3 * x[, 2L])
      samples <- data.frame(y = rbinom(n, 1L, risk), x)
      if (calls == "matched pairs") {
        samples <- data.frame(y = 0:1, pair = factor(rep(1:(n / 2), each = 2L)))
      }
      variant_count <- 500L
      rows <- sample.int(n, carriers * variant_count, TRUE, exp(0.5 * x[, 1L]))
      g <- Matrix::sparseMatrix(
        rows, rep(seq_len(variant_count), each = carriers),
        x = 1, dims = c(n, variant_count)
      )
      g@x <- pmin(g@x, 2)
      simulate_sparse <- function(values) {
        Matrix::rsparsematrix(n, variant_count, 0.05, rand.x = values)
      }
      if (calls == "dosages") {
        g@x <- g@x * rbeta(length(g@x), 8, 1)
        g <- g + simulate_sparse(\(m) rexp(m, 100))
        g@x <- pmin(g@x, 2)
      }
      if (calls == "5% missing") {
        g <- g + simulate_sparse(\(m) rep(NA_real_, m))
      }
      # A narrow prior makes the Bayes factors, which are not needed, quick.
      actual <- compare(samples, g, prior_var = 1e-6)
      cbind(actual$p_value, actual$p_lrt)
    })
    p <- stats::na.omit(do.call(rbind, p))
    data.frame(
      samples = n, covariates = covariates, cases = case_fraction,
      carriers = carriers,
      calls = calls, tests = nrow(p),
      `p_value at 0.01` = mean(p[, 1L] <= 0.01) / 0.01,
      `at 0.001` = mean(p[, 1L] <= 0.001) / 0.001,
      `p_lrt at 0.01` = mean(p[, 2L] <= 0.01) / 0.01,
      `at 0.001` = mean(p[, 2L] <= 0.001) / 0.001, check.names = FALSE
    )
  }
  studies <- 40L
  cases <- utils::read.csv(text = "n,covariates,case_fraction,carriers,calls
    60,3,0.5,8,hard
    100,10,0.5,10,hard
    100,10,0.3,40,hard
    100,25,0.5,20,hard
    300,5,0.05,10,hard
    300,5,0.5,8,dosages
    300,5,0.2,150,5% missing
    60,2,0.5,20,matched pairs
    4000,5,0.5,8,hard
    4000,5,0.5,8,dosages
    4000,5,0.01,30,dosages
    4000,5,0.1,20,5% missing
    4000,5,0.01,200,hard
    4000,5,0.1,600,hard", strip.white = TRUE)
  report(
    "Size over nominal, with covariates fitted",
    do.call(rbind, do.call(Map, c(list(simulate), cases, studies = studies)))
  )
}
