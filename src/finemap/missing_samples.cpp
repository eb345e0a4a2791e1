// Imputes, from LD, the evidence of the samples in which a variant is missing.
//
// A variant that was measured in a fraction f of the samples has
// y = z / sqrt(f), which is its z score in all the samples plus an error of
// variance (1 / f - 1) * dispersion. With E the errors' covariance and
// C = R + E + ridge * I, the score of variant j is c'y, where
//   c = e_j - C^-1 E e_j.
// Its variance is c'(R + E)c, and an effect at j changes its mean with the
// slope c'R e_j. A variant with f = 1 has c = e_j, whatever the error in R, and
// c is continuous in f.
#include <cmath>
#include <limits>
#include <utility>

#include "base/products.h"
#include "finemap/kernels.h"
#include "finemap/signal_fitter.h"
#include "finemap/size_adjustment.h"

namespace locusbayes {

// The linear map from observed to imputed residuals. Every variant is imputed
// from the anchor, which has the strongest residual. The targets, which may
// then be the lead, are imputed again from the predictors, which have the
// largest observed residuals. Weights apply to y, and give a unit variance.
struct Imputation {
  struct Target {
    int variant;
    double own_weight;
    Vector weights;  // of the predictors
  };

  Vector reference;  // the residuals for which the variants were selected
  int anchor;
  Vector own_weights{}, anchor_weights{}, se{};  // for every variant
  std::vector<int> predictors{};
  std::vector<Target> targets{};
  double inflation = 1;

  Vector apply(const Vector& y) const {
    Vector z(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) {
      z[j] = own_weights[j] * y[j] + anchor_weights[j] * y[anchor];
    }
    const Vector x = gather_values(y.data(), predictors);
    for (const auto& [j, own_weight, weights] : targets) {
      z[j] = own_weight * y[j] + dot(weights.data(), x.data(), x.size());
    }
    return z;
  }
};

namespace {

// Gauss-Jordan elimination by columns, which unlike Cholesky's substitutions is
// vectorised. Returns false if the symmetric `matrix` is not positive definite.
bool invert_in_place(Matrix& matrix) {
  const std::size_t size = matrix.rows();
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = std::exchange(matrix(k, k), 1.0);
    if (!(pivot > 0)) return false;
    for (std::size_t i = 0; i < size; ++i) matrix(i, k) /= pivot;
    for (std::size_t j = 0; j < size; ++j) {
      if (j == k) continue;
      const double multiple = std::exchange(matrix(k, j), 0.0);
      add_multiple(matrix.column(j), -multiple, matrix.column(k), size);
    }
  }
  return true;
}

// The `count` usable variants with the largest absolute `values`. Ties are
// included, up to twice the count.
std::vector<int> select_largest(const Vector& values,
                                const std::vector<char>& is_usable,
                                std::size_t count) {
  std::vector<int> variants;
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (is_usable[j] != 0) variants.push_back(static_cast<int>(j));
  }
  if (variants.size() <= count) return variants;
  const auto is_larger = [&](int a, int b) {
    return std::fabs(values[a]) > std::fabs(values[b]);
  };
  const auto last = variants.begin() + count - 1;
  std::nth_element(variants.begin(), last, variants.end(), is_larger);
  const auto end = std::partition(last + 1, variants.end(),
                                  [&](int j) { return !is_larger(*last, j); });
  variants.resize(std::min<std::size_t>(end - variants.begin(), 2 * count));
  return variants;
}

class ImputationBuilder {
 public:
  ImputationBuilder(const Study& study, const Vector& y, int anchor)
      : study_(study),
        y_(y),
        anchor_column_(study.ld->get_column(anchor)),
        result_{study.residual, anchor, study.root_size, Vector(y.size()),
                study.se} {
    const double dispersion = compute_dispersion(y[anchor], study.i2[anchor]);
    for (const double root : study.root_size) {
      error_variances_.push_back((1 / (root * root) - 1) * dispersion);
      max_error_variance_ =
          std::max(max_error_variance_, error_variances_.back());
    }
  }

