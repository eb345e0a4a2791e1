#include "io/tabix_index.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "io/fields.h"
#include "io/line_reader.h"
#include "io/number_parser.h"

namespace locusbayes {
namespace {

constexpr std::size_t kReadSize = std::size_t{1} << 16;

[[noreturn]] void throw_corrupt_index() {
  throw FileError(
      "Its index is damaged, or is not a tabix or CSI index. Index the file "
      "again with `tabix -f`, or delete the index.");
}

// Merges spans that overlap in a block, so that none is decompressed twice.
std::vector<FileSpan> merge_spans(std::vector<FileSpan> spans) {
  std::sort(spans.begin(), spans.end(),
            [](FileSpan a, FileSpan b) { return a.begin < b.begin; });
  std::vector<FileSpan> result;
  for (const FileSpan span : spans) {
    if (!result.empty() && span.begin >> 16 <= result.back().end >> 16) {
      result.back().end = std::max(result.back().end, span.end);
    } else {
      result.push_back(span);
    }
  }
  return result;
}

using Chromosome = TabixIndex::Chromosome;
using Chunk = TabixIndex::Chunk;
using LinearEntry = TabixIndex::LinearEntry;

class IndexParser {
 public:
  explicit IndexParser(const std::string& path) : source_(path) {}

  TabixIndex index;

  void read_header();
  void read_chromosome();

 private:
  std::string_view take_bytes(std::size_t size);
  std::uint64_t take_number(std::size_t size);
  std::size_t take_count();
  void read_names();

