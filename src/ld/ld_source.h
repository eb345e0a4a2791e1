// One study's correlations among the variants of a locus, computed on demand.
#pragma once

#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "base/matrix.h"
#include "base/task_pool.h"

namespace locusbayes {

// One variant's correlations with all. The `unknown` ones are stored as 0.
struct LdColumn {
  Vector r;
  std::vector<int> unknown;
};

// what() is a code: "not_correlations" or "too_large".
struct LdError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Used by one thread at a time.
class LdSource {
 public:
  LdSource(std::size_t size, double panel_size)
      : cache_(size), panel_size_(panel_size) {}
  virtual ~LdSource() = default;

  int size() const { return static_cast<int>(cache_.size()); }

  // The number of samples: infinite for in-sample LD, and NaN if unknown.
  double panel_size() const { return panel_size_; }

  // The known sampling variance of a correlation near 0.
  double error_variance() const {
    return std::isnan(panel_size_) ? 0 : 1 / panel_size_;
  }

  // The maximum |r| of an unknown pair: the threshold of thresholded LD, or 1.
  virtual double unknown_bound() const { return 1; }

  // The frequency of the allele that the source counts, or NaN if unknown.
  virtual double get_frequency(int /*j*/) const { return std::nan(""); }

  virtual std::size_t bytes() const { return 0; }  // owned, without the cache
  virtual bool is_polymorphic(int j) const = 0;
  virtual double get_correlation(int i, int j) const = 0;  // NaN if unknown

  // Reads through a least-recently-used cache.
  std::shared_ptr<const LdColumn> get_column(int j);

  // Adds R b to `sum`, where b has `weights` at `indices`, without the cache.
  virtual void add_product(const std::vector<int>& indices,
                           const Vector& weights, double* sum,
                           const TaskContext& context) const;

 private:
  // Writes size() correlations, NaN where they are unknown.
  virtual void write_column(int j, double* r) const = 0;

  struct CacheEntry {
    std::shared_ptr<const LdColumn> column;
    std::size_t last_access = 0;
  };
  std::vector<CacheEntry> cache_;
  std::vector<int> cached_indices_;
  std::size_t access_count_ = 0;
  double panel_size_;
};

}  // namespace locusbayes
