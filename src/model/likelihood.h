// The logistic log-likelihood: the sum over samples of log plogis(row . point).
#pragma once

#include "base/instruction_set.h"
#include "base/tiled_matrix.h"

namespace locusbayes {

// At one point, with samples across the vector lanes.
double log_likelihood(const TiledMatrix& samples, const Vector& point,
                      InstructionSet set = detect_instruction_set());

// At the 32 points of one tile, which share a pass over the samples.
void log_likelihoods(const TiledMatrix& samples, const double* points,
                     double* results,
                     InstructionSet set = detect_instruction_set());

// Adds to `results` the change at those 32 points when each sample's predictor
// increases by its dosage times the point's effect.
void add_effect_changes(const TiledMatrix& samples, const Vector& dosages,
                        const double* points, const double* effects,
                        double* results,
                        InstructionSet set = detect_instruction_set());

}  // namespace locusbayes
