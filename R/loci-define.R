#' Define loci for fine-mapping
#'
#' Splits a study into loci, which [finemap()] then fits one by one. A locus is
#' either a window around significant variants, or one of your own `regions`.
#' Rows outside every locus are excluded.
#'
#' Windows that overlap are merged, so neighbouring peaks form one locus.
#' Without linkage disequilibrium (LD), separate signals cannot be distinguished
#' from one broad signal. [finemap()] then assumes one causal variant in the
#' locus, and the weaker peaks get probabilities near 0.
#'
#' Where a locus has separate significant peaks, [finemap()] gives it the flag
#' `several_peaks` and lists them. To fine-map each peak, pass `ld` to
#' [finemap()]. If you know that the peaks are independent, you can instead keep
#' them apart with a smaller `window` or with your own `regions`.
#'
#' @param data Summary statistics: anything that [as_sumstats()] takes. Without
#'   `chr` and `pos`, variants must have names such as `1:12345:A:G`.
#' @param p_threshold A variant is significant if its p-value is below this.
#'   Where there is no p-value, it comes from `beta / se`.
#' @param window The distance to keep on each side of a significant variant, in
#'   base pairs.
#' @param regions Loci to use instead of windows:
#'   * text such as `"chr2:1,000-2,000"` or `"chrX"`, one region an element;
#'   * a data frame with `chr`, `start` and `end`, and optional names in
#'     `locus`;
#'   * the path of a BED file, with optional names in its fourth column;
#'   * the result of `define_loci()` or [finemap()], to give another study the
#'     same loci under the same names.
#'
#'   Positions are 1-based and both ends are included, except that a BED file's
#'   starts are 0-based. Chromosomes may have any notation. A variant that lies
#'   in several regions gets a row for each.
#' @param by The names of the columns that distinguish the traits, genes or
#'   studies in `data`. Each gets loci of its own, and a message names those
#'   that have none. By default, columns with names such as `trait`,
#'   `molecular_trait_id`, `phenotype_id`, `gene_id`, `tissue` and `study` are
#'   used. A column `gene` is used only if a variant has different results for
#'   different genes, because otherwise it is an annotation. Give `character()`
#'   to use no column.
#'
#' @return A tibble of the rows in loci, in their input order, with a `locus`
#'   column such as `"chr2:44400001-45600000"`. With several traits, the trait's
#'   name comes first. If no variant is significant, it has no rows and a
#'   message says so. [plot()][autoplot.locusbayes_sumstats] draws the loci
#'   along the genome.
#' @export
#' @examples
#' file <- system.file("extdata", "gwas.tsv.gz", package = "locusbayes")
#' gwas <- read_sumstats(file)
#' loci <- define_loci(gwas)
#' table(loci$locus)
#'
#' define_loci(gwas, regions = c(peak = "chr2:44,900,000-45,100,000"))
define_loci <- function(data, p_threshold = 5e-8, window = 5e5, regions = NULL,
                        by = NULL) {
  call <- environment()
  check_probability(p_threshold)
  check_number(window, min = 0, max = 1e12)
  if (!is.null(regions)) regions <- as_regions(regions, call)
  data <- require_positions(data, call)
  if (!is.null(by)) by <- check_columns(by, data)
  traits <- by %||% find_trait_columns(data)
  if (is.null(by) && length(traits) > 0L) {
    cli::cli_inform(
      "Defining loci for each {.field {traits}} separately.",
      class = "locusbayes_message"
    )
  }
  chr <- encode_labels(data[["chr"]])
  coded <- encode_chromosomes(chr$labels, regions[["chr"]])
  trait <- if (length(traits) > 0L) encode_traits(.subset(data, traits))
  if (is.null(regions)) {
    neg_log10_p <- compute_neg_log10_p(data, call)
    leads <- find_rows_above_cpp(neg_log10_p, -log10(p_threshold))
    lead_chr <- coded$data[.subset(chr$codes, leads)]
    has_position <- check_lead_positions(data, leads, lead_chr)
    leads <- leads[has_position]
    # Windows are merged within a chromosome of a trait.
    codes <- chr$codes
    groups <- coded$data
    if (!is.null(trait)) {
      codes <- groups[codes]
      codes <- replace(encode_groups(list(codes, trait)), is.na(codes), NA)
      groups <- seq_len(max(codes, 0L, na.rm = TRUE))
    }
    regions <- merge_windows(
      groups[.subset(codes, leads)], coded$names[lead_chr[has_position]],
      data[["pos"]][leads], window
    )
    pairs <- match_regions_cpp(codes, groups, data[["pos"]], regions)
    if (length(leads) == 0L) {
      cli::cli_inform(c(
        "No variant is significant at p < {p_threshold}, so there are no loci.",
        i = "Raise {.arg p_threshold}, or give {.arg regions}."
      ), class = "locusbayes_message")
    }
  } else {
    pairs <- find_rows_in_regions(data[["chr"]], data[["pos"]], regions)
    inform_empty_regions(regions, pairs)
  }
  inform_excluded(.subset(data, traits), trait, pairs)
  loci <- select_rows(data, pairs$row)
  loci[["chr"]] <- coded$names[coded$data][.subset(chr$codes, pairs$row)]
  loci[["locus"]] <- name_loci(regions$locus, pairs$region, loci[traits])
  new_sumstats(loci)
}

