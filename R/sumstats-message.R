# The message that says how summary statistics were read.

#' Attach a sentence for the message to a list of columns
#'
#' @param values A list, which is returned with a longer attribute `notes`.
#' @param ... A format string and its values, as for [sprintf()].
#' @noRd
add_note <- function(values, ...) {
  attr(values, "notes") <- c(attr(values, "notes"), sprintf(...))
  values
}

format_row_count <- function(n) format_count_noun(n, "row")

#' @param result A tibble of standardised summary statistics.
#' @param built,mapping As in `finish_sumstats()`.
#' @noRd
inform_mapping <- function(result, built, mapping) {
  route <- built$route
  derived <- derivation_notes[paste(names(route), route)]
  derived <- derived[!is.na(derived)]
  unused <- find_unused_columns(mapping, "effect_allele" %in% names(result))
  traits <- names(result)[normalise_column_name(names(result)) %in% trait_keys]
  lines <- c(
    paste0(
      "Read ", format_row_count(nrow(result)), " as ", mapping$format$name,
      ": ",
      format_sources(mapping$sources, names(built$columns)), "."
    ),
    if (length(derived) > 0L) paste0("Derived ", toString(derived), "."),
    built$notes,
    if (length(unused) > 0L) {
      paste0(
        "Did not use ", format_truncated_list(unused, 40L),
        ". To use a column, name it in `columns`."
      )
    },
    if (length(traits) > 0L) paste("Kept", toString(traits), "for `by`.")
  )
  # Without cli, whose formatting takes longer than reading a locus does.
  rlang::inform(
    paste(strwrap(escape_text(lines), exdent = 2L), collapse = "\n"),
    class = "locusbayes_message"
  )
}

#' @param sources Column names, named by role.
#' @param outputs A character vector: the names of the standard columns built.
#' @return A string such as `"variant=SNP, beta, se=StdErr"`.
#' @noRd
format_sources <- function(sources, outputs) {
  sources <- sources[!duplicated(names(sources))]
  roles <- sub("_by_group", "", names(sources), fixed = TRUE)
  if (!"effect_allele" %in% roles) {
    roles[roles == "other_allele"] <- ""
    roles[roles == "alt"] <- "effect_allele"
    roles[roles == "ref"] <- "other_allele"
  }
  is_used <- roles %in% c(
    setdiff(outputs, c("beta", "se")), "p", "site", "alleles", "ref", "alt",
    "allele_count", "allele_total", get_route_roles(names(sources))
  )
  labels <- ifelse(roles == sources, sources, paste0(roles, "=", sources))
  toString(labels[is_used])
}

#' Find the columns of alleles, frequencies or sample sizes that have no role
#'
#' @param mapping A result of `fetch_mapped()`.
#' @param has_alleles A flag: whether an effect allele was found. If not, allele
#'   columns are also recognised by their values.
#' @return A character vector of column names.
#' @noRd
find_unused_columns <- function(mapping, has_alleles) {
  sources <- mapping$sources
  if (!has_alleles) sources <- sources[!names(sources) %in% allele_roles]
  names <- setdiff(mapping$header, c(sources, mapping$empty, ""))
  is_relevant <- is_reported_name(names)
  if (!has_alleles) {
    is_relevant <- is_relevant | vapply(names, function(name) {
      x <- mapping$peek(name)
      (is.character(x) || is.factor(x)) && length(x) > 0L &&
        mean(grepl("^[ACGTacgt]+$", x, useBytes = TRUE)) > 0.5
    }, NA)
  }
  names[is_relevant]
}

#' @param names A character vector of column names.
#' @return Whether each denotes alleles, frequencies, allele counts or sizes.
#' @noRd
is_reported_name <- memoise_last(function(names) {
  pattern <- paste0(
    "(?i)allele|freq|frq|af$|sample|case|control|ctrl|count|_ct$|",
    "^[fc]_?[au]$|^fc(as|on)$|^n(eff|tot|miss|obs|ca|co|ind)|(?<![a-z])",
    "(a[0-2xcnf]|n?ea|oa|ref|alt|minor|major|[aemr]af|mac|ns?|neff)(?![a-z])"
  )
  grepl(pattern, names, perl = TRUE, useBytes = TRUE)
})

derivation_notes <- c(
  `beta odds_ratio` = "beta as the log of the ratio",
  `beta score` = "beta from the score",
  `beta z` = "beta from z",
  `beta p` = "beta from p (so its sign is unknown)",
  `se score` = "se from the score's variance",
  `se variance` = "se from the variance",
  `se interval` = "se from the 95% interval",
  `se z` = "se from z",
  `se p` = "se from p",
  `se frequency` = "se from the frequency and sample size",
  `se size` = "se from the sample size alone (per SD of genotype)"
)
