// One launch a step, with the recurrent product and the cell fused. A block takes 8 cells of 8 channels.
#include "cuda/gpu_device.h"
#include "cuda/kernels/activations.cuh"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {
namespace {

constexpr int kGates = 4, kCandidateGate = 2;
constexpr int kCellsEach = kWarpSize / kGates, kChannelsEach = kWarps;
static_assert(kCellsEach == kWarps, "the backward pass gives each cell a warp");

// The first row of a step, and of the steps that the forward pass runs before and after it; -1 for none.
struct Turn {
  int64_t row, rowBefore, rowAfter;
};

Turn turnOf(const LstmPass& pass, int64_t turn) {
  const int64_t steps = pass.cell.rows / pass.channels;
  const auto firstRow = [&](int64_t of) {
    return of < 0 || of >= steps ? -1 : (pass.reverse ? steps - 1 - of : of) * pass.channels;
  };
  return {firstRow(turn), firstRow(turn - 1), firstRow(turn + 1)};
}

Grid gridOf(const LstmPass& pass) {
  return {divideUp(pass.cell.cols, kCellsEach) * divideUp(pass.channels, kChannelsEach), 1,
          dim3(kWarpSize, kWarps)};
}

struct Corner {
  int64_t channel;
  int cell;
};

__device__ Corner cornerOfBlock(int cells) {
  const unsigned blocksAcross = (cells + kCellsEach - 1) / kCellsEach;
  return {int64_t{blockIdx.x / blocksAcross} * kChannelsEach,
          static_cast<int>(blockIdx.x % blocksAcross * kCellsEach)};
}

__device__ int32_t linkOf(const LstmPass& pass, int64_t row) { return *pass.continues.row<int32_t>(row); }

// One element of the state that a channel starts a step from.
template <typename T>
__device__ T stateBefore(const LstmPass& pass, const Tensor& states, const Tensor& initial, const Turn& turn,
                         int64_t channel, int cell) {
  if (channel >= pass.channels || cell >= states.cols) return 0;
  // Read before the link is known, so that the two loads overlap.
  const T state = turn.rowBefore >= 0 ? states.row<T>(turn.rowBefore + channel)[cell]
                  : initial           ? initial.row<T>(channel)[cell]
                                      : 0;
  return linkOf(pass, turn.row + channel) > 0 ? state : 0;
}

template <typename T>
struct alignas(16) PerChannel {
  T values[kChannelsEach];
};

// A lane takes one gate of one cell. The warps share out the depth of the product, and then take a channel
// each.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads) forwardStep(const LstmForward pass, const Turn turn) {
  __shared__ PerChannel<T> hiddenBefore[kBlockThreads];
  __shared__ T products[kWarps][kChannelsEach][kWarpSize];
  const int cells = static_cast<int>(pass.cell.cols), lane = threadIdx.x, warp = threadIdx.y;
  const Corner corner = cornerOfBlock(cells);
  const int gate = lane / kCellsEach, cell = corner.cell + lane % kCellsEach, column = gate * cells + cell;
  const int64_t channel = corner.channel + warp, row = turn.row + channel;
  const bool isInside = cell < cells && channel < pass.channels;
  const T input = isInside ? pass.gates.row<T>(row)[column] : 0;
  const T cellBefore = stateBefore<T>(pass, pass.cell, pass.initialCell, turn, channel, cell);
  const T ownHiddenBefore = stateBefore<T>(pass, pass.hidden, pass.initialHidden, turn, channel, cell);

  T sums[kChannelsEach] = {};
  for (int chunk = 0; chunk < cells; chunk += kBlockThreads) {
    const int first = chunk + warp * kWarpSize;
    T weights[kWarpSize];
#pragma unroll
    for (int k = 0; k < kWarpSize; ++k)
      weights[k] = cell < cells && first + k < cells ? pass.recurrentWeights.row<T>(first + k)[column] : 0;
    PerChannel<T> own;
#pragma unroll
    for (int c = 0; c < kChannelsEach; ++c)
      own.values[c] =
          stateBefore<T>(pass, pass.hidden, pass.initialHidden, turn, corner.channel + c, first + lane);
    hiddenBefore[warp * kWarpSize + lane] = own;
    __syncwarp();
#pragma unroll
    for (int k = 0; k < kWarpSize; ++k) {
      const PerChannel<T> hidden = hiddenBefore[warp * kWarpSize + k];
#pragma unroll
      for (int c = 0; c < kChannelsEach; ++c) sums[c] += hidden.values[c] * weights[k];
    }
    __syncwarp();
  }
#pragma unroll
  for (int c = 0; c < kChannelsEach; ++c) products[warp][c][lane] = sums[c];
  __syncthreads();

