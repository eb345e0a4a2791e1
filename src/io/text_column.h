// Strings stored contiguously in one buffer.
#pragma once

#include <cstddef>
#include <string_view>

#include "io/growing_array.h"

namespace locusbayes {

// The empty string represents a missing value.
class TextColumn {
 public:
  std::size_t size() const { return ends_.size(); }

  std::string_view operator[](std::size_t row) const {
    const std::size_t start = row == 0 ? 0 : ends_[row - 1];
    return {bytes_.begin() + start, ends_[row] - start};
  }

  void push_back(std::string_view text) {
    bytes_.append(text.data(), text.size());
    ends_.push_back(bytes_.size());
  }

  void append(const TextColumn& other) {
    const std::size_t start = bytes_.size();
    bytes_.append(other.bytes_.begin(), other.bytes_.size());
    for (const std::size_t end : other.ends_) ends_.push_back(start + end);
  }

  void clear() {
    bytes_.clear();
    ends_.clear();
  }

 private:
  GrowingArray<char> bytes_;
  GrowingArray<std::size_t> ends_;
};

}  // namespace locusbayes
