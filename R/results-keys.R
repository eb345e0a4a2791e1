# Subsets and concatenates records by key. R/results-record.R describes them.

#' @param columns A named list of columns, with the rows of each key in turn.
#' @param count An integer vector: the number of rows of each key.
#' @noRd
new_nested_table <- function(columns, count) {
  list(columns = columns, count = count)
}

#' @param table A result of `new_nested_table()`.
#' @param index An integer vector of keys. `NA` selects no rows.
#' @return The nested table of those keys.
#' @noRd
select_nested_rows <- function(table, index) {
  count <- replace(table$count[index], is.na(index), 0L)
  start <- replace(cumsum(table$count)[index] - count + 1L, is.na(index), 1L)
  new_nested_table(select_rows(table$columns, sequence(count, start)), count)
}

#' @param index An integer vector of keys.
#' @param record A record.
#' @return The record of those keys.
#' @noRd
select_keys <- function(index, record) {
  keys <- select_rows(record$keys, index)
  record$keys <- new_table(keys, rows = length(index))
  record$per_key <- select_rows(record$per_key, index)
  record$nested_tables <- lapply(
    record$nested_tables, select_nested_rows, index
  )
  record
}

#' @param records A list of records.
#' @return The first record, with the keys of all.
#' @noRd
concatenate_records <- function(records) {
  records <- unname(records)
  bind_tables <- function(tables, row_counts) {
    tables <- Map(new_table, tables, rows = row_counts)
    as.list(vctrs::vec_rbind(!!!tables))
  }
  key_counts <- vapply(records, function(record) nrow(record$keys), 0L)
  bind_field <- function(name) {
    bind_tables(lapply(records, `[[`, name), key_counts)
  }
  result <- records[[1L]]
  result$keys <- new_table(bind_field("keys"), rows = sum(key_counts))
  result$per_key <- bind_field("per_key")
  for (name in names(result$nested_tables)) {
    tables <- lapply(records, function(record) record$nested_tables[[name]])
    counts <- lapply(tables, `[[`, "count")
    result$nested_tables[[name]] <- new_nested_table(
      bind_tables(lapply(tables, `[[`, "columns"), lapply(counts, sum)),
      unlist(counts)
    )
  }
  result
}

#' @param records A list of records.
#' @return One record with all their keys, or `NULL` if their settings differ.
#' @noRd
merge_records <- function(records) {
  if (length(records) <= 1L) {
    return(records[1L][[1L]])
  }
  if (length(unique(lapply(records, get_settings))) == 1L) {
    merged <- concatenate_records(records)
    merged[c("rows", "key_index")] <- NULL
    merged
  }
}

#' Join the subsets of one record, as after `split()` and `rbind()`
#'
#' @param records A list of records, named by ID.
#' @return A list with one record for each ID.
#' @noRd
combine_record_parts <- function(records) {
  if (!anyDuplicated(names(records))) {
    return(records)
  }
  ids <- factor(names(records), unique(names(records)))
  lapply(split(records, ids), function(parts) {
    record <- concatenate_records(parts)
    select_keys(vctrs::vec_unique_loc(record$keys), record)
  })
}

#' Remove the records and keys that no row refers to
#'
#' @param x A data frame.
#' @param records A list of records with distinct IDs.
#' @return The remaining records, or all if some row's record is unknown.
#' @noRd
prune_records <- function(x, records) {
  located <- locate_records(x, records)
  if (length(located) == 0L) {
    return(records)
  }
  lapply(located, function(record) {
    present <- intersect(names(record$keys), names(x))
    columns <- select_rows(.subset(x, present), record$rows)
    record$rows <- NULL
    if (length(present) == 0L || !all(vapply(columns, is.atomic, NA))) {
      return(record)
    }
    is_used <- !is.na(match_rows(.subset(record$keys, present), columns))
    if (all(is_used)) record else select_keys(which(is_used), record)
  })
}

#' Add the `.id` of `bind_rows()` to the keys, to distinguish equal locus names
#'
#' @param x A bound table, whose first column is that `.id`.
#' @param records A list of records with distinct IDs.
#' @noRd
label_records <- function(x, records) {
  label <- names(x)[[1L]]
  labelled <- lapply(locate_records(x, records), function(record) {
    present <- intersect(names(record$keys), names(x))
    keys <- slice_rows(.subset(x, c(label, present)), record$rows)
    keys <- as.list(vctrs::vec_unique(keys))
    index <- if (length(present) > 0L) {
      match_rows(keys[-1L], .subset(record$keys, present))
    } else {
      rep(1L, length(keys[[1L]]))
    }
    ordering <- order(match(keys[[1L]], keys[[1L]]), index)
    ordering <- ordering[!is.na(index[ordering])]
    record <- select_keys(index[ordering], record)
    record$keys <- new_table(c(select_rows(keys[1L], ordering), record$keys))
    record$rows <- NULL
    record$label_columns <- c(label, record$label_columns)
    if (!is.null(record[["by"]])) record$by <- c(label, record$by)
    record
  })
  if (length(labelled) > 0L) labelled else records
}
