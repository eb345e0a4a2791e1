#' Plot a fine-mapping
#'
#' `type = "pip"` draws each variant's PIP at its position, or in row order if
#' positions are unknown, and marks the credible sets. Up to 12 loci get a panel
#' each. More are drawn along the genome if they have positions; otherwise the
#' 12 with the largest PIPs are shown.
#'
#' `type = "region"` is the regional figure of one locus. It draws the strength
#' of association, the PIPs beneath it, and then any `genes`.
#'
#' If the fit was made with `ld`, colour shows each variant's squared
#' correlation with the top variant, which has the most evidence on its own. The
#' regional figure marks it with a diamond. It need not be a signal's lead,
#' which is its most probable variant, as in `summary()`, and is named among the
#' PIPs. The PIPs of several signals take a colour for each, and a caption
#' counts any unresolved signals.
#'
#' Where points would hide one another, only one is drawn. A label is
#' shortened, or left out, if the figure has no room for it.
#'
#' @param x,object The result of [finemap()].
#' @param type `"pip"` or `"region"`.
#' @param locus Which locus to draw: its name, as [summary()] gives it, or its
#'   row in [glance()]. By default the regional figure shows the locus with the
#'   largest Bayes factor.
#' @param genes The gene track of the regional figure. Give the path of a GTF or
#'   GFF3 file, which may be gzipped, or of a BED file. Or give a data frame
#'   with the columns `chr`, `start`, `end` and `gene`, and perhaps `strand`.
#' @param ... For `plot()`, passed to `autoplot()`.
#' @return A ggplot.
#' @family fine-mapping
#' @examples
#' file <- system.file("extdata", "gwas.tsv.gz", package = "locusbayes")
#' fit <- finemap(define_loci(read_sumstats(file)))
#' plot(fit)
#'
#' genes <- data.frame(
#'   gene = c("GENE1", "GENE2"), chr = 2, start = c(44.8e6, 45.02e6),
#'   end = c(44.95e6, 45.3e6), strand = c("+", "-")
#' )
#' plot(fit, type = "region", locus = 2, genes = genes)
#' @export
plot.locusbayes_fit <- function(x, ...) autoplot.locusbayes_fit(x, ...)

#' @rdname plot.locusbayes_fit
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_fit <- function(object, # nolint: object_name.
                                    type = c("pip", "region"), locus = NULL,
                                    genes = NULL, ...) {
  call <- environment()
  type <- rlang::arg_match(type)
  check_result_columns(object, "in_set")
  table <- as_signal_table(object, call, unresolved = TRUE)
  displayed <- choose_loci(object, table, locus, type == "region", call)
  if (type == "region") {
    return(plot_region(object, table, displayed, genes, call))
  }
  if (length(displayed) > max_facet_count && has_positions(object) &&
        !is.null(object[["chr"]])) {
    return(plot_genome(object, call))
  }
  note <- format_subset_note(length(displayed))
  displayed <- sort(utils::head(displayed, max_facet_count))
  points <- build_locus_points(object, table, displayed)
  points <- points[select_visible_points(points, points$y), ]
  colour <- if (has_signals(points)) colour_by_signal else colour_by_ld
  colour <- colour(object, points, table)
  points$colour <- colour$values
  shapes <- scale_set_shapes(format_set_title(table$record))
  leads <- which(points$is_lead)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$colour, shape = .data$set), size = 1.6
    ) +
    label_points(points, leads, object[["variant"]][points$row[leads]]) +
    get_plot_theme() +
    # ggplot2 warns of a manual scale that has nothing to show.
    list(colour$scale, shapes)[nrow(points) > 0L] +
    scale_pip_axis() +
    scale_locus_axis(object, points) +
    build_locus_facets(table$loci$layout$keys, displayed) +
    ggplot2::labs(caption = format_fit_caption(table, displayed, note))
}

#' @param table A signal table, and `displayed` an integer vector of its loci.
#' @param note `NULL`, or a string that comes first.
#' @return A string, or `NULL`.
#' @noRd
format_fit_caption <- function(table, displayed, note) {
  count <- sum(table$loci$unresolved_count[displayed])
  lines <- c(note, if (count > 0L) {
    paste0(format_count_noun(count, "unresolved signal"), ", in no set")
  })
  if (length(lines) > 0L) paste(lines, collapse = "\n")
}

#' @param fit A fit, and `table` its signal table.
#' @param locus As for the plot.
#' @param only_one A flag.
#' @return An integer vector of loci, in descending order of evidence.
#' @noRd
choose_loci <- function(fit, table, locus, only_one, call) {
  if (is.null(locus)) {
    neg_log10_p <- if (only_one) table$loci$log_bf
    neg_log10_p <- neg_log10_p %||% fit[["pip"]][find_lead_rows(
      fit, table$loci$layout
    )]
    displayed <- order(-neg_log10_p, na.last = NA)
    check_that(
      !only_one || length(displayed) > 0L, fit, "a fit of some variants", "x",
      call
    )
    return(if (only_one) displayed[[1L]] else displayed)
  }
  keys <- table$loci$layout$keys
  names <- format_locus_labels(keys)
  displayed <- if (is.numeric(locus)) {
    order(table$loci$key)[match(locus, seq_along(table$loci$key))]
  } else {
    by_name <- match(locus, as_text(keys[["locus"]]))
    ifelse(locus %in% names, match(locus, names), by_name)
  }
  check_that(
    length(displayed) == 1L && !is.na(displayed), locus,
    paste("the number of a locus, or one of", format_truncated_list(names)),
    "locus", call
  )
  displayed
}

has_positions <- function(fit) {
  is.numeric(fit[["pos"]]) && !anyNA(fit[["pos"]][!is.na(fit[["pip"]])])
}

