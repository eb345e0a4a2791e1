#include "finemap/single_signal.h"

#include "base/products.h"
#include "finemap/signal_fitter.h"

namespace locusbayes {
namespace {

// Reused across loci, so that a small locus allocates nothing.
struct SingleSignalWorkspace {
  SignalFitter fitter;
  std::vector<int> rows;  // 1-based
  Vector beta, se, log_prior, log_bf, adjusted_log_bf, pip, scratch;
};

// Adjacent rows that are all candidates are fitted in place.
bool is_contiguous(const SingleSignalInput& input, LocusRows rows) {
  if (rows.order != nullptr || input.beta == nullptr) return false;
  for (int row = rows.start; row < rows.start + rows.size; ++row) {
    if (!is_usable(input.beta[row], input.se[row])) return false;
  }
  if (input.is_skipped == nullptr) return true;
  const char* const is_skipped = input.is_skipped + rows.start;
  return std::count(is_skipped, is_skipped + rows.size, 0) == rows.size;
}

// Copies the candidates into `work` and returns their rows. Writes the output
// of the other rows, and clears `is_valid` if one has an invalid estimate.
LocusRows gather_candidates(const SingleSignalInput& input, LocusRows rows,
                            const SingleSignalOutput& output,
                            SingleSignalWorkspace& work, bool& is_valid) {
  const auto gather = [&](const double* column, Vector& buffer) {
    double* const values = ensure_size(buffer, rows.size);
    for (int i = 0; column != nullptr && i < rows.size; ++i) {
      values[i] = column[rows[i]];
    }
    return values;
  };
  double* const beta = gather(input.beta, work.beta);
  double* const se = gather(input.se, work.se);
  double* const log_bf = gather(input.log_bf, work.log_bf);
  int* const kept_rows = ensure_size(work.rows, rows.size);
  const bool has_estimates = input.beta != nullptr;
  int count = 0;
  for (int i = 0; i < rows.size; ++i) {
    const int row = rows[i];
    if ((has_estimates ? is_usable(beta[i], se[i]) : !std::isnan(log_bf[i])) &&
        (input.is_skipped == nullptr || input.is_skipped[row] == 0)) {
      beta[count] = beta[i];
      se[count] = se[i];
      log_bf[count] = log_bf[i];
      kept_rows[count++] = row + 1;
      continue;
    }
    is_valid &= !has_estimates ||
                classify_estimate(beta[i], se[i]) != EstimateStatus::kInvalid;
    output.log_bf[row] = output.pip[row] = output.missing_value;
    output.in_set[row] = 0;
    if (output.adjusted_log_bf != nullptr) {
      output.adjusted_log_bf[row] = output.missing_value;
    }
  }
  return {kept_rows, 0, count};
}

// Returns null if the priors cannot be normalised.
const double* compute_log_priors(const double* prior, LocusRows rows,
                                 Vector& buffer) {
  double* const values = ensure_size(buffer, rows.size);
  double total = 0;
  for (int i = 0; i < rows.size; ++i) {
    values[i] = prior[rows[i]];
    if (!(values[i] >= 0)) return nullptr;
    total += values[i];
  }
  if (total == 0 || std::isinf(total)) return nullptr;
  for (int i = 0; i < rows.size; ++i) values[i] = std::log(values[i] / total);
  return values;
}

// Writes the candidates' adjusted_log_bf. Where their sample sizes differ, also
// replaces `pip` and the locus's Bayes factor.
void adjust_locus(const SingleSignalInput& input, LocusRows rows,
                  const EffectEstimates& estimates, const double* log_bf,
                  double* pip, double* adjusted_column, Vector& adjusted,
                  const TaskContext& context, LocusSummary& summary) {
  adjusted.assign(log_bf, log_bf + rows.size);
  for (int i = 0; i < rows.size; ++i) {
    summary.is_adjusted |= input.meta.sample_fraction[rows[i]] < 1;
  }
  if (summary.is_adjusted) {
    const EffectPrior& prior = input.effect_prior;
    const double variance = short_dot(prior.variance.data(),
                                      prior.weight.data(), prior.weight.size());
    adjust_for_sample_sizes(estimates, rows, input.meta,
                            summary.has_uncertain_sizes,
                            summary.scale * variance, adjusted.data(), context);
    const EffectEstimates priors{nullptr, nullptr, estimates.log_prior,
                                 rows.size};
    summary.log_bf = SignalFitter()
                         .fit_single_effect(priors, {}, summary.scale, {},
                                            adjusted.data(), pip, context)
                         .log_bf;
  }
  for (int i = 0; i < rows.size; ++i) adjusted_column[rows[i]] = adjusted[i];
}

void fit_locus(const SingleSignalInput& input, LocusRows rows,
               const SingleSignalOutput& output, SingleSignalWorkspace& work,
               const TaskContext& context, LocusSummary& summary) {
  const bool is_in_place = is_contiguous(input, rows);
  if (!is_in_place) {
    rows = gather_candidates(input, rows, output, work, summary.is_valid);
  }
  const int count = summary.candidate_count = rows.size;
  if (count == 0) return;
  EffectEstimates estimates{nullptr, nullptr, nullptr, count};
  if (input.beta != nullptr) {
    estimates.beta = is_in_place ? input.beta + rows.start : work.beta.data();
    estimates.se = is_in_place ? input.se + rows.start : work.se.data();
  }
  if (input.prior != nullptr) {
    estimates.log_prior = compute_log_priors(input.prior, rows, work.log_prior);
    summary.is_valid &= estimates.log_prior != nullptr;
  }
  if (!summary.is_valid) return;

  const EffectPrior& prior = input.effect_prior;
  VarianceBounds bounds{0, HUGE_VAL, true};
  if (prior.is_estimated) {
    bounds.lower = choose_min_prior_variance(prior.variance[0], estimates.se,
                                             rows, input.meta.frequency,
                                             input.sample_size, work.scratch);
  }
  double* const log_bf =
      is_in_place ? output.log_bf + rows.start : work.log_bf.data();
  double* const pip =
      is_in_place ? output.pip + rows.start : ensure_size(work.pip, count);
  const SingleEffectFit fit = work.fitter.fit_single_effect(
      estimates, prior, summary.scale, bounds, log_bf, pip, context);
  summary.log_bf = fit.log_bf;
  summary.scale = fit.scale;
  summary.is_valid = std::isfinite(fit.log_bf);
  if (!summary.is_valid) return;
  if (output.adjusted_log_bf != nullptr) {
    adjust_locus(input, rows, estimates, log_bf, pip, output.adjusted_log_bf,
                 work.adjusted_log_bf, context, summary);
  }
  context.check_cancelled();
  summary.set = find_credible_set(pip, count, input.coverage, work.scratch);

  const double threshold = summary.set.threshold;
  if (is_in_place) {
    int* const in_set = output.in_set + rows.start;
    for (int i = 0; i < count; ++i) in_set[i] = pip[i] >= threshold;
    return;
  }
  constexpr int kPrefetchRows = 16;
  for (int i = 0; i < count; ++i) {
    const int next =
        rows[std::min(i, count - 1 - kPrefetchRows) + kPrefetchRows];
    prefetch(output.log_bf + next);
    prefetch(output.pip + next);
    prefetch(output.in_set + next);
    const int row = rows[i];
    output.log_bf[row] = log_bf[i];
    output.pip[row] = pip[i];
    output.in_set[row] = pip[i] >= threshold;
  }
}

}  // namespace

std::vector<LocusSummary> fit_single_signals(const SingleSignalInput& input,
                                             const Loci& loci,
                                             const SingleSignalOutput& output,
                                             const TaskPool& pool) {
  auto summaries = allocate_large_vector<LocusSummary>(loci.count);
  for_each_locus<SingleSignalWorkspace>(
      loci, pool, [&](int locus, auto& work, TaskContext& context) {
        summaries[locus].scale = input.scale[locus];
        summaries[locus].has_uncertain_sizes =
            input.meta.is_uncertain != nullptr &&
            input.meta.is_uncertain[locus] != 0;
        fit_locus(input, loci.rows(locus), output, work, context,
                  summaries[locus]);
      });
  return summaries;
}

}  // namespace locusbayes
