// Batch normalisation, depthwise convolution, attention, and products in bfloat16.
#include "common/checks.h"
#include "tests/support/kernel_test.h"
#include "tests/support/layout.h"

namespace lw::test {
namespace {

constexpr double kEpsilon = 1e-3;

double dot(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (size_t index = 0; index < a.values.size(); ++index) sum += a.values[index] * b.values[index];
  return sum;
}

// The slope of dot(f(x), yGradient) along `direction`, by central differences.
template <typename Function>
double slopeOf(const Function& f, const Matrix& x, const Matrix& direction, const Matrix& yGradient) {
  const auto at = [&](double step) {
    const auto moved = [&](int64_t row, int64_t col) { return x(row, col) + step * direction(row, col); };
    return dot(f(tabulate(x.rows, x.cols, moved)), yGradient);
  };
  return (at(1e-5) - at(-1e-5)) / 2e-5;
}

// Means, then variances.
Matrix momentsOf(const Matrix& x) {
  Matrix moments(2, x.cols);
  for (int64_t col = 0; col < x.cols; ++col) {
    for (int64_t row = 0; row < x.rows; ++row) moments(0, col) += x(row, col) / x.rows;
    for (int64_t row = 0; row < x.rows; ++row)
      moments(1, col) += std::pow(x(row, col) - moments(0, col), 2) / x.rows;
  }
  return moments;
}

Matrix normalised(const Matrix& x, const Matrix& moments) {
  return tabulate(x.rows, x.cols, [&](int64_t row, int64_t col) {
    return (x(row, col) - moments(0, col)) / std::sqrt(moments(1, col) + kEpsilon);
  });
}

TEST_P(Kernel, BatchNormTrainsOnItsRowsAndOtherwiseUsesTheRunningMoments) {
  for (const auto& [rows, cols] : {Shape{1, 3}, Shape{7, 37}, Shape{301, 6}, Shape{70, 130}}) {
    const Matrix x = random.matrix(rows, cols, 2), before(2, cols, 0.5), moments = momentsOf(x);
    BatchNormPass pass{put(x), true, 0.25, kEpsilon, put(before), output(rows, cols), output(1, cols)};
    check::batchNorm(pass);
    device().batchNorm(pass);
    EXPECT_TRUE(holds(pass.out, normalised(x, moments), 100));
    const Matrix after =
        tabulate(2, cols, [&](int64_t row, int64_t col) { return 0.375 + 0.25 * moments(row, col); });
    EXPECT_TRUE(holds(pass.running, after, 100));

    const Matrix yGradient = random.matrix(rows, cols), direction = random.matrix(rows, cols);
    const Tensor xGradient = output(rows, cols);
    device().batchNormBackward(pass.out, pass.inverseDeviation, put(yGradient), xGradient, false);
    const auto f = [](const Matrix& moved) { return normalised(moved, momentsOf(moved)); };
    EXPECT_NEAR(dot(get(xGradient), direction), slopeOf(f, x, direction, yGradient),
                isFloat32() ? 1e-3 : 1e-6);
    expectWritesAndAdds(get(xGradient), [&](const Tensor& out, bool accumulate) {
      device().batchNormBackward(pass.out, pass.inverseDeviation, put(yGradient), out, accumulate);
    });

    pass.training = false;
    device().batchNorm(pass);
    EXPECT_TRUE(holds(pass.out, normalised(x, after), 100));
    EXPECT_TRUE(holds(pass.running, after, 100));
  }
}

TEST_P(Kernel, BatchNormKeepsItsRunningMomentsFinite) {
  Matrix x(3, 2, 4);
  x(1, 0) = INFINITY;
  const BatchNormPass pass{put(x), true, 1, kEpsilon, put(Matrix(2, 2, 1)), output(3, 2), output(1, 2)};
  device().batchNorm(pass);
  EXPECT_EQ(get(pass.running).values, (std::vector<double>{1, 4, 1, 0}));
}

TEST_P(Kernel, MixRowsAndItsWeightGradient) {
  for (const auto& [rows, cols] : {Shape{0, 3}, Shape{7, 37}, Shape{301, 6}, Shape{40, 130}}) {
    const Matrix x = random.matrix(9, cols), weights = random.matrix(3, cols),
                 gradient = random.matrix(rows, cols);
    const Matrix index = tabulate(rows, 3, [&](int64_t, int64_t) { return random.below(11) - 1; });
    Matrix plain(rows, cols), weighted(rows, cols), toWeights(3, cols);
    for (int64_t entry = 0; entry < rows * 3; ++entry) {
      const auto row = entry / 3, tap = entry % 3, source = static_cast<int64_t>(index(row, tap));
      for (int64_t col = 0; col < cols && source >= 0 && source < 9; ++col) {
        plain(row, col) += x(source, col);
        weighted(row, col) += x(source, col) * weights(tap, col);
        toWeights(tap, col) += x(source, col) * gradient(row, col);
      }
    }
    const Tensor in = put(x), sources = put(index, DataType::kInt32);
    expectWritesAndAdds(plain,
                        [&](const Tensor& out, bool add) { device().mixRows(in, sources, {}, out, add); });
    expectWritesAndAdds(weighted, [&](const Tensor& out, bool add) {
      device().mixRows(in, sources, put(weights), out, add);
    });
    expectWritesAndAdds(
        toWeights,
        [&](const Tensor& out, bool add) {
          device().mixRowsWeightGradient(in, sources, put(gradient), out, add);
        },
        30);
  }
}

Matrix attended(const Matrix& projected, const Layout& layout, int64_t heads) {
  const int64_t width = projected.cols / 3, size = width / heads;
  Matrix all(projected.rows, width);
  for (const RowSpan& span : layout.spans) {
    const Matrix x = rowsOf(projected, span);
    Matrix out(x.rows, width);
    for (int64_t task = 0; task < x.rows * heads; ++task) {
      const int64_t query = task / heads, first = task % heads * size;
      std::vector<double> weights(x.rows);
      double sum = 0;
      for (int64_t key = 0; key < x.rows; ++key) {
        for (int64_t col = first; col < first + size; ++col)
          weights[key] += x(query, col) * x(key, width + col);
        sum += weights[key] = std::exp(weights[key] / std::sqrt(size));
      }
      for (int64_t key = 0; key < x.rows; ++key) {
        for (int64_t col = first; col < first + size; ++col)
          out(query, col) += weights[key] / sum * x(key, 2 * width + col);
      }
    }
    setRows(all, span, out);
  }
  return all;
}

void expectAttention(Kernel& test, const Layout& layout, int32_t heads, int64_t width) {
  const Matrix x = randomLogits(test.random, layout, 3 * width, 1.5);
  AttentionPass pass{{}, heads, test.put(x), test.output(x.rows, width), test.output(x.rows, heads)};
  for (const RowSpan& span : layout.spans) pass.utterances.push_back({span});
  const Matrix outGradient = test.random.matrix(x.rows, width),
               direction = test.random.matrix(x.rows, x.cols);
  const Tensor gradient = test.output(x.rows, x.cols);
  check::attentionBackward(pass, test.put(outGradient), gradient);
  test.device().attention(pass);
  EXPECT_TRUE(test.holds(pass.out, attended(x, layout, heads), 10));
  test.device().attentionBackward(pass, test.put(outGradient), gradient);
  const auto f = [&](const Matrix& moved) { return attended(moved, layout, heads); };
  EXPECT_NEAR(dot(test.get(gradient), direction), slopeOf(f, x, direction, outGradient),
              test.isFloat32() ? 1e-4 : 1e-7);
}

TEST_P(Kernel, AttentionStaysInsideEachUtterance) {
  expectAttention(*this, layOut({5, 1, 3}, 2, 1), 3, 15);
  expectAttention(*this, layOut({4}, 1, 0), 1, kMaxHeadSize);
}

TEST_P(HugeKernel, AttentionTakesMoreThanABlockOfQueries) {
  expectAttention(*this, layOut({300, 129}, 1, 0), 2, 80);
}

// Operands with 8 significant bits lose nothing, so every tile, edge and transposition must come out exact.
TEST_P(Kernel, Bfloat16ProductsSumInFloat32) {
  const auto coarse = [&](int64_t rows, int64_t cols) {
    return tabulate(rows, cols, [&](int64_t, int64_t) { return random.below(255) / 128.0 - 1; });
  };
  device().allowBfloat16(true);
  for (const auto& [rows, depth] : {Shape{1, 1}, Shape{9, 33}, Shape{19, 130}, Shape{3, 1101}}) {
    for (int transposed = 0; transposed < 4; ++transposed) {
      const bool left = transposed & 1, right = transposed & 2;
      const int64_t cols = 3 * rows - 1;
      const Matrix a = left ? coarse(depth, rows) : coarse(rows, depth),
                   b = right ? coarse(cols, depth) : coarse(depth, cols);
      const Matrix product = tabulate(rows, cols, [&, terms = depth](int64_t row, int64_t col) {
        double sum = 0;
        for (int64_t k = 0; k < terms; ++k)
          sum += (left ? a(k, row) : a(row, k)) * (right ? b(col, k) : b(k, col));
        return sum;
      });
      expectWritesAndAdds(
          product,
          [&](const Tensor& out, bool add) { device().matmul(put(a), left, put(b), right, out, add); }, 3);
    }
  }
  EXPECT_FALSE(device().allowBfloat16(false));
}

}  // namespace
}  // namespace lw::test
