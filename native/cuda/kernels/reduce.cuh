// Sums and maxima across threads. Their order is fixed, so the same input gives the same bits.
#pragma once

#include <math.h>

#include "common/tensor.h"
#include "cuda/host/stream.h"

namespace lw::cuda {

constexpr int kWarpSize = 32;
constexpr unsigned kWholeWarp = 0xffffffffU;
constexpr int kBlockThreads = 256;
constexpr int kWarps = kBlockThreads / kWarpSize;

struct Sum {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

// Ignores NaN.
struct Largest {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return fmax(a, b);
  }
};

struct LowestIndex {
  __device__ int32_t operator()(int32_t a, int32_t b) const { return min(a, b); }
};

// Over each run of `lanes` lanes, a power of two. The whole warp must call it, and every lane gets its run's
// result.
template <typename T, typename Combine>
__device__ T acrossLanes(T value, Combine combine, int lanes = kWarpSize) {
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(kWholeWarp, value, distance));
  return value;
}

// A *team* is the threads of a block that share threadIdx.y: one warp of several, or else the whole block.
template <typename T, typename Combine>
__device__ T acrossTeam(T value, Combine combine) {
  __shared__ T ofWarp[kWarps];
  value = acrossLanes(value, combine);
  if (blockDim.x == kWarpSize) return value;
  if (threadIdx.x % kWarpSize == 0) ofWarp[threadIdx.x / kWarpSize] = value;
  __syncthreads();
  value = ofWarp[0];
  for (unsigned warp = 1; warp < blockDim.x / kWarpSize; ++warp) value = combine(value, ofWarp[warp]);
  __syncthreads();
  return value;
}

inline Grid warpForEach(int64_t items) { return {divideUp(items, kWarps), 1, dim3(kWarpSize, kWarps)}; }

// A team for each row: a warp, or a block if rows are long.
inline Grid teamForEach(int64_t rows, int64_t length) {
  return length <= 1024 ? warpForEach(rows) : Grid{rows, 1, dim3(kBlockThreads)};
}

// May be past the last row.
__device__ inline int64_t teamIndex() { return int64_t{blockIdx.x} * blockDim.y + threadIdx.y; }

// Calls visit(index) for this thread's share of a team's row. Unsigned, since the last stride may pass 2^31.
template <typename Visit>
__device__ void forOwnShare(int64_t length, const Visit& visit) {
#pragma unroll 4
  for (uint32_t index = threadIdx.x; index < static_cast<uint32_t>(length); index += blockDim.x) visit(index);
}

template <typename T, typename Term>
__device__ T teamSum(int64_t length, const Term& term) {
  T sum = 0;
  forOwnShare(length, [&](uint32_t index) { sum += term(index); });
  return acrossTeam(sum, Sum());
}

template <typename T>
__device__ T teamLargest(const T* x, int64_t length) {
  T largest = -INFINITY;
  forOwnShare(length, [&](uint32_t index) { largest = fmax(largest, x[index]); });
  return acrossTeam(largest, Largest());
}

// Kept in two parts, since one float cannot hold a large logit plus the small remainder.
template <typename T>
struct Normaliser {
  T largest;
  T logSum;  // NaN for a row with NaN or +infinity in it, or with nothing but -infinity

  __device__ bool isUsable() const { return logSum == logSum; }
  __device__ T logProbability(T logit) const { return logit - largest - logSum; }
  __device__ T probability(T logit) const { return exp(logProbability(logit)); }
};

template <typename T>
__device__ Normaliser<T> teamNormaliser(const T* logits, int64_t length) {
  const T largest = teamLargest(logits, length);
  return {largest, log(teamSum<T>(length, [&](uint32_t index) { return exp(logits[index] - largest); }))};
}

// Of a tensor that may be absent.
template <typename T>
__device__ void teamClearRow(const Tensor& out, int64_t row) {
  if (out) forOwnShare(out.cols, [&](uint32_t col) { out.row<T>(row)[col] = 0; });
}

template <typename T>
__device__ void writeOrAdd(T& out, T value, bool accumulate) {
  out = accumulate ? out + value : value;
}

}  // namespace lw::cuda
