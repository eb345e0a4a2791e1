#' Compare deviances in every replicate of a study
#'
#' Runs [compare_deviance()] on each replicate of a long data frame, such as one
#' from [simulate_gaw17()]. [summary()][summary.locusbayes_power] then gives the
#' power of each method.
#'
#' Under a [future::plan()] other than sequential, the replicates are divided
#' among the plan's workers. The results are the same under every plan.
#'
#' @inheritParams compare_deviance
#' @param data A data frame with a row for each sample in each replicate.
#' @param by A character vector: the columns that identify a replicate.
#' @param ... Passed to [compare_deviance()], such as `draws`, `family` or
#'   `terms`.
#' @param seed A whole number, or `NULL` to take one from R's generator. The
#'   first replicate in sorted order is sampled with `seed`, the next with
#'   `seed + 1`, and so on. Null outcomes are independent between any two seeds.
#' @param null A flag. If `TRUE`, each replicate's outcome is replaced by one
#'   simulated from its fitted baseline, so that what the larger model adds has
#'   no effect. If the baseline holds `.genotype`, each variant gets its own
#'   outcome, which keeps that part of its effect. Pass the result to
#'   `summary()` to learn each method's true size.
#' @return A tibble: the `by` columns, then those of [compare_deviance()].
#' @examples
#' cohort <- simulate_gaw17(replicates = 10, seed = 1)
#' study <- power_study(
#'   affected ~ age + smoke + ethnicity, cohort, c("v7", "any_rare"),
#'   draws = 2000, seed = 1
#' )
#' summary(study)
#' plot(study)
#' @export
power_study <- function(formula, data, variants = NULL, by = "replicate", ...,
                        seed = NULL,
                        threads = getOption("locusbayes.threads", 2L),
                        null = FALSE, checkpoint = NULL) {
  call <- rlang::current_env()
  check_data_frame(data)
  check_formula(formula, call)
  check_columns(by, data)
  check_flag(null)
  threads <- check_threads(threads)
  seed <- resolve_seed(get_checkpoint_seed(checkpoint, seed), call)
  arguments <- list(formula = formula, variants = variants, ...)
  check_that(
    rlang::is_named(arguments), NULL, "named arguments, such as draws = 1000",
    "...", call
  )
  if (is.numeric(variants) && is.null(arguments[["genotypes"]])) {
    # Column indices would shift when the `by` columns are dropped.
    arguments$variants <-
      names(data)[select_variants(names(data), variants, call)]
  }
  rows <- split_replicates(data[by], call)
  keys <- data[vapply(rows, `[[`, 0L, 1L), by, drop = FALSE]
  labels <- do.call(paste, c(unname(Map(paste, by, keys)), sep = ", "))
  formula_variables <- c(all.vars(formula), all.vars(arguments[["terms"]]))
  data <- data[!names(data) %in% setdiff(by, formula_variables)]
  seeds <- (as.double(seed) + seq_along(rows) - 1) %% .Machine$integer.max
  # Independent of `seeds`, which overlap between consecutive values of `seed`.
  null_seeds <- if (null) {
    with_seed(seed, sample.int(.Machine$integer.max, length(rows)))
  }

  get_replicates <- function(index) {
    lapply(index, function(i) {
      list(
        data = data[rows[[i]], , drop = FALSE], seed = seeds[[i]],
        null_seed = null_seeds[i], label = labels[[i]]
      )
    })
  }
  chunks <- run_scan(
    labels, get_replicates, compare_replicates, arguments, threads, checkpoint,
    call,
    key = get_study_key(arguments, call)
  )
  new_power_study(keys, do.call(c, chunks), seed, null)
}

#' @param keys A data frame: the `by` columns.
#' @return A list of row numbers for each replicate, in sorted order.
#' @noRd
split_replicates <- function(keys, call) {
  check_that(
    length(keys) > 0L && nrow(keys) > 0L && !anyNA(keys), names(keys),
    "columns that give every row a replicate, none missing", "by", call
  )
  rows <- do.call(order, c(unname(as.list(keys)), method = "radix"))
  unname(split(rows, vctrs::vec_group_id(keys[rows, , drop = FALSE])))
}

#' @param arguments A named list of arguments of `compare_deviance()`.
#' @return It, with any `genotypes` restricted to the variants that are read, so
#'   that a checkpoint does not hash a whole file.
#' @noRd
get_study_key <- function(arguments, call) {
  if (is.null(arguments[["genotypes"]])) {
    return(arguments)
  }
  get_source <- function(variants) {
    source <- as_genotype_source(
      arguments[["genotypes"]], variants, arguments[["missing"]], call
    )
    if (isTRUE(arguments[["impute"]])) source <- impute_calls(source)
    list(source, source$sample_ids, source$pedigree)
  }
  condition <- arguments[["condition"]]
  arguments$genotypes <- list(
    get_source(arguments[["variants"]]),
    if (length(condition) > 0L) get_source(condition)
  )
  arguments
}

