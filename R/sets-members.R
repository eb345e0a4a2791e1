#' The members of sets: a row for each variant in each set
#'
#' @param set A factor, whose levels are all the sets, or a character vector.
#' @param variant,category Character vectors; `category` is `NA` if unknown.
#' @param weight A numeric vector, `NA` for the default.
#' @param position An integer vector: where the variant is in the genotypes.
#' @noRd
new_members <- function(set, variant, category = NA_character_,
                        weight = NA_real_, position = NA_integer_) {
  n <- length(variant)
  new_table(list(
    set = if (is.factor(set)) set else factor(set, unique(set)),
    variant = variant, category = rep_len(category, n),
    weight = rep_len(weight, n), position = rep_len(position, n)
  ))
}

#' Find the variants of each set among the genotypes
#'
#' @param x,sets,annotations,masks,variants,missing As for `collapse_rare()`.
#' @return A list. `source` holds the variants that the sets name, in the order
#'   of `x`. `members` is from `new_members()`, with indices in `source`; a
#'   variant has a row for each category that it has in a set. `masks` is `NULL`
#'   or a named list of categories.
#' @noRd
resolve_sets <- function(x, sets, annotations, masks, variants, missing, call) {
  if (is.null(sets)) {
    check_that(
      is.null(annotations) && is.null(masks), sets,
      "given along with `annotations` or `masks`", "sets", call
    )
    source <- as_genotype_source(x, variants, missing, call)
    names <- source$variants$variant
    members <- new_members(
      factor(rep_len("all", length(names))), names,
      position = seq_along(names)
    )
  } else {
    members <- as_set_members(sets, annotations, masks, call)
    if (is.character(sets)) check_set_column_order(members, x, sets, call)
    masks <- if (!is.null(masks)) check_masks(masks, members$category, call)
    members <- locate_members(members, x, variants, !is.null(masks), call)
    positions <- sort(unique(members$position))
    source <- as_genotype_source(x, positions, missing, call)
    members$position <- match(members$position, positions)
  }
  if (any(source$is_score)) {
    abort_input(
      c(
        "These columns are already collapsed:
         {format_truncated_list(source$variants$variant[source$is_score])}.",
        i = "Set {.arg variants} to the genotypes alone."
      ),
      call = call
    )
  }
  list(source = source, members = members, masks = masks)
}

#' @param sets,annotations,masks As for `collapse_rare()`.
#' @return A tibble from `new_members()`.
#' @noRd
as_set_members <- function(sets, annotations, masks, call) {
  members <- if (is.data.frame(sets)) {
    convert_set_table(sets, call)
  } else if (is.list(sets)) {
    listed <- check_named_list(sets, "sets", call)
    new_members(
      factor(rep(names(listed), lengths(listed)), unique(names(listed))),
      as.character(unlist(listed, use.names = FALSE))
    )
  } else {
    check_that(
      rlang::is_string(sets), sets, paste(
        "a set file, a data frame or a named list (the columns of one set go",
        "in `variants`)"
      ), "sets", call
    )
    read_set_file(check_file(sets, call = call), call)
  }
  if (nrow(members) == 0L) {
    abort_input("{.arg sets} lists no variants.", call = call)
  }
  if (!is.null(annotations)) {
    check_that(
      !is.null(masks), masks, "given along with `annotations`", "masks", call
    )
    file <- check_file(annotations, call = call)
    members <- annotate_members(members, read_annotations(file, call), call)
  }
  members
}

# Accepted column names of a table of sets.
set_column_names <- c("set", "setid", "set_id", "gene", "gene_id", "group")
variant_column_names <- c("variant", "variant_id", "snp", "snpid", "snp_id",
                          "rsid", "id", "marker", "variants", "snps")
site_column_names <- list(
  chr = c("chr", "chrom", "#chrom", "chromosome"),
  pos = c("pos", "bp", "position"),
  effect_allele = c("effect_allele", "alt", "alt1", "a1"),
  other_allele = c("other_allele", "ref", "a2")
)

#' @param names A character vector in lower case, in order of preference.
#' @param table A data frame or named list.
#' @return Its column with the first of those names, in any case, or `NULL`.
#' @noRd
find_first_column <- function(names, table) {
  found <- match(names, tolower(names(table)))
  if (!all(is.na(found))) table[[found[!is.na(found)][[1L]]]]
}

