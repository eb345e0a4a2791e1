// Fits several signals with LD that may be noisy or have flipped alleles.
#pragma once

#include <vector>

#include "finemap/sequential_normal.h"
#include "finemap/signal_fitter.h"

namespace locusbayes {

// Fits `locus`, with every safeguard if its model is robust. Corrects signs and
// sets the noise and the nonlinearity in its studies.
Signals fit_with_safeguards(Locus& locus);

// allele_flips.cpp. Gives unsigned variants the sign that the others predict.
void infer_unknown_signs(SignalFitter& fitter, Locus& locus);

// Reverses at most one z score of a locus with one study, and refits `signals`.
// Returns whether it did.
bool correct_allele_flip(SignalFitter& fitter, Locus& locus, Signals& signals);

// Undoes the corrections that are not decisive at the study's present noise.
// Returns whether there were any.
bool revert_doubtful_flips(Locus& locus);

// fit_evidence.cpp. The log marginal likelihood of `signals`, from the z scores
// of its leads, of those of `alternative` and of `extra_variants`. It can be
// compared only with the value for the two fits exchanged.
double compute_log_evidence(const Locus& locus, const Signals& signals,
                            const Signals& alternative,
                            const std::vector<int>& extra_variants = {});

// refinement.cpp. Each replaces `signals` only by a fit with more evidence. The
// first two return whether they did.
bool add_masked_effect(SignalFitter& fitter, Locus& locus, Signals& signals);
bool simplify_signals(SignalFitter& fitter, Locus& locus, Signals& signals);
void refine_signals(SignalFitter& fitter, Locus& locus, Signals& signals);

// ld_noise.cpp. Estimates the `noise` of one study from its residuals.
class LdNoiseEstimator {
 public:
  LdNoiseEstimator(Locus& locus, std::size_t study_index);  // sets the start

  // Returns whether the noise changed, in which case `signals` needs a refit.
  bool update_noise(const Signals& signals);

 private:
  void select_probes(const Signals& signals);
  double estimate_noise(const Vector& fitted, double explained) const;

  const Locus& locus_;
  std::size_t study_index_;
  Study& study_;
  double min_noise_;
  std::vector<int> probes_;  // weakly correlated variants across the locus
  SequentialNormal normal_;  // with their LD as its covariance
};

}  // namespace locusbayes
