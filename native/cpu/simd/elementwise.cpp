#include "common/dropout_mask.h"
#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

// A run of an operand that repeats. If its columns repeat, they are written out in `scratch`.
template <typename T>
const T* repeatedRun(const Tensor& x, int64_t row, int64_t first, int64_t count, Scratch<T>& scratch) {
  const T* const values = x.row<T>(x.rows == 1 ? 0 : row);
  if (first + count <= x.cols) return values + first;
  T* const run = scratch.take(count);
  for (int64_t index = 0, column = first % x.cols; index < count; ++index) {
    run[index] = values[column];
    if (++column == x.cols) column = 0;
  }
  return run;
}

// Calls body(f, slope), where slope(y) is the derivative of f at the point where it gives y.
template <typename T, typename Body>
void withActivation(Activation activation, const Body& body) {
  using V = Vector<T>;
  const V zero = splat<T>(0), one = splat<T>(1);
  switch (activation) {
    case Activation::kIdentity:
      return body([](V x) { return x; }, [&](V) { return one; });
    case Activation::kSigmoid:
      return body([](V x) { return sigmoid(x); }, [&](V y) { return y * (one - y); });
    case Activation::kTanh:
      return body([](V x) { return hyperbolicTangent(x); }, [&](V y) { return one - y * y; });
    case Activation::kRelu:
      return body([&](V x) { return hn::IfThenZeroElse(x < zero, x); },
                  [&](V y) { return hn::IfThenElseZero(y > zero, one); });
    case Activation::kExp:
      return body([](V x) { return exponential(x); }, [](V y) { return y; });
  }
}

}  // namespace

template <typename Operation>
void SimdDevice::combine(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate,
                         const Operation& operation) {
  forRuns(out, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    thread_local Scratch<T> leftScratch, rightScratch;
    const T* const left = repeatedRun(a, row, first, count, leftScratch);
    const T* const right = repeatedRun(b, row, first, count, rightScratch);
    writeRun(out.row<T>(row) + first, count, accumulate,
             [&](auto at) { return operation(at.load(left), at.load(right)); });
  });
}

void SimdDevice::scale(const Tensor& x, double factor, const Tensor& out, bool accumulate) {
  combine(x, out, out, accumulate,
          [factor](auto value, auto) { return value * splat<hn::TFromV<decltype(value)>>(factor); });
}

void SimdDevice::add(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  combine(a, b, out, accumulate, [](auto left, auto right) { return left + right; });
}

void SimdDevice::multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  combine(a, b, out, accumulate, [](auto left, auto right) { return left * right; });
}

void SimdDevice::sumInto(const Tensor& x, const Tensor& out, bool accumulate) {
  if (x.rows == out.rows && x.cols == out.cols) return scale(x, 1, out, accumulate);
  if (!accumulate) fill(out, 0);
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    const auto addColumns = [&](int64_t first, int64_t end) {
      for (int64_t row = 0; row < x.rows; ++row) {
        T* const sums = out.row<T>(out.rows == 1 ? 0 : row) + first;
        const T* const values = x.row<T>(row);
        if (out.cols == 1) {
          *sums += static_cast<T>(sumOver<T>(x.cols, [&](auto at) { return at.load(values); }));
          continue;
        }
        for (int64_t tile = 0; tile < x.cols; tile += out.cols)
          writeRun(sums, end - first, true, [&](auto at) { return at.load(values + tile + first); });
      }
    };
    // Threads that shared a row's cache lines would pass them back and forth at every row, hence the wide
    // granule.
    forRanges(out.cols, x.rows, 128, addColumns);
  });
}

void SimdDevice::activate(Activation activation, const Tensor& x, const Tensor& bias, const Tensor& out) {
  forRuns(out, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    const T* const in = x.row<T>(row) + first;
    const T* const offsets = bias ? bias.row<T>(0) + first : nullptr;
    withActivation<T>(activation, [&](auto f, auto) {
      writeRun(out.row<T>(row) + first, count, false,
               [&](auto at) { return f(offsets ? at.load(in) + at.load(offsets) : at.load(in)); });
    });
  });
}

void SimdDevice::activateBackward(Activation activation, const Tensor& y, const Tensor& yGradient,
                                  const Tensor& xGradient, bool accumulate) {
  forRuns(y, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    const T* const output = y.row<T>(row) + first;
    const T* const gradient = yGradient.row<T>(row) + first;
    withActivation<T>(activation, [&](auto, auto slope) {
      writeRun(xGradient.row<T>(row) + first, count, accumulate,
               [&](auto at) { return at.load(gradient) * slope(at.load(output)); });
    });
  });
}

void SimdDevice::dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t seed, const Tensor& out,
                         bool accumulate) {
  const uint32_t threshold = dropoutThreshold(rate);
  forRows(x, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    thread_local Scratch<T> scratch;
    const auto columns = static_cast<int32_t>(x.cols);
    const auto gain = static_cast<T>(1 / (1 - rate));
    const uint32_t rowKey = dropoutRowKey(seed, rowIds, row), least = threshold;
    T* const mask = scratch.take(columns);
    for (int32_t column = 0; column < columns; ++column)
      mask[column] = isKept(rowKey, column, least) ? gain : zero;
    const T* const in = x.row<T>(row);
    writeRun(out.row<T>(row), columns, accumulate, [&](auto at) { return at.load(in) * at.load(mask); });
  });
}

void SimdDevice::clamp(const Tensor& x, double limit) {
  forRuns(x, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    T* const run = x.row<T>(row) + first;
    const Vector<T> most = splat<T>(limit);
    writeRun(run, count, false, [&](auto at) {
      const Vector<T> value = at.load(run);
      return hn::IfThenElse(hn::Abs(value) > most, hn::CopySign(most, value), value);
    });
  });
}

}  // namespace lw::cpu::LW_ISA
