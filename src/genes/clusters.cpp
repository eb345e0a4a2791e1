#include "genes/clusters.h"

#include <numeric>

namespace locusbayes::genes {
namespace {

using Entry = SampleLists::Entry;

// The strength of the link between two variants that share a carrier.
enum Link {
  kStrong,  // correlated, or nested so that one's effect confounds the other
  kExcess,  // more shared carriers than independence explains
  kChance,
  kLinkCount
};

Link classify_link(double overlap, double first_count, double second_count,
                   double sample_count) {
  const double product = first_count * second_count;
  if (overlap * overlap >= kMinSquaredCorrelation * product) return kStrong;
  if (overlap < 2 || overlap * sample_count < kMinOverlapRatio * product) {
    return kChance;
  }
  return 2 * overlap >= std::min(first_count, second_count) ? kStrong : kExcess;
}

// Union-find. The root of a set is its lowest index.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }
  std::size_t find_root(std::size_t j) {
    while (parents_[j] != j) j = parents_[j] = parents_[parents_[j]];
    return j;
  }
  std::size_t get_size(std::size_t j) { return sizes_[find_root(j)]; }
  void merge(std::size_t j, std::size_t k) {
    const auto [low, high] = std::minmax({find_root(j), find_root(k)});
    if (low == high) return;
    parents_[high] = low;
    sizes_[low] += sizes_[high];
  }

 private:
  Indices parents_;
  Indices sizes_;
};

// Fills `lists`, and returns the first member of each variant's cluster. Strong
// links always join a cluster, and weaker ones if it can still be enumerated.
Indices link_variants(const ColumnList& variants, SampleLists& lists,
                      const TaskContext& context) {
  const std::size_t count = variants.size();
  const auto sample_count = static_cast<double>(variants[0]->sample_count());
  // Element i holds the connected components of the links up to strength i.
  std::vector<DisjointSets> components(
      count <= kMaxChanceLinkedVariants ? kLinkCount : kChance,
      DisjointSets(count));
  Vector counts(count);
  OverlapAccumulator overlaps(count);
  for (const std::size_t j : lists.order_variants(variants)) {
    context.check_cancelled();
    variants[j]->for_each_carrier([&](int sample_index, double dosage) {
      const double indicator = std::min(dosage, 1.0);
      counts[j] += indicator * indicator;
      const auto add_overlap = [&](const Entry& entry) {
        overlaps.add(entry.variant, indicator * std::min(entry.value, 1.0));
      };
      lists.for_each_entry(sample_index, add_overlap, kMaxPairsPerDosage);
      lists.add(sample_index, j, dosage);
    });
    overlaps.drain([&](std::size_t k, double overlap) {
      for (std::size_t i =
               classify_link(overlap, counts[j], counts[k], sample_count);
           i < components.size(); ++i) {
        components[i].merge(j, k);
      }
    });
  }
  Indices roots(count);
  for (std::size_t j = 0; j < count; ++j) {
    std::size_t i = components.size() - 1;
    while (i > kStrong && components[i].get_size(j) > kMaxEnumeratedSize) --i;
    roots[j] = components[i].find_root(j);
  }
  return roots;
}

// A sample is assigned to the rarest cluster that it carries. A tie assigns it
// to none, so that the result is independent of the variants' order.
std::optional<std::size_t> choose_cluster(const SampleLists& lists,
                                          int sample_index,
                                          const Indices& cluster_indices,
                                          const Indices& max_carrier_counts) {
  std::pair<bool, std::size_t> best_rank{true, SIZE_MAX};
  std::optional<std::size_t> best;
  lists.for_each_entry(sample_index, [&](const Entry& entry) {
    const std::size_t index = cluster_indices[entry.variant];
    const std::pair rank(entry.value < kMinCarrierDosage,
                         max_carrier_counts[index]);
    if (rank < best_rank) {
      best_rank = rank;
      best = index;
    } else if (rank == best_rank && best != index) {
      best.reset();
    }
  });
  return best;
}

// Fills the columns of an enumerated cluster with several members.
void enumerate_cluster(const NullModel& model,
                       const std::vector<ClusterCarrier>& carriers,
                       Cluster& cluster, const TaskContext& context) {
  const std::size_t column_count = cluster.columns.size();
  cluster.joint_effects.resize(column_count);
  double leverage = 0;
  bool needs_single_fits = false;
  for (std::size_t mask = column_count; mask > 0; --mask) {
    Indices causal;
    MemberValues weights{};
    for (std::size_t j = 0; j < cluster.members.size(); ++j) {
      if ((mask >> j & 1) == 0) continue;
      causal.push_back(j);
      weights[j] = 1;
    }
    cluster.columns[mask - 1] = combine_dosages(model, carriers, weights);
    if (mask == column_count) {
      leverage = ColumnLikelihood(model, cluster.columns.back(), model.fitted())
                     .leverage();
    }
    if (causal.size() == 1 && !needs_single_fits) continue;
    auto& fits = cluster.joint_effects[mask - 1] =
        fit_joint_effects(model, carriers, causal, leverage, context);
    needs_single_fits |= fits.back().log_ratio > kMaxGridLogRatio;
  }
}

}  // namespace

