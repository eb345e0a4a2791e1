// Entry points that only the tests call.
#include <Rcpp/Light>
#include <string>
#include <string_view>
#include <vector>

#include "finemap/kernels.h"
#include "io/line_reader.h"
#include "model/likelihood.h"

using namespace locusbayes;

// Runs the kernels with each instruction set that the processor supports.
// [[Rcpp::export(rng = false)]]
Rcpp::List run_finemap_kernels_cpp(const std::vector<double>& beta,
                                   const std::vector<double>& se, double w) {
  const int count = static_cast<int>(beta.size());
  std::vector<double> precision(count), half_z_squared(count), zeros(count);
  for (int i = 0; i < count; ++i) {
    precision[i] = 1 / (se[i] * se[i]);
    half_z_squared[i] = 0.5 * beta[i] * beta[i] * precision[i];
  }
  Rcpp::List results;
  for (int k = 0; k <= static_cast<int>(detect_instruction_set()); ++k) {
    const auto set = static_cast<InstructionSet>(k);
    std::vector<double> log_bf(count), pip(count);
    compute_normal_log_bfs(beta.data(), se.data(), count, w, log_bf.data(),
                           set);
    const double total = normalise_logs(log_bf.data(), count, pip.data(), set);
    const SearchSums sums = compute_search_sums(
        {precision.data(), half_z_squared.data(), zeros.data(), count}, w, set);
    results.push_back(Rcpp::List::create(
        Rcpp::_["log_bf"] = log_bf, Rcpp::_["pip"] = pip,
        Rcpp::_["log_total"] = total,
        Rcpp::_["sums"] =
            std::vector<double>{sums.value, sums.first, sums.second}));
  }
  return results;
}

namespace {

TiledMatrix as_tiled_matrix(const Rcpp::NumericMatrix& values) {
  TiledMatrix tiles(values.nrow(), values.ncol());
  for (int j = 0; j < values.ncol(); ++j) {
    for (int i = 0; i < values.nrow(); ++i) tiles(i, j) = values(i, j);
  }
  return tiles;
}

}  // namespace

// The log-likelihood of one point with each supported instruction set,
// with samples (row 1) or points (row 2) in the lanes;
// and (row 3) its change when every predictor gains 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix run_likelihood_kernels_cpp(
    const Rcpp::NumericMatrix& samples, const std::vector<double>& point) {
  const TiledMatrix rows = as_tiled_matrix(samples);
  TiledMatrix points(kTileRows, point.size());
  points.set_row(kTileRows - 1, point);
  Rcpp::NumericMatrix results(3,
                              static_cast<int>(detect_instruction_set()) + 1);
  for (int index = 0; index < results.ncol(); ++index) {
    const auto set = static_cast<InstructionSet>(index);
    Vector lanes(kTileRows);
    log_likelihoods(rows, points.row(0), lanes.data(), set);
    results(0, index) = log_likelihood(rows, point, set);
    results(1, index) = lanes.back();
    const Vector ones(std::max(rows.rows(), kTileRows), 1);
    lanes.back() = 0;
    add_effect_changes(rows, ones, points.row(0), ones.data(), lanes.data(),
                       set);
    results(2, index) = lanes.back();
  }
  return results;
}

// The first `max_lines` lines of a file, or all of them if `max_lines` is
// infinite.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> read_lines_cpp(const std::string& path,
                                        double max_lines) {
  LineReader reader(path);
  std::vector<std::string> lines;
  std::string_view line;
  while (static_cast<double>(lines.size()) < max_lines && reader.next(line)) {
    lines.emplace_back(line);
    if (lines.size() % 65536 == 0) Rcpp::checkUserInterrupt();
  }
  return lines;
}
