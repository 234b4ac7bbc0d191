// The three passes over one CTC trellis. Each takes a block, and they run side by side.
//
// A thread holds one *pair* in registers, a label and the blank before it, and needs only its left
// neighbour's label from the frame before. So a target longer than the block is done a strip of pairs at a
// time, each strip through all frames. The backward pass is the forward pass with labels and frames mirrored.
#pragma once

#include "common/sequence.h"
#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/wide_number.cuh"

namespace lw::cuda {

constexpr int kMostPairsAtOnce = 512;

enum class Pass { kForward, kBackward, kBestPath };
constexpr int kPasses = 3;

enum class CtcStatus : int32_t { kReady, kTooManyLabels, kUnusableLogits };

struct CtcLabel {
  int32_t classId;
  int32_t deadline;
  int32_t nextOfClass;  // the next label of the same class, or -1
  int32_t isFirstOfClass;
};

// One utterance. Its pointers are the GPU's.
template <typename T>
struct CtcJob {
  RowSpan rows;
  int32_t labelCount;
  CtcStatus status;
  const CtcLabel* labels;
  Wide<T>* emitted;  // [frames, labels + 1], the blank last
  Wide<T>* alpha;    // [frames, labels], with the frame's own emission; null if only the total is wanted
  Wide<T>* beta;     // likewise, without it
  Wide<T>* seams;    // [passes, frames + 1]: the last label of the strip before
  uint8_t*
      moves;  // [frames + 1, labels + 1]: bit 0 is how far the blank came, the rest how far the label did
  Wide<T>* total;
  double* logTotal;
  int32_t* bestStates;  // null if not wanted
};

// Two rows in turn need only one barrier a step.
template <typename T>
using Exchange = Wide<T>[2][kMostPairsAtOnce + 1];

// A step is one chain of dependent instructions, so addresses are stepped along and never multiplied out.
template <typename T, Pass kPass>
class StripSweep {
 public:
  __device__ StripSweep(const CtcJob<T>& job, int32_t firstPair)
      : frames_(static_cast<int32_t>(job.rows.frames)),
        labels_(job.labelCount),
        pair_(firstPair + threadIdx.x),
        readsSeam_(firstPair > 0 && threadIdx.x == 0),
        writesSeam_(pair_ < labels_ && threadIdx.x == blockDim.x - 1),
        keepsLabel_(pair_ < labels_ && job.alpha),
        seam_(job.seams + static_cast<int>(kPass) * (job.rows.frames + 1)),
        total_(job.total),
        blank_(pair_ == 0 ? Wide<T>::one() : Wide<T>::zero()) {
    const int32_t labelIndex = kMirrored ? labels_ - 1 - pair_ : pair_, blankIndex = labelIndex + kMirrored;
    const int64_t firstFrame = frameOf(0);
    nextLabel_ = job.emitted + firstFrame * (labels_ + 1) + labelIndex;
    nextBlank_ = job.emitted + firstFrame * (labels_ + 1) + labels_;
    if (keepsLabel_) kept_ = (kMirrored ? job.beta : job.alpha) + firstFrame * labels_ + labelIndex;
    if (kPass == Pass::kBestPath) moves_ = job.moves + pair_;
    if (blankIndex >= 0 && blankIndex < labels_) blankBarredFrom_ = job.labels[blankIndex].deadline;
    canSkip_ =
        pair_ > 0 && pair_ < labels_ && job.labels[blankIndex].classId != job.labels[blankIndex - 1].classId;
  }

  // One step more than there are frames: what would enter the last blank then is the total.
  __device__ void run(Exchange<T>& exchange) {
    Inputs ahead[kStepsAhead];
#pragma unroll
    for (int slot = 0; slot < kStepsAhead; ++slot) ahead[slot] = fetchNext(slot);
    for (int32_t first = 0; first <= frames_; first += kStepsAhead) {
#pragma unroll
      for (int slot = 0; slot < kStepsAhead; ++slot) {
        const int32_t step = first + slot;
        if (step > frames_) break;
        exchange[slot % 2][threadIdx.x + 1] = label_;
        __syncthreads();
        const Wide<T> labelBefore = threadIdx.x > 0 ? exchange[slot % 2][threadIdx.x] : ahead[slot].seam;
        if (writesSeam_) seam_[step] = label_;
        advance(step, labelBefore, ahead[slot]);
        ahead[slot] = fetchNext(step + kStepsAhead);
      }
    }
    __syncthreads();
  }

