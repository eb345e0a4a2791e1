// The two vectorised passes of SeriesExpansion, in single precision.
#pragma once

#include "base/simd.h"
#include "base/task_pool.h"
#include "model/test_columns.h"

namespace locusbayes::series {

// A block of samples, whose columns stay in the L1 cache across the variants.
constexpr std::size_t kBlockRows = 256;
enum Column { kWeight, kSkew, kResidual, kLeverage, kCovariates };
enum Sum { kU, kV, kK3, kK4, kK5, kH4, kH6, kL0, kL1, kL2, kSums };
constexpr std::size_t kMaxLanes = 8;

// A byte's eight bits as numbers.
struct BitTable {
  alignas(32) float values[256][8] = {};
  constexpr BitTable() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0; bit < 8; ++bit) {
        values[byte][bit] = static_cast<float>(byte >> bit & 1);
      }
    }
  }
};
inline constexpr BitTable kBitTable;

// One variant's state during the passes.
struct VariantState {
  const TestColumns& columns;
  double unit;  // divides the dosages, so that their powers do not overflow
  std::vector<float> projection;
  std::vector<float> sums;  // kMaxLanes of each Sum, then of each covariate
  std::size_t next_carrier = 0;
  std::size_t next_missing = 0;

  double get_total(std::size_t sum) const {
    double result = 0;
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) {
      result += sums[sum * kMaxLanes + lane];
    }
    return result;
  }

  Vector get_covariate_totals(std::size_t size) const {
    Vector result(size);
    for (std::size_t j = 0; j < size; ++j) result[j] = get_total(kSums + j);
    return result;
  }
};

