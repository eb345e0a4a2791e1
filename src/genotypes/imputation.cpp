// A missing call of variant t becomes its linear prediction from neighbours S
// at which the sample was called, by least squares:
//   g_t = mean_t + sd_t r_tS R_SS^-1 z_S,
// where z holds the sample's standardised genotypes, and each correlation is
// taken over the samples called at both variants. S grows by forward selection.
#include "genotypes/imputation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "genotypes/constants.h"

namespace locusbayes {
namespace {

// A variant rounded to hard calls, with its sums over the samples called.
struct Calls : GenotypeView::HardCalls {
  double called = 0, sum = 0, squares = 0;

  explicit Calls(const GenotypeView& view) {
    const std::size_t words = count_words(view.sample_count());
    missing.resize(words);
    for (const int sample_index : view.missing())
      set_bit(missing.data(), sample_index);
    if (view.carrier_bits() != nullptr) {
      carrier.assign(view.carrier_bits(), view.carrier_bits() + words);
      homozygote.assign(view.homozygote_bits(), view.homozygote_bits() + words);
    } else {
      carrier.resize(words);
      homozygote.resize(words);
      view.for_each_carrier([this](int sample_index, double dosage) {
        if (dosage >= 0.5) set_bit(carrier.data(), sample_index);
        if (dosage >= 1.5) set_bit(homozygote.data(), sample_index);
      });
    }
    called = view.called();
    for (std::size_t w = 0; w < words; ++w) {
      if (carrier[w] == 0) continue;
      const int one_or_two = count_bits(carrier[w]);
      const int two = count_bits(homozygote[w]);
      sum += one_or_two + two;
      squares += one_or_two + 3 * two;
    }
  }

  double mean() const { return sum / called; }
  double variance() const { return squares / called - mean() * mean(); }
  double standardise(int sample_index) const {
    const int copies = has_bit(carrier.data(), sample_index) +
                       has_bit(homozygote.data(), sample_index);
    return (copies - mean()) / std::sqrt(variance());
  }
};

// A genotype is the sum of its two bits, so all sums are counts of bits.
struct Correlate {
  const Calls& x;
  const Calls& y;
  double r = 0;
  double pair_count = 0;  // The samples called at both.
  std::int64_t shared_carriers = 0;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    std::int64_t both = 0, xy = 0, x1 = 0, x2 = 0, y1 = 0, y2 = 0, only_x = 0;
    for (std::size_t w = 0; w < x.carrier.size(); ++w) {
      const std::uint64_t xc = x.carrier[w], xh = x.homozygote[w];
      const std::uint64_t yc = y.carrier[w], yh = y.homozygote[w];
      const std::uint64_t xm = x.missing[w], ym = y.missing[w];
      both += count_bits(xc & yc);
      xy += count_bits((xc & yh) ^ (xh & yc)) + 3 * count_bits(xh & yh);
      x1 += count_bits(xc & ym);
      x2 += count_bits(xh & ym);
      y1 += count_bits(yc & xm);
      y2 += count_bits(yh & xm);
      only_x += count_bits(ym & ~xm);
    }
    xy += both;
    shared_carriers = both;
    pair_count = x.called - only_x;
    const double sum_x = x.sum - x1 - x2, sum_y = y.sum - y1 - y2;
    const double variance_x =
        pair_count * (x.squares - x1 - 3 * x2) - sum_x * sum_x;
    const double variance_y =
        pair_count * (y.squares - y1 - 3 * y2) - sum_y * sum_y;
    if (variance_x > 0 && variance_y > 0) {
      r = (pair_count * xy - sum_x * sum_y) /
          std::sqrt(variance_x * variance_y);
    }
  }
};

Correlate correlate(const Calls& x, const Calls& y) {
  Correlate pair{x, y};
  dispatch(pair);
  return pair;
}

// Decoded lazily and once, by the first thread that needs it.
class Neighbour {
 public:
  explicit Neighbour(StoredVariant stored) : stored_(std::move(stored)) {}

  const StoredVariant& stored() const { return stored_; }

  const Calls& calls(const SampleSelection& samples, GenotypeView& scratch) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!calls_) {
      stored_.decode(samples, scratch);
      calls_ = std::make_unique<Calls>(scratch);
    }
    return *calls_;
  }

 private:
  StoredVariant stored_;
  std::mutex mutex_;
  std::unique_ptr<Calls> calls_;
};

