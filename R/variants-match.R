# Matches the variants of two tables.
#
# A table of variants is a list or data frame with `variant`, and optionally
# `chr`, `pos`, `effect_allele`, `other_allele`, `eaf`, `rsid` and `ref_allele`.
# Rows with the same position or name are one variant if their alleles are
# compatible, as defined in src/variants/alleles.cpp.

# In the order of the C++ `MatchReason`. "absent" and later are non-matches.
match_reasons <- c(
  "same_strand", "other_strand", "one_allele_other_strand", "palindromic",
  "indel", "alleles_not_compared", "absent", "other_alleles", "ambiguous",
  "other_build"
)

get_reason_code <- function(reason) as.raw(match(reason, match_reasons))

#' Find the variants of one table in another
#'
#' @param x,y Tables of variants. `x` may have duplicates. A variant that is
#'   duplicated in `y` is ambiguous, and is not matched.
#' @return A list with, for each row of `x`: `index`, its row in `y` or `NA`;
#'   `sign`, 1 if `y` has the same effect allele or none, -1 if it has the
#'   other, and `NA` if undetermined; and `reason`, a factor of `match_reasons`.
#'   `by` is a string that names the keys compared.
#' @noRd
match_variants <- function(x, y) {
  links <- link_variants(x, y)
  copy_counts <- tabulate(links$y, length(links$y))
  links <- unlink_rows(links, which(copy_counts[links$x] > 1L), "ambiguous")
  list(
    index = links$x, sign = get_allele_sign(links, x, y, seq_along(links$x)),
    reason = structure(
      as.integer(links$reason), levels = match_reasons, class = "factor"
    ),
    by = links$by
  )
}

#' Encode the variants of two tables jointly, allowing duplicates in both
#'
#' @param x,y Tables of variants.
#' @return A list. `y` numbers each row of `y` by the first row that is the same
#'   variant, and `x` is that number or `NA` for each row of `x`. `sign`,
#'   `y_sign` and `reason` are the bytes of the C++ `VariantLinks`. `by` is a
#'   string, and `other_strand` is from `compute_flip_fraction()`.
#' @noRd
link_variants <- function(x, y) {
  tables <- list(x = as_variants(x), y = as_variants(y))
  has_sites <- vapply(tables, function(table) {
    all(c("pos", "effect_allele", "other_allele") %in% names(table))
  }, TRUE)
  links <- if (all(has_sites)) link_by_site(tables) else link_by_id(tables)
  # A single allele T against A/G is more likely a third allele than a strand
  # flip, unless at least 5% of the variants are flipped.
  counts <- count_reasons(links$reason)
  links$other_strand <- compute_flip_fraction(counts)
  if (counts[["one_allele_other_strand"]] > 0L && links$other_strand < 0.05) {
    rows <- which(links$reason == get_reason_code("one_allele_other_strand"))
    links <- unlink_rows(links, rows, "other_alleles")
  }
  links
}

#' @param table A table of variants.
#' @return A plain list of the columns that identify them, with text for IDs.
#' @noRd
as_variants <- function(table) {
  columns <- select_columns(table, c("variant", "pos", site_columns))
  columns$variant <- as_text(
    columns$variant %||% rep(NA_character_, length(columns[[1L]]))
  )
  if (!is.null(columns$pos) && !is.numeric(columns$pos)) {
    columns$pos <- suppressWarnings(as.double(as.character(columns$pos)))
  }
  rsid <- which(tolower(names(table)) %in% c("rsid", "rsids", "rs_id"))
  if (length(rsid) > 0L) columns$rsid <- as.character(table[[rsid[[1L]]]])
  columns
}

site_columns <- c("chr", "effect_allele", "other_allele", "ref_allele")

