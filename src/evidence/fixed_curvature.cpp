// The carrier expansion, maximised at the curvature of the null model.
#include "base/vector_math.h"
#include "evidence/carrier_expansion.h"

namespace locusbayes {
namespace {

// The carriers' part of L, minus its expansion at the mode. Rows are negated
// for controls. A predictor changes by d = q . t through the coefficients, and
// by x = d + g b in all. With the probability m of the other outcome at the
// mode,
//   value = sum(-log(1 - m + m exp(-x)) - m d + w d^2 / 2).
struct CarrierTerms {
  enum Column {
    kDosage,
    kMiss,
    kVariance,
    kGradientTerm,
    kCrossTerm,
    kCovariates
  };

  Matrix& samples;  // padded with zeros; the kernel fills the two *Term
  const double* point;
  double effect;
  double* gradient;     // in t
  double* cross_terms;  // the curvature between t and b
  double value = 0;
  double slope = 0;          // in b
  double information = 0;    // on b
  double trace_change = 0;   // of the curvature in t: sum((w' - w) |q|^2)
  double trace_changes = 0;  // the same in absolute values, which bounds it

  template <class V>
  LOCUSBAYES_INLINE void run() {
    // vector_log() requires arguments of at least 1.
    constexpr double kScale = 0x1p200;
    constexpr double kLogScale = 200 * 0.693147180559945309417;
    const std::size_t size = samples.columns() - kCovariates;
    V sums[5] = {};
    for (std::size_t i = 0; i < samples.rows(); i += kLanes<V>) {
      V shift{};
      for (std::size_t j = 0; j < size; ++j) {
        V covariate;
        load(covariate, &samples(i, kCovariates + j));
        shift += covariate * point[j];
      }
      V dosage;
      V miss;
      V variance;
      load(dosage, &samples(i, kDosage));
      load(miss, &samples(i, kMiss));
      load(variance, &samples(i, kVariance));
      const V x = shift + dosage * effect;
      const V negative_part = x < V{} ? x : V{};
      V odds;
      vector_exp(odds, V(2 * negative_part - x));
      const V miss_weight = x < V{} ? miss : miss * odds;
      const V observed_weight = x < V{} ? (1 - miss) * odds : 1 - miss;
      V log_total;
      vector_log(log_total, V((miss_weight + observed_weight) * kScale));
      const V inverse = 1 / (miss_weight + observed_weight);
      const V new_miss = miss_weight * inverse;
      const V weight = miss * (1 - miss);
      const V new_weight = new_miss * observed_weight * inverse;
      // The baseline's determinant slopes already include the shift's part.
      const V change =
          (new_weight - weight * (1 + (2 * miss - 1) * shift)) * variance;
      sums[0] += (kLogScale - log_total) + negative_part +
                 shift * (weight * shift / 2 - miss);
      sums[1] += dosage * new_miss;
      sums[2] += dosage * dosage * new_weight;
      sums[3] += change;
      sums[4] += change < V{} ? -change : change;
      store(&samples(i, kGradientTerm), V(new_miss - miss + weight * shift));
      store(&samples(i, kCrossTerm), V(new_weight * dosage));
    }
    value = fold(sums[0], std::plus<>());
    slope = fold(sums[1], std::plus<>());
    information = fold(sums[2], std::plus<>());
    trace_change = fold(sums[3], std::plus<>());
    trace_changes = fold(sums[4], std::plus<>());
    for (std::size_t j = 0; j < size; ++j) {
      V gradient_sum{};
      V cross_sum{};
      for (std::size_t i = 0; i < samples.rows(); i += kLanes<V>) {
        V covariate;
        V gradient_term;
        V cross_term;
        load(covariate, &samples(i, kCovariates + j));
        load(gradient_term, &samples(i, kGradientTerm));
        load(cross_term, &samples(i, kCrossTerm));
        gradient_sum += covariate * gradient_term;
        cross_sum += covariate * cross_term;
      }
      gradient[j] = fold(gradient_sum, std::plus<>());
      cross_terms[j] = fold(cross_sum, std::plus<>());
    }
  }
};

// Maximises L over t by Newton steps that keep the baseline's curvature. It
// throws FitFailure where the carriers change that curvature too much.
class FixedCurvatureProfile {
 public:
  FixedCurvatureProfile(const NullModel& null, const CalledBaseline& called,
                        const TestColumns& columns, const TaskContext& context)
      : null_(null),
        called_(called),
        context_(context),
        size_(null.dimension()),
        samples_((columns.carrier_count() + 3) / 4 * 4,
                 CarrierTerms::kCovariates + size_),
        scratch_(3 * size_),
        last_{0, called.shift(), Vector(size_)},
        null_fit_(last_) {
    std::size_t row = 0;
    columns.for_each_carrier([&](int sample_index, double dosage) {
      if (null.weights()[sample_index] == 0) return;
      const double sign = null.residuals()[sample_index] > 0 ? 1 : -1;
      samples_(row, CarrierTerms::kDosage) = sign * dosage;
      samples_(row, CarrierTerms::kMiss) =
          sign * null.residuals()[sample_index];
      samples_(row, CarrierTerms::kVariance) =
          null.predictor_variances()[sample_index];
      const double* q = null.whitened(sample_index);
      for (std::size_t j = 0; j < size_; ++j) {
        samples_(row, CarrierTerms::kCovariates + j) = sign * q[j];
      }
      lowest_dosage_ = std::min(lowest_dosage_, sign * dosage);
      highest_dosage_ = std::max(highest_dosage_, sign * dosage);
      min_magnitude_ = std::min(min_magnitude_, std::abs(dosage));
      ++row;
    });
    if (row == 0) throw FitFailure();
  }

