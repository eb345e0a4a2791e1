// The series of series_expansion.cpp in two effects. The first pass adjusts the
// two columns for the covariates q and for each other, which gives orthonormal
// columns x and y. With h = a x + b y, the second pass sums the coefficients of
// the profile log-likelihood
//   sum(h (outcome - mu) - w h^2 / 2 - k3 h^3 / 6 - k4 h^4 / 24 - k5 h^5 / 120)
//   + |s|^2 / 8,   where s = sum(k3 h^2 q).
// If the first column is in both models, the baseline is the line b = 0.
#include "evidence/terms_series.h"

#include "base/products.h"
#include "base/simd.h"
#include "evidence/constants.h"
#include "evidence/normal_mixture.h"

namespace locusbayes {
namespace {

constexpr std::size_t kBlockRows = 256;
constexpr int kDegree = 5;
// Each of the two terms has three columns: its value at dosage 0, and its
// slopes below and above dosage 1.
enum Column {
  kWeight,
  kSkew,
  kResidual,
  kLeverage,
  kTerms,
  kCovariates = kTerms + 6
};

// The sums of both passes.
struct Sums {
  Matrix projections;     // sum(w z q) for each column z, then times H^-1
  double products[3]{};   // sum(w z z'), its lower triangle
  double whitening[3]{};  // x = [0] z0 and y = [1] z0 + [2] z1, once adjusted
  // [p][j] is the sum of x^(p - j) y^j times the residual (p = 1) or the
  // cumulant kp.
  double moments[kDegree + 1][kDegree + 1]{};
  Matrix skews;             // sum(k3 q) times x^2, x y and y^2
  double fourth[3]{};       // sum(w) times x^4, x^2 y^2 and y^4
  double sixth[2]{};        // sum(w) times x^6 and y^6
  double leverages[2]{};    // sum(w |q|^2) times x^2 and y^2
  double determinant[2]{};  // sum(k3 |q|^2) times x and y
};

struct Pass {
  const Vector& table;
  const Vector& dosages;  // padded to whole blocks, and NaN if missing
  Sums& sums;
  bool is_second = false;
  const double* block = nullptr;
  alignas(64) double values[3][kBlockRows] = {};

  template <class V>
  LOCUSBAYES_INLINE void load_column(V& to, std::size_t column,
                                     std::size_t i) const {
    load(to, block + column * kBlockRows + i);
  }

  template <class V>
  static LOCUSBAYES_INLINE void add(double& total, const V& lanes) {
    total += fold(lanes, std::plus<>());
  }

  // Both columns for a vector of samples, minus their projections in the second
  // pass. They are 0 for a missing call.
  template <class V>
  LOCUSBAYES_INLINE void evaluate(V (&z)[2], std::size_t first, std::size_t i) {
    V dosage;
    load(dosage, &dosages[first + i]);
    const V one = V{} + 1.0;
    const V lower = dosage < one ? dosage : one;
    LOCUSBAYES_UNROLL
    for (std::size_t a = 0; a < 2; ++a) {
      V slopes[2];
      load_column(z[a], kTerms + 3 * a, i);
      load_column(slopes[0], kTerms + 3 * a + 1, i);
      load_column(slopes[1], kTerms + 3 * a + 2, i);
      z[a] += slopes[0] * lower + slopes[1] * (dosage - lower);
    }
    for (std::size_t j = 0; is_second && j < sums.projections.rows(); ++j) {
      V covariate;
      load_column(covariate, kCovariates + j, i);
      z[0] -= covariate * sums.projections(j, 0);
      z[1] -= covariate * sums.projections(j, 1);
    }
    // NOLINTNEXTLINE(misc-redundant-expression): false for NaN.
    for (V& value : z) value = dosage == dosage ? value : V{};
  }

