#' Select the derivation of beta and se
#'
#' @param roles A character vector: the roles that have a column.
#' @return `NULL` if none is possible. Otherwise the source of each, as in
#'   `c(beta = "odds_ratio", se = "interval")`.
#' @noRd
select_route <- memoise_last(function(roles) {
  has_any <- function(...) any(c(...) %in% roles)
  has_all <- function(...) all(c(...) %in% roles)
  select_first <- function(...) names(which(c(...)))[1L]
  has_information <- has_any("score_se", "score_variance")
  effect <- select_first(
    beta = has_any("beta"), odds_ratio = has_any("odds_ratio"),
    score = has_any("score") && has_information
  )
  statistic <- select_first(z = has_any("z"), p = has_any("p", "neg_log10_p"))
  has_size <- has_any("n", "n_effective") || has_all("n_cases", "n_controls")
  route <- if (is.na(effect)) {
    c(beta = statistic, se = select_first(
      se = has_any("se"), frequency = has_size & has_any("eaf", "maf"),
      size = has_size
    ))
  } else {
    c(beta = effect, se = select_first(
      se = has_any("se"), variance = has_any("variance"),
      score = has_information, interval = has_all("ci_lower", "ci_upper"),
      z = statistic == "z", p = statistic == "p"
    ))
  }
  if (!anyNA(route)) route
})

effect_roles <- c("beta", "odds_ratio")
size_roles <- c("n", "n_cases", "n_controls", "n_effective")

#' @param roles As in `select_route()`.
#' @return The subset of `roles` from which beta and se are derived.
#' @noRd
get_route_roles <- memoise_last(function(roles) {
  sizes <- c(size_roles, "case_fraction")
  used <- list(
    p = if ("neg_log10_p" %in% roles) "neg_log10_p" else "p",
    score = c("score", "score_se", "score_variance"),
    interval = c("ci_lower", "ci_upper"), size = sizes,
    frequency = c(sizes, if ("eaf" %in% roles) "eaf" else "maf")
  )
  route <- select_route(roles)
  intersect(roles, c(setdiff(route, "p"), unlist(used[route]), "flip"))
})

