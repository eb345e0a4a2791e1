#include "io/table_reader.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <tuple>
#include <type_traits>

#include "io/fields.h"
#include "io/line_reader.h"

namespace locusbayes {
namespace {

using Fields = FieldSplitter::Fields;

// Far above any row of summary statistics.
constexpr std::size_t kMaxTableLineMegabytes = 16;

// Empty, or part of a horizontal rule under the header.
bool is_blank(std::string_view field) {
  return std::all_of(field.begin(), field.end(),
                     [](char c) { return c == '-' || c == '='; });
}

bool is_comment(std::string_view line) {
  return !line.empty() && line[0] == '#' &&
         (line.size() == 1 || line[1] == '#' || line[1] == ' ');
}

Column make_empty_column(const Column& column) {
  if (const auto* numbers = std::get_if<NumberColumn>(&column)) {
    return NumberColumn{numbers->parser.clone_settings(), {}, {}};
  }
  if (std::holds_alternative<LabelColumn>(column)) return LabelColumn();
  return TextColumn();
}

// The lines that one thread is parsing. They are numbered from 1, because
// earlier blocks may not have been counted yet.
class Block {
 public:
  Block(const TableLayout& layout, const std::string& header,
        const std::vector<Column>& columns)
      : layout_(layout),
        header_(header),
        splitter_(layout.separator),
        cells_(columns.size()),
        level_codes_(columns.size()) {
    for (const Column& column : columns)
      chunks_.push_back(make_empty_column(column));
  }

  std::string text;
  std::set<std::string> chromosomes;

  std::uint64_t line_count() const { return line_count_; }
  std::size_t row_count() const { return lines_.size(); }

  void parse() {
    split();
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      std::visit([&](auto& chunk) { parse_cells(chunk, cells_[i]); },
                 chunks_[i]);
    }
  }

  // Called in file order, so the first error in the file is reported.
  void append_to(std::vector<Column>& columns, std::uint64_t line_offset) {
    line_offset_ = line_offset;
    if (!error_message_.empty()) {
      throw FileError(format_line_number(get_file_line_number(line_count_)) +
                      " " + error_message_);
    }
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      std::visit(
          [&](auto& chunk) {
            append(std::get<std::decay_t<decltype(chunk)>>(columns[i]), chunk,
                   i);
          },
          chunks_[i]);
    }
  }

 private:
  std::uint64_t get_file_line_number(std::uint64_t line) const {
    return layout_.spans ? 0 : line_offset_ + line;
  }

  void split() {
    splitter_ = FieldSplitter(layout_.separator);
    for (Fields& cells : cells_) cells.clear();
    lines_.clear();
    line_count_ = 0;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_line(rest);
      ++line_count_;
      if (line == header_ || is_comment(line)) continue;
      const Fields& fields = splitter_.split(line);
      if (std::all_of(fields.begin(), fields.end(), is_blank)) continue;
      if (fields.size() != layout_.field_count) {
        if (fields.size() == 1 && line[0] == '#') continue;
        if (!check_field_count(fields)) return;
      }
      if (layout_.filter && !matches_filter(*layout_.filter, fields)) continue;
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        cells_[i].push_back(fields[layout_.selected_fields[i]]);
      }
      lines_.push_back(line_count_);
    }
  }

  bool check_field_count(const Fields& fields) {
    const auto field_count = static_cast<std::ptrdiff_t>(layout_.field_count);
    if (fields.size() > layout_.field_count &&
        std::all_of(fields.begin() + field_count, fields.end(), is_blank)) {
      return true;
    }
    error_message_ =
        "has " + std::to_string(fields.size()) +
        (fields.size() == 1 ? " field" : " fields") + " where the header has " +
        std::to_string(field_count) +
        ". The file may be cut off, or contain a note, an extra separator or "
        "a line break inside a field. Correct or remove that line.";
    return false;
  }

  bool matches_filter(const RowFilter& filter, const Fields& fields) {
    std::string_view chr = fields[filter.chr_field];
    double pos = 0;
    if (filter.pos_field == filter.chr_field) {
      std::tie(chr, pos) = filter.parse_site(chr);
    } else if (!NumberParser(NumberKind::kCount, layout_.has_decimal_commas)
                    .parse(fields[filter.pos_field], pos)) {
      return false;
    }
    if (chr.empty() || std::isnan(pos)) return false;
    if (chr != last_chr_) {
      constexpr std::size_t kMaxRecordedChromosomes = 1000;
      last_chr_ = chr;
      if (chromosomes.size() < kMaxRecordedChromosomes)
        chromosomes.insert(last_chr_);
      const auto entry = filter.groups.find(chr);
      last_group_ = entry == filter.groups.end() ? 0 : entry->second;
    }
    return filter.regions.contains(last_group_, pos);
  }

  void parse_cells(NumberColumn& chunk, const Fields& cells,
                   const NumberColumn* reference = nullptr) const {
    chunk.parser =
        reference ? reference->parser : chunk.parser.clone_settings();
    chunk.values.clear();
    chunk.parse_failures = {};
    for (std::size_t row = 0; row < cells.size(); ++row) {
      double value = 0;
      if (!chunk.parser.parse(cells[row], value)) {
        value = get_missing_number();
        if (chunk.parse_failures.count++ == 0) {
          chunk.parse_failures.first_line = lines_[row];
          chunk.parse_failures.first_text = format_excerpt(cells[row]);
        }
      }
      chunk.values.push_back(value);
    }
  }

  static void parse_cells(LabelColumn& chunk, const Fields& cells) {
    chunk.codes.clear();
    for (const std::string_view cell : cells) chunk.push_back(cell);
  }

  static void parse_cells(TextColumn& chunk, const Fields& cells) {
    chunk.clear();
    for (const std::string_view cell : cells) {
      chunk.push_back(is_missing_text(cell) ? std::string_view() : cell);
    }
  }

  void append(NumberColumn& column, NumberColumn& chunk, std::size_t i) const {
    // A block with another decimal mark is parsed again with the column's.
    if (!column.parser.merge_decimal_mark(chunk.parser))
      parse_cells(chunk, cells_[i], &column);
    column.values.append(chunk.values.begin(), chunk.values.size());
    if (column.parse_failures.count == 0) {
      column.parse_failures.first_line =
          get_file_line_number(chunk.parse_failures.first_line);
      column.parse_failures.first_text = chunk.parse_failures.first_text;
    }
    column.parse_failures.count += chunk.parse_failures.count;
  }

  void append(LabelColumn& column, const LabelColumn& chunk, std::size_t i) {
    std::vector<int>& codes = level_codes_[i];
    while (codes.size() < chunk.levels.size()) {
      codes.push_back(column.encode(chunk.levels[codes.size()]));
    }
    for (const int code : chunk.codes) {
      column.codes.push_back(code > 0 ? codes[code - 1] : code);
    }
  }

  static void append(TextColumn& column, const TextColumn& chunk, std::size_t) {
    column.append(chunk);
  }

  const TableLayout& layout_;
  const std::string& header_;
  FieldSplitter splitter_;
  std::vector<Fields> cells_;         // By column; views into `text`.
  std::vector<std::uint64_t> lines_;  // The line number of each row.
  std::vector<Column> chunks_;
  std::vector<std::vector<int>> level_codes_;  // Block code to table code.
  std::uint64_t line_count_ = 0;
  std::uint64_t line_offset_ = 0;
  std::string error_message_;  // For the last line that was split.
  std::string last_chr_;
  int last_group_ = 0;
};

