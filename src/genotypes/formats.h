// The genotype formats that are read in C++. Each has a function that indexes
// or validates a file, and one that opens a Reader. All throw FileError on a
// corrupt file.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "genotypes/file_index.h"
#include "genotypes/reader.h"

namespace locusbayes {

// The input of a Reader. `record` and `allele` are as in VariantTable, with an
// element for each of the Reader's variants.
struct ReadOptions {
  std::string path;
  SharedSelection samples;
  std::vector<double> record;
  std::vector<int> allele;
  CheckInterrupt check_interrupt;
  // Text files are sequential, so one pass may cache this many bytes of
  // variants that have not been requested yet.
  std::size_t read_ahead_bytes;
};

// PLINK 1 .bed. A record is a 1-based variant index. check_bed() tests the file
// size, and the padding bits for a sample count that is off by up to three.
void check_bed(const std::string& path, std::size_t sample_count,
               std::size_t variant_count);
std::unique_ptr<Reader> open_bed(const ReadOptions& options);

// BGEN 1.2 and 1.3. A record is the offset of a variant's probabilities.
struct BgenIndex : FileIndex {
  double sample_count = 0;  // Sample IDs are optional.
};
BgenIndex index_bgen(const std::string& path,
                     const CheckInterrupt& check_interrupt);
std::unique_ptr<Reader> open_bgen(const ReadOptions& options);

// PLINK .raw. The IDs are whole column names, and a record is a column's
// number, from 1.
FileIndex index_raw(const std::string& path,
                    const CheckInterrupt& check_interrupt);
std::unique_ptr<Reader> open_raw(ReadOptions options);

// VCF. A record is a line's number among those in `spans`, and each ALT allele
// is a variant. Only the lines that pass `is_requested` are indexed.
struct VcfIndex : FileIndex {
  bool has_calls = false;
  bool has_dosages = false;
};
using SiteFilter = std::function<bool(std::string_view chr, double pos)>;
VcfIndex index_vcf(const std::string& path, const FileSpans& spans,
                   const SiteFilter& is_requested,
                   const CheckInterrupt& check_interrupt);
std::unique_ptr<Reader> open_vcf(ReadOptions options, FileSpans spans,
                                 bool prefer_dosage);

}  // namespace locusbayes