#' @param data Summary statistics, or a data frame of `log_bf`.
#' @param call The environment of the function that the user called.
#' @return A tibble with the standard columns, `chr` and a numeric `pos`.
#' @noRd
require_positions <- function(data, call) {
  if (!is.data.frame(data) || !"log_bf" %in% names(data) ||
        all(c("beta", "se") %in% names(data))) {
    data <- standardise_sumstats(data, call = call)
  }
  new_table(add_coordinates(.subset(data, seq_along(data)), call))
}

#' @param data A result of `require_positions()`.
#' @param call The environment of the function that the user called.
#' @return -log10 p for each row, from `beta / se` where p is missing or
#'   underflowed.
#' @noRd
compute_neg_log10_p <- function(data, call) {
  sources <- detect_mapping(names(data), call)$sources
  if ("neg_log10_p" %in% names(sources)) {
    sources <- sources[names(sources) != "p"]
  }
  neg_log10_p <- extract_log_p(data, sources, call)
  if (!is_tidy(names(data))) {
    return(neg_log10_p %||% abort_input(
      c(
        "The data have no p-values, and no {.field beta} and {.field se}.",
        i = "Add them, or give {.fn define_loci} your own {.arg regions}."
      ),
      call = call
    ))
  }
  neg_log10_p <- neg_log10_p %||% rep(NA_real_, nrow(data))
  rows <- find_underflowed_p_values_cpp(neg_log10_p, data$beta, data$se, TRUE)
  neg_log10_p <- replace_p_values(neg_log10_p, rows, data)
  if ("test" %in% names(sources)) {
    neg_log10_p[choose_tests(data[[sources[["test"]]]])$other] <- NA
  }
  neg_log10_p
}

#' @param data A result of `require_positions()`.
#' @param leads,chr The rows of the significant variants, and their chromosomes.
#' @return A logical vector. A warning names the variants without a position.
#' @noRd
check_lead_positions <- function(data, leads, chr) {
  has_position <- !is.na(chr) & !is.na(data[["pos"]][leads])
  if (!all(has_position)) {
    names <- data[["variant"]][leads[!has_position]]
    cli::cli_warn(
      c(
        "{length(names)} significant variant{?s} {?has/have} no position, and so
         no locus: {format_truncated_list(names)}.",
        i = "Fill in {.field chr} and {.field pos}."
      ),
      class = "locusbayes_warning"
    )
  }
  has_position
}

#' @param group,chr,pos The significant variants' integer groups, chromosome
#'   names and positions.
#' @param window A number.
#' @return A list of `group`, `start`, `end` and `locus`, sorted by the first
#'   two.
#' @noRd
merge_windows <- function(group, chr, pos, window) {
  sorted <- order(group, pos)
  group <- group[sorted]
  pos <- as.double(pos[sorted])
  is_break <- diff(group) != 0L | diff(pos) > 2 * window
  first <- which(c(length(pos) > 0L, is_break))
  last <- which(c(is_break, length(pos) > 0L))
  start <- pos[first] - floor(window)
  end <- pos[last] + floor(window)
  list(
    group = group[first], start = start, end = end,
    locus = format_regions(chr[sorted][first], pmax(start, 1), end)
  )
}

