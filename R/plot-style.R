# Styles common to all plots. Plots must be legible from 85 mm wide, a journal's
# column, and call ggplot2 by name so that loading the package stays quick.

# Okabe and Ito's colours, a colour-blind-safe palette.
colours <- c(
  black = "#000000", red = "#D55E00", blue = "#0072B2", green = "#009E73",
  orange = "#E69F00", purple = "#CC79A7", sky = "#56B4E9", grey = "#999999",
  yellow = "#F0E442"
)

#' @param ... Names of `colours`, perhaps named by what each stands for.
#' @noRd
get_colour <- function(...) rlang::set_names(colours[c(...)], names(c(...)))

#' @param skip A whole number: 1 to omit black, which marks the baseline.
#' @noRd
scale_series_colours <- function(skip = 0L) {
  ggplot2::scale_colour_manual(
    values = unname(colours[(skip + 1L):9L]), labels = truncate_labels
  )
}

#' @param ... Passed to [ggplot2::theme()].
#' @noRd
get_plot_theme <- function(...) {
  ggplot2::theme_minimal(base_size = 9) +
    ggplot2::theme(
      legend.position = "top", legend.justification = "right",
      legend.box = "vertical", legend.box.just = "right",
      legend.margin = ggplot2::margin(),
      legend.box.spacing = grid::unit(2, "mm"),
      legend.spacing.y = grid::unit(1, "mm"),
      legend.key.size = grid::unit(3, "mm"),
      legend.title = ggplot2::element_text(size = 7.5),
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing.x = grid::unit(4, "mm"), plot.caption.position = "plot",
      plot.margin = ggplot2::margin(2, 4, 2, 2, "mm")
    ) +
    ggplot2::theme(...)
}

# Bayes factors are drawn as the tables give them.
log_bf_title <- "Log Bayes factor (natural log)"
p_title <- quote(-log[10] ~ italic(p))

#' Shorten names in the middle, since they often differ only at the end
#'
#' @param x An atomic vector.
#' @param width A whole number of characters.
#' @return A character vector, whose elements differ if those of `x` do.
#' @noRd
truncate_labels <- function(x, width = 18L) {
  x <- escape_text(as_text(x))
  long <- which(nchar(x) > width)
  distinct <- unique(x[long])
  head <- ((width - 2L) * 3L) %/% 4L
  short <- paste0(
    substr(distinct, 1L, head), "..",
    substring(distinct, nchar(distinct) - width + head + 3L)
  )
  replace(x, long, make.unique(short, " #")[match(x[long], distinct)])
}

#' Thin points that would be drawn on top of one another
#'
#' @param x,y Numeric vectors. Rows where either is not finite are omitted.
#' @param ... Vectors: points that differ in these never hide each other.
#' @return The rows to draw. If they are many, only the highest is kept in each
#'   cell of a grid whose cells are smaller than a point.
#' @noRd
select_visible_rows <- function(x, y, ...) {
  rows <- which(is.finite(x) & is.finite(y))
  if (length(rows) <= 5000L) {
    return(rows)
  }
  get_bin <- function(value, bins) {
    low <- min(value)
    as.integer((value - low) * (bins / max(max(value) - low, 1e-300)))
  }
  rows <- rows[order(y[rows], method = "radix")]
  cell <- get_bin(x[rows], 700L) * 301L + get_bin(y[rows], 300L)
  if (...length() > 0L) {
    cell <- encode_groups(c(list(cell), select_rows(list(...), rows)))
  }
  rows[!duplicated(cell, fromLast = TRUE)]
}

#' @param title A string.
#' @return An x scale whose labels do not overlap in a narrow panel.
#' @noRd
scale_position_axis <- function(title = "Position (Mb)", ...) {
  # A label at a panel's edge could overlap the next panel's.
  get_inner_breaks <- function(limits) {
    breaks <- pretty(limits, 3L)
    is_inner <- function(x) abs(x - mean(limits)) < 0.44 * diff(limits)
    if (sum(is_inner(breaks)) < 2L) breaks <- pretty(limits, 5L)
    breaks[is_inner(breaks)]
  }
  ggplot2::scale_x_continuous(
    title,
    breaks = get_inner_breaks, ...,
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
}

max_facet_count <- 12L

#' @param count,shown_count Whole numbers: the items available and drawn.
#' @param noun A string: a plural noun.
#' @noRd
format_subset_note <- function(count, shown_count = max_facet_count,
                               noun = "loci") {
  if (count > shown_count) {
    paste("Showing", format_count(shown_count), "of", format_count(count), noun)
  }
}

#' A panel for each value of `panel`, with a title that fits its width
#'
#' @param titles A character vector, named by the values of `panel`.
#' @param scales A string, as for [ggplot2::facet_wrap()].
#' @noRd
build_titled_facets <- function(titles, scales = "free_x") {
  if (length(titles) == 0L) {
    return(NULL)
  }
  panel <- factor(names(titles), names(titles))
  column_count <- min(length(titles), if (length(titles) <= 6L) 2L else 3L)
  list(
    ggplot2::facet_wrap("panel", ncol = column_count, scales = scales),
    build_label_layer(
      data.frame(panel, x = Inf, y = Inf, label = titles), "title"
    ),
    ggplot2::coord_cartesian(clip = "off"),
    # The empty strip reserves space for the title.
    ggplot2::theme(
      strip.text = ggplot2::element_text(colour = NA, size = 7)
    )
  )
}

#' @param labels A character vector: a legend's entries.
#' @return The count of columns that fit in the narrowest figure.
#' @noRd
count_legend_columns <- function(labels) {
  min(
    length(labels), max(52L %/% (max(nchar(truncate_labels(labels))) + 5L), 1L)
  )
}
