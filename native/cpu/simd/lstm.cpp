// Channels are independent, so each thread takes some of them through every step without waiting for the
// others.
#include "cpu/simd/matmul/matmul.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kChannelGranule = 4;

// Addresses a pass's rows by turn, which counts steps in the order that the forward pass runs them.
template <typename T>
class Turns {
 public:
  explicit Turns(const LstmPass& pass) : pass_(pass), steps_(pass.cell.rows / pass.channels) {}

  int64_t count() const { return steps_; }
  int64_t row(int64_t turn, int64_t channel) const {
    return (pass_.reverse ? steps_ - 1 - turn : turn) * pass_.channels + channel;
  }
  bool isGap(int64_t row) const { return *pass_.continues.row<int32_t>(row) < 0; }
  bool continues(int64_t row) const { return *pass_.continues.row<int32_t>(row) > 0; }

  // The state that a row starts from, or null for zeros.
  const T* before(const Tensor& states, const Tensor& initial, int64_t turn, int64_t channel) const {
    if (!continues(row(turn, channel))) return nullptr;
    if (turn > 0) return states.row<T>(row(turn - 1, channel));
    return initial ? initial.row<T>(channel) : nullptr;
  }

 private:
  const LstmPass& pass_;
  const int64_t steps_;
};

template <typename T>
void forwardCell(int64_t cells, T* gates, const T* cellBefore, T* cell, T* hidden) {
  forVectors<T>(cells, [=](auto at) {
    const Vector<T> input = sigmoid(at.load(gates)), forget = sigmoid(at.load(gates + cells));
    const Vector<T> candidate = hyperbolicTangent(at.load(gates + 2 * cells)),
                    output = sigmoid(at.load(gates + 3 * cells));
    const Vector<T> state = cellBefore ? input * candidate + forget * at.load(cellBefore) : input * candidate;
    at.store(input, gates);
    at.store(forget, gates + cells);
    at.store(candidate, gates + 2 * cells);
    at.store(output, gates + 3 * cells);
    at.store(state, cell);
    at.store(output * hyperbolicTangent(state), hidden);
  });
}

// `hiddenCarry` and `cellCarry` are the gradients from the turn after; `cellCarry` is replaced by this
// turn's.
template <typename T>
void backwardCell(int64_t cells, const T* gates, const T* cellBefore, const T* cell, const T* hiddenGradient,
                  const T* hiddenCarry, T* cellCarry, T* out) {
  using V = Vector<T>;
  const V one = splat<T>(1);
  forVectors<T>(cells, [=](auto at) {
    const V input = at.load(gates), forget = at.load(gates + cells), candidate = at.load(gates + 2 * cells),
            output = at.load(gates + 3 * cells);
    const V squashed = hyperbolicTangent(at.load(cell));
    const V byHidden = at.load(hiddenGradient) + at.load(hiddenCarry);
    const V byCell = at.load(cellCarry) + byHidden * output * (one - squashed * squashed);
    at.store(byCell * candidate * input * (one - input), out);
    at.store(cellBefore ? byCell * at.load(cellBefore) * forget * (one - forget) : splat<T>(0), out + cells);
    at.store(byCell * input * (one - candidate * candidate), out + 2 * cells);
    at.store(byHidden * squashed * output * (one - output), out + 3 * cells);
    at.store(byCell * forget, cellCarry);
  });
}

template <typename T>
void forwardChannels(const LstmForward& pass, const PackedMatrix<T>& weights, int64_t first, int64_t end) {
  const Turns<T> turns(pass);
  const int64_t cells = pass.cell.cols;
  for (int64_t turn = 0; turn < turns.count(); ++turn) {
    const int64_t firstRow = turns.row(turn, first);
    const Tensor previous = pass.previousHidden.rowRange(firstRow, end - first);
    clear(previous);
    for (int64_t channel = first; channel < end; ++channel) {
      if (const T* const state = turns.before(pass.hidden, pass.initialHidden, turn, channel))
        std::copy_n(state, cells, previous.row<T>(channel - first));
    }
    weights.multiplyInto(previous, pass.gates.rowRange(firstRow, end - first));
    for (int64_t channel = first, row = firstRow; channel < end; ++channel, ++row) {
      if (turns.isGap(row)) {
        clear(pass.cell.rowRange(row, 1));
        clear(pass.hidden.rowRange(row, 1));
      } else {
        forwardCell(cells, pass.gates.row<T>(row), turns.before(pass.cell, pass.initialCell, turn, channel),
                    pass.cell.row<T>(row), pass.hidden.row<T>(row));
      }
    }
  }
}

template <typename T>
void backwardChannels(const LstmBackward& pass, const PackedMatrix<T>& transposedWeights, int64_t first,
                      int64_t end) {
  thread_local Scratch<T> scratch;
  const Turns<T> turns(pass);
  const int64_t cells = pass.cell.cols, channels = end - first;
  const Tensor carries{scratch.take(channels * 2 * cells), pass.cell.type, channels, 2 * cells, 2 * cells};
  const Tensor hiddenCarry = carries.columnRange(0, cells), cellCarry = carries.columnRange(cells, cells);
  clear(carries);
  for (int64_t turn = turns.count() - 1; turn >= 0; --turn) {
    const int64_t firstRow = turns.row(turn, first);
    for (int64_t own = 0, row = firstRow; own < channels; ++own, ++row) {
      if (turns.isGap(row)) {
        clear(pass.gatesGradient.rowRange(row, 1));
      } else {
        backwardCell(cells, pass.gates.row<T>(row),
                     turns.before(pass.cell, pass.initialCell, turn, first + own), pass.cell.row<T>(row),
                     pass.hiddenGradient.row<T>(row), hiddenCarry.row<T>(own), cellCarry.row<T>(own),
                     pass.gatesGradient.row<T>(row));
      }
    }
    clear(hiddenCarry);
    if (turn > 0)
      transposedWeights.multiplyInto(pass.gatesGradient.rowRange(firstRow, channels), hiddenCarry);
    for (int64_t own = 0; own < channels; ++own) {
      if (!turns.continues(firstRow + own)) clear(carries.rowRange(own, 1));
    }
  }
}

// Valid until the calling thread packs again.
template <typename T>
const PackedMatrix<T>& packedWeights(const LstmPass& pass, bool transpose) {
  thread_local PackedMatrix<T> weights;
  weights.pack(pass.recurrentWeights, transpose);
  return weights;
}

}  // namespace

void SimdDevice::lstmForward(const LstmForward& pass) {
  withFloatType(pass.cell.type, [&](auto zero) {
    const auto& weights = packedWeights<decltype(zero)>(pass, false);
    forRanges(pass.channels, pass.gates.size(), kChannelGranule,
              [&](int64_t first, int64_t end) { forwardChannels(pass, weights, first, end); });
  });
}

void SimdDevice::lstmBackward(const LstmBackward& pass) {
  withFloatType(pass.cell.type, [&](auto zero) {
    const auto& weights = packedWeights<decltype(zero)>(pass, true);
    forRanges(pass.channels, pass.gates.size(), kChannelGranule,
              [&](int64_t first, int64_t end) { backwardChannels(pass, weights, first, end); });
  });
}

}  // namespace lw::cpu::LW_ISA
