# Sources for in-memory genotypes. In each, `variants`, `missing` and
# `call` are as in as_genotype_source().

#' @param x A data frame.
#' @noRd
convert_data_frame <- function(x, variants, missing, call) {
  index <- select_variants(names(x), variants, call)
  # Row numbers, automatic or left by subsetting, are not IDs.
  row_names <- .row_names_info(x, type = 0L)
  convert_columns(
    .subset(x, index), if (is.character(row_names)) row_names, nrow(x),
    missing, call
  )
}

#' @param columns A named list of genotype columns.
#' @param sample_ids A character vector of IDs, or `NULL`.
#' @param sample_count A whole number.
#' @noRd
convert_columns <- function(columns, sample_ids, sample_count, missing, call) {
  table <- list(variant = names(columns))
  is_text <- vapply(columns, function(x) is.character(x) || is.factor(x), TRUE)
  is_count <- vapply(columns, function(x) is.numeric(x) || is.logical(x), TRUE)
  unusable <- !(is_text | is_count) | lengths(columns) != sample_count
  if (any(unusable)) {
    abort_input(
      c(
        "These columns do not hold one genotype per sample:
         {format_truncated_list(table$variant[unusable])}.",
        i = "Give allele counts, dosages, or pairs of alleles such as \"A/G\"."
      ),
      call = call
    )
  }
  if (any(is_text)) {
    decoded <- Map(
      function(x, name) decode_genotype_text(x, name, missing, call),
      columns[is_text], table$variant[is_text]
    )
    columns[is_text] <- lapply(decoded, `[[`, "counts")
    for (allele in c("effect_allele", "other_allele")) {
      table[[allele]] <- rep(NA_character_, length(columns))
      table[[allele]][is_text] <- vapply(decoded, `[[`, "", allele)
    }
  }
  # bit64 stores 64-bit integers in the bits of doubles.
  is_integer64 <- vapply(columns, inherits, TRUE, "integer64")
  columns[is_integer64] <- lapply(columns[is_integer64], as.double)
  new_source(
    "columns", columns, seq_along(columns), table, sample_ids, sample_count,
    is_score = vapply(columns, inherits, TRUE, "locusbayes_score",
                      USE.NAMES = FALSE)
  )
}

#' @param x A base matrix.
#' @noRd
convert_matrix <- function(x, variants, missing, call) {
  names <- get_matrix_variant_names(x)
  index <- select_variants(names, variants, call)
  if (is.character(x)) {
    columns <- lapply(index, function(column) x[, column])
    names(columns) <- names[index]
    return(convert_columns(columns, rownames(x), nrow(x), missing, call))
  }
  if (!is.numeric(x) && !is.logical(x)) {
    abort_input(
      c(
        "A genotype matrix must hold numbers or text, not {typeof(x)} values.",
        i = "Convert it to allele counts first."
      ),
      call = call
    )
  }
  new_source(
    "matrix", x, index, list(variant = names[index]), rownames(x), nrow(x),
    is_score = inherits(x, "locusbayes_score")
  )
}

#' @param x A matrix of any class of the Matrix package.
#' @noRd
convert_matrix_package <- function(x, variants, call) {
  if (inherits(x, "denseMatrix")) {
    return(convert_matrix(as.matrix(x), variants, NULL, call))
  }
  names <- get_matrix_variant_names(x)
  index <- select_variants(names, variants, call)
  table <- list(variant = names[index])
  sample_ids <- rownames(x)
  if (!inherits(x, "dgCMatrix")) {
    # The product selects the columns and expands what other classes leave
    # implicit: a triangle, a unit diagonal, the ones of a pattern matrix.
    # drop0() makes the product column-compressed in every version of Matrix.
    x <- Matrix::drop0(x %*% Matrix::sparseMatrix(
      index, seq_along(index),
      x = 1, dims = c(ncol(x), length(index))
    ))
    index <- seq_along(index)
  }
  data <- list(start = x@p, row = x@i, value = x@x)
  new_source("sparse", data, index, table, sample_ids, nrow(x))
}

#' @param x A dense or sparse matrix.
#' @return Its column names, with `V1`, `V2`, ... where it has none.
#' @noRd
get_matrix_variant_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  unnamed <- which(is.na(names) | !nzchar(names))
  names[unnamed] <- sprintf("V%d", unnamed)
  names
}