 private:
  static constexpr bool kMirrored = kPass == Pass::kBackward;
  static constexpr int kFramesAStep = kMirrored ? -1 : 1;
  // A step takes less time than a load from global memory, so loads start this early. Even.
  static constexpr int kStepsAhead = 4;

  struct Inputs {
    Wide<T> label, blank, seam;
  };

  __device__ int32_t frameOf(int32_t step) const { return kMirrored ? frames_ - 1 - step : step; }

  __device__ Inputs fetchNext(int32_t step) {
    Inputs inputs{Wide<T>::zero(), Wide<T>::zero(), Wide<T>::zero()};
    if (step < frames_ && pair_ < labels_) inputs.label = *nextLabel_;
    if (step < frames_) inputs.blank = *nextBlank_;
    if (step <= frames_ && readsSeam_) inputs.seam = seam_[step];
    nextLabel_ += kFramesAStep * (labels_ + 1);
    nextBlank_ += kFramesAStep * (labels_ + 1);
    return inputs;
  }

  __device__ void advance(int32_t step, const Wide<T>& labelBefore, const Inputs& inputs) {
    Wide<T> intoBlank, intoLabel;
    if constexpr (kPass == Pass::kBestPath) {
      // On a tie a path stays where it is.
      const bool blankMoves = labelBefore > blank_;
      intoBlank = blankMoves ? labelBefore : blank_;
      const Wide<T> arriving = canSkip_ ? intoBlank : blank_;
      const int labelMove = arriving > label_ ? 1 + (canSkip_ && blankMoves) : 0;
      intoLabel = labelMove ? arriving : label_;
      if (pair_ <= labels_) *moves_ = static_cast<uint8_t>(labelMove << 1 | blankMoves);
      moves_ += labels_ + 1;
    } else {
      intoBlank = blank_ + labelBefore;
      intoLabel = label_ + (canSkip_ ? intoBlank : blank_);
    }
    blank_ = frameOf(step) < blankBarredFrom_ ? intoBlank * inputs.blank : Wide<T>::zero();
    label_ = intoLabel * inputs.label;

    if (kPass != Pass::kBestPath && keepsLabel_ && step < frames_) {
      *kept_ = kMirrored ? intoLabel : label_;
      kept_ += kFramesAStep * labels_;
    }
    if (kPass == Pass::kForward && step == frames_ && pair_ == labels_) *total_ = intoBlank;
  }

  const int32_t frames_, labels_, pair_;
  const bool readsSeam_, writesSeam_, keepsLabel_;
  Wide<T>*const seam_, *const total_;
  const Wide<T>*nextLabel_, *nextBlank_;
  Wide<T>* kept_ = nullptr;
  uint8_t* moves_ = nullptr;
  int32_t blankBarredFrom_ = INT32_MAX;
  bool canSkip_;
  Wide<T> blank_, label_ = Wide<T>::zero();
};

template <typename T, Pass kPass>
__device__ void sweep(const CtcJob<T>& job, Exchange<T>& exchange) {
  for (int32_t firstPair = 0; firstPair <= job.labelCount; firstPair += blockDim.x)
    StripSweep<T, kPass>(job, firstPair).run(exchange);
}

// A path goes back one pair a frame at most. So the block fetches a square of moves, and one thread walks it
// without waiting for global memory.
template <typename T>
__device__ void traceBestPath(const CtcJob<T>& job) {
  constexpr int kSide = 32;
  __shared__ uint8_t square[kSide][kSide];
  __shared__ int32_t reached;
  int32_t state = 2 * job.labelCount;
  for (auto lastStep = static_cast<int32_t>(job.rows.frames); lastStep > 0; lastStep -= kSide) {
    const int32_t lastPair = state / 2;
#pragma unroll 4
    for (int index = threadIdx.x; index < kSide * kSide; index += blockDim.x) {
      const int32_t step = lastStep - index / kSide, pair = lastPair - index % kSide;
      if (step > 0 && pair >= 0)
        square[index / kSide][index % kSide] = job.moves[int64_t{step} * (job.labelCount + 1) + pair];
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      for (int back = 0; back < min(kSide, lastStep); ++back) {
        const int moves = square[back][lastPair - (state >> 1)];
        state -= state & 1 ? moves >> 1 : moves & 1;
        job.bestStates[lastStep - back - 1] = state;
      }
      reached = state;
    }
    __syncthreads();
    state = reached;
  }
}

}  // namespace lw::cuda
