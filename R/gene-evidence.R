#' Compute the evidence that a gene's rare variants affect a trait
#'
#' Gives each gene one Bayes factor, a posterior probability, a false discovery
#' rate and a p-value, and gives each variant its probability of being causal.
#' Some variants may have no effect, and the others may have effects of either
#' sign. The calculation is deterministic, so there is no seed.
#'
#' @section The Bayes factor:
#' `log_bf` compares the baseline plus at least one causal variant with the
#' baseline alone. It is an average over three architectures, which have about
#' equal prior weight:
#'
#' * `"shared"`: between 5% and 90% of the variants are causal, and they have
#'   the same effect. This is close to what a burden test assumes.
#' * `"independent"`: between 5% and 60% are causal, and each has an effect of
#'   its own, of either sign.
#' * `"single"`: exactly one variant is causal. A variant's prior probability
#'   is proportional to its carrier count, capped at 20.
#'
#' With a prior weight of 0.1, only variants with at most five carriers can be
#' causal.
#'
#' It is also an average over every distinct group of variants that a mask and
#' a cut-off in `maf` select, so these need no correction for multiple testing.
#' Correlated variants are modelled as clusters, so that no sample is counted
#' twice. That step is an approximation. The page `docs/genes.md` in the
#' package's source gives the priors, and the errors that were measured.
#'
#' @section Probabilities and the false discovery rate:
#' `prob` is the posterior probability that the gene is associated. Its prior is
#' the fraction of associated genes, which is estimated from the scan. The
#' estimate is conservative, because it counts only genes with large Bayes
#' factors. Its own prior is 1 gene in 20, with the weight of 20 genes, so a
#' single gene has a prior of 0.05. **Scan all your genes in one call**, or set
#' `prior_prob`: genes selected by their results would inflate the estimate.
#'
#' `fdr` is the expected fraction of false discoveries among this gene and all
#' those with a larger Bayes factor. It is the mean of `1 - prob` over those
#' genes, or an estimate from the null distribution of the Bayes factors,
#' whichever is greater. It is conservative.
#'
#' `p_value` is a Cauchy combination of the burden test and the single-variant
#' tests in every group of variants, with a small weight on the Bayes factor.
#' It stays calibrated when cases are few.
#'
#' @section Which variants count:
#' A variant is used if it has a carrier, it is in a mask, and its minor
#' allele frequency is strictly below the largest cut-off. The frequency is that
#' among the analysed samples, unless you give `frequencies`. Males on X
#' add one allele to a frequency, and a male carrier counts as a homozygote.
#' Dosages below 0.1 count as 0. Weights in `sets` are not used: give masks to
#' say which variants are likelier to matter.
#'
#' A missing call counts as no rare allele. Where a variant's calls are missing
#' more often in cases or in controls, its carriers are compared with the
#' called samples. A variant's own results exclude its missing samples, as in
#' [compare_deviance()].
#'
#' @section Quantitative traits:
#' One outlier can give a rare variant a spuriously large Bayes factor. By
#' default, the trait is therefore normalised as in [compare_deviance()], which
#' also allows for ties and unequal variances. Effects are in the trait's units.
#'
#' @section Limits:
#' Samples must be unrelated. A gene may have 50 million non-zero genotypes.
#' Under a [future::plan()] the genes are divided among its workers, and the
#' result is the same under every plan.
#'
#' @inheritParams compare_deviance
#' @inheritParams collapse_rare
#' @param formula The baseline model, such as `y ~ age + sex`.
#' @param genotypes The result of [read_genotypes()], or a data frame or a dense
#'   or sparse matrix of samples by variants.
#' @param sets The variants of each gene: the path of a set file, a named list
#'   or a data frame, as for [collapse_rare()]. `NULL` takes all the variants as
#'   one set.
#' @param masks The path of a REGENIE mask file, or a named list of the
#'   categories in each mask. By default, one mask holds every variant.
#' @param maf Up to ten cut-offs on the minor allele frequency, each above 0 and
#'   at most 1.
#' @param coding How a variant's minor allele acts: `"additive"`, `"dominant"`
#'   or `"recessive"`. Under `"recessive"` only homozygotes are carriers, and
#'   compound heterozygotes are not.
#' @param prior_prob `NULL` to estimate the fraction of associated genes, or
#'   that fraction as a number between 0 and 1.
#' @param normalise A flag: whether to normalise a quantitative trait.
#' @param condition `NULL`, or the names of variants in `genotypes` that join
#'   the baseline with additive coding, whatever their frequency. Samples with a
#'   missing call for one are excluded and counted.
#'
#' @return A tibble with a row for each gene. [tidy()] gives a row for each
#'   variant, or for each mask and cut-off: see [locusbayes_genes].
#'
#' | Column | Meaning |
#' |---|---|
#' | `set` | The gene. Its `chr` and first `pos` come last, where known |
#' | `n_variants` | The variants that were used, out of `n_listed` in `sets` |
#' | `carriers`, `case_carriers` | Samples, and cases, that carry any of them |
#' | `log_bf` | The natural log of the Bayes factor |
#' | `prob`, `fdr`, `p_value` | See above |
#' | `architecture` | The most probable, if the gene is associated |
#' | `architecture_prob` | Its probability, if the gene is associated |
#' | `mask`, `max_maf` | The most probable mask and cut-off |
#' | `status` | `"ok"`, or why the gene has no result |
#'
#' A gene has no result if the genotypes hold none of its variants (`"absent"`),
#' if none can be used (`"no_variants"`), if the covariates explain them all
#' (`"collinear"`), if it is over the size limit (`"too_large"`), or if its
#' Bayes factor could not be computed (`"failed"`). The scan continues.
#' @examples
#' directory <- system.file("extdata", package = "locusbayes")
#' samples <- read.csv(file.path(directory, "people.csv"))
#' genes <- gene_evidence(
#'   y ~ age + sex + ethnicity, samples,
#'   genotypes = read_genotypes(file.path(directory, "exome.bed")),
#'   sets = file.path(directory, "exome.sets"), id = "IID", maf = c(0.05, 0.01)
#' )
#' genes
#' tidy(genes[which.max(genes$log_bf), ])
#' @export
gene_evidence <- function(formula, data, genotypes, sets = NULL, id = NULL,
                          annotations = NULL, masks = NULL,
                          maf = c(0.01, 0.001), family = "binomial",
                          coding = c("additive", "dominant", "recessive"),
                          frequencies = NULL, missing = NULL,
                          prior_prob = NULL, normalise = TRUE,
                          threads = getOption("locusbayes.threads", 2L),
                          checkpoint = NULL, condition = NULL) {
  call <- rlang::current_env()
  check_data_frame(data)
  rlang::check_required(genotypes)
  check_that(
    is.numeric(maf) && length(maf) %in% 1:10 && all(maf > 0 & maf <= 1), maf,
    "one to ten numbers, each above 0 and at most 1", "maf", call
  )
  family <- get_family_name(family, call)
  coding <- rlang::arg_match(coding)
  check_that(
    is.null(prior_prob) ||
      (is_number(prior_prob) && prior_prob > 0 && prior_prob < 1),
    prior_prob, "NULL, or one number between 0 and 1", "prior_prob", call
  )
  check_flag(normalise)
  threads <- check_threads(threads)
  settings <- list(
    maf = sort(unique(as.double(maf))), coding = coding,
    normalise = normalise && family == "gaussian",
    outside_frequencies = !is.null(frequencies)
  )

  resolved <- resolve_sets(genotypes, sets, annotations, masks, NULL, missing,
                           call)
  design <- build_scan_design(
    formula, data, resolved$source, id, family, call,
    condition = get_condition_source(
      genotypes, condition, resolved$source, missing, coding, FALSE, call
    )
  )
  design$normalise <- settings$normalise
  # Refuses a trait with no residual before any variant is read.
  if (family == "gaussian") fit_linear_model(design, call)
  genes <- list_genes(resolved, frequencies, call)
  chunks <- with_core_errors(run_scan(
    paste("gene", genes$set), function(index) slice_genes(genes, index),
    scan_genes, list(design = design, settings = settings),
    threads, checkpoint, call,
    min_chunk_size = 4L
  ), call)
  metadata <- c(describe_baseline(design, chunks[[1L]]$model), settings)
  inform_omissions(metadata)
  new_genes(genes, chunks, metadata, prior_prob)
}

