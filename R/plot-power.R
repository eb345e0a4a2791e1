#' @rdname summary.locusbayes_power
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_power <- function(object, ...) { # nolint
  values <- get_method_values(object, "object", rlang::current_env())
  methods <- c("Likelihood-ratio p", "Proportion positive")
  sizes <- vapply(values, nrow, 0L)
  values <- vctrs::vec_rbind(!!!unname(values))
  points <- data.frame(
    variant = rep(factor(names(sizes), names(sizes)), sizes),
    method = rep(factor(methods, methods), each = nrow(values)),
    value = c(values$p_lrt, values$prop_positive)
  )
  ggplot2::ggplot(
    points[!is.na(points$value), ],
    ggplot2::aes(.data$variant, .data$value, fill = .data$method)
  ) +
    ggplot2::geom_boxplot(outlier.size = 0.4, linewidth = 0.3, alpha = 0.8) +
    ggplot2::scale_fill_manual(values = get_colour("sky", "orange")) +
    ggplot2::scale_x_discrete(
      labels = function(x) truncate_labels(x, 14L),
      guide = ggplot2::guide_axis(angle = 90)
    ) +
    ggplot2::coord_cartesian(ylim = c(0, 1)) +
    ggplot2::labs(x = NULL, y = "Value over replicates", fill = NULL) +
    get_plot_theme()
}

#' @rdname summary.locusbayes_power
#' @export
plot.locusbayes_power <- function(x, ...) ggplot2::autoplot(x, ...)