std::vector<Cluster> build_clusters(const NullModel& model,
                                    const ColumnList& variants,
                                    const TaskContext& context) {
  SampleLists lists(variants);
  Indices cluster_indices = link_variants(variants, lists, context);
  std::vector<Cluster> clusters;
  Indices member_indices(variants.size());
  Indices max_carrier_counts(variants.size());
  for (std::size_t j = 0; j < variants.size(); ++j) {
    std::size_t& index = cluster_indices[j];
    const bool is_root = index == j;
    index = is_root ? clusters.size() : cluster_indices[index];
    if (is_root) clusters.emplace_back();
    member_indices[j] = clusters[index].members.size();
    clusters[index].members.push_back(j);
    max_carrier_counts[index] =
        std::max(max_carrier_counts[index], variants[j]->carrier_count());
  }
  for (Cluster& cluster : clusters) {
    const std::size_t count = cluster.members.size();
    cluster.columns.resize(
        cluster.is_enumerated() ? (std::size_t{1} << count) - 1 : count + 1,
        TestColumns(model.sample_count()));
  }

  std::vector<std::vector<ClusterCarrier>> carriers(clusters.size());
  for (const int sample_index : lists.carriers()) {
    context.check_cancelled();
    const auto index = choose_cluster(lists, sample_index, cluster_indices,
                                      max_carrier_counts);
    if (!index) continue;
    Cluster& cluster = clusters[*index];
    ClusterCarrier carrier{sample_index, 0, {}};
    double dosage_sum = 0;
    double max_dosage = 0;
    lists.for_each_entry(sample_index, [&](const Entry& entry) {
      if (cluster_indices[entry.variant] != *index) return;
      const double offset = variants[entry.variant]->offset(0);
      const std::size_t member = member_indices[entry.variant];
      carrier.offset += entry.value * offset;
      dosage_sum += entry.value;
      max_dosage = std::max(max_dosage, entry.value);
      if (cluster.is_enumerated()) {
        carrier.dosages[member] = entry.value;
      } else {
        cluster.columns[member].add_carrier(sample_index, entry.value, offset);
      }
    });
    carrier.offset /= dosage_sum;
    if (cluster.is_enumerated() && cluster.members.size() > 1) {
      carriers[*index].push_back(carrier);
    } else {
      cluster.columns.back().add_carrier(sample_index, max_dosage,
                                         carrier.offset);
    }
  }
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    if (carriers[c].empty()) continue;
    enumerate_cluster(model, carriers[c], clusters[c], context);
  }
  return clusters;
}

ClusterPrior::ClusterPrior(const Cluster& cluster, double causal_fraction) {
  const std::size_t count = cluster.members.size();
  if (cluster.is_enumerated()) {
    for (std::size_t j = 0; j < count; ++j) none *= 1 - causal_fraction;
    double probability = none;
    for (std::size_t j = 0; j < count; ++j) {
      by_class[j] = probability *= causal_fraction / (1 - causal_fraction);
    }
    return;
  }
  none = std::pow(1 - causal_fraction, count);
  by_class[1] = (1 - none) * causal_fraction;
  by_class[0] = (1 - none - by_class[1]) / static_cast<double>(count);
  member_given_union = (causal_fraction - by_class[0]) / by_class[1];
}

void ClusterPrior::add_pips(const Cluster& cluster, std::size_t column,
                            double probability, Vector& pip) const {
  const Indices& members = cluster.members;
  if (cluster.is_enumerated()) {
    for (std::size_t j = 0; j < members.size(); ++j) {
      if (((column + 1) >> j & 1) != 0) pip[members[j]] += probability;
    }
  } else if (column < members.size()) {
    pip[members[column]] += probability;
  } else {
    for (const std::size_t j : members) {
      pip[j] += probability * member_given_union;
    }
  }
}

}  // namespace locusbayes::genes
