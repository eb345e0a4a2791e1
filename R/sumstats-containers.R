# Inputs that are not flat tables: GWAS-VCF, and coloc's lists.

#' @param header A character vector of column names.
#' @return The indices of a VCF's FORMAT column and the columns after it, or
#'   `NULL` if this is not a VCF.
#' @noRd
find_vcf_fields <- function(header) {
  keys <- if (length(header) > 9L) normalise_column_name(header[c(4L, 5L, 9L)])
  is_vcf <- identical(keys, c("ref", "alt", "format"))
  if (is_vcf && !"beta" %in% header) seq(9L, length(header))
}

#' Give each entry of a GWAS-VCF's FORMAT a column of its own
#'
#' @param data A data frame or list, returned as it is unless it is a VCF.
#' @param entries A character vector of entries that get a column in any case.
#' @return A tibble with columns such as `VCF_ES`. Several studies are stacked,
#'   with their names in `trait`.
#' @noRd
expand_vcf <- function(data, entries = NULL) {
  fields <- find_vcf_fields(names(data))
  if (is.null(fields)) {
    return(data)
  }
  data <- as.list(data)
  format <- encode_labels(data[[9L]])
  listed <- strsplit(toupper(escape_text(format$labels)), ":", fixed = TRUE)
  studies <- lapply(data[fields[-1L]], as.character)
  expanded <- data[-fields]
  rsid <- extract_vcf_info_cpp(as.character(data[[8L]]), "RSID")
  if (!is_empty_column(rsid)) expanded$VCF_RSID <- rsid
  if (length(studies) > 1L) {
    rows <- rep(seq_along(format$codes), length(studies))
    expanded <- select_rows(expanded, rows)
    expanded$trait <- rep(names(studies), each = length(format$codes))
  }
  for (entry in intersect(vcf_entries, c(entries, unlist(listed)))) {
    position <- vapply(listed, match, 0L, x = entry)[format$codes]
    expanded[[paste0("VCF_", entry)]] <- extract_vcf_entry_cpp(
      studies, position
    )
  }
  new_table(expanded)
}

vcf_entries <- c("ES", "SE", "LP", "AF", "SS", "NS", "NC", "AC", "EZ", "ID")

#' Convert a dataset of the coloc package to a data frame
#'
#' @param data Any value. Other types are returned unchanged.
#' @param call The environment of the function that the user called.
#' @noRd
convert_coloc_list <- function(data, call) {
  if (!is.list(data) || is.data.frame(data) ||
        !any(c("varbeta", "pvalues") %in% names(data))) {
    return(data)
  }
  columns <- select_columns(data, c(
    "snp", "chr", "position", "beta", "varbeta", "pvalues", "MAF", "N", "sdY"
  ))
  if (!identical(data[["type"]], "quant")) columns$case_fraction <- data[["s"]]
  columns <- Filter(length, columns)
  size <- max(lengths(columns), 0L)
  is_shared <- names(columns) %in% c("chr", "N", "sdY", "case_fraction")
  is_uneven <- lengths(columns) != size & !(is_shared & lengths(columns) == 1L)
  if (any(is_uneven)) {
    abort_sumstats(
      "{.field {names(columns)[is_uneven]}} in the coloc dataset must have
       {size} value{?s}.", "Give one value for each variant.", call
    )
  }
  columns$snp <- columns[["snp"]] %||% names(columns[["beta"]])
  new_table(lapply(columns, function(x) unname(rep(x, length.out = size))),
            rows = size)
}
