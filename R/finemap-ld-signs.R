# Infers which alleles LD is signed for, where it does not state them.
#
# Correlated variants have correlated z scores, so the right convention makes
# r z1 z2 positive for nearly every pair of associated proxies.

#' List the conventions that a panel could follow
#'
#' @param columns A list of a fit's columns.
#' @param panel The result of `as_ld_panel()`.
#' @param matches The result of `match_variants()` for them.
#' @return A list of vectors of 1, -1 and `NA` with an element for each row. Its
#'   names describe the counted alleles, and the default comes first.
#' @noRd
list_sign_conventions <- function(columns, panel, matches) {
  variants <- panel$variants
  index <- matches$index
  if (!all(is.na(variants[["effect_allele"]]))) {
    sign <- matches$sign
    if (!is.null(panel$matrix)) sign[is.na(variants$effect_allele[index])] <- NA
    return(Filter(length, list(
      named = sign,
      # PLINK 2's `ref-based` shows REF, and may show MAJ as well.
      "reference alleles" = if (!is.null(variants[["plink_ref"]])) {
        sign * encode_sign(variants$effect_allele == variants$plink_ref)[index]
      }
    )))
  }
  # A panel's minor allele may differ from the study's near a frequency of 0.5.
  minor <- if (is.numeric(columns[["eaf"]])) {
    ifelse(abs(columns$eaf - 0.5) > 0.03, sign(0.5 - columns$eaf), NA)
  }
  conventions <- Filter(length, list(
    "alleles in its IDs" = align_by_ids(columns, variants, matches),
    "effect alleles" = rep(1, length(index)), "minor alleles" = minor,
    "reference alleles" = encode_sign(
      as_text(columns[["effect_allele"]] %||% character()) ==
        as_text(columns[["ref_allele"]] %||% character())
    )
  ))
  is_default <- isTRUE(panel$is_plink1) & names(conventions) == "minor alleles"
  conventions[order(!is_default)]
}

encode_sign <- function(is_same) 2 * is_same - 1

#' @param columns,matches As for `list_sign_conventions()`.
#' @param variants The panel's table of variants, without alleles.
#' @return Each row's sign by the alleles in the panel's IDs, or `NULL` if no
#'   alleles can be compared.
#' @noRd
align_by_ids <- function(columns, variants, matches) {
  sign <- matches$sign
  is_matched <- !is.na(matches$index)
  is_compared <- is_matched & matches$reason != "alleles_not_compared"
  rows <- which(is_matched & !is_compared)
  if (!is.null(columns[["effect_allele"]]) && length(rows) > 0L) {
    # Equal IDs are matched without being parsed.
    used <- unique(matches$index[rows])
    parsed <- complete_variants(as_variants(variants), used)
    if (!all(is.na(parsed[["effect_allele"]]))) {
      data <- select_rows(select_columns(
        columns, c("effect_allele", "other_allele", "eaf")
      ), rows)
      data$variant <- paste0("v", matches$index[rows])
      sign[rows] <- match_variants(data, list(
        variant = paste0("v", used), effect_allele = parsed$effect_allele,
        other_allele = parsed$other_allele
      ))$sign
      is_compared[rows] <- TRUE
    }
  }
  if (any(is_compared)) sign
}

#' Keep the default convention, unless the z scores clearly favour another
#'
#' @param conventions The result of `list_sign_conventions()`.
#' @param panel The result of `as_ld_panel()`.
#' @param position,z Vectors with each row's index in the panel, and its z
#'   score. `z` may be `NULL`.
#' @return A list of each row's `sign`, and the flag `is_aligned`, which is
#'   `FALSE` if a table of PLINK 1.9 fits no convention.
#' @noRd
choose_signs <- function(conventions, panel, position, z) {
  is_plink1 <- isTRUE(panel$is_plink1)
  if (is.null(z) || length(conventions) == 1L && !is_plink1) {
    return(list(sign = conventions[[1L]], is_aligned = TRUE))
  }
  proxies <- find_associated_proxies(panel, position, z)
  chosen <- 1L
  for (index in seq_along(conventions)[-1L]) {
    if (refutes_convention(conventions[c(chosen, index)], proxies)) {
      chosen <- index
    }
  }
  name <- names(conventions)[[chosen]]
  if (chosen > 1L || name == "minor alleles") {
    cli::cli_inform(
      "{.arg ld} is taken to be signed for the {name}.",
      class = "locusbayes_message"
    )
  }
  sign <- conventions[[chosen]]
  max_error_count <- max(1, length(proxies$rows) / 10)
  list(
    sign = sign,
    is_aligned =
      !is_plink1 || count_sign_errors(sign, proxies) <= max_error_count
  )
}

