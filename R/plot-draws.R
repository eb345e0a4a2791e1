# Plots common to one model's draws and to a comparison.

#' @param series A named list of numeric vectors.
#' @return A data frame of 399 quantiles of each series.
#' @noRd
compute_cdf_points <- function(series) {
  probability <- seq_len(399L) / 400
  quantiles <- lapply(series, stats::quantile, probability, names = FALSE)
  data.frame(
    name = rep(factor(names(series), names(series)), each = 399L),
    value = unlist(quantiles, use.names = FALSE), probability = probability
  )
}

#' @param points A data frame from `compute_cdf_points()`, of at most nine
#'   series.
#' @param label A string for the x axis.
#' @inheritParams scale_series_colours
#' @noRd
plot_cdfs <- function(points, label, skip = 0L) {
  ggplot2::ggplot(
    points,
    ggplot2::aes(.data$value, .data$probability, colour = .data$name)
  ) +
    ggplot2::geom_line(
      linewidth = 0.5, show.legend = nlevels(points$name) > 1L
    ) +
    scale_series_colours(skip) +
    scale_position_axis(label) +
    ggplot2::guides(colour = ggplot2::guide_legend(
      ncol = count_legend_columns(levels(points$name)), byrow = TRUE
    )) +
    ggplot2::labs(y = "Posterior cumulative probability", colour = NULL) +
    get_plot_theme()
}

#' @param series A named list of numeric vectors.
#' @param chain,iteration Integer vectors: the indices of each draw.
#' @noRd
plot_traces <- function(series, chain, iteration) {
  # Thins each chain to at most 600 points, to limit overplotting.
  stride <- ceiling(sum(chain == chain[[1L]]) / 600)
  visible_rows <- which(
    match(iteration, sort(unique(iteration))) %% stride == 0L
  )
  points <- data.frame(
    panel = rep(
      factor(names(series), names(series)), each = length(visible_rows)
    ),
    value = unlist(lapply(series, `[`, visible_rows), use.names = FALSE),
    chain = factor(chain[visible_rows]), iteration = iteration[visible_rows]
  )
  ggplot2::ggplot(
    points,
    ggplot2::aes(.data$iteration, .data$value, colour = .data$chain)
  ) +
    ggplot2::geom_line(linewidth = 0.25, alpha = 0.7) +
    scale_position_axis("Iteration") +
    ggplot2::scale_y_continuous(n.breaks = 4L) +
    scale_series_colours(skip = 1L) +
    ggplot2::guides(colour = ggplot2::guide_legend(
      nrow = 1L, override.aes = list(linewidth = 1.5, alpha = 1)
    )) +
    ggplot2::labs(y = NULL, colour = "Chain") +
    get_plot_theme() +
    build_titled_facets(rlang::set_names(names(series)), "free_y")
}

#' @rdname locusbayes_draws
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_draws <- function(object, type = c("cdf", "trace"), # nolint
                                      terms = NULL, ...) {
  type <- rlang::arg_match(type)
  count_chains(object)
  if (type == "cdf") {
    check_columns("deviance", object, "type")
    return(plot_cdfs(
      compute_cdf_points(list(model = object$deviance)), "Deviance"
    ))
  }
  has_draws <- !vapply(object[get_draw_terms(object)], anyNA, TRUE)
  terms <- terms %||% utils::head(names(which(has_draws)), 9L)
  check_columns(terms, object)
  plot_traces(object[terms], object$.chain, object$.iteration)
}

#' @rdname locusbayes_draws
#' @export
plot.locusbayes_draws <- function(x, ...) ggplot2::autoplot(x, ...)
