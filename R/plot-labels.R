# Labels are positioned when a plot is drawn, once its size is known, so that
# they neither overlap nor extend beyond their panel.

#' @param data A data frame of `x`, `y` and `label`, by descending priority,
#'   with any columns that choose a panel. Rows whose label is `NA` are points
#'   that labels should not cover.
#' @param anchor `"beside"` its point, directly `"above"` it, or as the panel's
#'   `"title"`. A label that fits nowhere is omitted.
#' @noRd
build_label_layer <- function(data, anchor = "beside") {
  geom <- ggplot2::ggproto("GeomFittedText", ggplot2::Geom,
    required_aes = c("x", "y"), default_aes = ggplot2::aes(label = NA),
    draw_panel = function(data, panel_params, coord, anchor) {
      data <- coord$transform(data, panel_params)
      grid::gTree(points = data, anchor = anchor, cl = "locusbayes_labels")
    }
  )
  ggplot2::layer(
    geom, "identity", data, ggplot2::aes(.data$x, .data$y, label = .data$label),
    "identity", list(anchor = anchor),
    inherit.aes = FALSE, show.legend = FALSE
  )
}

#' @param points A data frame of `x` and `y`, with any column `panel`.
#' @param rows An integer vector: those to label, by descending priority.
#' @param labels A vector with a label for each of `rows`.
#' @noRd
label_points <- function(points, rows, labels) {
  order <- c(rows, setdiff(seq_len(nrow(points)), rows))
  data <- slice_rows(select_columns(points, c("x", "y", "panel")), order)
  data$label <- as_text(labels)[seq_along(order)]
  build_label_layer(data)
}

#' @exportS3Method grid::makeContent
makeContent.locusbayes_labels <- function(x) { # nolint: object_name.
  full_extent <- grid::unit(1, "npc")
  panel <- c(
    grid::convertWidth(full_extent, "mm", TRUE),
    grid::convertHeight(full_extent, "mm", TRUE)
  )
  face <- if (x$anchor == "above") "italic" else "plain" # As gene names are.
  font <- grid::gpar(fontsize = 7, fontface = face)
  measure_width <- function(text) {
    width <- grid::grobWidth(grid::textGrob(text, gp = font))
    grid::convertWidth(width, "mm", TRUE)
  }
  points <- list(
    x = x$points$x * panel[[1L]], y = x$points$y * panel[[2L]],
    label = x$points$label
  )
  boxes <- position_labels(points, panel, x$anchor, measure_width)
  if (nrow(boxes) == 0L) {
    return(x)
  }
  distant_boxes <- boxes[boxes$has_line, ]
  grid::setChildren(x, grid::gList(
    if (nrow(distant_boxes) > 0L) {
      grid::segmentsGrob(
        distant_boxes$from_x, distant_boxes$from_y, distant_boxes$to_x,
        distant_boxes$to_y, "mm",
        gp = grid::gpar(col = colours[["grey"]], lwd = 0.5)
      )
    },
    grid::textGrob(
      boxes$label, boxes$x, boxes$y,
      default.units = "mm", gp = font
    )
  ))
}

label_height <- 2.8 # In mm, as are all lengths below.

#' @param points A list of `x`, `y` and `label`.
#' @param panel Its width and height.
#' @param anchor As for `build_label_layer()`.
#' @param measure_width A function from a string to its width.
#' @return A data frame of the labels that fit: each one's text, `width` and
#'   centre, and the ends of any line to it.
#' @noRd
position_labels <- function(points, panel, anchor, measure_width) {
  boxes <- list()
  max_width <- panel[[1L]]
  if (anchor != "title") max_width <- max(0.6 * max_width, min(max_width, 32))
  for (i in which(!is.na(points$label))) {
    label <- points$label[[i]]
    size <- min(nchar(escape_text(label)), 80L)
    repeat {
      width <- measure_width(truncate_labels(label, size))
      if (width <= max_width || size <= 6L) break
      size <- size - 1L
    }
    candidates <- list_label_positions(
      points$x[[i]], points$y[[i]], width, panel, anchor
    )
    find_overlaps <- function(x, y, radius_x, radius_y) {
      radius_x <- rep(radius_x + width / 2, each = nrow(candidates))
      abs(outer(candidates$x, x, `-`)) < radius_x &
        abs(outer(candidates$y, y, `-`)) < radius_y + label_height / 2
    }
    get_box_values <- function(name) vapply(boxes, `[[`, 0, name)
    overlap_count <- rowSums(find_overlaps(
      get_box_values("x"), get_box_values("y"),
      get_box_values("width") / 2 + 0.8, label_height / 2 - 0.01
    ))
    covered_count <- rowSums(find_overlaps(points$x, points$y, 0.6, 0.6))
    best <- which.min(replace(
      candidates$gap + 8 * sqrt(covered_count), overlap_count > 0, NA
    ))
    if (length(best) == 0L) next
    chosen <- candidates[best, ]
    boxes[[length(boxes) + 1L]] <- data.frame(
      label = truncate_labels(label, size), width, x = chosen$x, y = chosen$y,
      has_line = chosen$gap > 2, from_x = points$x[[i]], from_y = points$y[[i]],
      to_x = clamp(points$x[[i]], chosen$x, width / 2 + 0.2),
      to_y = clamp(points$y[[i]], chosen$y, label_height / 2)
    )
  }
  vctrs::vec_rbind(!!!boxes)
}

#' @param x,y A point.
#' @param width The width of its label.
#' @param panel,anchor As for `position_labels()`.
#' @return A data frame of the centres that the label may have, each with its
#'   `gap` from the point.
#' @noRd
list_label_positions <- function(x, y, width, panel, anchor) {
  clamp_to_panel <- function(x) {
    clamp(x, panel[[1L]] / 2, (panel[[1L]] - width) / 2)
  }
  if (anchor != "beside") {
    return(data.frame(
      x = if (anchor == "title") panel[[1L]] / 2 else clamp_to_panel(x),
      y = y + label_height / 2 + 0.8, gap = 0
    ))
  }
  gap <- rep(c(1.6, 3.5, 6, 9, 13), each = 8L)
  direction_x <- c(1, -1, 0, 1, -1, 0, 1, -1)
  direction_y <- c(0, 0, 1, 1, 1, -1, -1, -1)
  candidates <- data.frame(
    x = clamp_to_panel(x + direction_x * (gap + width / 2)),
    y = y + direction_y * (gap + label_height / 2), gap
  )
  max_offset <- (panel[[2L]] - label_height) / 2
  candidates[abs(candidates$y - panel[[2L]] / 2) <= max_offset, ]
}

#' @return `x`, limited to within `radius` of `centre`.
#' @noRd
clamp <- function(x, centre, radius) {
  pmin(pmax(x, centre - radius), centre + radius)
}
