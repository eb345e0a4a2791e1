# The rows whose results must not be used: those of covariates and secondary
# tests, and those of failed fits. Arguments are as in sumstats-build.R.

result_roles <- c(
  "beta", "se", "variance", "odds_ratio", "ci_lower", "ci_upper", "z", "p",
  "neg_log10_p", "score"
)

#' @param rows An integer vector: the rows whose results become `NA`.
#' @noRd
mask_results <- function(values, rows) {
  roles <- if (length(rows) > 0L) intersect(result_roles, names(values))
  values[roles] <- lapply(values[roles], replace, rows, NA)
  values
}

#' @param status `NULL`, or a factor or atomic vector: the `fit_status` column.
#' @param column A string: its name, which determines how failure is coded.
#' @return `NULL`, or the indices of the rows whose fit failed.
#' @noRd
find_failed_rows <- function(status, column) {
  if (is.null(status)) {
    return(NULL)
  }
  pattern <- switch(normalise_column_name(column),
    errcode = "^[A-Z]", extra = "TEST_FAIL", "^(FALSE|F|0|NO?)$|FAIL"
  )
  status <- encode_labels(status)
  is_failed <- grepl(pattern, toupper(escape_text(status$labels)))
  if (any(is_failed)) which(is_failed[status$codes])
}

#' Set the results of failed fits to `NA`, and report those that had an effect
#'
#' @param rows `NULL`, or an integer vector.
#' @param column A string: the column that shows the failures.
#' @noRd
mask_failed_rows <- function(values, rows, column) {
  effects <- select_columns(values, c(effect_roles, "score", "z"))
  count <- if (length(effects) > 0L) sum(!is.na(effects[[1L]][rows])) else 0L
  if (count > 0L) {
    values <- add_note(
      values, paste(
        "Set the results of %s to NA, as column %s shows a failed fit. To keep",
        "them, use `columns = c(fit_status = NA)`."
      ),
      format_row_count(count), column
    )
  }
  mask_results(values, rows)
}

#' Separate a variant's own tests from the rows that report covariates
#'
#' @param test `NULL`, or a factor or character vector.
#' @return A list of `other`, the rows of other tests; `name`, each row's test
#'   if a variant has several of its own; and a `note`.
#' @noRd
choose_tests <- function(test) {
  if (is.null(test)) {
    return(list())
  }
  test <- encode_labels(test)
  labels <- escape_text(test$labels)
  names <- toupper(labels)
  models <- paste0(rep(c("ADD", "DOM", "REC"), each = 2L), c("", "-CONDTL"))
  main <- if (any(models %in% names)) {
    intersect(models, names)[[1L]]
  } else {
    grep("^(HET|HOM)$|^(ADD|DOM|REC)-INT_SNP", unique(names), value = TRUE)
  }
  if (length(main) == 0L) {
    return(list())
  }
  is_other <- !names %in% c(main, NA)
  other <- if (any(is_other)) which(is_other[test$codes])
  list(
    other = other, name = if (length(main) > 1L) labels[test$codes],
    note = if (length(other) > 0L) {
      sprintf(
        "Left out %s for covariates and other tests (%s), and kept %s.",
        format_row_count(length(other)),
        format_truncated_list(unique(labels[is_other])), toString(main)
      )
    }
  )
}

#' @param trait `NULL`, or a factor or atomic vector.
#' @param tests A result of `choose_tests()`. Each test is a trait of its own.
#' @noRd
name_traits <- function(trait, tests) {
  if (is.null(tests$name)) {
    return(recode_labels(trait, identity))
  }
  if (is.null(trait)) {
    return(tests$name)
  }
  trait <- as.character(trait)
  ifelse(endsWith(trait, tests$name), trait, paste(trait, tests$name))
}
