// The one kernel behind every element-wise operation.
#pragma once

#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {

constexpr int kElementsPerThread = 4;

// Cuts a matrix into patches of one block each, as wide as suits its rows.
struct Patches {
  int64_t rows, cols;
  uint32_t threadsAcross = 1, patchesAcross;

  explicit Patches(const Tensor& x) : rows(x.rows), cols(x.cols) {
    while (threadsAcross < kBlockThreads && threadsAcross * kElementsPerThread < cols) threadsAcross *= 2;
    patchesAcross = static_cast<uint32_t>(divideUp(cols, threadsAcross * kElementsPerThread));
  }
  Grid grid() const {
    const uint32_t threadsDown = kBlockThreads / threadsAcross;
    return {divideUp(rows, threadsDown) * patchesAcross, 1, dim3(threadsAcross, threadsDown)};
  }

  // Calls visit(turn, row, col) for this thread's elements of a patch.
  template <typename Visit>
  __device__ void forOwnElements(uint32_t patch, const Visit& visit) const {
    const int64_t row = int64_t{patch / patchesAcross} * blockDim.y + threadIdx.y;
    const uint32_t first = patch % patchesAcross * blockDim.x * kElementsPerThread + threadIdx.x;
    if (row >= rows) return;
#pragma unroll
    for (int turn = 0; turn < kElementsPerThread; ++turn) {
      const uint32_t col = first + turn * blockDim.x;
      if (col < cols) visit(turn, row, col);
    }
  }
};

// All of a thread's loads come before its first store, so they are in flight together although an output may
// be an input.
template <typename Operation>
__global__ void eachElement(const Patches patches, const Operation operation) {
  decltype(operation.compute(0, 0)) results[kElementsPerThread] = {};
  patches.forOwnElements(
      blockIdx.x, [&](int turn, int64_t row, uint32_t col) { results[turn] = operation.compute(row, col); });
  patches.forOwnElements(
      blockIdx.x, [&](int turn, int64_t row, uint32_t col) { operation.store(row, col, results[turn]); });
}

template <typename Operation>
void forEachElement(Stream& stream, const Tensor& shape, const Operation& operation) {
  const Patches patches(shape);
  stream.launch(eachElement<Operation>, patches.grid(), patches, operation);
}

template <typename T, typename Formula>
struct Write {
  Formula formula;
  Tensor out;
  bool accumulate;

  __device__ T compute(int64_t row, uint32_t col) const {
    const T value = formula(row, col);
    return accumulate ? out.row<T>(row)[col] + value : value;
  }
  __device__ void store(int64_t row, uint32_t col, T value) const { out.row<T>(row)[col] = value; }
};

// out (+)= Formula<T>{fields...}(row, col), in the float type of `out`. Numbers are given as doubles.
template <template <typename> class Formula, typename... Fields>
void writeEach(Stream& stream, const Tensor& out, bool accumulate, const Fields&... fields) {
  withFloatType(out.type, [&](auto zero) {
    using T = decltype(zero);
    const Formula<T> formula{
        static_cast<std::conditional_t<std::is_same_v<Fields, double>, T, Fields>>(fields)...};
    forEachElement(stream, out, Write<T, Formula<T>>{formula, out, accumulate});
  });
}

}  // namespace lw::cuda