  // Adds the products of each covariate with the first `kCount` of `values`.
  template <class V, std::size_t kCount>
  LOCUSBAYES_INLINE void add_covariate_sums(Matrix& totals) const {
    for (std::size_t j = 0; j < totals.rows(); ++j) {
      V lanes[2][kCount] = {};
      for (std::size_t i = 0; i < kBlockRows; i += 2 * kLanes<V>) {
        LOCUSBAYES_UNROLL
        for (std::size_t half = 0; half < 2; ++half) {
          V covariate;
          load_column(covariate, kCovariates + j, i + half * kLanes<V>);
          LOCUSBAYES_UNROLL
          for (std::size_t a = 0; a < kCount; ++a) {
            V value;
            load(value, values[a] + i + half * kLanes<V>);
            lanes[half][a] += value * covariate;
          }
        }
      }
      for (std::size_t a = 0; a < kCount; ++a) {
        add(totals(j, a), V(lanes[0][a] + lanes[1][a]));
      }
    }
  }

  template <class V>
  LOCUSBAYES_INLINE void project(std::size_t first) {
    V products[3] = {};
    for (std::size_t i = 0; i < kBlockRows; i += kLanes<V>) {
      V z[2];
      V weight;
      evaluate(z, first, i);
      load_column(weight, kWeight, i);
      products[0] += weight * z[0] * z[0];
      products[1] += weight * z[0] * z[1];
      products[2] += weight * z[1] * z[1];
      store(values[0] + i, V(weight * z[0]));
      store(values[1] + i, V(weight * z[1]));
    }
    for (std::size_t a = 0; a < 3; ++a) add(sums.products[a], products[a]);
    add_covariate_sums<V, 2>(sums.projections);
  }

  // k3 = w (1 - 2 mu), k4 = w (1 - 6 w) and k5 = k3 (1 - 12 w).
  template <class V>
  LOCUSBAYES_INLINE void add_moments(std::size_t first) {
    V scores[2] = {}, thirds[4] = {}, fourths[5] = {}, fifths[6] = {};
    V fourth[3] = {}, sixth[2] = {}, leverages[2] = {}, determinant[2] = {};
    for (std::size_t i = 0; i < kBlockRows; i += kLanes<V>) {
      V z[2], w, skew, residual, leverage;
      evaluate(z, first, i);
      load_column(w, kWeight, i);
      load_column(skew, kSkew, i);
      load_column(residual, kResidual, i);
      load_column(leverage, kLeverage, i);
      const V h[2] = {z[0] * sums.whitening[0],
                      z[0] * sums.whitening[1] + z[1] * sums.whitening[2]};
      const V squares[3] = {h[0] * h[0], h[0] * h[1], h[1] * h[1]};
      const V k3 = w * skew;
      const V k4 = w * (1 - 6 * w);
      const V k5 = k3 * (1 - 12 * w);
      LOCUSBAYES_UNROLL
      for (std::size_t a = 0; a < 3; ++a) {
        store(values[a] + i, V(k3 * squares[a]));
      }
      LOCUSBAYES_UNROLL
      for (std::size_t j = 0; j < 5; ++j) {
        const V power = squares[j / 2] * squares[(j + 1) / 2];
        fourths[j] += k4 * power;
        fifths[j] += k5 * h[0] * power;
        if (j % 2 == 0) fourth[j / 2] += w * power;
      }
      fifths[5] += k5 * h[1] * (squares[2] * squares[2]);
      LOCUSBAYES_UNROLL
      for (std::size_t a = 0; a < 2; ++a) {
        const V& square = squares[2 * a];
        scores[a] += residual * h[a];
        thirds[a] += k3 * squares[0] * h[a];
        thirds[2 + a] += k3 * squares[2] * h[a];
        sixth[a] += w * (square * square) * square;
        leverages[a] += leverage * square;
        determinant[a] += leverage * skew * h[a];
      }
    }
    const auto add_all = [](double* totals, const auto& lanes) {
      for (const V& each : lanes) add(*totals++, each);
    };
    add_all(sums.moments[1], scores);
    add_all(sums.moments[3], thirds);
    add_all(sums.moments[4], fourths);
    add_all(sums.moments[5], fifths);
    add_all(sums.fourth, fourth);
    add_all(sums.sixth, sixth);
    add_all(sums.leverages, leverages);
    add_all(sums.determinant, determinant);
    add_covariate_sums<V, 3>(sums.skews);
  }