// Decompression is serial, so it runs under a mutex. Each thread parses its
// block while another decompresses, and blocks are appended in file order.
class TableReader {
 public:
  TableReader(const std::string& path, const TableLayout& layout,
              std::vector<Column>& columns)
      : layout_(layout),
        columns_(columns),
        lines_(path, kMaxTableLineMegabytes, layout.spans) {
    for (const Column& column : columns)
      prototypes_.push_back(make_empty_column(column));
    std::string_view line;
    while (!layout.spans && line_count_ < layout.header_line &&
           lines_.next(line)) {
      header_ = line;
      ++line_count_;
    }
  }

  TableSummary summary;

  void process_blocks(TaskContext& context) {
    Block block(layout_, header_, prototypes_);
    while (const std::optional<std::size_t> block_index = read_block(block)) {
      block.parse();
      std::unique_lock<std::mutex> lock(append_mutex_);
      do {
        context.check_cancelled();
      } while (!block_appended_.wait_for(
          lock, std::chrono::milliseconds(10),
          [&] { return appended_count_ == *block_index; }));
      append(block);
      ++appended_count_;
      block_appended_.notify_all();
    }
  }

 private:
  // Returns the block's index in the file, or nothing at the end.
  std::optional<std::size_t> read_block(Block& block) {
    const std::lock_guard<std::mutex> lock(read_mutex_);
    if (has_ended_) return {};
    has_ended_ = true;  // Remains true if the reader throws.
    if (!lines_.next_block(block.text)) return {};
    has_ended_ = false;
    return read_count_++;
  }

  void append(Block& block) {
    row_count_ += block.row_count();
    if (row_count_ >=
        static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      throw FileError("It exceeds the limit of 2 billion rows. Split it.");
    }
    block.append_to(columns_, line_count_);
    line_count_ += block.line_count();
    summary.is_last_line_ended = block.text.back() == '\n';
    summary.chromosomes.merge(block.chromosomes);
  }

  const TableLayout& layout_;
  std::vector<Column>& columns_;
  std::vector<Column> prototypes_;
  std::string header_;

  std::mutex read_mutex_;
  LineReader lines_;
  std::size_t read_count_ = 0;
  bool has_ended_ = false;

  std::mutex append_mutex_;
  std::condition_variable block_appended_;
  std::size_t appended_count_ = 0;
  std::size_t row_count_ = 0;
  std::uint64_t line_count_ = 0;
};

}  // namespace

TableSummary read_table(const std::string& path, const TableLayout& layout,
                        std::vector<Column>& columns, const TaskPool& pool) {
  // Further threads would block on decompression.
  constexpr std::size_t kMaxThreads = 4;
  TableReader reader(path, layout, columns);
  pool.run(kMaxThreads, [&](std::size_t, TaskContext& context) {
    reader.process_blocks(context);
  });
  return reader.summary;
}

std::vector<NumberedLine> read_leading_lines(
    const std::string& path, std::size_t max_count,
    const CheckInterrupt& check_interrupt) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  LineReader reader(path, kMaxTableLineMegabytes);
  std::vector<NumberedLine> lines;
  std::size_t byte_count = 0;
  std::string_view line;
  while (lines.size() < max_count && byte_count < kMaxBytes &&
         reader.next(line)) {
    if (reader.line_number() % 65536 == 0) check_interrupt();
    if (line.substr(0, 2) == "##" ||
        line.find_first_not_of(" \t,;|\"") == std::string_view::npos) {
      continue;
    }
    lines.push_back(
        {std::string(line), static_cast<double>(reader.line_number())});
    byte_count += line.size();
  }
  return lines;
}

}  // namespace locusbayes
