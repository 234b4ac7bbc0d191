// Plain float64 matrices on the host, and seeded random values for them.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "common/tensor.h"

namespace lw::test {

struct Matrix {
  int64_t rows = 0, cols = 0;
  std::vector<double> values;

  Matrix() = default;
  Matrix(int64_t rows, int64_t cols, double value = 0) : rows(rows), cols(cols), values(rows * cols, value) {}

  double& operator()(int64_t row, int64_t col) { return values[row * cols + col]; }
  double operator()(int64_t row, int64_t col) const { return values[row * cols + col]; }
  // The matrix as an operand that repeats.
  double tiled(int64_t row, int64_t col) const { return (*this)(row % rows, col % cols); }
};

template <typename Element>
Matrix tabulate(int64_t rows, int64_t cols, const Element& element) {
  Matrix out(rows, cols);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t col = 0; col < cols; ++col) out(row, col) = element(row, col);
  }
  return out;
}

// Present even when the vector is empty.
template <typename T>
Span<T> spanOf(std::vector<T>& values) {
  static T nothing;
  return {values.empty() ? &nothing : values.data(), static_cast<int64_t>(values.size())};
}

template <typename T>
Span<const T> viewOf(const std::vector<T>& values) {
  static const T nothing{};
  return {values.empty() ? &nothing : values.data(), static_cast<int64_t>(values.size())};
}

// Absent when the vector is empty.
template <typename T>
Span<const T> optionalViewOf(const std::vector<T>& values) {
  return values.empty() ? Span<const T>{} : viewOf(values);
}

class Random {
 public:
  explicit Random(uint32_t seed = 1) : bits_(seed) {}

  int32_t below(int64_t end) { return static_cast<int32_t>(bits_() % end); }
  // In [-spread, spread], and exact in float32, so that one reference serves both precisions.
  double within(double spread) { return static_cast<float>((bits_() / 2147483648.0 - 1) * spread); }
  Matrix matrix(int64_t rows, int64_t cols, double spread = 1) {
    return tabulate(rows, cols, [&](int64_t, int64_t) { return within(spread); });
  }

 private:
  std::mt19937 bits_;
};

}  // namespace lw::test