class Predictor {
 public:
  Predictor(const Calls& target, const std::vector<const Calls*>& neighbours) {
    for (const Calls* neighbour : neighbours) {
      const auto [smaller, larger] = std::minmax(target.sum, neighbour->sum);
      if (smaller < kMinFrequencyRatio * larger) continue;
      const Correlate pair = correlate(target, *neighbour);
      if (pair.r * pair.r * pair.pair_count < kMinChiSquared) continue;
      if (pair.r > 0 && pair.shared_carriers < kMinSharedCarriers) continue;
      candidates_.push_back({neighbour, pair.r, pair.pair_count, {}});
    }
    std::stable_sort(candidates_.begin(), candidates_.end(),
                     [](const Candidate& a, const Candidate& b) {
                       return std::abs(a.r) > std::abs(b.r);
                     });
    if (candidates_.size() > kMaxCandidates) candidates_.resize(kMaxCandidates);
  }

  // The sample's expected genotype, standardised.
  double predict(int sample_index) {
    std::uint32_t usable = 0;
    for (std::size_t j = 0; j < candidates_.size(); ++j) {
      if (has_bit(candidates_[j].calls->missing.data(), sample_index)) continue;
      usable |= std::uint32_t{1} << j;
    }
    const auto [found, is_new] = models_.try_emplace(usable);
    if (is_new) found->second = select_terms(usable);
    double expected = 0;
    for (const Term& term : found->second) {
      expected +=
          term.slope * candidates_[term.j].calls->standardise(sample_index);
    }
    return expected;
  }

 private:
  struct Candidate {
    const Calls* calls;
    double r, pair_count;  // With the target.
    Vector correlations;   // With each candidate, once they are needed.
  };
  struct Term {
    std::size_t j;
    double slope;
  };

  const Vector& get_correlations(std::size_t j) {
    Candidate& candidate = candidates_[j];
    if (candidate.correlations.empty()) {
      for (const Candidate& other : candidates_) {
        candidate.correlations.push_back(
            correlate(*candidate.calls, *other.calls).r);
      }
    }
    return candidate.correlations;
  }

  // A pivoted Cholesky factorisation R = L L'. With c and v a candidate's
  // covariance with the target and its variance, both given the predictors so
  // far, it would explain a further c^2 / v.
  std::vector<Term> select_terms(std::uint32_t usable) {
    const std::size_t count = candidates_.size();
    Vector covariance(count), variance(count, 1);
    for (std::size_t j = 0; j < count; ++j) covariance[j] = candidates_[j].r;
    Matrix factor(count, kMaxPredictors);
    std::vector<Term> terms;
    for (double unexplained = 1;
         terms.size() < kMaxPredictors && unexplained > 1e-6;) {
      std::size_t best = count;
      double gain = 0;
      for (std::size_t j = 0; j < count; ++j) {
        if ((usable >> j & 1) == 0 || variance[j] < kMinConditionalVariance)
          continue;
        const double candidate_gain =
            covariance[j] * covariance[j] / variance[j];
        if (candidate_gain <= gain) continue;
        best = j;
        gain = candidate_gain;
      }
      if (best == count ||
          gain * candidates_[best].pair_count < kMinChiSquared * unexplained) {
        break;
      }
      const std::size_t k = terms.size();
      const double pivot = std::sqrt(variance[best]);
      terms.push_back({best, covariance[best] / pivot});
      const Vector& correlations = get_correlations(best);
      for (std::size_t j = 0; j < count; ++j) {
        double residual = correlations[j];
        for (std::size_t i = 0; i < k; ++i)
          residual -= factor(j, i) * factor(best, i);
        factor(j, k) = j == best ? pivot : residual / pivot;
        variance[j] -= factor(j, k) * factor(j, k);
        covariance[j] -= factor(j, k) * terms[k].slope;
      }
      unexplained -= gain;
    }
    // The slopes so far are L^-1 r. Solving with L' gives R^-1 r.
    for (std::size_t k = terms.size(); k-- > 0;) {
      for (std::size_t i = k + 1; i < terms.size(); ++i) {
        terms[k].slope -= factor(terms[i].j, k) * terms[i].slope;
      }
      terms[k].slope /= factor(terms[k].j, k);
    }
    return terms;
  }

  std::vector<Candidate> candidates_;
  // Keyed by the bit mask of candidates at which a sample is called.
  std::map<std::uint32_t, std::vector<Term>> models_;
};

