# Standardises the data frames that finemap() and define_loci() are given.

#' Add the standard columns to a data frame, without a message
#'
#' Keeps every row and column, but a `locus` that holds each variant's own
#' position is renamed `site`. Data that have `variant`, `beta` and `se` are
#' only checked, and given a `chr`, `pos`, alleles and `n` if they hold them
#' under other names; their own `chr` keeps its spelling.
#'
#' @param data,columns As in [as_sumstats()].
#' @param call The environment of the function that the user called.
#' @return A tibble, which shares columns with `data`.
#' @noRd
standardise_sumstats <- function(data, columns = NULL, call = caller_env()) {
  data <- convert_coloc_list(data, call)
  check_data_frame(data, call = call)
  mapping <- if (is.null(columns) && is_tidy(names(data))) {
    detect_mapping(names(data), call)
  }
  is_complete <- !is.null(mapping) &&
    !is_empty_column(.subset2(data, "beta")) &&
    !is_empty_column(.subset2(data, "se")) &&
    ("effect_allele" %in% names(data) ||
       !(mapping$format$ids_give_alleles || "site" %in% names(mapping$sources)))
  if (is_complete) {
    added <- complete_tidy(data, mapping, call)
  } else {
    check_column_choices(columns, call)
    data <- expand_vcf(data)
    mapping <- fetch_frame(data, columns, call)
    added <- build_sumstats(mapping, call)$columns
    data <- drop_ref_codes(.subset(data, seq_along(data)))
  }
  result <- .subset(data, seq_along(data))
  if (isTRUE(mapping$sources["site"] == "locus")) {
    names(result)[names(result) == "locus"] <- "site"
  }
  result[names(added)] <- added
  new_table(result)
}

#' @param data A data frame with `variant`, `beta` and `se`.
#' @param mapping A result of `map_columns()`.
#' @param call The environment of the function that the user called.
#' @return A list of the columns to add or replace.
#' @noRd
complete_tidy <- function(data, mapping, call) {
  check_has_rows(nrow(data), call)
  sources <- mapping$sources
  needs_alleles <- !"effect_allele" %in% names(data) ||
    (if ("ref_allele" %in% names(data)) {
      has_ref_codes(.subset2(data, "ref_allele"))
    } else {
      "ref" %in% names(sources)
    })
  roles <- c(
    "variant", "beta", "se", "test", "fit_status",
    sample_roles[!sample_roles %in% names(data)],
    if (needs_alleles) allele_roles
  )
  used <- sources[names(sources) %in% roles & !duplicated(names(sources))]
  values <- extract_values(data, used, call) |>
    check_parse_failures(used, c("beta", "se"), call)
  tests <- choose_tests(values[["test"]])
  masked <- c(
    tests$other, find_failed_rows(values[["fit_status"]], used["fit_status"])
  )
  if (anyNA(values$beta) || anyNA(values$se)) {
    lacks_effect <- replace(is.na(values$beta + values$se), masked, FALSE)
    check_zero_p(
      extract_log_p(data, sources, call), lacks_effect, sources, call
    )
  }
  if (length(masked) > 0L) values$beta[masked] <- NA
  check_effect_scale(
    values, sample_neg_log10_p(data, sources, call),
    c(beta = "beta", se = "se"), mapping, call
  )
  added <- c(
    values[c("variant", "beta", "se")],
    if (!all(c("chr", "pos") %in% names(data))) {
      find_coordinates(data, sources, call)
    },
    list(trait = if (!is.null(tests$name)) name_traits(data[["trait"]], tests))
  )
  if (length(values) > 3L) {
    values <- convert_sample_scales(values, used) |>
      drop_invalid_values(used, names(data))
    alleles <- choose_alleles(values)
    is_new <- !names(alleles) %in% setdiff(names(data), "ref_allele")
    added <- c(added, select_columns(values, sample_roles), alleles[is_new])
  }
  added[lengths(added) > 0L]
}

#' Check every p-value, but take logarithms only of the `sample_rows()`
#'
#' @param data A data frame.
#' @param sources Column names, named by role.
#' @param call The environment of the function that the user called.
#' @noRd
sample_neg_log10_p <- function(data, sources, call) {
  rows <- sample_rows(nrow(data))
  p <- if ("p" %in% names(sources)) .subset2(data, sources[["p"]])
  if (is.numeric(p)) {
    check_p_range(p, 0, 1, sources[["p"]], call)
    return(-log10(p[rows]))
  }
  if (any(c("p", "neg_log10_p") %in% names(sources))) {
    extract_log_p(data, sources, call)[rows]
  }
}

#' @param data,sources,call As in `sample_neg_log10_p()`.
#' @return `NULL`, or -log10 p for every row.
#' @noRd
extract_log_p <- function(data, sources, call) {
  sources <- sources[names(sources) %in% c("p", "neg_log10_p")]
  extract_values(data, sources, call) |>
    check_parse_failures(sources, "", call) |>
    get_neg_log10_p(sources, call)
}
