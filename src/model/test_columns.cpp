#include "model/test_columns.h"

#include <algorithm>
#include <numeric>

namespace locusbayes {
namespace {

// The lower median, which is one of the values. Reorders them.
double select_median(Vector& values) {
  const auto middle =
      values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

double compute_variance(const Vector& values) {
  const auto count = static_cast<double>(values.size());
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (count - 1);
}

double compute_typical_step(Vector values) {
  if (values.empty()) return 1;
  const double median = select_median(values);
  Vector distances;
  for (const double value : values) {
    if (value != median) distances.push_back(std::abs(value - median));
  }
  if (distances.empty()) return median == 0 ? 1 : std::abs(median);
  const bool is_discrete = 5 * distances.size() <= 4 * values.size();
  return is_discrete ? select_median(distances)
                     : std::sqrt(compute_variance(values));
}

DosageTerms::DosageTerms(std::array<Matrix, 3> values, Matrix transform,
                         bool symmetric)
    : at_dosage(std::move(values)),
      prior_transform(std::move(transform)),
      is_symmetric(symmetric),
      is_zero_for_non_carriers(std::all_of(
          at_dosage[0].column(0), at_dosage[0].column(at_dosage[0].columns()),
          [](double value) { return value == 0; })) {}

TestColumns TestColumns::sum(const std::vector<const TestColumns*>& lists) {
  struct Entry {
    int sample_index;
    double dosage;
    double offset;
  };
  std::vector<Entry> entries;
  for (const TestColumns* list : lists) {
    for (std::size_t i = 0; i < list->carrier_count(); ++i) {
      entries.push_back(
          {list->samples()[i], list->dosages()[i], list->offset(i)});
    }
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.sample_index < b.sample_index;
  });
  TestColumns burden(lists.front()->sample_count());
  for (auto entry = entries.begin(); entry != entries.end();) {
    const int sample_index = entry->sample_index;
    double dosage = 0;
    double offset = 0;
    for (; entry != entries.end() && entry->sample_index == sample_index;
         ++entry) {
      dosage += entry->dosage;
      offset += entry->dosage * entry->offset;
    }
    if (dosage != 0) burden.add_carrier(sample_index, dosage, offset / dosage);
  }
  return burden;
}

void TestColumns::add_carrier(int sample_index, double dosage, double offset) {
  samples_.push_back(sample_index);
  dosages_.push_back(dosage);
  if (offset == 0 && offsets_.empty()) return;
  offsets_.resize(samples_.size());
  offsets_.back() = offset;
}

bool TestColumns::is_constant() const {
  if (carrier_count() == 0) return view_ || !terms_;
  if (carrier_count() < called_count()) return false;
  double first = kNaN;
  bool varies = false;
  for_each_carrier([&](int, double dosage) {
    if (std::isnan(first)) first = dosage;
    varies = varies || dosage != first;
  });
  return !varies;
}

double TestColumns::compute_dosage_unit() const {
  if (view_ && (!view_->is_score() || view_->unit() != 1)) return view_->unit();
  Vector values;
  for_each_carrier([&](int, double dosage) { values.push_back(dosage); });
  // Once the median is 0, further zeros change nothing.
  values.resize(std::min(called_count(), 2 * values.size() + 1));
  return compute_typical_step(std::move(values));
}

void TestColumns::evaluate_terms(std::size_t sample_index, double dosage,
                                 Vector& values) const {
  const std::size_t lower = dosage > 1 ? 1 : 0;
  const double fraction = dosage - static_cast<double>(lower);
  const double* low = terms_->at_dosage[lower].column(sample_index);
  const double* high = terms_->at_dosage[lower + 1].column(sample_index);
  for (std::size_t j = 0; j < values.size(); ++j) {
    values[j] = (1 - fraction) * low[j] + fraction * high[j];
  }
}

}  // namespace locusbayes
