#' Find the members of sets among the genotypes
#'
#' @param members A tibble from `new_members()`.
#' @param x,variants As for `collapse_rare()`.
#' @param by_category A flag: whether to keep a row for each category.
#' @return `members`, each once in its set, with its `position` among the
#'   columns of `x`, or `NA` if it is absent or not among `variants`.
#' @noRd
locate_members <- function(members, x, variants, by_category, call) {
  handle <- if (inherits(x, "locusbayes_genotypes")) x
  # Only the columns that the sets name need be genotypes.
  names <- get_genotype_names(x, call)
  entries <- split_variant_lists(members$variant, names, handle)
  if (length(entries$text) > nrow(members)) {
    members <- slice_rows(members, entries$index)
    members$variant <- entries$text
  }
  listed <- unique(members$variant)
  hits <- find_variants(listed, names, handle, call)
  pairs <- match_all(match(members$variant, listed), hits$x)
  members <- slice_rows(members, pairs$x)
  members$position <- hits$table[pairs$table]
  report_unmatched(listed[hits$x[is.na(hits$table)]], listed, names, call)

  members <- drop_repeated_members(members, by_category, call)
  if (!is.null(variants)) {
    allowed <- members$position %in% select_variants(
      names, variants, call, handle
    )
    check_that(
      any(allowed), variants, "variants that are in the sets", "variants", call
    )
    members <- slice_rows(members, which(allowed | is.na(members$position)))
  }
  members
}

#' Reject a set file whose lines are `variant set`
#'
#' Such sets would otherwise be found if they are named after a variant or a
#' range.
#'
#' @param members A tibble from `read_set_file()`.
#' @param x,sets As for `collapse_rare()`.
#' @noRd
check_set_column_order <- function(members, x, sets, call) {
  set_names <- levels(members$set)
  if (length(set_names) <= length(unique(members$variant))) {
    return(invisible())
  }
  set_names <- utils::head(set_names, 1000L)
  candidates <- set_names[!is_range_like(set_names)]
  handle <- if (inherits(x, "locusbayes_genotypes")) x
  hits <- find_variants(candidates, get_genotype_names(x, call), handle, call)
  found <- candidates[unique(hits$x[!is.na(hits$table)])]
  is_single <- tabulate(members$set)[match(found, set_names)] <= 2L
  if (length(found) > 1L && mean(is_single) > 0.5) {
    abort_input(
      c(
        "The columns of {.file {sets}} seem to be swapped: its sets are named
         after variants ({format_truncated_list(found, 3L)}), and outnumber the
         variants that it lists.",
        i = "Add the header line {.code variant set}. If the first column does
             name the sets, pass a data frame with the columns {.field set} and
             {.field variant}."
      ),
      call = call
    )
  }
}

#' @param unmatched,listed,names Character vectors of variants: those not found,
#'   all in the sets, and all in the genotypes.
#' @noRd
report_unmatched <- function(unmatched, listed, names, call) {
  if (length(unmatched) == length(listed)) {
    abort_input(
      c(
        "No variant in {.arg sets} is among the genotypes.",
        x = "The sets have {format_truncated_list(listed, 3L)}; the genotypes
             have {format_truncated_list(names, 3L)}.",
        i = "Use the same variant names in both. In a file without a header,
             each line starts with the name of the set."
      ),
      call = call
    )
  }
  if (length(unmatched) > 0L) {
    cli::cli_inform(c(
      "Not among the genotypes: {format_count(length(unmatched))} of the
       {format_count(length(listed))} variants in the sets
       ({format_truncated_list(unmatched, 3L)}).",
      i = "The result counts each set's listed variants in {.field n_listed}."
    ))
  }
}

#' @param members A tibble from `new_members()`.
#' @param by_category A flag: whether to keep a row for each category.
#' @noRd
drop_repeated_members <- function(members, by_category, call) {
  key <- vctrs::vec_group_id(new_table(c(
    list(
      set = as.integer(members$set), position = members$position,
      name = replace(members$variant, !is.na(members$position), "")
    ),
    if (by_category) members["category"]
  )))
  first <- match(key, key)
  conflict <- which(members$weight != members$weight[first])
  if (length(conflict) > 0L) {
    abort_input(
      c(
        "{.arg sets} gives a variant two weights in one set:
         {format_truncated_list(unique(members$variant[conflict]))}.",
        i = "Keep one weight for each."
      ),
      call = call
    )
  }
  slice_rows(members, which(first == seq_along(first)))
}
