// Trains on one utterance by searching short windows of it through the HMM. backend/beam-kernels.ts describes
// the fields.
#pragma once

#include "common/sequence.h"

namespace lw::cpu {

struct SenoneGraph {
  Span<const int32_t> successorStart;
  Span<const int32_t> successors;
  Span<const double> logProbs;
};

struct HmmBeamSearch {
  Tensor logits;  // the utterance's rows, in host memory, like `gradient`
  Tensor gradient;
  Span<const double> logPriors;
  SenoneGraph graph;
  Span<const int32_t> reference;
  int32_t beamSize;
  int32_t window;
  double transitionScale;
  Span<int32_t> bestPath;
  Span<uint8_t> fellOff;
  Span<int32_t> kept;
};

struct HmmBeamResult {
  double cost;
  int64_t forbiddenFrame;
};

// Checks its arguments, and throws std::invalid_argument.
HmmBeamResult searchHmmBeam(const HmmBeamSearch& search);

}  // namespace lw::cpu
