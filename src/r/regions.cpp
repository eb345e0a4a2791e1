// Bindings of genomic regions, tabix indexes and feature files.
#include "r/regions.h"

#include <cstring>

#include "io/feature_files.h"
#include "io/tabix_index.h"
#include "r/columns.h"
#include "r/sumstats_columns.h"

namespace locusbayes {

std::vector<Region> as_region_list(const Rcpp::List& regions) {
  const Rcpp::IntegerVector group = regions["group"];
  const Rcpp::NumericVector start = regions["start"];
  const Rcpp::NumericVector end = regions["end"];
  std::vector<Region> list(group.size());
  for (R_xlen_t i = 0; i < group.size(); ++i) {
    list[i] = {group[i], start[i], end[i]};
  }
  return list;
}

FileSpans as_spans(SEXP spans) {
  if (Rf_isNull(spans)) return {};
  const Rcpp::RawVector bytes(spans);
  std::vector<FileSpan> list(bytes.size() / sizeof(FileSpan));
  if (!list.empty()) {
    std::memcpy(list.data(), bytes.begin(), list.size() * sizeof(FileSpan));
  }
  return list;
}

}  // namespace locusbayes

using namespace locusbayes;

// [[Rcpp::export(rng = false)]]
Rcpp::List read_index_cpp(const std::string& path, int max_chromosomes) {
  const Rcpp::XPtr<TabixIndex> index(
      new TabixIndex(read_index(path, max_chromosomes)));
  return Rcpp::List::create(
      Rcpp::_["pointer"] = index, Rcpp::_["names"] = index->names,
      Rcpp::_["n_read"] = static_cast<int>(index->chromosomes.size()),
      Rcpp::_["fields"] =
          std::vector<int>{index->chr_column, index->pos_column});
}

// A double cannot store a 64-bit offset, so the spans are serialised as bytes.
// [[Rcpp::export(rng = false)]]
Rcpp::RawVector find_index_spans_cpp(SEXP index, const std::string& path,
                                     const Rcpp::List& regions) {
  const std::vector<FileSpan> spans =
      find_spans(*Rcpp::XPtr<TabixIndex>(index), path, as_region_list(regions));
  const auto* const bytes = reinterpret_cast<const Rbyte*>(spans.data());
  return {bytes, bytes + spans.size() * sizeof(FileSpan)};
}

// A row's group is `groups[codes]`. `regions` are sorted by group and start.
// [[Rcpp::export(rng = false)]]
Rcpp::List match_regions_cpp(const Rcpp::IntegerVector& codes,
                             const Rcpp::IntegerVector& groups, SEXP pos,
                             const Rcpp::List& regions) {
  const RegionIndex index(as_region_list(regions));
  const auto match = [&](const auto& positions) {
    return match_regions(index, codes.begin(), groups.begin(),
                         positions.begin(), Rf_length(codes),
                         Rcpp::checkUserInterrupt);
  };
  const RegionMatches matches = TYPEOF(pos) == INTSXP
                                    ? match(Rcpp::IntegerVector(pos))
                                    : match(Rcpp::NumericVector(pos));
  return Rcpp::List::create(Rcpp::_["row"] = matches.rows,
                            Rcpp::_["region"] = matches.regions,
                            Rcpp::_["missing_count"] = matches.missing_count);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List read_bed_cpp(const std::string& path) {
  BedRegions bed = read_bed_regions(path, Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Rcpp::_["chr"] = move_to_r(bed.chr),
                            Rcpp::_["start"] = move_to_r(bed.start),
                            Rcpp::_["end"] = move_to_r(bed.end),
                            Rcpp::_["name"] = move_to_r(bed.name));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List read_gtf_cpp(const std::string& path, double from, double to) {
  const auto rows = read_gtf_features(path, from, to, Rcpp::checkUserInterrupt);
  return Rcpp::List::create(
      Rcpp::_["chr"] = extract_column(rows, &GtfFeature::chr),
      Rcpp::_["feature"] = extract_column(rows, &GtfFeature::type),
      Rcpp::_["start"] = extract_column(rows, &GtfFeature::start),
      Rcpp::_["end"] = extract_column(rows, &GtfFeature::end),
      Rcpp::_["strand"] = extract_column(rows, &GtfFeature::strand),
      Rcpp::_["attributes"] = extract_column(rows, &GtfFeature::attributes));
}
