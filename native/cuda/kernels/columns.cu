// Kernels that treat each column on its own, across rows: batch normalisation and depthwise convolution.
#include "cuda/gpu_device.h"
#include "cuda/kernels/column_sums.cuh"
#include "cuda/kernels/each_element.cuh"

namespace lw::cuda {
namespace {

// Differences from the first row, which lose nothing to a large mean; to their right, their squares.
template <typename T>
struct Deviations {
  Tensor x;
  __device__ T operator()(int64_t row, uint32_t wide) const {
    const uint32_t col = wide < x.cols ? wide : wide - x.cols;
    const T difference = x.row<T>(row)[col] - x.row<T>(0)[col];
    return wide < x.cols ? difference : difference * difference;
  }
};

// Leaves the mean to subtract in the first half of `sums`.
template <typename T>
__global__ void settleMoments(const BatchNormPass pass, T* sums) {
  const int64_t col = int64_t{blockIdx.x} * blockDim.x + threadIdx.x, cols = pass.x.cols;
  if (col >= cols) return;
  T &runningMean = pass.running.row<T>(0)[col], &runningVariance = pass.running.row<T>(1)[col];
  T mean = runningMean, variance = runningVariance;
  if (pass.training) {
    const T offset = sums[col] / pass.x.rows;
    variance = sums[cols + col] / pass.x.rows - offset * offset;
    if (variance < 0) variance = 0;
    mean = pass.x.row<T>(0)[col] + offset;
    if (isfinite(mean + variance)) {
      runningMean += static_cast<T>(pass.momentum) * (mean - runningMean);
      runningVariance += static_cast<T>(pass.momentum) * (variance - runningVariance);
    }
  }
  sums[col] = mean;
  pass.inverseDeviation.row<T>(0)[col] = 1 / sqrt(variance + static_cast<T>(pass.epsilon));
}

template <typename T>
struct ColumnNormalised {
  Tensor x, mean, scale;
  __device__ T operator()(int64_t row, uint32_t col) const {
    return (x.row<T>(row)[col] - mean.row<T>(0)[col]) * scale.row<T>(0)[col];
  }
};

// The gradient; to its right, its product with the output.
template <typename T>
struct GradientAndProduct {
  Tensor y, yGradient;
  __device__ T operator()(int64_t row, uint32_t wide) const {
    const uint32_t col = wide < y.cols ? wide : wide - y.cols;
    return yGradient.row<T>(row)[col] * (wide < y.cols ? 1 : y.row<T>(row)[col]);
  }
};

template <typename T>
struct ColumnNormalisedGradient {
  Tensor y, yGradient, sums, scale;
  T share;
  __device__ T operator()(int64_t row, uint32_t col) const {
    const T common = sums.row<T>(0)[col] + y.row<T>(row)[col] * sums.row<T>(0)[y.cols + col];
    return (yGradient.row<T>(row)[col] - common * share) * scale.row<T>(0)[col];
  }
};

template <typename T>
__device__ T tapped(const Tensor& x, const Tensor& index, int64_t row, uint32_t tap, uint32_t col) {
  const int32_t source = index.row<int32_t>(row)[tap];
  return source >= 0 && source < x.rows ? x.row<T>(source)[col] : 0;
}

template <typename T>
struct MixedRows {
  Tensor x, index, weights;
  __device__ T operator()(int64_t row, uint32_t col) const {
    T sum = 0;
    for (uint32_t tap = 0; tap < index.cols; ++tap)
      sum += tapped<T>(x, index, row, tap, col) * (weights ? weights.row<T>(tap)[col] : 1);
    return sum;
  }
};

// All taps side by side.
template <typename T>
struct TapProducts {
  Tensor x, index, outGradient;
  __device__ T operator()(int64_t row, uint32_t wide) const {
    const auto cols = static_cast<uint32_t>(x.cols);
    return tapped<T>(x, index, row, wide / cols, wide % cols) * outGradient.row<T>(row)[wide % cols];
  }
};

}  // namespace

void GpuDevice::batchNorm(const BatchNormPass& pass) {
  const Tensor& x = pass.x;
  if (x.size() == 0) return;
  DeviceBuffer buffer(pool_);
  const Tensor sums = buffer.tensor(x.type, 1, 2 * x.cols);
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    if (pass.training) sumRows<T>(stream_, pool_, Deviations<T>{x}, x.rows, sums, false);
    stream_.launch(settleMoments<T>, {divideUp(x.cols, kBlockThreads), 1, dim3(kBlockThreads)}, pass,
                   sums.row<T>(0));
  });
  writeEach<ColumnNormalised>(stream_, pass.out, false, x, sums, pass.inverseDeviation);
}

void GpuDevice::batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                  const Tensor& xGradient, bool accumulate) {
  if (y.size() == 0) return;
  DeviceBuffer buffer(pool_);
  const Tensor sums = buffer.tensor(y.type, 1, 2 * y.cols);
  withFloatType(y.type, [&](auto zero) {
    using T = decltype(zero);
    sumRows<T>(stream_, pool_, GradientAndProduct<T>{y, yGradient}, y.rows, sums, false);
  });
  writeEach<ColumnNormalisedGradient>(stream_, xGradient, accumulate, y, yGradient, sums, inverseDeviation,
                                      1.0 / y.rows);
}

void GpuDevice::mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out,
                        bool accumulate) {
  writeEach<MixedRows>(stream_, out, accumulate, x, index, weights);
}

void GpuDevice::mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                                      const Tensor& weightsGradient, bool accumulate) {
  if (weightsGradient.size() == 0) return;
  DeviceBuffer buffer(pool_);
  const Tensor sums = buffer.tensor(x.type, 1, weightsGradient.size());
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    sumRows<T>(stream_, pool_, TapProducts<T>{x, index, outGradient}, index.rows, sums, false);
  });
  scale({sums.data, x.type, index.cols, x.cols, x.cols}, 1, weightsGradient, accumulate);
}

}  // namespace lw::cuda
