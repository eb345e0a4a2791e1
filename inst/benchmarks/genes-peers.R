# The p-values of robust SKAT-O and ACAT-O on the power study's data, which
# genes-power.R reads. It takes about 15 minutes:
#   Rscript inst/benchmarks/genes-peers.R peers.rds
source("inst/benchmarks/genes-simulate.R")
replicates <- 200L
screened <- 300L

# SKAT's own functions, without a call to gc() that takes 40% of their time and
# changes no result. genes.R times them with it.
skat <- new.env(parent = asNamespace("SKAT"))
skat$gc <- function(...) NULL
for (name in c("SKATBinary_Robust", "SKATBinary_spa")) {
  skat[[name]] <- `environment<-`(get(name, skat), skat)
}

fit_baseline <- function(cohort, y) {
  SKAT::SKAT_Null_Model(
    y ~ age + sex + minority, cbind(cohort$samples, y = y), out_type = "D"
  )
}

as_dense_matrix <- function(gene, n) {
  vapply(gene$carriers, tabulate, numeric(n), n)
}

test_skat_o <- function(gene, fit) {
  genotypes <- as_dense_matrix(gene, length(fit$mu))
  skat$SKATBinary_Robust(genotypes, fit, method = "SKATO")$p.value
}

combine_cauchy <- function(p, weight = rep(1, length(p))) {
  pcauchy(
    weighted.mean(qcauchy(pmin(p, 0.999), lower.tail = FALSE), weight),
    lower.tail = FALSE
  )
}

# Dey and colleagues (2017): the carriers' exact cumulants, and a normal for the
# remaining variance. `dosage` is adjusted for the covariates.
compute_saddlepoint_p <- function(score, variance, dosage, mu) {
  remaining_variance <- max(
    variance - sum(dosage^2 * mu * (1 - mu)), 1e-3 * variance
  )
  logit <- qlogis(mu)
  compute_tail <- function(s) {
    slope <- function(t) {
      sum(dosage * (plogis(logit + t * dosage) - mu)) + t * remaining_variance
    }
    t <- uniroot(
      function(t) slope(t) - s, c(-1, 1), extendInt = "upX", tol = 1e-8
    )$root
    risk <- plogis(logit + t * dosage)
    value <- t^2 * remaining_variance / 2 +
      sum(
        log1p(-mu) - plogis(-logit - t * dosage, log.p = TRUE) - t * dosage * mu
      )
    w <- sign(t) * sqrt(2 * (t * s - value))
    v <- t * sqrt(sum(dosage^2 * risk * (1 - risk)) + remaining_variance)
    pnorm(-abs(w + log(v / w) / w))
  }
  max(min(compute_tail(score) + compute_tail(-score), 1), 1e-300)
}

# Davies's method for p <= 0.05, and otherwise two matched moments.
compute_quadratic_form_p <- function(q, covariance) {
  scale <- sum(covariance^2) / sum(diag(covariance))
  p <- pchisq(q / scale, sum(diag(covariance)) / scale, lower.tail = FALSE)
  if (p > 0.05) return(p)
  lambda <- eigen(covariance, TRUE, only.values = TRUE)$values
  exact <- SKAT:::Get_PValue.Lambda(lambda[lambda > 1e-8 * lambda[[1L]]], q)
  max(exact$p.value, 1e-300)
}

