// Kernels that add many inputs into one output. None adds floats atomically, so a run can be repeated bit for
// bit.
#include <numeric>

#include "cuda/gpu_device.h"
#include "cuda/kernels/column_sums.cuh"
#include "cuda/kernels/each_element.cuh"

namespace lw::cuda {
namespace {

template <typename T>
struct SumOfFewTiles {
  Tensor x;
  int64_t tileCols;
  __device__ T operator()(int64_t row, uint32_t col) const {
    T sum = 0;
    for (int64_t index = col; index < x.cols; index += tileCols) sum += x.row<T>(row)[index];
    return sum;
  }
};

template <typename T>
__global__ void sumManyTiles(const Tensor x, const Tensor out, bool accumulate) {
  if (teamIndex() >= out.size()) return;
  const int64_t row = teamIndex() / out.cols, col = teamIndex() % out.cols;
  const T sum =
      teamSum<T>(x.cols / out.cols, [&](uint32_t tile) { return x.row<T>(row)[tile * out.cols + col]; });
  if (threadIdx.x == 0) writeOrAdd(out.row<T>(row)[col], sum, accumulate);
}

template <typename T>
__global__ void sumSquares(const Patches patches, uint32_t patchCount, const Tensor x, double* ofBlock) {
  __shared__ double ofWarp[kWarps];
  T sum = 0;
  for (uint32_t patch = blockIdx.x; patch < patchCount; patch += gridDim.x)
    patches.forOwnElements(
        patch, [&](int, int64_t row, uint32_t col) { sum += x.row<T>(row)[col] * x.row<T>(row)[col]; });
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  sum = acrossLanes(sum, Sum());
  if (thread % kWarpSize == 0) ofWarp[thread / kWarpSize] = sum;
  __syncthreads();
  if (thread > 0) return;
  for (int warp = 1; warp < kWarps; ++warp) ofWarp[0] += ofWarp[warp];
  ofBlock[blockIdx.x] = ofWarp[0];
}

// Where the rows that go to one target lie. Both bounds grow from 0, so clearing the memory makes it empty.
struct Sources {
  int32_t rowsFromFirst;
  int32_t end;
};

__global__ void findSources(const Tensor index, int64_t targets, Sources* sources) {
  const int64_t row = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int32_t target = row < index.rows ? *index.row<int32_t>(row) : -1;
  if (target < 0 || target >= targets) return;
  atomicMax(&sources[target].rowsFromFirst, static_cast<int32_t>(index.rows - row));
  atomicMax(&sources[target].end, static_cast<int32_t>(row + 1));
}

// A warp for each row of `out` looks through its sources' range, or all of x, and adds the matches in order.
template <typename T>
__global__ void addSources(const Tensor x, const Tensor index, const Sources* sources, const Tensor out) {
  const int64_t target = teamIndex();
  if (target >= out.rows) return;
  const int64_t end = sources ? sources[target].end : x.rows;
  for (int64_t first = sources ? x.rows - sources[target].rowsFromFirst : 0; first < end;
       first += kWarpSize) {
    const int64_t own = first + threadIdx.x;
    unsigned matches = __ballot_sync(kWholeWarp, own < end && *index.row<int32_t>(own) == target);
    for (; matches != 0; matches &= matches - 1) {
      const T* const from = x.row<T>(first + __ffs(matches) - 1);
      for (int64_t col = blockIdx.y * kWarpSize + threadIdx.x; col < x.cols; col += gridDim.y * kWarpSize)
        out.row<T>(target)[col] += from[col];
    }
  }
}

}  // namespace

void GpuDevice::sumInto(const Tensor& x, const Tensor& out, bool accumulate) {
  if (out.size() == 0) return;
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    if (x.rows != out.rows && x.cols == out.cols)
      return sumRows<T>(stream_, pool_, ElementOf<T>{x}, x.rows, out, accumulate);
    DeviceBuffer buffer(pool_);
    Tensor tiles = x;
    if (x.rows != out.rows)
      sumRows<T>(stream_, pool_, ElementOf<T>{x}, x.rows, tiles = buffer.tensor(x.type, 1, x.cols), false);
    const int64_t count = x.cols / out.cols;
    if (count < kWarpSize) return writeEach<SumOfFewTiles>(stream_, out, accumulate, tiles, out.cols);
    stream_.launch(sumManyTiles<T>, teamForEach(out.size(), count), tiles, out, accumulate);
  });
}

double GpuDevice::sumOfSquares(const Tensor& x) {
  constexpr int64_t kMostBlocks = 1024;
  const Patches patches(x);
  Grid grid = patches.grid();
  const auto patchCount = static_cast<uint32_t>(grid.blocksX);
  grid.blocksX = std::min(grid.blocksX, kMostBlocks);
  double* ofBlock = nullptr;
  courier_.layOut([&](Parcel& parcel) { ofBlock = parcel.returned.take<double>(grid.blocksX); });
  withFloatType(x.type, [&](auto zero) {
    stream_.launch(sumSquares<decltype(zero)>, grid, patches, patchCount, x, ofBlock);
  });
  courier_.receive();
  return std::accumulate(courier_.onHost(ofBlock), courier_.onHost(ofBlock) + grid.blocksX, 0.0);
}

void GpuDevice::scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out) {
  if (x.size() == 0 || out.rows == 0) return;
  DeviceBuffer buffer(pool_);
  Sources* sources = nullptr;
  if (x.rows > kFewRows) {
    sources = reinterpret_cast<Sources*>(buffer.reserve(out.rows * sizeof(Sources)));
    LW_CUDA(cudaMemsetAsync(sources, 0, out.rows * sizeof(Sources), stream_.handle()));
    stream_.launch(findSources, {divideUp(x.rows, kBlockThreads), 1, dim3(kBlockThreads)}, index, out.rows,
                   sources);
  }
  Grid grid = warpForEach(out.rows);
  grid.blocksY = std::min<int64_t>(divideUp(x.cols, kWarpSize * kElementsPerThread), 1024);
  withFloatType(x.type,
                [&](auto zero) { stream_.launch(addSources<decltype(zero)>, grid, x, index, sources, out); });
}

}  // namespace lw::cuda
