#include "finemap/ld_scheduler.h"

#include <cmath>

#include "finemap/kernels.h"

namespace locusbayes {
namespace {

struct LdTask {
  std::vector<int> rows;  // of the candidates, in the order of LdCandidates
  std::unique_ptr<LdSource> ld;
  double critical_z = 0;
  LdResult result;
};

LdTask prepare_task(const LdTable& table, LocusRows locus_rows,
                    const LdCallbacks& callbacks) {
  LdTask task;
  std::vector<int>& rows = task.rows;
  std::vector<int> absent, ld_indices;
  for (int i = 0; i < locus_rows.size; ++i) {
    const int row = locus_rows[i];
    if (std::isnan(table.pip[row])) continue;
    (table.ld_index[row] > 0 ? rows : absent).push_back(row);
  }
  const auto by_index = [&](int a, int b) {
    return table.ld_index[a] < table.ld_index[b];
  };
  if (!std::is_sorted(rows.begin(), rows.end(), by_index)) {
    std::sort(rows.begin(), rows.end(), by_index);
  }
  for (const int row : rows) ld_indices.push_back(table.ld_index[row] - 1);
  rows.insert(rows.end(), absent.begin(), absent.end());
  task.ld = callbacks.open_ld(ld_indices);
  // Two-sided significance at 1%, after Bonferroni correction.
  task.critical_z =
      -callbacks.normal_quantile(0.005 / std::max(task.ld->size(), 1));
  return task;
}

LdCandidates gather_candidates(const LdTable& table, const LdTask& task) {
  const std::vector<int>& rows = task.rows;
  const auto gather = [&](const double* column, double fallback = kNaN) {
    return column != nullptr ? gather_values(column, rows)
                             : Vector(rows.size(), fallback);
  };
  LdCandidates candidates{*task.ld,
                          gather(table.z),
                          gather(table.se),
                          gather(table.n),
                          gather(table.effective_size),
                          gather(table.sign),
                          gather(table.prior, 1),
                          gather(table.log_bf),
                          gather(table.pip),
                          task.critical_z,
                          gather(table.frequency),
                          gather(table.i2),
                          gather(table.position)};
  for (int j = 0; j < candidates.size(); ++j) {
    if (!(candidates.n[j] > 2)) candidates.n[j] = HUGE_VAL;
    if (table.in_set[rows[j]] == 1) candidates.members.push_back(j);
    if (table.is_lead[rows[j]] == 1) candidates.lead = j;
    if (table.is_unsigned[rows[j]] == 1) candidates.has_signs = false;
  }
  if (!candidates.has_signs) candidates.sign.assign(rows.size(), kNaN);
  return candidates;
}

// PIP = 1 - prod(1 - alpha). A row in two sets is assigned to the signal in
// which its alpha is larger.
void write_rows(const LdTable& table, const LdTask& task, bool has_effects) {
  const LdResult& result = task.result;
  for (std::size_t j = 0; j < task.rows.size(); ++j) {
    const int row = task.rows[j];
    const double r = result.r_lead[j], z = result.conditional_z[j];
    if (!std::isnan(r)) table.r_lead[row] = r;
    if (!std::isnan(z)) table.conditional_z[row] = z;
    if (has_effects) {
      table.pip[row] = table.missing_value;
      table.in_set[row] = 0;
    }
    if (table.in_set[row] == 1) table.signal[row] = 1;
  }
  for (const int j : result.flipped) table.is_flipped[task.rows[j]] = 1;
  for (std::size_t i = 0; i < result.included_indices.size(); ++i) {
    const int row = task.rows[result.included_indices[i]];
    double pip = 0, max_alpha = 0;
    for (const ReportedEffect& effect : result.effects) {
      const double alpha = effect.alpha[i];
      pip += alpha * (1 - pip);
      if (effect.is_resolved && alpha >= effect.threshold &&
          alpha > max_alpha) {
        max_alpha = alpha;
        table.signal[row] = effect.number;
        table.in_set[row] = 1;
      }
    }
    table.pip[row] = std::min(pip, 1.0);
  }
}

}  // namespace

// Only the calling thread may read files, so loci are processed in batches.
void analyse_loci_with_ld(const LdTable& table, const Loci& loci,
                          const LdSettings& settings,
                          const LdCallbacks& callbacks, const TaskPool& pool) {
  constexpr std::size_t kBatchBytesPerThread = 1 << 26, kBytesPerRow = 256;
  for (int first = 0, end = 0; first < loci.count; first = end) {
    if (first > 0) pool.poll(first);
    std::vector<LdTask> batch;
    std::size_t bytes = 0;
    for (; end < loci.count && bytes / pool.threads < kBatchBytesPerThread;
         ++end) {
      batch.push_back(prepare_task(table, loci.rows(end), callbacks));
      bytes += kBytesPerRow * loci.rows(end).size + batch.back().ld->bytes();
    }
    const TaskPool batch_pool{
        pool.threads, [&](std::uint64_t done) { pool.poll(first + done); }};
    batch_pool.run(batch.size(), [&](std::size_t i, TaskContext& context) {
      LdTask& task = batch[i];
      LdCandidates candidates = gather_candidates(table, task);
      LdSettings locus_settings = settings;
      locus_settings.model.scale = table.scale[first + i];
      task.result = analyse_with_ld(candidates, locus_settings, context);
      task.ld.reset();
      write_rows(table, task, settings.model.max_effects > 1);
      context.advance(1);
    });
    for (const LdTask& task : batch)
      callbacks.store_result(task.result, task.rows);
  }
}

}  // namespace locusbayes
