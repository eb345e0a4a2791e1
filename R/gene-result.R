# In the order of the C++ enumerations GeneStatus and Architecture. The last
# status is assigned in R.
gene_status_names <- c(
  "ok", "no_variants", "collinear", "too_large", "failed", "absent"
)
architecture_names <- c("shared", "independent", "single")

#' @param genes A list from `list_genes()`.
#' @param chunks A list of the values of `scan_genes()`.
#' @param metadata A list: the settings to record.
#' @param prior_prob As for `gene_evidence()`.
#' @noRd
new_genes <- function(genes, chunks, metadata, prior_prob) {
  get_field <- function(name) lapply(chunks, `[[`, name)
  rows <- bind_columns(get_field("genes"))
  status <- gene_status_names[rows$status + 1L]
  status[genes$sizes == 0L] <- "absent"
  is_too_large <- status == "too_large"
  rows <- clear_unknown_counts(rows, is_too_large, metadata)
  posterior <- compute_gene_probabilities(rows$log_bf, prior_prob)
  columns <- c(
    list(set = genes$set),
    rows[c("n_variants", "carriers", "case_carriers", "log_bf")],
    posterior[c("prob", "fdr")],
    list(
      p_value = rows$p_value,
      architecture = architecture_names[rows$architecture + 1],
      architecture_prob = rows$architecture_prob,
      mask = genes$masks[rows$mask + 1],
      max_maf = metadata$maf[rows$max_maf + 1],
      status = status, n_listed = genes$n_listed
    ),
    get_gene_coordinates(genes)
  )
  metadata <- c(metadata, list(
    masks = genes$masks, prior_prob = posterior$fraction,
    prior_is_given = !is.null(prior_prob), scanned = sum(status == "ok")
  ))
  variants <- tabulate_gene_variants(
    genes, bind_columns(get_field("members")), unlist(get_field("is_used")),
    posterior$prob, is_too_large, metadata
  )
  warn_failed_genes(status)
  new_result(
    columns, "locusbayes_genes", metadata,
    keys = "set",
    nested = list(
      variants = new_nested_table(variants, rows$n_variants),
      masks = tabulate_gene_masks(
        genes, bind_columns(get_field("masks")), is_too_large, metadata
      )
    )
  )
}

#' @param rows A list of columns, with `carriers` and `case_carriers`.
#' @param is_too_large A flag for each row: whether its gene is over the size
#'   limit, so that its carriers were not counted.
#' @noRd
clear_unknown_counts <- function(rows, is_too_large, metadata) {
  rows$carriers[is_too_large] <- NA_integer_
  rows$case_carriers[is_too_large | is_gaussian(metadata)] <- NA_integer_
  rows
}

#' @param masks A list of columns from `scan_genes()`.
#' @param is_too_large A flag for each gene.
#' @return A nested table: the columns of `tidy(type = "masks")`.
#' @noRd
tabulate_gene_masks <- function(genes, masks, is_too_large, metadata) {
  count <- length(genes$masks) * length(metadata$maf)
  gene <- rep(seq_along(genes$set), each = count)
  masks <- clear_unknown_counts(masks, is_too_large[gene], metadata)
  if (!is_gaussian(metadata) || metadata$normalise) {
    masks$se <- calibrate_standard_errors(masks$beta, masks$se, masks$p_burden)
  }
  labels <- list(
    set = genes$set[gene],
    mask = rep_len(rep(genes$masks, each = length(metadata$maf)), length(gene)),
    max_maf = rep_len(metadata$maf, length(gene))
  )
  new_nested_table(c(labels, masks), rep(count, length(genes$set)))
}

#' @param genes A list from `list_genes()`.
#' @return A list of each gene's `chr` and lowest `pos`, where these are known.
#' @noRd
get_gene_coordinates <- function(genes) {
  coordinates <- select_columns(genes$source$variants, c("chr", "pos"))
  gene <- rep(seq_along(genes$sizes), genes$sizes)
  ordering <- order(gene, coordinates[["pos"]][genes$position] %||% gene)
  first <- ordering[match(seq_along(genes$sizes), gene)]
  select_rows(coordinates, genes$position[first])
}

#' @param members A list of columns from `scan_genes()`.
#' @param is_used A flag for each of `genes$position`.
#' @param prob A numeric vector: each gene's posterior probability.
#' @param is_too_large A flag for each gene.
#' @return A list: the columns of `tidy()`.
#' @noRd
tabulate_gene_variants <- function(genes, members, is_used, prob, is_too_large,
                                   metadata) {
  gene <- rep(seq_along(genes$sizes), genes$sizes)[is_used]
  variants <- select_rows(genes$source$variants, genes$position[is_used])
  if (is_gaussian(metadata)) members$case_carriers[] <- NA_integer_
  members$pip[is.na(prob[gene])] <- NA_real_
  # Such a gene's variants were tested only if another gene needed them.
  for (name in c("effect_mean", "effect_sd", "log_bf", "p_value")) {
    members[[name]][is_too_large[gene]] <- NA_real_
  }
  # Effects refer to the minor allele, which becomes `effect_allele`.
  alleles <- c("effect_allele", "other_allele")
  if (all(alleles %in% names(variants))) {
    swapped <- members$counts_major
    variants[alleles] <- Map(
      function(allele, other) replace(allele, swapped, other[swapped]),
      variants[alleles], variants[rev(alleles)]
    )
  }
  c(
    list(
      set = genes$set[gene], variant = variants$variant,
      pip = members$pip * prob[gene], pip_if_associated = members$pip
    ),
    members[c("carriers", "case_carriers")],
    list(control_carriers = members$carriers - members$case_carriers),
    members[c(
      "effect_mean", "effect_sd", "log_bf", "p_value", "maf", "n_missing"
    )],
    select_columns(variants, c("chr", "pos", alleles))
  )
}

