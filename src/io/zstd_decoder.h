// Zstandard decompression by the system's libzstd. The library is loaded at run
// time, so building the package needs neither it nor its headers.
#pragma once

#include <cstddef>
#include <memory>

namespace locusbayes {

class ZstdDecoder {
 public:
  // Loads the file that the environment variable LOCUSBAYES_ZSTD_LIBRARY names,
  // or else the system's library. Main thread only.
  ZstdDecoder();

  bool is_loaded() const { return decompress_ != nullptr; }

  // Whether `input` is valid and decompresses to exactly `output_size` bytes.
  // Requires is_loaded(). Thread-safe.
  bool decompress(const void* input, std::size_t input_size, void* output,
                  std::size_t output_size) const {
    // The library's error codes are larger than any buffer size.
    return decompress_(output, output_size, input, input_size) == output_size;
  }

 private:
  // The type of ZSTD_decompress, which is part of the library's stable ABI.
  using Decompress = std::size_t (*)(void*, std::size_t, const void*,
                                     std::size_t);

  void load(const char* path);

  std::shared_ptr<void> library_;
  Decompress decompress_ = nullptr;
};

}  // namespace locusbayes
