// Reads selected columns of a delimited file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/task_pool.h"
#include "io/byte_source.h"
#include "io/columns.h"
#include "io/region_index.h"

namespace locusbayes {

// Keeps the rows that may lie in `regions`. A chromosome name that is not in
// `groups` gets group 0, which has a copy of every region.
struct RowFilter {
  std::size_t chr_field;
  std::size_t pos_field;
  // If `pos_field` equals `chr_field`, extracts both from an ID such as 1:100.
  std::pair<std::string_view, double> (*parse_site)(std::string_view id);
  std::map<std::string, int, std::less<>> groups;
  RegionIndex regions;
};

struct TableLayout {
  char separator;
  std::uint64_t header_line;
  std::size_t field_count;                   // Fields in each row.
  std::vector<std::size_t> selected_fields;  // 0-based, for each column.
  bool has_decimal_commas;
  std::optional<RowFilter> filter;
  FileSpans spans;
};

struct TableSummary {
  bool is_last_line_ended = true;
  std::set<std::string> chromosomes;  // Of the rows given to the filter.
};

// Appends each row below the header to `columns`, which start empty. Skips
// empty rows, comments and repeated headers, and throws FileError on any other
// line with the wrong field count.
TableSummary read_table(const std::string& path, const TableLayout& layout,
                        std::vector<Column>& columns, const TaskPool& pool);

struct NumberedLine {
  std::string text;
  double number;
};

// Up to `max_count` leading lines that could be a header or a row.
std::vector<NumberedLine> read_leading_lines(
    const std::string& path, std::size_t max_count,
    const CheckInterrupt& check_interrupt);

}  // namespace locusbayes
