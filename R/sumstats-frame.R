#' Standardise summary statistics
#'
#' `as_sumstats()` finds the effects in a data frame of association results and
#' gives its columns standard names. A message says which columns were taken
#' and what was derived. [read_sumstats()] does the same for a file, and
#' [finemap()] and [define_loci()] apply the same rules to any data frame.
#'
#' @param data A data frame with one row for each variant, or for each variant
#'   and trait. A dataset for the coloc package, which is a list, also works.
#' @param columns A named character vector that says which column holds what,
#'   such as `c(beta = "my_b")`. Give `NA` to take no column, as in
#'   `c(eaf = NA)`. The names that you can use are:
#'   * for the variant: `variant`, `rsid`, `chr`, `pos`, `site` (text such as
#'     `1:12345`), `effect_allele`, `other_allele`, `ref` and `alt`;
#'   * for its result: `beta`, `se`, `variance`, `odds_ratio`, `ci_lower`,
#'     `ci_upper`, `score`, `score_se`, `score_variance`, `z`, `p` and
#'     `neg_log10_p`;
#'   * for the study: `eaf`, `maf`, `n`, `n_cases`, `n_controls`, `n_effective`,
#'     `case_fraction`, `allele_count`, `allele_total`, `test` and `trait`;
#'   * for a meta-analysis: `n_studies`, `direction`, `i2` and `p_het`;
#'   * `fit_status`, a column that marks failed fits, such as `converged`.
#'
#' @section Effects:
#' Fine-mapping needs each variant's effect, `beta`, and its standard error,
#' `se`. If there is an odds ratio or a hazard ratio and no `beta`, its
#' logarithm is the effect. If there is only a score statistic, the effect is
#' the score divided by its variance. The standard error comes from the first of
#' these that the data have:
#'
#' | The data have | `se` is |
#' |---|---|
#' | A standard error | That value, which for a ratio is that of its log |
#' | The variance of the effect | Its square root |
#' | The variance `V` of a score | `1 / sqrt(V)` |
#' | A 95% confidence interval | Its width on the scale of `beta`, over 3.92 |
#' | A z-score | `abs(beta / z)` |
#' | A p-value | The same, with the z-score that gives this p-value |
#'
#' If the data have a z-score or a p-value but no effect, `beta` is `z * se`,
#' and the standard error comes from the first of these:
#'
#' | The data have | `se` is |
#' |---|---|
#' | A standard error | That value |
#' | A frequency `f` and a sample size `n` | `1 / sqrt(2 n f (1 - f))` |
#' | A sample size alone | `1 / sqrt(n)` |
#'
#' With a frequency, `beta` is in standard deviations of the trait for each copy
#' of the allele. With a sample size alone, it is for each standard deviation of
#' the genotype.
#'
#' If the data also count the cases, these effects are log odds ratios. For
#' that, `n` is multiplied by `s (1 - s)`, where `s` is the fraction of cases,
#' or is replaced by a quarter of `n_effective`.
#'
#' A p-value has no sign. Effects that come from p-values alone are all
#' positive, and are marked by a column `unsigned`, so that nothing relies on
#' their sign.
#'
#' P-values are held as -log10 p, so text such as `"1e-400"` keeps its value. A
#' p-value of 0, a bound such as `"<1e-300"`, and a p-value of 1 beside a
#' z-score above 5 are recomputed from `beta / se`. A p-value of 0 in a row
#' without an effect is an error.
#'
#' @section Column names:
#' The output of the programs in [read_sumstats()] is detected from its header.
#' In other tables, common names are matched whole, ignoring case and
#' punctuation, and `A1`, `Allele1` or `ALT` is the effect allele.
#'
#' A name may also carry a trait, cohort, genome build or allele, as in
#' `BETA_HEIGHT`, `beta.exposure`, `position(b37)` or `EFFECT_A1`. If there are
#' several such sets of results, name the effect of one in `columns`, and the
#' rest of its set is taken with it. You are also asked for `columns` whenever a
#' column that would be ignored could also be the effect, its standard error
#' or the sample size.
#'
#' The message lists every column of alleles, frequencies or sample sizes that
#' was not used. A frequency that is named after the other allele, as `Freq1` is
#' when `Allele2` is the effect allele, is converted.
#'
#' If there are no columns for the chromosome and position, they are read from
#' IDs such as `1:12345:A:G` or `chr1_12345_A_G_b38`.
#'
#' @section Checks:
#' The effects are compared with the p-values in up to 200 evenly spaced rows.
#' Odds ratios given as `beta`, variances given as `se` and chi-squared
#' statistics given as `z` are errors where the data show them. Without a
#' standard error, effects that are all positive and near 1 are taken for odds
#' ratios, unless you name their column as `beta` in `columns`.
#'
#' Some programs write an uncorrected or unconverged estimate for a fit that
#' failed. Such a row stays, with `beta` and `se` set to `NA`, and the message
#' counts them. Failures are read from REGENIE's `TEST_FAIL`, PLINK 2's
#' `ERRCODE`, and columns such as `converged` and `Is.SPA.converge`. To keep the
#' estimates, give `columns = c(fit_status = NA)`.
#'
#' Text among the numbers is an error only in the columns that give `beta` and
#' `se`, and in those that you name. Elsewhere it counts as missing. So do
#' negative frequencies and sample sizes, such as -9, and a column of
#' frequencies above 1 is ignored. The message reports each of these.
#'
#' @return A tibble with `variant`, `beta`, `se` and the remaining columns of
#'   `data`. Where they are known, it also has `chr`, `pos`, `effect_allele`,
#'   `other_allele`, `eaf`, `maf`, `n` and `neg_log10_p`. It has `ref_allele` if
#'   the data say which allele is the reference and hold an insertion or a
#'   deletion, or have GWAS-SSF's codes `EA` and `OA`; and `rsid` if they give
#'   one beside another ID.
#'
#'   These columns are kept from any of their usual names:
#'
#'   | Column | Meaning | Read from names such as |
#'   |---|---|---|
#'   | `n_cases`, `n_controls` | Counts | `Nca`, `N_ctrl`, `NS.CASE` |
#'   | `case_fraction` | Cases over `n` | coloc's `s` |
#'   | `n_effective` | Effective sample size | `Neff`; twice `Neff_half` |
#'   | `n_studies` | Studies that have the variant | `n_datasets` |
#'   | `direction` | Each study's sign | `Direction` |
#'   | `i2` | I-squared, in percent | `HetISq` |
#'   | `p_het` | Heterogeneity p-value | `HetPVal`, `logHetP` |
#'
#'   Chromosomes are text without `chr`, and 23 is `"X"`. A variant with no ID
#'   is named `chr:pos:other:effect`, or by its row. Every row is kept in order,
#'   except those that report covariates and secondary tests, which the message
#'   counts. [plot()][autoplot.locusbayes_sumstats] draws the genome.
#' @seealso [read_sumstats()] for the formats, and [define_loci()] for the next
#'   step.
#' @export
#' @examples
#' results <- data.frame(
#'   SNP = c("rs1", "rs2", "rs3"),
#'   OR = c(1.31, 0.92, 1.18),
#'   P = c("1e-400", "0.02", "3e-9")
#' )
#' as_sumstats(results)
#'
#' own <- data.frame(name = c("a", "b"), my_b = c(0.2, -0.1), my_sd = 0.05)
#' as_sumstats(own, columns = c(variant = "name", beta = "my_b", se = "my_sd"))
as_sumstats <- function(data, columns = NULL) {
  call <- environment()
  data <- convert_coloc_list(data, call)
  check_data_frame(data)
  check_column_choices(columns, call)
  table <- expand_vcf(data)
  mapping <- fetch_frame(table, columns, call)
  built <- build_sumstats(mapping, call)
  renamed <- mapping$sources[!duplicated(names(mapping$sources))]
  renamed <- renamed[names(renamed) %in% c(names(built$columns), "p", "site")]
  others <- as.list(table)[!names(table) %in% c(renamed, names(built$columns))]
  # Rejected columns with standard names would be used by later calls.
  others <- others[!names(others) %in% names(max_values) | !is.null(columns)]
  built$columns <- copy_columns(built$columns)
  finish_sumstats(built, mapping, copy_columns(others), call)
}

