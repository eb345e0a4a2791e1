// The bytes of a plain, gzip or bgzip file.
#pragma once

#include <zlib.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace locusbayes {

// Calls inflate() directly, because gzread() reports a corrupt block header, or
// a bgzip file truncated between two blocks, as the end of the data.
class ByteSource {
 public:
  explicit ByteSource(const std::string& path);
  ~ByteSource();
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  // Reads `size` bytes, or fewer at the verified end of the file.
  std::size_t read(char* output, std::size_t size);

 private:
  struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool fill_input();
  void copy_input();
  void inflate_input();
  void skip_padding();

  std::unique_ptr<std::FILE, FileCloser> file_;
  std::vector<unsigned char> input_;
  z_stream stream_{};
  gz_header header_{};
  std::array<unsigned char, 2> extra_field_{};
  bool is_gzip_ = false;
  bool is_at_valid_end_ = true;
};

// Complete lines of a bgzip file, between two virtual offsets: a block's file
// offset times 65536, plus an offset into its decompressed text.
struct FileSpan {
  static constexpr std::uint64_t kEnd =
      std::numeric_limits<std::uint64_t>::max();

  std::uint64_t begin;
  std::uint64_t end;
};

// std::nullopt selects the entire file, in any format.
using FileSpans = std::optional<std::vector<FileSpan>>;

[[noreturn]] void throw_stale_index();

// The concatenated bytes of the spans from find_spans().
class SpanSource {
 public:
  SpanSource(const std::string& path, std::vector<FileSpan> spans);
  ~SpanSource() { inflateEnd(&stream_); }
  SpanSource(const SpanSource&) = delete;
  SpanSource& operator=(const SpanSource&) = delete;

  std::size_t read(char* output, std::size_t size);

 private:
  void read_block();
  void load_compressed(std::uint64_t start);
  std::size_t inflate_block(std::uint64_t start);

  std::ifstream file_;
  std::uint64_t file_size_ = 0;
  std::vector<FileSpan> spans_;  // `begin` advances during reading.
  std::size_t span_index_ = 0;
  std::string compressed_;
  std::string text_;
  std::string_view unread_;
  z_stream stream_{};
};

}  // namespace locusbayes
