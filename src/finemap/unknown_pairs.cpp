// Treats an unknown correlation as an estimate with a standard error.
#include <cmath>

#include "finemap/signal_fitter.h"

namespace locusbayes {
namespace {

// Outside a window, LD is bounded by that in the window's outer third, which
// runs from the known variant `edge` towards `variant`.
double estimate_window_bound(const LdColumn& column, int variant, int edge) {
  const int count = std::abs(variant - edge) / 3;
  if (count < kMinWindowEdgeCount) return 1;
  const double* const r =
      column.r.data() + (edge < variant ? edge : edge + 1 - count);
  const auto [low, high] = std::minmax_element(r, r + count);
  return std::clamp(kWindowBoundFactor * std::max(-*low, *high),
                    kMinWindowBound, 1.0);
}

// By the Cauchy-Schwarz inequality, r_vj lies within
// sqrt((1 - r_vk^2) (1 - r_kj^2)) of r_vk r_kj, for any proxy k of `variant`.
void impute_from_proxies(const Locus& locus, const Study& study, int variant,
                         ImputedColumn& result) {
  constexpr std::size_t kProxyCount = 3;
  const auto column = study.ld->get_column(variant);
  const double bound = study.ld->unknown_bound();
  for (const int k : find_neighbours(locus, *column, variant, kProxyCount)) {
    const double r = column->r[k];
    if (r * r < kProxyR2) break;
    const auto proxy = study.ld->get_column(k);
    for (const int j : column->unknown) {
      const double s = proxy->r[j];
      const double sd = std::sqrt((1 - r * r) * (1 - s * s)) / kBoundInSds;
      if (s == 0 || sd >= result.sd[j]) continue;
      result.r[j] = std::clamp(r * s, -bound, bound);
      result.sd[j] = sd;
    }
  }
}

}  // namespace

const ImputedColumn& impute_column(const Locus& locus, const Study& study,
                                   int variant) {
  const auto [entry, is_new] = study.imputed_columns.try_emplace(variant);
  ImputedColumn& result = entry->second;
  if (!is_new) return result;
  const auto column = study.ld->get_column(variant);
  const double bound = study.ld->unknown_bound();
  const int count = locus.size();
  result = {column->r, Vector(count)};
  for (const int j : column->unknown) result.sd[j] = bound / kBoundInSds;
  if (bound == 1) {
    int first = 0, last = count - 1;
    while (first < variant && result.sd[first] > 0) ++first;
    while (last > variant && result.sd[last] > 0) --last;
    // A short run of unknown pairs may be missing at random.
    if (first >= kMinWindowEdgeCount) {
      std::fill_n(result.sd.begin(), first,
                  estimate_window_bound(*column, variant, first) / kBoundInSds);
    }
    if (count - 1 - last >= kMinWindowEdgeCount) {
      std::fill(result.sd.begin() + last + 1, result.sd.end(),
                estimate_window_bound(*column, variant, last) / kBoundInSds);
    }
  }
  impute_from_proxies(locus, study, variant, result);
  return result;
}

// In units of `inflation`, let variant j's residual have the variance 1 / f and
// the anchor's 1. If j is causal, their generalised least-squares combination
// has the information f + slope r (1 - f), with slope = r (1 - f) / (1 - r^2
// f).
void discount_uncertain_residuals(const Locus& locus, Study& study,
                                  const Vector& variances, int anchor,
                                  double inflation) {
  const Vector& r = impute_column(locus, study, anchor).r;
  Vector& residual = study.residual;
  if (study.imputed_se.empty()) study.imputed_se = study.se;
  for (int j = 0; j < locus.size(); ++j) {
    const double excess = (variances[j] - variances[anchor]) / inflation;
    if (!(excess > 1e-6)) continue;
    const double f = 1 / (1 + excess);
    const double slope = r[j] * (1 - f) / (1 - r[j] * r[j] * f);
    const double root_information = std::sqrt(f + slope * r[j] * (1 - f));
    const double own_score = f * residual[j];
    residual[j] = (own_score + slope * (residual[anchor] - r[j] * own_score)) /
                  root_information;
    study.imputed_se[j] /= root_information;
  }
}

}  // namespace locusbayes