  Imputation build(const std::vector<char>& is_usable) {
    for (std::size_t j = 0; j < y_.size(); ++j) {
      add_anchor_weights(static_cast<int>(j));
    }
    if (set_predictors(
            select_largest(study_.residual, is_usable, kPredictorCount))) {
      for (const int j :
           select_largest(rank_targets(), is_usable, kTargetCount)) {
        add_target(j);
      }
    }
    result_.inflation = compute_inflation(is_usable);
    return std::move(result_);
  }

 private:
  // Two variants' errors are correlated through the samples that both lack. Of
  // those that the smallest variant lacks, each lacks a random part, which
  // gives v_j v_k / max(v). Nested samples would give min(v_j, v_k).
  double get_error_covariance(int j, int k, double r) const {
    const double v = error_variances_[j], w = error_variances_[k];
    return r * (kNestedFraction * std::min(v, w) +
                kRandomFraction * v * w / max_error_variance_);
  }

  // Sets variant j's standard error, and returns the factor that standardises
  // its score. C c = (R + ridge * I) e_j, so the score's variance is
  // slope + ridge * (c_j - c'c). Returns 0 if inconsistent LD implies less
  // information than the variant has alone, or more than all the samples have.
  double standardise(int j, double slope, double own, double squared_norm) {
    const double variance = slope + kImputationRidge * (own - squared_norm);
    const double information = slope * slope / variance;
    if (!(slope > 0 && information * (1 + error_variances_[j]) > 0.9 &&
          information < 1.1)) {
      return 0;
    }
    result_.se[j] = study_.se[j] * study_.root_size[j] / std::sqrt(information);
    return 1 / std::sqrt(variance);
  }

  // C is 2 by 2. The anchor is imputed as if from an uncorrelated variant.
  void add_anchor_weights(int j) {
    const int anchor = result_.anchor;
    const double v = error_variances_[j];
    if (v == 0) return;
    const double r = j == anchor ? 0 : anchor_column_->r[j];
    const double shared = get_error_covariance(j, anchor, r);
    const double a = 1 + v + kImputationRidge, c = r + shared;
    const double b = 1 + error_variances_[anchor] + kImputationRidge;
    const double inverse = 1 / (a * b - c * c);
    const double own = 1 - (b * v - c * shared) * inverse;
    const double other = (c * v - a * shared) * inverse;
    const double factor =
        standardise(j, own + other * r, own, own * own + other * other);
    if (factor == 0) return;
    result_.own_weights[j] = own * factor;
    result_.anchor_weights[j] = other * factor;
  }

  // An unknown pair is taken as independent given the anchor.
  std::shared_ptr<const LdColumn> get_filled_column(int j) const {
    auto column = study_.ld->get_column(j);
    if (column->unknown.empty()) return column;
    LdColumn filled{column->r, {}};
    for (const int k : column->unknown) {
      filled.r[k] = anchor_column_->r[j] * anchor_column_->r[k];
    }
    return std::make_shared<const LdColumn>(std::move(filled));
  }

