# The names, positions and alleles of the variants in summary statistics. The
# arguments are those described in sumstats-build.R.

#' @param mapping A result of `map_columns()`.
#' @return A list of `chr`, `pos`, `effect_allele`, `other_allele` and
#'   `ref_allele`, each `NULL` where unknown. IDs supply what columns do not.
#' @noRd
get_variant_sites <- function(values, mapping, call) {
  has_role <- function(...) c(...) %in% names(values)
  is_ordered <- mapping$format$ids_give_alleles
  needs_alleles <- if (has_role("effect_allele")) {
    !any(has_role("other_allele", "ref", "alt"))
  } else {
    is_ordered && !has_role("alt")
  }
  needs_positions <- !all(has_role("chr", "pos"))
  sites <- if (needs_positions || needs_alleles) parse_id_sites(values)
  if (!is.null(sites) && needs_positions) {
    values[c("chr", "pos")] <- sites[c("chr", "pos")]
  }
  takes_alleles <- needs_alleles & nlevels(sites$first) > 0L
  if (takes_alleles) values[c("ref", "alt")] <- sites[c("first", "second")]
  check_ref_codes(values[["ref"]], mapping$sources["ref"], call)
  alleles <- choose_alleles(values)
  # Only some programs guarantee that an ID gives the reference allele first.
  if (takes_alleles && !is_ordered) alleles$ref_allele <- NULL
  c(
    list(
      chr = format_chromosomes(values[["chr"]], mapping$format$name),
      pos = as_position(values[["pos"]], mapping$sources["pos"], call)
    ),
    alleles
  )
}

#' Add `chr` and `pos` to a table that is not standardised, such as of log BFs
#'
#' @param data A data frame.
#' @return A list of its columns, with the coordinates that it holds under other
#'   names or in its variant IDs.
#' @noRd
add_variant_coordinates <- function(data, call = caller_env()) {
  data <- .subset(data, seq_along(data))
  if (!all(c("chr", "pos") %in% names(data))) {
    sources <- detect_mapping(names(data), call)$sources
    added <- find_coordinates(data, sources, call)
    data[names(added)] <- added
  }
  data
}

#' @param data A data frame or list of columns.
#' @return A list of those of `chr` and `pos` that `data` lacks and determines.
#' @noRd
find_coordinates <- function(data, sources, call) {
  roles <- c("chr", "pos")[!c("chr", "pos") %in% names(data)]
  sources <- sources[names(sources) %in% roles]
  values <- if (length(sources) > 0L) {
    extract_values(data, sources, call) |>
      check_parse_failures(sources, "", call)
  }
  ids <- .subset2(data, "variant")
  if (length(values) < length(roles) && has_separators(ids)) {
    sites <- parse_id_sites(list(variant = as.character(ids)))
    values <- c(values, sites[setdiff(roles, names(values))])
  }
  if (is.null(values$chr)) {
    return(values)
  }
  replace(values, "chr", list(recode_labels(values$chr, normalise_chr)))
}

#' Test three IDs for a separator, which is much faster than parsing a sample
#'
#' @param ids `NULL`, or a column.
#' @noRd
has_separators <- function(ids) {
  rows <- c(1L, length(ids) %/% 2L, length(ids))
  (is.character(ids) || is.factor(ids)) &&
    any(grepl("[^0-9A-Za-z]", ids[rows], useBytes = TRUE))
}

#' @return `NULL`, or the sites in the first column of IDs that encodes them.
#' @noRd
parse_id_sites <- function(values) {
  ids <- Find(has_site_ids, values[names(values) %in% c("site", "variant")])
  if (!is.null(ids)) parse_variant_ids_cpp(ids)
}

#' @param ids A character vector.
#' @return A flag: whether over half of the sampled IDs encode a position.
#' @noRd
has_site_ids <- function(ids) {
  ids <- ids[sample_rows(length(ids))]
  ids <- ids[!is_missing_text(ids)]
  sites <- parse_variant_ids(ids)
  # A name such as "12_4" is more likely a counter than a site.
  is_site <- !is.na(sites$pos) &
    (!is.na(sites$allele_1) | grepl(":", ids, fixed = TRUE, useBytes = TRUE) |
       sites$pos > 1e4)
  length(is_site) > 0L && mean(is_site) > 0.5
}

#' @param chr `NULL`, or an atomic vector or factor.
#' @param format A string: the name of the format. In GWAS-SSF, 25 is MT.
#' @noRd
format_chromosomes <- function(chr, format) {
  recode_labels(chr, function(name) {
    name <- normalise_chr(name)
    is_human_ssf <- format == "GWAS-SSF" && !any(name %in% 26:99)
    replace(name, is_human_ssf & name %in% "25", "MT")
  })
}

#' @param pos `NULL`, or a numeric vector.
#' @param column,call As in `check_range()`.
#' @return Integers, unless a position is too large for one.
#' @noRd
as_position <- function(pos, column, call) {
  if (is.null(pos) || is.integer(pos)) {
    return(pos)
  }
  convert_to_integer_cpp(pos) %||% {
    check_rows(
      pos != trunc(pos) | abs(pos) > 1e15,
      "Column {.field {column}} has positions that are not whole base pairs",
      "Write positions in full, or name another column as {.field pos} in
       {.arg columns}.", call
    )
    pos
  }
}

