#include "io/feature_files.h"

#include <cmath>
#include <utility>

#include "io/fields.h"
#include "io/number_parser.h"

namespace locusbayes {

BedRegions read_bed_regions(const std::string& path,
                            const CheckInterrupt& check_interrupt) {
  NonBlankLineReader lines(path, check_interrupt);
  FieldSplitter tab_splitter('\t'), space_splitter(' ');
  NumberParser parser(NumberKind::kCount, false);
  BedRegions regions;
  bool is_first_row = true;
  while (lines.next()) {
    const std::string_view line = lines.line();
    const bool has_tabs = line.find('\t') != std::string_view::npos;
    const auto& fields = (has_tabs ? tab_splitter : space_splitter).split(line);
    const auto word = fields.empty() ? "#" : get_field(fields[0], 0, ' ');
    if (word.substr(0, 1) == "#" || word == "track" || word == "browser") {
      continue;
    }
    double start = NAN, end = NAN;
    const bool has_range = fields.size() >= 3;
    const bool is_parsed = has_range && parser.parse(fields[1], start) &&
                           parser.parse(fields[2], end);
    if (std::exchange(is_first_row, false) && has_range && std::isnan(start)) {
      continue;  // A header.
    }
    if (!is_parsed || !(start >= 0 && end >= 0)) {
      throw FileError(
          "It is not BED in line " + std::to_string(lines.number()) +
          ". Give a chromosome, a start and an end, separated by tabs.");
    }
    regions.chr.push_back(fields[0]);
    regions.start.push_back(start);
    regions.end.push_back(end);
    regions.name.push_back(fields.size() > 3 ? fields[3] : std::string_view());
  }
  return regions;
}

std::vector<GtfFeature> read_gtf_features(
    const std::string& path, double from, double to,
    const CheckInterrupt& check_interrupt) {
  std::vector<GtfFeature> features;
  NonBlankLineReader lines(path, check_interrupt);
  while (lines.next() && lines.line() != "##FASTA") {
    if (lines.line().front() == '#') continue;
    const auto field = [&](int i) { return get_field(lines.line(), i, '\t'); };
    const auto start = parse_number(field(3)), end = parse_number(field(4));
    if (!start || !end) {
      lines.fail(
          "is not GTF or GFF3, which has nine fields separated by tabs. Read "
          "any other table into a data frame, and pass that.");
    }
    if (*start > to || *end < from) continue;
    const std::string type(field(2));
    if (type == "exon" || type == "transcript" ||
        type.find("gene") != std::string::npos) {
      features.push_back({std::string(field(0)), type, std::string(field(6)),
                          std::string(field(8)), *start, *end});
    }
  }
  return features;
}

}  // namespace locusbayes
