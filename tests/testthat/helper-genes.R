# Reference implementations of the gene model, for the tests and for the
# script inst/benchmarks/genes-accuracy.R.

gene_prior <- local({
  sizes <- 0.1 * sqrt(2)^(0:11)
  edges <- c(0, sizes[-12L] * 2^0.25, Inf)
  list(
    families = list(
      shared = 0.2, independent = 0.3, dense = 0.15, single = 0.35
    ),
    fractions = c(0.05, 0.1, 0.2, 0.4, 0.6), effects = c(sizes, -sizes),
    dense_fraction = 0.9,
    dense = rep(c(0, 0, 10, 20, 25, 25, 20, numeric(5L)), 2L) / 200,
    shared = rep(c(1, 1, 3, 6, rep(13.5, 6L), 6, 2), 2L) / 200,
    get_single_weights = function(g) proportions(pmin(colSums(g > 0), 20)),
    normals = sapply(c(0.4, 0.8, 1.6), function(sd) {
      rep(diff(pnorm(edges, sd = sd)), 2L)
    }),
    single = function(b) {
      (dnorm(b, sd = 0.8) + dnorm(b, sd = 1.6) + dnorm(b, sd = 3.2)) / 3
    }
  )
})

log_sum_exp <- function(x) max(x) + log(sum(exp(x - max(x))))

# The prior mean of `compute_term(is_candidate, family_weights)` over the lists
# of variants that may be causal: all of them, and the ultra-rare ones.
average_candidates <- function(g, compute_term) {
  all_term <- compute_term(rep(TRUE, ncol(g)), gene_prior$families)
  is_ultra_rare <- colSums(g > 0) <= 5
  if (!any(is_ultra_rare)) {
    return(all_term)
  }
  0.9 * all_term + 0.1 * compute_term(
    is_ultra_rare, list(shared = 0.5, independent = 0.5, dense = 0, single = 0)
  )
}

# Every assignment of effects to the columns of `g`, with no clusters: effects
# add in a sample that carries several. The baseline is an intercept, which is
# integrated by quadrature.
enumerate_gene <- function(y, g) {
  m <- ncol(g)
  pattern <- do.call(paste, as.data.frame(g))
  dosages <- g[!duplicated(pattern), , drop = FALSE]
  counts <- rowsum(cbind(y, 1), pattern, reorder = FALSE)
  intercepts <- qlogis(mean(y)) + (-8:6) / sqrt(sum(y) * mean(1 - y))
  compute_log_marginal <- function(effects) {
    predictor <- effects %*% t(dosages)
    odds <- exp(predictor)
    terms <- vapply(intercepts, function(a) {
      a * sum(y) - drop(log1p(exp(a) * odds) %*% counts[, 2L])
    }, numeric(nrow(effects)))
    terms <- matrix(terms, nrow(effects))
    row_max <- terms[cbind(seq_len(nrow(terms)), max.col(terms, "first"))]
    drop(predictor %*% counts[, 1L]) + row_max + log(rowSums(exp(
      terms - row_max
    )))
  }

  index <- as.matrix(expand.grid(rep(list(0:24), m)))[-1L, , drop = FALSE]
  n_causal <- rowSums(index > 0L)
  get_assigned_values <- function(values) matrix(values[index + 1L], ncol = m)
  independent <- rowMeans(apply(gene_prior$normals, 2L, function(mass) {
    exp(rowSums(get_assigned_values(c(0, log(mass)))))
  }))
  largest <- do.call(pmax, as.data.frame(index))
  is_shared <- rowSums(index == largest) == n_causal
  shared <- is_shared * gene_prior$shared[largest]
  dense <- is_shared * gene_prior$dense[largest]
  single_effects <- seq(-14.975, 15, 0.05)
  effects <- rbind(
    get_assigned_values(c(0, gene_prior$effects)), diag(m) %x% single_effects
  )
  prior <- average_candidates(g, function(is_candidate, weight) {
    count <- sum(is_candidate)
    is_allowed <- rowSums(index[, !is_candidate, drop = FALSE]) == 0L
    get_subset_prior <- function(p) {
      by_count <- vapply(seq_len(m), function(k) {
        mean(p^k * (1 - p)^(count - k) / (1 - (1 - p)^count))
      }, 0)
      is_allowed * by_count[n_causal]
    }
    c(
      get_subset_prior(gene_prior$fractions) *
        (weight$independent * independent + weight$shared * shared) +
        get_subset_prior(gene_prior$dense_fraction) * weight$dense * dense,
      weight$single * outer(
        gene_prior$single(single_effects) * 0.05,
        gene_prior$get_single_weights(sweep(g, 2L, is_candidate, `*`))
      )
    )
  })
  terms <- log(prior) + compute_log_marginal(effects) - compute_log_marginal(
    matrix(0, 1L, m)
  )
  log_bf <- log_sum_exp(terms)
  list(log_bf = log_bf, pip = colSums((effects != 0) * exp(terms - log_bf)))
}

