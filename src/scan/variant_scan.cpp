#include "scan/variant_scan.h"

#include <utility>

#include "model/dosage_coding.h"

namespace locusbayes {
namespace {

// The variants that share the passes of a series.
constexpr std::size_t kBatchSize = 16;

// Counts the samples with a dosage of at least 0.5, or a nonzero score.
struct CarrierCountKernel {
  const GenotypeView& view;
  const Bits& cases;
  int carrier_count = 0;
  int case_count = 0;

  template <class V>
  LOCUSBAYES_INLINE void run() {
    const auto is_carrier = [&](double dosage) {
      return view.is_score() ? dosage != 0 : dosage >= 0.5;
    };
    if (view.is_sparse()) {
      return view.for_each_carrier([&](int sample_index, double dosage) {
        carrier_count += is_carrier(dosage);
        case_count += is_carrier(dosage) && has_bit(cases.data(), sample_index);
      });
    }
    const double* dosages = view.dosages();
    for (std::size_t w = 0; w < cases.size(); ++w) {
      std::uint64_t word = dosages == nullptr ? view.carrier_bits()[w] : 0;
      if (dosages != nullptr) {
        for (std::size_t i = 0; i < 64; ++i) {
          word |= std::uint64_t{is_carrier(dosages[w * 64 + i])} << i;
        }
      }
      carrier_count += count_bits(word);
      case_count += count_bits(word & cases[w]);
    }
  }
};

// A decoded variant. Each worker reuses a batch of them across chunks.
struct Slot {
  GenotypeView view;
  GenotypeView scratch{GenotypeView::Allele::kCounted};
  const GenotypeView* coded = nullptr;  // one of those two
  std::size_t variant_index = 0;
};

void negate_effect(Association& test) {
  BayesFactor& posterior = test.bayes_factor;
  test.estimate *= -1;
  test.beta *= -1;
  posterior.effect_mean *= -1;
  posterior.effect_lower =
      -std::exchange(posterior.effect_upper, -posterior.effect_lower);
}

}  // namespace

void VariantScan::run(
    ScanScheduler& scheduler,
    const std::function<void(std::size_t, Comparison&)>& store) const {
  const NullModel& null = tester.null();
  Bits cases(count_words(null.sample_count()));
  for (std::size_t i = 0; null.is_logistic() && i < null.sample_count(); ++i) {
    if (null.outcome()[i] == 1) set_bit(cases.data(), i);
  }

  const auto finish_row = [&](const Slot& slot, Association test,
                              VariantQueue& queue) {
    Comparison row;
    row.test = std::move(test);
    Workers workers(queue.inner_thread_count, queue.context, work_per_variant);
    estimator.estimate(TestColumns(*slot.coded, terms), row, workers);
    CarrierCountKernel counts{*slot.coded, cases};
    dispatch(counts);
    row.called_count = static_cast<int>(slot.coded->called());
    row.carrier_count = counts.carrier_count;
    row.case_carrier_count = counts.case_count;
    row.maf = slot.view.maf();
    row.eaf = slot.view.counts_major() ? 1 - row.maf : row.maf;
    const bool is_symmetric =
        terms && terms->is_symmetric && slot.coded == &slot.view;
    if (slot.view.counts_major() && !is_symmetric) negate_effect(row.test);
    store(slot.variant_index, row);
    workers.advance(work_per_variant);
  };

  // A batch of sampled variants would leave the other workers idle.
  const std::size_t batch_size = estimator.is_fast() ? kBatchSize : 1;
  std::vector<std::vector<Slot>> all_slots(scheduler.thread_count(),
                                           std::vector<Slot>(batch_size));
  scheduler.run(batch_size, [&](VariantQueue& queue) {
    std::vector<Slot>& slots = all_slots[queue.worker_index];
    std::vector<TestColumns> batch;
    const auto flush_batch = [&] {
      if (batch.empty()) return;
      std::vector<Association> tests = tester.test_batch(batch, queue.context);
      for (std::size_t j = 0; j < batch.size(); ++j) {
        finish_row(slots[j], std::move(tests[j]), queue);
      }
      batch.clear();
    };
    while (const auto index = queue.decode_next(slots[batch.size()].view)) {
      Slot& slot = slots[batch.size()];
      if (slot.view.minor_allele_count() < min_mac) {
        Comparison row;
        row.is_below_min_mac = true;
        store(*index, row);
        queue.context.advance(work_per_variant);
        continue;
      }
      slot.variant_index = *index;
      slot.coded = &code_dosages(slot.view, coding, slot.scratch);
      const TestColumns columns(*slot.coded, terms);
      if (tester.is_batched(columns)) {
        batch.push_back(columns);
        if (batch.size() == batch_size) flush_batch();
      } else {
        finish_row(slot, tester.test(columns, queue.context), queue);
      }
    }
    flush_batch();
  });
}

}  // namespace locusbayes