  template <class V>
  LOCUSBAYES_INLINE void run() {
    block = table.data();
    for (std::size_t first = 0; first < dosages.size(); first += kBlockRows) {
      is_second ? add_moments<V>(first) : project<V>(first);
      block += (kCovariates + sums.projections.rows()) * kBlockRows;
    }
  }
};

// Returns false if either column is nearly explained by the rest of the model.
bool find_whitening(const CalledBaseline& called, Sums& sums) {
  const std::size_t k = sums.projections.rows();
  const Matrix totals = sums.projections;
  called.solve(sums.projections.column(0));
  called.solve(sums.projections.column(1));
  const auto adjust = [&](std::size_t a, std::size_t b) {
    return sums.products[a + b] -
           short_dot(totals.column(a), sums.projections.column(b), k);
  };
  const double first = adjust(0, 0);
  const double slope = adjust(0, 1) / first;
  const double second = adjust(1, 1) - slope * slope * first;
  sums.whitening[0] = 1 / std::sqrt(first);
  sums.whitening[2] = 1 / std::sqrt(second);
  sums.whitening[1] = -slope * sums.whitening[2];
  return first > 1e-7 * sums.products[0] && second > 1e-7 * sums.products[2];
}

// The profile log-likelihood: [p][j] is the coefficient of a^(p - j) b^j.
struct Polynomial {
  double coefficients[kDegree + 1][kDegree + 1]{};

  Derivatives evaluate(const Vector& point) const {
    const auto differentiate = [](double x, int power, int order) {
      double result = 1;
      for (int i = 0; i < order; ++i) result *= power - i;
      for (int i = order; i < power; ++i) result *= x;
      return result;
    };
    const auto sum_terms = [&](int a_order, int b_order) {
      double total = 0;
      for (int p = 1; p <= kDegree; ++p) {
        for (int j = 0; j <= p; ++j) {
          total += coefficients[p][j] *
                   differentiate(point[0], p - j, a_order) *
                   differentiate(point[1], j, b_order);
        }
      }
      return total;
    };
    Matrix curvature(2, 2);
    curvature(0, 0) = -sum_terms(2, 0);
    curvature(0, 1) = curvature(1, 0) = -sum_terms(1, 1);
    curvature(1, 1) = -sum_terms(0, 2);
    return {sum_terms(0, 0), {sum_terms(1, 0), sum_terms(0, 1)}, curvature};
  }

