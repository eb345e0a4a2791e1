# The regional figure: association, PIPs and genes, in three rows of one ggplot.

#' @param fit A fit, and `table` its signal table.
#' @param displayed A whole number: the locus.
#' @param genes As for the plot.
#' @noRd
plot_region <- function(fit, table, displayed, genes, call) {
  points <- build_locus_points(fit, table, displayed)
  rows <- select_rows(fit, points$row)
  neg_log10_p <- get_row_neg_log10_p(rows)
  has_p <- any(is.finite(neg_log10_p))
  titles <- c(
    association = if (has_p) deparse1(p_title) else '"Log Bayes factor"',
    pip = "PIP", genes = '"Genes"'
  )
  assign_panel <- function(name, data) {
    data$panel <- factor(rep(titles[[name]], nrow(data)), titles)
    data
  }
  pips <- assign_panel("pip", points[select_visible_points(points, points$y), ])
  if (is_multi_signal(table)) {
    # The LD is with this variant, which need not lead any signal.
    top <- order(-round(abs(rows[["r_lead"]] %||% rows$pip), 9L), -rows$log_bf)
    points$is_lead <- seq_along(top) == top[[1L]]
  }
  is_top <- pips$row %in% points$row[points$is_lead]
  leads <- which(pips$is_lead & (has_signals(pips) | !is_top))
  leads <- leads[order(pips$signal[leads])]
  points$y <- if (has_p) cap_neg_log10_p(neg_log10_p) else rows$log_bf
  points <- assign_panel(
    "association", points[select_visible_points(points, points$y), ]
  )
  chr <- normalise_chr(rows[["chr"]])
  chr <- chr[!is.na(chr)][1L]
  track <- if (!is.null(genes)) {
    check_that(
      has_positions(fit) && !is.na(chr), genes,
      "left out unless the fit has `chr` and `pos`", "genes", call
    )
    build_gene_track(genes, chr, range(rows$pos), call)
  }
  top <- which(points$is_lead)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    build_association_layers(fit, points, table, has_p) +
    build_pip_layers(fit, pips, table) +
    label_points(points, top, fit[["variant"]][points$row[top]]) +
    label_points(pips, leads, fit[["variant"]][pips$row[leads]]) +
    build_gene_layers(lapply(track$parts, assign_panel, name = "genes")) +
    build_stacked_facets(track$lanes) +
    ggplot2::scale_y_continuous(
      NULL,
      expand = ggplot2::expansion(c(0.05, 0.08)),
      # The gene track lies wholly below 0, and needs no axis.
      breaks = function(ends) if (ends[[2L]] > 0) pretty(ends, 3L)
    ) +
    scale_position_axis(
      if (!has_positions(fit)) {
        "Variant, in row order"
      } else if (is.na(chr)) {
        "Position (Mb)"
      } else {
        paste("Position on chromosome", truncate_labels(chr), "(Mb)")
      },
      expand = ggplot2::expansion(0.03)
    ) +
    ggplot2::labs(caption = format_fit_caption(table, displayed, track$note)) +
    get_plot_theme(
      strip.placement = "outside", strip.text = ggplot2::element_text(size = 9),
      strip.clip = "off", panel.spacing.y = grid::unit(2, "mm"),
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey80")
    )
}

#' @param points The points of that panel, from `build_locus_points()`.
#' @param has_p A flag: whether their heights are -log10 p.
#' @noRd
build_association_layers <- function(fit, points, table, has_p) {
  colour <- colour_by_ld(fit, points, table)
  points$colour <- colour$values
  # Variants in high LD with the lead are drawn last, to stay visible.
  points <- points[order(points$is_lead, -as.integer(points$colour)), ]
  list(
    if (has_p && max(points$y) > -log10(5e-8)) {
      ggplot2::geom_hline(
        ggplot2::aes(yintercept = -log10(5e-8)), points[1L, ],
        linetype = "dashed", linewidth = 0.3, colour = colours[["grey"]]
      )
    },
    ggplot2::geom_point(ggplot2::aes(colour = .data$colour), points, size = 1),
    ggplot2::geom_point(data = points[points$is_lead, ], shape = 5L, size = 2),
    # Space for the lead's label.
    ggplot2::geom_blank(ggplot2::aes(y = 1.12 * max(.data$y)), points),
    colour$scale
  )
}

