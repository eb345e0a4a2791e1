# Converts the forms of `ld` to a panel.
#
# A panel is a list of `variants`, a table of what the LD covers, and either
# * `source`, genotypes from as_genotype_source(); or
# * `matrix`, a list of its `size` and its `values` by column. If it is
#   compressed, it also has the `start` of each column and the `rows` of its
#   values, both from 0, and the value of the pairs that are `unlisted`.
# `is_plink1` marks a table of PLINK 1.9 that names no alleles.

#' @param ld As for [finemap()].
#' @return A panel.
#' @noRd
as_ld_panel <- function(ld, call) {
  is_handle <- inherits(ld, "locusbayes_genotypes")
  check_that(
    is_handle || length(dim(ld)) == 2L, ld,
    "a correlation matrix, a genotype matrix or from `read_genotypes()`",
    "ld", call
  )
  if (!is_handle && is.data.frame(ld)) {
    header <- toupper(sub("^(#|X[.])", "", names(ld)))
    if ("RS_NUMBER" %in% header) abort_squared_correlations(call)
    if (all(c("SNP_A", "SNP_B") %in% header) ||
          all(c("ID_A", "ID_B") %in% header)) {
      return(build_pairs_panel(rlang::set_names(as.list(ld), header), call))
    }
    ld <- convert_square_table(ld)
  }
  if (!is_handle && is_correlation_matrix(ld)) {
    return(build_matrix_panel(ld, call))
  }
  build_genotype_panel(ld, call)
}

#' @param ld Anything that `as_genotype_source()` accepts.
#' @noRd
build_genotype_panel <- function(ld, call) {
  source <- as_genotype_source(ld, call = call)
  if (!inherits(ld, "locusbayes_genotypes") && has_residual_values(ld)) {
    source$is_score[] <- TRUE
  }
  variants <- get_attached_variants(ld) %||% source$variants
  list(variants = variants, source = source)
}

#' @param ld A data frame.
#' @return A matrix if it is square, apart from an optional column of its
#'   variants' names. Otherwise `ld`.
#' @noRd
convert_square_table <- function(ld) {
  is_number <- vapply(ld, function(x) is.numeric(x) || all(is.na(x)), TRUE)
  if (sum(is_number) != nrow(ld) || sum(!is_number) > 1L) {
    return(ld)
  }
  values <- as.matrix(new_table(.subset(ld, is_number), rows = nrow(ld)))
  labels <- if (!all(is_number)) {
    as_text(.subset(ld, !is_number)[[1L]])
  } else if (is.character(.row_names_info(ld, 0L))) {
    rownames(ld)
  }
  # read.table() rewrites a header such as 1:100_A_G, or generates one.
  header <- colnames(values)
  is_rewritten <- !is.null(labels) && (
    identical(header, make.names(labels, unique = TRUE)) ||
      all(grepl("^(V|X|[.]{3})[0-9]+$", header) & header != labels)
  )
  dimnames(values) <- list(labels, if (is_rewritten) labels else header)
  values
}

#' Distinguish correlations from a square genotype matrix
#'
#' @param ld Anything with two dimensions.
#' @noRd
is_correlation_matrix <- function(ld) {
  if (nrow(ld) != ncol(ld) || is.data.frame(ld)) {
    return(FALSE)
  }
  if (!is.null(rownames(ld)) && identical(rownames(ld), colnames(ld))) {
    return(TRUE)
  }
  indices <- unique(round(seq(1, nrow(ld), length.out = min(nrow(ld), 40L))))
  submatrix <- unname(as.matrix(ld[indices, indices, drop = FALSE]))
  is.numeric(submatrix) && (
    all(
      abs(diag(submatrix) - 1) < 1e-3, abs(submatrix) < 1.001, na.rm = TRUE
    ) ||
      all(submatrix == t(submatrix), diag(submatrix) != 0, na.rm = TRUE)
  )
}

#' Whether genotypes were centred, scaled or regressed on covariates
#'
#' Those have negative fractions, whereas a code for a missing call is an
#' integer.
#'
#' @param ld A matrix or data frame of samples by variants.
#' @noRd
has_residual_values <- function(ld) {
  indices <- unique(round(seq(1, ncol(ld), length.out = min(ncol(ld), 20L))))
  for (index in indices) {
    values <- if (is.data.frame(ld)) ld[[index]] else ld[, index]
    if (!is.double(values) || !any(values < 0, na.rm = TRUE)) next
    is_centred <- abs(mean(values, na.rm = TRUE)) < 1e-6
    if (is_centred || any(values < 0 & values %% 1 != 0, na.rm = TRUE)) {
      return(TRUE)
    }
  }
  FALSE
}

