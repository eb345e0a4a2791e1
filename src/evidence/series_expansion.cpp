// The first pass projects the dosages g on the whitened covariates q, which
// gives the adjusted dosages h = g - q'c. With the outcomes' cumulants w, k3,
// k4 and k5, the second pass sums
//   U = h (y - mu),  V = w h^2,  K3 = k3 h^3,  K4 = k4 h^4,  K5 = k5 h^5,
//   and the vector s = k3 h^2 q.
// At the effect b the baseline's coefficients are optimal at -c b - s b^2 / 2,
// and Taylor's series of the profile log-likelihood is
//   U b - V b^2 / 2 - K3 b^3 / 6 - (K4 - 3 |s|^2) b^4 / 24 - K5 b^5 / 120.
// All sums omit missing samples. The coefficients then start from a shift t,
// which adds s't to V.
#include "evidence/series_expansion.h"

#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/series_kernel.h"
#include "evidence/tail_probability.h"
#include "evidence/test_methods.h"
#include "model/likelihood.h"

namespace locusbayes {
namespace {

using namespace series;

// The profile log-likelihood is score * b - K(b), and K is also the cumulant
// generating function of the score given the covariates.
struct Series {
  double score;
  double k[4];  // the second to the fifth cumulant

  Cumulants at(double b) const {
    return {
        b * b * (k[0] / 2 + b * (k[1] / 6 + b * (k[2] / 24 + b * k[3] / 120))),
        b * (k[0] + b * (k[1] / 2 + b * (k[2] / 6 + b * k[3] / 24))),
        k[0] + b * (k[1] + b * (k[2] / 2 + b * k[3] / 6))};
  }

  // Throws FitFailure where the series has left its range.
  Cumulants evaluate_checked(double b) const {
    const Cumulants result = at(b);
    if (!(result.second_derivative > k[0] / 20)) throw FitFailure();
    return result;
  }

