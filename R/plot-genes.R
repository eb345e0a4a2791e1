#' Plot the evidence for genes
#'
#' @param x,object The result of [gene_evidence()].
#' @param type What to draw:
#'   * `"manhattan"` shows each gene's p-value along the genome. The dashed line
#'     is 0.05 divided by the number of genes.
#'   * `"scan"` shows each gene's Bayes factor in the same way.
#'   * `"qq"` shows the p-values against their null quantiles.
#'   * `"gene"` shows the variants of one gene, with their probabilities of
#'     being causal. It is the default if `set` is given or there is one gene.
#' @param set A string: the gene to draw. By default it is the one with the
#'   largest Bayes factor.
#' @param ... For `plot()`, passed to `autoplot()`.
#' @return A ggplot.
#' @examples
#' directory <- system.file("extdata", package = "locusbayes")
#' example <- function(name) file.path(directory, name)
#' genes <- gene_evidence(
#'   y ~ age + sex, read.csv(example("people.csv")),
#'   read_genotypes(example("exome.bed")), example("exome.sets"),
#'   id = "IID"
#' )
#' plot(genes)
#' plot(genes, set = "GENE2")
#' @export
plot.locusbayes_genes <- function(x, ...) autoplot.locusbayes_genes(x, ...)

#' @rdname plot.locusbayes_genes
#' @exportS3Method ggplot2::autoplot
autoplot.locusbayes_genes <- function(object, # nolint: object_name.
                                      type = NULL, set = NULL, ...) {
  call <- environment()
  check_result_columns(object, c("set", "log_bf"))
  type <- rlang::arg_match0(
    type %||% if (is.null(set) && nrow(object) != 1L) "manhattan" else "gene",
    c("manhattan", "scan", "qq", "gene"), "type"
  )
  if (type == "gene") {
    return(plot_gene(object, set, call))
  }
  if (type == "scan") {
    return(plot_bayes_factors(object, object$set))
  }
  plot_p_values(object, type, object$set, 0.05 / sum(!is.na(object$log_bf)))
}

#' @param genes The result of [gene_evidence()].
#' @param set As for the plot.
#' @noRd
plot_gene <- function(genes, set, call) {
  tested <- which(!is.na(genes$log_bf))
  row <- if (is.null(set)) {
    which.max(genes$log_bf)
  } else {
    tested[genes$set[tested] %in% set]
  }
  check_that(
    length(row) == 1L, set,
    paste(
      "one gene with a result, such as",
      format_truncated_list(genes$set[tested])
    ),
    "set", call
  )
  variants <- tidy(genes[row, ])
  is_positioned <- has_positions(variants)
  x <- if (is_positioned) variants$pos / 1e3 else seq_len(nrow(variants))
  points <- data.frame(
    x, y = variants$pip, carriers = variants$carriers,
    effect = ifelse(variants$effect_mean > 0, "Raises", "Lowers"),
    variant = variants$variant
  )
  points <- points[order(-points$y, na.last = NA), ]
  labelled <- utils::head(which(points$y > 0.5), 5L)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = 0, ymax = .data$y),
      linewidth = 0.2, colour = colours[["grey"]]
    ) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$effect, size = .data$carriers), alpha = 0.85
    ) +
    label_points(points, labelled, points$variant[labelled]) +
    ggplot2::scale_colour_manual(
      "Minor allele's effect",
      values = get_colour(Raises = "red", Lowers = "blue"),
      guide = ggplot2::guide_legend(order = 1L)
    ) +
    ggplot2::scale_size(
      "Carriers",
      range = c(0.8, 3), breaks = unique(round(range(points$carriers)))
    ) +
    scale_position_axis(
      if (is_positioned) "Position (kb)" else "Variant, in set order"
    ) +
    scale_pip_axis() +
    ggplot2::labs(caption = paste0(
      truncate_labels(genes$set[[row]], 30L), ": log Bayes factor ",
      format(genes$log_bf[[row]], digits = 3L)
    )) +
    get_plot_theme()
}
