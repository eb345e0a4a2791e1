// LD from genotypes, which are packed at two bits a call.
#include <algorithm>
#include <utility>

#include "ld/constants.h"
#include "ld/ld_formats.h"

namespace locusbayes {
namespace {

// One variant, as dosages of its minor allele with 0 for a missing call.
struct PackedVariant {
  Bits calls;  // the carriers, then the homozygotes; empty for dosages
  std::vector<float> dosages;
  Bits missing;  // empty if no call is missing
  double call_count = 0;
  double sum = 0;
  double squares = 0;
  // 1 / sqrt(sum of squared deviations), negative if the source counts the
  // major allele, and NaN if the variant is monomorphic.
  double scale = 0;
  double frequency = 0;  // of the allele that the source counts

  PackedVariant() = default;
  explicit PackedVariant(const GenotypeView& view);
};

PackedVariant::PackedVariant(const GenotypeView& view)
    : call_count(static_cast<double>(view.called())),
      frequency(view.counts_major() ? 1 - view.maf() : view.maf()) {
  const std::size_t word_count = count_words(view.sample_count());
  const auto is_call = [](double dosage) { return dosage == 1 || dosage == 2; };
  if (view.carrier_bits() != nullptr) {
    calls.resize(2 * word_count);
    std::copy_n(view.carrier_bits(), word_count, calls.data());
    std::copy_n(view.homozygote_bits(), word_count, calls.data() + word_count);
  } else if (view.is_sparse() &&
             std::all_of(view.carrier_dosages().begin(),
                         view.carrier_dosages().end(), is_call)) {
    calls.resize(2 * word_count);
    view.for_each_carrier([&](int sample_index, double dosage) {
      set_bit(calls.data(), sample_index);
      if (dosage == 2) set_bit(calls.data() + word_count, sample_index);
    });
  } else {
    dosages.resize(64 * word_count);
    view.for_each_carrier([&](int sample_index, double dosage) {
      const double stored = dosages[sample_index] = static_cast<float>(dosage);
      sum += stored;
      squares += stored * stored;
    });
  }
  if (dosages.empty()) {
    const auto carriers = static_cast<double>(view.carrier_count());
    double homozygotes = 0;
    for (std::size_t w = word_count; w < 2 * word_count; ++w) {
      if (calls[w] != 0) homozygotes += count_bits(calls[w]);
    }
    sum = carriers + homozygotes;
    squares = carriers + 3 * homozygotes;
  }
  if (!view.missing().empty()) missing.resize(word_count);
  for (const int sample_index : view.missing())
    set_bit(missing.data(), sample_index);
  const double variation = squares - sum * sum / call_count;
  scale = variation > kMonomorphicTolerance * squares ? 1 / std::sqrt(variation)
                                                      : std::nan("");
  if (view.counts_major()) scale = -scale;
}

// Calls visit(sample_index, dosage) for each possibly non-zero dosage.
template <class Visit>
LOCUSBAYES_INLINE void for_each_dosage(const PackedVariant& x, Visit visit) {
  const std::size_t word_count = x.calls.size() / 2;
  for (std::size_t w = 0; w < word_count; ++w) {
    for (std::uint64_t word = x.calls[w]; word != 0; word &= word - 1) {
      const int bit = find_lowest_bit(word);
      visit(w * 64 + bit,
            static_cast<double>(1 + (x.calls[word_count + w] >> bit & 1)));
    }
  }
  for (std::size_t i = 0; i < x.dosages.size(); ++i) visit(i, x.dosages[i]);
}

// With carriers c and homozygotes h, a dosage is c + h. So the product of two
// is c c' + [c h' or h c'] + 2 h h'.
LOCUSBAYES_INLINE double sum_products(const PackedVariant& x,
                                      const PackedVariant& y) {
  if (x.dosages.empty() && y.dosages.empty()) {
    const std::size_t word_count = x.calls.size() / 2;
    const std::uint64_t *c = x.calls.data(), *d = y.calls.data();
    std::int64_t total = 0;
    for (std::size_t w = 0; w < word_count; ++w) {
      const std::uint64_t h = c[word_count + w], k = d[word_count + w];
      total += count_bits(c[w] & d[w]) + count_bits((c[w] & k) | (h & d[w])) +
               2 * count_bits(h & k);
    }
    return static_cast<double>(total);
  }
  if (x.dosages.empty() || y.dosages.empty()) {
    const float* const dosages = (x.dosages.empty() ? y : x).dosages.data();
    double total = 0;
    for_each_dosage(
        x.dosages.empty() ? x : y,
        [&](std::size_t i, double dosage) { total += dosage * dosages[i]; });
    return total;
  }
  double totals[kGroup] = {};
  for (std::size_t i = 0; i < x.dosages.size(); i += kGroup) {
    LOCUSBAYES_UNROLL
    for (std::size_t u = 0; u < kGroup; ++u) {
      totals[u] += static_cast<double>(x.dosages[i + u]) * y.dosages[i + u];
    }
  }
  double total = 0;
  for (const double part : totals) total += part;
  return total;
}

struct Moments {
  double count;
  double sum;
  double squares;
};

// The moments of x without the `excluded` samples.
LOCUSBAYES_INLINE Moments compute_moments_without(const PackedVariant& x,
                                                  const Bits& excluded) {
  Moments m{x.call_count, x.sum, x.squares};
  const std::size_t word_count = excluded.size();
  std::int64_t excluded_count = 0, carriers = 0, homozygotes = 0;
  for (std::size_t w = 0; w < word_count; ++w) {
    const std::uint64_t mask = excluded[w];
    excluded_count +=
        count_bits(x.missing.empty() ? mask : mask & ~x.missing[w]);
    if (x.dosages.empty()) {
      carriers += count_bits(mask & x.calls[w]);
      homozygotes += count_bits(mask & x.calls[word_count + w]);
      continue;
    }
    for (std::uint64_t word = mask; word != 0; word &= word - 1) {
      const double dosage = x.dosages[w * 64 + find_lowest_bit(word)];
      m.sum -= dosage;
      m.squares -= dosage * dosage;
    }
  }
  m.count -= static_cast<double>(excluded_count);
  m.sum -= static_cast<double>(carriers + homozygotes);
  m.squares -= static_cast<double>(carriers + 3 * homozygotes);
  return m;
}

LOCUSBAYES_INLINE double compute_correlation(const PackedVariant& x,
                                             const PackedVariant& y) {
  const double products = sum_products(x, y);
  double scale = x.scale * y.scale;
  if (x.missing.empty() && y.missing.empty()) {
    return (products - x.sum * y.sum / x.call_count) * scale;
  }
  const Moments a = compute_moments_without(x, y.missing);
  const Moments b = compute_moments_without(y, x.missing);
  const double variation_x = a.squares - a.sum * a.sum / a.count;
  const double variation_y = b.squares - b.sum * b.sum / a.count;
  if (!(variation_x > kMonomorphicTolerance * x.squares &&
        variation_y > kMonomorphicTolerance * y.squares)) {
    return std::nan("");
  }
  scale = std::copysign(1 / std::sqrt(variation_x * variation_y), scale);
  return (products - a.sum * b.sum / a.count) * scale;
}

// dispatch() enables the population-count instruction.
struct CorrelationKernel {
  const PackedVariant& anchor;
  const PackedVariant* others;
  int count;
  double* r;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    for (int i = 0; i < count; ++i) {
      r[i] = std::clamp(compute_correlation(anchor, others[i]), -1.0, 1.0);
    }
  }
};

class GenotypeLd final : public LdSource {
 public:
  GenotypeLd(std::vector<PackedVariant> variants, std::size_t sample_count,
             double panel_size, std::size_t bytes)
      : LdSource(variants.size(), panel_size),
        variants_(std::move(variants)),
        sample_count_(sample_count),
        bytes_(bytes) {}

