#include "model/model.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/basis.h"
#include "base/products.h"
#include "model/likelihood.h"

namespace locusbayes {

Design Design::exclude_samples(const std::vector<int>& excluded) const {
  Design result{columns, priors, offset, {}};
  const Indices indices(excluded.begin(), excluded.end());
  std::set_difference(samples.begin(), samples.end(), indices.begin(),
                      indices.end(), std::back_inserter(result.samples));
  return result;
}

Cohort::Cohort(const RegressionData& data)
    : signs_(data.outcome),
      values_(signs_.size(), data.priors.size() + 1),
      priors_(data.priors) {
  for (double& sign : signs_) sign = 2 * sign - 1;
  for (std::size_t j = 0; j <= priors_.size(); ++j) {
    const double* column =
        j < priors_.size() ? data.covariates + j * signs_.size() : data.offset;
    std::transform(signs_.begin(), signs_.end(), column, values_.column(j),
                   std::multiplies<>());
  }
}

Design Cohort::design() const {
  Design result{
      {}, priors_, values_.column(priors_.size()), Indices(signs_.size())};
  for (std::size_t j = 0; j < priors_.size(); ++j) {
    result.columns.push_back(values_.column(j));
  }
  std::iota(result.samples.begin(), result.samples.end(), 0);
  return result;
}

double Posterior::compute_prior_z(std::size_t j, const Vector& point) const {
  const double value =
      dot(to_coefficients.column(j), point.data(), point.size());
  return (value - priors[j].mean) / priors[j].sd;
}

double Posterior::log_prior(const Vector& point) const {
  double total = 0;
  for (std::size_t j = 0; j < priors.size(); ++j) {
    if (!priors[j].is_flat())
      total -= std::pow(compute_prior_z(j, point), 2) / 2;
  }
  return total;
}

void Posterior::add_prior(const Vector& point, Derivatives& derivatives) const {
  derivatives.value += log_prior(point);
  for (std::size_t j = 0; j < priors.size(); ++j) {
    if (priors[j].is_flat()) continue;
    const double distance = compute_prior_z(j, point);
    for (std::size_t a = 0; a < dimension(); ++a) {
      const double slope = to_coefficients(a, j) / priors[j].sd;
      derivatives.gradient[a] -= distance * slope;
      for (std::size_t b = 0; b < dimension(); ++b) {
        derivatives.curvature(b, a) +=
            slope * to_coefficients(b, j) / priors[j].sd;
      }
    }
  }
}

Maximum Posterior::find_mode(Vector start, const TaskContext& context) const {
  const auto objective = [&](const Vector& point) {
    Derivatives total = log_likelihood_derivatives(samples, point);
    add_prior(point, total);
    return total;
  };
  return maximise(objective, std::move(start), dimension(), context);
}

double Posterior::compute_laplace_error() const {
  double total = 0;
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    const double miss = compute_miss_probability(samples(i, dimension()));
    total += compute_information(miss) * std::pow(samples.squared_length(i), 2);
  }
  return total;
}

Posterior Posterior::standardised(const Vector& centre,
                                  const Cholesky& precision) const {
  Matrix new_to_old = invert_factor(precision, dimension() + 1);
  std::copy(centre.begin(), centre.end(), new_to_old.column(dimension()));
  return transformed(new_to_old);
}

Posterior Posterior::transformed(const Matrix& new_to_old) const {
  const std::size_t size = dimension() + 1;
  Posterior result{multiply(samples, new_to_old), to_coefficients, priors};
  for (std::size_t j = 0; j < priors.size(); ++j) {
    for (std::size_t a = 0; a < size; ++a) {
      result.to_coefficients(a, j) =
          dot(new_to_old.column(a), to_coefficients.column(j), size);
    }
  }
  return result;
}

