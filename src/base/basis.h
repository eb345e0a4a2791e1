#pragma once

#include "base/matrix.h"

namespace locusbayes {

// The QR factors of a set of columns that changes one column at a time.
class Basis {
 public:
  std::size_t size() const { return axes_.size(); }
  const Vector& axis(std::size_t j) const { return axes_[j]; }

  // Adds the column, unless it is aliased at the tolerance of glm().
  bool add(Vector column);
  void remove(std::size_t j);

  // Replaces `column` by its residual, and returns its coordinates on the axes.
  Vector project_out(Vector& column) const;

  // The fitted values of `column`.
  Vector project(const Vector& column) const;

  // The weights on the added columns that reach these coordinates.
  Vector column_weights(Vector coordinates) const;

 private:
  std::vector<Vector> axes_;
  std::vector<Vector> coordinates_;  // of each added column: the triangle R
};

}  // namespace locusbayes
