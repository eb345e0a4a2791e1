# Whole finemap() calls on one thread, against coloc and data.table.
source("inst/benchmarks/finemap-peers.R")
set.seed(1)

run_coloc <- function(studies) run_silently(lapply(studies, coloc::finemap.abf))

# The same three columns in input order, with no checks and no care for ties.
# nolint start: object_name_linter.
run_data_table <- function(data) {
  table <- data.table::setDT(as.list(data))
  table[, log_bf := {
    rest <- se^2 / (se^2 + 0.04)
    0.5 * (log(rest) + (1 - rest) * (beta / se)^2)
  }]
  table[, c("pip", "in_set") := {
    pip <- exp(log_bf - max(log_bf))
    pip <- pip / sum(pip)
    descending <- -sort.int(-pip[pip > 0.05 / .N], method = "quick")
    list(pip, pip >= descending[which.max(cumsum(descending) >= 0.95)])
  }, by = locus]
}

# One sort of the whole table is quicker when loci are small.
run_data_table_sort <- function(data) {
  table <- data.table::setDT(as.list(data))
  table[, log_bf := {
    rest <- se^2 / (se^2 + 0.04)
    0.5 * (log(rest) + (1 - rest) * (beta / se)^2)
  }]
  table[, pip := {
    weight <- exp(log_bf - max(log_bf))
    weight / sum(weight)
  }, by = locus]
  table[order(locus, -pip), in_set := cumsum(pip) - pip < 0.95, by = locus]
}
# nolint end

compare <- function(case, data, coloc = FALSE) {
  fit <- finemap(data, 0.04)
  peer <- run_data_table(data)
  stopifnot(
    max(abs(fit$pip - peer$pip)) < 1e-10, mean(fit$in_set != peer$in_set) < 1e-5
  )
  versions <- list(run_data_table, run_data_table_sort)
  trial <- lapply(versions, function(version) function() version(data))
  seconds <- time_side_by_side(rounds = 5L, list(
    fixed = function() finemap(data, 0.04), auto = function() finemap(data),
    peer = trial[[which.min(time_side_by_side(trial, rounds = 1L))]]
  ))
  peer <- seconds[["peer"]]
  loop <- NA_real_
  if (coloc) {
    studies <- as_coloc_studies(data)
    loop <- time_side_by_side(list(function() run_coloc(studies)), 1L)
  }
  fixed <- seconds[["fixed"]]
  data.frame(
    case, fixed_s = fixed, auto_s = seconds[["auto"]],
    auto_cost = seconds[["auto"]] / fixed, data_table_s = peer,
    vs_data_table = peer / fixed, coloc_s = loop, vs_coloc = loop / fixed
  )
}

standard <- simulate_loci(2000, 1000)
report("Fine-mapping 2 million variants", rbind(
  compare("2,000 loci of 1,000", standard, coloc = TRUE),
  compare("The same, rows shuffled", standard[sample(nrow(standard)), ]),
  compare("No signals", simulate_loci(2000, 1000, strength = c(0, 0))),
  compare("Trait in large units", simulate_loci(2000, 1000, unit = 100)),
  compare("200,000 loci of 10", simulate_loci(200000, 10))
))

# A new process has yet to load code and to claim its memory from the system.
saved <- tempfile()
saveRDS(standard, saved, compress = FALSE)
time_first_calls <- function(setup, call) {
  script <- tempfile(fileext = ".R")
  writeLines(c(
    'source("inst/benchmarks/finemap-peers.R")',
    sprintf('data <- readRDS("%s")', saved), setup,
    "invisible(gc.time(TRUE))", "for (i in 1:3) {", "start <- gc.time()[[3L]]",
    sprintf("seconds <- system.time(%s, FALSE)[[3L]]", call),
    "cat(seconds, gc.time()[[3L]] - start, '')", "}"
  ), script)
  output <- system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  matrix(scan(text = output, quiet = TRUE), 2L)
}
finemap_seconds <- time_first_calls("", "finemap(data, 0.04)")
peer_seconds <- time_first_calls(
  "studies <- as_coloc_studies(data)",
  "run_silently(lapply(studies, coloc::finemap.abf))"
)
report("The first calls of a new process, on 2,000 loci of 1,000", data.frame(
  call = 1:3, finemap_s = finemap_seconds[1L, ],
  of_which_r_garbage_s = finemap_seconds[2L, ],
  coloc_s = peer_seconds[1L, ],
  vs_coloc = peer_seconds[1L, ] / finemap_seconds[1L, ]
))

one <- simulate_loci(1, 500)
study <- as_coloc_studies(one)
seconds <- time_side_by_side(list(
  function() for (i in 1:500) finemap(one),
  function() run_coloc(rep(study, 500))
)) / 500
report("One locus of 500 variants", data.frame(
  finemap_ms = 1000 * seconds[[1]], coloc_ms = 1000 * seconds[[2]],
  vs_coloc = seconds[[2]] / seconds[[1]]
))

# Copies of a million rows, as for many traits, keep the set-up short.
million <- simulate_loci(1000, 1000)
rm(standard)
report("Growth with the number of rows", do.call(rbind, lapply(
  c(5, 50), function(copies) {
    data <- list2DF(lapply(million, rep, copies))
    data$locus <- rep(seq_len(1000 * copies), each = 1000)
    seconds <- time_side_by_side(list(function() finemap(data)))
    before <- sum(gc(reset = TRUE)[, 2L])
    finemap(data)
    after <- gc()
    data.frame(
      rows = nrow(data), seconds, ns_a_row = 1e9 * seconds / nrow(data),
      r_heap_bytes_a_row = 2^20 * (sum(after[, ncol(after)]) - before) /
        nrow(data)
    )
  }
)))