  ByteSource source_;
  std::string buffer_;
  std::size_t offset_ = 0;
  bool is_csi_ = false;
  std::size_t min_shift_ = 14;
  std::size_t depth_ = 5;
};

void IndexParser::read_header() {
  const std::string_view magic = take_bytes(4);
  is_csi_ = magic == "CSI\1";
  if (!is_csi_ && magic != "TBI\1") throw_corrupt_index();
  if (is_csi_) {
    min_shift_ = take_count();
    depth_ = take_count();
    if (depth_ > 10 || min_shift_ + 3 * depth_ > 62) throw_corrupt_index();
  }
  // The chromosome count in TBI; in CSI, the size of the tabix header.
  const std::size_t count = take_count();
  if (is_csi_ && count == 0) return;  // It indexes a binary file.
  read_names();
  if ((is_csi_ ? take_count() : count) != index.names.size())
    throw_corrupt_index();
}

std::string_view IndexParser::take_bytes(std::size_t size) {
  while (buffer_.size() - offset_ < size) {
    buffer_.erase(0, offset_);
    offset_ = 0;
    const std::size_t buffered_size = buffer_.size();
    buffer_.resize(buffered_size + kReadSize);
    try {
      buffer_.resize(buffered_size +
                     source_.read(&buffer_[buffered_size], kReadSize));
    } catch (const FileError&) {
      throw_corrupt_index();
    }
    if (buffer_.size() == buffered_size) throw_corrupt_index();
  }
  offset_ += size;
  return std::string_view(buffer_).substr(offset_ - size, size);
}

std::uint64_t IndexParser::take_number(std::size_t size) {
  const std::string_view bytes = take_bytes(size);
  std::uint64_t number = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    number = number << 8 | static_cast<unsigned char>(*byte);
  }
  return number;
}

std::size_t IndexParser::take_count() {
  constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 26;
  const std::uint64_t count = take_number(4);
  if (count > kMaxCount) throw_corrupt_index();
  return count;
}

void IndexParser::read_names() {
  take_bytes(4);  // The file format.
  index.chr_column = static_cast<int>(take_count());
  index.pos_column = static_cast<int>(take_count());
  take_bytes(4);  // The column of end positions.
  index.comment = static_cast<char>(take_number(4));
  take_bytes(4);  // The header line count.
  for (std::string_view names = take_bytes(take_count()); !names.empty();) {
    index.names.emplace_back(take_field(names, '\0'));
  }
}

// Bin 0 covers a chromosome, and each level has 8 bins for each one above it.
void IndexParser::read_chromosome() {
  Chromosome& result = index.chromosomes.emplace_back();
  for (std::size_t bin_count = take_count(); bin_count > 0; --bin_count) {
    std::uint64_t bin_index = take_number(4);
    const std::uint64_t first_offset = is_csi_ ? take_number(8) : 0;
    std::size_t level = 0;
    for (; level <= depth_ && bin_index >> (3 * level) > 0; ++level) {
      bin_index -= std::uint64_t{1} << (3 * level);
    }
    const std::size_t chunk_count = take_count();
    if (level > depth_) {
      take_bytes(16 * chunk_count);  // The pseudo-bin of line counts.
      continue;
    }
    const auto width = static_cast<double>(
        std::uint64_t{1} << (min_shift_ + 3 * (depth_ - level)));
    const double low = static_cast<double>(bin_index) * width;
    if (is_csi_) result.linear_index.push_back({low + 1, first_offset});
    for (std::size_t i = 0; i < chunk_count; ++i) {
      const FileSpan span{take_number(8), take_number(8)};
      index.end = std::max(index.end, span.end);
      // Both ends are included, as positions may be 0-based or 1-based.
      result.chunks.push_back({low, low + width, span});
    }
  }
  const std::size_t window_count = is_csi_ ? 0 : take_count();
  for (std::size_t i = 0; i < window_count; ++i) {
    result.linear_index.push_back(
        {static_cast<double>(i << min_shift_) + 1, take_number(8)});
  }
  if (is_csi_) {
    std::sort(
        result.linear_index.begin(), result.linear_index.end(),
        [](LinearEntry a, LinearEntry b) { return a.position < b.position; });
  }
}

// `regions` are sorted by their starts.
void add_spans(const Chromosome& chromosome, const std::vector<Region>& regions,
               std::vector<FileSpan>& spans) {
  const std::vector<LinearEntry>& linear_index = chromosome.linear_index;
  std::vector<double> max_ends;  // The running maximum of the ends.
  max_ends.reserve(regions.size());
  for (const Region& region : regions) {
    max_ends.push_back(
        std::max(region.end, max_ends.empty() ? 0 : max_ends.back()));
  }
  for (Chunk chunk : chromosome.chunks) {
    const std::size_t first =
        std::lower_bound(max_ends.begin(), max_ends.end(), chunk.low) -
        max_ends.begin();
    if (first == regions.size() || regions[first].start > chunk.high) continue;
    const auto after = std::partition_point(
        linear_index.begin(), linear_index.end(), [&](LinearEntry entry) {
          return entry.position <= regions[first].start;
        });
    if (after != linear_index.begin()) {
      chunk.span.begin = std::max(chunk.span.begin, std::prev(after)->offset);
    }
    if (chunk.span.begin < chunk.span.end) spans.push_back(chunk.span);
  }
}

// Throws unless `line` is a comment, or lies on `name` within `chunk`.
void check_line(const TabixIndex& index, std::string_view line,
                const std::string& name, const Chunk& chunk) {
  if (line.empty() || line[0] == index.comment) return;
  const double pos = parse_number(get_field(line, index.pos_column - 1, '\t'))
                         .value_or(chunk.low);
  if (get_field(line, index.chr_column - 1, '\t') != name || pos < chunk.low ||
      pos > chunk.high) {
    throw_stale_index();
  }
}

// A line may be very long, so only its first few kilobytes are read.
void check_first_line(const TabixIndex& index, const std::string& path,
                      const std::string& name, const Chunk& chunk) {
  std::string start(4096, '\0');
  start.resize(SpanSource(path, {chunk.span}).read(start.data(), start.size()));
  if (start.empty()) throw_stale_index();
  std::string_view rest = start;
  const std::string_view line = take_line(rest);
  const int last_column = std::max(index.chr_column, index.pos_column);
  if (!rest.empty() || !get_field(line, last_column, '\t').empty()) {
    check_line(index, line, name, chunk);
  }
}

void check_lines(const TabixIndex& index, const std::string& path,
                 const std::string& name, const Chunk& chunk) {
  LineReader lines(path, LineReader::kMaxLineMegabytes,
                   std::vector<FileSpan>{chunk.span});
  for (std::string_view line; lines.next(line);) {
    check_line(index, line, name, chunk);
  }
}

// Almost any edit to a compressed file shifts all later offsets. So the parsed
// chromosomes must be followed by the next one, or by the end of the file.
void check_end(const TabixIndex& index, const std::string& path) {
  const Chunk rest{0, HUGE_VAL, {index.end, FileSpan::kEnd}};
  if (index.chromosomes.size() < index.names.size()) {
    check_first_line(index, path, index.names[index.chromosomes.size()], rest);
    return;
  }
  check_lines(index, path, "\n", rest);  // No line has that name.
  // A line added to the last block can leave its compressed size as it was.
  constexpr std::uint64_t kMaxCheckedSpan = std::uint64_t{1} << (16 + 18);
  if (index.chromosomes.empty()) return;
  for (const Chunk& chunk : index.chromosomes.back().chunks) {
    if (chunk.span.end == index.end &&
        chunk.span.end - chunk.span.begin < kMaxCheckedSpan) {
      check_lines(index, path, index.names.back(), chunk);
    }
  }
}

}  // namespace

TabixIndex read_index(const std::string& path, std::size_t max_chromosomes) {
  IndexParser parser(path);
  parser.read_header();
  const std::size_t count =
      std::min(max_chromosomes, parser.index.names.size());
  for (std::size_t i = 0; i < count; ++i) parser.read_chromosome();
  return std::move(parser.index);
}

std::vector<FileSpan> find_spans(const TabixIndex& index,
                                 const std::string& path,
                                 std::vector<Region> regions) {
  std::sort(regions.begin(), regions.end(),
            [](const Region& a, const Region& b) {
              return a.group != b.group ? a.group < b.group : a.start < b.start;
            });
  std::vector<FileSpan> spans;
  for (auto first = regions.begin(); first != regions.end();) {
    const auto last = std::find_if(
        first, regions.end(),
        [&](const Region& region) { return region.group != first->group; });
    const Chromosome& chromosome = index.chromosomes.at(first->group);
    const auto earliest =
        std::min_element(chromosome.chunks.begin(), chromosome.chunks.end(),
                         [](const Chunk& a, const Chunk& b) {
                           return a.span.begin < b.span.begin;
                         });
    if (earliest != chromosome.chunks.end()) {
      check_first_line(index, path, index.names[first->group], *earliest);
    }
    add_spans(chromosome, {first, last}, spans);
    first = last;
  }
  check_end(index, path);
  return merge_spans(std::move(spans));
}

}  // namespace locusbayes
