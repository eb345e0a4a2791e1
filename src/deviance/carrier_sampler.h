// Metropolis-Hastings for a model that differs from the baseline in a few
// samples. It reuses the baseline's proposals, whose likelihoods are known, and
// corrects each by those samples' terms, so the posterior is exact.
#pragma once

#include "deviance/sampler.h"
#include "model/null_model.h"

namespace locusbayes {

struct CarrierDraws {
  Vector deviances;
  double efficiency;  // of the weights, relative to the baseline's own
};

// Both need the unchanged samples to be unseparated and of full rank.
CarrierDraws draw_without_rows(const Sampler& baseline, const Indices& rows,
                               const TaskContext& context);
CarrierDraws draw_with_carriers(const Sampler& baseline,
                                const CarrierRows& carriers,
                                const TaskContext& context);

}  // namespace locusbayes
