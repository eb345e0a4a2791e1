// The lines of a plain, gzip or bgzip text file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "io/byte_source.h"
#include "io/file_error.h"

namespace locusbayes {

// Removes the first line from `text` and returns it without its LF or CRLF.
inline std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  std::string_view line = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
  return line;
}

// Strips a byte-order mark, and accepts LF, CRLF or CR line endings. Throws
// FileError on a truncated, corrupt or binary file, so no line contains NUL.
class LineReader {
 public:
  // Sufficient for a VCF line of several million samples.
  static constexpr std::size_t kMaxLineMegabytes = 256;

  explicit LineReader(const std::string& path,
                      std::size_t max_line_megabytes = kMaxLineMegabytes,
                      const FileSpans& spans = {});

  // False at the end of the file. `line` is valid until the next call.
  bool next(std::string_view& line);

  // The 1-based number of the line that next() last returned.
  std::uint64_t line_number() const { return line_number_; }

  // Reads the next complete lines into `block`, for take_line() to split on
  // another thread. line_number() does not advance. False at end of file.
  bool next_block(std::string& block);

 private:
  using Source = std::variant<ByteSource, SpanSource>;

  static Source open_source(const std::string& path, const FileSpans& spans);
  bool read_block(std::string& block);
  void append_bytes(std::string& block);

  Source source_;
  std::size_t max_line_megabytes_;
  std::string block_;
  std::string_view unread_;
  std::string partial_line_;
  std::uint64_t line_number_ = 0;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool lines_end_in_cr_ = false;
};

// "Line 12" for a message. 0 is a line reached through an index, whose number
// is unknown.
std::string format_line_number(std::uint64_t number);

// Called periodically during a long loop. It throws to cancel the loop.
using CheckInterrupt = std::function<void()>;

// The lines that are not blank, without trailing spaces or tabs.
class NonBlankLineReader {
 public:
  NonBlankLineReader(const std::string& path, CheckInterrupt check_interrupt,
                     const FileSpans& spans = {});

  // False at the end of the file. line() is valid until the next call.
  bool next();
  std::string_view line() const { return line_; }
  std::uint64_t number() const { return reader_.line_number(); }

  // Throws a FileError that starts "Line 12 ", or for spans "A line ".
  [[noreturn]] void fail(const std::string& message) const;

  // Throws unless the field count `found` equals `expected`.
  void check_width(std::size_t found, std::size_t expected) const;

  // Throws if the last line is unterminated and its last field is shorter than
  // the previous one: 0/1 truncated to 0 would parse as a haploid call.
  void check_last_field() const;

 private:
  LineReader reader_;
  CheckInterrupt check_interrupt_;
  std::string_view line_;
  std::size_t unchecked_bytes_ = 0;
  bool has_line_numbers_;
};

}  // namespace locusbayes
