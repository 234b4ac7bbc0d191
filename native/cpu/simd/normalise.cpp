// Kernels that work on a row as a whole: softmax, cross entropy and layer normalisation.
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

template <typename T>
int32_t firstMaximum(const T* x, int64_t count) {
  const T largest = largestOf(x, count);
  const int64_t index = findIn(x, count, [&](auto value) { return value == splat<T>(largest); });
  return static_cast<int32_t>(index < count ? index : 0);  // none is found in a row of NaN
}

}  // namespace

void SimdDevice::logSoftmax(const Tensor& x, const Tensor& out) {
  forRows(x, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const T* const in = x.row<T>(row);
    // Taken off in two parts, since one float cannot hold a large logit plus the small remainder.
    const T largest = largestOf(in, x.cols);
    const Vector<T> shift = splat<T>(largest),
                    remainder = splat<T>(softmaxRow<T>(in, x.cols, nullptr) - largest);
    writeRun(out.row<T>(row), x.cols, false, [&](auto at) { return at.load(in) - shift - remainder; });
  });
}

void SimdDevice::logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                                    bool accumulate) {
  forRows(y, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
    const Vector<T> sum = splat<T>(sumOver<T>(y.cols, [&](auto at) { return at.load(gradient); }));
    writeRun(xGradient.row<T>(row), y.cols, accumulate,
             [&](auto at) { return at.load(gradient) - exponential(at.load(output)) * sum; });
  });
}

void SimdDevice::argmax(const Tensor& x, Span<int32_t> out) {
  forRows(x, [&](auto zero, int64_t row) { out[row] = firstMaximum(x.row<decltype(zero)>(row), x.cols); });
}

void SimdDevice::crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                              Span<double> logProbs, Span<int32_t> best) {
  forRows(logits, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const T* const in = logits.row<T>(row);
    T* const out = gradient ? gradient.row<T>(row) : nullptr;
    const int32_t label = labels[row];
    if (label < 0) {
      if (out) std::fill_n(out, logits.cols, zero);
      logProbs[row] = 0;
      best[row] = -1;
      return;
    }
    const double labelLogit = in[label];
    best[row] = firstMaximum(in, logits.cols);
    logProbs[row] = labelLogit - softmaxRow(in, logits.cols, out);
    if (out) out[label] -= 1;
  });
}

void SimdDevice::layerNorm(const Tensor& x, double epsilon, const Tensor& out,
                           const Tensor& inverseDeviation) {
  forRows(x, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const T* const in = x.row<T>(row);
    const auto mean = static_cast<T>(sumOver<T>(x.cols, [&](auto at) { return at.load(in); }) / x.cols);
    const auto centred = [&](auto at) { return at.load(in, mean) - splat<T>(mean); };
    const double variance = sumOver<T>(x.cols, [&](auto at) { return centred(at) * centred(at); }) / x.cols;
    const auto scale = static_cast<T>(1 / std::sqrt(variance + epsilon));
    *inverseDeviation.row<T>(row) = scale;
    writeRun(out.row<T>(row), x.cols, false, [&](auto at) { return centred(at) * splat<T>(scale); });
  });
}

void SimdDevice::layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                   const Tensor& xGradient, bool accumulate) {
  forRows(y, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
    const Vector<T> mean = splat<T>(sumOver<T>(y.cols, [&](auto at) { return at.load(gradient); }) / y.cols);
    const Vector<T> along =
        splat<T>(sumOver<T>(y.cols, [&](auto at) { return at.load(gradient) * at.load(output); }) / y.cols);
    const Vector<T> scale = splat<T>(*inverseDeviation.row<T>(row));
    writeRun(xGradient.row<T>(row), y.cols, accumulate,
             [&](auto at) { return (at.load(gradient) - mean - at.load(output) * along) * scale; });
  });
}

}  // namespace lw::cpu::LW_ISA
