#' @rdname learn_priors
#' @export
plot.locusbayes_priors <- function(x, ...) autoplot.locusbayes_priors(x, ...)

#' @rdname learn_priors
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_priors <- function(object, ...) { # nolint: object_name.
  terms <- tidy.locusbayes_priors(object)
  scale <- get_record(object)$scale
  ratios <- c("enrichment", "lower", "upper")
  terms[ratios] <- lapply(terms[ratios], `^`, scale)
  step <- paste0("\n(per ", signif(scale, 3L), ")")
  terms$term <- paste0(
    truncate_labels(terms$term, 22L), ifelse(scale == 1, "", step)
  )
  max_count <- 25L
  displayed <- utils::head(
    order(-abs(terms$estimate / terms$std_error)), max_count
  )
  ggplot2::ggplot(terms[displayed, ], ggplot2::aes(
    .data$enrichment, stats::reorder(.data$term, .data$enrichment),
    xmin = .data$lower, xmax = .data$upper
  )) +
    ggplot2::geom_vline(xintercept = 1, colour = colours[["grey"]]) +
    ggplot2::geom_pointrange(colour = colours[["blue"]], size = 0.25) +
    ggplot2::scale_x_log10() +
    ggplot2::labs(
      x = "Enrichment (95% interval)", y = NULL,
      caption = format_subset_note(
        nrow(terms), max_count, "terms: the clearest"
      )
    ) +
    get_plot_theme()
}

#' @rdname prior_sensitivity
#' @export
plot.locusbayes_sensitivity <- function(x, ...) {
  autoplot.locusbayes_sensitivity(x, ...)
}

#' @rdname prior_sensitivity
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_sensitivity <- function(object, # nolint: object_name.
                                            ...) {
  record <- require_record(get_record(object), "locusbayes_sensitivity")
  check_result_columns(
    object, c(record$by, "variant", "prior_var", "pip", "in_set")
  )
  loci <- build_locus_layout(
    select_columns(object, record$by), nrow(object), environment()
  )
  displayed <- utils::head(seq_along(loci$first), max_facet_count)
  lines <- build_sensitivity_lines(object, loci, displayed)
  lines$x <- lines$prior_var
  lines$y <- lines$pip
  by_rank <- get_colour("red", "blue", "green", "grey")
  lines$colour <- by_rank[pmin(lines$rank, 4L)]
  is_prominent <- lines$rank == 1L | lines$rank <= 3L & lines$y > 0.05
  named <- which(is_prominent & !duplicated(lines$line))
  ggplot2::ggplot(lines, ggplot2::aes(
    .data$x, .data$y, colour = .data$colour, group = .data$line
  )) +
    (if (anyDuplicated(lines$line)) ggplot2::geom_line(linewidth = 0.3)) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$set), size = 1.3) +
    label_points(lines, named, lines$variant[named]) +
    ggplot2::scale_colour_identity() +
    scale_set_shapes(record) +
    ggplot2::scale_x_log10(
      "Prior variance of the effect",
      labels = function(x) sprintf("%g", x), n.breaks = 4L,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    scale_pip_axis() +
    get_plot_theme() +
    build_locus_facets(format_signal_keys(loci$keys), displayed) +
    ggplot2::labs(caption = format_subset_note(length(loci$first)))
}

#' @param x The result of [prior_sensitivity()].
#' @param loci The result of `build_locus_layout()`.
#' @param displayed An integer vector of loci.
#' @return The rows to draw by descending PIP, with their `panel`, their `line`
#'   and its `rank` in the panel.
#' @noRd
build_sensitivity_lines <- function(x, loci, displayed) {
  max_count <- 20L
  names <- select_columns(x, c("variant", "pos", "effect_allele"))
  panels <- lapply(displayed, function(locus) {
    rows <- get_locus_rows(loci, locus)
    # No line has more points than there are variances.
    points <- max_count * length(unique(x$prior_var[rows]))
    top <- rows[utils::head(order(-x$pip[rows]), points)]
    rank <- encode_shared_rows(
      select_rows(names, top), select_rows(names, rows)
    )$y
    list(row = rows[rank <= max_count], rank = rank[rank <= max_count])
  })
  concatenate_panels <- function(name) {
    as.integer(unlist(lapply(panels, `[[`, name)))
  }
  lines <- as_plain_table(x)[concatenate_panels("row"), ]
  lines$rank <- concatenate_panels("rank")
  sizes <- vapply(panels, function(panel) length(panel$row), 0L)
  lines$panel <- factor(rep.int(displayed, sizes), displayed)
  lines$line <- as.integer(lines$panel) * max_count + lines$rank
  lines$set <- encode_set_membership(lines$in_set)
  lines[order(-lines$pip), ]
}