template <class F>
struct Block {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): F may be a single float.
  static constexpr std::size_t kWidth = sizeof(F) / sizeof(float);

  const float* columns;
  std::size_t covariates;
  std::size_t first;
  alignas(64) float values[kBlockRows];

  LOCUSBAYES_INLINE void load_values(F& to, std::size_t column,
                                     std::size_t i) const {
    std::memcpy(&to, columns + column * kBlockRows + i, sizeof(F));
  }
  LOCUSBAYES_INLINE void load_values(F& to, std::size_t i) const {
    std::memcpy(&to, values + i, sizeof(F));
  }
  LOCUSBAYES_INLINE void store_values(const F& from, std::size_t i) {
    std::memcpy(values + i, &from, sizeof(F));
  }
  static LOCUSBAYES_INLINE void accumulate(VariantState& variant,
                                           std::size_t sum,
                                           const F& increment) {
    F total;
    std::memcpy(&total, &variant.sums[sum * kMaxLanes], sizeof(F));
    total += increment;
    std::memcpy(&variant.sums[sum * kMaxLanes], &total, sizeof(F));
  }

  LOCUSBAYES_INLINE void read_dosages(VariantState& variant) {
    const TestColumns& tested = variant.columns;
    const GenotypeView* view = tested.dense_view();
    const std::size_t count =
        std::min(kBlockRows, tested.sample_count() - first);
    const double scale = 1 / variant.unit;
    if (count < kBlockRows || !view) std::fill_n(values, kBlockRows, 0.0F);
    if (!view) {
      const std::vector<int>& carriers = tested.samples();
      for (std::size_t& i = variant.next_carrier;
           i < carriers.size() && carriers[i] - first < kBlockRows; ++i) {
        values[carriers[i] - first] =
            static_cast<float>(tested.dosages()[i] * scale);
      }
    } else if (view->dosages() != nullptr) {
      for (std::size_t i = 0; i < count; i += 64) {
        const double* from = view->dosages() + first + i;
        for (std::size_t j = 0; j < 64; ++j) {
          values[i + j] = static_cast<float>(from[j] * scale);
        }
      }
    } else {
      for (std::size_t i = 0; i < count; i += 64) {
        const std::uint64_t ones = view->carrier_bits()[(first + i) / 64];
        const std::uint64_t twos = view->homozygote_bits()[(first + i) / 64];
        LOCUSBAYES_UNROLL
        for (std::size_t j = 0; j < 64; j += kWidth) {
          F one;
          F two;
          std::memcpy(&one, kBitTable.values[ones >> j & 255], sizeof(F));
          std::memcpy(&two, kBitTable.values[twos >> j & 255], sizeof(F));
          store_values(one + two, i + j);
        }
      }
    }
  }

  // Adds the products of `values` with each covariate.
  LOCUSBAYES_INLINE void add_covariate_sums(VariantState& variant) const {
    for (std::size_t j = 0; j < covariates; j += 4) {
      F sums[2][4] = {};
      for (std::size_t i = 0; i < kBlockRows; i += 2 * kWidth) {
        LOCUSBAYES_UNROLL
        for (std::size_t half = 0; half < 2; ++half) {
          F value;
          load_values(value, i + half * kWidth);
          LOCUSBAYES_UNROLL
          for (std::size_t u = 0; u < 4; ++u) {
            F covariate;
            load_values(covariate, kCovariates + j + u, i + half * kWidth);
            sums[half][u] += value * covariate;
          }
        }
      }
      LOCUSBAYES_UNROLL
      for (std::size_t u = 0; u < 4; ++u) {
        accumulate(variant, kSums + j + u, sums[0][u] + sums[1][u]);
      }
    }
  }

  LOCUSBAYES_INLINE void project(VariantState& variant) {
    LOCUSBAYES_UNROLL
    for (std::size_t i = 0; i < kBlockRows; i += kWidth) {
      F dosage;
      F weight;
      load_values(dosage, i);
      load_values(weight, kWeight, i);
      store_values(dosage * weight, i);
    }
    add_covariate_sums(variant);
  }

  LOCUSBAYES_INLINE void subtract_projection(VariantState& variant) {
    for (std::size_t i = 0; i < kBlockRows; i += kGroup * kWidth) {
      F dosages[kGroup];
      LOCUSBAYES_UNROLL
      for (std::size_t u = 0; u < kGroup; ++u)
        load_values(dosages[u], i + u * kWidth);
      for (std::size_t j = 0; j < variant.projection.size(); ++j) {
        const float coefficient = variant.projection[j];
        LOCUSBAYES_UNROLL
        for (std::size_t u = 0; u < kGroup; ++u) {
          F covariate;
          load_values(covariate, kCovariates + j, i + u * kWidth);
          dosages[u] -= covariate * coefficient;
        }
      }
      LOCUSBAYES_UNROLL
      for (std::size_t u = 0; u < kGroup; ++u)
        store_values(dosages[u], i + u * kWidth);
    }
    const std::vector<int>& missing = variant.columns.missing();
    for (std::size_t& i = variant.next_missing;
         i < missing.size() && missing[i] - first < kBlockRows; ++i) {
      values[missing[i] - first] = 0;
    }
  }

  // k3 = w (1 - 2 mu), k4 = w (1 - 6 w) and k5 = k3 (1 - 12 w). The sums kL
  // have the leverages w |q|^2, and give the derivatives of the determinant.
  LOCUSBAYES_INLINE void add_cumulants(VariantState& variant) {
    F sums[kSums] = {};
    for (std::size_t i = 0; i < kBlockRows; i += kWidth) {
      F h;
      F weight;
      F skew;
      F residual;
      F leverage;
      load_values(h, i);
      load_values(weight, kWeight, i);
      load_values(skew, kSkew, i);
      load_values(residual, kResidual, i);
      load_values(leverage, kLeverage, i);
      const F square = h * h;
      const F second = weight * square;
      const F fourth = second * square;
      const F skewed = skew * second;
      const F third = skewed * h;
      sums[kU] += h * residual;
      sums[kV] += second;
      sums[kK3] += third;
      sums[kK4] += fourth * weight;
      sums[kK5] += third * (square - 12 * second);
      sums[kH4] += fourth;
      sums[kH6] += fourth * square;
      sums[kL0] += leverage * square;
      sums[kL1] += leverage * (skew * h);
      sums[kL2] += leverage * second;
      store_values(skewed, i);
    }
    LOCUSBAYES_UNROLL
    for (std::size_t sum = 0; sum < kSums; ++sum)
      accumulate(variant, sum, sums[sum]);
    add_covariate_sums(variant);
  }
};

struct Pass {
  const float* table;
  std::size_t covariates;
  std::size_t sample_count;
  std::vector<VariantState>& variants;
  bool is_second;
  const TaskContext& context;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    Block<typename FloatsOf<V>::Type> block{table, covariates, 0, {}};
    for (; block.first < sample_count; block.first += kBlockRows) {
      context.check_cancelled();
      for (VariantState& variant : variants) {
        block.read_dosages(variant);
        if (is_second) {
          block.subtract_projection(variant);
          block.add_cumulants(variant);
        } else {
          block.project(variant);
        }
      }
      block.columns += (kCovariates + covariates) * kBlockRows;
    }
  }
};

}  // namespace locusbayes::series
