// Sums and products that would overflow outside the log scale.
#pragma once

#include <cmath>

namespace locusbayes::genes {

// log(sum(exp(term))), accumulated in one pass.
class LogSumExp {
 public:
  void add(double term) {
    if (term > max_term_) {
      sum_ = sum_ * std::exp(max_term_ - term) + 1;
      max_term_ = term;
    } else if (term != -HUGE_VAL) {
      sum_ += std::exp(term - max_term_);
    }
  }
  double value() const { return max_term_ + std::log(sum_); }

 private:
  double max_term_ = -HUGE_VAL;
  double sum_ = 0;
};

// log(prod(factor)), with one logarithm for many factors.
class LogProduct {
 public:
  static constexpr double kMinFactor = 1e-200;

  // `factor` is in [kMinFactor, 1 / kMinFactor].
  void multiply(double factor) {
    product_ *= factor;
    if (product_ < 1e-100 || product_ > 1e100) {
      log_scale_ += std::log(product_);
      product_ = 1;
    }
  }
  double value() const { return log_scale_ + std::log(product_); }

 private:
  double product_ = 1;
  double log_scale_ = 0;
};

}  // namespace locusbayes::genes
