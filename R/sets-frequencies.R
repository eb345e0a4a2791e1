# The allele frequencies that determine which variants are rare.

#' @param source A list from `as_genotype_source()`.
#' @param people,frequencies As for `collapse_rare()`.
#' @return A list of each variant's `maf`, and `counts_major`: whether the
#'   source counts its major allele. `NA` means computed from all samples.
#' @noRd
resolve_frequencies <- function(source, people, frequencies, call) {
  count <- length(source$columns)
  result <- if (is.null(frequencies)) {
    list(maf = rep(NA_real_, count), counts_major = rep(NA, count))
  } else {
    match_frequencies(frequencies, source, call)
  }
  rows <- if (!is.null(people)) resolve_sample_indices(people, source, call)
  unmatched <- which(is.na(result$maf))
  if (!is.null(rows) && length(unmatched) > 0L) {
    observed <- read_with(
      read_frequencies_cpp, keep_variants(source, unmatched), rows, call,
      length(unmatched)
    )
    result$maf[unmatched] <- observed$maf
    result$counts_major[unmatched] <- replace(
      observed$counts_major, observed$maf %in% c(NA, 0.5), NA
    )
  }
  result
}

#' @param people As for `collapse_rare()`.
#' @param source A list from `as_genotype_source()`.
#' @return An integer vector: their indices in the source, once each.
#' @noRd
resolve_sample_indices <- function(people, source, call) {
  if (is.logical(people)) {
    check_that(
      length(people) == source$sample_count && !anyNA(people) && any(people),
      people, "TRUE or FALSE for each row of `x`, and TRUE for some", "people",
      call
    )
    return(which(people))
  }
  # Numbers are IDs only where an ID could be a number.
  if (is.numeric(people) && !any(grepl("^[0-9]", source$sample_ids))) {
    check_that(
      length(people) > 0L && all(people %in% seq_len(source$sample_count)),
      people, "IDs, or row numbers of `x`", "people", call
    )
    return(unique(as.integer(people)))
  }
  check_that(
    NROW(people) > 0L && (is.atomic(people) || length(people) == 2L), people,
    "a vector of IDs, or a data frame of FIDs and IIDs", "people", call
  )
  rows <- match_samples(source, people, call)
  if (anyNA(rows)) {
    cli::cli_inform(
      "Not among the genotyped: {format_count(sum(is.na(rows)))} of the
       {format_count(length(rows))} in {.arg people}."
    )
  }
  unique(rows[!is.na(rows)])
}

#' Look up external minor allele frequencies
#'
#' @param frequencies As for `collapse_rare()`.
#' @param source A list from `as_genotype_source()`.
#' @return A numeric vector with a value for each variant of `source`. It is
#'   `NA` where `frequencies` has none, and the study's own is to be used.
#' @noRd
get_external_frequencies <- function(frequencies, source, call) {
  match_frequencies(frequencies, source, call)$maf
}

#' @return As for `resolve_frequencies()`.
#' @noRd
match_frequencies <- function(frequencies, source, call) {
  table <- as_frequency_table(frequencies, call)
  variants <- source$variants
  matches <- match_variants(variants, table[names(table) != "frequency"])
  frequency <- table$frequency[matches$index]
  unmatched <- variants$variant[is.na(frequency)]
  if (length(unmatched) == length(frequency)) {
    abort_input(
      c(
        "No variant of the sets has a frequency in {.arg frequencies}.",
        x = "The genotypes have {format_truncated_list(unmatched, 3L)};
             {.arg frequencies} has
             {format_truncated_list(table$variant, 3L)}.",
        i = "Use the same variant names in both, and list each once."
      ),
      call = call
    )
  }
  if (length(unmatched) > 0L) {
    cli::cli_inform(
      "{.arg frequencies} has no single value for
       {format_count(length(unmatched))} of the
       {format_count(length(frequency))} variants
       ({format_truncated_list(unmatched, 3L)}), so the study's own is used."
    )
  }
  # Unless both name the allele, the study's minor allele is the rare one.
  is_named <- is.null(attr(table, "is_folded")) &
    !is.na(variants[["effect_allele"]] %||% NA) &
    !is.na((table[["effect_allele"]] %||% NA)[matches$index])
  counts_major <- (frequency - 0.5) * matches$sign > 0
  list(
    # Rounded, so that 1 - 0.99 is not below a cut-off of 0.01.
    maf = ifelse(frequency > 0.5, round(1 - frequency, 15L), frequency),
    counts_major = replace(counts_major, !is_named, NA)
  )
}

