// What the lattice kernels share. They add in float64, like the CPU: there is little to add, and the same
// precision picks the same alignments.
#pragma once

#include "cuda/host/lattice_job.h"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {

struct Unit {
  int32_t senones[kMaxUnitStates];  // 0 past the last state
  int32_t states, topology, phone, isSilence;
};

struct LatticeWork {
  Tensor logits, gamma, gradient;
  LatticeOptions options;
  const double* logPriors;  // zeros if there are none
  const Unit* units;
  const Topology* topologies;
  const int32_t* ownerOfRow;
  LatticeJob* jobs;
};

template <typename T>
__device__ const T* logitsOf(const LatticeWork& work, const RowSpan& rows, int32_t frame) {
  return work.logits.row<T>(rows.firstRow + frame * rows.rowStep);
}

__device__ inline int32_t senoneAt(const LatticeWork& work, const LatticeJob& job,
                                   const PlacedSegment& segment, int32_t offset) {
  return work.units[segment.unit].senones[job.states[segment.firstState + offset]];
}

// For kernels with a thread for each arc or segment: blocks along x are utterances, and along y share the
// items.
inline Grid threadForEach(int64_t utterances, int64_t mostItems) {
  constexpr int kThreads = 128;
  return {utterances, std::min<int64_t>(divideUp(mostItems, kThreads), 4096), dim3(kThreads)};
}

template <typename Visit>
__device__ void forOwnItems(int32_t count, const Visit& visit) {
  for (uint32_t item = blockIdx.y * blockDim.x + threadIdx.x; item < static_cast<uint32_t>(count);
       item += gridDim.y * blockDim.x)
    visit(static_cast<int32_t>(item));
}

}  // namespace lw::cuda
