# Coverage and power of finemap() with LD, beside susieR's. Optional arguments:
# the source of genotypes, the number of loci, and a pattern that selects cases.
# A source is "snpStats", "N3finemapping", "simulated", or a genotype file.
source("inst/benchmarks/signals-loci.R")
arguments <- c("snpStats", "200", "")
arguments[seq_along(commandArgs(TRUE))] <- commandArgs(TRUE)
locus_count <- as.integer(arguments[[2L]])
variant_count <- 200L
set.seed(20270L)

# Returns the dosages of a source, as a matrix of samples by variants.
load_dosages <- function(source_name) {
  data <- new.env()
  if (source_name == "snpStats") {
    loadNamespace("snpStats")
    utils::data("for.exercise", package = "snpStats", envir = data)
    is_european <- data$subject.support$stratum == "CEU"
    return(methods::as(data$snps.10[is_european, 1:6000], "numeric"))
  }
  if (source_name == "N3finemapping") {
    utils::data("N3finemapping", package = "susieR", envir = data)
    x <- data$N3finemapping$X
    return(sweep(x, 2L, apply(x, 2L, min)))
  }
  if (source_name == "simulated") return(simulate_mosaic_population(1000L))
  as.matrix(read_genotypes(source_name))
}

# A region is a population, a study of 50,000 drawn from it, and the study's LD.
make_regions <- function(dosages) {
  counts <- round(apply(dosages, 2L, function(x) {
    replace(x, is.na(x), mean(x, na.rm = TRUE))
  }))
  counts <- counts[, abs(colMeans(counts) / 2 - 0.5) <= 0.48]
  dimnames(counts) <- list(NULL, paste0("v", seq_len(ncol(counts))))
  region_count <- min(ncol(counts) %/% variant_count, 10L)
  offsets <- seq(0L, ncol(counts) - variant_count, length.out = region_count)
  lapply(floor(offsets), function(offset) {
    study <- draw_study(counts[, offset + seq_len(variant_count)])
    c(study, list(ld = compute_ld(study$counts, study$copies)))
  })
}
regions <- make_regions(load_dosages(arguments[[1L]]))

# The first causal variant is the strongest. `flip_candidates` are the variants
# whose sign matters.
draw_loci <- function(causal_counts) {
  lapply(rep_len(regions, locus_count), function(region) {
    count <- causal_counts[sample.int(length(causal_counts), 1L)]
    truth <- draw_causal(region, count)
    data <- draw_statistics(region, truth)
    z <- abs(data$beta / data$se)
    visible <- which(z >= min(4, max(z)))
    c(truth, list(
      data = data, region = region, ld = region$ld, ld_n = Inf,
      panel_rows = draw_panel(region$counts),
      flip_candidates = visible[sample.int(length(visible))]
    ))
  })
}

# Each function below changes a locus, and returns it.
use_panel <- function(locus) {
  locus$ld <- locus$region$counts[locus$panel_rows, ]
  locus["ld_n"] <- list(NULL)
  locus
}
flip_three_alleles <- function(locus) {
  rows <- utils::head(locus$flip_candidates, 3L)
  locus$data$beta[rows] <- -locus$data$beta[rows]
  locus
}
edit_ld <- function(edit) {
  function(locus) {
    locus$ld <- edit(locus$ld, locus$causal)
    locus
  }
}

# The strongest causal variant explains about 2% to 30% of the variance.
simulate_score_statistics <- function(locus) {
  n <- locus$region$n
  fraction <- exp(stats::runif(1L, log(0.02), log(0.3)))
  locus$sizes <- locus$sizes / abs(locus$sizes[[1L]]) *
    sqrt(n * fraction / (1 - fraction))
  t <- with(draw_statistics(locus$region, locus), beta / se)
  locus$data$beta <- t / sqrt(t^2 + n - 2)
  locus
}

# Logistic Wald statistics, with an odds ratio of 1.5 to 4 at the first causal
# variant, and about 20% cases.
simulate_binary_trait <- function(locus) {
  counts <- locus$region$counts
  copies <- locus$region$copies
  effects <- locus$sizes / abs(locus$sizes[[1L]]) *
    log(stats::runif(1L, 1.5, 4))
  risk <- drop(counts[, locus$causal, drop = FALSE] %*% effects)
  intercept <- stats::qlogis(0.2) - stats::weighted.mean(risk, copies)
  cases <- stats::rbinom(length(risk), copies, stats::plogis(intercept + risk))
  tally <- function(weights) {
    do.call(cbind, lapply(0:2, function(k) drop(weights %*% (counts == k))))
  }
  total <- tally(copies)
  affected <- tally(cases)
  a <- stats::qlogis(0.2)
  b <- double(ncol(counts))
  for (step in 1:15) {
    fitted <- stats::plogis(a + outer(b, 0:2))
    score <- (affected - total * fitted) %*% cbind(1, 0:2)
    info <- (total * fitted * (1 - fitted)) %*% cbind(1, 0:2, c(0, 1, 4))
    scale <- info[, 1L] * info[, 3L] - info[, 2L]^2
    move_a <- (info[, 3L] * score[, 1L] - info[, 2L] * score[, 2L]) / scale
    move_b <- (info[, 1L] * score[, 2L] - info[, 2L] * score[, 1L]) / scale
    damping <- pmax(1, abs(move_a), abs(move_b))
    a <- a + move_a / damping
    b <- b + move_b / damping
  }
  locus$data$beta <- unname(b)
  locus$data$se <- unname(sqrt(info[, 1L] / scale))
  locus
}

