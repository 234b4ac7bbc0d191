#include <complex>

#include "tests/support/kernel_test.h"

namespace lw::test {
namespace {

struct LstmCase {
  int64_t steps, channels, cells;
  bool reverse, hasInitialState;
  std::vector<int32_t> continues{};
  Matrix weights{}, input{}, initialHidden{}, initialCell{}, hiddenGradient{};

  int64_t rows() const { return steps * channels; }
  int64_t row(int64_t turn, int64_t channel) const {
    return (reverse ? steps - 1 - turn : turn) * channels + channel;
  }

  void draw(Random& random) {
    continues.assign(rows(), 1);
    for (int64_t channel = 1; channel < channels; ++channel) {
      bool followsGap = false;
      for (int64_t turn = 0; turn < steps; ++turn) {
        const int32_t lot = random.below(6);
        continues[row(turn, channel)] = lot == 0 ? -1 : lot > 1 && !followsGap;
        followsGap = lot == 0;
      }
    }
    weights = random.matrix(cells, 4 * cells, 1.5 / std::sqrt(cells));
    input = random.matrix(rows(), 4 * cells, 2);
    initialHidden = random.matrix(channels, cells, hasInitialState);
    initialCell = random.matrix(channels, cells, hasInitialState);
    hiddenGradient = random.matrix(rows(), cells);
    for (int64_t index = 0; index < rows(); ++index) {
      if (continues[index] < 0) input(index, 0) = hiddenGradient(index, 0) = NAN;
    }
  }
};

// Runs on complex numbers: with a tiny imaginary step on the input, the loss's imaginary part is its
// derivative along that step, exact to rounding. So the backward pass is checked against no second backward
// pass.
struct LstmReference {
  using Number = std::complex<double>;
  static constexpr double kStep = 1e-40;
  Matrix hidden, cell, previousHidden;
  double derivative = 0;

  LstmReference(const LstmCase& given, const Matrix& direction)
      : hidden(given.rows(), given.cells), cell(hidden), previousHidden(hidden) {
    for (int64_t channel = 0; channel < given.channels; ++channel) runChannel(given, direction, channel);
  }

  void runChannel(const LstmCase& given, const Matrix& direction, int64_t channel) {
    const int64_t cells = given.cells;
    const auto sigmoid = [](Number x) { return 1.0 / (1.0 + std::exp(-x)); };
    std::vector<Number> h(cells), c(cells), gates(4 * cells);
    for (int64_t j = 0; j < cells; ++j) {
      h[j] = given.initialHidden(channel, j);
      c[j] = given.initialCell(channel, j);
    }
    for (int64_t turn = 0; turn < given.steps; ++turn) {
      const int64_t row = given.row(turn, channel);
      if (given.continues[row] < 1) h = c = std::vector<Number>(cells);
      if (given.continues[row] < 0) continue;
      for (int64_t g = 0; g < 4 * cells; ++g) {
        gates[g] = {given.input(row, g), kStep * direction(row, g)};
        for (int64_t j = 0; j < cells; ++j) gates[g] += h[j] * given.weights(j, g);
      }
      for (int64_t j = 0; j < cells; ++j) {
        previousHidden(row, j) = h[j].real();
        c[j] = sigmoid(gates[cells + j]) * c[j] + sigmoid(gates[j]) * std::tanh(gates[2 * cells + j]);
        h[j] = sigmoid(gates[3 * cells + j]) * std::tanh(c[j]);
        cell(row, j) = c[j].real();
        hidden(row, j) = h[j].real();
        derivative += given.hiddenGradient(row, j) * h[j].imag() / kStep;
      }
    }
  }
};

void expectLstm(Kernel& test, const LstmCase& given) {
  const int64_t rows = given.rows(), cells = given.cells;
  const auto initial = [&](const Matrix& state) {
    return given.hasInitialState ? test.put(state) : Tensor{};
  };
  const LstmPass pass{given.channels,
                      given.reverse,
                      test.putColumn(given.continues),
                      test.put(given.weights),
                      test.put(given.input),
                      test.output(rows, cells),
                      initial(given.initialCell)};
  const LstmForward forward{pass, initial(given.initialHidden), test.output(rows, cells),
                            test.output(rows, cells)};
  const LstmBackward backward{pass, test.put(given.hiddenGradient), test.output(rows, 4 * cells)};
  test.device().lstmForward(forward);
  test.device().lstmBackward(backward);

  const LstmReference reference(given, Matrix(rows, 4 * cells));
  EXPECT_TRUE(test.holds(forward.hidden, reference.hidden, 3));
  EXPECT_TRUE(test.holds(forward.cell, reference.cell, 3));
  EXPECT_TRUE(test.holds(forward.previousHidden, reference.previousHidden, 3));

  const Matrix gradient = test.get(backward.gatesGradient);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Matrix direction = test.random.matrix(rows, 4 * cells);
    double derivative = 0;
    for (size_t i = 0; i < gradient.values.size(); ++i)
      derivative += gradient.values[i] * direction.values[i];
    EXPECT_TRUE(test.near(derivative, LstmReference(given, direction).derivative, 20));
  }
}

TEST_P(Kernel, LstmRunsBothWaysOverGapsAndRestarts) {
  for (LstmCase given : {LstmCase{0, 2, 3, false, true}, LstmCase{1, 1, 1, false, true},
                         LstmCase{9, 3, 5, true, true}, LstmCase{7, 11, 19, false, false},
                         LstmCase{6, 17, 32, true, false}, LstmCase{3, 2, 261, false, true}}) {
    SCOPED_TRACE(testing::Message() << given.cells << " cells");
    given.draw(random);
    expectLstm(*this, given);
  }
}

}  // namespace
}  // namespace lw::test
