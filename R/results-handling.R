# Carries a result's class and records through base R, vctrs and dplyr, as
# ?dplyr_extending describes. Every class of result has the same methods.

#' @param x A data frame.
#' @return A string: its class among `result_constructors`, or `NA`.
#' @noRd
get_result_class <- function(x) {
  classes <- c(
    class(x), attr(x, record_attribute, exact = TRUE)[1L][[1L]]$class
  )
  classes[classes %in% names(result_constructors)][1L]
}

#' @param x The table that a verb derived from the result `template`.
#' @param records A list of records.
#' @return `x` as a result with those records.
#' @noRd
attach_records <- function(x, template, records) {
  class(x) <- union(get_result_class(template), class(x))
  set_records(guard_columns(remove_old_attributes(x), template), records)
}

#' @param x The value that a verb derived from the result `template`.
#' @return `x` as a result, with the part of the records that its rows need.
#' @noRd
restore_result <- function(x, template) {
  if (!is.data.frame(x)) {
    return(x)
  }
  if (is_old_bound_result(template)) {
    return(copy_old_attributes(attach_records(x, template, NULL), template))
  }
  records <- get_attached_records(template)
  if (nrow(x) != nrow(template)) records <- prune_records(x, records)
  attach_records(x, template, records)
}

#' @param x A result.
#' @return The underlying tibble, with any groups.
#' @noRd
remove_records <- function(x) {
  class(x) <- setdiff(class(x), names(result_constructors))
  set_records(remove_old_attributes(x), NULL)
}

# Each of these is a method whose first argument has the generic's name for it.
keep_record <- function(x, ...) restore_result(NextMethod(), x)
keep_record_data <- function(data, ...) restore_result(NextMethod(), data)
keep_record_dot <- function(.data, ...) restore_result(NextMethod(), .data)
keep_record_assigned <- function(x, ..., value) restore_result(NextMethod(), x)

# Whole rows that are assigned from another result bring their own records.
assign_result_rows <- function(x, ..., value) {
  result <- restore_result(NextMethod(), x)
  added <- if (is.data.frame(value) && length(value) >= length(x)) {
    get_attached_records(value)
  }
  if (length(added) == 0L || nrow(value) == 0L) {
    return(result)
  }
  records <- combine_record_parts(c(get_attached_records(x), added))
  is_identified <- length(records) == 1L || record_id_column %in% names(x)
  set_records(result, if (is_identified) records)
}

rename_result_columns <- function(x, value) {
  renamed <- NextMethod()
  if (identical(names(renamed), names(x))) {
    return(restore_result(renamed, x))
  }
  translate_names <- function(columns) {
    index <- match(columns, names(x))
    replace(columns, !is.na(index), names(renamed)[index[!is.na(index)]])
  }
  attach_records(renamed, x, lapply(get_attached_records(x), function(record) {
    names(record$keys) <- translate_names(names(record$keys))
    fields <- c("by", "prior_column", "label_columns")
    fields <- intersect(fields, names(Filter(length, record)))
    record[fields] <- lapply(record[fields], translate_names)
    record
  }))
}

rbind_results <- function(..., deparse.level = 1L) { # nolint: object_name.
  arguments <- Filter(Negate(is.null), list(...))
  is_table <- vapply(arguments, is.data.frame, NA)
  results <- unname(lapply(arguments[is_table], migrate_result))
  arguments[is_table] <- lapply(results, function(result) {
    remove_records(result)[names(result) != record_id_column]
  })
  bound <- do.call(rbind, c(arguments, deparse.level = deparse.level))
  records <- do.call(c, lapply(results, get_attached_records))
  ids <- unlist(lapply(results, get_record_ids))
  if (length(ids) != nrow(bound)) {
    records <- NULL # Some rows were given as vectors.
  } else if (length(unique(ids)) > 1L) {
    bound[[record_id_column]] <- ids
  } else if (length(ids) > 0L) {
    records <- records[names(records) %in% ids[[1L]]]
  }
  template <- Find(function(x) !is.na(get_result_class(x)), results)
  attach_records(bound, template, combine_record_parts(records))
}

# dplyr::bind_rows() discards the attributes of the table that vctrs has bound,
# so its `records`, `columns` and `row_count` are passed here to
# reconstruct_result().
last_binding <- new.env(parent = emptyenv())

