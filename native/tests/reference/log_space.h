#pragma once

#include <algorithm>
#include <cmath>

#include "tests/support/matrix.h"

namespace lw::test {

inline double logAdd(double a, double b) {
  const double larger = std::max(a, b);
  return larger == -INFINITY ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

// A row with NaN or +infinity in it, or with nothing but -infinity, gives NaN.
inline Matrix logSoftmaxOf(const Matrix& x) {
  Matrix out(x.rows, x.cols);
  for (int64_t row = 0; row < x.rows; ++row) {
    double largest = -INFINITY, sum = 0;
    for (int64_t col = 0; col < x.cols; ++col) largest = std::max(largest, x(row, col));
    for (int64_t col = 0; col < x.cols; ++col) sum += std::exp(x(row, col) - largest);
    for (int64_t col = 0; col < x.cols; ++col) out(row, col) = x(row, col) - largest - std::log(sum);
  }
  return out;
}

inline bool hasNaN(const Matrix& x) {
  return std::any_of(x.values.begin(), x.values.end(), [](double value) { return std::isnan(value); });
}

}  // namespace lw::test