  T sum = input;
  for (int part = 0; part < kWarps; ++part) sum += products[part][warp][lane];
  const T opened = gate == kCandidateGate ? tanh(sum) : sigmoid(sum);
  const T forget = __shfl_sync(kWholeWarp, opened, kCellsEach + lane % kCellsEach);
  const T candidate = __shfl_sync(kWholeWarp, opened, 2 * kCellsEach + lane % kCellsEach);
  const T output = __shfl_sync(kWholeWarp, opened, 3 * kCellsEach + lane % kCellsEach);
  if (!isInside) return;
  pass.gates.row<T>(row)[column] = opened;
  if (gate > 0) return;
  const bool isGap = linkOf(pass, row) < 0;
  const T state = opened * candidate + forget * cellBefore;
  pass.cell.row<T>(row)[cell] = isGap ? 0 : state;
  pass.hidden.row<T>(row)[cell] = isGap ? 0 : output * tanh(state);
  pass.previousHidden.row<T>(row)[cell] = ownHiddenBefore;
}

// Of the gradient that the step after hands back to one cell's output, lane c gets that of the block's
// channel c.
template <typename T>
__device__ T hiddenCarryOf(const LstmBackward& pass, const Turn& turn, int64_t firstChannel, int cell) {
  const int channels = static_cast<int>(min(int64_t{kChannelsEach}, pass.channels - firstChannel));
  const T* const weights = pass.recurrentWeights.row<T>(cell);
  const T* const gradients = pass.gatesGradient.row<T>(turn.rowAfter + firstChannel);
  T sums[kChannelsEach] = {};
  forOwnShare(pass.gates.cols, [&](uint32_t column) {
    const T weight = weights[column];
#pragma unroll
    for (int c = 0; c < kChannelsEach; ++c)
      sums[c] += weight * (c < channels ? gradients[c * pass.gatesGradient.stride + column] : 0);
  });
  T own = 0;
#pragma unroll
  for (unsigned c = 0; c < kChannelsEach; ++c) {
    const T sum = acrossLanes(sums[c], Sum());
    if (c == threadIdx.x) own = sum;
  }
  return own;
}

// A warp takes one cell. `cellCarries` holds the gradient by the cell state from the step after, and gets
// this one's.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    backwardStep(const LstmBackward pass, const Turn turn, const Tensor cellCarries) {
  const int cells = static_cast<int>(pass.cell.cols);
  const Corner corner = cornerOfBlock(cells);
  const int cell = corner.cell + threadIdx.y;
  if (cell >= cells) return;
  const T hiddenCarry = turn.rowAfter >= 0 ? hiddenCarryOf<T>(pass, turn, corner.channel, cell) : 0;
  const int64_t channel = corner.channel + threadIdx.x, row = turn.row + channel;
  if (threadIdx.x >= kChannelsEach || channel >= pass.channels) return;

  const bool isCarried = turn.rowAfter >= 0 && linkOf(pass, turn.rowAfter + channel) > 0,
             isGap = linkOf(pass, row) < 0;
  const T* const gates = pass.gates.row<T>(row) + cell;
  const T input = gates[0], forget = gates[cells], candidate = gates[2 * cells], output = gates[3 * cells];
  const T cellBefore = stateBefore<T>(pass, pass.cell, pass.initialCell, turn, channel, cell);
  const T squashed = tanh(pass.cell.row<T>(row)[cell]);
  T& cellCarry = cellCarries.row<T>(channel)[cell];
  const T byHidden = pass.hiddenGradient.row<T>(row)[cell] + (isCarried ? hiddenCarry : 0);
  const T byCell = (isCarried ? cellCarry : 0) + byHidden * output * (1 - squashed * squashed);
  T* const out = pass.gatesGradient.row<T>(row) + cell;
  out[0] = isGap ? 0 : byCell * candidate * input * (1 - input);
  out[cells] = isGap ? 0 : byCell * cellBefore * forget * (1 - forget);
  out[2 * cells] = isGap ? 0 : byCell * input * (1 - candidate * candidate);
  out[3 * cells] = isGap ? 0 : byHidden * squashed * output * (1 - output);
  cellCarry = byCell * forget;
}

}  // namespace

void GpuDevice::lstmForward(const LstmForward& pass) {
  withFloatType(pass.cell.type, [&](auto zero) {
    for (int64_t turn = 0; turn < pass.cell.rows / pass.channels; ++turn)
      stream_.launch(forwardStep<decltype(zero)>, gridOf(pass), pass, turnOf(pass, turn));
  });
}

void GpuDevice::lstmBackward(const LstmBackward& pass) {
  DeviceBuffer buffer(pool_);
  const Tensor cellCarries = buffer.tensor(pass.cell.type, pass.channels, pass.cell.cols);
  withFloatType(pass.cell.type, [&](auto zero) {
    for (int64_t turn = pass.cell.rows / pass.channels - 1; turn >= 0; --turn)
      stream_.launch(backwardStep<decltype(zero)>, gridOf(pass), pass, turnOf(pass, turn), cellCarries);
  });
}

}  // namespace lw::cuda