#' Index the genes for the C++ core
#'
#' @param resolved A list from `resolve_sets()`.
#' @return A list. `set`, `n_listed` and `sizes` have a value for each gene.
#'   `position` in `source` and the columns of `in_mask` have one for each
#'   variant that was found, gene by gene. `frequency` has one for each variant
#'   of `source`, and is `NA` unless `frequencies` gives it.
#' @noRd
list_genes <- function(resolved, frequencies, call) {
  members <- resolved$members
  source <- resolved$source
  if (!all(is.na(members$weight))) {
    rlang::inform(
      "The weights in `sets` are not used. Use masks to favour some variants.",
      class = "locusbayes_message"
    )
  }
  set <- as.integer(members$set)
  gene_count <- nlevels(members$set)
  found <- which(!is.na(members$position))
  found <- found[order(set[found], members$position[found])]
  # A variant has a row for each of its categories.
  is_first <- diff(c(0L, set[found])) != 0L |
    diff(c(0L, members$position[found])) != 0L
  distinct <- found[is_first]
  masks <- resolved$masks
  in_mask <- matrix(
    as.raw(is.null(masks)), max(length(masks), 1L), length(distinct)
  )
  for (mask in seq_along(masks)) {
    rows <- members$category[found] %in% masks[[mask]]
    in_mask[mask, cumsum(is_first)[rows]] <- as.raw(1L)
  }
  sizes <- tabulate(set[distinct], gene_count)
  absent <- vctrs::vec_unique(slice_rows(
    members[c("set", "variant")], is.na(members$position)
  ))
  list(
    set = levels(members$set), sizes = sizes,
    n_listed = sizes + tabulate(absent$set, gene_count),
    position = members$position[distinct], in_mask = in_mask,
    masks = names(masks) %||% "all", source = source,
    frequency = if (is.null(frequencies)) {
      rep(NA_real_, nrow(source$variants))
    } else {
      get_external_frequencies(frequencies, source, call)
    }
  )
}