#' @return A list of `effect_allele` and `other_allele`, `NULL` where unknown,
#'   and `ref_allele`, which is needed only to distinguish indels.
#' @noRd
choose_alleles <- function(values) {
  ref <- normalise_alleles(values[["ref"]])
  alt <- normalise_alleles(values[["alt"]])
  effect <- normalise_alleles(values[["effect_allele"]])
  other <- normalise_alleles(values[["other_allele"]])
  if (has_ref_codes(ref)) {
    ref <- if (!is.null(effect) && !is.null(other)) {
      decode_ref_codes(ref, effect, other)
    }
    return(list(effect_allele = effect, other_allele = other, ref_allele = ref))
  }
  if (is.null(effect) && !is.null(alt)) {
    effect <- alt
    other <- ref
  } else if (!is.null(effect) && is.null(other)) {
    other <- infer_other_allele(effect, ref, alt)
  }
  is_long <- function(x) {
    !is.null(x) && any(grepl("^[ACGTN]{2}", encode_labels(x)$labels))
  }
  has_indel <- any(vapply(list(ref, effect, other), is_long, NA))
  list(
    effect_allele = effect, other_allele = other,
    ref_allele = if (has_indel) ref
  )
}

#' Whether a column says which allele is REF by GWAS-SSF's codes, EA and OA
#'
#' @param ref `NULL`, or a column.
#' @noRd
has_ref_codes <- function(ref) {
  (is.character(ref) || is.factor(ref)) &&
    any(encode_labels(ref)$labels %in% c("EA", "OA", "ea", "oa"))
}

#' @param columns A list, in which undecoded codes would be taken for alleles.
#' @noRd
drop_ref_codes <- function(columns) {
  if (has_ref_codes(columns[["ref_allele"]])) columns$ref_allele <- NULL
  columns
}

#' @param ref `NULL`, or a column.
#' @param column A string: its name.
#' @noRd
check_ref_codes <- function(ref, column, call) {
  if (has_ref_codes(ref)) {
    ref <- encode_labels(normalise_alleles(ref))
    is_invalid <- !ref$labels %in% c("EA", "OA", NA)
    check_rows(
      if (any(is_invalid)) is_invalid[ref$codes],
      "Column {.field {column}} mixes the codes EA and OA with other values",
      "Correct them, or ignore the column with {.code columns = c(ref = NA)}.",
      call
    )
  }
}

#' @param ref,effect,other Results of `normalise_alleles()`.
#' @return The allele that each code in `ref` selects, or `NA`.
#' @noRd
decode_ref_codes <- function(ref, effect, other) {
  ref <- encode_labels(ref)
  effect <- encode_labels(effect)
  other <- encode_labels(other)
  choice <- match(ref$labels, c("OA", "EA"))[ref$codes]
  codes <- as.integer(other$codes)
  rows <- which(choice == 2L)
  codes[rows] <- as.integer(effect$codes[rows]) + length(other$labels)
  codes[is.na(choice)] <- NA
  new_coded_text_cpp(codes, c(other$labels, effect$labels))
}

#' @param effect,ref,alt Results of `normalise_alleles()`. The last two may be
#'   `NULL`.
#' @return `NULL`, or whichever of `ref` and `alt` is not the effect allele.
#' @noRd
infer_other_allele <- function(effect, ref, alt) {
  given <- lapply(Filter(Negate(is.null), list(ref, alt)), encode_labels)
  if (length(given) == 0L) {
    return(NULL)
  }
  effect <- encode_labels(effect)
  labels <- unique(unlist(lapply(given, `[[`, "labels")))
  get_codes <- function(x, codes = x$codes) match(x$labels, labels)[codes]
  other <- get_codes(given[[1L]])
  same <- which(get_codes(effect) == other)
  other[same] <- if (length(given) == 2L) {
    get_codes(given[[2L]], .subset(given[[2L]]$codes, same))
  } else {
    NA
  }
  if (!is_empty_column(other)) new_coded_text_cpp(other, labels)
}

#' @param x `NULL`, or a vector of alleles. R reads a column of `T` as `TRUE`.
#' @noRd
normalise_alleles <- function(x) {
  recode_labels(x, function(allele) {
    allele <- toupper(escape_text(allele))
    allele[allele %in% "TRUE"] <- "T"
    replace(allele, is_missing_text(allele), NA)
  })
}

#' @param ids A list of character vectors, in priority order.
#' @param sites A list of `chr`, `pos` and the alleles, `NULL` where unknown.
#' @param row_count A whole number.
#' @return A name for every row.
#' @noRd
name_variants <- function(ids, sites, row_count) {
  if (length(ids) > 0L && count_missing_text_cpp(ids[[1L]]) == 0) {
    return(ids[[1L]])
  }
  select_known <- function(roles) Filter(Negate(is.null), sites[roles])
  name_variants_cpp(
    ids, select_known("chr"), sites$pos %||% numeric(),
    select_known(c("other_allele", "effect_allele")), row_count
  )
}
