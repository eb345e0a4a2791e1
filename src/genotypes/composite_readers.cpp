#include "genotypes/composite_readers.h"

#include <deque>
#include <map>

#include "genotypes/constants.h"
#include "io/file_error.h"

namespace locusbayes {
namespace {

class MultiFileReader : public Reader {
 public:
  MultiFileReader(SharedSelection samples, std::vector<int> file_numbers,
                  FileCallbacks callbacks, std::unique_ptr<Reader> first)
      : Reader(std::move(samples), first ? first->bytes_per_variant() : 0),
        file_numbers_(std::move(file_numbers)),
        callbacks_(std::move(callbacks)) {
    std::map<int, int> counts;
    for (const int file : file_numbers_)
      local_indices_.push_back(counts[file]++);
    if (first) readers_.emplace_back(file_numbers_[0], std::move(first));
  }

  std::vector<StoredVariant> fetch(const std::vector<int>& variants) override {
    std::map<int, std::vector<std::size_t>> columns_by_file;
    for (std::size_t j = 0; j < variants.size(); ++j) {
      columns_by_file[file_numbers_.at(variants[j])].push_back(j);
    }
    std::vector<StoredVariant> stored(variants.size());
    for (const auto& [file, columns] : columns_by_file) {
      std::vector<int> indices;
      for (const auto j : columns)
        indices.push_back(local_indices_[variants[j]]);
      callbacks_.check_unchanged(file);
      try {
        const auto fetched = get_reader(file).fetch(indices);
        for (std::size_t i = 0; i < columns.size(); ++i) {
          stored[columns[i]] = fetched[i];
        }
      } catch (const FileError& error) {
        callbacks_.report_error(file, error.what());
      }
    }
    return stored;
  }

 private:
  Reader& get_reader(int file) {
    for (const auto& [open_file, reader] : readers_) {
      if (open_file == file) return *reader;
    }
    if (readers_.size() == kMaxOpenFiles) readers_.pop_front();
    return *readers_.emplace_back(file, callbacks_.open(file)).second;
  }

  std::vector<int> file_numbers_;
  std::vector<int> local_indices_;  // Among the variants of the same file.
  FileCallbacks callbacks_;
  std::deque<std::pair<int, std::unique_ptr<Reader>>> readers_;
};

class ValidatingReader : public Reader {
 public:
  ValidatingReader(std::unique_ptr<Reader> source, SourceMetadata metadata)
      : Reader(source->selection(), source->bytes_per_variant()),
        source_(std::move(source)),
        metadata_(std::move(metadata)) {
    if (metadata_.male_indices.empty()) return;
    Bits stored(count_words(selection()->stored_count()));
    for (const std::size_t index : metadata_.male_indices) {
      stored.at(index / 64) |= std::uint64_t{1} << index % 64;
    }
    males_ = selection()->select(stored);
  }

  std::vector<StoredVariant> fetch(const std::vector<int>& variants) override {
    metadata_.check_interrupt();
    std::vector<StoredVariant> stored = source_->fetch(variants);
    Vector invalid;
    for (std::size_t j = 0; j < stored.size(); ++j) {
      const int variant = variants[j];
      ValueEncoding& encoding = stored[j].encoding;
      encoding.is_score = metadata_.is_score.at(variant);
      if (!metadata_.unit.empty()) encoding.unit = metadata_.unit.at(variant);
      if (!males_.empty() && metadata_.is_sex_linked.at(variant)) {
        encoding.haploid = males_.data();
      }
      stored[j].values->list_invalid(*selection(), encoding, invalid);
      for (const double code : metadata_.missing_codes) {
        invalid.erase(std::remove(invalid.begin(), invalid.end(), code),
                      invalid.end());
      }
      if (!invalid.empty()) metadata_.report_invalid(variant, invalid);
    }
    return stored;
  }

 private:
  std::unique_ptr<Reader> source_;
  SourceMetadata metadata_;
  Bits males_;
};

}  // namespace

std::unique_ptr<Reader> open_files(SharedSelection samples,
                                   std::vector<int> file_numbers,
                                   FileCallbacks callbacks) {
  auto first = file_numbers.empty() ? nullptr : callbacks.open(file_numbers[0]);
  return std::make_unique<MultiFileReader>(
      std::move(samples), std::move(file_numbers), std::move(callbacks),
      std::move(first));
}

std::unique_ptr<Reader> open_validating(std::unique_ptr<Reader> source,
                                        SourceMetadata metadata) {
  return std::make_unique<ValidatingReader>(std::move(source),
                                            std::move(metadata));
}

}  // namespace locusbayes
