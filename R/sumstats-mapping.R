# Chooses the column for each role. Throughout, `header` is a character vector
# of column names, `columns` is the user's choice, `peek` is a function that
# gives the first values of a named column, and `call` is the environment of the
# function that the user called.

#' Reduce column names to the form in which they are looked up
#'
#' @param names A character vector.
#' @return Lower-case letters and digits, without the counts in PGC's names.
#'   GEMMA's `n_miss` counts missing samples and PLINK's `NMISS` non-missing
#'   ones, so their keys differ.
#' @noRd
normalise_column_name <- function(names) {
  keys <- tolower(gsub(
    "(?i)(?<=FRQ_[AU])_[0-9]+$|[^a-z0-9]+", "", names,
    perl = TRUE, useBytes = TRUE
  ))
  replace(keys, keys == "nmiss" & nchar(names, "bytes") > 5L, "nmissing")
}

#' @param empty The columns known to be empty, named by their former role.
#' @return A list of `format`, an element of `sumstats_formats`; `sources`,
#'   column names named by role, of which only `variant` can have several; the
#'   header's `keys`; the roles that the user `specified`; and the flag
#'   `is_partial_match`, if a name was matched only in part.
#' @noRd
map_columns <- function(header, columns, peek, call, empty = character()) {
  mapping <- if (is.null(columns) && length(empty) == 0L) {
    detect_mapping(header, call)
  } else {
    match_whole_names(header, columns, call, empty)
  }
  if (is_tidy(header) && all(is.na(columns))) {
    return(mapping)
  }
  keys <- mapping$keys[!header %in% empty]
  header <- header[!header %in% empty]
  mapping <- match_other_names(mapping, header, keys, columns, peek, call)
  if (!is.null(columns)) {
    mapping$sources <- match_effect_se(mapping$sources, header, keys, columns)
  }
  remap <- mapping$format$remap
  if (!is.null(remap)) {
    mapping$sources <- remap(mapping$sources, names(columns), peek)
  }
  skip_unused_z(mapping)
}

#' Avoid parsing z-scores that neither give the effects nor confirm a match
#'
#' @param mapping A result of `map_columns()`, which is returned.
#' @noRd
skip_unused_z <- function(mapping) {
  roles <- names(mapping$sources)
  route <- select_route(roles)
  if (!is.null(route) && !"z" %in% c(route, mapping$specified) &&
        !mapping$is_partial_match) {
    mapping$sources <- mapping$sources[roles != "z"]
  }
  mapping
}

#' @param empty As in `map_columns()`, of which this is the first step.
#' @noRd
match_whole_names <- function(header, columns, call, empty = character()) {
  keys <- normalise_column_name(header)
  is_chosen <- header %in% columns
  # Only empty effect columns change the detected format.
  empty_effects <- empty[names(empty) %in% c("beta", "effect_allele")]
  format <- detect_format(keys[!header %in% empty_effects], keys[is_chosen])
  if (!is.null(format$rename)) keys <- format$rename(keys)
  is_available <- !is_chosen & !header %in% empty
  found <- match(format$keys, replace(keys, !is_available, ""))
  sources <- stats::setNames(header[found], format$roles)[!is.na(found)]
  if (is_tidy(header)) {
    exact <- header[header %in% generic_roles & is_available]
    sources <- c(
      stats::setNames(exact, exact),
      sources[!sources %in% exact | names(sources) == "variant"]
    )
  }
  is_first <- !duplicated(names(sources))
  sources <- sources[
    is_first | (names(sources) == "variant" & !duplicated(sources))
  ]
  chosen <- columns[!is.na(columns)]
  if ("effect_allele" %in% names(chosen)) {
    key <- keys[match(chosen[["effect_allele"]], header)]
    sources <- swap_detected_allele(sources, key, format)
  }
  displaced <- c(names(columns), unlist(displaced_roles[names(chosen)]))
  sources <- c(chosen, sources[!names(sources) %in% displaced])
  if (all(c("eaf", "n") %in% names(sources))) {
    is_count <- names(sources) %in% c("allele_count", "allele_total")
    sources <- sources[!is_count | sources %in% chosen]
  }
  check_unambiguous(sources, header, keys, columns, call)
  if (isTRUE(sources["rsid"] == sources["variant"])) {
    sources <- sources[names(sources) != "rsid"]
  }
  list(
    format = format, sources = sources, keys = keys, specified = names(columns),
    is_partial_match = FALSE
  )
}

