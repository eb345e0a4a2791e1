// The test of columns added to a linear model. It is in closed form, except for
// one integral over the residual variance.
#include "base/products.h"
#include "evidence/constants.h"
#include "evidence/normal_mixture.h"
#include "evidence/score_calibration.h"

namespace locusbayes {
namespace {

// The lower triangle of Z'Z over the called samples. Z has the baseline's
// orthonormal columns Q, the test columns, and the working residuals r. Over
// all samples Q'Q = I, Q'r = 0 and r'r = `squares`, so only carriers and
// missing samples are read. A last row has the products of the untransformed
// residuals with Q and the test columns.
Matrix compute_cross_products(const NullModel& null, const TestColumns& columns,
                              double squares) {
  const std::size_t k = null.dimension();
  const std::size_t width = columns.column_count();
  const std::size_t last = k + width;
  const double* residuals = null.residuals().data();
  const double* original =
      null.normalisation() ? null.normalisation()->residuals.data() : residuals;
  Matrix products(last + 2, last + 2);
  for (std::size_t a = 0; a < k; ++a) products(a, a) = 1;
  products(last, last) = squares;
  for (const int sample_index : columns.missing()) {
    const double* q = null.whitened(sample_index);
    for (std::size_t a = 0; a < k; ++a) {
      add_multiple(&products(a, a), -q[a], q + a, k - a);
      products(last, a) -= q[a] * residuals[sample_index];
      products(last + 1, a) -= q[a] * original[sample_index];
    }
    products(last, last) -= residuals[sample_index] * residuals[sample_index];
  }

  Matrix projections(k, width);
  if (!columns.terms()) {
    // One column, whose sums stay in registers.
    double* projection = projections.column(0);
    double sums[3] = {};
    columns.for_each_carrier([&](int sample_index, double dosage) {
      const double* q = null.whitened(sample_index);
      for (std::size_t a = 0; a < k; ++a) projection[a] += dosage * q[a];
      sums[0] += dosage * dosage;
      sums[1] += dosage * residuals[sample_index];
      sums[2] += dosage * original[sample_index];
    });
    std::copy_n(sums, 3, &products(k, k));
  }
  const auto add_row = [&](int sample_index, const double* values) {
    for (std::size_t a = 0; a < width; ++a) {
      if (values[a] == 0) continue;
      add_multiple(projections.column(a), values[a],
                   null.whitened(sample_index), k);
      double* column = products.column(k + a);
      for (std::size_t b = a; b < width; ++b) {
        column[k + b] += values[a] * values[b];
      }
      column[last] += values[a] * residuals[sample_index];
      column[last + 1] += values[a] * original[sample_index];
    }
  };
  if (columns.terms()) columns.for_each_row(add_row);
  for (std::size_t i = 0; columns.has_offsets() && i < columns.carrier_count();
       ++i) {
    products(last, k) -= columns.dosages()[i] * columns.offset(i);
  }
  for (std::size_t a = 0; a < width; ++a) {
    for (std::size_t b = 0; b < k; ++b) products(k + a, b) = projections(b, a);
  }
  return products;
}

// Regresses each later column on the columns [first, end), and returns their
// rank. `squares` holds each column's original sum of squares.
std::size_t eliminate_columns(Matrix& products, const Vector& squares,
                              std::size_t first, std::size_t end) {
  const std::size_t size = products.rows();
  std::size_t rank = 0;
  for (std::size_t j = first; j < end; ++j) {
    const double* pivot = products.column(j);
    if (!(pivot[j] > kAliasedFraction * squares[j])) continue;
    ++rank;
    for (std::size_t a = j + 1; a < size; ++a) {
      if (pivot[a] == 0) continue;
      const double slope = pivot[a] / pivot[j];
      for (std::size_t b = a; b < size; ++b) products(b, a) -= slope * pivot[b];
    }
  }
  return rank;
}

// Both fits on the working scale. X has the added columns' residuals on the
// baseline.
struct LeastSquares {
  LinearFit baseline;
  LinearFit larger;
  Matrix information;     // X'X
  Vector scores;          // X'y
  double original_score;  // of the first column, with the untransformed trait