#' Count alleles in genotypes written as text
#'
#' The rarer allele is counted, except that `"0/1"` style counts allele 1.
#'
#' @param x A character vector or factor, such as `"AG"`, `"A/G"` or `"1"`.
#' @param name A string: the variant, for messages.
#' @param missing `NULL`, or a vector of codes that mean a missing genotype.
#' @return A list of `counts`, `effect_allele` and `other_allele`.
#' @noRd
decode_genotype_text <- function(x, name, missing, call) {
  x <- as.character(x)
  distinct_values <- unique(x)
  value_indices <- match(x, distinct_values)
  labels <- trimws(distinct_values)
  labels[is_missing_text(labels)] <- NA
  labels[labels %in% as.character(missing)] <- NA

  numbers <- suppressWarnings(as.numeric(labels))
  if (identical(is.na(numbers), is.na(labels))) {
    return(list(
      counts = numbers[value_indices],
      effect_allele = NA_character_, other_allele = NA_character_
    ))
  }

  pairs <- drop_no_calls(split_allele_pairs(labels, name, call))
  # "Aa" is a heterozygote, but "ag" and "AG" in one column differ only in case.
  if (length(get_distinct_alleles(pairs)) > 2L) {
    pairs[] <- toupper(pairs)
  }
  alleles <- get_distinct_alleles(pairs)
  if (length(alleles) > 2L) {
    abort_input(
      c(
        "Variant {.val {name}} has more than two alleles:
         {format_truncated_list(alleles)}.",
        i = "Declare codes for no call in {.arg missing}, or give one column of
             counts for each allele."
      ),
      call = call
    )
  }
  value_counts <- tabulate(value_indices, length(labels))
  count_copies <- function(allele) rowSums(pairs == allele)
  if (all(alleles %in% c("0", "1"))) {
    alleles <- c("0", "1")
  } else {
    totals <- vapply(
      alleles,
      function(allele) sum(value_counts * count_copies(allele), na.rm = TRUE), 0
    )
    alleles <- alleles[order(-totals)]
  }
  list(
    counts = as.integer(2 - count_copies(alleles[1L]))[value_indices],
    effect_allele = alleles[2L], other_allele = alleles[1L]
  )
}

#' @param labels A character vector of genotypes, `NA` where missing.
#' @param name A string: the variant, for messages.
#' @return A character matrix with a row for each label and two columns.
#' @noRd
split_allele_pairs <- function(labels, name, call) {
  separator <- "[/|:_ ]+"
  parts <- strsplit(labels, ifelse(grepl(separator, labels), separator, ""))
  is_placeholder <- labels %in% c("-", "?", "0", "N")
  parts[is.na(labels) | is_placeholder] <- list(rep(NA_character_, 2L))
  unreadable <- lengths(parts) != 2L
  if (any(unreadable)) {
    abort_input(
      c(
        "Variant {.val {name}} holds text that is not a genotype:
         {format_truncated_list(labels[unreadable])}.",
        i = "Write allele counts or pairs such as \"AG\" or \"A/G\", and
             declare codes for no call in {.arg missing}."
      ),
      call = call
    )
  }
  matrix(unlist(parts), ncol = 2L, byrow = TRUE)
}

#' @param pairs A character matrix from `split_allele_pairs()`.
#' @return It, with `NA` in the rows that stand for no call or half a call.
#' @noRd
drop_no_calls <- function(pairs) {
  # "-" and "N" are real alleles (a deletion, a blood group) if any sample is
  # heterozygous for them, and "0" is one among numbered alleles.
  heterozygous <- pairs[which(pairs[, 1L] != pairs[, 2L]), ]
  no_call <- c(
    ".", "?", "", setdiff(c("-", "N", "n"), heterozygous),
    if (any(grepl("[[:alpha:]]", pairs))) "0"
  )
  pairs[pairs[, 1L] %in% no_call | pairs[, 2L] %in% no_call, ] <- NA
  pairs
}

#' @param pairs A character matrix of alleles.
#' @return Its distinct alleles, in a locale-independent order.
#' @noRd
get_distinct_alleles <- function(pairs) {
  sort(unique(as.vector(pairs)), method = "radix")
}