#' @param points The points of that panel, from `build_locus_points()`.
#' @noRd
build_pip_layers <- function(fit, points, table) {
  members <- points[points$set == "In", ]
  members$signal[is.na(members$signal)] <- 1L
  colour <- colour_by_signal(fit, members, table)
  members$colour <- colour$values
  list(
    ggplot2::geom_blank(data = transform(points[c(1L, 1L), ], y = 0:1)),
    ggplot2::geom_point(
      data = points[points$set != "In", ],
      size = 0.8, colour = colours[["grey"]]
    ),
    ggplot2::geom_point(
      ggplot2::aes(fill = .data$colour), members,
      shape = 21L, size = 1.8, stroke = 0.2, colour = "white"
    ),
    if (nrow(members) > 0L) {
      ggplot2::scale_fill_manual(
        paste(format_set_title(table$record), "of signal"),
        values = colour$palette,
        guide = if (has_signals(members)) {
          ggplot2::guide_legend(
            ncol = min(max(members$signal), 4L), byrow = TRUE, order = 2L
          )
        } else {
          "none"
        }
      )
    }
  )
}

#' @param lanes `NULL`, or a whole number: the rows of genes.
#' @return A facet whose panels have the heights that their contents need.
#' @noRd
build_stacked_facets <- function(lanes) {
  facet <- ggplot2::facet_grid(
    panel ~ .,
    scales = "free_y", switch = "y", labeller = ggplot2::label_parsed
  )
  ggplot2::ggproto(NULL, facet, draw_panels = function(self, ...) {
    table <- ggplot2::ggproto_parent(facet, self)$draw_panels(...)
    rows <- sort(unique(table$layout$t[grep("^panel", table$layout$name)]))
    heights <- grid::unit(c(3, 2, 5.6 * lanes), c("null", "null", "mm"))
    table$heights[rows] <- heights[seq_along(rows)]
    table
  })
}

#' Arrange a locus's genes in lanes
#'
#' @param genes As for the plot.
#' @param chr A string, and `span` the first and last position to draw.
#' @return A list: the number of `lanes`, a `note` of what did not fit, and the
#'   `parts` to draw, which are tables of `genes`, `exons` and a `frame`.
#' @noRd
build_gene_track <- function(genes, chr, span, call) {
  max_lanes <- 6L
  features <- read_gene_features(genes, span, call)
  features <- features[
    which(normalise_chr(features$chr) == chr & features$start <= span[[2L]] &
            features$end >= span[[1L]]),
  ]
  features$x <- pmax(features$start, span[[1L]]) / 1e6
  features$xend <- pmin(features$end, span[[2L]]) / 1e6
  gene <- factor(features$gene, unique(features$gene))
  genes <- features[!duplicated(gene), ]
  genes$x <- as.double(tapply(features$x, gene, min))
  genes$xend <- as.double(tapply(features$xend, gene, max))
  genes$label <- truncate_labels(genes$name, 16L)
  genes$lane <- assign_gene_lanes(genes, span / 1e6)
  note <- format_subset_note(nrow(genes), sum(genes$lane <= max_lanes), "genes")
  genes$y <- -genes$lane - 0.7
  exons <- features[features$is_exon, ]
  exons$y <- genes$y[gene[features$is_exon]]
  lanes <- min(max(genes$lane, 1L), max_lanes)
  list(
    lanes = lanes, note = if (nrow(genes) == 0L) "No gene lies here" else note,
    parts = list(
      genes = genes[genes$lane <= lanes, ],
      exons = exons[exons$y > -lanes - 1, ],
      frame = data.frame(x = span / 1e6, y = c(-1, -lanes - 1))
    )
  )
}

#' @param genes A table of `x`, `xend`, `label` and `is_coding`.
#' @param span The ends of the x axis.
#' @return For each gene, the first lane with space for it and its label in the
#'   narrowest figure. Protein-coding genes are assigned first.
#' @noRd
assign_gene_lanes <- function(genes, span) {
  characters_across <- 38
  half <- (nchar(genes$label) + 1) / 2 * diff(span) / characters_across
  centre <- clamp((genes$x + genes$xend) / 2, mean(span), diff(span) / 2 - half)
  gap <- diff(span) / 80
  left <- pmin(genes$x - gap, centre - half)
  right <- pmax(genes$xend + gap, centre + half)
  lane <- rep(NA_integer_, nrow(genes))
  for (i in order(!genes$is_coding, left)) {
    occupied_lanes <- lane[left < right[[i]] & right > left[[i]]]
    lane[[i]] <- setdiff(seq_len(nrow(genes)), occupied_lanes)[[1L]]
  }
  lane
}

