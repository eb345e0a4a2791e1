#include "ld/ld_source.h"

#include <algorithm>

namespace locusbayes {

std::shared_ptr<const LdColumn> LdSource::get_column(int j) {
  constexpr std::size_t kMaxCachedValues = std::size_t{1} << 24;  // 128 MB
  CacheEntry& entry = cache_[j];
  entry.last_access = ++access_count_;
  if (entry.column) return entry.column;
  auto column = std::make_shared<LdColumn>();
  column->r.resize(cache_.size());
  double* const r = column->r.data();
  write_column(j, r);
  for (int i = 0, count = size(); i < count; ++i) {
    if (!std::isnan(r[i])) continue;
    r[i] = 0;
    column->unknown.push_back(i);
  }
  if (cached_indices_.size() <= kMaxCachedValues / cache_.size()) {
    cached_indices_.push_back(j);
  } else {
    int& oldest = *std::min_element(
        cached_indices_.begin(), cached_indices_.end(), [&](int a, int b) {
          return cache_[a].last_access < cache_[b].last_access;
        });
    cache_[oldest].column.reset();
    oldest = j;
  }
  return entry.column = std::move(column);
}

void LdSource::add_product(const std::vector<int>& indices,
                           const Vector& weights, double* sum,
                           const TaskContext& context) const {
  Vector r(cache_.size());
  for (std::size_t k = 0; k < indices.size(); ++k) {
    context.check_cancelled();
    write_column(indices[k], r.data());
    for (std::size_t i = 0; i < r.size(); ++i) {
      if (!std::isnan(r[i])) sum[i] += weights[k] * r[i];
    }
  }
}

}  // namespace locusbayes
