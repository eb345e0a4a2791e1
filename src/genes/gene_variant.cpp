#include "genes/gene_variant.h"

namespace locusbayes::genes {
namespace {

TestSettings make_test_settings(const NullModel& null) {
  TestSettings settings;
  for (const double sd : kSingleEffectSds) {
    const double scaled_sd = sd * get_effect_unit(null) * null.residual_sd();
    settings.prior_variances.push_back(scaled_sd * scaled_sd /
                                       null.trait_variance());
  }
  settings.min_expansion_samples = 0;
  return settings;
}

// Across variants, a missing call counts as a dosage of 0. If missingness
// depends on the outcome, the carriers come from a subset with a different
// mean. Returns the shift of the called samples' linear predictor from the null
// model's, or 0 if it is within three standard errors. That limit narrows with
// the call rate, because a smaller shift then biases a burden as much.
double estimate_called_offset(const NullModel& null,
                              const std::vector<int>& missing) {
  double residual = 0;
  double information = 0;
  for (const int sample_index : missing) {
    residual += null.residuals()[sample_index];
    information += null.weights()[sample_index];
  }
  const double call_rate = 1 - static_cast<double>(missing.size()) /
                                   static_cast<double>(null.sample_count());
  const double max_squared_z = std::min(9.0, call_rate / (1 - call_rate) / 4);
  if (residual * residual <= max_squared_z * information * call_rate) return 0;

  // Newton's method. The pseudocounts keep the offset finite if only controls
  // were called.
  constexpr double kPseudocount = 1e-3;
  double offset = 0;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const double prior_mean = null.shift_mean(0.5, offset);
    double slope = 2 * kPseudocount * (0.5 - prior_mean);
    double curvature = 2 * kPseudocount * null.compute_weight(prior_mean);
    auto next_missing = missing.begin();
    for (std::size_t i = 0; i < null.sample_count(); ++i) {
      if (next_missing != missing.end() &&
          *next_missing == static_cast<int>(i)) {
        ++next_missing;
      } else if (null.weights()[i] > 0) {
        const double mean = null.shift_mean(null.fitted()[i], offset);
        slope += null.outcome()[i] - mean;
        curvature += null.compute_weight(mean);
      }
    }
    const double step = slope / curvature;
    offset += std::clamp(step, -1.0, 1.0);
    if (std::abs(step) < 0.01) break;
  }
  return offset;
}

// In a larger cohort, variants take exactly the methods of a scan.
TestSettings make_fast_settings(const NullModel& null) {
  TestSettings settings = make_test_settings(null);
  settings.needs_maximum =
      null.sample_count() >= TestSettings().min_expansion_samples;
  return settings;
}

}  // namespace

GeneModel::GeneModel(const NullModel& null, Coding coding, Vector maf_cutoffs)
    : null(null),
      tester(null, make_test_settings(null)),
      fast_tester(null, make_fast_settings(null)),
      variance_test(null),
      mixture(null),
      coding(coding),
      maf_cutoffs(std::move(maf_cutoffs)) {}

GeneVariant read_gene_variant(const GeneModel& model, const GenotypeView& view,
                              double frequency) {
  GeneVariant variant;
  variant.maf = view.maf();
  variant.frequency = std::isnan(frequency) ? view.maf() : frequency;
  variant.counts_major = view.counts_major();
  variant.missing_count = static_cast<int>(view.missing().size());
  if (!(variant.frequency < model.maf_cutoffs.back())) return variant;

  const NullModel& null = model.null;
  TestColumns& column = variant.calls.column = TestColumns(null.sample_count());
  view.for_each_carrier([&](int sample_index, double allele_count) {
    const double dosage = code_dosage(allele_count, model.coding);
    if (dosage < kMinDosage) return;
    variant.is_used = true;
    if (dosage >= kMinCarrierDosage) {
      variant.calls.carriers.push_back(sample_index);
      variant.case_carrier_count += null.outcome()[sample_index] == 1;
    }
    if (null.weights()[sample_index] == 0) return;
    column.add_carrier(sample_index, dosage);
  });
  if (!variant.is_used) return variant;
  variant.carrier_count = static_cast<int>(variant.calls.carriers.size());
  column.set_missing(view.missing());
  return variant;
}

void test_gene_variant(const GeneModel& model, GeneVariant& variant,
                       const TaskContext& context) {
  TestColumns& column = variant.calls.column;
  const bool is_nearly_complete =
      column.missing().size() * kSamplesPerMissingCall <= column.sample_count();
  const Association result =
      (is_nearly_complete ? model.fast_tester : model.tester)
          .test(column, context);
  variant.p_value = result.p_value.value;
  variant.log_bf = result.bayes_factor.log_bf;
  variant.effect_mean = result.bayes_factor.effect_mean;
  variant.effect_sd = result.bayes_factor.effect_sd;
  if (!column.missing().empty()) {
    const double offset = estimate_called_offset(model.null, column.missing());
    TestColumns shifted(column.sample_count());
    column.for_each_carrier([&](int sample_index, double dosage) {
      shifted.add_carrier(sample_index, dosage, offset);
    });
    column = std::move(shifted);
  }
  // A variant that the tester cannot integrate, such as a collinear one, must
  // not fail its genes. It takes the mixture's Bayes factor for one variant.
  if (std::isnan(variant.log_bf)) {
    TableCache cache;
    variant.log_bf =
        model.mixture
            .compute_evidence({&column}, 0, cache, context)[kIndependent]
            .log_bf;
  }
}

}  // namespace locusbayes::genes
