#include "base/basis.h"

#include <cmath>

#include "base/products.h"

namespace locusbayes {
namespace {

void rotate(double& first, double& second, double cosine, double sine) {
  const double rotated = cosine * first + sine * second;
  second = cosine * second - sine * first;
  first = rotated;
}

}  // namespace

bool Basis::add(Vector column) {
  constexpr double kAliasTolerance = 1e-11;
  const double length = norm(column);
  Vector coordinates = project_out(column);
  const double residual = norm(column);
  if (!(residual > kAliasTolerance * length)) return false;
  for (double& value : column) value /= residual;
  coordinates.push_back(residual);
  axes_.push_back(std::move(column));
  coordinates_.push_back(std::move(coordinates));
  return true;
}

void Basis::remove(std::size_t j) {
  coordinates_.erase(coordinates_.begin() + j);
  // R is now upper Hessenberg; Givens rotations make it triangular again.
  for (; j < coordinates_.size(); ++j) {
    const double length =
        std::hypot(coordinates_[j][j], coordinates_[j][j + 1]);
    const double cosine = coordinates_[j][j] / length;
    const double sine = coordinates_[j][j + 1] / length;
    for (std::size_t later = j; later < coordinates_.size(); ++later) {
      rotate(coordinates_[later][j], coordinates_[later][j + 1], cosine, sine);
    }
    for (std::size_t i = 0; i < axes_[j].size(); ++i) {
      rotate(axes_[j][i], axes_[j + 1][i], cosine, sine);
    }
    coordinates_[j].pop_back();
  }
  axes_.pop_back();
}

Vector Basis::project(const Vector& column) const {
  Vector fitted(column.size());
  for (const Vector& axis : axes_) {
    add_multiple(fitted.data(), dot(axis.data(), column.data(), axis.size()),
                 axis.data(), axis.size());
  }
  return fitted;
}

Vector Basis::project_out(Vector& column) const {
  Vector coordinates(size());
  // The second sweep removes what rounding left from the first.
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (std::size_t j = 0; j < size(); ++j) {
      const double coordinate =
          dot(axes_[j].data(), column.data(), column.size());
      coordinates[j] += coordinate;
      add_multiple(column.data(), -coordinate, axes_[j].data(), column.size());
    }
  }
  return coordinates;
}

Vector Basis::column_weights(Vector coordinates) const {
  for (std::size_t j = size(); j-- > 0;) {
    coordinates[j] /= coordinates_[j][j];
    for (std::size_t i = 0; i < j; ++i) {
      coordinates[i] -= coordinates_[j][i] * coordinates[j];
    }
  }
  return coordinates;
}

}  // namespace locusbayes