# The Bayes factor with the baseline `x` integrated by importance sampling.
# The columns of `g` must have disjoint carriers, and equally many each.
estimate_gene_log_bf <- function(y, x, g, draws = 1000L) {
  carriers <- which(rowSums(g) > 0)
  variant <- max.col(g[carriers, , drop = FALSE])
  m <- ncol(g)
  single_effects <- seq(-3, 6, 0.125)
  effects <- c(gene_prior$effects, single_effects)
  log_single <- log(
    gene_prior$get_single_weights(g) %o% gene_prior$single(single_effects) / 8
  )
  weight <- as.list(average_candidates(g, function(is_candidate, weight) {
    unlist(weight)
  }))
  cases <- drop(rowsum(y[carriers], variant))
  compute_conditional_log_bf <- function(risk) {
    log_ratio <- outer(cases, effects) -
      rowsum(log1p(outer(risk[carriers], expm1(effects))), variant)
    ratio <- exp(log_ratio[, 1:24])
    ratio <- cbind(ratio, ratio %*% gene_prior$normals)
    compute_terms <- function(p, prior) {
      gain <- colSums(log1p(p * ratio / (1 - p)))
      gain + log(-expm1(-gain)) - log(expm1(-m * log1p(-p))) + log(prior)
    }
    log_sum_exp(c(
      vapply(
        gene_prior$fractions, compute_terms, numeric(27L),
        c(weight$shared * gene_prior$shared, rep(weight$independent / 3, 3L)) /
          5
      ),
      compute_terms(
        gene_prior$dense_fraction, c(weight$dense * gene_prior$dense, 0, 0, 0)
      ),
      log_ratio[, -(1:24)] + log_single + log(weight$single)
    ))
  }
  # The proposal is a t with 8 degrees of freedom around a fit's baseline.
  estimate_integral <- function(columns, extra) {
    fit <- glm.fit(columns, y, family = binomial())
    k <- seq_len(ncol(x))
    information <- crossprod(columns * sqrt(fit$weights))
    root <- t(chol(solve(information + diag(1e-3, ncol(columns)))[k, k]))
    terms <- replicate(draws, {
      z <- rnorm(ncol(x)) / sqrt(rchisq(1L, 8) / 8)
      risk <- plogis(drop(x %*% (fit$coefficients[k] + root %*% z)))
      sum(log(abs(1 - y - risk))) + extra(risk) + sum(log(diag(root))) +
        (8 + ncol(x)) / 2 * log1p(sum(z^2) / 8)
    })
    weights <- exp(terms - max(terms))
    c(log_sum_exp(terms), var(weights) / mean(weights)^2 / draws)
  }
  with_gene <- estimate_integral(cbind(x, g), compute_conditional_log_bf)
  without <- estimate_integral(x, function(risk) 0)
  c(log_bf = with_gene[[1L]] - without[[1L]],
    se = sqrt(with_gene[[2L]] + without[[2L]]))
}

# A matrix with a column for each vector of carriers.
make_carrier_matrix <- function(carriers, n) {
  g <- vapply(carriers, tabulate, numeric(n), n)
  colnames(g) <- paste0("v", seq_along(carriers))
  g
}

# A matrix of variants with these carrier counts and disjoint carriers.
make_disjoint_variants <- function(counts, n) {
  carriers <- split(sample(n, sum(counts)), rep(seq_along(counts), counts))
  make_carrier_matrix(carriers, n)
}

# `effects` has a log odds ratio for each column of `g`.
simulate_gene_samples <- function(g, effects = numeric(ncol(g)),
                                  intercept = -1) {
  samples <- data.frame(age = rnorm(nrow(g)))
  predictor <- intercept + samples$age / 2 + drop(g %*% effects)
  samples$y <- rbinom(nrow(g), 1L, plogis(predictor))
  samples$level <- rnorm(nrow(g), predictor)
  samples
}

test_genes <- function(samples, g, ..., formula = y ~ age, maf = 0.05) {
  gene_evidence(formula, samples, g, ..., maf = maf)
}

# Sets of `size` consecutive columns.
make_consecutive_sets <- function(g, size) {
  data.frame(set = (seq_len(ncol(g)) - 1L) %/% size, variant = colnames(g))
}

# A sparse matrix of independent variants with these carrier counts.
make_sparse_variants <- function(counts, n) {
  Matrix::sparseMatrix(
    unlist(lapply(counts, sample.int, n = n)), rep(seq_along(counts), counts),
    x = 1, dims = c(n, length(counts)),
    dimnames = list(NULL, paste0("v", seq_along(counts)))
  )
}
