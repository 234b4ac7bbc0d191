// Arguments of the kernels that score whole utterances. backend/sequence-kernels.ts describes each field.
#pragma once

#include <vector>

#include "common/tensor.h"

namespace lw {

struct RowSpan {
  int64_t firstRow = 0;
  int64_t rowStep = 1;
  int64_t frames = 0;

  // The utterance's own rows of a minibatch tensor, which may be absent.
  Tensor of(const Tensor& batch) const { return batch ? batch.rowRange(firstRow, frames, rowStep) : batch; }
};

struct CtcUtterance {
  RowSpan rows;
  Span<const int32_t> labels;
  Span<const int32_t> deadlines;
  Span<int32_t> bestStates;
};

struct CtcBatch {
  Tensor logits;
  int32_t blank = 0;
  Span<const double> logPriors;
  std::vector<CtcUtterance> utterances;
  Tensor posteriors;
  Tensor gradient;
  Span<double> logTotals;
};

constexpr int kMaxUnitStates = 3;
constexpr int kTopologySide = kMaxUnitStates + 1;

// Log transition probabilities of one HMM. States count from 0.
struct Topology {
  double logProbs[kTopologySide][kTopologySide];

  LW_HOST_DEVICE double enter(int state) const { return logProbs[0][state]; }
  LW_HOST_DEVICE double move(int from, int to) const { return logProbs[from + 1][to]; }
  LW_HOST_DEVICE double leave(int state) const { return logProbs[state + 1][kMaxUnitStates]; }
  // From entry straight to exit, taking no frame.
  LW_HOST_DEVICE double tee() const { return logProbs[0][kMaxUnitStates]; }
};

struct UnitSenones {
  int32_t ofState[kMaxUnitStates];  // -1 past the last state
};

struct UnitTable {
  Span<const UnitSenones> senones;
  Span<const int32_t> topologyOfUnit;
  Span<const Topology> topologies;
  Span<const int32_t> phoneOfUnit;
  Span<const int32_t> isSilence;
};

struct Segment {
  int32_t unit;
  int32_t firstFrame;
  int32_t frames;
};

struct SegmentLattice {
  int32_t frames = 0;
  int32_t nodes = 0;
  Span<const int32_t> arcFrom;
  Span<const int32_t> arcTo;
  Span<const float> arcScore;
  Span<const int32_t> arcSegmentStart;
  Span<const int32_t> arcSegments;
  Span<const Segment> segments;

  int64_t arcs() const { return arcFrom.size; }
};

struct LatticeUtterance {
  RowSpan rows;
  SegmentLattice lattice;
  Span<const int32_t> reference;
  Span<const int32_t> referenceUnits;
  Span<const Segment> realignPhones;
  Span<int32_t> labels;
  Span<int32_t> bestPath;
  Span<float> arcPosteriors;
};

struct LatticeFigures {
  double logTotal;
  double referenceScore;
  double expectedCorrect;
  double droppedFrames;
};

enum class Convention { kCntk, kKaldi };

struct LatticeOptions {
  Convention convention = Convention::kCntk;
  bool smbr = false;
  double acousticScale = 1;
  double graphScale = 1;
  double arcPenalty = 0;
  double boost = 0;
  double smoothing = 1;
  double frameDropThreshold = 0;
};

struct LatticeBatch {
  Tensor logits;
  Span<const double> logPriors;
  UnitTable units;
  std::vector<LatticeUtterance> utterances;
  LatticeOptions options;
  Tensor gamma;
  Tensor gradient;
  Span<LatticeFigures> figures;
};

}  // namespace lw
