// LD from a dense or sparse matrix of correlations.
#include <algorithm>

#include "ld/constants.h"
#include "ld/ld_formats.h"
#include "ld/omitted_pairs.h"

namespace locusbayes {
namespace {

bool is_blank(double r) { return !(std::fabs(r) > 0); }

void check_deviation(double deviation) {
  if (deviation > kCorrelationTolerance) throw LdError("not_correlations");
}

double clamp_correlation(double r) {
  check_deviation(std::fabs(r) - 1);
  return std::clamp(r, -1.0, 1.0);
}

class MatrixLd final : public LdSource {
 public:
  MatrixLd(const SquareMatrix& matrix, const std::vector<int>& indices,
           double panel_size)
      : LdSource(indices.size(), panel_size),
        matrix_(matrix),
        indices_(indices) {
    omitted_ = infer_omitted_pairs(size(), [&](int j) {
      Vector r(std::isnan(get_entry(j, j)) ? 0 : size());
      if (!r.empty()) write_stored_column(j, r.data());
      return r;
    });
  }

  double unknown_bound() const override { return omitted_.bound; }

  bool is_polymorphic(int j) const override {
    const double diagonal = get_entry(j, j);
    check_deviation(std::fabs(diagonal - 1));
    return !std::isnan(diagonal);
  }

  double get_correlation(int i, int j) const override {
    const double r = get_stored_correlation(i, j);
    return r == 0 && omitted_.are_zeros_unknown ? std::nan("") : r;
  }

 private:
  double get_stored_correlation(int i, int j) const {
    const double r = get_entry(i, j), transposed = get_entry(j, i);
    if (is_blank(r)) {
      return clamp_correlation(std::isnan(transposed) ? r : transposed);
    }
    if (!is_blank(transposed)) check_deviation(std::fabs(r - transposed));
    return clamp_correlation(r);
  }

  double get_entry(int i, int j) const {
    const int row = indices_[i], column = indices_[j];
    const auto& [values, start, rows, order, unlisted] = matrix_;
    if (start == nullptr) return values[column * order + row];
    const int* const end = rows + start[column + 1];
    const int* const entry = std::lower_bound(rows + start[column], end, row);
    if (entry != end && *entry == row) return values[entry - rows];
    return row == column ? 1 : unlisted;
  }

  void write_column(int j, double* r) const override {
    write_stored_column(j, r);
    if (omitted_.are_zeros_unknown) {
      std::replace(r, r + size(), 0.0, std::nan(""));
    }
  }

  void write_stored_column(int j, double* r) const {
    const int count = size();
    for (int i = 0; i < count; ++i) r[i] = clamp_correlation(get_entry(i, j));
    // Row access is slow, so the row is read only where the column is blank.
    // Elsewhere a few entries are checked for symmetry.
    const auto merge_row = [&](int begin, int end) {
      constexpr int kCheckCount = 4;
      const bool is_empty = std::all_of(r + begin, r + end, is_blank);
      const int step = is_empty ? 1 : 1 + (end - begin - 1) / kCheckCount;
      for (int i = begin; i < end; i += step)
        r[i] = get_stored_correlation(i, j);
    };
    const auto diagonal =
        std::equal_range(indices_.begin(), indices_.end(), indices_[j]);
    merge_row(0, static_cast<int>(diagonal.first - indices_.begin()));
    merge_row(static_cast<int>(diagonal.second - indices_.begin()), count);
  }

  SquareMatrix matrix_;
  std::vector<int> indices_;
  OmittedPairs omitted_;
};

}  // namespace

std::unique_ptr<LdSource> make_matrix_ld(const SquareMatrix& matrix,
                                         const std::vector<int>& indices,
                                         double panel_size) {
  return std::make_unique<MatrixLd>(matrix, indices, panel_size);
}

}  // namespace locusbayes
