#' Plot associations along the genome
#'
#' Draws -log10 p against position for the result of [read_sumstats()],
#' [as_sumstats()] or [define_loci()]. Loci alternate in colour, and the
#' strongest are labelled by their lead variant. The dashed line is p = 5e-8.
#' Points that would be drawn on top of one another are drawn once.
#'
#' @param object,x Summary statistics with positions.
#' @param ... Not used.
#' @return A ggplot.
#' @exportS3Method ggplot2::autoplot
#' @examples
#' file <- system.file("extdata", "gwas.tsv.gz", package = "locusbayes")
#' gwas <- read_sumstats(file)
#' plot(gwas)
#' plot(define_loci(gwas))
autoplot.locusbayes_sumstats <- function(object, ...) { # nolint: object_name.
  plot_genome(object)
}

#' @rdname autoplot.locusbayes_sumstats
#' @export
plot.locusbayes_sumstats <- function(x, ...) plot_genome(x)

#' @param data A data frame of summary statistics, or of `log_bf`. Any `locus`
#'   is coloured, and with `pip` and `in_set` the credible sets are marked.
#' @param call The environment of the function that the user called.
#' @return A ggplot.
#' @noRd
plot_genome <- function(data, call = caller_env()) {
  if (nrow(data) == 0L) {
    return(plot_manhattan(data, double()))
  }
  data <- require_positions(data, call)
  if (!all(c("beta", "se") %in% names(data))) {
    return(plot_manhattan(data, data$log_bf, log_bf_title, 0))
  }
  plot_manhattan(data, compute_neg_log10_p(data, call))
}

#' Draw a statistic along the genome, or in row order if there are no positions
#'
#' @param data A data frame, perhaps with `chr` and `pos`.
#' @param y A numeric vector with a value for each row.
#' @param title A string or an expression: what `y` is.
#' @param line A number: the height of the dashed line.
#' @param labels `NULL`, or a name for each row, to be shown for the highest
#'   above `label_threshold`. By default the leads of any loci are named.
#' @noRd
plot_manhattan <- function(data, y, title = p_title, line = -log10(5e-8),
                           labels = NULL, label_threshold = line) {
  plot <- ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    get_plot_theme(
      panel.grid.major.x = ggplot2::element_blank(),
      panel.grid.minor.x = ggplot2::element_line(colour = "grey92")
    )
  if (nrow(data) == 0L) {
    return(plot + ggplot2::labs(title = "No variants", x = NULL, y = NULL))
  }
  axis <- build_genome_axis(data)
  rows <- select_visible_rows(axis$x, y)
  rows <- rows[order(-y[rows])]
  points <- data.frame(x = axis$x[rows], y = y[rows])
  locus <- if (is.null(labels)) data[["locus"]][rows]
  colour_group <- axis$chr[rows]
  if (is.null(locus)) {
    # Labels only the highest point in each of 200 bins.
    bin <- round(points$x / max(points$x, 1e-9) * 200)
    labelled_rows <- which(
      points$y > label_threshold & !duplicated(bin) & !is.null(labels)
    )
  } else {
    colour_group <- match(locus, unique(locus[order(points$x)]))
    labelled_rows <- which(!duplicated(locus))
    labels <- data[["variant"]]
  }
  labelled_rows <- utils::head(labelled_rows, 8L)
  points$colour <- get_colour("sky", "blue")[colour_group %% 2L + 1L]
  plot +
    ggplot2::geom_hline(
      yintercept = line,
      linetype = "dashed", linewidth = 0.3, colour = colours[["grey"]]
    ) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$colour), points,
      size = if (nrow(points) > 200L) 0.6 else 1.4
    ) +
    ggplot2::scale_colour_identity() +
    build_set_layers(data, axis$x, y) +
    label_points(points, labelled_rows, labels[rows[labelled_rows]]) +
    axis$scale +
    ggplot2::scale_y_continuous(
      title,
      expand = ggplot2::expansion(c(0.03, 0.1))
    ) +
    ggplot2::labs(caption = format_subset_note(
      sum(is.finite(y)), sum(is.finite(y) & !is.na(axis$x)),
      "rows; the rest have no position"
    ))
}

