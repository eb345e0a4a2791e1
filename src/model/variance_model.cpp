#include "model/variance_model.h"

#include "base/products.h"
#include "model/constants.h"

namespace locusbayes {

// Breusch and Pagan's (1979) test, with the variance that normal residuals
// have. Heavy tails therefore reject it too, as intended: what matters for one
// trait is whether its squared residuals do differ. The first axis is constant.
bool has_unequal_variances(const Basis& basis, Vector squares) {
  const auto df = static_cast<double>(basis.size() - 1);
  if (df == 0) return false;
  const Vector scores = basis.project_out(squares);
  const double statistic =
      short_dot(scores.data() + 1, scores.data() + 1, scores.size() - 1) / 2;
  // Wilson and Hilferty's normal approximation of chi-squared.
  const double variance = 2 / (9 * df);
  return std::cbrt(statistic / df) - 1 + variance >
         kMaxEqualVarianceZ * std::sqrt(variance);
}

// A gamma regression of the squared residuals, with a log link. Its Fisher
// information is constant, so each step is one projection.
Vector fit_standard_deviations(const Basis& basis, const Vector& squares,
                               const TaskContext& context, double ridge) {
  const std::size_t size = squares.size();
  Vector log_variances(size);
  // Writes the gradient, and returns minus twice the normal log-likelihood.
  const auto evaluate = [&](const Vector& point, Vector& gradient) {
    double deviance = 0;
    for (std::size_t i = 0; i < size; ++i) {
      gradient[i] = (squares[i] + kMinVariance) * std::exp(-point[i]) - 1;
      deviance += point[i] * (1 + ridge * point[i] / 2) + gradient[i];
      gradient[i] = (gradient[i] - ridge * point[i]) / (1 + ridge);
    }
    return deviance;
  };
  Vector gradient(size);
  Vector trial_gradient(size);
  double deviance = evaluate(log_variances, gradient);
  double length = 1;
  for (int iteration = 0; iteration < 200; ++iteration) {
    context.check_cancelled();
    Vector residual = gradient;
    if (norm(basis.project_out(residual)) < 1e-4) break;
    Vector trial = log_variances;
    add_multiple(trial.data(), length, gradient.data(), size);
    add_multiple(trial.data(), -length, residual.data(), size);
    const double trial_deviance = evaluate(trial, trial_gradient);
    if (trial_deviance < deviance) {
      deviance = trial_deviance;
      log_variances = std::move(trial);
      std::swap(gradient, trial_gradient);
      length = std::min(1.0, 1.5 * length);
    } else {
      length /= 3;
    }
  }
  for (double& value : log_variances) value = std::exp(value / 2);
  return log_variances;
}

}  // namespace locusbayes
