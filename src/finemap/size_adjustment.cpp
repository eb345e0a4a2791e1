// A variant that was measured in a fraction f of the samples has
// y = |z| / sqrt(f), which is its z score in all the samples plus an error of
// variance v = (1 / f - 1) * dispersion. Each variant j is compared with the
// anchor m, the variant with the largest Bayes factor. If their correlation is
// r, and j is causal with a z score of prior variance w, (y_j, y_m) is normal
// with mean 0 and the covariance
//   | a + w       r (1 + w) |
//   | r (1 + w)   b + r^2 w |,   where a = 1 + v_j and b = 1 + v_m,
// and likewise if m is causal. The odds of j against m are the ratio of those
// two densities, each integrated over r. With a = b = 1 the ratio is that of
// Wakefield's Bayes factors at every r, so the adjustment is continuous in f.
#include "finemap/size_adjustment.h"

#include <array>
#include <functional>
#include <tuple>

#include "base/vector_math.h"
#include "finemap/kernels.h"
#include "finemap/sample_fraction.h"

namespace locusbayes {
namespace {

using GridValues = std::array<double, kCorrelationGridSize>;

double add_logs(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::fabs(a - b)));
}

// One variant of a pair; see above.
struct PairMember {
  double y, variance, prior_variance;
  double heterozygosity;  // in any unit
};

// Integrates the density of a pair over r, given that the first is causal.
struct PairDensityKernel {
  const GridValues &correlations, &weights;
  PairMember causal, proxy;
  double max_r2;       // that the pair's allele frequencies allow
  GridValues terms{};  // proportional to the posterior of r
  double total = 0;    // of `terms`
  double log_density = 0;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const double a = causal.variance, b = proxy.variance;
    const double w = causal.prior_variance, y = causal.y, x = proxy.y;
    GridValues exponents;
    V r, root, weight, exponent, maxima = V{} - HUGE_VAL, totals{};
    for (std::size_t i = 0; i < terms.size(); i += kLanes<V>) {
      load(r, &correlations[i]);
      load(weight, &weights[i]);
      const V r2 = r * r, residual = x - r * y;
      vector_inverse_root(root, V(a * b - r2 + w * (b + r2 * (a - 2))));
      const V quadratic =
          b * y * y + a * x * x - r * (2 * x * y) + w * residual * residual;
      V excess = (r2 * (1 / max_r2) - 1.0) * (1 / kMaxR2Tolerance);
      excess = excess > V{} ? excess * excess : V{};
      excess = excess < V{} + kMaxR2Penalty ? excess : V{} + kMaxR2Penalty;
      exponent = (quadratic * root * root + excess) * -0.5;
      maxima = exponent > maxima ? exponent : maxima;
      store(&exponents[i], exponent);
      store(&terms[i], V(weight * root));
    }
    const double maximum =
        fold(maxima, [](double p, double q) { return std::max(p, q); });
    for (std::size_t i = 0; i < terms.size(); i += kLanes<V>) {
      load(exponent, &exponents[i]);
      load(weight, &terms[i]);
      vector_exp(exponent, V(exponent - maximum));
      weight *= exponent;
      totals += weight;
      store(&terms[i], weight);
    }
    total = fold(totals, std::plus<>());
    log_density = maximum + std::log(total);
  }
};

class SizeAdjuster {
 public:
  SizeAdjuster(const EffectEstimates& estimates, LocusRows rows,
               const MetaAnalysisColumns& columns, double prior_variance,
               int anchor_index)
      : estimates_(estimates),
        rows_(rows),
        columns_(columns),
        prior_variance_(prior_variance),
        anchor_index_(anchor_index) {
    dispersion_ = compute_dispersion(get_member(anchor_index).y,
                                     columns.i2[rows[anchor_index]]);
    anchor_ = get_member(anchor_index);
    for (std::size_t k = 0; k < weights_.size(); ++k) {
      const double t = kCorrelationGridStart + kCorrelationGridStep * k;
      correlations_[k] = std::tanh(t);
      weights_[k] = std::exp(-kCorrelationGridStep * k) *
                    -std::expm1(-kCorrelationGridStep);
    }
  }

  // Most variants are weakly correlated with the anchor, and one in few samples
  // must not be presumed a close proxy. So the prior of r is fitted to the
  // locus, by one EM step from weights of exp(-atanh(r)).
  void fit_correlation_prior(const TaskContext& context) {
    GridValues counts = weights_;
    for (double& count : counts) count *= kCorrelationPriorCount;
    for (int j = 0; j < estimates_.count; ++j) {
      if (j % kPollInterval == 0) context.check_cancelled();
      const PairDensityKernel density = integrate(anchor_, get_member(j));
      if (j == anchor_index_ || !std::isfinite(density.log_density)) continue;
      const double weight = get_fraction(j) / density.total;
      for (std::size_t k = 0; k < counts.size(); ++k) {
        counts[k] += weight * density.terms[k];
      }
    }
    weights_ = counts;
  }

