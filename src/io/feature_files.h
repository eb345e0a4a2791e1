// Reads genomic features from BED, GTF and GFF3 files.
#pragma once

#include <string>
#include <vector>

#include "io/line_reader.h"
#include "io/text_column.h"

namespace locusbayes {

// The first four fields, with the file's 0-based starts.
struct BedRegions {
  TextColumn chr, name;
  GrowingArray<double> start, end;
};

BedRegions read_bed_regions(const std::string& path,
                            const CheckInterrupt& check_interrupt);

struct GtfFeature {
  std::string chr, type, strand, attributes;
  double start, end;
};

// The genes, transcripts and exons that overlap [from, to] on any chromosome.
std::vector<GtfFeature> read_gtf_features(
    const std::string& path, double from, double to,
    const CheckInterrupt& check_interrupt);

}  // namespace locusbayes
