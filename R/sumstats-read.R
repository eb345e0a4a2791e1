#' Read summary statistics from a file
#'
#' Reads the output of the common association programs and catalogues, or a
#' table saved from a spreadsheet, and standardises it as [as_sumstats()] does.
#' A truncated or corrupt file, or a row with the wrong number of fields, is an
#' error. Truncation of an uncompressed file at a line break is undetectable,
#' but a file of over 100 rows without a final line break gives a warning.
#'
#' @param file The path of a text file, which may be compressed with gzip or
#'   bgzip. A `.zst` file, as PLINK 2 writes, needs the program `zstd`.
#' @inheritParams as_sumstats
#' @param keep The names of other columns to keep, or `TRUE` for all. Columns
#'   that identify a trait, gene or locus are always kept.
#' @param threads The number of threads. Up to four are used.
#' @param region `NULL` to read every row, or the parts of the genome to read:
#'   * text such as `"chr2:1,000-2,000"` or `"chrX"`, one region an element;
#'   * a data frame with `chr`, `start` and `end`;
#'   * the path of a BED file;
#'   * the result of [define_loci()] or [finemap()], to read the same loci from
#'     another study.
#'
#'   Positions count from 1 and both ends are included, except that a BED file's
#'   starts count from 0. Chromosomes may have any spelling.
#'
#' @section Regions:
#' If a bgzip file has a tabix or CSI index (its path plus `.tbi` or `.csi`),
#' only the blocks that overlap the regions are read. A stale index is an error.
#' Staleness is detected from the file's contents and not from its modification
#' time, so copied files still work.
#'
#' Without an index the whole file is scanned, and only the rows in the regions
#' are held in memory. Rows are returned in file order, and a row in several
#' regions is returned once.
#'
#' @section Formats:
#' A format is detected from its whole header, in any letter case.
#' [as_sumstats()] explains how other tables are matched.
#'
#' | Format | Effect allele | Notes |
#' |---|---|---|
#' | GWAS-SSF | `effect_allele` | `ref_allele` identifies indels |
#' | Older GWAS Catalog | `hm_effect_allele` | Unharmonised rows are `NA` |
#' | GWAS-VCF | `ALT` | Several studies are stacked, and named in `trait` |
#' | PLINK 1.9 | `A1` | A meta-analysis's `N` becomes `n_studies` |
#' | PLINK 2 | `A1` | A multi-allelic row is against the omitted allele |
#' | REGENIE | `ALLELE1` | `TEST_FAIL` rows are `NA` |
#' | REGENIE with `--htp` | `Alt` | Without Firth, effects come from `Info` |
#' | SAIGE | `Allele2` | Conditional results come first |
#' | BOLT-LMM | `ALLELE1` | See below for binary traits |
#' | METAL | `Allele1` | Both schemes are read, with heterogeneity |
#' | fastGWA | `A1` | |
#' | COJO, mtCOJO | `A1` or `refA` | Conditional or joint results come first |
#' | MTAG | `A1` | The `mtag_` results are taken, not the input's `Z` and `N` |
#' | GEMMA | `allele1` | |
#' | SNPTEST | `alleleB` | The first frequentist model is taken |
#' | rvtests, RAREMETALWORKER, EPACTS | `ALT` | |
#' | RAREMETAL | `ALT` | Conditional results come first |
#' | GEM | `Effect_Allele` | Marginal effects; a robust `se` comes first |
#' | GENESIS | The alternate allele | `se` is rescaled to `SPA.pval` |
#' | GMMAT, MungeSumstats | `A2` or `Allele2` | |
#' | GWAMA, CARDIoGRAM | `reference_allele` | |
#' | Hail | The second of `alleles` | `locus` gives the position |
#' | FINEMAP | `allele2` | The sign is reversed where `flip` is 1 |
#' | LDSC, PolyFun | `A1` | Effects come from z and the sample size |
#' | eQTLGen | `AssessedAllele` | Effects come from z and the sample size |
#' | FinnGen and its meta-analyses | `alt` | |
#' | Pan-UKB | `alt` | The meta-analysis is taken, or else one population |
#' | PGC | `A1` | `eaf` is the frequency in controls |
#' | eQTL Catalogue | `alt` | [define_loci()] groups by gene |
#' | GTEx, tensorQTL, Neale lab | The ID's second | The ID gives the position |
#'
#' GWAS-SSF variants are named by `rsid`, or else by `variant_id`. A file with
#' z-scores in place of effects needs a column `n`.
#'
#' To take another set of results, name its effect. For example,
#' `columns = c(beta = "beta_AFR")` takes all of that population's columns from
#' Pan-UKB, and `columns = c(beta = "b")` takes COJO's marginal results.
#'
#' PLINK, REGENIE and rvtests may write rows for covariates and interactions.
#' Only the variant's own test is kept, and the message names the others. If a
#' variant has two tests of its own, such as PLINK's `HET` and `HOM`, both are
#' kept and are named in `trait`, and are fitted separately.
#'
#' BOLT-LMM fits a linear model, so its effects on a binary trait are changes in
#' risk. If the data have a column `case_fraction`, they are converted to log
#' odds ratios. Otherwise they are left as they are, which [finemap()]'s default
#' prior allows for.
#'
#' @section Text:
#' Fields may be separated by tabs, commas, semicolons, bars or spaces, and may
#' be quoted, though not across lines. The file may have decimal commas,
#' separated thousands in positions and sample sizes, titles above the header,
#' comments, empty rows, repeats of the header, a byte-order mark and any line
#' ending. An empty field is missing, as are `.`, `NA`, `#NA`, `N/A`, `#N/A`,
#' `NaN`, `NULL` and `None` in any letter case. Text must be UTF-8.
#'
#' Text columns are materialised as R strings only on access, which makes large
#' files much faster to read. The columns behave, and are saved, as any other
#' vectors. Sorting the table in place with data.table leaves the tables that
#' were made from it as they were.
#'
#' @section Limits:
#' A line may have up to 16 MB and 100,000 fields, and a file 2 billion rows.
#' The header must be within the first 100 lines, not counting empty lines and
#' those that start with `##`. Reading uses roughly 80 bytes of memory a row.
#' Only a `.zst` file needs a temporary copy.
#'
#' @return A tibble as from [as_sumstats()], with only the standard columns and
#'   those that `keep` describes. If no row lies in `region`, it has no rows.
#' @seealso [as_sumstats()] for how effects are derived, and [define_loci()].
#' @export
#' @examples
#' # A simulated study, in the GWAS Catalog's standard format.
#' file <- system.file("extdata", "gwas.tsv.gz", package = "locusbayes")
#' read_sumstats(file)
#' read_sumstats(file, keep = "info", region = "chr2:44,900,000-45,100,000")
read_sumstats <- function(file, columns = NULL, keep = NULL,
                          threads = getOption("locusbayes.threads", 2L),
                          region = NULL) {
  call <- environment()
  file <- check_file(file)
  check_column_choices(columns, call)
  threads <- check_threads(threads)
  regions <- if (!is.null(region)) as_regions(region, call, "region")
  table <- open_table(file, columns, regions, threads, call)
  header <- table$header
  if (isTRUE(keep)) keep <- header[nzchar(header)]
  check_columns(keep %||% character(), rlang::set_names(header), arg = "keep")
  label_keys <- c(trait_keys, gene_keys, "locus", "unsigned")
  labels <- header[normalise_column_name(header) %in% label_keys]
  kept <- c(
    rlang::rep_named(labels, "label"),
    rlang::rep_named(setdiff(keep, labels), "text")
  )
  is_gwas_vcf <- !is.null(find_vcf_fields(header)) &&
    any(grepl("\\b(ES|EZ|SE|LP)\\b", table$peek(header[[9L]])))
  read_mapped <- if (is_gwas_vcf) read_vcf else read_delimited
  mapping <- read_mapped(table, columns, kept, call)
  built <- build_sumstats(mapping, call)
  rows <- if (!is.null(regions)) filter_rows_by_region(built$columns, regions)
  others <- lapply(mapping$kept, parse_kept_column)
  if (!is.null(others[["unsigned"]])) {
    others$unsigned <- as.logical(others$unsigned)
  }
  finish_sumstats(built, mapping, others, call, rows)
}