#' If the user selects the other allele's column, swap in the detected effect's
#'
#' @param sources Column names, named by role.
#' @param key A string: the key of the user's `effect_allele`.
#' @param format An element of `sumstats_formats`.
#' @noRd
swap_detected_allele <- function(sources, key, format) {
  if (key %in% format$keys[format$roles == "other_allele"] &&
        !"other_allele" %in% names(sources)) {
    names(sources)[names(sources) == "effect_allele"] <- "other_allele"
  }
  sources
}

detect_mapping <- memoise_last(function(header, call) {
  match_whole_names(header, NULL, call)
})

is_tidy <- function(header) all(c("variant", "beta", "se") %in% header)

# Detected columns that would otherwise be preferred to the user's choice.
displaced_roles <- list(
  odds_ratio = "beta", variance = "se", ci_lower = "se", p = "neg_log10_p",
  maf = "eaf"
)

#' @param keys The keys of a header.
#' @param chosen The keys of the user's columns. Where several formats fit, as
#'   with Pan-UKB's populations, one that owns the chosen effect comes first.
#' @return An element of `sumstats_formats`.
#' @noRd
detect_format <- function(keys, chosen) {
  is_present <- logical(length(signatures$format))
  is_present[signatures$term[signatures$key %in% keys]] <- TRUE
  unmatched <- signatures$format[is_present == signatures$is_negated]
  matching <- sumstats_formats[!seq_along(sumstats_formats) %in% unmatched]
  owned <- vapply(matching, function(format) {
    sum(chosen %in% unlist(format$own[c("beta", "se")]))
  }, 0L)
  matching[[which.max(owned)]]
}

# Every term of every signature, and the keys that would satisfy each.
signatures <- local({
  terms <- lapply(sumstats_formats, `[[`, "signature")
  keys <- strsplit(sub("!", "", unlist(terms), fixed = TRUE), "|", fixed = TRUE)
  list(
    format = rep(seq_along(terms), lengths(terms)),
    is_negated = startsWith(unlist(terms), "!"),
    key = unlist(keys), term = rep(seq_along(keys), lengths(keys))
  )
})
known_keys <- unique(unlist(lapply(sumstats_formats, `[[`, "keys")))
generic_format <- sumstats_formats[[length(sumstats_formats)]]
generic_roles <- unique(generic_format$roles)

is_generic <- function(format) length(format$signature) == 0L

#' Reject columns with the same key, such as `BETA` and `Beta`
#'
#' @param sources,keys As in `map_columns()`.
#' @noRd
check_unambiguous <- function(sources, header, keys, columns, call) {
  if (anyDuplicated(keys) == 0L) {
    return()
  }
  is_resolved <- sources %in% columns | sources == names(sources) |
    names(sources) %in% c("variant", "rsid", "fit_status")
  own_keys <- keys[match(sources, header)]
  is_duplicated <- own_keys %in% keys[duplicated(keys)]
  index <- which(
    (is_duplicated & !is_resolved) | sources %in% header[duplicated(header)]
  )[1L]
  if (!is.na(index)) {
    candidates <- header[keys == own_keys[[index]]]
    abort_ambiguous(names(sources)[[index]], candidates, call)
  }
}

#' @param role A string.
#' @param candidates A character vector: the columns that could fill the role.
#' @noRd
abort_ambiguous <- function(role, candidates, call) {
  example <- paste0("c(", role, " = ", describe_value(candidates[[1L]]), ")")
  listed <- format_truncated_list(candidates, 10L)
  abort_input(
    c(
      if (length(candidates) > 1L) {
        "Several columns could be {.field {role}}: {listed}."
      } else {
        "Cannot determine whether {.field {role}} is in column {listed}."
      },
      i = if (anyDuplicated(candidates) > 0L) "Give them different names.",
      i = "Select one in {.fn read_sumstats} or {.fn as_sumstats}, as in
           {.code columns = {example}}, or give {.code NA} to use none."
    ),
    call = call
  )
}

check_column_choices <- function(columns, call) {
  roles <- names(sumstats_roles)
  check_that(
    is.null(columns) || (
      is.atomic(columns) && rlang::is_named2(columns) &&
        (is.character(columns) || all(is.na(columns))) &&
        all(names(columns) %in% roles) && anyDuplicated(names(columns)) == 0L
    ),
    columns, paste("like c(beta = \"my_b\"), with names from", toString(roles)),
    "columns", call
  )
}

