#include "model/nested_models.h"

namespace locusbayes {

NestedModels::NestedModels(const NullModel& null, const TestColumns& columns,
                           const std::vector<NormalPrior>* column_priors,
                           const TaskContext& context)
    : null_(null),
      signed_columns_(null.sample_count(), columns.column_count()) {
  const Vector& signs = null.cohort().signs();
  columns.for_each_row([&](int i, const double* values) {
    for (std::size_t j = 0; j < signed_columns_.columns(); ++j) {
      signed_columns_(i, j) = signs[i] * values[j];
    }
  });
  Design design = (column_priors ? null.cohort().design() : null.design())
                      .exclude_samples(columns.missing());
  const auto append_columns = [&](std::size_t first, std::size_t end) {
    for (std::size_t j = first; j < end; ++j) {
      design.columns.push_back(signed_columns_.column(j));
      design.priors.push_back(column_priors ? (*column_priors)[j]
                                            : NormalPrior{});
    }
  };

  const std::size_t shared_count = columns.shared_count();
  append_columns(0, shared_count);
  if (column_priors || shared_count > 0) {
    baseline_ = fit_model(design, context);
  } else if (!columns.missing().empty()) {
    refit_ = std::make_unique<NullModel>(
        null.refit_without(columns.missing(), context));
  }
  unseparated_ =
      shared_count == 0
          ? baseline().samples.size()
          : std::count_if(design.samples.begin(), design.samples.end(),
                          [&](std::size_t i) { return null.weights()[i] > 0; });

  // The larger model separates every sample that the baseline does. Terms keep
  // those samples, so that df() agrees with anova().
  if (!columns.terms()) design.samples = baseline().samples;
  append_columns(shared_count, columns.column_count());
  larger_ = fit_model(design, context);
  df_ = static_cast<int>(columns.added_count());
  const auto end = larger_.coefficients.end();
  df_ -= static_cast<int>(std::count(end - df_, end, Coefficient::kAliased));
}

bool NestedModels::extends(const NullModel& null,
                           const TestColumns& columns) const {
  const CarrierRows carriers = null.locate_carriers(columns);
  const std::size_t called_count =
      null.model().samples.size() - carriers.missing_rows.size();
  const auto has_shape = [&](const Model& model, std::size_t sample_count,
                             std::size_t added_count) {
    return model.samples.size() == sample_count &&
           model.posterior.dimension() == null.dimension() + added_count;
  };
  return has_shape(baseline(), called_count, 0) &&
         (carriers.is_separable()
              ? has_shape(larger_, called_count - carriers.rows.size(), 0)
              : has_shape(larger_, called_count, 1));
}

}  // namespace locusbayes