  std::size_t bytes() const override { return bytes_; }

  double get_frequency(int j) const override { return variants_[j].frequency; }

  bool is_polymorphic(int j) const override {
    return !std::isnan(variants_[j].scale);
  }

  double get_correlation(int i, int j) const override {
    double r = 0;
    CorrelationKernel kernel{variants_[i], &variants_[j], 1, &r};
    dispatch(kernel);
    return r;
  }

  // Computes X'(X b), with missing calls imputed by the variant's mean.
  void add_product(const std::vector<int>& indices, const Vector& weights,
                   double* sum, const TaskContext& context) const override {
    Vector score(64 * count_words(sample_count_));  // X b
    double mean_score = 0;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      context.check_cancelled();
      if (!is_polymorphic(indices[k])) continue;
      const PackedVariant& x = variants_[indices[k]];
      const double weight = weights[k] * x.scale, mean = x.sum / x.call_count;
      for_each_dosage(x, [&](std::size_t i, double dosage) {
        score[i] += weight * dosage;
      });
      for_each_bit(x.missing, [&](int i) { score[i] += weight * mean; });
      mean_score += weight * mean;
    }
    for (double& value : score) value -= mean_score;
    for (int j = 0; j < size(); ++j) {
      context.check_cancelled();
      if (!is_polymorphic(j)) continue;
      const PackedVariant& x = variants_[j];
      const double mean = x.sum / x.call_count;
      double total = 0;
      for_each_dosage(
          x, [&](std::size_t i, double dosage) { total += dosage * score[i]; });
      for_each_bit(x.missing, [&](int i) { total += mean * score[i]; });
      sum[j] += total * x.scale;
    }
  }

