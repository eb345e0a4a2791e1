# Coverage, power, set sizes and flags of finemap() on one meta-analysed table.
# The arguments, all optional, are the seed, the number of loci for each cell,
# and a pattern that selects sections. The real genotypes are those of
# LOCUSBAYES_PUBLIC_DATA, which chose no constant, or else susieR's examples.
source("inst/benchmarks/meta-loci.R")
arguments <- c(commandArgs(TRUE), rep(NA, 3L))
get_argument <- function(i, default) {
  if (is.na(arguments[[i]])) default else arguments[[i]]
}
seed <- as.integer(get_argument(1L, 20271L))
locus_count <- as.integer(get_argument(2L, 300L))
run_section <- function(name, code) {
  set.seed(seed + sum(utf8ToInt(name)))
  if (grepl(get_argument(3L, ""), name)) report(name, code)
}

read_real_windows <- function() {
  file <- file.path(
    Sys.getenv("LOCUSBAYES_PUBLIC_DATA"), "genotypes", "1000G_eur_chr22.bed"
  )
  if (!file.exists(file)) {
    return(read_susie_windows())
  }
  windows <- split_into_windows(as.matrix(read_genotypes(file)))
  windows[round(seq(1, length(windows), length.out = 10L))]
}

set.seed(seed)
regions <- list(
  simulated = replicate(10L, simplify = FALSE, {
    split_into_windows(simulate_mosaic_population(400L, 800L), 250L)[[1L]]
  }),
  real = read_real_windows()
)

# Each design gives the cohorts' `sizes`, arguments of draw_meta_analysis(), and
# any columns to `drop` from the table.
equal_sizes <- rep(18000, 5L)
binary <- list(
  sizes = c(4e5, 2e4, 1e4, 1e4, 6000), missing_rate = 0.2,
  case_fractions = c(0.01, 0.3, 0.5, 0.5, 0.4)
)
case_columns <- c("n_cases", "n_effective")
designs <- list(
  "10% missing" = list(sizes = equal_sizes, missing_rate = 0.1),
  "30% missing" = list(sizes = equal_sizes, missing_rate = 0.3),
  "Missing calls" = list(
    sizes = c(50000, rep(800, 6L)), missing_rate = c(0, rep(0.2, 6L))
  ),
  "Two cohorts, nested" = list(sizes = c(45000, 45000), missing_rate = 0:1 / 2),
  "12 unequal cohorts" = list(
    sizes = round(40000 * 0.65^(0:11)) + 200,
    missing_rate = function(count) stats::runif(count, 0, 0.9)
  ),
  "Binary" = binary,
  "Binary, total n and eaf" = c(binary, list(drop = case_columns)),
  "Binary, total n alone" = c(binary, list(drop = c(case_columns, "eaf"))),
  "Heterogeneous effects" = list(
    sizes = equal_sizes, missing_rate = 0.3, heterogeneity = 0.3
  )
)

# A row for each credible set of the loci of one region.
score_region <- function(loci, ...) {
  data <- do.call(rbind, Map(function(locus, index) {
    is_causal <- seq_len(nrow(locus$data)) %in% locus$causal
    cbind(locus = index, locus$data, is_causal)
  }, loci, seq_along(loci)))
  fit <- suppressMessages(finemap(data[names(data) != "is_causal"], ...))
  fit$is_causal <- data$is_causal
  members <- suppressMessages(credible_set(fit))
  signals <- summary(fit)
  key <- paste(members$locus, members$signal)
  index <- match(unique(key), paste(signals$locus, signals$signal))
  data.frame(
    is_right = tapply(members$is_causal, key, any)[unique(key)],
    size = signals$set_size[index], flags = signals$flags[index],
    power = sum(data$is_causal & fit$in_set) / length(index),
    causal = sum(data$is_causal) / length(index)
  )
}

all_sets <- list()

# "coverage, power, mean set size". `get_ld(i)` gives the LD of region i.
format_cell <- function(loci, get_ld = function(i) NULL, robust = TRUE) {
  sets <- do.call(rbind, lapply(seq_along(loci), function(i) {
    score_region(loci[[i]], ld = get_ld(i), robust = robust)
  }))
  if (robust) {
    name <- if (is.null(get_ld(1L))) "No LD" else "Panel"
    all_sets[[name]] <<- rbind(all_sets[[name]], sets)
  }
  sprintf(
    "%.2f, %.2f, %.1f", mean(sets$is_right),
    sum(sets$power) / sum(sets$causal), mean(sets$size)
  )
}

# A list of loci for each of the `windows`.
draw_loci <- function(windows, design, max_causal) {
  options <- design[setdiff(names(design), c("sizes", "drop"))]
  lapply(windows, function(counts) {
    population <- draw_cohorts(counts, design$sizes)
    replicate(ceiling(locus_count / length(windows)), simplify = FALSE, {
      locus <- do.call(
        draw_meta_analysis,
        c(list(population, sample.int(max_causal, 1L)), options)
      )
      locus$data[design$drop] <- NULL
      locus
    })
  })
}

score_designs <- function(windows, designs) {
  do.call(rbind, Map(function(name, design) {
    single <- draw_loci(windows, design, 1L)
    panels <- lapply(windows, function(counts) counts[draw_panel(counts), ])
    data.frame(
      Design = name, check.names = FALSE,
      `No LD, robust = FALSE` = format_cell(single, robust = FALSE),
      `No LD` = format_cell(single),
      Panel = format_cell(draw_loci(windows, design, 3L), \(i) panels[[i]])
    )
  }, names(designs), designs))
}

run_section("Simulated LD", score_designs(regions$simulated, designs[1:2]))
run_section("Real LD", score_designs(regions$real, designs))

# A `fraction` of the panel comes from a population that has drifted: its
# samples are drawn with Dirichlet weights of total concentration 4.
run_section("Ancestry", do.call(rbind, lapply(c(0.3, 0.5, 1), \(fraction) {
  panels <- lapply(regions$simulated, function(counts) {
    size <- nrow(counts)
    drifted <- proportions(stats::rgamma(size, 4 / size))
    weights <- (1 - fraction) / size + fraction * drifted
    counts[sample.int(size, 500L, TRUE, weights), ]
  })
  study <- list(sizes = c(25000, 25000), missing_rate = 0)
  loci <- draw_loci(regions$simulated, study, 3L)
  without_eaf <- lapply(loci, lapply, function(locus) {
    locus$data$eaf <- NULL
    locus
  })
  data.frame(
    `Expected Fst` = fraction^2 / 20, check.names = FALSE,
    `With eaf` = format_cell(loci, \(i) panels[[i]]),
    `Without eaf` = format_cell(without_eaf, \(i) panels[[i]])
  )
})))

report("Flags, in percent", do.call(rbind, Map(function(name, sets) {
  flags <- sort(unique(unlist(strsplit(sets$flags, ", "))))
  has_flag <- vapply(c(flags, "."), grepl, logical(nrow(sets)), sets$flags)
  data.frame(
    Fit = sprintf(
      "%s (%d right, %d wrong)", name, sum(sets$is_right), sum(!sets$is_right)
    ),
    Flag = c(flags, "Any"), check.names = FALSE,
    `Right sets` = round(100 * colMeans(has_flag[sets$is_right, ]), 1L),
    `Wrong sets` = round(100 * colMeans(has_flag[!sets$is_right, ]), 1L)
  )
}, names(all_sets), all_sets)))
