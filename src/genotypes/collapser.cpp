#include "genotypes/collapser.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

namespace locusbayes {
namespace {

// A sum of positive values for each sample, stored only where it is not 0.
class SparseSums {
 public:
  // `scratch` has one element per sample, all 0 between calls.
  explicit SparseSums(Vector& scratch) : scratch_(scratch) {}

  void add(int sample_index, double value) {
    calls_.push_back({sample_index, value});
    if (calls_.size() > 2 * merged_count_ + 1024) merge_calls();
  }

  // One call for each sample, in any order. Frees the sums.
  std::vector<Call> release() {
    merge_calls();
    return std::move(calls_);
  }

 private:
  void merge_calls() {
    merged_count_ = 0;
    for (const Call call : calls_) {
      if (scratch_.at(call.sample_index) == 0) calls_[merged_count_++] = call;
      scratch_[call.sample_index] += call.value;
    }
    calls_.resize(merged_count_);
    for (Call& call : calls_) {
      call.value = std::exchange(scratch_[call.sample_index], 0);
    }
  }

  Vector& scratch_;
  std::vector<Call> calls_;  // Samples may repeat after `merged_count_`.
  std::size_t merged_count_ = 0;
};

// The running sums of one set.
class SetAccumulator {
 public:
  SetAccumulator(bool is_indicator, Vector& scratch)
      : is_indicator_(is_indicator),
        values_(scratch),
        missing_means_(scratch) {}

  void add_variant(double weight, const GenotypeView& variant) {
    double total = 0;
    variant.for_each_carrier([&](int sample_index, double dosage) {
      const double value = is_indicator_ ? dosage >= 0.5 : weight * dosage;
      if (value <= 0) return;
      values_.add(sample_index, value);
      allele_count_ += dosage;
      weighted_count_ += value;
      total += value;
    });

    const std::vector<int>& missing = variant.missing();
    if (const double mean = total / static_cast<double>(variant.called());
        mean > 0) {
      total_mean_ += mean;
      for (const int index : missing) missing_means_.add(index, mean);
    }
    if (!never_called_) {
      never_called_ = missing;
    } else if (!never_called_->empty()) {
      std::vector<int> intersection;
      std::set_intersection(never_called_->begin(), never_called_->end(),
                            missing.begin(), missing.end(),
                            std::back_inserter(intersection));
      never_called_ = std::move(intersection);
    }
  }

  // Appends the set's column to `result`, and frees the sums.
  void move_to(CollapsedSets& result) {
    std::vector<Call> calls = values_.release();
    double repeat_fraction = 0;
    for (std::size_t i = 0; is_indicator_ && i < calls.size(); ++i) {
      if (std::exchange(calls[i].value, 1) == 1) continue;
      repeat_fraction += 1 / static_cast<double>(calls.size());
    }
    append_losses(repeat_fraction, result);
    for (const int sample_index : never_called_.value_or(std::vector<int>())) {
      calls.push_back({sample_index, NAN});
    }
    std::sort(calls.begin(), calls.end());
    for (const Call& call : calls) {
      result.row.push_back(call.sample_index);
      result.value.push_back(call.value);
    }
    if (result.row.size() > std::size_t{std::numeric_limits<int>::max()}) {
      throw std::length_error(
          "The sets would hold more than 2,147,483,647 values. Collapse fewer "
          "at a time.");
    }
    result.start.push_back(static_cast<int>(result.row.size()));
    result.unit.push_back(allele_count_ > 0 ? weighted_count_ / allele_count_
                                            : 1);
  }

 private:
  // A sample's missing variants hold the fraction f of the set's mean. An
  // indicator loses a carrier of several variants only if all of them are
  // missing, which has a probability near f^2. `repeat_fraction` is the
  // fraction of such carriers, and 0 for a sum.
  void append_losses(double repeat_fraction, CollapsedSets& result) {
    const std::vector<Call> calls = missing_means_.release();
    std::vector<int>& samples = result.loss_samples.emplace_back();
    Vector& fractions = result.loss_fractions.emplace_back();
    for (const Call& call : calls) {
      const double f = call.value / total_mean_;
      samples.push_back(call.sample_index + 1);
      fractions.push_back(f * (1 - repeat_fraction * (1 - f)));
    }
  }

  bool is_indicator_;
  SparseSums values_;
  SparseSums missing_means_;  // of the variants at which a sample is missing
  std::optional<std::vector<int>> never_called_;
  double allele_count_ = 0, weighted_count_ = 0, total_mean_ = 0;
};

// Fills `flipped` with the dosages of the allele that `view` does not count.
void flip_allele(const GenotypeView& view, GenotypeView& flipped) {
  double* dosages = flipped.begin_values(view.sample_count());
  view.write_dosages(dosages, NAN);
  for (std::size_t i = 0; i < view.sample_count(); ++i)
    dosages[i] = 2 - dosages[i];
  flipped.end_values({});
}

}  // namespace

CollapsedSets collapse_variants(Reader& reader, const CollapseOptions& options,
                                const std::function<void()>& check_interrupt) {
  Vector scratch(reader.sample_count());
  std::vector<SetAccumulator> sets(options.set_count,
                                   {options.is_indicator, scratch});
  const std::vector<int>& members = options.variant_indices;
  CollapsedSets result;
  GenotypeView flipped(GenotypeView::Allele::kCounted);
  std::size_t i = 0;
  const auto add_variant = [&](int j, const GenotypeView& view) {
    const double maf = std::isnan(options.maf[j]) ? view.maf() : options.maf[j];
    const bool is_rare = maf < options.max_maf && view.maf() > 0;
    const bool is_flipped = options.counts_major.at(j) == !view.counts_major();
    if (is_rare && is_flipped) flip_allele(view, flipped);
    for (; i < members.size() && members[i] == j; ++i) {
      result.is_rare.push_back(is_rare);
      if (!is_rare) continue;
      const double weight = options.weights.at(i);
      sets.at(options.set_indices.at(i))
          .add_variant(
              std::isnan(weight) ? options.default_weight(maf) : weight,
              is_flipped ? flipped : view);
    }
  };
  reader.for_each_variant(options.maf.size(), GenotypeView::Allele::kMinor,
                          check_interrupt, add_variant);
  for (SetAccumulator& set : sets) set.move_to(result);
  return result;
}

}  // namespace locusbayes
