#' Open genotype files
#'
#' Lists the samples and variants of PLINK, BGEN or VCF files, and leaves the
#' genotypes on disk until they are needed. Pass the result to
#' [compare_deviance()], [gene_evidence()], [collapse_rare()] or [finemap()].
#'
#' @section Formats:
#'
#' | File | Companion files | Allele counted (`effect_allele`) |
#' |---|---|---|
#' | PLINK 1 `.bed` | `.bim` and `.fam` | The first in the `.bim` |
#' | PLINK 2 `.pgen` | `.pvar` and `.psam`; the pgenlibr package | ALT |
#' | BGEN 1.2 or 1.3 | `.sample`, unless it names its samples | The first |
#' | PLINK `.raw`, plain or gzip | | The one in the column's name |
#' | VCF, plain, gzip or bgzip | | ALT |
#'
#' A `.raw` from PLINK 2 counts REF, and one from PLINK 1.9 counts the minor
#' allele. Its `_HET` columns, if any, are not variants and are ignored.
#'
#' A BGEN file gives dosages, from probabilities that are phased or not. Its
#' first allele is ALT if PLINK 2 wrote it with default settings, and REF in UK
#' Biobank's files. BGEN 1.1 and BCF files are not read, and the error gives the
#' command that converts them.
#'
#' BGEN 1.3 is compressed with Zstandard, and needs the shared library libzstd
#' when it is read, but not when this package is installed. Linux systems
#' normally have it, and on macOS `brew install zstd` provides it. If it is not
#' found, set the environment variable `LOCUSBAYES_ZSTD_LIBRARY` to its path.
#'
#' REF distinguishes an insertion from a deletion with the same two alleles. It
#' is taken from a VCF or `.pgen`, except where PLINK marks it as provisional.
#'
#' A site with several ALT alleles gives one variant for each, which is counted
#' against all the other alleles.
#'
#' @section Several files:
#' Files such as one for each chromosome are read as one data set, with their
#' variants in the order given. They must list the same samples, and in the same
#' order.
#'
#' @section VCF calls:
#' * Phase is ignored, so `1|0` is the same as `0/1`.
#' * A half-missing call, such as `./1`, is missing.
#' * A dosage is `DS`, or else the sum of the haplotype dosages in `HDS`, or
#'   else the mean allele count under the genotype probabilities in `GP`. These
#'   may be Phred-scaled, and are missing if they sum to less than 0.5.
#' * A line without `GT` gives its dosages. With `dosage = TRUE`, a sample that
#'   lacks a dosage gets the call in `GT`. A line with neither is missing for
#'   all samples.
#' * `FILTER` and the quality fields are not applied.
#'
#' @section Sex chromosomes:
#' A haploid call is coded like a homozygote, 0 or 2, as in PLINK 2, but counts
#' as one allele in a frequency. A dosage is scaled in the same way if its `GT`,
#' `HDS` or `GP` shows one allele, as a lone `.` in `GT` does.
#'
#' VCF and BGEN files state each call's ploidy. With a `.fam`, `.psam` or
#' `.sample` file, the males are haploid on chromosomes X and Y, but not on XY,
#' PAR1 or PAR2. A `.raw` names no chromosome, so there this holds only for
#' variants with IDs such as `X:1000:A:G`.
#'
#' @section Names:
#' A variant is named by its ID. One with no ID is named `chr:pos:other:effect`,
#' and variants that share an ID are named `ID:other:effect`.
#'
#' Samples in PLINK and `.sample` files are named by their IID. If IIDs repeat,
#' they are named `FID_IID`, or by FID alone if all IIDs are equal. An
#' analysis can always join on both, with `id = c("FID", "IID")`.
#'
#' @section Limits:
#' Memory holds the lists of samples and variants, and never the whole matrix.
#' Any variant of a `.bed`, `.pgen` or `.bgen` is read directly. A text file is
#' read sequentially when it is opened, and again for each scan or chunk. A scan
#' of a `.raw`, or of a VCF in another order than the file's, takes a further
#' pass for every 64 MB of genotypes, so convert a large one with
#' `plink2 --make-pgen`. A variant is limited to 256 MB and 1,000 ALT alleles.
#'
#' A truncated file, or a `.fam` or `.bim` of the wrong length, is an error
#' wherever sizes, padding or checksums reveal it.
#'
#' @param file A character vector with the path of each file. For PLINK's binary
#'   formats, give any one of the three files, or their shared prefix.
#' @param dosage `TRUE` reads a VCF's dosages (`DS`, `HDS` or `GP`), and `FALSE`
#'   reads the calls in `GT`. Other formats give dosages if they hold them.
#' @param region The genomic regions whose variants to read, in any form that
#'   [read_sumstats()] takes, such as `"chr2:1,000-2,000"`. If a VCF has a
#'   `.tbi` or `.csi` index, only the blocks needed are read, and a stale index
#'   is an error.
#' @param sample The path of the `.sample` file that names the samples of the
#'   BGEN files. By default it is the one beside each, with the same prefix. A
#'   file without a header, with an ID or with FID and IID on each line, serves
#'   too.
#' @param keep_samples The samples to keep, such as one ancestry of a reference
#'   panel: a vector of IDs, a data frame of FIDs and IIDs, or the path of a
#'   file. The file has an ID, or FID and IID, at the start of each line, as for
#'   PLINK's `--keep`. Samples stay in the order of the genotype file, and one
#'   message counts the IDs that it lacks. The default keeps all.
#' @return A handle, with the methods in [genotype_methods]. It holds absolute
#'   paths, survives [saveRDS()], and gives an error once the size or
#'   modification time of a file has changed.
#' @examples
#' exome <- read_genotypes(
#'   system.file("extdata", "exome.bed", package = "locusbayes")
#' )
#' exome
#' tidy(exome)
#' as.matrix(exome, variants = c("gene1_v3", "gene2_v8"))[1:5, ]
#'
#' read_genotypes(
#'   system.file("extdata", "gene2.vcf.gz", package = "locusbayes"),
#'   keep_samples = c("P0002", "P0007")
#' )
#' @export
read_genotypes <- function(file, dosage = FALSE, region = NULL, sample = NULL,
                           keep_samples = NULL) {
  call <- environment()
  check_that(
    is.character(file) && length(file) > 0L && !any(file %in% c(NA, "")),
    file, "the paths of one or more files", "file", call
  )
  check_flag(dosage)
  if (!is.null(sample)) sample <- check_file(sample)
  regions <- if (!is.null(region)) as_regions(region, call, "region")
  kept_ids <- if (!is.null(keep_samples)) as_kept_ids(keep_samples, call)
  parts <- describe_genotype_files(file, dosage, sample, call)
  samples <- NULL
  tables <- vector("list", length(parts))
  for (i in seq_along(parts)) {
    format <- genotype_formats[[parts[[i]]$format]]
    index <- format$index(parts[[i]], regions, call)
    file_samples <- build_sample_ids(index$samples)
    samples <- reconcile_samples(
      samples %||% file_samples, file_samples, file[c(1L, i)], call
    )
    parts[[i]] <- c(parts[[i]], index[["part"]])
    tables[[i]] <- build_variant_table(index, i)
  }
  table <- tables[[1L]]
  if (length(tables) > 1L) {
    shared_columns <- Reduce(intersect, lapply(tables, names))
    table <- bind_columns(lapply(tables, `[`, shared_columns))
  }
  if (!is.null(regions)) {
    table <- filter_variants_by_region(table, regions, call)
  }
  if (!is.null(kept_ids)) samples <- filter_samples(samples, kept_ids, call)
  new_handle(parts, table, samples, file, call)
}

