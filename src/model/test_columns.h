// The columns that a larger model adds to the null model.
#pragma once

#include <array>
#include <cmath>

#include "genotypes/genotype_view.h"

namespace locusbayes {

double compute_variance(const Vector& values);

// The change in a column that an effect prior refers to, which makes the prior
// independent of the column's units. If at least a fifth of `values` equal the
// median (genotypes, counts, indicators), it is the median distance of the
// other values from it. Otherwise it is the standard deviation.
double compute_typical_step(Vector values);

// Model terms as functions of a sample's dosage, tabulated at dosages 0, 1 and
// 2 and linear between them. The leading columns belong to both models.
struct DosageTerms {
  DosageTerms(std::array<Matrix, 3> values, Matrix transform, bool symmetric);

  std::array<Matrix, 3> at_dosage;  // columns by samples
  // The added columns times this matrix have independent effect priors.
  Matrix prior_transform;
  bool is_symmetric;  // whether both alleles have the same effect
  bool is_zero_for_non_carriers;
  // If false, the p-value is that of anova().
  bool is_calibrated = false;
};

// Either one column of dosages, or DosageTerms evaluated at those dosages. A
// carrier is a sample whose dosage is not 0.
class TestColumns {
 public:
  // Borrows a decoded variant, and `terms` if it is not null.
  explicit TestColumns(const GenotypeView& view,
                       const DosageTerms* terms = nullptr)
      : view_(&view), terms_(terms), sample_count_(view.sample_count()) {}

  // Owns a list of carriers, initially empty. Without carriers, `terms` are
  // fixed columns: their values at dosage 0.
  explicit TestColumns(std::size_t sample_count = 0,
                       const DosageTerms* terms = nullptr)
      : terms_(terms), sample_count_(sample_count) {}

  // The burden: each sample's total dosage over at least one list. Its offset
  // is the dosage-weighted mean of theirs. No sample is missing.
  static TestColumns sum(const std::vector<const TestColumns*>& lists);

  // Extend a list. A test requires ascending sample indices. `offset` shifts
  // this carrier's null linear predictor.
  void add_carrier(int sample_index, double dosage, double offset = 0);
  void set_missing(std::vector<int> missing) { missing_ = std::move(missing); }

  // The same dosages, with other terms.
  TestColumns with_terms(const DosageTerms* terms) const {
    TestColumns result = *this;
    result.terms_ = terms;
    return result;
  }

  std::size_t sample_count() const { return sample_count_; }
  std::size_t called_count() const { return sample_count_ - missing().size(); }
  std::size_t carrier_count() const {
    return view_ ? view_->carrier_count() : samples_.size();
  }
  // The samples that are excluded from both models, ascending.
  const std::vector<int>& missing() const {
    return view_ ? view_->missing() : missing_;
  }

  // The variant if it is stored densely. Otherwise null, and samples() and
  // dosages() list the carriers.
  const GenotypeView* dense_view() const {
    return view_ && !view_->is_sparse() ? view_ : nullptr;
  }
  bool has_bit_planes() const { return view_ && view_->carrier_bits(); }
  const std::vector<int>& samples() const {
    return view_ ? view_->carriers() : samples_;
  }
  const Vector& dosages() const {
    return view_ ? view_->carrier_dosages() : dosages_;
  }
  bool has_offsets() const { return !offsets_.empty(); }
  double offset(std::size_t carrier_index) const {
    return offsets_.empty() ? 0 : offsets_[carrier_index];
  }

  // Whether the dosages have arbitrary units, and are not allele counts.
  bool is_score() const { return !view_ || view_->is_score(); }
  // Whether every called sample has the same dosage. False for fixed columns.
  bool is_constant() const;
  // The typical step of the dosages: 1 for allele counts.
  double compute_dosage_unit() const;

  const DosageTerms* terms() const { return terms_; }
  std::size_t column_count() const {
    return terms_ ? terms_->at_dosage[0].rows() : 1;
  }
  std::size_t added_count() const {
    return terms_ ? terms_->prior_transform.rows() : 1;
  }
  std::size_t shared_count() const { return column_count() - added_count(); }

  // Calls visit(sample_index, dosage) for each carrier.
  template <class Visit>
  void for_each_carrier(Visit visit) const {
    if (view_) return view_->for_each_carrier(visit);
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      visit(samples_[i], dosages_[i]);
    }
  }

  // Calls visit(sample_index, values) for each called sample whose row may be
  // nonzero.
  template <class Visit>
  void for_each_row(Visit visit) const {
    if (!terms_) {
      return for_each_carrier([&](int sample_index, double dosage) {
        visit(sample_index, &dosage);
      });
    }
    Vector values(column_count());
    const auto visit_dosage = [&](int sample_index, double dosage) {
      evaluate_terms(sample_index, dosage, values);
      visit(sample_index, values.data());
    };
    if (terms_->is_zero_for_non_carriers) return for_each_carrier(visit_dosage);
    Vector all(sample_count_);
    for_each_carrier([&](int i, double dosage) { all[i] = dosage; });
    for (const int sample_index : missing()) all[sample_index] = kNaN;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!std::isnan(all[i])) visit_dosage(static_cast<int>(i), all[i]);
    }
  }

 private:
  void evaluate_terms(std::size_t sample_index, double dosage,
                      Vector& values) const;

  const GenotypeView* view_ = nullptr;
  const DosageTerms* terms_;
  std::size_t sample_count_;
  std::vector<int> samples_;
  Vector dosages_;
  Vector offsets_;  // empty if all are 0
  std::vector<int> missing_;
};

}  // namespace locusbayes
