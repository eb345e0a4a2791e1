// With weights w and whitened covariates q, the dosages g have the projection
// c = sum(w g q), and the adjusted dosages are h = g - q'c. The score's
// variance is V = sum(w g^2) if the risks are known, and sum(w h^2) if they are
// fitted. A fitted w is too small by 1 - leverage, so the variance used is
//   V* = sum(w h^2 / (1 - leverage)),
// which is exact for a 2 by 2 table, and is McNemar's for matched pairs.
#include "evidence/p_value.h"

#include <algorithm>

#include "base/products.h"
#include "base/vector_math.h"
#include "evidence/constants.h"
#include "evidence/tail_probability.h"

namespace locusbayes {
namespace {

// The carriers of one column, with their risks among the called samples.
struct Column {
  const NullModel& null;
  const CalledBaseline& called;
  // With offsets no single baseline fits all carriers. Their risks are then
  // treated as known, which slightly overstates the score's variance.
  bool has_known_risks;
  std::vector<int> carriers;
  Vector dosages;
  Vector risks;

  void reserve(std::size_t count) {
    carriers.reserve(count);
    dosages.reserve(count);
    risks.reserve(count);
  }
  void add(int sample_index, double dosage, double risk) {
    carriers.push_back(sample_index);
    dosages.push_back(dosage);
    risks.push_back(risk);
  }
};

struct Score {
  Vector projection;             // c
  double value = 0;              // U
  double known_variance = 0;     // V
  double fitted_variance = 0;    // sum(w h^2)
  double unbiased_variance = 0;  // V*

  bool is_explained() const {
    return !(fitted_variance > 1e-11 * known_variance);
  }
};

Score compute_score(const Column& column) {
  const NullModel& null = column.null;
  const std::size_t size = null.dimension();
  Score score;
  if (column.has_known_risks) {
    for (std::size_t i = 0; i < column.carriers.size(); ++i) {
      const double dosage = column.dosages[i];
      const double risk = column.risks[i];
      score.value += dosage * (null.outcome()[column.carriers[i]] - risk);
      score.known_variance += dosage * dosage * compute_information(risk);
    }
    score.projection.resize(size);
    score.fitted_variance = score.unbiased_variance = score.known_variance;
    return score;
  }
  Vector sums(size);
  Vector correction_sums(size);
  double correction = 0;
  double shifted_variance = 0;
  for (std::size_t i = 0; i < column.carriers.size(); ++i) {
    const int sample_index = column.carriers[i];
    const double dosage = column.dosages[i];
    const double weighted = null.weights()[sample_index] * dosage;
    const double weighted_correction =
        null.compute_weight_correction(sample_index) * dosage;
    score.value += null.residuals()[sample_index] * dosage;
    score.known_variance += weighted * dosage;
    correction += weighted_correction * dosage;
    shifted_variance += compute_information(column.risks[i]) * dosage * dosage;
    add_multiple(sums.data(), weighted, null.whitened(sample_index), size);
    add_multiple(correction_sums.data(), weighted_correction,
                 null.whitened(sample_index), size);
  }
  score.projection = sums;
  column.called.solve(score.projection.data());
  const double* c = score.projection.data();
  score.value -= short_dot(sums.data(), column.called.shift().data(), size);
  score.fitted_variance =
      score.known_variance - short_dot(sums.data(), c, size);
  for (std::size_t j = 0; j < size; ++j) {
    correction +=
        c[j] * (short_dot(null.information_correction().column(j), c, size) -
                2 * correction_sums[j]);
  }
  score.unbiased_variance = score.fitted_variance + std::max(correction, 0.0);
  if (column.called.has_missing()) {
    score.unbiased_variance *= shifted_variance / score.known_variance;
    score.known_variance = shifted_variance;
  }
  return score;
}

// Adds one sample, which increases the total by `step` with this `probability`.
struct Convolve {
  const double* from;  // preceded by zeros
  double* to;
  std::size_t size;  // both arrays are padded by one vector
  std::ptrdiff_t step;
  double probability;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    for (std::size_t t = 0; t < size; t += kLanes<V>) {
      V unshifted;
      V shifted;
      load(unshifted, from + t);
      load(shifted, from + t - step);
      store(to + t, V(unshifted * (1 - probability) + shifted * probability));
    }
  }
};

// The dosages are integers up to kMaxDosageSteps. With known risks, the total
//
// T = sum(g y) is a sum of independent terms, and has the convolution P(t).
// Fitting the risks holds sum(q y) fixed, which narrows it. The other samples
// compensate for T, and a normal density for their part gives, for d = t -
// E(T),
//   P(t | covariates) ~ P(t) exp(-a d^2 / 2 + a k3 d / (2 V)),  a = 1/V* - 1/V.
// The term with the third cumulant k3 preserves the mean. The mid-p
// (Lancaster 1961) counts outcomes further from E(T), and half of the ties.
double compute_mid_p_value(const Column& column) {
  const Score score = compute_score(column);
  if (score.is_explained()) return kNaN;
  const NullModel& null = column.null;
  const std::size_t count = column.carriers.size();
  // The total counts either cases or controls, whichever gives the shorter
  // array.
  double control_excess = 0;
  for (std::size_t i = 0; i < count; ++i) {
    control_excess +=
        column.dosages[i] * (0.5 - null.fitted()[column.carriers[i]]);
  }
  const double sign = control_excess >= 0 ? 1 : -1;
  double observed = 0;
  double max_total = 0;
  double third_cumulant = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int sample_index = column.carriers[i];
    const double dosage = sign * column.dosages[i];
    observed += dosage * (null.outcome()[sample_index] - (dosage < 0));
    max_total += std::abs(dosage);
    third_cumulant += dosage * dosage * dosage * null.weights()[sample_index] *
                      (1 - 2 * null.fitted()[sample_index]);
  }
  const double distance = std::abs(score.value);
  const double mean = observed - sign * score.value;
  const double upper_bound = mean + distance +
                             5 * std::sqrt(score.known_variance) +
                             6 * max_abs(column.dosages);
  const auto size =
      static_cast<std::size_t>(std::min(max_total, upper_bound)) + 1;

