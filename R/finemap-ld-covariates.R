# Allows for covariates that a scan adjusted for, but its genotypes' LD has not.
#
# A result holds no sample's covariates, but its standard errors show the
# fraction h of each variant's variance that they explain: 1 / se^2 is
# proportional to n var(g) (1 - h). Adjustment moves a correlation by up to
# about sqrt(h1 h2), as much as the sampling error of 1 / (h1 h2) samples does.

#' @param data As for [finemap()].
#' @return A flag: whether it is a scan whose formula has covariates.
#' @noRd
is_adjusted_scan <- function(data) {
  formula <- get_record(data, "locusbayes_comparison")[["formula"]]
  !is.null(formula) && !grepl("~ *1 *$", formula)
}

#' @param variants The result of `build_ld_variants()`.
#' @param source The genotypes of the scan's own samples.
#' @return The size of a panel whose error equals that of ignoring the
#'   covariates, or `Inf` if that error is negligible or unknown.
#' @noRd
estimate_adjusted_panel_size <- function(variants, source) {
  rows <- which(!is.na(variants$position) & is.finite(variants$z))
  rows <- rows[order(-abs(variants$z[rows]), variants$position[rows])]
  rows <- rows[!duplicated(variants$position[rows])]
  spread <- round(seq(1, length(rows), length.out = 40L))
  rows <- rows[union(seq_len(min(length(rows), 20L)), spread)]
  values <- read_with(
    read_matrix_cpp, keep_variants(source, variants$position[rows]),
    seq_len(source$sample_count), NULL, length(rows)
  )
  variance <- apply(values, 2L, stats::var, na.rm = TRUE)
  n <- variants$n[rows]
  z <- variants$z[rows]
  information <- 1 / (variants$se[rows]^2 * n * variance * (1 + z^2 / n))
  # A rare variant's information depends on who its few carriers are.
  is_used <- is.finite(information) & n * variance > 100
  if (sum(is_used) < 2L) {
    return(Inf)
  }
  information <- information[is_used]
  fraction <- pmax(1 - information / stats::quantile(information, 0.9), 0)
  error <- stats::weighted.mean(fraction, z[is_used]^2) * mean(fraction)
  # Up to 0.002, a panel of 500, is within what the fit estimates by itself.
  if (isTRUE(error > 0.002)) 1 / error else Inf
}
