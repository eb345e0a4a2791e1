// One line of a VCF file, and the rules that turn its fields into counts.
#pragma once

#include <cstddef>
#include <string_view>

#include "io/line_reader.h"

namespace locusbayes {

std::size_t count_tabs(std::string_view text);

// One sample's copies of an allele, on a diploid scale, or NaN.
struct AlleleCount {
  double value;
  int ploidy;
};

// Views into the current line of `lines`, valid until its next().
class VcfRecord {
 public:
  // Fails unless the line has a call for each sample.
  VcfRecord(const NonBlankLineReader& lines, std::size_t sample_count);

  bool has_calls() const { return gt_index_ >= 0; }
  bool has_dosages() const {
    return ds_index_ >= 0 || hds_index_ >= 0 || gp_index_ >= 0;
  }

  // `allele` is a 1-based ALT index. The dosage is the fallback if the record
  // has no GT, and GT if the sample has no dosage.
  AlleleCount count(std::string_view call, int allele,
                    bool prefer_dosage) const;

  std::string_view chr, pos, id, ref, alt, info;
  std::string_view calls;  // Tab-separated.
  int alt_count;

 private:
  AlleleCount parse_gt(std::string_view gt, int allele) const;
  // From the first of DS, HDS and GP that has a value.
  AlleleCount parse_dosage(std::string_view call, int allele) const;
  double parse_ds(std::string_view ds, int allele) const;
  AlleleCount parse_hds(std::string_view hds) const;
  AlleleCount parse_gp(std::string_view gp, int allele) const;
  int infer_ploidy(std::string_view call, double dosage) const;
  [[noreturn]] void fail_dosage(std::string_view text, const char* rule) const;

  const NonBlankLineReader& lines_;
  // Indices in FORMAT, or -1.
  int gt_index_ = -1;
  int ds_index_ = -1;
  int hds_index_ = -1;
  int gp_index_ = -1;
};

}  // namespace locusbayes
