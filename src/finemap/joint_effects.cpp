// The multiple regression on the signals' leads, from z scores and LD.
#include <cmath>

#include "base/cholesky.h"
#include "base/products.h"
#include "finemap/kernels.h"
#include "finemap/ld_analysis.h"

namespace locusbayes {

// With y the leads' adjusted z scores in the full sample, the coefficients are
// R^-1 y, and y'R^-1 y / (n - 1) is the explained fraction of the trait's
// variance. A lead with a fraction f of the samples adds the variance
// 1 / f - 1.
void estimate_joint_effects(const LdCandidates& candidates, const Study* study,
                            LdResult& result) {
  std::vector<ReportedEffect*> signals;
  std::vector<int> leads;
  int signal_count = 0;
  for (const ReportedEffect& effect : result.effects) {
    signal_count += effect.number > 0;
  }
  for (int l = 0; l < signal_count; ++l) {
    ReportedEffect& effect = result.effects[l];
    const int j = result.included_indices[find_max_index(effect.alpha)];
    if (signal_count == 1) {
      effect.joint_beta = candidates.z[j] * candidates.se[j];
      effect.joint_se = candidates.se[j];
      return;
    }
    if (study == nullptr || candidates.has_ld[j] == 0) continue;
    signals.push_back(&effect);
    leads.push_back(j);
  }
  if (study == nullptr || leads.empty()) return;
  const std::size_t count = leads.size();
  Matrix ld(count, count);
  Vector y(count), roots(count, 1);
  for (std::size_t a = 0; a < count; ++a) {
    if (!study->root_size.empty()) roots[a] = study->root_size[leads[a]];
    y[a] = study->z[leads[a]] / roots[a];
    const auto column = candidates.ld.get_column(leads[a]);
    for (std::size_t b = 0; b < count; ++b) ld(b, a) = column->r[leads[b]];
  }
  const auto factor = Cholesky::factorise(ld, count);
  if (!factor) return;
  const Vector coefficients = factor->solve(y.data());
  const double explained = short_dot(coefficients.data(), y.data(), count);
  for (std::size_t a = 0; a < count; ++a) {
    Vector inverse(count);
    inverse[a] = 1;
    factor->solve_in_place(inverse.data());
    double variance = inverse[a];
    for (std::size_t b = 0; b < count; ++b) {
      variance += inverse[b] * inverse[b] * (1 / (roots[b] * roots[b]) - 1);
    }
    const int j = leads[a];
    const double n = candidates.n[j];
    const double df = n - 1 - static_cast<double>(count);
    const double full_size = (n - 1) / (roots[a] * roots[a]);
    if (std::isfinite(n)) {
      if (!(df > 0 && explained < full_size)) continue;
      variance *= (1 - explained / full_size) * (n - 1) / df;
    }
    const double unit =
        candidates.se[j] * roots[a] / candidates.compute_z_adjustment(j);
    signals[a]->joint_beta =
        coefficients[a] * unit * get_fitted_sign(candidates, *study, j);
    signals[a]->joint_se = std::sqrt(variance) * unit;
  }
}

}  // namespace locusbayes
