#include "scan/gene_scan.h"

#include <map>

namespace locusbayes {
namespace {

// Tracks which genes are complete or over the size limit, and releases a
// variant's calls once no gene needs them.
class GeneTracker {
 public:
  GeneTracker(const GeneSets& sets, std::vector<genes::GeneVariant>& variants)
      : variants_(variants),
        variant_genes_(variants.size()),
        reference_counts_(variants.size()),
        dosage_counts_(sets.sizes.size()) {
    std::size_t member = 0;
    for (const int size : sets.sizes) {
      genes::Gene gene{
          {}, sets.in_mask + member * sets.mask_count, sets.mask_count};
      std::size_t required_count = 0;
      for (int j = 0; j < size; ++j, ++member) {
        const std::size_t index = sets.members[member];
        gene.variants.push_back(&variants[index]);
        required_count = std::max(required_count, index + 1);
        const std::uint8_t* flags = gene.in_mask + j * sets.mask_count;
        if (*std::max_element(flags, flags + sets.mask_count) == 0) continue;
        variant_genes_[index].push_back(genes_.size());
        ++reference_counts_[index];
      }
      pending_.emplace(required_count, genes_.size());
      genes_.push_back(std::move(gene));
    }
  }

  const genes::Gene& get_gene(std::size_t index) const { return genes_[index]; }

  // Returns the genes that the first `read_count` variants newly complete.
  Indices advance(std::size_t read_count) {
    for (; read_count_ < read_count; ++read_count_) {
      const TestColumns& column = variants_[read_count_].calls.column;
      const std::size_t dosage_count = column.carrier_count();
      for (const std::size_t gene : variant_genes_[read_count_]) {
        dosage_counts_[gene] += dosage_count;
        if (dosage_counts_[gene] <= genes::kMaxDosageCount) continue;
        release_gene(gene);
        genes_[gene].is_too_large = true;
      }
      release_if_unreferenced(read_count_);
    }
    Indices ready;
    while (!pending_.empty() && pending_.begin()->first <= read_count) {
      ready.push_back(pending_.extract(pending_.begin()).mapped());
    }
    return ready;
  }

  // Returns the variants that `ready` genes need and no earlier gene did.
  Indices claim_untested_variants(const Indices& ready) {
    Indices claimed;
    for (const std::size_t gene : ready) {
      for_each_needed_variant(gene, [&](std::size_t index) {
        genes::GeneVariant& variant = variants_[index];
        if (variant.is_used && !std::exchange(variant.is_tested, true)) {
          claimed.push_back(index);
        }
      });
    }
    return claimed;
  }

  void release_gene(std::size_t gene) {
    for_each_needed_variant(gene, [&](std::size_t index) {
      --reference_counts_[index];
      release_if_unreferenced(index);
    });
  }

 private:
  template <class Visit>
  void for_each_needed_variant(std::size_t gene, Visit visit) const {
    if (genes_[gene].is_too_large) return;
    for (const genes::GeneVariant* variant : genes_[gene].variants) {
      const std::size_t index = variant - variants_.data();
      const Indices& owners = variant_genes_[index];
      if (std::binary_search(owners.begin(), owners.end(), gene)) visit(index);
    }
  }

  void release_if_unreferenced(std::size_t index) {
    if (reference_counts_[index] == 0)
      variants_[index].calls = genes::GeneVariant::Calls();
  }

  std::vector<genes::GeneVariant>& variants_;
  std::vector<genes::Gene> genes_;
  std::vector<Indices> variant_genes_;  // those that have it in a mask
  std::vector<int> reference_counts_;
  Indices dosage_counts_;  // for each gene, among the variants read so far
  // Gene indices, keyed by the number of variants that must be read first.
  std::multimap<std::size_t, std::size_t> pending_;
  std::size_t read_count_ = 0;
};

}  // namespace

GeneScan scan_genes(const genes::GeneModel& model, const GeneSets& sets,
                    ScanScheduler& scheduler) {
  constexpr std::size_t kClaimSize = 16;
  GeneScan scan;
  scan.variants.resize(sets.frequencies.size());
  scan.genes.resize(sets.sizes.size());
  GeneTracker tracker(sets, scan.variants);
  const auto read_variants = [&](VariantQueue& queue) {
    GenotypeView view;
    while (const auto index = queue.decode_next(view)) {
      scan.variants[*index] =
          genes::read_gene_variant(model, view, sets.frequencies[*index]);
    }
  };
  const auto test_ready_genes = [&](std::size_t read_count) {
    const Indices ready = tracker.advance(read_count);
    const Indices untested = tracker.claim_untested_variants(ready);
    scheduler.run_tasks(
        untested.size(), [&](std::size_t i, TaskContext& context) {
          genes::test_gene_variant(model, scan.variants[untested[i]], context);
        });
    scheduler.run_tasks(ready.size(), [&](std::size_t i, TaskContext& context) {
      scan.genes[ready[i]] = genes::compute_gene_evidence(
          model, tracker.get_gene(ready[i]), context);
      context.advance(1);
    });
    for (const std::size_t gene : ready) tracker.release_gene(gene);
  };
  scheduler.run(kClaimSize, read_variants, test_ready_genes);
  return scan;
}

}  // namespace locusbayes