  Maximum find_maximum(std::size_t free_count,
                       const TaskContext& context) const {
    return maximise([&](const Vector& point) { return evaluate(point); },
                    Vector(2), free_count, context);
  }
};

// Also returns, in `squared_skew`, the polynomial |s|^2.
Polynomial build_polynomial(const Sums& sums, const CalledBaseline& called,
                            Polynomial& squared_skew) {
  constexpr double kFactorials[] = {1, 1, 2, 6, 24, 120};
  const std::size_t k = sums.skews.rows();
  Polynomial result;
  for (int p = 1; p <= kDegree; ++p) {
    for (int j = 0; j <= p; ++j) {
      result.coefficients[p][j] = (p == 1 ? 1 : -1) * sums.moments[p][j] /
                                  (kFactorials[j] * kFactorials[p - j]);
    }
  }
  constexpr double kCounts[] = {1, 2, 1};  // of each product in h^2
  for (std::size_t a = 0; a < 3; ++a) {
    const double* skew = sums.skews.column(a);
    result.coefficients[2][a] =
        -kCounts[a] * ((a != 1) + short_dot(skew, called.shift().data(), k)) /
        2;
    Vector solved(skew, skew + k);
    called.solve(solved.data());
    for (std::size_t b = 0; b < 3; ++b) {
      const double product = kCounts[a] * kCounts[b] *
                             short_dot(solved.data(), sums.skews.column(b), k);
      squared_skew.coefficients[4][a + b] += product;
      result.coefficients[4][a + b] += product / 8;
    }
  }
  return result;
}

// By Laplace's method in (a, b). The columns' effects are whitening[0] a +
// whitening[1] b and whitening[2] b.
BayesFactor compute_bayes_factor(Polynomial marginal, const Sums& sums,
                                 const TestInput& input) {
  const std::size_t shared_count = input.columns.shared_count();
  for (std::size_t a = 0; a < 2; ++a) {
    marginal.coefficients[1][a] -= sums.determinant[a] / 2;
  }
  const auto integrate = [](const Maximum& mode) {
    return mode.derivatives.value - mode.curvature.half_log_determinant();
  };
  const double baseline =
      integrate(marginal.find_maximum(shared_count, input.context));
  const auto [first, cross, second] = sums.whitening;
  const double unit =
      shared_count == 1 ? second * input.columns.terms()->prior_transform(0, 0)
                        : kNaN;
  NormalMixture mixture;
  for (const double variance : input.prior_variances) {
    Polynomial posterior = marginal;
    double* quadratic = posterior.coefficients[2];
    double log_prior = std::log(second / std::sqrt(variance));
    quadratic[2] -= second * second / (2 * variance);
    if (shared_count == 0) {
      log_prior += std::log(first / std::sqrt(variance));
      quadratic[0] -= first * first / (2 * variance);
      quadratic[1] -= first * cross / variance;
      quadratic[2] -= cross * cross / (2 * variance);
    }
    const Maximum mode = posterior.find_maximum(2, input.context);
    const Vector axis{0, 1};
    const double effect_variance = mode.curvature.solve(axis.data())[1];
    // The cubic term moves the mean from the mode.
    const double skew =
        3 * posterior.coefficients[3][3] + posterior.coefficients[3][1];
    mixture.add(
        integrate(mode) + log_prior - baseline -
            std::log(static_cast<double>(input.prior_variances.size())),
        (mode.point[1] + skew * effect_variance * effect_variance) * unit,
        effect_variance * unit * unit);
  }
  return mixture.summarise(true);
}

}  // namespace

TermsSeries::TermsSeries(const NullModel& null, const DosageTerms& terms) {
  const std::size_t stride = (kCovariates + null.dimension()) * kBlockRows;
  table_.resize((null.sample_count() + kBlockRows - 1) / kBlockRows * stride);
  const Matrix& transform = terms.prior_transform;
  const std::size_t shared_count = 2 - transform.rows();
  for (std::size_t i = 0; i < null.sample_count(); ++i) {
    double* row = &table_[i / kBlockRows * stride + i % kBlockRows];
    const auto set = [&](std::size_t column, double value) {
      row[column * kBlockRows] = value;
    };
    set(kWeight, null.weights()[i]);
    set(kSkew, 1 - 2 * null.fitted()[i]);
    set(kResidual, null.residuals()[i]);
    set(kLeverage, null.weights()[i] * null.predictor_variances()[i]);
    for (std::size_t a = 0; a < 2; ++a) {
      double previous = 0;
      for (std::size_t dosage = 0; dosage < 3; ++dosage) {
        const double* values = terms.at_dosage[dosage].column(i);
        const double value = a < shared_count
                                 ? values[a]
                                 : short_dot(values + shared_count,
                                             transform.column(a - shared_count),
                                             transform.rows());
        set(kTerms + 3 * a + dosage, value - previous);
        previous = value;
      }
    }
    for (std::size_t j = 0; j < null.dimension(); ++j) {
      set(kCovariates + j, null.whitened(i)[j]);
    }
  }
}

std::optional<Association> TermsSeries::test(const TestInput& input) const {
  const NullModel& null = input.null;
  const TestColumns& columns = input.columns;
  const auto called = CalledBaseline::approximate(null, columns.missing());
  if (!called) return std::nullopt;
  const std::size_t k = null.dimension();
  Vector dosages(table_.size() / (kCovariates + k));
  columns.for_each_carrier([&](int i, double dosage) { dosages[i] = dosage; });
  double log_likelihood = null.model().log_likelihood_at_mode;
  for (const int i : columns.missing()) {
    dosages[i] = kNaN;
    log_likelihood -= std::log1p(-std::abs(null.residuals()[i]));
  }
  Sums sums;
  sums.projections = Matrix(k, 2);
  sums.skews = Matrix(k, 3);
  Pass pass{table_, dosages, sums};
  dispatch(pass);
  if (!find_whitening(*called, sums)) return std::nullopt;
  pass.is_second = true;
  dispatch(pass);

  // The Laplace error that x adds to the covariates', and then y.
  const double x_error = 2 * sums.leverages[0] + sums.fourth[0];
  const double y_error =
      2 * (sums.leverages[1] + sums.fourth[1]) + sums.fourth[2];
  const std::size_t shared_count = columns.shared_count();
  Association result;
  result.df = static_cast<int>(columns.added_count());
  NestedSummary& summary = result.nested.emplace();
  summary.baseline_dimension = k + shared_count;
  summary.df = result.df;
  summary.laplace_error = null.laplace_error() + (shared_count ? x_error : 0);
  summary.laplace_error_change = y_error + (shared_count ? 0 : x_error);
  if (!(x_error + y_error < kMaxChiSquaredError)) return std::nullopt;

  Polynomial squared_skew;
  const Polynomial profile = build_polynomial(sums, *called, squared_skew);
  const Maximum baseline = profile.find_maximum(shared_count, input.context);
  const Maximum larger = profile.find_maximum(2, input.context);
  // The omitted terms, as in series_expansion.cpp. Minkowski's inequality
  // bounds the moments of h by those of x and y.
  const double a = std::abs(larger.point[0]);
  const double b = std::abs(larger.point[1]);
  const Vector& shift = called->shift();
  const double truncation =
      std::pow(a * std::pow(sums.sixth[0], 1.0 / 6) +
                   b * std::pow(sums.sixth[1], 1.0 / 6),
               6) /
          360 +
      squared_skew.evaluate(larger.point).value *
          (a * std::sqrt(sums.fourth[0]) + b * std::sqrt(sums.fourth[2])) / 12 +
      std::hypot(a, b) * norm(shift) *
          std::sqrt(null.compute_fourth_moment(shift.data())) / 60;
  const double determinant_error = (sums.leverages[0] * (a + 1) * (a + 1) +
                                    sums.leverages[1] * (b + 1) * (b + 1)) /
                                   8;
  if (!(truncation < kTermsSeriesTolerance &&
        determinant_error < kLaplaceTolerance)) {
    return std::nullopt;
  }

  summary.baseline_log_likelihood = log_likelihood + baseline.derivatives.value;
  summary.likelihood_ratio = result.likelihood_ratio = std::max(
      2 * (larger.derivatives.value - baseline.derivatives.value), 0.0);
  result.p_value = {
      compute_chi_squared_tail(result.likelihood_ratio, result.df),
      PValueMethod::kLikelihoodRatio};
  result.bayes_factor = compute_bayes_factor(profile, sums, input);
  result.bayes_factor_method = BayesFactorMethod::kSeries;
  if (shared_count == 1) {
    const double unit =
        sums.whitening[2] * columns.terms()->prior_transform(0, 0);
    const Vector axis{0, 1};
    result.beta = larger.point[1] * unit;
    result.beta_se = std::sqrt(larger.curvature.solve(axis.data())[1]) * unit;
  }
  return result;
}

}  // namespace locusbayes
