// Bindings that read delimited text files.
#include <string>
#include <utility>
#include <vector>

#include "io/table_reader.h"
#include "r/columns.h"
#include "r/regions.h"
#include "r/sumstats_columns.h"
#include "r/task_pool.h"
#include "variants/variant_id.h"

using namespace locusbayes;

namespace {

Column make_column(const std::string& kind, bool has_decimal_commas) {
  if (kind == "text") return TextColumn();
  if (kind == "label") return LabelColumn();
  return NumberColumn{{as_number_kind(kind), has_decimal_commas}, {}, {}};
}

std::pair<std::string_view, double> parse_site(std::string_view text) {
  const VariantId id = parse_variant_id(text);
  return {id.chr, static_cast<double>(id.pos)};
}

// `filter` is a result of row_filter().
RowFilter as_row_filter(const Rcpp::List& filter) {
  const std::vector<int> fields = filter["fields"];
  const std::vector<std::string> spellings = filter["spellings"];
  const std::vector<int> groups = filter["groups"];
  RowFilter result{static_cast<std::size_t>(fields.at(0) - 1),
                   static_cast<std::size_t>(fields.at(1) - 1),
                   parse_site,
                   {},
                   RegionIndex(as_region_list(filter["regions"]))};
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    result.groups.emplace(spellings[i], groups.at(i));
  }
  return result;
}

// R's garbage collector does not account for the columns' memory, so it is
// triggered here to free unreferenced tables.
void collect_garbage(double file_size) {
  constexpr double kBytesBetweenCollections = 1e8;
  static double bytes_read = 0;
  if (bytes_read > kBytesBetweenCollections) {
    bytes_read = 0;
    R_gc();
  }
  bytes_read += file_size;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List read_leading_lines_cpp(const std::string& path, int max_count) {
  const auto lines =
      read_leading_lines(path, max_count, Rcpp::checkUserInterrupt);
  return Rcpp::List::create(
      Rcpp::_["text"] = extract_column(lines, &NumberedLine::text),
      Rcpp::_["number"] = extract_column(lines, &NumberedLine::number));
}

// [[Rcpp::export(rng = false)]]
std::vector<std::vector<std::string>> split_fields_cpp(
    const std::vector<std::string>& lines, char separator) {
  FieldSplitter splitter(separator);
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : lines) {
    const FieldSplitter::Fields& fields = splitter.split(line);
    if (fields.size() > FieldSplitter::kMaxFields) {
      throw FileError(
          "A line has more than the limit of 100,000 fields. Check that this "
          "is the right file.");
    }
    rows.emplace_back(fields.begin(), fields.end());
  }
  return rows;
}

// `header` is a result of find_header(), `fields` are 1-based, `kinds` are
// those of `sumstats_roles`, and `filter` is NULL or a result of row_filter().
// [[Rcpp::export(rng = false)]]
Rcpp::List read_table_cpp(const std::string& path, const Rcpp::List& header,
                          const std::vector<int>& fields,
                          const std::vector<std::string>& kinds, SEXP filter,
                          int threads) {
  TableLayout layout{
      Rcpp::as<char>(header["separator"]),
      static_cast<std::uint64_t>(Rcpp::as<double>(header["line"])),
      static_cast<std::size_t>(Rf_xlength(header["names"])),
      {},
      Rcpp::as<bool>(header["has_decimal_commas"]),
      {},
      {}};
  if (Rf_isNull(filter)) {
    collect_garbage(header["file_size"]);
  } else {
    const Rcpp::List filter_list(filter);
    layout.filter = as_row_filter(filter_list);
    layout.spans = as_spans(filter_list["spans"]);
  }
  std::vector<Column> columns;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    layout.selected_fields.push_back(static_cast<std::size_t>(fields[i] - 1));
    columns.push_back(make_column(kinds[i], layout.has_decimal_commas));
  }
  const TableSummary summary =
      read_table(path, layout, columns, make_task_pool(threads));
  Rcpp::List result(columns.size());
  result.attr("is_last_line_ended") = summary.is_last_line_ended;
  result.attr("chromosomes") = summary.chromosomes;
  for (R_xlen_t i = 0; i < result.size(); ++i) {
    result[i] =
        std::visit([](auto& column) { return move_to_r(column); }, columns[i]);
  }
  return result;
}