#' @param replicates A list of lists, each with `data`, a `seed`, a `label` and,
#'   if its outcome is to be redrawn, a `null_seed`.
#' @param ... Passed to `compare_deviance()`.
#' @return A list with the `rows` and the record `metadata` of each comparison.
#' @noRd
compare_replicates <- function(replicates, ...) {
  progress <- new_lazy_progress("Replicates", length(replicates))
  lapply(seq_along(replicates), function(i) {
    replicate <- replicates[[i]]
    progress(i - 1L)
    compare <- if (is.null(replicate$null_seed)) {
      function(...) list(compare_deviance(...))
    } else {
      function(...) compare_under_null(replicate$null_seed, ...)
    }
    results <- rlang::try_fetch(
      # The study reports once for all its replicates.
      compare(data = replicate$data, seed = replicate$seed, ...) |>
        suppressMessages(classes = "locusbayes_message") |>
        suppressWarnings(classes = "locusbayes_warning"),
      error = function(error) {
        abort_input(
          "Cannot analyse {replicate$label}.",
          parent = error, call = quote(power_study())
        )
      }
    )
    metadata <- get_settings(get_attached_records(results[[1L]])[[1L]])
    rows <- new_table(bind_columns(lapply(results, as_plain_table)))
    list(rows = rows, metadata = metadata)
  })
}

#' Compare deviances on an outcome drawn from the fitted baseline
#'
#' @param null_seed An integer for drawing the outcome.
#' @inheritParams compare_deviance
#' @return A list of comparisons: one for each variant if the baseline holds
#'   `.genotype`, and otherwise one for all.
#' @noRd
compare_under_null <- function(null_seed, formula, data, variants,
                               genotypes = NULL, id = NULL, missing = NULL,
                               coding = "additive", impute = FALSE,
                               family = "binomial", condition = NULL, ...) {
  call <- quote(power_study())
  outcome <- deparse1(formula[[2L]], backtick = FALSE)
  check_that(
    outcome %in% names(data), outcome,
    "a formula whose outcome is a column of the data, when null = TRUE",
    "formula", call
  )
  source <- resolve_scan_genotypes(data, variants, genotypes, missing, call)
  condition_source <- get_condition_source(
    genotypes %||% data, condition, source, missing, coding, impute, call
  )
  compare <- function(baseline_data, variants) {
    design <- build_scan_design(
      formula, baseline_data, source, id, get_family_name(family, call), call,
      in_data = is.null(genotypes), condition = condition_source
    )
    data[[outcome]] <- replace(
      rep(NA, nrow(data)), design$rows,
      with_seed(null_seed, draw_outcome(design))
    )
    compare_deviance(
      formula, data, variants, genotypes,
      id = id, missing = missing, coding = coding, impute = impute,
      family = family, condition = condition, ...
    )
  }
  if (!is_genetic(formula)) {
    return(list(compare(data, variants)))
  }
  sample_indices <- join_samples(data, source, id, is.null(genotypes), call)
  is_genotyped <- !is.na(sample_indices)
  source$is_score <- source$is_score | coding == "score"
  imputed <- if (impute) impute_calls(source) else source
  dosages <- read_minor_dosages(
    imputed, sample_indices[is_genotyped], coding, call
  )
  if (is.null(genotypes)) {
    # Expands `.` now, or a single variant's model would include the others.
    excluded_columns <- c(id, condition, source$variants$variant)
    formula <- stats::formula(get_formula_terms(
      formula, data, excluded_columns
    ))
  }
  lapply(seq_len(ncol(dosages)), function(j) {
    baseline_data <- data
    baseline_data$.genotype <- replace(
      rep(NA, nrow(data)), is_genotyped, dosages[, j]
    )
    compare(baseline_data, variants[j] %||% j)
  })
}

#' @param design A list from `build_design()`.
#' @return An outcome for each of its samples, drawn from its fitted model.
#' @noRd
draw_outcome <- function(design) {
  sample_count <- length(design$outcome)
  if (design$family == "gaussian") {
    fit <- fit_linear_model(design, quote(power_study()))
    sigma <- sqrt(fit$squares / (sample_count - fit$rank))
    return(
      design$outcome - fit$residuals + stats::rnorm(sample_count, 0, sigma)
    )
  }
  call <- quote(power_study())
  risk <- with_core_errors(fit_risks_cpp(add_priors(design, NULL, call)), call)
  stats::runif(sample_count) < risk
}

#' @param keys A data frame with a row for each replicate.
#' @param results A list of comparisons, one for each.
#' @noRd
new_power_study <- function(keys, results, seed, null) {
  replicate_metadata <- lapply(results, `[[`, "metadata")
  results <- lapply(results, `[[`, "rows")
  row_counts <- vapply(results, nrow, 0L)
  columns <- c(
    lapply(keys, `[`, rep(seq_along(results), row_counts)),
    bind_columns(lapply(results, as_plain_table))
  )
  omissions <- unlist(lapply(replicate_metadata, format_omissions))
  metadata <- c(
    select_columns(replicate_metadata[[1L]], c(
      "formula", "family", "terms", "condition", "coding", "draws", "priors"
    )),
    list(by = names(keys), seed = seed, null = null)
  )
  if (length(omissions) > 0L) {
    counts <- utils::head(sort(table(omissions), decreasing = TRUE), 5L)
    rlang::inform(
      rlang::set_names(c(
        sprintf(
          "In %d of %d replicates: %s", counts, length(row_counts),
          names(counts)
        ),
        if (sum(counts) < length(omissions)) "And more: see the column n."
      ), "i"),
      class = "locusbayes_message"
    )
  }
  warn_failed_rows(columns$status)
  names(columns) <- rev(make.unique(rev(names(columns))))
  new_result(columns, "locusbayes_power", metadata)
}
