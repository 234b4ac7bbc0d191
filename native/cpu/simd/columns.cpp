// Kernels that treat each column on its own, across rows: batch normalisation and depthwise convolution.
#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

// Threads that shared a row's cache lines would pass them back and forth at every row.
constexpr int64_t kColumnGranule = 64;
constexpr int64_t kBlockRows = 64;

// Two sums over the rows, for each of x's columns: first all of one, then all of the other. addRow(row, one,
// other) adds a row's terms. Blocks of rows are summed apart, in the same order on any number of threads.
template <typename T, typename AddRow>
T* twoSumsOverRows(ThreadPool& pool, const Tensor& x, const AddRow& addRow) {
  thread_local Scratch<T> scratch;
  const int64_t blocks = (x.rows + kBlockRows - 1) / kBlockRows, pitch = 2 * x.cols;
  const int64_t parts = std::min<int64_t>(pool.threads(), blocks);
  T* const sums = scratch.take(blocks * pitch);
  pool.forEach(parts, [&](int64_t part) {
    for (int64_t block = blocks * part / parts; block < blocks * (part + 1) / parts; ++block) {
      T* const own = sums + block * pitch;
      std::fill_n(own, pitch, T{0});
      for (int64_t row = block * kBlockRows; row < std::min(x.rows, (block + 1) * kBlockRows); ++row)
        addRow(row, own, own + x.cols);
    }
  });
  for (int64_t block = 1; block < blocks; ++block)
    writeRun(sums, pitch, true, [&](auto at) { return at.load(sums + block * pitch); });
  return sums;
}

// Returns the columns' means, followed by their variances.
template <typename T>
T* momentsOf(ThreadPool& pool, const Tensor& x) {
  // Sums of differences from the first row lose nothing to a large mean.
  const T* const origin = x.row<T>(0);
  T* const mean = twoSumsOverRows<T>(pool, x, [&](int64_t row, T* sum, T* squares) {
    const T* const in = x.row<T>(row);
    forVectors<T>(x.cols, [&](auto at) {
      const Vector<T> difference = at.load(in) - at.load(origin);
      at.store(at.load(sum) + difference, sum);
      at.store(hn::MulAdd(difference, difference, at.load(squares)), squares);
    });
  });
  T* const variance = mean + x.cols;
  for (int64_t col = 0; col < x.cols; ++col) {
    const T offset = mean[col] / x.rows;
    variance[col] = std::max(variance[col] / x.rows - offset * offset, T{0});
    mean[col] = origin[col] + offset;
  }
  return mean;
}

// Writes the inverse deviations, updates the running moments, and returns the means to subtract.
template <typename T>
const T* measureColumns(ThreadPool& pool, const BatchNormPass& pass) {
  const Tensor& x = pass.x;
  T *const runningMean = pass.running.row<T>(0), *const runningVariance = pass.running.row<T>(1);
  const T* const mean = pass.training ? momentsOf<T>(pool, x) : runningMean;
  const T* const variance = pass.training ? mean + x.cols : runningVariance;
  T* const scale = pass.inverseDeviation.row<T>(0);
  for (int64_t col = 0; col < x.cols; ++col) {
    scale[col] = static_cast<T>(1 / std::sqrt(variance[col] + pass.epsilon));
    if (!pass.training || !std::isfinite(mean[col] + variance[col])) continue;
    runningMean[col] += static_cast<T>(pass.momentum) * (mean[col] - runningMean[col]);
    runningVariance[col] += static_cast<T>(pass.momentum) * (variance[col] - runningVariance[col]);
  }
  return mean;
}

// Returns the columns' mean gradients, followed by the means of gradient times output.
template <typename T>
const T* meanGradientsOf(ThreadPool& pool, const Tensor& y, const Tensor& yGradient) {
  T* const means = twoSumsOverRows<T>(pool, y, [&](int64_t row, T* sum, T* along) {
    const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
    forVectors<T>(y.cols, [&](auto at) {
      at.store(at.load(sum) + at.load(gradient), sum);
      at.store(hn::MulAdd(at.load(gradient), at.load(output), at.load(along)), along);
    });
  });
  for (int64_t index = 0; index < 2 * y.cols; ++index) means[index] /= y.rows;
  return means;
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
  withFloatType(pass.x.type, [&](auto zero) {
    using T = decltype(zero);
    const T *const mean = measureColumns<T>(pool_, pass), *const scale = pass.inverseDeviation.row<T>(0);
    forRanges(pass.x.rows, pass.x.cols, 1, [&](int64_t first, int64_t end) {
      for (int64_t row = first; row < end; ++row) {
        const T* const in = pass.x.row<T>(row);
        writeRun(pass.out.row<T>(row), pass.x.cols, false,
                 [&](auto at) { return (at.load(in) - at.load(mean)) * at.load(scale); });
      }
    });
  });
}

void SimdDevice::batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                   const Tensor& xGradient, bool accumulate) {
  if (y.size() == 0) return;
  withFloatType(y.type, [&](auto zero) {
    using T = decltype(zero);
    const T *const mean = meanGradientsOf<T>(pool_, y, yGradient), *const along = mean + y.cols,
                   *const scale = inverseDeviation.row<T>(0);
    forRanges(y.rows, y.cols, 1, [&](int64_t first, int64_t end) {
      for (int64_t row = first; row < end; ++row) {
        const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
        writeRun(xGradient.row<T>(row), y.cols, accumulate, [&](auto at) {
          return (at.load(gradient) - at.load(mean) - at.load(output) * at.load(along)) * at.load(scale);
        });
      }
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
