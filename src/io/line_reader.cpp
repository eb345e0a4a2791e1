#include "io/line_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/fields.h"

namespace locusbayes {
namespace {

constexpr std::size_t kReadSize = std::size_t{1} << 18;
constexpr std::size_t kBytesBetweenChecks = std::size_t{1} << 21;
constexpr std::size_t kNotFound = std::string::npos;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

LineReader::LineReader(const std::string& path, std::size_t max_line_megabytes,
                       const FileSpans& spans)
    : source_(open_source(path, spans)),
      max_line_megabytes_(max_line_megabytes) {}

LineReader::Source LineReader::open_source(const std::string& path,
                                           const FileSpans& spans) {
  if (spans) return Source(std::in_place_type<SpanSource>, path, *spans);
  return Source(std::in_place_type<ByteSource>, path);
}

bool LineReader::next(std::string_view& line) {
  if (unread_.empty()) {
    if (!read_block(block_)) return false;
    unread_ = block_;
  }
  line = take_line(unread_);
  ++line_number_;
  return true;
}

bool LineReader::next_block(std::string& block) {
  if (unread_.empty()) return read_block(block);
  block = unread_;
  unread_ = {};
  return true;
}

bool LineReader::read_block(std::string& block) {
  block = partial_line_;
  partial_line_.clear();
  while (!has_ended_) {
    const std::size_t search_start = block.size();
    append_bytes(block);
    const std::size_t first_end = block.find('\n', search_start);
    if (std::min(first_end, block.size()) > max_line_megabytes_ << 20) {
      throw FileError("A line is longer than the limit of " +
                      std::to_string(max_line_megabytes_) +
                      " MB. Check that this is the right file.");
    }
    if (first_end != kNotFound && !has_ended_) {
      const std::size_t size = block.rfind('\n') + 1;
      partial_line_.assign(block, size);
      block.resize(size);
      break;
    }
  }
  return !block.empty();
}

void LineReader::append_bytes(std::string& block) {
  const std::size_t start = block.size();
  block.resize(start + kReadSize);
  const std::size_t size = std::visit(
      [&](auto& source) { return source.read(&block[start], kReadSize); },
      source_);
  block.resize(start + size);
  has_ended_ = size < kReadSize;
  if (block.find('\0', start) != kNotFound) {
    throw FileError(
        "It contains NUL bytes, so it is binary, damaged or UTF-16. Save it as "
        "UTF-8 text.");
  }
  if (!has_started_) {
    has_started_ = true;
    if (block.compare(0, kByteOrderMark.size(), kByteOrderMark) == 0) {
      block.erase(0, kByteOrderMark.size());
    }
    lines_end_in_cr_ =
        block.find('\n') == kNotFound && block.find('\r') < kReadSize / 2;
  }
  if (lines_end_in_cr_) {
    std::replace(block.begin() + static_cast<std::ptrdiff_t>(start),
                 block.end(), '\r', '\n');
  }
}

std::string format_line_number(std::uint64_t number) {
  return number == 0 ? "A line in or near the region"
                     : "Line " + std::to_string(number);
}

NonBlankLineReader::NonBlankLineReader(const std::string& path,
                                       CheckInterrupt check_interrupt,
                                       const FileSpans& spans)
    : reader_(path, LineReader::kMaxLineMegabytes, spans),
      check_interrupt_(std::move(check_interrupt)),
      has_line_numbers_(!spans) {}

bool NonBlankLineReader::next() {
  do {
    if (unchecked_bytes_ > kBytesBetweenChecks) {
      unchecked_bytes_ = 0;
      check_interrupt_();
    }
    if (!reader_.next(line_)) return false;
    unchecked_bytes_ += line_.size() + 1;
    while (!line_.empty() && (line_.back() == ' ' || line_.back() == '\t'))
      line_.remove_suffix(1);
  } while (line_.empty());
  return true;
}

void NonBlankLineReader::fail(const std::string& message) const {
  throw FileError(format_line_number(has_line_numbers_ ? number() : 0) + " " +
                  message);
}

void NonBlankLineReader::check_width(std::size_t found,
                                     std::size_t expected) const {
  if (found == expected) return;
  fail("has " + std::to_string(found) + " fields, not " +
       std::to_string(expected) +
       ". The file is cut off or was edited; write or copy it again.");
}

void NonBlankLineReader::check_last_field() const {
  // Lines are views into a std::string, so only the file's end is a NUL.
  if (*(line_.data() + line_.size()) != '\0') return;
  std::vector<std::string_view> words;
  split_words(line_, words);
  const std::size_t previous_size =
      words.size() > 1 ? words.end()[-2].size() : 0;
  if (previous_size > 2 && words.back().size() < previous_size) {
    fail("stops at " + format_excerpt(words.back()) +
         " with no line end, so the file looks cut off. Copy it again or, if "
         "it is complete, add the line end.");
  }
}

}  // namespace locusbayes
