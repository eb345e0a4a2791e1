# colocalise() on one thread against a loop of coloc.abf(), from the statistics.
source("inst/benchmarks/finemap-peers.R")
set.seed(1)
colocalise_quietly <- function(...) suppressMessages(colocalise(...))
pairs <- 1000L
size <- 1000L

add_sites <- function(data) {
  cbind(
    data, chr = as.character(data$locus %% 22L + 1L),
    pos = 100L * seq_len(nrow(data)),
    effect_allele = rep_len(c("A", "C", "G"), nrow(data)), other_allele = "T"
  )
}

# The second study lacks a twentieth of the variants. Where those hold a signal,
# colocalise() gives no probabilities, and coloc gives misleading ones.
one <- simulate_loci(pairs, size)
two <- simulate_loci(pairs, size)
kept <- stats::runif(nrow(two)) > 0.05
studies <- list(as_coloc_studies(one), as_coloc_studies(two[kept, ]))
loop <- system.time(
  expected <- run_silently(mapply(
    function(a, b) coloc::coloc.abf(a, b)$summary[-1L],
    studies[[1]], studies[[2]]
  ))
)[["elapsed"]]

compare <- function(case, one, two) {
  fit1 <- finemap(one, 0.04)
  fit2 <- finemap(two, 0.04)
  found <- as.matrix(colocalise_quietly(fit1, fit2)[paste0("h", 0:4)])
  seconds <- time_side_by_side(rounds = 5L, list(
    function() colocalise_quietly(fit1, fit2),
    function() colocalise_quietly(finemap(one, 0.04), finemap(two, 0.04))
  ))
  data.frame(
    case, colocalise_s = seconds[[1]], with_both_fits_s = seconds[[2]],
    coloc_s = loop, vs_coloc = loop / seconds[[1]],
    vs_coloc_with_fits = loop / seconds[[2]],
    largest_difference = max(abs(found - t(expected)), na.rm = TRUE),
    poor_overlap = sum(is.na(found[, 1L]))
  )
}

report("Colocalising 1,000 pairs of 1,000 variants", rbind(
  compare("By ID", one, two[kept, ]),
  compare("By position and alleles", add_sites(one), add_sites(two)[kept, ])
))