 private:
  void write_column(int j, double* r) const override {
    CorrelationKernel kernel{variants_[j], variants_.data(), size(), r};
    dispatch(kernel);
    if (is_polymorphic(j)) r[j] = 1;
  }

  std::vector<PackedVariant> variants_;
  std::size_t sample_count_, bytes_;
};

}  // namespace

std::unique_ptr<LdSource> read_genotype_ld(Reader& reader,
                                           const std::vector<int>& indices,
                                           double panel_size, double max_bytes,
                                           const TaskPool& pool) {
  constexpr std::size_t kVariantsPerTask = 64, kMinParallelCalls = 1U << 22;
  std::vector<PackedVariant> packed(indices.size());
  std::size_t bytes = 0;
  for (std::size_t first = 0; first < packed.size();) {
    pool.poll(0);
    const std::size_t count =
        std::min(reader.block_size(), packed.size() - first);
    const int* const block_indices = indices.data() + first;
    const auto block = reader.read({block_indices, block_indices + count});
    const auto pack_range = [&](std::size_t begin, std::size_t end) {
      GenotypeView view;
      for (std::size_t j = begin; j < std::min(end, count); ++j) {
        block->decode(j, view);
        packed[first + j] = PackedVariant(view);
      }
    };
    if (pool.threads > 1 && count * reader.sample_count() > kMinParallelCalls) {
      pool.run(1 + (count - 1) / kVariantsPerTask, [&](std::size_t i, auto&) {
        pack_range(i * kVariantsPerTask, (i + 1) * kVariantsPerTask);
      });
    } else {
      pack_range(0, count);
    }
    for (const std::size_t end = first + count; first < end; ++first) {
      const PackedVariant& x = packed[first];
      bytes += sizeof(x) + 8 * (x.calls.size() + x.missing.size()) +
               4 * x.dosages.size();
    }
    const std::size_t projected_bytes = bytes / first * packed.size();
    if (static_cast<double>(projected_bytes) > max_bytes) {
      throw LdError("too_large");
    }
  }
  return std::make_unique<GenotypeLd>(std::move(packed), reader.sample_count(),
                                      panel_size, bytes);
}

}  // namespace locusbayes
