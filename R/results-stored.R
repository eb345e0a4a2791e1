# Opens what earlier versions saved. Every migration is in this file.
#
# Version 0.1.0 wrote format 1, with an attribute for each class of result.
# Version 0.2.0 wrote format 2, whose rows found their record by value.

format_1_attributes <- c(
  "finemap", "coloc", "sensitivity", "enrichment", "about"
)
old_attributes <- c(format_1_attributes, "draws", "locusbayes_2")

#' @param x A data frame.
#' @return `x`, with any records in the current stored format.
#' @noRd
migrate_result <- function(x) {
  if (!any(names(attributes(x)) %in% old_attributes)) {
    return(x)
  }
  records <- attr(x, "locusbayes_2", exact = TRUE) %||% read_format_1(x)
  if (length(records) == 0L) {
    return(x)
  }
  classes <- class(x)
  x <- unclass(remove_old_attributes(x))
  index <- match_format_2_rows(x, records)
  is_fit <- records[[1L]]$class == "locusbayes_fit"
  if (is_fit || !anyNA(index)) {
    records <- assign_record_ids(lapply(records, migrate_record))
    if (length(records) > 1L) x[[record_id_column]] <- names(records)[index]
    x <- set_records(x, records)
  }
  class(x) <- classes
  x
}

# The rows of bound results in format 2 have no record IDs, and a verb such as
# `[` must not add that column. They stay in format 2 until they are read.
is_old_bound_result <- function(x) {
  length(attr(x, "locusbayes_2", exact = TRUE)) > 1L
}

copy_old_attributes <- function(x, template) {
  attr(x, "locusbayes_2") <- attr(template, "locusbayes_2", exact = TRUE)
  x
}

remove_old_attributes <- function(x) {
  for (name in old_attributes[old_attributes %in% names(attributes(x))]) {
    attr(x, name) <- NULL
  }
  x
}

#' @param x A data frame.
#' @return A list of one record in format 2, or `NULL` if `x` is not a result
#'   in format 1.
#' @noRd
read_format_1 <- function(x) {
  class <- get_result_class(x)
  settings <- select_columns(attributes(x), format_1_attributes)[1L][[1L]]
  if (is.na(class) || is.null(settings)) {
    return(NULL)
  }
  if (class == "locusbayes_fit") {
    locus_count <- length(settings$summary$n_variants)
    return(list(list(
      class = class, keys = new_table(settings$keys, rows = locus_count),
      per_key = settings$summary, by = settings$by,
      coverage = settings$coverage, prior_column = settings[["prior"]],
      effect_prior = settings$effect_prior
    )))
  }
  if (!is.null(settings[["cases"]])) {
    settings$n <- settings$cases + settings$controls
  }
  if (!is.null(settings[["formula"]])) settings$family <- "binomial"
  draws <- attr(x, "draws", exact = TRUE)
  draws <- unname(draws[sprintf("%s %a", x[["variant"]], x[["median"]])])
  keys <- select_columns(x, if (length(draws) > 0L) "variant" else character())
  list(c(settings, list(
    class = class, per_key = Filter(length, list(draws = draws)),
    keys = new_table(keys, rows = if (length(keys) > 0L) nrow(x) else 1L)
  )))
}

#' @param columns A result's columns, with its `row.names`.
#' @param records A list of records in format 2.
#' @return An integer for each row: the index of its record, or `NA`.
#' @noRd
match_format_2_rows <- function(columns, records) {
  index <- rep(NA_integer_, .row_names_info(columns, 2L))
  # Rows without results can have equal values, so each key first takes one row.
  for (is_first_pass in c(TRUE, FALSE)) {
    for (i in seq_along(records)) {
      rows <- which(is.na(index))
      keys <- select_columns(records[[i]]$keys, names(columns))
      if (length(keys) > 0L) {
        key <- match_rows(select_rows(columns[names(keys)], rows), keys)
        rows <- rows[!is.na(key) & !(is_first_pass & duplicated(key))]
      }
      index[rows] <- i
    }
  }
  index
}

