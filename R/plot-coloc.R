#' Plot a colocalisation
#'
#' `type = "hypotheses"` draws the five probabilities of the 20 pairs with the
#' highest `h4`.
#'
#' `type = "compare"` draws the two traits of one pair along the same interval
#' of the genome, or against each other if positions are unknown.
#' `type = "scatter"` always draws them against each other, as LocusCompare
#' does. The variants of the shared credible set are marked, and the most
#' probable is named. If a fit was made with `ld`, and its top variant is a
#' close proxy of that one, colour shows the LD with it.
#'
#' @param x,object The result of [colocalise()].
#' @param type `"hypotheses"`, `"compare"` or `"scatter"`.
#' @param pair A whole number: the row of the result to compare. By default it
#'   is the one with the highest `h4`.
#' @param traits Two strings that name the traits. By default they come from the
#'   fits' grouping columns, such as a gene, where they have any.
#' @param ... For `plot()`, passed to `autoplot()`.
#' @return A ggplot.
#' @family fine-mapping
#' @examples
#' disease <- data.frame(
#'   variant = c("A", "B", "C"), pos = c(1.1e6, 1.2e6, 1.4e6),
#'   beta = c(0.1, 0.35, 0.05), se = 0.05
#' )
#' expression <- transform(disease, beta = c(0.2, 0.7, 0.1), se = 0.1)
#' shared <- colocalise(finemap(disease), finemap(expression))
#' plot(shared)
#' plot(shared, type = "compare", traits = c("Disease", "Expression"))
#' @export
plot.locusbayes_coloc <- function(x, ...) autoplot.locusbayes_coloc(x, ...)

#' @rdname plot.locusbayes_coloc
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_coloc <- function(object, # nolint: object_name.
                                      type = c(
                                        "hypotheses", "compare", "scatter"
                                      ),
                                      pair = NULL,
                                      traits = c("First trait", "Second trait"),
                                      ...) {
  call <- environment()
  type <- rlang::arg_match(type)
  check_result_columns(object, names(hypotheses))
  ranked <- order(-object$h4, na.last = NA)
  if (type != "hypotheses") {
    pair <- pair %||% ranked[1L]
    check_that(
      is_number(pair) && pair %in% ranked, pair,
      "the number of a row that has probabilities", "pair", call
    )
    if (missing(traits)) traits <- get_trait_names(object[pair, ], traits)
    return(plot_two_traits(object[pair, ], traits, type == "scatter", call))
  }
  displayed <- object[rev(utils::head(ranked, 20L)), ]
  bars <- tidy.locusbayes_coloc(displayed)
  bars$pair <- factor(rep(seq_len(nrow(displayed)), each = 5L))
  ggplot2::ggplot(bars, ggplot2::aes(.data$probability, .data$pair)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$hypothesis), width = 0.7) +
    ggplot2::scale_fill_manual(
      values = get_colour("grey", "sky", "green", "blue", "red"),
      labels = paste0(names(hypotheses), ": ", hypotheses),
      guide = ggplot2::guide_legend(ncol = 2L)
    ) +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::scale_y_discrete(labels = format_pair_labels(displayed, 22L)) +
    ggplot2::labs(
      x = "Posterior probability", y = NULL, fill = NULL,
      caption = format_subset_note(
        nrow(object), nrow(displayed), "pairs: the highest h4"
      )
    ) +
    get_plot_theme()
}

#' @param pairs Rows of a colocalisation.
#' @param width A whole number of characters.
#' @return A label for each, from the columns that distinguish them.
#' @noRd
format_pair_labels <- function(pairs, width) {
  keys <- get_pair_columns(pairs)
  signals <- select_columns(keys, c("signal", "signal_2"))
  keys <- keys[!names(keys) %in% names(signals)]
  varies <- vapply(keys, function(key) length(unique(key)) > 1L, NA)
  keys <- if (any(varies)) keys[varies] else keys
  labels <- character(nrow(pairs))
  if (length(keys) > 0L) {
    labels <- format_locus_labels(keys)
    # A line for each column keeps one from shortening another.
    lines <- lapply(seq_along(keys), function(index) {
      truncate_labels(format_locus_labels(keys[index]), width)
    })
    is_long <- nchar(escape_text(labels)) > width
    labels <- ifelse(
      is_long, do.call(paste, c(lines, sep = "\n")), escape_text(labels)
    )
  }
  if (all(unlist(signals) == 1L)) {
    return(labels)
  }
  numbers <- do.call(paste, c(unname(signals), sep = " and "))
  paste0(labels, ifelse(nzchar(labels), "\n", ""), "Signals ", numbers)
}