#' @param table A list from `build_variant_table()`.
#' @param regions A result of `as_regions()`.
#' @return The rows of `table` that lie in any of them.
#' @noRd
filter_variants_by_region <- function(table, regions, call) {
  sites <- if (is.null(table[["pos"]])) parse_variant_ids(table$id) else table
  pairs <- find_rows_in_regions(sites$chr, sites$pos, regions)
  if (length(pairs$row) == 0L) {
    abort_input(
      c(
        "No variant lies in {.arg region}:
         {format_truncated_list(regions$locus)}.",
        i = "Check that it uses the file's genome build, and that the file gives
             chromosomes and positions."
      ),
      call = call
    )
  }
  inform_empty_regions(regions, pairs)
  select_rows(table, unique(pairs$row))
}

#' @inheritParams read_genotypes
#' @return A list with an element for each data set: its `format`, its `files`,
#'   their `stamps`, and `dosage`.
#' @noRd
describe_genotype_files <- function(file, dosage, sample, call) {
  parts <- lapply(unname(file), function(file) {
    files <- find_genotype_files(file, sample, call)
    files[] <- normalizePath(files, winslash = "/")
    list(
      format = names(files)[[1L]], files = files,
      stamps = get_file_stamps(files),
      dosage = isTRUE(dosage)
    )
  })
  paths <- vapply(parts, function(part) part$files[[1L]], "")
  if (anyDuplicated(paths)) {
    abort_input(
      c(
        "{.arg file} names {.file {paths[duplicated(paths)][[1L]]}} twice.",
        i = "Give each data set once, and only one of PLINK's three files."
      ),
      call = call
    )
  }
  has_sample <- function(part) "sample" %in% names(part$files)
  check_that(
    is.null(sample) || any(vapply(parts, has_sample, TRUE)), sample,
    "left out unless `file` is a .bgen", "sample", call
  )
  parts
}