#' @param pair A list of two conventions.
#' @param proxies The result of `find_associated_proxies()`.
#' @return A flag: whether the second fits clearly better than the first, on the
#'   rows that both sign.
#' @noRd
refutes_convention <- function(pair, proxies) {
  is_unknown <- is.na(pair[[1L]] * pair[[2L]])
  error_counts <- vapply(pair, function(sign) {
    count_sign_errors(replace(sign, is_unknown, NA), proxies)
  }, 0)
  # One error is a flipped allele, and says nothing about the convention.
  error_counts[[1L]] >= 2 * error_counts[[2L]] + 2
}

#' Whether a matrix holds the absolute values of empirical correlations
#'
#' Sampling error gives correlations near 0 both signs. A constructed matrix may
#' have only one, but it repeats its values or is positive semi-definite.
#'
#' @param panel A panel.
#' @noRd
has_absolute_values <- function(panel) {
  size <- panel$matrix$size %||% 0L
  first_values <- panel$matrix$values[seq_len(size)]
  if (size < 30L || any(first_values < 0, na.rm = TRUE)) {
    return(FALSE)
  }
  count <- min(size, 150L)
  r <- compute_panel_correlations(panel, (size - count) %/% 2L + seq_len(count))
  r[is.na(r)] <- 0
  if (any(r < 0) || mean(r > 0 & r < 0.03) < 0.01 ||
        vctrs::vec_unique_count(c(r)) < 4L * count) {
    return(FALSE)
  }
  r <- pmax(r, t(r))
  diag(r) <- 1
  # Omitted pairs also cost positive semi-definiteness.
  mean(r == 0) < 0.05 &&
    min(eigen(r, symmetric = TRUE, only.values = TRUE)$values) < -0.02
}

#' @param panel,position,z As for `choose_signs()`.
#' @return A list of up to 150 `rows` with the largest |z| above 2, and the
#'   matrix of the `products` sign(r z1 z2), which are 0 where |r| is below 0.6.
#' @noRd
find_associated_proxies <- function(panel, position, z) {
  rows <- which(!is.na(position) & abs(z) > 2)
  rows <- rows[order(-abs(z[rows]), position[rows])]
  rows <- utils::head(rows[!duplicated(position[rows])], 150L)
  rows <- rows[order(position[rows])]
  r <- if (length(rows) > 1L) compute_panel_correlations(panel, position[rows])
  r <- r %||% diag(length(rows))
  r[is.na(r) | abs(r) < 0.6 | row(r) == col(r)] <- 0
  list(rows = rows, products = sign(r + t(r)) * tcrossprod(sign(z[rows])))
}

#' @param panel A panel.
#' @param indices An ascending integer vector of its variants.
#' @return Their correlation matrix, in which either triangle may be blank.
#' @noRd
compute_panel_correlations <- function(panel, indices) {
  if (is.null(panel$matrix)) {
    source <- keep_variants(panel$source, indices)
    samples <- seq_len(min(source$sample_count, 500L))
    values <- read_with(read_matrix_cpp, source, samples, NULL, length(indices))
    centred <- scale(values)
    centred[is.na(centred)] <- 0
    return(crossprod(centred) / (length(samples) - 1))
  }
  ld <- slice_panel(panel, indices)$matrix
  if (is.null(ld$start)) {
    return(matrix(ld$values, ld$size))
  }
  entries <- cbind(ld$rows + 1L, rep.int(seq_len(ld$size), diff(ld$start)))
  replace(matrix(0, ld$size, ld$size), entries, ld$values)
}

#' Count the variants that must be reversed to agree with their proxies
#'
#' @param sign A convention.
#' @param proxies The result of `find_associated_proxies()`.
#' @noRd
count_sign_errors <- function(sign, proxies) {
  sign <- sign[proxies$rows]
  sign[is.na(sign)] <- 0
  error_count <- 0
  # Each reversal raises the total agreement, so the loop ends.
  repeat {
    agreement <- sign * drop(proxies$products %*% sign)
    if (!any(agreement < 0)) {
      return(error_count)
    }
    worst <- which.min(agreement)
    sign[[worst]] <- -sign[[worst]]
    error_count <- error_count + 1
  }
}
