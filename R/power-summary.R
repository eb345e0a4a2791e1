#' Summaries and plots of a power study
#'
#' `summary()` gives each method's power, and tests whether it differs from the
#' power of the likelihood-ratio test. `plot()` shows box plots of that test's
#' p-values and of the proportions of positive deviance differences.
#'
#' Each method gives a number that is small when the evidence is strong:
#' * `"p_lrt"` is the p-value of the likelihood-ratio test.
#' * `"prop_positive"` is the proportion of positive deviance differences.
#' * `"bayes_factor"` is the probability of no effect at even prior odds,
#'   1 / (1 + BF).
#' * `"p_value"` is the calibrated p-value. Studies saved by version 0.1.0 do
#'   not have it, and their `p_value` column is reported as `"p_lrt"`.
#'
#' Only the p-values are designed to reject at their nominal rate. A cut-off of
#' 0.05 on the other two rejects far less often. For a fair comparison, give
#' `null` and read `power_at_size`.
#'
#' A replicate in which a variant is monomorphic or collinear counts as one in
#' which it was not detected, and is excluded from the median and range.
#'
#' @param object,x A result of [power_study()].
#' @param null `NULL`, or a [power_study()] of the same variants in replicates
#'   where they have no effect, as made by its `null = TRUE`.
#' @param levels A numeric vector of cut-offs.
#' @param ... Passed on to the tibble's `print()` or to `autoplot()`, or unused.
#' @return `summary()` gives a tibble with a row for each variant, method and
#'   level:
#'
#' | Column | Meaning |
#' |---|---|
#' | `replicates` | How many replicates have a value |
#' | `median`, `lower`, `upper` | Their median and central 95% range |
#' | `power` | The fraction of replicates at or below `level` |
#' | `wilcoxon_p` | Rank-sum test of this method's values against `p_lrt` |
#' | `equal_power_p` | Test that its power equals that of `p_lrt` |
#' | `size` | With `null`: the fraction of null replicates at or below `level` |
#' | `power_at_size` | With `null`: power where the true size is `level` |
#'
#' `power_at_size` is the fraction of replicates whose empirical p-value among
#' the null replicates is at most `level`, so it needs at least 1 / `level` of
#' them.
#'
#' `tidy()` gives the study's rows as a plain tibble, `glance()` a row for each
#' study that was bound into it, and `plot()` and `autoplot()` a ggplot.
#' @examples
#' cohort <- simulate_gaw17(replicates = 20, seed = 1)
#' run <- function(...) {
#'   power_study(affected ~ age + smoke, cohort, "v7", draws = 1000, ...)
#' }
#' summary(run(seed = 1), null = run(seed = 2, null = TRUE), levels = 0.1)
#' @export
summary.locusbayes_power <- function(object, null = NULL,
                                     levels = c(0.1, 0.05, 0.01), ...) {
  call <- rlang::current_env()
  check_that(
    is.numeric(levels) && length(levels) > 0L && all(levels > 0 & levels < 1),
    levels, "numbers between 0 and 1", "levels", call
  )
  values <- get_method_values(object, "object", call)
  null_values <- if (!is.null(null)) get_method_values(null, "null", call)
  absent <- setdiff(names(values), names(null_values))
  if (!is.null(null) && length(absent) > 0L) {
    abort_input(c(
      "{.arg null} lacks the variants {format_truncated_list(absent)}.",
      i = "Run both studies on the same {.arg variants}."
    ))
  }
  tables <- lapply(names(values), function(variant) {
    rows <- summarise_variant(values[[variant]], null_values[[variant]], levels)
    c(list(variant = rep(variant, length(rows$method))), rows)
  })
  tibble::as_tibble(bind_columns(tables))
}

#' @param study A result of `power_study()`.
#' @param arg A string that names it in an error.
#' @return A list by variant of data frames, with a column for each method.
#' @noRd
get_method_values <- function(study, arg, call) {
  required <- c("variant", "p_value", "prop_positive", "log_bf")
  check_that(
    is.data.frame(study) && all(required %in% names(study)) && nrow(study) > 0L,
    study, paste("rows from power_study(), with", toString(required)),
    arg, call
  )
  settings <- c("formula", "terms", "condition", "family", "coding", "null")
  study_settings <- lapply(
    get_records(study), function(metadata) unlist(metadata[settings])
  )
  if (length(unique(study_settings)) > 1L) {
    abort_input(
      c(
        "{.arg {arg}} binds studies of different models, or null replicates with
         others, so their power cannot be pooled.",
        i = "Summarise each study by itself, and bind the summaries."
      ),
      call = call
    )
  }
  tests <- migrate_p_values(study)
  values <- data.frame(
    p_lrt = tests$p_lrt, prop_positive = study$prop_positive,
    bayes_factor = stats::plogis(-study$log_bf)
  )
  values$p_value <- tests$p_value
  split(values, factor(study$variant, unique(study$variant)))
}

