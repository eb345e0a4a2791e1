// For a causal fraction p and an effect distribution F, let A = sum F(b) L(b)
// for each cluster's likelihood ratio L. For m variants with disjoint carriers,
//   P = prod (1 - p + p A),  P0 = (1 - p)^m,  BF = (P - P0) / (1 - P0),
//   PIP = p A / (1 - p + p A) * P / (P - P0).
// This is the mixture of MIRAGE (Han and colleagues 2019) and BeviMed (Greene
// and colleagues 2017), on a logistic or linear null model.
#include "genes/mixture.h"

#include "base/products.h"
#include "genes/component_sums.h"

namespace locusbayes::genes {
namespace {

constexpr std::size_t kFractionCount = kCausalFractions.size();
constexpr double kMinFactor = LogProduct::kMinFactor;

// The prior weight of a component within its family.
double get_component_weight(std::size_t fraction, std::size_t distribution) {
  const bool is_normal = distribution >= kGridSize;
  if (fraction == kDenseIndex) {
    return is_normal ? 0 : kDenseEffectWeights[distribution / 2] / 2;
  }
  return (is_normal ? 1.0 / kIndependentEffectSds.size()
                    : kSharedEffectWeights[distribution / 2] / 2) /
         kDenseIndex;
}

Family get_family(std::size_t fraction, std::size_t distribution) {
  if (distribution >= kGridSize) return kIndependent;
  return fraction == kDenseIndex ? kDense : kShared;
}

// One causal fraction with one effect distribution.
struct Component {
  double log_ratio = 0;  // log P
  double log_none = 0;   // log P0
  double log_prior = 0;  // within its family, divided by 1 - P0
  double error = 0;      // of log_ratio
  double shift = 0;      // of the carriers' linear predictor
  Vector refitted_pip;

  double log_term = -HUGE_VAL;  // in its family's Bayes factor

  void set_log_ratio(double value) {
    log_ratio = value;
    log_term = value <= log_none ? -HUGE_VAL
                                 : log_prior + value +
                                       std::log(-std::expm1(log_none - value));
  }
};

using Components =
    std::array<std::array<Component, kDistributionCount>, kFractionCount>;

// The weighted mean whitened covariates of all the carriers.
Vector compute_centroid(const NullModel& model,
                        const std::vector<Cluster>& clusters) {
  Vector centroid(model.dimension());
  double total_weight = 0;
  for (const Cluster& cluster : clusters) {
    const TestColumns& column = cluster.columns.back();
    for (std::size_t i = 0; i < column.carrier_count(); ++i) {
      const int sample_index = column.samples()[i];
      const double weight = model.weights()[sample_index] * column.dosages()[i];
      const double* row = model.whitened(sample_index);
      for (std::size_t k = 0; k < centroid.size(); ++k) {
        centroid[k] += weight * row[k];
      }
      total_weight += weight;
    }
  }
  for (double& value : centroid) value /= std::max(total_weight, kMinFactor);
  return centroid;
}

MixtureEvidence average_components(const Components& components,
                                   const std::vector<Cluster>& clusters,
                                   const ClusterTables& tables,
                                   std::size_t variant_count) {
  std::array<LogSumExp, kSingle> sums;
  for (std::size_t p = 0; p < kFractionCount; ++p) {
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      sums[get_family(p, f)].add(components[p][f].log_term);
    }
  }
  MixtureEvidence families;
  for (std::size_t i = 0; i < families.size(); ++i) {
    families[i] = {sums[i].value(), Vector(variant_count), 0};
  }
  for (std::size_t p = 0; p < kFractionCount; ++p) {
    DistributionValues weights{};
    DistributionValues none{};
    DistributionValues one{};
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      const Component& component = components[p][f];
      FamilyEvidence& family = families[get_family(p, f)];
      if (family.log_bf == -HUGE_VAL) continue;
      const double weight =
          std::exp(component.log_prior + component.log_ratio - family.log_bf);
      if (weight < 1e-12) continue;
      const Vector& refitted = component.refitted_pip;
      none[f] = weight;
      if (refitted.empty()) {
        weights[f] = weight;
      } else {
        add_multiple(family.pip.data(), weight, refitted.data(), variant_count);
      }
    }
    for (std::size_t c = 0; c < clusters.size(); ++c) {
      AddPipsKernel kernel{
          clusters[c],
          *tables[c],
          ClusterPrior(clusters[c], kCausalFractions[p]),
          weights,
          none,
          one,
          {&families[get_family(p, 0)].pip, &families[kIndependent].pip}};
      dispatch(kernel);
    }
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      double& probability = families[get_family(p, f)].single_probability;
      probability = std::min(probability + one[f], 1.0);
    }
  }
  return families;
}

