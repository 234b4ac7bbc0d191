// Sums down the columns of a matrix that a formula gives, in a fixed order.
#pragma once

#include <algorithm>

#include "cuda/host/memory.h"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {

// Up to this many rows, one launch does.
constexpr int64_t kFewRows = 256;

template <typename T>
struct ElementOf {
  Tensor x;
  __device__ T operator()(int64_t row, uint32_t col) const { return x.row<T>(row)[col]; }
};

// Row y of `out` gets the sum of the y-th band of rows. A block takes 32 columns.
template <typename T, typename Formula>
__global__ void sumBands(const Formula formula, int64_t rows, int64_t bandRows, const Tensor out,
                         bool accumulate) {
  __shared__ T sums[kWarps][kWarpSize];
  const uint32_t col = blockIdx.x * kWarpSize + threadIdx.x;
  const int64_t first = blockIdx.y * bandRows, end = col < out.cols ? min(rows, first + bandRows) : 0;
  T sum = 0;
#pragma unroll 8
  for (int64_t row = first + threadIdx.y; row < end; row += kWarps) sum += formula(row, col);
  sums[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y > 0 || col >= out.cols) return;
  for (int warp = 1; warp < kWarps; ++warp) sum += sums[warp][threadIdx.x];
  writeOrAdd(out.row<T>(blockIdx.y)[col], sum, accumulate);
}

// The one row of `out` (+)= the sum over rows of formula(row, col).
template <typename T, typename Formula>
void sumRows(Stream& stream, MemoryPool& pool, const Formula& formula, int64_t rows, const Tensor& out,
             bool accumulate) {
  const int64_t bands = std::clamp<int64_t>(divideUp(rows, kFewRows), 1, kFewRows);
  DeviceBuffer buffer(pool);
  const Tensor sums = bands == 1 ? out : buffer.tensor(out.type, bands, out.cols);
  stream.launch(sumBands<T, Formula>, {divideUp(out.cols, kWarpSize), bands, dim3(kWarpSize, kWarps)},
                formula, rows, divideUp(rows, bands), sums, accumulate && bands == 1);
  if (bands > 1) sumRows<T>(stream, pool, ElementOf<T>{sums}, bands, out, accumulate);
}

}  // namespace lw::cuda