#' @param names A character vector: the regions' names.
#' @param region An integer vector: each row's region.
#' @param traits A list of each row's trait columns, possibly empty.
#' @noRd
name_loci <- function(names, region, traits) {
  if (length(traits) == 0L) {
    return(names[region])
  }
  locus <- encode_groups(c(list(region), traits))
  first <- vctrs::vec_unique_loc(locus)
  parts <- c(unname(select_rows(traits, first)), list(names[region[first]]))
  make.unique(do.call(paste, parts))[locus]
}

#' Report the rows without a position, and the traits without a locus
#'
#' @param traits A list of the trait columns, possibly empty.
#' @param trait `NULL`, or their `encode_traits()`.
#' @param pairs A result of `find_rows_in_regions()`.
#' @noRd
inform_excluded <- function(traits, trait, pairs) {
  inform <- function(text) rlang::inform(text, class = "locusbayes_message")
  if (pairs$missing_count > 0) {
    rows <- format_row_count(pairs$missing_count)
    inform(paste("Left out", rows, "with no position."))
  }
  empty <- which(tabulate(trait[pairs$row] %||% 1L, max(trait, 1L)) == 0L)
  if (length(empty) > 0L) {
    names <- do.call(paste, unname(select_rows(traits, match(empty, trait))))
    inform(sprintf(
      "There is no locus for %s of %s: %s.", format_count(length(empty)),
      format_count_noun(max(trait), "trait"), format_truncated_list(names, 10L)
    ))
  }
}

#' @param columns A list of columns.
#' @return As `encode_groups()`, without materialising lazy strings.
#' @noRd
encode_traits <- function(columns) {
  encode_groups(lapply(columns, function(x) {
    coded <- get_text_codes_cpp(x)
    if (is.null(coded)) x else match(coded[[2L]], coded[[2L]])[coded[[1L]]]
  }))
}

#' Find the columns that distinguish the studies in one table
#'
#' @param data A data frame or list of the standard columns. It needs no
#'   positions.
#' @param within The names of columns that already split the rows, such as
#'   `locus`.
#' @return The names of the columns that split them further.
#' @noRd
find_trait_columns <- function(data, within = character()) {
  keys <- normalise_column_name(names(data))
  names <- names(data)[keys %in% trait_keys]
  names <- c(names, names(data)[keys %in% gene_keys])
  is_plain <- function(x) is.atomic(x) && is.null(dim(x)) && length(x) > 0L
  selected <- within
  groups <- NULL
  for (name in names(Filter(is_plain, .subset(data, setdiff(names, within))))) {
    if (is.null(groups)) {
      constant <- list(integer(length(data[[name]])))
      groups <- encode_traits(c(constant, .subset(data, within)))
    }
    subgroups <- encode_traits(list(groups, data[[name]]))
    if (max(subgroups) == max(groups)) next
    if (normalise_column_name(name) %in% trait_keys ||
          has_group_specific_results(data, selected, subgroups)) {
      selected <- c(selected, name)
      groups <- subgroups
    }
  }
  setdiff(selected, within)
}

#' Whether some variant has different results in different `groups`
#'
#' @param data As for `find_trait_columns()`.
#' @param selected The names of the columns that already split the rows.
#' @param groups An integer vector.
#' @noRd
has_group_specific_results <- function(data, selected, groups) {
  key <- data[["pos"]]
  if (is.null(key) || all(is.na(key))) key <- data[["variant"]]
  rows <- which(vctrs::vec_duplicate_detect(key) & !is.na(key))
  if (length(rows) == 0L) {
    return(FALSE)
  }
  site <- encode_groups(c(
    list(encode_variants(data, rows)),
    select_rows(.subset(data, selected), rows)
  ))
  first <- rows[match(site, site)]
  result <- data[["beta"]] %||% data[["log_bf"]]
  differs <- groups[rows] != groups[first] &
    abs(result[rows]) != abs(result[first])
  any(differs, na.rm = TRUE)
}