namespace {

Vector gather_rows(const double* values, const Indices& rows) {
  Vector gathered(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) gathered[i] = values[rows[i]];
  return gathered;
}

// Only columns with a flat prior can be aliased or can separate.
struct FlatColumns {
  Basis basis;
  Indices kept;
  Indices dropped;
};

FlatColumns find_flat_columns(const Design& design, const Model& model,
                              const TaskContext& context) {
  FlatColumns flat;
  for (std::size_t j = 0; j < design.columns.size(); ++j) {
    context.check_cancelled();
    if (!design.priors[j].is_flat()) continue;
    if (model.coefficients[j] == Coefficient::kAliased) continue;
    const bool is_new =
        flat.basis.add(gather_rows(design.columns[j], model.samples));
    (is_new ? flat.kept : flat.dropped).push_back(j);
  }
  return flat;
}

TiledMatrix build_tiled_rows(const Basis& basis,
                             const std::vector<const double*>& others,
                             const Indices& samples) {
  TiledMatrix rows(samples.size(), basis.size() + others.size());
  for (std::size_t first = 0; first < samples.size(); first += kTileRows) {
    const std::size_t count = std::min(kTileRows, samples.size() - first);
    double* strip = rows.row(first);
    for (std::size_t j = 0; j < basis.size(); ++j, strip += kTileRows) {
      std::copy_n(&basis.axis(j)[first], count, strip);
    }
    for (const double* column : others) {
      for (std::size_t i = 0; i < count; ++i)
        strip[i] = column[samples[first + i]];
      strip += kTileRows;
    }
  }
  return rows;
}

// A column that separation left aliased is unbounded, and so is every column
// in its linear combination.
void mark_unbounded(const Design& design, const FlatColumns& flat,
                    Model& model) {
  for (const std::size_t dropped : flat.dropped) {
    model.coefficients[dropped] = Coefficient::kUnbounded;
    Vector column = gather_rows(design.columns[dropped], model.samples);
    const double length = norm(column);
    const Vector weights =
        flat.basis.column_weights(flat.basis.project_out(column));
    for (std::size_t a = 0; a < weights.size(); ++a) {
      const std::size_t j = flat.kept[a];
      const double contribution =
          std::abs(weights[a]) *
          norm(gather_rows(design.columns[j], model.samples));
      if (contribution > kNegligibleContribution * length) {
        model.coefficients[j] = Coefficient::kUnbounded;
      }
    }
  }
}

// The coordinates are the basis's axes, then the coefficients that have priors.
Posterior assemble_posterior(const Design& design, const FlatColumns& flat,
                             const Indices& samples) {
  const std::size_t axes = flat.basis.size();
  Indices with_prior;
  std::vector<const double*> others;
  for (std::size_t j = 0; j < design.columns.size(); ++j) {
    if (design.priors[j].is_flat()) continue;
    with_prior.push_back(j);
    others.push_back(design.columns[j]);
  }
  others.push_back(design.offset);

  Matrix to_coefficients(axes + others.size(), design.columns.size());
  for (std::size_t a = 0; a < axes; ++a) {
    Vector unit(axes);
    unit[a] = 1;
    const Vector weights = flat.basis.column_weights(std::move(unit));
    for (std::size_t b = 0; b < axes; ++b) {
      to_coefficients(a, flat.kept[b]) = weights[b];
    }
  }
  for (std::size_t a = 0; a < with_prior.size(); ++a) {
    to_coefficients(axes + a, with_prior[a]) = 1;
  }
  return {build_tiled_rows(flat.basis, others, samples),
          std::move(to_coefficients), design.priors};
}

}  // namespace

Model fit_model(const Design& design, const TaskContext& context) {
  Model model{{}, design.samples, {}, 0};
  model.coefficients.assign(design.columns.size(), Coefficient::kEstimated);
  FlatColumns flat = find_flat_columns(design, model, context);
  for (const std::size_t j : flat.dropped) {
    model.coefficients[j] = Coefficient::kAliased;
  }
  flat.dropped.clear();

  while (true) {
    Indices kept = find_unseparated_rows(
        build_tiled_rows(flat.basis, {design.offset}, model.samples), context);
    if (kept.size() == model.samples.size()) break;
    for (std::size_t& row : kept) row = model.samples[row];
    model.samples = std::move(kept);
    flat = find_flat_columns(design, model, context);
  }
  mark_unbounded(design, flat, model);

  const Posterior posterior = assemble_posterior(design, flat, model.samples);
  // Start from the least-squares fit to minus the offset.
  Vector start = make_origin(posterior.dimension());
  Vector offset = gather_rows(design.offset, model.samples);
  const Vector projection = flat.basis.project_out(offset);
  std::transform(projection.begin(), projection.end(), start.begin(),
                 std::negate<>());
  const Maximum mode = posterior.find_mode(std::move(start), context);
  model.log_likelihood_at_mode = log_likelihood(posterior.samples, mode.point);
  model.posterior = posterior.standardised(mode.point, mode.curvature);
  return model;
}

}  // namespace locusbayes
