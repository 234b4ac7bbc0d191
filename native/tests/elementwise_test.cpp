#include "common/dropout_mask.h"
#include "tests/support/kernel_test.h"

namespace lw::test {
namespace {

// Every way in which an operand can repeat over a shape.
std::vector<Shape> repeatsOf(const Shape& shape) {
  std::vector<Shape> all = {shape, {1, shape.cols}, {shape.rows, 1}, {1, 1}};
  if (shape.cols % 2 == 0) all.insert(all.end(), {{shape.rows, shape.cols / 2}, {1, shape.cols / 2}});
  return all;
}

struct Function {
  Activation name;
  double (*value)(double x);
  double (*slopeAtOutput)(double y);
};

const Function kFunctions[] = {
    {Activation::kIdentity, [](double x) { return x; }, [](double) { return 1.0; }},
    {Activation::kSigmoid, [](double x) { return 1 / (1 + std::exp(-x)); },
     [](double y) { return y * (1 - y); }},
    {Activation::kTanh, [](double x) { return std::tanh(x); }, [](double y) { return 1 - y * y; }},
    {Activation::kRelu, [](double x) { return x < 0 ? 0 : x; }, [](double y) { return y > 0 ? 1.0 : 0.0; }},
    {Activation::kExp, [](double x) { return std::exp(x); }, [](double y) { return y; }}};

TEST_P(Kernel, FillsFloatsAndIntegers) {
  for (const auto [rows, cols] : kShapes) {
    const Tensor floats = output(rows, cols), integers = put(Matrix(rows, cols), DataType::kInt32);
    device().fill(floats, -2.5);
    device().fill(integers, -2000000001);
    EXPECT_TRUE(holds(floats, Matrix(rows, cols, -2.5), 0));
    EXPECT_TRUE(holds(integers, Matrix(rows, cols, -2000000001), 0));
  }
}

TEST_P(Kernel, ScalesAddsAndMultipliesOperandsThatRepeat) {
  for (const Shape& shape : kShapes) {
    for (const Shape& part : repeatsOf(shape)) {
      const Matrix a = random.matrix(part.rows, part.cols), b = random.matrix(shape.rows, shape.cols);
      const Tensor left = put(a), right = put(b);
      const auto expected = [&](double (*f)(double, double)) {
        return tabulate(b.rows, b.cols,
                        [&](int64_t row, int64_t col) { return f(a.tiled(row, col), b(row, col)); });
      };
      expectWritesAndAdds(expected([](double x, double) { return -1.5 * x; }),
                          [&](const Tensor& out, bool adds) { device().scale(left, -1.5, out, adds); });
      expectWritesAndAdds(expected([](double x, double y) { return x + y; }),
                          [&](const Tensor& out, bool adds) { device().add(left, right, out, adds); });
      expectWritesAndAdds(expected([](double x, double y) { return x * y; }),
                          [&](const Tensor& out, bool adds) { device().multiply(right, left, out, adds); });
    }
  }
}

TEST_P(Kernel, ElementwiseOutputMayBeAnInput) {
  const Matrix x = random.matrix(9, 68);
  const Tensor tensor = put(x);
  device().multiply(tensor, tensor, tensor, true);
  device().scale(tensor, 2, tensor, false);
  device().activate(Activation::kTanh, tensor, {}, tensor);
  const auto expected = [&](int64_t row, int64_t col) {
    return std::tanh(2 * x(row, col) * (1 + x(row, col)));
  };
  EXPECT_TRUE(holds(tensor, tabulate(9, 68, expected)));
}

TEST_P(Kernel, SumsIntoWhatRepeats) {
  std::vector<Shape> shapes = kShapes;
  shapes.push_back({1500, 34});
  for (const Shape& shape : shapes) {
    const Matrix x = random.matrix(shape.rows, shape.cols);
    const Tensor tensor = put(x);
    for (const Shape& part : repeatsOf(shape)) {
      Matrix sums(part.rows, part.cols);
      for (int64_t row = 0; row < x.rows; ++row) {
        for (int64_t col = 0; col < x.cols; ++col) sums(row % part.rows, col % part.cols) += x(row, col);
      }
      const double terms = 1 + x.values.size() / (1.0 + sums.values.size());
      expectWritesAndAdds(
          sums, [&](const Tensor& out, bool adds) { device().sumInto(tensor, out, adds); }, std::sqrt(terms));
    }
  }
}

TEST_P(Kernel, TakesExponentialsOverTheWholeRangeOfFloats) {
  const Matrix x = tabulate(1, 17'500, [](int64_t, int64_t col) { return 88.72f - 0.01f * col; });
  const Tensor out = output(1, x.cols);
  device().activate(Activation::kExp, put(x), {}, out);
  const Matrix y = get(out);
  for (int64_t col = 0; col < x.cols; ++col)
    ASSERT_TRUE(near(y(0, col) / std::exp(x(0, col)), 1)) << x(0, col);
}

TEST_P(Kernel, Activates) {
  for (const Function& f : kFunctions) {
    for (const auto [rows, cols] : kShapes) {
      const Matrix x = random.matrix(rows, cols, 4), bias = random.matrix(1, cols),
                   gradient = random.matrix(rows, cols);
      const Tensor out = output(rows, cols), gradientTensor = put(gradient);
      device().activate(f.name, put(x), put(bias), out);
      EXPECT_TRUE(holds(
          out, tabulate(rows, cols, [&](int64_t r, int64_t c) { return f.value(x(r, c) + bias(0, c)); })));
      const Matrix y = get(out);
      expectWritesAndAdds(
          tabulate(rows, cols,
                   [&](int64_t r, int64_t c) { return gradient(r, c) * f.slopeAtOutput(y(r, c)); }),
          [&](const Tensor& to, bool adds) {
            device().activateBackward(f.name, out, gradientTensor, to, adds);
          });
    }
  }
}

TEST_P(Kernel, ActivationsSaturateAndKeepNaN) {
  Matrix x(1, 8);
  x.values = {-INFINITY, -1e30f, -1000, 0, 1000, 1e30f, INFINITY, NAN};
  for (const Function& f : kFunctions) {
    const Tensor out = output(1, 8);
    device().activate(f.name, put(x), {}, out);
    EXPECT_TRUE(holds(out, tabulate(1, 8, [&](int64_t, int64_t col) { return f.value(x(0, col)); })))
        << "activation " << static_cast<int>(f.name);
  }
}

TEST_P(Kernel, DropsOutByTheSharedMask) {
  for (const auto [rows, cols] : kShapes) {
    const Matrix x = random.matrix(rows, cols);
    const Tensor tensor = put(x);
    const Matrix expected = tabulate(rows, cols, [&](int64_t row, int64_t col) {
      return isKept(dropoutRowKey(4000000000U, {}, row), col, dropoutThreshold(0.25)) ? x(row, col) / 0.75
                                                                                      : 0;
    });
    expectWritesAndAdds(expected, [&](const Tensor& out, bool adds) {
      device().dropout(tensor, {}, 0.25, 4000000000U, out, adds);
    });
    std::vector<int32_t> ids(rows);
    for (int64_t row = 0; row < rows; ++row) ids[row] = static_cast<int32_t>(7 - 3 * row);
    const Tensor idTensor = putColumn(ids);
    const Matrix byIds = tabulate(rows, cols, [&](int64_t row, int64_t col) {
      return isKept(dropoutRowKey(5, {}, ids[row]), col, dropoutThreshold(0.25)) ? x(row, col) / 0.75 : 0;
    });
    expectWritesAndAdds(
        byIds, [&](const Tensor& out, bool adds) { device().dropout(tensor, idTensor, 0.25, 5, out, adds); });
    if (cols > 9000) {
      EXPECT_NEAR(std::count(expected.values.begin(), expected.values.end(), 0.0), cols / 4, 150);
    }
  }
}

TEST_P(Kernel, ClampsAndKeepsNaN) {
  Matrix x = random.matrix(5, 36, 2);
  x(1, 1) = NAN;
  x(4, 35) = -INFINITY;
  const Tensor tensor = put(x);
  device().clamp(tensor, 0.75);
  for (double& value : x.values) value = std::isnan(value) ? value : std::clamp(value, -0.75, 0.75);
  EXPECT_TRUE(holds(tensor, x, 0));
}

TEST_P(Kernel, GathersAndScattersRows) {
  for (const auto [rows, cols] : kShapes) {
    const int64_t tableRows = 1 + rows / 3;
    const Matrix table = random.matrix(tableRows, cols), x = random.matrix(rows, cols);
    std::vector<int32_t> index(rows);
    for (int32_t& entry : index) entry = random.below(tableRows + 2) - 1;
    Matrix gathered(rows, cols, -7), scattered = table;
    for (int64_t row = 0; row < rows; ++row) {
      if (index[row] < 0 || index[row] >= tableRows) continue;
      for (int64_t col = 0; col < cols; ++col) {
        gathered(row, col) = table(index[row], col);
        scattered(index[row], col) += x(row, col);
      }
    }
    const Tensor tableTensor = put(table), indexTensor = putColumn(index), out = output(rows, cols);
    device().gatherRows(tableTensor, indexTensor, -7, out);
    device().scatterAddRows(put(x), indexTensor, tableTensor);
    EXPECT_TRUE(holds(out, gathered, 0));
    EXPECT_TRUE(holds(tableTensor, scattered));
  }
}

TEST_P(Kernel, ScattersManyRowsIntoOneInOrder) {
  const Matrix x = random.matrix(700, 35);
  std::vector<int32_t> index(x.rows);
  Matrix expected(3, 35);
  for (int64_t row = 0; row < x.rows; ++row) {
    index[row] = row % 50 == 0 ? 2 : 0;
    for (int64_t col = 0; col < x.cols; ++col) {
      double& sum = expected(index[row], col);
      sum = isFloat32() ? static_cast<float>(sum + x(row, col)) : sum + x(row, col);
    }
  }
  const Tensor out = put(Matrix(3, 35));
  device().scatterAddRows(put(x), putColumn(index), out);
  EXPECT_TRUE(holds(out, expected, 0));
}

TEST_P(Kernel, UploadsFromPinnedMemoryInOrderWithOtherWork) {
  constexpr int64_t kRows = 150, kCols = 130, kUploads = 7;
  const size_t bytes = kRows * kCols * bytesPerElement(type());
  std::vector<char> host(kUploads * bytes);
  withFloatType(type(), [&](auto zero) {
    auto* const values = reinterpret_cast<decltype(zero)*>(host.data());
    for (int64_t upload = 0; upload < kUploads; ++upload)
      std::fill_n(values + upload * kRows * kCols, kRows * kCols, 1 << upload);
  });
  device().pin(host.data(), host.size());
  const Tensor landing = output(kRows, kCols), sum = put(Matrix(kRows, kCols));
  for (int64_t upload = 0; upload < kUploads; ++upload) {
    device().upload(host.data() + upload * bytes, landing);
    device().scale(landing, 1, sum, true);
  }
  device().unpin(host.data());
  std::fill(host.begin(), host.end(), 0);
  EXPECT_TRUE(holds(sum, Matrix(kRows, kCols, (1 << kUploads) - 1), 0));
}

// More than the CUDA back end stages at once, and more blocks than it sums squares with.
TEST_P(LargeKernel, CopiesAndSumsMillionsOfElements) {
  const Matrix x = tabulate(4301, 1000, [](int64_t row, int64_t col) { return (row + col * col) % 7 - 3; });
  Matrix sums(1, x.cols);
  double squares = 0;
  for (size_t index = 0; index < x.values.size(); ++index) {
    sums.values[index % x.cols] += x.values[index];
    squares += x.values[index] * x.values[index];
  }
  const Tensor tensor = put(x), out = output(1, x.cols);
  device().sumInto(tensor, out, false);
  EXPECT_EQ(get(tensor).values, x.values);
  EXPECT_EQ(get(out).values, sums.values);
  EXPECT_EQ(device().sumOfSquares(tensor), squares);
}

}  // namespace
}  // namespace lw::test
