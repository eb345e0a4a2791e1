#include "deviance/summary.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "base/products.h"
#include "deviance/constants.h"

namespace locusbayes {
namespace {

struct Ranked {
  double value;
  std::size_t index;
};
using Ranking = std::vector<Ranked>;  // by ascending value

constexpr auto kByValue = [](const Ranked& left, const Ranked& right) {
  return left.value < right.value;
};

// A bucket sort of finite values, with one bin for each. Draws have a smooth
// distribution, so it is several times faster than std::sort alone.
Ranking rank_values(const Vector& values) {
  const std::size_t count = values.size();
  double min_value = values.front();
  double max_value = min_value;
  for (const double value : values) {
    min_value = std::min(min_value, value);
    max_value = std::max(max_value, value);
  }
  const double density = (count - 1) / (max_value - min_value);
  const auto get_bin = [&](double value) {
    if (!std::isfinite(density)) return std::uint32_t{0};
    return static_cast<std::uint32_t>((value - min_value) * density);
  };
  std::vector<std::uint32_t> bin_ends(count + 1);
  for (const double value : values) ++bin_ends[get_bin(value) + 1];
  std::partial_sum(bin_ends.begin(), bin_ends.end(), bin_ends.begin());
  Ranking ranking(count);
  for (std::size_t i = 0; i < count; ++i) {
    ranking[bin_ends[get_bin(values[i])]++] = {values[i], i};
  }
  std::uint32_t start = 0;
  for (const std::uint32_t end : bin_ends) {
    if (end > start + 1) {
      std::sort(ranking.begin() + start, ranking.begin() + end, kByValue);
    }
    start = end;
  }
  return ranking;
}

// Ranks by distance from `centre`.
Ranking fold_ranking(const Ranking& ranking, double centre) {
  Ranking folded = ranking;
  const auto above = std::lower_bound(folded.begin(), folded.end(),
                                      Ranked{centre, 0}, kByValue);
  for (Ranked& entry : folded) entry.value = std::abs(entry.value - centre);
  std::reverse(folded.begin(), above);
  std::inplace_merge(folded.begin(), above, folded.end(), kByValue);
  return folded;
}

// R's default definition (type 7).
double compute_quantile(const Ranking& ranking, double probability) {
  const double index = probability * (ranking.size() - 1);
  const double fraction = index - std::floor(index);
  const double below = ranking[static_cast<std::size_t>(index)].value;
  const double above =
      ranking[static_cast<std::size_t>(std::ceil(index))].value;
  return below == above ? below : (1 - fraction) * below + fraction * above;
}

// Returns the rank-normalised values, in their original order. Ties get their
// average rank.
Vector normalise_ranks(const Ranking& ranking, const Vector& score_table) {
  Vector scores(ranking.size());
  for (std::size_t first = 0; first < ranking.size();) {
    std::size_t last = first;
    while (last + 1 < ranking.size() &&
           ranking[last + 1].value == ranking[first].value) {
      ++last;
    }
    const double score = score_table[first + last];
    for (; first <= last; ++first) scores[ranking[first].index] = score;
  }
  return scores;
}

// Subtracts the mean and returns it.
double subtract_mean(double* values, std::size_t count) {
  const double mean = std::accumulate(values, values + count, 0.0) / count;
  for (std::size_t i = 0; i < count; ++i) values[i] -= mean;
  return mean;
}

// R-hat and effective size of concatenated chains of equal length. Both are NaN
// for constant values.
class ChainStatistics {
 public:
  ChainStatistics(Vector values, std::size_t chains)
      : centred_(std::move(values)),
        chains_(chains),
        length_(centred_.size() / chains) {
    Vector means(chains);
    for (std::size_t chain = 0; chain < chains; ++chain) {
      means[chain] = subtract_mean(&centred_[chain * length_], length_);
    }
    subtract_mean(means.data(), chains);
    const double variance = autocovariance(0);
    within_variance_ = variance * length_ / (length_ - 1);
    total_variance_ =
        variance + dot(means.data(), means.data(), chains) / (chains - 1);
  }