  double max_dosage() const {
    return std::max(highest_dosage_, -lowest_dosage_);
  }
  bool is_separable() const {
    return lowest_dosage_ == 0 || highest_dosage_ == 0;
  }
  // An effect that predicts every carrier, if is_separable().
  double separating_effect() const {
    return (lowest_dosage_ == 0 ? 100 : -100) / min_magnitude_;
  }

  // Of the last node.
  const Vector& point() const { return last_.point; }
  double curvature_change() const { return curvature_change_; }

  EffectNode evaluate(double effect) {
    if (std::abs(effect) <= std::abs(effect - last_.effect)) last_ = null_fit_;
    const double max_step = 3 / max_dosage();
    add_multiple(last_.point.data(),
                 std::clamp(last_.effect - effect, -max_step, max_step),
                 last_.nuisance_slope.data(), size_);
    last_.effect = effect;
    double* point = last_.point.data();
    double* gradient = scratch_.data();
    double* cross_terms = gradient + size_;
    double* step = cross_terms + size_;
    for (int iteration = 0; iteration < 8; ++iteration) {
      context_.check_cancelled();
      CarrierTerms terms{samples_, point, effect, gradient, cross_terms};
      dispatch(terms);
      const double value =
          terms.value + called_.evaluate_quadratic(point, gradient);
      std::copy_n(gradient, size_, step);
      called_.solve(step);
      const double gain = short_dot(gradient, step, size_) / 2;
      add_multiple(point, 1, step, size_);
      curvature_change_ = terms.trace_changes;
      if (!(gain * std::min(curvature_change_, 1.0) < 2e-5)) continue;

      std::copy_n(cross_terms, size_, last_.nuisance_slope.data());
      called_.solve(last_.nuisance_slope.data());
      const double explained =
          short_dot(cross_terms, last_.nuisance_slope.data(), size_);
      if (effect == 0) {
        if (explained > 0.1 * terms.information) break;
        null_fit_ = last_;
      }
      return {effect, value + gain,
              terms.slope - short_dot(cross_terms, step, size_),
              explained - terms.information,
              -terms.trace_change / 2 -
                  short_dot(null_.determinant_slopes().data(), point, size_)};
    }
    throw FitFailure();
  }

 private:
  struct Fit {
    double effect;
    Vector point;
    Vector nuisance_slope;  // minus d point / d effect
  };

  const NullModel& null_;
  const CalledBaseline& called_;
  const TaskContext& context_;
  std::size_t size_;
  Matrix samples_;
  Vector scratch_;
  Fit last_;
  Fit null_fit_;
  double curvature_change_ = 0;
  double lowest_dosage_ = 0;
  double highest_dosage_ = 0;
  double min_magnitude_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::optional<Association> test_at_fixed_curvature(const TestInput& input) {
  const NullModel& null = input.null;
  const TestColumns& columns = input.columns;
  const auto called = CalledBaseline::approximate(null, columns.missing());
  if (!called) return std::nullopt;
  FixedCurvatureProfile profile(null, *called, columns, input.context);
  const bool separates = profile.is_separable();
  double null_value = 0;
  const auto evaluate = [&](double effect) {
    const EffectNode node = profile.evaluate(effect);
    if (effect == 0) null_value = node.value;
    return node;
  };
  const EffectCurve curve(evaluate, profile.max_dosage(), input.prior_variances,
                          separates || !input.needs_maximum);
  const auto is_accurate = [&](double tolerance) {
    return profile.curvature_change() < kMaxCurvatureChange &&
           bound_cubic_error(null, called->shift(), profile.point()) <
               tolerance;
  };

  double gain = kNaN;
  if (input.needs_maximum) {
    const double mle =
        separates ? profile.separating_effect() : curve.find_mle();
    if (std::isnan(mle)) return std::nullopt;
    const EffectNode best = profile.evaluate(mle);
    gain = best.value - null_value;
    if (!separates)
      gain -= best.slope * best.slope / (2 * best.second_derivative);
    if (!is_accurate(kCubicBoundTolerance * scale_tolerance(gain, 1e-3)) ||
        !null.is_safe_step(profile.point())) {
      return std::nullopt;
    }
  }

  Association result =
      summarise_curve(curve, separates, BayesFactorMethod::kFixedCurvature);
  const double tail_effect = result.bayes_factor.tail_effect();
  profile.evaluate(tail_effect);
  if (!is_accurate(kCarrierBayesFactorTolerance) ||
      !(bound_laplace_error(input, tail_effect) < kLaplaceTolerance)) {
    return std::nullopt;
  }
  result.likelihood_ratio = 2 * std::max(gain, 0.0);
  result.leverage = compute_carrier_leverage(null, columns, separates);
  result.p_value = compute_score_p_value(null, *called, columns);
  return result;
}

}  // namespace locusbayes
