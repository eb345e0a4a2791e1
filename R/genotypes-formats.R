# The genotype file formats. Each has:
# * `label`, its printed name;
# * `index(part, regions, call)`, which takes a list with `files`, and returns
#   the file's `samples` and `variants`, optionally without those outside
#   `regions`. It may add each variant's `record` and `allele` (by default the
#   row number and 1), `knows_ref` (whether its `other_allele` is certainly
#   REF), and `part` (further fields for opening the file);
# * `open(options, context)`, which returns a pointer to a Reader, unless
#   open_file_cpp() reads the format.
genotype_formats <- list(
  bed = list(label = "PLINK .bed", index = function(...) index_bed(...)),
  pgen = list(
    label = "PLINK .pgen", index = function(...) index_pgen(...),
    open = function(...) open_pgen(...)
  ),
  bgen = list(label = "BGEN", index = function(...) index_bgen(...)),
  raw = list(label = "PLINK .raw", index = function(...) index_raw(...)),
  vcf = list(label = "VCF", index = function(...) index_vcf(...))
)

#' @param file A string: one element of the user's `file`.
#' @param sample `NULL`, or the path of a .sample file.
#' @return A character vector of the paths that make up one data set. The first
#'   holds the genotypes, and is named after its format.
#' @noRd
find_genotype_files <- function(file, sample, call) {
  files <- find_plink_files(file, call)
  if (!is.null(files)) {
    return(files)
  }
  file <- unname(check_file(file, call = call))
  if (grepl("[.]bgen$", file, ignore.case = TRUE)) {
    default <- sub("bgen$", "sample", file, ignore.case = TRUE)
    if (is.null(sample) && utils::file_test("-f", default)) sample <- default
    return(c(bgen = file, sample = unname(sample)))
  }
  stats::setNames(file, detect_text_format(file, call))
}