#' @param ld A square matrix, dense or sparse.
#' @noRd
build_matrix_panel <- function(ld, call) {
  labels <- colnames(ld) %||% rownames(ld)
  if (is.null(labels) || !identical(rownames(ld) %||% labels, labels)) {
    abort_input(
      c(
        "A correlation matrix in {.arg ld} must name its variants.",
        i = "Give it the same row and column names, as in {.field variant}."
      ),
      call = call
    )
  }
  matrix <- if (inherits(ld, c("dgCMatrix", "dsCMatrix", "dtCMatrix"))) {
    new_square_matrix(ld@x, nrow(ld), ld@p, ld@i)
  } else if (inherits(ld, "sparseMatrix")) {
    pairs <- Matrix::mat2triplet(ld, uniqT = TRUE)
    if (!is.double(pairs$x)) abort_not_correlations(call)
    compress_pairs(pairs$i, pairs$j, pairs$x, nrow(ld), unlisted = 0)
  } else {
    ld <- as.matrix(ld)
    if (!is.numeric(ld)) abort_not_correlations(call)
    if (all(is.na(diag(ld)))) {
      # One NA on the diagonal marks a monomorphic variant; all do not.
      diag(ld)[rowSums(!is.na(ld)) + colSums(!is.na(ld)) > 0L] <- 1
    }
    new_square_matrix(if (is.double(ld)) ld else as.double(ld), nrow(ld))
  }
  list(variants = list(variant = labels), matrix = matrix)
}

new_square_matrix <- function(values, size, start = NULL, rows = NULL,
                          unlisted = 0) {
  list(
    values = values, size = size, start = start, rows = rows,
    unlisted = unlisted
  )
}

#' @param row,column,value Vectors with an element for each listed pair.
#' @param size A whole number of variants.
#' @param unlisted The value of the other pairs.
#' @return The `matrix` of a panel.
#' @noRd
compress_pairs <- function(row, column, value, size, unlisted) {
  order <- order(column, row)
  start <- c(0L, cumsum(tabulate(column, size)))
  new_square_matrix(value[order], size, start, row[order] - 1L, unlisted)
}

#' Find the first entry of a panel that cannot be a correlation
#'
#' @param panel A panel with a `matrix`.
#' @return A string that names its variants and value, or `NULL`.
#' @noRd
describe_invalid_entry <- function(panel) {
  ld <- panel$matrix
  names <- panel$variants$variant
  tolerance <- 1e-3 # kCorrelationTolerance
  if (is.null(ld$start)) {
    get_column <- function(j) ld$values[(j - 1) * ld$size + seq_len(ld$size)]
    get_row <- function(j) ld$values[j + (seq_len(ld$size) - 1) * ld$size]
  } else {
    create_getter <- function(ld) {
      function(j) {
        listed <- ld$start[[j]] + seq_len(ld$start[[j + 1L]] - ld$start[[j]])
        replace(rep(NA, ld$size), ld$rows[listed] + 1L, ld$values[listed])
      }
    }
    get_column <- create_getter(ld)
    get_row <- create_getter(compress_pairs(
      rep.int(seq_len(ld$size), diff(ld$start)), ld$rows + 1L, ld$values,
      ld$size, NA
    ))
  }
  for (j in seq_len(ld$size)) {
    r <- get_column(j)
    if (isTRUE(abs(r[[j]] - 1) > tolerance)) {
      return(sprintf("The diagonal is %g for %s.", r[[j]], names[[j]]))
    }
    transposed <- get_row(j)
    is_asymmetric <- abs(r - transposed) > tolerance & r * transposed != 0
    i <- which(abs(r) > 1 + tolerance | is_asymmetric)[1L]
    if (!is.na(i)) {
      return(paste0(
        sprintf("Entry (%s, %s) is %g", names[[i]], names[[j]], r[[i]]),
        if (isTRUE(is_asymmetric[[i]])) {
          sprintf(", but its transpose is %g.", transposed[[i]])
        } else {
          ", which is outside [-1, 1]. Set it to NA if it is unknown."
        }
      ))
    }
  }
  NULL
}

#' @param detail `NULL`, or a string from `describe_invalid_entry()`.
#' @noRd
abort_not_correlations <- function(call, detail = NULL) {
  abort_input(
    c(
      "{.arg ld} is not a correlation matrix, or a table of correlations.",
      x = if (!is.null(detail)) "{detail}",
      i = "Give signed correlations with 1 on the diagonal, as a symmetric
           matrix or one triangle. {.fn cov2cor} makes one from covariances."
    ),
    call = call
  )
}

abort_squared_correlations <- function(call) {
  abort_input(
    c(
      "{.arg ld} holds squared or absolute correlations, which have lost their
       signs.",
      i = "Use PLINK's {.code --r} instead of {.code --r2}, or give the
           genotypes themselves, from {.fn read_genotypes}."
    ),
    call = call
  )
}
