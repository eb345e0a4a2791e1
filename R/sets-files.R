# The set file formats with one kind of line. `fits` tests each of the `lines`
# from `read_words()`, and `read` returns their members. Ties go to the earlier
# format.
set_formats <- list(
  rvtests = list(
    # rvtests ignores further columns.
    fits = function(lines) {
      is_range_like(get_nth_words(lines, 2L)) &
        !grepl(":", get_nth_words(lines, 3L), fixed = TRUE)
    },
    read = function(lines, call) parse_pair_members(lines)
  ),
  epacts = list(
    fits = function(lines) {
      pattern <- "^(rs[0-9]+$|[^:_]+[:_][0-9]+[:_].+[/:_])"
      is_variant <- function(n) grepl(pattern, get_nth_words(lines, n))
      is_variant(2L) & is_variant(lines$width)
    },
    read = function(lines, call) parse_epacts_members(lines, call)
  ),
  skat = list(
    fits = function(lines) lines$width == 2L,
    read = function(lines, call) parse_pair_members(lines)
  ),
  gmmat = list(
    fits = function(lines) {
      lines$width == 6L & is_position(get_nth_words(lines, 3L)) &
        is_number_text(get_nth_words(lines, 6L)) &
        is_number_text(get_nth_words(lines, 4L)) ==
          is_number_text(get_nth_words(lines, 5L))
    },
    read = function(lines, call) {
      words <- lapply(1:6, get_nth_words, lines = lines)
      new_members(
        words[[1L]], do.call(format_site_names, words[2:5]),
        weight = check_weights(words[[6L]], call)
      )
    }
  ),
  regenie = list(
    # REGENIE separates the variants by commas, spaces or tabs.
    fits = function(lines) {
      first <- get_nth_words(lines, 4L)
      is_site <- grepl("^[ACGTN*-]+$", toupper(first)) | is_number_text(first)
      is_position(get_nth_words(lines, 3L)) &
        (lines$width == 4L | (lines$width > 4L & !is_site))
    },
    read = function(lines, call) {
      lines <- resplit_lines(lines, ",")
      sizes <- pmax(lines$width - 3L, 0L)
      new_members(
        rep(get_nth_words(lines, 1L), sizes),
        lines$word[sequence(sizes, lines$first + 3L)]
      )
    }
  )
)

is_position <- function(words) grepl("^[0-9][0-9.e+]*$", words)

is_number_text <- function(words) {
  words %in% c("NA", ".") | !is.na(suppressWarnings(as.double(words)))
}

#' @param file A string: the path of a set file.
#' @return A tibble from `new_members()`.
#' @noRd
read_set_file <- function(file, call) {
  lines <- read_words(file, call)
  if (length(lines$width) == 0L) {
    return(new_members(character(), character()))
  }
  header <- tolower(get_line_words(lines, 1L))
  has_sites <- vapply(site_column_names, \(names) any(header %in% names), TRUE)
  if (any(header %in% set_column_names) &&
        (any(header %in% variant_column_names) || all(has_sites))) {
    return(convert_set_table(split_columns(lines, file, call), call))
  }
  if (any(lines$width > 2L & tolower(get_nth_words(lines, 2L)) == "var")) {
    return(parse_saige_members(lines, file, call))
  }
  # A sample of the lines selects the format, which all lines must then match.
  sampled_lines <- keep_lines(lines, unique(round(
    seq(1, length(lines$width), length.out = min(length(lines$width), 1000L))
  )))
  match_counts <- vapply(
    set_formats, function(format) sum(format$fits(sampled_lines)), 0L
  )
  format <- set_formats[[which.max(match_counts)]]
  fits <- format$fits(lines)
  check_range_lines(lines, file, call)
  if (!all(fits) && all(lines$width == 2L)) {
    return(parse_pair_members(lines))
  }
  check_set_lines(
    fits, lines, file,
    "`set variant` (SKAT), `gene chr pos v1,v2` (REGENIE), `gene var v1 v2`
     (SAIGE), `gene 1:100_A/G 1:200_C/T` (EPACTS), `gene chr pos ref alt weight`
     (GMMAT) or `gene 1:100-200,1:300-400` (rvtests)", call
  )
  format$read(lines, call)
}

