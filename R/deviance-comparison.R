#' Summaries and plots of a deviance comparison
#'
#' Methods for the results of [compare_deviance()] and [compare_models()].
#' Results that were bound together are described one by one.
#'
#' @param x,object A result of [compare_deviance()].
#' @param type What to plot:
#'   * `"cdf"`: the posterior cumulative distributions of deviance and of
#'     deviance difference, side by side; `"deviance"` or `"difference"`: one of
#'     them.
#'   * `"trace"`: each chain's path of the difference.
#'   * `"scan"`: every variant's log Bayes factor, by position where that is
#'     known. This is the default for a scan of more than 50 variants.
#'   * `"manhattan"`: every variant's p-value, by position.
#'   * `"qq"`: the p-values against those expected with no association, with
#'     the genomic inflation.
#' @param variants A character vector of at most eight variants whose draws to
#'   show. By default, the eight with the lowest median difference.
#' @param ... Passed on to the tibble's `print()` or to `autoplot()`, or unused.
#' @return `tidy()` gives the rows as a plain tibble. `glance()` gives a row for
#'   each analysis, with its samples, its draws and their `seed`, the number of
#'   variants of each status, its baseline `formula`, and the genomic inflation
#'   `lambda_gc` of its p-values. `plot()` and `autoplot()` give a ggplot.
#'   `print()` shows the largest Bayes factors first, unless you have sorted or
#'   filtered the rows.
#' @examples
#' samples <- simulate_gaw17(replicates = 1, seed = 1)
#' result <- compare_deviance(
#'   affected ~ age + smoke, samples, c("v7", "v8", "any_rare"),
#'   seed = 1
#' )
#' glance(result)
#' plot(result, type = "trace", variants = "v8")
#' @name locusbayes_comparison
NULL

#' @param variants A tibble that starts with `variant`.
#' @param scanned A list from `scan_on_plan()`.
#' @param metadata A list from `describe_comparison()`.
#' @noRd
new_comparison <- function(variants, scanned, metadata) {
  rows <- scanned$rows
  if (any(rows$is_below_min_mac == 1)) {
    kept <- which(rows$is_below_min_mac == 0)
    rows <- select_rows(rows, kept)
    variants <- select_rows(variants, kept)
    scanned$draws <- scanned$draws[kept]
  }
  counts <- c("n", "carriers", "case_carriers", "df")
  rows[counts] <- lapply(rows[counts], as.integer)
  rows$status <- status_names[rows$status]
  rows$route <- sampling_method_names[rows$route]
  rows$df[is.na(rows$p_lrt)] <- NA
  if (is_gaussian(metadata)) {
    rows$case_carriers[] <- NA
    effects <- compute_linear_effects(rows)
  } else {
    effects <- list(
      odds_ratio = exp(rows$effect_mean), or_lower = exp(rows$effect_lower),
      or_upper = exp(rows$effect_upper)
    )
  }
  has_draws <- any(lengths(scanned$draws) > 0L)
  new_result(
    c(
      unclass(variants)[1L], rows[comparison_columns], effects, rows["eaf"],
      compute_unshrunk_effects(rows), unclass(variants)[-1L]
    ),
    "locusbayes_comparison", metadata,
    keys = if (has_draws) "variant" else character(),
    per_key = c(if (has_draws) scanned["draws"], list(order_hash = rep(
      hash_content_cpp(variants$variant), if (has_draws) length(rows$n) else 1L
    )))
  )
}

#' The effect and standard error to export
#'
#' The Wald error of a rare variant is too large. From |z| = 1 to 2 the error
#' moves to the one that reproduces the calibrated p-value, which is unstable
#' near z = 0.
#'
#' @param rows A list of columns from the C++ core.
#' @noRd
compute_unshrunk_effects <- function(rows) {
  beta <- rows$beta
  se <- calibrate_standard_errors(
    beta, rows$beta_se, replace(rows$p_value, rows$df != 1L, 1)
  )
  is_linear <- is.na(beta)
  list(
    beta = replace(beta, is_linear, rows$estimate[is_linear]),
    se = replace(se, is_linear, rows$standard_error[is_linear])
  )
}

