// A point is (a, b): the null model's step a along the carriers' centroid q,
// and the effects b. A carrier's predictor changes by x = a |q| + g . b, and
//   F = sum over carriers of l(x) - a |q| sum(y - m) - a^2 h / 2 - |b|^2 / 2V,
// where h = 1 - |q|^2 sum(w) is the other samples' information on a.
#include "genes/joint_effects.h"

#include "base/products.h"
#include "genes/log_accumulators.h"

namespace locusbayes::genes {
namespace {

constexpr std::size_t kMaxSize = kMaxEnumeratedSize + 1;
using Point = std::array<double, kMaxSize>;

// F and its derivatives at one point. The arrays have a fixed size because a
// gene needs hundreds of evaluations, most of them on one or two carriers.
struct Evaluation {
  double value = 0;
  Point gradient{};
  std::array<Point, kMaxSize> factor{};  // L, where -F'' = L L'
};

class JointPosterior {
 public:
  JointPosterior(const NullModel& model,
                 const std::vector<ClusterCarrier>& carriers,
                 const Indices& causal, double leverage)
      : model_(model), size_(causal.size() + 1) {
    rows_.reserve(carriers.size());
    for (const ClusterCarrier& carrier : carriers) {
      const int index = carrier.sample_index;
      Row row{{std::sqrt(leverage)},
              model.outcome()[index],
              model.shift_mean(model.fitted()[index], carrier.offset)};
      double dosage_sum = 0;
      for (std::size_t j = 1; j < size_; ++j) {
        dosage_sum += row.values[j] = carrier.dosages[causal[j - 1]];
      }
      if (dosage_sum == 0) continue;
      rows_.push_back(row);
      baseline_slope_ += row.values[0] * (row.outcome - row.mean);
      baseline_precision_ -= leverage * model.compute_weight(row.mean);
    }
    baseline_precision_ = std::max(baseline_precision_, kMinCurvature);
  }

  // Moves `point` to the mode, by Newton's method with step halving.
  Evaluation maximise(Point& point, double precision,
                      const TaskContext& context) {
    constexpr int kMaxEvaluations = 200;
    Evaluation current = evaluate(point, precision);
    double length = 1;
    for (int evaluation = 0; evaluation < kMaxEvaluations; ++evaluation) {
      context.check_cancelled();
      Point step = whiten(current, current.gradient);
      if (compute_squared_norm(step) < 2 * kJointEffectTolerance) {
        return current;
      }
      Point trial = point;
      for (std::size_t j = size_; j-- > 0;) {
        for (std::size_t i = j + 1; i < size_; ++i) {
          step[j] -= current.factor[i][j] * step[i];
        }
        step[j] /= current.factor[j][j];
        trial[j] += length * step[j];
      }
      const Evaluation candidate = evaluate(trial, precision);
      if (candidate.value > current.value) {
        point = trial;
        current = candidate;
        length = 1;
      } else {
        length /= 2;
      }
    }
    throw FitFailure();
  }

  // The next terms of Laplace's method at the last evaluated point. Without
  // them the null mean is 4% too high for each singleton when cases are few.
  // With whitened rows z, and the outcomes' cumulants k3 and k4, they are
  //   |sum(k3 |z|^2 z)|^2 / 8 + |sum(k3 z z z)|^2 / 12 - sum(k4 |z|^4) / 8.
  double compute_correction(const Evaluation& mode) const {
    if (!model_.is_logistic()) return 0;
    Point skew{};
    std::array<double, kMaxSize*(kMaxSize + 1) * (kMaxSize + 2) / 6> tensor{};
    double correction = 0;
    for (const Row& row : rows_) {
      const Point z = whiten(mode, row.values);
      const double variance = compute_squared_norm(z);
      const double weight = row.fitted * (1 - row.fitted);
      const double third = weight * (1 - 2 * row.fitted);
      correction -= weight * (1 - 6 * weight) * variance * variance / 8;
      for (std::size_t j = 0; j < size_; ++j)
        skew[j] += third * variance * z[j];
      for_each_triple([&](std::size_t index, auto i, auto j, auto k) {
        tensor[index] += third * z[i] * z[j] * z[k];
      });
    }
    for_each_triple([&](std::size_t index, auto i, auto j, auto k) {
      const int permutation_count = i == k ? 1 : i == j || j == k ? 3 : 6;
      correction += permutation_count * tensor[index] * tensor[index] / 12;
    });
    return correction + compute_squared_norm(skew) / 8;
  }