#' Match by position, unless the IDs show that the genome builds differ
#'
#' @param tables A list of two results of `as_variants()`, `x` and `y`.
#' @noRd
link_by_site <- function(tables) {
  links <- link_rows(tables, lapply(tables, `[[`, "pos"), by_position = TRUE)
  links$by <- "position and alleles"
  unmatched <- find_unlinked_rows_cpp(links)
  match_count <- count_linked(links, unmatched)
  rsids_differ <- has_rsid_mismatch(links, tables)
  if (rsids_differ || match_count < min(lengths(links[c("x", "y")])) / 2) {
    by_id <- link_by_id(tables, use_positions = FALSE)
    if (count_linked(by_id) + rsids_differ > match_count) {
      return(by_id)
    }
  }
  # Positions that coincide across builds seldom have the same alleles.
  is_mismatch <- links$reason[unmatched$x] == get_reason_code("other_alleles")
  if (sum(is_mismatch) > max(20L, length(links$x) - length(unmatched$x))) {
    rows <- which(links$reason != get_reason_code("absent"))
    links <- unlink_rows(links, rows, "other_build")
    unmatched <- find_unlinked_rows_cpp(links)
  }
  if (any(lengths(unmatched) == 0L)) {
    return(links)
  }
  links <- link_unmatched(links, tables, "rsid", unmatched)
  positions <- c(tables$x$pos[unmatched$x], tables$y$pos[unmatched$y])
  if (length(find_unknown_rows(positions)) > 0L) {
    for (key in c("fallback_id", "position")) {
      links <- link_unmatched(links, tables, key)
    }
  }
  links
}

#' Match IDs literally, and then by their parsed components
#'
#' @param tables As for `link_by_site()`.
#' @param use_positions A flag: whether the two genome builds may be the same.
#' @noRd
link_by_id <- function(tables, use_positions = TRUE) {
  links <- link_rows(tables, lapply(tables, `[[`, "variant"))
  links$by <- "ID"
  for (key in c("rsid", "name", if (use_positions) "position")) {
    unmatched <- find_unlinked_rows_cpp(links)
    if (any(lengths(unmatched) == 0L)) break
    links <- link_unmatched(links, tables, key, unmatched)
  }
  if (use_positions && length(unmatched$x) == length(links$x)) {
    links$by <- if (all(is.na(links$x))) "ID or position" else "position"
  }
  links
}

#' Match the rows that have equal keys and compatible alleles
#'
#' @param tables As for `link_by_site()`.
#' @param keys A list of the vectors `x` and `y`: positions, numbers or text.
#' @param by_position A flag: whether chromosomes must agree too.
#' @return As for `link_variants()`, without `by`.
#' @noRd
link_rows <- function(tables, keys, by_position = FALSE) {
  keys <- cast_to_common_type(keys$x, keys$y)
  columns <- if (by_position) site_columns else site_columns[-1L]
  sites <- lapply(tables, encode_sites, columns)
  names <- unique(c(sites$x$chr, sites$y$chr))
  for (side in c("x", "y")) {
    sites[[side]]$chr <- match(sites[[side]]$chr, names, 0L, incomparables = NA)
  }
  link_variants_cpp(
    sites$x, sites$y, keys, find_unknown_rows(keys$y), by_position
  )
}

#' @param table A result of `as_variants()`.
#' @param columns The subset of `site_columns` to compare.
#' @return A list of the distinct values of `site_columns`, as text, and `site`:
#'   each row's index into them, or `NULL` if there are no such columns.
#' @noRd
encode_sites <- function(table, columns) {
  present <- select_columns(table, columns)
  distinct <- if (length(present) > 0L) find_distinct_rows_cpp(present)
  first <- distinct$first %||% 1L
  sites <- lapply(rlang::set_names(site_columns), function(name) {
    as.character(present[[name]][first] %||% rep(NA, length(first)))
  })
  if (!is.null(present$chr)) sites$chr <- normalise_chr(sites$chr)
  c(sites, list(site = distinct$code))
}

#' @param x A vector of IDs or positions.
#' @return The indices of the missing, blank or non-positive values.
#' @noRd
find_unknown_rows <- function(x) {
  if (is.character(x)) {
    find_blank_rows_cpp(x)
  } else if (!isTRUE(min(x, 1) > 0)) {
    which(is.na(x) | x <= 0)
  } else {
    integer()
  }
}

