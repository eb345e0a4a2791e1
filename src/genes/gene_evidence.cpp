#include "genes/gene_evidence.h"

#include <map>
#include <new>

#include "base/products.h"
#include "genes/log_accumulators.h"

namespace locusbayes::genes {
namespace {

// The evidence of each family, for one list of variants.
using Families = std::array<FamilyEvidence, kFamilyCount>;
// Keyed by the variants' indices, so that no list is computed twice.
using FamilyCache = std::map<Indices, Families>;

// A list of the variants that may be causal, and its prior.
struct Candidate {
  const FamilyCache::value_type* evidence;
  double weight;
  FamilyWeights family_weights;
};

// A distinct group of variants that a mask and a MAF cutoff select.
struct Subset {
  Indices members;
  Indices rows;  // in GeneEvidence::masks
  std::vector<Candidate> candidates;
};

std::vector<Subset> list_subsets(const Gene& gene, const Vector& cutoffs) {
  std::vector<Subset> subsets;
  for (std::size_t row = 0; row < gene.mask_count * cutoffs.size(); ++row) {
    Indices members;
    for (std::size_t j = 0; j < gene.variants.size(); ++j) {
      const GeneVariant& variant = *gene.variants[j];
      if (variant.is_used &&
          variant.frequency < cutoffs[row % cutoffs.size()] &&
          gene.in_mask[j * gene.mask_count + row / cutoffs.size()] != 0) {
        members.push_back(j);
      }
    }
    if (members.empty()) continue;
    const auto duplicate = std::find_if(
        subsets.begin(), subsets.end(),
        [&](const Subset& subset) { return subset.members == members; });
    if (duplicate == subsets.end()) {
      subsets.push_back({std::move(members), {row}, {}});
    } else {
      duplicate->rows.push_back(row);
    }
  }
  return subsets;
}

ColumnList list_columns(const Gene& gene, const Indices& members) {
  ColumnList columns;
  for (const std::size_t j : members) {
    columns.push_back(&gene.variants[j]->calls.column);
  }
  return columns;
}

double get_single_weight(const GeneVariant& variant) {
  return std::clamp(variant.carrier_count, 1, kMaxSingleWeight);
}

// The evidence for exactly one causal variant, which needs no clusters.
FamilyEvidence compute_single_evidence(const Gene& gene,
                                       const Indices& members) {
  FamilyEvidence evidence{0, {}, 1};
  LogSumExp sum;
  double total_weight = 0;
  for (const std::size_t j : members) {
    const double weight = get_single_weight(*gene.variants[j]);
    evidence.pip.push_back(gene.variants[j]->log_bf + std::log(weight));
    sum.add(evidence.pip.back());
    total_weight += weight;
  }
  const double log_sum = sum.value();
  for (double& pip : evidence.pip) pip = std::exp(pip - log_sum);
  evidence.log_bf = log_sum - std::log(total_weight);
  return evidence;
}

// Liu and Xie (2020): a weighted mean of cot(pi p) has a standard Cauchy tail
// under any correlation between the p-values.
class CauchyCombination {
 public:
  // Ignores NaN. The upper clamp stops a p-value of 1 from dominating the sum.
  void add(double p_value, double weight) {
    if (std::isnan(p_value)) return;
    sum_ += weight / std::tan(kPi * std::clamp(p_value, kMinPValue, 0.99));
    total_weight_ += weight;
  }
  double p_value() const {
    return total_weight_ > 0 ? std::atan2(total_weight_, sum_) / kPi : kNaN;
  }