#' @param beta,se,p Numeric vectors: effects, their Wald errors, and p-values.
#' @return The errors, such that `beta / se` reproduces `p` beyond z = 2.
#' @noRd
calibrate_standard_errors <- function(beta, se, p) {
  z <- stats::qnorm(p / 2, lower.tail = FALSE)
  underflow <- which(is.infinite(z))
  z[underflow] <- abs(beta / se)[underflow]
  weight <- pmin(pmax(z - 1, 0), 1)
  (1 - weight) * se + weight * abs(beta) / pmax(z, 1)
}

format_condition_line <- function(metadata) {
  if (!is.null(metadata$condition)) {
    paste0(
      "The baseline also holds ", format_truncated_list(metadata$condition), "."
    )
  }
}

#' @param p A numeric vector of p-values, which may be missing.
#' @return The genomic inflation: their median chi-squared statistic on one
#'   degree of freedom, divided by its null value.
#' @noRd
compute_genomic_inflation <- function(p) {
  median_p <- stats::median(as.double(p), na.rm = TRUE)
  stats::qchisq(median_p, 1, lower.tail = FALSE) / stats::qchisq(0.5, 1)
}

comparison_columns <- c(
  "n", "carriers", "case_carriers", "maf", "p_value", "median", "lower",
  "upper", "prop_positive", "mcse", "ess", "rhat", "log_bf", "status",
  "effect_mean", "effect_sd", "route", "p_lrt", "df"
)

#' The estimate of `lm()`, and the interval of `confint()`
#'
#' @param rows A list of columns from the C++ core.
#' @noRd
compute_linear_effects <- function(rows) {
  df <- rows$residual_df
  distinct <- unique(df)
  half_width <- stats::qt(0.975, distinct)[match(df, distinct)] *
    rows$standard_error
  list(
    estimate = rows$estimate, std_error = rows$standard_error,
    conf_low = rows$estimate - half_width,
    conf_high = rows$estimate + half_width
  )
}

#' @param status The column of that name.
#' @noRd
warn_failed_rows <- function(status) {
  failed <- status[!status %in% c("ok", "separated")]
  if (length(failed) > 0L) {
    cli::cli_warn(
      c(
        "Some rows have no usable result: {count_values(failed)}.",
        i = if (any(failed == "not_converged")) "Ask for more {.arg draws}.",
        i = "See the column {.var status}."
      ),
      class = "locusbayes_warning"
    )
  }
}

#' @param values A character vector.
#' @return A string such as `"2 collinear, 14 monomorphic"`.
#' @noRd
count_values <- function(values) {
  counts <- table(values)
  paste(format_count(counts), names(counts), collapse = ", ")
}

#' @rdname locusbayes_comparison
#' @export
print.locusbayes_comparison <- function(x, ...) {
  analyses <- list_analyses(x)
  max_count <- 4L
  for (metadata in utils::head(analyses, max_count)) {
    rows <- select_rows(select_columns(x, c("status", "route")), metadata$rows)
    print_header(format_comparison_lines(metadata, rows$status, rows$route))
  }
  print_header(c(
    if (length(analyses) > max_count) {
      paste(
        length(analyses) - max_count, "more analyses are listed by glance()."
      )
    },
    if (length(analyses) > 0L) {
      paste0(
        "Negative differences favour the ",
        if (is.null(analyses[[1L]]$second)) "variant" else "second model",
        ". prop_positive is not a p-value."
      )
    }
  ))
  # In this order, a narrow console still shows the evidence.
  first <- c(
    "variant", "p_value", "odds_ratio", "estimate", "log_bf", "median",
    "prop_positive", "status", "carriers"
  )
  is_empty <- function(name) all(is.na(x[[name]]))
  first <- setdiff(first, Filter(is_empty, first))
  rows <- as_plain_table(x)
  if (has_scan_order(x)) {
    print_header("The strongest rows are shown first.")
    rows <- slice_rows(rows, order(-x$log_bf, x$p_value))
  }
  print_rows(combine_interval_columns(rows), first, ...)
  invisible(x)
}

