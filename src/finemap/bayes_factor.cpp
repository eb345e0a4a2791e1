#include "finemap/bayes_factor.h"

#include <algorithm>

#include "finemap/kernels.h"

namespace locusbayes {

void compute_wakefield_log_bfs(const double* beta, const double* se, int count,
                               const EffectPrior& prior, double scale,
                               double* log_bf) {
  compute_normal_log_bfs(beta, se, count, scale * prior.variance[0], log_bf);
  for (std::size_t k = 1; k < prior.variance.size(); ++k) {
    const double previous_log_weight = k == 1 ? std::log(prior.weight[0]) : 0;
    const double log_weight = std::log(prior.weight[k]);
    constexpr int kBlockSize = 256;
    double terms[kBlockSize];
    for (std::ptrdiff_t start = 0; start < count; start += kBlockSize) {
      const int size = std::min<std::ptrdiff_t>(kBlockSize, count - start);
      compute_normal_log_bfs(beta + start, se + start, size,
                             scale * prior.variance[k], terms);
      for (int i = 0; i < size; ++i) {
        const double a = log_bf[start + i] + previous_log_weight;
        const double b = terms[i] + log_weight;
        log_bf[start + i] =
            std::max(a, b) + std::log1p(std::exp(-std::fabs(a - b)));
      }
    }
  }
}

EffectPosterior compute_effect_posterior(double beta, double se,
                                         const EffectPrior& prior,
                                         double scale) {
  // The running weighted mean and variance of the components' shrinkage
  // factors. Weights are relative to the largest so far.
  double max_term = -HUGE_VAL, total = 0, mean = 0, variance = 0;
  for (std::size_t k = 0; k < prior.variance.size(); ++k) {
    const double prior_variance = scale * prior.variance[k];
    const double shrinkage = prior_variance / (prior_variance + se * se);
    double term = 0;
    compute_normal_log_bfs(&beta, &se, 1, prior_variance, &term);
    term += std::log(prior.weight[k]);
    const double weight = std::exp(std::min(term - max_term, 0.0));
    const double previous = total * std::exp(std::min(max_term - term, 0.0));
    max_term = std::max(max_term, term);
    total = previous + weight;
    const double step = shrinkage - mean;
    mean += step * weight / total;
    variance = (variance + step * step * weight / total) * previous / total;
  }
  return {mean * beta, std::sqrt(mean * se * se + variance * beta * beta),
          max_term + std::log(total)};
}

}  // namespace locusbayes