#' Find a file's header, and prepare to read its columns
#'
#' @param file,columns,threads As for `read_sumstats()`.
#' @param regions `NULL`, or a result of `as_regions()`.
#' @param call The environment of the function that the user called.
#' @return A list of the `header` and two functions. `peek` is as in
#'   `map_columns()`. `read` takes the kinds of columns, their fields, and the
#'   `sources` of the coordinates, and returns a list of their values.
#' @noRd
open_table <- function(file, columns, regions, threads, call) {
  path <- if (endsWith(file, ".zst")) local_unzstd(file, call) else file
  layout <- with_file_errors(find_header(path, columns, call), file, call)
  header <- layout$names
  rows <- layout$rows[lengths(layout$rows) >= length(header)]
  peek <- function(column) vapply(rows, `[[`, "", match(column, header))
  filter <- NULL
  read <- function(kinds, fields, sources) {
    if (!is.null(regions) && is.null(filter)) {
      columns <- find_coordinate_columns(sources, peek, call)
      filter <<- make_row_filter(path, regions, match(columns, header), call)
    }
    values <- with_file_errors(
      read_table_cpp(path, layout, fields, kinds, filter, threads), file, call
    )
    if (is.null(regions) || length(rows) == 0L) {
      check_has_rows(length(values[[1L]]), call)
    }
    check_has_positions(values, filter, header, call)
    warn_if_unterminated(values, file)
    # Whether 23 is X depends on all the file's chromosomes.
    chr <- which(fields == filter$fields[1L] & kinds == "label")
    for (i in chr) {
      seen <- c(attr(values, "chromosomes"), filter$indexed)
      attr(values[[i]], "levels") <- union(levels(values[[i]]), seen)
    }
    stats::setNames(c(values), header[fields])
  }
  list(header = header, peek = peek, read = read)
}

