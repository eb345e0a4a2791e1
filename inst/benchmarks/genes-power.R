# Power beside robust SKAT-O and ACAT-O, behaviour under the null, and the
# calibration of the variants' PIPs. It takes 2 minutes after genes-peers.R:
#   Rscript inst/benchmarks/genes-power.R peers.rds
source("inst/benchmarks/harness.R")
source("inst/benchmarks/genes-simulate.R")
peers <- readRDS(commandArgs(trailingOnly = TRUE)[[1L]])
level <- 0.001

test_genes <- function(genotypes, cohort, y, ...) {
  gene_evidence(
    baseline, cbind(cohort$samples, y = y), genotypes$matrix, genotypes$sets,
    threads = 1L, ...
  )
}

# Each method's statistic, such that smaller is stronger. Only `with_masks`
# uses the variants' classes.
collect_statistics <- function(plain, masked, peer) {
  data.frame(
    bayes_factor = -plain$log_bf, p_value = plain$p_value,
    with_masks = -masked$log_bf,
    peer[c("skat_o", "acat_o", "acat_o_saddlepoint")]
  )
}
bind_tables <- function(tables) do.call(rbind, lapply(tables, as.data.frame))

power <- gains <- nulls <- pips <- list()
for (trait in names(peers)) {
  cohort <- simulate_power_cohort(trait)
  data <- simulate_power_nulls(cohort, trait)
  genotypes <- as_genotypes(data$genes, cohort$n)
  scan_nulls <- function(...) {
    bind_tables(lapply(data$outcomes, function(y) {
      test_genes(genotypes, cohort, y, ...)
    }))
  }
  plain <- scan_nulls()
  null <- collect_statistics(
    plain, scan_nulls(masks = class_masks), peers[[trait]]$null
  )
  # Each method's threshold passes the same number of null genes.
  passing <- level * nrow(null)
  threshold <- vapply(null, function(x) sort(x)[[passing + 1L]], 0)
  bf <- exp(plain$log_bf)
  by_outcome <- colMeans(matrix(bf, length(data$genes)))
  nulls[[trait]] <- data.frame(
    trait, genes = length(bf), mean_bf = mean(bf),
    se = sd(by_outcome) / sqrt(length(by_outcome)),
    size_0.05 = mean(plain$p_value < 0.05),
    size_0.01 = mean(plain$p_value < 0.01),
    size_0.001 = mean(plain$p_value < 0.001),
    bf_threshold = exp(-threshold[["bayes_factor"]]),
    skat_o_threshold = threshold[["skat_o"]],
    worst_screened_rank = max(
      rank(peers[[trait]]$null$screen)[null$skat_o < threshold[["skat_o"]]]
    )
  )

  hits <- list()
  for (name in names(architectures)) {
    peer <- peers[[trait]][[name]]
    runs <- lapply(seq_len(nrow(peer)), function(replicate) {
      data <- simulate_power_replicate(cohort, trait, name, replicate)
      genotypes <- as_genotypes(list(data$gene), cohort$n)
      plain <- test_genes(genotypes, cohort, data$y)
      variants <- tidy(plain)
      is_causal <- data$effects[match(variants$variant, genotypes$sets$variant)]
      masked <- test_genes(genotypes, cohort, data$y, masks = class_masks)
      list(
        plain = plain[c("log_bf", "p_value")], masked = masked["log_bf"],
        variants = list(pip = variants$pip, is_causal = is_causal != 0)
      )
    })
    collect_field <- function(name) bind_tables(lapply(runs, `[[`, name))
    values <- as.matrix(collect_statistics(
      collect_field("plain"), collect_field("masked"), peer
    ))
    hits[[name]] <- cbind(
      sweep(values, 2L, threshold, `<`),
      skat_o_nominal = peer$skat_o < level,
      p_value_2.5e6 = values[, "p_value"] < 2.5e-6,
      skat_o_2.5e6 = peer$skat_o < 2.5e-6
    )
    high_pip <- subset(collect_field("variants"), pip > 0.9)
    pips[[paste(trait, name)]] <- data.frame(
      trait, architecture = name, above_0.9 = nrow(high_pip),
      causal = mean(high_pip$is_causal)
    )
  }
  hits$mean_of_first_five <- do.call(rbind, hits[1:5])
  hits$mean_of_all <- do.call(rbind, hits[names(architectures)])
  power[[trait]] <- data.frame(
    trait, architecture = names(hits), t(sapply(hits, colMeans))
  )
  for (mean_of in c("mean_of_first_five", "mean_of_all")) {
    for (peer in c("skat_o", "acat_o", "acat_o_saddlepoint")) {
      gain <- hits[[mean_of]][, "bayes_factor"] - hits[[mean_of]][, peer]
      gains[[length(gains) + 1L]] <- data.frame(
        trait, mean_of, peer, points = 100 * mean(gain),
        se = 100 * sd(gain) / sqrt(length(gain))
      )
    }
  }
}
report("Power at a matched false-positive rate of 0.001", bind_tables(power))
report(
  "The Bayes factor's gain, paired and given the thresholds", bind_tables(gains)
)
report("Null genes", bind_tables(nulls))
report("Variants with a PIP above 0.9", bind_tables(pips))