warn_failed_genes <- function(status) {
  failed <- status[status %in% c("collinear", "too_large", "failed")]
  if (length(failed) > 0L || !any(status == "ok")) {
    cli::cli_warn(
      c(
        "Some genes have no result: {count_values(status[status != 'ok'])}.",
        i = if (any(status == "no_variants")) {
          "A variant must have carriers, and a frequency below {.arg maf}."
        },
        i = if (any(status == "too_large")) {
          "A gene may have 50 million non-zero genotypes. Split it in
           {.arg sets}, or lower {.arg maf}."
        },
        i = "See the column {.var status}."
      ),
      class = "locusbayes_warning"
    )
  }
}

#' Convert Bayes factors to posterior probabilities and false discovery rates
#'
#' @param log_bf A numeric vector, `NA` for a gene with no result.
#' @param prior_prob `NULL`, or the fraction of associated genes.
#' @return A list of `prob`, `fdr` and the `fraction`.
#' @noRd
compute_gene_probabilities <- function(log_bf, prior_prob) {
  tested <- which(!is.na(log_bf))
  count <- length(tested)
  fraction <- prior_prob %||% estimate_associated_fraction(log_bf[tested])
  log_odds <- log_bf + stats::qlogis(fraction)

  ranked <- tested[order(-log_bf[tested])]
  reported <- rank(-log_bf[ranked], ties.method = "max")
  # Posterior probabilities are anti-conservative if the true effects are larger
  # than the prior expects. A normal log likelihood ratio exceeds x under the
  # null with probability at most pnorm(-sqrt(2 x)) (Royall 2000, JASA 95:760).
  null_bound <- count * (1 - fraction) *
    stats::pnorm(-sqrt(2 * pmax(log_bf[ranked], 0)))
  expected <- cumsum(stats::plogis(-log_odds[ranked]))[reported]
  rate <- pmax(expected, null_bound) / reported
  fdr <- rep(NA_real_, length(log_bf))
  fdr[ranked] <- rev(cummin(rev(pmin(rate, 1))))
  list(prob = stats::plogis(log_odds), fdr = fdr, fraction = fraction)
}

#' Estimate a lower bound on the fraction of associated genes
#'
#' Null Bayes factors have mean 1, so the bound counts the largest ones whose
#' removal brings the mean below 1 (Wen 2017, Statistics in Biosciences 9:28).
#' Maximum likelihood overestimates a true fraction of 5% by up to tenfold.
#'
#' @param log_bf A numeric vector without `NA`.
#' @return A number, which is 1 in 20 for a single gene.
#' @noRd
estimate_associated_fraction <- function(log_bf) {
  bf <- exp(sort(log_bf))
  # Sampling error can put the mean of uninformative genes just above 1.
  associated <- sum(cumsum(bf) >= seq_along(bf) & bf > 3)
  # Excludes the gene itself, and adds a prior of 1 gene in 20.
  max(associated, 1) / (19 + max(length(bf), 1))
}

