# The columns that describe a variant's samples: frequencies, sample sizes and
# heterogeneity between studies. Arguments are as in sumstats-build.R.

sample_roles <- c(
  "n", "n_cases", "n_controls", "n_effective", "case_fraction", "n_studies",
  "direction", "i2", "p_het"
)

#' Convert frequencies, sizes and heterogeneity to their standard scales
#'
#' @param header A character vector of column names.
#' @return `values`, with any notes from `add_note()`.
#' @noRd
standardise_sample_values <- function(values, sources, header) {
  values <- convert_sample_scales(values, sources) |>
    derive_allele_frequency() |>
    drop_invalid_values(sources, header)
  if (!any(c("n", "n_cases", "n_controls") %in% names(values))) {
    counts <- parse_header_counts(header)
    values[names(counts)] <- lapply(counts, rep, length(values[[1L]]))
  }
  if (is.null(values[["n"]])) {
    values[["n"]] <- if (all(c("n_cases", "n_controls") %in% names(values))) {
      values[["n_cases"]] + values[["n_controls"]]
    } else if (!is.null(values[["allele_total"]])) {
      values[["allele_total"]] / 2
    }
  }
  values
}

#' Rescale the columns whose names say that they are halved or logarithms
#'
#' @noRd
convert_sample_scales <- function(values, sources) {
  has_name <- function(role, pattern) {
    role %in% names(values) &&
      grepl(pattern, normalise_column_name(sources[role]))
  }
  if (has_name("n_effective", "half|div2")) {
    values$n_effective <- 2 * values$n_effective
    values <- add_note(values, "Doubled %s.", sources[["n_effective"]])
  }
  if (has_name("p_het", "log")) values$p_het <- 10^-abs(values$p_het)
  values
}

#' Derive `eaf` from an allele count, over the allele total or else 2 n
#'
#' @noRd
derive_allele_frequency <- function(values) {
  counts <- c("allele_count", "allele_total")
  if (all(counts %in% names(values))) {
    excess <- values[["allele_count"]] - values[["allele_total"]]
    if (is_within_cpp(excess, 0, Inf) && !is_within_cpp(excess, 0, 0)) {
      values[counts] <- values[rev(counts)]
      values <- add_note(
        values, "Swapped the allele counts and totals, as no count was smaller."
      )
    }
  }
  if (is.null(values[["eaf"]]) && !is.null(values[["allele_count"]])) {
    total <- values[["allele_total"]] %||% (2 * values[["n"]])
    if (length(total) > 0L) values$eaf <- values[["allele_count"]] / total
  }
  values
}

#' @param header A character vector, with names such as PGC's `FRQ_A_9000`.
#' @return `NULL`, or the numbers `n_cases` and `n_controls`.
#' @noRd
parse_header_counts <- function(header) {
  names <- grep("^FRQ_[AU]_[0-9]+$", header, ignore.case = TRUE, value = TRUE)
  if (length(names) == 2L) {
    counts <- as.numeric(substring(sort(toupper(names)), 7L))
    c(n_cases = counts[[1L]], n_controls = counts[[2L]])
  }
}

#' Drop invalid frequencies and sample sizes, unless effects derive from them
#'
#' @param header A character vector of column names.
#' @noRd
drop_invalid_values <- function(values, sources, header) {
  roles <- intersect(names(max_values), names(values))
  for (role in setdiff(roles, get_route_roles(names(sources)))) {
    x <- values[[role]]
    counts_studies <- role == "n" && is_study_count(x, header)
    if (!counts_studies && is_within_cpp(x, 0, max_values[[role]])) next
    column <- c(sources, eaf = unname(sources["allele_count"]))[role]
    if (counts_studies) {
      values$n_studies <- values[["n_studies"]] %||% x
      values$n <- NULL
      values <- add_note(values, "Took column %s to count studies.", column)
    } else if (!is_within_cpp(x, -Inf, max_values[[role]])) {
      values[[role]] <- NULL
      values <- add_note(
        values, "Ignored column %s, which gives values of %s above %g.",
        column, role, max_values[[role]]
      )
    } else {
      values[[role]] <- replace(x, x < 0, NA)
      values <- add_note(
        values, "Took the negative values in column %s as missing.", column
      )
    }
  }
  values
}

max_values <- c(
  eaf = 1, maf = 1, n = Inf, n_cases = Inf, n_controls = Inf, n_effective = Inf,
  case_fraction = 1, i2 = 100, p_het = 1
)

#' @param n A numeric vector: the column that was mapped to the sample size.
#' @param header A character vector of column names.
#' @noRd
is_study_count <- function(n, header) {
  !isTRUE(n[1L] > 50) && is_within_cpp(n, 1, 50) &&
    any(normalise_column_name(header) %in% sumstats_roles$i2$names)
}

#' Orient a frequency whose column name says which allele it belongs to
#'
#' @param sites A result of `get_variant_sites()`.
#' @return `NULL`, or the frequency of the effect allele.
#' @noRd
get_effect_frequency <- function(values, sources, sites) {
  eaf <- values[["eaf"]]
  if (is.null(eaf) || !all(c("eaf", "effect_allele") %in% names(sources))) {
    return(eaf)
  }
  owner <- find_frequency_allele(unname(sources[c("eaf", "other_allele")]))
  if (owner == "other") {
    return(1 - eaf)
  }
  if (owner == "alt") {
    rows <- which(if ("ref" %in% names(values)) {
      sites$effect_allele == normalise_alleles(values[["ref"]])
    } else {
      sites$effect_allele != normalise_alleles(values[["alt"]])
    })
    eaf[rows] <- 1 - eaf[rows]
  }
  eaf
}

#' @param names Two strings: the columns of the frequency and the other allele.
#' @return `"effect"`, `"other"` or `"alt"`: the allele of the frequency.
#' @noRd
find_frequency_allele <- memoise_last(function(names) {
  keys <- normalise_column_name(names)
  numbers <- gsub("[a-z]", "", keys)
  if (numbers[[1L]] %in% 0:2 && identical(numbers[[1L]], numbers[[2L]])) {
    "other"
  } else if (grepl("alt|^aaf$", keys[[1L]])) {
    "alt"
  } else {
    "effect"
  }
})