// A score has no neighbours: it is imputed by its mean, or by 0 if sparse.
void impute_score(GenotypeView& view) {
  double sum = 0;
  if (!view.is_sparse()) {
    view.for_each_carrier([&](int, double value) { sum += value; });
  }
  view.fill_missing(Vector(view.missing().size(), sum / view.called()));
}

using Window = std::vector<std::shared_ptr<Neighbour>>;

void decode_imputed(const StoredVariant& stored, const Window& window,
                    const SampleSelection& samples, GenotypeView& view) {
  stored.decode(samples, view);
  if (view.missing().empty() || view.called() == 0) return;
  if (view.is_score()) return impute_score(view);

  GenotypeView scratch;
  stored.decode(samples, scratch);
  const Calls target(scratch);
  const bool is_reversed = scratch.counts_major() && !view.is_minor_allele();
  std::vector<const Calls*> neighbours;
  for (const auto& neighbour : window) {
    if (neighbour->stored().encoding.is_score) continue;
    neighbours.push_back(&neighbour->calls(samples, scratch));
  }
  Predictor predictor(target, neighbours);
  const double sd = std::sqrt(std::max(target.variance(), 0.0));
  Vector dosages;
  dosages.reserve(view.missing().size());
  for (const int sample_index : view.missing()) {
    double dosage = std::clamp(
        target.mean() + sd * predictor.predict(sample_index), 0.0, 2.0);
    if (std::abs(dosage - std::round(dosage)) < kRoundingTolerance)
      dosage = std::round(dosage);
    dosages.push_back(is_reversed ? 2 - dosage : dosage);
  }
  view.fill_missing(dosages);
}

// Each variant retains its neighbours' values and three bit planes for each.
class ImputingReader : public Reader {
 public:
  ImputingReader(std::unique_ptr<Reader> source, std::vector<int> chromosome,
                 std::vector<int> source_indices, int flank)
      : Reader(source->selection(),
               (source->bytes_per_variant() + source->sample_count() * 3 / 8) *
                   (chromosome.size() / (source_indices.size() + 1) + 1)),
        source_(std::move(source)),
        chromosome_(std::move(chromosome)),
        source_indices_(std::move(source_indices)),
        flank_(flank) {}

  std::vector<StoredVariant> fetch(const std::vector<int>& variants) override {
    std::map<int, std::shared_ptr<Neighbour>> window;
    for (const int variant : variants) {
      for_each_in_window(variant,
                         [&](int index) { window.try_emplace(index); });
    }
    // Reuses the decoded neighbours of the previous block.
    std::vector<int> uncached;
    for (auto& [index, neighbour] : window) {
      const auto cached = window_.find(index);
      if (cached == window_.end()) {
        uncached.push_back(index);
      } else {
        neighbour = cached->second;
      }
    }
    window_.clear();
    std::vector<StoredVariant> fetched = source_->fetch(uncached);
    for (std::size_t i = 0; i < uncached.size(); ++i) {
      window[uncached[i]] = std::make_shared<Neighbour>(std::move(fetched[i]));
    }
    window_ = std::move(window);

    std::vector<StoredVariant> stored;
    for (const int variant : variants) {
      Window neighbours;
      for_each_in_window(variant, [&](int index) {
        if (index != source_indices_[variant])
          neighbours.push_back(window_[index]);
      });
      auto decode = [target = window_[source_indices_[variant]]->stored(),
                     neighbours](auto& samples, auto, auto& view) {
        decode_imputed(target, neighbours, samples, view);
      };
      stored.push_back({defer_decoding(std::move(decode))});
    }
    return stored;
  }

 private:
  template <class Visit>
  void for_each_in_window(int variant, Visit visit) const {
    const int index = source_indices_.at(variant);
    const int last =
        std::min(index + flank_, static_cast<int>(chromosome_.size()) - 1);
    for (int neighbour = std::max(index - flank_, 0); neighbour <= last;
         ++neighbour) {
      if (chromosome_[neighbour] == chromosome_.at(index)) visit(neighbour);
    }
  }

  std::unique_ptr<Reader> source_;
  std::vector<int> chromosome_;
  std::vector<int> source_indices_;
  int flank_;
  std::map<int, std::shared_ptr<Neighbour>> window_;
};

}  // namespace

std::unique_ptr<Reader> open_imputing(std::unique_ptr<Reader> source,
                                      std::vector<int> chromosome,
                                      std::vector<int> source_indices,
                                      int flank) {
  return std::make_unique<ImputingReader>(std::move(source),
                                          std::move(chromosome),
                                          std::move(source_indices), flank);
}

}  // namespace locusbayes