  const std::size_t padded = kMaxDosageSteps + size + kGroup;
  Vector arrays(2 * padded);
  double* probabilities = arrays.data() + kMaxDosageSteps;
  double* scratch = probabilities + padded;
  probabilities[0] = 1;
  std::size_t filled = 1;
  for (std::size_t i = 0; i < count; ++i) {
    const double dosage = sign * column.dosages[i];
    const double risk = column.risks[i];
    const auto step = static_cast<std::ptrdiff_t>(std::abs(dosage));
    filled = std::min(size, filled + step);
    Convolve kernel{probabilities, scratch, filled, step,
                    dosage > 0 ? risk : 1 - risk};
    dispatch(kernel);
    std::swap(probabilities, scratch);
  }

  const double added_precision =
      std::max(0.0, 1 / score.unbiased_variance - 1 / score.known_variance);
  const double skew_shift = third_cumulant / score.known_variance;
  constexpr double kTieTolerance = 1e-6;
  double total = 0;
  double tails = 0;
  for (std::size_t t = 0; t < size; ++t) {
    const double d = static_cast<double>(t) - mean;
    const double probability =
        probabilities[t] *
        std::exp(-added_precision * d * (d - skew_shift) / 2);
    total += probability;
    if (std::abs(d) > distance - kTieTolerance) {
      tails += std::abs(d) > distance + kTieTolerance ? probability
                                                      : probability / 2;
    }
  }
  return tails / total;
}

// K(t) = sum(log(1 - mu + mu exp(t h)) - t h mu), and its derivatives.
struct SumCumulants {
  const Vector& risks;  // at most 1/2, and padded with zeros
  const Vector& dosages;
  double t;
  Cumulants sums;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    V values{};
    V slopes{};
    V second_derivatives{};
    for (std::size_t i = 0; i < risks.size(); i += kLanes<V>) {
      V risk;
      V dosage;
      load(risk, &risks[i]);
      load(dosage, &dosages[i]);
      const V x = dosage * t;
      const V positive_part = x > V{} ? x : V{};
      V odds;
      vector_exp(odds, V(x - 2 * positive_part));
      const V case_weight = x > V{} ? risk : risk * odds;
      const V control_weight = x > V{} ? (1 - risk) * odds : 1 - risk;
      const V inverse = 1 / (case_weight + control_weight + 1e-300);
      V log_inverse;
      vector_log(log_inverse, inverse);
      values += positive_part - log_inverse - x * risk;
      slopes += dosage * (case_weight * inverse - risk);
      second_derivatives += dosage * dosage * (case_weight * inverse) *
                            (control_weight * inverse);
    }
    sums = {fold(values, std::plus<>()), fold(slopes, std::plus<>()),
            fold(second_derivatives, std::plus<>())};
  }
};

// The cumulants are those of sum(h y) (Dey and colleagues 2017). With few
// carriers the other samples' h is small, and their part is treated as normal.
double compute_saddlepoint_p_value(const Column& column) {
  const Score score = compute_score(column);
  if (score.is_explained()) return kNaN;
  const NullModel& null = column.null;
  // For |z| < 2, the two tails' departures from the normal cancel.
  const double z = score.value / std::sqrt(score.unbiased_variance);
  if (std::abs(z) < 2 && score.fitted_variance > kMaxDiscreteVariance) {
    return 2 * compute_normal_tail(std::abs(z));
  }

  Vector risks;
  Vector dosages;
  double variance = 0;
  const auto add_sample = [&](std::size_t sample_index, double dosage,
                              double risk) {
    if (null.weights()[sample_index] == 0) return;
    dosage -= short_dot(null.whitened(sample_index), score.projection.data(),
                        null.dimension());
    risks.push_back(std::min(risk, 1 - risk));
    dosages.push_back(risk > 0.5 ? -dosage : dosage);
    variance += compute_information(risks.back()) * dosage * dosage;
  };
  const bool has_few_carriers =
      score.fitted_variance > 0.9 * score.known_variance;
  std::size_t next = 0;
  const auto add_non_carriers = [&](std::size_t end) {
    for (; !has_few_carriers && next < end; ++next)
      add_sample(next, 0, null.fitted()[next]);
  };
  for (std::size_t i = 0; i < column.carriers.size(); ++i) {
    const std::size_t sample_index = column.carriers[i];
    add_non_carriers(sample_index);
    add_sample(
        sample_index, column.dosages[i],
        column.has_known_risks ? column.risks[i] : null.fitted()[sample_index]);
    next = sample_index + 1;
  }
  add_non_carriers(null.sample_count());
  risks.resize(round_up_to_tiles(risks.size()));
  dosages.resize(risks.size());

  const double normal_variance =
      std::max(score.fitted_variance - variance, 0.0);
  variance += normal_variance;
  const auto cumulants = [&](double t) {
    SumCumulants kernel{risks, dosages, t, {}};
    dispatch(kernel);
    return Cumulants{kernel.sums.value + normal_variance * t * t / 2,
                     kernel.sums.slope + normal_variance * t,
                     kernel.sums.second_derivative + normal_variance};
  };
  return compute_saddlepoint_tails(cumulants, z * std::sqrt(variance),
                                   variance);
}