#' Match the unmatched rows by another key
#'
#' @param links The matches so far, as from `link_variants()`.
#' @param tables As for `link_by_site()`.
#' @param key `"rsid"`, `"name"`, `"position"`, or `"fallback_id"` for IDs where
#'   either row lacks a position.
#' @param unmatched A list of the rows of `x` and of `y` to try.
#' @return `links`, with the new matches.
#' @noRd
link_unmatched <- function(links, tables, key,
                           unmatched = find_unlinked_rows_cpp(links)) {
  if (key == "rsid") {
    # Numeric keys avoid materialising lazy IDs.
    keys <- Map(get_rs_numbers, tables, unmatched)
    common <- Map(function(a, b) which(a %in% b & !is.na(a)), keys, rev(keys))
    unmatched <- Map(`[`, unmatched, common)
    keys <- Map(`[`, keys, common)
  }
  if (any(lengths(unmatched) == 0L)) {
    return(links)
  }
  subsets <- Map(complete_variants, tables, unmatched)
  if (key != "rsid") {
    column <- c(name = "name", position = "pos", fallback_id = "variant")[[key]]
    keys <- lapply(subsets, `[[`, column)
  }
  new_links <- link_rows(subsets, keys, by_position = key == "position")
  if (key == "fallback_id") {
    pos_differs <- subsets$x$pos != subsets$y$pos[new_links$x]
    new_links <- unlink_rows(new_links, which(pos_differs), "absent")
  } else if (key == "position") {
    # Without alleles, only different rsIDs distinguish variants.
    numbers <- Map(get_rs_numbers, tables, unmatched)
    uncertain <- new_links$reason == get_reason_code("alleles_not_compared")
    differ <- numbers$x != numbers$y[new_links$x]
    new_links <- unlink_rows(new_links, which(uncertain & differ), "absent")
  }
  updated <- which(new_links$reason != get_reason_code("absent"))
  links$x[unmatched$x[updated]] <- unmatched$y[new_links$x[updated]]
  links$sign[unmatched$x[updated]] <- new_links$sign[updated]
  links$reason[unmatched$x[updated]] <- new_links$reason[updated]
  matched <- which(new_links$y %in% new_links$x)
  links$y[unmatched$y[matched]] <- unmatched$y[new_links$y[matched]]
  links$y_sign[unmatched$y[matched]] <- new_links$y_sign[matched]
  links
}

#' @param rows An integer vector: rows of `x` that must have no match.
#' @param reason One of `match_reasons`.
#' @noRd
unlink_rows <- function(links, rows, reason) {
  if (length(rows) > 0L) {
    links$x[rows] <- NA
    links$sign[rows] <- as.raw(0L)
    links$reason[rows] <- get_reason_code(reason)
  }
  links
}

#' @return The smaller of the two tables' counts of matched rows.
#' @noRd
count_linked <- function(links, unmatched = find_unlinked_rows_cpp(links)) {
  min(lengths(links[c("x", "y")]) - lengths(unmatched))
}

#' Whether over half of up to 200 matched rows have different rsIDs
#' @noRd
has_rsid_mismatch <- function(links, tables) {
  count <- length(links$x)
  rows <- as.integer(seq.int(1, count, length.out = min(count, 200L)))
  rows <- rows[!is.na(links$x[rows])]
  differ <- get_rs_numbers(tables$x, rows) !=
    get_rs_numbers(tables$y, links$x[rows])
  isTRUE(mean(differ, na.rm = TRUE) > 0.5)
}

count_reasons <- function(reason) {
  count <- if (is.raw(reason)) count_bytes_cpp else tabulate
  rlang::set_names(count(reason, length(match_reasons)), match_reasons)
}

#' @param counts The result of `count_reasons()`.
#' @return The fraction of strand-informative variants that are on opposite
#'   strands in the two tables; `NaN` if there are none.
#' @noRd
compute_flip_fraction <- function(counts) {
  flip_count <- counts[["other_strand"]] + counts[["one_allele_other_strand"]]
  flip_count / (flip_count + counts[["same_strand"]])
}

