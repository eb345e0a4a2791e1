// The sample and variant tables of genotype files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"
#include "io/text_column.h"

namespace locusbayes {

struct SampleTable {
  TextColumn family_id;  // Empty if the file has none.
  TextColumn id;
  std::vector<int> male_indices;  // 1-based.

  // `sex` is PLINK's code, or a word such as "M".
  void add(std::string_view new_id, std::string_view sex);
};

struct VariantTable {
  TextColumn id, chr, effect_allele, other_allele;
  std::vector<double> pos;
  // Each variant's record in the file, and the allele of that record that it
  // counts. Empty for formats that do not need them.
  std::vector<double> record;
  std::vector<int> allele;
  // Whether `other_allele` is REF, and not marked as provisional.
  std::vector<bool> knows_ref;

  void add(std::string_view new_id, std::string_view new_chr, double new_pos,
           std::string_view effect, std::string_view other);
};

struct FileIndex {
  SampleTable samples;
  VariantTable variants;
};

// Every word of a file, with each non-blank line's number and word count.
struct WordTable {
  TextColumn words;
  std::vector<double> line_numbers;
  std::vector<int> word_counts;
};
WordTable read_words(const std::string& path,
                     const CheckInterrupt& check_interrupt);

// Fails on the current line unless `text` is an integer.
double parse_position(std::string_view text, const NonBlankLineReader& lines);

// Whether an INFO field has PLINK's flag PR, for a provisional REF allele.
bool has_provisional_flag(std::string_view info);

// Reads a .fam, .psam or .sample file. With `allows_id_list`, it also reads
// lines of an ID alone, or of FID and IID, without a header.
SampleTable read_sample_file(const std::string& path, bool allows_id_list,
                             const CheckInterrupt& check_interrupt);

// Reads a .bim or .pvar. The effect allele is ALT (several, with commas), which
// is the first of the two in a .bim.
VariantTable read_plink_variants(const std::string& path,
                                 const CheckInterrupt& check_interrupt);

}  // namespace locusbayes