#' Summaries of the evidence for genes
#'
#' Methods for the result of [gene_evidence()]. The printout shows the genes
#' with the largest Bayes factors first.
#'
#' @param x A result of [gene_evidence()], or some of its rows.
#' @param type For `tidy()`: `"variants"` or `"masks"`.
#' @param ... Passed on to the tibble's `print()`, or unused.
#' @return `glance()` gives one row for the scan. It counts the samples, the
#'   genes, the genes with an `fdr` of at most 0.05 (`discoveries`) and the
#'   genes of each status. `prior_prob` is the fraction of associated genes.
#'   `lambda_gc` is the genomic inflation of `p_value`.
#'
#'   `tidy()` gives a row for each variant that the genes in `x` used:
#'
#' | Column | Meaning |
#' |---|---|
#' | `set`, `variant` | Their names. Position and alleles come last |
#' | `pip` | The probability that the variant is causal |
#' | `pip_if_associated` | The same, if its gene is known to be associated |
#' | `carriers` | Samples with a dosage of 0.5 or more |
#' | `case_carriers`, `control_carriers` | The cases and controls among them |
#' | `effect_mean`, `effect_sd` | The posterior of the minor allele's effect |
#' | `log_bf`, `p_value` | The evidence for this variant on its own |
#' | `maf`, `n_missing` | Its frequency here, and the number of missing calls |
#'
#' Several variants can be causal, so a gene's PIPs may sum to more than 1. The
#' effect is a log odds ratio, or is in the units of a quantitative trait. It is
#' estimated as if this were the gene's only causal variant, under a prior that
#' keeps it finite when every carrier is a case. It is `NA` if the covariates
#' explain the variant.
#'
#' `tidy(type = "masks")` gives a row for each gene, mask and cut-off:
#'
#' | Column | Meaning |
#' |---|---|
#' | `set`, `mask`, `max_maf` | The gene, the mask and the cut-off |
#' | `n_variants` | The variants that they select. If 0, the results are `NA` |
#' | `carriers`, `case_carriers` | Samples, and cases, that carry any of them |
#' | `log_bf` | The Bayes factor of these variants alone |
#' | `p_burden` | The test of each sample's total dosage |
#' | `p_variance` | The variance-component test, as in SKAT |
#' | `beta`, `se` | The burden's unshrunk effect per allele, and its error |
#'
#' Both p-values stay calibrated when cases are few. They are not corrected for
#' the number of masks, as the gene's `p_value` is. The burden is unweighted,
#' and its columns are defined as in [compare_deviance()]. The
#' variance-component test weights a variant by the Beta(1, 25) density of its
#' `maf`.
#' @examples
#' directory <- system.file("extdata", package = "locusbayes")
#' genes <- gene_evidence(
#'   y ~ age + sex, read.csv(file.path(directory, "people.csv")),
#'   read_genotypes(file.path(directory, "exome.bed")),
#'   sets = file.path(directory, "exome.sets"), id = "IID"
#' )
#' glance(genes)
#' variants <- tidy(genes)
#' variants[order(-variants$pip), ]
#' tidy(genes, type = "masks")
#' @name locusbayes_genes
NULL

#' @rdname locusbayes_genes
#' @export
print.locusbayes_genes <- function(x, ...) {
  for (metadata in get_records(x)) {
    print_header(format_gene_header(metadata))
  }
  if (length(x[["status"]]) > 0L) {
    print_header(paste0("Status: ", count_values(x[["status"]]), "."))
  }
  # A table that the user has sorted keeps its order.
  shown <- x
  if (nrow(x) > 1L && has_original_order(x) && is.numeric(x[["log_bf"]])) {
    print_header("The genes with the largest Bayes factors are shown first.")
    shown <- x[order(-x[["log_bf"]]), ]
  }
  print_rows(
    shown,
    c("set", "n_variants", "carriers", "log_bf", "prob", "fdr", "p_value",
      "architecture"),
    ...
  )
  invisible(x)
}

format_gene_header <- function(metadata) {
  c(
    paste("Evidence for genes, against the baseline", metadata$formula),
    format_sample_lines(metadata),
    format_condition_line(metadata),
    if (metadata$normalise) "The trait is inverse-normal transformed.",
    paste0(
      "Coding ", metadata$coding, ". Variants with ",
      if (metadata$outside_frequencies) "an external" else "a",
      " MAF below ", paste(format(rev(metadata$maf), drop0trailing = TRUE,
                                  scientific = FALSE), collapse = " or "),
      if (!identical(metadata$masks, "all")) {
        paste(", in the masks", format_truncated_list(metadata$masks, 10L))
      },
      "."
    ),
    paste0(
      "The fraction of associated genes is ",
      if (metadata$prior_is_given) {
        paste("set to", format(metadata$prior_prob, digits = 2L))
      } else {
        paste(
          "estimated as", format(metadata$prior_prob, digits = 2L), "from",
          format_count_noun(metadata$scanned, "gene"), "and a prior of 1 in 20"
        )
      },
      "."
    )
  )
}

#' @rdname locusbayes_genes
#' @export
tidy.locusbayes_genes <- function(x, type = c("variants", "masks"), ...) {
  type <- rlang::arg_match(type)
  for (record in get_records(x)) {
    if (is.null(record$nested_tables[[type]])) {
      abort_input(c(
        "{.arg x} has no table of {type}, because an earlier version of
         locusbayes computed it.",
        i = "Run {.fn gene_evidence} again."
      ))
    }
  }
  rows <- collect_nested_rows(x, type)
  new_table(c(select_rows(get_label_columns(x), rows$row), rows[-1L]))
}

#' @rdname locusbayes_genes
#' @export
glance.locusbayes_genes <- function(x, ...) {
  check_columns(c("status", "fdr"), x, "glance()")
  records <- require_record(get_records(x), "locusbayes_genes")
  vctrs::vec_rbind(!!!lapply(unname(records), function(metadata) {
    rows <- metadata$rows
    counts <- table(factor(x$status[rows], gene_status_names))
    new_table(c(
      list(
        n = metadata[["n"]], cases = metadata$cases %||% NA_integer_,
        controls = metadata$controls %||% NA_integer_,
        left_out = metadata$incomplete + metadata$unmatched,
        coefficients = metadata$coefficients, genes = length(rows),
        prior_prob = metadata$prior_prob,
        discoveries = sum(x$fdr[rows] <= 0.05, na.rm = TRUE)
      ),
      as.list(c(counts)),
      list(lambda_gc = compute_genomic_inflation(x[["p_value"]][rows]))
    ))
  }))
}
