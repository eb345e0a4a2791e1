# Genomic regions, and the rows that they contain. `call` is the environment of
# the function that the user called, and `arg` the name of its argument.

#' @param regions Text, the path of a BED file, a table of regions, loci or a
#'   fit.
#' @param named A flag. `FALSE` skips naming and deduplication, which are slow
#'   for millions of regions.
#' @return A tibble of distinct regions: `chr`, as given; `start` and `end`,
#'   1-based and inclusive; and a unique `locus`.
#' @noRd
as_regions <- function(regions, call, arg = "regions", named = TRUE) {
  check_that(
    is.data.frame(regions) ||
      (is.character(regions) && length(regions) > 0L && !anyNA(regions)),
    regions,
    paste(
      "text such as \"chr2:1,000-2,000\", a data frame or the path of a BED",
      "file"
    ),
    arg, call
  )
  parsed <- if (is.data.frame(regions)) {
    convert_table_regions(regions, arg, call)
  } else if (length(regions) == 1L && utils::file_test("-f", regions)) {
    bed <- with_file_errors(read_bed_cpp(path.expand(regions)), regions, call)
    # A BED line whose start is its end marks the point between two bases.
    bed$start <- bed$start + (bed$start != bed$end)
    bed
  } else {
    convert_text_regions(regions, arg, call)
  }
  chr <- normalise_chr(parsed$chr)
  check_rows(
    is.na(chr) | is.na(parsed$start + parsed$end) | parsed$start > parsed$end,
    "{.arg {arg}} lacks a chromosome, start or end, or starts after its end,",
    "Give each region a chromosome, and a start no later than its end.", call
  )
  regions <- c(list(chr = as.character(parsed$chr)), parsed[c("start", "end")])
  if (!named) {
    return(new_table(regions))
  }
  locus <- format_regions(chr, parsed$start, parsed$end)
  name <- as.character(parsed$name %||% rep(NA, length(locus)))
  is_named <- !is_missing_text(name)
  is_new <- !duplicated(paste(name, locus))
  is_reused <- is_named & name %in% name[is_new][duplicated(name[is_new])]
  name[is_reused] <- paste(name, locus)[is_reused]
  regions$locus <- replace(locus, is_named, name[is_named])
  slice_rows(regions, !duplicated(regions$locus))
}

#' @param chr,start,end Vectors of one length.
#' @noRd
format_regions <- function(chr, start, end) {
  prefix <- ifelse(grepl(chromosome_pattern, chr), "chr", "")
  names <- sprintf("%s%s:%.0f-%.0f", prefix, chr, start, end)
  sub(":1-Inf$", "", names)
}

#' @param text A character vector such as `"chr2:1,000-2,000"`, `"2:150"`,
#'   `"X"`.
#' @return A list of `chr`, `start` and `end`, with `NA` for other text.
#' @noRd
parse_regions <- function(text) {
  text <- gsub("\u2013|\u2014|[.][.]", "-", trimws(escape_text(text)))
  has_range <- grepl(":", text, fixed = TRUE)
  range <- gsub("[ _]", "", sub("^.*:", "", text))
  parse_bound <- function(text, default) {
    parsed <- parse_numbers_cpp(text, "count")$values
    ifelse(has_range, replace(parsed, parsed != trunc(parsed), NA), default)
  }
  list(
    chr = trimws(sub(":[^:]*$", "", text)),
    start = parse_bound(sub("-.*", "", range), 1),
    end = parse_bound(sub("^[^-]*-", "", sub("-$", "-Inf", range)), Inf)
  )
}

convert_text_regions <- function(text, arg, call) {
  regions <- parse_regions(text)
  is_invalid <- is.na(regions$start + regions$end) |
    !(grepl(chromosome_pattern, normalise_chr(regions$chr)) |
        grepl(":", text, fixed = TRUE, useBytes = TRUE))
  if (any(is_invalid)) {
    abort_input(
      c(
        "{.arg {arg}} is not a region, and there is no file of that name:
         {format_truncated_list(text[is_invalid])}.",
        i = "Write a region as in {.val chr2:1,000-2,000}, in whole base pairs."
      ),
      call = call
    )
  }
  c(regions, list(name = names(text)))
}

region_column_keys <- list(
  chr = c("chr", "chrom", "chromosome", "seqnames", "xchrom", "chromosomename"),
  start = c(
    "start", "chromstart", "startbp", "startpos", "startposition", "from"
  ),
  end = c("end", "chromend", "endbp", "endpos", "endposition", "stop", "to"),
  name = c("locus", "name", "region", "id", "gene")
)

#' @param regions A data frame of regions, or of the variants in loci.
#' @return A list of `chr`, `start`, `end` and optionally `name`.
#' @noRd
convert_table_regions <- function(regions, arg, call) {
  keys <- normalise_column_name(names(regions))
  find_first_column <- function(names) match(intersect(names, keys)[1L], keys)
  column_indices <- vapply(region_column_keys, find_first_column, 0L)
  is_loci <- inherits(regions, c("locusbayes_fit", "locusbayes_sumstats"))
  has_ends <- !anyNA(column_indices[c("chr", "start", "end")])
  has_variants <- all(c("variant", "locus") %in% names(regions))
  if (is_loci || (has_variants && !has_ends)) {
    return(convert_locus_regions(regions, arg, call))
  }
  if (!has_ends) {
    abort_input(
      c(
        "{.arg {arg}} needs the columns {.field chr}, {.field start} and
         {.field end}.",
        x = "Found {format_truncated_list(names(regions), 20L)}."
      ),
      call = call
    )
  }
  get_column <- function(role) .subset2(regions, column_indices[[role]])
  list(
    chr = as_kind(get_column("chr"), "label", "chr", call),
    start = as_base_pairs(get_column("start"), "start", call),
    end = as_base_pairs(get_column("end"), "end", call),
    name = if (!is.na(column_indices[["name"]])) get_column("name")
  )
}