// Refits the large components whose expansion may be inaccurate.
// `max_weight_sum` is the maximum over the clusters, and `max_term_bound` is a
// lower bound on the log of the largest term. Returns whether any was refitted.
bool refit_components(const NullModel& model,
                      const std::vector<Cluster>& clusters,
                      const std::vector<EffectDistribution>& distributions,
                      const std::array<ComponentSums, kFractionCount>& sums,
                      double max_weight_sum, double max_term_bound,
                      Components& components, const TaskContext& context) {
  for (const auto& row : components) {
    for (const Component& component : row) {
      max_term_bound =
          std::max(max_term_bound, component.log_term - component.error);
    }
  }
  bool has_refitted = false;
  for (std::size_t p = 0; p < kFractionCount; ++p) {
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      Component& component = components[p][f];
      const double term = component.log_term;
      // The null model absorbs part of the causal effects, which biases the
      // other variants in the opposite direction by this many standard errors.
      const double bias = component.shift * std::sqrt(max_weight_sum);
      const bool is_biased = clusters.size() > 1 && bias > 1 &&
                             term > std::max(max_term_bound - 4, 0.0);
      const double error = component.error;
      const bool is_inaccurate = error > 0.1 + 0.01 * std::abs(term) &&
                                 term + error + std::log(-std::expm1(-error)) >
                                     max_term_bound + kMinLogRelativeError;
      if (!component.refitted_pip.empty() || (!is_biased && !is_inaccurate))
        continue;
      const double scale = std::max(1 + sums[p].curvature[f], kMinCurvature) *
                           std::max(component.shift, 1.0);
      Vector start;
      for (const auto& slopes : sums[p].gradient) {
        start.push_back(-slopes[f] / scale);
      }
      Refit refit =
          refit_component(model, clusters, kCausalFractions[p], distributions,
                          f, std::move(start), context);
      component.set_log_ratio(refit.log_ratio);
      component.refitted_pip = std::move(refit.pip);
      component.error = 0;
      has_refitted = true;
    }
  }
  return has_refitted;
}

}  // namespace

GeneMixture::GeneMixture(const NullModel& model)
    : model_(model), distributions_(kDistributionCount) {
  const auto get_magnitude = [](std::size_t k, double fraction) {
    return kMinEffect * std::exp2((static_cast<double>(k) + fraction) / 2);
  };
  for (std::size_t e = 0; e < kGridSize; ++e) {
    const std::size_t k = e / 2;
    const double size = get_effect_unit(model) * get_magnitude(k, 0);
    const Effect effect(e % 2 == 0 ? size : -size);
    distributions_[e] = {{effect, 1}};
    // A grid point has the normal's mass that is nearest on the log scale.
    const double lower = k == 0 ? 0 : get_magnitude(k, -0.5);
    const double upper = e + 2 < kGridSize ? get_magnitude(k, 0.5) : HUGE_VAL;
    for (std::size_t f = kGridSize; f < kDistributionCount; ++f) {
      const double scale = kIndependentEffectSds[f - kGridSize] * std::sqrt(2);
      distributions_[f].push_back(
          {effect, (std::erfc(lower / scale) - std::erfc(upper / scale)) / 2});
    }
  }
}

MixtureEvidence GeneMixture::compute_evidence(
    const ColumnList& variants, double single_log_bf, TableCache& cache,
    const TaskContext& context) const {
  const std::vector<Cluster> clusters =
      build_clusters(model_, variants, context);
  const Vector centroid = compute_centroid(model_, clusters);
  const double centroid_norm = std::max(norm(centroid), kMinFactor);
  std::array<ComponentSums, kFractionCount> sums;
  for (ComponentSums& row : sums) row.gradient.resize(centroid.size());

  ClusterTables tables;
  tables.reserve(clusters.size());
  double log_scale = 0;
  double max_weight_sum = 0;
  for (const Cluster& cluster : clusters) {
    context.check_cancelled();
    const TestColumns* first = variants[cluster.members[0]];
    const bool is_cacheable =
        cluster.members.size() == 1 &&
        cluster.columns[0].carrier_count() == first->carrier_count();
    ClusterTables::value_type uncached;
    auto& entry = is_cacheable ? cache[first] : uncached;
    if (!entry)
      entry = std::make_shared<ClusterTable>(model_, cluster, distributions_);
    const ClusterTable& table = *tables.emplace_back(entry);
    log_scale += table.log_scale;
    max_weight_sum = std::max(max_weight_sum, table.weight_sum);
    const double projection =
        dot(table.centroid.data(), centroid.data(), centroid.size()) /
        centroid_norm;
    for (std::size_t p = 0; p < kFractionCount; ++p) {
      AddClusterKernel kernel{table, ClusterPrior(cluster, kCausalFractions[p]),
                              projection * projection, sums[p]};
      dispatch(kernel);
    }
  }

  Components components;
  const std::size_t count = variants.size();
  for (std::size_t p = 0; p < kFractionCount; ++p) {
    const double log_none =
        static_cast<double>(count) * std::log1p(-kCausalFractions[p]);
    for (std::size_t f = 0; f < kDistributionCount; ++f) {
      Component& component = components[p][f];
      component.log_none = log_none;
      component.log_prior =
          std::log(get_component_weight(p, f) / -std::expm1(log_none));
      const double curvature =
          std::max(1 + sums[p].curvature[f], kMinCurvature);
      double squared_slope = 0;
      for (const auto& slopes : sums[p].gradient) {
        squared_slope += slopes[f] * slopes[f];
      }
      const double gain = squared_slope / (2 * curvature);
      const double joint_gain =
          clusters.size() > 1 ? gain - sums[p].marginal_gain[f] : 0;
      component.set_log_ratio(log_scale + sums[p].product[f].value() +
                              joint_gain);
      component.shift = std::sqrt(squared_slope) * centroid_norm / curvature;
      const double relative_error =
          estimate_cubic_ratio(model_.is_logistic(), component.shift) +
          sums[p].variance[f] / 2;
      component.error = sums[p].error[f] +
                        std::abs(joint_gain) * std::min(relative_error, 1.0);
    }
  }
  // A refit can lower the largest term, which makes smaller ones matter.
  while (refit_components(model_, clusters, distributions_, sums,
                          max_weight_sum, single_log_bf, components, context)) {
  }
  return average_components(components, clusters, tables, count);
}

}  // namespace locusbayes::genes
