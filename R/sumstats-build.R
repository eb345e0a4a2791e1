# Converts fetched columns to the standard ones. Throughout, `values` is a list
# of columns named by role, `sources` holds their names, and `call` is the
# environment of the function that the user called.

#' @param mapping A result of `fetch_mapped()`.
#' @return A list of `columns`, the standard columns for every input row;
#'   `route`, from `select_route()`; `other_tests`, the rows that report
#'   covariates and secondary tests, whose effects are `NA`; and `notes`.
#' @noRd
build_sumstats <- function(mapping, call) {
  header <- mapping$header
  sources <- mapping$sources
  values <- mapping$values
  format <- mapping$format
  row_count <- length(values[[1L]])
  # A table with the standard columns has been adjusted already.
  if (!is.null(format$adjust) && !is_tidy(header)) {
    values <- format$adjust(values, mapping, call)
  }
  tests <- choose_tests(values[["test"]])
  values <- mask_results(values, tests$other)
  failed <- find_failed_rows(values[["fit_status"]], sources["fit_status"])
  values <- mask_failed_rows(values, failed, sources["fit_status"]) |>
    standardise_sample_values(sources, header)
  values[["neg_log10_p"]] <- get_neg_log10_p(values, sources, call)
  route <- select_route(names(sources))
  effects <- derive_effects(values, route, sources, call)
  sampled <- select_rows(
    c(select_columns(values, c("z", "neg_log10_p")), effects),
    sample_rows(row_count)
  )
  if (!is.null(sampled[["z"]])) {
    check <- if ("z" %in% route) check_used_z else check_unused_z
    check(sampled, route, mapping, call)
  }
  check_effect_scale(effects, sampled[["neg_log10_p"]], route, mapping, call)
  is_unsigned <- route[["beta"]] == "p"
  if (is_generic(format) && !is_tidy(header) && !is_unsigned) {
    warn_ambiguous_signs(effects$beta, header, mapping)
  }
  sites <- get_variant_sites(values, mapping, call)
  ids <- values[names(values) == "variant"]
  columns <- c(
    list(variant = name_variants(ids, sites, row_count)), sites, effects,
    list(
      unsigned = if (is_unsigned) rep(TRUE, row_count),
      eaf = get_effect_frequency(values, sources, sites), maf = values[["maf"]]
    ),
    select_columns(values, sample_roles),
    list(
      neg_log10_p = recompute_p_values(values, effects, sources, call),
      rsid = values[["rsid"]], trait = name_traits(values[["trait"]], tests)
    )
  )
  list(
    columns = Filter(Negate(is.null), columns), route = route,
    other_tests = tests$other,
    notes = c(mapping$notes, attr(values, "notes"), tests$note, format$note)
  )
}

#' @param values Both `p` and `neg_log10_p` arrive as logarithms.
#' @return `NULL`, or -log10 p.
#' @noRd
get_neg_log10_p <- function(values, sources, call) {
  if (!is.null(values[["p"]])) {
    check_p_range(values[["p"]], 0, Inf, sources[["p"]], call)
  }
  logs <- values[["neg_log10_p"]]
  if (is.null(logs)) {
    return(values[["p"]])
  }
  if (is_within_cpp(logs, 0, Inf)) {
    return(logs)
  }
  # METAL writes log10 p, and others -log10 p under much the same name.
  if (is_within_cpp(logs, -Inf, 0)) {
    return(abs(logs))
  }
  check_p_range(logs, -1e-6, Inf, sources[["neg_log10_p"]], call)
  pmax(logs, 0)
}

#' @param x,low,high,column,call As in `check_range()`.
#' @noRd
check_p_range <- function(x, low, high, column, call) {
  check_range(
    x, low, high, column, "has p-values outside 0 to 1",
    "Write NA where p is unknown. If the column holds -log10 p, name it as
     {.field neg_log10_p} in {.code as_sumstats(columns = )}.", call
  )
}

#' @param effects A list of `beta` and `se`.
#' @return `NULL`, or -log10 p, recomputed where p underflowed or is a bound.
#' @noRd
recompute_p_values <- function(values, effects, sources, call) {
  neg_log10_p <- values[["neg_log10_p"]]
  if (is.null(neg_log10_p)) {
    return(NULL)
  }
  rows <- find_underflowed_p_values_cpp(
    neg_log10_p, effects$beta, effects$se, FALSE
  )
  if (anyNA(effects$beta[rows] + effects$se[rows])) {
    check_zero_p(neg_log10_p, is.na(effects$beta + effects$se), sources, call)
  }
  replace_p_values(neg_log10_p, rows, effects)
}

#' @param neg_log10_p A numeric vector.
#' @param rows The rows to replace. Those without usable effects become `NA`.
#' @param effects A list of `beta` and `se`.
#' @noRd
replace_p_values <- function(neg_log10_p, rows, effects) {
  if (length(rows) == 0L) {
    return(neg_log10_p)
  }
  z <- effects$beta[rows] / effects$se[rows]
  replace(neg_log10_p, rows, convert_z_to_log_p(replace(z, !is.finite(z), NA)))
}

#' Assemble the result of `as_sumstats()` or `read_sumstats()`, and describe it
#'
#' @param built A result of `build_sumstats()`.
#' @param mapping A result of `fetch_mapped()`.
#' @param others A named list of further columns to keep.
#' @param rows `NULL`, or the only rows to keep.
#' @noRd
finish_sumstats <- function(built, mapping, others, call, rows = NULL) {
  check_range(
    built$columns$se, 0, Inf, mapping$sources["se"],
    "has negative standard errors",
    "Write NA where se is unknown, or name another column in {.arg columns}.",
    call
  )
  check_no_total(built$columns$variant, call)
  others <- others[!names(others) %in% c("", names(built$columns))] |>
    drop_ref_codes()
  if ("fit_status" %in% mapping$specified) {
    # Later calls would detect these columns, and mask their rows again.
    keys <- normalise_column_name(names(others))
    others <- others[!keys %in% sumstats_roles$fit_status$names]
  }
  columns <- c(built$columns, others)
  if (length(built$other_tests) > 0L) {
    rows <- rows %||% seq_along(columns$variant)
    rows <- rows[!rows %in% built$other_tests]
  }
  if (!is.null(rows)) columns <- select_rows(columns, rows)
  result <- new_sumstats(columns)
  inform_mapping(result, built, mapping)
  result
}
