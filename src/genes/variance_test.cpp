// Let the weighted scores U have the covariance S, and let Q = |U|^2. Variant j
// counts as the fraction S_jj / L_j of an independent term L_j z_j^2, where z_j
// is its standardised score and L_j = (S S)_jj / S_jj. That gives Q's mean and,
// for normal scores, its variance exactly, without an eigendecomposition.
//
// The p-value is the larger of two approximations. A gamma distribution with
// Q's first three cumulants describes many moderate terms. The probability that
// one term alone reaches Q describes the heavy tail that few cases produce.
#include "genes/variance_test.h"

#include "base/products.h"
#include "evidence/tail_probability.h"
#include "genes/constants.h"

namespace locusbayes::genes {
namespace {

using HigherCumulants = VarianceComponentTest::HigherCumulants;

// With x = weight * dosage * sqrt(w) for each carrier, S_jk is the inner
// product of the variants' x minus that of their projections on the covariates.
struct Score {
  const TestColumns* column;
  Vector means;   // for each carrier
  Vector values;  // x
  Vector projection;
  double value = 0;
  double known_variance = 0;  // |x|^2
  double variance = 0;        // S_jj
  double scale = 0;           // L_j
  HigherCumulants cumulants;  // of z_j
};

Score compute_score(const NullModel& model, const TestColumns& column,
                    double weight,
                    const std::vector<HigherCumulants>& by_stratum) {
  const std::size_t count = column.carrier_count();
  Score score{&column,
              Vector(count),
              Vector(count),
              Vector(model.dimension()),
              0,
              0,
              0,
              0,
              {}};
  for (std::size_t i = 0; i < count; ++i) {
    const int index = column.samples()[i];
    const double dosage = weight * column.dosages()[i];
    const double mean = score.means[i] =
        model.shift_mean(model.fitted()[index], column.offset(i));
    double w = model.compute_weight(mean);
    // With offsets, the means are treated as known, as in the burden test.
    if (!column.has_offsets()) {
      for (std::size_t k = 0; k < model.dimension(); ++k) {
        score.projection[k] += dosage * w * model.whitened(index)[k];
      }
    }
    HigherCumulants residual;
    if (model.normalisation()) {
      residual =
          by_stratum[model.normalisation()->distribution.get_stratum(index)];
    } else if (model.is_logistic()) {
      residual = {w * (1 - 2 * mean), w * (1 - 6 * w),
                  w * (1 - 30 * w + 120 * w * w)};
      w += model.compute_weight_correction(index);
    }
    const double square = dosage * dosage;
    score.values[i] = dosage * std::sqrt(w);
    score.value += dosage * (model.outcome()[index] - mean);
    score.known_variance += square * w;
    score.cumulants.third += square * dosage * residual.third;
    score.cumulants.fourth += square * square * residual.fourth;
    score.cumulants.sixth += square * square * square * residual.sixth;
  }
  const double v = score.known_variance;
  score.variance = v - short_dot(score.projection.data(),
                                 score.projection.data(), model.dimension());
  score.cumulants.third /= v * std::sqrt(v);
  score.cumulants.fourth /= v * v;
  score.cumulants.sixth /= v * v * v;
  return score;
}

// Sets each Score::scale. If a carrier's partners exceed kMaxPairsPerDosage on
// average, a systematic sample of the variants estimates the sum over k.
void set_scales(std::vector<Score>& scores, const TaskContext& context) {
  ColumnList columns;
  for (const Score& score : scores) columns.push_back(score.column);
  SampleLists lists(columns);
  std::size_t dosage_count = 0;
  std::size_t pair_count = 0;
  for (const int sample_index : lists.carriers()) {
    const std::size_t count = lists.get_variant_count(sample_index);
    dosage_count += count;
    pair_count += count * count;
  }
  const std::size_t stride =
      1 + pair_count /
              (2 * kMaxPairsPerDosage * std::max<std::size_t>(dosage_count, 1));
  const Indices order = lists.order_variants(columns);
  const std::size_t size = scores.front().projection.size();
  Matrix products(size, size);  // of the sampled variants' projections
  std::vector<bool> is_sampled(scores.size());
  for (std::size_t rank = stride / 2; rank < order.size(); rank += stride) {
    const Score& score = scores[order[rank]];
    is_sampled[order[rank]] = true;
    for (std::size_t i = 0; i < score.values.size(); ++i) {
      lists.add(score.column->samples()[i], order[rank], score.values[i]);
    }
    for (std::size_t k = 0; k < size; ++k) {
      add_multiple(products.column(k), score.projection[k],
                   score.projection.data(), size);
    }
  }
  OverlapAccumulator overlaps(scores.size());
  for (std::size_t j = 0; j < scores.size(); ++j) {
    context.check_cancelled();
    Score& score = scores[j];
    const double* projection = score.projection.data();
    for (std::size_t i = 0; i < score.values.size(); ++i) {
      lists.for_each_entry(score.column->samples()[i], [&](const auto& entry) {
        const double product = score.values[i] * entry.value;
        if (product > 0) overlaps.add(entry.variant, product);
      });
    }
    double squares = is_sampled[j] ? -score.variance * score.variance : 0;
    for (std::size_t k = 0; k < size; ++k) {
      squares +=
          projection[k] * short_dot(products.column(k), projection, size);
    }
    overlaps.drain([&](std::size_t k, double overlap) {
      const double explained =
          short_dot(projection, scores[k].projection.data(), size);
      squares += overlap * (overlap - 2 * explained);
    });
    score.scale = score.variance + static_cast<double>(stride) *
                                       std::max(squares, 0.0) / score.variance;
  }
}

// A lower bound on the largest eigenvalue of S, by power iteration.
double estimate_max_eigenvalue(const NullModel& model,
                               const std::vector<Score>& scores,
                               const TaskContext& context) {
  Vector direction;
  for (const Score& score : scores) {
    direction.push_back(score.scale * std::sqrt(score.variance));
  }
  Vector sums(model.sample_count());
  double eigenvalue = norm(direction);
  for (int iteration = 0; iteration < kPowerIterations; ++iteration) {
    Vector projection(model.dimension());
    for (std::size_t j = 0; j < scores.size(); ++j) {
      context.check_cancelled();
      const Score& score = scores[j];
      const double multiple = direction[j] / eigenvalue;
      for (std::size_t i = 0; i < score.values.size(); ++i) {
        sums[score.column->samples()[i]] += multiple * score.values[i];
      }
      add_multiple(projection.data(), multiple, score.projection.data(),
                   projection.size());
    }
    for (std::size_t j = 0; j < scores.size(); ++j) {
      const Score& score = scores[j];
      direction[j] = -short_dot(score.projection.data(), projection.data(),
                                projection.size());
      for (std::size_t i = 0; i < score.values.size(); ++i) {
        direction[j] += score.values[i] * sums[score.column->samples()[i]];
      }
    }
    for (const Score& score : scores) {
      for (const int index : score.column->samples()) sums[index] = 0;
    }
    eigenvalue = norm(direction);
    if (!(eigenvalue > 0)) return 0;
  }
  return eigenvalue;
}

// The cumulant generating function of one carrier's residual.
Cumulants evaluate_residual(const NullModel& model, int sample_index,
                            double mean, double t) {
  if (!model.is_logistic()) {
    const ResidualDistribution& residuals = model.normalisation()->distribution;
    return residuals.evaluate(residuals.get_stratum(sample_index), t);
  }
  const double x = std::clamp(t, -600.0, 600.0);
  const double growth = std::expm1(x);
  const double risk = mean * (1 + growth) / (1 + mean * growth);
  return {std::log1p(mean * growth) - x * mean, risk - mean, risk * (1 - risk)};
}

// P(|z_j| > z) under the null model, and at least the normal's.
double compute_score_tails(const NullModel& model, const Score& score,
                           double z) {
  const double normal_tails = 2 * compute_normal_tail(z);
  if (!model.is_logistic() && !model.has_heavy_tails()) return normal_tails;
  const Vector& dosages = score.column->dosages();
  const auto cumulants = [&](double t) {
    Cumulants total{0, 0, 0};
    for (std::size_t i = 0; i < dosages.size(); ++i) {
      const Cumulants term = evaluate_residual(
          model, score.column->samples()[i], score.means[i], t * dosages[i]);
      total.value += term.value;
      total.slope += dosages[i] * term.slope;
      total.second_derivative +=
          dosages[i] * dosages[i] * term.second_derivative;
    }
    return total;
  };
  const double variance = cumulants(0).second_derivative;
  const double value = z * std::sqrt(variance);
  // A binary trait's score is bounded, and has no saddlepoint beyond that.
  if (model.is_logistic() &&
      value >= std::max(cumulants(100).slope, -cumulants(-100).slope)) {
    return normal_tails;
  }
  return std::max(normal_tails,
                  compute_saddlepoint_tails(cumulants, value, variance));
}

// The upper tail of a shifted gamma distribution with these central moments.
double compute_gamma_tail(double excess, double variance, double third) {
  // The F distribution's limit gives a chi-squared tail for a fractional df.
  constexpr double kResidualDf = 1e7;
  const double scale = third / (4 * variance);
  const double df = variance / (2 * scale * scale);
  const double statistic = df + excess / scale;
  if (statistic <= 0) return 1;
  return compute_f_tail(1 / (1 + statistic / kResidualDf), df, kResidualDf);
}

}  // namespace

VarianceComponentTest::VarianceComponentTest(const NullModel& model)
    : model_(model) {
  if (!model.normalisation()) return;
  const ResidualDistribution& residuals = model.normalisation()->distribution;
  std::vector<std::array<double, 7>> power_sums(residuals.stratum_count());
  for (std::size_t i = 0; i < model.sample_count(); ++i) {
    double power = 1;
    for (double& sum : power_sums[residuals.get_stratum(i)]) {
      sum += power;
      power *= model.residuals()[i];
    }
  }
  for (const auto& sums : power_sums) {
    const auto get_moment = [&](int order) {
      return sums[2] > 0 ? sums[order] / sums[0] /
                               std::pow(sums[2] / sums[0], order / 2.0)
                         : 0;
    };
    const double third = get_moment(3);
    residual_cumulants_.push_back(
        {third, get_moment(4) - 3,
         get_moment(6) - 15 * get_moment(4) - 10 * third * third + 30});
  }
}

double VarianceComponentTest::compute_p_value(
    const ColumnList& variants, const Vector& weights,
    const TaskContext& context) const {
  std::vector<Score> scores;
  scores.reserve(variants.size());
  for (std::size_t j = 0; j < variants.size(); ++j) {
    Score score =
        compute_score(model_, *variants[j], weights[j], residual_cumulants_);
    if (score.variance > kMinUnexplainedFraction * score.known_variance) {
      scores.push_back(std::move(score));
    }
  }
  if (scores.empty()) return kNaN;
  set_scales(scores, context);

  // The cumulants of z^2 are 1, 2 and 8 for a normal z. A lighter tail is
  // treated as normal, because its discreteness would defeat the gamma.
  double excess = 0;
  std::array<double, 3> traces{};  // of S, S^2 and approximately S^3
  double added_variance = 0;
  double added_third = 0;
  for (const Score& score : scores) {
    const auto [k3, k4, k6] = score.cumulants;
    const double square = score.variance * score.scale;
    excess += score.value * score.value - score.variance;
    traces[0] += score.variance;
    traces[1] += square;
    traces[2] += square * score.scale;
    added_variance += square * std::max(k4, 0.0);
    added_third +=
        square * score.scale * std::max(k6 + 12 * k4 + 10 * k3 * k3, 0.0);
  }
  const auto compute_body_tail = [&] {
    return compute_gamma_tail(excess, 2 * traces[1] + added_variance,
                              8 * traces[2] + added_third);
  };
  const double p_value = compute_body_tail();
  if (p_value > kMaxRefinedPValue) return p_value;

  // The Cauchy-Schwarz inequality bounds the other eigenvalues' cubes.
  const double first = estimate_max_eigenvalue(model_, scores, context);
  const double other_sum = traces[0] - first;
  const double other_squares =
      std::clamp(traces[1] - first * first, 0.0, std::abs(first * other_sum));
  traces[2] = std::max(
      traces[2],
      first * first * first +
          (other_sum > 0 ? other_squares * other_squares / other_sum : 0));
  double single_tails = 0;
  for (const Score& score : scores) {
    context.check_cancelled();
    single_tails +=
        score.variance / score.scale *
        compute_score_tails(model_, score, std::sqrt(1 + excess / score.scale));
  }
  return std::clamp(std::max({compute_body_tail(), single_tails,
                              compute_chi_squared_tail(1 + excess / first, 1)}),
                    kMinPValue, kMaxRefinedPValue);
}

}  // namespace locusbayes::genes