#' @param data,columns As in [as_sumstats()].
#' @param call The environment of the function that the user called.
#' @param peek As in `map_columns()`.
#' @return A result of `fetch_mapped()`.
#' @noRd
fetch_frame <- function(data, columns, call, peek = NULL) {
  if (is.null(peek)) {
    check_has_rows(nrow(data), call)
    peek <- function(column) .subset2(data, column)[sample_rows(nrow(data))]
  }
  fetch <- function(sources) extract_values(data, sources, call)
  mapping <- fetch_mapped(names(data), columns, fetch, peek, call)
  row_names <- .row_names_info(data, 0L)
  if (!"variant" %in% names(mapping$values) && is.character(row_names)) {
    mapping$values$variant <- row_names
  }
  mapping
}

#' @param data,sources,call As in `sample_neg_log10_p()`.
#' @return A list of the columns as the file reader gives them, named by role.
#' @noRd
extract_values <- function(data, sources, call) {
  values <- stats::setNames(.subset(data, sources), names(sources))
  for (i in seq_along(values)) {
    role <- names(sources)[[i]]
    if (role %in% c("fit_status", "direction") && !is.atomic(values[[i]])) {
      values[[i]] <- rep(NA, NROW(values[[i]]))
    }
    kind <- role_kinds[[role]]
    values[[i]] <- as_kind(values[[i]], kind, sources[[i]], call)
  }
  values
}

