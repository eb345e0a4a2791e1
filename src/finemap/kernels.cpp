#include "finemap/kernels.h"

#include <cmath>
#include <functional>

#include "base/vector_math.h"

namespace locusbayes {
namespace {

struct LogBfKernel {
  const double* beta;
  const double* se;
  int count;
  double prior_variance;
  double* log_bf;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const LogBfKernel k = *this;  // A copy cannot alias what is written.
    for (std::ptrdiff_t i = 0; i < k.count; i += kLanes<V>) {
      V b, s, log_ratio;
      load_padded(b, k.beta + i, k.count - i, 0);
      load_padded(s, k.se + i, k.count - i, 1);
      const V precision = 1.0 / (s * s);
      const V ratio = precision * k.prior_variance;
      vector_log(log_ratio, V(ratio + 1.0));
      const V quadratic = b * b * precision * (ratio / (ratio + 1.0));
      store_clipped(k.log_bf + i, V((quadratic - log_ratio) * 0.5),
                    k.count - i);
    }
  }
};

struct NormaliseKernel {
  const double* logs;
  int count;
  double* probabilities;
  double log_total;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const NormaliseKernel k = *this;
    V x, maxima = V{} - HUGE_VAL, totals{};
    for (std::ptrdiff_t i = 0; i < k.count; i += kLanes<V>) {
      load_padded(x, k.logs + i, k.count - i, -HUGE_VAL);
      maxima = x > maxima ? x : maxima;
    }
    const double maximum =
        fold(maxima, [](double a, double b) { return std::max(a, b); });
    for (std::ptrdiff_t i = 0; i < k.count; i += kLanes<V>) {
      load_padded(x, k.logs + i, k.count - i, -HUGE_VAL);
      vector_exp(x, V(x - maximum));
      totals += x;
      store_clipped(k.probabilities + i, x, k.count - i);
    }
    const double total = fold(totals, std::plus<>());
    const double inverse = 1 / total;
    for (std::ptrdiff_t i = 0; i < k.count; i += kLanes<V>) {
      load_padded(x, k.probabilities + i, k.count - i, 0);
      store_clipped(k.probabilities + i, V(x * inverse), k.count - i);
    }
    log_total = maximum + std::log(total);
  }
};

struct SearchKernel {
  SearchTerms terms;
  double w;
  SearchSums sums;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    // Two short loops pipeline better than one long one.
    constexpr int kBlockSize = 256;
    double roots[kBlockSize];
    V value{}, first{}, second{}, bound{};
    for (std::ptrdiff_t start = 0; start < terms.count; start += kBlockSize) {
      const int size =
          std::min<std::ptrdiff_t>(kBlockSize, terms.count - start);
      V precision, root, h, exponential;
      for (int i = 0; i < size; i += kLanes<V>) {
        load_padded(precision, terms.precision + start + i, size - i, 0);
        vector_inverse_root(root, V(precision * w + 1.0));
        store(roots + i, root);
      }
      for (int i = 0; i < size; i += kLanes<V>) {
        load(root, roots + i);
        load_padded(h, terms.half_z_squared + start + i, size - i, 0);
        load_padded(exponential, terms.log_bound + start + i, size - i,
                    -HUGE_VAL);
        const V s = root * root;
        const V r = 1.0 - s;
        const V hs = h * s;
        vector_exp(exponential, V(exponential - hs));
        const V term = exponential * root;
        const V slope = r * (hs - 0.5);
        bound += exponential;
        value += term;
        first += term * slope;
        second += term * slope * slope + term * r * (hs * (s - r) - s * 0.5);
      }
    }
    const std::plus<> add;
    sums = {fold(value, add), fold(first, add), fold(second, add),
            fold(bound, add)};
  }
};

struct DifferenceKernel {
  const double* x;
  const double* y;
  int count;
  double max_square;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    V a, b, maxima{};
    for (int i = 0; i < count; i += kLanes<V>) {
      load_padded(a, x + i, count - i, 0);
      load_padded(b, y + i, count - i, 0);
      const V square = (a - b) * (a - b);
      maxima = square > maxima ? square : maxima;
    }
    max_square =
        fold(maxima, [](double p, double q) { return std::max(p, q); });
  }
};

}  // namespace

void compute_normal_log_bfs(const double* beta, const double* se, int count,
                            double prior_variance, double* log_bf,
                            InstructionSet set) {
  LogBfKernel kernel{beta, se, count, prior_variance, log_bf};
  dispatch(kernel, set);
}

double normalise_logs(const double* logs, int count, double* probabilities,
                      InstructionSet set) {
  NormaliseKernel kernel{logs, count, probabilities, 0};
  dispatch(kernel, set);
  return kernel.log_total;
}

SearchSums compute_search_sums(const SearchTerms& terms, double w,
                               InstructionSet set) {
  SearchKernel kernel{terms, w, {}};
  dispatch(kernel, set);
  return kernel.sums;
}

double compute_max_difference(const Vector& x, const Vector& y) {
  DifferenceKernel kernel{x.data(), y.data(), static_cast<int>(x.size()), 0};
  dispatch(kernel);
  return std::sqrt(kernel.max_square);
}

int find_top_variant(const Vector& z, const Vector& log_prior) {
  int top = 0;
  double best = -HUGE_VAL;
  for (int i = 0, count = static_cast<int>(z.size()); i < count; ++i) {
    const double score = 0.5 * z[i] * z[i] + log_prior[i];
    if (score > best) {
      best = score;
      top = i;
    }
  }
  return top;
}

}  // namespace locusbayes