lag <- abs(outer(seq_len(variant_count), seq_len(variant_count), "-"))
is_missing <- lag > 0L & ((row(lag) + 1L) * (col(lag) + 1L)) %% 53L == 8L
cases <- list(
  "The study's own LD" = identity,
  "A panel of 500" = use_panel,
  "Odds ratios of 1.5 to 4" = simulate_binary_trait,
  "Large score statistics" = simulate_score_statistics,
  "r2 below 0.2 stored as 0" = edit_ld(function(ld, j) ld * (ld^2 >= 0.2)),
  "Windowed LD" = edit_ld(function(ld, j) replace(ld, lag > 50L, NA)),
  "2% of pairs NaN" = edit_ld(function(ld, j) replace(ld, is_missing, NaN)),
  "Three flipped alleles" = flip_three_alleles,
  "Three flipped alleles, panel" = function(locus) {
    flip_three_alleles(use_panel(locus))
  },
  "First causal variant absent" = edit_ld(function(ld, j) ld[-j[1L], -j[1L]]),
  "Last causal variant absent" = edit_ld(function(ld, j) {
    ld[-j[length(j)], -j[length(j)]]
  })
)

run_finemap <- function(locus, ld = locus[["ld"]], ld_n = locus$ld_n) {
  fit <- suppressMessages(finemap(locus$data, ld = ld, ld_n = ld_n))
  list(
    sets = if (is.null(ld)) {
      list(which(fit$in_set))
    } else {
      split(seq_len(nrow(fit)), fit$signal)
    },
    flags = suppressMessages(glance(fit))$flags
  )
}

# susieR needs a complete matrix, so it gets 0 for an unknown pair.
run_peer <- function(locus) {
  ld <- if (is.null(locus$ld_n)) compute_ld(locus$ld) else locus$ld
  rows <- match(colnames(ld), locus$data$variant)
  fit <- run_susie(
    locus$data[rows, ], replace(ld, is.na(ld), 0), check_prior = FALSE
  )
  list(sets = lapply(fit$sets$cs, function(set) rows[set]), flags = "")
}

# Returns each set's correctness and flags, and a string with the coverage, the
# power, and the fraction of loci whose first causal variant is in no set.
score_method <- function(loci, method) {
  fits <- lapply(loci, method)
  is_found <- Map(function(locus, fit) {
    locus$causal %in% unlist(fit$sets)
  }, loci, fits)
  sets <- do.call(rbind, Map(function(locus, fit) {
    is_correct <- vapply(fit$sets, function(set) any(locus$causal %in% set), NA)
    data.frame(is_correct, flags = rep(fit$flags, length(is_correct)))
  }, loci, fits))
  list(sets = sets, text = sprintf(
    "%.3f, %.2f, %.3f", mean(sets$is_correct), mean(unlist(is_found)),
    1 - mean(vapply(is_found, `[[`, NA, 1L))
  ))
}

# susieR is slow where its input is wrong, so it runs on the first four cases.
loci <- draw_loci(1:3)
selected <- grep(arguments[[3L]], names(cases))
results <- lapply(selected, function(index) {
  set.seed(index)
  changed <- lapply(loci, cases[[index]])
  actual <- score_method(changed, run_finemap)
  without_ld <- score_method(changed, function(x) run_finemap(x, NULL, NULL))
  has_peer <- index <= 4L && !nzchar(Sys.getenv("LOCUSBAYES_SKIP_PEERS"))
  list(sets = actual$sets, row = data.frame(
    case = names(cases)[[index]], finemap = actual$text,
    without_ld = without_ld$text,
    susie_rss = if (has_peer) score_method(changed, run_peer)$text else ""
  ))
})
report(
  paste("Coverage, power and loss; susieR", utils::packageVersion("susieR")),
  do.call(rbind, lapply(results, `[[`, "row"))
)

sets <- do.call(rbind, lapply(results, `[[`, "sets"))
flag_names <- sort(unique(unlist(strsplit(sets$flags, ", "))))
compute_flag_rates <- function(flags) {
  vapply(flag_names, function(name) mean(grepl(name, flags, fixed = TRUE)), 0)
}
report(
  sprintf(
    "Flags on %d right and %d wrong sets", sum(sets$is_correct),
    sum(!sets$is_correct)
  ),
  data.frame(
    flag = flag_names, right = compute_flag_rates(sets$flags[sets$is_correct]),
    wrong = compute_flag_rates(sets$flags[!sets$is_correct])
  )
)

null_sets <- lapply(draw_loci(0L), function(locus) run_finemap(locus)$sets)
report("Loci with no causal variant", data.frame(
  loci = locus_count, with_a_set = sum(lengths(null_sets) > 0L)
))