#' @param fit A fit, and `table` its signal table.
#' @param displayed An integer vector of loci.
#' @return A tibble of their candidates, with the PIP as `y`.
#' @noRd
build_locus_points <- function(fit, table, displayed) {
  sizes <- diff(table$loci$layout$start)[displayed]
  rows <- get_locus_rows(table$loci$layout, displayed)
  points <- new_table(list(
    row = rows, panel = factor(rep.int(displayed, sizes), displayed),
    x = if (has_positions(fit)) fit[["pos"]][rows] / 1e6 else sequence(sizes),
    y = fit[["pip"]][rows], set = encode_set_membership(fit[["in_set"]][rows]),
    signal = if (!is_multi_signal(table)) {
      rep(NA_integer_, length(rows))
    } else {
      fit[["signal"]][rows]
    },
    is_lead = rows %in% get_entry_rows(table, find_lead_entries(table))
  ))
  points[!is.na(points$y), ]
}

#' @param points A result of `build_locus_points()`.
#' @param y A numeric vector: their heights.
#' @return The rows to draw, with the leads and the highest last, and so on top.
#' @noRd
select_visible_points <- function(points, y) {
  x <- stats::ave(points$x, points$panel, FUN = function(x) {
    (x - min(x, Inf)) / max(max(x, -Inf) - min(x, Inf), 1e-300)
  })
  rows <- select_visible_rows(x, y, points$panel, points$set)
  rows <- union(rows, which(points$is_lead))
  rows[order(points$is_lead[rows], y[rows])]
}

has_signals <- function(points) any(points$signal > 1L, na.rm = TRUE)

# Both functions take a `fit`, its `points` and its signal `table`, and return a
# factor of `values`, the `palette` of its levels, and their `scale`.

colour_by_ld <- function(fit, points, table) {
  if (is.null(fit[["r_lead"]])) {
    palette <- get_colour(In = "red", Out = "grey")
    return(new_colour_mapping(
      points$set, palette, format_set_title(table$record)
    ))
  }
  colour_by_correlation(fit[["r_lead"]][points$row], "the top variant")
}

#' @param r A numeric vector of correlations with one variant.
#' @param reference A string that names that variant.
#' @noRd
colour_by_correlation <- function(r, reference) {
  palette <- get_colour(
    `0.8-1` = "red", `0.6-0.8` = "orange", `0.4-0.6` = "green",
    `0.2-0.4` = "sky", `0-0.2` = "blue", Unknown = "grey"
  )
  band <- 5L - findInterval(r^2, 1:4 / 5)
  new_colour_mapping(
    factor(replace(band, is.na(band), 6L), 1:6, names(palette)), palette,
    bquote(italic(r)^2 ~ .(paste("with", reference))),
    title_position = "top"
  )
}

# None of these is a colour of LD, which shares the regional figure.
signal_colours <- c("#000000", "#CC79A7", "#999933", "#6A3D9A", "#882255")

colour_by_signal <- function(fit, points, table) {
  count <- max(points$signal, 1L, na.rm = TRUE)
  palette <- c(rep_len(signal_colours, count), get_colour("grey"))
  names(palette) <- c(seq_len(count), "None")
  signal <- replace(points$signal, is.na(points$signal), count + 1L)
  signal <- factor(signal, seq_along(palette), names(palette))
  new_colour_mapping(signal, palette, "Signal")
}

new_colour_mapping <- function(values, palette, title, title_position = NULL) {
  list(
    values = values, palette = palette,
    scale = ggplot2::scale_colour_manual(
      title,
      values = palette,
      guide = ggplot2::guide_legend(
        nrow = 1L, order = 1L, title.position = title_position
      )
    )
  )
}

encode_set_membership <- function(in_set) {
  factor(in_set, c(TRUE, FALSE), c("In", "Out"))
}

#' @param record A record with a `coverage`, or `NULL`.
#' @noRd
format_set_title <- function(record) {
  paste0(sprintf("%s%% ", 100 * record$coverage), "credible set")
}

scale_set_shapes <- function(title) {
  ggplot2::scale_shape_manual(
    title,
    values = c(In = 17L, Out = 16L),
    guide = ggplot2::guide_legend(nrow = 1L, order = 1L)
  )
}

scale_pip_axis <- function() {
  ggplot2::scale_y_continuous(
    "Posterior inclusion probability",
    limits = c(0, NA), n.breaks = 4L, expand = ggplot2::expansion(c(0.05, 0.1))
  )
}

#' @param keys A list of grouping columns.
#' @param displayed An integer vector: the loci that are drawn.
#' @noRd
build_locus_facets <- function(keys, displayed) {
  if (length(keys) > 0L) {
    build_titled_facets(stats::setNames(
      format_locus_labels(select_rows(keys, displayed)), displayed
    ))
  }
}

#' @param points The result of `build_locus_points()`.
#' @noRd
scale_locus_axis <- function(fit, points) {
  if (has_positions(fit)) {
    return(scale_position_axis())
  }
  if (nrow(points) %in% 1:20 && nlevels(points$panel) == 1L) {
    return(ggplot2::scale_x_continuous(
      "Variant",
      breaks = points$x,
      labels = truncate_labels(fit[["variant"]][points$row], 14L),
      guide = ggplot2::guide_axis(angle = 90)
    ))
  }
  scale_position_axis("Variant, in row order")
}

#' @param keys A list of grouping columns.
#' @return It, with any `signal` numbers formatted for a label.
#' @noRd
format_signal_keys <- function(keys) {
  for (name in intersect(c("signal", "signal_2"), names(keys))) {
    keys[[name]] <- paste("signal", keys[[name]])
  }
  keys
}