#' @param sets A data frame, or a named list of columns.
#' @noRd
convert_set_table <- function(sets, call) {
  find_column <- function(names) find_first_column(names, sets)
  set <- find_column(set_column_names)
  variant <- find_column(variant_column_names)
  site <- lapply(site_column_names, find_column)
  if (is.null(variant) && all(lengths(site) > 0L)) {
    variant <- format_site_names(
      site$chr, site$pos, site$other_allele, site$effect_allele
    )
  }
  if (identical(names(sets), c("V1", "V2"))) {
    set <- sets$V1
    variant <- sets$V2
  }
  if (is.null(set) || is.null(variant)) {
    abort_input(
      c(
        "{.arg sets} needs the columns {.field set} and {.field variant}.",
        x = "Found {format_truncated_list(names(sets), 10L)}."
      ),
      call = call
    )
  }
  set <- format_ids(set, call)
  variant <- format_ids(variant, call)
  check_rows(
    set %in% c(NA, "") | variant %in% c(NA, ""),
    "{.arg sets} lacks a set or a variant", "Fill in or remove those rows.",
    call
  )
  weight <- find_column("weight")
  new_members(
    set, variant,
    as.character(find_column(c("category", "annotation")) %||% NA),
    if (is.null(weight)) NA_real_ else check_weights(weight, call)
  )
}

#' @param chr,pos,ref,alt Vectors of text or numbers.
#' @return A character vector such as `1:100:A:G`.
#' @noRd
format_site_names <- function(chr, pos, ref, alt) {
  # write.table() writes the position 100000 as 1e+05.
  pos <- suppressWarnings(as.double(as.character(pos)))
  sprintf("%s:%.0f:%s:%s", chr, pos, ref, alt)
}

#' @param weight A vector of numbers, or of numbers written as text.
#' @return A numeric vector.
#' @noRd
check_weights <- function(weight, call) {
  number <- if (is.numeric(weight)) weight else as.character(weight)
  number <- suppressWarnings(as.double(number))
  is_invalid <- !is.finite(number) | number < 0
  check_that(
    !any(is_invalid), weight[is_invalid], "finite numbers, 0 or more",
    "sets$weight", call
  )
  number
}

#' @param x A value that must be a named list of character vectors or factors.
#' @return A named list of character vectors.
#' @noRd
check_named_list <- function(x, arg, call) {
  is_text <- function(x) is.character(x) || is.factor(x)
  check_that(
    rlang::is_named(x) && all(vapply(x, is_text, TRUE)), x,
    "a list of character vectors, each with a name", arg, call
  )
  lapply(x, as.character)
}

#' @param members A tibble from `new_members()`.
#' @param annotations A list from `read_annotations()`.
#' @return `members` with a category each, repeated if it has several.
#' @noRd
annotate_members <- function(members, annotations, call) {
  variants <- unique(members$variant)
  encode_pair <- function(set, variant) {
    set_index <- as.double(match(set, levels(members$set)))
    set_index * length(variants) + match(variant, variants)
  }
  pairs <- match_all(
    encode_pair(members$set, members$variant),
    encode_pair(annotations$set, annotations$variant)
  )
  if (all(is.na(pairs$table))) {
    abort_input(
      c(
        "{.arg annotations} has none of the variants and genes in {.arg sets}.",
        i = "Its lines must be {.code variant gene category}, with the same
             names as the sets."
      ),
      call = call
    )
  }
  members <- slice_rows(members, pairs$x)
  members$category <- annotations$category[pairs$table]
  members$category[is.na(pairs$table)] <- "NULL"
  members
}

#' @param masks A path, or a named list of categories.
#' @param categories A character vector: each member's category.
#' @return A named list of categories.
#' @noRd
check_masks <- function(masks, categories, call) {
  if (!is.list(masks)) {
    masks <- read_masks(check_file(masks, call = call), call)
  }
  masks <- check_named_list(masks, "masks", call)
  categories <- unique(categories[!is.na(categories)])
  unknown <- setdiff(unlist(masks), categories)
  if (!any(categories %in% unlist(masks))) {
    abort_input(
      c(
        "No variant is in a category of {.arg masks}:
         {format_truncated_list(unknown)}.",
        i = if (length(categories) > 0L) {
          "Choose from {format_truncated_list(categories, 20L)}."
        } else {
          "Give {.arg annotations}, or sets with a {.field category} column."
        }
      ),
      call = call
    )
  }
  if (length(unknown) > 0L) {
    cli::cli_inform(
      "Categories in {.arg masks} that no variant has:
       {format_truncated_list(unknown)}."
    )
  }
  check_that(
    !anyDuplicated(names(masks)), names(masks), "named without repeats",
    "masks", call
  )
  masks
}

#' @param members A tibble from `locate_members()`.
#' @param masks A named list of categories.
#' @return The members of one set for each set and mask, empty ones included.
#' @noRd
apply_masks <- function(members, masks, call) {
  names <- paste(
    rep(levels(members$set), each = length(masks)), names(masks),
    sep = "."
  )
  check_that(
    !anyDuplicated(names), names(masks), "named without repeats", "masks", call
  )
  rows <- lapply(masks, function(mask) which(members$category %in% mask))
  members <- slice_rows(members, unlist(rows, use.names = FALSE))
  members$set <- structure(
    (as.integer(members$set) - 1L) * length(masks) +
      rep(seq_along(masks), lengths(rows)),
    levels = names, class = "factor"
  )
  drop_repeated_members(members, by_category = FALSE, call)
}
