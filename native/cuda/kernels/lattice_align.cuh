// From logits to arc weights: Viterbi inside each segment, and the sum of each arc's segments.
#pragma once

#include "cuda/kernels/lattice_work.cuh"

namespace lw::cuda {

// The best of the scores of a unit's states, each plus extra(state). Ties go to the lowest state.
template <typename Extra>
__device__ double bestOfStates(const double (&scores)[kMaxUnitStates], int states, int& winner,
                               const Extra& extra) {
  double best = scores[0] + extra(0);
  winner = 0;
#pragma unroll
  for (int state = 1; state < kMaxUnitStates; ++state) {
    const double candidate = scores[state] + extra(state);
    if (state < states && candidate > best) {
      best = candidate;
      winner = state;
    }
  }
  return best;
}

// Returns the best score, and leaves each frame's state in `job.states`. On the way there, the same bytes
// hold each state's predecessor in two bits.
template <typename T>
__device__ double alignSegment(const LatticeWork& work, const LatticeJob& job, const PlacedSegment& segment) {
  const Unit unit = work.units[segment.unit];
  const Topology topology = work.topologies[unit.topology];
  if (segment.frames == 0) return topology.tee();
  uint8_t* const states = job.states + segment.firstState;
  const int64_t frameStride = job.rows.rowStep * work.logits.stride;
  const T* logits = logitsOf<T>(work, job.rows, segment.firstFrame);

  double scores[kMaxUnitStates], logPriors[kMaxUnitStates];
#pragma unroll
  for (int state = 0; state < kMaxUnitStates; ++state) {
    logPriors[state] = work.logPriors[unit.senones[state]];
    scores[state] = topology.enter(state) + (logits[unit.senones[state]] - logPriors[state]);
  }
  for (int32_t offset = 1; offset < segment.frames; ++offset) {
    logits += frameStride;
    double next[kMaxUnitStates];
    int predecessors = 0;
#pragma unroll
    for (int to = 0; to < kMaxUnitStates; ++to) {
      int winner;
      const double arriving =
          bestOfStates(scores, unit.states, winner, [&](int from) { return topology.move(from, to); });
      next[to] = arriving + (logits[unit.senones[to]] - logPriors[to]);
      predecessors |= winner << 2 * to;
    }
    states[offset] = static_cast<uint8_t>(predecessors);
#pragma unroll
    for (int state = 0; state < kMaxUnitStates; ++state) scores[state] = next[state];
  }

  int state;
  const double total =
      bestOfStates(scores, unit.states, state, [&](int from) { return topology.leave(from); });
  for (int32_t offset = segment.frames - 1; offset > 0; --offset) {
    const int predecessors = states[offset];
    states[offset] = static_cast<uint8_t>(state);
    state = predecessors >> 2 * state & 3;
  }
  states[0] = static_cast<uint8_t>(state);
  return total;
}

template <typename T>
__global__ void realignReferences(const LatticeWork work) {
  LatticeJob& job = work.jobs[blockIdx.x];
  forOwnItems(job.phoneCount, [&](int32_t index) {
    const PlacedSegment phone = job.phones[index];
    if (alignSegment<T>(work, job, phone) == -INFINITY) job.hasUnalignablePhone = 1;
    for (int32_t offset = 0; offset < phone.frames; ++offset)
      job.labels[phone.firstFrame + offset] = senoneAt(work, job, phone, offset);
  });
}

template <typename T>
__global__ void alignSegments(const LatticeWork work) {
  const LatticeJob& job = work.jobs[blockIdx.x];
  forOwnItems(job.segmentCount, [&](int32_t index) {
    const PlacedSegment segment = job.segments[index];
    AlignedSegment aligned{alignSegment<T>(work, job, segment), 0, 0};
    const Unit& unit = work.units[segment.unit];
    const int32_t comparedFrames = work.options.smbr || work.options.boost != 0 ? segment.frames : 0;
    for (int32_t offset = 0; offset < comparedFrames; ++offset) {
      bool isRight = senoneAt(work, job, segment, offset) == job.labels[segment.firstFrame + offset];
      if (work.options.convention == Convention::kKaldi) {
        const Unit& spoken = work.units[job.referenceUnits[segment.firstFrame + offset]];
        isRight |= unit.isSilence && spoken.isSilence;
        aligned.boostedFrames += !unit.isSilence && unit.phone != spoken.phone;
      }
      aligned.rightFrames += isRight;
    }
    job.aligned[index] = aligned;
  });
}

static __global__ void weighArcs(const LatticeWork work) {
  const LatticeJob& job = work.jobs[blockIdx.x];
  const LatticeOptions& options = work.options;
  forOwnItems(job.arcs, [&](int32_t arc) {
    const int32_t first = job.segmentsOfArc.start[arc], end = job.segmentsOfArc.start[arc + 1];
    double acoustic = 0;
    int32_t right = 0, boosted = 0;
    for (int32_t entry = first; entry < end; ++entry) {
      const AlignedSegment aligned = job.aligned[job.segmentsOfArc.items[entry]];
      acoustic += aligned.score;
      right += aligned.rightFrames;
      boosted += aligned.boostedFrames;
    }
    if (options.convention == Convention::kCntk) {
      if (end - first == 1 && work.units[job.segments[job.segmentsOfArc.items[first]].unit].isSilence)
        right = 0;
      boosted = -right;
    }
    job.weighed[arc] = {options.graphScale * job.arcScore[arc] + options.arcPenalty +
                            options.acousticScale * acoustic + options.boost * boosted,
                        static_cast<double>(right)};
  });
}

}  // namespace lw::cuda