#' @param record A record in format 2.
#' @return The record in the current format, without its `id`.
#' @noRd
migrate_record <- function(record) {
  record <- record[!duplicated(names(record))]
  record$nested_tables <- list()
  if (record$class == "locusbayes_fit") {
    return(migrate_fit_record(record))
  }
  variants <- record[["variants"]]
  record[["variants"]] <- NULL
  if (record$class == "locusbayes_genes") {
    count <- tabulate(variants$gene, nrow(record$keys))
    record$nested_tables$variants <- new_nested_table(variants[-1L], count)
  } else if (!is.null(variants)) {
    record$nested_tables$variants <- new_nested_table(
      variants, record$per_key$count
    )
    record$per_key <- list(has_all_variants = record$per_key$all)
  }
  # Format 2 had values among the keys, after any labels from bind_rows().
  values <- c("h4", "pip", "prior", "deviance", "log_bf", "median")
  has_key_data <- length(c(record$per_key, record$nested_tables)) > 0L
  if (!has_key_data) values <- c(values, "variant")
  keys <- .subset(record$keys, !names(record$keys) %in% values)
  labels <- setdiff(
    names(keys), c("set", "variant", "signal", "signal_2", record[["by"]])
  )
  if (length(labels) > 0L) record$label_columns <- labels
  keys <- new_table(keys, rows = nrow(record$keys))
  if (!has_key_data) {
    record$keys <- vctrs::vec_unique(keys)
  } else if (!vctrs::vec_duplicate_any(keys)) {
    record$keys <- keys
  }
  record
}

migrate_fit_record <- function(record) {
  loci <- record$per_key
  record$max_signals <- record[["signals"]]
  record[["signals"]] <- NULL
  # Only resolved signals were numbered, and joint effects were not stored.
  effects <- if (!is.null(loci[["signals"]])) {
    lapply(loci[["signals"]], function(locus) {
      locus$resolved <- !is.na(locus$number)
      locus$joint_beta <- locus$joint_se <- rep(NA_real_, length(locus$number))
      locus
    })
  }
  record[c("per_key", "nested_tables")] <- store_signals(
    loci[names(loci) != "signals"], record, effects
  )
  record
}

#' @param rows Rows of comparisons, of which some may be in stored format 1.
#'   There, `p_value` is the likelihood-ratio test and there is no `p_lrt`.
#' @return A list of `p_lrt` and, if every row has one, the calibrated
#'   `p_value`.
#' @noRd
migrate_p_values <- function(rows) {
  p_lrt <- rows[["p_lrt"]] %||% rep(NA_real_, nrow(rows))
  is_format_1 <- is.na(p_lrt) & !is.na(rows$p_value)
  list(
    p_lrt = ifelse(is_format_1, rows$p_value, p_lrt),
    p_value = if (!any(is_format_1)) rows$p_value
  )
}

#' @param x The result of `read_genotypes()` or `collapse_rare()`.
#' @return `x` as a plain list. Stored format 1 described one file in `data`
#'   itself, and that is moved to `data$parts`.
#' @noRd
migrate_handle <- function(x) {
  x <- unclass(x)
  old <- x$data
  if (is.null(old[["files"]])) {
    return(x)
  }
  count <- length(old$record)
  x$data <- list(
    parts = list(list(
      format = x$format, files = old$files, stamps = old$stamps,
      dosage = old$dosage, is_multiallelic = !is.null(old$allele), spans = NULL
    )),
    part = rep(1L, count), record = old$record,
    allele = old$allele %||% rep(1L, count)
  )
  x[c("format", "in_file")] <- list("files", TRUE)
  x
}

#' @param directory A string: a checkpoint directory.
#' @return `NULL` unless version 0.2.0 wrote chunks there. Otherwise a list with
#'   their `seed`, which is `NULL` if they have none. Their rows are recomputed.
#' @noRd
read_legacy_checkpoint <- function(directory) {
  pattern <- "^piece-[0-9]+-[0-9]+[.]rds$"
  files <- list.files(directory, pattern, full.names = TRUE)
  for (file in files) {
    seed <- tryCatch(suppressWarnings(readRDS(file))$seed, error = \(error) NA)
    if (is_number(seed) && !is.na(seed)) {
      return(list(seed = seed))
    }
  }
  if (length(files) > 0L) list(seed = NULL)
}

#' @param x A result of `read_genotypes()` or `collapse_rare()`, in any format.
#' @return A plain list with the current field names.
#' @noRd
migrate_genotypes <- function(x) {
  x <- migrate_handle(x)
  old <- match(c("people", "n_people", "men"), names(x), nomatch = 0L)
  names(x)[old] <- c("sample_ids", "sample_count", "male_indices")[old > 0L]
  x
}