# Accepted names of the frequency column of a table, including PLINK's.
frequency_column_names <- c(
  "eaf", "af", "aaf", "alt_freqs", "alt1_freq", "freq", "frequency", "maf"
)

#' @param frequencies As for `collapse_rare()`.
#' @return A table of variants, with a numeric `frequency`.
#' @noRd
as_frequency_table <- function(frequencies, call) {
  if (rlang::is_string(frequencies)) {
    file <- check_file(frequencies, call = call)
    frequencies <- read_frequency_file(file, call)
  } else if (is.numeric(frequencies) && !is.null(names(frequencies))) {
    frequencies <- list(variant = names(frequencies), af = unname(frequencies))
  }
  columns <- c(site_column_names, list(
    variant = variant_column_names, frequency = frequency_column_names
  ))
  table <- if (is.list(frequencies)) lapply(
    columns, find_first_column, frequencies
  )
  table <- table[!vapply(table, is.null, TRUE)]
  check_that(
    !is.null(table$frequency) && any(c("variant", "pos") %in% names(table)),
    frequencies, paste(
      "a vector named by variant, a data frame with the columns `variant` and",
      "`maf` or `af`, or the path of a file"
    ), "frequencies", call
  )
  table <- split_multiallelic_rows(table)
  text <- as.character(table$frequency)
  if (!is.numeric(table$frequency)) {
    table$frequency <- suppressWarnings(as.double(text))
  }
  check_rows(
    table$frequency < 0 | table$frequency > 1 |
      (is.na(table$frequency) & !is_missing_text(text)),
    "{.arg frequencies} has a value that is not a number from 0 to 1",
    "Write 1% as 0.01, with a decimal point.", call
  )
  # A column named maf need not refer to the row's effect allele, but it does in
  # PLINK's .frq, which has the column NCHROBS.
  allele_specific <- c(setdiff(columns$frequency, "maf"), "nchrobs")
  if (is.null(find_first_column(allele_specific, frequencies))) {
    attr(table, "is_folded") <- TRUE
  }
  table
}

#' Give each ALT allele of PLINK 2's comma-separated lists its own row
#'
#' @param table A list of columns, with `frequency`.
#' @noRd
split_multiallelic_rows <- function(table) {
  alleles <- as.character(table[["effect_allele"]])
  if (!any(grepl(",", alleles, fixed = TRUE))) {
    return(table)
  }
  alleles <- strsplit(alleles, ",", fixed = TRUE)
  counts <- lengths(alleles)
  values <- as.list(as.character(table$frequency))
  lists <- which(counts > 1L)
  values[lists] <- strsplit(unlist(values[lists]), ",", fixed = TRUE)
  # One value for several alleles does not say which it belongs to.
  unpaired <- which(lengths(values) != counts)
  values[unpaired] <- lapply(counts[unpaired], rep, x = NA_character_)
  table <- select_rows(table, rep(seq_along(counts), counts))
  table$effect_allele <- unlist(alleles)
  table$frequency <- unlist(values)
  table
}

#' @param file A string: the path of a table with a header, or of REGENIE's
#'   `variant frequency`, with an optional singleton flag and no header.
#' @return A named list of character vectors.
#' @noRd
read_frequency_file <- function(file, call) {
  lines <- read_words(file, call, comment = "^#(#|$)")
  if (length(lines$width) == 0L) {
    return(list())
  }
  header <- sub("^#", "", get_line_words(lines, 1L))
  if (any(tolower(header) %in% frequency_column_names)) {
    return(split_columns(lines, file, call))
  }
  if (!any(is_number_text(header)) && !any(grepl("^[0-9.,%]+$", header))) {
    abort_input(
      c(
        "{.file {file}} has no column of allele frequencies.",
        x = "Its header has {format_truncated_list(header, 10L)}.",
        i = "Name that column {.field af} or {.field maf}, or write the file
             with PLINK's {.code --freq} and no modifier."
      ),
      call = call
    )
  }
  has_flag <- lines$width == 3L & get_nth_words(lines, 3L) %in% 0:1
  check_set_lines(
    lines$width == length(header) & (lines$width == 2L | has_flag), lines, file,
    "`variant frequency`, optionally followed by 0 or 1, unless a header names
     the columns `variant` and `af`", call
  )
  list(variant = get_nth_words(lines, 1L), af = get_nth_words(lines, 2L))
}
