#' @rdname locusbayes_comparison
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_comparison <- function(object, type = NULL, # nolint
                                           variants = NULL, ...) {
  check_columns(c("variant", "median", "log_bf"), object, "plot()")
  is_scan <- isTRUE(type %in% c("scan", "manhattan", "qq"))
  row_draws <- if (!is_scan) get_row_values(object, "draws")
  has_draws <- lengths(row_draws) > 0L
  type <- rlang::arg_match0(
    type %||% if (any(has_draws) || !is.null(variants)) "cdf" else "scan",
    c("cdf", "deviance", "difference", "trace", "scan", "manhattan", "qq"),
    "type"
  )
  if (type == "scan") {
    return(plot_bayes_factors(object, object$variant))
  }
  if (type %in% c("manhattan", "qq")) {
    return(plot_p_values(object, type, object$variant))
  }
  rows <- select_plotted_rows(object, has_draws, variants)
  row_draws <- lapply(row_draws[rows], get_plotted_deviances)
  names(row_draws) <- make.unique(object$variant[rows])
  plot <- if (type == "trace") {
    plot_difference_traces(row_draws)
  } else {
    plot_comparison_cdfs(row_draws, type)
  }
  if (is.null(variants) && sum(has_draws) > length(rows)) {
    note <- format_subset_note(
      sum(has_draws), 8L, "variants: the lowest medians"
    )
    note <- paste(c(plot$labels$caption, note), collapse = "\n")
    plot <- plot + ggplot2::labs(caption = note)
  }
  plot
}

#' @rdname locusbayes_comparison
#' @export
plot.locusbayes_comparison <- function(x, ...) ggplot2::autoplot(x, ...)

#' @param has_draws Logical, for each row of `object`.
#' @return An integer vector of rows.
#' @noRd
select_plotted_rows <- function(object, has_draws, variants,
                                call = caller_env()) {
  rows <- which(has_draws)
  if (is.null(variants)) {
    rows <- sort(utils::head(rows[order(object$median[rows])], 8L))
  } else {
    check_that(
      is.character(variants) && length(variants) %in% 1:8, variants,
      "the names of one to eight variants", "variants", call
    )
    rows <- rows[match(variants, object$variant[rows])]
  }
  if (length(rows) == 0L || anyNA(rows)) {
    abort_input(
      c(
        "No draws were kept for
         {format_truncated_list(variants[is.na(rows)] %||% object$variant)}.",
        i = "Only comparisons of up to 50 variants keep them. Rerun
             {.fn compare_deviance} with fewer {.arg variants}, and the
             {.arg seed} that {.fn glance} shows."
      ),
      call = call
    )
  }
  rows
}

#' @param row_draws A list, named by variant, of results of `thin_draws()`.
#' @return A named list of numeric vectors.
#' @noRd
compute_differences <- function(row_draws) {
  lapply(row_draws, function(draws) draws$model - draws$baseline)
}

plot_difference_traces <- function(row_draws, call = caller_env()) {
  is_analytic <- vapply(row_draws, function(draws) is.null(draws$iteration), NA)
  if (all(is_analytic)) {
    abort_input(
      c(
        "{format_truncated_list(names(row_draws))} came from a formula, and so
         has no chains.",
        i = "Call {.fn compare_deviance} with {.code sampler = \"rwm\"}."
      ),
      call = call
    )
  }
  note <- format_subset_note(
    length(row_draws), sum(!is_analytic), "variants: those sampled"
  )
  row_draws <- row_draws[!is_analytic]
  differences <- compute_differences(row_draws)
  iteration <- row_draws[[1L]]$iteration
  chains <- length(differences[[1L]]) / length(iteration)
  chain <- rep(seq_len(chains), each = length(iteration))
  plot_traces(differences, chain, rep(iteration, chains)) +
    ggplot2::labs(y = "Deviance difference", caption = note)
}

plot_comparison_cdfs <- function(row_draws, type) {
  # Missing genotypes give a variant its own baseline. Shifting its curve by the
  # difference between baselines keeps the curves comparable.
  baseline_medians <- vapply(
    row_draws, function(draws) stats::median(draws$baseline), 0
  )
  is_shifted <- type != "difference" && diff(range(baseline_medians)) > 0
  deviances <- Map(
    function(draws, shift) draws$model + shift, row_draws,
    max(baseline_medians) - baseline_medians
  )
  deviances <- c(
    list(Baseline = row_draws[[which.max(baseline_medians)]]$baseline),
    deviances
  )
  names(deviances) <- make.unique(names(deviances))
  differences <- rlang::set_names(
    compute_differences(row_draws), names(deviances)[-1L]
  )
  titles <- c(deviance = "Deviance", difference = "Deviance difference")
  points <- rbind(
    cbind(compute_cdf_points(deviances), panel = titles[["deviance"]]),
    cbind(compute_cdf_points(differences), panel = titles[["difference"]])
  )
  panel_titles <- if (type == "cdf") titles else titles[type]
  zero <- data.frame(panel = titles[["difference"]], value = 0)
  plot_cdfs(
    points[points$panel %in% panel_titles, ], NULL, type == "difference"
  ) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$value),
      zero[zero$panel %in% panel_titles, ],
      linetype = "dashed", linewidth = 0.3, colour = colours[["grey"]]
    ) +
    ggplot2::facet_wrap("panel", scales = "free_x", strip.position = "bottom") +
    ggplot2::labs(caption = if (is_shifted) {
      "Deviances are shifted to allow for missing genotypes"
    }) +
    ggplot2::theme(
      strip.placement = "outside",
      strip.text = ggplot2::element_text(size = ggplot2::rel(1))
    )
}

#' @param object A scan of variants or of genes.
#' @param type `"manhattan"` or `"qq"`.
#' @param labels A name for each row.
#' @param level A p-value: where to draw the line of significance.
#' @noRd
plot_p_values <- function(object, type, labels, level = 5e-8,
                          call = caller_env()) {
  check_result_columns(object, "p_value", call)
  if (type == "qq") {
    return(plot_qq(object$p_value, labels))
  }
  neg_log10_p <- cap_neg_log10_p(-log10(object$p_value))
  plot_manhattan(object, neg_log10_p, p_title, -log10(level), labels)
}

#' @param object,labels As for `plot_p_values()`.
#' @noRd
plot_bayes_factors <- function(object, labels) {
  plot_manhattan(object, object$log_bf, log_bf_title, 0, labels, log(10))
}