#' Whether matched variants have the same effect allele in two tables
#'
#' The sign of a palindromic (A/T or C/G) variant is inferred from the strand of
#' the other variants, if 99% of them agree, and from the two frequencies, if
#' both are outside [0.4, 0.6]. It is `NA` if neither applies, or they conflict.
#'
#' @param links The result of `link_variants(x, y)`.
#' @param rows An integer vector: rows of `x`.
#' @param y_rows Their rows in `y`, if not the first for each variant.
#' @return A double vector of 1, -1 and `NA`.
#' @noRd
get_allele_sign <- function(links, x, y, rows, y_rows = links$x[rows]) {
  decode_sign <- function(bytes) c(NA, 1, -1)[as.integer(bytes) + 1L]
  sign <- decode_sign(links$sign[rows]) * decode_sign(links$y_sign[y_rows])
  uncertain <- which(links$reason[rows] == get_reason_code("palindromic"))
  if (length(uncertain) == 0L) {
    return(sign)
  }
  flip_fraction <- links$other_strand
  strand <- (flip_fraction <= 0.01) - (flip_fraction >= 0.99)
  by_strand <- sign[uncertain] * if (strand %in% c(-1, 1)) strand else NA
  if (!is.numeric(x[["eaf"]]) || !is.numeric(y[["eaf"]])) {
    return(replace(sign, uncertain, by_strand))
  }
  get_frequency_sign <- function(table, rows) {
    eaf <- table[["eaf"]][rows]
    ifelse(abs(eaf - 0.5) > 0.1, base::sign(eaf - 0.5), NA)
  }
  by_frequency <- get_frequency_sign(x, rows[uncertain]) *
    get_frequency_sign(y, y_rows[uncertain])
  inferred <- ifelse(is.na(by_strand), by_frequency, by_strand)
  sign[uncertain] <- replace(inferred, which(by_strand != by_frequency), NA)
  sign
}

#' Report the number of matches, and the reasons for the non-matches
#'
#' @param matches The result of `match_variants()`, or a list with some of its
#'   `reason` and its `by`.
#' @param table_name A trusted string that names the other table, such as
#'   "`ld`".
#' @return The result of `count_reasons()`, invisibly.
#' @noRd
inform_matches <- function(matches, table_name) {
  counts <- count_reasons(matches$reason)
  failures <- c(
    absent = "not there", other_alleles = "with other alleles there",
    ambiguous = "that cannot be told from another variant",
    other_build = "whose positions seem to be from another genome build"
  )
  failed <- counts[names(failures)]
  flip_count <- counts[["other_strand"]] + counts[["one_allele_other_strand"]]
  formatted <- format_count(c(sum(counts) - sum(failed), sum(counts)))
  lines <- c(
    paste0(
      "Matched ", formatted[[1L]], " of ", formatted[[2L]],
      if (sum(counts) == 1L) " variant to " else " variants to ", table_name,
      if (!is.null(matches$by)) paste(" by", matches$by),
      if (flip_count > 0L) {
        paste0(" (", format_count(flip_count), " on the other strand)")
      },
      "."
    ),
    if (any(failed > 0L)) {
      reasons <- paste(format_count(failed[failed > 0L]), failures[failed > 0L])
      paste0("Not matched: ", paste(reasons, collapse = "; "), ".")
    }
  )
  # cli would take longer to format this than a small colocalisation takes.
  condition <- simpleMessage(paste0(lines, "\n", collapse = ""))
  class(condition) <- c("locusbayes_message", class(condition))
  message(condition)
  invisible(counts)
}

#' Exclude variants that cannot be matched one to one
#'
#' @param code An integer vector: each row's match, or `NA`.
#' @param loci The result of `build_locus_layout()`.
#' @param variant The variants' names.
#' @return `code`, with `NA` where it is duplicated within a locus.
#' @noRd
drop_ambiguous <- function(code, loci, variant) {
  rows <- find_duplicate_keys_cpp(as.integer(code), loci, 1L, skip_na = TRUE)
  if (length(rows) > 0L) {
    warn_ambiguous(variant[rows])
    code[rows] <- NA
  }
  code
}

warn_ambiguous <- function(names) {
  cli::cli_warn(
    c(
      "{length(names)} variant{?s} cannot be told apart from others, and
       {?is/are} not matched: {format_truncated_list(unique(names))}.",
      i = "Give both tables positions and alleles, or IDs that differ."
    ),
    class = "locusbayes_warning"
  )
}
