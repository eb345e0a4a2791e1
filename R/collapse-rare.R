#' Collapse rare variants into gene-level factors
#'
#' Sums the rare variants of each set into one predictor, also called a burden,
#' for `compare_deviance(genotypes = )`.
#'
#' @section What a burden assumes:
#' A burden has one effect. It assumes that all of a set's rare variants act in
#' the same direction and by the same amount, or in proportion to their weights.
#' Variants with no effect dilute it, and risk and protective variants cancel
#' out, so an associated gene can get a Bayes factor below 1.
#' [gene_evidence()] takes the same genotypes and sets without that assumption,
#' and says which variants carry the evidence. Prefer it for finding genes. Use
#' a burden when the assumption is plausible, as for variants that all destroy
#' the protein, or when a model needs one column for the gene.
#'
#' @section Which variants count:
#' A variant counts if it varies in `x` and its minor allele frequency (MAF) is
#' strictly below `maf`. The minor allele is counted, whichever allele `x`
#' counts. A set with no rare variant stays, as a column of zeros.
#'
#' The MAF is taken from `frequencies`, if the variant is there. Otherwise it is
#' calculated among `people`, or by default among all called samples of `x`.
#' The result has a row for every sample of `x` either way.
#'
#' Frequencies must not depend on the outcome, as they do if `people` selects
#' the controls: that biases rare alleles towards cases. Weights that use the
#' outcome, such as Madsen and Browning's, have the same bias.
#'
#' @section Missing calls:
#' A missing call counts as no rare allele. A sample with no call at any of a
#' set's rare variants is `NA` for that set.
#'
#' Samples with more missing calls therefore have lower values. If the missing
#' calls depend on the outcome, as when cases and controls were sequenced with
#' different kits, that alone would look like an association. So the result
#' records how much of each sample's expected value is missing, and
#' `compare_deviance(genotypes = )` adjusts each set that this would bias.
#' Columns copied to a matrix or a data frame do not carry that record.
#'
#' @section Set files:
#' Fields are separated by spaces or tabs, and the format is recognised from
#' them. Files may be gzipped. A table with a header, such as `variant set`, is
#' read by its column names, and may be comma-separated.
#'
#' | Format | Lines |
#' |---|---|
#' | SKAT | `set variant` |
#' | REGENIE set list | `gene chr pos v1,v2` |
#' | REGENIE annotations | `variant gene category` |
#' | REGENIE masks | `name category1,category2` |
#' | SAIGE | `gene var v1 v2`, `gene anno a1 a2`, `gene weight w1 w2` |
#' | EPACTS, early SAIGE | `gene 1:100_A/G 1:200_C/T` |
#' | GMMAT | `gene chr pos ref alt weight` |
#' | rvtests | `gene 1:100-200,1:300-` |
#'
#' REGENIE's annotations may have a domain before the category and weights after
#' it. Those are ignored; to use weights, give `sets` a `weight` column.
#'
#' Variants are found by name, by the file's own ID (which takes every allele of
#' a multi-allelic site), or by a position and alleles such as `1:100:A:G`. A
#' range such as `1:100-200` takes every variant in it, ends included, and
#' `1:100-` extends to the end of the chromosome. `variants` and `condition`
#' take the same spellings in every function. A variant listed twice in a set
#' counts once. One message counts those not found.
#'
#' @param x Genotypes: a data frame, a dense or sparse matrix of samples by
#'   variants, or the result of [read_genotypes()].
#' @param sets The path of a set file, a named list of variant names, or a data
#'   frame with columns `set` (or `gene`) and `variant`, and optionally
#'   `category` and `weight`. By default all of `variants` form one set, named
#'   `any_rare`, `rare_count` or `rare_weighted` after `method`.
#' @param variants The names or indices of the variants in `x` that may be
#'   used. The default is all of them.
#' @param method `"any"` is 1 for a carrier of any rare allele (a dosage of at
#'   least 0.5) and 0 otherwise. `"count"` is the number of rare alleles.
#'   `"weighted"` is their sum weighted by `dbeta(MAF, 1, 25)`, or by the
#'   weights in `sets` where it has them. The default effect prior of
#'   [compare_deviance()] then applies to a rare allele of average weight, so
#'   the scale of the weights does not matter.
#' @param maf A number above 0 and at most 1: the cut-off. 1 takes every variant
#'   that varies.
#' @param annotations The path of a REGENIE annotation file, which gives each
#'   variant a category. One that it leaves out has the category `"NULL"`.
#' @param masks The path of a REGENIE mask file, or a named list of categories.
#'   Each set then gives a factor for each mask, named `set.mask`.
#' @param missing A vector of codes, such as -9, that mean a missing genotype.
#' @param people The samples among which frequencies are calculated, such as
#'   those of one ancestry or those with an outcome. Give their IDs, a data
#'   frame of their FIDs and IIDs, a logical value for each row of `x`, or, if
#'   `x` has no IDs, row numbers.
#' @param frequencies Allele frequencies from outside the study, such as
#'   gnomAD's. Give a numeric vector named by variant; a data frame with the
#'   columns `variant` and `maf` or `af`; or the path of a PLINK `.afreq` or
#'   `.frq` file, or of a REGENIE file with lines `variant frequency`. Give 0
#'   for a variant that the outside source looked for and did not see.
#' @return A sparse table of samples by sets, with the methods in
#'   [genotype_methods]. Columns taken from it keep a class that lets counts and
#'   sums above 2 serve as `variants`. `tidy()` gives a row for each set:
#'
#'   * `set` is its name, and `chr` and `pos` give its first position, if known.
#'   * `n_listed`, `n_found` and `n_rare` count its variants that were listed,
#'     that were found in `x`, and that were rare.
#'   * `carriers` and `n_missing` count the samples whose value is above 0, and
#'     those whose value is `NA`.
#'   * `rare` and `not_found` list the variants by name.
#' @examples
#' directory <- system.file("extdata", package = "locusbayes")
#' exome <- read_genotypes(file.path(directory, "exome.bed"))
#' genes <- collapse_rare(exome, sets = file.path(directory, "exome.sets"))
#' genes
#' tidy(genes)
#'
#' # As columns of a data frame, joined by ID.
#' samples <- read.csv(file.path(directory, "people.csv"))
#' samples <- cbind(samples, as.data.frame(genes, people = samples$IID))
#' table(samples$y, samples$GENE2)
#'
#' # One factor from columns of a data frame.
#' cohort <- data.frame(v1 = c(0, 1, 0, 0, 0), v2 = c(2, 2, 2, 1, 2))
#' cbind(cohort, collapse_rare(cohort, variants = c("v1", "v2"), maf = 0.2))
#' @export
collapse_rare <- function(x, sets = NULL, variants = NULL,
                          method = c("any", "count", "weighted"), maf = 0.01,
                          annotations = NULL, masks = NULL, missing = NULL,
                          people = NULL, frequencies = NULL) {
  call <- environment()
  method <- rlang::arg_match(method)
  check_probability(maf)
  resolved <- resolve_sets(x, sets, annotations, masks, variants, missing, call)
  source <- resolved$source
  members <- resolved$members
  if (is.null(sets)) {
    levels(members$set) <- c(
      any = "any_rare", count = "rare_count", weighted = "rare_weighted"
    )[[method]]
  }
  if (!is.null(masks)) {
    members <- apply_masks(members, resolved$masks, call)
  }
  reference <- resolve_frequencies(source, people, frequencies, call)
  sums <- sum_rare_alleles(source, members, reference, method, maf, call)
  rarity <- c(
    if (!is.null(frequencies)) " in external frequencies",
    if (!is.null(people)) " among the selected samples", ""
  )
  new_collapsed(
    sums$columns, summarise_sets(sums, source$variants, members), source,
    is_score = method != "any", unit = if (method == "weighted") sums$unit,
    losses = sums$losses,
    rule = list(
      method = method, maf = maf, own_weights = !anyNA(members$weight),
      rarity = rarity[[1L]]
    )
  )
}