  double find_mle() const {
    double b = 0;
    for (int step = 0; step < 8; ++step) {
      const Cumulants cumulants = evaluate_checked(b);
      b += (score - cumulants.slope) / cumulants.second_derivative;
    }
    return b;
  }
};

// Over the called samples, at these coefficients and this effect.
double compute_exact_log_likelihood(const NullModel& null,
                                    const CarrierRows& carriers, Vector point,
                                    double effect) {
  constexpr double kCertainPredictor = 100;
  const TiledMatrix& samples = null.model().posterior.samples;
  point.push_back(1);
  const Vector values = multiply(samples, point);
  TiledMatrix predictors(samples.rows(), 1);
  double* predictor_values = predictors.row(0);
  std::copy_n(values.begin(), samples.rows(), predictor_values);
  for (std::size_t i = 0; i < carriers.rows.size(); ++i) {
    predictor_values[carriers.rows[i]] += carriers.dosages[i] * effect;
  }
  for (const std::size_t row : carriers.missing_rows)
    predictor_values[row] = kCertainPredictor;
  return log_likelihood(predictors, {1});
}

// Effects are for dosages in the variant's `unit`, until the last step.
std::optional<Association> test_from_sums(const VariantState& variant,
                                          const NullModel& null,
                                          const CalledBaseline& called,
                                          const Vector& prior_variances) try {
  const std::size_t size = null.dimension();
  const Vector projection(variant.projection.begin(), variant.projection.end());
  const double variance = variant.get_total(kV);
  const double h4 = variant.get_total(kH4);
  // The score must be smooth, and large relative to the rounding error of
  // the projection.
  if (!(variance * variance > 25 * h4 &&
        variance > 1e-3 * dot(projection.data(), projection.data(), size))) {
    return std::nullopt;
  }
  const Vector skews = variant.get_covariate_totals(size);
  Vector second_order = skews;
  called.solve(second_order.data());
  const double squared_skew = dot(skews.data(), second_order.data(), size);
  const Vector& shift = called.shift();
  Series series{
      variant.get_total(kU),
      {variance + dot(skews.data(), shift.data(), size), variant.get_total(kK3),
       h4 - 6 * variant.get_total(kK4) - 3 * squared_skew,
       variant.get_total(kK5)}};
  double mle = series.find_mle();

  // The next terms are k6 h^6 b^6 / 720 and s' sum(k4 h^3 q) b^5 / 12. The
  // shift changes U by sum(k3 h (q . t)^2) / 2, which is far below its bound
  // because h has no linear relation to q.
  const double z = std::abs(series.score) / std::sqrt(variance);
  const double truncation = std::pow(std::abs(mle), 5) *
                            (std::abs(mle) * variant.get_total(kH6) / 360 +
                             squared_skew * std::sqrt(h4 / variance) / 12);
  const double shift_error =
      z * norm(shift) * std::sqrt(null.compute_fourth_moment(shift.data())) /
      60;
  if (truncation + shift_error > kSeriesTolerance) {
    if (truncation > kMaxCorrectableError || !variant.columns.dense_view()) {
      return std::nullopt;
    }
    // The exact value at the series' peak errs only to second order.
    const CarrierRows carriers = null.locate_carriers(variant.columns);
    Vector point = shift;
    add_multiple(point.data(), -mle, projection.data(), size);
    add_multiple(point.data(), -mle * mle / 2, second_order.data(), size);
    const double gain =
        compute_exact_log_likelihood(null, carriers, point,
                                     mle / variant.unit) -
        (carriers.missing_rows.empty()
             ? null.model().log_likelihood_at_mode
             : compute_exact_log_likelihood(null, carriers, shift, 0));
    const double excess = gain - (series.score * mle - series.at(mle).value);
    if (truncation > shift_error) {
      series.k[3] -= 120 * excess / std::pow(mle, 5);
    } else {
      series.score += excess / mle;
    }
    mle = series.find_mle();
  }

  // Half the log determinant of the information grows by
  //   sum(k3 |q|^2 h) b / 2 + (sum(k4 |q|^2 h^2) / 4 - slopes' s / 2) b^2.
  const double leverages = variant.get_total(kL0);
  const double linear = variant.get_total(kL1) / 2;
  const double quadratic =
      (leverages - 6 * variant.get_total(kL2)) / 4 -
      dot(null.determinant_slopes().data(), second_order.data(), size) / 2;
  const double unit = variant.unit;
  const auto evaluate = [&](double effect) {
    const double b = effect * unit;
    const Cumulants at = series.evaluate_checked(b);
    return EffectNode{
        effect, series.score * b - at.value, (series.score - at.slope) * unit,
        -at.second_derivative * unit * unit, -b * (linear + b * quadratic)};
  };
  // Any nodes reproduce a quintic, so these are only as far apart as its range.
  const double dosage =
      std::sqrt(std::max(h4 / variance, std::sqrt(variance) / 50));
  const EffectCurve curve(evaluate, dosage * unit, prior_variances, false);

  Association result =
      summarise_curve(curve, false, BayesFactorMethod::kSeries);
  // The determinant's next term, and the change in the error of Laplace's
  // method. Each is of this order only where h follows the leverages.
  const double tail_effect = std::abs(result.bayes_factor.tail_effect()) * unit;
  const double typical_dosage = std::sqrt(
      leverages / static_cast<double>(std::max<std::size_t>(size, 1)));
  if (leverages * tail_effect * tail_effect / 100 +
          null.laplace_error() * typical_dosage * tail_effect / 24 >
      kLaplaceTolerance) {
    return std::nullopt;
  }
  result.likelihood_ratio =
      2 * std::max(series.score * mle - series.at(mle).value, 0.0);

  result.leverage = leverages / variance;
  // As in p_value.cpp, the variance is corrected for the weights' bias.
  result.p_value.method = PValueMethod::kSaddlepoint;
  result.p_value.value = compute_saddlepoint_tails(
      [&](double t) { return series.evaluate_checked(t); },
      series.score / std::sqrt(1 + variant.get_total(kL2) / variance),
      series.k[0]);
  return result;
} catch (const FitFailure&) {
  return std::nullopt;
}

double choose_unit(const TestColumns& columns) {
  if (!columns.is_score() || columns.has_bit_planes()) return 1;
  double largest = 0;
  columns.for_each_carrier([&](int, double dosage) {
    largest = std::max(largest, std::abs(dosage));
  });
  return largest;
}

}  // namespace

SeriesExpansion::SeriesExpansion(const NullModel& null)
    : null_(null), width_((null.dimension() + 3) / 4 * 4) {
  const std::size_t stride = (kCovariates + width_) * kBlockRows;
  const std::size_t block_count =
      (null.sample_count() + kBlockRows - 1) / kBlockRows;
  table_ = allocate_large_vector<CacheLine>(block_count * stride *
                                            sizeof(float) / sizeof(CacheLine));
  auto* table = reinterpret_cast<float*>(table_.data());
  for (std::size_t i = 0; i < null.sample_count(); ++i) {
    float* row = table + i / kBlockRows * stride + i % kBlockRows;
    const auto set = [&](std::size_t column, double value) {
      // Products of smaller values would be subnormal, which is slow.
      row[column * kBlockRows] =
          std::abs(value) < 1e-12 ? 0 : static_cast<float>(value);
    };
    set(kWeight, null.weights()[i]);
    set(kSkew, 1 - 2 * null.fitted()[i]);
    set(kResidual, null.residuals()[i]);
    set(kLeverage, null.weights()[i] * null.predictor_variances()[i]);
    for (std::size_t j = 0; j < null.dimension(); ++j) {
      set(kCovariates + j, null.whitened(i)[j]);
    }
  }
}

std::vector<std::optional<Association>> SeriesExpansion::test(
    const std::vector<TestColumns>& batch,
    const std::vector<Vector>& prior_variances,
    const TaskContext& context) const {
  std::vector<VariantState> variants;
  std::vector<CalledBaseline> baselines;
  Indices indices;
  for (std::size_t j = 0; j < batch.size(); ++j) {
    auto called = CalledBaseline::approximate(null_, batch[j].missing());
    if (!called) continue;
    baselines.push_back(std::move(*called));
    indices.push_back(j);
    variants.push_back({batch[j],
                        choose_unit(batch[j]),
                        {},
                        std::vector<float>((kSums + width_) * kMaxLanes)});
  }
  Pass pass{reinterpret_cast<const float*>(table_.data()),
            width_,
            null_.sample_count(),
            variants,
            false,
            context};
  dispatch(pass);
  for (std::size_t j = 0; j < variants.size(); ++j) {
    VariantState& variant = variants[j];
    Vector projection = variant.get_covariate_totals(null_.dimension());
    baselines[j].solve(projection.data());
    variant.projection.assign(projection.begin(), projection.end());
    std::fill(variant.sums.begin(), variant.sums.end(), 0.0F);
    variant.next_carrier = 0;
  }
  pass.is_second = true;
  dispatch(pass);

  std::vector<std::optional<Association>> results(batch.size());
  for (std::size_t j = 0; j < variants.size(); ++j) {
    context.check_cancelled();
    results[indices[j]] = test_from_sums(variants[j], null_, baselines[j],
                                         prior_variances[indices[j]]);
  }
  return results;
}

}  // namespace locusbayes