# Runs once for each bound table, so it does not combine the records.
find_common_result_type <- function(x, y, ...) {
  tables <- lapply(list(x, y), migrate_result)
  type <- vctrs::vec_ptype2(
    remove_records(tables[[1L]]), remove_records(tables[[2L]]), ...
  )
  parts <- lapply(tables, attr, record_attribute, exact = TRUE)
  records <- c(parts[[1L]], parts[[2L]])
  is_mixed <- xor(is.null(parts[[1L]]), is.null(parts[[2L]])) ||
    any(names(records) != names(records)[1L])
  if (is_mixed && length(type) > 0L) type[[record_id_column]] <- character()
  last_binding$records <- records
  last_binding$columns <- names(type)
  last_binding$row_count <- 0
  attach_records(type, x, records)
}

cast_result <- function(x, to, ...) {
  x <- migrate_result(x)
  table <- remove_records(x)
  table[[record_id_column]] <-
    if (record_id_column %in% names(to)) get_record_ids(x)
  last_binding$row_count <- sum(last_binding$row_count, nrow(x))
  attach_records(
    vctrs::vec_cast(table, remove_records(to), ...), to,
    attr(migrate_result(to), record_attribute, exact = TRUE)
  )
}

restore_vctrs_result <- function(x, to, ...) {
  restored <- vctrs::vec_restore(x, remove_records(to))
  if (nrow(restored) > 0L) {
    return(restore_result(restored, to))
  }
  # A prototype has no rows, but passes the records on to the bound table.
  attributes(restored) <- utils::modifyList(
    attributes(to), list(names = names(restored), row.names = integer())
  )
  restored
}

reconstruct_result <- function(data, template) {
  result <- NextMethod()
  binding <- as.list(last_binding)
  last_binding$records <- NULL
  own <- attr(migrate_result(template), record_attribute, exact = TRUE)
  if (length(binding$records) > length(own) &&
        nrow(data) == binding$row_count &&
        identical(binding$records[seq_along(own)], own)) {
    records <- combine_record_parts(binding$records)
    if (!names(data)[[1L]] %in% binding$columns) {
      records <- label_records(data, records)
    }
    return(attach_records(result, template, records))
  }
  if (nrow(data) > nrow(template) && has_foreign_rows(data, template)) {
    return(attach_records(result, template, NULL))
  }
  restore_result(result, template)
}

#' @param data The table that a dplyr verb derived from the result `template`.
#' @return A flag: whether it has rows from another table, as opposed to the
#'   repeated rows of a join. A fit detects such rows by their locus.
#' @noRd
has_foreign_rows <- function(data, template) {
  shared <- intersect(names(Filter(is.atomic, template)), names(data))
  !inherits(template, "locusbayes_fit") && length(shared) > 0L &&
    anyNA(match_rows(.subset(data, shared), .subset(template, shared)))
}

.onLoad <- function(libname, pkgname) { # nolint: object_name.
  methods <- list(
    `base::[` = keep_record, `base::[<-` = assign_result_rows,
    `base::[[<-` = keep_record_assigned, `base::$<-` = keep_record_assigned,
    `base::names<-` = rename_result_columns, `base::rbind` = rbind_results,
    `vctrs::vec_restore` = restore_vctrs_result,
    `vctrs::vec_proxy_equal` = function(x, ...) as_plain_table(x),
    `dplyr::group_by` = keep_record_dot, `dplyr::ungroup` = keep_record,
    `dplyr::rowwise` = keep_record_data,
    `dplyr::dplyr_row_slice` = keep_record_data,
    `dplyr::dplyr_col_modify` = keep_record_data,
    `dplyr::dplyr_reconstruct` = reconstruct_result
  )
  register_method <- function(generic, class, method) {
    # Forces the arguments, which are used only when the generic's package
    # loads.
    list(generic, class, method)
    vctrs::s3_register(generic, class, method)
  }
  for (class in names(result_constructors)) {
    Map(register_method, names(methods), class, methods)
    pair <- paste0(class, ".", class)
    register_method("vctrs::vec_ptype2", pair, find_common_result_type)
    register_method("vctrs::vec_cast", pair, cast_result)
  }
}