#' The span of each locus, or the window that its name gives
#'
#' @param loci A data frame of variants: loci or a fit.
#' @noRd
convert_locus_regions <- function(loci, arg, call) {
  by <- c(get_attached_records(loci)[1L][[1L]][["by"]], "locus")
  keys <- select_columns(loci, unique(by))
  if (length(keys) == 0L && !inherits(loci, "locusbayes_fit")) {
    abort_input(
      c(
        "{.arg {arg}} contains variants but no loci.",
        i = "Call {.fn define_loci} on it first."
      ),
      call = call
    )
  }
  if (nrow(loci) == 0L) {
    return(list(chr = character(), start = double(), end = double()))
  }
  coordinates <- add_coordinates(
    select_columns(loci, c("variant", "chr", "pos")), call
  )
  chr <- normalise_chr(coordinates$chr)
  rows <- which(!is.na(chr) & !is.na(coordinates$pos))
  group <- encode_groups(select_rows(c(keys, list(chr)), rows))
  sorted <- order(group, coordinates$pos[rows])
  rows <- rows[sorted]
  first <- rows[!duplicated(group[sorted])]
  last <- rows[!duplicated(group[sorted], fromLast = TRUE)]
  regions <- list(
    chr = chr[first], start = as.double(coordinates$pos[first]),
    end = as.double(coordinates$pos[last])
  )
  if (length(keys) > 0L) {
    name <- do.call(paste, unname(select_rows(keys, first)))
    window <- parse_regions(sub(".* ", "", name))
    is_window <- which(
      normalise_chr(window$chr) == regions$chr & is.finite(window$end) &
        window$start <= regions$start & window$end >= regions$end
    )
    regions$start[is_window] <- window$start[is_window]
    regions$end[is_window] <- window$end[is_window]
    regions$name <- name
  }
  regions
}

#' @param data A list of columns.
#' @return `data` with `chr` and a numeric `pos`, parsed from the IDs if absent.
#' @noRd
add_coordinates <- function(data, call) {
  if (!all(c("chr", "pos") %in% names(data))) {
    ids <- as_text(data[["variant"]])
    if (!has_site_ids(ids)) {
      abort_input(
        c(
          "The data have no {.field chr} and {.field pos}, and most variants are
           not named by position.",
          i = "Join the positions on, or name their columns in
               {.code as_sumstats(columns = )}."
        ),
        call = call
      )
    }
    sites <- parse_variant_ids_cpp(ids)
    data[["chr"]] <- recode_labels(sites$chr, normalise_chr)
    data[["pos"]] <- sites$pos
  }
  data[["chr"]] <- as_kind(data[["chr"]], "label", "chr", call)
  if (!is.integer(data[["pos"]])) {
    pos <- as_kind(data[["pos"]], "count", "pos", call)
    attr(pos, "parse_failures") <- NULL
    data[["pos"]] <- as_position(pos, "pos", call)
  }
  data
}

#' Encode the chromosomes of variants and regions jointly, in genomic order
#'
#' @param chr An atomic vector, in any notation.
#' @param region_chr `NULL`, or a character vector.
#' @return A list of `names`, and the indices into it: `data` and `regions`.
#' @noRd
encode_chromosomes <- function(chr, region_chr = NULL) {
  distinct <- unique(chr)
  normalised <- normalise_chr(c(as.character(distinct), region_chr))
  names <- unique(normalised[!is.na(normalised)])
  number <- suppressWarnings(as.numeric(names))
  names <- names[order(number, match(names, human_chromosomes), names)]
  codes <- match(normalised, names)
  list(
    names = names, data = codes[match(chr, distinct)],
    regions = codes[length(distinct) + seq_along(region_chr)]
  )
}

#' Pair each row with the regions that contain it
#'
#' @param chr,pos The rows' chromosomes, in any notation, and numeric positions.
#' @param regions A result of `as_regions()`.
#' @return A list of the integer vectors `row`, ascending, and `region`, and
#'   `missing_count`: the number of rows without a position.
#' @noRd
find_rows_in_regions <- function(chr, pos, regions) {
  chr <- encode_labels(chr)
  coded <- encode_chromosomes(chr$labels, regions$chr)
  sorted <- order(coded$regions, regions$start)
  ranges <- c(list(group = coded$regions), .subset(regions, c("start", "end")))
  pairs <- match_regions_cpp(
    chr$codes, coded$data, pos, select_rows(ranges, sorted)
  )
  pairs$region <- sorted[pairs$region]
  pairs
}

#' @param columns A list with `chr` and `pos`.
#' @param regions A result of `as_regions()`.
#' @return The rows that lie in any of them. A message names those with none.
#' @noRd
filter_rows_by_region <- function(columns, regions) {
  pairs <- find_rows_in_regions(
    columns[["chr"]] %||% character(), columns[["pos"]] %||% integer(), regions
  )
  inform_empty_regions(regions, pairs)
  unique(pairs$row)
}

#' @param regions,pairs Results of `as_regions()` and `find_rows_in_regions()`.
#' @noRd
inform_empty_regions <- function(regions, pairs) {
  names <- regions$locus[tabulate(pairs$region, nrow(regions)) == 0L]
  if (length(names) > 0L) {
    cli::cli_inform(
      c(
        "No variant lies in {length(names)} region{?s}:
         {format_truncated_list(names)}.",
        i = "Check that the regions and the data use one genome build."
      ),
      class = "locusbayes_message"
    )
  }
}