#' @param values,null_values One variant's data frames from
#'   `get_method_values()`. The second may be `NULL`.
#' @return A list of columns, with a row for each method and level.
#' @noRd
summarise_variant <- function(values, null_values, levels) {
  bind_columns(lapply(names(values), function(method) {
    method_column <- values[[method]]
    range <- stats::quantile(method_column, c(0.5, 0.025, 0.975), na.rm = TRUE)
    columns <- c(
      list(
        method = method, level = levels,
        replicates = sum(!is.na(method_column)),
        median = range[[1L]], lower = range[[2L]], upper = range[[3L]],
        power = compute_rejection_rate(method_column, levels)
      ),
      compare_with_lrt(
        method_column, if (method != "p_lrt") values$p_lrt, levels
      ),
      if (!is.null(null_values)) calibrate_power(
        method_column, null_values[[method]], levels
      )
    )
    lapply(columns, rep_len, length(levels))
  }))
}

#' @param values,levels Numeric vectors.
#' @noRd
compute_rejection_rate <- function(values, levels) {
  vapply(levels, function(level) mean(!is.na(values) & values <= level), 0)
}

#' @param values,p_values Numeric vectors; the second may be `NULL`.
#' @noRd
compare_with_lrt <- function(values, p_values, levels) {
  if (all(is.na(values)) || all(is.na(p_values))) {
    return(list(wilcoxon_p = NA_real_, equal_power_p = NA_real_))
  }
  count <- length(values)
  test_equal_power <- function(level) {
    rejection_counts <- round(count * c(
      compute_rejection_rate(values, level),
      compute_rejection_rate(p_values, level)
    ))
    if (rejection_counts[[1L]] == rejection_counts[[2L]]) {
      return(1)
    }
    # With few rejections, prop.test() warns that it is approximate.
    suppressWarnings(
      stats::prop.test(rejection_counts, c(count, count))$p.value
    )
  }
  list(
    wilcoxon_p = stats::wilcox.test(values, p_values, exact = FALSE)$p.value,
    equal_power_p = vapply(levels, test_equal_power, 0)
  )
}

#' @param values,null_values Numeric vectors.
#' @noRd
calibrate_power <- function(values, null_values, levels) {
  if (all(is.na(null_values)) && !all(is.na(values))) {
    return(list(size = NA_real_, power_at_size = NA_real_))
  }
  null_ranks <- findInterval(values, sort(null_values))
  empirical_p <- (null_ranks + 1) / (length(null_values) + 1)
  power <- compute_rejection_rate(empirical_p, levels)
  power[levels < 1 / (length(null_values) + 1)] <- NA_real_
  list(
    size = compute_rejection_rate(null_values, levels), power_at_size = power
  )
}

#' @rdname summary.locusbayes_power
#' @export
print.locusbayes_power <- function(x, ...) {
  analyses <- list_analyses(x)
  for (metadata in analyses) {
    print_header(c(
      paste("Power study with the baseline", metadata$formula),
      format_model_lines(metadata),
      if (metadata$null) "Outcomes were simulated with no genetic effect.",
      if (metadata$draws > 0L) {
        paste0(
          format_count(metadata$draws), " draws a model, ", metadata$priors, "."
        )
      },
      sprintf("Seed %d. Use summary() for the power table.", metadata$seed)
    ))
  }
  by <- unique(unlist(lapply(analyses, `[[`, "by")))
  print_rows(
    x,
    c(by, "variant", "carriers", "p_lrt", "p_value", "median", "prop_positive",
      "log_bf", "status"),
    ...
  )
}

#' @rdname summary.locusbayes_power
#' @export
tidy.locusbayes_power <- function(x, ...) copy_table(x)

#' @rdname summary.locusbayes_power
#' @export
glance.locusbayes_power <- function(x, ...) {
  call <- rlang::current_env()
  analyses <- require_record(list_analyses(x), "locusbayes_power")
  new_table(bind_columns(lapply(analyses, function(metadata) {
    check_columns(c(metadata$by, "variant", "status"), x, "glance()", call)
    rows <- slice_rows(x, metadata$rows)
    list(
      replicates = nrow(unique(rows[metadata$by])),
      variants = length(unique(rows$variant)), draws = metadata$draws,
      seed = metadata$seed, not_converged = sum(rows$status == "not_converged")
    )
  })))
}
