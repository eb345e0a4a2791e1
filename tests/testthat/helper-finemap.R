make_four_variants <- function() {
  data.frame(
    variant = c("A", "B", "C", "D"),
    beta = c(0.2, 0.15, -0.12, 0.08),
    se = c(0.1, 0.05, 0.06, 0.08)
  )
}

# Loci of independent variants, the first of which has a signal near `z`.
simulate_loci <- function(sizes, z = 5, unit = 1) {
  count <- sum(sizes)
  se <- unit * exp(stats::runif(count, log(0.02), log(0.3)))
  data.frame(
    locus = rep(seq_along(sizes), sizes),
    variant = paste0("v", seq_len(count)),
    beta = se * stats::rnorm(count, z * (sequence(sizes) == 1L)),
    se = se
  )
}

# The Bayes factor as what it is: a ratio of two normal densities.
compute_density_log_bf <- function(beta, se, prior_var = 0.04) {
  stats::dnorm(beta, 0, sqrt(se^2 + prior_var), log = TRUE) -
    stats::dnorm(beta, 0, se, log = TRUE)
}

log_sum_exp <- function(x) max(x) + log(sum(exp(x - max(x))))

shuffle <- function(data) data[sample(nrow(data)), ]

# One of coloc's example studies as a data frame, with its LD as an attribute.
as_coloc_study <- function(name) {
  skip_if_not_installed("coloc")
  store <- new.env()
  utils::data("coloc_test_data", package = "coloc", envir = store)
  study <- store$coloc_test_data[[name]]
  structure(
    data.frame(
      variant = study$snp, beta = unname(study$beta),
      se = sqrt(unname(study$varbeta)), eaf = unname(study$MAF), n = study$N
    ),
    study = study, causal = study$snp[store$coloc_test_data$causals[[name]]]
  )
}

suppress_output <- function(code) {
  utils::capture.output(value <- suppressWarnings(suppressMessages(code)))
  value
}

# Loci of 20 variants whose causal one follows `coding` and `score`.
simulate_annotated_loci <- function(count) {
  data <- simulate_loci(rep(20, count), z = 0)
  data$coding <- stats::runif(nrow(data)) < 0.15
  data$score <- stats::rnorm(nrow(data), 500, 100)
  data$tissue <- sample(c("liver", "none", "none", "gut"), nrow(data), TRUE)
  weight <- exp(2 * data$coding + 0.005 * data$score)
  data$causal <- FALSE
  data$causal[tapply(seq_along(weight), data$locus, function(rows) {
    sample(rows, 1, prob = weight[rows])
  })] <- TRUE
  data$beta <- data$beta + data$causal * stats::rnorm(nrow(data), 0, 0.5)
  data
}

# A locus of 200 variants with one signal, whose z score is `z` at the middle.
simulate_one_peak <- function(z, n, m = 200) {
  eaf <- seq(0.1, 0.4, length.out = m)
  se <- 1 / sqrt(2 * n * eaf * (1 - eaf))
  noise <- stats::filter(stats::rnorm(m, 0, sqrt(0.19)), 0.9, "recursive")
  r <- 0.9^abs(seq_len(m) - m / 2 - 1)
  data.frame(
    chr = 1, pos = 1e6 + 100 * seq_len(m), effect_allele = "A",
    other_allele = "G", eaf, n,
    beta = se * as.vector(noise + r * (z - noise[r == 1])), se
  )
}
