// Bindings that index genotype files and set files.
#include <Rcpp/Light>
#include <array>
#include <map>
#include <string>

#include "genotypes/formats.h"
#include "r/regions.h"

using namespace locusbayes;
using Rcpp::Named;

namespace {

Rcpp::CharacterVector wrap_text(const TextColumn& column) {
  const auto size = static_cast<R_xlen_t>(column.size());
  Rcpp::CharacterVector strings(size);
  // Chromosomes and alleles repeat, and R's string cache lookup is slow.
  std::array<R_xlen_t, 256> last_ending_in{};
  for (R_xlen_t i = 0; i < size; ++i) {
    if (i % 65536 == 65535) Rcpp::checkUserInterrupt();
    const std::string_view text = column[i];
    if (text.empty()) continue;
    R_xlen_t& last = last_ending_in[static_cast<unsigned char>(text.back())];
    SET_STRING_ELT(
        strings, i,
        last < i && column[last] == text
            ? STRING_ELT(strings, last)
            : Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()),
                             CE_UTF8));
    last = i;
  }
  return strings;
}

Rcpp::List wrap_samples(const SampleTable& samples) {
  return Rcpp::List::create(Named("family_id") = wrap_text(samples.family_id),
                            Named("id") = wrap_text(samples.id),
                            Named("male_indices") = samples.male_indices);
}

Rcpp::List wrap_variants(const VariantTable& table) {
  return Rcpp::List::create(
      Named("id") = wrap_text(table.id), Named("chr") = wrap_text(table.chr),
      Named("pos") = table.pos,
      Named("effect_allele") = wrap_text(table.effect_allele),
      Named("other_allele") = wrap_text(table.other_allele));
}

Rcpp::List wrap_index(const FileIndex& index) {
  return Rcpp::List::create(Named("samples") = wrap_samples(index.samples),
                            Named("variants") = wrap_variants(index.variants),
                            Named("record") = index.variants.record,
                            Named("allele") = index.variants.allele,
                            Named("knows_ref") = index.variants.knows_ref);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List read_words_cpp(const std::string& path) {
  const WordTable table = read_words(path, Rcpp::checkUserInterrupt);
  return Rcpp::List::create(Named("word") = wrap_text(table.words),
                            Named("line") = table.line_numbers,
                            Named("width") = table.word_counts);
}

// The start of the first line that is not blank.
// [[Rcpp::export(rng = false)]]
std::string read_first_line_cpp(const std::string& path) {
  NonBlankLineReader lines(path, Rcpp::checkUserInterrupt);
  return lines.next() ? std::string(lines.line().substr(0, 100)) : "";
}

// [[Rcpp::export(rng = false)]]
Rcpp::List read_sample_file_cpp(const std::string& path, bool allows_id_list) {
  return wrap_samples(
      read_sample_file(path, allows_id_list, Rcpp::checkUserInterrupt));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List read_plink_variants_cpp(const std::string& path) {
  return wrap_index({{}, read_plink_variants(path, Rcpp::checkUserInterrupt)});
}

// [[Rcpp::export(rng = false)]]
void check_bed_cpp(const std::string& path, int sample_count,
                   int variant_count) {
  check_bed(path, sample_count, variant_count);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List index_bgen_cpp(const std::string& path) {
  const BgenIndex index = index_bgen(path, Rcpp::checkUserInterrupt);
  Rcpp::List result = wrap_index(index);
  result["sample_count"] = index.sample_count;
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List index_raw_cpp(const std::string& path) {
  return wrap_index(index_raw(path, Rcpp::checkUserInterrupt));
}

// `get_regions` is NULL to index every line, or an R function that returns the
// sorted regions of a chromosome, all in group 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List index_vcf_cpp(const std::string& path, SEXP spans,
                         SEXP get_regions) {
  std::map<std::string, RegionIndex, std::less<>> regions;
  const auto is_requested = [&](std::string_view chr, double pos) {
    if (Rf_isNull(get_regions)) return true;
    auto found = regions.find(chr);
    if (found == regions.end()) {
      const std::string name(chr);
      const Rcpp::Function callback(get_regions);
      found = regions.emplace(name, RegionIndex(as_region_list(callback(name))))
                  .first;
    }
    return found->second.contains(0, pos);
  };
  const VcfIndex index =
      index_vcf(path, as_spans(spans), is_requested, Rcpp::checkUserInterrupt);
  Rcpp::List result = wrap_index(index);
  result["has_calls"] = index.has_calls;
  result["has_dosages"] = index.has_dosages;
  return result;
}