#' Map a header and fetch its columns, skipping those that are empty
#'
#' @param fetch A function of `sources` that gives a list of their values. Text
#'   in a column of numbers is `NA`; see `get_parse_failures()`.
#' @return A result of `map_columns()`, with `values`, a list named like
#'   `sources`; the `header`; its `empty` columns; `peek`; and `notes`,
#'   sentences for the message.
#' @noRd
fetch_mapped <- function(header, columns, fetch, peek, call) {
  chosen <- as.character(columns[!is.na(columns)])
  check_columns(chosen, rlang::set_names(header), "columns", call)
  mapping <- map_columns(header, columns, peek, call)
  check_effect_roles(names(mapping$sources), header, call)
  values <- list()
  empty <- character()
  repeat {
    sources <- mapping$sources
    requested <- paste(role_kinds[names(sources)], sources)
    is_new <- !requested %in% names(values) & !duplicated(requested)
    if (any(is_new)) values[requested[is_new]] <- fetch(sources[is_new])
    mapping$values <- stats::setNames(values[requested], names(sources))
    is_empty <- !sources %in% chosen & names(sources) != "fit_status"
    is_empty[is_empty] <- vapply(mapping$values[is_empty], is_empty_column, NA)
    # A region can be empty in a column that the file is not.
    is_empty[is_empty] <- vapply(which(is_empty), function(i) {
      has_parse_failures(mapping$values[[i]]) ||
        is_empty_column(peek(sources[[i]]))
    }, NA)
    if (!any(is_empty)) break
    empty <- c(empty, sources[is_empty])
    remapped <- map_columns(header, columns, peek, call, empty)
    roles <- names(remapped$sources)
    effects <- select_columns(mapping$values, effect_roles)
    loses_effect <- !any(effect_roles %in% roles) &&
      any(vapply(effects, has_parse_failures, NA))
    if (loses_effect) break
    if (is.null(select_route(roles))) {
      # Without a substitute column, the effects are missing in every row. That
      # is an error if it discards z-scores for lack of a sample size.
      if (has_only_z(remapped$sources, peek)) {
        check_effect_roles(roles, header, call)
      }
      break
    }
    mapping <- remapped
  }
  needed <- c(names(columns), get_route_roles(names(mapping$sources)))
  mapping$values <- check_parse_failures(
    mapping$values, mapping$sources, needed, call
  )
  mapping[c("header", "empty", "peek")] <- list(header, empty, peek)
  failures <- Filter(length, lapply(values, get_parse_failures))
  mapping$notes <- sprintf(
    "Took text such as %s in column %s as missing, in %s.",
    vapply(failures, `[[`, "", "text"),
    sub("^[a-z]+ ", "", names(failures), useBytes = TRUE),
    vapply(failures, function(failure) format_row_count(failure$count), "")
  )
  mapping
}

#' @param sources Column names, named by role.
#' @return A flag: whether z-scores are the only results that have values.
#' @noRd
has_only_z <- function(sources, peek) {
  roles <- intersect(c(effect_roles, "se", "z"), names(sources))
  identical(roles, "z") && !is_empty_column(peek(sources[["z"]]))
}

role_kinds <- vapply(sumstats_roles, `[[`, "", "kind")

#' @param x A numeric column.
#' @return `NULL`, or a list of the `count` of fields that were not numbers,
#'   `where` the first one is, and its `text`.
#' @noRd
get_parse_failures <- function(x) attr(x, "parse_failures", exact = TRUE)

has_parse_failures <- function(x) !is.null(get_parse_failures(x))

#' Stop on parse failures in required columns, and leave the others as `NA`
#'
#' @param values,sources Lists of columns and of their names, named by role.
#' @param needed A character vector of roles.
#' @return `values` without their attribute `parse_failures`.
#' @noRd
check_parse_failures <- function(values, sources, needed, call) {
  for (i in seq_along(values)) {
    failure <- get_parse_failures(values[[i]])
    if (is.null(failure)) next
    column <- sources[[i]]
    if (names(values)[[i]] %in% needed) {
      if (is.null(failure$where)) abort_nested(column, call)
      abort_sumstats(
        "{failure$where} has text that is not a number, such as
         {escape_text(failure$text)}, in column {.field {column}}.",
        "Write numbers, with the same decimal mark throughout, or NA; or name
         another column in {.arg columns}.", call
      )
    }
    attributes(values[[i]]) <- NULL
  }
  values
}

#' @param x A numeric vector, factor or character vector.
#' @noRd
is_empty_column <- function(x) {
  if (is.character(x)) {
    is_blank <- function(x) count_missing_text_cpp(x) == length(x)
    return(is_blank(x[1L]) && is_blank(x))
  }
  is.atomic(x) && is.na(.subset(x, 1L)) && all(is.na(x))
}
