// The matrix product for machines that have a driver but no cuBLAS.
#include "cuda/gpu_device.h"
#include "cuda/kernels/each_element.cuh"

namespace lw::cuda {
namespace {

constexpr int kThreadsASide = 16;
constexpr int kQuad = 4;
// A block loads this many elements of each operand at a time: a quad for each thread.
constexpr int kSliceElements = kBlockThreads * kQuad;

// Aligned, so that shared memory gives it in one read.
template <typename T>
struct alignas(16) Quad {
  T values[kQuad];
};

// Element (outer, depth): `outer` counts the output's rows in the left operand, and its columns in the right.
template <typename T>
struct Operand {
  const T* data;
  int64_t outerStride, depthStride, outers;

  Operand(const Tensor& x, bool rowsAreOuter)
      : data(x.row<T>(0)),
        outerStride(rowsAreOuter ? x.stride : 1),
        depthStride(rowsAreOuter ? 1 : x.stride),
        outers(rowsAreOuter ? x.rows : x.cols) {}
};

// Moves one operand's slices to shared memory through registers, so that the next is on its way during a
// product.
template <typename T, int Side>
class SliceLoader {
 public:
  static constexpr int kDepth = kSliceElements / Side;
  // The spare quad spreads a column over the banks.
  using Slice = Quad<T>[kDepth][Side / kQuad + 1];

  // Neighbouring threads take neighbouring addresses, whichever way the operand lies.
  __device__ SliceLoader(const Operand<T>& operand, int64_t firstOuter, int64_t firstDepth)
      : alongDepth_(operand.depthStride == 1),
        outer_(alongDepth_ ? threadIdx.x / kDepth : threadIdx.x % Side),
        depth_(alongDepth_ ? threadIdx.x % kDepth : threadIdx.x / Side),
        outersLeft_(static_cast<int>(operand.outers - firstOuter)),
        next_(operand.data + (firstOuter + outer_) * operand.outerStride +
              (firstDepth + depth_) * operand.depthStride),
        turnStride_(outerStep() * operand.outerStride + depthStep() * operand.depthStride),
        sliceStride_(kDepth * operand.depthStride) {}

  __device__ void fetch(int depthLeft) {
#pragma unroll
    for (int turn = 0; turn < kQuad; ++turn) {
      const bool isInside =
          outer_ + turn * outerStep() < outersLeft_ && depth_ + turn * depthStep() < depthLeft;
      fetched_[turn] = isInside ? next_[turn * turnStride_] : 0;
    }
    next_ += sliceStride_;
  }

  __device__ void store(Slice& slice) const {
#pragma unroll
    for (int turn = 0; turn < kQuad; ++turn) {
      const unsigned outer = outer_ + turn * outerStep();
      slice[depth_ + turn * depthStep()][outer / kQuad].values[outer % kQuad] = fetched_[turn];
    }
  }

 private:
  __device__ int outerStep() const { return alongDepth_ ? kBlockThreads / kDepth : 0; }
  __device__ int depthStep() const { return alongDepth_ ? 0 : kBlockThreads / Side; }