#' @param x A comparison.
#' @return A flag: whether it has the rows of its scans in their original order,
#'   so that sorting a printout overrides no choice of the user's.
#' @noRd
has_scan_order <- function(x) {
  records <- if (all(c("variant", "log_bf", "p_value") %in% names(x))) {
    get_records(x)
  }
  nrow(x) > 1L && length(records) > 0L && all(vapply(records, function(record) {
    identical(
      hash_content_cpp(x$variant[record$rows]), record$per_key$order_hash[1L]
    )
  }, NA))
}

#' @param metadata A comparison's record.
#' @param status,route The columns of those names, for its rows.
#' @return A character vector of sentences.
#' @noRd
format_comparison_lines <- function(metadata, status, route) {
  if (identical(unique(route[!is.na(route)]), "formula")) metadata$draws <- 0L
  prior_sd <- format_truncated_list(signif(sqrt(metadata$prior_var), 3L))
  c(
    paste("Deviance differences from the baseline", metadata$formula),
    format_model_lines(metadata), format_analysis_lines(metadata),
    if (!isFALSE(metadata[["nested"]])) {
      paste0(
        if (is.null(metadata$second)) paste0("Coding ", metadata$coding, ". "),
        "Bayes factors for effects with prior sd ", prior_sd,
        if (is_gaussian(metadata)) " times the trait's sd", "."
      )
    },
    if (length(status) > 0L) paste0("Status: ", count_values(status), ".")
  )
}

#' @param metadata The record of a comparison or of a power study.
#' @return A character vector: how its models differ from the default.
#' @noRd
format_model_lines <- function(metadata) {
  c(
    if (!is.null(metadata$second)) {
      paste0(
        "The second model is ", metadata$second,
        if (metadata[["nested"]]) {
          paste(". The larger adds", format_truncated_list(metadata$added))
        } else {
          ". Neither model extends the other"
        },
        "."
      )
    } else if (!is.null(metadata$terms)) {
      paste0("The larger model adds ", metadata$terms, ".")
    },
    format_condition_line(metadata),
    if (isTRUE(metadata$normalise)) {
      "Tests use a rank-based inverse-normal transform of the trait."
    },
    if (isTRUE(metadata$impute)) {
      "Missing calls were filled from nearby variants."
    }
  )
}

#' Join each effect and its interval in one column, for printing
#'
#' @param rows A plain tibble.
#' @noRd
combine_interval_columns <- function(rows) {
  intervals <- list(
    c("odds_ratio", "or_lower", "or_upper"),
    c("estimate", "conf_low", "conf_high")
  )
  for (names in intervals) {
    parts <- select_columns(rows, names)
    if (length(parts) < 3L || !all(vapply(parts, is.numeric, NA))) next
    rows[[names[[1L]]]] <- vctrs::new_rcrd(parts, class = "locusbayes_interval")
    rows[names[-1L]] <- NULL
  }
  rows
}

#' @export
format.locusbayes_interval <- function(x, ...) {
  parts <- vctrs::vec_data(x)
  text <- lapply(parts, function(values) {
    sub("[.,]$", "", formatC(values, digits = 3L, format = "g", flag = "#"))
  })
  text <- sprintf("%s (%s to %s)", text[[1L]], text[[2L]], text[[3L]])
  replace(text, is.na(parts[[1L]]), NA)
}

#' @exportS3Method vctrs::vec_ptype_abbr
vec_ptype_abbr.locusbayes_interval <- function(x, ...) "95% interval" # nolint

#' @rdname locusbayes_comparison
#' @export
tidy.locusbayes_comparison <- function(x, ...) copy_table(x)

#' @rdname locusbayes_comparison
#' @export
glance.locusbayes_comparison <- function(x, ...) {
  check_columns("status", x, "glance()")
  analyses <- require_record(list_analyses(x), "locusbayes_comparison")
  new_table(bind_columns(lapply(analyses, function(metadata) {
    status <- match(x$status[metadata$rows], status_names)
    c(
      get_analysis_columns(metadata), list(variants = length(status)),
      rlang::set_names(tabulate(status, length(status_names)), status_names),
      metadata["formula"],
      list(lambda_gc = compute_genomic_inflation(x[["p_value"]][metadata$rows]))
    )
  })))
}