#' @param data A data frame.
#' @return A list of each row's `x` and `chr` number, and the ggplot `scale`.
#' @noRd
build_genome_axis <- function(data) {
  margin <- ggplot2::expansion(0.03)
  pos <- data[["pos"]]
  if (!is.numeric(pos) || is.null(data[["chr"]]) || all(is.na(pos))) {
    return(list(
      x = seq_len(nrow(data)), chr = rep(1L, nrow(data)),
      scale = scale_position_axis("Row of the table", expand = margin)
    ))
  }
  chr <- encode_chromosomes(data[["chr"]])
  if (length(chr$names) <= 1L) {
    title <- paste("Position on chromosome", truncate_labels(chr$names), "(Mb)")
    return(list(
      x = pos / 1e6, chr = chr$data,
      scale = scale_position_axis(title, expand = margin)
    ))
  }
  groups <- structure(chr$data, levels = chr$names, class = "factor")
  widths <- vapply(split(pos, groups), max, 0, 1, na.rm = TRUE)
  gap <- sum(widths) / 200
  starts <- unname(cumsum(widths + gap) - widths)
  list(
    x = starts[chr$data] + pos, chr = chr$data,
    scale = ggplot2::scale_x_continuous(
      "Chromosome",
      breaks = starts + widths / 2, expand = margin,
      # The spaces separate adjacent chromosome names.
      labels = paste0(" ", truncate_labels(chr$names, 8L), " "),
      minor_breaks = starts[-1L] - gap / 2, limits = c(0, sum(widths + gap)),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    )
  )
}

#' @param data A data frame.
#' @param x,y Numeric vectors: where each row is drawn.
#' @return The layers that mark credible sets, if `data` has them.
#' @noRd
build_set_layers <- function(data, x, y) {
  if (!all(c("pip", "in_set") %in% names(data))) {
    return(NULL)
  }
  rows <- select_visible_rows(x, replace(y, !data$in_set, NA))
  list(
    ggplot2::geom_point(
      data = data.frame(x = x[rows], y = y[rows], pip = data$pip[rows]),
      ggplot2::aes(size = .data$pip), colour = colours[["red"]], alpha = 0.8
    ),
    ggplot2::scale_size(
      "In a credible set, with PIP",
      limits = c(0, 1), range = c(0.6, 2.4), breaks = c(0.1, 0.5, 1)
    )
  )
}

#' @param neg_log10_p A numeric vector of -log10 p.
#' @return It, with `Inf` (underflow) replaced by at least -log10(5e-324).
#' @noRd
cap_neg_log10_p <- function(neg_log10_p) {
  cap <- max(324, neg_log10_p[neg_log10_p < Inf], na.rm = TRUE)
  replace(neg_log10_p, which(neg_log10_p == Inf), cap)
}

#' Draw p-values against those expected under the null, with a pointwise 95%
#' band
#'
#' @param p A numeric vector.
#' @param labels A name for each, shown for up to five significant ones.
#' @noRd
plot_qq <- function(p, labels) {
  rows <- order(p, na.last = NA)
  count <- length(rows)
  observed <- cap_neg_log10_p(-log10(p[rows]))
  expected <- -log10(seq_len(count) / (count + 1))
  visible_rows <- sort(select_visible_rows(expected, observed))
  points <- data.frame(x = expected[visible_rows], y = observed[visible_rows])
  rank <- unique(round(max(count, 1)^seq(0, 1, length.out = 200L)))
  get_band_limit <- function(probability) {
    -log10(stats::qbeta(probability, rank, count + 1 - rank))
  }
  band <- data.frame(
    x = -log10(rank / (count + 1)), low = get_band_limit(0.975),
    high = get_band_limit(0.025)
  )[count > 1L, ]
  labelled_rows <- utils::head(which(points$y > -log10(0.05 / count)), 5L)
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$low, ymax = .data$high), band, fill = "grey90"
    ) +
    ggplot2::geom_abline(linewidth = 0.3, colour = colours[["grey"]]) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$y), size = 0.8, colour = colours[["blue"]]
    ) +
    label_points(
      points, labelled_rows, labels[rows[visible_rows[labelled_rows]]]
    ) +
    ggplot2::labs(
      x = bquote(Expected ~ ~ .(p_title)), y = bquote(Observed ~ ~ .(p_title)),
      subtitle = sprintf("Genomic inflation %.2f", compute_genomic_inflation(p))
    ) +
    get_plot_theme()
}