#' @param genes A list from `list_genes()`.
#' @param index An integer vector: gene indices.
#' @return The input of `scan_genes()`. `members` has 0-based indices in
#'   `source`.
#' @noRd
slice_genes <- function(genes, index) {
  sizes <- genes$sizes[index]
  rows <- sequence(sizes, cumsum(c(1L, genes$sizes))[index])
  position <- genes$position[rows]
  needed <- sort(unique(position))
  list(
    sizes = sizes, members = match(position, needed) - 1L,
    in_mask = genes$in_mask[, rows, drop = FALSE],
    frequency = genes$frequency[needed],
    source = slice_source(genes$source, needed)
  )
}

#' Scan a chunk of genes in this process
#'
#' @param chunk A list from `slice_genes()`.
#' @param design A list from `build_scan_design()`.
#' @return A list: the `genes`, their `masks` and the `members` that they used,
#'   as lists of columns, and the baseline `model`.
#' @noRd
scan_genes <- function(chunk, design, settings, threads) {
  call <- quote(gene_evidence())
  scanned <- read_with(
    scan_genes_cpp, chunk$source, design$sample_indices, call,
    chunk, design, settings$maf,
    match(settings$coding, coding_names), threads,
    function(model) check_not_fully_separated(model, call),
    new_lazy_progress("Testing genes", length(chunk$sizes))
  )
  is_used <- !is.na(scanned$pip)
  list(
    genes = scanned$genes, masks = scanned$masks, model = scanned$model,
    is_used = is_used,
    members = c(
      list(pip = scanned$pip[is_used]),
      select_rows(scanned$variants, chunk$members[is_used] + 1L)
    )
  )
}