#' @param source A list from `as_genotype_source()`.
#' @param members A tibble from `locate_members()`, with indices in `source`.
#' @param frequencies A list from `resolve_frequencies()`.
#' @param method,maf As for `collapse_rare()`.
#' @return A list of the sets' compressed `columns`, `unit`s and `losses`, and
#'   `is_rare`, a flag for each member.
#' @noRd
sum_rare_alleles <- function(source, members, frequencies, method, maf, call) {
  rows <- order(members$position, na.last = NA)
  located <- select_rows(members[c("position", "set", "weight")], rows)
  if (method != "weighted") located$weight[] <- 1
  sums <- read_with(
    collapse_cpp, source, seq_len(source$sample_count), call,
    located, frequencies, nlevels(members$set), method == "any", maf
  )
  sums$is_rare <- replace(logical(nrow(members)), rows, sums$is_rare)
  sums
}

#' @param columns A list: a compressed sparse column matrix of samples by sets.
#' @param sets A tibble from `summarise_sets()`.
#' @param source A source with the same samples.
#' @param is_score,unit As in `new_source()`.
#' @param losses A list of two lists with an element for each set: the `samples`
#'   with a missing call, and the `fractions` of their expected values that are
#'   missing.
#' @param rule A list of the settings that `print()` reports.
#' @noRd
new_collapsed <- function(columns, sets, source, is_score, unit, losses,
                          rule) {
  # Copies, because the IDs may be the row names of the user's data.
  result <- new_source(
    "sparse", columns, seq_len(nrow(sets)),
    c(list(variant = sets$set), select_columns(sets, c("chr", "pos"))),
    rlang::duplicate(source$sample_ids), source$sample_count, is_score
  )
  result$pedigree <- rlang::duplicate(source$pedigree)
  result$unit <- unit
  if (any(lengths(losses$samples) > 0L)) result$losses <- losses
  result[c("sets", "rule")] <- list(sets, rlang::duplicate(rule))
  structure(result, class = c("locusbayes_collapsed", "locusbayes_genotypes"))
}