#' Reject a lone position in a file of ranges
#'
#' rvtests reads `1:100` as `1:100-`, and other programs as one site.
#'
#' @param lines A list from `read_words()`.
#' @param file A string: its path.
#' @noRd
check_range_lines <- function(lines, file, call) {
  entries <- get_nth_words(lines, 2L)
  if (any(grepl(":[0-9]+-([0-9]*)(,|$)", entries, perl = TRUE))) {
    check_set_lines(
      !grepl("(^|,)[^:,]+:[0-9]+(,[^:,]+:|$)", entries, perl = TRUE), lines,
      file,
      "a set and whole ranges: `1:100-100` for one position, or `1:100-` for
       the rest of the chromosome", call
    )
  }
}

#' @param lines A list from `read_words()`.
#' @noRd
parse_pair_members <- function(lines) {
  new_members(get_nth_words(lines, 1L), get_nth_words(lines, 2L))
}

#' @param lines A list from `read_words()`.
#' @noRd
parse_epacts_members <- function(lines, call) {
  words <- lines$word[sequence(lines$width - 1L, lines$first + 1L)]
  # SAIGE appends a weight after a semicolon, and EPACTS an annotation.
  weights <- if (any(grepl(";[0-9.eE+-]+$", words))) {
    check_weights(sub(".*;", "", words), call)
  }
  new_members(
    rep(get_nth_words(lines, 1L), lines$width - 1L),
    sub("(/[^_;]+)[_;].*", "\\1", words),
    weight = weights %||% NA_real_
  )
}

#' @param lines A list from `read_words()`.
#' @param file A string: its path.
#' @noRd
parse_saige_members <- function(lines, file, call) {
  kind <- tolower(get_nth_words(lines, 2L))
  set <- get_nth_words(lines, 1L)
  is_var <- kind %in% "var"
  var_width <- lines$width[is_var][match(set, set[is_var])]
  check_set_lines(
    kind %in% c("var", "anno", "weight") & !duplicated(paste(set, kind)) &
      !is.na(var_width) & lines$width == var_width,
    lines, file,
    "`gene var v1 v2`, `gene anno a1 a2` or `gene weight w1 w2`: one of each
     for a gene, all equally long", call
  )
  sets <- set[is_var]
  sizes <- lines$width[is_var] - 2L
  get_values <- function(requested_kind) {
    first <- lines$first[kind == requested_kind][match(
      sets, set[kind == requested_kind]
    )]
    lines$word[rep(first, sizes) + sequence(sizes) + 1L]
  }
  new_members(
    rep(sets, sizes), get_values("var"), get_values("anno"),
    # Either every set has weights or none has.
    if ("weight" %in% kind) check_weights(
      get_values("weight"), call
    ) else NA_real_
  )
}

#' @param file A string: the path of a REGENIE annotation file.
#' @return A list of `variant`, `set` and `category`.
#' @noRd
read_annotations <- function(file, call) {
  lines <- read_words(file, call)
  check_set_lines(
    lines$width %in% 3:4 |
      (lines$width > 4L & is_number_text(get_nth_words(lines, lines$width))),
    lines, file, "`variant gene category`, optionally followed by weights", call
  )
  # A fourth field is a weight after the category, or follows a domain.
  fourth <- get_nth_words(lines, 4L)
  has_domain <- !is.na(fourth) & !is_number_text(fourth)
  list(
    variant = get_nth_words(lines, 1L), set = get_nth_words(lines, 2L),
    category = replace(get_nth_words(lines, 3L), has_domain, fourth[has_domain])
  )
}

#' @param file A string: the path of a REGENIE mask file.
#' @return A named list of character vectors.
#' @noRd
read_masks <- function(file, call) {
  lines <- read_words(file, call)
  has_list_as_name <- lines$width > 1L &
    grepl(",.", get_nth_words(lines, 1L))
  # REGENIE separates the categories by commas, spaces or tabs.
  lines <- resplit_lines(lines, ",")
  check_set_lines(
    lines$width > 1L & !has_list_as_name, lines, file,
    "`name category1,category2`", call
  )
  get_categories <- function(i) get_line_words(lines, i)[-1L]
  masks <- lapply(seq_along(lines$width), get_categories)
  stats::setNames(masks, get_nth_words(lines, 1L))
}