#' @param roles As in `select_route()`.
#' @param header A character vector of column names.
#' @param call The environment of the function that the user called.
#' @noRd
check_effect_roles <- function(roles, header, call) {
  if (!is.null(select_route(roles))) {
    return(invisible())
  }
  hint <- if (any(effect_roles %in% roles)) {
    "There is an effect, but no standard error, interval, z or p-value."
  } else if (any(c("z", "p", "neg_log10_p") %in% roles)) {
    "There is a z or p-value, but no effect, standard error or sample size.
     Add the sample size to a data frame of the results, as a column {.field n},
     and pass that to {.fn as_sumstats}."
  } else if (!is.null(find_vcf_fields(header)) || "INFO" %in% header[8L]) {
    "If this is a VCF of genotypes, read it with {.fn read_genotypes}."
  } else if (mean(grepl("^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$", header)) > 0.3) {
    "The first line holds numbers, so the header seems to be missing. Add one."
  }
  abort_input(
    c(
      "Cannot find {.field beta} and {.field se}, or a way to derive them.",
      x = "The columns are {format_truncated_list(header, 30L)}.",
      i = hint,
      i = "Name other columns in {.fn read_sumstats} or {.fn as_sumstats}, as in
           {.code columns = c(beta = \"my_b\", se = \"my_se\")}."
    ),
    call = call
  )
}

#' Derive beta and se
#'
#' @param values A list of numeric vectors named by role, with any p-values in
#'   `neg_log10_p`.
#' @param route A result of `select_route()`.
#' @param sources Column names, named by role.
#' @param call The environment of the function that the user called.
#' @return A list of `beta` and `se`.
#' @noRd
derive_effects <- function(values, route, sources, call) {
  z <- if ("z" %in% route) values[["z"]]
  if ("p" %in% route) {
    check_zero_p(values[["neg_log10_p"]], TRUE, sources, call)
    z <- convert_log_p_to_z(values[["neg_log10_p"]])
  }
  # A score U with variance V gives the effect U / V, with variance 1 / V.
  information <- if ("score" %in% route) {
    pmax(values[["score_variance"]] %||% values[["score_se"]]^2, 0)
  }
  beta <- switch(route[["beta"]],
    score = values[["score"]] / replace(information, information == 0, NA),
    beta = values[["beta"]],
    odds_ratio = compute_log_ratio(values, "odds_ratio", sources, call)
  )
  se <- switch(route[["se"]],
    se = values[["se"]],
    score = 1 / sqrt(information),
    variance = derive_variance_se(values[["variance"]], sources, call),
    interval = derive_interval_se(values, beta, route, sources, call),
    frequency = derive_frequency_se(values, sources, call),
    size = 1 / sqrt(get_effective_size(values, sources, call)),
    abs(beta / z)
  )
  if (route[["se"]] != "se") se[!is.finite(se) | se == 0] <- NA
  list(beta = beta %||% (z * se), se = se)
}

get_p_column <- function(sources) {
  sources[intersect(c("neg_log10_p", "p"), names(sources))][[1L]]
}

#' @param role A string: the element of `values` that holds ratios.
#' @param values,sources,call As in `derive_effects()`.
#' @noRd
compute_log_ratio <- function(values, role, sources, call) {
  check_range(
    values[[role]], 0, Inf, sources[[role]], "has negative ratios",
    "If these are log ratios, name the effect's column as {.field beta} in
     {.arg columns}.", call
  )
  # A ratio that underflowed or overflowed has no usable logarithm.
  logs <- log(values[[role]])
  replace(logs, is.infinite(logs), NA)
}

#' @param variance A numeric vector.
#' @param sources,call As in `derive_effects()`.
#' @noRd
derive_variance_se <- function(variance, sources, call) {
  check_range(
    variance, 0, Inf, sources[["variance"]], "has negative variances",
    "Write NA where the variance is unknown.", call
  )
  sqrt(variance)
}

#' @param beta A numeric vector of effects on the log scale.
#' @param values,route,sources,call As in `derive_effects()`.
#' @noRd
derive_interval_se <- function(values, beta, route, sources, call) {
  lower <- values[["ci_lower"]]
  upper <- values[["ci_upper"]]
  check_rows(
    lower > upper,
    "Column {.field {sources[['ci_lower']]}} is above the interval's upper end",
    "Check the two columns, and swap them in {.arg columns} if need be.", call
  )
  # Beside a log odds ratio, an interval may be on either scale.
  count_covered <- function(x) sum(lower <= x & x <= upper, na.rm = TRUE)
  if (route[["beta"]] == "odds_ratio" ||
        count_covered(exp(beta)) > count_covered(beta)) {
    lower <- compute_log_ratio(values, "ci_lower", sources, call)
    upper <- compute_log_ratio(values, "ci_upper", sources, call)
  }
  (upper - lower) / (2 * stats::qnorm(0.975))
}

#' @param values,sources,call As in `derive_effects()`.
#' @noRd
derive_frequency_se <- function(values, sources, call) {
  role <- intersect(c("eaf", "maf"), names(values))[[1L]]
  frequency <- values[[role]]
  check_range(
    frequency, 0, 1, sources[role], "has frequencies outside 0 to 1",
    "Write 5% as 0.05.", call
  )
  size <- get_effective_size(values, sources, call)
  1 / sqrt(2 * frequency * (1 - frequency) * size)
}

#' @param values,sources,call As in `derive_effects()`.
#' @return n, times s(1 - s) for a binary trait with case fraction s.
#' @noRd
get_effective_size <- function(values, sources, call) {
  for (role in intersect(size_roles, names(sources))) {
    check_range(
      values[[role]], 0, Inf, sources[[role]], "has negative sample sizes",
      "Write NA where the size is unknown.", call
    )
  }
  n <- values[["n"]]
  cases <- values[["n_cases"]]
  controls <- values[["n_controls"]]
  if (is.null(n) || (is.null(cases) && !is.null(values[["n_effective"]]))) {
    return(values[["n_effective"]] / 4)
  }
  fraction <- values[["case_fraction"]] %||% if (!is.null(cases)) {
    cases / (if (is.null(controls)) n else cases + controls)
  } else if (!is.null(controls)) {
    1 - controls / n
  }
  if (is.null(fraction)) {
    return(n)
  }
  role <- intersect(c("case_fraction", "n_cases", "n_controls"), names(sources))
  check_range(
    fraction, 0, 1, sources[role[1L]],
    "gives a fraction of cases outside 0 to 1",
    "Check it against the sample size.", call
  )
  n * fraction * (1 - fraction)
}

#' @param neg_log10_p A numeric vector of two-sided -log10 p-values.
#' @return The absolute z-scores.
#' @noRd
convert_log_p_to_z <- function(neg_log10_p) {
  log_tail <- -neg_log10_p * log(10) - log(2)
  z <- stats::qnorm(log_tail, lower.tail = FALSE, log.p = TRUE)
  # Before R 4.3, qnorm() has five digits in the tail; Newton steps refine it.
  rows <- which(z > 27 & z < 1e8)
  for (step in seq_len(if (length(rows) > 0L) 2L else 0L)) {
    error <- stats::pnorm(-z[rows], log.p = TRUE) - log_tail[rows]
    z[rows] <- z[rows] + error / (z[rows] + 1 / z[rows])
  }
  z
}

#' @param z A numeric vector of z-scores.
#' @noRd
convert_z_to_log_p <- function(z) {
  -(stats::pnorm(-abs(z), log.p = TRUE) + log(2)) / log(10)
}
