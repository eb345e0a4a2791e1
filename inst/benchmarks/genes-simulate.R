# Simulated cohorts and genes, which the other genes-*.R scripts share.
options(cli.progress_show_after = Inf)

# Age, sex, and a minority of 20% with a higher risk.
# `case_fraction` is the expected fraction of cases.
simulate_cohort <- function(n, case_fraction) {
  samples <- data.frame(
    age = rnorm(n), sex = rbinom(n, 1L, 0.5), minority = rbinom(n, 1L, 0.2)
  )
  risk <- 0.5 * samples$age + 0.3 * samples$sex + 0.5 * samples$minority
  intercept <- uniroot(
    function(a) mean(plogis(a + risk)) - case_fraction, c(-9, 3)
  )
  list(n = n, samples = samples, eta = risk + intercept$root)
}
baseline <- y ~ age + sex + minority

# Each variant is a vector of its carriers. Half are singletons, a fifth are
# private to the minority, and a tenth copy all or most of another's carriers.
# The classes are 1 for loss of function, 2 for damaging and 3 for other.
simulate_gene <- function(cohort, m = sample(30:100, 1L)) {
  max_count <- cohort$n * 0.02 - 1
  minority <- which(cohort$samples$minority == 1L)
  counts <- sample.int(max_count, m, TRUE, seq_len(max_count)^-1.7)
  carriers <- lapply(counts, function(count) {
    if (runif(1L) < 0.2) {
      minority[sample.int(length(minority), count, useHash = TRUE)]
    } else {
      sample.int(cohort$n, count, useHash = TRUE)
    }
  })
  for (j in which(runif(m) < 0.1)) {
    original <- carriers[[sample.int(m, 1L)]]
    partial_copy <- unique(c(
      original[runif(length(original)) < 0.8],
      sample.int(cohort$n, ceiling(length(original) / 5), useHash = TRUE)
    ))
    carriers[[j]] <- if (runif(1L) < 0.5) original else partial_copy
  }
  list(
    carriers = carriers, class = sample.int(3L, m, TRUE, c(0.15, 0.3, 0.55)),
    maf = lengths(carriers) / (2 * cohort$n)
  )
}

# `effects` are log odds ratios, which add in a carrier of several variants.
simulate_outcome <- function(cohort, gene = NULL, effects = NULL) {
  eta <- cohort$eta
  for (j in which(effects != 0)) {
    eta[gene$carriers[[j]]] <- eta[gene$carriers[[j]]] + effects[[j]]
  }
  as.numeric(runif(cohort$n) < plogis(eta))
}

draw_causal <- function(probabilities) {
  repeat {
    causal <- runif(length(probabilities)) < probabilities
    if (any(causal)) return(causal)
  }
}

# Each gives a gene's effects, sized for 10,000 samples of which half, or 1 in
# 51, are cases.
architectures <- list(
  all = function(gene, balanced) {
    rep(if (balanced) 0.45 else 0.95, length(gene$maf))
  },
  sparse = function(gene, balanced) {
    draw_causal(0.15 + 0 * gene$maf) * (if (balanced) 0.65 else 0.72) *
      -log10(gene$maf)
  },
  mixed = function(gene, balanced) {
    m <- length(gene$maf)
    draw_causal(rep(0.3, m)) * sample(c(-1, 1), m, TRUE) *
      runif(m, 0.5, 1.5) * if (balanced) 1.4 else 2.4
  },
  one = function(gene, balanced) {
    count <- lengths(gene$carriers)
    j <- which(count >= min(15, max(count)))
    j <- j[sample.int(length(j), 1L)]
    size <- if (balanced) 13.5 / sqrt(count[j]) else 5.9 / count[j]^0.25
    replace(0 * count, j, size)
  },
  by_class = function(gene, balanced) {
    draw_causal(c(0.8, 0.25, 0.02)[gene$class]) *
      runif(length(gene$maf), 0.5, 1.5) * if (balanced) 1.3 else 1.85
  },
  # The priors were not tuned on the last two, although the first of them
  # motivated the ultra-rare prior. Only variants with at most five carriers are
  # causal in it.
  ultra_rare = function(gene, balanced) {
    count <- lengths(gene$carriers)
    draw_causal(0.7 * (count <= max(5, min(count)))) *
      rgamma(length(count), 4, 4) * if (balanced) 1.8 else 2.2
  },
  # Loss of function protects, and half of the damaging variants raise the risk
  # by skewed amounts.
  gain_and_loss = function(gene, balanced) {
    draw_causal(c(0.9, 0.5, 0)[gene$class]) * c(-1, 1, 0)[gene$class] *
      rexp(length(gene$maf)) * if (balanced) 1.2 else 2
  }
)

# A list of genes as one sparse matrix of samples by variants, and its sets.
as_genotypes <- function(genes, n) {
  carriers <- unlist(lapply(genes, `[[`, "carriers"), recursive = FALSE)
  classes <- lapply(genes, `[[`, "class")
  variant <- paste0("v", seq_along(carriers))
  list(
    matrix = Matrix::sparseMatrix(
      unlist(carriers), rep(seq_along(carriers), lengths(carriers)),
      x = 1, dims = c(n, length(carriers)), dimnames = list(NULL, variant)
    ),
    sets = data.frame(
      set = paste0("gene", rep(seq_along(genes), lengths(classes))),
      variant = variant,
      category = c("lof", "damaging", "other")[unlist(classes)]
    )
  )
}
class_masks <- list(
  lof = "lof", damaging = c("lof", "damaging"),
  all = c("lof", "damaging", "other")
)

# The power study's data. Every method gets the same, from these seeds.
traits <- c(balanced = 0.5, `1:50` = 1 / 51)
simulate_power_cohort <- function(trait) {
  set.seed(7100L + match(trait, names(traits)))
  simulate_cohort(10000L, traits[[trait]])
}

simulate_power_replicate <- function(cohort, trait, architecture, replicate) {
  set.seed(
    7e6 + 1e5 * match(trait, names(traits)) +
      1e4 * match(architecture, names(architectures)) + replicate
  )
  gene <- simulate_gene(cohort)
  effects <- architectures[[architecture]](gene, trait == "balanced")
  y <- simulate_outcome(cohort, gene, effects)
  list(gene = gene, effects = effects, y = y)
}

# Each of 1,000 genes is tested against each of 20 outcomes.
simulate_power_nulls <- function(cohort, trait) {
  set.seed(7200L + match(trait, names(traits)))
  list(
    genes = replicate(1000L, simulate_gene(cohort), simplify = FALSE),
    outcomes = replicate(20L, simulate_outcome(cohort), simplify = FALSE)
  )
}
