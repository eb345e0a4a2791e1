#include "genotypes/vcf_record.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "genotypes/constants.h"
#include "io/fields.h"
#include "io/number_parser.h"

namespace locusbayes {
namespace {

constexpr std::size_t kFixedFields = 9;
constexpr AlleleCount kMissing{NAN, 2};

bool is_phase_mark(char c) { return c == '/' || c == '|'; }

// The field at `index` of a sample's call; empty if `index` is -1.
std::string_view get_call_field(std::string_view call, int index) {
  return index < 0 ? std::string_view() : get_field(call, index, ':');
}

bool is_absent(std::string_view field) { return field.empty() || field == "."; }

int count_values(std::string_view list) {
  return 1 + static_cast<int>(std::count(list.begin(), list.end(), ','));
}

// NaN for a missing value, and no value for text that is not a number.
std::optional<double> parse_value(std::string_view text) {
  if (const auto value = parse_number(text)) return value;
  if (is_missing_text(text)) return NAN;
  return std::nullopt;
}

// The sums of P and of P * copies over the values in GP, each mapped to P by
// `get_probability`. `total` is -1 if a value is negative or not a number.
struct ProbabilitySums {
  double total = 0;
  double copies = 0;
};

template <class GetProbability>
ProbabilitySums sum_probabilities(std::string_view gp, int allele_count,
                                  int ploidy, int allele,
                                  GetProbability get_probability) {
  ProbabilitySums sums;
  // Diploid genotypes come in the order 0/0, 0/1, 1/1, 0/2, 1/2, 2/2.
  for (int second = 0; second < allele_count; ++second) {
    for (int first = ploidy == 1 ? second : 0; first <= second; ++first) {
      const double value = parse_value(take_field(gp, ',')).value_or(-1);
      if (value < 0) return {-1, 0};
      const double probability = get_probability(value);
      sums.total += probability;
      sums.copies += probability * ((first == allele) + (second == allele));
    }
  }
  return sums;
}

}  // namespace

// Counts in fixed-length runs, which compilers vectorise.
std::size_t count_tabs(std::string_view text) {
  constexpr std::size_t kRun = 128;
  std::size_t total = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    unsigned char tabs = 0;
    for (std::size_t i = 0; i < kRun; ++i) tabs += text[i] == '\t';
    total += tabs;
  }
  return total + std::count(text.begin(), text.end(), '\t');
}

VcfRecord::VcfRecord(const NonBlankLineReader& lines, std::size_t sample_count)
    : calls(lines.line()), lines_(lines) {
  lines.check_width(count_tabs(calls) + 1, kFixedFields + sample_count);
  for (std::string_view* field : {&chr, &pos, &id, &ref, &alt}) {
    *field = take_field(calls, '\t');
  }
  alt_count = count_values(alt);
  // INFO follows QUAL and FILTER.
  for (int i = 0; i < 3; ++i) info = take_field(calls, '\t');
  std::string_view format = take_field(calls, '\t');
  if (format.find(' ') != std::string_view::npos) {
    lines.fail("has the FORMAT " + format_excerpt(format) +
               ". Remove the spaces from the line's fields.");
  }
  for (int i = 0; !format.empty(); ++i) {
    const std::string_view key = take_field(format, ':');
    if (key == "GT") gt_index_ = i;
    if (key == "DS") ds_index_ = i;
    if (key == "HDS") hds_index_ = i;
    if (key == "GP") gp_index_ = i;
  }
}

AlleleCount VcfRecord::count(std::string_view call, int allele,
                             bool prefer_dosage) const {
  if ((prefer_dosage || !has_calls()) && has_dosages()) {
    const AlleleCount dosage = parse_dosage(call, allele);
    if (!std::isnan(dosage.value)) return dosage;
  }
  return parse_gt(get_call_field(call, gt_index_), allele);
}

AlleleCount VcfRecord::parse_gt(std::string_view gt, int allele) const {
  if (gt.empty()) return {NAN, 2};
  // From VCF 4.4 the first allele may have a phase mark too.
  std::size_t offset = is_phase_mark(gt[0]) ? 1 : 0;
  double copies = 0;
  for (int ploidy = 1;; ++ploidy, ++offset) {
    const std::size_t start = offset;
    long long number = 0;
    while (offset < gt.size() && gt[offset] >= '0' && gt[offset] <= '9' &&
           number <= alt_count) {
      number = number * 10 + (gt[offset++] - '0');
    }
    if (offset == start && offset < gt.size() && gt[offset] == '.') {
      copies = NAN;
      ++offset;
    }
    if (offset == start || number > alt_count ||
        (offset < gt.size() && !is_phase_mark(gt[offset]))) {
      lines_.fail("has the call " + format_excerpt(gt) + " with ALT " +
                  format_excerpt(alt) +
                  ". Calls must be numbers of listed alleles, such as 0/1.");
    }
    copies += number == allele;
    if (offset < gt.size()) continue;
    return {ploidy == 2 ? copies : copies * 2 / ploidy, ploidy};
  }
}

