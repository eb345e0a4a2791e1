# A result's record is its metadata: a list of
# * `class`, and `id`, a hash of the record's content when it was created;
# * `keys`: a table of identifiers, such as locus names, whose columns are named
#   after the result's. A record without key columns has one key;
# * `per_key`: a list of vectors with an element for each key;
# * `nested_tables`: a list of tables with any number of rows for each key;
# * settings, of which `by`, `prior_column` and `label_columns` name columns.
#
# A table carries a list of records, named by `id`. Binding results with
# different records adds the column `.record_id`, in which each row names its
# own. Within that record, a row's key columns identify its key. Both are
# columns, so they follow their rows when data.table sorts a table in place.

# The classes of result that have a record, and the function that creates each.
result_constructors <- c(
  locusbayes_fit = "finemap", locusbayes_coloc = "colocalise",
  locusbayes_sensitivity = "prior_sensitivity",
  locusbayes_priors = "learn_priors", locusbayes_draws = "posterior_deviance",
  locusbayes_comparison = "compare_deviance", locusbayes_power = "power_study",
  locusbayes_genes = "gene_evidence"
)

record_id_column <- ".record_id"

# The attribute's name holds the version of the stored format.
record_attribute <- "locusbayes_3"

#' @param columns A named list of columns of one length.
#' @param class A name of `result_constructors`.
#' @param settings A named list.
#' @param keys The names of the columns that identify a row, or a data frame of
#'   distinct identifiers.
#' @param per_key A named list of vectors, with an element for each key.
#' @param nested A named list of results of `new_nested_table()`.
#' @param copy A flag. `FALSE` if nothing else refers to `columns`.
#' @return A tibble that carries its record.
#' @noRd
new_result <- function(columns, class, settings, keys = character(),
                       per_key = list(), nested = list(), copy = TRUE) {
  columns[[record_id_column]] <- NULL
  if (copy) columns <- copy_columns(columns)
  is_keyed_by_row <- is.character(keys) && length(keys) > 0L
  if (is.character(keys)) {
    row_count <- if (is_keyed_by_row) NROW(columns[[1L]]) else 1L
    keys <- new_table(copy_columns(columns[keys]), rows = row_count)
  }
  record <- c(
    list(class = class, keys = keys, per_key = per_key, nested_tables = nested),
    get_settings(settings)
  )
  records <- list(record)
  if (is_keyed_by_row && length(c(per_key, nested)) > 0L &&
        vctrs::vec_duplicate_any(keys)) {
    # Rows with equal keys, such as two variants of one name, need two records.
    key <- encode_groups(keys)
    occurrence <- stats::ave(key, key, FUN = seq_along)
    records <- lapply(split(seq_along(key), occurrence), select_keys, record)
  }
  records <- assign_record_ids(records)
  if (length(records) > 1L) {
    columns[[record_id_column]] <- names(records)[occurrence]
  }
  set_records(guard_columns(new_table(columns, class)), records)
}

#' @param records A list of records without an `id`.
#' @return The list, named by the `id` that each record now has.
#' @noRd
assign_record_ids <- function(records) {
  ids <- vapply(records, hash_content_cpp, "", USE.NAMES = FALSE)
  records <- Map(function(record, id) c(record, id = id), records, ids)
  names(records) <- ids
  records
}

#' @param x A data frame.
#' @param records A list of records, or `NULL`.
#' @noRd
set_records <- function(x, records) {
  attr(x, record_attribute) <- if (length(records) > 0L) records
  x
}

#' @param record A record.
#' @return A list of its settings alone.
#' @noRd
get_settings <- function(record) {
  fields <- c(
    "class", "id", "keys", "per_key", "nested_tables", "rows", "key_index"
  )
  record[!names(record) %in% fields]
}

#' @param x A data frame.
#' @param class `NULL`, or the class of result whose records are requested.
#' @return A list of its records, not yet checked against its rows, or `NULL`.
#' @noRd
get_attached_records <- function(x, class = NULL) {
  records <- attr(migrate_result(x), record_attribute, exact = TRUE)
  if (is.null(class) || identical(records[1L][[1L]]$class, class)) {
    combine_record_parts(records)
  }
}

#' @param x A data frame in the current stored format.
#' @param records A list of records with distinct IDs.
#' @return A character vector: the record ID of each row, or `NA`. If the ID
#'   column was removed, a row gets the only record that has its key, if any.
#' @noRd
get_record_ids <- function(x, records = get_attached_records(x)) {
  if (record_id_column %in% names(x)) {
    return(as.character(x[[record_id_column]]))
  }
  if (length(records) == 1L) {
    return(rep(names(records), nrow(x)))
  }
  keys <- lapply(records, `[[`, "keys")
  shared <- Reduce(intersect, lapply(keys, names), names(x))
  if (length(records) == 0L || length(shared) == 0L) {
    return(rep(NA_character_, nrow(x)))
  }
  keys <- lapply(keys, function(table) {
    vctrs::vec_unique(new_table(lapply(.subset(table, shared), as_text)))
  })
  ids <- rep(names(records), vapply(keys, nrow, 0L))
  keys <- new_table(bind_columns(keys))
  ids[vctrs::vec_duplicate_detect(keys)] <- NA
  ids[match_rows(.subset(x, shared), as.list(keys))]
}

