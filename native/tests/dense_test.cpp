// Matrix products, kernels that work on whole rows, and optimisers.
#include "tests/reference/log_space.h"
#include "tests/support/kernel_test.h"

namespace lw::test {
namespace {

Matrix transposed(const Matrix& x) {
  return tabulate(x.cols, x.rows, [&](int64_t row, int64_t col) { return x(col, row); });
}

template <typename Term>
std::vector<double> rowSums(const Shape& shape, const Term& term) {
  std::vector<double> sums(shape.rows);
  for (int64_t row = 0; row < shape.rows; ++row) {
    for (int64_t col = 0; col < shape.cols; ++col) sums[row] += term(row, col);
  }
  return sums;
}

int32_t firstMaximum(const Matrix& x, int64_t row) {
  const auto first = x.values.begin() + row * x.cols;
  return static_cast<int32_t>(std::max_element(first, first + x.cols) - first);
}

void expectProducts(Kernel& test, const Matrix& a, const Matrix& b) {
  const Matrix product = tabulate(a.rows, b.cols, [&](int64_t row, int64_t col) {
    double sum = 0;
    for (int64_t k = 0; k < a.cols; ++k) sum += a(row, k) * b(k, col);
    return sum;
  });
  for (int flips = 0; flips < 4; ++flips) {
    SCOPED_TRACE(testing::Message() << a.rows << " x " << b.cols << " x " << a.cols << ", flips " << flips);
    const Tensor left = test.put(flips & 1 ? transposed(a) : a),
                 right = test.put(flips & 2 ? transposed(b) : b);
    test.expectWritesAndAdds(
        product,
        [&](const Tensor& out, bool adds) {
          test.device().matmul(left, flips & 1, right, flips & 2, out, adds);
        },
        1 + std::sqrt(a.cols));
  }
}

TEST_P(Kernel, MultipliesMatricesInEveryOrientation) {
  const int64_t sizes[][3] = {{0, 3, 2},     {3, 4, 0},    {1, 1, 1},     {5, 7, 3},
                              {1, 70, 33},   {67, 1, 9},   {64, 64, 16},  {131, 197, 21},
                              {9, 35, 1301}, {3, 1601, 5}, {401, 130, 10}};
  for (const auto [rows, cols, depth] : sizes)
    expectProducts(*this, random.matrix(rows, depth), random.matrix(depth, cols));
}

TEST_P(LargeKernel, MultipliesEveryShapeOfTileAndSeveralBlocks) {
  for (int64_t rows = 1; rows <= 17; ++rows) {
    for (const int64_t cols : {4, 8, 13, 16, 24, 31, 32, 41, 48, 49})
      expectProducts(*this, random.matrix(rows, 6), random.matrix(6, cols));
  }
  expectProducts(*this, random.matrix(11, 1000), random.matrix(1000, 430));
}

// The CPU skips rows of zeros. A row whose only value is its last must not pass for one.
TEST_P(Kernel, MultipliesMatricesWithRowsOfZeros) {
  for (const int64_t keptOneIn : {2, 5, 1'000'000}) {
    const auto thinned = [&](int64_t rows, int64_t cols) {
      Matrix x = random.matrix(rows, cols);
      for (int64_t row = 0; row < rows; ++row) {
        if (random.below(keptOneIn) != 0)
          std::fill_n(&x(row, 0), cols - (keptOneIn == 5 && row % 7 == 3), 0.0);
      }
      return x;
    };
    expectProducts(*this, thinned(45, 37), thinned(37, 50));
    expectProducts(*this, thinned(7, 1200), thinned(1200, 19));
  }
}

TEST_P(Kernel, TakesLogSoftmaxAndItsGradient) {
  for (const Shape& shape : kShapes) {
    Matrix x = random.matrix(shape.rows, shape.cols, 8);
    if (shape.rows > 2) x(2, 1) = -INFINITY;
    for (int64_t col = 0; col < x.cols && x.rows > 1; ++col) x(1, col) = static_cast<float>(x(1, col) + 1e4);
    const Tensor out = output(x.rows, x.cols);
    device().logSoftmax(put(x), out);
    // A float32 sum drifts with its length. In float64 the large row's normaliser is itself rounded, near
    // 1e4.
    EXPECT_TRUE(holds(out, logSoftmaxOf(x), isFloat32() ? 1 + std::sqrt(x.cols) / 30 : 100));

    const Matrix y = get(out), gradient = random.matrix(x.rows, x.cols);
    const std::vector<double> sums = rowSums(shape, gradient);
    const Tensor gradientTensor = put(gradient);
    expectWritesAndAdds(
        tabulate(x.rows, x.cols,
                 [&](int64_t r, int64_t c) { return gradient(r, c) - std::exp(y(r, c)) * sums[r]; }),
        [&](const Tensor& to, bool adds) { device().logSoftmaxBackward(out, gradientTensor, to, adds); });
  }
}

TEST_P(Kernel, FindsTheFirstMaximum) {
  for (const auto [rows, cols] : kShapes) {
    Matrix x = tabulate(rows, cols, [&](int64_t, int64_t) { return random.below(40) - 50; });
    for (int64_t col = 0; col < cols && rows > 2; ++col) {
      x(1, col) = -INFINITY;
      x(2, col) = NAN;
    }
    std::vector<int32_t> found(rows, -1), expected;
    for (int64_t row = 0; row < rows; ++row) expected.push_back(firstMaximum(x, row));
    device().argmax(put(x), spanOf(found));
    EXPECT_EQ(found, expected);
  }
}

TEST_P(Kernel, TakesCrossEntropyAroundGaps) {
  for (const auto [rows, cols] : kShapes) {
    Matrix x = random.matrix(rows, cols, 6);
    const Matrix y = logSoftmaxOf(x);
    std::vector<int32_t> labels(rows), best(rows);
    std::vector<double> logProbs(rows);
    for (int64_t row = 0; row < rows; ++row) {
      labels[row] = row % 3 == 2 ? -1 : random.below(cols);
      if (labels[row] < 0) x(row, 0) = NAN;
    }
    const Tensor gradient = output(rows, cols);
    for (const Tensor& wanted : {Tensor{}, gradient}) {
      device().crossEntropy(put(x), viewOf(labels), wanted, spanOf(logProbs), spanOf(best));
      for (int64_t row = 0; row < rows; ++row) {
        ASSERT_TRUE(near(logProbs[row], labels[row] < 0 ? 0 : y(row, labels[row])));
        ASSERT_EQ(best[row], labels[row] < 0 ? -1 : firstMaximum(x, row));
      }
    }
    EXPECT_TRUE(holds(gradient, tabulate(rows, cols, [&](int64_t row, int64_t col) {
                        return labels[row] < 0 ? 0 : std::exp(y(row, col)) - (col == labels[row]);
                      })));
  }
}

TEST_P(Kernel, CrossEntropyShowsUnusableLogits) {
  Matrix x = random.matrix(2, 40);
  x(0, 39) = NAN;
  x(1, 3) = INFINITY;
  std::vector<int32_t> labels{0, 0}, best(2);
  std::vector<double> logProbs(2);
  device().crossEntropy(put(x), viewOf(labels), {}, spanOf(logProbs), spanOf(best));
  EXPECT_TRUE(std::isnan(logProbs[0]) && std::isnan(logProbs[1]));
}

TEST_P(Kernel, NormalisesLayers) {
  for (const Shape& shape : kShapes) {
    const auto [rows, cols] = shape;
    const double count = cols;
    const Matrix x =
        tabulate(rows, cols, [&](int64_t, int64_t) { return static_cast<float>(random.within(2) + 3); });
    const std::vector<double> sums = rowSums(shape, x);
    const Matrix centred =
        tabulate(rows, cols, [&](int64_t r, int64_t c) { return x(r, c) - sums[r] / count; });
    const std::vector<double> squares =
        rowSums(shape, [&](int64_t r, int64_t c) { return std::pow(centred(r, c), 2); });
    const Matrix scale =
        tabulate(rows, 1, [&](int64_t r, int64_t) { return 1 / std::sqrt(squares[r] / count + 0.01); });
    const Matrix y = tabulate(rows, cols, [&](int64_t r, int64_t c) { return centred(r, c) * scale(r, 0); });
    const Tensor out = output(rows, cols), scaleTensor = output(rows, 1);
    device().layerNorm(put(x), 0.01, out, scaleTensor);
    EXPECT_TRUE(holds(out, y, 3));
    EXPECT_TRUE(holds(scaleTensor, scale, 3));

    const Matrix g = random.matrix(rows, cols);
    const std::vector<double> total = rowSums(shape, g);
    const std::vector<double> along = rowSums(shape, [&](int64_t r, int64_t c) { return g(r, c) * y(r, c); });
    const Tensor gradient = put(g);
    expectWritesAndAdds(
        tabulate(rows, cols,
                 [&](int64_t r, int64_t c) {
                   return scale(r, 0) * (g(r, c) - (total[r] + y(r, c) * along[r]) / count);
                 }),
        [&](const Tensor& to, bool adds) {
          device().layerNormBackward(out, scaleTensor, gradient, to, adds);
        },
        3);
  }
}

TEST_P(Kernel, SumsSquares) {
  for (const auto [rows, cols] : kShapes) {
    Matrix x = random.matrix(rows, cols);
    double sum = 0;
    for (const double value : x.values) sum += value * value;
    EXPECT_TRUE(near(device().sumOfSquares(put(x)), sum, 3));
    if (rows == 0) continue;
    for (const double unusable : {NAN, -INFINITY}) {
      x.values.back() = unusable;
      EXPECT_FALSE(std::isfinite(device().sumOfSquares(put(x))));
    }
  }
}

TEST_P(Kernel, StepsBySgd) {
  for (const SgdStep& step : {SgdStep{0.5, 0.1, 0.9, false, 0, 0}, SgdStep{2, 0.05, 0.8, true, 0.2, 0.01}}) {
    for (const auto [rows, cols] : kShapes) {
      Matrix w = random.matrix(rows, cols), v = random.matrix(rows, cols);
      const Matrix gradient = random.matrix(rows, cols);
      const Tensor weights = put(w), velocity = put(v);
      device().sgdStep(weights, put(gradient), velocity, step);
      for (size_t i = 0; i < w.values.size(); ++i) {
        const double g = step.gradientScale * gradient.values[i] + step.l2 * w.values[i];
        v.values[i] = step.momentum * v.values[i] + step.rate * g;
        w.values[i] -= step.nesterov ? step.momentum * v.values[i] + step.rate * g : v.values[i];
        w.values[i] -= std::clamp(w.values[i], -step.l1, step.l1);
      }
      EXPECT_TRUE(holds(weights, w));
      EXPECT_TRUE(holds(velocity, v));
    }
  }
}

TEST_P(Kernel, StepsByAdam) {
  for (const auto [rows, cols] : kShapes) {
    Matrix w = random.matrix(rows, cols), m(rows, cols), s(rows, cols);
    const Tensor weights = put(w), mean = put(m), square = put(s);
    for (const double count : {1, 2, 3}) {
      const Matrix gradient = random.matrix(rows, cols);
      device().adamStep(weights, put(gradient), mean, square, {0.5, 0.1, 0.9, 0.99, 1e-3, 0.2, count});
      for (size_t i = 0; i < w.values.size(); ++i) {
        const double g = 0.5 * gradient.values[i];
        m.values[i] = 0.9 * m.values[i] + 0.1 * g;
        s.values[i] = 0.99 * s.values[i] + 0.01 * g * g;
        w.values[i] -=
            0.1 * 0.2 * w.values[i] + 0.1 * m.values[i] / (1 - std::pow(0.9, count)) /
                                          (std::sqrt(s.values[i] / (1 - std::pow(0.99, count))) + 1e-3);
      }
    }
    EXPECT_TRUE(holds(weights, w));
    EXPECT_TRUE(holds(mean, m));
    EXPECT_TRUE(holds(square, s));
  }
}

}  // namespace
}  // namespace lw::test