# ACAT-O is not on CRAN, so this follows its definition (Liu and colleagues
# 2019, Am J Hum Genet 104:410): the Cauchy combination of SKAT, the burden test
# and ACAT-V, each with Beta(1, 25) and Beta(1, 1) weights. ACAT-V pools the
# variants with at most 10 carriers. As published it uses normal tails, which
# fail with few cases, so a second version has saddlepoint tails beyond z = 2.
test_acat_o <- function(gene, fit, whitened) {
  samples <- unique(unlist(gene$carriers))
  count <- lengths(gene$carriers)
  g <- matrix(0, length(samples), length(count))
  rows <- match(unlist(gene$carriers), samples)
  g[cbind(rows, rep(seq_along(count), count))] <- 1
  mu <- fit$mu[samples]
  q <- whitened[samples, , drop = FALSE]
  along <- crossprod(q, g * fit$pi_1[samples])
  covariance <- crossprod(g * sqrt(fit$pi_1[samples])) - crossprod(along)
  score <- drop(crossprod(g, fit$res[samples]))
  burden <- function(weight) {
    s <- sum(weight * score)
    variance <- drop(weight %*% covariance %*% weight)
    p <- pchisq(s^2 / variance, 1, lower.tail = FALSE)
    if (s^2 < 4 * variance) return(c(p, p))
    dosage <- drop(g %*% weight)
    used <- dosage != 0
    dosage <- dosage - drop(q %*% (along %*% weight))
    c(p, compute_saddlepoint_p(s, variance, dosage[used], mu[used]))
  }
  z2 <- score^2 / diag(covariance)
  single <- matrix(pchisq(z2, 1, lower.tail = FALSE), length(count), 2L)
  inflation <- rep(1, length(count))
  for (j in which(z2 >= 4)) {
    single[j, ] <- burden(as.numeric(seq_along(count) == j))
    inflation[j] <- z2[j] / max(qchisq(single[j, 2L], 1, lower.tail = FALSE), 1)
  }
  pooled <- count <= 10L
  tests <- lapply(c(25, 1), function(shape) {
    weight <- dbeta(gene$maf, 1, shape) / shape
    maf <- c(gene$maf[!pooled], if (any(pooled)) mean(gene$maf[pooled]))
    parts <- rbind(single[!pooled, ], if (any(pooled)) burden(weight * pooled))
    rbind(
      skat = vapply(list(weight, weight * sqrt(inflation)), function(scale) {
        compute_quadratic_form_p(
          sum((weight * score)^2), covariance * tcrossprod(scale)
        )
      }, 0),
      burden = burden(weight),
      acat_v = apply(
        pmax(parts, 1e-300), 2L, combine_cauchy,
        dbeta(maf, 1, shape)^2 * maf * (1 - maf)
      )
    )
  })
  both <- apply(pmax(do.call(rbind, tests), 1e-300), 2L, combine_cauchy)
  c(acat_o = both[[1L]], acat_o_saddlepoint = both[[2L]],
    screen = min(tests[[1L]][c("skat", "burden"), 2L]))
}

whiten <- function(fit) {
  fit$X1 %*% solve(chol(crossprod(fit$X1 * sqrt(fit$pi_1))))
}

# SKAT-O is too slow for 20,000 null genes. It runs on those whose SKAT or
# burden p-value is smallest, and the rest count as p = 1. A false positive
# that this misses makes its threshold more lenient, which can only raise its
# power.
run_nulls <- function(cohort, trait) {
  nulls <- simulate_power_nulls(cohort, trait)
  fits <- lapply(nulls$outcomes, fit_baseline, cohort = cohort)
  p <- do.call(rbind, lapply(fits, function(fit) {
    t(vapply(nulls$genes, test_acat_o, numeric(3L), fit, whiten(fit)))
  }))
  p <- data.frame(p, skat_o = 1)
  for (i in order(p$screen)[seq_len(screened)]) {
    at <- arrayInd(i, lengths(nulls))
    p$skat_o[[i]] <- test_skat_o(nulls$genes[[at[[1L]]]], fits[[at[[2L]]]])
  }
  p
}

run_architecture <- function(architecture, cohort, trait) {
  as.data.frame(t(vapply(seq_len(replicates), function(replicate) {
    data <- simulate_power_replicate(cohort, trait, architecture, replicate)
    fit <- fit_baseline(cohort, data$y)
    c(
      test_acat_o(data$gene, fit, whiten(fit)),
      skat_o = test_skat_o(data$gene, fit)
    )
  }, numeric(4L))))
}

peers <- list()
for (trait in names(traits)) {
  cohort <- simulate_power_cohort(trait)
  for (name in c("null", names(architectures))) {
    peers[[trait]][[name]] <- if (name == "null") {
      run_nulls(cohort, trait)
    } else {
      run_architecture(name, cohort, trait)
    }
    saveRDS(peers, commandArgs(trailingOnly = TRUE)[[1L]])
    message(trait, ", ", name, ": ", round(proc.time()[[1L]]), " s")
  }
}
