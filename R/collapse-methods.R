#' @export
print.locusbayes_collapsed <- function(x, ...) {
  # cbind() keeps one rule for each of its arguments.
  rule <- x$rule
  weights <- ifelse(rule$own_weights, "the sets' own weights",
                    "dbeta(MAF, 1, 25)")
  value <- c(
    any = "1 for a carrier of any rare allele",
    count = "the number of rare alleles", weighted = "rare alleles weighted by "
  )[rule$method]
  writeLines(c(
    paste(format_count_noun(ncol(x), "collapsed set"), "for",
          format_count_noun(nrow(x), "sample")),
    unique(paste0(
      "Value: ", value, ifelse(rule$method == "weighted", weights, ""),
      " (MAF below ", vapply(rule$maf, format, ""), rule$rarity, ")."
    )),
    "Missing calls count as no rare allele; NA if all of a set's are missing."
  ))
  print_first_rows(x$sets[!vapply(x$sets, is.list, TRUE)])
  invisible(x)
}

#' @param parts A list of results of `collapse_rare()`, optionally with names.
#' @return One such result, with the samples in the order of the first.
#' @noRd
bind_collapsed <- function(parts, call) {
  prefixes <- rlang::names2(parts)
  prefixes[nzchar(prefixes)] <- paste0(prefixes[nzchar(prefixes)], ".")
  parts <- lapply(unname(parts), migrate_genotypes)
  map_parts <- function(extract) lapply(parts, extract)
  sizes <- lengths(map_parts(function(x) x$columns))
  sets <- vctrs::vec_rbind(!!!map_parts(function(x) x$sets))
  sets$set <- make.unique(paste0(rep(prefixes, sizes), sets$set))
  columns <- bind_columns(map_parts(function(x) {
    row <- align_samples(x, parts[[1L]], call)[x$data$row + 1L] - 1L
    list(size = diff(x$data$start), row = row, value = x$data$value)
  }))
  losses <- map_parts(function(x) {
    rows <- align_samples(x, parts[[1L]], call)
    empty <- vector("list", nrow(x$sets))
    list(
      lapply(x$losses$samples %||% empty, function(indices) rows[indices]),
      x$losses$fractions %||% empty
    )
  })
  new_collapsed(
    c(list(start = c(0L, cumsum(columns$size))), columns[-1L]), sets,
    source = parts[[1L]],
    is_score = unlist(map_parts(function(x) x$is_score)),
    unit = unlist(map_parts(function(x) x$unit %||% rep(1, nrow(x$sets)))),
    losses = lapply(c(samples = 1L, fractions = 2L), function(field) {
      do.call(c, lapply(losses, `[[`, field))
    }),
    rule = bind_columns(map_parts(function(x) {
      utils::modifyList(list(rarity = ""), x$rule)
    }))
  )
}

#' @param x,first Results of `collapse_rare()`, as plain lists.
#' @return An integer vector: the row in `first` of each sample of `x`.
#' @noRd
align_samples <- function(x, first, call) {
  rows <- if (identical(x$sample_ids, first$sample_ids)) {
    seq_len(x$sample_count)
  } else {
    match(x$sample_ids, first$sample_ids)
  }
  if (x$sample_count != first$sample_count ||
        !setequal(rows, seq_len(first$sample_count))) {
    abort_input(
      c(
        "Collapsed sets can be bound only if they are of the same samples.",
        i = "To join them by ID, bind {.code as.data.frame(x, people = ids)}
             for each."
      ),
      call = call
    )
  }
  rows
}

# Counts and weighted sums can exceed 2, which is an error in a genotype. This
# class marks them, and is preserved when they become data frame columns.

#' @param x A numeric vector or matrix.
#' @noRd
as_score <- function(x) {
  x <- unclass(x)
  structure(x, class = c("locusbayes_score", class(x)))
}

#' @export
`[.locusbayes_score` <- function(x, ...) as_score(NextMethod())

#' @export
print.locusbayes_score <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

#' @export
as.data.frame.locusbayes_score <- function(x, ...) {
  columns <- as.data.frame(unclass(x), ...)
  columns[] <- lapply(columns, as_score)
  columns
}

# These let dplyr and tidyr mix scores with plain numbers.
# nolint start: object_name_linter. vctrs dispatches on two classes.

#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.locusbayes_score.double <- function(x, y, ...) as_score(double())

#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.double.locusbayes_score <- function(x, y, ...) as_score(double())

#' @exportS3Method vctrs::vec_cast
vec_cast.locusbayes_score.double <- function(x, to, ...) as_score(x)

#' @exportS3Method vctrs::vec_cast
vec_cast.double.locusbayes_score <- function(x, to, ...) unclass(x)

#' @exportS3Method vctrs::vec_ptype_abbr
vec_ptype_abbr.locusbayes_score <- function(x, ...) "score"
# nolint end
