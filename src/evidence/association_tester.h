// Tests columns against a null model of either family, by the cheapest method
// whose estimated error is within tolerance. The method and the result depend
// only on the null model, the settings and the columns.
#pragma once

#include "evidence/association.h"
#include "evidence/lazy.h"
#include "evidence/linear_terms_test.h"
#include "evidence/series_expansion.h"
#include "evidence/terms_series.h"

namespace locusbayes {

struct TestSettings {
  // The effect's prior is an equal mixture of centred normals with these
  // variances: of a log odds ratio, or in units of NullModel::trait_variance().
  Vector prior_variances;
  // Whether they refer to TestColumns::compute_dosage_unit(), and not to 1.
  bool prior_per_step = false;
  // The carrier methods apply if the carriers and missing samples are at most
  // this fraction of all samples. At 0, every logistic test is a full fit.
  double max_carrier_fraction = 0.25;
  // In smaller cohorts, kSeries and kFixedCurvature are not tried.
  std::size_t min_expansion_samples = 2000;
  // If false, a logistic test may omit the fit at the maximum, so that only its
  // p-value and Bayes factor are valid.
  bool needs_maximum = true;

  bool is_rare(const TestColumns& columns) const;
};

// Thread-safe. `null` must outlive it.
class AssociationTester {
 public:
  AssociationTester(const NullModel& null, TestSettings settings)
      : null_(null), settings_(std::move(settings)) {}

  const NullModel& null() const { return null_; }
  const TestSettings& settings() const { return settings_; }

  // `columns` must have no offsets. A failure is reported in the status.
  Association test(const TestColumns& columns,
                   const TaskContext& context) const;

  // The same results as test(), for columns that satisfy is_batched(). They
  // share their passes over the samples.
  bool is_batched(const TestColumns& columns) const;
  std::vector<Association> test_batch(const std::vector<TestColumns>& batch,
                                      const TaskContext& context) const;

  // Of a column without terms, which has offsets or missing samples, not both.
  PValue compute_p_value(const TestColumns& columns,
                         const TaskContext& context) const;

 private:
  bool allows_expansions() const;
  Vector scale_prior_variances(const TestColumns& columns) const;
  Association test_individually(const TestColumns& columns,
                                const TaskContext& context) const;

  const NullModel& null_;
  TestSettings settings_;
  Lazy<SeriesExpansion> series_;
  Lazy<TermsSeries> terms_series_;
  Lazy<LinearTermsTest> linear_terms_;  // one tester has one DosageTerms
};

}  // namespace locusbayes