#' @param pair One row of a colocalisation.
#' @param defaults Two strings, for traits whose fits had no grouping column.
#' @return Two strings.
#' @noRd
get_trait_names <- function(pair, defaults) {
  columns <- get_records(pair)[1L][[1L]][["trait_columns"]]
  for (side in seq_along(columns)) {
    names <- setdiff(columns[[side]], "locus")
    is_renamed <- side == 2L & paste0(names, "_2") %in% names(pair)
    names[is_renamed] <- paste0(names[is_renamed], "_2")
    keys <- select_columns(pair, names)
    if (length(keys) > 0L) defaults[[side]] <- format_locus_labels(keys)
  }
  defaults
}

#' @param variants The result of `get_shared_variants()` for one pair.
#' @return A colour mapping by LD with the top variant of either fit, or `NULL`
#'   if neither is a close proxy of the most probable shared variant.
#' @noRd
colour_shared_variants <- function(variants) {
  for (r in select_columns(variants, c("r_lead", "r_lead_2"))) {
    top <- which.max(abs(r))
    if (isTRUE(r[[1L]]^2 >= 0.8) && abs(r[[top]]) > 0.999) {
      return(colour_by_correlation(r, truncate_labels(variants$variant[top])))
    }
  }
  NULL
}

#' @param pair One row of a colocalisation.
#' @param traits As for the plot.
#' @param is_scatter A flag: whether to ignore the positions.
#' @noRd
plot_two_traits <- function(pair, traits, is_scatter, call) {
  check_that(
    is.character(traits) && length(traits) == 2L && !anyNA(traits), traits,
    "two names", "traits", call
  )
  variants <- get_shared_variants(pair, all = TRUE, call)
  count <- length(variants$variant)
  has_p <- !anyNA(c(variants$z, variants$z_2))
  heights <- if (has_p) {
    lapply(variants[c("z", "z_2")], convert_z_to_log_p)
  } else {
    variants[c("log_bf", "log_bf_2")]
  }
  title <- if (has_p) p_title else "Log Bayes factor"
  # The variants are sorted by h4_share, so the set is a prefix.
  size <- nrow(find_shared_credible_set(pair, NULL, call))
  set <- encode_set_membership(seq_len(count) <= size)
  traits <- make.unique(truncate_labels(traits, 40L))
  set_title <- "Shared 95% credible set"
  colour <- colour_shared_variants(variants) %||%
    new_colour_mapping(set, get_colour(In = "red", Out = "grey"), set_title)
  has_position <- !is_scatter && is.numeric(variants[["pos"]]) &&
    !anyNA(variants$pos)
  points <- if (has_position) {
    data.frame(
      x = variants$pos / 1e6, y = unlist(heights, use.names = FALSE), set,
      panel = factor(rep(traits, each = count), traits)
    )
  } else {
    data.frame(x = heights[[1L]], y = heights[[2L]], set)
  }
  points$colour <- rep_len(colour$values, nrow(points))
  leads <- seq.int(1L, nrow(points), by = count)
  plot <- ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$colour, shape = .data$set),
      points[rev(seq_len(nrow(points))), ],
      size = 1.2
    ) +
    ggplot2::geom_point(data = points[leads, ], shape = 5L, size = 2) +
    label_points(points, leads, variants$variant[rep(1L, length(leads))]) +
    colour$scale +
    scale_set_shapes(set_title) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.05, 0.15))) +
    ggplot2::labs(caption = sprintf(
      "%s\nh3 = %.2f, h4 = %.2f", format_pair_labels(pair, 40L), pair$h3,
      pair$h4
    )) +
    get_plot_theme()
  if (!has_position) {
    axes <- lapply(traits, function(trait) bquote(atop(.(trait), .(title))))
    return(plot + ggplot2::labs(x = axes[[1L]], y = axes[[2L]]))
  }
  plot + scale_position_axis() + ggplot2::labs(y = title) +
    ggplot2::facet_wrap("panel", ncol = 1L, scales = "free_y")
}
