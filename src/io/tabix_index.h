// Reads the .tbi and .csi indexes of bgzip files (hts-specs: tabix.pdf and
// CSIv1.pdf).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/byte_source.h"
#include "io/region_index.h"

namespace locusbayes {

struct TabixIndex {
  // Lines that start from `low` to `high` on a chromosome lie in `span`.
  struct Chunk {
    double low, high;
    FileSpan span;
  };

  // No line that reaches `position` or beyond comes before `offset`.
  struct LinearEntry {
    double position;
    std::uint64_t offset;
  };

  struct Chromosome {
    std::vector<Chunk> chunks;
    std::vector<LinearEntry> linear_index;  // Ascending.
  };

  std::vector<std::string> names;       // Empty for the index of a binary file.
  std::vector<Chromosome> chromosomes;  // Those parsed so far.
  int chr_column = 0;                   // 1-based.
  int pos_column = 0;
  char comment = '#';
  std::uint64_t end = 0;  // The end offset of the last line of `chromosomes`.
};

// Parses the first `max_chromosomes` only, because a genome-wide index takes
// longer to decompress than a region does.
TabixIndex read_index(const std::string& path, std::size_t max_chromosomes);

// Ascending spans that cover every line in `regions`, and possibly others. A
// region's group is a 0-based index into `index.chromosomes`. Throws FileError
// if the index does not match the file.
std::vector<FileSpan> find_spans(const TabixIndex& index,
                                 const std::string& path,
                                 std::vector<Region> regions);

}  // namespace locusbayes