#' @param first,other Lists from `build_sample_ids()`.
#' @param files A character vector: the two files that they are from.
#' @return `first`, with the `male_indices` of `other` if it has none.
#' @noRd
reconcile_samples <- function(first, other, files, call) {
  a <- first$sample_ids
  b <- other$sample_ids
  are_different <- function(x, y) {
    length(x) > 0L && length(y) > 0L && !identical(x, y)
  }
  problem <- if (identical(a, b)) {
    if (are_different(first$pedigree, other$pedigree)) {
      "They give the same IIDs different FIDs."
    } else if (are_different(first$male_indices, other$male_indices)) {
      "They disagree on which samples are male."
    }
  } else if (length(a) == length(b) && setequal(a, b)) {
    "They list them in different orders."
  } else {
    unshared <- c(setdiff(a, b), setdiff(b, a))
    "They have {format_count(length(a))} and {format_count(length(b))} samples.
     Only one of them lists {format_truncated_list(unshared, 3L)}."
  }
  if (!is.null(problem)) {
    abort_input(
      c(
        "The samples of {.file {files[[1L]]}} and {.file {files[[2L]]}} do not
         agree.",
        x = problem,
        i = "Analyse the files separately, or write them with one list of
             samples: {.code plink2 --keep LIST --indiv-sort file LIST}."
      ),
      call = call
    )
  }
  if (length(first$male_indices) == 0L) first$male_indices <- other$male_indices
  first
}

#' @param index The result of a format's `index()`.
#' @param part A whole number: the file's number.
#' @return A list of its variant columns, with each variant's location.
#' @noRd
build_variant_table <- function(index, part) {
  count <- length(index$variants$id)
  knows_ref <- index[["knows_ref"]]
  c(index$variants, list(
    part = rep(part, count), record = index[["record"]] %||% seq_len(count),
    allele = index[["allele"]] %||% rep(1L, count),
    knows_ref = if (length(knows_ref) > 0L) knows_ref else logical(count)
  ))
}

#' @param parts A list from `describe_genotype_files()`.
#' @param table A list from `build_variant_table()`.
#' @param samples A list from `build_sample_ids()`.
#' @param file As for `read_genotypes()`.
#' @noRd
new_handle <- function(parts, table, samples, file, call) {
  count <- length(table$id)
  if (count == 0L || length(samples$sample_ids) == 0L) {
    empty_table <- if (count == 0L) "variants" else "samples"
    abort_input("{.file {file}} hold{?s/} no {empty_table}.", call = call)
  }
  variants <- tidy_file_variants(table, call)
  poll_interrupt()
  alleles <- c(unique(variants$effect_allele), unique(variants$other_allele))
  # Only an indel needs it: an insertion and a deletion can have the same pair.
  if (any(table$knows_ref) && any(nchar(alleles) > 1L, na.rm = TRUE)) {
    variants$ref_allele <- replace(variants$other_allele, !table$knows_ref, NA)
  }
  handle <- new_source(
    "files", c(list(parts = parts), table[c("part", "record", "allele")]),
    seq_len(count), variants, samples$sample_ids, length(samples$sample_ids)
  )
  handle$in_file <- TRUE
  handle$ids <- table$id
  handle$pedigree <- samples$pedigree
  handle$kept_samples <- samples$kept_samples
  if (length(samples$male_indices) > 0L && any(is_sex_linked(variants))) {
    handle$male_indices <- samples$male_indices
  }
  structure(handle, class = "locusbayes_genotypes")
}

#' Give every variant of a file a unique name
#'
#' @param table A list of the file's unprocessed columns: `id`, `effect_allele`,
#'   `other_allele`, and optionally `chr` and `pos`.
#' @return A list with `variant` instead of `id`, and `NA` for unknown values.
#' @noRd
tidy_file_variants <- function(table, call) {
  is_text <- vapply(table, is.character, TRUE)
  table[is_text] <- lapply(table[is_text], as_valid_utf8)
  poll_interrupt()
  name <- make_distinct_names(
    table$id, table$chr, table$pos, table$other_allele, table$effect_allele
  )
  # PLINK writes 0, and VCF a dot, for an unknown value.
  unknown_as_na <- function(x) {
    poll_interrupt()
    replace(x, x %in% c("0", ".", ""), NA)
  }
  c(
    list(variant = name),
    if (!is.null(table$pos)) {
      list(
        chr = recode_distinct(normalise_chr(table$chr), unknown_as_na),
        pos = as_position(replace(table$pos, table$pos <= 0, NA), "pos", call)
      )
    },
    lapply(table[c("effect_allele", "other_allele")], unknown_as_na)
  )
}

# R polls for interrupts by the count of evaluations, and so not between a few
# operations on millions of variants. Sleeping polls.
poll_interrupt <- function() Sys.sleep(0)

#' @param x A character vector from a file.
#' @return `x`, safe for regular expressions; uncopied if it already was.
#' @noRd
as_valid_utf8 <- function(x) if (all(validUTF8(x))) x else escape_text(x)