#' @param x A column of a data frame.
#' @param kind A string, as in `new_role()`.
#' @param column A string: the column's name.
#' @param call The environment of the function that the user called.
#' @return Labels, text, or numbers (-log10 p for `"p"`) with any
#'   `parse_failures`.
#' @noRd
as_kind <- function(x, kind, column, call) {
  is_nested <- !is.atomic(x) || NCOL(x) != 1L
  if (kind %in% c("label", "text")) {
    if (is_nested) abort_nested(column, call)
    if (!is.object(x)) x <- as.vector(x)
    if (kind == "text") as_text(x) else x
  } else if (is_nested) {
    failures <- list(count = NROW(x), text = "a list")
    structure(rep(NA_real_, NROW(x)), parse_failures = failures)
  } else {
    as_parsed_numbers(x, kind)
  }
}

#' @param x,kind As in `as_kind()`.
#' @noRd
as_parsed_numbers <- function(x, kind) {
  if (is.numeric(x)) {
    x <- as.double(x)
    if (kind != "p") {
      return(x)
    }
    # As in a file, a negative p-value becomes -Inf, and is rejected later.
    if (!is_within_cpp(x, 0, Inf)) x[x < 0] <- Inf
    return(0 - log10(x))
  }
  parsed <- parse_numbers_cpp(as.character(x), kind)
  bad <- parsed$bad_rows
  structure(parsed$values, parse_failures = if (length(bad) > 0L) {
    list(
      count = length(bad), where = sprintf("Row %.0f", bad[[1L]]),
      text = describe_value(escape_text(as.character(x[bad[[1L]]])))
    )
  })
}

abort_nested <- function(column, call) {
  abort_sumstats(
    "Column {.field {column}} must hold one value in each row.",
    "Unnest it, or name another column in {.arg columns}.", call
  )
}

#' @param x,column,call As in `as_kind()`.
#' @return Base pairs, as doubles. Any text among them is an error.
#' @noRd
as_base_pairs <- function(x, column, call) {
  values <- list(pos = as_kind(x, "count", column, call))
  check_parse_failures(values, column, "pos", call)$pos
}
