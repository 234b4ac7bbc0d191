// What alignment and decoding search through.
#pragma once

#include <cstdint>

#include "common/tensor.h"

namespace lw::speech {

// [frames, classes], natural log, higher is better, not necessarily normalised.
struct FrameScores {
  const float* data;
  int64_t frames;
  int64_t classes;

  const float* row(int64_t frame) const { return data + frame * classes; }
};

// Every state takes one frame and emits one class. State s owns arcs firstArc[s] to firstArc[s + 1] - 1.
struct StateGraph {
  Span<const int32_t> classOf;
  Span<const int32_t> firstArc;
  Span<const int32_t> arcTarget;
  Span<const float> arcLogProb;
  // For each state; -infinity where a path cannot begin.
  Span<const float> startLogProb;

  int64_t states() const { return classOf.size; }
  // Classes below 0 are those of viterbi.h.
  void check(int64_t classes, int32_t leastClass = 0) const;
};

void checkIndices(Span<const int32_t> indices, int64_t least, int64_t end, const char* name);
// Checks that `first` divides `items` items among `owners` owners.
void checkRanges(Span<const int32_t> first, int64_t owners, int64_t items, const char* name);

}  // namespace lw::speech
