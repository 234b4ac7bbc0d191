// The fixture that runs one test body on every back end, in both precisions, on dense and on strided tensors.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/backends.h"
#include "tests/support/matrix.h"

namespace lw::test {

struct Setting {
  const Backend* backend;
  DataType type;
  bool strided;
};

void PrintTo(const Setting& setting, std::ostream* out);

struct Shape {
  int64_t rows, cols;
};

// Empty, single, odd, a multiple of every vector, longer than a block, and taller than one.
inline const std::vector<Shape> kShapes = {{0, 5}, {1, 1}, {7, 37}, {5, 64}, {1, 9001}, {3, 1100}, {301, 6}};

class Kernel : public testing::TestWithParam<Setting> {
 public:
  void SetUp() override;
  // Fails if anything was written around a strided tensor.
  void TearDown() override;

  Device& device() const { return *device_; }
  DataType type() const { return GetParam().type; }
  bool isFloat32() const { return type() == DataType::kFloat32; }

  Tensor put(const Matrix& values) { return put(values, type()); }
  Tensor put(const Matrix& values, DataType type);
  Tensor putColumn(const std::vector<int32_t>& values);
  // Filled with NaN, which a kernel must neither read nor leave.
  Tensor output(int64_t rows, int64_t cols) { return put(Matrix(rows, cols, NAN)); }
  Matrix get(const Tensor& tensor) const;

  // Within `slack` times a few roundings of the precision, relative to 1 + |expected|. NaN matches NaN.
  testing::AssertionResult near(double actual, double expected, double slack = 1) const;
  testing::AssertionResult holds(const Tensor& actual, const Matrix& expected, double slack = 1) const;

  // Calls run(out, accumulate) both ways, and checks that it writes or adds `expected`.
  void expectWritesAndAdds(const Matrix& expected, const std::function<void(const Tensor&, bool)>& run,
                           double slack = 1);

  Random random;

 private:
  Device* device_ = nullptr;
  std::vector<Tensor> allocations_;
};

// For cases that take a while: dense tensors only, and not on the slowest back ends.
class LargeKernel : public Kernel {};
class HugeKernel : public Kernel {};

}  // namespace lw::test