AlleleCount VcfRecord::parse_dosage(std::string_view call, int allele) const {
  const double dosage = parse_ds(get_call_field(call, ds_index_), allele);
  if (!std::isnan(dosage)) {
    const int ploidy = infer_ploidy(call, dosage);
    return {dosage * 2 / ploidy, ploidy};
  }
  const AlleleCount sum = parse_hds(get_call_field(call, hds_index_));
  if (!std::isnan(sum.value)) return sum;
  return parse_gp(get_call_field(call, gp_index_), allele);
}

int VcfRecord::infer_ploidy(std::string_view call, double dosage) const {
  const std::string_view gt = get_call_field(call, gt_index_);
  if (!is_absent(gt)) {
    return 1 + static_cast<int>(
                   std::count_if(gt.begin() + 1, gt.end(), is_phase_mark));
  }
  if (dosage > 1) return 2;
  const std::string_view hds = get_call_field(call, hds_index_);
  if (!is_absent(hds)) return count_values(hds) == alt_count ? 1 : 2;
  const std::string_view gp = get_call_field(call, gp_index_);
  if (!is_absent(gp)) return count_values(gp) == alt_count + 1 ? 1 : 2;
  // A lone dot is one missing allele.
  return gt.empty() ? 2 : 1;
}

double VcfRecord::parse_ds(std::string_view ds, int allele) const {
  if (is_absent(ds)) return NAN;
  const auto dosage = parse_value(get_field(ds, allele - 1, ','));
  if (!dosage || count_values(ds) != alt_count) {
    fail_dosage(ds, "DS must hold one number for each ALT allele.");
  }
  return *dosage;
}

AlleleCount VcfRecord::parse_hds(std::string_view hds) const {
  if (is_absent(hds)) return kMissing;
  const int ploidy = count_values(hds);
  double sum = 0;
  std::string_view rest = hds;
  for (int haplotype = 0; haplotype < ploidy; ++haplotype) {
    const double dosage = parse_value(take_field(rest, ',')).value_or(-1);
    // No specification orders the values of a multi-allelic site.
    if (dosage < 0 || dosage > 1 || (alt_count > 1 && !std::isnan(dosage))) {
      fail_dosage(hds,
                  "HDS must hold a number from 0 to 1 for each haplotype, on a "
                  "line with one ALT allele.");
    }
    sum += dosage;
  }
  return {sum * 2 / ploidy, ploidy};
}

// VCF 4.3 defines GP as probabilities, which imputation programs write in every
// version. VCF 4.2 defines it as Phred-scaled. No values sum to 1 both ways.
AlleleCount VcfRecord::parse_gp(std::string_view gp, int allele) const {
  if (is_absent(gp)) return kMissing;
  constexpr const char* kRule =
      "GP must hold a probability for each haploid or diploid genotype, and "
      "they must sum to 1.";
  const int allele_count = alt_count + 1;
  const int value_count = count_values(gp);
  const int ploidy = value_count == allele_count ? 1 : 2;
  if (ploidy == 2 && value_count != allele_count * (allele_count + 1) / 2) {
    fail_dosage(gp, kRule);
  }
  ProbabilitySums sums = sum_probabilities(gp, allele_count, ploidy, allele,
                                           [](double value) { return value; });
  if (sums.total < 0) fail_dosage(gp, kRule);
  if (!(sums.total >= kMinCalledProbability)) return kMissing;
  if (sums.total > 1 + kProbabilityTolerance) {
    sums = sum_probabilities(
        gp, allele_count, ploidy, allele,
        [](double phred) { return std::pow(10.0, -phred / 10); });
    if (std::abs(sums.total - 1) > kPhredTolerance) fail_dosage(gp, kRule);
  }
  return {sums.copies / sums.total, ploidy};
}

void VcfRecord::fail_dosage(std::string_view text, const char* rule) const {
  lines_.fail("has the dosage " + format_excerpt(text) + " with ALT " +
              format_excerpt(alt) + ". " + rule +
              (has_calls() ? " Leave out `dosage` to read the calls in GT."
                           : " Correct or remove the line."));
}

}  // namespace locusbayes