#' @param sums A list from `sum_rare_alleles()`.
#' @inheritParams get_set_coordinates
#' @return The tibble that `tidy()` gives for collapsed sets.
#' @noRd
summarise_sets <- function(sums, variants, members) {
  set <- members$set
  is_found <- !is.na(members$position)
  count_by_set <- function(rows) tabulate(set[rows], nlevels(set))
  split_by_set <- function(x, rows) unname(split(x[rows], set[rows]))
  start <- sums$columns$start
  missing_offsets <- which(is.na(sums$columns$value)) - 1L
  n_missing <- tabulate(findInterval(missing_offsets, start), nlevels(set))
  coordinates <- get_set_coordinates(variants, members)
  new_table(c(list(set = levels(set)), coordinates, list(
    n_listed = count_by_set(TRUE), n_found = count_by_set(is_found),
    n_rare = count_by_set(sums$is_rare),
    carriers = diff(start) - n_missing, n_missing = n_missing,
    rare = split_by_set(variants$variant[members$position], sums$is_rare),
    not_found = split_by_set(members$variant, !is_found)
  )))
}

#' @param variants The `variants` tibble of a source.
#' @param members A tibble from `locate_members()`, with indices in it.
#' @return `NULL`, or a list of each set's `chr` and lowest `pos`, which are
#'   `NA` for a set on several chromosomes.
#' @noRd
get_set_coordinates <- function(variants, members) {
  if (!"pos" %in% names(variants)) {
    return(NULL)
  }
  set <- as.integer(members$set)
  chr <- variants$chr[members$position]
  pos <- variants$pos[members$position]
  by_pos <- order(pos, na.last = NA)
  first <- by_pos[match(seq_len(nlevels(members$set)), set[by_pos])]
  first[set[which(chr != chr[first][set])]] <- NA
  list(chr = chr[first], pos = pos[first])
}
