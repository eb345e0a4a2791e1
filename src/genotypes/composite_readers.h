// Readers that delegate to other readers.
#pragma once

#include "genotypes/reader.h"

namespace locusbayes {

// Each takes a file number. The last two throw the user's error.
struct FileCallbacks {
  std::function<std::unique_ptr<Reader>(int)> open;
  std::function<void(int)> check_unchanged;
  std::function<void(int, const char* message)> report_error;
};

// Reads one or more files, opened on demand. Variant j is in file_numbers[j].
std::unique_ptr<Reader> open_files(SharedSelection samples,
                                   std::vector<int> file_numbers,
                                   FileCallbacks callbacks);

struct SourceMetadata {
  // Per variant. `unit` may be empty, and `is_sex_linked` if there is no male.
  std::vector<bool> is_score, is_sex_linked;
  Vector unit;
  std::vector<int> male_indices;  // Stored indices.
  Vector missing_codes;
  std::function<void(int variant, const Vector& values)> report_invalid;
  std::function<void()> check_interrupt;
};

// Sets each variant's ValueEncoding, and reports the invalid values that are
// not among `missing_codes`.
std::unique_ptr<Reader> open_validating(std::unique_ptr<Reader> source,
                                        SourceMetadata metadata);

}  // namespace locusbayes