 private:
  struct Row {
    Point values;
    double outcome;
    double mean;
    double fitted = 0;  // the mean at the last evaluated point
  };

  template <class Visit>
  void for_each_triple(Visit visit) const {
    std::size_t index = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        for (std::size_t k = 0; k <= j; ++k) visit(index++, i, j, k);
      }
    }
  }

  double compute_squared_norm(const Point& values) const {
    return short_dot(values.data(), values.data(), size_);
  }

  // The inverse of L times `values`.
  Point whiten(const Evaluation& at, Point values) const {
    for (std::size_t j = 0; j < size_; ++j) {
      values[j] -= short_dot(at.factor[j].data(), values.data(), j);
      values[j] /= at.factor[j][j];
    }
    return values;
  }

  Evaluation evaluate(const Point& point, double precision) {
    Evaluation total;
    auto& factor = total.factor;
    total.value = -point[0] * baseline_slope_;
    total.gradient[0] = -baseline_slope_;
    for (std::size_t j = 0; j < size_; ++j) {
      factor[j][j] = j == 0 ? baseline_precision_ : precision;
      total.value -= factor[j][j] * point[j] * point[j] / 2;
      total.gradient[j] -= factor[j][j] * point[j];
    }
    LogProduct normaliser;
    double last_change = 0;
    double odds_ratio = 1;
    for (Row& row : rows_) {
      const double change = short_dot(row.values.data(), point.data(), size_);
      if (model_.is_logistic()) {
        // Consecutive carriers usually have the same genotypes.
        if (change != last_change) {
          odds_ratio = std::exp(std::min(change, 400.0));
        }
        last_change = change;
        const double denominator = 1 - row.mean + row.mean * odds_ratio;
        normaliser.multiply(denominator);
        row.fitted = row.mean * odds_ratio / denominator;
        total.value += change * row.outcome - std::max(change - 400, 0.0);
      } else {
        row.fitted = row.mean + change;
        total.value += change * (row.outcome - row.mean - change / 2);
      }
      const double weight = model_.compute_weight(row.fitted);
      for (std::size_t j = 0; j < size_; ++j) {
        total.gradient[j] += (row.outcome - row.fitted) * row.values[j];
        for (std::size_t i = 0; i <= j; ++i) {
          factor[j][i] += weight * row.values[j] * row.values[i];
        }
      }
    }
    total.value -= normaliser.value();
    for (std::size_t j = 0; j < size_; ++j) {
      for (std::size_t i = 0; i <= j; ++i) {
        factor[j][i] -= short_dot(factor[j].data(), factor[i].data(), i);
        factor[j][i] =
            i == j ? std::sqrt(factor[j][j]) : factor[j][i] / factor[i][i];
      }
    }
    return total;
  }

  const NullModel& model_;
  std::size_t size_;
  std::vector<Row> rows_;
  double baseline_slope_ = 0;
  double baseline_precision_ = 1;
};

}  // namespace

TestColumns combine_dosages(const NullModel& model,
                            const std::vector<ClusterCarrier>& carriers,
                            const MemberValues& weights) {
  TestColumns column(model.sample_count());
  for (const auto& [sample_index, offset, dosages] : carriers) {
    const double sum =
        short_dot(dosages.data(), weights.data(), weights.size());
    if (sum != 0) column.add_carrier(sample_index, sum, offset);
  }
  return column;
}

std::vector<JointEffects> fit_joint_effects(
    const NullModel& model, const std::vector<ClusterCarrier>& carriers,
    const Indices& causal, double leverage, const TaskContext& context) {
  JointPosterior posterior(model, carriers, causal, leverage);
  std::vector<JointEffects> fits;
  fits.reserve(kIndependentEffectSds.size());
  Point point{};
  for (const double unscaled_sd : kIndependentEffectSds) {
    const double sd = unscaled_sd * get_effect_unit(model);
    const Evaluation mode = posterior.maximise(point, 1 / (sd * sd), context);
    MemberValues effects{};
    double log_prior = 0;
    double inverse_volume = 1;
    for (std::size_t j = 1; j <= causal.size(); ++j) {
      effects[causal[j - 1]] = point[j];
      log_prior -= point[j] * point[j] / (2 * sd * sd);
      inverse_volume *= sd * mode.factor[j][j];
    }
    const double log_volume =
        posterior.compute_correction(mode) - std::log(inverse_volume);
    fits.push_back({combine_dosages(model, carriers, effects),
                    log_prior + log_volume, mode.value + log_volume});
  }
  return fits;
}

}  // namespace locusbayes::genes
