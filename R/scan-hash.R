# Hashes the inputs of a scan by content, so that a checkpoint depends on
# neither the path nor the modification time of a genotype file. Only the bytes
# that hold the requested variants are read.

#' Hash a value, identically in every session and version of R
#'
#' @param x Any value. Environments, functions and list elements named `threads`
#'   are ignored, and a file-backed genotype source is hashed by content.
#' @param include_text_files A flag. A VCF or `.raw` file has no byte offset for
#'   a variant, so it is hashed as a whole, and only once in a scan.
#' @return A string of 16 hexadecimal digits.
#' @noRd
hash_value <- function(x, include_text_files = FALSE) {
  if (is.language(x)) {
    x <- deparse1(x)
  } else if (is.factor(x)) {
    x <- list(levels(x), as.integer(x))
  }
  if (is.list(x)) {
    x <- unclass(x)[rlang::names2(x) != "threads"]
    if (!is.null(x[["file_variants"]])) {
      x <- slice_source(x, seq_along(x$columns))
    }
    if (identical(x[["format"]], "files") && !is.null(x[["data"]])) {
      x$data$parts <- hash_genotype_files(x, include_text_files)
    }
    x <- c(names(x), vapply(x, hash_value, "", include_text_files))
  }
  if (is.character(x) || is.complex(x)) {
    x <- charToRaw(paste(enc2utf8(as.character(x)), collapse = "\n"))
  }
  hash_content_cpp(if (is.atomic(x)) x)
}

#' @param source A file-backed source from `slice_source()`.
#' @inheritParams hash_value
#' @return Its `data$parts`, with a content hash instead of paths and
#'   timestamps.
#' @noRd
hash_genotype_files <- function(source, include_text_files) {
  data <- source$data
  sample_count <- get_stored_sample_count(source)
  lapply(seq_along(data$parts), function(part_index) {
    part <- data$parts[[part_index]]
    records <- sort(unique(data$record[data$part == part_index]))
    is_text <- part$format %in% c("vcf", "raw")
    if (if (is_text) include_text_files else length(records) > 0L) {
      check_files_unchanged(part, NULL)
      path <- part$files[[1L]]
      ranges <- switch(part$format,
        bed = get_bed_ranges(records, sample_count),
        pgen = get_pgen_ranges(path, records, sample_count),
        bgen = list(offset = records, size = NA),
        get_text_ranges(part$spans)
      )
      part$hash <- hash_file_ranges_cpp(
        path, ranges$offset, rep_len(ranges$size, length(ranges$offset))
      )
    }
    part[!names(part) %in% c("files", "stamps")]
  })
}

# Each function below returns byte ranges: a list of `offset` and `size`.
# `records` is an ascending vector of 1-based variant indices in the file.

get_bed_ranges <- function(records, sample_count) {
  record_size <- ceiling(sample_count / 4)
  is_run_start <- diff(c(-1, records)) > 1
  list(
    offset = 3 + (records[is_run_start] - 1) * record_size,
    size = tabulate(cumsum(is_run_start)) * record_size
  )
}

#' @param spans `NULL` for the whole file, or a raw vector of pairs of 64-bit
#'   BGZF virtual offsets, whose upper 48 bits are the offset of a block.
#' @noRd
get_text_ranges <- function(spans) {
  if (is.null(spans)) {
    return(list(offset = 0, size = Inf))
  }
  weights <- c(0, 0, 256^(0:5))
  if (.Platform$endian == "big") weights <- rev(weights)
  blocks <- matrix(colSums(matrix(as.integer(spans), 8L) * weights), 2L)
  # The last block of a span has at most 2^16 bytes.
  list(offset = blocks[1L, ], size = blocks[2L, ] - blocks[1L, ] + 2^16)
}

get_pgen_ranges <- function(path, records, sample_count) {
  header <- read_pgen_header(path)
  if (header$mode <= 2) {
    # Two bits for each genotype, as in a .bed, after a header of any length.
    ranges <- get_bed_ranges(records, sample_count)
    if (header$mode == 2) {
      ranges$offset <- ranges$offset - 3 + file.size(path) -
        header$variant_count * ceiling(sample_count / 4)
    }
    return(ranges)
  }
  if (!header$has_blocks) {
    return(get_text_ranges(NULL))
  }
  get_block_ranges <- function(block) {
    layout <- get_pgen_block_layout(header, block)
    types <- read_unsigned(path, layout$types, layout$sizes - layout$types, 1)
    if (header$type_bits == 4) types <- rbind(types %% 16, types %/% 16)
    sizes <- read_unsigned(path, layout$sizes, layout$count, header$size_width)
    offsets <- read_unsigned(path, 12 + 8 * block, 1, 8) + cumsum(sizes) - sizes
    index <- records[(records - 1) %/% 2^16 == block] - block * 2^16
    # An LD-compressed record is a difference from the last one that is not.
    base <- cummax(seq_along(types) * !((types %% 8) %in% 2:3))
    index <- sort(union(index, base[index]))
    type_offsets <- layout$types + floor((index - 1) * header$type_bits / 8)
    list(
      offset = c(type_offsets, offsets[index]),
      size = c(rep(1, length(index)), sizes[index])
    )
  }
  bind_columns(lapply(unique((records - 1) %/% 2^16), get_block_ranges))
}