  // The change in the log odds of candidate j against the anchor.
  double compute_adjustment(int j, bool is_uncertain) const {
    const double f = get_fraction(j), anchor_f = get_fraction(anchor_index_);
    if (j == anchor_index_ || (f == 1 && anchor_f == 1)) return 0;
    auto [numerator, denominator] = compute_log_densities(j, f, anchor_f);
    if (is_uncertain) {
      // A close proxy has the anchor's allele frequency, so the pair's standard
      // errors give their relative size. That and n are equally probable.
      const double ratio =
          std::pow(estimates_.se[anchor_index_] / estimates_.se[j], 2);
      const double larger = std::max(f, anchor_f);
      const auto other = compute_log_densities(
          j, limit_fraction(larger * std::min(ratio, 1.0), f),
          limit_fraction(larger / std::max(ratio, 1.0), anchor_f));
      numerator = add_logs(numerator, other.first);
      denominator = add_logs(denominator, other.second);
    }
    const double adjustment =
        numerator - denominator - (compute_log_bf(j) - anchor_log_bf_);
    return std::isfinite(adjustment) ? adjustment : 0;  // 0 on overflow
  }

  static constexpr int kPollInterval = 1 << 16;

 private:
  double get_fraction(int j) const {
    return columns_.sample_fraction[rows_[j]];
  }

  double get_heterozygosity(int j) const {
    const double p = columns_.frequency[rows_[j]];
    return p > 0 && p < 1 ? p * (1 - p) : kNaN;
  }

  double compute_log_bf(int j) const {
    const double variance = estimates_.se[j] * estimates_.se[j];
    const double ratio = prior_variance_ / variance, beta = estimates_.beta[j];
    return 0.5 *
           (beta * beta / variance * (ratio / (1 + ratio)) - std::log1p(ratio));
  }

  // The log densities of the pair's z scores if j, and if the anchor, is
  // causal.
  std::pair<double, double> compute_log_densities(int j, double f,
                                                  double anchor_f) const {
    const PairMember member = get_member(j, f);
    const PairMember anchor = get_member(anchor_index_, anchor_f);
    const double log_jacobian = -0.5 * std::log(f * anchor_f);
    return {integrate(member, anchor).log_density + log_jacobian,
            integrate(anchor, member).log_density + log_jacobian};
  }

  PairMember get_member(int j) const { return get_member(j, get_fraction(j)); }

  PairMember get_member(int j, double f) const {
    const double full_se = estimates_.se[j] * std::sqrt(f);
    return {std::fabs(estimates_.beta[j]) / full_se,
            1 + (1 / f - 1) * dispersion_,
            prior_variance_ / (full_se * full_se), get_heterozygosity(j)};
  }

  // r^2 is at most the smaller ratio of the heterozygosities. Without allele
  // frequencies, the standard errors estimate that ratio less accurately.
  PairDensityKernel integrate(const PairMember& causal,
                              const PairMember& proxy) const {
    double ratio = causal.heterozygosity / proxy.heterozygosity, slack = 1;
    if (std::isnan(ratio)) {
      ratio = causal.prior_variance / proxy.prior_variance;
      slack = kHeterozygositySlack;
    }
    PairDensityKernel kernel{correlations_, weights_, causal, proxy,
                             slack * std::min(ratio, 1 / ratio)};
    dispatch(kernel, instruction_set_);
    return kernel;
  }

  const EffectEstimates& estimates_;
  LocusRows rows_;
  const MetaAnalysisColumns& columns_;
  double prior_variance_;
  int anchor_index_;
  double anchor_log_bf_ = compute_log_bf(anchor_index_);
  double dispersion_ = 1;
  PairMember anchor_{};
  GridValues correlations_{}, weights_{};
  InstructionSet instruction_set_ = detect_instruction_set();
};

// The largest Bayes factor with a positive prior. A tie goes to the larger
// sample, so that the order of the rows does not matter.
int find_anchor(const EffectEstimates& estimates, LocusRows rows,
                const double* fractions, const double* log_bfs) {
  const auto get_rank = [&](int j) {
    const bool is_allowed =
        estimates.log_prior == nullptr || estimates.log_prior[j] > -HUGE_VAL;
    return std::make_tuple(is_allowed, log_bfs[j], fractions[rows[j]]);
  };
  int anchor = 0;
  for (int j = 1; j < estimates.count; ++j) {
    if (get_rank(j) > get_rank(anchor)) anchor = j;
  }
  return anchor;
}

}  // namespace

void adjust_for_sample_sizes(const EffectEstimates& estimates, LocusRows rows,
                             const MetaAnalysisColumns& columns,
                             bool is_uncertain, double prior_variance,
                             double* log_bfs, const TaskContext& context) {
  const int count = estimates.count;
  SizeAdjuster adjuster(
      estimates, rows, columns, prior_variance,
      find_anchor(estimates, rows, columns.sample_fraction, log_bfs));
  adjuster.fit_correlation_prior(context);
  Vector scratch(count);
  const double log_total = normalise_logs(log_bfs, count, scratch.data());
  for (int j = 0; j < count; ++j) {
    if (j % SizeAdjuster::kPollInterval == 0) context.check_cancelled();
    log_bfs[j] += adjuster.compute_adjustment(j, is_uncertain);
  }
  const double shift =
      log_total - normalise_logs(log_bfs, count, scratch.data());
  for (int j = 0; j < count; ++j) log_bfs[j] += shift;
}

}  // namespace locusbayes
