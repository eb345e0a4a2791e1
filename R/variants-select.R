# Finds the variants that a user names, in `variants`, `condition` or `sets`,
# among the columns of genotypes. In each function, `names` is a character
# vector of all those columns, and `handle` is the result of `read_genotypes()`
# or `collapse_rare()` that they are from, or `NULL`.

#' Find variants by name, ID in the file, range, or position and alleles
#'
#' @param listed A character vector.
#' @return As for `match_all()`, but in no particular order.
#' @noRd
find_variants <- function(listed, names, handle, call) {
  hits <- list(x = seq_along(listed), table = match(listed, names))
  if (is.null(handle)) check_unique_names(names[names %in% listed], call)
  table <- handle[["variants"]] %||% list(variant = names)
  hits <- retry_unmatched(hits, listed, match_all, handle[["ids"]])
  hits <- retry_unmatched(hits, listed, match_ranges, table, call)
  retry_unmatched(hits, listed, match_by_alleles, table)
}

#' @param variants `NULL` for all, or the indices of some, or text as for
#'   `find_variants()`.
#' @return An integer vector of indices in `names`.
#' @noRd
select_variants <- function(names, variants, call, handle = NULL) {
  if (length(names) == 0L) {
    abort_input("The genotypes hold no variants.", call = call)
  }
  if (is.null(variants)) {
    return(seq_along(names))
  }
  by_name <- is.character(variants) || is.factor(variants)
  check_that(
    length(variants) > 0L && (by_name || is.numeric(variants)), variants,
    "the names or indices of one or more variants", "variants", call
  )
  if (by_name) {
    variants <- split_variant_lists(as.character(variants), names, handle)$text
    hits <- find_variants(variants, names, handle, call)
    hits <- select_rows(hits, order(hits$x))
  } else {
    hits <- list(
      x = seq_along(variants), table = match(variants, seq_along(names))
    )
  }
  if (anyNA(hits$table)) {
    abort_input(
      c(
        "{.arg variants} names variants that the genotypes lack:
         {format_truncated_list(variants[hits$x[is.na(hits$table)]])}.",
        i = "Choose from {format_truncated_list(names, 10L)}.",
        i = if (by_name) "A position that several variants share needs alleles,
                          as in {.code 1:100:A:G}."
      ),
      call = call
    )
  }
  # Overlapping ranges select a variant once.
  is_expanded <- tabulate(hits$x)[hits$x] > 1L
  hits$table[!(is_expanded & duplicated(hits$table))]
}

#' @param x Genotypes, as for `as_genotype_source()`.
#' @param variants As for `select_variants()`.
#' @return A character vector: the names that they have in `x`, once each.
#' @noRd
resolve_variant_names <- function(x, variants, call) {
  names <- get_genotype_names(x, call)
  handle <- if (inherits(x, "locusbayes_genotypes")) x
  unique(names[select_variants(names, variants, call, handle)])
}

#' @param x Genotypes, as for `as_genotype_source()`.
#' @return A character vector: the names of its variants.
#' @noRd
get_genotype_names <- function(x, call) {
  if (is.data.frame(x)) {
    return(names(x))
  }
  if (length(dim(x)) != 2L) {
    as_genotype_source(x, call = call) # Raises the error for an invalid type.
  }
  get_matrix_variant_names(x)
}

#' @param requested A character vector: the names of the requested columns.
#' @noRd
check_unique_names <- function(requested, call) {
  if (anyDuplicated(requested)) {
    abort_input(
      c(
        "Several variants are named
         {format_truncated_list(unique(requested[duplicated(requested)]))}.",
        i = "Give them different names, or select them by position."
      ),
      call = call
    )
  }
}

#' Split comma-separated lists of variants or ranges
#'
#' A name or ID is never split, and nor is a list of alleles or a number with
#' thousands separators.
#'
#' @param text A character vector.
#' @return A list: the `text` of each entry, and its `index` in the input.
#' @noRd
split_variant_lists <- function(text, names, handle) {
  rows <- grep(",", text, fixed = TRUE, useBytes = TRUE)
  if (length(rows) > 0L) {
    rows <- rows[!text[rows] %in% c(names, handle[["ids"]])]
  }
  if (length(rows) == 0L) {
    return(list(text = text, index = seq_along(text)))
  }
  separator <- ",(?![ACGTN*]+([,:_]|$)|[0-9]{3}([,-]|$)|$) *"
  entries <- as.list(text)
  entries[rows] <- strsplit(as_valid_utf8(text[rows]), separator, perl = TRUE)
  list(text = unlist(entries), index = rep(seq_along(text), lengths(entries)))
}

