// Kernels that treat each column on its own, across rows: batch normalisation and depthwise convolution.
#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

// Threads that shared a row's cache lines would pass them back and forth at every row.
constexpr int64_t kColumnGranule = 64;

// Two zeroed runs of `count` elements, one after the other.
template <typename T>
T* twoSums(int64_t count) {
  thread_local Scratch<T> scratch;
  T* const sums = scratch.take(2 * count);
  std::fill_n(sums, 2 * count, T{0});
  return sums;
}

// Returns the columns' means, followed by their variances.
template <typename T>
T* momentsOf(const Tensor& x) {
  T *const mean = twoSums<T>(x.cols), *const variance = mean + x.cols;
  // Sums of differences from the first row lose nothing to a large mean.
  const T* const origin = x.row<T>(0);
  for (int64_t row = 1; row < x.rows; ++row) {
    const T* const in = x.row<T>(row);
    forVectors<T>(x.cols, [&](auto at) {
      const Vector<T> difference = at.load(in) - at.load(origin);
      at.store(at.load(mean) + difference, mean);
      at.store(hn::MulAdd(difference, difference, at.load(variance)), variance);
    });
  }
  for (int64_t col = 0; col < x.cols; ++col) {
    const T offset = mean[col] / x.rows;
    variance[col] = std::max(variance[col] / x.rows - offset * offset, T{0});
    mean[col] = origin[col] + offset;
  }
  return mean;
}

template <typename T>
void normaliseColumns(const BatchNormPass& pass) {
  const Tensor& x = pass.x;
  T *const runningMean = pass.running.row<T>(0), *const runningVariance = pass.running.row<T>(1);
  const T* const mean = pass.training ? momentsOf<T>(x) : runningMean;
  const T* const variance = pass.training ? mean + x.cols : runningVariance;
  T* const scale = pass.inverseDeviation.row<T>(0);
  for (int64_t col = 0; col < x.cols; ++col) {
    scale[col] = static_cast<T>(1 / std::sqrt(variance[col] + pass.epsilon));
    if (!pass.training || !std::isfinite(mean[col] + variance[col])) continue;
    runningMean[col] += static_cast<T>(pass.momentum) * (mean[col] - runningMean[col]);
    runningVariance[col] += static_cast<T>(pass.momentum) * (variance[col] - runningVariance[col]);
  }
  for (int64_t row = 0; row < x.rows; ++row) {
    const T* const in = x.row<T>(row);
    writeRun(pass.out.row<T>(row), x.cols, false,
             [&](auto at) { return (at.load(in) - at.load(mean)) * at.load(scale); });
  }
}

template <typename T>
void normalisationGradient(const Tensor& y, const T* scale, const Tensor& yGradient, const Tensor& xGradient,
                           bool accumulate) {
  T *const mean = twoSums<T>(y.cols), *const along = mean + y.cols;
  for (int64_t row = 0; row < y.rows; ++row) {
    const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
    forVectors<T>(y.cols, [&](auto at) {
      at.store(at.load(mean) + at.load(gradient), mean);
      at.store(hn::MulAdd(at.load(gradient), at.load(output), at.load(along)), along);
    });
  }
  for (int64_t index = 0; index < 2 * y.cols; ++index) mean[index] /= y.rows;
  for (int64_t row = 0; row < y.rows; ++row) {
    const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
    writeRun(xGradient.row<T>(row), y.cols, accumulate, [&](auto at) {
      return (at.load(gradient) - at.load(mean) - at.load(output) * at.load(along)) * at.load(scale);
    });
  }
}

// Calls visit(tap, source) for each row of x that `index` names for a row of the output.
template <typename T, typename Visit>
void forTaps(const Tensor& x, const Tensor& index, int64_t row, const Visit& visit) {
  for (int64_t tap = 0; tap < index.cols; ++tap) {
    const int32_t source = index.row<int32_t>(row)[tap];
    if (source >= 0 && source < x.rows) visit(tap, x.row<T>(source));
  }
}

}  // namespace

void SimdDevice::batchNorm(const BatchNormPass& pass) {
  if (pass.x.size() == 0) return;
  forRanges(pass.x.cols, pass.x.rows, kColumnGranule, [&](int64_t first, int64_t end) {
    BatchNormPass own = pass;
    for (Tensor* tensor : {&own.x, &own.running, &own.out, &own.inverseDeviation})
      *tensor = tensor->columnRange(first, end - first);
    withFloatType(own.x.type, [&](auto zero) { normaliseColumns<decltype(zero)>(own); });
  });
}

void SimdDevice::batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                   const Tensor& xGradient, bool accumulate) {
  if (y.size() == 0) return;
  forRanges(y.cols, y.rows, kColumnGranule, [&](int64_t first, int64_t end) {
    const auto own = [&](const Tensor& tensor) { return tensor.columnRange(first, end - first); };
    withFloatType(y.type, [&](auto zero) {
      normalisationGradient(own(y), inverseDeviation.row<decltype(zero)>(0) + first, own(yGradient),
                            own(xGradient), accumulate);
    });
  });
}

void SimdDevice::mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out,
                         bool accumulate) {
  forRows(out, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    T* const sums = out.row<T>(row);
    if (!accumulate) std::fill_n(sums, out.cols, zero);
    forTaps<T>(x, index, row, [&](int64_t tap, const T* in) {
      const T* const weight = weights ? weights.row<T>(tap) : nullptr;
      writeRun(sums, out.cols, true,
               [&](auto at) { return weight ? at.load(in) * at.load(weight) : at.load(in); });
    });
  });
}

void SimdDevice::mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                                       const Tensor& weightsGradient, bool accumulate) {
  if (!accumulate) fill(weightsGradient, 0);
  forRanges(x.cols, index.size(), kColumnGranule, [&](int64_t first, int64_t end) {
    withFloatType(x.type, [&](auto zero) {
      using T = decltype(zero);
      for (int64_t row = 0; row < index.rows; ++row) {
        const T* const gradient = outGradient.row<T>(row) + first;
        forTaps<T>(x, index, row, [&](int64_t tap, const T* in) {
          writeRun(weightsGradient.row<T>(tap) + first, end - first, true,
                   [&](auto at) { return at.load(in + first) * at.load(gradient); });
        });
      }
    });
  });
}

}  // namespace lw::cpu::LW_ISA
