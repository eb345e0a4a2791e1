# The header of a .pgen, which pgenlibr does not expose. It has 12 bytes. In the
# variable-width storage mode, they are followed by the offset of each block of
# 2^16 variants, and then by each block's record types, record sizes, allele
# counts and provisional-REF flags.

#' @param path A string.
#' @param offset,count,width Whole numbers: the first byte, from 0; the number
#'   of values; and the bytes in each.
#' @return A double vector of little-endian unsigned integers.
#' @noRd
read_unsigned <- function(path, offset, count, width) {
  connection <- withr::local_connection(file(path, "rb"))
  seek(connection, offset)
  bytes <- as.integer(readBin(connection, "raw", count * width))
  colSums(matrix(bytes, width) * 256^(seq_len(width) - 1))
}

#' @param path A string: a .pgen that pgenlibr has validated.
#' @return A list. Only `mode` is present for a .bed or an external index.
#' @noRd
read_pgen_header <- function(path) {
  mode <- read_unsigned(path, 2, 1, 1)
  if (!mode %in% c(2:4, 16:17)) {
    return(list(mode = mode, has_blocks = FALSE))
  }
  control <- read_unsigned(path, 11, 1, 1)
  list(
    mode = mode, has_blocks = mode >= 16 && control %% 16 < 8,
    variant_count = read_unsigned(path, 3, 1, 4),
    type_bits = if (control %% 16 < 4) 4 else 8, size_width = control %% 4 + 1,
    allele_count_width = (control %/% 16) %% 4,
    provisional = c("unstated", "none", "all", "some")[[control %/% 64 + 1]]
  )
}

#' @param header A list from `read_pgen_header()` that `has_blocks`.
#' @param block A whole number, from 0.
#' @return A list of the block's variant `count`, and the byte offsets of its
#'   `types`, `sizes` and `flags`.
#' @noRd
get_pgen_block_layout <- function(header, block) {
  widths <- header$size_width + header$allele_count_width
  entry_bits <- header$type_bits + 8 * widths + (header$provisional == "some")
  count <- min(header$variant_count - block * 2^16, 2^16)
  types <- 12 + 8 * ceiling(header$variant_count / 2^16) +
    block * 2^16 * entry_bits / 8
  sizes <- types + ceiling(count * header$type_bits / 8)
  list(
    count = count, types = types, sizes = sizes, flags = sizes + count * widths
  )
}

#' Read which REF alleles of a .pgen are not provisional
#'
#' @param path As for `read_pgen_header()`.
#' @return A logical for all sites or for each, or `NULL` if only the .pvar can
#'   say. It is `FALSE` where the layout of the flags is unknown.
#' @noRd
read_known_refs <- function(path) {
  header <- read_pgen_header(path)
  read_flags <- function(offset, count) {
    bytes <- as.raw(read_unsigned(path, offset, ceiling(count / 8), 1))
    rawToBits(bytes)[seq_len(count)] == 0
  }
  read_block_flags <- function(block) {
    layout <- get_pgen_block_layout(header, block)
    read_flags(layout$flags, layout$count)
  }
  switch(header$provisional %||% "all",
    unstated = NULL,
    none = TRUE,
    all = FALSE,
    some = if (header$mode <= 4) {
      read_flags(12, header$variant_count)
    } else if (header$has_blocks) {
      blocks <- seq_len(ceiling(header$variant_count / 2^16)) - 1
      unlist(lapply(blocks, read_block_flags))
    } else {
      FALSE
    }
  )
}