  const bool alongDepth_;
  const int outer_, depth_, outersLeft_;
  const T* next_;
  const int64_t turnStride_, sliceStride_;
  T fetched_[kQuad];
};

// A block makes a Side x Side tile from the y-th part of the depth, and writes it y * left.outers rows down.
template <typename T, int Side>
__global__ void __launch_bounds__(kBlockThreads, sizeof(T) == 4 ? 2 : 1)
    multiplyTiles(const Operand<T> left, const Operand<T> right, int depth, int depthEach, const Tensor out,
                  bool accumulate) {
  using Loader = SliceLoader<T, Side>;
  constexpr int kOwn = Side / kThreadsASide, kQuads = kOwn / kQuad;
  __shared__ typename Loader::Slice leftSlices[2], rightSlices[2];
  const auto tilesAcross = static_cast<uint32_t>((right.outers + Side - 1) / Side);
  const int64_t firstRow = int64_t{blockIdx.x / tilesAcross} * Side,
                firstCol = int64_t{blockIdx.x % tilesAcross} * Side;
  const int firstDepth = blockIdx.y * depthEach, down = threadIdx.x / kThreadsASide,
            across = threadIdx.x % kThreadsASide;

  Loader leftLoader(left, firstRow, firstDepth), rightLoader(right, firstCol, firstDepth);
  T sums[kOwn][kOwn] = {};
  int depthLeft = min(depthEach, depth - firstDepth);
  leftLoader.fetch(depthLeft);
  rightLoader.fetch(depthLeft);
  for (int side = 0; depthLeft > 0; side ^= 1) {
    leftLoader.store(leftSlices[side]);
    rightLoader.store(rightSlices[side]);
    __syncthreads();
    depthLeft -= Loader::kDepth;
    leftLoader.fetch(depthLeft);
    rightLoader.fetch(depthLeft);
#pragma unroll
    for (int k = 0; k < Loader::kDepth; ++k) {
      Quad<T> a[kQuads], b[kQuads];
#pragma unroll
      for (int quad = 0; quad < kQuads; ++quad) {
        a[quad] = leftSlices[side][k][quad * kThreadsASide + down];
        b[quad] = rightSlices[side][k][quad * kThreadsASide + across];
      }
#pragma unroll
      for (int i = 0; i < kOwn; ++i) {
#pragma unroll
        for (int j = 0; j < kOwn; ++j)
          sums[i][j] += a[i / kQuad].values[i % kQuad] * b[j / kQuad].values[j % kQuad];
      }
    }
  }

  const auto place = [](int own, int thread) {
    return (own / kQuad * kThreadsASide + thread) * kQuad + own % kQuad;
  };
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    const int64_t row = firstRow + place(i, down);
#pragma unroll
    for (int j = 0; j < kOwn; ++j) {
      const int64_t col = firstCol + place(j, across);
      if (row < left.outers && col < right.outers)
        writeOrAdd(out.row<T>(blockIdx.y * left.outers + row)[col], sums[i][j], accumulate);
    }
  }
}

template <typename T>
struct SumOfParts {
  Tensor parts;
  int64_t rowsEach;
  __device__ T operator()(int64_t row, uint32_t col) const {
    T sum = 0;
    for (; row < parts.rows; row += rowsEach) sum += parts.row<T>(row)[col];
    return sum;
  }
};

// A weight's gradient is small but deep, so its depth is shared out until the GPU is busy.
struct Tiling {
  int64_t tiles, parts;

  Tiling(const Tensor& out, int64_t depth, int side, int multiprocessors)
      : tiles(divideUp(out.rows, side) * divideUp(out.cols, side)),
        parts(std::max<int64_t>(1, std::min(2 * multiprocessors / tiles, depth / 128))) {}
};

template <typename T, int Side>
void multiplyInTiles(Stream& stream, MemoryPool& pool, const Tiling& tiling, const Operand<T>& left,
                     const Operand<T>& right, int64_t depth, const Tensor& out, bool accumulate) {
  const int64_t depthEach = divideUp(depth, tiling.parts), parts = divideUp(depth, depthEach);
  DeviceBuffer buffer(pool);
  const Tensor written = parts == 1 ? out : buffer.tensor(out.type, parts * out.rows, out.cols);
  stream.launch(multiplyTiles<T, Side>, {tiling.tiles, parts, dim3(kBlockThreads)}, left, right,
                static_cast<int>(depth), static_cast<int>(depthEach), written, accumulate && parts == 1);
  if (parts > 1) writeEach<SumOfParts>(stream, out, accumulate, written, out.rows);
}

}  // namespace

void GpuDevice::matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
                       bool accumulate) {
  const int64_t depth = transposeA ? a.rows : a.cols;
  if (depth == 0 && !accumulate) fill(out, 0);
  if (depth == 0 || out.size() == 0) return;
  if (cublas_) return cublas_->matmul(a, transposeA, b, transposeB, out, accumulate);

  const Tiling large(out, depth, 128, multiprocessors_), small(out, depth, 64, multiprocessors_);
  if (out.type == DataType::kFloat64) {
    multiplyInTiles<double, 64>(stream_, pool_, small, {a, !transposeA}, {b, transposeB}, depth, out,
                                accumulate);
  } else if (std::min(out.rows, out.cols) > 64 && large.tiles * large.parts >= multiprocessors_) {
    multiplyInTiles<float, 128>(stream_, pool_, large, {a, !transposeA}, {b, transposeB}, depth, out,
                                accumulate);
  } else {
    multiplyInTiles<float, 64>(stream_, pool_, small, {a, !transposeA}, {b, transposeB}, depth, out,
                               accumulate);
  }
}

}  // namespace lw::cuda