#' @param parts The `parts` of `build_gene_track()`, each with its `panel`.
#' @noRd
build_gene_layers <- function(parts) {
  genes <- parts$genes
  if (is.null(genes)) {
    return(NULL)
  }
  build_line_layer <- function(data, ...) {
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$y), data,
      colour = colours[["blue"]], linejoin = "mitre", ...
    )
  }
  build_strand_layer <- function(strand, end) {
    arrow <- grid::arrow(35, grid::unit(1, "mm"), end)
    build_line_layer(
      genes[genes$strand %in% strand, ], linewidth = 0.3, arrow = arrow
    )
  }
  labels <- genes[order(!genes$is_coding), ]
  labels$x <- (labels$x + labels$xend) / 2
  list(
    ggplot2::geom_blank(data = parts$frame),
    build_strand_layer("+", "last"), build_strand_layer("-", "first"),
    build_line_layer(genes[!genes$strand %in% c("+", "-"), ], linewidth = 0.6),
    build_line_layer(parts$exons, linewidth = 1.6),
    build_label_layer(labels, "above")
  )
}

#' @param genes As for the plot.
#' @param span The first and last position that will be drawn.
#' @return A table of genes or their parts: `chr`, `start`, `end`, `strand`,
#'   `is_exon`, and the `gene`, its `name` and whether it `is_coding`.
#' @noRd
read_gene_features <- function(genes, span, call) {
  if (rlang::is_string(genes) && !grepl("[.]bed([.]b?gz)?$", tolower(genes))) {
    return(read_gtf(check_file(genes, call = call), span, call))
  }
  given <- NULL
  if (is.data.frame(genes)) {
    given <- rlang::set_names(
      as.list(genes), normalise_column_name(names(genes))
    )
    genes$locus <- seq_len(nrow(genes))
  }
  regions <- as_regions(genes, call)
  rows <- if (!is.null(given)) as.integer(regions$locus)
  names <- select_columns(given, c(
    "genename", "symbol", "genesymbol", "hgncsymbol", "gene", "name", "locus",
    "geneid", "id"
  ))
  check_that(
    is.null(given) || length(names) > 0L, names(genes),
    "a table with a column `gene` that names them", "genes", call
  )
  strand <- as_text(given[["strand"]][rows] %||% rep(NA, nrow(regions)))
  tibble::tibble(
    regions[c("chr", "start", "end")],
    strand = sub("^1$", "+", sub("^-1$", "-", strand)), is_exon = FALSE,
    gene = regions$locus, is_coding = TRUE,
    name = if (is.null(given)) regions$locus else as_text(names[[1L]][rows])
  )
}

#' @param file A string: the path of a GTF or GFF3 file.
#' @param span,call As for `read_gene_features()`.
#' @noRd
read_gtf <- function(file, span, call) {
  rows <- with_file_errors(read_gtf_cpp(file, min(span), max(span)), file, call)
  attributes <- escape_text(rows$attributes)
  extract_attribute <- function(...) {
    value <- rep(NA_character_, length(attributes))
    for (key in rev(c(...))) {
      pattern <- paste0("^(?:.*;)? *", key, "[ =]\"?([^\";]+).*$")
      has <- grepl(pattern, attributes, perl = TRUE)
      value[has] <- sub(pattern, "\\1", attributes[has], perl = TRUE)
    }
    value
  }
  is_gene <- endsWith(rows$feature, "gene")
  # In GFF3, the Name of any other feature is its own and not its gene's.
  name <- extract_attribute("gene_name", "gene", "gene_id")
  name[is_gene] <- extract_attribute(
    "gene_name", "gene", "Name", "gene_id"
  )[is_gene]
  type <- extract_attribute("gene_type", "gene_biotype", "biotype")
  tibble::tibble(
    new_table(rows[c("chr", "start", "end", "strand")]),
    is_exon = rows$feature == "exon", gene = name,
    is_coding = type %in% c(NA, "protein_coding"), name = name
  )[!is.na(name), ]
}