#' @param file A string: the path of a text file.
#' @return A string: `"raw"` or `"vcf"`.
#' @noRd
detect_text_format <- function(file, call) {
  expected <- c(
    i = "Give a PLINK {.file .bed}, {.file .pgen} or {.file .raw}, a
         {.file .bgen}, or a VCF. {.code plink2 --bcf FILE --make-pgen} converts
         a BCF file."
  )
  if (grepl("[.]bcf$", file, ignore.case = TRUE)) {
    abort_input(c("Cannot read {.file {file}}.", expected), call = call)
  }
  start <- escape_text(with_file_errors(read_first_line_cpp(file), file, call))
  if (grepl("^(##|#CHROM)", start)) {
    return("vcf")
  }
  raw_header <- "^[ \t]*#?FID IID PAT MAT SEX PHENOTYPE([ \t]|$)"
  if (grepl(raw_header, gsub("[ \t]+", " ", start), ignore.case = TRUE)) {
    return("raw")
  }
  abort_input(
    c(
      "{.file {file}} is not a genotype file of a known format.",
      x = "It starts with {describe_value(start)}. A VCF starts with
           {.code ##fileformat}, and a {.file .raw} with
           {.code FID IID PAT MAT SEX PHENOTYPE}, separated by spaces or tabs.",
      expected,
      i = "Read any other table into a data frame, and pass that."
    ),
    call = call
  )
}

#' Find the three files of a binary PLINK data set
#'
#' @param file A string: any of the three, or their shared prefix.
#' @return `NULL` if `file` is none of those. Otherwise the paths of the
#'   genotypes (named `bed` or `pgen`), the variants and the samples.
#' @noRd
find_plink_files <- function(file, call) {
  extension <- "[.](bed|bim|fam|pgen|pvar|pvar[.]zst|psam)$"
  prefix <- path.expand(sub(extension, "", file, ignore.case = TRUE))
  find_file <- function(...) {
    paths <- paste0(prefix, ".", c(..., toupper(c(...))))
    paths[utils::file_test("-f", paths)][1L]
  }
  if (grepl(extension, file, ignore.case = TRUE)) {
    check_file(file, call = call)
    is_pgen <- grepl("[.]p[a-z]+([.]zst)?$", file, ignore.case = TRUE) ||
      (is.na(find_file("bed")) && !is.na(find_file("pgen")))
  } else if (utils::file_test("-f", file) || is.na(find_file("bed", "pgen"))) {
    return(NULL)
  } else {
    is_pgen <- !is.na(find_file("pgen"))
  }
  files <- if (is_pgen) {
    c(
      pgen = find_file("pgen"), pvar = find_file("pvar", "pvar.zst", "bim"),
      psam = find_file("psam", "fam")
    )
  } else {
    c(bed = find_file("bed"), bim = find_file("bim"), fam = find_file("fam"))
  }
  if (anyNA(files)) {
    absent <- paste0(prefix, ".", names(files)[is.na(files)])
    abort_input(
      c(
        "Cannot find {.file {absent}}.",
        i = "PLINK's three files must have the same directory and prefix."
      ),
      call = call
    )
  }
  files
}

#' @param read A C++ function of a path and `...`.
#' @param file A string: that path.
#' @noRd
read_file_with <- function(read, file, call, ...) {
  with_file_errors(read(file, ...), file, call)
}

index_bed <- function(part, regions, call) {
  files <- part$files
  samples <- read_file_with(read_sample_file_cpp, files[["fam"]], call, FALSE)
  index <- read_file_with(read_plink_variants_cpp, files[["bim"]], call)
  variants <- index$variants
  read_file_with(
    check_bed_cpp, files[["bed"]], call, length(samples$id), length(variants$id)
  )
  list(samples = samples, variants = variants)
}

index_bgen <- function(part, regions, call) {
  files <- part$files
  index <- read_file_with(index_bgen_cpp, files[["bgen"]], call)
  bgen_ids <- index$samples$id
  if (length(files) == 1L) {
    if (length(bgen_ids) < index$sample_count) {
      abort_input(
        c(
          "{.file {files}} does not name its samples.",
          i = "Give its {.file .sample} file, or a file with one ID on each
               line, as {.arg sample}."
        ),
        call = call
      )
    }
    return(index)
  }
  samples <- read_file_with(read_sample_file_cpp, files[["sample"]], call, TRUE)
  # Different IDs are allowed: biobanks issue separate IDs to each project.
  is_reordered <- function(ids) {
    !identical(ids, bgen_ids) && setequal(ids, bgen_ids)
  }
  join_ids <- function() paste(samples$family_id, samples$id, sep = "_")
  problem <- if (length(samples$id) != index$sample_count) {
    "It lists {format_count(length(samples$id))} samples, not
     {format_count(index$sample_count)}."
  } else if (length(bgen_ids) > 0L && !identical(samples$id, bgen_ids) &&
               (is_reordered(samples$id) || is_reordered(join_ids()))) {
    "It lists the same samples in another order."
  }
  if (!is.null(problem)) {
    abort_input(
      c(
        "{.file {files[['sample']]}} does not match {.file {files[['bgen']]}}.",
        x = problem,
        i = "Use the {.file .sample} file that was written with it."
      ),
      call = call
    )
  }
  index$samples <- samples
  index
}

index_vcf <- function(part, regions, call) {
  file <- part$files[[1L]]
  spans <- if (!is.null(regions)) find_index_spans(file, regions, call)
  get_regions <- if (!is.null(regions)) {
    regions <- slice_rows(regions, order(regions$start))
    chromosomes <- normalise_chr(regions$chr)
    function(chr) {
      rows <- which(chromosomes == normalise_chr(escape_text(chr)))
      c(list(group = integer(length(rows))), select_rows(regions, rows))
    }
  }
  index <- read_file_with(index_vcf_cpp, file, call, spans, get_regions)
  problem <- if (length(index$record) == 0L) {
    NULL
  } else if (!index$has_calls && !index$has_dosages) {
    c(
      "{.file {file}} has neither GT nor a dosage (DS, HDS or GP) in the FORMAT
       of any line.",
      i = "Call genotypes first."
    )
  } else if (part$dosage && !index$has_dosages) {
    c(
      "{.file {file}} has no dosages: no line has a DS, HDS or GP field.",
      i = "Leave out {.arg dosage} to read the calls in GT."
    )
  }
  if (!is.null(problem)) abort_input(problem, call = call)
  c(index, list(part = list(spans = as.vector(spans))))
}

index_raw <- function(part, regions, call) {
  index <- read_file_with(index_raw_cpp, part$files[[1L]], call)
  header <- as_valid_utf8(index$variants$id)
  is_variant <- !endsWith(header, "_HET")
  header <- header[is_variant]
  # "rs1_A", or "rs1_A(/G)" with include-alt.
  pattern <- "^(.+?)_([^_(]*|<[^<]*>)([(]/(.*)[)])?$"
  has_allele <- grepl(pattern, header, perl = TRUE)
  extract_group <- function(group) {
    replace(sub(pattern, group, header, perl = TRUE), !has_allele, "")
  }
  list(
    samples = index$samples, record = index$record[is_variant],
    variants = list(
      id = replace(extract_group("\\1"), !has_allele, header[!has_allele]),
      effect_allele = extract_group("\\2"), other_allele = extract_group("\\4")
    )
  )
}