  LeastSquares(const NullModel& null, const TestColumns& columns)
      : information(columns.added_count(), columns.added_count()),
        scores(columns.added_count()) {
    const double total = get_linear_fit(null).residual_df();
    Matrix products = compute_cross_products(null, columns, total);
    const std::size_t last = products.rows() - 2;
    const std::size_t shared = last - scores.size();
    Vector squares(last, 1);
    for (std::size_t j = null.dimension(); j < last; ++j) {
      squares[j] = products(j, j);
    }
    const auto get_fit = [&](std::size_t rank) {
      return LinearFit{
          columns.called_count(), rank,
          std::max(products(last, last), kMinResidualFraction * total)};
    };
    baseline = get_fit(eliminate_columns(products, squares, 0, shared));
    original_score = products(last + 1, shared);
    for (std::size_t a = 0; a < scores.size(); ++a) {
      scores[a] = products(last, shared + a);
      for (std::size_t b = a; b < scores.size(); ++b) {
        information(a, b) = information(b, a) =
            products(shared + b, shared + a);
      }
    }
    larger = get_fit(baseline.rank +
                     eliminate_columns(products, squares, shared, last));
  }

  // Replaces X by X times `transform`.
  void transform_columns(const Matrix& transform) {
    const std::size_t m = scores.size();
    const Vector old_scores = scores;
    const Matrix old_information = information;
    Vector product(m);
    for (std::size_t a = 0; a < m; ++a) {
      scores[a] = short_dot(transform.column(a), old_scores.data(), m);
      for (std::size_t i = 0; i < m; ++i) {
        product[i] =
            short_dot(old_information.column(i), transform.column(a), m);
      }
      for (std::size_t b = 0; b < m; ++b) {
        information(b, a) = short_dot(transform.column(b), product.data(), m);
      }
    }
  }
};

// Let A = X'X, b = X'y, S be the baseline's residual sum of squares on v
// degrees of freedom, and s the residual variance. With flat priors on the
// baseline and on t = log(s), and effects N(0, V I), the marginal likelihood is
// the integral over t of
//   s^(-v/2) det(I + V A / s)^(-1/2) exp(-(S - b' M^-1 b) / 2s),
// where M = A + (s / V) I. Given s, the effects are N(M^-1 b, s M^-1). The
// baseline's is the same with V = 0. Both integrands are smooth and nearly
// normal with variance 2 / v, so the trapezoid rule with a step below that sd
// is accurate to about 1e-9. A single effect is reported times `effect_unit`.
BayesFactor integrate_variance(const LeastSquares& fits,
                               const Vector& prior_variances,
                               double effect_unit) {
  const Vector& scores = fits.scores;
  const std::size_t m = scores.size();
  // Here t is measured from log(S / v), the baseline's mode.
  const double df = fits.baseline.residual_df();
  const double squares = fits.baseline.squares;
  const double sd = std::sqrt(2 / df);
  const double step = std::min(0.9 * sd, 0.4);
  const double lowest = std::log(fits.larger.squares / squares) - 6 * sd;
  const double highest = 6 * sd + 30 / df;
  double baseline_mass = 0;
  NormalMixture mixture;
  Matrix precision = fits.information;
  for (auto node = static_cast<int>(std::floor(lowest / step));
       node * step < highest; ++node) {
    const double t = node * step;
    const double variance = squares / df * std::exp(t);
    const double log_baseline = -df / 2 * (t + std::expm1(-t));
    baseline_mass += std::exp(log_baseline);
    for (const double prior_variance : prior_variances) {
      const double ridge = variance / prior_variance;
      for (std::size_t a = 0; a < m; ++a) {
        precision(a, a) = fits.information(a, a) + ridge;
      }
      if (m == 1) {
        const double total = precision(0, 0);
        const double mean = scores[0] / total;
        mixture.add(
            log_baseline +
                (mean * scores[0] / variance + std::log(ridge / total)) / 2,
            mean * effect_unit, variance / total * effect_unit * effect_unit);
      } else if (const auto factor = Cholesky::factorise(precision, m)) {
        const double explained =
            short_dot(factor->solve(scores.data()).data(), scores.data(), m);
        mixture.add(log_baseline + explained / (2 * variance) +
                        static_cast<double>(m) / 2 * std::log(ridge) -
                        factor->half_log_determinant(),
                    kNaN, kNaN);
      }
    }
  }
  BayesFactor result = mixture.summarise(false);
  result.log_bf -=
      std::log(baseline_mass * static_cast<double>(prior_variances.size()));
  return result;
}

// The mean residual variance of the untransformed trait, weighted by the
// squared centred dosage: the larger of the variance model's and the sandwich
// estimate, which allows for carriers whose variance differs.
double estimate_effective_variance(const TestInput& input,
                                   const LeastSquares& fits) {
  const Normalisation& trait = *input.null.normalisation();
  const TestColumns& columns = input.columns;
  double mean = 0;
  double squares = 0;
  columns.for_each_carrier([&](int, double dosage) {
    mean += dosage;
    squares += dosage * dosage;
  });
  mean /= static_cast<double>(columns.called_count());
  squares -= mean * mean * static_cast<double>(columns.called_count());
  // The residuals' slope on the centred dosage, which is the effect unless the
  // covariates predict the dosage.
  const double information = fits.information(0, 0);
  squares = std::max(squares, information);
  const double slope = fits.original_score / squares;
  // The sums start as if every dosage were 0.
  const auto count = static_cast<double>(columns.sample_count());
  const double base = mean * mean;
  double weight_sum = base * count;
  double modelled = base * trait.variance_sum;
  const double total = get_linear_fit(input.null).residual_df();
  double sandwich = base * (total + count * base * slope * slope);
  for (const int i : columns.missing()) {
    weight_sum -= base;
    modelled -= base * trait.variances[i];
    sandwich -= base * std::pow(trait.residuals[i] + slope * mean, 2);
  }
  columns.for_each_carrier([&](int i, double dosage) {
    const double weight = (dosage - mean) * (dosage - mean);
    const double as_non_carrier = trait.residuals[i] + slope * mean;
    const double residual = as_non_carrier - slope * dosage;
    weight_sum += weight - base;
    modelled += (weight - base) * trait.variances[i];
    sandwich +=
        weight * residual * residual - base * as_non_carrier * as_non_carrier;
  });
  // Both still include some of the effect's variance: the model all of it.
  const auto compute_remainder = [&](double column_squares) {
    return std::max(total - std::pow(fits.original_score, 2) / column_squares,
                    kMinResidualFraction * total);
  };
  return std::max(modelled / total, sandwich / compute_remainder(squares)) *
         compute_remainder(information) / weight_sum *
         fits.baseline.residual_df() / fits.larger.residual_df();
}

// A fraction of the smallest step by which one of the larger terms of a tied
// trait's `score` can move towards 0. Without it, the p-value of a discrete
// score is a mid-p, whose size can be twice its level.
double compute_continuity_correction(const TestInput& input, double score) {
  const Vector& gaps = input.null.normalisation()->tie_gaps;
  if (gaps.empty()) return 0;
  double largest = 0;
  input.columns.for_each_carrier([&](int, double dosage) {
    largest = std::max(largest, std::abs(dosage));
  });
  double step = HUGE_VAL;
  input.columns.for_each_carrier([&](int i, double dosage) {
    if (std::abs(dosage) < largest / 4) return;
    if (dosage * input.null.residuals()[i] * score <= 0) return;
    step = std::min(step, std::abs(dosage) * gaps[i]);
  });
  return std::isinf(step)
             ? 0
             : kContinuityFraction * std::min(step, std::abs(score));
}

// The factor, at most 1, that calibrates the working trait's score.
double calibrate_score(const TestInput& input, const LeastSquares& fits) {
  const double score = fits.scores[0];
  const double variance = fits.baseline.squares / fits.baseline.residual_df();
  const double z =
      std::abs(score) / std::sqrt(variance * fits.information(0, 0));
  if (!(z > kMinCalibratedZ)) return 1;
  double scale =
      1 - compute_continuity_correction(input, score) / std::abs(score);
  // The distribution includes the missing samples. If they hold its outliers,
  // the called samples' variance would put z outside its support.
  if (input.null.has_heavy_tails()) scale *= std::sqrt(std::min(variance, 1.0));
  return scale * compute_score_scale(input,
                                     input.null.normalisation()->distribution,
                                     scale * z);
}

// Replaces the working trait's effect by the untransformed trait's. Its error
// is widened until it claims no more significance than the calibrated test, and
// its posterior is shrunk by the same factors as the working trait's.
void report_original_effect(const TestInput& input, const LeastSquares& fits,
                            Association& result) {
  const double information = fits.information(0, 0);
  const double effect = fits.original_score / information;
  const double z = std::abs(result.estimate / result.standard_error);
  const double unit = input.null.residual_sd();
  // Ranks saturate at a large effect, so the bound recedes once the null is
  // rejected beyond doubt.
  const double max_z =
      std::max(kMinIntervalZ, z * std::max(1.0, std::pow(z / kConclusiveZ, 2)));
  const double error =
      unit * std::max(std::sqrt(estimate_effective_variance(input, fits) /
                                information),
                      std::abs(effect) / max_z);
  BayesFactor& posterior = result.bayes_factor;
  if (z > 0) posterior.effect_mean *= unit * effect / result.estimate;
  posterior.effect_sd *= error / result.standard_error;
  result.estimate = unit * effect;
  result.standard_error = error;
}

}  // namespace

Association test_by_least_squares(const TestInput& input, double score_scale) {
  LeastSquares fits(input.null, input.columns);
  const auto& normalisation = input.null.normalisation();
  if (normalisation && fits.larger.rank > fits.baseline.rank) {
    score_scale *= calibrate_score(input, fits);
  }
  for (double& score : fits.scores) score *= score_scale;
  fits.larger.squares += (1 - score_scale * score_scale) *
                         (fits.baseline.squares - fits.larger.squares);
  const LinearFit& larger = fits.larger;
  Association result;
  if (larger.rank == fits.baseline.rank || larger.rank >= larger.sample_count) {
    result.status = larger.rank == fits.baseline.rank
                        ? TestStatus::kCollinear
                        : TestStatus::kTooManyCoefficients;
    return result;
  }
  result.df = static_cast<int>(larger.rank - fits.baseline.rank);
  result.likelihood_ratio = compute_likelihood_ratio(fits.baseline, larger);
  result.p_value = {compute_f_tail(larger.squares / fits.baseline.squares,
                                   result.df, larger.residual_df()),
                    PValueMethod::kFTest};
  double unit = input.null.residual_sd();
  result.linear_baseline = fits.baseline;
  result.linear_larger = larger;
  result.linear_baseline.squares *= unit * unit;
  result.linear_larger.squares *= unit * unit;
  if (fits.scores.size() == 1) {
    const double information = fits.information(0, 0);
    result.estimate = unit * fits.scores[0] / information;
    result.standard_error =
        unit * std::sqrt(larger.squares / larger.residual_df() / information);
  }
  if (!input.prior_variances.empty()) {
    if (const DosageTerms* terms = input.columns.terms()) {
      fits.transform_columns(terms->prior_transform);
      unit *= terms->prior_transform(0, 0);
    }
    result.bayes_factor = integrate_variance(fits, input.prior_variances, unit);
    result.bayes_factor_method = BayesFactorMethod::kLinear;
  }
  if (normalisation) report_original_effect(input, fits, result);
  return result;
}

}  // namespace locusbayes