 private:
  static constexpr double kPi = kTwoPi / 2;
  double sum_ = 0;
  double total_weight_ = 0;
};

// Sets the counts of a GeneEvidence or a MaskEvidence.
template <class Counts>
void count_carriers(const NullModel& null, const Gene& gene,
                    const Indices& members, Counts& counts) {
  counts.variant_count = static_cast<int>(members.size());
  if (gene.is_too_large) return;
  Bits is_counted(count_words(null.sample_count()));
  for (const std::size_t j : members) {
    for (const int sample_index : gene.variants[j]->calls.carriers) {
      if (has_bit(is_counted.data(), sample_index)) continue;
      set_bit(is_counted.data(), sample_index);
      ++counts.carrier_count;
      counts.case_carrier_count += null.outcome()[sample_index] == 1;
    }
  }
}

// Sets subset.candidates: all its members, and its ultra-rare ones if it has
// any.
void compute_candidates(const GeneModel& model, const Gene& gene,
                        Subset& subset, FamilyCache& cache, TableCache& tables,
                        const TaskContext& context) {
  const auto add_candidate = [&](const Indices& members, double weight,
                                 const FamilyWeights& family_weights) {
    const auto [entry, is_new] = cache.try_emplace(members);
    subset.candidates.push_back({&*entry, weight, family_weights});
    if (!is_new) return;
    Families& families = entry->second;
    families[kSingle] = compute_single_evidence(gene, members);
    auto mixtures = model.mixture.compute_evidence(
        list_columns(gene, members), families[kSingle].log_bf, tables, context);
    std::move(mixtures.begin(), mixtures.end(), families.begin());
  };
  Indices ultra_rare;
  std::copy_if(subset.members.begin(), subset.members.end(),
               std::back_inserter(ultra_rare), [&](std::size_t j) {
                 return gene.variants[j]->carrier_count <=
                        kMaxUltraRareCarriers;
               });
  const double weight = ultra_rare.empty() ? 0 : kUltraRareWeight;
  if (weight > 0) add_candidate(ultra_rare, weight, kUltraRareFamilyWeights);
  add_candidate(subset.members, 1 - weight, kFamilyWeights);
}

// Calls visit(members, family, its evidence, log of its term in the subset's
// Bayes factor).
template <class Visit>
void for_each_term(const Subset& subset, Visit visit) {
  for (const auto& [candidate, weight, family_weights] : subset.candidates) {
    for (std::size_t family = 0; family < kFamilyCount; ++family) {
      const FamilyEvidence& term = candidate->second[family];
      visit(candidate->first, family, term,
            term.log_bf + std::log(weight * family_weights[family]));
    }
  }
}

// Every subset has the same prior weight.
void average_subsets(const std::vector<Subset>& subsets,
                     std::size_t cutoff_count, GeneEvidence& evidence) {
  LogSumExp sum;
  double max_log_bf = -HUGE_VAL;
  for (const Subset& subset : subsets) {
    LogSumExp subset_sum;
    for_each_term(subset, [&](const auto&, auto, const auto&, double log_term) {
      subset_sum.add(log_term);
    });
    const double log_bf = subset_sum.value();
    sum.add(log_bf);
    for (const std::size_t row : subset.rows)
      evidence.masks[row].log_bf = log_bf;
    if (log_bf <= max_log_bf) continue;
    max_log_bf = log_bf;
    const std::size_t mask_index = subset.rows.front() / cutoff_count;
    evidence.mask_index = static_cast<double>(mask_index);
    evidence.cutoff_index =
        static_cast<double>(subset.rows.front() % cutoff_count);
  }
  const double log_sum = sum.value();
  evidence.log_bf = log_sum - std::log(static_cast<double>(subsets.size()));

  std::array<double, 3> probabilities{};
  const auto add_probability = [&](Architecture architecture, double value) {
    probabilities[static_cast<std::size_t>(architecture)] += value;
  };
  for (const Subset& subset : subsets) {
    for_each_term(subset, [&](const Indices& members, std::size_t family,
                              const FamilyEvidence& term, double log_term) {
      const double weight = std::exp(log_term - log_sum);
      // Exactly one causal variant counts as kSingle in any family.
      add_probability(Architecture::kSingle, weight * term.single_probability);
      add_probability(family == kIndependent ? Architecture::kIndependent
                                             : Architecture::kShared,
                      weight * (1 - term.single_probability));
      for (std::size_t j = 0; j < members.size(); ++j) {
        double& pip = evidence.pip[members[j]];
        pip = std::min(pip + weight * term.pip[j], 1.0);
      }
    });
  }
  const auto best =
      std::max_element(probabilities.begin(), probabilities.end());
  evidence.architecture = static_cast<double>(best - probabilities.begin());
  evidence.architecture_probability = std::min(*best, 1.0);
}

// The tester's effect allows no offsets, so their part of it is subtracted.
void test_burden(const GeneModel& model, const TestColumns& burden,
                 MaskEvidence& mask, const TaskContext& context) {
  TestColumns unshifted(burden.sample_count());
  double offset_sum = 0;
  double information = 0;
  Vector projection(model.null.dimension());
  for (std::size_t i = 0; burden.has_offsets() && i < burden.carrier_count();
       ++i) {
    const double dosage = burden.dosages()[i];
    const double weight = model.null.weights()[burden.samples()[i]] * dosage;
    unshifted.add_carrier(burden.samples()[i], dosage);
    offset_sum += weight * burden.offset(i);
    information += weight * dosage;
    add_multiple(projection.data(), weight,
                 model.null.whitened(burden.samples()[i]), projection.size());
  }
  const Association result =
      model.tester.test(burden.has_offsets() ? unshifted : burden, context);
  const bool is_linear = std::isnan(result.beta);
  mask.beta = is_linear ? result.estimate : result.beta;
  mask.beta_se = is_linear ? result.standard_error : result.beta_se;
  mask.burden_p_value = result.p_value.value;
  if (burden.has_offsets()) {
    information -= dot(projection.data(), projection.data(), projection.size());
    mask.beta -= offset_sum / information * model.null.residual_sd();
  }
  if (burden.has_offsets() || std::isnan(mask.burden_p_value)) {
    mask.burden_p_value = model.tester.compute_p_value(burden, context).value;
  }
}

GeneStatus test_subsets(const GeneModel& model, const Gene& gene,
                        std::vector<Subset>& subsets, GeneEvidence& evidence,
                        const TaskContext& context) try {
  CauchyCombination subset_tests;
  FamilyCache cache;
  TableCache tables;
  for (Subset& subset : subsets) {
    CauchyCombination variant_tests;
    Vector weights;
    for (const std::size_t j : subset.members) {
      const GeneVariant& variant = *gene.variants[j];
      variant_tests.add(variant.p_value, get_single_weight(variant));
      weights.push_back(std::pow(1 - variant.maf, kFrequencyWeightShape - 1));
    }
    const ColumnList columns = list_columns(gene, subset.members);
    MaskEvidence& mask = evidence.masks[subset.rows.front()];
    test_burden(model, TestColumns::sum(columns), mask, context);
    mask.variance_p_value =
        model.variance_test.compute_p_value(columns, weights, context);
    for (const std::size_t row : subset.rows) evidence.masks[row] = mask;
    subset_tests.add(variant_tests.p_value(), 1);
    subset_tests.add(mask.burden_p_value, 1);
    compute_candidates(model, gene, subset, cache, tables, context);
  }
  if (std::isnan(subset_tests.p_value())) return GeneStatus::kCollinear;
  average_subsets(subsets, model.maf_cutoffs.size(), evidence);
  // Those tests have low power for many small effects of both signs. A Bayes
  // factor has a null mean of 1, so by Markov's inequality its inverse is a
  // valid p-value. Capped at 1/2, it cannot count against the other tests.
  CauchyCombination combined;
  combined.add(subset_tests.p_value(), 1 - kBayesFactorTestWeight);
  combined.add(std::min(std::exp(-evidence.log_bf), 0.5),
               kBayesFactorTestWeight);
  evidence.p_value = combined.p_value();
  return std::isfinite(evidence.log_bf) ? GeneStatus::kOk : GeneStatus::kFailed;
} catch (const FitFailure&) {
  return GeneStatus::kFailed;
} catch (const std::bad_alloc&) {
  return GeneStatus::kTooLarge;
}

}  // namespace

GeneEvidence compute_gene_evidence(const GeneModel& model, const Gene& gene,
                                   const TaskContext& context) {
  GeneEvidence counts;
  counts.pip.assign(gene.variants.size(), kNaN);
  counts.masks.resize(gene.mask_count * model.maf_cutoffs.size());
  std::vector<Subset> subsets = list_subsets(gene, model.maf_cutoffs);
  if (subsets.empty()) return counts;
  Indices used;
  for (const Subset& subset : subsets) {
    MaskEvidence mask;
    count_carriers(model.null, gene, subset.members, mask);
    for (const std::size_t row : subset.rows) counts.masks[row] = mask;
    for (const std::size_t j : subset.members) {
      if (std::isnan(std::exchange(counts.pip[j], 0))) used.push_back(j);
    }
  }
  count_carriers(model.null, gene, used, counts);
  GeneEvidence evidence = counts;
  counts.status = evidence.status =
      gene.is_too_large ? GeneStatus::kTooLarge
                        : test_subsets(model, gene, subsets, evidence, context);
  return counts.status == GeneStatus::kOk ? evidence : counts;
}

}  // namespace locusbayes::genes
