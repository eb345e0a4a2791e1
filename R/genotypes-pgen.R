# PLINK 2's .pgen files, through pgenlibr. The functions are those that
# `genotype_formats` describes.

index_pgen <- function(part, regions, call) {
  files <- part$files
  rlang::check_installed(
    "pgenlibr", "to read .pgen files.",
    version = "0.6.2", call = call
  )
  samples <- read_file_with(read_sample_file_cpp, files[["psam"]], call, FALSE)
  index <- if (grepl("[.]zst$", files[["pvar"]], ignore.case = TRUE)) {
    list(variants = read_pvar_sites(files, call), knows_ref = FALSE)
  } else {
    read_file_with(read_plink_variants_cpp, files[["pvar"]], call)
  }
  variants <- index$variants
  site_count <- length(variants$id)
  alts <- as_valid_utf8(variants$effect_allele)
  is_multiallelic <- any(grepl(",", alts, fixed = TRUE))
  check_pgen_sizes(files, is_multiallelic, length(samples$id), site_count, call)
  knows_ref <- read_known_refs(files[["pgen"]]) %||% index$knows_ref
  record <- seq_len(site_count)
  allele <- rep(1L, site_count)
  if (is_multiallelic) {
    alts <- strsplit(alts, ",", fixed = TRUE)
    record <- rep.int(record, lengths(alts))
    allele <- sequence(lengths(alts))
    variants <- select_rows(variants, record)
    variants$effect_allele <- unlist(alts)
  }
  list(
    samples = samples, variants = variants, record = record, allele = allele,
    knows_ref = rep_len(knows_ref, site_count)[record],
    part = list(is_multiallelic = is_multiallelic)
  )
}

#' @param files A character vector from `find_plink_files()`.
#' @param is_multiallelic A flag: whether any site has several ALT alleles.
#' @param sample_count,site_count The numbers of rows of the .psam and .pvar.
#' @noRd
check_pgen_sizes <- function(files, is_multiallelic, sample_count, site_count,
                             call) {
  with_pgen_errors(files = files, call = call, {
    pgen <- connect_pgen(files, is_multiallelic, sample_count)
    stored_count <- pgenlibr::GetVariantCt(pgen$reader)
    pgen$close()
    if (stored_count != site_count) {
      stop(
        "It has ", stored_count, " variants, but ", basename(files[["pvar"]]),
        " lists ", site_count, "."
      )
    }
  })
}

#' @inheritParams check_pgen_sizes
#' @return A list of pgenlibr's `reader`, and `close()`.
#' @noRd
connect_pgen <- function(files, is_multiallelic, sample_count) {
  # Loading the .pvar is slow and cannot be interrupted, and only multi-allelic
  # sites need it.
  pvar <- if (is_multiallelic) pgenlibr::NewPvar(files[["pvar"]])
  reader <- pgenlibr::NewPgen(files[["pgen"]], pvar, sample_count)
  list(reader = reader, close = function() {
    pgenlibr::ClosePgen(reader)
    if (!is.null(pvar)) pgenlibr::ClosePvar(pvar)
  })
}

#' List sites through pgenlibr, which is slow but reads Zstandard
#'
#' @param files A character vector from `find_plink_files()`.
#' @return A list like the `variants` of `read_plink_variants_cpp()`.
#' @noRd
read_pvar_sites <- function(files, call) {
  pvar <- with_pgen_errors(pgenlibr::NewPvar(files[["pvar"]]), files, call)
  on.exit(pgenlibr::ClosePvar(pvar))
  records <- seq_len(pgenlibr::GetVariantCt(pvar))
  map_records <- function(get, type, ...) {
    vapply(records, function(record) get(pvar, record, ...), type)
  }
  get_allele <- pgenlibr::GetAlleleCode
  alts <- map_records(get_allele, "", 2L)
  allele_counts <- map_records(pgenlibr::GetAlleleCt, 0L)
  for (record in which(allele_counts > 2L)) {
    codes <- vapply(
      2:allele_counts[record], function(n) get_allele(pvar, record, n), ""
    )
    alts[[record]] <- paste(codes, collapse = ",")
  }
  list(
    id = map_records(pgenlibr::GetVariantId, ""),
    chr = map_records(pgenlibr::GetVariantChrom, ""),
    pos = map_records(pgenlibr::GetVariantPos, 0),
    effect_allele = alts, other_allele = map_records(get_allele, "", 1L)
  )
}

open_pgen <- function(options, context) {
  files <- options$files
  opened <- connect_pgen(files, options$is_multiallelic, context$sample_count)
  context$on_close(opened$close)
  pgen <- opened$reader
  dosages <- pgenlibr::Buf(pgen)
  read <- function(record, allele) {
    if (pgenlibr::HasSparse(pgen, record, allele)) {
      listed <- pgenlibr::ReadSparse(pgen, record, allele)
      return(listed[c("sample_nums", "dosages")])
    }
    pgenlibr::Read(pgen, dosages, record, allele)
    dosages
  }
  open_callback_cpp(options$selection, function(i) {
    with_pgen_errors(
      read(options$record[[i]], options$allele[[i]] + 1L), files, context$call
    )
  })
}

#' @param code An expression that calls pgenlibr.
#' @param files A character vector from `find_plink_files()`.
#' @noRd
with_pgen_errors <- function(code, files, call) {
  withCallingHandlers(code, error = function(error) {
    abort_input(
      c(
        "Cannot read {.file {files[[1L]]}}.",
        x = "{trimws(escape_text(conditionMessage(error)))}",
        i = "Its three files must be complete, and written together."
      ),
      call = call
    )
  })
}