  // Returns false if the LD of the `variants` is not positive definite.
  bool set_predictors(const std::vector<int>& variants) {
    const std::size_t count = variants.size();
    if (count == 0) return false;
    Matrix matrix(count, count);
    for (std::size_t a = 0; a < count; ++a) {
      const int j = variants[a];
      columns_.push_back(get_filled_column(j));
      for (std::size_t b = 0; b < a; ++b) {
        const double r = columns_[a]->r[variants[b]];
        matrix(a, b) = matrix(b, a) =
            r + get_error_covariance(j, variants[b], r);
      }
      matrix(a, a) = 1 + error_variances_[j] + kImputationRidge;
    }
    if (!invert_in_place(matrix)) return false;
    precision_ = TiledMatrix(count, count);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) precision_(b, a) = matrix(b, a);
    }
    result_.predictors = variants;
    return true;
  }

  // Each variant's larger absolute z score, of those that the anchor and the
  // predictors imply.
  Vector rank_targets() const {
    const Vector weights =
        multiply(precision_, gather_values(y_.data(), result_.predictors));
    Vector predicted(y_.size()), ranks = result_.apply(y_);
    for (std::size_t a = 0; a < columns_.size(); ++a) {
      add_multiple(predicted.data(), weights[a], columns_[a]->r.data(),
                   y_.size());
    }
    for (std::size_t j = 0; j < ranks.size(); ++j) {
      ranks[j] = std::max(std::fabs(ranks[j]), std::fabs(predicted[j]));
    }
    return ranks;
  }

  // If variant j is not a predictor, C is bordered by its row and column.
  void add_target(int j) {
    const double v = error_variances_[j];
    if (v == 0) return;
    const std::size_t count = columns_.size();
    std::size_t own_index = count;
    Vector r(count), errors(count), border(count);
    for (std::size_t a = 0; a < count; ++a) {
      const int k = result_.predictors[a];
      if (k == j) own_index = a;
      r[a] = columns_[a]->r[j];
      errors[a] = k == j ? v : get_error_covariance(j, k, r[a]);
      border[a] = r[a] + errors[a];
    }
    Vector weights = multiply(precision_, errors);
    double* const w = weights.data();
    double own = 1;  // c_j; the other elements of c are -w
    if (own_index < count) {
      own -= std::exchange(w[own_index], 0.0);
    } else {
      const Vector solved = multiply(precision_, border);
      const double pivot =
          1 + v + kImputationRidge - dot(border.data(), solved.data(), count);
      if (!(pivot > 0)) return;
      const double weight = (v - dot(border.data(), w, count)) / pivot;
      add_multiple(w, -weight, solved.data(), count);
      own -= weight;
    }
    const double factor = standardise(j, own - dot(w, r.data(), count), own,
                                      own * own + dot(w, w, count));
    if (factor == 0) return;
    for (double& weight : weights) weight *= -factor;
    result_.targets.push_back({j, own * factor, std::move(weights)});
  }

  // The imputation's own error is proportional to the z score and to the
  // missing fraction, which is averaged over the top variants with weights z^2.
  double compute_inflation(const std::vector<char>& is_usable) const {
    const Vector z = result_.apply(y_);
    double missing = 0, total = 0;
    for (const int j : select_largest(z, is_usable, kPredictorCount)) {
      missing += z[j] * z[j] * (1 - study_.root_size[j] * study_.root_size[j]);
      total += z[j] * z[j];
    }
    const double error = kImputationError * study_.residual[result_.anchor];
    return total > 0 ? 1 + missing / total * error * error : 1;
  }

  const Study& study_;
  const Vector& y_;
  std::shared_ptr<const LdColumn> anchor_column_;
  Imputation result_;
  Vector error_variances_;
  double max_error_variance_ = std::numeric_limits<double>::min();
  std::vector<std::shared_ptr<const LdColumn>> columns_;  // of the predictors
  TiledMatrix precision_;                                 // their C^-1
};

}  // namespace

// An imputation is reused while the residuals stay near its reference. A new
// selection of variants at every update would keep a fit from converging.
void impute_missing_samples(Study& study, const std::vector<char>& is_usable) {
  constexpr std::size_t kMaxCachedCount = 32;
  Vector y = study.residual;
  for (std::size_t j = 0; j < y.size(); ++j) y[j] /= study.root_size[j];
  auto& cache = study.imputations;
  auto entry = std::find_if(cache.begin(), cache.end(), [&](const auto& x) {
    return compute_max_difference(x->reference, study.residual) <
           kMaxReferenceChange;
  });
  if (entry == cache.end()) {
    Vector log_usable(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) {
      log_usable[j] = is_usable[j] != 0 ? 0 : -HUGE_VAL;
    }
    const int anchor = find_top_variant(study.residual, log_usable);
    if (cache.size() == kMaxCachedCount) cache.erase(cache.begin());
    cache.push_back(std::make_shared<const Imputation>(
        ImputationBuilder(study, y, anchor).build(is_usable)));
    entry = cache.end() - 1;
  }
  study.residual = (*entry)->apply(y);
  study.imputed_se = (*entry)->se;
  study.missing_inflation = (*entry)->inflation;
}

}  // namespace locusbayes
