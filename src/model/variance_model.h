// A model of a quantitative trait's residual variance. `squares` are squared
// residuals with a mean near 1, and the first axis of `basis` is constant.
#pragma once

#include "base/basis.h"
#include "base/task_pool.h"

namespace locusbayes {

bool has_unequal_variances(const Basis& basis, Vector squares);

// Each sample's standard deviation, whose log is linear in `basis`. Each log
// variance v adds ridge v^2 / 2 to the deviance.
Vector fit_standard_deviations(const Basis& basis, const Vector& squares,
                               const TaskContext& context, double ridge = 0);

}  // namespace locusbayes
