# Parses and normalises variant IDs and chromosome names.

#' Parse variant IDs
#'
#' src/variants/variant_id.h lists the formats. A contig other than a number, X,
#' Y or MT is recognised only if a position and two alleles follow it.
#'
#' @param ids A vector of IDs. Lazy strings are not materialised.
#' @return A list of columns, `NA` where an ID lacks the component: `chr`,
#'   normalised; `pos`, a double; `allele_1` and `allele_2`, as written; and
#'   `name`: the rsID, or else the ID without alleles, unless that is only a
#'   site.
#' @noRd
parse_variant_ids <- function(ids) {
  id <- parse_variant_ids_cpp(as_text(ids), sites_only = FALSE)
  list(
    chr = normalise_chr(id$chr), pos = id$pos,
    allele_1 = as.character(id$first), allele_2 = as.character(id$second),
    name = id$name
  )
}

#' @param table A result of `as_variants()`.
#' @param rows An integer vector.
#' @return The number of each row's rsID, or `NA`.
#' @noRd
get_rs_numbers <- function(table, rows) {
  numbers <- parse_rs_numbers_cpp(table$variant, rows)
  if (!is.null(table$rsid)) {
    is_missing <- is.na(numbers)
    numbers[is_missing] <- parse_rs_numbers_cpp(table$rsid, rows[is_missing])
  }
  numbers
}

#' Select rows of a table of variants, and fill missing values from their IDs
#'
#' The effect allele is taken to be the second in `1:100:A:G`, as REF precedes
#' ALT, but the first in a table with names like `rs1_A_G`, as PLINK's A1
#' precedes A2.
#'
#' @param table A result of `as_variants()`.
#' @param rows An integer vector.
#' @return A list of `variant`, `name`, `pos` and the `site_columns`.
#' @noRd
complete_variants <- function(table, rows) {
  variants <- select_rows(table, rows)
  variants$variant <- as_utf8(variants$variant)
  id <- parse_variant_ids(variants$variant)
  variants$name <- id$name
  fill_missing <- function(values, parsed) {
    if (is.null(values)) {
      return(parsed)
    }
    if (is.character(parsed)) values <- as.character(values)
    unknown <- find_unknown_rows(values)
    replace(values, unknown, parsed[unknown])
  }
  variants$chr <- fill_missing(variants$chr, id$chr)
  variants$pos <- fill_missing(variants$pos, id$pos)
  if (all(is.na(id$allele_1))) {
    return(variants)
  }
  alleles <- lapply(id[c("allele_1", "allele_2")], toupper)
  if (!any(is.na(id$pos) & !is.na(id$allele_1))) {
    names(alleles) <- c("allele_2", "allele_1")
  }
  # The ID supplies the allele that a column does not.
  infer_other_allele <- function(allele, default) {
    allele <- fill_missing(allele, rep(NA_character_, length(rows)))
    allele <- toupper(escape_text(allele))
    parsed <- ifelse(allele == alleles$allele_1, alleles$allele_2, NA)
    second <- which(allele == alleles$allele_2)
    parsed[second] <- alleles$allele_1[second]
    as.character(ifelse(is.na(allele), default, parsed))
  }
  effect <- infer_other_allele(variants$other_allele, alleles$allele_1)
  other <- infer_other_allele(variants$effect_allele, alleles$allele_2)
  variants$effect_allele <- fill_missing(variants$effect_allele, effect)
  variants$other_allele <- fill_missing(variants$other_allele, other)
  variants
}

#' @param x A character vector.
#' @return `x` in UTF-8. Unmarked strings that are valid UTF-8 are not recoded.
#' @noRd
as_utf8 <- function(x) {
  recode <- which(!validUTF8(x) | Encoding(x) == "latin1")
  x[recode] <- enc2utf8(x[recode])
  if (length(x) > 0L) Encoding(x) <- "UTF-8"
  x
}

#' Give every variant of a file a unique name
#'
#' @param id,other_allele,effect_allele Character vectors.
#' @param chr,pos Vectors, or `NULL` if the file has none.
#' @return `id`, with `1:100:A:G` where it is missing, and with the alleles
#'   appended where it is duplicated.
#' @noRd
make_distinct_names <- function(id, chr, pos, other_allele, effect_allele) {
  join_alleles <- function(rows) {
    paste(other_allele[rows], effect_allele[rows], sep = ":")
  }
  unnamed <- find_unknown_rows(id)
  id[unnamed] <- if (is.null(pos)) {
    sprintf("V%d", unnamed)
  } else {
    sprintf("%s:%.0f:%s", chr[unnamed], pos[unnamed], join_alleles(unnamed))
  }
  if (anyDuplicated(id)) {
    duplicates <- setdiff(which(vctrs::vec_duplicate_detect(id)), unnamed)
    id[duplicates] <- paste(id[duplicates], join_alleles(duplicates), sep = ":")
    id <- make.unique(id)
  }
  id
}

#' Normalise chromosome names
#'
#' The codes 23, 24 and 26 mean X, Y and MT, unless a higher number shows that
#' the species is not human. 25 is XY to PLINK and MT to others, so it stays.
#'
#' @param x An atomic vector or factor of chromosomes, such as `"chr01"` or 23.
#' @return A character vector: `"1"` to `"22"`, `"X"`, `"Y"`, `"MT"`, `NA` where
#'   missing, and any other name as it was.
#' @noRd
normalise_chr <- function(x) {
  recode_distinct(x, function(name) {
    if (all(name %in% human_chromosomes)) {
      return(name)
    }
    name <- trimws(escape_text(name))
    short <- sub(
      "^(CHR(OM(OSOME)?)?[ _]?)?0*([0-9]+|XY|X|Y|MT|M)([.]0)?$", "\\4",
      sub("^NC_0000([0-9]{2})[.][0-9]+$", "\\1", toupper(name))
    )
    is_known <- grepl("^([0-9]+|XY|X|Y|MT|M)$", short)
    name[is_known] <- short[is_known]
    codes <- c(M = "MT")
    if (!any(name %in% 27:99)) {
      codes <- c(codes, `23` = "X", `24` = "Y", `26` = "MT")
    }
    coded <- name %in% names(codes)
    name[coded] <- codes[name[coded]]
    name[is_missing_text(name)] <- NA
    name
  })
}

human_chromosomes <- c(1:22, "X", "Y", "MT")
chromosome_pattern <- "^([0-9]+|X|Y|XY|MT)$"

#' Recode a long vector that has few distinct values
#'
#' @param x An atomic vector or factor.
#' @param recode A function from a character vector to one of the same length.
#' @return A character vector; `x` itself, uncopied, if nothing changes.
#' @noRd
recode_distinct <- function(x, recode) {
  if (is.factor(x)) {
    return(recode(levels(x))[x])
  }
  distinct <- unique(x)
  recoded <- recode(as.character(distinct))
  if (identical(recoded, distinct)) x else recoded[match(x, distinct)]
}
