# Converts PLINK's tables of pairs to a panel (see finemap-ld-input.R).

#' Read PLINK's table of pairs
#'
#' PLINK omits the pairs beyond its window or below its threshold, so the
#' correlation of an unlisted pair is unknown, and not 0.
#'
#' @param pairs A list of its columns, with names in upper case.
#' @noRd
build_pairs_panel <- function(pairs, call) {
  get_first_column <- function(names) select_columns(pairs, names)[1L][[1L]]
  r <- get_first_column(c("R", "UNPHASED_R", "PHASED_R"))
  if (is.null(r)) abort_squared_correlations(call)
  if (!is.numeric(r) || length(r) == 0L) abort_not_correlations(call)
  stack_pair_columns <- function(...) {
    names <- c(...)
    unlist(lapply(c("_A", "_B"), function(side) {
      values <- as.vector(get_first_column(paste0(names, side)))
      # read.table() reads a column of the allele T as logical.
      if (is.logical(values)) ifelse(values, "T", NA) else values
    }))
  }
  # PLINK 2 signs r for the major alleles, or for REF if those are shown alone.
  has_major <- !is.null(pairs[["MAJ_A"]])
  endpoints <- list(
    variant = as_text(stack_pair_columns("SNP", "ID")),
    chr = stack_pair_columns("CHR", "CHROM"),
    pos = stack_pair_columns("BP", "POS"),
    effect_allele = stack_pair_columns(if (has_major) "MAJ" else "REF"),
    other_allele = stack_pair_columns(if (has_major) "NONMAJ" else "ALT"),
    plink_ref = if (has_major) stack_pair_columns("REF")
  )
  endpoints <- endpoints[lengths(endpoints) == 2L * length(r)]
  code <- vctrs::vec_group_id(new_table(endpoints))
  variants <- select_rows(endpoints, which(!duplicated(code)))
  if (is.numeric(variants[["pos"]])) {
    # A window is recognised only in order of position.
    sites <- select_columns(variants, c("chr", "pos"))
    ordering <- do.call(order, unname(sites))
    variants <- select_rows(variants, ordering)
    code <- order(ordering)[code]
  }
  indices <- matrix(code, ncol = 2L)
  if (!is.null(pairs[["PHASE"]])) {
    phased <- parse_phase(
      as_text(pairs[["PHASE"]]), r, indices, length(variants$variant)
    )
    variants[c("effect_allele", "other_allele")] <- phased$alleles
    r <- phased$r
  }
  list(
    variants = variants,
    matrix = compress_pairs(
      indices[, 1L], indices[, 2L], as.double(r), length(variants$variant),
      NA_real_
    ),
    is_plink1 = !is.null(pairs[["CHR_A"]]) && is.null(variants$effect_allele)
  )
}

#' Read the alleles from the column PHASE of PLINK 1.9's `--r in-phase`
#'
#' `GC/AT` says that G of the first variant goes with C of the second, and A
#' with T. Nothing separates longer alleles, so their pairs are split by the
#' alleles that other pairs have shown.
#'
#' @param phase,r Vectors with an element for each pair.
#' @param indices An integer matrix of each pair's two variants.
#' @param variant_count A whole number.
#' @return A list of `alleles`, two vectors with an element for each variant
#'   (`NA` if unknown), and `r`, signed for the first of them.
#' @noRd
parse_phase <- function(phase, r, indices, variant_count) {
  haplotypes <- cbind(sub("/.*", "", phase), sub(".*/", "", phase))
  widths <- nchar(haplotypes)
  alleles <- matrix(NA_character_, variant_count, 2L)
  pending <- which(!is.na(r) & grepl("/", phase, fixed = TRUE))
  repeat {
    text <- haplotypes[pending, , drop = FALSE]
    width <- widths[pending, , drop = FALSE]
    known <- lapply(1:2, \(k) alleles[indices[pending, k], , drop = FALSE])
    cut <- locate_phase_cuts(text, width, known)
    is_split <- !is.na(cut[, 1L])
    if (!any(is_split)) break
    rows <- pending[is_split]
    parts <- list(substr(text, 1L, cut), substr(text, cut + 1L, width))
    parts <- lapply(parts, \(part) part[is_split, , drop = FALSE])
    # As PLINK does, count the alleles for which r has its printed sign.
    is_negative <- r[rows] < 0
    parts[[2L]][is_negative, ] <- parts[[2L]][is_negative, 2:1]
    for (k in 1:2) {
      variant <- indices[rows, k]
      is_new <- is.na(alleles[variant, 1L])
      alleles[variant[is_new], ] <- parts[[k]][is_new, ]
      r[rows] <- ifelse(parts[[k]][, 1L] == alleles[variant, 1L], 1, -1) *
        r[rows]
    }
    pending <- pending[!is_split]
  }
  list(alleles = list(alleles[, 1L], alleles[, 2L]), r = r)
}

#' @param text,width Matrices: each pair's two haplotypes, and their lengths.
#' @param known A list of two matrices: the alleles of each pair's first and
#'   second variant, or `NA`.
#' @return A matrix of the lengths of the first variant's alleles, or `NA`.
#' @noRd
locate_phase_cuts <- function(text, width, known) {
  cut <- array(NA_integer_, dim(text))
  cut[width[, 1L] == 2L & width[, 2L] == 2L, ] <- 1L
  for (k in 1:2) {
    has_allele <- list(startsWith, endsWith)[[k]]
    for (columns in list(1:2, 2:1)) {
      allele <- known[[k]][, columns, drop = FALSE]
      size <- if (k == 1L) nchar(allele) else width - nchar(allele)
      is_match <- has_allele(text, allele) & size > 0L & size < width
      rows <- which(is.na(cut[, 1L]) & rowSums(is_match) == 2L)
      cut[rows, ] <- size[rows, ]
    }
  }
  cut
}
