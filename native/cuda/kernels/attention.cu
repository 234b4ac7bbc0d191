// Self-attention. A warp takes one head of one frame and walks through the utterance, with the head's
// elements across its lanes, so no matrix of weights is ever stored.
#include "cuda/gpu_device.h"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {
namespace {

constexpr int kHeadElementsPerLane = kMaxHeadSize / kWarpSize;

// A row's utterance.
struct RowsAround {
  int32_t first, step, frames;  // no frames in a gap
};

struct AttentionTensors {
  Tensor projected, out, logSums;
  int32_t heads;
  const RowsAround* around;
};

// A warp's share of one head of one frame.
template <typename T>
struct HeadVector {
  T of[kHeadElementsPerLane] = {};

  __device__ T dot(const HeadVector& other) const {
    T sum = 0;
#pragma unroll
    for (int index = 0; index < kHeadElementsPerLane; ++index) sum += of[index] * other.of[index];
    return acrossLanes(sum, Sum());
  }
  // this = kept * this + factor * other.
  __device__ void blend(T kept, T factor, const HeadVector& other) {
#pragma unroll
    for (int index = 0; index < kHeadElementsPerLane; ++index)
      of[index] = kept * of[index] + factor * other.of[index];
  }
};

// Which head of which frame this warp has. `part` is 0 for queries, 1 for keys and 2 for values.
template <typename T>
struct OwnHead {
  int64_t row, width;
  int32_t head, size;
  T scale;

  __device__ explicit OwnHead(const AttentionTensors& tensors)
      : row(teamIndex()),
        width(tensors.out.cols),
        head(blockIdx.y),
        size(static_cast<int32_t>(width / tensors.heads)),
        scale(1 / sqrt(static_cast<T>(size))) {}

  template <typename Visit>
  __device__ void forOwn(const Tensor& x, int64_t at, int part, const Visit& visit) const {
    T* const elements = x.row<T>(at) + part * width + head * size;
#pragma unroll
    for (int index = 0; index < kHeadElementsPerLane; ++index) {
      const int32_t element = index * kWarpSize + threadIdx.x;
      if (element < size) visit(index, elements[element]);
    }
  }
  __device__ HeadVector<T> load(const Tensor& x, int64_t at, int part = 0) const {
    HeadVector<T> vector;
    forOwn(x, at, part, [&](int index, T& element) { vector.of[index] = element; });
    return vector;
  }
  __device__ void store(const HeadVector<T>& vector, T factor, const Tensor& x, int part = 0) const {
    forOwn(x, row, part, [&](int index, T& element) { element = factor * vector.of[index]; });
  }
};

template <typename T>
__global__ void attendToUtterance(const AttentionTensors tensors) {
  const OwnHead<T> own(tensors);
  if (own.row >= tensors.out.rows) return;
  const RowsAround rows = tensors.around[own.row];
  const HeadVector<T> query = own.load(tensors.projected, own.row);
  HeadVector<T> mixed;
  T largest = -INFINITY, sum = 0;
  for (int64_t frame = 0, row = rows.first; frame < rows.frames; ++frame, row += rows.step) {
    const T score = query.dot(own.load(tensors.projected, row, 1)) * own.scale, next = fmax(largest, score);
    const T kept = exp(largest - next), weight = exp(score - next);
    mixed.blend(kept, weight, own.load(tensors.projected, row, 2));
    sum = sum * kept + weight;
    largest = next;
  }
  own.store(mixed, rows.frames > 0 ? 1 / sum : 0, tensors.out);
  if (threadIdx.x == 0 && rows.frames > 0) tensors.logSums.row<T>(own.row)[own.head] = largest + log(sum);
}

// The frame plays both parts in one walk: as a query to every key, and as a key and value to every query.
template <typename T>
__global__ void attentionGradients(const AttentionTensors tensors, const Tensor outGradient,
                                   const Tensor gradient) {
  const OwnHead<T> own(tensors);
  if (own.row >= tensors.out.rows) return;
  const RowsAround rows = tensors.around[own.row];
  const Tensor& projected = tensors.projected;
  const HeadVector<T> query = own.load(projected, own.row), key = own.load(projected, own.row, 1),
                      value = own.load(projected, own.row, 2), slope = own.load(outGradient, own.row);
  const T mean = slope.dot(own.load(tensors.out, own.row)),
          logSum = tensors.logSums.row<T>(own.row)[own.head];
  HeadVector<T> toQuery, toKey, toValue;
  for (int64_t frame = 0, row = rows.first; frame < rows.frames; ++frame, row += rows.step) {
    const HeadVector<T> otherKey = own.load(projected, row, 1);
    const T weight = exp(query.dot(otherKey) * own.scale - logSum);
    toQuery.blend(1, weight * (slope.dot(own.load(projected, row, 2)) - mean), otherKey);

    const HeadVector<T> otherQuery = own.load(projected, row), otherSlope = own.load(outGradient, row);
    const T otherWeight = exp(otherQuery.dot(key) * own.scale - tensors.logSums.row<T>(row)[own.head]);
    HeadVector<T> difference = own.load(tensors.out, row);
    difference.blend(-1, 1, value);
    toKey.blend(1, otherWeight * otherSlope.dot(difference), otherQuery);
    toValue.blend(1, otherWeight, otherSlope);
  }
  own.store(toQuery, own.scale, gradient);
  own.store(toKey, own.scale, gradient, 1);
  own.store(toValue, 1, gradient, 2);
}

Grid warpForEachHead(const AttentionPass& pass) {
  Grid grid = warpForEach(pass.out.rows);
  grid.blocksY = pass.heads;
  return grid;
}

AttentionTensors tensorsOf(const AttentionPass& pass, Transfers& transfers, DeviceBuffer& buffer) {
  std::vector<RowsAround> around(pass.out.rows);
  for (const AttentionUtterance& utterance : pass.utterances) {
    const RowSpan& rows = utterance.rows;
    for (int64_t frame = 0; frame < rows.frames; ++frame) {
      around[rows.firstRow + frame * rows.rowStep] = {static_cast<int32_t>(rows.firstRow),
                                                      static_cast<int32_t>(rows.rowStep),
                                                      static_cast<int32_t>(rows.frames)};
    }
  }
  const Tensor sent = buffer.tensor(DataType::kInt32, pass.out.rows, sizeof(RowsAround) / sizeof(int32_t));
  transfers.upload(around.data(), sent);
  return {pass.projected, pass.out, pass.logSums, pass.heads, static_cast<const RowsAround*>(sent.data)};
}

}  // namespace

void GpuDevice::attention(const AttentionPass& pass) {
  DeviceBuffer buffer(pool_);
  const AttentionTensors tensors = tensorsOf(pass, transfers_, buffer);
  withFloatType(pass.out.type, [&](auto zero) {
    stream_.launch(attendToUtterance<decltype(zero)>, warpForEachHead(pass), tensors);
  });
}

void GpuDevice::attentionBackward(const AttentionPass& pass, const Tensor& outGradient,
                                  const Tensor& projectedGradient) {
  DeviceBuffer buffer(pool_);
  const AttentionTensors tensors = tensorsOf(pass, transfers_, buffer);
  withFloatType(pass.out.type, [&](auto zero) {
    stream_.launch(attentionGradients<decltype(zero)>, warpForEachHead(pass), tensors, outGradient,
                   projectedGradient);
  });
}

}  // namespace lw::cuda
