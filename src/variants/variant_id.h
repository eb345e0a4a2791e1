// Parses variant IDs, and generates them for variants that have none.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields.h"

namespace locusbayes {

// The components of an ID: empty or 0 where absent.
struct VariantId {
  std::string_view chr;
  std::int64_t pos = 0;
  std::string_view first_allele;
  std::string_view second_allele;
  std::string_view name;  // an rsID, or else the text before any alleles
};

// Accepts 1:100, chr1_100_A_G_b38, 1-100-A-G, 1:100_A/G, 1:100[b37]A,G,
// X1.100.A.G, NC_000001.11:g.100A>G, 1:100:A:G:rs7, rs7:100:A:G, rs7_A_G, rs7_A
// and combinations of these.
VariantId parse_variant_id(std::string_view id);

// The number of the first rsID in the text, or 0.
std::int64_t parse_rs_number(std::string_view id);

// Names a row by its first ID that is not missing, or else as chr:pos:alleles,
// or else by its row number. Absent columns are empty vectors, or null.
template <typename Column>
struct VariantNamer {
  std::vector<Column> ids, chr, alleles;
  const double* pos;
  std::string name;  // Backs the returned view until the next call.

  std::string_view operator()(int row) {
    for (const Column& id : ids) {
      if (!is_missing_text(id[row])) return id[row];
    }
    if (pos == nullptr || std::isnan(pos[row])) {
      return name = "row" + std::to_string(row + 1);
    }
    name.clear();
    for (const Column& column : chr) name.append(column[row]) += ':';
    char digits[24];
    const auto position = static_cast<std::int64_t>(pos[row]);
    name.append(digits,
                std::to_chars(digits, digits + 24, position).ptr - digits);
    for (const Column& column : alleles) (name += ':').append(column[row]);
    return name;
  }
};

}  // namespace locusbayes
