#include "evidence/tail_probability.h"

#include <algorithm>
#include <limits>

#include "model/constants.h"

namespace locusbayes {
namespace {

// By Stirling's series, to 1e-13. std::lgamma() writes a global variable.
double compute_log_gamma(double x) {
  if (x < 15) return compute_log_gamma(x + 1) - std::log(x);
  const double r = 1 / (x * x);
  return (x - 0.5) * std::log(x) - x + std::log(kTwoPi) / 2 +
         (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / x;
}

// The regularised incomplete beta function (DLMF 8.17.22, by Lentz's method).
// It converges quickly for x < (a + 1) / (a + b + 2).
double compute_incomplete_beta(double x, double a, double b) {
  double c = 1;
  double d = 1 / (1 - (a + b) * x / (a + 1));
  double fraction = d;
  for (int m = 1; m < 1000; ++m) {
    const double previous = fraction;
    const double n = a + 2 * m;
    for (const double numerator :
         {m * (b - m) * x / (n * (n - 1)),
          -(a + m) * (a + b + m) * x / (n * (n + 1))}) {
      d = 1 / (1 + numerator * d);
      c = 1 + numerator / c;
      fraction *= c * d;
    }
    if (std::abs(fraction - previous) < 1e-11 * fraction) break;
  }
  return std::exp(a * std::log(x) + b * std::log1p(-x) +
                  compute_log_gamma(a + b) - compute_log_gamma(a) -
                  compute_log_gamma(b) + std::log(fraction / a));
}

// The probability of a score beyond `score`, away from 0. With K'(t) = U,
//   r = sqrt(2 (t U - K)),  v = t sqrt(K''),  tail = Phi(-r - log(v / r) / r)
// (Barndorff-Nielsen 1986). It cannot exceed Chernoff's bound, exp(-r^2 / 2).
double compute_saddlepoint_tail(const CumulantFunction& cumulants, double score,
                                double variance) {
  const double sign = score < 0 ? -1 : 1;
  const double target = std::abs(score);
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double t = target / variance;
  double half_square = 0;
  for (int step = 0; step < 100; ++step) {
    const Cumulants at = cumulants(sign * t);
    const double residual = target - sign * at.slope;
    const double newton_step = residual / at.second_derivative;
    half_square = t * target - at.value;
    if (half_square > 750) return 0;
    if (at.second_derivative > 0 && std::abs(newton_step) < 1e-5 * t) {
      const double r = std::sqrt(2 * half_square + residual * newton_step);
      const double v = t * std::sqrt(at.second_derivative);
      return std::min(compute_normal_tail(r + std::log(v / r) / r),
                      std::exp(-half_square));
    }
    (residual > 0 ? low : high) = t;
    const double limit = std::min(high, 4 * t);
    t = t + newton_step > low && t + newton_step < limit ? t + newton_step
                                                         : (low + limit) / 2;
  }
  // The score is at the end of its range: this is half its probability.
  return std::exp(-half_square) / 2;
}

}  // namespace

// Newton's method on the log tail, which is concave, from Chernoff's bound.
double compute_two_sided_z(double p_value) {
  double z = std::sqrt(-2 * std::log(std::min(p_value, 1.0)));
  for (int step = 0; step < 8 && z < 38; ++step) {
    const double tail = compute_normal_tail(z);
    const double density = std::exp(-z * z / 2) / std::sqrt(kTwoPi);
    z += std::log(2 * tail / p_value) * tail / density;
  }
  return z;
}

// Q(df + 2) = Q(df) + (x / 2)^(df / 2) exp(-x / 2) / Gamma(df / 2 + 1).
double compute_chi_squared_tail(double statistic, int df) {
  if (!(statistic > 0)) return statistic <= 0 ? 1 : statistic;
  const double x = statistic / 2;
  double tail = df % 2 == 1 ? std::erfc(std::sqrt(x)) : 0;
  for (int lower_df = df % 2; lower_df < df; lower_df += 2) {
    const double a = lower_df / 2.0;
    tail += std::exp(a * std::log(x) - x - compute_log_gamma(a + 1));
  }
  return std::min(tail, 1.0);
}

double compute_f_tail(double residual_fraction, double df, double residual_df) {
  const double x = std::min(residual_fraction, 1.0);
  const double a = residual_df / 2;
  const double b = df / 2;
  return x < (a + 1) / (a + b + 2) ? compute_incomplete_beta(x, a, b)
                                   : 1 - compute_incomplete_beta(1 - x, b, a);
}

double compute_saddlepoint_tails(const CumulantFunction& cumulants,
                                 double score, double variance) {
  const double z = std::abs(score) / std::sqrt(variance);
  if (z < 0.1) return 2 * compute_normal_tail(z);
  return std::min(1.0,
                  compute_saddlepoint_tail(cumulants, score, variance) +
                      compute_saddlepoint_tail(cumulants, -score, variance));
}

}  // namespace locusbayes