// The dosages as small integers, or empty if the score is smooth enough.
// Rounding changes the statistic slightly, but is independent of the outcomes,
// so the test keeps its size.
std::optional<Vector> round_dosages(const Column& column) {
  double largest = 0;
  double smallest = std::numeric_limits<double>::infinity();
  const Vector& weights = column.null.weights();
  for (std::size_t i = 0; i < column.dosages.size(); ++i) {
    if (weights[column.carriers[i]] == 0 || column.dosages[i] == 0) continue;
    largest = std::max(largest, std::abs(column.dosages[i]));
    smallest = std::min(smallest, std::abs(column.dosages[i]));
  }
  bool are_multiples = largest <= kMaxDosageSteps * smallest;
  std::size_t large_count = 0;
  double variance = 0;
  double large_variance = 0;
  double large_weight = 0;
  for (std::size_t i = 0; i < column.dosages.size(); ++i) {
    const double weight = weights[column.carriers[i]];
    if (weight == 0) continue;
    const double dosage = std::abs(column.dosages[i]);
    are_multiples =
        are_multiples && dosage == smallest * std::rint(dosage / smallest);
    variance += weight * dosage * dosage;
    if (dosage < largest / 8) continue;
    ++large_count;
    large_weight += weight;
    large_variance += weight * dosage * dosage;
  }
  if (large_count > kMaxDiscreteCarriers &&
      large_weight > kMaxDiscreteVariance) {
    return std::nullopt;
  }
  const std::size_t count = column.dosages.size();
  const bool drops_small = count > 4 * kMaxDiscreteCarriers;
  if (drops_small && large_variance < 0.95 * variance) return std::nullopt;

  const double unit = are_multiples ? smallest : largest / kMaxDosageSteps;
  // Halves round away from 0, despite rounding error in `unit`.
  constexpr double kTieBreaker = 1 + 1e-9;
  Vector steps(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double dosage = column.dosages[i];
    if (weights[column.carriers[i]] == 0) continue;
    if (drops_small && std::abs(dosage) < largest / 8) continue;
    steps[i] = std::rint(dosage / unit * kTieBreaker);
  }
  return steps;
}

}  // namespace

PValue compute_score_p_value(const NullModel& null,
                             const CalledBaseline& called,
                             const TestColumns& columns) {
  Column column{null, called, columns.has_offsets(), {}, {}, {}};
  Column rounded = column;
  column.reserve(columns.carrier_count());
  columns.for_each_carrier([&](int sample_index, double dosage) {
    double risk = null.shift_mean(null.fitted()[sample_index],
                                  columns.offset(column.carriers.size()));
    // To first order in the baseline's shift.
    if (called.has_missing()) {
      risk += null.weights()[sample_index] *
              short_dot(null.whitened(sample_index), called.shift().data(),
                        null.dimension());
    }
    column.add(sample_index, dosage, risk);
  });
  if (const std::optional<Vector> steps = round_dosages(column)) {
    rounded.reserve(steps->size());
    for (std::size_t i = 0; i < steps->size(); ++i) {
      if ((*steps)[i] == 0) continue;
      rounded.add(column.carriers[i], (*steps)[i], column.risks[i]);
    }
    // NaN if the covariates explain the rounded dosages.
    const double p_value = compute_mid_p_value(rounded);
    if (!std::isnan(p_value)) return {p_value, PValueMethod::kMidP};
  }
  return {compute_saddlepoint_p_value(column), PValueMethod::kSaddlepoint};
}

PValue compute_score_p_value(const NullModel& null, const TestColumns& columns,
                             const TaskContext& context) {
  const auto called = CalledBaseline::approximate(null, columns.missing());
  if (called) return compute_score_p_value(null, *called, columns);
  const NullModel refit = null.refit_without(columns.missing(), context);
  return compute_score_p_value(refit, CalledBaseline(refit), columns);
}

}  // namespace locusbayes