  double autocovariance(std::size_t lag) const {
    double total = 0;
    for (std::size_t chain = 0; chain < chains_; ++chain) {
      const double* values = &centred_[chain * length_];
      total += dot(values, values + lag, length_ - lag);
    }
    return total / centred_.size();
  }

  double rhat() const { return std::sqrt(total_variance_ / within_variance_); }

  // Geyer's initial monotone sequence. It stops after a few autocorrelation
  // times, so direct sums cost less than a Fourier transform would.
  double effective_size(const TaskContext& context) const {
    if (!(total_variance_ > 0)) return std::nan("");
    const auto correlation = [&](std::size_t lag) {
      return 1 - (within_variance_ - autocovariance(lag)) / total_variance_;
    };
    double even = 1;
    double pair = even + correlation(1);
    double min_pair = pair;
    double autocorrelation_time = -1;
    for (std::size_t lag = 0; lag + 5 < length_ && pair > 0;) {
      context.check_cancelled();
      min_pair = std::min(min_pair, pair);
      autocorrelation_time += 2 * min_pair;
      lag += 2;
      even = correlation(lag);
      pair = even + correlation(lag + 1);
    }
    if (even > 0 || pair >= 0) autocorrelation_time += even;
    const double size = centred_.size();
    return size / std::max(autocorrelation_time, 1 / std::log10(size));
  }

 private:
  Vector centred_;
  std::size_t chains_;
  std::size_t length_;
  double within_variance_;
  double total_variance_;
};

}  // namespace

Summariser::Summariser(std::size_t chains, std::size_t length,
                       double (*normal_quantile)(double))
    : chains_(chains), length_(length) {
  const std::size_t count = 2 * chains * (length / 2);
  score_table_.resize(2 * count - 1);
  for (std::size_t i = 0; i < count; ++i) {
    const double rank = 1 + i / 2.0;
    score_table_[i] = normal_quantile((rank - 0.375) / (count + 0.25));
    score_table_[2 * count - 2 - i] = -score_table_[i];
  }
}

Vector Summariser::drop_middle_draws(const Vector& draws) const {
  Vector halves;
  halves.reserve(draws.size());
  for (auto chain = draws.begin(); chain != draws.end(); chain += length_) {
    halves.insert(halves.end(), chain, chain + length_ / 2);
    halves.insert(halves.end(), chain + (length_ + 1) / 2, chain + length_);
  }
  return halves;
}

Summary Summariser::summarise(const Vector& draws,
                              const TaskContext& context) const {
  Summary summary;
  const auto is_finite = [](double draw) { return std::isfinite(draw); };
  if (!std::all_of(draws.begin(), draws.end(), is_finite)) return summary;
  Ranking ranking = rank_values(draws);
  summary.median = compute_quantile(ranking, 0.5);
  summary.lower = compute_quantile(ranking, 0.025);
  summary.upper = compute_quantile(ranking, 0.975);
  context.check_cancelled();
  if (length_ % 2 == 1) ranking = rank_values(drop_middle_draws(draws));

  const ChainStatistics bulk(normalise_ranks(ranking, score_table_),
                             2 * chains_);
  summary.ess = bulk.effective_size(context);
  const ChainStatistics folded(
      normalise_ranks(fold_ranking(ranking, summary.median), score_table_),
      2 * chains_);
  summary.rhat = std::fmax(bulk.rhat(), folded.rhat());
  summary.converged =
      summary.rhat <= kMaxRhat && summary.ess >= kMinEffectiveSize;
  return summary;
}

Mean Summariser::mean(const Vector& draws, const TaskContext& context) const {
  const double mean =
      std::accumulate(draws.begin(), draws.end(), 0.0) / draws.size();
  double squares = 0;
  for (const double draw : draws) squares += (draw - mean) * (draw - mean);
  if (squares == 0) return {mean, 0};
  const double ess = ChainStatistics(drop_middle_draws(draws), 2 * chains_)
                         .effective_size(context);
  return {mean, std::sqrt(squares / (draws.size() - 1) / ess)};
}

}  // namespace locusbayes