#' @param x,records As for `get_record_ids()`.
#' @return The records that have rows in `x`, each with those `rows`. The list
#'   is empty if any row has no record.
#' @noRd
locate_records <- function(x, records) {
  if (nrow(x) == 0L ||
        length(records) == 1L && !record_id_column %in% names(x)) {
    return(lapply(records, c, list(rows = seq_len(nrow(x)))))
  }
  index <- match(get_record_ids(x, records), names(records))
  if (anyNA(index)) {
    return(list())
  }
  groups <- vctrs::vec_group_loc(index)
  located <- Map(
    function(record, rows) c(record, list(rows = rows)),
    records[groups$key], groups$loc
  )
  located[order(groups$key)]
}

#' The records that describe the current rows
#'
#' @param x,class As for `get_attached_records()`.
#' @return A list of the records that have rows in `x`. Each gains those `rows`
#'   and their `key_index` in `keys`. The list is empty unless every row has a
#'   record and a key.
#' @noRd
get_records <- function(x, class = NULL) {
  x <- migrate_result(x)
  records <- locate_records(x, get_attached_records(x, class))
  records <- lapply(unname(records), function(record) {
    present <- intersect(names(record$keys), names(x))
    record$key_index <- if (length(present) > 0L) {
      keys <- select_rows(.subset(x, present), record$rows)
      match_rows(keys, .subset(record$keys, present))
    } else {
      is_unique <- nrow(record$keys) == 1L
      rep(if (is_unique) 1L else NA_integer_, length(record$rows))
    }
    record
  })
  has_keys <- !vapply(records, function(record) anyNA(record$key_index), NA)
  if (all(has_keys)) records else list()
}

#' @param x,class As for `get_attached_records()`.
#' @return One record for all the rows, or `NULL` if there is none.
#' @noRd
get_record <- function(x, class = NULL) merge_records(get_records(x, class))

#' The analyses that were bound into a result
#'
#' @param x A comparison or a power study.
#' @return A list of the distinct settings of its records, each with the `rows`
#'   of `x` that it describes. It is empty if the records are lost.
#' @noRd
list_analyses <- function(x) {
  records <- get_records(x)
  groups <- vctrs::vec_group_loc(lapply(records, get_settings))
  Map(function(settings, index) {
    c(settings, list(rows = sort(unlist(lapply(records[index], `[[`, "rows")))))
  }, groups$key, groups$loc)
}

#' @param x A result.
#' @param name A string: a list in the `per_key` of its records.
#' @return A list with that element for each row, `NULL` where there is none.
#' @noRd
get_row_values <- function(x, name) {
  values <- vector("list", nrow(x))
  for (record in get_records(x)) {
    if (!is.null(record$per_key[[name]])) {
      values[record$rows] <- record$per_key[[name]][record$key_index]
    }
  }
  values
}

#' @param x A result.
#' @param name A string: a table in the `nested_tables` of its records.
#' @return A tibble of that table's rows for each row of `x` in turn. Its first
#'   column, `row`, is the row of `x`.
#' @noRd
collect_nested_rows <- function(x, name, call = caller_env()) {
  records <- require_record(get_records(x), get_result_class(x), call)
  table <- vctrs::vec_rbind(!!!lapply(records, function(record) {
    nested <- select_nested_rows(record$nested_tables[[name]], record$key_index)
    new_table(c(list(row = rep.int(record$rows, nested$count)), nested$columns))
  }))
  if (is.unsorted(table$row)) slice_rows(table, order(table$row)) else table
}

#' @param x A result.
#' @return A list of the columns that `dplyr::bind_rows(.id = )` added to it.
#' @noRd
get_label_columns <- function(x) {
  labels <- lapply(get_attached_records(x), `[[`, "label_columns")
  select_columns(x, unique(unlist(labels, use.names = FALSE)))
}

#' @param x A result with a key for each row.
#' @return A flag: whether the rows of each record are in their original order.
#' @noRd
has_original_order <- function(x) {
  records <- get_records(x)
  is_reordered <- vapply(records, function(x) is.unsorted(x$key_index), NA)
  length(records) > 0L && !any(is_reordered)
}

#' Raise an error if a result's record is lost
#'
#' @param records A result of `get_record()` or `get_records()`, which is
#'   returned.
#' @param class A name of `result_constructors`.
#' @noRd
require_record <- function(records, class, call = caller_env()) {
  if (length(records) == 0L) {
    constructor <- result_constructors[class] # nolint: object_usage.
    abort_input(
      c(
        "This needs the settings that {.fn {constructor}} records with its
         result, and the table has none that match its rows.",
        i = "They are lost when rows are added or renamed, when results with
             different settings are bound together, and when bound results lose
             the column {.field {record_id_column}}. Use each result as it was
             returned, or call {.fn {constructor}} again."
      ),
      call = call
    )
  }
  records
}

#' @param x A data frame that should be a result.
#' @param required A character vector of its columns.
#' @noRd
check_result_columns <- function(x, required, call = caller_env()) {
  absent <- required[!required %in% names(x)]
  if (length(absent) > 0L) {
    abort_input(
      c(
        "The table lacks {cli::qty(absent)}the column{?s} {.field {absent}}.",
        i = "Keep the columns that {.fn finemap} and related functions return,
             under their own names."
      ),
      call = call
    )
  }
}
