# In the order of the C++ enumerations TestStatus and Coding. Only R knows which
# sets are absent.
status_names <- c(
  "ok", "separated", "monomorphic", "collinear", "not_converged",
  "too_many_coefficients", "absent"
)
coding_names <- c("additive", "dominant", "recessive", "score")

#' @param run A list from `plan_run()`.
#' @param variant_count A whole number.
#' @inheritParams compare_deviance
#' @return `run`, with the settings of a scan.
#' @noRd
plan_scan <- function(run, variant_count, coding, prior_var) {
  run$prior_per_step <- isTRUE(run$prior_per_step)
  c(run, list(
    coding = coding, prior_var = as.double(prior_var),
    keep_draws = variant_count <= 50L, min_mac = 0,
    # Above this fraction of carriers, the carrier methods rarely succeed. Tests
    # set the option to 0 to force full fits.
    max_carrier_fraction = getOption("locusbayes.max_carrier_fraction", 0.25)
  ))
}

#' Scan all variants, here or on the workers of the user's future plan
#'
#' @param design A list from `build_scan_design()`, with its priors.
#' @param source A list from `as_genotype_source()`.
#' @param sample_indices An integer vector: each sample's index in `source`.
#' @param run A list from `plan_scan()`.
#' @param checkpoint `NULL`, or a string: the directory of finished chunks.
#' @param call The environment of the function that the user called.
#' @return A list: the `rows` (a list of columns), the kept `draws` for each
#'   row, and the baseline `model`.
#' @noRd
scan_on_plan <- function(design, source, sample_indices, run, checkpoint = NULL,
                         call = caller_env()) {
  variant_count <- nrow(source$variants)
  get_chunk_source <- function(index) {
    if (length(index) == variant_count) source else slice_source(source, index)
  }
  # Each chunk refits the baseline, which would dominate a very small one.
  chunks <- run_scan(
    source$variants$variant, get_chunk_source, scan_source,
    list(design = design, sample_indices = sample_indices, run = run),
    run$threads,
    checkpoint, call,
    min_chunk_size = 4L
  )
  if (length(chunks) == 1L) {
    return(chunks[[1L]])
  }
  list(
    rows = bind_columns(lapply(chunks, `[[`, "rows")),
    draws = do.call(c, lapply(chunks, `[[`, "draws")),
    model = chunks[[1L]]$model
  )
}

#' Scan all variants of a source in this process
#'
#' @param threads A whole number.
#' @noRd
scan_source <- function(source, design, sample_indices, run, threads) {
  call <- quote(compare_deviance())
  run$threads <- threads
  variant_count <- nrow(source$variants)
  progress <- new_lazy_progress("Comparing", variant_count)
  reader <- open_genotypes(source, sample_indices, call)
  on.exit(reader$close(), add = TRUE)
  scanned <- scan_cpp(
    design, run, reader$pointer, variant_count, match(run$coding, coding_names),
    function(model) check_not_fully_separated(model, call), progress
  )
  kept <- lengths(scanned$draws) > 0L
  scanned$draws[kept] <- lapply(scanned$draws[kept], thin_draws, run)
  scanned
}

#' @param model The C++ core's description of the baseline.
#' @noRd
check_not_fully_separated <- function(model, call) {
  if (model$unseparated == 0L) {
    abort_input(
      c(
        "The baseline predicts every sample's outcome perfectly, so no variant
         can add to it.",
        i = "Remove any covariate that encodes the outcome, or use fewer."
      ),
      call = call
    )
  }
}

#' @param draws A list: two numeric vectors of deviances, or a formula's terms.
#' @return The same with at most 10,000 deviances each, and their `iteration`s.
#' @noRd
thin_draws <- function(draws, run) {
  if (is.null(draws[["model"]])) {
    return(draws)
  }
  stride <- ceiling(run$chains * run$length / 10000)
  iteration <- seq.int(1L, run$length, stride)
  if (stride > 1L) {
    kept <- outer(iteration, (seq_len(run$chains) - 1L) * run$length, `+`)
    draws <- lapply(draws, `[`, as.vector(kept))
  }
  c(draws, list(iteration = iteration))
}

#' The deviances to plot for one row
#'
#' @param draws A result of `thin_draws()`.
#' @return A list of the `baseline` and `model` deviances. For a formula they
#'   are evenly spaced quantiles of its distribution, which have no `iteration`.
#' @noRd
get_plotted_deviances <- function(draws) {
  if (!is.null(draws[["model"]])) {
    return(draws)
  }
  # The points of a Korobov lattice fill the unit cube evenly.
  size <- 4093
  compute_quantiles <- function(multiplier, df) {
    stats::qchisq(((seq_len(size) * multiplier) %% size + 0.5) / size, df)
  }
  list(
    baseline = draws$least_deviance +
      draws$stretch * compute_quantiles(1, draws$k),
    model = draws$least_deviance - draws$likelihood_ratio +
      draws$stretch * compute_quantiles(806, draws$k) +
      draws$scale * compute_quantiles(806^2, draws$df)
  )
}