#' @param hits A list from `match_all()`, for `listed`.
#' @param listed A character vector of variants.
#' @param find A function like `match_all()`, of some of `listed`, `table` and
#'   `...`.
#' @return `hits`, with the unmatched entries replaced by the result of `find`.
#' @noRd
retry_unmatched <- function(hits, listed, find, table, ...) {
  is_unmatched <- is.na(hits$table)
  if (!any(is_unmatched) || is.null(table)) {
    return(hits)
  }
  retried <- find(listed[hits$x[is_unmatched]], table, ...)
  list(
    x = c(hits$x[!is_unmatched], hits$x[is_unmatched][retried$x]),
    table = c(hits$table[!is_unmatched], retried$table)
  )
}

#' @param listed A character vector, optionally of `1:100:A:C` or
#'   `chr1:100_A/C`.
#' @param variants A table of variants.
#' @return As for `match_all()`.
#' @noRd
match_by_alleles <- function(listed, variants) {
  matches <- match_variants(list(variant = listed), variants)
  index <- matches$index
  # A variant that one kind of spelling has matched is not offered to the next,
  # so the remaining spellings are matched against those variants again.
  absent <- which(matches$reason == "absent")
  matched <- sort(unique(index))
  if (length(absent) > 0L && length(matched) > 0L) {
    retried <- match_by_alleles(listed[absent], select_rows(variants, matched))
    index[absent] <- matched[retried$table]
  }
  list(x = seq_along(listed), table = index)
}

#' @param text A character vector.
#' @return A logical vector: whether each starts as a range does, valid or not.
#' @noRd
is_range_like <- function(text) {
  pattern <- "^[^:]+:[0-9][0-9,.]*(e[+][0-9]+)? *(-|[.][.]|\u2013) *([0-9]|$)"
  grepl(pattern, as_valid_utf8(text), perl = TRUE)
}

#' @param text A character vector of `1:100-200`, or `1:100-` for a range that
#'   extends to the end of the chromosome.
#' @return A list of `chr`, `start` and `end`.
#' @noRd
parse_ranges <- function(text, call) {
  pattern <- "^([^:]+):([0-9,.e+]+)-([0-9,.e+]*)$"
  extract_group <- function(n) sub(pattern, n, as_valid_utf8(text), perl = TRUE)
  parse_bound <- function(bound) {
    suppressWarnings(as.double(gsub(",", "", bound, fixed = TRUE)))
  }
  start <- parse_bound(extract_group("\\2"))
  end <- extract_group("\\3")
  end <- ifelse(nzchar(end), parse_bound(end), Inf)
  is_valid <- start <= end & start == round(start) & end == round(end)
  if (!isTRUE(all(is_valid))) {
    abort_input(
      c(
        "Cannot read the range
         {format_truncated_list(text[!is_valid %in% TRUE])}.",
        i = "Write {.code 1:100-200} with the smaller position first, or
             {.code 1:100-} to reach the end of the chromosome. Separate ranges
             by commas."
      ),
      call = call
    )
  }
  list(chr = normalise_chr(extract_group("\\1")), start = start, end = end)
}

#' @param listed A character vector, optionally of ranges such as `1:100-200`.
#' @param variants A table of variants.
#' @return As for `match_all()`.
#' @noRd
match_ranges <- function(listed, variants, call) {
  rows <- which(is_range_like(listed))
  first <- rep(NA_integer_, length(listed))
  count <- rep(1L, length(listed))
  site_order <- integer()
  if (length(rows) > 0L) {
    ranges <- parse_ranges(listed[rows], call)
    if (!"pos" %in% names(variants)) {
      variants <- parse_variant_ids(variants$variant)
    }
    chromosomes <- unique(variants$chr[!is.na(variants$chr)])
    encode_site <- function(chr, pos) {
      match(chr, chromosomes) * 2^40 + pmin(as.double(pos), 2^39)
    }
    site_keys <- encode_site(variants$chr, variants$pos)
    site_order <- order(site_keys, na.last = NA)
    count_sites_to <- function(pos) {
      findInterval(encode_site(ranges$chr, pos), site_keys[site_order])
    }
    offsets <- count_sites_to(ranges$start - 1)
    match_counts <- count_sites_to(ranges$end) - offsets
    non_empty <- which(match_counts > 0L)
    first[rows[non_empty]] <- offsets[non_empty] + 1L
    count[rows[non_empty]] <- match_counts[non_empty]
  }
  list(
    x = rep.int(seq_along(listed), count),
    table = site_order[rep.int(first, count) + sequence(count) - 1L]
  )
}

#' Match, keeping every match
#'
#' @param x,table Atomic vectors. `NA` matches nothing.
#' @return A list of indices in `x` and in `table`, in the order of `x`, with
#'   one `NA` in `table` for an element that has no match.
#' @noRd
match_all <- function(x, table) {
  group <- match(table, table)
  sizes <- tabulate(group, length(table))
  hit <- match(x, table, incomparables = NA)
  copies <- replace(sizes[hit], is.na(hit), 1L)
  offsets <- (cumsum(sizes) - sizes)[hit]
  list(
    x = rep.int(seq_along(x), copies),
    table = order(group)[rep.int(offsets, copies) + sequence(copies)]
  )
}
