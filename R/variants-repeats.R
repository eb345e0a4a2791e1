# Finds duplicate variants within one table.

#' Normalise the columns that identify variants
#'
#' @param table A table of variants.
#' @param rows An integer vector.
#' @return A list of columns: `chr`; `pos`; `exact`, `loose` and `sign`, as in
#'   the C++ `AlleleKey`; `is_complete`, whether a position and two base alleles
#'   identify the variant; and `id`, which is `NA` if they do.
#' @noRd
normalise_sites <- function(table, rows) {
  variants <- select_columns(table, c("variant", "pos", site_columns))
  variants <- as_variants(select_rows(variants, rows))
  variants <- complete_variants(variants, seq_along(rows))
  distinct <- encode_sites(variants, site_columns)
  allele_keys <- c(distinct["chr"], make_allele_keys_cpp(
    replace(distinct, "chr", list(integer(length(distinct$chr))))
  ))
  sites <- select_rows(allele_keys, distinct$site)
  sites$pos <- variants$pos
  sites$is_complete <- sites$is_bases & !is.na(variants$pos)
  ignored_ids <- c(
    which(sites$is_complete), find_unknown_rows(variants$variant)
  )
  sites$id <- replace(variants$variant, ignored_ids, NA)
  sites
}

#' @param table,rows As for `normalise_sites()`.
#' @return An integer for each of `rows`, equal for those that are one variant.
#' @noRd
encode_variants <- function(table, rows) {
  encode_groups(normalise_sites(table, rows)[c("chr", "pos", "exact", "id")])
}

#' Find the rows that duplicate an earlier row of their locus
#'
#' Rows are one variant if they have the same position and alleles, or else the
#' same ID and the same known position and alleles. It is an error if such rows
#' differ in `evidence` or `prior`.
#'
#' @param data A list of standard columns.
#' @param evidence A list of double columns: `beta` and `se`, or `log_bf`.
#' @param prior A double column or `NULL`.
#' @param loci The result of `build_locus_layout()`.
#' @param threads A whole number.
#' @return An integer vector of rows.
#' @noRd
find_duplicate_variants <- function(data, evidence, prior, loci, threads,
                                    call) {
  # Positions avoid materialising lazy IDs.
  key <- data[["pos"]] %||% data[["variant"]]
  rows <- find_duplicate_keys_cpp(key, loci, threads, skip_na = FALSE)
  rows <- rows[is_candidate(select_rows(evidence, rows))]
  if (length(rows) == 0L) {
    return(integer())
  }
  sites <- normalise_sites(data, rows)
  values <- select_rows(c(evidence, if (!is.null(prior)) list(prior)), rows)
  if (!is.null(evidence[["beta"]])) values$beta <- sites$sign * values$beta
  value <- encode_groups(values)
  site_keys <- list(
    get_row_loci(loci)[rows], sites$pos, sites$id,
    # Only the evidence distinguishes variants that have no ID.
    ifelse(sites$is_complete | !is.na(sites$id), 0L, value),
    ifelse(is.na(sites$id) & is.na(sites$pos), rows, 0L)
  )
  # A/AT and AT/A, or A/G and T/C, are one variant only if their values agree.
  loose_keys <- c(site_keys, list(sites$loose, value))
  is_duplicate <- duplicated(encode_groups(loose_keys))
  variant <- encode_groups(c(site_keys, list(sites$exact)))
  conflicts <- variant[!is_duplicate][duplicated(variant[!is_duplicate])]
  if (length(conflicts) > 0L) {
    rows <- rows[variant %in% conflicts]
    abort_input(
      c(
        "Variants occur twice in a locus with conflicting values:
         {format_truncated_list(unique(data[['variant']][rows]))}
         (rows {format_truncated_list(rows, 10L)}).",
        i = "If the rows are for different traits, genes or loci, name those
             columns in {.arg by}. Otherwise keep one row for each variant."
      ),
      call = call
    )
  }
  rows[is_duplicate]
}

#' @param evidence As for `find_duplicate_variants()`.
#' @return A logical vector: whether each row has evidence to use.
#' @noRd
is_candidate <- function(evidence) {
  if (is.null(evidence[["beta"]])) {
    !is.na(evidence$log_bf)
  } else {
    classify_estimates_cpp(evidence$beta, evidence$se) == 0L
  }
}