#' Warn of a plain file that may have been truncated in its last field
#'
#' Programs terminate every line; only short files are edited manually.
#'
#' @param values A result of `read_table_cpp()`.
#' @param file A string: the path.
#' @noRd
warn_if_unterminated <- function(values, file) {
  if (!attr(values, "is_last_line_ended") && length(values[[1L]]) > 100L) {
    warn_sumstats(
      "{.file {file}} does not end with a line break, so it may be cut off.",
      "Check that its last row is complete."
    )
  }
}

#' Read the mapped and the kept columns, in one pass
#'
#' @param table A result of `open_table()`.
#' @param columns,call As in `map_columns()`.
#' @param kept The kinds of the other columns to keep, named by column.
#' @return A result of `fetch_mapped()`, with the list of columns `kept`.
#' @noRd
read_delimited <- function(table, columns, kept, call) {
  kept_values <- NULL
  fetch <- function(sources) {
    kept <- kept[!names(kept) %in% sources[names(sources) == "site"]]
    fields <- match(c(sources, names(kept)), table$header)
    values <- table$read(c(role_kinds[names(sources)], kept), fields, sources)
    kept_values <<- c(kept_values, values[-seq_along(sources)])
    kept <<- NULL
    values[seq_along(sources)]
  }
  mapping <- fetch_mapped(table$header, columns, fetch, table$peek, call)
  c(mapping, list(kept = kept_values))
}

#' @param table,columns,kept,call As in `read_delimited()`.
#' @noRd
read_vcf <- function(table, columns, kept, call) {
  header <- table$header
  kinds <- c(
    "label", "count", "text", "label", "label", "label", "label", "text",
    "label", rep("text", length(header) - 9L)
  )
  first <- expand_vcf(lapply(rlang::set_names(header), table$peek))
  data <- expand_vcf(
    table$read(kinds, seq_along(header), c(chr = header[1L], pos = header[2L])),
    sub("^VCF_", "", names(first))
  )
  peek <- function(column) first[[column]] %||% character()
  mapping <- fetch_frame(data, columns, call, peek)
  c(mapping, list(kept = as.list(data)[intersect(names(kept), names(data))]))
}

#' @param x A factor of labels, or a character vector that may hold numbers.
#' @noRd
parse_kept_column <- function(x) {
  if (!is.character(x)) {
    return(if (is.factor(x)) recode_labels(x, identity) else x)
  }
  parsed <- parse_numbers_cpp(x, "real")
  is_numeric <- length(parsed$bad_rows) == 0L && !is_empty_column(parsed$values)
  if (is_numeric) parsed$values else x
}
